//! Under read/write atomicity: which of its neighbours' values a node's rules can read.
//!
//! The rules are walked with the configuration unknown. A branch is left out only where the network alone
//! rules it out, as `root and ...` does at other nodes.

use std::collections::BTreeSet;

use stabcheck_lang::Input;
use stabcheck_lang::model::{
    Clause, Expr, ExprKind, Generator, List, LocalId, Place, Side, Stmt, StmtKind, VariableId,
};

use crate::failure::{Eval, EvalError};
use crate::number::Datum;
use crate::scope::{Context, Scope};

/// A longer list is walked once, with its item unknown.
const LONGEST_UNROLLED: i64 = 1 << 10;

/// The copies that the nodes need, each with its edge. The instance must have all its possible slots.
pub(crate) fn needed(context: Context) -> Eval<BTreeSet<(VariableId, usize)>> {
    let mut found = BTreeSet::new();
    for node in 0..context.nodes() {
        let mut reader = ReadFinder { scope: context.at_node(&[], node), node, found: &mut found };
        for rule in context.instance.protocol.own_rules() {
            if reader.condition(&rule.guard)? != Some(false) {
                reader.block(&rule.body)?;
            }
        }
    }
    Ok(found)
}

struct ReadFinder<'a, 'f> {
    scope: Scope<'a>,
    node: usize,
    found: &'f mut BTreeSet<(VariableId, usize)>,
}

/// `None` where the value depends on the configuration, or fails.
fn known<T>(result: Eval<T>) -> Eval<Option<T>> {
    match result {
        Err(error) if matches!(*error, EvalError::ResourceLimit(_)) => Err(error),
        result => Ok(result.ok()),
    }
}

impl ReadFinder<'_, '_> {
    /// Visits a condition, and gives its value if the network decides that.
    fn condition(&mut self, expr: &Expr) -> Eval<Option<bool>> {
        if let ExprKind::Not(inner) = &expr.kind {
            return Ok(self.condition(inner)?.map(|holds| !holds));
        } else if let ExprKind::And(left, right) | ExprKind::Or(left, right) = &expr.kind {
            let decisive = Some(matches!(expr.kind, ExprKind::Or(..)));
            let left = self.condition(left)?;
            let right = if left == decisive { left } else { self.condition(right)? };
            return Ok(if right == decisive { right } else { left.and(right) });
        }
        self.visit(expr)?;
        known(self.scope.holds(expr))
    }

    fn visit(&mut self, expr: &Expr) -> Eval<()> {
        self.scope.turn()?;
        if let ExprKind::And(..) | ExprKind::Or(..) = expr.kind {
            return self.condition(expr).map(drop);
        } else if let ExprKind::If(condition, then, otherwise) = &expr.kind {
            return self.branches(condition, [then, otherwise], |reader, branch| reader.visit(branch));
        } else if let ExprKind::Let(local, value, body) = &expr.kind {
            let depth = self.scope.locals.len();
            self.bind(*local, value)?;
            self.visit(body)?;
            self.scope.locals.truncate(depth);
            return Ok(());
        } else if let ExprKind::Aggregate(_, generator) = &expr.kind {
            return self.generator(generator);
        } else if let Input::Place(place) = expr.input() {
            self.note(place)?;
        }
        expr.children().into_iter().try_for_each(|child| self.visit(child))
    }

    fn note(&mut self, place: &Place) -> Eval<()> {
        let Context { instance, facts, .. } = self.scope.context;
        if instance.protocol.original_of(place.variable).is_some() {
            let edges = known(self.scope.int(&place.at))?.map(|edge| vec![edge]);
            let edges = edges.unwrap_or_else(|| facts.around(instance, Side::Ins, self.node).to_vec());
            self.found.extend(edges.into_iter().map(|edge| (place.variable, edge as usize)));
        }
        Ok(())
    }

    fn branches<T>(
        &mut self,
        condition: &Expr,
        [then, otherwise]: [T; 2],
        visit: fn(&mut Self, T) -> Eval<()>,
    ) -> Eval<()> {
        let holds = self.condition(condition)?;
        let possible = [(holds != Some(false)).then_some(then), (holds != Some(true)).then_some(otherwise)];
        possible.into_iter().flatten().try_for_each(|branch| visit(self, branch))
    }

    fn bind(&mut self, local: LocalId, value: &Expr) -> Eval<()> {
        self.visit(value)?;
        let value = known(self.scope.value(value))?;
        self.scope.locals.extend(value.map(|value| (local, value)));
        Ok(())
    }

    fn generator(&mut self, generator: &Generator) -> Eval<()> {
        self.clauses(&generator.clauses, &mut |reader| reader.visit(&generator.item))
    }

    fn clauses(&mut self, clauses: &[Clause], inside: &mut dyn FnMut(&mut Self) -> Eval<()>) -> Eval<()> {
        match clauses.split_first() {
            None => inside(self),
            Some((Clause::If(condition), _)) if self.condition(condition)? == Some(false) => Ok(()),
            Some((Clause::If(_), rest)) => self.clauses(rest, inside),
            Some((Clause::For(local, list), rest)) => {
                self.each(*local, list, &mut |reader| reader.clauses(rest, inside))
            }
        }
    }

    fn each(&mut self, local: LocalId, list: &List, inside: &mut dyn FnMut(&mut Self) -> Eval<()>) -> Eval<()> {
        list.children().into_iter().try_for_each(|child| self.visit(child))?;
        let items = known(self.scope.list(list, Default::default()))?.filter(|items| items.len() <= LONGEST_UNROLLED);
        let Some(items) = items else { return inside(self) };
        for item in items.iter().collect::<Vec<Datum>>() {
            self.scope.turn()?;
            self.scope.locals.push((local, item));
            inside(self)?;
            self.scope.locals.pop();
        }
        Ok(())
    }

    fn block(&mut self, block: &[Stmt]) -> Eval<()> {
        let depth = self.scope.locals.len();
        for statement in block {
            match &statement.kind {
                StmtKind::Let(local, value) => self.bind(*local, value)?,
                StmtKind::If(condition, ..) => self.branches(condition, statement.blocks(), Self::block)?,
                StmtKind::For(local, list, body) => self.each(*local, list, &mut |reader| reader.block(body))?,
                StmtKind::Draw(_, generator) | StmtKind::Choose(_, generator) => self.generator(generator)?,
                StmtKind::Assign(..)
                | StmtKind::With { .. }
                | StmtKind::Send(..)
                | StmtKind::Receive(..)
                | StmtKind::Take(..) => {
                    statement.expressions().into_iter().try_for_each(|expr| self.visit(expr))?;
                    statement.blocks().into_iter().try_for_each(|inner| self.block(inner))?;
                }
            }
        }
        self.scope.locals.truncate(depth);
        Ok(())
    }
}
