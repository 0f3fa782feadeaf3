//! The quantities `most`, `expected` and `chance`, for the worst scheduler.

mod accelerate;
mod chance;
mod eliminate;
mod equations;
mod expected;
mod factored;
mod longest;
mod number;
mod prove;
mod sweep;
mod wide;

use rayon::prelude::*;
use stabcheck_ground::{Cost, Extended, Goal, Quantity, Term};
use stabcheck_lang::Fairness;

pub use self::eliminate::too_large;
pub use self::factored::synchronous_times;
pub use self::longest::{INFINITE, longest_walk};
pub use self::number::enclose;
use crate::explicit::{Edge, Explored, Product, StepTerms};
use crate::halt::Halted;
use crate::liveness::{self, Missing};
use crate::set::Set;
use crate::space::Space;

#[derive(Clone, Copy, PartialEq)]
pub enum Accuracy {
    /// Intervals, of this relative width where floating point can prove it.
    Near(f64),
    /// For when floating point was not enough: intervals of about this relative width, or else fractions.
    Finer(f64),
    Exact,
}

/// A value for each of some states.
pub enum Values {
    /// With [`INFINITE`].
    Integers(Vec<u64>),
    /// The value is infinite if the lower end is. An infinite upper end only says that no bound is known.
    Intervals(Vec<(f64, f64)>),
    Fractions(Vec<Extended>),
}

impl Values {
    pub fn range(&self, state: usize) -> (Extended, Extended) {
        let exactly = |value: Extended| (value.clone(), value);
        let of_float = |value: f64| value.try_into().map_or(Extended::Infinite, Extended::Finite);
        match self {
            Self::Integers(values) if values[state] == INFINITE => exactly(Extended::Infinite),
            Self::Integers(values) => exactly(Extended::Finite(values[state].into())),
            Self::Intervals(values) => (of_float(values[state].0), of_float(values[state].1)),
            Self::Fractions(values) => exactly(values[state].clone()),
        }
    }
}

/// A stored graph that stops at a goal, with a cost on each edge.
pub struct Costed {
    pub explored: Explored,
    costs: Vec<u8>,
    cost: Cost,
    /// Whether it is known that no scheduler can miss the goal.
    certain: bool,
}

pub struct Solved {
    /// Of the sources in their order, and then perhaps of other states.
    pub values: Values,
    /// Kept for integers, which have a longest run.
    pub graph: Option<Costed>,
}

pub fn solve(space: &mut Space<'_>, quantity: Quantity, sources: &Set, accuracy: Accuracy) -> Result<Solved, Halted> {
    let certain = match quantity {
        Quantity::Expected(_, Goal::Configuration(goal)) if space.is_dense() => {
            let outside = space.view.system.terms.not(goal);
            let outside = space.select(outside)?;
            liveness::doomed(space, goal, &outside)?.is_empty()
        }
        _ => false,
    };
    let costed = Costed { certain, ..Costed::new(space, quantity.cost(), quantity.goal(), sources)? };
    let fairness = space.problem.task.fairness;
    let missing = match quantity {
        Quantity::Chance(_, steps) => {
            return Ok(Solved { values: chance::within(space, &costed, steps, accuracy)?, graph: None });
        }

        Quantity::Expected(..) if fairness == Fairness::Random || space.view.system.has_coins() => {
            return Ok(Solved { values: expected::total(space, costed, accuracy)?, graph: None });
        }
        Quantity::Most(..) => None,
        Quantity::Expected(..) if certain => None,
        Quantity::Expected(..) => Some(Missing::new(space, &costed.explored, fairness)?.states),
    };
    Ok(Solved {
        values: Values::Integers(longest::paths(&costed, fairness, missing, &space.budget)?),
        graph: Some(costed),
    })
}

impl Costed {
    fn new(space: &mut Space<'_>, cost: Cost, goal: Goal, sources: &Set) -> Result<Self, Halted> {
        let reached = space.select(if let Goal::Configuration(goal) = goal { goal } else { Term::FALSE })?;
        let product = Product { rounds: cost == Cost::Rounds, ..space.problem.product() };
        let mut explored = space.explore(product, sources, |position| reached.contains(position))?;
        let mut costs = match cost {
            Cost::Count(term) => on_edges(space, &explored, term)?.into_iter().map(u8::from).collect(),
            _ => fixed_costs(space, &explored, cost),
        };
        if let Goal::Step(term) = goal {
            // Such a step leads, at no cost, to one more state where everything stops.
            let (meets, sink) = (on_edges(space, &explored, term)?, explored.graph.states() as u32);
            for edge in (0..meets.len()).filter(|&edge| meets[edge]) {
                (explored.graph.targets[edge], costs[edge]) = (sink, 0);
            }
            explored.graph.end_state();
            explored.stopped.push(true);
        }
        Ok(Self { explored, costs, cost, certain: false })
    }
}

fn fixed_costs(space: &Space<'_>, explored: &Explored, cost: Cost) -> Vec<u8> {
    let (graph, labels) = (&explored.graph, space.machine().labels());
    let mut costs = vec![1; graph.targets.len()];
    for state in 0..graph.states() {
        match cost {
            Cost::Moves => {
                for step in graph.steps(state) {
                    costs[graph.edges(step)].fill(labels.moves(explored.labels[step]).count() as u8);
                }
            }
            Cost::Rounds if explored.extension.pending(explored.store.state(state)) != 0 => {
                costs[graph.all_edges(state)].fill(0)
            }
            _ => {}
        }
    }
    costs
}

fn on_edges(space: &Space<'_>, explored: &Explored, term: Term) -> Result<Vec<bool>, Halted> {
    const STATES_PER_TASK: usize = 512;
    let (graph, store, labels) = (&explored.graph, &explored.store, space.machine().labels());
    let (labels, terms) = (&*labels, StepTerms::new(&space.view.system, &space.codec, term));
    let task = |terms: &mut StepTerms<'_>, first: usize| {
        let mut edges = Vec::new();
        for state in first..graph.states().min(first + STATES_PER_TASK) {
            for step in graph.steps(state) {
                let (from, label) = (store.state(state), explored.labels[step]);
                edges.extend(graph.outcomes(step).map(|to| Edge { from, label, to: store.state(to) }));
            }
        }
        space
            .budget
            .check_cancelled()
            .map(|()| terms.holds(&edges, labels, &|_, _| unreachable!("quantities do not nest")))
    };
    let parts = (0..graph.states()).into_par_iter().step_by(STATES_PER_TASK).map_with(terms, task);
    Ok(parts.collect::<Result<Vec<_>, _>>()?.concat())
}
