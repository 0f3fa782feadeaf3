//! Whether every run reaches a target: no deadlock and no livelock may lie outside it.

use stabcheck_ground::Term;
use stabcheck_verdict::{Counterexample, Ending, Method, Reason, ResourceLimit, Run};

use crate::lasso::{Found, Goal, Lasso};
use crate::pruning::{self, Cache, Idling, Pruned};
use crate::safety::Safety;
use stabcheck_sat::meter::{Limited, Meter};
use stabcheck_sat::system::System;
use stabcheck_sat::terms::conjuncts;

/// The most groups of nodes that a message lists.
const MAX_LISTED: usize = 8;

/// What is known about one binding of a property.
pub enum Conclusion {
    Holds(Method),
    /// It has no binding yet.
    Violated(Method, Counterexample),
    Undecided(ResourceLimit),
}

/// What is left to do once the solver has looked at single configurations.
pub enum Remaining {
    Nothing(Conclusion),
    /// To rule out livelocks. `may_deadlock` if that would still not be enough.
    Livelocks {
        goal: Goal,
        may_deadlock: bool,
    },
}

/// `missed` holds where the target does not.
pub fn deadlocks(
    system: &System<'_>,
    safety: &mut Safety<'_>,
    premise: Option<Term>,
    missed: Term,
    hunt: &Meter<'_>,
) -> Limited<Remaining> {
    let mut region = conjuncts(&system.ground.terms, missed);
    // Of a run that misses the target, this holds at first.
    if let Some(first) = premise.or(system.ground.starts.map(|starts| starts.holds)) {
        if safety.example(&[first, missed])?.is_none() {
            return Ok(Remaining::Nothing(Conclusion::Holds(Method::Sat)));
        }
        region.extend(safety.preserved(first, &[missed])?);
    }
    let may_deadlock = safety.example(&[&region[..], &[system.terminal]].concat())?;
    region.extend(&safety.invariant);
    region.sort_unstable();
    region.dedup();
    let goal = Goal { premise, region };
    let found = match may_deadlock.clone() {
        None => None,
        Some(digits) if premise.is_none() && system.ground.starts.is_none() => {
            let run = Run { start: system.configuration(&digits), steps: Vec::new() };
            Some(Counterexample { binding: Vec::new(), run, premise: 0, ending: Ending::Deadlock })
        }
        Some(_) => Lasso::new(system, &goal, hunt).and_then(|mut lasso| lasso.deadlock()).unwrap_or(None),
    };
    hunt.check_cancelled()?;
    Ok(match found {
        Some(counterexample) => Remaining::Nothing(Conclusion::Violated(Method::Sat, counterexample)),
        None => Remaining::Livelocks { goal, may_deadlock: may_deadlock.is_some() },
    })
}

pub struct Livelocks<'a> {
    pub system: &'a System<'a>,
    pub cache: &'a Cache,
    /// The region of `general`.
    pub invariant: &'a [Term],
    /// The moves that are live whatever the target and the fairness.
    pub general: &'a Limited<Pruned<'a>>,
    /// For further pruning.
    pub meter: &'a Meter<'a>,
    pub hunt: &'a Meter<'a>,
}

impl Livelocks<'_> {
    pub fn decide(&self, goal: &Goal, may_deadlock: bool) -> Limited<Conclusion> {
        let holds = || match may_deadlock {
            false => Conclusion::Holds(Method::Pruning),
            true => Conclusion::Undecided(ResourceLimit::GaveUp(Reason::Other(
                "the proof is stuck: some terminal configuration misses the target, and no short run comes to it"
                    .to_owned(),
            ))),
        };
        let system = self.system;
        if self.general.as_ref().is_ok_and(|general| general.is_empty()) {
            return Ok(holds());
        }
        let special = self.special(goal);
        self.hunt.check_cancelled()?;
        let pruned = special.as_ref().or(self.general.as_ref().ok());
        if pruned.is_some_and(|pruned| pruned.is_empty()) {
            return Ok(holds());
        }
        let found = Lasso::new(system, goal, self.hunt).and_then(|mut lasso| lasso.livelock(pruned));
        Ok(match found {
            Ok(Found::Counterexample(counterexample)) => Conclusion::Violated(Method::Pruning, counterexample),
            Ok(Found::NoLongRun) => holds(),
            Ok(Found::Nothing) | Err(_) => {
                self.hunt.check_cancelled()?;
                match (pruned, self.general) {
                    (None, Err(limit)) => Conclusion::Undecided(limit.clone()),
                    (Some(pruned), _) | (None, Ok(pruned)) => Conclusion::Undecided(stuck(system, pruned)),
                }
            }
        })
    }

    /// The moves that are live in the goal's region and under the fairness, if that could be fewer.
    fn special(&self, goal: &Goal) -> Option<Pruned<'_>> {
        let idling = pruning::idling(self.system);
        let general = self.general.as_ref().ok()?;
        let is_new =
            |&predicate: &Term| !self.invariant.contains(&predicate) && general.can_use(self.system, predicate);
        let is_worthwhile = idling == Idling::Tracked || goal.region.iter().any(is_new);
        is_worthwhile.then(|| pruning::prune(self.system, &goal.region, idling, self.cache, self.meter).ok())?
    }
}

/// Names the rules that are live, and the nodes at which they are.
fn stuck(system: &System<'_>, pruned: &Pruned<'_>) -> ResourceLimit {
    let mut groups: Vec<(Vec<&str>, Vec<String>)> = Vec::new();
    for (index, (node, live)) in system.ground.nodes.iter().zip(&pruned.lives).enumerate() {
        let mut rules: Vec<_> = live.real_moves().flat_map(|it| &node.choices[live.choice(it)].rules).collect();
        rules.sort_unstable();
        rules.dedup();
        let rules: Vec<_> = rules.into_iter().map(|rule| &system.instance.protocol.rules[rule.0].name[..]).collect();
        let name = system.instance.network.name(index);
        match groups.iter_mut().find(|group| group.0 == rules) {
            Some(group) => group.1.push(name),
            None if rules.is_empty() => {}
            None => groups.push((rules, vec![name])),
        }
    }
    let phrase = |(rules, nodes): &(Vec<&str>, Vec<String>)| {
        let noun = if nodes.len() == 1 { "node" } else { "nodes" };
        format!("`{}` at {noun} {}", rules.join("`, `"), nodes.join(", "))
    };
    let mut phrases: Vec<_> = groups.iter().take(MAX_LISTED).map(phrase).collect();
    if groups.len() > MAX_LISTED {
        let others: usize = groups[MAX_LISTED..].iter().map(|group| group.1.len()).sum();
        phrases.push(format!("rules at {others} more"));
    }
    ResourceLimit::GaveUp(Reason::Other(format!(
        "the proof is stuck: it cannot rule out that these run for ever: {}",
        phrases.join("; ")
    )))
}
