//! What a protocol can tell apart among the instances of one graph. When in doubt, everything.
//!
//! A side's order is unseen if nothing indexes it, takes its first item, or runs turns over it that
//! might not commute. It is cyclic if it is indexed only by *dials*: variables of type
//! `0..len(side)-1` whose values are only turned modulo that length, copied and compared with each
//! other. Rotating a node's ports and its dials together then changes nothing that can be observed.

use std::collections::{BTreeMap, BTreeSet};

use stabcheck_network::{PortOrder, Visibility};

use crate::model::{
    Aggregator, Clause, Comparison, Expr, ExprKind, Home, List, LocalId, NodeFact, Operator, Place, Protocol, SELF,
    Side, Stmt, StmtKind, Type, VariableId,
};

/// Each pass rules out the dials that are used otherwise. A model that needs more sees everything.
const PASSES: usize = 6;

impl Protocol {
    /// What the rules, types, starts, `legitimate` and chosen properties can see of a network beyond its graph.
    pub fn visibility(&self) -> Visibility {
        let (ins, outs) = self.port_orders().unwrap_or((PortOrder::Seen, PortOrder::Seen));
        let mut seen = Visibility { ins, outs, direction: false, root: false, ids: false };
        self.walk(&mut |expr| match expr.kind {
            ExprKind::OfNode(NodeFact::IsRoot, _) => seen.root = true,
            ExprKind::OfNode(NodeFact::Id, _) => seen.ids = true,
            ExprKind::OfNode(..) => seen.direction = true,
            _ => {}
        });
        seen
    }

    /// Whether neighbours may write one of its variables, which only the central scheduler allows.
    pub fn has_shared_variable(&self) -> bool {
        self.variables.iter().any(|variable| matches!(variable.home, Home::Node { shared: true }))
    }

    /// The expressions that can change an answer, but for those in statements.
    fn expressions(&self) -> Vec<&Expr> {
        let mut all: Vec<_> = self.requires.iter().chain(&self.starts).chain(&self.legitimate).collect();
        for variable in &self.variables {
            all.extend(&variable.exists);
            if let Type::Range(low, high) = &variable.ty {
                all.extend([low, high]);
            }
        }
        all.extend(self.rules.iter().map(|rule| &rule.guard));
        for property in &self.properties {
            all.extend(property.bindings.iter().flat_map(Clause::children).chain(property.form.predicates()));
        }
        all
    }

    pub(crate) fn walk(&self, visit: &mut dyn FnMut(&Expr)) {
        let mut all = self.expressions();
        for statement in self.rules.iter().flat_map(|rule| &rule.body) {
            statement.walk(&mut |inner| all.extend(inner.expressions()));
        }
        all.into_iter().for_each(|expr| expr.walk(visit));
    }

    fn port_orders(&self) -> Option<(PortOrder, PortOrder)> {
        let directed = self.family.is_directed();
        let dial = |(index, variable): (usize, &crate::model::Variable)| {
            let (Home::Node { .. }, Type::Range(low, high)) = (&variable.home, &variable.ty) else { return None };
            let (ExprKind::Literal(0), ExprKind::Arithmetic(Operator::Subtract, length, one)) = (&low.kind, &high.kind)
            else {
                return None;
            };
            let ports = measured(length, directed).filter(|ports| ports.node == SELF)?;
            matches!(one.kind, ExprKind::Literal(1)).then_some((VariableId(index), ports.incoming))
        };
        let mut dials: BTreeMap<_, _> = self.variables.iter().enumerate().filter_map(dial).collect();
        for _ in 0..PASSES {
            let (ins, outs) = (PortOrder::Unseen, PortOrder::Unseen);
            let mut pass =
                Pass { directed, dials: &dials, locals: BTreeMap::new(), exposed: BTreeSet::new(), ins, outs };
            self.expressions().into_iter().for_each(|expr| pass.plain(expr));
            self.rules
                .iter()
                .flat_map(|rule| &rule.body)
                .for_each(|statement| statement.walk(&mut |inner| pass.statement(inner)));
            let Pass { exposed, ins, outs, .. } = pass;
            if exposed.is_empty() {
                return Some((if directed { ins } else { outs }, outs));
            }
            dials.retain(|dial, _| !exposed.contains(dial));
        }
        None
    }
}

/// One side of one node. In an undirected family both sides share a numbering, and count as outgoing.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Ports {
    node: LocalId,
    incoming: bool,
}

fn ports_of(list: &List, directed: bool) -> Option<Ports> {
    let List::Around(side, node) = list else { return None };
    let ExprKind::Local(node) = node.kind else { return None };
    let incoming = directed && matches!(side, Side::Ins | Side::Preds);
    (!directed || *side != Side::Neighbors).then_some(Ports { node, incoming })
}

fn measured(length: &Expr, directed: bool) -> Option<Ports> {
    if let ExprKind::Len(list) = &length.kind { ports_of(list, directed) } else { None }
}

pub(crate) fn is_local(expr: &Expr, local: LocalId) -> bool {
    matches!(expr.kind, ExprKind::Local(other) if other == local)
}

/// A port's number, which turns when the ports do.
#[derive(Clone, Copy)]
struct Position {
    ports: Ports,
    /// A dial that it comes from.
    dial: VariableId,
}

struct Pass<'a> {
    directed: bool,
    /// Whether each numbers the incoming side.
    dials: &'a BTreeMap<VariableId, bool>,
    locals: BTreeMap<LocalId, Position>,
    /// The dials that turned out to be used as plain numbers.
    exposed: BTreeSet<VariableId>,
    ins: PortOrder,
    outs: PortOrder,
}

impl Pass<'_> {
    fn see(&mut self, list: &List, order: PortOrder) {
        let List::Around(side, _) = list else { return };
        if !matches!(side, Side::Outs | Side::Succs) {
            self.ins = self.ins.max(order);
        }
        if !self.directed || !matches!(side, Side::Ins | Side::Preds) {
            self.outs = self.outs.max(order);
        }
    }

    fn expose(&mut self, position: Option<Position>) {
        self.exposed.extend(position.map(|position| position.dial));
    }

    /// An expression whose value must not change when the ports turn.
    fn plain(&mut self, expr: &Expr) {
        let position = self.visit(expr);
        self.expose(position);
    }

    /// Two expressions that must turn alike.
    fn alike(&mut self, a: Option<Position>, b: Option<Position>) -> Option<Position> {
        if a.zip(b).is_some_and(|(a, b)| a.ports == b.ports) {
            return a;
        }
        self.expose(a);
        self.expose(b);
        None
    }

    fn dial_at(&mut self, place: &Place) -> Option<Position> {
        self.plain(&place.at);
        let (dial, &incoming) = (place.variable, self.dials.get(&place.variable)?);
        let ExprKind::Local(node) = place.at.kind else {
            self.exposed.insert(dial);
            return None;
        };
        Some(Position { ports: Ports { node, incoming }, dial })
    }

    fn bind(&mut self, local: LocalId, value: &Expr) {
        match self.visit(value) {
            Some(position) => self.locals.insert(local, position),
            None => self.locals.remove(&local),
        };
    }

    /// Notes what an expression sees, and says whether its value is a position.
    fn visit(&mut self, expr: &Expr) -> Option<Position> {
        match &expr.kind {
            ExprKind::Read(place) => return self.dial_at(place),
            ExprKind::Local(local) => return self.locals.get(local).copied(),
            ExprKind::Next(inner) => return self.visit(inner),
            ExprKind::Arithmetic(Operator::Mod, dividend, length) => return self.turned(dividend, length),
            ExprKind::If(condition, then, otherwise) => {
                self.plain(condition);
                let (then, otherwise) = (self.visit(then), self.visit(otherwise));
                return self.alike(then, otherwise);
            }
            ExprKind::Let(local, value, body) => {
                self.bind(*local, value);
                match self.visit(body) {
                    Some(position) if position.ports.node != *local => return Some(position),
                    escaping => self.expose(escaping),
                }
            }
            ExprKind::Compare(Comparison::Equal | Comparison::NotEqual, a, b) => {
                let (a, b) = (self.visit(a), self.visit(b));
                self.alike(a, b);
            }
            ExprKind::Index(list, index) => self.index(list, index),
            other => {
                if let ExprKind::Aggregate(Aggregator::First, generator) = other {
                    generator.lists().into_iter().for_each(|list| self.see(list, PortOrder::Seen));
                }
                expr.children().into_iter().for_each(|child| self.plain(child));
            }
        }
        None
    }

    fn index(&mut self, list: &List, index: &Expr) {
        list.children().into_iter().for_each(|child| self.plain(child));
        match self.visit(index) {
            Some(position) if Some(position.ports) == ports_of(list, self.directed) => {
                self.see(list, PortOrder::Cyclic)
            }
            other => {
                self.expose(other);
                self.see(list, PortOrder::Seen);
            }
        }
    }

    /// `(position + c) mod len(side)`, `(c + position) mod len(side)` or `(position - c) mod len(side)`.
    fn turned(&mut self, dividend: &Expr, length: &Expr) -> Option<Position> {
        self.plain(length);
        let position = match &dividend.kind {
            ExprKind::Arithmetic(operator @ (Operator::Add | Operator::Subtract), a, b) => {
                match (self.visit(a), self.visit(b)) {
                    (None, right) if *operator == Operator::Add => right,
                    (left, right) => {
                        self.expose(right);
                        left
                    }
                }
            }
            _ => self.visit(dividend),
        };
        if position.is_some_and(|position| Some(position.ports) == measured(length, self.directed)) {
            return position;
        }
        self.expose(position);
        None
    }

    fn statement(&mut self, statement: &Stmt) {
        match &statement.kind {
            StmtKind::Assign(place, value) => {
                let (place, value) = (self.dial_at(place), self.visit(value));
                self.alike(place, value);
            }
            StmtKind::Let(local, value) => self.bind(*local, value),
            other => {
                if let StmtKind::For(turn, list, body) = other
                    && !turns_commute(*turn, body)
                {
                    self.see(list, PortOrder::Seen);
                }
                statement.expressions().into_iter().for_each(|expr| self.plain(expr));
            }
        }
    }
}

/// Whether each turn touches what the loop writes only at its own port or neighbour.
fn turns_commute(turn: LocalId, body: &[Stmt]) -> bool {
    let mut statements = Vec::new();
    body.iter().for_each(|statement| statement.walk(&mut |inner| statements.push(inner)));
    let written: BTreeSet<_> = statements.iter().filter_map(|statement| Some(statement.written()?.variable)).collect();
    let crosses = |place: &Place| written.contains(&place.variable) && !is_local(&place.at, turn);
    let channel_crosses = |list: &List| matches!(list, List::Messages(place) if crosses(place));
    let mut read_crosses = |expr: &Expr| {
        matches!(&expr.kind, ExprKind::Read(place) if crosses(place)) || expr.lists().into_iter().any(channel_crosses)
    };
    !statements.into_iter().any(|statement| {
        statement.written().is_some_and(crosses)
            || statement.lists().into_iter().any(channel_crosses)
            || statement.expressions().into_iter().any(|expr| expr.contains(&mut read_crosses))
    })
}
