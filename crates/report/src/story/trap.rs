//! An end component, with the state that each fall of the coins leads to.

use std::collections::HashMap;

use dashu_ratio::RBig;
use stabcheck_lang::{Configuration, Fairness, Instance};
use stabcheck_semantics::{Interpreter, Outcome};
use stabcheck_verdict::{Move, Step, TrapState};

use super::scene::Scene;

/// A choice with more outcomes than this is not spelt out.
const OUTCOMES_OF_A_CHOICE: usize = 256;
/// Once this many outcomes have been listed in all, later choices are not spelt out either.
const OUTCOMES_IN_ALL: usize = 200_000;

/// The states, nearest to the run's end first.
pub(crate) struct Trap<'a> {
    pub states: Vec<State<'a>>,
    pub fairness: Fairness,
    /// Whether a lap must include a lapse to be a counterexample, as for `eventually always`.
    pub needs_lapse: bool,
}

pub(crate) struct State<'a> {
    pub saved: &'a TrapState,
    pub scene: Scene,
    pub choices: Vec<Choice<'a>>,
}

pub(crate) struct Choice<'a> {
    pub moves: &'a [Move],
    /// Empty if there are too many to list.
    pub outcomes: Vec<Transition>,
}

/// One way that the coins of a choice can fall, and where it leads.
#[derive(Clone)]
pub(crate) struct Transition {
    pub step: Step,
    pub probability: RBig,
    /// Absent only if the trap is not closed, which `replay` would refuse.
    pub next: Option<usize>,
    /// Whether the predicate of `eventually always` is false of it, or of the state before it.
    pub is_lapse: bool,
}

impl State<'_> {
    /// The outcomes of all its choices.
    pub fn outcomes(&self) -> impl Iterator<Item = &Transition> {
        self.choices.iter().flat_map(|choice| &choice.outcomes)
    }
}

impl<'a> Trap<'a> {
    pub fn explore(instance: &Instance, saved: &'a [TrapState], fairness: Fairness) -> Self {
        let interpreter = Interpreter::new(instance);
        let by_content: HashMap<_, _> =
            saved.iter().enumerate().map(|(i, state)| ((&state.configuration, &state.counters), i)).collect();
        let mut order = Order { numbers: vec![None; saved.len()], met: Vec::new() };
        let mut states = Vec::new();
        let mut left = OUTCOMES_IN_ALL;
        // A search starts anew at each state that the steps so far have not led to.
        for first in 0..saved.len() {
            order.number(first);
            while let Some(state) = order.met.get(states.len()).map(|&at| &saved[at]) {
                let mut choices = Vec::new();
                for moves in &state.choices {
                    let falls = falls(&interpreter, state, moves, &mut left);
                    let follow = |fall: Outcome| {
                        let next = by_content.get(&(&fall.configuration, &fall.counters)).map(|&at| order.number(at));
                        let moves = moves.iter().zip(fall.coins).map(|(made, coins)| Move { coins, ..made.clone() });
                        let step = Step { moves: moves.collect(), configuration: fall.configuration };
                        Transition { step, probability: fall.probability, next, is_lapse: false }
                    };
                    choices.push(Choice { moves, outcomes: falls.into_iter().map(follow).collect() });
                }
                let scene = Scene::of(instance, &interpreter, &state.configuration);
                states.push(State { saved: state, scene, choices });
            }
        }
        Self { states, fairness, needs_lapse: false }
    }

    /// Marks the lapses, given a configuration and a step from it.
    pub fn with_lapses(mut self, is_lapse: impl Fn(&Configuration, &Step) -> bool) -> Self {
        for State { saved, choices, .. } in &mut self.states {
            for outcome in choices.iter_mut().flat_map(|choice| &mut choice.outcomes) {
                outcome.is_lapse = is_lapse(&saved.configuration, &outcome.step);
            }
        }
        Self { needs_lapse: true, ..self }
    }

    /// The first lapse, with the number of the state before it.
    pub fn first_lapse(&self) -> Option<(usize, &Step)> {
        let mut states = self.states.iter().enumerate();
        states.find_map(|(position, state)| Some((position, &state.outcomes().find(|outcome| outcome.is_lapse)?.step)))
    }

    /// The steps round the trap, if neither the scheduler nor a coin ever has two ways to go.
    pub fn cycle(&self) -> Option<Vec<&Step>> {
        let only_step = |position: usize| {
            let [Choice { outcomes, .. }] = self.states[position].choices.as_slice() else { return None };
            let [only] = outcomes.as_slice() else { return None };
            (only.next == Some((position + 1) % self.states.len())).then_some(&only.step)
        };
        (0..self.states.len()).map(only_step).collect()
    }

    pub fn choices(&self) -> impl Iterator<Item = &Choice<'a>> {
        self.states.iter().flat_map(|state| &state.choices)
    }

    pub fn has_coins(&self) -> bool {
        self.choices().any(|choice| choice.outcomes.len() != 1)
    }
}

/// Numbers the saved states as they are first met.
struct Order {
    numbers: Vec<Option<usize>>,
    met: Vec<usize>,
}

impl Order {
    fn number(&mut self, state: usize) -> usize {
        *self.numbers[state].get_or_insert_with(|| {
            self.met.push(state);
            self.met.len() - 1
        })
    }
}

/// All the ways that a choice's coins can fall, or none if there are too many.
fn falls(interpreter: &Interpreter, state: &TrapState, moves: &[Move], left: &mut usize) -> Vec<Outcome> {
    let most = OUTCOMES_OF_A_CHOICE.min(*left);
    if most == 0 {
        return Vec::new();
    }
    let falls =
        interpreter.outcomes(&state.configuration, state.counters.as_ref(), moves, most + 1).unwrap_or_default();
    *left = left.saturating_sub(falls.len());
    if falls.len() > most { Vec::new() } else { falls }
}
