//! Whether a protocol depends on how the nodes are numbered, as `nodes[0]` does. One graph of each
//! isomorphism class then does not stand for the others.

use super::order::order_sensitive;
use super::risk::Risks;
use crate::model::{
    Aggregator, Clause, Comparison, Expr, ExprKind, Generator, List, LocalId, NodeFact, Protocol, Span,
};

/// The facts that hold of at most one node, on a network of the protocol's family.
const UNIQUE_IN_FAMILY: &[NodeFact] = &[NodeFact::IsRoot, NodeFact::IsBottom, NodeFact::IsTop];

/// How something depends on the nodes' numbers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Dependence {
    /// Its value does not, but whether it fails may.
    ByFailure,
    ByValue,
}

impl Protocol {
    /// Where the model may depend on the nodes' numbers, on a network of its family.
    pub fn node_order_use(&self) -> Option<Span> {
        self.node_order_uses(UNIQUE_IN_FAMILY).first().map(|&(span, _)| span)
    }

    /// The same on any network. Where there is no direction, every node is `bottom` and `top`.
    pub fn node_order_use_on_any_graph(&self) -> Option<Span> {
        self.node_order_uses(&[NodeFact::IsRoot]).first().map(|&(span, _)| span)
    }

    /// Whether the nodes' numbers may decide if a `first` fails.
    pub(crate) fn may_fail_by_node_order(&self) -> bool {
        self.node_order_uses(UNIQUE_IN_FAMILY).iter().any(|&(_, dependence)| dependence == Dependence::ByFailure)
    }

    fn node_order_uses(&self, unique: &[NodeFact]) -> Vec<(Span, Dependence)> {
        let risks = Risks::of(self);
        let mut uses = Vec::new();
        for expr in order_sensitive(self) {
            let ExprKind::Aggregate(aggregator, generator) = &expr.kind else { continue };
            let dependence = if *aggregator == Aggregator::First {
                dependence_of_first(generator, unique, &risks)
            } else {
                generator.lists().into_iter().any(|list| matches!(list, List::Nodes)).then_some(Dependence::ByValue)
            };
            uses.extend(dependence.map(|dependence| (expr.span, dependence)));
        }
        self.walk(&mut |expr| {
            if let ExprKind::Index(List::Nodes, _) = expr.kind {
                uses.push((expr.span, Dependence::ByValue));
            }
        });
        uses
    }
}

/// A `first` over the nodes is harmless if a filter narrows them to at most one, and nothing that comes before that
/// filter can fail. It stops at that node, so it would fail only for the nodes with smaller numbers.
fn dependence_of_first(generator: &Generator, unique: &[NodeFact], risks: &Risks) -> Option<Dependence> {
    let mut worst = None;
    for (position, clause) in generator.clauses.iter().enumerate() {
        let Clause::For(node, List::Nodes) = *clause else { continue };
        let inner = &generator.clauses[position + 1..];
        let varying = inner.iter().filter_map(Clause::local).chain([node]).collect();
        let mut filter = Filter { node, varying, unique, risks, is_conditional: false, may_fail: false };
        let dependence = if inner.iter().any(|clause| filter.narrows_to_one(clause)) {
            filter.may_fail.then_some(Dependence::ByFailure)
        } else {
            Some(Dependence::ByValue)
        };
        worst = worst.max(dependence);
    }
    worst
}

/// Goes through what a `first` asks of each node, in the order of evaluation.
struct Filter<'a> {
    node: LocalId,
    /// The locals that may change while `node` goes through the nodes, itself included.
    varying: Vec<LocalId>,
    unique: &'a [NodeFact],
    risks: &'a Risks<'a>,
    /// Whether some nodes may not have come this far.
    is_conditional: bool,
    /// Whether what came so far may fail for some nodes and not for others.
    may_fail: bool,
}

impl Filter<'_> {
    fn narrows_to_one(&mut self, clause: &Clause) -> bool {
        match clause {
            Clause::If(condition) => self.passes_one(condition),
            Clause::For(_, list) => {
                self.may_fail |= self.risks.may_fail_to_list(list);
                self.is_conditional = true;
                false
            }
        }
    }

    /// Whether a condition holds of at most one node. False when in doubt.
    fn passes_one(&mut self, condition: &Expr) -> bool {
        match &condition.kind {
            ExprKind::And(left, right) => return self.passes_one(left) || self.passes_one(right),
            ExprKind::Let(local, value, body) => {
                self.evaluate(value);
                if !self.is_fixed(value) {
                    self.varying.push(*local);
                }
                return self.passes_one(body);
            }
            ExprKind::Compare(Comparison::Equal, left, right) => {
                for (key, value) in [(left, right), (right, left)] {
                    if self.identifies(key) && self.is_fixed(value) {
                        self.evaluate(value);
                        return true;
                    }
                }
            }
            ExprKind::OfNode(fact, of) if self.unique.contains(fact) && of.is_local(self.node) => return true,
            _ => {}
        }
        self.evaluate(condition);
        self.is_conditional = true;
        false
    }

    fn evaluate(&mut self, expr: &Expr) {
        let fails_for_all_or_none = self.is_fixed(expr) && !self.is_conditional;
        self.may_fail |= !fails_for_all_or_none && self.risks.may_fail(expr);
    }

    /// Whether this is the node or its identifier, and so differs from node to node.
    fn identifies(&self, expr: &Expr) -> bool {
        expr.is_local(self.node) || matches!(&expr.kind, ExprKind::OfNode(NodeFact::Id, of) if of.is_local(self.node))
    }

    fn is_fixed(&self, expr: &Expr) -> bool {
        !expr.contains(&mut |part| self.varying.iter().any(|&local| part.is_local(local)))
    }
}
