//! The questions that the methods take and the answers that they give. Decides nothing itself.
//!
//! - `question` and `budget` say what is asked, and what it may cost.
//! - `answer` has what comes back: a `counterexample`, an `outline` of a proof, an `interval`, or a `reason` to stop.

mod answer;
mod budget;
mod counterexample;
pub mod interval;
pub mod outline;
mod question;
mod reason;

pub use answer::{Bin, Checked, Finding, Measured, Method, NoAnswer, Statistics, Value};
pub use budget::{Budget, Phase, Progress, ResourceLimit, ensure_allocatable};
pub use counterexample::{Counterexample, Ending, Move, Pick, Run, Step, TrapState};
pub use question::{Measurement, Task, Unit};
pub use reason::{
    DecidingLimit, ModelLimit, ProofLimit, PruningLimit, Reason, ReferenceLimit, SearchLimit, StairsLimit,
};
