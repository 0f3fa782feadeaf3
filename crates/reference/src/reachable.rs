//! The starts of an instance and all that they reach, which every question begins with.

use stabcheck_lang::model::{Cost, Expr};
use stabcheck_semantics::failure::Eval;
use stabcheck_semantics::property::PropertyScope;
use stabcheck_semantics::steps::admit;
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
        let starts = &graph.context.instance.protocol.starts;
        let uses_faults = asked.into_iter().any(Expr::uses_faults) || starts.iter().any(Expr::uses_faults);
        let space = Self::search(graph, uses_faults).map_err(|error| error.into_no_answer())?;
        if space.starts.is_empty() { Err(NoAnswer::NoStart) } else { Ok(space) }
    }

    fn search(graph: &mut StateGraph, uses_faults: bool) -> Eval<Self> {
        if uses_faults {
            graph.context.tabulate_faults()?;
        }
        let starts = graph.add_starts()?;
        let reach = Mdp::explore(graph, &starts, PropertyScope::default(), Until::Never, &Cost::Steps)?;
        let mut reachable: Vec<usize> = reach.states().map(|state| reach.configuration(state)).collect();
        reachable.sort_unstable();
        reachable.dedup();
        Ok(Self { starts, reach, reachable })
    }

    /// The reachable configurations that satisfy a predicate, ascending.
    pub fn satisfying(&self, graph: &StateGraph, property_scope: PropertyScope, predicate: &Expr) -> Eval<Vec<usize>> {
        let keep = |&number: &usize| {
            graph.holds_at(property_scope, number, predicate).map(|holds| holds.then_some(number)).transpose()
        };
        self.reachable.iter().filter_map(keep).collect()
    }

    pub fn statistics(&self) -> Statistics {
        Statistics { explored: self.reach.states().len() as u64, ..Statistics::default() }
    }
}
