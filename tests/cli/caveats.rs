//! What stands beside a "holds" that says less than it seems to, and where there is no verdict at all.

use crate::harness::{Folder, Output, run};

/// No node ever asks, since none is served first.
const IDLE: &str = "protocol t on rings
    param K = 1
    var s: enum { idle, asking, served }
    def waits = s == asking
    init when all(p.s == idle for p in nodes)
    rule ask when s == served { s := asking }
    rule spin when s == idle { s := idle }
    legitimate when all(p.s == served for p in nodes)
    property answer: for p in nodes: p.s == asking leads to p.s == served";

fn check_idle(flags: &str) -> Output {
    Folder::new().with("t.stab", IDLE).run(&format!("check t.stab --graph ring:3 {flags}"))
}

#[test]
fn a_premise_that_is_never_true_is_named() {
    for engine in ["auto", "reference"] {
        for (property, premise) in [
            ("--property answer", "p.s == asking"),
            ("--property closure", "legitimate"),
            ("--prove 'for p in nodes: always p.waits implies false'", "p.waits"),
            ("--prove 'always all(p.s == served implies false for p in nodes)'", "p.s == served"),
            (
                "--prove 'for p in nodes: always p.s == idle implies p.succ.waits implies false'",
                "(p.s == idle) and (p.succ.waits)",
            ),
            ("--prove 'for p in nodes: step moved(p, ask) implies false'", "moved(p, ask)"),
            ("--prove 'for p in nodes: closed p.s == served'", "p.s == served"),
            ("--prove 'for p in nodes: recurs p.waits implies false'", "p.waits"),
            ("--prove 'always most(steps until true) > 0 implies false'", "most(steps until true) > 0"),
        ] {
            let note = format!("holds vacuously: its premise `{premise}` is never true");
            check_idle(&format!("{property} --engine {engine}")).exits(0).says(&note);
        }
    }
}

#[test]
fn an_empty_for_is_the_only_note_on_its_property() {
    let output = check_idle("--prove 'for p in nodes, i in 1..0: always p.waits implies false'").exits(0);
    output.says("its `for` is empty").never_says("premise");
    check_idle("--prove 'for p in nodes if len(p.outs) > 1: always false'").exits(0).says("its `for` is empty");
    check_idle("--prove 'always all(false for p in nodes if p.waits)'").exits(0).says("its `for` is empty");
}

#[test]
fn a_premise_that_can_be_true_gets_no_note() {
    for property in [
        "for p in nodes: p.s == idle leads to p.s == idle",
        "for i in 0..1: always i == 1 implies true",
        "for p in nodes: step moved(p, spin) implies next(p.s) == idle",
    ] {
        check_idle(&format!("--prove '{property}'")).exits(0).never_says("vacuous");
    }
    // One configuration in 5^5 meets this premise.
    let rare = "all(p.x == 3 for p in nodes) leads to legitimate";
    run(&format!("check dijkstra --graph ring:5 --prove '{rare}'")).exits(0).never_says("vacuous");
}

#[test]
fn a_caveat_reaches_the_other_outputs() {
    let notes = check_idle("--property answer --json").json()["notes"].to_string();
    assert!(notes.contains("never true"), "{notes}");
    check_idle("--property answer --html -").says("is never true");
    check_idle("--property answer --csv").says("is never true");
    check_idle("--property answer --set K=1,2").says("K = 1, K = 2: `answer` holds vacuously");
    let suite = "[[claim]]\nname = 'served'\nmodel = 't.stab'\ngraph = 'ring:3'\nproperties = 'answer'";
    let folder = Folder::new().with("t.stab", IDLE).with("s.toml", suite);
    folder.run("suite s.toml").exits(0).says("served: `answer` holds vacuously");
}

#[test]
fn a_range_of_samples_or_of_times_has_no_verdict() {
    for command in
        ["simulate dijkstra --graph ring:5 --runs 20", "measure dijkstra --graph ring:3", "measure dijkstra --up-to 3"]
    {
        let folder = Folder::new();
        let flags = "--set K=5..6 --csv a --latex b --junit c --html d";
        folder.run(&format!("{command} {flags}")).exits(0).never_says("holds");
        folder.run(&format!("{command} {flags} --json")).exits(0).never_says("verdict");
        for file in ["a", "b", "c", "d"] {
            let text = folder.read(file);
            let page = text.split("<body>").last().unwrap().split("<script>").next().unwrap();
            // A trace's data says of each guard whether it holds.
            assert!(!page.replace(r#""holds":"#, "").contains("holds"), "{command}: {page}");
        }
    }
}

#[test]
fn a_range_of_samples_has_the_runs_and_times_of_each_row() {
    let simulate = |flags: &str| run(&format!("simulate dijkstra --graph ring:5 --runs 20 {flags}")).exits(0);
    let steps = &simulate("--set K=3 --json").json()["steps"];
    let row = format!("\n3,20,20,0,0,{:.2},{},", steps["mean"].as_f64().unwrap(), steps["max"]);
    let table = simulate("--set K=2..4 --csv").says("K,sampled runs,stabilized,terminal,cut off,mean steps,max steps");
    assert!(table.stdout.contains(&row), "{row} {table}");
    assert!(simulate("--set K=2..4").stdout.lines().last().unwrap().starts_with("sample: "));
}
