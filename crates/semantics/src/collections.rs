//! The operations on collections that no generator can say.

use stabcheck_lang::instance::{Data, Domain, Layout, Misfit};
use stabcheck_lang::model::{Expr, NONE, Operation, PackingId, Shape, Side, Sort, Span};

use crate::failure::{Eval, unknown};
use crate::number::Datum;
use crate::scope::Scope;

impl<'a> Scope<'a> {
    pub(crate) fn data(&mut self, expr: &Expr) -> Eval<Data> {
        self.value(expr)?
            .data()
            .ok_or_else(|| self.failure(expr.span, "a collection cannot hold a fraction".to_owned()))
    }

    pub(crate) fn is_optional(&self, sort: Sort) -> bool {
        matches!(sort, Sort::Compound(id) if matches!(self.context.instance.protocol.shapes[id.0], Shape::Optional(_)))
    }

    pub(crate) fn operate(&mut self, operation: Operation, operands: &[Expr], span: Span) -> Eval<Datum> {
        Ok(match operation {
            Operation::Gather => {
                Data::from(operands.iter().map(|operand| self.data(operand)).collect::<Eval<Vec<_>>>()?).into()
            }
            Operation::Pack(id) => {
                let value = self.data(&operands[0])?;
                match self.packing(id, operands.get(1), span)?.encode(&value) {
                    Ok(code) => Datum::Int(code as i64),
                    Err(misfit) => return self.fail(span, self.describe_misfit(&misfit)),
                }
            }
            Operation::Unpack(id) => {
                let code = self.int(&operands[0])?;
                self.packing(id, operands.get(1), span)?.decode(code as u64).into()
            }
            Operation::InPortOrder => self.in_port_order(&operands[0], &operands[1])?.into(),
            Operation::Position => {
                let index = self.int(&operands[0])?;
                let first = self.int(&operands[1])?;
                let length = self.int(&operands[2])?;
                match index.checked_sub(first).filter(|position| (0..length).contains(position)) {
                    Some(position) => Datum::Int(position),
                    None => {
                        let last = first.saturating_add(length - 1);
                        return self.fail(span, format!("there is no item {index}: the items are {first}..{last}"));
                    }
                }
            }
        })
    }

    fn packing(&mut self, id: PackingId, owner: Option<&Expr>, span: Span) -> Eval<&'a Layout> {
        let Some(owner) = owner else {
            return self.context.instance.layout(id, 0).ok_or_else(unknown);
        };
        let owner = self.position(owner)?;
        let layout = self.context.instance.layout(id, owner);
        layout.ok_or_else(|| self.failure(span, format!("node {} has no such variable", self.name(owner))))
    }

    fn describe_misfit(&self, misfit: &Misfit) -> String {
        match *misfit {
            Misfit::Outside(value, Domain::Range(range)) => {
                format!("this holds {value}, outside its type's range {range}")
            }
            Misfit::Outside(NONE, _) => "this holds `none`, and its type is not `neighbor or none`".to_owned(),
            Misfit::Outside(node, _) => {
                format!("this holds node {}, which is not a neighbour", self.name(node as usize))
            }
            Misfit::TooMany { members, most } => {
                format!("this is too long: its length is {members}, and its type allows up to {most}")
            }
            Misfit::Length { members, wanted } => {
                format!("the length of this is {members}, and that of the array is {wanted}")
            }
        }
    }

    fn in_port_order(&mut self, set: &Expr, owner: &Expr) -> Eval<Data> {
        let members = self.data(set)?;
        let owner = self.position(owner)?;
        let neighbors = self.context.facts.around(self.context.instance, Side::Neighbors, owner);
        let near = [NONE, owner as i64].into_iter().chain(neighbors.iter().copied()).map(Data::Single);
        let ordered: Vec<_> = near.filter(|node| members.members().binary_search(node).is_ok()).collect();
        if ordered.len() < members.members().len() {
            let owner = self.name(owner);
            return self
                .fail(set.span, format!("this set has no order: not all its members are neighbours of node {owner}"));
        }
        Ok(ordered.into())
    }
}
