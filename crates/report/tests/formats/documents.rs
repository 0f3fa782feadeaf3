//! JSON, written and read back.

use serde_json::{Value, json};
use stabcheck_report::Document;
use stabcheck_results::{
    Check, ClaimedBound, MeasureSweep, Range, RangeRow, Report, Size, Sweep, Tally, Tightest, Verdict, WorstOfSize,
};
use stabcheck_verdict::{Finding, Method, ResourceLimit, Statistics, Unit, Value as Time};

use crate::support::*;

#[test]
fn a_check_has_the_fixed_keys() {
    let document = json(&check(TOKENS, "central unfair", &ring(4)));
    let expected = json!({
        "format": 1, "model": "model", "scheduler": "central", "fairness": "unfair", "verdict": "violated",
        "graph": {"nodes": 4, "edges": [[0,1],[1,2],[2,3],[3,0]], "outs": [[1],[2],[3],[0]], "ins": [[3],[0],[1],[2]]},
        "configurations": 81, "legitimate": 12,
    });
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(document[key], *value, "{key}");
    }
    let [closure, convergence] = [0, 1].map(|position| &document["properties"][position]);
    assert_eq!((&closure["verdict"], &closure["violations"]), (&json!("holds"), &json!(0)));
    assert_eq!((&convergence["verdict"], &convergence["violations"]), (&json!("violated"), &json!(69)));
    let state = &convergence["counterexample"]["trap"][0];
    assert!(state["configuration"]["T"]["3"]["0"].is_number());
    assert_eq!(state["choices"][0][0]["rules"], json!(["toss"]));
}

#[test]
fn integers_are_written_in_full_and_undecided_has_no_count() {
    let setting = setting(DIJKSTRA, "central unfair");
    let instance = instance(&setting, &ring(50));
    let findings = vec![Finding::Undecided(ResourceLimit::Memory { needed: 3 << 40, allowed: 100 << 20 }); 2];
    let check = Check {
        setting,
        instance,
        legitimate: None,
        findings,
        quantities: Vec::new(),
        reach: Default::default(),
        outlines: Vec::new(),
        covered: Default::default(),
        caveats: Vec::new(),
        statistics: Statistics::default(),
        seconds: 0.0,
    };
    let report = Report::Check(Box::new(check));
    assert_says(&View::of(&report).json(), &["\"configurations\": 717897987691852588770249,"]);
    assert_eq!(json(&report)["verdict"], "undecided");
    assert_eq!(json(&report)["properties"][0].get("violations"), None);
    let phrases = ["7.2e23 configurations", "at least 3 TiB", "100 MiB is allowed", "--max-memory"];
    assert_says(&text(&report), &phrases);
}

#[test]
fn every_kind_of_value_and_pick_comes_back_as_it_was() {
    for (model, scheduling, network) in [
        (EVERYTHING, "distributed unfair", ring(2)),
        (EVERYTHING, "central bounded:1", hostile_ring()),
        (TOKENS, "distributed strong", ring(4)),
        (DIJKSTRA, "central unfair", ring(5)),
    ] {
        let check = checked(setting(model, scheduling), &network);
        let written = View::of(&Report::Check(Box::new(check.clone()))).json();
        let saved = &Document::read(written.as_bytes()).unwrap().checks[0];
        assert_eq!((&saved.network, &saved.setting), (&check.instance.network, &check.setting));
        for counterexample in &saved.counterexamples {
            let (property, read) = counterexample.resolve(&check.instance).unwrap();
            let Finding::Violated { counterexample: Some(found), .. } = &check.findings[property] else { panic!() };
            assert_eq!(read, **found);
        }
        assert_eq!(replay(written.as_bytes()), Replay::Genuine(saved.counterexamples.len()));
    }
}

#[test]
fn the_request_is_saved() {
    let mut setting = setting(DIJKSTRA, "central unfair");
    setting.set = vec![("K".to_owned(), "n-2".to_owned())];
    setting.prove = vec!["always all(p.x == 0 for p in nodes)".to_owned()];
    setting.from = Some("all(p.x == 0 for p in nodes)".to_owned());
    setting.properties = vec!["closure".to_owned()];
    setting.force = true;
    let written = View::of(&Report::Check(Box::new(checked(setting.clone(), &ring(4))))).json();
    assert_eq!(Document::read(written.as_bytes()).unwrap().checks[0].setting, setting);
    assert_eq!(replay(written.as_bytes()), Replay::Genuine(1));
}

#[test]
fn counterexamples_are_found_inside_other_documents() {
    let sweep = sweep_with(checked(setting(TOKENS, "central unfair"), &ring(4)));
    let rows = [Ok(sweep.clone()), Err("no start".to_owned()), Ok(check(TOKENS, "central unfair", &ring(3)))];
    let rows = rows.map(|report| RangeRow { values: vec!["1".to_owned()], report }).to_vec();
    let range = Report::Range(Range { parameters: vec!["K".to_owned()], rows });
    let both = View::of(&sweep).json() + &View::of(&range).json();
    let paths: Vec<_> = Document::read(both.as_bytes()).unwrap().checks.into_iter().map(|check| check.path).collect();
    assert_eq!(paths, ["$[0].first_violation", "$[1].rows[0].report.first_violation"]);
    assert_eq!(replay(both.as_bytes()), Replay::Genuine(2));
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let written =
        format!("\u{feff}{}", View::of(&check(TOKENS, "central unfair", &ring(4))).json().replace('\n', "\r\n"));
    let wide: Vec<u8> = written.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!([replay(written.as_bytes()), replay(&wide)], [Replay::Genuine(1), Replay::Genuine(1)]);
}

fn replay_with(document: &Value, pointer: &str, value: Value) -> Replay {
    let mut changed = document.clone();
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    match (changed.pointer_mut(parent).unwrap(), value) {
        (Value::Object(fields), Value::Null) => drop(fields.remove(key).unwrap()),
        (Value::Array(items), value) => items[key.parse::<usize>().unwrap()] = value,
        (fields, value) => fields[key] = value,
    }
    replay(changed.to_string().as_bytes())
}

#[test]
fn what_is_not_a_report_is_malformed() {
    let holds = View::of(&check(TOKENS, "central unfair", &ring(3))).json();
    let deep = "[".repeat(100_000);
    for (file, cause) in [
        ("", "empty"),
        ("{\n\"format\": 1,", "line 2"),
        ("{}", "no `format`"),
        ("{\"format\": 2}", "the format is 2"),
        (&holds, "no counterexample"),
        (&deep, "recursion limit"),
    ] {
        let Replay::Malformed(message) = replay(file.as_bytes()) else { panic!("{cause}") };
        assert_says(&message, &[cause]);
    }
    let document = json(&check(TOKENS, "central unfair", &ring(4)));
    for (pointer, value, cause) in [
        ("/sources", Value::Null, "`sources` is missing"),
        ("/sources/0/text", json!(3), "at $.sources[0].text"),
        ("/fairness", json!("kind"), "at $.fairness"),
        ("/graph/outs/0", json!([9]), "at $.graph"),
    ] {
        let Replay::Malformed(message) = replay_with(&document, pointer, value) else { panic!("{pointer}") };
        assert_says(&message, &[cause]);
    }
}

#[test]
fn what_does_not_fit_the_model_is_tampered() {
    let document = json(&check(EVERYTHING, "central unfair", &ring(2)));
    for (pointer, value, cause) in [
        ("start/friend/0", json!(0), "counterexample.start.friend.0: 0 is not a value of `friend[0]`"),
        ("start/mood/1", json!("busy(2, true)"), "is not a value of `mood[1]`"),
        ("start/link/0/1", json!(["ping", "ping", "ping"]), "is not a value of `link[0>1]`"),
        ("start/seen", Value::Null, "is missing"),
        ("start/other", json!({}), "no variable `other`"),
        ("start/mood/7", json!("calm"), "no such variable"),
        ("steps/0/moves/0/rules/0", json!("shout"), "steps[0].moves[0].rules[0]: the model has no rule `shout`"),
        ("steps/0/moves/0/node", json!(2), "there is no node 2"),
        ("steps/0/moves/0/coins/0/nth", json!(5), "nothing here picks"),
        ("binding/0/value", json!(9), "`p` cannot be 9"),
        ("premise", json!(99), "that many steps"),
        ("ending", json!("livelock"), "needs a `trap`"),
        ("steps", json!(1), "counterexample.steps: invalid type"),
    ] {
        let found = replay_with(&document, &format!("/properties/0/counterexample/{pointer}"), value);
        let Replay::Tampered(message) = found else { panic!("{pointer}: {found:?}") };
        assert_says(&message, &[cause]);
    }
    let changed_step = "/properties/0/counterexample/steps/0/configuration/seen/0/1";
    assert_eq!(replay_with(&document, changed_step, json!(true)), Replay::Rejected);
}

#[test]
fn no_change_to_one_value_of_a_counterexample_causes_a_panic() {
    let document = json(&check(EVERYTHING, "central unfair", &ring(2)));
    let check = &Document::read(document.to_string().as_bytes()).unwrap().checks[0];
    let instance = instance(&check.setting, &check.network);
    let task = task(&check.setting);
    let mut small = document.clone();
    small["properties"].as_array_mut().unwrap().truncate(1);
    let mut pending = vec!["/properties/0/counterexample".to_owned()];
    let mut refused = 0;
    while let Some(pointer) = pending.pop() {
        match small.pointer(&pointer).unwrap() {
            Value::Object(fields) => pending.extend(fields.keys().map(|key| format!("{pointer}/{key}"))),
            Value::Array(items) => pending.extend((0..items.len()).map(|i| format!("{pointer}/{i}"))),
            _ => {}
        }
        for value in [json!(-1), json!(u64::MAX), json!("busy(,"), json!([]), json!({}), json!(true)] {
            let mut changed = small.clone();
            *changed.pointer_mut(&pointer).unwrap() = value;
            let read = Document::read(changed.to_string().as_bytes()).unwrap();
            let resolved = read.checks[0].counterexamples[0].resolve(&instance);
            let replays = |(p, found)| stabcheck_reference::replay(&instance, &task, p, &found, &budget()).is_ok();
            refused += usize::from(!resolved.is_ok_and(replays));
        }
    }
    assert!(refused > 500, "{refused}");
}

#[test]
fn a_measure_is_an_integer_an_interval_or_infinite() {
    let exact = json(&measure(setting(DIJKSTRA, "distributed unfair"), &ring(3)));
    assert_eq!([&exact["cost"], &exact["lower"], &exact["upper"]], [&json!("steps"), &json!(3), &json!(3)]);
    assert_eq!(exact["longest_run"]["start"], exact["worst_start"]);

    let slow =
        json(&measure(setting(&flags("rule r when not x { with 1/3 { x := true } }"), "central unfair"), &ring(2)));
    assert!(slow["lower"].as_f64().unwrap() <= 6.0 && 6.0 <= slow["upper"].as_f64().unwrap(), "{slow}");

    let never = json(&measure(setting(TOKENS, "central unfair"), &ring(4)));
    assert_eq!([&never["lower"], &never["upper"]], ["infinite"; 2]);
    assert_eq!(never["histogram"], json!([{"time": 0, "starts": 12}, {"time": "infinite", "starts": 69}]));
}

#[test]
fn a_partial_sweep_never_holds() {
    let size = Size { nodes: 3, graphs: 5, ..Size::default() };
    let properties = vec![Tally { name: "closure".to_owned(), holding: 5, violating: 0 }];
    let whole = Sweep { sizes: vec![size], properties, ..Sweep::default() };
    let document = json(&Report::Sweep(Box::new(whole.clone())));
    assert_eq!(document["sizes"], json!([{"nodes": 3, "graphs": 5, "violating": 0, "undecided": 0}]));
    assert_eq!([&document["verdict"], &document["properties"][0]["verdict"]], ["holds"; 2]);

    let cuts: [fn(&mut Sweep); 4] = [
        |sweep| sweep.stopped = Some(ResourceLimit::TimedOut),
        |sweep| sweep.coverage.missing_shards = vec![1],
        |sweep| sweep.sizes[0].cut_short = true,
        |sweep| (sweep.sizes[0].undecided, sweep.properties[0].holding) = (1, 4),
    ];
    for cut in cuts {
        let mut sweep = whole.clone();
        cut(&mut sweep);
        let report = Report::Sweep(Box::new(sweep));
        assert_eq!([&json(&report)["verdict"], &json(&report)["properties"][0]["verdict"]], ["undecided"; 2]);
        assert!(text(&report).lines().last().unwrap().starts_with("undecided"));
        assert_says(&View::of(&report).junit(), &["errors=\"1\""]);
    }
}

#[test]
fn a_report_says_how_each_property_was_decided_and_needs_no_count() {
    let mut check = checked(setting(TOKENS, "central unfair"), &ring(4));
    assert!(!text(&Report::Check(Box::new(check.clone()))).contains("decided by"));
    check.statistics = Statistics { methods: vec![Method::Sat, Method::Pruning], ..Statistics::default() };
    check.legitimate = None;
    let Finding::Violated { violations, .. } = &mut check.findings[1] else { panic!() };
    *violations = None;
    let report = Report::Check(Box::new(check));
    assert_says(&verbose_text(&report), &["81 configurations.\n", "decided by", " SAT\n", " pruning and SAT\n"]);
    let document = json(&report);
    assert_eq!(document["statistics"]["methods"], json!({"closure": "sat", "convergence": "pruning"}));
    assert_eq!((document.get("legitimate"), document["properties"][1].get("violations")), (None, None));
    assert_says(&View::of(&report).csv(), &["property,verdict,violations,claim\n", "convergence,violated,,"]);
}

#[test]
fn a_time_without_an_upper_bound_has_no_least_slack() {
    let time = Time::Between(8.0, f64::INFINITY);
    let tightest = Tightest { network: ring(3), time, limit: 5.into(), verdict: Verdict::Violated };
    let bound = ClaimedBound {
        text: "steps <= 5".to_owned(),
        unit: Unit::Steps,
        is_strict: false,
        limit: "5".to_owned(),
        tightest: vec![Some(tightest)],
        violation: None,
    };
    let report = Report::MeasureSweep(Box::new(MeasureSweep {
        setting: setting(TOKENS, "central unfair"),
        coverage: Default::default(),
        unit: Unit::Steps,
        sizes: vec![WorstOfSize { nodes: 3, graphs: 1, undecided: 0, worst: None }],
        other_costs: Vec::new(),
        bounds: vec![bound],
        violation: None,
        undecided: Vec::new(),
        stopped: None,
        from_journal: 0,
        seconds: 0.0,
    }));
    assert_eq!(json(&report)["bounds"][0]["sizes"][0]["slack"], "-infinite");
    assert_says(&text(&report), &["[-infinite, -3]"]);
    assert_says(&View::of(&report).latex(), &[r"$[-\infty, -3]$"]);
}
