//! `--graph` covers every instance that the user left open.

use stabcheck::{Model, Options, Verdict};

use crate::harness::{Folder, REMARK3, run};

/// It holds only where the root has one neighbour, and the identifier 0 is at the root.
const PICKY: &str = "protocol picky on graphs with root, ids fakes 0
    var x: bool
    property at_an_end: always all(len(p.neighbors) == 1 for p in nodes if p.root)
    property least: always all(p.id <= q.id for p in nodes, q in nodes if p.root)";

#[test]
fn the_model_that_is_wrong_on_purpose_is_violated() {
    let report = run("check naive-election --graph path:3 --json").exits(1).json();
    let ids = report["graph"]["ids"].to_string().replace(['[', ']'], "");
    let alone = run(&format!("check naive-election --graph path:3 --ids {ids} --as-listed --json")).exits(1).json();
    assert_eq!(report["properties"], alone["properties"]);
    run("check naive-election --graph path:3 --as-listed").exits(0);
}

#[test]
fn each_flag_fixes_its_own_part() {
    let folder = Folder::new().with("m.stab", PICKY);
    for (flags, at_an_end, least) in
        [("", 1, 1), ("--root 0", 0, 1), ("--ids 0,1,2", 1, 1), ("--root 0 --ids 0,2,1", 0, 0), ("--as-listed", 0, 0)]
    {
        folder.run(&format!("check m.stab --graph path:3 {flags} --property at_an_end")).exits(at_an_end);
        folder.run(&format!("check m.stab --graph path:3 {flags} --property least")).exits(least);
    }
    folder.write("g.dot", "graph { a [root=true]; a -- b -- c }");
    folder.run("check m.stab --graph g.dot --property at_an_end").exits(0);
    folder.run("check m.stab --graph g.dot --property least").exits(1);
}

#[test]
fn ports_and_direction_are_covered() {
    let ports = "protocol m on graphs with root\nvar x: bool
        property p: always all(p.neighbors[0].root for p in nodes if len(p.neighbors) == 2)";
    let direction =
        "protocol m on chains with root\nvar x: bool\nproperty p: always all(p.bottom for p in nodes if p.root)";
    for model in [ports, direction] {
        let folder = Folder::new().with("m.stab", model);
        folder.run("check m.stab --graph path:3 --root 0 --as-listed").exits(0);
        folder.run("check m.stab --graph path:3 --root 0").exits(1);
    }
}

#[test]
fn a_byzantine_node_is_tried_against_every_root() {
    // Taken up to symmetry, a triangle has only the root 0.
    let model = "protocol m on graphs with root\nvar x: bool\nrule r when false { x := true }
        property p: always not root.byzantine";
    let folder = Folder::new().with("m.stab", model);
    folder.run("check m.stab --graph complete:3 --byzantine-at 2 --as-listed").exits(0);
    folder.run("check m.stab --graph complete:3 --byzantine-at 2").exits(1);
}

#[test]
fn a_time_is_that_of_the_slowest_instance() {
    let measure = "measure maximal-independent-set --graph star:5 --scheduler central";
    run(&format!("{measure} --bound 'moves <= n+1'")).exits(1).says("12 moves");
    run(&format!("{measure} --bound 'moves <= n+1' --as-listed")).exits(0);
    assert_eq!(run(&format!("{measure} --cost moves --json")).exits(0).json()["upper"], 12);
    assert_eq!(run(&format!("{measure} --cost moves --ids 3,0,1,2,4 --json")).exits(0).json()["upper"], 12);
}

#[test]
fn too_many_instances_are_undecided() {
    let command = "maximal-independent-set --graph path:9 --scheduler central";
    run(&format!("check {command}")).exits(3).says("--ids or --as-listed");
    run(&format!("measure {command}")).exits(3).says("--ids or --as-listed");
    run(&format!("check {command} --as-listed")).exits(0);
}

#[test]
fn an_instance_that_meets_the_requirement_stands_in_for_the_listed_one() {
    let model =
        "protocol m on graphs with root\nrequires len(root.neighbors) == 2\nvar x: bool\nproperty p: always true";
    let folder = Folder::new().with("m.stab", model);
    assert_eq!(folder.run("check m.stab --graph path:3 --json").exits(0).json()["graph"]["root"], 1);
    folder.run("check m.stab --graph path:3 --as-listed").refuses("requires");
}

#[test]
fn the_instance_that_a_sweep_names_gives_its_livelock() {
    let sweep = run(&format!("sweep {REMARK3} --up-to 5")).exits(1);
    let name = sweep.stdout.lines().map(str::trim).find(|line| line.starts_with("--graph")).unwrap();
    assert!(name.ends_with("--as-listed"), "{name}");
    let found = run(&format!("sweep {REMARK3} --up-to 5 --json")).json();
    let again = run(&format!("check {REMARK3} {name} --json")).exits(1).json();
    assert_eq!(again["properties"][1]["counterexample"]["ending"], "livelock");
    assert_eq!(again["properties"], found["first_violation"]["properties"]);
}

#[test]
fn suites_and_the_library_follow_the_command() {
    let model = Model::load("naive-election").unwrap();
    assert_eq!(model.check("path:3", &Options::new()).unwrap().verdict(), Verdict::Violated);
    assert_eq!(model.check("path:3", &Options::new().as_listed()).unwrap().verdict(), Verdict::Holds);
    let suite = "[defaults]\nmodel = 'naive-election'\ngraph = 'path:3'\nproperties = 'convergence'
        [[claim]]\nname = 'all'\nexpect = 'violated'
        [[claim]]\nname = 'listed'\nas-listed = true
        [[claim]]\nname = 'counted'\nviolations = 0";
    Folder::new().with("s.toml", suite).run("suite s.toml").exits(0);
}

#[test]
fn an_instance_without_a_start_is_left_out() {
    let check = "check byzantine-bfs --graph path:3 --byzantine-at 2 --property convergence --json";
    assert_eq!(run(check).exits(0).json()["instances"]["total"], 2);
    run(&format!("{check} --root 2")).refuses("there is no start");
}
