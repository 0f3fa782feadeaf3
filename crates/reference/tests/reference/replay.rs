//! Each way of tampering with a counterexample is rejected, for its own reason.

use stabcheck_lang::Instance;
use stabcheck_lang::model::RuleId;
use stabcheck_reference::{Unconfirmed, check, replay};
use stabcheck_verdict::{Counterexample, Ending, Finding, Move, Run, Step, Task, TrapState};

use crate::{budget, instance, pair, task};

struct Genuine {
    instance: Instance,
    task: Task,
    counterexample: Counterexample,
}

impl Genuine {
    fn new(instance: Instance, task: Task) -> Self {
        let finding = check(&instance, &task, &budget()).unwrap().findings.remove(0);
        let Finding::Violated { counterexample: Some(counterexample), .. } = finding else { panic!("{finding:?}") };
        replay(&instance, &task, 0, &counterexample, &budget()).unwrap();
        Self { instance, task, counterexample: *counterexample }
    }

    #[track_caller]
    fn rejects_under(&self, task: Task, reason: &str, tamper: impl FnOnce(&mut Counterexample)) {
        let mut counterexample = self.counterexample.clone();
        tamper(&mut counterexample);
        let replayed = replay(&self.instance, &task, 0, &counterexample, &budget());
        assert!(matches!(&replayed, Err(Unconfirmed::Rejected(why)) if why.contains(reason)), "{replayed:?}");
    }

    #[track_caller]
    fn rejects(&self, reason: &str, tamper: impl FnOnce(&mut Counterexample)) {
        self.rejects_under(self.task, reason, tamper);
    }
}

fn trap(counterexample: &mut Counterexample) -> &mut Vec<TrapState> {
    let Ending::Livelock(states) = &mut counterexample.ending else { panic!("not a livelock") };
    states
}

const CLIMB: &str = "var x: 0..3
    rule up when x < 3 { choose d in 0..1 { with 1/2 { x := x + d } } }
    init when all(p.x == 0 for p in nodes)";

#[test]
fn a_run_is_checked_step_by_step() {
    let genuine =
        Genuine::new(pair(&format!("{CLIMB}\nproperty p: for p in nodes: always p.x < 2")), task("central", "unfair"));
    genuine.rejects("not a start", |c| c.run.start[1] = 1);
    genuine.rejects("outside its type", |c| c.run.start[1] = 4);
    genuine.rejects("has 1 values", |c| c.run.steps[0].configuration.truncate(1));
    genuine.rejects("step 1: its moves give `x` at node 1 another value", |c| c.run.steps[0].configuration[1] = 3);
    genuine.rejects("another value", |c| c.run.steps[1].moves[0].coins[0].value = 0);
    genuine.rejects("cannot fall", |c| c.run.steps[1].moves[0].coins.clear());
    genuine.rejects("cannot choose", |c| c.run.steps[0].moves[0].chosen[0].value = 2);
    genuine.rejects("enabled rule", |c| c.run.steps[0].moves[0].rules = vec![RuleId(7)]);
    genuine.rejects("does not have", |c| c.run.steps[0].moves[0].node = usize::MAX);
    genuine.rejects("no node moves", |c| c.run.steps[0].moves.clear());
    genuine.rejects("moves twice", |c| c.run.steps[0].moves.extend_from_within(..));
    genuine.rejects("true at the end", |c| c.run.steps.truncate(1));
    genuine.rejects("true at the end", |c| c.binding[0].value = 1);
    genuine.rejects("binding", |c| c.binding[0].value = 2);
    genuine.rejects("this kind", |c| c.ending = Ending::Deadlock);
    genuine.rejects_under(task("synchronous", "unfair"), "every enabled node", |_| {});
    genuine.rejects_under(task("central", "bounded:1"), "step 2: node 0 overtakes node 1", |_| {});
}

#[test]
fn a_step_must_be_the_schedulers_and_break_the_property() {
    let instance = pair(&format!("{CLIMB}\nproperty p: step count(moved(p) for p in nodes) == 1"));
    let genuine = Genuine::new(instance, task("distributed", "unfair"));
    genuine.rejects_under(task("central", "unfair"), "only one node", |_| {});
    genuine.rejects_under(task("locally-central", "unfair"), "two neighbours", |_| {});
    genuine.rejects("satisfies the property", |c| c.run.steps[0].moves.truncate(1));
    genuine.rejects("no step", |c| c.run.steps.clear());
}

#[test]
fn a_deadlock_must_follow_its_premise_and_miss_its_target() {
    let lines = |target| {
        format!(
            "var x: 0..3\nrule up when root and x < 3 {{ x := x + 1 }}\ninit when all(p.x == 0 for p in nodes)
            property p: any(p.x == 2 for p in nodes) leads to any(p.x == {target} for p in nodes)"
        )
    };
    let genuine = Genuine::new(pair(&lines(1)), task("central", "unfair"));
    genuine.rejects("premise is false", |c| c.premise = 3);
    genuine.rejects("after the end", |c| c.premise = usize::MAX);
    genuine.rejects("node 0 is enabled", |c| c.run.steps.truncate(2));
    Genuine { instance: pair(&lines(3)), ..genuine }.rejects("the target is reached after 3 steps", |_| {});
}

#[test]
fn a_trap_must_be_closed_connected_and_fair() {
    let text = |fair, target| {
        format!(
            "protocol t on rings with root\nvar x: bool
            rule spin when root {{ with 1/2 {{ x := not x }} }}
            {fair}rule finish when not root and not x and pred.x {{ x := true }}
            rule wait when not root and not x and pred.x {{ x := x }}
            init when all(not p.x for p in nodes)
            property p: converges to any(p.x and {target} for p in nodes)"
        )
    };
    let ring = |fair, target| instance(&text(fair, target), "ring:2");
    let weak = Genuine::new(ring("", "not p.root"), task("central", "weak"));
    weak.rejects("is empty", |c| trap(c).clear());
    weak.rejects("lead out", |c| trap(c).truncate(1));
    weak.rejects("where the run ends", |c| trap(c).swap(0, 1));
    weak.rejects("twice", |c| trap(c).extend_from_within(1..));
    weak.rejects("no choice", |c| trap(c)[1].choices.clear());
    weak.rejects("counters", |c| trap(c)[0].counters = Some(Vec::new()));
    weak.rejects("not strongly connected", |c| {
        let state = TrapState { configuration: vec![0, 1], ..trap(c)[0].clone() };
        trap(c).extend([TrapState { configuration: vec![1, 1], ..state.clone() }, state]);
    });
    weak.rejects_under(task("central", "strong"), "node 1 is owed a move", |_| {});
    weak.rejects_under(task("central", "random"), "leaves out a choice", |_| {});
    Genuine { instance: ring("", "p.root"), ..weak }.rejects("reached in state 2 of the trap", |_| {});

    let strong = Genuine::new(ring("", "not p.root"), task("central", "strong"));
    Genuine { instance: ring("fair ", "not p.root"), ..strong }.rejects("the fair rule `finish` of node 1", |_| {});

    let bounded = Genuine::new(ring("", "not p.root"), task("central", "bounded:2"));
    bounded.rejects("counters that the run ends with", |c| trap(c)[0].counters = None);
    bounded.rejects("lead out", |c| trap(c)[1].counters = Some(vec![vec![u32::MAX; 2]; 2]));
}

/// Whether the root's counting up by so many steps, from 0, is accepted as an overrun of the claim.
fn overruns(claim: &str, premise: usize, steps: i64) -> bool {
    let instance =
        pair(&format!("var x: 0..5 if root\nrule up when root and x < 5 {{ x := x + 1 }}\nproperty p: {claim}"));
    let moves = vec![Move { node: 0, rules: vec![RuleId(0)], chosen: Vec::new(), coins: Vec::new() }];
    let steps = (1..=steps).map(|x| Step { moves: moves.clone(), configuration: vec![x] }).collect();
    let overrun =
        Counterexample { binding: Vec::new(), run: Run { start: vec![0], steps }, premise, ending: Ending::Overrun };
    let task = task("central", "unfair");
    let is_accepted = replay(&instance, &task, 0, &overrun, &budget()).is_ok();
    assert!(!is_accepted || check(&instance, &task, &budget()).unwrap().findings != [Finding::Holds], "{claim}");
    is_accepted
}

#[test]
fn an_overrun_must_cost_enough_before_its_goal() {
    for cost in ["steps", "moves", "rounds", "count(moved(root))"] {
        let claim = format!("always most({cost} until root.x == 4) <= 2");
        assert!(overruns(&claim, 0, 3) && overruns(&claim, 1, 4), "{claim}");
        assert!(!overruns(&claim, 0, 2) && !overruns(&claim, 2, 5), "{claim}");
    }
    let until_a_step = "always root.x < 3 implies most(steps until next(root.x) == 3) <= 2";
    assert!(!overruns(until_a_step, 0, 5));
    let guarded = "always root.x == 1 implies most(steps until terminal) < 3";
    assert!(overruns(guarded, 1, 4) && !overruns(guarded, 0, 5));
    // A step that is not possible, a premise past the end, and other kinds of property.
    let tight = "always most(steps until terminal) <= 5";
    assert!(!overruns(tight, 0, 6) && !overruns(tight, 4, 3));
    assert!(!overruns("always expected(steps until terminal) <= 1", 0, 5) && !overruns("silent", 0, 5));
}

#[test]
fn an_overrun_shows_no_upper_end_and_infinity_only_by_a_deadlock() {
    for claim in
        ["most(steps until terminal) >= 4", "most(steps until false) == infinite", "most(steps until false) > 99"]
    {
        assert!(!overruns(&format!("always {claim}"), 0, 3), "{claim}");
    }
    let finite = "always most(steps until false) < infinite";
    assert!(overruns(finite, 0, 5) && !overruns(finite, 0, 4));
    assert!(!overruns("always most(count(moved(root)) until false) < infinite", 0, 5));
}
