//! Choosing one step: who moves, by which rule, and how the coins fall.

use dashu_ratio::RBig;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use stabcheck_decide::{Error, Result};
use stabcheck_lang::{Configuration, Instance, Scheduler};
use stabcheck_report::{Commentary, printable};
use stabcheck_semantics::execute::{Effect, apply};
use stabcheck_semantics::steps::{PossibleMove, PossibleMoves};
use stabcheck_verdict::{Move, Step};

use super::console::{Console, Input};
use crate::cli::terminal;

/// A question lists this many of its answers. The others can be given by number all the same.
const LISTED: usize = 40;

pub struct Dice(ChaCha8Rng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    /// From 0 to below 1.
    fn fraction(&mut self) -> f64 {
        f64::from(self.0.next_u32()) / (f64::from(u32::MAX) + 1.0)
    }

    fn below(&mut self, bound: usize) -> usize {
        (self.fraction() * bound as f64) as usize
    }

    /// There is at least one item, and their probabilities add up to 1.
    fn draw<'i, T>(&mut self, items: &'i [T], probability: fn(&T) -> &RBig) -> &'i T {
        let mut rest = self.fraction();
        for item in items {
            rest -= probability(item).to_f64().value();
            if rest < 0.0 {
                return item;
            }
        }
        &items[items.len() - 1]
    }
}

/// The moves that are possible in one configuration, under one scheduler.
pub struct Chooser<'a> {
    pub instance: &'a Instance,
    pub scheduler: Scheduler,
    pub before: &'a Configuration,
    pub possible: PossibleMoves,
}

impl Chooser<'_> {
    /// Nothing, if no node is enabled.
    pub fn random_step(&self, dice: &mut Dice) -> Option<Step> {
        let mut chosen = Vec::new();
        for node in self.random_movers(dice)? {
            let possible = dice.draw(&self.possible.by_node[node], |possible| &possible.choice_probability);
            chosen.push((possible, dice.draw(&possible.effects, |effect| &effect.probability)));
        }
        Some(self.step(&chosen))
    }

    fn random_movers(&self, dice: &mut Dice) -> Option<Vec<usize>> {
        let enabled = self.possible.enabled();
        let mut movers = vec![*enabled.get(dice.below(enabled.len()))?];
        for &node in &enabled {
            let joins = match self.scheduler {
                Scheduler::Central => false,
                Scheduler::Synchronous => true,
                Scheduler::Distributed => dice.below(2) == 0,
                Scheduler::LocallyCentral => {
                    dice.below(2) == 0 && !movers.iter().any(|&it| self.are_adjacent(it, node))
                }
            };
            if joins && node != movers[0] {
                movers.push(node);
            }
        }
        movers.sort_unstable();
        Some(movers)
    }

    fn are_adjacent(&self, one: usize, other: usize) -> bool {
        self.instance.edge(one, other).or(self.instance.edge(other, one)).is_some()
    }

    /// The nodes that the user has named, if the scheduler may move just those. With none named, it is the only set
    /// that may move.
    pub fn movers(&self, mut named: Vec<usize>) -> Result<Vec<usize>> {
        named.sort_unstable();
        named.dedup();
        let enabled = self.possible.enabled();
        let name = |node: usize| self.instance.network.name(node);
        let all = enabled.iter().map(|&node| name(node)).collect::<Vec<_>>().join(", ");
        let mut pairs = named.iter().flat_map(|&one| named.iter().map(move |&other| (one, other)));
        let refusal = if enabled.is_empty() {
            "no node is enabled".to_owned()
        } else if let Some(&idle) = named.iter().find(|node| !enabled.contains(node)) {
            format!("node {0} is not enabled; `why {0}` says why", name(idle))
        } else if named.is_empty() && (enabled.len() == 1 || self.scheduler == Scheduler::Synchronous) {
            return Ok(enabled);
        } else if named.is_empty() {
            format!("say which nodes move; these are enabled: {all}")
        } else if self.scheduler == Scheduler::Central && named.len() > 1 {
            "the central scheduler moves one node at a time".to_owned()
        } else if self.scheduler == Scheduler::Synchronous && named != enabled {
            format!("the synchronous scheduler moves every enabled node: {all}")
        } else if self.scheduler == Scheduler::LocallyCentral
            && let Some((one, other)) = pairs.find(|&(one, other)| self.are_adjacent(one, other))
        {
            format!(
                "the locally central scheduler never moves the neighbours {} and {} together",
                name(one),
                name(other)
            )
        } else {
            return Ok(named);
        };
        Err(Error::input(refusal))
    }

    /// Asks wherever a rule, a `choose` or a coin is open. An empty answer leaves that to chance.
    pub fn asked_step(
        &self,
        movers: &[usize],
        words: &Commentary,
        console: &mut Console,
        dice: &mut Dice,
    ) -> Result<Step> {
        let mut chosen = Vec::new();
        for &node in movers {
            let name = self.instance.network.name(node);
            let moves = &self.possible.by_node[node];
            let texts = moves.iter().map(|possible| words.choice(&possible.made)).collect();
            let possible = match ask(console, &format!("What does node {name} run?"), texts)? {
                Some(answer) => &moves[answer],
                None => dice.draw(moves, |possible| &possible.choice_probability),
            };
            let text =
                |effect: &Effect| format!("{} (p = {})", words.coins(&made(possible, effect)), effect.probability);
            let texts = possible.effects.iter().map(text).collect();
            let effect = match ask(console, &format!("How do the coins of node {name} fall?"), texts)? {
                Some(answer) => &possible.effects[answer],
                None => dice.draw(&possible.effects, |effect| &effect.probability),
            };
            chosen.push((possible, effect));
        }
        Ok(self.step(&chosen))
    }

    fn step(&self, chosen: &[(&PossibleMove, &Effect)]) -> Step {
        let effects: Vec<_> = chosen.iter().map(|(_, effect)| *effect).collect();
        let mut configuration = self.before.clone();
        apply(self.instance, &effects, &mut configuration);
        Step { moves: chosen.iter().map(|(possible, effect)| made(possible, effect)).collect(), configuration }
    }
}

fn made(possible: &PossibleMove, effect: &Effect) -> Move {
    Move { coins: effect.coins.clone(), ..possible.made.clone() }
}

/// The position of the answer that the user gives, by its number or by a part of it that no other has.
fn ask(console: &mut Console, question: &str, answers: Vec<String>) -> Result<Option<usize>> {
    if answers.len() == 1 {
        return Ok(Some(0));
    }
    let mut text = format!("{question}\n");
    for (position, answer) in answers.iter().enumerate().take(LISTED) {
        text += &format!("{:>5}) {answer}\n", position + 1);
    }
    if answers.len() > LISTED {
        text += &format!("       and so on, up to {}\n", answers.len());
    }
    terminal::print(&printable(&text))?;
    let Input::Line(given) = console.answer()? else {
        return Err(Error::input("there was no answer, so nothing moved"));
    };
    if given.is_empty() {
        return Ok(None);
    }
    let numbered = given.parse::<usize>().ok().filter(|number| (1..=answers.len()).contains(number));
    let exact = answers.iter().position(|answer| *answer == given);
    let partial: Vec<_> = (0..answers.len()).filter(|&position| answers[position].contains(&given)).collect();
    let only_partial = (partial.len() == 1 && given.parse::<usize>().is_err()).then(|| partial[0]);
    let unclear = || {
        Error::input(format!("`{given}` is not one of the answers, so nothing moved"))
            .note(format!("Give a number from 1 to {}, or an empty line to leave it to chance.", answers.len()))
    };
    numbered.map(|number| number - 1).or(exact).or(only_partial).map(Some).ok_or_else(unclear)
}
