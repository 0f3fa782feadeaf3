//! What is known so far of the longest wait, and what is still worth knowing.

use stabcheck_sat::meter::Limited;
use stabcheck_verdict::Run;

use crate::upper::Allowed;

/// When to stop before the ends meet.
#[derive(Clone, Copy)]
pub struct Aim {
    /// An upper end of this is good enough, so no run that costs less is of interest.
    pub at_most: u64,
    /// A run that costs this is long enough.
    pub at_least: u64,
}

/// A run from a start that stays outside the target, but perhaps for its last configuration.
pub struct CostedRun {
    pub run: Run,
    pub cost: u64,
    /// Whether it ends in a deadlock outside the target.
    pub deadlocks: bool,
}

pub struct Ends {
    pub aim: Aim,
    pub longest: Option<CostedRun>,
    /// No finite run outside the target costs more.
    pub cap: Option<u64>,
    /// Whether no run that counts stays outside the target for ever by starving a node. Such a run is within any
    /// cap on rounds, and yet its time is infinite.
    pub cannot_starve: bool,
    /// For each round, configurations that include all those at its end. They guide the search for runs.
    pub after_rounds: Vec<Allowed>,
}

/// One way to bring the ends closer.
pub trait Narrower {
    /// Whether its work could still change the answer.
    fn is_needed(&self, ends: &Ends) -> bool;

    /// Does about so much work, and then lets the others have a turn. It gets no more turns once it has failed for
    /// any reason but a lack of effort.
    fn work(&mut self, ends: &mut Ends, effort: u64) -> Limited<()>;
}

impl Ends {
    pub fn new(aim: Aim, cannot_starve: bool) -> Self {
        Self { aim, longest: None, cap: None, cannot_starve, after_rounds: Vec::new() }
    }

    pub fn lower(&self) -> u64 {
        self.longest.as_ref().map_or(0, |longest| longest.cost)
    }

    pub fn upper(&self) -> Option<u64> {
        self.cap.filter(|_| self.cannot_starve)
    }

    pub fn deadlocks(&self) -> bool {
        self.longest.as_ref().is_some_and(|longest| longest.deadlocks)
    }

    /// Nothing is gained by a cap below this, nor by a run that costs no more.
    pub fn floor(&self) -> u64 {
        self.lower().max(self.aim.at_most)
    }

    /// Whether a lower cap or a longer run would change the answer.
    pub fn has_gap(&self) -> bool {
        self.cap.is_none_or(|cap| cap > self.floor())
    }

    /// Whether there is a cap that would be of use if no node could starve.
    pub fn hinges_on_starvation(&self) -> bool {
        !self.cannot_starve && self.cap.is_some_and(|cap| cap < self.aim.at_least)
    }

    pub fn is_settled(&self) -> bool {
        self.deadlocks() || self.lower() >= self.aim.at_least || (self.cannot_starve && !self.has_gap())
    }

    pub fn add_cap(&mut self, cap: u64) {
        self.cap = Some(self.cap.map_or(cap, |known| known.min(cap)));
    }

    pub fn add_run(&mut self, found: CostedRun) {
        if self.longest.is_none() || found.deadlocks || found.cost > self.lower() {
            self.longest = Some(found);
        }
    }
}
