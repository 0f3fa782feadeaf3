//! What trips users of other model checkers.

use serde_json::Value;

use crate::harness::{Folder, Output, REMARK3, contains, run};

const ALL: &str = "legitimate when all(p.x for p in nodes)";
const ENGINES: [&str; 2] = ["auto", "reference"];

/// A protocol on rings, run on two nodes under the central scheduler.
struct Fragment(Folder);

impl Fragment {
    fn new(lines: &[&str]) -> Self {
        Self::on("rings", lines)
    }

    fn on(networks: &str, lines: &[&str]) -> Self {
        Self(Folder::new().with("t.stab", format!("protocol t on {networks}\n{}\n", lines.join("\n"))))
    }

    fn run(&self, command: &str, flags: &str) -> Output {
        self.0.run(&format!("{command} t.stab --graph ring:2 --scheduler central {flags}"))
    }

    /// The violations of convergence, on which the engines agree and whose counterexamples replay.
    #[track_caller]
    fn diverging(&self, fairness: &str) -> Value {
        let [auto, reference] = ENGINES.map(|engine| {
            let output =
                self.run("check", &format!("--property convergence --fairness {fairness} --engine {engine} --json"));
            if output.code() != Some(0) {
                self.0.pipe(&output.stdout, "replay -").exits(0);
            }
            output.json()["properties"][0]["violations"].clone()
        });
        assert_eq!(auto, reference);
        auto
    }
}

#[test]
fn slow_iteration_is_not_taken_for_the_answer() {
    let fragment = Fragment::new(&["var x: bool", "rule r when not x { with 1/1000000 { x := true } }", ALL]);
    let measure = fragment.run("measure", "--json").exits(0).json();
    assert!(contains(&measure, 2_000_000.0), "{measure}");
}

#[test]
fn a_remainder_is_never_negative() {
    let fragment = Fragment::new(&["var x: 0..3", "rule r when true { x := (x - 1) mod 4 }"]);
    fragment.run("check", "--prove 'always (0 - 1) mod 4 == 3'").exits(0);
    fragment.run("check", "--prove 'for p in nodes: step moved(p) and p.x == 0 implies next(p.x) == 3'").exits(0);
}

#[test]
fn integers_do_not_wrap() {
    let fragment = Fragment::new(&["var x: bool", "rule r when x { x := false }"]);
    fragment.run("check", "--prove 'always 9223372036854775807 + 1 > 0'").refuses("64");
}

#[test]
fn a_value_outside_its_range_is_an_error() {
    let fragment = Fragment::new(&["var x: 0..2", "rule r when true { x := x + 1 }"]);
    for engine in ENGINES {
        let output = fragment.run("check", &format!("--prove 'always true' --engine {engine}"));
        output.refuses("t.stab:3").says("x := x + 1").says("node").says("x = 2");
    }
}

#[test]
fn an_impossible_start_is_an_error() {
    let init = "init when all(p.x == 5 for p in nodes)";
    let fragment = Fragment::new(&["var x: 0..2", "rule r when x > 0 { x := 0 }", init]);
    for engine in ENGINES {
        fragment.run("check", &format!("--prove 'always false' --engine {engine}")).refuses("there is no start");
    }
    fragment.0.run("sweep t.stab --up-to 3 --prove 'always false'").refuses("there is no start");
}

#[test]
fn a_probability_above_one_is_an_error() {
    let fragment = Fragment::new(&["var x: bool", "rule r when not x { with 3/2 { x := true } }", ALL]);
    fragment.run("check", "").refuses("3/2").says("probability");
    fragment.run("measure", "").refuses("3/2");
    run("check herman --graph ring:3 --set bias=2").refuses("probability");
}

#[test]
fn fractions_are_exact() {
    let rule = "rule r when not x { with 6/100 { x := true } else { y := uniform(v for v in 0..9) } }";
    let fragment = Fragment::new(&["var x: bool", "var y: 0..9", rule, ALL]);
    fragment.run("check", "").exits(0);
    fragment.run("measure", "--exact").exits(0).says("100/3");
}

#[test]
fn a_deadlock_is_not_patched_with_a_loop() {
    let fragment = Fragment::new(&["var x: bool", "rule r when x { x := false }", ALL]);
    for fairness in ["unfair", "weak", "strong", "bounded:1", "random"] {
        assert_eq!(fragment.diverging(fairness), 3, "{fairness}");
    }
    let text = fragment.run("check", "--property convergence").exits(1).stdout.to_lowercase();
    assert!(text.contains("no node is enabled"), "{text}");
    assert_eq!(fragment.run("measure", "--json").json()["lower"], "infinite");
}

#[test]
fn a_trace_with_no_step_replays() {
    let fragment = Fragment::new(&["var x: bool", "rule r when x { x := false }", ALL]);
    let saved = fragment.run("check", "--property convergence --from 'not any(p.x for p in nodes)' --json").exits(1);
    assert_eq!(saved.json()["properties"][0]["counterexample"]["steps"], Value::Array(Vec::new()));
    fragment.0.pipe(&saved.stdout, "replay -").exits(0);
}

#[test]
fn liveness_finds_a_cycle() {
    let legitimate = "legitimate when all(p.x == 2 for p in nodes)";
    let fragment = Fragment::new(&["var x: 0..2", "rule r when x < 2 { x := 1 - x }", legitimate]);
    assert_eq!(fragment.diverging("unfair"), 8);
    fragment.run("check", "--property convergence").exits(1).says("x: 0 → 1").says("x: 1 → 0");
}

#[test]
fn fairness_is_owed_to_nodes_not_rules() {
    let fragment =
        Fragment::new(&["var x: bool", "rule stay when not x { x := x }", "rule go when not x { x := true }", ALL]);
    assert_eq!(fragment.diverging("strong"), 3);
    fragment.run("check", "--fairness strong").exits(1).says("owed to nodes, not rules");
}

#[test]
fn a_reported_cycle_is_a_fair_run() {
    let fragment = Fragment::on(
        "rings with root",
        &[
            "var x: bool",
            "def done = x and not root",
            "rule flip when root and not pred.x { x := not x }",
            "rule finish when not root and not x and pred.x { x := true }",
            "legitimate when any(p.done for p in nodes)",
        ],
    );
    assert_eq!(fragment.diverging("weak"), 2);
    assert_eq!(fragment.diverging("strong"), 0);
}

#[test]
fn reductions_change_no_liveness_verdict() {
    let [reduced, plain] = ["", "--no-reduce"].map(|flag| {
        let output =
            run(&format!("check random-token --graph ring:4 --fairness strong --property convergence --json {flag}"));
        Folder::new().pipe(&output.stdout, "replay -").exits(0);
        output.exits(1).json()
    });
    assert_eq!(reduced["legitimate"], plain["legitimate"]);
    assert_eq!(reduced["properties"][0]["violations"], plain["properties"][0]["violations"]);
}

#[test]
fn nothing_depends_on_the_threads() {
    let results = |threads| {
        run(&format!("check random-token --graph ring:4 --fairness strong --json --threads {threads}")).results()
    };
    let first = results(1);
    for threads in [1, 8].repeat(20) {
        assert_eq!(results(threads), first);
    }
}

#[test]
fn going_on_past_a_violation_does_not_end_in_success() {
    let output = run(&format!("sweep {REMARK3} --up-to 4 --keep-going")).exits(1);
    assert!(output.stdout.lines().last().unwrap().starts_with("violated"), "{output}");
}

#[test]
fn a_huge_instance_is_refused_before_allocating() {
    let size = "205,891,132,094,649,000,000,000,000,000,000,000,000,000,000";
    // By default a proof would be tried too, for seconds. The test of the address space goes that way.
    let search = "check dijkstra --graph ring:30 --max-memory 100M --engine search";
    let output = run(&format!("{search} --json")).exits(3).json();
    assert_eq!(output["configurations"].to_string(), size.replace(',', ""));
    run(search).exits(3).says("configurations").says("smaller network");
}

#[test]
fn the_time_limit_holds_and_says_what_was_covered() {
    let output = run("sweep fair-token --up-to 7 --timeout 1s --json").exits(3);
    assert_eq!(output.sizes().last(), Some(&[7, 705_422_362, 0, 705_422_362]));
    assert_eq!(output.json()["verdict"], "undecided");
    // Within one instance, which would take hours.
    run("check dijkstra --graph ring:11 --no-reduce --max-memory 1T --engine reference --timeout 0.2").exits(3);
}

#[test]
fn a_step_shows_only_what_changed() {
    let output = run("check dijkstra --graph ring:5 --set K=3 --scheduler central").exits(1);
    let steps: Vec<_> = output.stdout.lines().filter(|line| line.contains(" runs ")).collect();
    assert!(steps.len() >= 5, "{output}");
    for step in steps {
        assert!(step.contains("node ") && (step.contains("copy") || step.contains("bump")), "{step}");
        assert_eq!(step.matches("x:").count(), 1, "{step}");
    }
}

#[test]
fn a_repeated_edge_is_read_once_with_a_warning() {
    let output = run("check fair-token --graph '0>1,0>1,1>0' --property lemma1 --json").exits(0);
    assert_eq!(output.json()["graph"]["edges"], serde_json::json!([[0, 1], [1, 0]]));
    assert!(output.stderr.contains("warning") && output.stderr.contains("0>1"), "{output}");
}
