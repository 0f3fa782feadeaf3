//! `info`.

use crate::harness::{Folder, run};

#[test]
fn a_model_is_checked_with_no_network() {
    run("info dijkstra").exits(0).says("networks rings, with a root").says("properties closure, convergence");
    let wrong = Folder::new().with("m.stab", "protocol m on graphs\nvar x: bool\nrule r when y { x := true }");
    wrong.run("info m.stab").refuses("m.stab:3");
}

#[test]
fn a_graph_gives_the_states_of_each_variable() {
    run("info dijkstra --graph ring:4").exits(0).says("x 4 at a node 256").says("4 1 1 256 search");
    run("info matching --graph star:4").exits(0).says("2 to 4 at a node");
    run("info dijkstra --graph ring:40 --engine search").exits(0).says("a proof, if one is found more than");
}

#[test]
fn the_instances_of_each_size_are_those_that_a_sweep_checks() {
    for nodes in 3..=4 {
        let sweep = run(&format!("sweep maximal-independent-set --nodes {nodes} --json")).exits(0).json();
        let row = format!("{nodes} {} {} ", sweep["sizes"][0]["graphs"], sweep["statistics"]["instances"]);
        run("info maximal-independent-set --up-to 4").exits(0).says(&row);
    }
}
