//! Values at the limits of 64-bit integers and of floats.

use dashu_int::UBig;
use stabcheck_reference::{check, measure};
use stabcheck_verdict::{Finding, Measurement, NoAnswer, Unit, Value};

use crate::{budget, pair, task, violations, worst};

#[test]
fn a_total_does_not_depend_on_the_order_of_its_items() {
    const MAX: &str = "9223372036854775807";
    // `None` is a failure.
    let cases = [
        ("product", ["2**40", "2**40", "0"], Some("0")),
        ("product", ["2**62", "2", "-1"], Some("-9223372036854775807 - 1")),
        ("product", ["2**62", "2", "1"], None),
        ("product", [MAX, MAX, MAX], None),
        ("sum", [MAX, "1", "-1"], Some(MAX)),
        ("sum", [MAX, "1", "0"], None),
        ("product", ["infinite", "1/2", "3"], Some("infinite")),
        ("product", ["infinite", "-1", "-1"], None),
        ("product", ["infinite", "0", "1"], None),
        ("sum", ["infinite", "-1", "1/2"], Some("infinite")),
    ];
    for (total, mut items, value) in cases {
        for _ in items {
            items.rotate_left(1);
            let claim = format!("{total}([{}]) == {}", items.join(", "), value.unwrap_or("0"));
            let instance = pair(&format!("var x: bool\nproperty p: always {claim}"));
            match check(&instance, &task("central", "unfair"), &budget()) {
                Ok(checked) => assert!(value.is_some() && checked.findings == [Finding::Holds], "{claim}"),
                Err(no_answer) => assert!(value.is_none() && matches!(no_answer, NoAnswer::ModelError(_)), "{claim}"),
            }
        }
    }
}

#[test]
fn a_value_past_the_largest_float_is_still_compared_rightly() {
    let with = |claim: &str| {
        let instance = pair(&format!(
            "param e = 1/10**18/10**18/10**18/10**18/10**18/10**18\nvar x: 0..3 if root
            rule r when root and x < 3 {{ with e {{ x := x + 1 }} else {{ x := 0 }} }}
            property p: always expected(steps until terminal) {claim}"
        ));
        violations(&instance, &task("central", "unfair"))
    };
    // From x = 0, 1 and 2 it is 1/e^3 plus 1/e^2 + 1/e, plus 1/e^2, and plus nothing.
    assert_eq!([with("< 1/e/e/e"), with("<= 1/e/e/e"), with("< 2/e/e/e"), with("< infinite")], [3, 2, 0, 0]);
}

#[test]
fn a_long_streak_of_coins_has_its_time() {
    let streak = |length| {
        pair(&format!(
            "var x: 0..{length} if root\nlegitimate when terminal
            rule r when root and x < {length} {{ with 1/2 {{ x := x + 1 }} else {{ x := 0 }} }}"
        ))
    };
    let task = task("central", "unfair");
    let time = |length: usize| (UBig::ONE << (length + 1)) - 2u8;
    for length in [1023, 1100] {
        assert_eq!(worst(&streak(length), &task, Unit::Steps, false), Value::Exact(time(length).into()));
    }
    let measurement = Measurement { unit: Unit::Steps, precision: 1e-6, exact: false };
    let histogram = measure(&streak(70), &task, &measurement, &budget()).unwrap().histogram;
    assert!(histogram.last().unwrap().time >= Some(time(70)) && histogram.len() > 50, "{histogram:?}");
}
