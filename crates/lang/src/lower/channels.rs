//! Channels that lose or reorder their messages. A loss is a coin at the send, and a `receive` from an unordered
//! channel is a choice of the scheduler.

use crate::build::{local, new_local, statement};
use crate::model::{Clause, Generator, Home, LOST, List, Protocol, Sort, StmtKind};

pub fn lower(protocol: &mut Protocol) {
    let variables = protocol.variables.clone();
    protocol.rewrite_statements(|old, locals| {
        let span = old.span;
        match &old.kind {
            StmtKind::Send(channel, _)
                if let Home::Channel { loses: Some(probability), .. } = &variables[channel.variable.0].home =>
            {
                let coin = new_local(locals, LOST, Sort::Bool);
                let probability = probability.clone();
                vec![statement(StmtKind::With { coin, probability, then: Vec::new(), otherwise: vec![old] }, span)]
            }
            StmtKind::Receive(message, channel) if variables[channel.variable.0].home.is_unordered() => {
                let sort = locals[message.0].sort;
                let item = new_local(locals, "message", sort);
                let clauses = vec![Clause::For(item, List::Messages(channel.clone()))];
                let choice = StmtKind::Choose(*message, Generator { clauses, item: local(item, sort, span) });
                let removal = StmtKind::Take(channel.clone(), local(*message, sort, span));
                vec![statement(choice, span), statement(removal, span)]
            }
            _ => vec![old],
        }
    });
}
