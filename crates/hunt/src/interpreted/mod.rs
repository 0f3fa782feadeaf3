//! Runs with the interpreter, where the terms would be too many or cannot say what is asked.
//!
//! `tracker` evaluates again only what has read a changed slot, and `tally` keeps an aggregate over all nodes.

mod tally;
mod tracker;

use stabcheck_lang::Configuration;
use stabcheck_lang::model::RuleId;
use stabcheck_semantics::execute::{Effect, execute};
use stabcheck_semantics::failure::Eval;
use stabcheck_semantics::property::PropertyScope;
use stabcheck_semantics::scope::Context;
use stabcheck_semantics::steps::{alternatives, layers};
use stabcheck_verdict::Move;

use self::tracker::Tracker;
use crate::dice::Dice;
use crate::walker::{Answer, Walker};
use crate::watch::{Signal, Watch};

pub(crate) struct Interpreted<'a> {
    context: Context<'a>,
    watch: &'a Watch,
    tracker: Tracker<'a>,
    touched: Vec<usize>,
    last_moves: Vec<Move>,
    stepped_safely: bool,
}

impl<'a> Interpreted<'a> {
    /// It must be restarted before anything else.
    pub fn new(context: Context<'a>, watch: &'a Watch) -> Self {
        let tracker = Tracker::new(context, Signal::ALL.map(|signal| watch.of(signal)));
        Self { context, watch, tracker, touched: Vec::new(), last_moves: Vec::new(), stepped_safely: true }
    }

    fn draw_move(&self, node: usize, dice: &mut Dice) -> Eval<(Move, Effect)> {
        let instance = self.context.instance;
        let enabled = &self.tracker.rules[node];
        let rules = if enabled.iter().any(|&rule| instance.protocol.is_read(rule)) {
            dice.pick(&alternatives(instance, enabled)).clone()
        } else {
            layers(instance, enabled).into_iter().map(|layer| *dice.pick(layer)).collect()
        };
        let effect = execute(self.context, &self.tracker.configuration, node, &rules, &mut |items| {
            dice.weighted(items.iter().map(|(_, probability)| probability.to_f64().value()))
        })?;
        Ok((Move { node, rules, chosen: effect.chosen.clone(), coins: effect.coins.clone() }, effect))
    }
}

impl Walker for Interpreted<'_> {
    fn restart(&mut self, start: &[i64]) -> Answer<()> {
        self.stepped_safely = true;
        self.touched = self.tracker.restart(start)?;
        Ok(())
    }

    fn step_at_random(&mut self, movers: &[usize], dice: &mut Dice) -> Answer<()> {
        self.context.budget.check_cancelled()?;
        self.last_moves.clear();
        let mut effects = Vec::new();
        for &node in movers {
            let (made, effect) = self.draw_move(node, dice)?;
            self.last_moves.push(made);
            effects.push(effect);
        }
        let before = self.watch.steps.as_ref().map(|steps| (steps, self.configuration()));
        self.touched = self.tracker.apply(&effects)?;
        if let Some((steps, before)) = before {
            let moves = self.last_moves();
            let step = (&moves[..], &self.tracker.configuration[..]);
            self.stepped_safely = PropertyScope::default().holds(self.context, &before, Some(step), steps)?;
        }
        Ok(())
    }

    fn configuration(&self) -> Configuration {
        self.tracker.configuration.clone()
    }

    fn holds(&mut self, signal: Signal) -> Answer<bool> {
        Ok(self.tracker.holds(self.watch.of(signal))?)
    }

    fn stepped_safely(&self) -> bool {
        self.stepped_safely
    }

    fn is_enabled(&self, node: usize) -> bool {
        !self.tracker.rules[node].is_empty()
    }

    fn can_run(&self, node: usize, test: impl Fn(&[RuleId]) -> bool) -> bool {
        alternatives(self.context.instance, &self.tracker.rules[node]).iter().any(|rules| test(rules))
    }

    fn touched(&self) -> &[usize] {
        &self.touched
    }

    fn ran(&self, mover: usize) -> &[RuleId] {
        &self.last_moves[mover].rules
    }

    fn last_moves(&mut self) -> Vec<Move> {
        let mut moves = self.last_moves.clone();
        moves.sort_unstable_by_key(|made| made.node);
        moves
    }
}
