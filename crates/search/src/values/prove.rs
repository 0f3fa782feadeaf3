//! Proved bounds on the solution of Bellman's equations, by guessing and checking (after Hartmanns
//! and Kaminski, "Optimistic Value Iteration").
//!
//! The equations are monotone and have one solution, so values that they do not raise lie above
//! it, and values that they do not lower lie below it. Unlike that paper, the guesses solve the
//! equations with a small bias on each step, which leaves room for rounding even where steps are free.

use stabcheck_verdict::{Budget, ResourceLimit};

/// How often to tighten the bias before settling for the bounds at hand.
const ATTEMPTS: usize = 8;

pub trait Bellman {
    fn unknowns(&self) -> usize;
    /// The most roundings that any one summand of a result of `apply` has been through.
    fn roundings(&self) -> usize;
    /// The right-hand sides at these values, which are finite and not negative. Weights are at most 1.
    fn apply(&self, values: &[f64]) -> Vec<f64>;
    /// Moves the values to where each is within the tolerance of its right-hand side plus the bias.
    /// Gives `false` if it finds that floating point will not get there.
    fn solve(&self, values: &mut [f64], bias: f64, tolerance: f64, budget: &Budget) -> Result<bool, ResourceLimit>;
}

#[derive(Clone, Copy)]
enum Bound {
    Lower,
    Upper,
}

/// A guess at the solution, if floating point can make one.
pub fn estimate(equations: &impl Bellman, tolerance: f64, budget: &Budget) -> Result<Option<Vec<f64>>, ResourceLimit> {
    let mut values = vec![0.0; equations.unknowns()];
    Ok(equations.solve(&mut values, 0.0, tolerance, budget)?.then_some(values))
}

/// An interval for each unknown, as narrow as the precision asks unless rounding stands in the way.
/// `None` if nothing could be proved.
pub fn bounds(
    equations: &impl Bellman,
    precision: f64,
    budget: &Budget,
) -> Result<Option<Vec<(f64, f64)>>, ResourceLimit> {
    // Where each step costs at least 1, a bias of b moves a value by at most b times itself. The
    // interval is then 2b wide, which is 0.8 of the precision.
    let mut bias = precision.min(0.1) / 2.5;
    let Some(estimate) = estimate(equations, bias * 0.8, budget)? else { return Ok(None) };
    let least_bias = least_bias(equations, &estimate);
    let mut proved = None;
    for _ in 0..ATTEMPTS {
        let is_last = bias <= least_bias;
        bias = bias.max(least_bias);
        let Some(lower) = bound(equations, &estimate, Bound::Lower, bias, budget)? else { break };
        let Some(upper) = bound(equations, &estimate, Bound::Upper, bias, budget)? else { break };
        let widest = lower.iter().zip(&upper).map(|(lower, upper)| (upper - lower) / lower).fold(0.0, f64::max);
        proved = Some(lower.into_iter().zip(upper).collect());
        if widest <= precision * 0.9 || is_last {
            break;
        }
        bias *= (precision / widest / 2.0).max(1e-4);
    }
    Ok(proved)
}

/// A guess passes the check only if its bias outweighs the rounding in its right-hand side. So this
/// is also about the best precision that floats can prove.
pub fn least_bias(equations: &impl Bellman, estimate: &[f64]) -> f64 {
    8.0 * relative_error(equations) * estimate.iter().copied().fold(0.0, f64::max)
}

/// A bound on the relative error of `apply`, with room for the roundings of the check itself.
///
/// One rounding multiplies by 1 + d, where |d| is at most u = `EPSILON` / 2. No summand is negative, so
/// a sum is as accurate as its worst summand, and k roundings give a factor within ku / (1 - ku) of 1
/// (Higham, "Accuracy and Stability of Numerical Algorithms", lemma 3.1). That is below 2ku, or k
/// times `EPSILON`. The check rounds three more times, for which it gets four.
fn relative_error(equations: &impl Bellman) -> f64 {
    (equations.roundings() + 4) as f64 * f64::EPSILON
}

/// Whether the values are proved to lie on that side of the solution.
fn is_bound(equations: &impl Bellman, values: &[f64], side: Bound) -> bool {
    let relative = relative_error(equations);
    // A product that underflows is off by up to 2^-1075 however small it is, and no later weight
    // enlarges that. So 2^-1022 covers more products than memory can hold.
    let absolute = f64::MIN_POSITIVE;
    let holds = |(&value, applied): (&f64, f64)| match side {
        Bound::Upper => applied * (1.0 + relative) + absolute <= value,
        // A sum that overflowed says nothing, and no cost is below 0.
        Bound::Lower => value == 0.0 || (applied.is_finite() && applied * (1.0 - relative) - absolute >= value),
    };
    values.iter().all(|value| value.is_finite()) && values.iter().zip(equations.apply(values)).all(holds)
}

fn bound(
    equations: &impl Bellman,
    estimate: &[f64],
    side: Bound,
    bias: f64,
    budget: &Budget,
) -> Result<Option<Vec<f64>>, ResourceLimit> {
    let signed_bias = match side {
        Bound::Lower => -bias,
        Bound::Upper => bias,
    };
    // Where each step costs at least 1, scaling adds the bias by itself.
    let mut values: Vec<_> = estimate.iter().map(|value| (value * (1.0 + signed_bias)).max(0.0)).collect();
    if is_bound(equations, &values, side) {
        return Ok(Some(values));
    }
    equations.solve(&mut values, signed_bias, bias / 2.0, budget)?;
    values.iter_mut().for_each(|value| *value = value.max(0.0));
    Ok(is_bound(equations, &values, side).then_some(values))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The one equation x = constant + weight * x, with a solver that is off by a factor.
    struct Line {
        constant: f64,
        weight: f64,
        off_by: f64,
    }

    impl Bellman for Line {
        fn unknowns(&self) -> usize {
            1
        }

        fn roundings(&self) -> usize {
            2
        }

        fn apply(&self, values: &[f64]) -> Vec<f64> {
            vec![self.constant + self.weight * values[0]]
        }

        fn solve(&self, values: &mut [f64], bias: f64, _: f64, _: &Budget) -> Result<bool, ResourceLimit> {
            values[0] = (self.constant + bias) / (1.0 - self.weight) * self.off_by;
            Ok(true)
        }
    }

    fn sides(constant: f64, weight: f64, value: f64) -> [bool; 2] {
        [Bound::Lower, Bound::Upper].map(|side| is_bound(&Line { constant, weight, off_by: 1.0 }, &[value], side))
    }

    #[test]
    fn a_bound_must_be_clear_of_every_rounding() {
        // The right-hand side is 1 at every value, give or take six epsilons.
        let at = |epsilons: f64| sides(1.0, 0.0, 1.0 + epsilons * f64::EPSILON);
        assert_eq!([at(-7.0), at(-5.0), at(5.0), at(7.0)], [[true, false], [false; 2], [false; 2], [false, true]]);
    }

    #[test]
    fn underflow_and_overflow_prove_nothing() {
        assert_eq!(sides(0.0, 0.5, 0.0), [true, false]);
        assert_eq!(sides(1e-310, 0.0, 1e-311), [false, false]);
        assert_eq!(sides(f64::MAX, 0.5, f64::MAX), [false, false]);
        assert_eq!(sides(1.0, 0.5, f64::INFINITY), [false, false]);
    }

    #[test]
    fn a_precision_that_rounding_forbids_still_gives_bounds() {
        let truth = 2f64.powi(34);
        let line = Line { constant: 1.0, weight: 1.0 - 1.0 / truth, off_by: 1.0 };
        let (low, high) = bounds(&line, 1e-9, &Budget::with_memory(0)).unwrap().unwrap()[0];
        assert!(low < truth && truth < high && high - low < truth * 1e-3);
    }

    #[test]
    fn a_wrong_guess_gives_no_bounds_and_a_right_one_narrow_ones() {
        let bounds =
            |constant, off_by| bounds(&Line { constant, weight: 0.5, off_by }, 1e-6, &Budget::with_memory(0)).unwrap();
        assert_eq!([bounds(1.0, 0.999), bounds(1.0, 1.001)], [None, None]);
        for constant in [1e-5, 1.0, 1e5] {
            let (low, high) = bounds(constant, 1.0).unwrap()[0];
            assert!(low < 2.0 * constant && 2.0 * constant < high && high - low <= low * 1e-6, "{constant}");
        }
    }
}
