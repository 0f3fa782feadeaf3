//! What may fail, as far as the text shows. When in doubt, it may.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::{
    Aggregator, Clause, Expr, ExprKind, Fact, List, LocalId, NodeFact, Operator, Protocol, SELF, Side, Sort, Stmt,
    StmtKind, Type,
};

/// A number of bits that the absolute value of a whole number fits in.
type Bits = u32;

/// Too many to rule out an overflow.
const UNKNOWN: Bits = i64::BITS;
/// No network has so many nodes or edges that this would not count them.
const OF_NETWORK: Bits = 32;

pub struct Risks<'a> {
    protocol: &'a Protocol,
    constants: Vec<Bits>,
    variables: Vec<Bits>,
    locals: BTreeMap<LocalId, Bits>,
    /// The locals that are never `none`, since they go through the nodes or through what is around one.
    never_none: BTreeSet<LocalId>,
}

impl<'a> Risks<'a> {
    pub fn of(protocol: &'a Protocol) -> Self {
        let mut risks = Self {
            protocol,
            constants: Vec::new(),
            variables: Vec::new(),
            locals: BTreeMap::new(),
            never_none: BTreeSet::from([SELF]),
        };
        for constant in &protocol.constants {
            risks.learn(&constant.value);
            risks.constants.push(risks.bits(&constant.value));
        }
        for variable in &protocol.variables {
            risks.variables.push(if variable.floor.is_some() { UNKNOWN } else { risks.bits_of_type(&variable.ty) });
        }
        for property in &protocol.properties {
            risks.learn_clauses(&property.bindings);
        }
        for expr in protocol.expressions() {
            risks.learn(expr);
        }
        for statement in protocol.statements() {
            risks.learn_statement(statement);
        }
        risks
    }

    /// Whether a sum or a difference of these may leave 64 bits.
    pub fn may_overflow_sum(&self, a: &Expr, b: &Expr) -> bool {
        self.bits(a).max(self.bits(b)) + 1 >= UNKNOWN
    }

    pub fn may_fail(&self, expr: &Expr) -> bool {
        expr.contains(&mut |part| !self.is_safe_itself(part))
    }

    pub fn may_fail_to_list(&self, list: &List) -> bool {
        !self.is_safe_list(list) || list.children().into_iter().any(|child| self.may_fail(child))
    }

    /// Whether it has a value wherever those inside it have one.
    fn is_safe_itself(&self, expr: &Expr) -> bool {
        use ExprKind as E;
        match &expr.kind {
            E::Literal(_) | E::Local(_) | E::Constant(_) | E::Let(..) | E::Source(_) | E::Target(_) => true,
            E::Not(_) | E::And(..) | E::Or(..) | E::If(..) | E::Compare(..) | E::Is(..) => true,
            E::Fact(fact) => *fact != Fact::Diameter,
            E::Read(place) => {
                self.is_never_none(&place.at) && self.protocol.variables[place.variable.0].exists.is_none()
            }
            E::OfNode(NodeFact::IsRoot | NodeFact::Id | NodeFact::IsBottom | NodeFact::IsTop, node) => {
                self.is_never_none(node)
            }
            E::Arithmetic(Operator::Div | Operator::Mod, _, divisor) => matches!(divisor.kind, E::Literal(1..)),
            E::Arithmetic(..) => expr.sort == Sort::Int && self.bits(expr) < UNKNOWN,
            E::Len(list) => self.is_safe_list(list),
            E::Aggregate(Aggregator::Count | Aggregator::All | Aggregator::Any, generator) => {
                generator.lists().into_iter().all(|list| self.is_safe_list(list))
            }
            _ => false,
        }
    }

    fn is_safe_list(&self, list: &List) -> bool {
        match list {
            List::Nodes | List::Items(_) => true,
            List::Around(side, node) => *side != Side::Children && self.is_never_none(node),
            List::Range(..) | List::Messages(_) | List::Values(_) | List::Members(_) => false,
        }
    }

    fn is_never_none(&self, node: &Expr) -> bool {
        match node.kind {
            ExprKind::Local(local) => self.never_none.contains(&local),
            _ => matches!(node.kind, ExprKind::Fact(Fact::Root)) || node.sort == Sort::Edge,
        }
    }

    /// Notes what is known of each local that the expression binds, before any use of it.
    fn learn(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Let(local, value, body) => {
                self.learn(value);
                self.locals.insert(*local, self.bits(value));
                self.learn(body);
            }
            ExprKind::Aggregate(_, generator) => {
                self.learn_clauses(&generator.clauses);
                self.learn(&generator.item);
            }
            _ => expr.children().into_iter().for_each(|child| self.learn(child)),
        }
    }

    fn learn_clauses(&mut self, clauses: &[Clause]) {
        for clause in clauses {
            clause.children().into_iter().for_each(|child| self.learn(child));
            if let Clause::For(local, list) = clause {
                self.learn_item(*local, list);
            }
        }
    }

    fn learn_item(&mut self, local: LocalId, list: &List) {
        self.locals.insert(local, self.bits_of_items(list));
        if matches!(list, List::Nodes | List::Around(..)) {
            self.never_none.insert(local);
        }
    }

    fn learn_statement(&mut self, statement: &Stmt) {
        if let StmtKind::Draw(local, generator) | StmtKind::Choose(local, generator) = &statement.kind {
            self.learn_clauses(&generator.clauses);
            self.learn(&generator.item);
            self.locals.insert(*local, self.bits(&generator.item));
            return;
        }
        statement.expressions().into_iter().for_each(|expr| self.learn(expr));
        match &statement.kind {
            StmtKind::Let(local, value) => drop(self.locals.insert(*local, self.bits(value))),
            StmtKind::For(local, list, _) => self.learn_item(*local, list),
            StmtKind::Receive(local, channel) => drop(self.locals.insert(*local, self.variables[channel.variable.0])),
            _ => {}
        }
    }

    fn bits(&self, expr: &Expr) -> Bits {
        use ExprKind as E;
        let bits = match &expr.kind {
            E::Literal(value) => u64::BITS - value.unsigned_abs().leading_zeros(),
            E::Constant(constant) => self.constants.get(constant.0).copied().unwrap_or(UNKNOWN),
            E::Local(local) => self.locals.get(local).copied().unwrap_or(UNKNOWN),
            E::Read(place) => self.variables.get(place.variable.0).copied().unwrap_or(UNKNOWN),
            E::Field { of, variant, field } if let Sort::Enum(id) = of.sort => {
                self.bits_of_type(&self.protocol.enums[id.0].variants[*variant].fields[*field])
            }
            E::Len(list @ List::Range(..)) => self.bits_of_items(list) + 2,
            E::Len(_) | E::Fact(_) | E::OfNode(..) | E::Distance(..) | E::Snd(_) | E::Faults => OF_NETWORK,
            E::Aggregate(Aggregator::Count, generator) if generator.lists().len() == 1 => OF_NETWORK,
            E::Aggregate(Aggregator::Min | Aggregator::Max | Aggregator::First | Aggregator::Only, generator) => {
                self.bits(&generator.item)
            }
            E::Index(list, _) => self.bits_of_items(list),
            E::Let(_, _, value) | E::Next(value) | E::Arithmetic(Operator::Mod, _, value) => self.bits(value),
            E::If(_, a, b) | E::Arithmetic(Operator::Min | Operator::Max, a, b) => self.bits(a).max(self.bits(b)),
            E::Arithmetic(Operator::Add | Operator::Subtract, a, b) => self.bits(a).max(self.bits(b)) + 1,
            E::Arithmetic(Operator::Multiply, a, b) => self.bits(a) + self.bits(b),
            E::Arithmetic(Operator::Div, dividend, _) => self.bits(dividend) + 1,
            _ => UNKNOWN,
        };
        bits.min(UNKNOWN)
    }

    fn bits_of_items(&self, list: &List) -> Bits {
        match list {
            List::Range(..) | List::Items(_) => {
                list.children().into_iter().map(|end| self.bits(end)).max().unwrap_or(0)
            }
            List::Messages(place) | List::Values(place) => {
                self.variables.get(place.variable.0).copied().unwrap_or(UNKNOWN)
            }
            List::Nodes | List::Around(..) | List::Members(_) => UNKNOWN,
        }
    }

    fn bits_of_type(&self, ty: &Type) -> Bits {
        match ty {
            Type::Range(low, high) => self.bits(low).max(self.bits(high)),
            Type::Bool | Type::Enum(_) | Type::Neighbor { .. } | Type::Packed(..) => UNKNOWN,
        }
    }
}
