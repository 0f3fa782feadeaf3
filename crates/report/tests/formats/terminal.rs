//! What a reader sees in a terminal.

use stabcheck_report::{Style, failure_text};
use stabcheck_results::{ModelFailure, Range, RangeRow, Report, Sample, SampleEnd, Simulation};
use stabcheck_verdict::outline::{Obstacle, Outline, Stair, Stuck};
use stabcheck_verdict::{Finding, Method, NoAnswer, ResourceLimit};
use unicode_width::UnicodeWidthStr;

use crate::support::*;

#[test]
fn a_step_shows_who_moved_the_rule_and_only_what_changed() {
    let text = text(&check(DIJKSTRA, "central unfair", &ring(5)));
    let steps: Vec<_> = text.lines().filter(|line| line.contains(". node ")).collect();
    assert_eq!(steps.len(), 15, "{text}");
    for step in steps {
        assert!(step.contains("runs bump  x: ") || step.contains("runs copy  x: "), "{step}");
        assert_eq!(step.matches('→').count(), 1, "{step}");
    }
    assert_eq!(text.matches("x = ").count(), 5, "only the start lists the variables:\n{text}");
    assert_says(&text, &["enabled at ", "repeat these 15 steps forever"]);
    assert_eq!(text.lines().last(), Some("violated: convergence"));
}

#[test]
fn the_verdict_and_its_reason_come_first_and_the_work_only_on_request() {
    let report = sweep_with(checked(setting(TOKENS, "central unfair"), &ring(4)));
    let short = text(&report);
    let reason = "a run is caught in a livelock, and never reaches a legitimate configuration.";
    assert_eq!(short.lines().next(), Some(format!("`convergence` is violated on 4 nodes: {reason}").as_str()));
    assert!(short.lines().position(|line| line.starts_with("Counterexample")).unwrap() < 10, "{short}");
    for work in ["Explored", "Checked", "reduction", "decided by"] {
        assert!(!short.contains(work) && verbose_text(&report).contains(work), "{work}");
    }
    let holds = text(&check(TOKENS, "central unfair", &ring(3)));
    assert_eq!(holds.lines().next(), Some("`closure` and `convergence` hold."));
}

#[test]
fn a_livelock_with_coins_is_told_as_a_strategy() {
    let text = text(&check(TOKENS, "central unfair", &ring(4)));
    assert_says(&text, &["plays this strategy", "token at ", "runs toss", "coin 1/2: no; stay in A", "coin 1/2: yes"]);
    assert_says(&text, &["however the coins fall", "never reaches a legitimate configuration"]);
}

#[test]
fn a_trap_of_thousands_of_states_is_still_short() {
    let model =
        "protocol t on rings\nvar x: 0..6\nrule r when true { x := uniform(v for v in 0..6) }\nproperty p: silent";
    let report = check(model, "central random", &ring(4));
    let short = text(&report);
    assert_says(&short, &["2401 states", "whatever the scheduler and the coins do", "--full-trace"]);
    assert!(short.lines().count() < 40, "{short}");
    assert!(full_text(&report).lines().count() > 2401);
}

#[test]
fn a_long_run_keeps_its_ends() {
    let model = "protocol t on rings with root\nvar x: 0..100\ninit when all(p.x == 0 for p in nodes)
        rule up when root and x < 100 { x := x + 1 }\nproperty low: always all(p.x < 100 for p in nodes)";
    let report = check(model, "central unfair", &ring(2));
    assert_says(&text(&report), &["x: 0 → 1", "70 more steps", "100. node 0 runs up  x: 99 → 100"]);
    assert_eq!(full_text(&report).matches("runs up").count(), 100);
}

#[test]
fn each_ending_says_why() {
    let two_rules = flags("rule stay when not x { x := x }\nrule go when not x { x := true }");
    let needs_weak = flags("rule spin when x and not pred.x { x := x }\nrule go when not x { x := true }");
    let needs_strong = "protocol t on rings with root\nvar x: bool\ndef done = x and not root
        rule flip when root and not pred.x { x := not x }
        rule finish when not root and not x and pred.x { x := true }
        legitimate when any(p.done for p in nodes)";
    for (model, fairness, why) in [
        (flags("rule r when x { x := false }"), "unfair", "no node is enabled"),
        (flags("rule r when x { x := false }"), "unfair", "from a legitimate configuration to one that is not"),
        (
            two_rules.clone(),
            "strong",
            "could run `go` but always runs another rule: fairness is owed to nodes, not rules",
        ),
        (two_rules, "bounded:2", "no other moves more than 2 times"),
        (needs_weak, "unfair", "`--fairness weak` would forbid"),
        (needs_strong.to_owned(), "weak", "starves node 1, enabled only now and then"),
    ] {
        assert_says(&text(&check(&model, &format!("central {fairness}"), &ring(2))), &[why]);
    }
}

#[test]
fn a_trace_shows_choices_draws_and_what_is_in_transit() {
    let text = text(&check(EVERYTHING, "central unfair", &ring(2)));
    assert_says(&text, &["silence, with p = ", "choosing q = ", "mood: calm → busy(", "]: [] → [", "friend: none → "]);
    assert!(!text.contains("out of the trap"), "{text}");
}

#[test]
fn counters_keep_every_outcome_in_the_trap() {
    let model = flags("rule r when true { with 1/2 { x := false } }");
    let text = full_text(&check(&model, "distributed bounded:2", &ring(3)));
    assert_says(&text, &["coin 1/2: yes"]);
    assert!(!text.contains("out of the trap"), "{text}");
}

fn reports() -> [Report; 3] {
    let measured = measure(setting(DIJKSTRA, "distributed unfair"), &ring(3));
    [check(EVERYTHING, "distributed unfair", &hostile_ring()), check(TOKENS, "central unfair", &ring(4)), measured]
}

#[test]
fn lines_fit_the_terminal() {
    for report in reports() {
        for width in [20, 33, 60, 80] {
            let text = View::of(&report).text(Style { width, ..Style::default() });
            let fits = |line: &str| line.width() <= width || line.starts_with("  --graph ");
            // The last line is never broken.
            assert!(text.lines().rev().skip(1).all(|line| fits(line) && !line.ends_with(' ')), "{width}:\n{text}");
        }
    }
}

#[test]
fn colour_adds_only_its_codes_and_a_name_adds_none() {
    for report in reports() {
        let plain = View::of(&report).text(Style::default());
        let coloured = View::of(&report).text(Style { color: true, ..Style::default() });
        assert!(!plain.contains('\u{1b}') && coloured.contains('\u{1b}'));
        let mut pieces = coloured.split('\u{1b}');
        let first = pieces.next();
        let stripped: String = first.into_iter().chain(pieces.map(|piece| piece.split_once('m').unwrap().1)).collect();
        assert_eq!(stripped, plain);
    }
}

#[test]
fn a_failure_has_its_line_node_and_configuration() {
    let setting = setting(
        "protocol t on rings\nvar x: 0..2\nrule r when true { x := x + 1 }\nproperty p: silent",
        "central unfair",
    );
    let instance = instance(&setting, &ring(2));
    let Err(NoAnswer::ModelError(at)) = stabcheck_reference::check(&instance, &task(&setting), &budget()) else {
        panic!()
    };
    let found = stabcheck_reference::diagnose(&instance, &task(&setting), &at).unwrap();
    let failure = ModelFailure { message: found.message, span: found.span, node: found.node, configuration: Some(at) };
    let text = failure_text(&failure, &instance.protocol.sources, Some(&instance), Style::default());
    let node = failure.node.unwrap();
    assert_says(&text, &["model.stab:3", "x := x + 1", &format!("at node {node} "), &format!("node {node}  x = 2")]);
}

#[test]
fn a_measure_has_its_mean_histogram_and_longest_run() {
    let text = text(&measure(setting(&flags("rule go when not x { x := true }"), "central unfair"), &ring(3)));
    assert_says(&text, &["3/2 (about 1.500000)", "    3       1  █", "A longest run", "3. node"]);
    assert_eq!(text.lines().last(), Some("stabilization time: 3 steps"));
}

#[test]
fn a_range_shows_where_a_protocol_starts_to_work_and_which_value_is_fastest() {
    let range = |report: &dyn Fn(stabcheck_results::Setting) -> Report| {
        let row = |k: usize| {
            let mut setting = setting(DIJKSTRA, "central unfair");
            setting.set = vec![("K".to_owned(), k.to_string())];
            RangeRow { values: vec![k.to_string()], report: Ok(report(setting)) }
        };
        Report::Range(Range { parameters: vec!["K".to_owned()], rows: (2..=3).map(row).collect() })
    };
    let checks = range(&|setting| Report::Check(Box::new(checked(setting, &ring(4)))));
    assert_eq!(text(&checks).lines().last(), Some("violated: with K = 2; it holds with K = 3"));
    let csv = "K,verdict,configurations,closure,convergence\n2,violated,16,holds,violated\n3,holds,81,holds,holds\n";
    assert_eq!(View::of(&checks).csv(), csv);
    let times = range(&|setting| measure(setting, &ring(4)));
    assert_eq!(text(&times).lines().last(), Some("fastest: K = 3"));
    assert_says(&View::of(&times).csv(), &["K,lower,upper,mean lower,mean upper\n2,infinite,infinite,"]);
}

#[test]
fn a_proof_by_stairs_shows_its_facts_and_where_it_is_stuck() {
    let model = "protocol t on rings\nvar x: bool\nvar y: bool\nrule up when not x { x := true }\nproperty p: silent";
    let mut check = checked(setting(model, "central unfair"), &ring(2));
    let stair = |fact: &str| Stair { fact: fact.to_owned(), variables: vec!["x".to_owned()], states: 4321 };
    let mut outline = Outline { stairs: vec![stair("`x` holds")], stuck: None };
    check.outlines = vec![Some(outline.clone())];
    check.statistics.methods = vec![Method::Stairs];
    let report = Report::Check(Box::new(check.clone()));
    assert_says(&text(&report), &["The proof of p, stair by stair", "1  `x` holds   x\n"]);
    assert!(!text(&report).contains("4321") && verbose_text(&report).contains("4321"));

    let before = vec![0; 4];
    let after = check.instance.slots.iter().map(|slot| i64::from(slot.at == 1)).collect();
    outline.stuck = Some(Stuck { stair: stair("nothing moves"), obstacle: Obstacle::Step { before, after } });
    check.outlines = vec![Some(outline)];
    check.statistics.methods = vec![Method::Search];
    assert!(!text(&Report::Check(Box::new(check.clone()))).contains("proof"), "the search has decided it");
    check.findings = vec![Finding::Undecided(ResourceLimit::TimedOut)];
    let report = Report::Check(Box::new(check));
    let said = ["could not show that in the end nothing moves", "node 1  x = false\n", "changes x[1]: false → true.\n"];
    assert_says(&text(&report), &said);
    assert_says(&View::of(&report).html(), &["could not show"]);
    let stuck = &json(&report)["statistics"]["outlines"]["p"]["stuck"];
    assert_eq!(stuck["obstacle"], "step");
    assert_eq!(stuck["after"]["x"]["1"], true);
}

/// Runs that end in these ways, after 1, 2, 9 and 50 steps.
fn simulation(model: &str, ends: [SampleEnd; 4]) -> Simulation {
    let setting = setting(model, "central random");
    let sample = |(steps, end)| Sample { steps, moves: steps, rounds: 1, end };
    let samples = [1, 2, 9, 50].into_iter().zip(ends).map(sample).collect();
    let instance = instance(&setting, &ring(3));
    Simulation {
        setting,
        instance,
        seed: 7,
        limit: 50,
        samples,
        run: None,
        violation: None,
        stopped: None,
        seconds: 0.0,
    }
}

#[test]
fn a_simulation_says_that_it_is_a_sample_and_how_its_runs_ended() {
    use SampleEnd::{BrokeAssumption, Legitimate, Limit};
    let report = |model, ends| Report::Simulation(Box::new(simulation(model, ends)));
    let mostly = report(DIJKSTRA, [Legitimate, Legitimate, Legitimate, Limit]);
    assert_eq!(last_line(&mostly), "sample: 3 of 4 runs stabilized, 1 cut off at 50 steps");
    let table = "sample,mean,min,median,90%,max,conditions\nsteps,4.00,1,2,9,9,without the 1 of 4 runs";
    assert_says(&View::of(&mostly).csv(), &[table]);
    assert_eq!(json(&mostly)["sample"], true);
    let escaped = report(DIJKSTRA, [BrokeAssumption; 4]);
    assert_eq!(last_line(&escaped), "sample: 0 of 4 runs stabilized, 4 broke the assumption");
    let aimless = report(EVERYTHING, [Limit; 4]);
    assert!(last_line(&aimless).starts_with("sample: no violation in 4 runs of up to 50 steps, only from"));
}

#[test]
fn a_random_run_that_violates_a_property_is_a_counterexample() {
    let model = "protocol t on rings\nvar x: bool\nrule up when not x { x := true }\nproperty low: always not all(p.x for p in nodes)";
    let mut simulation =
        simulation(model, [SampleEnd::Violation, SampleEnd::Violation, SampleEnd::Limit, SampleEnd::Limit]);
    simulation.violation = Some(checked(simulation.setting.clone(), &ring(3)));
    let report = Report::Simulation(Box::new(simulation));
    assert_eq!(last_line(&report), "violated: low, in 2 of 4 random runs");
    assert_says(&text(&report), &["Counterexample to low"]);
    let view = View::of(&report);
    assert_says(&view.junit(), &["failures=\"1\""]);
    assert_eq!(replay(view.json().as_bytes()), Replay::Genuine(1));
}

#[test]
fn a_need_just_past_the_limit_is_not_called_equal_to_it() {
    let mut check = checked(setting(DIJKSTRA, "central unfair"), &ring(2));
    check.findings[0] = Finding::Undecided(ResourceLimit::Memory { needed: (3 << 30) + 9, allowed: 3 << 30 });
    let said = "`closure` is undecided. It needs more than the 3 GiB of memory that is allowed.";
    assert_says(&text(&Report::Check(Box::new(check))), &[said]);
}
