//! The configurations met so far, and every step out of those that were expanded.

use std::ops::Range;

use dashu_ratio::RBig;
use stabcheck_lang::model::RuleId;
use stabcheck_lang::{Configuration, Fairness, Instance};
use stabcheck_verdict::{Move, Run, Step, Stopped, Task};

use crate::failure::Attempt;
use crate::scope::World;
use crate::starts::for_each_start;
use crate::steps::{Options, Plan, falls, moves_of, product};

/// Numbers its members in the order of their arrival.
pub(crate) type Numbered<T> = indexmap::IndexSet<T, hashbrown::DefaultHashBuilder>;

/// A choice of the scheduler together with one configuration that its coins can give.
#[derive(Clone, Copy)]
pub(crate) struct Transition {
    pub moves: u32,
    /// Under `random` fairness it includes the odds of the choice.
    pub probability: u32,
    pub target: u32,
}

#[derive(Clone)]
struct Expansion {
    enabled: usize,
    transitions: Range<usize>,
}

pub(crate) struct Graph<'a> {
    pub world: World<'a>,
    pub task: Task,
    pub configurations: Numbered<Configuration>,
    /// Those of one choice are adjacent.
    pub transitions: Vec<Transition>,
    pub probabilities: Numbered<RBig>,
    expansions: Vec<Option<Expansion>>,
    moves: Numbered<Vec<Move>>,
    enabled: Numbered<Vec<Vec<RuleId>>>,
}

/// With what the searches keep for it.
pub(crate) fn bytes_per_configuration(instance: &Instance) -> u128 {
    8 * instance.slots.len() as u128 + 256
}

impl<'a> Graph<'a> {
    pub fn new(world: World<'a>, task: &Task) -> Self {
        Self {
            world,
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

    pub fn add_starts(&mut self) -> Attempt<Vec<usize>> {
        let mut starts = Vec::new();
        for_each_start(self.world, |start| {
            starts.push(self.add(start.to_vec()));
            self.heed(0)
        })?;
        Ok(starts)
    }

    /// Whether the budget allows going on, with this many bytes beside the graph's own.
    pub fn heed(&self, beside: usize) -> Attempt<()> {
        if self.transitions.len().max(self.configurations.len()).max(beside >> 6) >= u32::MAX as usize / 2 {
            let limit = "the reference interpreter stores at most 2^31 steps: use the default engine";
            return Err(Stopped::Limit(limit.to_owned()).into());
        }
        let per_set = 128 * self.world.nodes();
        let rest = 24 * self.transitions.len() + per_set * (self.moves.len() + self.enabled.len()) + beside;
        let configurations = self.configurations.len() as u128 * bytes_per_configuration(self.world.instance);
        self.world.budget.afford(configurations + rest as u128)?;
        Ok(self.world.budget.spend(0)?)
    }

    /// The positions of a configuration's transitions, which are worked out on the first call.
    pub fn expand(&mut self, number: usize) -> Attempt<Range<usize>> {
        if self.expansions[number].is_none() {
            let before = self.configurations[number].clone();
            let options = Options::of(self.world, &before)?;
            let sets = options.sets(self.world, self.task.scheduler)?;
            let first = self.transitions.len();
            for choice in sets.iter().flat_map(|set| options.choices(set)) {
                let odds = match self.task.fairness {
                    Fairness::Random => product(choice.iter().map(|plan| &plan.odds)) / RBig::from(sets.len()),
                    _ => RBig::ONE,
                };
                self.add_choice(&before, &choice, &odds)?;
            }
            let enabled = self.enabled.insert_full(options.rules).0;
            self.expansions[number] = Some(Expansion { enabled, transitions: first..self.transitions.len() });
            self.world.budget.spend(1)?;
            self.heed(0)?;
        }
        Ok(self.expansion(number).transitions.clone())
    }

    fn add_choice(&mut self, before: &[i64], choice: &[&Plan], odds: &RBig) -> Attempt<()> {
        let moves = self.moves.insert_full(moves_of(choice)).0 as u32;
        for fall in falls(self.world.instance, before, choice) {
            let probability = product([odds, &fall.probability()].into_iter());
            let probability = self.probabilities.insert_full(probability).0 as u32;
            let target = self.add(fall.configuration) as u32;
            self.transitions.push(Transition { moves, probability, target });
            if self.transitions.len().is_multiple_of(64) {
                self.heed(0)?;
            }
        }
        Ok(())
    }

    /// Expands all that the configurations reach, whatever the bounds.
    pub fn close(&mut self) -> Attempt<()> {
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

    /// Writes out a path, with coins that give each of its steps.
    pub fn run(&self, start: usize, transitions: &[usize]) -> Attempt<Run> {
        let mut run = Run { start: self.configurations[start].clone(), steps: Vec::new() };
        self.heed(transitions.len() * bytes_per_configuration(self.world.instance) as usize)?;
        for &transition in transitions {
            self.world.budget.spend(0)?;
            let (mut moves, after) = (self.moves(transition).clone(), &self.configurations[self.target(transition)]);
            let options = Options::of(self.world, run.end())?;
            let choice: Vec<_> = moves.iter().filter_map(|made| options.plan(made)).collect();
            let fall = falls(self.world.instance, run.end(), &choice).find(|fall| fall.configuration == *after);
            let coins = fall.expect("some coins gave this transition").coins();
            moves.iter_mut().zip(coins).for_each(|(made, coins)| made.coins = coins);
            run.steps.push(Step { moves, configuration: after.clone() });
        }
        Ok(run)
    }
}
