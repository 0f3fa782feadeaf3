//! A shortest run to a deadlock or a fair end component, and a small one inside that.

use std::collections::{BTreeMap, VecDeque};

use stabcheck_lang::Fairness;
use stabcheck_verdict::{Budget, ResourceLimit};

use super::walk::{MAX_TRAP, Walk, WalkEnd, Witness, too_large};
use crate::base::interruption::Interruption;
use crate::explicit::Explored;
use crate::mdp::{Avoidance, FairMdp, SubMdp, bottom_components};
use crate::spaces::Context;

/// How many of the nearest states to try for the smallest trap.
const SEEDS: usize = 12;

/// The steps that the scheduler takes in each state.
type Strategy = BTreeMap<usize, Vec<usize>>;

pub fn lasso(
    context: &Context<'_>,
    explored: &Explored,
    avoidance: &Avoidance,
    sources: Vec<usize>,
) -> Result<Witness, Interruption> {
    const NO_TRAP: u32 = u32::MAX;
    let mdp = &explored.mdp;
    let graph = &explored.mdp.graph;
    let fairness = context.problem.task.fairness;
    let bottoms = if fairness.is_random() { bottom_components(graph, &context.budget)? } else { Vec::new() };
    let mut trap_of = vec![NO_TRAP; graph.states()];
    for (trap, states) in (0..).zip(avoidance.traps.iter().map(|trap| &trap.states).chain(&bottoms)) {
        states.iter().for_each(|&state| trap_of[state as usize] = trap);
    }
    let fair = FairMdp { mdp, fairness };
    // For `eventually always`, the run goes on to a state whose step in the trap is a lapse, and takes that step.
    let lapse_at = |state: usize| {
        let is_inside = |step: usize| {
            avoidance
                .traps
                .get(trap_of[state] as usize)
                .is_none_or(|trap| trap.steps.binary_search(&(step as u32)).is_ok())
        };
        avoidance.lapses.as_ref().map(|lapses| graph.steps(state).find(|&step| lapses[step] && is_inside(step)))
    };
    let strategy_from = |state: usize| match avoidance.traps.get(trap_of[state] as usize) {
        Some(trap) => small_trap(trap, &fair, state, lapse_at(state).flatten(), &context.budget),
        None => Ok(bottoms[trap_of[state] as usize]
            .iter()
            .map(|&state| (state as usize, graph.steps(state as usize).collect()))
            .collect()),
    };
    let mut strategy = None;
    let pick = |nearest: &[usize]| {
        nearest.iter().copied().find(|&state| mdp.is_deadlock(state)).unwrap_or_else(|| {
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
    let is_end = |state: usize| {
        avoidance.states[state]
            && (mdp.is_deadlock(state) || trap_of[state] != NO_TRAP && lapse_at(state) != Some(None))
    };
    let (source, path) = graph.shortest_path(sources, is_end, pick).expect("a violating source reaches an end");
    let walk = Walk::along(context, mdp, &explored.store, source, &path);
    let end = match strategy.transpose()? {
        None => WalkEnd::Deadlock,
        Some(strategy) if strategy.len() > MAX_TRAP => return Err(too_large()),
        Some(strategy) => {
            let choices = |steps: Vec<usize>| {
                steps.into_iter().map(|step| mdp.actions.choices(mdp.action_of_step[step])).collect()
            };
            WalkEnd::Livelock(
                strategy
                    .into_iter()
                    .map(|(state, steps)| (explored.store.state(state).to_vec(), choices(steps)))
                    .collect(),
            )
        }
    };
    Ok(Witness { walk, premise: 0, end })
}

/// A fair end component through one state of a maximal one. The scheduler heads back to that state
/// from everywhere, and makes a detour for each fairness constraint that it would otherwise break. It leaves that
/// state by the `first` step, if one is given.
fn small_trap(
    trap: &SubMdp,
    fair: &FairMdp<'_>,
    through: usize,
    first: Option<usize>,
    budget: &Budget,
) -> Result<Strategy, ResourceLimit> {
    let graph = &trap.graph;
    let home = trap.states.partition_point(|&state| (state as usize) < through);
    let predecessors = graph.predecessors();
    let mut distance = vec![u32::MAX; graph.states()];
    let mut queue = VecDeque::from([home]);
    distance[home] = 0;
    while let Some(state) = queue.pop_front() {
        for (_, source) in predecessors.steps_into(state) {
            if distance[source] == u32::MAX {
                distance[source] = distance[state] + 1;
                queue.push_back(source);
            }
        }
    }
    let mut strategy = Strategy::new();
    let mut pending = vec![home];
    let whole_state = |state: usize| trap.states[state] as usize;
    let whole_step = |step: usize| trap.steps[step] as usize;
    loop {
        budget.check_cancelled()?;
        while let Some(state) = pending.pop() {
            if !strategy.contains_key(&state) {
                let homeward = |&step: &usize| match first {
                    _ if state != home => graph.outcomes(step).any(|to| distance[to] < distance[state]),
                    Some(first) => whole_step(step) == first,
                    None => true,
                };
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
        let unmet = fair.unmet(strategy.keys().copied().map(whole_state), steps);
        if unmet == 0 {
            let whole =
                |(state, steps): (usize, Vec<usize>)| (whole_state(state), steps.into_iter().map(whole_step).collect());
            return Ok(strategy.into_iter().map(whole).collect());
        }
        let constraint = 1 << unmet.trailing_zeros();
        let satisfying = |state| graph.steps(state).find(|&step| fair.satisfied_by(whole_step(step)) & constraint != 0);
        // Under weak fairness it is enough to visit a state where the constraint is not enabled.
        let disables = |state| match fair.fairness {
            Fairness::Weak => fair.enabled(whole_state(state)) & constraint == 0,
            Fairness::Strong | Fairness::Unfair | Fairness::Bounded(_) | Fairness::Random => false,
        };
        let detour = graph.shortest_path(
            strategy.keys().copied().collect(),
            |state| satisfying(state).is_some() || disables(state),
            |nearest| nearest[0],
        );
        let (state, path) = detour.expect("the maximal end component is fair");
        // Only its first step, so that each state on the way gets a homeward step too.
        let step = path.first().map(|hop| hop.0).or_else(|| satisfying(state));
        let step = step.expect("an unmet constraint is not disabled anywhere in the strategy");
        strategy.entry(state).or_default().push(step);
        pending.extend(graph.outcomes(step));
    }
}
