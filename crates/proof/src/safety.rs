//! What the starts can reach.
//!
//! Most bad things are impossible in any configuration, which is one query to the solver. With `init`, the query may
//! assume what is known of the reachable ones: the predicates that are inductive together, and the properties that are
//! proved. What is still possible then goes to IC3, whose lemmas serve each later question too.

use std::ops::Range;

use stabcheck_ground::Term;
use stabcheck_sat::ic3::{self, Answer, Invariant, Lemma};
use stabcheck_sat::meter::{Limited, Meter};
use stabcheck_sat::system::{System, Trace};
use stabcheck_sat::terms::{conjuncts, is_about_one_configuration};
use stabcheck_sat::walk::Walk;
use stabcheck_sat::{Bad, Lit, Path, Reachability};
use stabcheck_verdict::{ProofLimit, Run};

use crate::stuck::{self, Hazard};

/// The most steps that are unrolled to find a run.
pub const MAX_DEPTH: usize = 32;
/// The work allowed for finding a shorter run than IC3's.
const WORK_TO_SHORTEN: u64 = 300_000_000;
/// Where IC3 has found nothing, unrolling gets one part in so many of its work.
const UNROLLING_SHARE: u64 = 8;

pub enum Reached {
    /// These lemmas rule it out, if it took any.
    Never(Vec<Lemma>),
    /// At the end of this run, or in its last step.
    By(Run),
    Unknown(ProofLimit),
}

pub struct Safety<'a> {
    pub system: &'a System<'a>,
    meter: &'a Meter<'a>,
    /// For unrolling runs, which may come to nothing.
    pub hunt: &'a Meter<'a>,
    /// All queries about one step share it, and with it what the solver has learnt.
    path: Path<'a>,
    /// This holds in every reachable configuration.
    pub invariant: Invariant,
    /// What IC3 may spend on each question.
    pub work: u64,
}

impl<'a> Safety<'a> {
    pub fn new(system: &'a System<'a>, meter: &'a Meter<'a>, hunt: &'a Meter<'a>) -> Limited<Self> {
        Ok(Self { system, meter, hunt, path: Path::new(system, meter)?, invariant: Invariant::default(), work: 0 })
    }

    /// Takes it as proved that the predicates hold in every reachable configuration.
    pub fn rely_on(&mut self, predicates: Vec<Term>) {
        let known = &mut self.invariant.predicates;
        known.extend(predicates);
        known.sort_unstable();
        known.dedup();
    }

    pub fn can_encode(&mut self, predicates: &[Term]) -> bool {
        self.path.each(0, predicates).is_ok()
    }

    /// The digits of a configuration that satisfies these predicates and those of the invariant.
    pub fn example(&mut self, predicates: &[Term]) -> Limited<Option<Vec<u64>>> {
        let assumptions = self.assumptions(predicates)?;
        Ok(self.path.circuit().solve(&assumptions)?.then(|| self.path.digits(0)))
    }

    fn assumptions(&mut self, predicates: &[Term]) -> Limited<Vec<Lit>> {
        self.path.each(0, &[&self.invariant.predicates, predicates].concat())
    }

    /// Relies on those of the starts' conjuncts and the guesses that are true at the starts and inductive together.
    pub fn induce(&mut self, starts: Term, mut guesses: Vec<Term>) -> Limited<()> {
        let at_start = self.assumptions(&[starts])?;
        while self.drop_some(&mut guesses, 0, at_start.clone())? {}
        guesses.extend(conjuncts(&self.system.ground.terms, starts));
        let kept = self.preserved(guesses, &[])?;
        self.rely_on(kept);
        Ok(())
    }

    /// The most of these predicates that together stay true in each step, for as long as `during` holds before and
    /// after it. This is Flanagan and Leino's Houdini.
    pub fn preserved(&mut self, mut kept: Vec<Term>, during: &[Term]) -> Limited<Vec<Term>> {
        while !kept.is_empty() {
            let mut assumptions = self.assumptions(&[&kept, during].concat())?;
            assumptions.push(self.path.step(0)?);
            assumptions.push(self.path.all(1, during)?);
            if !self.drop_some(&mut kept, 1, assumptions)? {
                break;
            }
        }
        Ok(kept)
    }

    /// Drops some of the predicates that the assumptions allow to be false at this time. Says whether there were any.
    fn drop_some(&mut self, predicates: &mut Vec<Term>, time: usize, mut assumptions: Vec<Lit>) -> Limited<bool> {
        let each = self.path.each(time, predicates)?;
        let circuit = self.path.circuit();
        assumptions.push(!circuit.and(each.iter().copied()));
        if !circuit.solve(&assumptions)? {
            return Ok(false);
        }
        let survivors = predicates.iter().zip(each).filter(|&(_, holds)| circuit.holds(holds));
        *predicates = survivors.map(|(&predicate, _)| predicate).collect();
        Ok(true)
    }

    /// Whether a run from a start comes to something bad. Any lemmas that it takes go into the invariant.
    pub fn reached(&mut self, bad: Bad, hazard: Hazard) -> Limited<Reached> {
        if !self.is_possible(bad)? {
            return Ok(Reached::Never(Vec::new()));
        }
        let Some(starts) = self.system.ground.starts else {
            let run = walk(self.system, self.path.trace(bad.steps_until(0)));
            return Ok(run.map_or(Reached::Unknown(stuck::unfair_run(hazard)), Reached::By));
        };
        let mut reached = self.answer(Reachability { from: &[starts.holds], during: &[], bad }, hazard)?;
        if let Reached::Never(lemmas) = &mut reached {
            self.invariant.lemmas.append(lemmas);
        }
        Ok(reached)
    }

    fn is_possible(&mut self, bad: Bad) -> Limited<bool> {
        if let Bad::Step(step) = bad {
            // The legitimate configurations of a silent protocol have no step, so that none need be encoded.
            let terms = &self.system.ground.terms;
            let mut before = conjuncts(terms, step);
            before.retain(|&conjunct| is_about_one_configuration(terms, conjunct));
            let mut assumptions = self.assumptions(&before)?;
            assumptions.push(!self.path.encoder.holds(0, self.system.terminal)?);
            if !self.path.circuit().solve(&assumptions)? {
                return Ok(false);
            }
        }
        let mut assumptions = self.assumptions(&[])?;
        assumptions.push(bad.happens(&mut self.path, 0)?);
        self.path.circuit().solve(&assumptions)
    }

    /// Asks IC3 about the runs that begin in a reachable configuration. Unless `from` is the starts, a run that comes
    /// back may begin in one that is not.
    pub fn answer(&self, question: Reachability<'_>, hazard: Hazard) -> Limited<Reached> {
        let unrolled = |times, work| self.shortest_run(question, times, &self.hunt.part(work)).unwrap_or(None);
        let (run, why) = match ic3::reach(self.system, question, &self.invariant, self.work, self.meter)? {
            Answer::Never(lemmas) => return Ok(Reached::Never(lemmas)),
            Answer::By { trace, safe_times } => {
                let time = trace.steps.len() - question.bad.steps_until(0);
                match walk(self.system, trace) {
                    Some(run) if !self.system.task.witnesses => return Ok(Reached::By(run)),
                    Some(run) => return Ok(Reached::By(unrolled(safe_times..time, WORK_TO_SHORTEN).unwrap_or(run))),
                    None => (unrolled(safe_times..time + 1, self.work), stuck::unfair_run(hazard)),
                }
            }
            // A run that is a little longer than there are frames may still be easy to find.
            Answer::Open(progress) => {
                let run = unrolled(progress.safe_times..MAX_DEPTH, self.work / UNROLLING_SHARE);
                (run, stuck::no_invariant(self.system, hazard, &progress))
            }
        };
        self.hunt.check_cancelled()?;
        Ok(run.map_or(Reached::Unknown(why), Reached::By))
    }

    /// A run in which the bad thing happens at the first of these times at which it can.
    fn shortest_run(&self, question: Reachability<'_>, times: Range<usize>, meter: &Meter<'_>) -> Limited<Option<Run>> {
        if times.is_empty() {
            return Ok(None);
        }
        let mut path = Path::new(self.system, meter)?;
        let mut is_allowed = path.all(0, question.from)?;
        for time in 0..times.end {
            if times.contains(&time) {
                let happens = question.bad.happens(&mut path, time)?;
                if path.circuit().solve(&[is_allowed, happens])? {
                    return Ok(walk(self.system, path.trace(question.bad.steps_until(time))));
                }
            }
            path.step(time)?;
            let may_step = path.all(time, question.during)?;
            is_allowed = path.circuit().and([is_allowed, may_step]);
        }
        Ok(None)
    }
}

/// `None` if bounded fairness forbids it.
pub fn walk(system: &System<'_>, trace: Trace) -> Option<Run> {
    let mut walk = Walk::new(system, trace.start);
    walk.take_all(&trace.steps)?;
    Some(walk.run)
}
