//! Rules out starvation by pruning: where every run ends, so does every round.

use stabcheck_proof::{Cache, falls_silent};
use stabcheck_sat::Path;
use stabcheck_sat::meter::{Limited, Meter};
use stabcheck_sat::terms::conjuncts;
use stabcheck_verdict::PruningLimit;

use crate::ends::{Ends, Narrower};
use crate::failures::example;
use crate::wait::Wait;

pub struct Silence<'a> {
    wait: &'a Wait<'a>,
    cache: &'a Cache,
    meter: &'a Meter<'a>,
}

impl<'a> Silence<'a> {
    pub fn new(wait: &'a Wait<'a>, cache: &'a Cache, meter: &'a Meter<'a>) -> Self {
        Self { wait, cache, meter }
    }
}

impl Narrower for Silence<'_> {
    fn is_needed(&self, ends: &Ends) -> bool {
        ends.hinges_on_starvation()
    }

    /// Pruning cannot be resumed, and there is no upper end without it. So it takes all that it needs in one turn.
    fn work(&mut self, ends: &mut Ends, _: u64) -> Limited<()> {
        let system = &self.wait.system;
        // Pruning lets a coin break a loop, and `most` does not.
        if self.wait.has_coins() || example(&mut Path::new(system, self.meter)?, system.terminal)?.is_none() {
            return Err(PruningLimit::NoBound.into());
        }
        let region = conjuncts(&system.ground.terms, self.wait.outside);
        ends.cannot_starve = falls_silent(system, &region, self.cache, self.meter)?;
        if ends.cannot_starve { Ok(()) } else { Err(PruningLimit::NoBound.into()) }
    }
}
