//! Composition: which layer each rule is in, and what else its guard demands.

use std::rc::Rc;

use super::Checker;
use super::problem::{CheckResult, Problem, error};
use super::program::{Guard, MAIN, PartId, PlacedRule, Program};
use super::scope::{Entry, Mode, Scope};
use crate::build::{all, any, not};
use crate::model::{Expr, Rule, SELF, Stmt};
use crate::syntax::ast::{self, Composition, Declaration};
use crate::{Diagnostic, Span};

impl Checker<'_> {
    pub(super) fn program(&mut self, part: PartId) -> CheckResult<Program> {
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

    fn own_rules(&self, part: PartId, file: &ast::File) -> CheckResult<Program> {
        let mut program = Program::default();
        let mut outranking = Vec::new();
        for declaration in &file.declarations {
            let Declaration::Rule(rule) = declaration else { continue };
            let written = Rc::new(Guard::Written(part, rule.clone()));
            let mut guard = written.clone();
            if !rule.yields {
                outranking.clear();
            } else if outranking.is_empty() {
                return Err(error(rule.name.span, "an `else rule` needs a rule before it").help("drop the `else`"));
            } else {
                guard = Rc::new(Guard::All(vec![Rc::new(Guard::Not(Rc::new(Guard::Any(outranking.clone())))), guard]));
            }
            outranking.push(written.clone());
            program.enabling.push(written);
            let name = format!("{}{}", self.parts[part.0].prefix, rule.name.text);
            program.rules.push(PlacedRule { part, written: rule.clone(), name, layer: 0, guard });
        }
        self.distinct(program.rules.iter().map(|rule| &rule.written.name))?;
        Ok(program)
    }

    fn composed(&mut self, composition: &Composition, part: PartId, own: &mut Option<Program>) -> CheckResult<Program> {
        let (operator, operands) = match composition {
            Composition::Own(span) => {
                return match own.take() {
                    Some(own) if own.rules.is_empty() => Err(error(*span, "this file has no rules of its own")),
                    Some(own) => Ok(own),
                    None => Err(error(*span, "`self` is composed twice")),
                };
            }
            Composition::Part(name) => return self.composed_part(name, part),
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
                Ok(Program::crossover(weak, programs.remove(0)))
            }
            "crossover" => Err(error(operator.span, "`crossover` takes a weak part and a strong one")
                .help("write `crossover(weak: a, strong: b)`")),
            "parallel" if plain => Ok(programs.into_iter().reduce(Program::then).unwrap_or_default()),
            "priority" if plain => Ok(programs.into_iter().reduce(Program::over).unwrap_or_default()),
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

    fn composed_part(&mut self, name: &ast::Name, user: PartId) -> CheckResult<Program> {
        let part = match self.entry(user, &name.text) {
            Some(Entry::Part(part)) => *part,
            Some(Entry::Broken) => return Err(Problem::REPORTED),
            _ => {
                let parts = self.parts[user.0].names.iter().filter(|(_, (entry, _))| matches!(entry, Entry::Part(_)));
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
        let expr = self.deeper(span, |checker| {
            let mut each = |guards: &[Rc<Guard>]| -> CheckResult<Vec<_>> {
                guards.iter().map(|guard| checker.guard(guard, span, scope)).collect()
            };
            match guard {
                Guard::Not(inner) => Ok(not(each(std::slice::from_ref(inner))?.remove(0), span)),
                Guard::All(guards) => Ok(all(each(guards)?, span)),
                Guard::Any(guards) => Ok(any(each(guards)?, span)),
                Guard::Written(part, rule) => {
                    let reader = scope.this.map(|(node, _)| node);
                    let scope = Scope { part: *part, reader, frame: checker.bindings.len(), ..scope };
                    checker.condition(&rule.guard, scope)
                }
            }
        })?;
        self.measure(&expr, span)?;
        Ok(expr)
    }

    pub(super) fn rules(&mut self) {
        for rule in &self.parts[MAIN.0].program.clone().rules {
            let ast::Rule { fair, span, ref name, ref body, .. } = *rule.written;
            let guard = self.guard(&rule.guard, rule.written.guard.span, Scope::new(rule.part, Mode::Guard));
            let guard = self.recover(guard);
            self.expanding.push((rule.part, name.span));
            let body = self.block(body, span, Scope { reader: Some(SELF), ..Scope::new(rule.part, Mode::Body) });
            self.expanding.pop();
            if let (Some(guard), Some(body)) = (guard, self.recover(body)) {
                self.protocol.rules.push(Rule { name: rule.name.clone(), layer: rule.layer, fair, guard, body, span });
            }
        }
    }

    /// A part that has rules, and whose variables nothing writes, was most likely meant to be composed.
    pub(super) fn warn_of_idle_parts(&mut self) {
        let mut written = vec![false; self.parts.len()];
        for place in self.protocol.statements().into_iter().filter_map(Stmt::written) {
            written[self.owners[place.variable.0].0] = true;
        }
        let driven =
            |prefix: &str| self.parts.iter().zip(&written).any(|(part, &is)| is && part.prefix.starts_with(prefix));
        let mut warnings = Vec::new();
        for (name, (entry, span)) in &self.parts[MAIN.0].names {
            let Entry::Part(part) = entry else { continue };
            let part = &self.parts[part.0];
            if !part.composed && !part.program.rules.is_empty() && !driven(&part.prefix) {
                let message = format!("the rules of `{name}` never run, so its variables never change");
                let example =
                    if self.protocol.rules.is_empty() { name.clone() } else { format!("parallel({name}, self)") };
                warnings
                    .push(Diagnostic::warning(*span, message).help(format!("compose it, as in `compose {example}`")));
            }
        }
        warnings.into_iter().for_each(|warning| self.report(warning));
    }
}

fn span_of(composition: &Composition) -> Span {
    match composition {
        Composition::Own(span) => *span,
        Composition::Part(name) | Composition::Of(name, _) => name.span,
    }
}
