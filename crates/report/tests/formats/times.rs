//! Times: intervals, rounds, bounds, and the protocols that have none.

use serde_json::json;
use stabcheck_network::Network;
use stabcheck_results::{ClaimedBound, Hunt, Measure, MeasureSweep, Report, Tightest, Verdict, WorstOfSize};
use stabcheck_verdict::{Ending, Finding, PruningLimit, Unit, Value};

use crate::support::*;

fn rising(nodes: usize, unit: Unit) -> Measure {
    measured(setting(&flags("rule up when not x { x := true }"), "central unfair"), &ring(nodes), unit)
}

/// As a proof and a run give it, with no search.
fn within(mut measure: Measure, lower: f64, upper: f64) -> Measure {
    let found = measure.outcome.as_mut().unwrap();
    found.worst = Value::Between(lower, upper);
    found.histogram.clear();
    measure.open = Some(PruningLimit::NoCloser.into());
    measure
}

fn table_of(measures: [Measure; 2]) -> MeasureSweep {
    let size = |worst: Measure| WorstOfSize {
        nodes: worst.instance.network.nodes(),
        graphs: 1,
        undecided: 0,
        worst: Some(worst),
    };
    MeasureSweep {
        setting: measures[0].setting.clone(),
        coverage: Default::default(),
        unit: measures[0].unit,
        sizes: measures.map(size).to_vec(),
        other_costs: Vec::new(),
        bounds: Vec::new(),
        violation: None,
        undecided: Vec::new(),
        stopped: None,
        from_journal: 0,
        seconds: 0.0,
    }
}

#[test]
fn a_run_that_is_measured_in_rounds_shows_where_each_ends() {
    let model = "protocol t on rings\nvar x: 0..2\nrule up when x < 2 { x := x + 1 }\nlegitimate when terminal";
    let report = |unit| Report::Measure(Box::new(measured(setting(model, "synchronous unfair"), &ring(2), unit)));
    let in_rounds = report(Unit::Rounds);
    assert_eq!(json(&in_rounds)["round_ends"], json!([1, 2]));
    assert_says(&text(&in_rounds), &["x: 0 → 1\n       here round 1 ends\n    2. ", "here round 2 ends"]);
    let view = View::of(&in_rounds);
    for written in [view.html(), view.svg().unwrap().unwrap(), view.dot().unwrap()] {
        assert_says(&written, &["round 2 ends"]);
    }
    assert!(!text(&report(Unit::Steps)).contains("round"));
    assert_eq!(json(&Report::Measure(Box::new(rising(3, Unit::Rounds))))["round_ends"], json!([3]));
}

#[test]
fn a_run_that_overruns_a_bound_is_counted_from_where_that_is_false() {
    let model =
        "protocol t on rings\nvar x: 0..3\ninit when all(p.x == 0 for p in nodes)\nrule up when x < 3 { x := x + 1 }";
    let with =
        |property: &str| checked(setting(&format!("{model}\nproperty p: {property}"), "synchronous unfair"), &ring(2));
    let mut check = with("always most(rounds until terminal) <= 1");
    check.findings = with("always not terminal").findings;
    let Finding::Violated { counterexample: Some(found), .. } = &mut check.findings[0] else { panic!("it terminates") };
    found.ending = Ending::Overrun;
    found.premise = 1;
    let said = [
        "here the bound is false, and the count begins\n    2. ",
        "here round 2 ends",
        "is false after step 1: the run of 2 steps from there costs more than it allows.",
    ];
    assert_says(&text(&Report::Check(Box::new(check))), &said);
}

#[test]
fn an_interval_has_its_two_ends_and_no_mean() {
    let report = Report::Measure(Box::new(within(rising(3, Unit::Steps), 3.0, 5.0)));
    assert_eq!(last_line(&report), "undecided: the stabilization time is [3, 5] steps");
    assert_says(&text(&report), &["The longest run that was found", "No longer run was found"]);
    let document = json(&report);
    assert_eq!(
        [&document["verdict"], &document["lower"], &document["upper"]],
        [&json!("undecided"), &json!(3), &json!(5)]
    );
    assert_eq!(document.get("mean"), None);
    assert_says(&View::of(&report).csv(), &["worst,steps,3,5,", "mean,steps,undecided,undecided,"]);

    let open = Report::Measure(Box::new(within(rising(3, Unit::Steps), 3.0, f64::INFINITY)));
    assert_eq!(last_line(&open), "undecided: the stabilization time is at least 3 steps");
}

#[test]
fn a_time_does_not_hide_that_closure_is_broken() {
    let setting = setting(&flags("rule flip when true { x := not x }"), "synchronous unfair");
    let mut measure = rising(2, Unit::Steps);
    measure.violation = Some(Box::new(checked(setting, &ring(2))));
    let report = Report::Measure(Box::new(measure));
    assert_eq!(last_line(&report), "violated: closure, convergence; the stabilization time is 2 steps");
    assert_says(&text(&report), &["Counterexample to closure"]);
    let view = View::of(&report);
    assert_says(&view.csv(), &["violates closure"]);
    assert_says(&view.latex(), &["violates closure"]);
    assert_eq!(replay(view.json().as_bytes()), Replay::Genuine(2));
}

#[test]
fn a_csv_names_the_worst_network_in_columns_for_a_program() {
    let rooted =
        |nodes| measured(setting(DIJKSTRA, "central unfair"), &Network { root: Some(1), ..ring(nodes) }, Unit::Steps);
    let written = View::of(&Report::MeasureSweep(Box::new(table_of([2, 3].map(rooted))))).csv();
    let mut reader = csv::Reader::from_reader(written.as_bytes());
    let columns = reader.headers().unwrap().clone();
    let row = reader.records().last().unwrap().unwrap();
    let cell = |name: &str| &row[columns.iter().position(|column| column == name).unwrap()];
    assert_eq!([cell("edges"), cell("root"), cell("ids")], ["[[0,1],[1,2],[2,0]]", "1", ""]);
    assert_eq!(serde_json::from_str::<Network>(cell("graph")).unwrap(), Network { root: Some(1), ..ring(3) });
}

#[test]
fn the_plot_draws_the_bound() {
    let mut sweep = table_of([2, 3].map(|nodes| rising(nodes, Unit::Steps)));
    let tightest = |nodes: usize| {
        let time = Value::Exact(nodes.into());
        Some(Tightest { network: ring(nodes), time, limit: (2 * nodes).into(), verdict: Verdict::Holds })
    };
    sweep.bounds.push(ClaimedBound {
        text: "steps <= 2*n".to_owned(),
        unit: Unit::Steps,
        is_strict: false,
        limit: "2*n".to_owned(),
        tightest: [2, 3].map(tightest).to_vec(),
        violation: None,
    });
    let report = Report::MeasureSweep(Box::new(sweep));
    assert_eq!(last_line(&report), "holds: steps <= 2*n, on 2 graphs");
    assert_says(&View::of(&report).html(), &["<title>steps &lt;= 2*n: 4</title>", "<title>steps &lt;= 2*n: 6</title>"]);
}

#[test]
fn a_hunt_for_long_runs_gives_lower_ends_and_a_guess() {
    let mut sweep = table_of([2, 3].map(|nodes| within(rising(nodes, Unit::Moves), nodes as f64, f64::INFINITY)));
    sweep.coverage.hunt = Some(Hunt { guesses: vec![(Unit::Moves, "n".to_owned())], ..Hunt::default() });
    let report = Report::MeasureSweep(Box::new(sweep));
    assert_eq!(
        last_line(&report),
        "undecided: the worst time is at least 3 moves on 3 nodes; a hunt proves no upper bound"
    );
    assert_says(&text(&report), &["at least 2", "A guess from these sizes: moves = n"]);
    let view = View::of(&report);
    assert_says(&view.html(), &["nodes 3: at least 3 moves"]);
    assert_says(&view.latex(), &[r"$\geq 3$"]);
    assert_eq!(json(&report)["hunt"]["guesses"], json!({"moves": "n"}));
}
