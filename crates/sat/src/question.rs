//! Whether a run can come to something bad.

use batsat::Lit;
use stabcheck_ground::Term;

use crate::meter::Limited;
use crate::path::Path;

/// Something that should never happen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bad {
    /// A configuration in which this holds.
    Configuration(Term),
    /// A step of which this is true.
    Step(Term),
}

impl Bad {
    pub fn term(self) -> Term {
        let (Self::Configuration(term) | Self::Step(term)) = self;
        term
    }

    /// The length of a run in which it happens at this time, and last.
    pub fn steps_until(self, time: usize) -> usize {
        match self {
            Self::Configuration(_) => time,
            Self::Step(_) => time + 1,
        }
    }

    /// Whether it happens in a path after this many steps.
    pub fn happens(self, path: &mut Path<'_>, time: usize) -> Limited<Lit> {
        match self {
            Self::Configuration(predicate) => path.encoder.holds(time, predicate),
            Self::Step(predicate) => {
                let has_step = path.step(time)?;
                let holds = path.encoder.holds(time, predicate)?;
                Ok(path.circuit().and([has_step, holds]))
            }
        }
    }
}

/// Can a run come to something bad? Each list of predicates stands for their conjunction.
#[derive(Clone, Copy, Debug)]
pub struct Reachability<'a> {
    /// Where the run begins.
    pub from: &'a [Term],
    /// It takes a step only where these hold.
    pub during: &'a [Term],
    pub bad: Bad,
}
