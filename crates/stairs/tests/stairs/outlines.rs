//! What the outlines say, how lemmas help, and how a proof stops.

use stabcheck_lang::{Fairness, Instance, Request, Scheduler, Source};
use stabcheck_stairs::{Cache, Standing};
use stabcheck_verdict::outline::Obstacle;
use stabcheck_verdict::{Budget, Finding, Reason, ResourceLimit, StairsLimit};

use crate::{EFFORT, instance, prove, prove_all, stairs, task};

fn model(text: &str, graph: &str) -> Instance {
    instance(&Request::new(Source::new("test.stab", text)), &[], graph)
}

/// Each node copies its `x` from the root, and its `y` from its `x`.
const COPIES: &str = "
    protocol copies on rings with root
    var x: 0..3
    var y: 0..3
    def wanted = if root then 0 else pred.x
    def copied = all(p.y == 0 for p in nodes)
    rule step when x != wanted or y != x { y := x; x := wanted }
    property done: converges to copied
";

#[test]
fn a_layer_settles_though_no_property_speaks_of_it() {
    let instance = model(COPIES, "ring:8");
    let conclusions = prove_all(&instance, &task(Scheduler::Central, Fairness::Weak), &Cache::default());
    assert_eq!(stairs(&conclusions[0]), ["one state is left [x]", "`copied` holds, and no node moves [x y]"]);
}

/// No slice can keep all of `x` on so long a ring, but each node's is 0 once its predecessor's is.
#[test]
fn a_lemma_says_which_slices_to_try() {
    let lemma = "property lemma: for p in nodes: eventually always p.x == 0 and p.pred.x <= p.x";
    let task = task(Scheduler::Central, Fairness::Weak);
    let alone = prove_all(&model(COPIES, "ring:20"), &task, &Cache::default());
    assert!(matches!(alone[0].finding, Finding::Undecided(_)));

    let instance = model(&format!("{COPIES}{lemma}"), "ring:20");
    let both = prove_all(&instance, &task, &Cache::default());
    assert_eq!([&both[0].finding, &both[1].finding], [&Finding::Holds; 2]);

    let known = prove(&instance, &task, &[Standing::Wanted, Standing::Holds], &Cache::default());
    assert_eq!(
        stairs(known[0].as_ref().unwrap()),
        ["the lemma `lemma` applies []", "`copied` holds, and no node moves [y]"]
    );
    assert!(known[1].is_none());
}

/// A run from `x == 1` never comes to the livelock between 2 and 3, and only a search from the starts can tell.
#[test]
fn a_stuck_proof_shows_what_it_could_not_rule_out() {
    let text = |rule: &str, claim: &str| {
        format!(
            "protocol stuck on rings with root
             var x: 0..3 if root
             def done = all(p.x == 0 for p in nodes if p.root)
             init when all(p.x == 1 for p in nodes if p.root)
             rule finish when root and x == 1 {{ x := 0 }}
             {rule}
             property claim: {claim}"
        )
    };
    let swap = "rule swap when root and x >= 2 { x := 5 - x }";
    let still = "for p in nodes: eventually always not moved(p)";
    let cases = [
        (text(swap, "converges to done"), "`done` holds again and again", Obstacle::Livelock(vec![2])),
        (text("", "converges to done"), "`done` holds", Obstacle::Deadlock(vec![2])),
        (text(swap, still), "no step breaks `claim`", Obstacle::Step { before: vec![2], after: vec![3] }),
    ];
    for (text, fact, obstacle) in cases {
        let conclusions =
            prove_all(&model(&text, "ring:2"), &task(Scheduler::Central, Fairness::Unfair), &Cache::default());
        assert_eq!(conclusions[0].finding, Finding::Undecided(StairsLimit::Stuck { fact: fact.to_owned() }.into()));
        let stuck = conclusions[0].outline.clone().unwrap().stuck.unwrap();
        assert_eq!((&stuck.stair.fact[..], stuck.obstacle), (fact, obstacle));
    }
}

#[test]
fn a_limit_leaves_the_property_undecided() {
    let instance = model(COPIES, "ring:8");
    let ground = stabcheck_ground::unroll(&instance).unwrap();
    let limit = |effort, budget: &Budget| {
        let task = task(Scheduler::Central, Fairness::Weak);
        match stabcheck_stairs::prove(&instance, &ground, &task, &[Standing::Wanted], effort, &Cache::default(), budget)
        {
            Err(limit) => limit,
            Ok(mut conclusions) => match conclusions.remove(0).unwrap().finding {
                Finding::Undecided(limit) => limit,
                decided => panic!("{decided:?}"),
            },
        }
    };
    let ample = Budget::with_memory(1 << 30);
    for effort in [0, 1_000_000, 10_000_000] {
        assert_eq!(limit(effort, &ample), Reason::OutOfEffort.into());
    }
    assert!(matches!(limit(EFFORT, &Budget::with_memory(2 << 20)), ResourceLimit::Memory { .. }));
    assert_eq!(limit(EFFORT, &Budget { deadline: Some(std::time::Instant::now()), ..ample }), ResourceLimit::TimedOut);
}
