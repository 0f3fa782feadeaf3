//! What a protocol can tell apart among the instances of one graph. When in doubt, everything.
//!
//! A node's ports on one side can be seen in three degrees.
//!
//! - Their order is *unseen* if nothing indexes them, takes the first of them, or loops over them with
//!   turns that might affect each other.
//! - It is *cyclic* if they are indexed only by *port indices*. These are variables of type
//!   `0..len(side)-1` that are only copied, tested for equality with each other, and advanced modulo that
//!   length by a number that is too small to overflow. Rotating a node's ports and its port indices together then
//!   changes nothing that can be observed, not even whether the model fails.
//! - Otherwise it is *seen*.
//!
//! `pred` and `succ` see no port number: the direction is a part of the instance by itself, and stays as
//! it is while the ports are renumbered.
#![deny(clippy::wildcard_enum_match_arm)]

use std::collections::{BTreeMap, BTreeSet};

use stabcheck_network::{PortOrder, Visibility};

use super::order::order_sensitive;
use super::risk::Risks;
use crate::model::{
    Clause, Comparison, Expr, ExprKind, Home, List, LocalId, NodeFact, Operator, Place, Protocol, SELF, Side, Span,
    Stmt, StmtKind, Type, Variable, VariableId,
};
use crate::walk::{Input, flattened};

/// Each pass rules out the port indices that it finds used as plain numbers, which may expose others in
/// the next. A model that needs more passes is taken to see everything.
const PASSES: usize = 6;

/// For each thing that a protocol can tell apart among the instances of a graph, a place that makes it matter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sightings {
    /// Of the places that see the ports, one that sees the most.
    pub ports: Option<Span>,
    pub ids: Option<Span>,
    pub root: Option<Span>,
    pub direction: Option<Span>,
}

impl Protocol {
    /// What the rules, types, starts, `legitimate` and chosen properties can see of a network beyond its graph.
    pub fn visibility(&self) -> Visibility {
        let SeenPorts { ins, outs, .. } = self.seen_ports();
        let Sightings { ids, root, direction, .. } = self.sightings_of_roles();
        Visibility { ins, outs, direction: direction.is_some(), root: root.is_some(), ids: ids.is_some() }
    }

    /// Where it sees what [`Self::visibility`] says.
    pub fn sightings(&self) -> Sightings {
        Sightings { ports: self.seen_ports().at, ..self.sightings_of_roles() }
    }

    /// Whether a port's number may decide if the sum that advances it overflows.
    pub(crate) fn may_fail_by_port_numbers(&self) -> bool {
        self.seen_ports().may_overflow
    }

    fn sightings_of_roles(&self) -> Sightings {
        let mut seen = Sightings::default();
        self.walk(&mut |expr| {
            let role = match expr.input() {
                Input::Role(NodeFact::IsRoot | NodeFact::Parent) => &mut seen.root,
                Input::Role(NodeFact::Id) => &mut seen.ids,
                Input::Role(NodeFact::Pred | NodeFact::Succ | NodeFact::IsBottom | NodeFact::IsTop) => {
                    &mut seen.direction
                }
                Input::Lists(lists) if lists.iter().copied().any(is_children) => &mut seen.root,
                Input::Nothing | Input::Local(_) | Input::Constants | Input::Graph | Input::Place(_) => return,
                Input::Lists(_) | Input::Step | Input::Faults | Input::Quantity | Input::Future => return,
            };
            role.get_or_insert(expr.span);
        });
        let bindings = self.properties.iter().flat_map(|property| &property.bindings).filter_map(Clause::list);
        for list in self.statements().into_iter().flat_map(Stmt::lists).chain(bindings) {
            if let List::Around(Side::Children, node) = list {
                seen.root.get_or_insert(node.span);
            }
        }
        seen
    }

    fn seen_ports(&self) -> SeenPorts {
        let directed = self.family.is_directed();
        let risks = Risks::of(self);
        let mut indices = BTreeMap::new();
        for (id, variable) in self.variables.iter().enumerate() {
            indices.extend(indexed_side(variable, directed).map(|side| (VariableId(id), side)));
        }
        let mut may_overflow = false;
        for _ in 0..PASSES {
            let seen = SeenPorts { ins: PortOrder::Unseen, outs: PortOrder::Unseen, at: None, may_overflow };
            let mut pass = Pass {
                directed,
                risks: &risks,
                indices: &indices,
                locals: BTreeMap::new(),
                exposed: BTreeSet::new(),
                seen,
            };
            pass.protocol(self);
            let Pass { exposed, seen, .. } = pass;
            if exposed.is_empty() {
                return SeenPorts { ins: if directed { seen.ins } else { seen.outs }, ..seen };
            }
            may_overflow = seen.may_overflow;
            indices.retain(|variable, _| !exposed.contains(variable));
        }
        SeenPorts { ins: PortOrder::Seen, outs: PortOrder::Seen, at: Some(self.name_span), may_overflow }
    }
}

#[derive(Clone, Copy)]
struct SeenPorts {
    ins: PortOrder,
    outs: PortOrder,
    /// The first place that sees the most.
    at: Option<Span>,
    /// Whether a port index was ruled out since advancing it may overflow.
    may_overflow: bool,
}

impl SeenPorts {
    fn note(&mut self, numbering: Numbering, order: PortOrder, span: Span) {
        if order > self.ins.max(self.outs) {
            self.at = Some(span);
        }
        match numbering {
            Numbering::Ins => self.ins = self.ins.max(order),
            Numbering::Outs => self.outs = self.outs.max(order),
        }
    }
}

fn is_children(list: &List) -> bool {
    matches!(list, List::Around(Side::Children, _))
}

/// The two numberings of a node's ports. In an undirected family there is only one, which counts as `Outs`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Numbering {
    Ins,
    Outs,
}

/// The numberings that decide the order of a list around a node.
fn numberings(side: Side, directed: bool) -> &'static [Numbering] {
    match side {
        Side::Ins | Side::Preds if directed => &[Numbering::Ins],
        Side::Neighbors if directed => &[Numbering::Ins, Numbering::Outs],
        Side::Ins | Side::Preds | Side::Neighbors | Side::Outs | Side::Succs | Side::Children => &[Numbering::Outs],
    }
}

/// One numbering of one node.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Ports {
    node: LocalId,
    numbering: Numbering,
}

/// The ports that a list follows, if it follows exactly one numbering of a named node.
fn ports_of(list: &List, directed: bool) -> Option<Ports> {
    let List::Around(side, node) = list else { return None };
    if is_children(list) {
        return None;
    }
    let ExprKind::Local(node) = node.kind else { return None };
    let &[numbering] = numberings(*side, directed) else { return None };
    Some(Ports { node, numbering })
}

/// The ports that an expression such as `len(outs)` counts.
fn counted(length: &Expr, directed: bool) -> Option<Ports> {
    if let ExprKind::Len(list) = &length.kind { ports_of(list, directed) } else { None }
}

/// The side of a variable whose type is `0..len(side)-1`.
fn indexed_side(variable: &Variable, directed: bool) -> Option<Numbering> {
    let (Home::Node { .. }, Type::Range(low, high)) = (&variable.home, &variable.ty) else { return None };
    // A given input does not rotate with the ports, and a number without a bound is no port's.
    if variable.is_input || variable.floor.is_some() {
        return None;
    }
    let (ExprKind::Literal(0), ExprKind::Arithmetic(Operator::Subtract, length, one)) = (&low.kind, &high.kind) else {
        return None;
    };
    let ports = counted(length, directed).filter(|ports| ports.node == SELF)?;
    matches!(one.kind, ExprKind::Literal(1)).then_some(ports.numbering)
}

/// A value that is a port's number, and so changes when the ports are rotated.
#[derive(Clone, Copy)]
struct PortNumber {
    ports: Ports,
    /// A port index that it comes from.
    variable: VariableId,
}

struct Pass<'a> {
    directed: bool,
    risks: &'a Risks<'a>,
    /// The variables that are still taken to be port indices.
    indices: &'a BTreeMap<VariableId, Numbering>,
    locals: BTreeMap<LocalId, PortNumber>,
    /// Those among them that turned out to be used as plain numbers.
    exposed: BTreeSet<VariableId>,
    seen: SeenPorts,
}

impl Pass<'_> {
    fn protocol(&mut self, protocol: &Protocol) {
        protocol.expressions().into_iter().for_each(|expr| self.plain(expr));
        protocol.statements().into_iter().for_each(|statement| self.statement(statement));
        for expr in order_sensitive(protocol) {
            if let ExprKind::Aggregate(_, generator) = &expr.kind {
                generator.lists().into_iter().for_each(|list| self.see(list, PortOrder::Seen, expr.span));
            } else {
                // It is a set of neighbours, taken in port order.
                self.seen.note(Numbering::Ins, PortOrder::Seen, expr.span);
                self.seen.note(Numbering::Outs, PortOrder::Seen, expr.span);
            }
        }
    }

    fn see(&mut self, list: &List, order: PortOrder, span: Span) {
        if let List::Around(side, _) = list {
            for &numbering in numberings(*side, self.directed) {
                self.seen.note(numbering, order, span);
            }
        }
    }

    fn expose(&mut self, number: Option<PortNumber>) {
        self.exposed.extend(number.map(|number| number.variable));
    }

    /// An expression whose value must not change when the ports are rotated.
    fn plain(&mut self, expr: &Expr) {
        let number = self.visit(expr);
        self.expose(number);
    }

    /// Two values that must both be plain, or both number the same ports.
    fn alike(&mut self, a: Option<PortNumber>, b: Option<PortNumber>) -> Option<PortNumber> {
        if a.zip(b).is_some_and(|(a, b)| a.ports == b.ports) {
            return a;
        }
        self.expose(a);
        self.expose(b);
        None
    }

    fn place(&mut self, place: &Place) -> Option<PortNumber> {
        self.plain(&place.at);
        let variable = place.variable;
        let &numbering = self.indices.get(&variable)?;
        let ExprKind::Local(node) = place.at.kind else {
            self.exposed.insert(variable);
            return None;
        };
        Some(PortNumber { ports: Ports { node, numbering }, variable })
    }

    fn bind(&mut self, local: LocalId, value: &Expr) {
        match self.visit(value) {
            Some(number) => self.locals.insert(local, number),
            None => self.locals.remove(&local),
        };
    }

    /// Notes what an expression sees, and says whether its value is a port's number.
    fn visit(&mut self, expr: &Expr) -> Option<PortNumber> {
        use ExprKind as E;
        match &expr.kind {
            E::Read(place) => return self.place(place),
            E::Local(local) => return self.locals.get(local).copied(),
            E::Next(inner) => return self.visit(inner),
            E::Arithmetic(Operator::Mod, dividend, length) => return self.advanced(dividend, length),
            E::If(condition, then, otherwise) => {
                self.plain(condition);
                let branches = [then, otherwise].map(|branch| self.visit(branch));
                return self.alike(branches[0], branches[1]);
            }
            E::Let(local, value, body) => {
                self.bind(*local, value);
                // Outside the `let`, nothing names the node whose port this would number.
                match self.visit(body) {
                    Some(number) if number.ports.node != *local => return Some(number),
                    escaping => self.expose(escaping),
                }
            }
            E::Compare(Comparison::Equal | Comparison::NotEqual, a, b) => {
                let sides = [a, b].map(|side| self.visit(side));
                self.alike(sides[0], sides[1]);
            }
            E::Index(list, index) => self.index(list, index, expr.span),
            E::Exists(_) | E::Stable(_) => self.operands(expr),
            E::WeightedDistance { .. } | E::Compound(..) => self.operands(expr),
            E::Literal(_) | E::Infinite | E::Constant(_) | E::Fact(_) | E::OfNode(..) | E::Source(_) => {
                self.operands(expr)
            }
            E::Target(_) | E::Between(..) | E::Distance(..) | E::Not(_) | E::And(..) | E::Or(..) => self.operands(expr),
            E::Compare(..) | E::Arithmetic(..) | E::Snd(_) | E::Construct(..) | E::Is(..) => self.operands(expr),
            E::Field { .. } | E::Len(_) | E::Aggregate(..) | E::Moved(..) | E::Faults | E::Quantity(_) => {
                self.operands(expr)
            }
        }
        None
    }

    /// An operation that takes only plain values.
    fn operands(&mut self, expr: &Expr) {
        expr.children().into_iter().for_each(|child| self.plain(child));
    }

    fn index(&mut self, list: &List, index: &Expr, span: Span) {
        list.children().into_iter().for_each(|child| self.plain(child));
        match self.visit(index) {
            Some(number) if Some(number.ports) == ports_of(list, self.directed) => {
                self.see(list, PortOrder::Cyclic, span)
            }
            other => {
                self.expose(other);
                self.see(list, PortOrder::Seen, span);
            }
        }
    }

    /// `(index + c) mod len(side)`, `(c + index) mod len(side)` or `(index - c) mod len(side)`.
    fn advanced(&mut self, dividend: &Expr, length: &Expr) -> Option<PortNumber> {
        self.plain(length);
        let number = if let ExprKind::Arithmetic(operator @ (Operator::Add | Operator::Subtract), a, b) = &dividend.kind
        {
            self.shifted(a, *operator, b)
        } else {
            self.visit(dividend)
        };
        if number.is_some_and(|number| Some(number.ports) == counted(length, self.directed)) {
            return number;
        }
        self.expose(number);
        None
    }

    /// The port's number that a sum or a difference shifts by a plain value.
    fn shifted(&mut self, left: &Expr, operator: Operator, right: &Expr) -> Option<PortNumber> {
        let number = match (self.visit(left), self.visit(right)) {
            (None, right) if operator == Operator::Add => right,
            (left, right) => {
                self.expose(right);
                left
            }
        };
        if number.is_some() && self.risks.may_overflow_sum(left, right) {
            self.seen.may_overflow = true;
            self.expose(number);
            return None;
        }
        number
    }

    fn statement(&mut self, statement: &Stmt) {
        match &statement.kind {
            StmtKind::Assign(place, value) => {
                let place = self.place(place);
                let value = self.visit(value);
                self.alike(place, value);
                return;
            }
            StmtKind::Let(local, value) => return self.bind(*local, value),
            StmtKind::For(turn, list, body) if !turns_commute(*turn, body) => {
                self.see(list, PortOrder::Seen, statement.span)
            }
            // A `choose` or a `uniform` offers the same items, whatever their order.
            StmtKind::For(..) | StmtKind::Choose(..) | StmtKind::Draw(..) => {}
            StmtKind::If(..) | StmtKind::With { .. } | StmtKind::Send(..) | StmtKind::Receive(..) => {}
            StmtKind::Take(..) => {}
        }
        statement.expressions().into_iter().for_each(|expr| self.plain(expr));
    }
}

/// Whether each turn of a loop reads and writes the variables that the loop writes only at its own port
/// or neighbour, so that the order of the turns cannot matter.
fn turns_commute(turn: LocalId, body: &[Stmt]) -> bool {
    let statements = flattened(body);
    let written: BTreeSet<_> = statements.iter().filter_map(|statement| Some(statement.written()?.variable)).collect();
    let crosses = |place: &Place| written.contains(&place.variable) && !place.at.is_local(turn);
    !statements.into_iter().any(|statement| statement.written().is_some_and(crosses) || statement.reads(&crosses))
}
