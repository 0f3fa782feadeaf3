//! A run of unknown steps that stays outside the target, and what it costs.

use stabcheck_lang::Scheduler;
use stabcheck_sat::meter::{Limited, Meter};
use stabcheck_sat::system::System;
use stabcheck_sat::{Lit, Path};
use stabcheck_verdict::Unit;

use crate::upper::Allowed;
use crate::wait::{Awaited, Wait};

/// Looking up a gate that may have been made before.
const NANOSECONDS_FOR_A_GATE: usize = 100;

pub struct Formula<'a> {
    wait: &'a Wait<'a>,
    system: &'a System<'a>,
    meter: &'a Meter<'a>,
    pub path: Path<'a>,
    /// That the wait begins in the first configuration.
    pub begins: Lit,
    /// The steps that it has room for. A run may stop before their end.
    pub length: usize,
    /// Each of these that is true costs 1.
    costs: Vec<Lit>,
    /// For each turn, whether the round still waits for it after the last step.
    pending: Vec<Lit>,
    /// Under `bounded:K`, for a waiting node and another: whether that one has moved at least once, twice, and so on.
    overtaken: Vec<Vec<Vec<Lit>>>,
    /// The steps that know the sets of their rounds.
    guided: usize,
}

impl<'a> Formula<'a> {
    /// `system` is the wait's own, but perhaps under another scheduler.
    pub fn new(wait: &'a Wait<'a>, system: &'a System<'a>, meter: &'a Meter<'a>) -> Limited<Self> {
        let mut path = Path::new(system, meter)?;
        let begins = path.encoder.holds(0, wait.first)?;
        let pending = vec![path.circuit().constant(false); wait.turns.len()];
        let overtaken = Vec::new();
        Ok(Self { wait, system, meter, path, begins, length: 0, costs: Vec::new(), pending, overtaken, guided: 0 })
    }

    /// Whether each step ends a round.
    pub fn is_in_lockstep(&self) -> bool {
        self.system.task.scheduler == Scheduler::Synchronous && !self.wait.has_fair_rules()
    }

    /// Makes room for one more step.
    pub fn extend(&mut self) -> Limited<()> {
        let time = self.length;
        let is_taken = self.path.step(time)?;
        let outside = self.path.encoder.holds(time, self.wait.outside)?;
        self.path.circuit().clause([!is_taken, outside]);

        let taken: Vec<_> = self.wait.turns.iter().map(|turn| self.takes(time, turn)).collect();
        let correct_moves = &taken[..self.wait.nodes()];
        let counts = self.path.circuit().or(correct_moves.iter().copied());
        match self.wait.unit {
            Unit::Moves if self.system.task.scheduler != Scheduler::Central => self.costs.extend(correct_moves),
            Unit::Rounds if !self.is_in_lockstep() => self.count_round(time, counts, &taken)?,
            Unit::Steps | Unit::Moves | Unit::Rounds => self.costs.push(counts),
        }
        if let Some(bound) = self.system.task.fairness.bound()
            && self.system.task.scheduler != Scheduler::Synchronous
        {
            self.keep_within(bound as usize, time)?;
        }
        self.length += 1;
        Ok(())
    }

    fn takes(&mut self, time: usize, turn: &Awaited) -> Lit {
        let protocol = &self.system.instance.protocol;
        self.path.encoder.moved(time, turn.constraint.node, |rules| turn.constraint.covers(protocol, rules))
    }

    /// A round begins with a step that counts, if the last one waits for nothing.
    fn count_round(&mut self, time: usize, counts: Lit, taken: &[Lit]) -> Limited<()> {
        let is_under_way = self.path.circuit().or(self.pending.iter().copied());
        let begins = self.path.circuit().and([counts, !is_under_way]);
        self.costs.push(begins);
        for ((turn, pending), &taken) in self.wait.turns.iter().zip(&mut self.pending).zip(taken) {
            let was_enabled = self.path.encoder.holds(time, turn.enabled)?;
            let is_enabled = self.path.encoder.holds(time + 1, turn.enabled)?;
            let is_owed = self.path.circuit().or([*pending, begins]);
            *pending = self.path.circuit().and([is_owed, was_enabled, !taken, is_enabled]);
        }
        Ok(())
    }

    /// No node moves more than so many times while another waits.
    fn keep_within(&mut self, bound: usize, time: usize) -> Limited<()> {
        let nodes = self.wait.nodes();
        self.overtaken.resize(nodes, vec![Vec::new(); nodes]);
        let moved: Vec<_> = (0..nodes).map(|node| self.path.encoder.moved(time, node, |_| true)).collect();
        for (node, overtaken) in self.overtaken.iter_mut().enumerate() {
            let was_enabled = self.path.encoder.holds(time, self.wait.turns[node].enabled)?;
            let is_enabled = self.path.encoder.holds(time + 1, self.wait.turns[node].enabled)?;
            let circuit = self.path.circuit();
            let waits = circuit.and([was_enabled, !moved[node]]);
            for (times, &other_moved) in overtaken.iter_mut().zip(&moved) {
                let mut fewer = circuit.constant(true);
                if times.len() == bound {
                    circuit.clause([!waits, !other_moved, !times.last().copied().unwrap_or(fewer)]);
                } else {
                    times.push(circuit.constant(false));
                }
                for so_often in times {
                    let just_now = circuit.and([fewer, other_moved]);
                    let by_now = circuit.or([*so_often, just_now]);
                    fewer = *so_often;
                    *so_often = circuit.and([by_now, waits, is_enabled]);
                }
            }
            circuit.charge()?;
        }
        Ok(())
    }

    /// Tells the solver what is known of the configurations after each round. That rules out no run, and lets it
    /// reason backwards from the few configurations that are still outside the target at the end.
    pub fn guide(&mut self, after_rounds: &[Allowed]) -> Limited<()> {
        while self.is_in_lockstep() && self.guided + 1 < self.length && self.guided < after_rounds.len() {
            let time = self.guided + 1;
            let is_allowed = after_rounds[self.guided].literal(&mut self.path, time)?;
            let goes_on = self.path.step(time)?;
            self.path.circuit().clause([!goes_on, is_allowed]);
            self.guided += 1;
        }
        Ok(())
    }

    /// Whether the run costs at least this much.
    pub fn costs_at_least(&mut self, cost: usize) -> Limited<Lit> {
        let circuit = self.path.circuit();
        // Whether the costs so far add up to at least each number. Those that can no longer matter fall behind.
        let mut reaches = vec![circuit.constant(false); cost + 1];
        reaches[0] = circuit.constant(true);
        for (position, &counts) in self.costs.iter().enumerate() {
            let still_to_come = self.costs.len() - 1 - position;
            let sums = cost.saturating_sub(still_to_come).max(1)..=cost.min(position + 1);
            self.meter.spend(2 * NANOSECONDS_FOR_A_GATE * sums.clone().count())?;
            for sum in sums.rev() {
                let just_now = circuit.and([reaches[sum - 1], counts]);
                reaches[sum] = circuit.or([reaches[sum], just_now]);
            }
            circuit.charge()?;
        }
        Ok(reaches[cost])
    }

    /// Whether the run ends in a deadlock outside the target.
    pub fn deadlocks(&mut self) -> Limited<Lit> {
        self.path.all(self.length, &[self.system.terminal, self.wait.outside])
    }
}
