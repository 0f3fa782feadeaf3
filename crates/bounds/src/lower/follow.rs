//! Takes the solver's steps one by one, under the wait's own scheduler, and counts what they cost.

use hashbrown::HashSet;
use stabcheck_ground::Term;
use stabcheck_lang::Scheduler;
use stabcheck_sat::meter::{Limited, Meter};
use stabcheck_sat::system::{Selection, TermValues, Trace};
use stabcheck_sat::walk::Walk;
use stabcheck_verdict::Unit;

use crate::ends::CostedRun;
use crate::wait::Wait;

/// The most steps that are added to the solver's, to come to the target.
const MOST_ADDED_STEPS: usize = 1000;
/// Each term is evaluated for the step, and again for its cost.
const NANOSECONDS_FOR_A_TERM: usize = 20;

/// The run of a trace, continued in a plain way until it comes to the target, ends, or repeats itself. It is cut
/// short once it costs `enough`, or where a step is not allowed.
pub fn follow(wait: &Wait<'_>, trace: Trace, enough: u64, meter: &Meter<'_>) -> Limited<CostedRun> {
    let mut follower = Follower::new(wait, trace.start);
    let mut planned = trace.steps.into_iter();
    let mut seen = HashSet::new();
    while follower.cost < enough && follower.values.holds(wait.outside) && seen.len() < MOST_ADDED_STEPS {
        meter.spend(NANOSECONDS_FOR_A_TERM * follower.order.len())?;
        let step = match planned.next() {
            Some(step) => step,
            None if seen.insert(follower.walk.state.digits.clone()) => follower.plain_step(),
            None => break,
        };
        if step.is_empty() || follower.take(&step).is_none() {
            break;
        }
    }
    let deadlocks = follower.values.holds(wait.outside) && follower.values.holds(wait.system.terminal);
    Ok(CostedRun { run: follower.walk.run, cost: follower.cost, deadlocks })
}

struct Follower<'a> {
    wait: &'a Wait<'a>,
    walk: Walk<'a>,
    order: Vec<Term>,
    /// At the end of the run.
    values: TermValues,
    /// The turns that the round still waits for.
    pending: Vec<usize>,
    cost: u64,
    last_mover: usize,
}

impl<'a> Follower<'a> {
    fn new(wait: &'a Wait<'a>, start: Vec<u64>) -> Self {
        let system = &wait.system;
        let mut predicates = vec![wait.outside, system.terminal];
        predicates.extend(wait.turns.iter().map(|turn| turn.enabled));
        let order = system.evaluation_order(&predicates);
        let values = system.values(&order, &start);
        Self { wait, walk: Walk::new(system, start), order, values, pending: Vec::new(), cost: 0, last_mover: 0 }
    }

    /// `None` if the step cannot be taken here.
    fn take(&mut self, step: &[Selection]) -> Option<()> {
        let Wait { system, turns, .. } = self.wait;
        step.iter().all(|&selection| self.is_possible(selection)).then_some(())?;
        self.walk.take(step)?;
        let before = std::mem::replace(&mut self.values, system.values(&self.order, &self.walk.state.digits));

        let is_taken = |turn: usize| {
            let turn = &turns[turn];
            step.iter().any(|made| made.node == turn.constraint.node && turn.is_taken_by[made.choice])
        };
        let correct_moves = step.iter().filter(|made| is_taken(made.node)).count() as u64;
        let begins_round = self.pending.is_empty() && correct_moves > 0;
        if begins_round {
            self.pending.extend(0..turns.len());
        }
        let stays_enabled = |turn: usize| before.holds(turns[turn].enabled) && self.values.holds(turns[turn].enabled);
        self.pending.retain(|&turn| stays_enabled(turn) && !is_taken(turn));
        self.cost += match self.wait.unit {
            Unit::Steps => correct_moves.min(1),
            Unit::Moves => correct_moves,
            Unit::Rounds => begins_round.into(),
        };
        self.last_mover = step.last()?.node;
        Some(())
    }

    fn is_possible(&self, selection: Selection) -> bool {
        let choice = &self.wait.system.ground.nodes[selection.node].choices[selection.choice];
        self.values.holds(choice.guard) && self.values.holds(choice.outcomes[selection.outcome].possible)
    }

    /// All enabled nodes where the scheduler allows that, and otherwise the next one after the last that moved.
    fn plain_step(&self) -> Vec<Selection> {
        let nodes = self.wait.nodes();
        match self.wait.scheduler() {
            Scheduler::Distributed | Scheduler::Synchronous => {
                (0..nodes).filter_map(|node| self.first_move(node)).collect()
            }
            Scheduler::Central | Scheduler::LocallyCentral => {
                let next = (1..=nodes).find_map(|distance| self.first_move((self.last_mover + distance) % nodes));
                next.into_iter().collect()
            }
        }
    }

    fn first_move(&self, node: usize) -> Option<Selection> {
        for (choice, ground) in self.wait.system.ground.nodes[node].choices.iter().enumerate() {
            let mut selections = (0..ground.outcomes.len()).map(|outcome| Selection { node, choice, outcome });
            if let Some(selection) = selections.find(|&selection| self.is_possible(selection)) {
                return Some(selection);
            }
        }
        None
    }
}
