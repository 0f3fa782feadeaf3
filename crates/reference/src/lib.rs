//! The reference interpreter of stabcheck: the semantics, written as plainly as they can be.
//!
//! It shares only the typed model with the engine, and is its oracle. It stores every step and
//! reduces nothing.
//!
//! - [`instantiate`] puts a protocol on a network.
//! - [`check`] and [`measure`] answer the same questions as the engine.
//! - [`replay`] confirms a counterexample from either, and [`diagnose`] explains a failure.
//! - [`simulate`] samples runs, on all the threads of the caller's pool.
//! - [`Interpreter`] and [`quantities`] tell a report about one configuration.

mod bounds;
mod check;
mod components;
mod diagnose;
mod dice;
mod distances;
mod equations;
mod evaluate;
mod execute;
mod facts;
mod failure;
mod fairness;
mod faults;
mod graph;
mod instantiate;
mod interpreter;
mod iterate;
mod judge;
mod lists;
mod measure;
mod number;
mod odometer;
mod process;
mod quantities;
mod replay;
mod scope;
mod simulate;
mod solve;
mod space;
mod starts;
mod steps;
mod trap;
mod worst;

pub use bounds::Counters;
pub use check::check;
pub use diagnose::{diagnose, diagnose_within};
pub use failure::{Failure, NoValue};
pub use instantiate::{instantiate, instantiate_within, unmet_requirement, unmet_requirement_within};
pub use interpreter::{Interpreter, Outcome};
pub use measure::measure;
pub use quantities::{QuantityValue, quantities};
pub use replay::{Replayed, Unconfirmed, confirm_run, replay};
pub use simulate::{End, Sample, Simulated, Simulation, simulate};
#[doc(hidden)]
pub use stabcheck_generate as generate;
