//! The exact finish of a run: a depth-first search for the most single moves from a configuration to the goal.
//!
//! Configurations are known by their hashes. A collision can only make a run shorter than was thought, since the run
//! is then taken step by step.

use hashbrown::HashMap;
use stabcheck_lang::Instance;
use stabcheck_verdict::{Budget, NoAnswer, Run};

use crate::capped::has_caps;
use crate::compiled::{Compiled, Machine, Turn};
use crate::recording::Recording;
use crate::walker::{Answer, Walker};
use crate::watch::Signal;

const MOST_BYTES: u64 = 128 << 20;
/// In a table that has just doubled.
const BYTES_FOR_A_HEIGHT: u64 = 40;
const MAX_DEPTH: usize = 1 << 15;
const VISITS_BETWEEN_CHECKS: usize = 1 << 10;
/// About the nanoseconds to look up a height, beside hashing each slot.
const WORK_TO_LOOK_UP: u64 = 100;

pub(super) struct Heights<'a> {
    machine: Machine<'a>,
    nodes: usize,
    has_caps: bool,
    /// The most moves from each configuration. It is `None` during the search from there, so that no run goes round a
    /// loop, and where a number is about to pass its cap.
    known: HashMap<u64, Option<u32>>,
    room: usize,
    work: u64,
    budget: &'a Budget,
}

/// A configuration on the search's path.
struct Visit {
    hash: u64,
    digits: Vec<i64>,
    /// The moves from it that are yet to be followed, each with the hash of where it leads.
    untried: Vec<(Turn, u64)>,
    height: u32,
}

impl<'a> Heights<'a> {
    pub fn new(instance: &Instance, program: &'a Compiled, budget: &'a Budget) -> Self {
        let share = budget.memory / 4 / rayon::current_num_threads() as u64;
        Self {
            machine: Machine::new(program, budget),
            nodes: instance.network.nodes(),
            has_caps: has_caps(instance),
            known: HashMap::new(),
            room: (share.min(MOST_BYTES) / BYTES_FOR_A_HEIGHT) as usize,
            work: 0,
            budget,
        }
    }

    /// About the nanoseconds that it has worked.
    pub fn work(&self) -> u64 {
        self.work + self.machine.work()
    }

    /// The most moves from a configuration. `None` if the work would pass `limit`, or there is no more room. It must
    /// then not be asked again.
    pub fn of(&mut self, configuration: &[i64], limit: u64) -> Answer<Option<u32>> {
        self.budget.check_cancelled()?;
        let entered = self.machine.restart(configuration);
        let first = self.machine.hash();
        let mut path = Vec::new();
        if !self.known.contains_key(&first) {
            path.extend(self.visit(first, entered)?);
        }
        while let Some(visit) = path.last_mut() {
            let Some(&(turn, hash)) = visit.untried.last() else {
                self.known.insert(visit.hash, Some(visit.height));
                path.pop();
                continue;
            };
            self.work += WORK_TO_LOOK_UP;
            if let Some(&height) = self.known.get(&hash) {
                visit.height = visit.height.max(height.map_or(0, |height| height + 1));
                visit.untried.pop();
                continue;
            }
            self.machine.jump(&visit.digits)?;
            if self.work() > limit || self.known.len() >= self.room || path.len() == MAX_DEPTH {
                return Ok(None);
            }
            let entered = self.machine.step(&[turn]);
            path.extend(self.visit(hash, entered)?);
        }
        Ok(Some(self.known[&first].unwrap_or(0)))
    }

    /// Begins the search from the machine's configuration, if a run can be there.
    fn visit(&mut self, hash: u64, entered: Answer<()>) -> Answer<Option<Visit>> {
        self.known.insert(hash, None);
        if self.known.len().is_multiple_of(VISITS_BETWEEN_CHECKS) {
            self.budget.spend(VISITS_BETWEEN_CHECKS as u64)?;
        }
        match entered {
            Err(NoAnswer::ModelError(_)) if self.has_caps => return Ok(None),
            entered => entered?,
        }
        Ok(Some(Visit { hash, digits: self.machine.digits().to_vec(), untried: self.moves()?, height: 0 }))
    }

    /// The moves from the machine's configuration. There are none at the goal, or past an assumption.
    fn moves(&mut self) -> Answer<Vec<(Turn, u64)>> {
        let mut moves = Vec::new();
        if self.machine.holds(Signal::Goal)? || !self.machine.holds(Signal::Assumed)? {
            return Ok(moves);
        }
        for node in 0..self.nodes {
            for way in 0..self.machine.ways(node).len() {
                let turn = Turn { node, way };
                moves.push((turn, self.machine.hash_after(turn)));
            }
        }
        self.work += (WORK_TO_LOOK_UP + self.machine.digits().len() as u64) * (1 + moves.len() as u64);
        Ok(moves)
    }

    /// A run from a configuration whose height is known, with that many moves.
    pub fn run_from(&mut self, configuration: &[i64], mut height: u32) -> Answer<Option<Run>> {
        self.machine.restart(configuration)?;
        let mut recording = Recording::new(configuration.to_vec(), self.budget);
        while height > 0 {
            height -= 1;
            let mut moves = self.moves()?.into_iter();
            let Some((turn, _)) = moves.find(|(_, hash)| self.known.get(hash) == Some(&Some(height))) else { break };
            self.machine.step(&[turn])?;
            recording.add(&mut self.machine);
        }
        Ok(recording.is_whole.then_some(recording.run))
    }
}
