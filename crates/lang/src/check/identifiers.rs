//! Finds the variables that store identifiers. Without fakes, every start gives them a real one,
//! and a protocol that cannot get rid of a fake identifier passes.

use std::collections::BTreeSet;

use crate::Diagnostic;
use crate::model::{Aggregator, Expr, ExprKind, LocalId, NodeFact, Operator, Protocol, StmtKind, Type, VariableId};

pub fn unchallenged_identifiers(protocol: &Protocol) -> Vec<Diagnostic> {
    let declared = (0..protocol.variables.len()).map(VariableId);
    let variables = declared.filter(|id| is_ident(&protocol.variables[id.0].ty, protocol)).collect();
    let mut carriers = Carriers { variables, locals: BTreeSet::new() };
    for statement in protocol.statements() {
        match &statement.kind {
            StmtKind::Let(local, value) => carriers.bind(*local, value),
            StmtKind::Assign(place, value) | StmtKind::Send(place, value) => {
                let carries = carriers.carries(value);
                carriers.variables.extend(carries.then_some(place.variable));
            }
            StmtKind::If(..) | StmtKind::For(..) | StmtKind::With { .. } => {}
            StmtKind::Draw(..) | StmtKind::Choose(..) | StmtKind::Receive(..) | StmtKind::Take(..) => {}
        }
    }
    let warn = |id: &VariableId| {
        let variable = &protocol.variables[id.0];
        let message = format!("`{}` stores identifiers, but no start can hold a fake one", variable.name);
        Diagnostic::warning(variable.span, message)
            .help("a broken election passes without fakes: write `with ids fakes 1`, and give it the type `ident`")
    };
    // No fault touches an input.
    carriers.variables.iter().filter(|id| !protocol.variables[id.0].is_input).map(warn).collect()
}

fn is_ident(ty: &Type, protocol: &Protocol) -> bool {
    match ty {
        Type::Enum(id) => {
            let mut fields = protocol.enums[id.0].variants.iter().flat_map(|variant| &variant.fields);
            fields.any(|field| !matches!(field, Type::Enum(_)) && is_ident(field, protocol))
        }
        Type::Packed(id, _) => protocol.packings[id.0].members.iter().any(|member| is_ident(member, protocol)),
        Type::Bool | Type::Range(..) | Type::Neighbor { .. } => ty.is_ident(protocol),
    }
}

/// The variables and locals that may hold an identifier.
struct Carriers {
    variables: BTreeSet<VariableId>,
    locals: BTreeSet<LocalId>,
}

impl Carriers {
    fn bind(&mut self, local: LocalId, value: &Expr) {
        if self.carries(value) {
            self.locals.insert(local);
        }
    }

    /// Whether the value may be an identifier, as opposed to something computed from one.
    fn carries(&mut self, expr: &Expr) -> bool {
        use ExprKind as E;
        match &expr.kind {
            E::OfNode(NodeFact::Id, _) => true,
            E::Local(local) => self.locals.contains(local),
            E::Read(place) => self.variables.contains(&place.variable),
            E::Let(local, value, body) => {
                self.bind(*local, value);
                self.carries(body)
            }
            E::If(_, a, b) | E::Arithmetic(Operator::Min | Operator::Max, a, b) => self.carries(a) || self.carries(b),
            E::Aggregate(Aggregator::Min | Aggregator::Max | Aggregator::First | Aggregator::Only, generator) => {
                self.carries(&generator.item)
            }
            E::Aggregate(Aggregator::List | Aggregator::Set, generator) => self.carries(&generator.item),
            E::Construct(_, _, fields) | E::Compound(_, fields) => fields.iter().any(|field| self.carries(field)),
            E::Literal(_) | E::Infinite | E::Constant(_) | E::Fact(_) | E::OfNode(..) | E::Source(_) => false,
            E::WeightedDistance { .. } => false,
            E::Target(_) | E::Between(..) | E::Distance(..) | E::Not(_) | E::And(..) | E::Or(..) => false,
            E::Compare(..) | E::Arithmetic(..) | E::Snd(_) | E::Is(..) | E::Field { .. } | E::Len(_) => false,
            E::Exists(_) | E::Stable(_) => false,
            E::Index(..) | E::Aggregate(..) | E::Next(_) | E::Moved(..) | E::Faults | E::Quantity(_) => false,
        }
    }
}
