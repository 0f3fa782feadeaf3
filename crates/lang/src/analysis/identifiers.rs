//! Which variables store identifiers. If no start can give one a fake identifier, a protocol that cannot get rid
//! of a fake one passes.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::{
    Aggregator, Clause, Collection, Comparison, Expr, ExprKind, Generator, List, LocalId, NodeFact, Operation,
    Operator, Protocol, Sort, Span, Stmt, StmtKind, Type, VariableId,
};

/// Whether a fault can leave any value in it. An input is given, and a ghost has its start.
fn is_corruptible(protocol: &Protocol, variable: VariableId) -> bool {
    !protocol.variables[variable.0].is_input && !protocol.is_ghost(variable)
}

/// Whether `ident` is part of the type of a variable that a fault can corrupt.
pub fn has_ident_variable(protocol: &Protocol) -> bool {
    // An enum comes after those in its fields.
    let mut of_enums = Vec::new();
    for declared in &protocol.enums {
        let mut fields = declared.variants.iter().flat_map(|variant| &variant.fields);
        of_enums.push(fields.any(|field| has_ident(field, protocol, &of_enums)));
    }
    let mut variables = (0..protocol.variables.len()).map(VariableId);
    variables.any(|id| is_corruptible(protocol, id) && has_ident(&protocol.variables[id.0].ty, protocol, &of_enums))
}

fn has_ident(ty: &Type, protocol: &Protocol, of_enums: &[bool]) -> bool {
    match ty {
        Type::Enum(id) => of_enums[id.0],
        Type::Packed(id, _) => {
            let packing = &protocol.packings[id.0];
            let is_indexed_by_ident = matches!(&packing.collection, Collection::Array(low, high)
                if Type::Range(low.clone(), high.clone()).is_ident(protocol));
            is_indexed_by_ident || packing.members.iter().any(|member| has_ident(member, protocol, of_enums))
        }
        Type::Bool | Type::Range(..) | Type::Neighbor { .. } => ty.is_ident(protocol),
    }
}

/// A corruptible variable in which the rules keep identifiers, and a place that shows it. They assign one to it,
/// test it for equality with one, or index it by one.
pub fn stored_identifier(protocol: &Protocol) -> Option<(VariableId, Span)> {
    let mut flow = IdentifierFlow { locals: BTreeMap::new(), stored: Vec::new() };
    for rule in &protocol.rules {
        flow.origins(&rule.guard);
        flow.block(&rule.body);
    }
    flow.stored.into_iter().find(|&(variable, _)| is_corruptible(protocol, variable))
}

/// What a number, or a value with numbers in it, may be made from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Origin {
    Identifier,
    Variable(VariableId),
}

type Origins = BTreeSet<Origin>;

struct IdentifierFlow {
    locals: BTreeMap<LocalId, Origins>,
    stored: Vec<(VariableId, Span)>,
}

impl IdentifierFlow {
    fn block(&mut self, block: &[Stmt]) {
        for statement in block {
            let origins = match &statement.kind {
                StmtKind::For(_, list, _) => self.of_list(list),
                StmtKind::Draw(_, generator) | StmtKind::Choose(_, generator) => self.of_generator(generator),
                StmtKind::Receive(_, channel) => Origins::from([Origin::Variable(channel.variable)]),
                _ => self.of_all(statement.expressions()),
            };
            if let Some(local) = statement.bound() {
                self.locals.insert(local, origins);
            } else if let Some(place) = statement.written() {
                self.meet(&origins, &Origins::from([Origin::Variable(place.variable)]), statement.span);
            }
            for inner in statement.blocks() {
                self.block(inner);
            }
        }
    }

    /// Notes the variables among `holder` if `value` may be an identifier.
    fn meet(&mut self, value: &Origins, holder: &Origins, span: Span) {
        if !value.contains(&Origin::Identifier) {
            return;
        }
        for origin in holder {
            if let Origin::Variable(variable) = origin {
                self.stored.push((*variable, span));
            }
        }
    }

    fn origins(&mut self, expr: &Expr) -> Origins {
        use ExprKind as E;
        let origins = match &expr.kind {
            E::OfNode(NodeFact::Id, _) => Origins::from([Origin::Identifier]),
            E::Read(place) => {
                self.origins(&place.at);
                Origins::from([Origin::Variable(place.variable)])
            }
            E::Local(local) => self.locals.get(local).cloned().unwrap_or_default(),
            E::Let(local, value, body) => {
                let origins = self.origins(value);
                self.locals.insert(*local, origins);
                self.origins(body)
            }
            E::Compare(Comparison::Equal | Comparison::NotEqual, left, right) => {
                self.equate(left, right, expr.span);
                Origins::new()
            }
            E::Index(list, index) => {
                let items = self.of_list(list);
                let index = self.origins(index);
                self.meet(&index, &items, expr.span);
                items
            }
            E::Compound(Operation::Position, operands) => self.origins(&operands[0]),
            E::Aggregate(aggregator, generator) => {
                let items = self.of_generator(generator);
                if *aggregator == Aggregator::Count { Origins::new() } else { items }
            }
            // A length, or a digit of an identifier, has as many values with fake identifiers as without.
            E::Len(_) => Origins::new(),
            E::Arithmetic(Operator::Mod, _, divisor) if matches!(divisor.kind, E::Literal(_)) => Origins::new(),
            _ => self.of_all(expr.children()),
        };
        if matches!(expr.sort, Sort::Bool | Sort::Node | Sort::Edge) { Origins::new() } else { origins }
    }

    /// A local that is tested against an identifier is one, as `v` is in `choose v in 0..n-1 if v == q.id`.
    fn equate(&mut self, left: &Expr, right: &Expr, span: Span) {
        let of_left = self.origins(left);
        let of_right = self.origins(right);
        for (side, own, other) in [(left, &of_left, &of_right), (right, &of_right, &of_left)] {
            if other.contains(&Origin::Identifier) && !own.contains(&Origin::Identifier) {
                self.meet(other, own, span);
                if let ExprKind::Local(local) = side.kind {
                    self.locals.entry(local).or_default().insert(Origin::Identifier);
                }
            }
        }
    }

    fn of_all(&mut self, expressions: Vec<&Expr>) -> Origins {
        expressions.into_iter().flat_map(|expr| self.origins(expr)).collect()
    }

    fn of_list(&mut self, list: &List) -> Origins {
        let mut origins = self.of_all(list.children());
        origins.extend(list.channel().map(|channel| Origin::Variable(channel.variable)));
        origins
    }

    fn of_generator(&mut self, generator: &Generator) -> Origins {
        for clause in &generator.clauses {
            match clause {
                Clause::For(local, list) => {
                    let items = self.of_list(list);
                    self.locals.insert(*local, items);
                }
                Clause::If(condition) => drop(self.origins(condition)),
            }
        }
        self.origins(&generator.item)
    }
}
