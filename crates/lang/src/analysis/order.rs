//! Which lists' order can matter.
//!
//! `[q.x for q in neighbors]` follows the order of the ports, but `max` of it does not. So the analysis goes from
//! each use of a value to where it is made, and asks whether that use looks at the order of its members.

use std::collections::BTreeSet;

use crate::model::{Aggregator, Clause, Expr, ExprKind, Generator, List, LocalId, Operation, Protocol, Stmt, StmtKind};

/// Whether a use of a sequence looks at the order of its own members.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Order {
    Matters,
    Ignored,
}

/// The expressions whose value follows the order of their lists or of a node's ports, where a use looks at that:
/// each `first`, and some of the list comprehensions and of the sets that are put in port order.
pub fn order_sensitive(protocol: &Protocol) -> Vec<&Expr> {
    let mut uses = Uses { ordered_locals: BTreeSet::new(), found: Vec::new() };
    for expr in protocol.expressions() {
        uses.visit(expr, Order::Matters);
    }
    for rule in &protocol.rules {
        uses.block(&rule.body);
    }
    uses.found
}

/// It visits the uses of a local before its value.
struct Uses<'a> {
    /// The locals with a use that looks at their order.
    ordered_locals: BTreeSet<LocalId>,
    found: Vec<&'a Expr>,
}

impl<'a> Uses<'a> {
    fn order_of(&self, local: LocalId) -> Order {
        if self.ordered_locals.contains(&local) { Order::Matters } else { Order::Ignored }
    }

    fn block(&mut self, block: &'a [Stmt]) {
        for statement in block.iter().rev() {
            for inner in statement.blocks() {
                self.block(inner);
            }
            match &statement.kind {
                StmtKind::Let(local, value) => self.visit(value, self.order_of(*local)),
                StmtKind::Draw(_, generator) | StmtKind::Choose(_, generator) => {
                    self.generator(generator, Order::Ignored);
                }
                _ => self.visit_all(statement.expressions(), Order::Matters),
            }
        }
    }

    fn visit(&mut self, expr: &'a Expr, order: Order) {
        match &expr.kind {
            ExprKind::Local(local) if order == Order::Matters => drop(self.ordered_locals.insert(*local)),
            ExprKind::Let(local, value, body) => {
                self.visit(body, order);
                self.visit(value, self.order_of(*local));
            }
            ExprKind::If(..) | ExprKind::Next(_) => self.visit_all(expr.children(), order),
            ExprKind::Len(List::Members(of)) => self.visit(of, Order::Ignored),
            ExprKind::Aggregate(aggregator, generator) => {
                let order_of_lists = match aggregator {
                    Aggregator::First => Order::Matters,
                    Aggregator::List => order,
                    Aggregator::Count | Aggregator::Sum | Aggregator::Product | Aggregator::Set => Order::Ignored,
                    Aggregator::Min | Aggregator::Max | Aggregator::All | Aggregator::Any => Order::Ignored,
                    Aggregator::Only => Order::Ignored,
                };
                self.found.extend((order_of_lists == Order::Matters).then_some(expr));
                self.generator(generator, order_of_lists);
            }
            ExprKind::Compound(Operation::InPortOrder, operands) => {
                self.found.extend((order == Order::Matters).then_some(expr));
                self.visit_all(operands.iter().collect(), Order::Matters);
            }
            _ => self.visit_all(expr.children(), Order::Matters),
        }
    }

    fn visit_all(&mut self, expressions: Vec<&'a Expr>, order: Order) {
        for expr in expressions {
            self.visit(expr, order);
        }
    }

    fn generator(&mut self, generator: &'a Generator, order_of_lists: Order) {
        self.visit(&generator.item, Order::Matters);
        for clause in generator.clauses.iter().rev() {
            match clause {
                Clause::For(_, List::Members(of)) => self.visit(of, order_of_lists),
                Clause::For(item, List::Items(items)) => self.visit_all(items.iter().collect(), self.order_of(*item)),
                Clause::For(..) | Clause::If(_) => self.visit_all(clause.children(), Order::Matters),
            }
        }
    }
}
