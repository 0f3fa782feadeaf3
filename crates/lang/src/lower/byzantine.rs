//! Byzantine nodes: where the flag is set, the model's rules give way to one rule that writes anything.

use super::places::give_any_value;
use crate::build::{aggregated, all, boolean, compare, not, read, this};
use crate::model::{
    Aggregator, Clause, Comparison, Expr, List, Mark, Place, Protocol, Rule, SELF, Sort, VariableId, unused_name,
};

pub fn lower(protocol: &mut Protocol) {
    let Some(byzantine) = protocol.byzantine.clone() else { return };
    let flag = &protocol.variables[byzantine.flag.0];
    let span = flag.span;
    let is_byzantine = is_byzantine(protocol, this(span));
    protocol.marks.push(Mark { name: flag.name.clone(), holds: is_byzantine.clone() });
    for rule in &mut protocol.rules {
        rule.guard = all(vec![not(is_byzantine.clone(), span), rule.guard.clone()], rule.guard.span);
    }

    let mut body = Vec::new();
    for variable in (0..byzantine.flag.0).map(VariableId) {
        if !protocol.is_ghost(variable) && !protocol.variables[variable.0].is_input {
            body.push(give_any_value(protocol, variable, span));
        }
    }
    let name = unused_name("byzantine", protocol.rules.iter().map(|rule| &rule.name));
    let layer = protocol.rules.last().map_or(0, |rule| rule.layer);
    protocol.rules.push(Rule { name, layer, fair: false, index: None, guard: is_byzantine.clone(), body, span });

    let count = aggregated(Aggregator::Count, vec![Clause::For(SELF, List::Nodes)], is_byzantine, span);
    let are_few = compare(Comparison::LessOrEqual, count, byzantine.most, span);
    protocol.starts = Some(all(protocol.starts.take().into_iter().chain([are_few]).collect(), span));
}

/// Whether a node is Byzantine. Without Byzantine nodes, it is false.
pub fn is_byzantine(protocol: &Protocol, node: Expr) -> Expr {
    let span = node.span;
    match &protocol.byzantine {
        Some(byzantine) => read(Place::new(byzantine.flag, node), Sort::Bool, span),
        None => boolean(false, span),
    }
}
