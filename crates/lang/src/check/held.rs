//! Channels and variables with a value for each port, which a name stands for before it is indexed.
//!
//! A `let` and an action's argument keep a value and not a place. So they take a copy of all that these hold.

use super::problem::{CheckResult, error};
use super::scope::Scope;
use super::shapes::member;
use super::value::{Held, Scalar, TypedList, Value};
use super::{Checker, Varies};
use crate::build::{Lets, aggregated, compare, read};
use crate::edition::Correction;
use crate::model::{Aggregator, Clause, Comparison, Expr, List, Place, Shape, Sort, Span};

impl Checker<'_> {
    /// Evaluates a value once, so that what the statements after it write cannot change it.
    pub(super) fn keep(&mut self, name: &str, value: Value, span: Span, lets: &mut Lets) -> CheckResult<Value> {
        let mut value = self.pin(name, value, lets);
        let (mut copy, held) = match &mut value {
            Value::Channel(held) if held.copy.is_none() => {
                let messages = self.messages(held);
                (self.collected(Aggregator::List, messages, span)?.expr, held)
            }
            Value::PerPort(held) if held.copy.is_none() => (self.ports_with_values(held, span)?, held),
            _ => return Ok(value),
        };
        self.name_expr(name, &mut copy, lets);
        held.copy = Some(copy);
        self.protocol.corrected = Some(Correction::KeptPlace);
        Ok(value)
    }

    /// The set of the pairs of a port and its value. As a set, it does not see the order of the ports.
    fn ports_with_values(&mut self, held: &Held, span: Span) -> CheckResult<Expr> {
        let (each, port) = self.each("port", TypedList::new(self.ports(held), Sort::Edge), span);
        let value = read(Place::new(held.variable, port.expr.clone()), self.variable_sort(held.variable), span);
        let pair = self.closed(Value::Tuple(vec![port, value.into()]), span)?;
        Ok(self.comprehension(Aggregator::Set, vec![each], pair, span)?.expr)
    }

    /// The ports at which a node has a variable.
    pub(super) fn ports(&self, held: &Held) -> List {
        List::Around(self.side_of(held.variable), Box::new(held.at.expr.clone()))
    }

    /// A variable's value at one of its ports.
    pub(super) fn at_own_port(&mut self, held: &Held, port: Scalar, span: Span, scope: Scope) -> Scalar {
        let Some(copy) = &held.copy else { return self.read(held.variable, port, span, scope) };
        let sort = self.variable_sort(held.variable);
        let pair_sort = self.compound(Shape::Tuple(vec![Sort::Edge, sort]));
        let pair = self.new_local("pair", pair_sort, Varies::Yes);
        let reach = self.reach_of_stored(held.variable, port.reach);
        let is_it = compare(Comparison::Equal, member(self.local(pair, span), 0, Sort::Edge), port.expr, span);
        let clauses = vec![Clause::For(pair, List::Members(Box::new(copy.clone()))), Clause::If(is_it)];
        Scalar { expr: aggregated(Aggregator::Only, clauses, member(self.local(pair, span), 1, sort), span), reach }
    }

    /// What a channel holds, head first.
    pub(super) fn messages(&self, channel: &Held) -> TypedList {
        let list = match &channel.copy {
            Some(copy) => List::Members(Box::new(copy.clone())),
            None => List::Messages(Place::new(channel.variable, channel.at.expr.clone())),
        };
        let is_unordered = self.protocol.variables[channel.variable.0].home.is_unordered();
        TypedList { is_unordered, ..TypedList::new(list, self.variable_sort(channel.variable)) }
    }

    /// Refuses to write, send or receive through a name that has kept a copy.
    pub(super) fn allow_changing(&self, held: &Held, span: Span) -> CheckResult<()> {
        if held.copy.is_none() {
            return Ok(());
        }
        let name = &self.protocol.variables[held.variable.0].name;
        self.unless_stored(
            error(span, format!("{} keeps what `{name}` held, and is not `{name}` itself", self.quote(span)))
                .help(format!("to change it, name `{name}` here, and keep or pass only the port")),
        )
    }
}

/// Refuses `head` and an index where the list is an unordered channel.
pub fn allow_position(listed: &TypedList, span: Span, scope: Scope) -> CheckResult<()> {
    if !listed.is_unordered {
        return Ok(());
    }
    let help = if scope.is_local() { "`receive` takes any of them" } else { "write `any(... for m in ...)`" };
    Err(error(span, "the messages in an `unordered` channel have no positions").help(help))
}
