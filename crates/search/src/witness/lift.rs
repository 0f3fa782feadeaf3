//! Replays a reduced system's witness on the plain system, where each of its steps exists with the same choices.

use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashMap;
use stabcheck_ground::Term;
use stabcheck_lang::model::LocalId;
use stabcheck_verdict::{Counterexample, Ending, Move, Pick, Run, Step, TrapState};

use super::walk::{Choices, MAX_TRAP, Walk, WalkEnd, Witness};
use crate::explicit::{Extension, SuccessorGenerator};
use crate::mdp::{Components, SparseMdp};
use crate::spaces::Context;
use crate::system::eval::Evaluator;

/// `None` if it is too large in plain configurations, beside the instance's earlier counterexamples.
pub fn counterexample(context: &Context<'_>, binding: &[(LocalId, i64)], witness: &Witness) -> Option<Counterexample> {
    let mut lifter = Lifter::new(context)?;
    let (mut run, end) = lifter.run(&witness.walk, witness.premise)?;
    let ending = match &witness.end {
        WalkEnd::Configuration => Ending::Configuration,
        WalkEnd::Step => Ending::Step,
        WalkEnd::Deadlock => Ending::Deadlock,
        WalkEnd::Livelock(strategy) => Ending::Livelock(lifter.trap(strategy, end, &mut run)?),
    };
    let binding = binding.iter().map(|&(local, value)| Pick { local, value }).collect();
    context.problem.counterexample_bytes.store(lifter.bytes as u64, Relaxed);
    Some(Counterexample { binding, run, premise: witness.premise, ending })
}

pub fn run(context: &Context<'_>, walk: &Walk) -> Option<Run> {
    Some(Lifter::new(context)?.run(walk, 0)?.0)
}

/// About what a move takes with its small lists.
const MOVE_BYTES: u128 = 160;
/// About what a state of a trap takes in the strategy, and in the tables that find its component.
const TRAP_STATE_BYTES: u128 = 400;

/// About what a step takes, with the step of the walk that it comes from.
fn step_bytes(context: &Context<'_>, moves: usize) -> u128 {
    192 + 8 * context.problem.instance.slots.len() as u128 + moves as u128 * MOVE_BYTES
}

struct Lifter<'a> {
    context: &'a Context<'a>,
    generator: SuccessorGenerator,
    extension: Extension,
    /// Of the values that `choose` and the coins give.
    picks: Evaluator,
    /// Of what it has written out, and of the earlier counterexamples.
    bytes: u128,
}

impl<'a> Lifter<'a> {
    fn new(context: &'a Context<'a>) -> Option<Self> {
        let problem = context.problem;
        let generator = SuccessorGenerator::new(&problem.plain, problem.task.scheduler, &context.budget);
        let choices = problem.ground.nodes.iter().flat_map(|node| &node.choices);
        let picks =
            choices.flat_map(|choice| choice.outcomes.iter().flat_map(|outcome| &outcome.coins).chain(&choice.chosen));
        let picks = Evaluator::new(&problem.plain, &picks.map(|pick| pick.1).collect::<Vec<_>>());
        let bytes = problem.counterexample_bytes.load(Relaxed).into();
        Some(Self { context, bytes, extension: generator.extension(problem.product()).ok()?, generator, picks })
    }

    /// The reduced state, with the same counters.
    fn project(&self, state: &[u64]) -> Vec<u64> {
        let mut projected = self.context.codec.pack(&self.context.reduced.project(&self.generator.codec.unpack(state)));
        projected.extend(&state[self.generator.codec.words..]);
        projected
    }

    fn configuration(&self, state: &[u64]) -> Vec<i64> {
        self.context.problem.configuration(&self.generator.codec.unpack(state))
    }

    /// With the coins of these outcomes, if there are any.
    fn moves(&mut self, state: &[u64], choices: &Choices, outcomes: &[usize]) -> Vec<Move> {
        self.picks.run_on(|digit| self.generator.codec.fields[digit].get(state));
        let picks = |picks: &[(LocalId, Term)]| {
            picks.iter().map(|&(local, term)| Pick { local, value: self.picks.value(term, 0) }).collect()
        };
        let one = |(place, &(node, choice)): (usize, &(usize, usize))| {
            let choice = &self.context.problem.ground.nodes[node].choices[choice];
            let coins = outcomes.get(place).map_or_else(Vec::new, |&outcome| picks(&choice.outcomes[outcome].coins));
            Move { node, rules: choice.rules.clone(), chosen: picks(&choice.chosen), coins }
        };
        choices.iter().enumerate().map(one).collect()
    }

    /// Takes a step to the first of its outcomes that is wanted.
    fn step(
        &mut self,
        state: &mut Vec<u64>,
        choices: &Choices,
        wanted: impl Fn(&Self, &[u64]) -> bool,
    ) -> Option<Step> {
        let (next, outcomes) =
            self.generator.follow(&self.extension, state, choices)?.into_iter().find(|(to, _)| wanted(self, to))?;
        let moves = self.moves(state, choices, &outcomes);
        *state = next;
        Some(Step { moves, configuration: self.configuration(state) })
    }

    /// The run, and its last state.
    fn run(&mut self, walk: &Walk, premise: usize) -> Option<(Run, Vec<u64>)> {
        let mut state = self.generator.codec.pack(&self.context.reduced.lift(&self.context.codec.unpack(&walk.start)));
        state.resize(self.extension.words(), 0);
        let mut run = Run { start: self.configuration(&state), steps: Vec::new() };
        for hop in &walk.hops {
            self.bytes += step_bytes(self.context, hop.choices.len());
            self.context.budget.afford(self.bytes).and_then(|()| self.context.budget.spend(1)).ok()?;
            run.steps.push(self.step(&mut state, &hop.choices, |lifter, to| lifter.project(to).starts_with(&hop.to))?);
            if run.steps.len() == premise {
                state[self.generator.codec.words..].fill(0);
            }
        }
        Some((run, state))
    }

    /// Follows the strategy from the run's end. Digits that the reduced system lacks may take a while to
    /// settle, so the run is extended into a bottom component of what that reaches.
    fn trap(
        &mut self,
        strategy: &HashMap<Vec<u64>, Vec<Choices>>,
        end: Vec<u64>,
        run: &mut Run,
    ) -> Option<Vec<TrapState>> {
        let mut ids = HashMap::<_, _>::from([(end.clone(), 0)]);
        let mut states = vec![end];
        let mut graph = SparseMdp::default();
        let mut choices_of_step = Vec::new();
        let before = self.bytes;
        while let Some(state) = states.get(graph.states()).cloned() {
            for choices in strategy.get(&self.project(&state))? {
                let id = |(to, _): (Vec<u64>, _)| {
                    *ids.entry(to).or_insert_with_key(|to| {
                        states.push(to.clone());
                        states.len() as u32 - 1
                    })
                };
                graph.push_step(self.generator.follow(&self.extension, &state, choices)?.into_iter().map(id));
                choices_of_step.push(choices);
            }
            graph.end_state();
            self.bytes = before
                + states.len() as u128 * (step_bytes(self.context, 0) + TRAP_STATE_BYTES)
                + choices_of_step.len() as u128 * MOVE_BYTES;
            self.context.budget.afford(self.bytes).and_then(|()| self.context.budget.spend(1)).ok()?;
            if states.len() > MAX_TRAP {
                return None;
            }
        }
        let components = Components::new(&graph, &self.context.budget).ok()?;
        let mut members: Vec<_> = components.members(0).iter().map(|&id| id as usize).collect();
        members.sort_unstable();
        let entry = if run.steps.is_empty() && self.context.problem.ground.starts.is_none() {
            // Any configuration is a start, and the reduced system cannot tell this one from the first.
            let entry = *members.iter().find(|&&id| self.project(&states[id]) == self.project(&states[0]))?;
            run.start = self.configuration(&states[entry]);
            entry
        } else {
            let (_, path) = graph.shortest_path(vec![0], |id| components.of_state[id] == 0, |nearest| nearest[0])?;
            let mut state = states[0].clone();
            for &(step, to) in &path {
                run.steps.push(self.step(&mut state, choices_of_step[step], |_, next| next == states[to])?);
            }
            path.last().map_or(0, |hop| hop.1)
        };
        let before = members.partition_point(|&id| id < entry);
        members.rotate_left(before);
        let trap_state = |id: usize| TrapState {
            configuration: self.configuration(&states[id]),
            counters: self.extension.counters(&states[id]),
            choices: graph.steps(id).map(|step| self.moves(&states[id], choices_of_step[step], &[])).collect(),
        };
        Some(members.into_iter().map(trap_state).collect())
    }
}
