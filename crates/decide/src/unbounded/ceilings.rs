//! Reads the bounds that an assumption states, such as the 12 of `assume level <= 3 * n`.
//!
//! A value above such a *ceiling* breaks the assumption, whatever it is, so no larger cap need be tried. A ceiling
//! that is missed here only costs a search.

use std::collections::HashMap;

use stabcheck_lang::build::{Lets, make, under};
use stabcheck_lang::model::{
    Aggregator, Assumed, Clause, Comparison, Expr, ExprKind, Generator, List, LocalId, SELF, Sort, VariableId,
};
use stabcheck_lang::{Input, Instance};
use stabcheck_semantics::Interpreter;

/// The longest list whose items are each searched for a ceiling.
const LONGEST_LIST: i64 = 1 << 12;

/// The largest value that the assumptions allow a variable at any node, if they limit it at all of them.
pub fn of_variable(instance: &Instance, variable: VariableId) -> Option<i64> {
    let assumed = instance.protocol.assumed.iter();
    let mut finder = Finder::new(instance);
    assumed.for_each(|assumed| finder.assumption(assumed));
    let slots = instance.slots.iter().enumerate().filter(|(_, slot)| slot.variable == variable);
    Option::<Vec<_>>::from_iter(slots.map(|(slot, _)| finder.ceilings.get(&slot).copied()))?.into_iter().max()
}

/// `level <= 12` for `level <= 3 * n`. Any other form stays as it was written.
pub fn on_instance(instance: &Instance, assumed: &Assumed) -> String {
    let evaluated = || {
        let (name, _) = assumed.text.split_once('<').filter(|(_, limit)| !limit.contains(['<', '>']))?;
        let mut comparison = &assumed.holds;
        while let ExprKind::Or(excuse, rest) = &comparison.kind {
            comparison = Some(rest).filter(|_| is_fixed(excuse))?;
        }
        let ExprKind::Compare(relation, left, limit) = &comparison.kind else { return None };
        let ExprKind::Read(place) = &left.kind else { return None };
        let is_bare = instance.protocol.variables[place.variable.0].name == name.trim();
        if !is_bare || limit.contains(&mut |part| part.is_local(SELF)) {
            return None;
        }
        let sign = if *relation == Comparison::Less { "<" } else { "<=" };
        Some(format!("{} {sign} {}", name.trim(), Finder::new(instance).value(limit)?))
    };
    evaluated().unwrap_or_else(|| assumed.text.clone())
}

/// Whether an expression is the same in every configuration.
pub fn is_fixed(expr: &Expr) -> bool {
    let is_channel = |list: &&List| matches!(list, List::Messages(_));
    !expr.contains(&mut |part| match part.input() {
        Input::Nothing | Input::Local(_) | Input::Constants | Input::Graph | Input::Role(_) => false,
        Input::Lists(lists) => lists.iter().any(is_channel),
        Input::Place(_) | Input::Step | Input::Faults | Input::Quantity | Input::Future => true,
    })
}

struct Finder<'a> {
    instance: &'a Instance,
    interpreter: Interpreter<'a>,
    /// The locals in scope, none of which depends on the configuration.
    locals: Lets,
    /// By slot.
    ceilings: HashMap<usize, i64>,
}

impl<'a> Finder<'a> {
    fn new(instance: &'a Instance) -> Self {
        Self { instance, interpreter: Interpreter::new(instance), locals: Vec::new(), ceilings: HashMap::new() }
    }

    fn assumption(&mut self, Assumed { holds, at_each_node, .. }: &Assumed) {
        if *at_each_node {
            self.for_all(&[Clause::For(SELF, List::Nodes)], holds);
        } else {
            self.predicate(holds);
        }
    }

    fn value(&self, expr: &Expr) -> Option<i64> {
        if !is_fixed(expr) || expr.sort == Sort::Ratio {
            return None;
        }
        self.interpreter.context().at(&[]).int(&under(self.locals.clone(), expr.clone())).ok()
    }

    /// Notes the ceilings that this predicate implies.
    fn predicate(&mut self, predicate: &Expr) {
        match &predicate.kind {
            ExprKind::And(left, right) => [left, right].into_iter().for_each(|part| self.predicate(part)),
            ExprKind::Or(excuse, rest) if self.value(excuse) == Some(0) => self.predicate(rest),
            ExprKind::Let(local, value, body) if is_fixed(value) => {
                self.with(*local, Expr::clone(value), |finder| finder.predicate(body));
            }
            ExprKind::Aggregate(Aggregator::All, generator) => {
                let Generator { clauses, item } = &**generator;
                self.for_all(clauses, item);
            }
            ExprKind::Compare(relation @ (Comparison::Less | Comparison::LessOrEqual), left, right) => {
                if let ExprKind::Read(place) = &left.kind
                    && let Some(at) = self.value(&place.at).and_then(|at| usize::try_from(at).ok())
                    && let Some(slot) = self.instance.slot(place.variable, at)
                    && let Some(limit) = self.value(right)
                {
                    let ceiling = limit.saturating_sub((*relation == Comparison::Less).into());
                    self.ceilings.entry(slot).and_modify(|known| *known = ceiling.min(*known)).or_insert(ceiling);
                }
            }
            _ => {}
        }
    }

    fn for_all(&mut self, clauses: &[Clause], item: &Expr) {
        let span = item.span;
        match clauses {
            [] => self.predicate(item),
            [Clause::If(condition), rest @ ..] => {
                if self.value(condition) == Some(1) {
                    self.for_all(rest, item);
                }
            }
            [Clause::For(local, list), rest @ ..] => {
                let sort = self.instance.protocol.locals[local.0].sort;
                let length = self.value(&make(ExprKind::Len(list.clone()), Sort::Int, span)).unwrap_or(0);
                for position in 0..length.min(LONGEST_LIST) {
                    let position = Box::new(make(ExprKind::Literal(position), Sort::Int, span));
                    let member = make(ExprKind::Index(list.clone(), position), sort, span);
                    self.with(*local, member, |finder| finder.for_all(rest, item));
                }
            }
        }
    }

    fn with(&mut self, local: LocalId, value: Expr, work: impl FnOnce(&mut Self)) {
        self.locals.push((local, value));
        work(self);
        self.locals.pop();
    }
}
