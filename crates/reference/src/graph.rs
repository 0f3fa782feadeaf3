//! The configurations met so far, and every step out of those that were expanded.

use std::ops::Range;

use dashu_ratio::RBig;
use stabcheck_lang::Configuration;
use stabcheck_lang::model::{Expr, RuleId};
use stabcheck_semantics::failure::Eval;
use stabcheck_semantics::property::PropertyScope;
use stabcheck_semantics::scope::Context;
use stabcheck_semantics::steps::{PossibleMove, PossibleMoves, moves_of, product, successors};
use stabcheck_verdict::{Move, ReferenceLimit, ResourceLimit, Run, Step, Task};

use crate::starts::{bytes_per_configuration, for_each_start};

/// Numbers are kept in 32 bits, of which one is left for what is added between two looks at the budget.
const MAX_STORED: usize = 1 << 31;
/// The least that a state or a branch of an MDP takes.
const LEAST_BYTES_IN_AN_MDP: usize = 64;
/// A list may be twice as long as its contents.
const BYTES_FOR_A_TRANSITION: usize = 2 * size_of::<Transition>();
/// What one node adds to a stored set of moves, or of enabled rules.
const BYTES_FOR_A_NODE: usize = 128;
const TRANSITIONS_BETWEEN_CHECKS: usize = 64;

/// Numbers its members in the order of their arrival.
pub(crate) type Numbered<T> = indexmap::IndexSet<T, hashbrown::DefaultHashBuilder>;

/// A choice of the scheduler together with one configuration that its coins can give.
#[derive(Clone, Copy)]
pub(crate) struct Transition {
    pub moves: u32,
    /// Under `random` fairness it includes the probability of the choice.
    pub probability: u32,
    pub target: u32,
}

#[derive(Clone)]
struct Expansion {
    enabled: usize,
    transitions: Range<usize>,
}

pub(crate) struct StateGraph<'a> {
    pub context: Context<'a>,
    pub task: Task,
    pub configurations: Numbered<Configuration>,
    /// The transitions of one choice are adjacent.
    pub transitions: Vec<Transition>,
    pub probabilities: Numbered<RBig>,
    expansions: Vec<Option<Expansion>>,
    moves: Numbered<Vec<Move>>,
    enabled: Numbered<Vec<Vec<RuleId>>>,
}

impl<'a> StateGraph<'a> {
    pub fn new(context: Context<'a>, task: &Task) -> Self {
        Self {
            context,
            task: *task,
            configurations: Numbered::default(),
            transitions: Vec::new(),
            probabilities: Numbered::default(),
            expansions: Vec::new(),
            moves: Numbered::default(),
            enabled: Numbered::default(),
        }
    }

    pub fn add(&mut self, configuration: Configuration) -> usize {
        let number = self.configurations.insert_full(configuration).0;
        self.expansions.resize(self.configurations.len(), None);
        number
    }

    pub fn add_starts(&mut self) -> Eval<Vec<usize>> {
        let mut starts = Vec::new();
        for_each_start(self.context, |start| {
            starts.push(self.add(start.to_vec()));
            self.check_budget(0)
        })?;
        Ok(starts)
    }

    /// Whether the budget allows going on, with this many bytes beside the graph's own.
    pub fn check_budget(&self, beside: usize) -> Eval<()> {
        let stored = self.transitions.len().max(self.configurations.len()).max(beside / LEAST_BYTES_IN_AN_MDP);
        if stored >= MAX_STORED {
            return Err(ResourceLimit::from(ReferenceLimit::TooManySteps).into());
        }
        let sets = BYTES_FOR_A_NODE * self.context.nodes() * (self.moves.len() + self.enabled.len());
        let rest = BYTES_FOR_A_TRANSITION * self.transitions.len() + sets + beside;
        let configurations = self.configurations.len() as u128 * bytes_per_configuration(self.context.instance);
        self.context.budget.afford(configurations + rest as u128)?;
        Ok(self.context.budget.check_cancelled()?)
    }

    /// The positions of a configuration's transitions, which are worked out on the first call.
    pub fn expand(&mut self, number: usize) -> Eval<Range<usize>> {
        if self.expansions[number].is_none() {
            let before = self.configurations[number].clone();
            let possible = PossibleMoves::of(self.context, &before)?;
            let sets = possible.sets(self.context, self.task.scheduler)?;
            let first = self.transitions.len();
            for choice in sets.iter().flat_map(|set| possible.choices(set)) {
                let choice_probability = if self.task.fairness.is_random() {
                    product(choice.iter().map(|candidate| &candidate.choice_probability)) / RBig::from(sets.len())
                } else {
                    RBig::ONE
                };
                self.add_choice(&before, &choice, &choice_probability)?;
            }
            let enabled = self.enabled.insert_full(possible.rules).0;
            self.expansions[number] = Some(Expansion { enabled, transitions: first..self.transitions.len() });
            self.context.budget.spend(1)?;
            self.check_budget(0)?;
        }
        Ok(self.expansion(number).transitions.clone())
    }

    fn add_choice(&mut self, before: &[i64], choice: &[&PossibleMove], choice_probability: &RBig) -> Eval<()> {
        let moves = self.moves.insert_full(moves_of(choice)).0 as u32;
        for successor in successors(self.context.instance, before, choice) {
            let probability = product([choice_probability, &successor.probability()].into_iter());
            let probability = self.probabilities.insert_full(probability).0 as u32;
            let target = self.add(successor.configuration) as u32;
            self.transitions.push(Transition { moves, probability, target });
            if self.transitions.len().is_multiple_of(TRANSITIONS_BETWEEN_CHECKS) {
                self.check_budget(0)?;
            }
        }
        Ok(())
    }

    /// Expands all that the configurations reach, whatever the bounds.
    pub fn close(&mut self) -> Eval<()> {
        let mut next = 0;
        while next < self.configurations.len() {
            self.expand(next)?;
            next += 1;
        }
        Ok(())
    }

    fn expansion(&self, number: usize) -> &Expansion {
        self.expansions[number].as_ref().expect("the configuration was expanded")
    }

    /// Each node's enabled rules, in an expanded configuration.
    pub fn enabled(&self, number: usize) -> &[Vec<RuleId>] {
        &self.enabled[self.expansion(number).enabled]
    }

    pub fn moves(&self, transition: usize) -> &Vec<Move> {
        &self.moves[self.transitions[transition].moves as usize]
    }

    pub fn target(&self, transition: usize) -> usize {
        self.transitions[transition].target as usize
    }

    pub fn holds_at(&self, property_scope: PropertyScope, configuration: usize, predicate: &Expr) -> Eval<bool> {
        self.context.budget.check_cancelled()?;
        property_scope.holds(self.context, &self.configurations[configuration], None, predicate)
    }

    /// A step predicate, on a transition out of the configuration `before`.
    pub fn holds_over(
        &self,
        property_scope: PropertyScope,
        before: usize,
        transition: usize,
        predicate: &Expr,
    ) -> Eval<bool> {
        let step = (self.moves(transition).as_slice(), self.configurations[self.target(transition)].as_slice());
        property_scope.holds(self.context, &self.configurations[before], Some(step), predicate)
    }

    /// Writes out a path, with coins that give each of its steps.
    pub fn run(&self, start: usize, transitions: &[usize]) -> Eval<Run> {
        let mut run = Run { start: self.configurations[start].clone(), steps: Vec::new() };
        self.check_budget(transitions.len() * bytes_per_configuration(self.context.instance) as usize)?;
        for &transition in transitions {
            self.context.budget.check_cancelled()?;
            let mut moves = self.moves(transition).clone();
            let after = &self.configurations[self.target(transition)];
            let possible = PossibleMoves::of(self.context, run.end())?;
            let choice: Vec<_> = moves.iter().filter_map(|made| possible.matching(made)).collect();
            let successor = successors(self.context.instance, run.end(), &choice)
                .find(|successor| successor.configuration == *after);
            let coins = successor.expect("some coins gave this transition").coins();
            for (made, coins) in moves.iter_mut().zip(coins) {
                made.coins = coins;
            }
            run.steps.push(Step { moves, configuration: after.clone() });
        }
        Ok(run)
    }
}
