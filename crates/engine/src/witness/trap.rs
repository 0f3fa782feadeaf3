//! A shortest run to a deadlock or a fair end component, and a small one inside that.

use std::collections::{BTreeMap, VecDeque};

use stabcheck_lang::Fairness;
use stabcheck_verdict::{Budget, Stopped};

use super::{Close, Hop, MAX_TRAP, Walk, Witness, too_large};
use crate::explicit::Explored;
use crate::graph::{Components, Fair, Part};
use crate::halt::Halted;
use crate::liveness::{self, Missing};
use crate::space::Space;

/// How many of the nearest states to try for the smallest trap.
const SEEDS: usize = 12;

/// The steps that the scheduler takes in each state.
type Strategy = BTreeMap<usize, Vec<usize>>;

pub fn lasso(
    space: &Space<'_>,
    explored: &Explored,
    missing: &Missing,
    sources: Vec<usize>,
) -> Result<Witness, Halted> {
    const NO_TRAP: u32 = u32::MAX;
    let (graph, fairness) = (&explored.graph, space.problem.task.fairness);
    let bottoms = if fairness == Fairness::Random { bottom_components(space, explored)? } else { Vec::new() };
    let mut trap_of = vec![NO_TRAP; graph.states()];
    for (trap, states) in (0..).zip(missing.traps.iter().map(|trap| &trap.states).chain(&bottoms)) {
        states.iter().for_each(|&state| trap_of[state as usize] = trap);
    }
    let fair = liveness::fair(space, explored, fairness);
    let strategy_from = |state: usize| match missing.traps.get(trap_of[state] as usize) {
        Some(trap) => small_trap(trap, &fair, state, &space.budget),
        None => Ok(bottoms[trap_of[state] as usize]
            .iter()
            .map(|&state| (state as usize, graph.steps(state as usize).collect()))
            .collect()),
    };
    let mut strategy = None;
    let pick = |nearest: &[usize]| {
        nearest.iter().copied().find(|&state| explored.is_terminal(state)).unwrap_or_else(|| {
            let tries = (SEEDS * 50_000 / graph.states()).clamp(1, SEEDS);
            let seeds =
                nearest.iter().step_by(nearest.len().div_ceil(tries)).map(|&state| (state, strategy_from(state)));
            let size = |strategy: &Strategy| strategy.values().map(Vec::len).sum::<usize>();
            let (state, smallest) =
                seeds.min_by_key(|seed| seed.1.as_ref().map_or(usize::MAX, size)).expect("some state is nearest");
            strategy = Some(smallest);
            state
        })
    };
    let is_end = |state| trap_of[state] != NO_TRAP || explored.is_terminal(state);
    let (source, path) = graph.shortest_path(sources, is_end, pick).expect("a violating source reaches an end");
    let hops =
        path.into_iter().map(|(step, to)| Hop::new(space, explored.labels[step], explored.store.state(to))).collect();
    let walk = Walk { start: explored.store.state(source)[..space.codec.words].to_vec(), hops };
    let close = match strategy.transpose()? {
        None => Close::Deadlock,
        Some(strategy) if strategy.len() > MAX_TRAP => return Err(too_large()),
        Some(strategy) => {
            let labels = space.machine().labels();
            let choices =
                |steps: Vec<usize>| steps.into_iter().map(|step| labels.choices(explored.labels[step])).collect();
            Close::Livelock(
                strategy
                    .into_iter()
                    .map(|(state, steps)| (explored.store.state(state).to_vec(), choices(steps)))
                    .collect(),
            )
        }
    };
    Ok(Witness { walk, premise: 0, close })
}

/// The components that have steps, none of which leaves.
fn bottom_components(space: &Space<'_>, explored: &Explored) -> Result<Vec<Vec<u32>>, Halted> {
    let (graph, components) = (&explored.graph, Components::new(&explored.graph, &space.budget)?);
    let stays = |&state: &u32| {
        let targets = &graph.targets[graph.all_edges(state as usize)];
        !targets.is_empty()
            && targets.iter().all(|&to| components.of_state[to as usize] == components.of_state[state as usize])
    };
    Ok(components.iter().filter(|members| members.iter().all(stays)).map(<[u32]>::to_vec).collect())
}

/// A fair end component through one state of a maximal one. The scheduler heads back to that state
/// from everywhere, and makes a detour for each duty that it would otherwise neglect.
fn small_trap(trap: &Part, fair: &Fair<'_>, through: usize, budget: &Budget) -> Result<Strategy, Stopped> {
    let (graph, home) = (&trap.graph, trap.states.partition_point(|&state| (state as usize) < through));
    let (backwards, mut distance, mut queue) =
        (graph.backwards(), vec![u32::MAX; graph.states()], VecDeque::from([home]));
    distance[home] = 0;
    while let Some(state) = queue.pop_front() {
        for (_, source) in backwards.steps_into(state) {
            if distance[source] == u32::MAX {
                distance[source] = distance[state] + 1;
                queue.push_back(source);
            }
        }
    }
    let (mut strategy, mut pending) = (Strategy::new(), vec![home]);
    let (whole_state, whole_step) =
        (|state: usize| trap.states[state] as usize, |step: usize| trap.steps[step] as usize);
    loop {
        budget.check_cancelled()?;
        while let Some(state) = pending.pop() {
            if !strategy.contains_key(&state) {
                let homeward =
                    |&step: &usize| state == home || graph.outcomes(step).any(|to| distance[to] < distance[state]);
                let is_new = |to: &usize| *to != state && !strategy.contains_key(to);
                let price =
                    |&step: &usize| graph.outcomes(step).filter(is_new).map(|to| u64::from(distance[to])).sum::<u64>();
                let step =
                    graph.steps(state).filter(homeward).min_by_key(price).expect("the trap is strongly connected");
                strategy.insert(state, vec![step]);
                pending.extend(graph.outcomes(step));
            }
        }
        let steps = strategy.values().flatten().copied().map(whole_step);
        let neglected = fair.neglected(strategy.keys().copied().map(whole_state), steps);
        if neglected == 0 {
            let whole =
                |(state, steps): (usize, Vec<usize>)| (whole_state(state), steps.into_iter().map(whole_step).collect());
            return Ok(strategy.into_iter().map(whole).collect());
        }
        let duty = 1 << neglected.trailing_zeros();
        let serving = |state| graph.steps(state).find(|&step| fair.served(whole_step(step)) & duty != 0);
        let lifts = |state| fair.fairness == Fairness::Weak && fair.owed(whole_state(state)) & duty == 0;
        let detour = graph.shortest_path(
            strategy.keys().copied().collect(),
            |state| serving(state).is_some() || lifts(state),
            |nearest| nearest[0],
        );
        let (state, path) = detour.expect("the maximal end component is fair");
        // Only its first step, so that each state on the way gets a homeward step too.
        let step = path.first().map(|hop| hop.0).or_else(|| serving(state));
        let step = step.expect("a duty that is lifted in the trap is not neglected");
        strategy.entry(state).or_default().push(step);
        pending.extend(graph.outcomes(step));
    }
}
