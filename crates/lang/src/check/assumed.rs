//! `assume PREDICATE`.

use std::collections::BTreeSet;

use super::Checker;
use super::problem::{CheckResult, error};
use super::program::MAIN;
use super::scope::{Mode, Scope};
use super::value::Reach;
use crate::build::{any, not};
use crate::model::{Assumed, Expr, ExprKind, SELF};
use crate::syntax::{ast, unknown_assumption};

impl Checker<'_> {
    pub(super) fn assume_that(&mut self, written: &ast::Expr) -> CheckResult<()> {
        let span = written.span;
        if let Some(word) = written.word().filter(|word| self.entry(MAIN, word).is_none()) {
            return Err(unknown_assumption(word, span).into());
        }
        let scope = Scope { this: Some((SELF, Reach::Own)), ..Scope::new(MAIN, Mode::Global) };
        let holds = self.condition(written, scope)?;
        if holds.uses_faults() {
            return Err(error(span, "an assumption cannot depend on `faults`").help("narrow the starts with `--from`"));
        }
        if holds.uses_stable() {
            return Err(error(span, "an assumption cannot depend on `stable`")
                .help("`stable` is about the runs, and the assumption decides how far those are followed"));
        }
        let at_each_node = holds.contains(&mut |part| part.is_local(SELF));
        let mut excuses = self.lacks_a_variable(&holds);
        excuses.push(holds);
        let holds = Expr { span, ..any(excuses, span) };
        self.protocol.assumed.push(Assumed { holds, at_each_node, text: self.on_one_line(span) });
        Ok(())
    }

    /// The conditions "this node lacks `x`", for each variable `x` that only some nodes have and that the
    /// predicate reads at its own node. A read in a branch of an `if`, or on the right of an `or`, does not count.
    fn lacks_a_variable(&self, predicate: &Expr) -> Vec<Expr> {
        let mut read = BTreeSet::new();
        let mut pending = vec![predicate];
        while let Some(part) = pending.pop() {
            match &part.kind {
                ExprKind::Read(place) if place.at.is_local(SELF) => drop(read.insert(place.variable)),
                ExprKind::If(condition, ..) | ExprKind::Or(condition, _) => pending.push(condition),
                _ => pending.extend(part.children()),
            }
        }
        let exists = read.iter().filter_map(|variable| self.protocol.variables[variable.0].exists.clone());
        exists.map(|exists| not(exists, predicate.span)).collect()
    }
}
