//! Composition: which layer each rule is in, and what else its guard demands.

use std::rc::Rc;

use super::Checker;
use super::problem::{CheckResult, Problem, error};
use super::program::{Guard, MAIN, PartId, PlacedRule, RuleSet};
use super::scope::{Declared, Mode, Scope};
use crate::build::{all, any, not};
use crate::model::{Clause, Expr, Rule, RuleIndex, SELF, Span, Stmt};
use crate::syntax::ast::{self, Composition, Declaration};

impl Checker<'_> {
    pub(super) fn program(&mut self, part: PartId) -> CheckResult<RuleSet> {
        let file = self.parts[part.0].file.clone();
        let mut own = Some(self.own_rules(part, &file)?);
        let mut compositions = file.declarations.iter().filter_map(|declaration| match declaration {
            Declaration::Compose(composition) => Some(composition),
            _ => None,
        });
        let Some(composition) = compositions.next() else { return Ok(own.unwrap_or_default()) };
        if let Some(second) = compositions.next() {
            return Err(error(span_of(second), "a file has one `compose`")
                .help("nest them, as in `parallel(a, priority(b, c))`"));
        }
        let program = self.composed(composition, part, &mut own)?;
        if let Some(rule) = own.as_ref().and_then(|own| own.rules.first()) {
            return Err(error(span_of(composition), "this leaves out the file's own rules, which would never run")
                .note(rule.written.name.span, "such as this one")
                .help("name them as `self`, as in `compose parallel(tree, self)`"));
        }
        Ok(program)
    }

    fn own_rules(&self, part: PartId, file: &ast::File) -> CheckResult<RuleSet> {
        let mut program = RuleSet::default();
        let mut outranking = Vec::new();
        for declaration in &file.declarations {
            let Declaration::Rule(rule) = declaration else { continue };
            let written = Rc::new(Guard::Written(part, rule.clone()));
            let mut gates = Vec::new();
            if !rule.yields {
                outranking.clear();
            } else if outranking.is_empty() {
                return Err(error(rule.name.span, "an `else rule` needs a rule before it").help("drop the `else`"));
            } else {
                gates.push(Rc::new(Guard::Not(Rc::new(Guard::Any(outranking.clone())))));
            }
            outranking.push(written.clone());
            program.enabling.push(written);
            let name = format!("{}{}", self.parts[part.0].prefix, rule.name.text);
            program.rules.push(PlacedRule { part, written: rule.clone(), name, layer: 0, gates });
        }
        self.distinct(program.rules.iter().map(|rule| &rule.written.name))?;
        Ok(program)
    }

    fn composed(&mut self, composition: &Composition, part: PartId, own: &mut Option<RuleSet>) -> CheckResult<RuleSet> {
        let (operator, operands) = match composition {
            Composition::Own(span) => {
                return match own.take() {
                    Some(own) if own.rules.is_empty() => Err(error(*span, "this file has no rules of its own")),
                    Some(own) => Ok(own),
                    None => Err(error(*span, "`self` is composed twice")),
                };
            }
            Composition::Part(name) => return self.composed_part(name, part),
            Composition::When(inner, condition) => {
                return Ok(self.composed(inner, part, own)?.when(Rc::new(Guard::Condition(part, condition.clone()))));
            }
            Composition::Of(operator, operands) => (operator, operands),
        };
        let roles: Vec<_> =
            operands.iter().map(|(role, _)| role.as_ref().map_or("", |role| role.text.as_str())).collect();
        let programs = operands.iter().map(|(_, operand)| self.composed(operand, part, own));
        let mut programs = programs.collect::<CheckResult<Vec<_>>>()?;
        let plain = roles.len() >= 2 && roles.iter().all(|role| role.is_empty());
        match operator.text.as_str() {
            "crossover" if matches!(roles[..], ["weak", "strong"] | ["strong", "weak"]) => {
                let weak = programs.remove(usize::from(roles[0] == "strong"));
                Ok(RuleSet::crossover(weak, programs.remove(0)))
            }
            "crossover" => Err(error(operator.span, "`crossover` takes a weak part and a strong one")
                .help("write `crossover(weak: a, strong: b)`")),
            "parallel" if plain => Ok(programs.into_iter().reduce(RuleSet::then).unwrap_or_default()),
            "priority" if plain => Ok(programs.into_iter().reduce(RuleSet::over).unwrap_or_default()),
            word @ ("parallel" | "priority") => {
                Err(error(operator.span, format!("`{word}` takes two or more parts"))
                    .help(format!("write `{word}(a, b)`")))
            }
            word => Err(error(operator.span, format!("`{word}` is not a way to compose")).offer(
                word,
                "ways",
                &["crossover", "parallel", "priority"],
            )),
        }
    }

    fn composed_part(&mut self, name: &ast::Name, user: PartId) -> CheckResult<RuleSet> {
        let part = match self.entry(user, &name.text) {
            Some(Declared::Part(part)) => *part,
            Some(Declared::Broken) => return Err(Problem::REPORTED),
            _ => {
                let parts =
                    self.parts[user.0].names.iter().filter(|(_, (entry, _))| matches!(entry, Declared::Part(_)));
                let parts: Vec<_> = parts.map(|(name, _)| name.as_str()).collect();
                return Err(
                    error(name.span, format!("no `use` is named `{}`", name.text)).offer(&name.text, "parts", &parts)
                );
            }
        };
        if std::mem::replace(&mut self.parts[part.0].composed, true) {
            return Err(error(name.span, format!("`{}` is composed twice", name.text))
                .help("for two copies, `use` the file twice under different names"));
        }
        Ok((*self.parts[part.0].program).clone())
    }

    /// A guard, asked of the scope's node.
    pub(super) fn guard(&mut self, guard: &Guard, span: Span, scope: Scope) -> CheckResult<Expr> {
        let expr = self.deeper(span, |checker| match guard {
            Guard::Not(inner) => Ok(not(checker.guard(inner, span, scope)?, span)),
            Guard::All(guards) => Ok(all(checker.guards(guards, span, scope)?, span)),
            Guard::Any(guards) => Ok(any(checker.guards(guards, span, scope)?, span)),
            Guard::Condition(part, condition) => checker.condition(condition, checker.of_guard(*part, scope)),
            Guard::Written(part, rule) => Ok(match checker.own_guard(rule, checker.of_guard(*part, scope))? {
                (Some(index), guard) => index.holds_of_any(guard),
                (None, guard) => guard,
            }),
        })?;
        self.measure(&expr, span)?;
        Ok(expr)
    }

    fn guards(&mut self, guards: &[Rc<Guard>], span: Span, scope: Scope) -> CheckResult<Vec<Expr>> {
        guards.iter().map(|guard| self.guard(guard, span, scope)).collect()
    }

    /// The scope of a guard's text, when the guard is asked of this scope's node.
    fn of_guard(&self, part: PartId, scope: Scope) -> Scope {
        Scope { part, reader: scope.this.map(|(node, _)| node), frame: self.bindings.len(), ..scope }
    }

    /// A rule's index, which stays bound, and its guard for one item.
    fn own_guard(&mut self, rule: &ast::Rule, scope: Scope) -> CheckResult<(Option<RuleIndex>, Expr)> {
        let mut index = None;
        let mut conditions = Vec::new();
        for clause in self.clauses(&rule.index, scope)? {
            match clause {
                Clause::For(local, list) if self.varying[local.0] => {
                    let span = list.children().first().map_or(rule.name.span, |part| part.span);
                    return Err(error(span, "the items of an indexed rule cannot change during a run")
                        .help("range over all that they could be, such as `neighbors`, and select with `when`"));
                }
                Clause::For(local, list) => index = Some(RuleIndex { local, list }),
                Clause::If(filter) => conditions.push(filter),
            }
        }
        conditions.push(self.condition(&rule.guard, scope)?);
        Ok((index, all(conditions, rule.guard.span)))
    }

    pub(super) fn rules(&mut self) {
        for placed in &self.parts[MAIN.0].program.clone().rules {
            let rule = self.deeper(placed.written.span, |checker| checker.rule(placed));
            let rule = self.recover(rule);
            self.protocol.rules.extend(rule);
        }
    }

    /// An error in the guard does not hide one in the statements.
    fn rule(&mut self, placed: &PlacedRule) -> CheckResult<Rule> {
        let written = &placed.written;
        let span = written.span;
        let scope = Scope::new(placed.part, Mode::Guard);
        let gates = self.guards(&placed.gates, written.guard.span, scope);
        let gates = self.recover(gates);
        let own = self.own_guard(written, self.of_guard(placed.part, scope));
        let own = self.recover(own);
        if own.is_none() && !written.index.is_empty() {
            return Err(Problem::REPORTED);
        }
        self.expanding.push((placed.part, written.name.span));
        let body = self.block(&written.body, span, Scope { reader: Some(SELF), ..Scope::new(placed.part, Mode::Body) });
        self.expanding.pop();
        let mut body = body?;
        let (Some(gates), Some((index, mut guard))) = (gates, own) else { return Err(Problem::REPORTED) };
        if let Some(index) = &index {
            body.insert(0, index.choice(&self.protocol.locals, span));
            guard = index.holds_of_any(guard);
        }
        for gate in gates {
            guard = all(vec![gate, guard], written.guard.span);
        }
        self.measure(&guard, written.guard.span)?;
        Ok(Rule { name: placed.name.clone(), layer: placed.layer, fair: written.fair, index, guard, body, span })
    }

    /// Refuses each part that has rules which nothing composes, unless rules call its actions or write its variables.
    /// Those would never change, and a verdict would be about a protocol that does not run.
    pub(super) fn refuse_idle_parts(&mut self) {
        let mut is_driven: Vec<_> = self.parts.iter().map(|part| part.is_called).collect();
        for place in self.protocol.statements().into_iter().filter_map(Stmt::written) {
            is_driven[self.owners[place.variable.0].0] = true;
        }
        let mut refusals = Vec::new();
        for user in &self.parts {
            for (name, (entry, span)) in &user.names {
                let Declared::Part(id) = entry else { continue };
                let part = &self.parts[id.0];
                let mut inside =
                    self.parts.iter().zip(&is_driven).filter(|(inner, _)| inner.prefix.starts_with(&part.prefix));
                if part.composed || part.program.rules.is_empty() || inside.any(|(_, &is_driven)| is_driven) {
                    continue;
                }
                let example =
                    if user.program.rules.is_empty() { name.clone() } else { format!("parallel({name}, self)") };
                let problem = error(*span, format!("the rules of `{name}` never run, so its variables never change"));
                refusals.push(self.unless_stored(problem.help(format!("compose it, as in `compose {example}`"))));
            }
        }
        for refusal in refusals {
            self.recover(refusal);
        }
    }
}

fn span_of(composition: &Composition) -> Span {
    match composition {
        Composition::Own(span) => *span,
        Composition::When(inner, _) => span_of(inner),
        Composition::Part(name) | Composition::Of(name, _) => name.span,
    }
}
