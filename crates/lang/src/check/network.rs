//! A node's place in the network: its degree, its tree, the root and distances.

use stabcheck_network::Family;

use super::calls::Call;
use super::names::undeclared;
use super::problem::{Blame, CheckResult, error};
use super::program::PartId;
use super::scope::{Declared, Scope};
use super::value::{Reach, Scalar, TypedList, Value};
use super::{Checker, Varies};
use crate::Span;
use crate::build::{Lets, aggregated, compare, integer, make, under};
use crate::model::{Aggregator, Clause, Comparison, Expr, ExprKind, Fact, Home, List, NodeFact, Side, Sort};
use crate::syntax::ast;

impl Checker<'_> {
    pub(super) fn degree(&self, node: Scalar, span: Span, scope: Scope) -> CheckResult<Expr> {
        self.allow_reading(&node, span, scope)?;
        Ok(make(ExprKind::Len(List::Around(Side::Neighbors, Box::new(node.expr))), Sort::Int, span))
    }

    /// `port(q)`: the `k` for which `outs[k]` leads to `q`. Of a port, it is its number among the `ins` or the `outs`.
    pub(super) fn port_number(&mut self, at: Option<Scalar>, call: Call, scope: Scope) -> CheckResult<Expr> {
        let span = call.span;
        let written = &call.takes(1)?[0];
        let mut node = at.map_or_else(|| self.this("port", span, scope), Ok)?;
        self.allow_surroundings(&node, "port", span, scope)?;
        let mut lets = Lets::new();
        self.pin_expr("node", &mut node.expr, &mut lets);
        let given = self.scalar(written, scope)?;
        let side = if given.reach.is_port(Side::Ins) { Side::Ins } else { Side::Outs };
        let mut sought = match given.expr.sort {
            Sort::Edge => given.expr,
            Sort::Node => self.port_at(side, node.expr.clone(), given, span, scope)?,
            _ => return Err(self.mismatch(written.span, "a neighbour or a port", &Value::Scalar(given))),
        };
        self.pin_expr("port", &mut sought, &mut lets);
        let ports = List::Around(side, Box::new(node.expr));
        let count = make(ExprKind::Len(ports.clone()), Sort::Int, span);
        let (each, number) = self.each_position("number", integer(0, span), count, span);
        let port = make(ExprKind::Index(ports, Box::new(number.clone())), Sort::Edge, span);
        let is_sought = Clause::If(compare(Comparison::Equal, port, sought, span));
        Ok(under(lets, aggregated(Aggregator::Only, vec![each, is_sought], number, span)))
    }

    pub(super) fn the_root(&self, part: PartId, span: Span, scope: Scope) -> CheckResult<Value> {
        if !self.parts[part.0].file.header.root {
            return Err(undeclared("root", self.protocol.family, span));
        } else if scope.is_local() {
            return Err(error(span, "a node knows only whether it, or a neighbour, is the root")
                .help("write `root` as a condition, or `q.root`")
                .blaming(Blame::NeedsNetwork));
        }
        Ok(make(ExprKind::Fact(Fact::Root), Sort::Node, span).into())
    }

    /// `parent`, `children` or `leaf`.
    pub(super) fn in_tree(&self, part: PartId, node: Scalar, call: Call, scope: Scope) -> CheckResult<Value> {
        let name = call.name.text.as_str();
        let span = call.span;
        let header = &self.parts[part.0].file.header;
        if !(header.root && matches!(header.family, Family::Trees | Family::Paths | Family::Chains)) {
            return Err(error(span, format!("`{name}` is built in only on trees with a root"))
                .help(format!("declare the protocol `on trees with root`, or declare a `{name}` of your own")));
        }
        if name == "children" {
            self.allow_surroundings(&node, name, span, scope)?;
        } else {
            self.allow_reading(&node, span, scope)?;
        }
        let near = Reach::Near { readable: true };
        let reach = if node.reach == Reach::Own { near } else { Reach::Far };
        let node = Box::new(node.expr);
        Ok(match name {
            "parent" => {
                Value::Scalar(Scalar { expr: make(ExprKind::OfNode(NodeFact::Parent, node), Sort::Node, span), reach })
            }
            "children" => Value::List(TypedList::reaching(List::Around(Side::Children, node), Sort::Node, near)),
            _ => {
                let children = make(ExprKind::Len(List::Around(Side::Children, node)), Sort::Int, span);
                compare(Comparison::Equal, children, integer(0, span), span).into()
            }
        })
    }

    /// `dist(p, q)` or `dist(p, q, weight)`.
    pub(super) fn distance(&mut self, call: Call, scope: Scope) -> CheckResult<Expr> {
        self.allow_graph("dist", call.span, scope)?;
        let arguments = match call.arguments {
            Some(weighted @ [_, _, _]) => weighted,
            _ => call.takes(2)?,
        };
        let from = Box::new(self.of_sort(&arguments[0], Sort::Node, scope)?.expr);
        let to = Box::new(self.of_sort(&arguments[1], Sort::Node, scope)?.expr);
        let Some(written) = arguments.get(2) else {
            return Ok(make(ExprKind::Distance(from, to), Sort::Int, call.span));
        };
        let edge = self.new_local("edge", Sort::Edge, Varies::No);
        let weight = Box::new(self.weight(written, self.local(edge, written.span), scope)?);
        Ok(make(ExprKind::WeightedDistance { from, to, edge, weight }, Sort::Int, call.span))
    }

    /// The value at an edge of the input or the register that `written` names.
    fn weight(&mut self, written: &ast::Expr, edge: Expr, scope: Scope) -> CheckResult<Expr> {
        let refusal = || {
            error(written.span, "a weight is the name of a number on the edges")
                .help("declare `input weight: 1..3 on edges`, and write `dist(p, q, weight)`")
        };
        let (part, name) = self.qualified_name(written, scope)?.ok_or_else(refusal)?;
        let Some(&Declared::Variable(variable)) = self.entry(part, &name.text) else { return Err(refusal()) };
        let on_edges = matches!(self.protocol.variables[variable.0].home, Home::Register);
        if !on_edges || self.variable_sort(variable) != Sort::Int {
            return Err(refusal());
        }
        self.allow_variable(variable, &name.text, written.span, scope)?;
        Ok(self.read(variable, edge.into(), written.span, scope).expr)
    }
}
