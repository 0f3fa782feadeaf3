//! The replay of the semantics, with what it cannot do alone: the quantities in a property.

use stabcheck_lang::Instance;
use stabcheck_semantics::{QuantitySolver, Unconfirmed};
use stabcheck_verdict::{Budget, Counterexample, Ending, Task};

use crate::graph::StateGraph;
use crate::overrun;
use crate::quantities::with_quantities;

/// Whether a counterexample really violates the protocol's property at this position.
pub fn replay(
    instance: &Instance,
    task: &Task,
    property: usize,
    counterexample: &Counterexample,
    budget: &Budget,
) -> Result<(), Unconfirmed> {
    if counterexample.ending == Ending::Overrun {
        return overrun::confirm(instance, task, property, counterexample, budget);
    }
    let solver: QuantitySolver = |context, task, form, binding, configurations, test| {
        let mut graph = StateGraph::new(context, task);
        for configuration in configurations {
            graph.add(configuration.to_vec());
            graph.check_budget(0)?;
        }
        with_quantities(&mut graph, form, binding, |_, property_scope| test(property_scope))
    };
    stabcheck_semantics::replay(instance, task, property, counterexample, solver, budget)
}
