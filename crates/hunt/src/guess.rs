//! A polynomial through the longest runs of each size.

use dashu_int::ops::UnsignedAbs;
use dashu_ratio::RBig;

/// A polynomial counts only if it also goes through this many points that it was not fitted to.
const SPARE_POINTS: usize = 2;

/// The polynomial in `n` of the least degree that goes through all the points, as a model would write it. There is
/// none unless points are left to spare. Each point is a size and a cost, and no size comes twice.
pub fn guess(points: &[(usize, u64)]) -> Option<String> {
    // Newton's divided differences: the polynomial is d[0] + (n - n0) * (d[1] + (n - n1) * (d[2] + ...)).
    let sizes: Vec<RBig> = points.iter().map(|&(size, _)| size.into()).collect();
    let mut differences: Vec<RBig> = points.iter().map(|&(_, cost)| cost.into()).collect();
    for order in 1..points.len() {
        for last in (order..points.len()).rev() {
            differences[last] = (&differences[last] - &differences[last - 1]) / (&sizes[last] - &sizes[last - order]);
        }
    }
    let degree = differences.iter().rposition(|difference| !difference.is_zero()).unwrap_or(0);
    if degree + 1 + SPARE_POINTS > points.len() {
        return None;
    }
    let mut coefficients = vec![differences[degree].clone()];
    for order in (0..degree).rev() {
        coefficients.insert(0, differences[order].clone());
        for power in 0..coefficients.len() - 1 {
            let carried = &coefficients[power + 1] * &sizes[order];
            coefficients[power] -= carried;
        }
    }
    Some(written(&coefficients))
}

/// The coefficients are by ascending power.
fn written(coefficients: &[RBig]) -> String {
    let mut text = String::new();
    for (power, coefficient) in coefficients.iter().enumerate().rev().filter(|(_, coefficient)| !coefficient.is_zero())
    {
        let is_negative = *coefficient < RBig::ZERO;
        text += match (text.is_empty(), is_negative) {
            (true, true) => "-",
            (true, false) => "",
            (false, true) => " - ",
            (false, false) => " + ",
        };
        let factor = coefficient.numerator().unsigned_abs();
        let variable = if power == 1 { "n".to_owned() } else { format!("n**{power}") };
        text += &match power {
            0 => factor.to_string(),
            _ if factor.is_one() => variable,
            _ => format!("{factor}*{variable}"),
        };
        if !coefficient.denominator().is_one() {
            text += &format!("/{}", coefficient.denominator());
        }
    }
    if text.is_empty() { "0".to_owned() } else { text }
}
