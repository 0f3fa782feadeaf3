//! `simulate`.

use crate::harness::{Folder, run};

#[test]
fn a_run_that_breaks_a_step_property_is_a_violation_that_replays() {
    let folder = Folder::copy_of("bench/workloads");
    let command = "simulate snap-pif-bug.stab --graph path:3 --runs 2000";
    folder.run(command).exits(1).says("violated: snap").never_says("stabilized");
    folder.write("found.json", folder.run(&format!("{command} --json")).exits(1).stdout);
    folder.run("replay found.json").exits(0);
    folder
        .run("simulate snap-pif.stab --graph path:3 --runs 50")
        .exits(0)
        .says("no violation")
        .never_says("stabilized");
}

#[test]
fn closure_and_deadlocks_are_checked_unless_other_properties_are_asked_for() {
    let folder = Folder::copy_of("tests/faults")
        .with("stuck.stab", "protocol stuck on graphs\nvar x: bool\nlegitimate when all(p.x for p in nodes)");
    folder.run("simulate measure-not-closed.stab --graph path:2 --runs 50").exits(1).says("violated: closure");
    folder.run("simulate stuck.stab --graph path:40").exits(1).says("violated: convergence");
    folder.run("simulate stuck.stab --graph path:40 --property closure").exits(0).says("no node enabled");
}

#[test]
fn runs_that_break_an_assumption_are_counted_as_that() {
    let folder = Folder::copy_of("tests/faults");
    let command = "simulate counts-to-infinity.stab --graph path:3 --runs 20";
    // Some runs pass through the legitimate configuration, which is not closed.
    folder.run(command).exits(1).says("broke the assumption").never_says("cut off");
    let report = folder.run(&format!("{command} --property quiet --from 'root.d > 0' --json")).exits(0).json();
    assert_eq!([&report["broke_assumption"], &report["cut_off"]], [20, 0]);
}

#[test]
fn a_narrow_start_comes_from_the_solver() {
    let from = |predicate| run(&format!("simulate dijkstra --graph ring:20 --runs 3 --from '{predicate}'"));
    from("all(p.root or p.x == (p.pred.x + 7) mod K for p in nodes)").exits(0).says("3 of 3 runs stabilized");
    from("all(p.x < p.pred.x for p in nodes)").refuses("there is no start");
}

#[test]
fn a_property_that_takes_a_search_is_named_as_unchecked() {
    run("simulate dijkstra --graph ring:4 --prove 'quick: always most(steps until legitimate) <= 1'")
        .exits(0)
        .says("Not checked, since that takes a search: quick.");
}
