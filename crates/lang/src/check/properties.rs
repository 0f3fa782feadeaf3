//! Properties, and what only they can speak of: steps, quantities and the whole configuration.

use std::rc::Rc;

use super::aggregates::aggregated;
use super::calls::Call;
use super::problem::{CheckResult, error};
use super::program::{Guard, MAIN, PartId, Program};
use super::scope::{Entry, Mode, Scope};
use super::value::{Reach, Scalar, Value};
use super::{Checker, Varies};
use crate::build::{Lets, integer, make, not, under};
use crate::lower::Claim;
use crate::model::{Aggregator, Clause, Cost, Expr, ExprKind, Form, Goal, List, Property, Quantity, RuleId, Sort};
use crate::syntax::ast;
use crate::{Input, Span};

impl Checker<'_> {
    pub(super) fn property(&mut self, name: Option<&ast::Name>, claim: &ast::Claim) -> CheckResult<Property<Claim>> {
        let text = self.on_one_line(claim.span);
        let name = name.map_or_else(|| text.clone(), |name| name.text.clone());
        self.deeper(claim.span, |checker| {
            let bindings = checker.clauses(&claim.bindings, Scope::new(MAIN, Mode::Network))?;
            Ok(Property { name, text, bindings, form: checker.form(claim)?, of_legitimacy: false })
        })
    }

    /// The text of a span without its comments and line breaks.
    pub(super) fn on_one_line(&self, span: Span) -> String {
        let lines = self.text(span).lines().map(|line| line.split("//").next().unwrap_or("").trim());
        lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
    }

    fn form(&mut self, claim: &ast::Claim) -> CheckResult<Claim> {
        let plain = Scope::new(MAIN, Mode::Global);
        let scope = Scope { quantities: true, ..plain };
        Ok(Claim::Core(match &claim.form {
            ast::ClaimKind::Always(p) => Form::Always(self.condition(p, scope)?),
            ast::ClaimKind::Step(r) => Form::Step(self.condition(r, Scope { steps: true, ..scope })?),
            ast::ClaimKind::Closed(p) => return Ok(Claim::Closed(self.condition(p, plain)?)),
            ast::ClaimKind::Converges(p) => Form::Converges(self.condition(p, scope)?),
            ast::ClaimKind::LeadsTo(p, q) => Form::LeadsTo(self.condition(p, scope)?, self.condition(q, scope)?),
            ast::ClaimKind::Recurs(p) => return Ok(Claim::Recurs(self.condition(p, scope)?)),
            ast::ClaimKind::Silent => Form::Converges(self.terminal(MAIN, claim.span, plain)?),
        }))
    }

    /// `terminal`, `legitimate`, `faults` or `timeout`.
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
        }
        let declared = &self.parts[part.0];
        let (word, predicate) =
            if name == "timeout" { (name, &declared.timeout) } else { ("legitimate", &declared.legitimate) };
        let Some(predicate) = predicate.clone() else {
            return Err(error(span, format!("`{name}` needs a line `{word} when ...`, and this file has none")));
        };
        if name != "faults" {
            return self.global_predicate(&predicate, part, call);
        }
        if part != MAIN {
            return Err(error(span, "`faults` is the distance from the main file's `legitimate`, so a part has none"));
        } else if self.expanding.contains(&(part, predicate.name.span)) || self.in_timeout() {
            return Err(error(span, "`legitimate` and `timeout` cannot depend on `faults`")
                .help("`faults` is defined by `legitimate`"));
        }
        Ok(make(ExprKind::Faults, Sort::Int, span))
    }

    fn in_timeout(&self) -> bool {
        self.expanding
            .iter()
            .any(|(part, span)| self.parts[part.0].timeout.as_ref().is_some_and(|def| def.name.span == *span))
    }

    pub(super) fn global_predicate(
        &mut self,
        def: &ast::Macro<ast::Expr>,
        part: PartId,
        call: Call,
    ) -> CheckResult<Expr> {
        let scope = Scope { frame: self.bindings.len(), ..Scope::new(part, Mode::Global) };
        // An error in its text is reported at its declaration, wherever it is used.
        let call = Call { span: def.name.span, ..call };
        let checked = self.inside(def, part, call, |checker| checker.condition(&def.body, scope));
        checked.map_err(|problem| problem.blaming(super::problem::Blame::Text))
    }

    fn terminal(&mut self, part: PartId, span: Span, scope: Scope) -> CheckResult<Expr> {
        let p = self.new_local("p", Sort::Node, Varies::No);
        let node = Scalar { expr: self.local(p, span), reach: Reach::Unknown };
        let enabled = self.node_enabled(part, node, None, span, scope)?;
        Ok(aggregated(Aggregator::All, vec![Clause::For(p, List::Nodes)], not(enabled, span), span))
    }

    /// Whether a guard holds at a node; by default, whether the part enables the node.
    pub(super) fn node_enabled(
        &mut self,
        part: PartId,
        node: Scalar,
        guard: Option<Rc<Guard>>,
        span: Span,
        scope: Scope,
    ) -> CheckResult<Expr> {
        self.allow_global("enabled", span, scope)?;
        self.allow_configuration("enabled", span, scope)?;
        let guard = guard.unwrap_or_else(|| self.parts[part.0].program.enabled());
        let mut lets = Lets::new();
        let this = Some(self.pin_node(node, &mut lets));
        let enabled = self.guard(&guard, span, Scope { this, ..Scope::new(part, Mode::Global) })?;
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
        let mut positions = Vec::new();
        for rule in written {
            positions.extend(self.rules_named(rule, part, &program)?);
        }
        if name == "enabled" {
            let guards = positions.iter().map(|&position| program.rules[position].guard.clone()).collect();
            return self.node_enabled(
                part,
                node,
                (!written.is_empty()).then(|| Rc::new(Guard::Any(guards))),
                span,
                scope,
            );
        }
        self.allow_step(call, scope)?;
        Ok(make(ExprKind::Moved(Box::new(node.expr), positions.into_iter().map(RuleId).collect()), Sort::Bool, span))
    }

    /// The positions of the rule with a name, or of all the rules of the part with it.
    fn rules_named(&mut self, written: &ast::Expr, part: PartId, program: &Program) -> CheckResult<Vec<usize>> {
        self.spend(program.rules.len(), written.span)?;
        let name: String = self.text(written.span).split_whitespace().collect();
        let declared = &self.parts[part.0];
        if matches!(declared.names.get(name.split('.').next().unwrap_or("")), Some((Entry::Broken, _))) {
            return Err(super::problem::Problem::REPORTED);
        }
        let names = program.rules.iter().enumerate();
        let names: Vec<_> =
            names.filter_map(|(at, rule)| Some((at, rule.name.strip_prefix(&declared.prefix)?))).collect();
        let matching = |test: &dyn Fn(&str) -> bool| {
            Some(names.iter().filter(|(_, rule)| test(rule)).map(|(at, _)| *at).collect::<Vec<_>>())
                .filter(|found| !found.is_empty())
        };
        let within = format!("{name}.");
        matching(&|rule| rule == name).or_else(|| matching(&|rule| rule.starts_with(&within))).ok_or_else(|| {
            let names: Vec<_> = names.iter().map(|(_, name)| *name).collect();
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
                .help("use it in `step R`, or in a quantity such as `most(count(R) until R)`"))
        } else {
            Ok(())
        }
    }

    pub(super) fn next(&mut self, call: Call, scope: Scope) -> CheckResult<Value> {
        self.allow_step(call, scope)?;
        let argument = &call.takes(1)?[0];
        self.locals_before_next = self.varying.len();
        let mut value = self.value(argument, Scope { under_next: true, quantities: false, ..scope })?;
        if !matches!(value, Value::Scalar(_) | Value::Tuple(_)) {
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

    /// Whether this is a local that took its value from the configuration outside the enclosing `next`.
    pub(super) fn is_from_before_next(&self, expr: &Expr) -> bool {
        matches!(expr.kind, ExprKind::Local(local) if local.0 < self.locals_before_next && self.varying[local.0])
    }

    pub(super) fn quantity(&mut self, call: Call, scope: Scope) -> CheckResult<Expr> {
        let name = call.name.text.as_str();
        let span = call.span;
        self.allow_global(name, span, scope)?;
        if !scope.quantities {
            return Err(error(span, format!("`{name}` cannot be used here"))
                .help("a quantity belongs in a property, and not under `closed`, `next` or another quantity"));
        }
        let locals_outside = self.varying.len();
        let inner = Scope { steps: true, quantities: false, ..scope };
        let quantity =
            match (name, call.arguments.unwrap_or_default().iter().map(|a| &*a.kind).collect::<Vec<_>>().as_slice()) {
                ("most", [ast::ExprKind::Until(cost, goal)]) => {
                    Quantity::Most(self.cost(cost, inner)?, self.goal(goal, inner)?)
                }
                ("expected", [ast::ExprKind::Until(cost, goal)]) => {
                    Quantity::Expected(self.cost(cost, inner)?, self.goal(goal, inner)?)
                }
                ("chance", [ast::ExprKind::Within(goal, written)]) => {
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
        if let Some(local) = self.varying_local_among(locals_outside, &quantity.children()) {
            return Err(error(local, "inside a quantity, a name from outside it cannot depend on the configuration")
                .help("range over `nodes` or a fixed range outside, and select with `implies`"));
        }
        Ok(make(ExprKind::Quantity(Box::new(quantity)), Sort::Ratio, span))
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
        let goal = self.condition(written, scope)?;
        let of_step = goal.contains(&mut |inner| matches!(inner.input(), Input::Step));
        Ok(if of_step { Goal::Step(goal) } else { Goal::Configuration(goal) })
    }
}
