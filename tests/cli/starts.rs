//! `--start`.

use serde_json::json;

use crate::harness::{Folder, run};

#[test]
fn a_start_is_the_same_as_its_predicate() {
    let from = "--as-listed --from 'nodes[0].x == 0 and nodes[1].x == 2 and nodes[2].x == 1'";
    for start in ["--start x=0,2,1", "--start 'x=0; x[1]=2' --start x[2]=1"] {
        let time = |flags: &str| run(&format!("measure dijkstra --graph ring:3 --json {flags}")).exits(0).json();
        let given = time(start);
        assert_eq!(given["worst_start"], json!({"x": {"0": 0, "1": 2, "2": 1}}));
        assert_eq!(given["histogram"], time(from)["histogram"]);
    }
    run("sweep dijkstra --nodes 3..5 --set K=2").exits(1);
    run("sweep dijkstra --nodes 3..5 --set K=2 --start x=1").exits(0);
}

#[test]
fn the_start_of_a_report_is_read_back_whatever_it_holds() {
    let folder = Folder::new();
    for instance in [
        "matching --graph a-b,b-c",
        "random-token --graph complete:3",
        "dfs-tree --graph path:3",
        "data-link --graph path:2",
        "shortest-path-tree --graph path:3",
        "dijkstra --graph ring:3 --atomicity read-write",
        "byzantine-bfs --graph path:3",
    ] {
        let simulate = |flags: &str| folder.run(&format!("simulate {instance} --max-steps 1 --json {flags}"));
        let drawn = simulate("--seed 5");
        folder.write("run.json", &drawn.stdout);
        assert!(drawn.json()["run"]["start"].is_object(), "{drawn}");
        assert_eq!(simulate("--seed 6 --start run.json").json()["run"]["start"], drawn.json()["run"]["start"]);
    }
}

#[test]
fn a_counterexample_from_a_start_replays() {
    let folder = Folder::new();
    folder.write("found.json", folder.run("check dijkstra --graph ring:4 --set K=2 --json").exits(1).stdout);
    let again = folder.run("check dijkstra --graph ring:4 --set K=2 --start found.json --json").exits(1);
    assert_eq!(again.json()["properties"][1]["violations"], 1);
    folder.pipe(&again.stdout, "replay -").exits(0);
    let suite = "[[claim]]\nname = 'c'\nmodel = 'dijkstra'\ngraph = 'ring:4'\nset = { K = 2 }\nstart = 'x=0'
        [[claim.broken]]\nname = 'saved'\nstart = 'found.json'";
    folder.with("s.toml", suite).run("suite s.toml").exits(0);
}

#[test]
fn a_wrong_start_is_refused_with_its_cause() {
    for (start, cause) in [
        ("x=0,1", "2 values for 3 places"),
        ("x=0,1,7", "cannot be `7` at node 2"),
        ("y=0", "no variable `y`"),
        ("x[9]=0", "no node `9`"),
        ("missing.json", "cannot read"),
    ] {
        run(&format!("check dijkstra --graph ring:3 --start {start}")).refuses(cause);
    }
    run("sweep dijkstra --nodes 3 --start x=0,2,1").refuses("--graph");
}
