//! Whether a protocol depends on how the nodes are numbered, as `nodes[0]` does. One graph of each
//! isomorphism class then does not stand for the others.

use crate::model::{
    Aggregator, Clause, Comparison, Expr, ExprKind, Generator, List, LocalId, NodeFact, Protocol, Span,
};

impl Protocol {
    /// Where the model may depend on the nodes' numbers, on a network of its family.
    pub fn node_order_use(&self) -> Option<Span> {
        self.find_node_order_use(&[NodeFact::IsRoot, NodeFact::IsBottom, NodeFact::IsTop])
    }

    /// The same on any network. Where there is no direction, every node is `bottom` and `top`.
    pub fn node_order_use_on_any_graph(&self) -> Option<Span> {
        self.find_node_order_use(&[NodeFact::IsRoot])
    }

    /// `unique` are the facts that hold of at most one node.
    fn find_node_order_use(&self, unique: &[NodeFact]) -> Option<Span> {
        let mut found = None;
        self.walk(&mut |expr| {
            let is_use = if let ExprKind::Aggregate(Aggregator::First, generator) = &expr.kind {
                picks_among_nodes(generator, unique)
            } else {
                expr.ordered_lists().into_iter().any(|list| matches!(list, List::Nodes))
            };
            found = found.or(is_use.then_some(expr.span));
        });
        found
    }
}

/// Whether a `first` ranges over the nodes without narrowing them to at most one.
fn picks_among_nodes(generator: &Generator, unique: &[NodeFact]) -> bool {
    (0..generator.clauses.len()).any(|position| {
        let clauses = &generator.clauses[position..];
        let Clause::For(node, List::Nodes) = clauses[0] else { return false };
        let filter = Filter { node, varying: clauses.iter().filter_map(Clause::local).collect(), unique };
        !clauses.iter().any(|clause| matches!(clause, Clause::If(condition) if filter.passes_one(condition)))
    })
}

#[derive(Clone)]
struct Filter<'a> {
    node: LocalId,
    /// The locals that may change while `node` goes through the nodes, itself included.
    varying: Vec<LocalId>,
    unique: &'a [NodeFact],
}

impl Filter<'_> {
    /// Whether a condition holds of at most one node. False when in doubt.
    fn passes_one(&self, condition: &Expr) -> bool {
        if let ExprKind::And(a, b) = &condition.kind {
            self.passes_one(a) || self.passes_one(b)
        } else if let ExprKind::Compare(Comparison::Equal, a, b) = &condition.kind {
            (self.identifies(a) && self.is_fixed(b)) || (self.identifies(b) && self.is_fixed(a))
        } else if let ExprKind::Let(local, value, body) = &condition.kind {
            let mut inside = self.clone();
            inside.varying.extend((!self.is_fixed(value)).then_some(*local));
            inside.passes_one(body)
        } else {
            matches!(&condition.kind, ExprKind::OfNode(fact, of) if self.unique.contains(fact) && of.is_local(self.node))
        }
    }

    /// Whether this is the node or its identifier, and so differs from node to node.
    fn identifies(&self, expr: &Expr) -> bool {
        expr.is_local(self.node) || matches!(&expr.kind, ExprKind::OfNode(NodeFact::Id, of) if of.is_local(self.node))
    }

    fn is_fixed(&self, expr: &Expr) -> bool {
        !expr.contains(&mut |part| self.varying.iter().any(|&local| part.is_local(local)))
    }
}
