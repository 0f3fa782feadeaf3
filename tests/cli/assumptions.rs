//! What the defaults may not say of an `assume`, of starts that look ahead, and of a protocol that does not stabilize.
//! The models are in `tests/faults`.

use stabcheck::{Model, Options, Verdict};

use crate::harness::{Folder, Output, run};

fn on_fault(command: &str) -> Output {
    Folder::copy_of("tests/faults").run(command)
}

#[test]
fn an_assumption_that_a_run_breaks_gives_no_holds() {
    let sweep = on_fault("sweep counts-to-infinity.stab --up-to 3 --property convergence").exits(3);
    sweep.says("A run that breaks the assumption").says("while `d <= 3 * n`, which a run breaks");
    for engine in ["auto", "search", "proof", "reference"] {
        let output = on_fault(&format!("check assume-liveness.stab --graph path:2 --engine {engine}"));
        output.exits(3).says("No violation lies within `assume t <= 3`, but a run breaks");
    }
    for format in ["--csv", "--latex", "--junit -", "--json"] {
        on_fault(&format!("check assume-liveness.stab --graph path:2 {format}")).exits(3).says("undecided");
    }
    let report = Model::load("tests/faults/assume-liveness.stab").unwrap().check("path:2", &Options::new()).unwrap();
    assert!(report.verdict() == Verdict::Undecided && report.holds_while(), "{report}");
}

#[test]
fn the_step_that_breaks_an_assumption_is_real() {
    for engine in ["auto", "search", "proof", "reference"] {
        let command = format!("check assume-safety.stab --graph path:2 --engine {engine}");
        on_fault(&command).exits(1).says("violated: small, st");
        on_fault(&format!("check failure-hidden-by-cap.stab --graph path:2 --engine {engine}")).exits(2).says("1000");
    }
    let leap = "protocol m on graphs\nvar x: 0.. from 0..0\nassume x <= 5\nrule r when x == 0 { x := 1000 }";
    let folder = Folder::new().with("m.stab", leap);
    folder.run("check m.stab --graph path:2 --prove 'always all(p.x < 1000 for p in nodes)'").exits(1);
    folder.run("check m.stab --graph path:2 --prove 'always all(p.x <= 1000 for p in nodes)'").exits(3);
    // Both nodes leap at once, and the run ends there by itself.
    folder.run("check m.stab --graph path:2 --prove 'converges to false'").exits(1).says("deadlock");
}

#[test]
fn an_assumption_does_not_change_what_is_legitimate() {
    on_fault("check faults-under-assume.stab --graph path:2 --property far").exits(1);
    let command =
        "check faults-under-assume-internal.stab --graph ring:3 --scheduler central --prove 'always faults <= 1'";
    on_fault(command).exits(3).says("a run breaks that assumption");
}

#[test]
fn stable_in_the_starts_is_asked_of_the_real_model() {
    for model in ["stable-in-starts-unbounded", "stable-in-starts-twin"] {
        let report = on_fault(&format!("check {model}.stab --graph path:2 --json")).exits(1).json();
        assert_eq!(report["properties"][0]["violations"], 19, "{model}");
    }
    let folder = Folder::copy_of("tests/faults");
    for (limit, code) in [(9, 0), (8, 3)] {
        folder.write("m.stab", format!("{}\nassume x <= {limit}", folder.read("stable-in-starts-unbounded.stab")));
        folder.run("check m.stab --graph path:2 --prove 'always all(p.x <= 9 for p in nodes)'").exits(code);
    }
}

#[test]
fn a_suite_may_expect_that_it_holds_within_the_assumption() {
    let folder = Folder::copy_of("tests/faults");
    let claim = |model: &str, networks: &str, expect: &str| {
        folder.write("s.toml", format!("[[claim]]\nname = 'c'\nmodel = '{model}'\n{networks}\nexpect = '{expect}'"));
        folder.run("suite s.toml")
    };
    for networks in ["graph = 'path:3'", "up-to = 3"] {
        claim("assume-liveness.stab", networks, "holds-while").exits(0);
        claim("assume-liveness.stab", networks, "holds").exits(3);
        claim("assume-safety.stab", networks, "holds-while").exits(1);
        claim("bfs-tree", networks, "holds-while").exits(1);
    }
}

#[test]
fn a_time_of_what_does_not_stabilize_exits_1_with_its_trace() {
    for networks in ["--graph ring:5", "--nodes 3..5"] {
        run(&format!("measure dijkstra {networks} --set K=2")).exits(1).says("infinite").says("convergence");
    }
    for flags in ["--graph path:2 --bound 'steps <= 2'", "--graph path:2", "--up-to 3"] {
        on_fault(&format!("measure measure-not-closed.stab {flags}")).exits(1).says("closure");
    }
    let times = Model::load("dijkstra").unwrap().measure("ring:5", &Options::new().set("K", 2)).unwrap();
    assert!(times.worst().is_infinite() && times.verdict() == Verdict::Violated, "{times}");
}

#[test]
fn a_fair_scheduler_may_make_the_time_infinite_of_what_stabilizes() {
    let model = "protocol m on graphs with root\nvar x: bool\nrule r when not root or not x { x := true }
        legitimate when root.x";
    Folder::new().with("m.stab", model).run("measure m.stab --graph path:2 --fairness weak").exits(0).says("infinite");
}

#[test]
fn a_proof_that_finds_a_violation_shows_it() {
    let command = "check lost-trace.stab --graph path:3 --scheduler central --fairness weak --timeout 10s --json";
    let report = on_fault(command).exits(1).json();
    let mut violated = report["properties"].as_array().unwrap().iter().filter(|it| it["verdict"] == "violated");
    assert!(violated.all(|property| property["counterexample"].is_object()), "{report}");
}

#[test]
fn a_proof_that_is_cut_short_blames_the_time() {
    run("check bfs-tree --graph cycle:300 --timeout 0.3").exits(3).says("The time ran out").never_says("EiB");
}
