//! `explore`, with scripts on standard input. `scripts/terminal.sh` tries it in a terminal.

use serde_json::json;

use crate::harness::{Folder, Output, REMARK3};

const RING: &str = "dijkstra --graph ring:3 --start x=0,2,1";

const CHOICES: &str = "protocol m on rings
var x: 0..3
ghost var moves: 0..1 = 0
def pair = (x, x)
init when all(p.x == 0 for p in nodes)
rule stay when x == 0 { x := x }
rule jump when x == 0 { choose v in 1..2 { with 1/4 { x := v } else { x := 3 } } }
property low: for p in nodes: always p.x < 3
property rising: step all(next(p.x) != 2 for p in nodes)";

fn explore(arguments: &str, script: &str) -> Output {
    Folder::new().with("m.stab", CHOICES).pipe(script, &format!("explore {arguments}"))
}

#[test]
fn a_step_is_taken_undone_and_taken_again() {
    explore(RING, "move 1 2\n\n# a comment\nback\nnext\nback\nmove 1\nshow\nnext")
        .says("> move 1 2 1. node 1 runs copy x: 2 → 0 node 2 runs copy x: 1 → 2")
        .says("> back Start, before step 1 of 1: node 0 x = 0 node 1 x = 2 node 2 x = 1")
        .says("> next 1. node 1 runs copy x: 2 → 0 node 2 runs copy")
        .says("After step 1: node 0 x = 0 node 1 x = 0 node 2 x = 1")
        .says("the run ends at step 1")
        .says("stops at line 9")
        .exits(2);
}

#[test]
fn only_what_the_scheduler_allows_can_move() {
    for (scheduler, command, refusal) in [
        ("distributed", "move 0", "node 0 is not enabled"),
        ("distributed", "move", "these are enabled: 1, 2"),
        ("distributed", "move 7", "there is no node `7`"),
        ("central", "move 1 2", "one node at a time"),
        ("synchronous", "move 1", "every enabled node: 1, 2"),
        ("locally-central", "move 1 2", "the neighbours 1 and 2"),
        ("central", "mvoe 1", "did you mean `move`"),
        ("central", "back", "only step 0"),
        ("central", "run far", "write `run [N]`"),
        ("central", "set x[1]=3", "x[1]=3"),
        ("central", "save run.png", ".svg"),
    ] {
        explore(&format!("{RING} --scheduler {scheduler}"), command).exits(2).says(refusal).never_says(" runs ");
    }
    explore(&format!("{RING} --scheduler synchronous"), "move").exits(0).says("node 1 runs copy").says("node 2 runs");
}

#[test]
fn it_asks_where_a_rule_a_choice_or_a_coin_is_open() {
    explore("m.stab --graph ring:2", "move 0\nv = 2\nyes\nmove 1\n2\n2")
        .exits(0)
        .says("What does node 0 run? 1) stay 2) jump, choosing v = 1 3) jump, choosing v = 2 ? v = 2")
        .says("coin 1/4: yes (p = 1/4)")
        .says("1. node 0 runs jump, choosing v = 2, coin 1/4: yes x: 0 → 2 enabled at 1 this violates rising")
        .says("2. node 1 runs jump, choosing v = 1, coin 1/4: no x: 0 → 3")
        .says("no node is enabled this violates low");
    explore("m.stab --graph ring:2", "move 0\njump").exits(2).says("`jump` is not one of the answers");
    explore("m.stab --graph ring:2", "move 0").exits(2).says("there was no answer");
    explore("m.stab --graph ring:2", "move 0\n2\n\nshow").exits(0).says("After step 1");
}

#[test]
fn print_and_why_explain_the_configuration() {
    let script =
        "print x\nprint token\nprint sum(p.x for p in nodes) / 2\nprint [p.x for p in nodes]\nprint K\nwhy 0\nwhy";
    explore(RING, script)
        .exits(0)
        .says("x[0] = 0, x[1] = 2, x[2] = 1")
        .says("token[0] = false, token[1] = true, token[2] = true")
        .says("3/2")
        .says("[0, 2, 1] > print K 3")
        .says("bump is disabled: `x == pred.x` is false: x = 0, pred.x = 1")
        .says("not legitimate: ");
    explore(RING, "print tokne").exits(2).says("`token`").never_says("--prove");
    explore(RING, "print most(steps until legitimate)").exits(2).says("take a search");
    explore("m.stab --graph ring:2", "print sum(p.moves for p in nodes)").exits(2).says("no property reads it");
}

#[test]
fn a_random_run_follows_its_seed_and_every_scheduler() {
    for scheduler in ["central", "distributed", "locally-central", "synchronous"] {
        let folder = Folder::new();
        let command = format!("explore dijkstra --graph ring:6 --scheduler {scheduler} --start x=0,1,2,3,4,5");
        let output = folder.pipe("run\nsave a.json", &command).exits(0);
        assert!(output.stdout.contains("       legitimate\n> save"), "{output}");
        assert_eq!(folder.pipe("run\nsave a.json", &command).stdout, output.stdout);
        let saved: serde_json::Value = serde_json::from_str(&folder.read("a.json")).unwrap();
        let steps = saved["run"]["steps"].as_array().unwrap();
        let mut most = 0;
        for moves in steps.iter().map(|step| step["moves"].as_array().unwrap()) {
            let nodes: Vec<_> = moves.iter().map(|made| made["node"].as_u64().unwrap()).collect();
            let has_neighbors = nodes.iter().any(|node| nodes.contains(&((node + 1) % 6)));
            assert!(scheduler != "locally-central" || !has_neighbors, "{nodes:?}");
            most = most.max(nodes.len());
        }
        assert_eq!(most == 1, scheduler == "central", "{output}");
    }
}

#[test]
fn a_run_with_a_fault_is_saved_in_every_format_and_opens_again() {
    let folder = Folder::new();
    let saves = ["json", "html", "itf", "dot", "svg", "tex", "csv", "txt"].map(|format| format!("save run.{format}\n"));
    folder
        .pipe(&format!("move 1\nset x[2]=0\nmove 0\nback\n{}", saves.concat()), &format!("explore {RING}"))
        .exits(0)
        .says("2. a fault x[2]: 1 → 0");
    for format in ["itf", "dot", "svg", "tex", "csv", "txt"] {
        assert!(folder.read(&format!("run.{format}")).contains("a fault"), "{format}");
    }
    let saved: serde_json::Value = serde_json::from_str(&folder.read("run.json")).unwrap();
    assert_eq!(saved["run"]["steps"][1], json!({"moves": [], "configuration": {"x": {"0": 0, "1": 0, "2": 0}}}));
    folder.pipe("next", "explore run.json --step 1").exits(0).says("After step 1 of 2").says("2. a fault");
    folder.pipe("save run.json", "explore run.json").exits(2).says("something else");

    folder.write("forged.json", folder.read("run.json").replace(r#""node":1"#, r#""node":2"#));
    folder.run("explore forged.json").refuses("step 1 is not a step");
}

#[test]
fn a_saved_counterexample_opens_at_any_step() {
    let folder = Folder::new();
    let question = "dijkstra --graph ring:4 --set K=2 --scheduler central";
    folder.write("cycle.json", folder.run(&format!("check {question} --json")).exits(1).stdout);
    let told = folder.run(&format!("check {question}")).stdout;
    let third = told.lines().find(|line| line.starts_with("    3. ")).unwrap();
    folder.pipe("next", "explore cycle.json --step 2").exits(0).says("After step 2 of").says(third);
    folder.run("explore cycle.json --step 999").refuses("no step 999");
    folder.run("explore cycle.json --property closure").refuses("no counterexample to `closure`");
    folder.run("explore cycle.json --scheduler synchronous").refuses("its own network and setting");
    folder.run("explore dijkstra").refuses("--graph");

    folder.write("coins.json", folder.run(&format!("check {REMARK3} --graph ring:4 --json")).exits(1).stdout);
    folder.pipe("next\nwhy", "explore coins.json").exits(0).says("runs toss, coin 1/2: yes").says("not legitimate");
}
