//! Bounds from wide floats, for equations whose values are too large for `f64` to prove.
//!
//! The check of [`prove`](super::prove) must see the cost of one step beside the whole value, which
//! `f64` cannot from about 1e14 on. Here elimination guesses in wider floats, and the check is in fractions.

use dashu_float::FBig;
use dashu_ratio::RBig;
use stabcheck_verdict::{Budget, ResourceLimit};

use super::eliminate;
use super::equations::Equations;
use super::number::{Scalar, enclose};

/// A guess needs the bits of its value twice over, and more where most steps are free. The last width is enough for
/// any value that `f64` can write.
const WIDTHS: [usize; 5] = [256, 512, 1024, 2048, 4096];
/// A difference in the last so many bits is put down to rounding.
const NOISE_BITS: usize = 32;

/// Intervals that are as narrow as `f64` can write, to within a few roundings. `None` if that fails.
pub fn bounds(exact: &Equations<RBig>, budget: &Budget) -> Result<Option<Vec<(f64, f64)>>, ResourceLimit> {
    for bits in WIDTHS {
        match guess_and_check(&exact.map(|fraction| fraction.to_float(bits).value()), bits, exact, budget)? {
            Guess::Proved(bounds) => return Ok(Some(bounds)),
            Guess::TooRough => {}
            Guess::Hopeless => break,
        }
    }
    Ok(None)
}

#[derive(Debug, PartialEq)]
enum Guess {
    Proved(Vec<(f64, f64)>),
    TooRough,
    /// Wider floats would not help.
    Hopeless,
}

fn guess_and_check(
    rounded: &Equations<FBig>,
    bits: usize,
    exact: &Equations<RBig>,
    budget: &Budget,
) -> Result<Guess, ResourceLimit> {
    let mut values = vec![FBig::whole(0); rounded.graph.states()];
    if !eliminate::all_blocks(rounded, FBig::whole(0), &mut values, budget)? {
        return Ok(Guess::Hopeless);
    }
    let fractions = |values: &[FBig]| -> Vec<RBig> {
        values.iter().map(|value| value.clone().try_into().expect("it is finite")).collect()
    };
    let estimate = fractions(&values);
    if estimate.iter().any(|value| enclose(value).1.is_infinite()) {
        return Ok(Guess::Hopeless);
    }
    // Well above the noise of the largest value.
    let bias =
        values.iter().max().map_or(FBig::whole(0), |largest| largest.clone() >> (bits - NOISE_BITS - 8) as isize);
    if !eliminate::all_blocks(rounded, bias, &mut values, budget)? {
        return Ok(Guess::Hopeless);
    }
    let upper = fractions(&values);
    // The equations lower `upper` by the bias, and they are convex. So they raise its mirror image by as much.
    let mirrored = |(estimate, upper): (&RBig, &RBig)| (estimate + estimate - upper).max(RBig::ZERO);
    let lower: Vec<_> = estimate.iter().zip(&upper).map(mirrored).collect();
    let mut bounds = Vec::new();
    for unknown in 0..upper.len() {
        budget.check_cancelled()?;
        let is_proved = exact.largest_row(unknown, &upper) <= upper[unknown]
            && exact.largest_row(unknown, &lower) >= lower[unknown];
        let low = enclose(&lower[unknown]).0;
        let high = enclose(&upper[unknown]).1;
        if !is_proved || high - low > low * 8.0 * f64::EPSILON {
            return Ok(Guess::TooRough);
        }
        bounds.push((low, high));
    }
    Ok(Guess::Proved(bounds))
}

impl Scalar for FBig {
    fn of(fraction: &RBig) -> Self {
        fraction.to_float(WIDTHS[0]).value()
    }

    fn whole(value: u64) -> Self {
        Self::from(value).with_precision(WIDTHS[0]).value()
    }

    fn add_product(&mut self, a: &Self, b: &Self) {
        *self += a * b;
    }

    fn add(&mut self, other: &Self) {
        *self += other;
    }

    fn times(&self, other: &Self) -> Self {
        self * other
    }

    fn over(&self, other: &Self) -> Self {
        self / other
    }

    fn beats(&self, other: &Self) -> bool {
        self - other > other.clone() >> (self.precision().max(WIDTHS[0]) - NOISE_BITS) as isize
    }

    fn is_tiny(&self) -> bool {
        false
    }

    fn weight(&self) -> u64 {
        (self.precision() / 128) as u64
    }

    fn bytes(&self) -> usize {
        size_of::<Self>() + self.precision() / 4
    }
}

#[cfg(test)]
mod tests {
    use stabcheck_lang::Fairness;

    use super::super::costs::CostMdp;
    use super::super::equations::{Role, Unknowns};
    use super::*;
    use crate::mdp::Mdp;
    use crate::tuning::Tuning;

    /// A loop of two steps that is left once in 10^30 times, or more often if the scheduler prefers.
    fn slow_loop<T: Scalar>(cost: u8) -> Equations<T> {
        let whole = 10u128.pow(30);
        let toss = |way_out| format!("0: {way_out}/{whole} 0, {}/{whole} 2", whole - way_out);
        let mdp = Mdp::written(&["goal", &format!("{} | {} | {}", toss(2), toss(1), toss(3)), "0: 1 1"]);
        let process =
            CostMdp { mdp, fairness: Fairness::Unfair, costs: vec![cost; 7], is_time: true, always_arrives: true };
        let blocks = Vec::from_iter(std::iter::once(0..2));
        let mut unknowns = Unknowns { roles: vec![Role::ZERO; 3], states: Vec::new(), ends: Vec::new(), blocks };
        unknowns.add(&[1]);
        unknowns.add(&[2]);
        Equations::new(&process, &unknowns, &Tuning::default(), &Budget::with_memory(1 << 20)).unwrap().unwrap()
    }

    #[test]
    fn only_a_guess_that_passes_the_exact_check_is_a_bound() {
        let bounds = |guessed, checked| {
            guess_and_check(&slow_loop(guessed), WIDTHS[0], &slow_loop(checked), &Budget::with_memory(1 << 20)).unwrap()
        };
        let truth = enclose(&RBig::from(2 * 10u128.pow(30) - 1));
        assert!(matches!(bounds(1, 1), Guess::Proved(bounds) if bounds[0] == truth));
        assert_eq!([bounds(1, 2), bounds(2, 1)], [Guess::TooRough, Guess::TooRough]);
    }
}
