//! Comparing times that may be exact, proved intervals or infinite.

use dashu_ratio::RBig;
use stabcheck_results::Endpoint;
use stabcheck_verdict::Value;

/// Whether the first is provably the larger.
pub fn exceeds(first: &Value, second: &Value) -> bool {
    Endpoint::lower(first) > Endpoint::upper(second) || (*first == Value::Infinite && *second != Value::Infinite)
}

/// A value that is, or contains, the larger of the two true values.
pub fn larger(first: &Value, second: &Value) -> Value {
    let covers = |a, b| Endpoint::lower(a) >= Endpoint::lower(b) && Endpoint::upper(a) >= Endpoint::upper(b);
    if covers(first, second) {
        first.clone()
    } else if covers(second, first) {
        second.clone()
    } else {
        let (first_lower, first_upper) = outward(first);
        let (second_lower, second_upper) = outward(second);
        Value::Between(first_lower.max(second_lower), first_upper.max(second_upper))
    }
}

fn outward(value: &Value) -> (f64, f64) {
    match value {
        Value::Exact(exact) => {
            let near = exact.to_f64().value();
            let is_exact = RBig::try_from(near).is_ok_and(|near| near == *exact);
            if is_exact { (near, near) } else { (near.next_down(), near.next_up()) }
        }
        Value::Between(lower, upper) => (*lower, *upper),
        Value::Infinite => (f64::INFINITY, f64::INFINITY),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_larger_of_overlapping_values_bounds_both() {
        let wide = Value::Between(1.0, 3.0);
        let narrow = Value::Between(1.5, 2.5);
        let two = Value::Exact(2.into());
        assert_eq!(larger(&wide, &narrow), Value::Between(1.5, 3.0));
        assert_eq!(larger(&two, &wide), Value::Between(2.0, 3.0));
        assert_eq!(larger(&two, &Value::Between(0.5, 1.0)), two);
        assert_eq!(larger(&two, &Value::Infinite), Value::Infinite);
        assert!(!exceeds(&wide, &narrow) && exceeds(&Value::Exact(4.into()), &wide));
        assert!(exceeds(&Value::Infinite, &two) && !exceeds(&Value::Infinite, &Value::Infinite));
    }

    #[test]
    fn an_interval_with_no_upper_end_is_not_taken_for_infinite() {
        let unbounded = Value::Between(3.0, f64::INFINITY);
        let ten = Value::Exact(10.into());
        assert_eq!(larger(&unbounded, &ten), Value::Between(10.0, f64::INFINITY));
        assert!(!exceeds(&unbounded, &ten) && !exceeds(&ten, &unbounded) && exceeds(&Value::Infinite, &unbounded));
    }
}
