//! Which marks and variables a trace shows.

use stabcheck_network::{Family, parse};
use stabcheck_results::Report;

use crate::support::*;

const LEVELS: &str = "protocol t on rings\nvar x: 0..3\nvar y: bool
init when all(p.x == 0 and not p.y for p in nodes)
def low = x < 2\ndef high = x == 3\ndef alarm = high and y\ndef rising = x < 3
rule up when rising { (x, y) := (x + 1, true) }\n";

fn levels(property: &str) -> Report {
    check(&format!("{LEVELS}property p: always {property}"), "synchronous unfair", &ring(2))
}

fn words(words: &[&str]) -> Vec<String> {
    words.iter().map(|&word| word.to_owned()).collect()
}

/// The marks that the terminal names. The figure and the page must have the same, but for `enabled`.
#[track_caller]
fn marks(report: &Report, options: &Options) -> Vec<&'static str> {
    let text = text_with(report, options);
    let figure = View::new(report, options).svg().unwrap().unwrap();
    let page = View::new(report, options).html();
    let mut shown = Vec::new();
    for mark in ["low", "high", "alarm", "rising", "enabled"] {
        let is_shown = text.contains(&format!(" {mark} at "));
        if mark != "enabled" {
            assert_eq!(figure.contains(&format!(">{mark}<")), is_shown, "{mark} in the figure");
            assert_eq!(page.contains(&format!(r#""meaning":"{mark}""#)), is_shown, "{mark} in the page");
        }
        shown.extend(is_shown.then_some(mark));
    }
    shown
}

#[test]
fn the_marks_are_those_that_the_property_or_the_user_names() {
    let of_alarm = levels("not any(p.alarm for p in nodes)");
    assert_eq!(marks(&of_alarm, &Options::default()), ["alarm"]);
    assert_eq!(marks(&levels("all(p.low or not p.high for p in nodes)"), &Options::default()), ["low", "high"]);
    assert_eq!(marks(&levels("all(p.x < 3 for p in nodes)"), &Options::default()), ["enabled"]);
    for chosen in [&["low", "high", "alarm", "rising", "enabled"][..], &["rising"], &[]] {
        assert_eq!(marks(&of_alarm, &Options { marks: Some(words(chosen)), ..Options::default() }), chosen);
    }
}

#[test]
fn only_the_chosen_variables_are_shown() {
    let report = levels("not any(p.alarm for p in nodes)");
    let options = Options { show: words(&["y"]), ..Options::default() };
    let text = text_with(&report, &options);
    assert_says(&text, &["node 0  y = false\n", "runs up  y: false → true\n", "2. node 0 runs up\n"]);
    let figure = View::new(&report, &options).svg().unwrap().unwrap();
    assert!(figure.contains(">y = ") && !figure.contains(">x = "));
}

#[test]
fn a_pointer_that_the_reason_needs_is_never_hidden() {
    let model = "protocol t on graphs\nvar up: neighbor\nvar other: neighbor\nvar x: bool
        rule r when false { x := true }\nproperty p: always all(p.up.x for p in nodes)";
    let report = check(model, "central unfair", &parse("path:2", Family::Graphs).unwrap().network);
    assert_says(&text(&report), &["node 0  up = 1, other = 1, x = "]);
    assert_says(&text_with(&report, &Options { show: words(&["x"]), ..Options::default() }), &["node 0  up = 1, x = "]);
}

#[test]
fn a_name_that_the_model_lacks_is_refused() {
    let protocol = instance(&setting(&format!("{LEVELS}property p: silent"), "central unfair"), &ring(2)).protocol;
    let validate = |show, marks| {
        Options { show: words(show), marks: Some(words(marks)), ..Options::default() }.validate(&protocol)
    };
    assert_eq!(validate(&["x"], &["low", "enabled"]), Ok(()));
    assert_says(&validate(&["z"], &[]).unwrap_err(), &["--show", "`z`", "x, y"]);
    assert_says(&validate(&[], &["x"]).unwrap_err(), &["--marks", "`x`", "low, high"]);
}
