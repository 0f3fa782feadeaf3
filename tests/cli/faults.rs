//! Byzantine nodes, stale reads and lost messages, in traces and in what is saved.

use crate::harness::{Folder, run};

const STALE: &str = "dijkstra --atomicity read-write --set K=3 --prove 'eventually always tokens == 1'";

#[test]
fn a_trace_marks_what_went_wrong() {
    run(&format!("check {STALE} --graph ring:3")).exits(1).says("(stale)").says("stale copy at").says("runs read");
    run("check byzantine-bfs --graph path:3 --byzantine-at 2 --fairness unfair --property convergence")
        .exits(1)
        .says("Assumption: node 2 is Byzantine")
        .says("byzantine at 2")
        .says("`--fairness weak` would forbid that");
    run("check data-link --graph path:2 --prove 'step moved(sender, resend) implies next(len(sender.outs[0].link)) > 0'")
        .exits(1)
        .says("runs resend, message lost");
}

#[test]
fn a_saved_counterexample_replays_only_under_its_own_faults() {
    let commands = [
        (format!("check {STALE} --graph ring:3"), "atomicity"),
        (
            "check bfs-tree --graph path:3 --atomicity read-write --prove 'always coherent' --from coherent".into(),
            "atomicity",
        ),
        ("check dijkstra --graph ring:3 --byzantine 1 --fairness weak".into(), "byzantine"),
        (
            "check dijkstra --graph ring:3 --byzantine-at 1 --prove 'converges to stable(tokens == 1)'".into(),
            "byzantine_at",
        ),
    ];
    for (command, key) in commands {
        let mut report = run(&format!("{command} --json")).exits(1).json();
        let folder = Folder::new().with("saved.json", report.to_string());
        folder.run("replay saved.json").exits(0).says("genuine");
        report["request"]["fault_model"].as_object_mut().unwrap().remove(key).expect(key);
        let refused = folder.with("saved.json", report.to_string()).run("replay saved.json");
        assert_ne!(refused.code(), Some(0), "{refused}");
    }
}

#[test]
fn a_journal_resumes_only_under_its_own_faults() {
    let folder = Folder::new();
    let sweep = "sweep dijkstra --up-to 3 --keep-going --property convergence --journal j.jsonl";
    let first = folder.run(&format!("{sweep} --byzantine 1 --json")).exits(1);
    folder.run(sweep).refuses("another choice of --byzantine or --atomicity");
    assert_eq!(folder.run("merge j.jsonl --json").exits(1).sizes(), first.sizes());
}

#[test]
fn a_flag_that_makes_no_sense_is_refused() {
    run("sweep byzantine-bfs --up-to 3 --byzantine-at 1").refuses("a sweep renumbers");
    run("check byzantine-bfs --graph path:3 --byzantine-at 7").refuses("no such node");
    run("check byzantine-bfs --graph path:3 --byzantine 1 --byzantine-at 1 --byzantine-at 2").refuses("is fewer than");
    run("check dijkstra --graph ring:3 --atomicity rw").refuses("use composite or read-write");
    run("check israeli-jalfon --graph cycle:3 --atomicity read-write").refuses("stale reads of a `shared var`");
    run("export byzantine-bfs --graph path:2 --format prism").refuses("Byzantine nodes");
}

#[test]
fn measure_and_simulate_take_a_legitimacy_that_is_stable() {
    let text =
        "protocol t on rings with root\nuse d = \"dijkstra.stab\"\ncompose d\nlegitimate when stable(d.tokens == 1)";
    let folder = Folder::new().with("t.stab", text);
    for flags in ["", "--from 'faults <= 1'", "--from 'not stable(faults <= 1)'"] {
        let worst = |model| {
            folder.run(&format!("measure {model} --graph ring:4 {flags} --json")).exits(0).json()["histogram"].clone()
        };
        assert!(!worst("t.stab").is_null());
        assert_eq!(worst("t.stab"), worst("dijkstra"), "{flags}");
    }
    // One of the two is compiled and the other interpreted, so their runs differ and only their odds agree.
    let mean = |model| {
        let report = folder.run(&format!("simulate {model} --graph ring:4 --runs 2000 --json")).exits(0).json();
        report["steps"]["mean"].as_f64().unwrap()
    };
    assert!((mean("t.stab") - mean("dijkstra")).abs() < 0.15);
}
