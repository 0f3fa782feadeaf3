//! Questions about one configuration or one step, each of which is one query to the solver.

use stabcheck_ground::{Op, Term};
use stabcheck_verdict::Run;

use crate::walk::Walk;
use stabcheck_sat::meter::{Limited, Meter};
use stabcheck_sat::system::System;
use stabcheck_sat::terms::conjuncts;
use stabcheck_sat::{Lit, Path};

/// The most steps from a start that are tried, to show that something is reachable.
const MAX_DEPTH: usize = 32;

/// Something that should never happen.
#[derive(Clone, Copy, Debug)]
pub enum Bad {
    /// A configuration in which this holds.
    Configuration(Term),
    /// A step of which this is true.
    Step(Term),
}

pub enum Reached {
    Never,
    /// At the end of this run from a start, or in its last step.
    By(Run),
    /// It is possible in some configuration, which may or may not be reachable.
    Unknown,
}

pub struct Safety<'a> {
    system: &'a System<'a>,
    /// For looking for runs from the starts, which may come to nothing.
    hunt: &'a Meter<'a>,
    /// All queries share it, and with it what the solver has learnt.
    path: Path<'a>,
    /// These hold in every reachable configuration.
    pub invariant: Vec<Term>,
}

impl<'a> Safety<'a> {
    pub fn new(system: &'a System<'a>, meter: &'a Meter<'a>, hunt: &'a Meter<'a>) -> Limited<Self> {
        Ok(Self { system, hunt, path: Path::new(system, meter)?, invariant: Vec::new() })
    }

    /// The digits of a configuration that satisfies the invariant and the predicates.
    pub fn example(&mut self, predicates: &[Term]) -> Limited<Option<Vec<u64>>> {
        let assumptions = self.assumptions(predicates)?;
        Ok(self.path.circuit().solve(&assumptions)?.then(|| self.path.digits(0)))
    }

    fn assumptions(&mut self, predicates: &[Term]) -> Limited<Vec<Lit>> {
        self.path.each(0, &[&self.invariant, predicates].concat())
    }

    /// The most conjuncts of `first` that together stay true in each step, for as long as `during`
    /// holds before and after it. This is Flanagan and Leino's Houdini.
    pub fn preserved(&mut self, first: Term, during: &[Term]) -> Limited<Vec<Term>> {
        let mut kept = conjuncts(&self.system.ground.terms, first);
        while !kept.is_empty() {
            let mut assumptions = self.assumptions(&[&kept, during].concat())?;
            assumptions.push(self.path.step(0)?);
            assumptions.extend([self.path.all(1, during)?, !self.path.all(1, &kept)?]);
            let mut after = self.path.each(1, &kept)?.into_iter();
            if !self.path.circuit().solve(&assumptions)? {
                break;
            }
            kept.retain(|_| after.next().is_some_and(|holds| self.path.encoder.circuit.holds(holds)));
        }
        Ok(kept)
    }

    pub fn reached(&mut self, bad: Bad) -> Limited<Reached> {
        if !self.is_possible(bad)? {
            return Ok(Reached::Never);
        }
        let Some(starts) = self.system.ground.starts else {
            return Ok(run(self.system, &self.path, bad, 0).map_or(Reached::Unknown, Reached::By));
        };
        let found = self.run_from(starts.holds, bad);
        self.hunt.check_cancelled()?;
        Ok(found.ok().flatten().map_or(Reached::Unknown, Reached::By))
    }

    fn is_possible(&mut self, bad: Bad) -> Limited<bool> {
        if let Bad::Step(step) = bad {
            // The legitimate configurations of a silent protocol have no step, so that none need be encoded.
            let mut before = conjuncts(&self.system.ground.terms, step);
            before.retain(|&conjunct| self.is_about_one_configuration(conjunct));
            let mut assumptions = self.assumptions(&before)?;
            assumptions.push(!self.path.encoder.holds(0, self.system.terminal)?);
            if !self.path.circuit().solve(&assumptions)? {
                return Ok(false);
            }
        }
        let mut assumptions = self.assumptions(&[])?;
        assumptions.push(happens(&mut self.path, bad, 0)?);
        self.path.circuit().solve(&assumptions)
    }

    fn is_about_one_configuration(&self, term: Term) -> bool {
        let terms = &self.system.ground.terms;
        terms.below(&[term], |_| true).into_iter().all(|part| !matches!(terms.op(part), Op::Next(_) | Op::Moved(..)))
    }

    /// A shortest run from a start to the bad thing, so that nothing bad happens earlier in it.
    fn run_from(&self, starts: Term, bad: Bad) -> Limited<Option<Run>> {
        let mut path = Path::new(self.system, self.hunt)?;
        let start = path.encoder.holds(0, starts)?;
        for time in 0..MAX_DEPTH {
            let happens = happens(&mut path, bad, time)?;
            if path.circuit().solve(&[start, happens])? {
                return Ok(run(self.system, &path, bad, time));
            }
            path.step(time)?;
        }
        Ok(None)
    }
}

fn happens(path: &mut Path<'_>, bad: Bad, time: usize) -> Limited<Lit> {
    match bad {
        Bad::Configuration(predicate) => path.encoder.holds(time, predicate),
        Bad::Step(predicate) => {
            let parts = [path.step(time)?, path.encoder.holds(time, predicate)?];
            Ok(path.circuit().and(parts))
        }
    }
}

fn run(system: &System<'_>, path: &Path<'_>, bad: Bad, time: usize) -> Option<Run> {
    let trace = path.trace(match bad {
        Bad::Configuration(_) => time,
        Bad::Step(_) => time + 1,
    });
    let mut walk = Walk::new(system, trace.start);
    walk.take_all(&trace.steps)?;
    Some(walk.run)
}
