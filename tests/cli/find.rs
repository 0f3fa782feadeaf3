//! `find`: a reachable configuration, or all of them.

use crate::harness::{Folder, Output, run};

const COUNTER: &str = "protocol m on rings with root
var x: 0..5
init when all(p.x == 0 for p in nodes)
rule up when x < 3 and (root or x < pred.x) { x := x + 1 }";

fn find(model: &str, arguments: &str) -> Output {
    Folder::new().with("m.stab", model).run(&format!("find m.stab --graph ring:2 --as-listed {arguments}"))
}

#[track_caller]
fn assert_ends(output: Output, code: i32, line: &str) -> Output {
    assert!(output.stdout.lines().last().unwrap().starts_with(line), "{output}");
    output.exits(code)
}

#[test]
fn it_shows_a_shortest_run_or_says_that_there_is_none() {
    let both = "'all(p.x == 2 for p in nodes)' --scheduler central --engine search";
    assert_ends(find(COUNTER, both), 0, "found: after 4 steps").says("The configuration node 0 x = 2 node 1 x = 2");
    assert_ends(find(COUNTER, "'root.x == 0 // as it starts'"), 0, "found: at a start");
    let none = "not found: no such configuration is reachable, only from starts that satisfy `init`";
    assert_ends(find(COUNTER, "'root.x == 4'"), 1, none);
    assert_eq!(find(COUNTER, "'root.x == 4' --json").exits(1).json()["found"], false);
    let found = find(COUNTER, &format!("{both} --json")).exits(0).json();
    assert_eq!(found["run"]["steps"][3]["configuration"]["x"]["1"], 2);
    find(COUNTER, &format!("{both} --dot")).exits(0).says("after step 4");
    find(COUNTER, "'root.y == 4'").refuses("`y`");
    find(COUNTER, "'true) or (false'").refuses("not one predicate");
}

#[test]
fn all_lists_just_the_reachable_ones() {
    // The other node never passes the root.
    assert_ends(find(COUNTER, "true --all"), 0, "found: 10 configurations");
    let table = find(COUNTER, "'root.x == 1' --all --csv").exits(0).stdout;
    let rows: Vec<_> = table.lines().map(|line| line.rsplit_once(',').unwrap().0).collect();
    assert_eq!(rows, ["x[0],x[1]", "1,0", "1,1"]);

    let folder = Folder::new();
    let counted = folder.run("check dijkstra --graph ring:4 --count --json").json()["legitimate"].as_u64().unwrap();
    let listed = folder.run("find dijkstra --graph ring:4 legitimate --all --json").exits(0).json();
    assert_eq!(listed["matches"].as_array().unwrap().len() as u64, counted);
}

#[test]
fn what_an_assumption_or_a_budget_cuts_short_is_undecided() {
    let assumed = format!("{COUNTER}\nassume x <= 1");
    assert_ends(find(&assumed, "'root.x == 3'"), 3, "undecided: none was found");
    assert_ends(find(&assumed, "'root.x == 1' --all"), 3, "found: at least 2 configurations");
    let endless = "protocol m on rings with root\nvar x: 0.. from 0..0\nrule up when root { x := x + 1 }";
    let output = find(endless, "'root.x < 2' --all --max-memory 8M");
    assert_ends(output, 3, "found: at least 2 configurations; the list is unfinished");
}

#[test]
fn a_small_instance_has_a_state_graph() {
    let drawn = run("export dijkstra --graph ring:3 --format states").exits(0).stdout;
    assert!(drawn.starts_with("digraph") && drawn.contains("->"), "{drawn}");
    run("export dijkstra --graph ring:6 --format states").refuses("too many to draw");
}
