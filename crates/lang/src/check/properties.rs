//! Properties, and what only they can speak of: steps, quantities and the whole configuration.

use std::rc::Rc;

use super::calls::Call;
use super::problem::{Blame, CheckResult, Problem, error};
use super::program::{Guard, MAIN, PartId, RuleSet};
use super::scope::{Declared, Mode, Scope};
use super::value::{Reach, Scalar, Value};
use super::{Checker, Varies};
use crate::Span;
use crate::build::{Lets, aggregated, any, boolean, closed, conditional, integer, make, not, under};
use crate::fault_model::Atomicity;
use crate::lower::READ;
use crate::model::{
    Aggregator, Clause, Cost, Expr, ExprKind, Form, Goal, List, LocalId, Property, Quantity, Role, RuleId, Sort,
};
use crate::syntax::ast;

/// What `enabled` asks about.
pub enum Rules {
    /// All that a part has.
    All,
    Named {
        guards: Vec<Rc<Guard>>,
        with_reads: bool,
    },
}

impl Checker<'_> {
    pub(super) fn property(&mut self, name: Option<&ast::Name>, claim: &ast::Claim) -> CheckResult<Property> {
        let text = self.on_one_line(claim.span);
        let name = name.map_or_else(|| text.clone(), |name| name.text.clone());
        self.deeper(claim.span, |checker| {
            let scope = Scope { in_bindings: true, ..Scope::new(MAIN, Mode::Network) };
            let mut bindings = checker.clauses(&claim.bindings, scope)?;
            let premises = checker.premises_among(&mut bindings)?;
            let is_compound = |local: LocalId| checker.shape(checker.protocol.locals[local.0].sort).is_some();
            if bindings.iter().filter_map(Clause::local).any(is_compound) {
                return Err(error(claim.span, "the `for` of a property ranges over single values, not collections")
                    .help("give each member a `for` of its own, or use `all` inside the property"));
            }
            Ok(Property {
                name,
                text,
                bindings,
                form: checker.form(claim, &premises)?,
                of_legitimacy: false,
                role: Role::Claim,
            })
        })
    }

    /// Takes the conditions on who is Byzantine out of a property's `for`. They differ from start to start, so
    /// they become premises of the claim, which is sound since no step changes them.
    fn premises_among(&self, bindings: &mut Vec<Clause>) -> CheckResult<Vec<Expr>> {
        let varies =
            |clause: &mut Clause| clause.children().into_iter().any(|expr| self.depends_on_configuration(expr));
        let premise = |clause| match clause {
            Clause::If(condition) => Ok(condition),
            Clause::For(_, list) => Err(error(
                list.children().first().map(|expr| expr.span),
                "this list of a property's `for` cannot depend on who is Byzantine",
            )
            .help("range over more, and select with `if`")),
        };
        bindings.extract_if(.., varies).map(premise).collect()
    }

    /// The text of a span without its comments and line breaks.
    pub(super) fn on_one_line(&self, span: Span) -> String {
        let lines = self.text(span).lines().map(|line| line.split("//").next().unwrap_or("").trim());
        lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
    }

    /// The claim demands nothing where one of the premises is false.
    fn form(&mut self, claim: &ast::Claim, premises: &[Expr]) -> CheckResult<Form> {
        let plain = Scope::new(MAIN, Mode::Global);
        let scope = Scope { quantities: true, ..plain };
        let of_steps = Scope { steps: true, ..scope };
        let excused = |predicate: Expr| {
            let span = predicate.span;
            any(premises.iter().map(|premise| not(premise.clone(), span)).chain([predicate]).collect(), span)
        };
        let mut predicate = |written, scope| self.condition(written, scope).map(excused);
        let form = match &claim.form {
            ast::ClaimKind::Always(p) => Form::Always(predicate(p, scope)?),
            ast::ClaimKind::Step(r) => Form::Step(predicate(r, of_steps)?),
            ast::ClaimKind::Closed(p) => closed(predicate(p, plain)?),
            ast::ClaimKind::Converges(p) => Form::Converges(predicate(p, of_steps)?),
            ast::ClaimKind::LeadsTo(p, q) => Form::LeadsTo(predicate(p, scope)?, predicate(q, of_steps)?),
            ast::ClaimKind::Recurs(p) => {
                let target = predicate(p, of_steps)?;
                Form::LeadsTo(boolean(true, target.span), target)
            }
            ast::ClaimKind::EventuallyAlways(p) => {
                Form::EventuallyAlways(as_goal(predicate(p, Scope { quantities: false, ..of_steps })?))
            }
            ast::ClaimKind::Silent => Form::Converges(excused(self.terminal(MAIN, claim.span, plain)?)),
        };
        if let Form::Converges(target) | Form::LeadsTo(_, target) = &form {
            self.allow_target(target)?;
        }
        Ok(form)
    }

    /// `terminal`, `coherent`, `legitimate`, `faults` or `timeout`.
    pub(super) fn of_configuration(&mut self, part: PartId, call: Call, scope: Scope) -> CheckResult<Expr> {
        let name = call.name.text.as_str();
        let span = call.span;
        if name != "timeout" {
            self.allow_global(name, span, scope)?;
        } else if scope.mode == Mode::Body {
            return Err(error(span, "only a guard can read `timeout`")
                .help("give it a rule: `rule expire when timeout { ... }`"));
        }
        self.allow_configuration(name, span, scope)?;
        if name == "terminal" {
            return self.terminal(part, span, scope);
        } else if name == "coherent" {
            return Ok(self.coherent(part, span));
        }
        let declared = &self.parts[part.0];
        let (word, predicate) =
            if name == "timeout" { (name, &declared.timeout) } else { ("legitimate", &declared.legitimate) };
        let Some(predicate) = predicate.clone() else {
            return Err(error(span, format!("`{name}` needs a line `{word} when ...`, and this file has none")));
        };
        if name != "faults" {
            return self.global_predicate(&predicate, part);
        }
        if part != MAIN {
            return Err(error(span, "`faults` is the distance from the main file's `legitimate`, so a part has none"));
        } else if self.expanding.contains(&(part, predicate.name.span)) || self.in_timeout() {
            return Err(error(span, "`legitimate` and `timeout` cannot depend on `faults`")
                .help("`faults` is defined by `legitimate`"));
        }
        if let Some(unbounded) = self.protocol.variables.iter().find(|variable| variable.floor.is_some()) {
            let message = format!("`faults` cannot be computed, since `{}` has no bound", unbounded.name);
            return Err(error(span, message).help("the nearest legitimate configuration might have any value of it"));
        }
        Ok(make(ExprKind::Faults, Sort::Int, span))
    }

    pub(super) fn in_timeout(&self) -> bool {
        self.expanding
            .iter()
            .any(|(part, span)| self.parts[part.0].timeout.as_ref().is_some_and(|def| def.name.span == *span))
    }

    pub(super) fn global_predicate(&mut self, def: &ast::Macro<ast::Expr>, part: PartId) -> CheckResult<Expr> {
        let scope = Scope { frame: self.bindings.len(), ..Scope::new(part, Mode::Global) };
        // An error in its text is reported at its declaration, wherever it is used.
        let checked = self.inside(&def.name, part, def.name.span, |checker| checker.condition(&def.body, scope));
        checked.map_err(|problem| problem.blaming(Blame::Text))
    }

    fn terminal(&mut self, part: PartId, span: Span, scope: Scope) -> CheckResult<Expr> {
        let p = self.new_local("p", Sort::Node, Varies::No);
        let node = Scalar { expr: self.local(p, span), reach: Reach::Unknown };
        let enabled = self.node_enabled(part, node, Rules::All, span, scope)?;
        let mut clauses = vec![Clause::For(p, List::Nodes)];
        if self.protocol.byzantine.is_some() {
            clauses.push(Clause::If(not(self.is_byzantine(self.local(p, span), span), span)));
        }
        Ok(aggregated(Aggregator::All, clauses, not(enabled, span), span))
    }

    /// Whether one of some rules is enabled at a node.
    pub(super) fn node_enabled(
        &mut self,
        part: PartId,
        node: Scalar,
        rules: Rules,
        span: Span,
        scope: Scope,
    ) -> CheckResult<Expr> {
        self.allow_global("enabled", span, scope)?;
        self.allow_configuration("enabled", span, scope)?;
        let is_whole_protocol = part == MAIN && matches!(rules, Rules::All);
        let (guard, with_reads) = match rules {
            Rules::All => (self.parts[part.0].program.enabled(), true),
            Rules::Named { guards, with_reads } => (Rc::new(Guard::Any(guards)), with_reads),
        };
        let mut lets = Lets::new();
        let this = self.pin_node(node, &mut lets);
        let mut enabled = self.guard(&guard, span, Scope { this: Some(this), ..Scope::new(part, Mode::Global) })?;
        if with_reads && self.atomicity == Atomicity::ReadWrite {
            enabled = any(vec![enabled, self.has_stale_copy(part, this.0, span)], span);
        }
        if self.protocol.byzantine.is_some() {
            let is_byzantine = self.is_byzantine(self.local(this.0, span), span);
            enabled = conditional(is_byzantine, boolean(is_whole_protocol, span), enabled, span);
        }
        Ok(under(lets, enabled))
    }

    /// `moved(p)`, `moved(p, RULE)` or `enabled(p, RULE)`.
    pub(super) fn about_rules(&mut self, part: PartId, call: Call, scope: Scope) -> CheckResult<Expr> {
        let name = call.name.text.as_str();
        let span = call.span;
        self.allow_global(name, span, scope)?;
        let Some((node, written)) = call.arguments.and_then(<[_]>::split_first) else {
            return Err(
                error(span, format!("`{name}` needs a node")).help(format!("write `{name}(p)` or `{name}(p, RULE)`"))
            );
        };
        let node = self.of_sort(node, Sort::Node, scope)?;
        // `moved` names the rules of the whole protocol, and `enabled` those of the file that it stands in.
        let program = self.parts[if name == "moved" { MAIN.0 } else { part.0 }].program.clone();
        let has_own_read = program.rules.iter().any(|rule| rule.name == "read");
        let read_is_built_in = self.atomicity == Atomicity::ReadWrite && !has_own_read;
        let mut with_reads = false;
        let mut positions = Vec::new();
        for rule in written {
            if read_is_built_in && rule.word() == Some("read") {
                with_reads = true;
            } else {
                positions.extend(self.rules_named(rule, part, &program)?);
            }
        }
        if name == "enabled" {
            let guards = positions.iter().map(|&position| program.rules[position].guard()).collect();
            let rules = if written.is_empty() { Rules::All } else { Rules::Named { guards, with_reads } };
            return self.node_enabled(part, node, rules, span, scope);
        }
        self.allow_step(call, scope)?;
        let rules = positions.into_iter().map(RuleId).chain(with_reads.then_some(READ)).collect();
        Ok(make(ExprKind::Moved(Box::new(node.expr), rules), Sort::Bool, span))
    }

    /// The positions of the rule with a name, or of all the rules of the part with it.
    fn rules_named(&mut self, written: &ast::Expr, part: PartId, program: &RuleSet) -> CheckResult<Vec<usize>> {
        self.spend(program.rules.len(), written.span)?;
        let name: String = self.text(written.span).split_whitespace().collect();
        let declared = &self.parts[part.0];
        if matches!(self.entry(part, name.split('.').next().unwrap_or("")), Some(Declared::Broken)) {
            return Err(Problem::REPORTED);
        }
        let within = format!("{name}.");
        let mut names = Vec::new();
        let mut named = Vec::new();
        let mut inside_named = Vec::new();
        for (position, rule) in program.rules.iter().enumerate() {
            let Some(own_name) = rule.name.strip_prefix(&declared.prefix) else { continue };
            names.push(own_name);
            named.extend((own_name == name).then_some(position));
            inside_named.extend(own_name.starts_with(&within).then_some(position));
        }
        [named, inside_named].into_iter().find(|found| !found.is_empty()).ok_or_else(|| {
            error(written.span, format!("no rule {} runs in this protocol", self.quote(written.span)))
                .offer(&name, "rules", &names)
        })
    }

    fn allow_step(&self, call: Call, scope: Scope) -> CheckResult<()> {
        let name = &call.name.text;
        self.allow_global(name, call.span, scope)?;
        if scope.under_next {
            Err(error(call.span, format!("`{name}` cannot be inside `next`")).help("a step predicate sees one step"))
        } else if !scope.steps {
            Err(error(call.span, format!("`{name}` is about a step, and this predicate is about one configuration"))
                .help("use it in `step R`, in `recurs R`, in `stable(R)`, or in a quantity such as `most(count(R) until R)`"))
        } else {
            Ok(())
        }
    }

    pub(super) fn next(&mut self, call: Call, scope: Scope) -> CheckResult<Value> {
        self.allow_step(call, scope)?;
        let argument = &call.takes(1)?[0];
        self.locals_before_next = self.varying.len();
        let inner = Scope { under_next: true, quantities: false, earlier_bindings: self.bindings.len(), ..scope };
        let mut value = self.value(argument, inner)?;
        if matches!(value, Value::List(..)) {
            value = Value::Scalar(self.closed(value, argument.span)?);
        } else if !matches!(value, Value::Scalar(_) | Value::Tuple(_)) {
            return Err(self
                .mismatch(argument.span, "a single value or a tuple", &value)
                .help("put `next` around the whole value"));
        }
        for expr in value.expressions() {
            let before = std::mem::replace(expr, integer(0, call.span));
            let sort = before.sort;
            *expr = make(ExprKind::Next(Box::new(before)), sort, call.span);
        }
        Ok(value)
    }

    pub(super) fn quantity(&mut self, call: Call, scope: Scope) -> CheckResult<Expr> {
        let name = call.name.text.as_str();
        let span = call.span;
        self.allow_global(name, span, scope)?;
        if !scope.quantities {
            return Err(error(span, format!("`{name}` cannot be used here")).help(
                "a quantity belongs in a property, and not under `closed`, `next`, `stable`, `eventually always` or \
                       another quantity",
            ));
        }
        let locals_outside = self.varying.len();
        let inner = Scope { steps: true, quantities: false, earlier_bindings: self.bindings.len(), ..scope };
        let only = call.takes(1).ok().map(|arguments| &*arguments[0].kind);
        let quantity = match (name, only) {
            ("most" | "expected", Some(ast::ExprKind::Until(cost, goal))) => {
                let quantity = if name == "most" { Quantity::Most } else { Quantity::Expected };
                quantity(self.cost(cost, inner)?, self.goal(goal, inner)?)
            }
            ("chance", Some(ast::ExprKind::Within(goal, written))) => {
                let goal = self.goal(goal, inner)?;
                let steps = self.whole(written, Scope { steps: false, ..inner })?;
                if self.depends_on_configuration(&steps) {
                    return Err(error(written.span, "the number of steps cannot depend on the configuration")
                        .help("use constants and facts about the network"));
                }
                Quantity::Chance(goal, steps)
            }
            _ => {
                let form = if name == "chance" { "P within N" } else { "steps until P" };
                return Err(error(span, format!("`{name}` is written `{name}({form})`")));
            }
        };
        self.refuse_varying("a quantity", locals_outside, &quantity.children())?;
        Ok(make(ExprKind::Quantity(Box::new(quantity)), Sort::Ratio, span))
    }

    pub(super) fn stable(&mut self, call: Call, scope: Scope) -> CheckResult<Expr> {
        let span = call.span;
        self.allow_global("stable", span, scope)?;
        self.allow_configuration("stable", span, scope)?;
        if self.in_timeout() {
            return Err(error(span, "`timeout` cannot depend on `stable`").help("`stable` is defined by the steps"));
        }
        let locals_outside = self.varying.len();
        let locals_before_next = self.locals_before_next;
        let inner =
            Scope { steps: true, under_next: false, quantities: false, earlier_bindings: self.bindings.len(), ..scope };
        let goal = self.goal(&call.takes(1)?[0], inner)?;
        self.locals_before_next = locals_before_next;
        self.refuse_varying("`stable`", locals_outside, &[goal.predicate()])?;
        Ok(make(ExprKind::Stable(Box::new(goal)), Sort::Bool, span))
    }

    /// A quantity and `stable` range over other configurations, so they may not use a local that was bound
    /// outside them to something of this one.
    fn refuse_varying(&self, what: &str, locals_outside: usize, operands: &[&Expr]) -> CheckResult<()> {
        let is_refused = |expr: &Expr| self.is_varying_among(locals_outside, expr);
        let Some(span) = operands.iter().find_map(|operand| operand.find(&is_refused)) else { return Ok(()) };
        Err(error(span, format!("inside {what}, a name from outside it cannot depend on the configuration"))
            .help("range over `nodes` or a fixed range outside, and select with `implies`"))
    }

    fn cost(&mut self, written: &ast::Expr, scope: Scope) -> CheckResult<Cost> {
        match (written.word(), &*written.kind) {
            (Some("steps"), _) => Ok(Cost::Steps),
            (Some("moves"), _) => Ok(Cost::Moves),
            (Some("rounds"), _) => Ok(Cost::Rounds),
            (_, ast::ExprKind::Call(callee, arguments)) if callee.word() == Some("count") && arguments.len() == 1 => {
                Ok(Cost::Count(self.condition(&arguments[0], scope)?))
            }
            _ => Err(error(written.span, format!("{} is not a cost", self.quote(written.span)))
                .help("a cost is `steps`, `moves`, `rounds` or `count(R)`")),
        }
    }

    fn goal(&mut self, written: &ast::Expr, scope: Scope) -> CheckResult<Goal> {
        self.condition(written, scope).map(as_goal)
    }
}

fn as_goal(predicate: Expr) -> Goal {
    if predicate.is_about_a_step() { Goal::Step(predicate) } else { Goal::Configuration(predicate) }
}
