//! Known times, most of them on instances that no search can list.

use stabcheck_bounds::TimeQuery;
use stabcheck_lang::{Fairness, Scheduler};
use stabcheck_verdict::interval::Interval;
use stabcheck_verdict::{PruningLimit, Unit};

use crate::{instance, measure, model, task};

const ROUNDS: TimeQuery = TimeQuery { unit: Unit::Rounds, known: 0, converges: false, effort: 20_000_000_000 };

fn rounds(text: &str, graph: &str, fairness: Fairness) -> Interval {
    measure(&instance(text, graph), &task(Scheduler::Distributed, fairness), &ROUNDS).unwrap()
}

#[test]
fn the_ends_meet_on_trees_and_elections() {
    let cases = [("bfs-tree", "grid:5x5", 7), ("bfs-tree-count", "cycle:8", 7), ("election-hops", "cycle:8", 12)];
    for (name, graph, expected) in cases {
        let interval = rounds(&model(name), graph, Fairness::Unfair);
        assert_eq!((interval.lower, interval.upper), (expected, Some(expected)), "{name}");
    }
}

#[test]
fn wider_clusters_close_the_gap_that_pairs_leave() {
    let interval = rounds(&model("election-capped"), "complete:3", Fairness::Unfair);
    assert_eq!((interval.lower, interval.upper), (10, Some(10)));
}

#[test]
fn clocks_that_never_stop_starve_no_node() {
    // Its paper's bound is twice the diameter, and 2.
    let interval = rounds(&model("dijm-unison"), "path:5", Fairness::Unfair);
    assert_eq!((interval.lower, interval.upper), (10, Some(10)));
}

#[test]
fn a_round_that_never_ends_is_no_bound() {
    let text = "protocol starve on graphs with root
        var x: bool
        rule spin when not root { x := not x }
        rule settle when root and not x { x := true }
        legitimate when all(p.x for p in nodes if p.root)";
    let unfair = rounds(text, "path:8", Fairness::Unfair);
    assert_eq!((unfair.upper, unfair.open), (None, Some(PruningLimit::MayStarve { rounds: 1 }.into())));
    let weak = rounds(text, "path:8", Fairness::Weak);
    assert_eq!((weak.lower, weak.upper), (1, Some(1)));
}

#[test]
fn a_fair_round_waits_for_a_fair_rule() {
    let text = "protocol tick on graphs
        var x: 0..3
        var y: bool
        rule spin when true { y := not y }
        fair rule count when x < 3 { x := x + 1 }
        legitimate when all(p.x == 3 for p in nodes)";
    let weak = rounds(text, "path:20", Fairness::Weak);
    assert_eq!((weak.lower, weak.upper), (3, Some(3)));
}

#[test]
fn a_deadlock_makes_the_time_infinite() {
    let text = model("election-capped").replace("param L = n - 1", "param L = 4");
    assert!(rounds(&text, "path:6", Fairness::Unfair).deadlocks);
}

#[test]
fn a_time_that_is_known_already_spares_the_run() {
    let options = TimeQuery { known: 9, ..ROUNDS };
    let task = task(Scheduler::Distributed, Fairness::Unfair);
    let interval = measure(&instance(&model("bfs-tree"), "grid:4x4"), &task, &options).unwrap();
    assert!(interval.upper.is_some_and(|upper| upper <= 9) && interval.run.is_none() && interval.open.is_none());
}
