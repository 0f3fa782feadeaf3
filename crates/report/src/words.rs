//! Numbers, sizes and lists as words.

use std::fmt::Display;

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use stabcheck_lang::Fairness;
use stabcheck_results::{Setting, Tightest};
use stabcheck_verdict::{Method, Unit, Value};

/// `1 node`, `2 nodes`.
pub(crate) fn count(number: impl Display, noun: &str) -> String {
    let number = number.to_string();
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

/// The first `most` items, and how many more there are.
pub(crate) fn abridged(mut items: impl Iterator<Item = String>, most: usize, separator: &str) -> String {
    let shown = items.by_ref().take(most).collect::<Vec<_>>().join(separator);
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// A count in full, or if it is too long to read, as `9.5e16`.
pub fn big(number: &UBig) -> String {
    const LONGEST: usize = 9;
    let length = number.to_string().len();
    if length <= LONGEST {
        return number.to_string();
    }
    // Half a unit of the second digit rounds it, and may carry into a new first one.
    let rounded = (number + UBig::from(10_u8).pow(length - 3) * 5_u8).to_string();
    format!("{}.{}e{}", &rounded[..1], &rounded[1..2], rounded.len() - 1)
}

pub(crate) fn seconds(seconds: f64) -> String {
    if seconds < 10.0 { format!("{seconds:.2} s") } else { format!("{seconds:.0} s") }
}

/// With single spaces for all that separates its words.
pub(crate) fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// `a`, `a and b`, `a, b and c`.
pub(crate) fn listing(items: &[impl AsRef<str>]) -> String {
    let items: Vec<_> = items.iter().map(AsRef::as_ref).collect();
    match items.split_last() {
        Some((last, [])) => (*last).to_owned(),
        Some((last, others)) => format!("{} and {last}", others.join(", ")),
        None => String::new(),
    }
}

/// With a capital and a full stop.
pub(crate) fn sentence(text: &str) -> String {
    let mut letters = text.trim_end_matches('.').chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['.']).collect()
}

/// With a space for each character that XML may not hold.
pub(crate) fn xml_text(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}'), " ")
}

/// A bound's value on one network.
pub(crate) fn limit_text(tightest: &Tightest) -> String {
    if tightest.is_rounded() { format!("{:.6}", tightest.limit.to_f64().value()) } else { tightest.limit.to_string() }
}

/// How far a time stays below its bound.
pub(crate) fn slack_text(tightest: &Tightest) -> String {
    match (tightest.slack(), &tightest.time) {
        (None, _) => "-infinite".to_owned(),
        (Some(Value::Between(slack, _)), Value::Exact(_)) => format!("{slack:.6}"),
        (Some(slack), _) => value_text(&slack),
    }
}

pub(crate) fn unit(unit: Unit) -> &'static str {
    match unit {
        Unit::Steps => "steps",
        Unit::Moves => "moves",
        Unit::Rounds => "rounds",
    }
}

/// For a person.
pub fn method_name(method: Method) -> &'static str {
    match method {
        Method::Search => "search",
        Method::Sat => "SAT",
        Method::Induction => "induction",
        Method::Stairs => "stairs",
        Method::Rounds => "a bound on rounds",
        Method::Run => "a run that was tried",
        Method::Pruning => "pruning and SAT",
    }
}

/// For a program.
pub(crate) fn method_key(method: Method) -> &'static str {
    match method {
        Method::Search => "search",
        Method::Sat => "sat",
        Method::Induction => "induction",
        Method::Stairs => "stairs",
        Method::Rounds => "rounds",
        Method::Run => "run",
        Method::Pruning => "pruning",
    }
}

pub(crate) fn scheduling(setting: &Setting) -> String {
    let fairness = match setting.fairness() {
        Fairness::Unfair => "unfair".to_owned(),
        fairness @ (Fairness::Weak | Fairness::Strong | Fairness::Bounded(_) | Fairness::Random) => {
            format!("{fairness} fairness")
        }
    };
    format!("{} scheduler, {fairness}", setting.scheduler())
}

/// Floats that enclose a value, unless it is infinite. The upper one is infinite past the largest float.
pub fn enclosure(value: &Value) -> Option<(f64, f64)> {
    match value {
        Value::Infinite => None,
        Value::Between(lower, upper) => Some((*lower, *upper)),
        Value::Exact(exact) => {
            let near = exact.to_f64().value();
            let is_exact = RBig::try_from(near).is_ok_and(|back| back == *exact);
            Some(if is_exact { (near, near) } else { (near.next_down(), near.next_up()) })
        }
    }
}

/// The two ends as decimals, rounded outward so that they still enclose the value.
pub(crate) fn ends(value: &Value) -> (String, String) {
    match (value, enclosure(value)) {
        (Value::Exact(exact), _) if exact.is_int() => (exact.to_string(), exact.to_string()),
        (Value::Exact(exact), Some((_, upper))) if upper.is_infinite() => {
            (exact.floor().to_string(), exact.ceil().to_string())
        }
        (_, None) => ("infinite".to_owned(), "infinite".to_owned()),
        (_, Some((lower, upper))) => {
            // One place more than the width shows, so that rounding widens the interval little.
            let places = if upper > lower { (1.0 - (upper - lower).log10()).ceil().clamp(1.0, 12.0) } else { 12.0 };
            (decimal(lower, places as usize, RBig::floor), decimal(upper, places as usize, RBig::ceil))
        }
    }
}

/// The word for an infinite float. A slack has no lower bound where its time has no upper one.
pub(crate) fn infinity(number: f64) -> &'static str {
    if number < 0.0 { "-infinite" } else { "infinite" }
}

/// A float with many digits before the point gets an exponent, and is rounded to 15 places before that.
fn decimal(number: f64, places: usize, round: fn(&RBig) -> IBig) -> String {
    let Ok(exact) = RBig::try_from(number) else { return infinity(number).to_owned() };
    if number < 1e21 {
        return fixed_point(exact, places, round);
    }
    let exponent = exact.floor().to_string().len() - 1;
    format!("{}e{exponent}", fixed_point(exact / power_of_ten(exponent), 15, round))
}

fn fixed_point(number: RBig, places: usize, round: fn(&RBig) -> IBig) -> String {
    let digits = round(&(number * power_of_ten(places))).to_string();
    let (sign, digits) = digits.strip_prefix('-').map_or(("", digits.as_str()), |rest| ("-", rest));
    let digits = format!("{digits:0>width$}", width = places + 1);
    let (whole, fraction) = digits.split_at(digits.len() - places);
    format!("{sign}{whole}.{fraction}").trim_end_matches('0').trim_end_matches('.').to_owned()
}

fn power_of_ten(exponent: usize) -> RBig {
    UBig::from(10_u8).pow(exponent).into()
}

/// `13`, `48/7 (about 6.857143)`, `[11.916666, 11.916667]`, `[1.5e308, infinite]` or `infinite`.
pub fn value_text(value: &Value) -> String {
    match (value, ends(value)) {
        (Value::Exact(exact), _) if !exact.is_int() => match UBig::try_from(exact.floor()) {
            Ok(whole) if exact.to_f64().value() > 1e41 => format!("{exact} (about {})", big(&whole)),
            _ => format!("{exact} (about {:.6})", exact.to_f64().value()),
        },
        (_, (lower, upper)) if lower == upper => lower,
        (_, (lower, upper)) => format!("[{lower}, {upper}]"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn printed_ends_enclose_the_interval() {
        assert_eq!(value_text(&Value::Between(11.91666619, 11.91666711)), "[11.91666619, 11.91666712]");
        assert_eq!(value_text(&Value::Between(1999999.25, 2000000.75)), "[1999999.2, 2000000.8]");
        assert_eq!(value_text(&Value::Between(0.0, 0.0)), "0");
        assert_eq!(value_text(&Value::Between(20.0, 20.0)), "20");
    }

    #[test]
    fn a_large_count_is_rounded_to_two_digits() {
        let counts = [999_999_999_u64, 1_000_000_000, 94_567_000_000_000_000, 99_600_000_000].map(UBig::from);
        assert_eq!(counts.each_ref().map(big), ["999999999", "1.0e9", "9.5e16", "1.0e11"]);
    }

    #[test]
    fn a_fraction_lies_between_its_floats() {
        let third = RBig::from_parts(1.into(), 3_u8.into());
        let (lower, upper) = enclosure(&Value::Exact(third.clone())).unwrap();
        assert!(RBig::try_from(lower).unwrap() < third && third < RBig::try_from(upper).unwrap());
        assert_eq!(value_text(&Value::Exact(third)), "1/3 (about 0.333333)");
    }

    #[test]
    fn a_value_may_pass_the_largest_float() {
        assert_eq!(value_text(&Value::Between(f64::MAX, f64::INFINITY)), "[1.797693134862315e308, infinite]");
        assert_eq!(value_text(&Value::Between(2.5, f64::INFINITY)), "[2.5, infinite]");
        assert_eq!(value_text(&Value::Between(1e22, 2e22)), "[1e22, 2e22]");
        let third = Value::Exact(power_of_ten(400) / RBig::from(3));
        assert!(value_text(&third).ends_with("/3 (about 3.3e399)"));
        assert_eq!(ends(&third), ("3".repeat(400), "3".repeat(399) + "4"));
    }
}
