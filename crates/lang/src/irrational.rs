//! `log2` and `sqrt`. Each gives two fractions that enclose its value, and that are equal if the value is a fraction.

use dashu_int::ops::{BitTest, SquareRoot, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

/// The binary places to which the two ends agree. It takes 64 to round the logarithm of any whole number.
const PLACES: usize = 96;
/// Each squaring doubles the error, so the logarithm works with twice the places, and a few more.
const WORKING_PLACES: usize = 2 * PLACES + 8;

/// `None` for a negative number.
pub fn sqrt(value: &RBig) -> Option<(RBig, RBig)> {
    let numerator = UBig::try_from(value.numerator().clone()).ok()?;
    // The root of p/q is that of pq, over q.
    let radicand = (numerator * value.denominator()) << (2 * PLACES);
    let root = radicand.sqrt();
    let above = if root.sqr() == radicand { root.clone() } else { &root + UBig::ONE };
    let denominator = value.denominator() << PLACES;
    Some((RBig::from_parts(root.into(), denominator.clone()), RBig::from_parts(above.into(), denominator)))
}

/// `None` unless the number is positive.
pub fn log2(value: &RBig) -> Option<(RBig, RBig)> {
    if *value <= RBig::ZERO {
        return None;
    }
    let (low_above, high_above) = log2_of_whole(&value.numerator().unsigned_abs());
    let (low_below, high_below) = log2_of_whole(value.denominator());
    Some((low_above - high_below, high_above - low_below))
}

/// Each squaring of the mantissa, which is from 1 to 2, gives one more binary place of its logarithm.
fn log2_of_whole(value: &UBig) -> (RBig, RBig) {
    let exponent = value.bit_len() - 1;
    if value.trailing_zeros() == Some(exponent) {
        return (exponent.into(), exponent.into());
    }
    let mut mantissa = (value << WORKING_PLACES) >> exponent;
    let mut places = IBig::from(exponent);
    for _ in 0..PLACES {
        mantissa = mantissa.sqr() >> WORKING_PLACES;
        let has_doubled = mantissa.bit_len() > WORKING_PLACES + 1;
        mantissa >>= usize::from(has_doubled);
        places = (places << 1) + IBig::from(has_doubled);
    }
    // All was rounded down. The places that are cut off are less than one unit, and the rounding far less than another.
    let unit = UBig::ONE << PLACES;
    (RBig::from_parts(places.clone(), unit.clone()), RBig::from_parts(places + IBig::from(2), unit))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ends_are_close_to_the_float_and_equal_only_for_a_fraction() {
        for numerator in 1..40_u32 {
            for denominator in 1..10_u32 {
                let value = RBig::from_parts(numerator.into(), denominator.into());
                let float = f64::from(numerator) / f64::from(denominator);
                let (low, high) = sqrt(&value).unwrap();
                assert!(&low * &low <= value && value <= &high * &high);
                assert_eq!(low == high, &low * &low == value);
                let (low, high) = log2(&value).unwrap();
                assert!(low <= high && (low.to_f64().value() - float.log2()).abs() < 1e-12, "{value}");
                assert_eq!(low == high, float.log2().fract() == 0.0, "{value}");
            }
        }
    }

    #[test]
    fn the_logarithm_of_the_largest_integer_is_below_63() {
        let (low, high) = log2(&i64::MAX.into()).unwrap();
        assert_eq!([low.floor(), high.floor()], [62.into(), 62.into()]);
        assert!(log2(&RBig::ZERO).is_none() && sqrt(&RBig::NEG_ONE).is_none());
    }
}
