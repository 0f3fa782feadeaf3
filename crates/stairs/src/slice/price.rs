//! What a slice will cost. Its states say little of that: where it hides who is enabled, all nodes may move at
//! once in many ways, and a state can have thousands of steps.

use stabcheck_sat::meter::{Limited, Meter};
use stabcheck_verdict::{Reason, StairsLimit};

use super::flat_diagram::is_false;
use super::numbering::Numbering;
use super::steps::{Move, Slice};

/// So many states take a few gigabytes.
pub const HIGHEST_PRICE: u64 = 1 << 25;
/// The least that a state costs.
const NANOSECONDS_FOR_A_STATE: u64 = 200;
const SAMPLES: u64 = 32;
/// So many outcomes cost about as much as the state that they belong to.
const OUTCOMES_FOR_A_STATE: u64 = 4;

impl Slice {
    /// As a number of states that have few steps each. It is a guess from some of the states, of which there are so
    /// many.
    pub fn price(&self, states: u64) -> u64 {
        let mut outcomes = 0u64;
        for sample in 0..SAMPLES {
            outcomes = outcomes.saturating_add(self.outcomes_in(&self.sample(sample)));
        }
        states.max(states.saturating_mul(outcomes) / (SAMPLES * OUTCOMES_FOR_A_STATE))
    }

    /// Numbers the states, unless the meter could never pay for them.
    pub(super) fn begin<'a>(&'a self, meter: &'a Meter<'a>) -> Limited<Numbering<'a>> {
        let numbering = Numbering::new(&self.sizes, &self.states, meter)?;
        let price = self.price(numbering.count.into());
        if price > HIGHEST_PRICE {
            Err(StairsLimit::TooLarge.into())
        } else if price * NANOSECONDS_FOR_A_STATE > meter.work_left() {
            Err(Reason::OutOfEffort.into())
        } else {
            Ok(numbering)
        }
    }

    /// The digits of a state, scattered by Knuth's linear congruential generator.
    fn sample(&self, mut seed: u64) -> Vec<u32> {
        let mut digits = Vec::new();
        let mut entry = self.states.root;
        for (place, &size) in self.sizes.iter().enumerate() {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            let first = (seed >> 32) as u32 % size;
            let mut values = (first..size).chain(0..first);
            let value = values.find(|&value| !is_false(self.states.child(entry, place, value))).unwrap_or(first);
            entry = self.states.child(entry, place, value);
            digits.push(value);
        }
        digits
    }

    /// Of all the steps of a state.
    fn outcomes_in(&self, digits: &[u32]) -> u64 {
        let mut total = 1u64;
        for mover in &self.movers {
            let mut moves: Vec<&Move> = mover.offers[mover.offer_at.at(digits) as usize].iter().flatten().collect();
            moves.retain(|made| self.is_synchronous || !made.is_idle());
            moves.sort_unstable();
            moves.dedup();
            let own = moves.iter().map(|made| made.outcomes.len() as u64).sum::<u64>();
            total = match mover.excludes {
                u64::MAX => total.saturating_add(own),
                _ if self.is_synchronous => total.saturating_mul(own.max(1)),
                _ => total.saturating_mul(1 + own),
            };
        }
        total
    }
}
