//! No format says more than was shown.

use stabcheck_network::{Family, Part};
use stabcheck_results::{
    Claim, ClaimResult, Coverage, Covered, Extent, Hunt, Multiplier, Range, RangeRow, Report, Size, Starts, Suite,
    Sweep, Tally,
};
use stabcheck_verdict::{DecidingLimit, Finding, ResourceLimit};

use crate::support::*;

const RISING: &str = "rule up when not x { x := true }";

#[track_caller]
fn assert_every_format_says(report: &Report, phrase: &str) {
    let view = View::of(report);
    for written in [text(report), view.csv(), view.latex(), view.junit(), view.json(), view.html()] {
        assert_says(&written, &[phrase]);
    }
}

/// One that holds on every ring of 2 and 3 nodes.
fn sweep() -> Sweep {
    Sweep {
        coverage: Coverage { family: Some(Family::Rings), ..Coverage::default() },
        sizes: [2, 3].map(|nodes| Size { nodes, graphs: 1, ..Size::default() }).to_vec(),
        properties: vec![Tally { name: "closure".to_owned(), holding: 2, violating: 0 }],
        ..Sweep::default()
    }
}

fn reported(sweep: Sweep) -> Report {
    Report::Sweep(Box::new(sweep))
}

#[test]
fn a_model_narrows_its_starts_only_by_init_and_by_ranges() {
    let starts = |declarations: &str, from: Option<&str>| {
        let mut setting = setting(&flags(&format!("{declarations}\n{RISING}")), "central unfair");
        setting.from = from.map(str::to_owned);
        let request = setting.request(setting.sources[0].clone());
        Starts::of(&stabcheck_lang::compile(&request, &stabcheck_lang::Embedded(&[])).unwrap().protocol)
    };
    let some = Some("any(p.x for p in nodes)");
    assert_eq!(starts("assume byzantine 1\nghost var seen: bool = false", some), Starts::default());
    assert!(starts("assume byzantine 1\ninit when any(p.x for p in nodes)", some).has_init);
    assert_eq!(starts("var d: 0.. from 0..n-1", None).ranges, [("d".to_owned(), "0..n-1".to_owned())]);
}

#[test]
fn every_command_and_format_says_from_which_starts() {
    let mut narrowed = setting(&flags(&format!("init when any(p.x for p in nodes)\n{RISING}")), "central unfair");
    narrowed.from = Some("n == 2".to_owned());
    let check = Report::Check(Box::new(checked(narrowed.clone(), &ring(2))));
    let mut sweep = Sweep { setting: narrowed.clone(), ..sweep() };
    sweep.coverage.starts.has_init = true;
    let row = RangeRow { values: vec!["1".to_owned()], report: Ok(check.clone()) };
    let range = Report::Range(Range { parameters: vec!["K".to_owned()], rows: vec![row] });
    for report in [check.clone(), measure(narrowed, &ring(2)), reported(sweep), range] {
        assert!(
            last_line(&report).ends_with(", only from starts that satisfy `init` and `n == 2`"),
            "{}",
            text(&report)
        );
        assert_every_format_says(&report, "nly from starts that satisfy");
    }
    let claim = Claim {
        name: "it".to_owned(),
        model: "m".to_owned(),
        networks: String::new(),
        scheduling: String::new(),
        expected: "holds".to_owned(),
        found: "holds".to_owned(),
        outcome: ClaimResult::Passed,
        message: None,
        reports: vec![check],
        seconds: 0.0,
    };
    let suite = Report::Suite(Suite { name: "s".to_owned(), claims: vec![claim], seconds: 0.0 });
    assert_every_format_says(&suite, "nly from starts that satisfy");
    assert_eq!(
        last_line(&crate::support::check(&flags(RISING), "central unfair", &ring(2))),
        "holds: closure, convergence"
    );
}

#[test]
fn a_sweep_says_what_it_left_out() {
    let mut sweep = sweep();
    assert_eq!(last_line(&reported(sweep.clone())), "holds: on 2 graphs");
    assert_eq!(
        View::of(&reported(sweep.clone())).csv().lines().next(),
        Some("nodes,graphs,violating,undecided,skipped")
    );
    sweep.coverage.given_ports = true;
    sweep.coverage.shard = Some((1, 4));
    sweep.sizes[1].skipped = 3;
    let report = reported(sweep);
    let limits = "with the given ports, skipping 3 graphs that the model excludes";
    assert_eq!(last_line(&report), format!("holds: on this shard's 2 graphs, {limits}"));
    let view = View::of(&report);
    for written in [view.csv(), view.latex(), view.junit()] {
        assert_says(&written, &["the given ports", "kipping 3 graphs", "shard 1/4"]);
    }
}

#[test]
fn a_sweep_that_was_cut_short_says_up_to_which_size_it_holds() {
    let mut sweep = Sweep { stopped: Some(ResourceLimit::TimedOut), ..sweep() };
    sweep.sizes.push(Size { nodes: 4, graphs: 6, undecided: 5, ..Size::default() });
    sweep.sizes.push(Size { nodes: 5, graphs: 1, ..Size::default() });
    let counts = "no violation on the 4 decided, of 9 graphs";
    assert_eq!(last_line(&reported(sweep.clone())), format!("undecided: it holds up to 3 nodes; {counts}"));
    sweep.coverage.missing_shards = vec![2];
    assert_eq!(last_line(&reported(sweep)), format!("undecided: {counts}"));
}

#[test]
fn a_broken_assumption_is_shown_by_its_run() {
    let model =
        "protocol t on rings\nvar x: 0..3\ninit when all(p.x == 0 for p in nodes)\nrule up when x < 3 { x := x + 1 }";
    let escape = checked(
        setting(&format!("{model}\nproperty p: always all(p.x <= 1 for p in nodes)"), "central unfair"),
        &ring(2),
    );
    let Finding::Violated { counterexample: Some(found), .. } = &escape.findings[0] else { panic!("x passes 1") };
    let assumed = setting(&format!("{model}\nassume x <= 1\nproperty p: silent"), "central unfair");
    let mut check = escape.clone();
    check.instance = instance(&assumed, &ring(2));
    check.findings = vec![Finding::Undecided(DecidingLimit::AssumptionBroken("x <= 1".to_owned()).into())];
    check.reach.conditions = vec!["x <= 1".to_owned()];
    check.reach.holds_within = true;
    check.reach.breach = Some(found.run.clone());
    let report = Report::Check(Box::new(check));
    assert!(last_line(&report).starts_with("undecided: p, "));
    assert!(last_line(&report).ends_with("with no violation while `x <= 1`, which a run breaks"));
    assert_says(&text(&report), &["A run that breaks the assumption", "x: 1 → 2", "`x <= 1` is false: x = 2"]);
    assert_every_format_says(&report, "run breaks");
    assert_eq!(json(&report)["breach"]["steps"].as_array().unwrap().len(), 2);
}

#[test]
fn a_report_says_how_many_instances_it_covers_and_why_there_are_many() {
    let mut check = checked(setting(&flags(RISING), "central unfair"), &ring(3));
    assert!(!text(&Report::Check(Box::new(check.clone()))).contains("instance"));
    check.covered = Covered { tried: 6, total: Some(6), open: vec![Part::Identifiers, Part::Ports] };
    let report = Report::Check(Box::new(check));
    assert_says(&text(&report), &["all 6 instances of the graph, varying its identifiers and ports"]);
    assert_eq!(
        json(&report)["instances"],
        serde_json::json!({"tried": 6, "total": 6, "varied": ["identifiers", "ports"]})
    );

    let mut sweep = sweep();
    sweep.coverage.multipliers =
        vec![Multiplier { part: Part::Ports, place: "m.stab:7".to_owned(), text: "outs[0]".to_owned() }];
    assert_says(&text(&reported(sweep)), &["every choice of ports, because of `outs[0]` at m.stab:7"]);
}

#[test]
fn a_hunt_never_holds() {
    let mut sweep = sweep();
    sweep.coverage.hunt = Some(Hunt { seed: 7, ..Hunt::default() });
    let report = reported(sweep.clone());
    assert_eq!(last_line(&report), "undecided: no violation in 2 instances; a hunt proves nothing");
    assert_eq!([&json(&report)["verdict"], &json(&report)["properties"][0]["verdict"]], ["undecided"; 2]);
    assert_every_format_says(&report, "hunt");

    sweep.coverage.hunt =
        Some(Hunt { shrunk_from: Some(Extent { nodes: 9, edges: 14, steps: 31 }), ..Hunt::default() });
    sweep.first_violation = Some(checked(setting(TOKENS, "central unfair"), &ring(4)));
    let report = reported(sweep);
    assert_eq!(last_line(&report), "violated: convergence on 4 nodes");
    assert_says(&text(&report), &["Counterexample to convergence", "shrunk from 9 nodes, 14 edges and 31 steps"]);
}
