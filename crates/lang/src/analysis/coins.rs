//! The scheduler chooses before any coin falls, so no `choose` may depend on a coin of its move.

use std::collections::BTreeSet;

use crate::diagnostic::Diagnostic;
use crate::model::{Expr, LocalId, Protocol, Stmt, StmtKind, VariableId};
use crate::walk::Input;

pub fn choices_after_coins(protocol: &Protocol) -> Vec<Diagnostic> {
    let mut flow = CoinFlow::default();
    let mut before = Random::new();
    for layer in protocol.rules.chunk_by(|a, b| a.layer == b.layer) {
        let mut after = before.clone();
        for rule in layer {
            let mut random = before.clone();
            flow.block(&rule.body, Runs::Surely, &mut random);
            after.extend(random);
        }
        before = after;
    }
    flow.errors
}

/// The variables whose values may depend on a coin of this move.
type Random = BTreeSet<VariableId>;

/// Whether a coin decides that a statement runs.
#[derive(Clone, Copy, PartialEq)]
enum Runs {
    Surely,
    ByChance,
}

#[derive(Default)]
struct CoinFlow {
    locals: BTreeSet<LocalId>,
    errors: Vec<Diagnostic>,
}

impl CoinFlow {
    fn block(&mut self, block: &[Stmt], runs: Runs, random: &mut Random) {
        block.iter().for_each(|statement| self.statement(statement, runs, random));
    }

    fn statement(&mut self, statement: &Stmt, runs: Runs, random: &mut Random) {
        let is_random_local =
            &mut |expr: &Expr| matches!(expr.input(), Input::Local(local) if self.locals.contains(&local));
        // A move sees its own writes, so any copy of a variable may be the one that a coin has set.
        let depends = runs == Runs::ByChance
            || statement.reads(&|place| random.contains(&place.variable))
            || statement.expressions().into_iter().any(|expr| expr.contains(is_random_local));
        let inside = if depends { Runs::ByChance } else { Runs::Surely };
        match &statement.kind {
            StmtKind::Draw(local, _) => drop(self.locals.insert(*local)),
            StmtKind::Let(local, _) => self.locals.extend(depends.then_some(*local)),
            StmtKind::Assign(place, _) | StmtKind::Send(place, _) | StmtKind::Take(place, _) => {
                random.extend(depends.then_some(place.variable))
            }
            StmtKind::Receive(local, place) if depends || random.contains(&place.variable) => {
                self.locals.insert(*local);
                random.insert(place.variable);
            }
            StmtKind::If(_, then, otherwise) => self.branches(then, otherwise, inside, random),
            StmtKind::With { then, otherwise, .. } => self.branches(then, otherwise, Runs::ByChance, random),
            // A turn sees what earlier turns wrote.
            StmtKind::For(_, _, body) => loop {
                let known = random.len();
                self.block(body, inside, random);
                if random.len() == known {
                    break;
                }
            },
            StmtKind::Choose(..) if depends && self.errors.len() < crate::limits::ERRORS => self.errors.push(
                Diagnostic::error(statement.span, "this choice may depend on a coin of the same move").help(
                    "the scheduler chooses before any coin falls: put the `choose` first, and the coin inside it",
                ),
            ),
            StmtKind::Choose(..) | StmtKind::Receive(..) => {}
        }
    }

    fn branches(&mut self, then: &[Stmt], otherwise: &[Stmt], runs: Runs, random: &mut Random) {
        let mut other = random.clone();
        self.block(then, runs, random);
        self.block(otherwise, runs, &mut other);
        random.extend(other);
    }
}
