//! `hunt`. One that finds what it is after ends by itself, so only those that find nothing have a timeout.

use crate::harness::{Folder, run};

#[test]
fn a_deadlock_that_needs_six_nodes_is_shrunk_to_them_and_replays() {
    let folder = Folder::copy_of("bench/workloads");
    let output = folder.run("hunt election-capped.stab --set L=4 --nodes 8..12 --json").exits(1);
    assert_eq!(output.json()["first_violation"]["graph"]["nodes"], 6);
    folder.write("found.json", output.stdout);
    folder.run("replay found.json").exits(0);
}

#[test]
fn a_graph_is_all_its_instances_unless_it_is_taken_as_listed() {
    let model = "protocol m on graphs with ids\nvar x: bool\nproperty p: always all(p.id != 0 or len(p.neighbors) == 1 for p in nodes)";
    let folder = Folder::new().with("m.stab", model);
    folder.run("hunt m.stab --graph path:5").exits(1).says("violated: p on 5 nodes");
    folder.run("hunt m.stab --graph path:5 --as-listed --timeout 300ms").exits(3).never_says("holds");
}

#[test]
fn a_run_past_a_bound_violates_it() {
    let hunt = "hunt maximal-independent-set --nodes 3..5 --scheduler central";
    run(&format!("{hunt} --bound 'moves <= 2*n'")).exits(1).says("violated: moves <= 2*n");
    run(&format!("{hunt} --bound 'moves <= 2**n' --timeout 300ms")).exits(3).never_says("holds");
}

#[test]
fn a_hunt_for_long_runs_ends_at_a_livelock() {
    run("hunt dijkstra --nodes 6..8 --set K=2 --cost moves").exits(1).says("`convergence` is violated on 3 nodes");
}

#[test]
fn numbers_without_a_bound_and_assumptions_are_hunted_too() {
    Folder::copy_of("tests/faults").run("hunt assume-safety.stab --nodes 4..5").exits(1);
}

#[test]
fn what_cannot_be_hunted_is_refused_at_once() {
    run("hunt herman --nodes 5 --cost steps").refuses("the time is a mean");
    run("hunt herman --nodes 4").refuses("there is no network to hunt on");
    run("hunt dijkstra --nodes 5 --from 'faults <= 1'").refuses("take a search");
    run("hunt dijkstra --nodes 5 --set K=2..4").refuses("one value for each parameter");
    run("hunt dijkstra --nodes 5..5000").refuses("at most 1000 nodes");
    run("hunt dijkstra --nodes 5 --prove 'always most(steps until legitimate) < 9'").refuses("use `--bound`");
}
