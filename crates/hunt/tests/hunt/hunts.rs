//! Hunts over many networks.

use std::sync::Arc;

use stabcheck_hunt::{Hunter, Objective, Territory, admit_starts, guess, is_checkable};
use stabcheck_lang::Protocol;
use stabcheck_network::Family;
use stabcheck_reference::check;
use stabcheck_verdict::{Budget, Ending, Finding, Task, Unit};

use crate::{Trial, budget, protocol, task, trials};

fn hunter<'a>(
    protocol: &'a Arc<Protocol>,
    task: Task,
    territory: Territory,
    rounds: u64,
    budget: &'a Budget,
) -> Hunter<'a> {
    Hunter { protocol, task, territory, force: false, seed: 0, rounds, budget }
}

#[test]
fn a_hunt_finds_most_violations_of_small_protocols_and_no_others() {
    let budget = budget();
    let mut violated = 0;
    let mut missed = 0;
    let mut livelocks = 0;
    for Trial { case, instance, task } in trials(60, 60) {
        let Ok(checked) = check(&instance, &task, &Budget::with_memory(1 << 21)) else { continue };
        if admit_starts(&instance.protocol).is_err() {
            continue;
        }
        let territory = Territory::Graph { listed: case.network.clone(), open: Vec::new() };
        let hunter = hunter(&instance.protocol, task, territory, 1, &budget);
        for (position, finding) in checked.findings.iter().enumerate() {
            if !is_checkable(&instance.protocol.properties[position]) {
                continue;
            }
            let catch = hunter.violation(&[position]).unwrap_or_else(|why| panic!("{why:?}\n{case}")).catch;
            assert!(*finding != Finding::Holds || catch.is_none(), "{catch:?}\n{case}");
            if let Finding::Violated { .. } = finding {
                violated += 1;
                missed += usize::from(catch.is_none());
            }
            livelocks += usize::from(
                catch.is_some_and(|catch| matches!(catch.violation.counterexample.ending, Ending::Livelock(_))),
            );
        }
    }
    assert!(
        violated > 50 && livelocks > 10 && 8 * missed < violated,
        "{missed} of {violated}, with {livelocks} livelocks"
    );
}

#[test]
fn guided_runs_find_a_loop_that_is_too_long_for_the_solver() {
    let counter = protocol(
        "protocol t on rings with root\nvar x: 0..199\nrule up when root { x := (x + 1) mod 200 }
        rule copy when not root and x != pred.x { x := pred.x }\nproperty quiet: silent",
    );
    for fairness in ["unfair", "weak"] {
        let budget = budget();
        let hunter =
            hunter(&counter, task("distributed", fairness), Territory::Sizes(Family::Rings, 3..=3), 2, &budget);
        let catch = hunter.violation(&[0]).unwrap().catch.unwrap();
        assert!(catch.violation.steps() >= 200, "{fairness}");
    }
}

#[test]
fn a_violation_is_shrunk_to_the_least_network_in_each_family() {
    let crowded = protocol("protocol t on digraphs\nvar x: bool\nproperty p: always count(p.x for p in nodes) <= 3");
    for (family, edges) in
        [(Family::Digraphs, 4), (Family::Graphs, 3), (Family::Trees, 3), (Family::Cycles, 4), (Family::Complete, 6)]
    {
        let budget = budget();
        let hunter = hunter(&crowded, task("central", "unfair"), Territory::Sizes(family, 9..=12), 1, &budget);
        let catch = hunter.violation(&[0]).unwrap().catch.unwrap();
        let network = &catch.instance.network;
        assert_eq!((catch.first_network.nodes(), network.nodes(), network.edge_count()), (9, 4, edges), "{family}");
        assert_eq!(family.contains(network), Ok(()));
    }
}

#[test]
fn identifiers_roots_and_ports_are_all_drawn() {
    let needle = protocol(
        "protocol t on graphs with root, ids\nvar x: bool
        property p: always not (root.id == 2 and len(root.neighbors) == 2 and root.neighbors[0].id == 0)",
    );
    let budget = budget();
    let territory = Territory::Sizes(Family::Graphs, 5..=5);
    let catch = hunter(&needle, task("central", "unfair"), territory, 200, &budget).violation(&[0]).unwrap().catch;
    assert_eq!(catch.unwrap().instance.network.nodes(), 3);
}

#[test]
fn the_longest_runs_do_not_depend_on_the_threads() {
    let independent_set = protocol(include_str!("../../../../models/maximal-independent-set.stab"));
    let convergence = independent_set.properties.iter().position(|property| property.name == "convergence").unwrap();
    let records = |threads| {
        let budget = budget();
        let hunter =
            hunter(&independent_set, task("central", "unfair"), Territory::Sizes(Family::Paths, 3..=7), 3, &budget);
        let moves = Objective { unit: Unit::Moves, limit: None, is_strict: false };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let mut longest = pool.install(|| hunter.longest(convergence, &[moves])).unwrap();
        Vec::from_iter(
            longest.records.remove(0).into_iter().flatten().map(|record| (record.instance.network, record.found)),
        )
    };
    let alone = records(1);
    assert_eq!(Vec::from_iter(alone.iter().map(|(_, found)| found.cost)), [6, 10, 15, 21, 28]);
    assert_eq!(alone, records(3));
}

#[test]
fn a_guess_needs_points_to_spare() {
    let column = |costs: &[u64]| guess(&Vec::from_iter((3..).zip(costs.iter().copied())));
    assert_eq!(column(&[6, 10, 15, 21, 28]).unwrap(), "n**2/2 + n/2");
    assert_eq!(column(&[5, 8, 11, 14]).unwrap(), "3*n - 4");
    assert_eq!(column(&[0, 0, 0]).unwrap(), "0");
    assert_eq!([column(&[6, 10, 15, 21]), column(&[6, 10, 15, 21, 28, 35]), column(&[])], [None, None, None]);
    assert_eq!(guess(&[(3, 26), (5, 124), (6, 215), (9, 728), (10, 999), (12, 1727)]).unwrap(), "n**3 - 1");
}
