//! Counts rounds until the sets allow nothing outside the target, and then tries again with wider clusters.

use stabcheck_sat::Path;
use stabcheck_sat::meter::{Held, Limited, Meter};
use stabcheck_verdict::PruningLimit;

use super::allowed::Allowed;
use super::sets::Sets;
use crate::ends::{Ends, Narrower};
use crate::wait::Wait;

/// Pairs mostly give the exact time, and the search for runs is far cheaper once it knows where to stop. So they
/// get this many times the effort of the other methods.
const SHARE_OF_PAIRS: u64 = 128;
/// For copying the sets out of their diagrams.
const NANOSECONDS_FOR_A_BYTE: usize = 2;

pub struct Rounds<'a> {
    wait: &'a Wait<'a>,
    meter: &'a Meter<'a>,
    cost_of_a_round: u64,
    width: usize,
    sets: Option<Sets<'a>>,
    /// The digits of the last configuration outside the target that the solver found.
    straggler: Option<Vec<u64>>,
    /// Those of [`Ends::after_rounds`].
    guide_bytes: usize,
    held: Held<'a>,
}

impl<'a> Rounds<'a> {
    pub fn new(wait: &'a Wait<'a>, cost_of_a_round: u64, meter: &'a Meter<'a>) -> Limited<Self> {
        let held = meter.hold(0)?;
        Ok(Self { wait, meter, cost_of_a_round, width: 0, sets: None, straggler: None, guide_bytes: 0, held })
    }

    /// Goes on until the sets give a cap, or can give none that is better than the known one.
    fn count_rounds(&mut self, sets: &mut Sets<'_>, ends: &mut Ends) -> Limited<()> {
        loop {
            let cost = (sets.rounds + 1) * self.cost_of_a_round;
            if ends.cap.is_some_and(|cap| cap <= cost) {
                return Ok(());
            }
            let has_shrunk = sets.next_round()?;
            let allowed = sets.allowed();
            self.meter.spend(NANOSECONDS_FOR_A_BYTE * allowed.bytes())?;
            // Until then, the next round's cap would be just as good.
            let is_worth_asking = cost + self.cost_of_a_round > ends.floor() || !has_shrunk;
            let is_in_target = is_worth_asking && self.is_in_target(&allowed)?;
            // The position of each must be its round, also after a limit has made this skip one.
            if self.width == 0 && ends.after_rounds.len() as u64 + 1 == sets.rounds {
                self.guide_bytes += allowed.bytes();
                self.held.grow_to(self.guide_bytes)?;
                ends.after_rounds.push(allowed);
            }
            if is_in_target {
                ends.add_cap(cost);
            }
            if is_in_target || !has_shrunk {
                return Ok(());
            }
        }
    }

    fn is_in_target(&mut self, allowed: &Allowed) -> Limited<bool> {
        if self.straggler.as_ref().is_some_and(|straggler| allowed.contains(straggler)) {
            return Ok(false);
        }
        let mut path = Path::new(&self.wait.system, self.meter)?;
        let assumptions = [allowed.literal(&mut path, 0)?, path.encoder.holds(0, self.wait.outside)?];
        self.straggler = path.circuit().solve(&assumptions)?.then(|| path.digits(0));
        Ok(self.straggler.is_none())
    }
}

impl Narrower for Rounds<'_> {
    fn is_needed(&self, ends: &Ends) -> bool {
        ends.has_gap()
    }

    fn work(&mut self, ends: &mut Ends, effort: u64) -> Limited<()> {
        let effort = if self.width == 0 { effort.saturating_mul(SHARE_OF_PAIRS) } else { effort };
        let until = self.meter.work_left().saturating_sub(effort);
        loop {
            let effort = self.meter.work_left().saturating_sub(until);
            let mut sets = match self.sets.take() {
                Some(sets) => sets,
                None => Sets::new(self.wait, self.width, effort, self.meter)?,
            };
            sets.store.allow(effort);
            if let Err(limit) = self.count_rounds(&mut sets, ends) {
                self.sets = Some(sets);
                return Err(limit);
            }
            if sets.clusters.are_whole() {
                return Err(if ends.cap.is_some() { PruningLimit::NoCloser } else { PruningLimit::NoBound }.into());
            }
            self.width += 1;
            // After the pairs, the search for runs goes first.
            if self.width == 1 || !ends.has_gap() {
                return Ok(());
            }
        }
    }
}
