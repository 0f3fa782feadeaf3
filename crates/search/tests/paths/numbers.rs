//! Values at the ends of what `i64` and `f64` can hold.

use dashu_ratio::RBig;
use stabcheck_verdict::Measured;

use super::*;

fn streak(length: u32) -> Instance {
    let text = format!(
        "var x: 0..{length} if root
        rule r when root and x < {length} {{ with 1/2 {{ x := x + 1 }} else {{ x := 0 }} }}
        legitimate when terminal"
    );
    on_ring(2, &text)
}

fn measured(instance: &Instance, task: Task, precision: f64, exact: bool) -> Measured {
    let measurement = Measurement { unit: Unit::Steps, precision, exact };
    measure(instance, &task, &measurement, &budget()).unwrap()
}

fn contains(value: &Value, truth: &RBig) -> bool {
    let fraction = |end: &f64| RBig::try_from(*end).unwrap();
    matches!(value, Value::Between(low, high) if fraction(low) <= *truth && *truth <= fraction(high))
}

#[test]
fn a_streak_of_heads_takes_its_time_however_long_that_is() {
    for length in [10, 70, 1023, 1100] {
        let truth = (UBig::ONE << (length as usize + 1)) - 2u8;
        let found = measured(&streak(length), task(Scheduler::Central, true), 1e-6, false);
        if length < 1023 {
            assert!(contains(&found.worst, &truth.clone().into()), "{length}: {:?}", found.worst);
        } else {
            assert_eq!(found.worst, Value::Exact(truth.clone().into()));
        }
        assert_eq!(found.histogram.len(), length as usize + 1);
        assert_eq!(found.histogram.last().unwrap().time, Some(truth));
    }
}

#[test]
fn a_start_that_never_arrives_leaves_the_other_times_right() {
    let text = "var x: 0..71 if root
        rule r when root and x < 70 { with 1/2 { x := x + 1 } else { x := 0 } }
        legitimate when any(p.x == 70 for p in nodes if p.root)";
    let found = measured(&on_ring(2, text), task(Scheduler::Central, true), 1e-6, false);
    let times: Vec<_> = found.histogram.into_iter().rev().take(2).map(|bin| bin.time).collect();
    assert_eq!(times, [None, Some((UBig::ONE << 71) - 2u8)]);
}

#[test]
fn a_stiff_chain_is_solved_by_elimination() {
    let text = "var x: 0..2
        rule r when x <= pred.x { with 1 - 1/10**9 { x := (x + 1) mod 3 } else with 1/10**12 { x := pred.x } }
        rule s when x != pred.x { with 1/10**6 { x := pred.x } }
        legitimate when all(p.x == 2 for p in nodes)";
    let task = Task { fairness: Fairness::Bounded(1), ..task(Scheduler::Distributed, true) };
    let found = measured(&on_ring(3, text), task, 1e-12, false).worst;
    assert!(matches!(found, Value::Between(low, high) if high - low <= low * 1e-12), "{found:?}");
}

/// Whether each property holds.
fn verdicts(text: &str, fairness: Fairness) -> Vec<bool> {
    let checked = check(&on_ring(2, text), &Task { fairness, ..task(Scheduler::Central, true) }, &budget()).unwrap();
    violations(&checked).iter().map(UBig::is_zero).collect()
}

#[test]
fn overflow_and_underflow_give_no_false_bound() {
    // With six factors a coin is within floating point, and three in a row are not. With nine, one is not.
    for factors in [6, 9] {
        let text = format!(
            "param e = 1{}
            var x: 0..3 if root
            rule r when root and x < 3 {{ with e {{ x := x + 1 }} else {{ x := 0 }} }}
            property too_low: always expected(steps until terminal) < 1/e/e/e
            property high_enough: always expected(steps until terminal) < 2/e/e/e
            property finite: always expected(steps until terminal) < infinite
            property inverse: always terminal or 1 / expected(steps until terminal) > 0
            property possible: always chance(terminal within 3) > 0",
            "/10**18".repeat(factors)
        );
        for fairness in [Fairness::Unfair, Fairness::Random] {
            assert_eq!(verdicts(&text, fairness), [false, true, true, true, true], "{factors} {fairness}");
        }
    }
}

#[test]
fn a_cost_below_the_least_float_is_not_zero() {
    let text = "param e = 1/10**18/10**18/10**18/10**18/10**18/10**18
        var x: 0..6 if root
        rule r when root and x < 5 { with e { x := x + 1 } else { x := 6 } }
        def at(v) = any(p.x == v for p in nodes if p.root)
        property positive: always at(0) implies expected(count(at(4)) until terminal) > 0
        property tiny: always at(0) implies expected(count(at(4)) until terminal) <= e*e*e*e";
    assert_eq!(verdicts(text, Fairness::Unfair), [true, true]);
}

/// `None` if the model fails. The items depend on a variable, so nothing is folded away.
fn equals(aggregate: &str, items: &[i128], total: i128) -> Option<bool> {
    let literal = |value: i128| if value < 0 { format!("(-{} - 1)", -value - 1) } else { value.to_string() };
    let items: Vec<_> = items.iter().map(|&item| format!("if x then {} else 1", literal(item))).collect();
    let text = format!(
        "var x: bool if root
        rule r when root and x and {aggregate}([{}]) != {} {{ }}
        property p: silent",
        items.join(", "),
        literal(total)
    );
    match check(&on_ring(2, &text), &task(Scheduler::Central, true), &budget()) {
        Ok(checked) => Some(checked.findings == [Finding::Holds]),
        Err(NoAnswer::ModelError(_)) => None,
        Err(other) => panic!("{other:?}"),
    }
}

#[test]
fn only_the_total_of_a_sum_or_a_product_must_fit() {
    let min = i128::from(i64::MIN);
    let max = i128::from(i64::MAX);
    let lists = [
        [1 << 40, 1 << 40, 0],
        [1 << 40, 1 << 40, 1],
        [1 << 62, 2, -1],
        [1 << 62, -2, -1],
        [min, 1, 1],
        [min, -1, -1],
        [min, 2, 1],
        [max, 1, -1],
        [max, 1, 0],
        [min, max, 1],
        [min, -1, 1],
    ];
    for mut items in lists {
        for _ in 0..3 {
            items.rotate_left(1);
            for (aggregate, total) in [("sum", items.iter().sum::<i128>()), ("product", items.iter().product())] {
                let expected = (min..=max).contains(&total).then_some(true);
                assert_eq!(equals(aggregate, &items, total.clamp(min, max)), expected, "{aggregate} of {items:?}");
            }
        }
    }
}

#[test]
fn infinite_times_a_negative_item_fails_in_any_order() {
    for (items, fails) in [("-1, -1, infinite", true), ("infinite, -1, -1", true), ("2, infinite, 1/2", false)] {
        let text = format!("var x: bool\nproperty p: always product([{items}]) > 0");
        let answer = check(&on_ring(2, &text), &task(Scheduler::Central, true), &budget());
        assert_eq!(matches!(answer, Err(NoAnswer::ModelError(_))), fails, "{items}");
    }
}

#[test]
fn floats_grow_as_wide_as_a_stiff_chain_needs() {
    for rare in ["1/10**17/10**17", "1/10**17/10**17/10**17/10**17"] {
        let text = format!(
            "var x: 0..2
            rule bump when x == pred.x {{ with 1 - 1/10**16 {{ x := (x + 1) mod 3 }} }}
            rule copy when x != pred.x {{ with {rare} {{ x := pred.x }} }}
            legitimate when all(p.x == 1 for p in nodes)"
        );
        let task = Task { fairness: Fairness::Random, ..task(Scheduler::Central, true) };
        let measurement = Measurement { unit: Unit::Rounds, precision: 1e-6, exact: false };
        let budget = budget();
        let found = measure(&on_ring(3, &text), &task, &measurement, &budget).unwrap().worst;
        assert!(matches!(found, Value::Between(low, high) if low > 1e33 && high - low <= low * 1e-6), "{found:?}");
    }
}
