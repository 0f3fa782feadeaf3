//! The starts of an instance and all that they reach, which every question begins with.

use stabcheck_lang::Protocol;
use stabcheck_lang::model::{Cost, Expr};
use stabcheck_semantics::failure::Eval;
use stabcheck_semantics::odometer::any_values;
use stabcheck_semantics::property::PropertyScope;
use stabcheck_semantics::steps::{PossibleMoves, admit};
use stabcheck_verdict::{NoAnswer, Statistics};

use crate::graph::StateGraph;
use crate::mdp::{Mdp, Until};

pub(crate) struct Reachable {
    pub starts: Vec<usize>,
    /// The states that the starts reach, by the steps that the fairness allows.
    pub reach: Mdp,
    pub reachable: Vec<usize>,
}

impl Reachable {
    /// `asked` are the predicates that the question will evaluate.
    pub fn explore<'a>(graph: &mut StateGraph, asked: impl IntoIterator<Item = &'a Expr>) -> Result<Self, NoAnswer> {
        admit(graph.context, &graph.task)?;
        let asked = Vec::from_iter(asked);
        let context = graph.context;
        let Protocol { starts, legitimate, .. } = &*context.instance.protocol;
        let uses_faults = asked.iter().copied().chain(starts).any(Expr::uses_faults);
        if starts.iter().chain(legitimate.iter().filter(|_| uses_faults)).any(Expr::uses_stable) {
            // That is a question about the steps from every configuration.
            let slots = Vec::from_iter(0..context.instance.slots.len());
            let mut configuration = vec![0; slots.len()];
            any_values(context.instance, &mut configuration, &slots, |any| {
                PossibleMoves::of(context, any).map(|_| false)
            })?;
        }
        if uses_faults {
            context.tabulate_faults()?;
        }
        let starts = graph.add_starts()?;
        let reach = Mdp::explore(graph, &starts, PropertyScope::default(), Until::Never, &Cost::Steps)?;
        if asked.into_iter().any(Expr::uses_stable) {
            // It also follows the steps that `bounded:K` does not allow.
            graph.close()?;
        }
        let mut reachable: Vec<usize> = reach.states().map(|state| reach.configuration(state)).collect();
        reachable.sort_unstable();
        reachable.dedup();
        if starts.is_empty() { Err(NoAnswer::NoStart) } else { Ok(Self { starts, reach, reachable }) }
    }

    /// The reachable configurations that satisfy a predicate, ascending.
    pub fn satisfying(&self, graph: &StateGraph, property_scope: PropertyScope, predicate: &Expr) -> Eval<Vec<usize>> {
        let mut satisfying = Vec::new();
        for &configuration in &self.reachable {
            if graph.holds_at(property_scope, configuration, predicate)? {
                satisfying.push(configuration);
            }
        }
        Ok(satisfying)
    }

    pub fn statistics(&self) -> Statistics {
        Statistics { explored: self.reach.states().len() as u64, ..Statistics::default() }
    }
}
