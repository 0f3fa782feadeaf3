//! One configuration of a program, and the steps from it.

use stabcheck_ground::{Op, Term};
use stabcheck_lang::Configuration;
use stabcheck_lang::instance::Domain;
use stabcheck_lang::model::{LocalId, RuleId};
use stabcheck_sat::system::Selection;
use stabcheck_sat::terms::value;
use stabcheck_verdict::{Budget, Move, NoAnswer, Pick};

use super::gates::Gates;
use super::program::Compiled;
use super::views::{View, Views, Way, Write};
use crate::dice::{Dice, mix};
use crate::walker::{Answer, Walker};
use crate::watch::Signal;

/// The views are forgotten once they take this many bytes, or their share of the budget.
const MOST_BYTES_IN_VIEWS: u64 = 64 << 20;
/// About the nanoseconds for one gate, and for one term of the step properties.
const WORK_FOR_A_GATE: u64 = 20;
const WORK_FOR_A_STEP_TERM: u64 = 6;

/// A node, and the position of one of the ways in which it can move now.
#[derive(Clone, Copy)]
pub(crate) struct Turn {
    pub node: usize,
    pub way: usize,
}

pub(crate) struct Machine<'a> {
    program: &'a Compiled,
    digits: Vec<i64>,
    views: Views<'a>,
    room_for_views: usize,
    /// Each node's view of the digits.
    current: Vec<View>,
    gates: Gates<'a>,
    /// The turns of the step that is being taken.
    turns: Vec<Turn>,
    last_step: Vec<Selection>,
    /// The slots that were changed last, in order, each with the digit that it had.
    changes: Vec<(usize, i64)>,
    /// The nodes that read one of those.
    touched: Vec<usize>,
    is_touched: Vec<bool>,
    /// The values of the terms of the step properties.
    step_values: Vec<i64>,
    stepped_safely: bool,
}

impl<'a> Machine<'a> {
    /// It must be restarted before anything else. Each thread of the pool may have one.
    pub fn new(program: &'a Compiled, budget: &Budget) -> Self {
        let nodes = program.nodes.len();
        let share = budget.memory / 2 / rayon::current_num_threads() as u64;
        Self {
            program,
            digits: vec![0; program.domains.len()],
            views: Views::new(program),
            room_for_views: share.min(MOST_BYTES_IN_VIEWS) as usize,
            current: vec![View::default(); nodes],
            gates: Gates::new(&program.ground.terms, &program.wiring),
            turns: Vec::new(),
            last_step: Vec::new(),
            changes: Vec::new(),
            touched: Vec::new(),
            is_touched: vec![false; nodes],
            step_values: vec![0; program.ground.terms.count()],
            stepped_safely: true,
        }
    }

    /// About the nanoseconds that it has worked.
    pub fn work(&self) -> u64 {
        self.views.work
    }

    /// They stand for the configuration.
    pub fn digits(&self) -> &[i64] {
        &self.digits
    }

    pub fn ways(&self, node: usize) -> &[Way] {
        self.views.ways(self.current[node])
    }

    /// A hash of the node and of all that its rules read.
    pub fn view_hash(&self, node: usize) -> u64 {
        self.current[node].hash
    }

    /// How many more nodes would be enabled after this move alone.
    pub fn gain_in_enabled(&mut self, turn: Turn) -> i32 {
        self.try_out(turn);
        self.touch();
        let mut gain = 0;
        for &node in &self.touched {
            let after = self.views.find(node, &self.digits);
            gain += i32::from(after.ways > 0) - i32::from(self.current[node].ways > 0);
        }
        self.take_back();
        gain
    }

    /// Of the configuration.
    pub fn hash(&self) -> u64 {
        self.digits.iter().fold(0, |hash, &digit| mix(hash, digit as u64))
    }

    /// Of the configuration after this move alone.
    pub fn hash_after(&mut self, turn: Turn) -> u64 {
        self.try_out(turn);
        let hash = self.hash();
        self.take_back();
        hash
    }

    fn try_out(&mut self, turn: Turn) {
        self.turns.clear();
        self.turns.push(turn);
        self.write();
    }

    fn take_back(&mut self) {
        for &(slot, digit) in self.changes.iter().rev() {
            self.digits[slot] = digit;
        }
    }

    /// Goes to other digits, which is cheap if few of them differ.
    pub fn jump(&mut self, digits: &[i64]) -> Answer<()> {
        self.changes.clear();
        for (slot, (digit, &new)) in self.digits.iter_mut().zip(digits).enumerate() {
            if *digit != new {
                self.changes.push((slot, *digit));
                *digit = new;
            }
        }
        self.touch();
        self.refresh()
    }

    pub fn step(&mut self, turns: &[Turn]) -> Answer<()> {
        self.turns.clear();
        self.turns.extend_from_slice(turns);
        self.take_turns()
    }

    fn take_turns(&mut self) -> Answer<()> {
        self.last_step.clear();
        for &Turn { node, way } in &self.turns {
            let Way { choice, outcome, .. } = self.views.ways(self.current[node])[way];
            self.last_step.push(Selection { node, choice, outcome });
        }
        for &term in &self.program.steps.before {
            self.step_values[term.index()] = self.gates.value(term);
        }
        self.write();
        self.touch();
        self.refresh()?;
        self.judge_step()
    }

    /// Changes the digits as the turns say. A sender appends to a channel as it was, so what
    /// the receiver takes is still there afterwards.
    fn write(&mut self) {
        self.changes.clear();
        let mut takes = false;
        for turn in &self.turns {
            for &write in self.views.writes(&self.views.ways(self.current[turn.node])[turn.way]) {
                match write {
                    Write::Set(slot, digit) if digit != self.digits[slot] => {
                        self.changes.push((slot, self.digits[slot]));
                        self.digits[slot] = digit;
                    }
                    Write::Set(..) => {}
                    Write::Take(..) => takes = true,
                }
            }
        }
        if takes {
            self.receive();
        }
    }

    /// Notes who reads the changed slots.
    fn touch(&mut self) {
        self.touched.clear();
        for &(slot, _) in &self.changes {
            for &node in &self.program.readers[slot] {
                if !self.is_touched[node] {
                    self.is_touched[node] = true;
                    self.touched.push(node);
                }
            }
        }
        for &node in &self.touched {
            self.is_touched[node] = false;
        }
    }

    fn receive(&mut self) {
        for turn in &self.turns {
            for &write in self.views.writes(&self.views.ways(self.current[turn.node])[turn.way]) {
                if let Write::Take(slot, taken) = write
                    && let Domain::Queue(queue) = self.program.domains[slot]
                {
                    self.changes.push((slot, self.digits[slot]));
                    self.digits[slot] = queue.without(self.digits[slot], taken);
                }
            }
        }
    }

    /// Looks up the views of the touched nodes, and brings the gates up to date.
    fn refresh(&mut self) -> Answer<()> {
        if self.views.bytes() > self.room_for_views {
            self.views.forget();
            for node in 0..self.current.len() {
                self.current[node] = self.views.find(node, &self.digits);
            }
            // There must be room for several configurations, or every step would do this.
            self.room_for_views = self.room_for_views.max(4 * self.views.bytes());
        }
        for &node in &self.touched {
            let view = self.views.find(node, &self.digits);
            self.current[node] = view;
            for (&term, &value) in self.program.nodes[node].outputs.iter().zip(self.views.outputs(node, view)) {
                self.gates.set(term, value);
            }
        }
        self.views.work += WORK_FOR_A_GATE * self.gates.settle();
        if self.gates.value(self.program.fails) != 0 {
            return Err(NoAnswer::ModelError(self.configuration()));
        }
        Ok(())
    }

    fn judge_step(&mut self) -> Answer<()> {
        let steps = &self.program.steps;
        for &term in &steps.order {
            self.step_values[term.index()] = match *self.program.ground.terms.op(term) {
                Op::Next(inner) => self.gates.value(inner),
                Op::Moved(node, rule) => self.has_moved(node, rule).into(),
                ref op => value(op, |operand| self.step_values[operand.index()], |_| unreachable!("it has operands")),
            };
        }
        self.views.work += WORK_FOR_A_STEP_TERM * steps.order.len() as u64;
        if self.step_values[steps.fails.index()] != 0 {
            return Err(NoAnswer::ModelError(self.values_of(&self.digits_before())));
        }
        self.stepped_safely = self.step_values[steps.holds.index()] != 0;
        Ok(())
    }

    fn has_moved(&self, node: usize, rule: Option<RuleId>) -> bool {
        let mover = self.last_step.iter().position(|selection| selection.node == node);
        mover.is_some_and(|mover| rule.is_none_or(|rule| self.ran(mover).contains(&rule)))
    }

    fn digits_before(&self) -> Vec<i64> {
        let mut digits = self.digits.clone();
        for &(slot, digit) in self.changes.iter().rev() {
            digits[slot] = digit;
        }
        digits
    }

    fn values_of(&self, digits: &[i64]) -> Configuration {
        self.program.domains.iter().zip(digits).map(|(domain, &digit)| domain.value(digit as u64)).collect()
    }

    fn picks(&self, picks: &[(LocalId, Term)]) -> Vec<Pick> {
        picks.iter().map(|&(local, term)| Pick { local, value: self.views.value(term) }).collect()
    }
}

impl Walker for Machine<'_> {
    fn restart(&mut self, start: &[i64]) -> Answer<()> {
        for (slot, domain) in self.program.domains.iter().enumerate() {
            self.digits[slot] = domain.position(start[slot]).expect("a start is within the caps") as i64;
        }
        self.touched.clear();
        self.touched.extend(0..self.current.len());
        self.stepped_safely = true;
        self.refresh()
    }

    fn step_at_random(&mut self, movers: &[usize], dice: &mut Dice) -> Answer<()> {
        self.turns.clear();
        for &node in movers {
            let view = self.current[node];
            let way =
                if view.ways == 1 { 0 } else { dice.weighted(self.views.ways(view).iter().map(|way| way.chance)) };
            self.turns.push(Turn { node, way });
        }
        self.take_turns()
    }

    fn configuration(&self) -> Configuration {
        self.values_of(&self.digits)
    }

    #[inline]
    fn holds(&mut self, signal: Signal) -> Answer<bool> {
        Ok(self.gates.value(self.program.signals[signal as usize]) != 0)
    }

    fn stepped_safely(&self) -> bool {
        self.stepped_safely
    }

    #[inline]
    fn is_enabled(&self, node: usize) -> bool {
        self.current[node].ways > 0
    }

    fn can_run(&self, node: usize, test: impl Fn(&[RuleId]) -> bool) -> bool {
        let choices = &self.program.ground.nodes[node].choices;
        self.ways(node).iter().any(|way| test(&choices[way.choice].rules))
    }

    fn touched(&self) -> &[usize] {
        &self.touched
    }

    fn ran(&self, mover: usize) -> &[RuleId] {
        let Selection { node, choice, .. } = self.last_step[mover];
        &self.program.ground.nodes[node].choices[choice].rules
    }

    fn last_moves(&mut self) -> Vec<Move> {
        let before = self.digits_before();
        let mut moves = Vec::new();
        for &Selection { node, choice, outcome } in &self.last_step {
            self.views.evaluate(node, &before);
            let choice = &self.program.ground.nodes[node].choices[choice];
            let coins = self.picks(&choice.outcomes[outcome].coins);
            moves.push(Move { node, rules: choice.rules.clone(), chosen: self.picks(&choice.chosen), coins });
        }
        moves.sort_unstable_by_key(|made| made.node);
        moves
    }
}
