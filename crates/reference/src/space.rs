//! The starts of an instance and all that they reach, which every question begins with.

use stabcheck_lang::Scheduler;
use stabcheck_lang::model::{Cost, Expr, ExprKind};
use stabcheck_verdict::{Halt, Statistics, Stopped, Task};

use crate::failure::Attempt;
use crate::graph::Graph;
use crate::judge::Judge;
use crate::process::{Process, Until};
use crate::scope::World;

pub(crate) struct Space {
    pub starts: Vec<usize>,
    /// By the steps that the fairness allows.
    pub reach: Process,
    pub reachable: Vec<usize>,
}

/// Simultaneous writes to one variable would have no meaning.
pub(crate) fn admit(world: World, task: &Task) -> Result<(), Stopped> {
    if world.instance.protocol.has_shared_variable() && task.scheduler != Scheduler::Central {
        return Err(Stopped::Limit("a `shared var` needs the central scheduler: use `--scheduler central`".to_owned()));
    }
    Ok(())
}

impl Space {
    /// `asked` are the predicates that the question will evaluate.
    pub fn explore<'a>(graph: &mut Graph, asked: impl IntoIterator<Item = &'a Expr>) -> Result<Self, Halt> {
        admit(graph.world, &graph.task)?;
        let uses_faults = |predicate: &Expr| predicate.contains(&mut |part| matches!(&part.kind, ExprKind::Faults));
        let uses_faults =
            asked.into_iter().any(uses_faults) || graph.world.instance.protocol.starts.iter().any(uses_faults);
        let space = Self::search(graph, uses_faults).map_err(|trouble| trouble.into_halt())?;
        if space.starts.is_empty() { Err(Halt::NoStart) } else { Ok(space) }
    }

    fn search(graph: &mut Graph, uses_faults: bool) -> Attempt<Self> {
        if let Some(faults) = graph.world.faults.filter(|_| uses_faults) {
            faults.tabulate(graph.world)?;
        }
        let starts = graph.add_starts()?;
        let reach = Process::explore(graph, &starts, Judge::default(), Until::Never, &Cost::Steps)?;
        let mut reachable: Vec<usize> = reach.states().map(|state| reach.configuration(state)).collect();
        reachable.sort_unstable();
        reachable.dedup();
        Ok(Self { starts, reach, reachable })
    }

    /// The reachable configurations that satisfy a predicate, ascending.
    pub fn satisfying(&self, graph: &Graph, judge: Judge, predicate: &Expr) -> Attempt<Vec<usize>> {
        let keep =
            |&number: &usize| judge.at(graph, number, predicate).map(|holds| holds.then_some(number)).transpose();
        self.reachable.iter().filter_map(keep).collect()
    }

    pub fn statistics(&self) -> Statistics {
        Statistics { explored: self.reach.states().len() as u64, ..Statistics::default() }
    }
}
