//! The choice between the search and the proof, and what a report keeps of each.

use serde_json::json;

use crate::harness::{Folder, run};

fn with_election() -> Folder {
    Folder::new().with("election.stab", include_str!("../../bench/workloads/election-hops.stab"))
}

#[test]
fn a_network_past_any_search_is_proved_unasked() {
    let report = run("check bfs-tree --graph grid:5x5 --json").exits(0).json();
    assert_eq!(report["legitimate"], json!(65536));
    let methods = json!({"closure": "sat", "convergence": "pruning", "quiet": "pruning"});
    assert_eq!(report["statistics"]["methods"], methods);
    run("check bfs-tree --graph grid:5x5 --engine search").exits(3).says("memory");
}

#[test]
fn a_small_network_is_searched() {
    let report = run("check bfs-tree --graph path:3 --property convergence --json").exits(0).json();
    assert_eq!(report["statistics"]["methods"], json!({"convergence": "search"}));
}

#[test]
fn counts_are_kept_wherever_a_search_can_give_them() {
    let folder = with_election();
    for bug in 0..=3 {
        let check = |engine| {
            folder.run(&format!(
                "check election.stab --graph cycle:4 --ids 1,2,3,4 --set bug={bug} --json --engine {engine}"
            ))
        };
        assert_eq!(check("auto").results(), check("search").results(), "bug {bug}");
    }
    let from = "check bfs-tree --graph cycle:7 --from 'all(p.d < 3 for p in nodes)' --json --engine";
    assert_eq!(run(&format!("{from} auto")).exits(0).results(), run(&format!("{from} search")).results());
}

#[test]
fn a_counterexample_past_any_search_replays_and_has_no_count() {
    let folder = with_election();
    for (bug, ending) in [(1, "deadlock"), (2, "livelock")] {
        let output = folder.run(&format!(
            "check election.stab --graph cycle:6 --ids 1,2,3,4,5,6 --set bug={bug} --max-memory 200M --json"
        ));
        let report = output.exits(1).json();
        assert_eq!(report["properties"][1]["counterexample"]["ending"], ending);
        assert_eq!(report["properties"][1].get("violations"), None);
        folder.write("report.json", report.to_string());
        folder.run("replay report.json").says("genuine");
    }
}

#[test]
fn what_no_proof_decides_is_left_to_the_search() {
    let check = "check bfs-tree --graph path:3 --prove 'always expected(steps until legitimate) < 9'";
    run(&format!("{check} --engine proof")).exits(3).says("cannot compute").never_says("holds");
    run(check).exits(0);
}

#[test]
fn a_run_past_a_bound_is_a_counterexample_past_any_search() {
    let check = "check bfs-tree --graph grid:5x5 --as-listed --json --prove 'always most(rounds until legitimate)";
    run(&format!("{check} <= 7'")).exits(0);
    let violated = run(&format!("{check} <= 6'")).exits(1);
    assert_eq!(violated.json()["properties"][0]["counterexample"]["ending"], "overrun");
    Folder::new().pipe(&violated.stdout, "replay -").exits(0);
}

#[test]
fn where_both_ways_fail_both_say_why() {
    let mean = "always expected(steps until legitimate) < 9";
    let check = format!("check bfs-tree --graph grid:5x5 --as-listed --property closure --prove '{mean}'");
    let output = run(&check).exits(3).says("memory").says("cannot compute");
    assert!(output.stdout.lines().any(|line| line.contains("closure") && line.contains("holds")), "{output}");
}

#[test]
fn a_sweep_finds_the_same_either_way_and_through_shards() {
    let folder = with_election();
    let sweep = "sweep election.stab --up-to 3 --set bug=3 --keep-going --json";
    let searched = folder.run(&format!("{sweep} --engine search")).exits(1).sizes();
    assert_eq!(folder.run(&format!("{sweep} --engine proof")).exits(1).sizes(), searched);
    folder.run(&format!("{sweep} --engine proof --shard 0/2 --journal 0.jsonl"));
    folder.run(&format!("{sweep} --engine search --shard 1/2 --journal 1.jsonl"));
    assert_eq!(folder.run("merge 0.jsonl 1.jsonl --json").exits(1).sizes(), searched);
}
