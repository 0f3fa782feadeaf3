//! IC3, also called property directed reachability: finds an invariant that rules out something bad, or a run to it.
//!
//! See Bradley, "SAT-Based Model Checking without Unrolling", and Eén, Mishchenko and Brayton, "Efficient
//! Implementation of Property Directed Reachability". It takes no account of fairness, and treats a coin as a choice of
//! the scheduler.
//!
//! Nothing here need be trusted. [`reach`] checks an invariant with another solver and another encoding of the step
//! before it returns it, and a run is for the caller to replay.
//!
//! | Module | Job |
//! |---|---|
//! | `condition` | conditions, lemmas and invariants, apart from any circuit |
//! | `netlist` | the circuit of one step, laid out for walking |
//! | `vocabulary` | the conditions that lemmas may use, and cubes of them |
//! | `solver`, `recency` | a solver for many small queries, and its order of decisions |
//! | `lift` | from one solution to a cube, or to a run |
//! | `frames` | what is known to be unreachable in so many steps |
//! | `generalize` | from a blocked cube to a wide one |
//! | `obligations` | the main loop |

mod condition;
mod frames;
mod generalize;
mod lift;
mod netlist;
mod obligations;
mod recency;
mod solver;
mod vocabulary;

use stabcheck_verdict::{Reason, ResourceLimit};

pub use self::condition::{Invariant, Lemma};
use self::frames::Frames;
use self::lift::Wishes;
use self::netlist::Netlist;
use self::obligations::{Blocking, Obligations};
use self::vocabulary::Vocabulary;
use crate::machine::Machine;
use crate::meter::{Limited, Meter};
use crate::path::Path;
use crate::question::{Bad, Reachability};
use crate::system::{Selection, System, Trace};

pub enum Answer {
    /// With what was known, these lemmas hold along every run that was asked about, and rule out the bad thing.
    Never(Vec<Lemma>),
    /// Nothing bad happens earlier in the run. It need not be a shortest one: see [`Progress::safe_times`].
    By { trace: Trace, safe_times: usize },
    /// The work ran out.
    Open(Progress),
}

/// How far IC3 came.
#[derive(Clone, Debug, Default)]
pub struct Progress {
    /// Nothing bad happens after fewer steps than this.
    pub safe_times: usize,
    /// The steps that lead to the bad thing from the last cube that it tried to rule out.
    pub last_steps: Vec<Vec<Selection>>,
}

/// Answers a question, with at most `work` for IC3 itself. `known` must hold along the runs that it is about.
pub fn reach(
    system: &System<'_>,
    question: Reachability<'_>,
    known: &Invariant,
    work: u64,
    meter: &Meter<'_>,
) -> Limited<Answer> {
    let mut machine = Machine::new(system, question, meter)?;
    let vocabulary = Vocabulary::new(&mut machine, question)?;
    let known_clauses = known.clauses(&mut machine.encoder, 0)?;
    let netlist = Netlist::new(machine);
    let part = meter.part(work);
    let mut frames = Frames::new(&netlist, &vocabulary, &known_clauses, &part)?;
    let mut obligations = Obligations::new(&part)?;
    let end = obligations.settle(&mut frames);
    // Frame 1 is there before anything has been asked, and each later one once its forerunner has nothing bad.
    let safe_times = if frames.last() > 1 { frames.last() } else { 0 };
    match end {
        Ok(Blocking::Blocked(cubes)) => {
            let lemmas: Vec<_> = cubes.iter().map(|cube| vocabulary.lemma(cube)).collect();
            assert!(is_proof(system, question, known, &lemmas, meter)?, "IC3's invariant is wrong");
            Ok(Answer::Never(lemmas))
        }
        Ok(Blocking::Start) => {
            let trace = frames.run(obligations.steps(), matches!(question.bad, Bad::Step(_)));
            Ok(Answer::By { trace, safe_times })
        }
        Err(ResourceLimit::GaveUp(Reason::OutOfEffort)) => {
            let steps = obligations.steps();
            let selections = |wishes: &Wishes| wishes.iter().map(|&at| netlist.wishes[at as usize].selection).collect();
            let last_steps = steps.filter(|wishes| !wishes.is_empty()).map(selections).collect();
            Ok(Answer::Open(Progress { safe_times, last_steps }))
        }
        Err(limit) => Err(limit),
    }
}

/// Whether the lemmas hold at first, are kept by each step, and rule out the bad thing, wherever `known` holds.
pub fn is_proof(
    system: &System<'_>,
    question: Reachability<'_>,
    known: &Invariant,
    lemmas: &[Lemma],
    meter: &Meter<'_>,
) -> Limited<bool> {
    let mut path = Path::new(system, meter)?;
    let has_step = path.step(0)?;
    let may_step = path.all(0, question.during)?;
    let is_start = path.all(0, question.from)?;
    let is_bad = question.bad.happens(&mut path, 0)?;
    // The clauses are conditional, since there may be no configuration that satisfies them.
    let is_known = path.circuit().variable();
    let is_inside = path.circuit().variable();
    for clause in known.clauses(&mut path.encoder, 0)? {
        path.circuit().clause(clause.into_iter().chain([!is_known]));
    }
    for lemma in lemmas {
        let clause = lemma.clause(&mut path.encoder, 0)?;
        path.circuit().clause(clause.into_iter().chain([!is_inside]));
    }
    let mut counterexamples = vec![vec![is_known, is_inside, is_bad]];
    for lemma in lemmas {
        for (time, mut assumptions) in
            [(0, vec![is_known, is_start]), (1, vec![is_known, is_inside, has_step, may_step])]
        {
            assumptions.extend(lemma.clause(&mut path.encoder, time)?.into_iter().map(|literal| !literal));
            counterexamples.push(assumptions);
        }
    }
    for assumptions in counterexamples {
        if path.circuit().solve(&assumptions)? {
            return Ok(false);
        }
    }
    Ok(true)
}
