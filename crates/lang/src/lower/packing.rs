//! A slot, a message and a field hold a collection as one number, its code. This pass decodes what is read from
//! them and encodes what is put into them, so that no statement and no engine meets a collection in a place.

use std::collections::BTreeMap;

use super::notes::Notes;
use super::places::owner;
use crate::build::{aggregated, local, make, new_local, statement, under};
use crate::model::{
    Aggregator, Clause, Comparison, Enum, Expr, ExprKind, List, Local, LocalId, Operation, Packing, PackingId, Place,
    Protocol, SELF, Shape, Sort, Stmt, StmtKind, Type, Variable,
};

pub fn lower(protocol: &mut Protocol, notes: &Notes) {
    if protocol.packings.is_empty() {
        return;
    }
    let mut packer = Packer {
        variables: protocol.variables.clone(),
        enums: protocol.enums.clone(),
        packings: protocol.packings.clone(),
        shapes: std::mem::take(&mut protocol.shapes),
        received: BTreeMap::new(),
        notes,
    };
    protocol.rewrite_statements(|statement, locals| packer.receipt(statement, locals));
    protocol.rewrite_expressions(|expr, locals| packer.expression(expr, locals));
    protocol.rewrite_statements(|mut statement, locals| {
        packer.statement(&mut statement, locals);
        vec![statement]
    });
    for ghost in &mut protocol.ghosts {
        if let Some(start) = &mut ghost.start {
            let owner = local(SELF, Sort::Node, start.span);
            packer.pack(&packer.variables[ghost.variable.0].ty, Some(owner), start);
        }
    }
    protocol.shapes = packer.shapes;
}

struct Packer<'a> {
    variables: Vec<Variable>,
    enums: Vec<Enum>,
    packings: Vec<Packing>,
    shapes: Vec<Shape>,
    /// The locals that keep the code of a message, with its type.
    received: BTreeMap<LocalId, Type>,
    notes: &'a Notes,
}

impl Packer<'_> {
    /// A message stays a code until it is used, so that to forward or compare it costs nothing. That is not possible
    /// if its type differs from node to node, since the port that names its sender may change before then.
    fn receipt(&mut self, receipt: Stmt, locals: &mut Vec<Local>) -> Vec<Stmt> {
        let span = receipt.span;
        let StmtKind::Receive(message, channel) = &receipt.kind else { return vec![receipt] };
        let variable = &self.variables[channel.variable.0];
        let Type::Packed(packing, _) = variable.ty else { return vec![receipt] };
        if !self.packings[packing.0].per_node {
            locals[message.0].sort = Sort::Int;
            self.received.insert(*message, variable.ty.clone());
            return vec![receipt];
        }
        let name = locals[message.0].name.clone();
        let code = new_local(locals, &name, Sort::Int);
        let sender = new_local(locals, "sender", Sort::Node);
        let mut value = local(code, Sort::Int, span);
        self.unpack(&variable.ty, Some(local(sender, Sort::Node, span)), &mut value);
        vec![
            statement(StmtKind::Let(sender, self.owner(channel)), span),
            statement(StmtKind::Receive(code, channel.clone()), span),
            statement(StmtKind::Let(*message, value), span),
        ]
    }

    fn expression(&mut self, expr: &mut Expr, locals: &mut Vec<Local>) {
        match &mut expr.kind {
            ExprKind::Local(message) if let Some(ty) = self.received.get(message) => self.unpack(ty, None, expr),
            ExprKind::Read(place) => {
                let ty = &self.variables[place.variable.0].ty;
                let lets = if self.is_per_node(ty) { self.notes.share(&mut place.at, locals) } else { Vec::new() };
                let owner = self.is_per_node(ty).then(|| self.owner(place));
                self.unpack(ty, owner, expr);
                expr.replace_with(|value| under(lets, value));
            }
            ExprKind::Field { of, variant, field } if let Sort::Enum(id) = of.sort => {
                self.unpack(&self.enums[id.0].variants[*variant].fields[*field], None, expr);
            }
            ExprKind::Construct(id, variant, fields) => {
                for (field, ty) in fields.iter_mut().zip(&self.enums[id.0].variants[*variant].fields) {
                    self.pack(ty, None, field);
                }
            }
            // Two values of one type are equal just when their codes are.
            ExprKind::Compare(Comparison::Equal | Comparison::NotEqual, left, right) => {
                if let Some((left_type, left_code)) = code_of(left)
                    && let Some((right_type, right_code)) = code_of(right)
                    && left_type == right_type
                {
                    **left = left_code;
                    **right = right_code;
                }
            }
            ExprKind::Index(list, _) => self.messages(list, locals),
            ExprKind::Aggregate(_, generator) => {
                for list in generator.lists_mut() {
                    self.messages(list, locals);
                }
            }
            _ => {}
        }
    }

    fn statement(&mut self, statement: &mut Stmt, locals: &mut Vec<Local>) {
        match &mut statement.kind {
            StmtKind::Assign(place, value) | StmtKind::Send(place, value) => {
                self.pack(&self.variables[place.variable.0].ty, Some(self.owner(place)), value);
            }
            StmtKind::For(_, list, _) => self.messages(list, locals),
            StmtKind::Draw(_, generator) | StmtKind::Choose(_, generator) => {
                for list in generator.lists_mut() {
                    self.messages(list, locals);
                }
            }
            _ => {}
        }
    }

    /// Turns a channel of codes into the list of their values.
    fn messages(&mut self, list: &mut List, locals: &mut Vec<Local>) {
        let List::Messages(channel) = list else { return };
        let ty = &self.variables[channel.variable.0].ty;
        if !matches!(ty, Type::Packed(..)) {
            return;
        }
        let span = channel.at.span;
        let lets = self.notes.share(&mut channel.at, locals);
        let code = new_local(locals, "message", Sort::Int);
        let mut message = local(code, Sort::Int, span);
        self.unpack(ty, Some(self.owner(channel)), &mut message);
        let sort = Sort::Compound(Shape::List(message.sort).among(&mut self.shapes));
        let values = aggregated(Aggregator::List, vec![Clause::For(code, list.clone())], message, span);
        *list = List::Members(Box::new(under(lets, Expr { sort, ..values })));
    }

    fn owner(&self, place: &Place) -> Expr {
        owner(&self.variables[place.variable.0].home, (*place.at).clone())
    }

    fn is_per_node(&self, ty: &Type) -> bool {
        matches!(ty, Type::Packed(id, _) if self.packings[id.0].per_node)
    }

    fn unpack(&self, ty: &Type, owner: Option<Expr>, held: &mut Expr) {
        let Type::Packed(id, _) = *ty else { return };
        held.replace_with(|held| {
            let span = held.span;
            let operands = self.operands(ty, Expr { sort: Sort::Int, ..held }, owner);
            make(ExprKind::Compound(Operation::Unpack(id), operands), ty.sort(), span)
        });
    }

    fn pack(&self, ty: &Type, owner: Option<Expr>, value: &mut Expr) {
        let Type::Packed(id, _) = *ty else { return };
        *value = match code_of(value) {
            Some((same, code)) if same == id => code,
            _ => {
                let operands = self.operands(ty, value.clone(), owner);
                make(ExprKind::Compound(Operation::Pack(id), operands), Sort::Int, value.span)
            }
        };
    }

    fn operands(&self, ty: &Type, first: Expr, owner: Option<Expr>) -> Vec<Expr> {
        [first].into_iter().chain(owner.filter(|_| self.is_per_node(ty))).collect()
    }
}

/// The code that a value is decoded from, if its type is the same at every node.
fn code_of(value: &Expr) -> Option<(PackingId, Expr)> {
    match &value.kind {
        ExprKind::Compound(Operation::Unpack(id), operands) if operands.len() == 1 => Some((*id, operands[0].clone())),
        _ => None,
    }
}
