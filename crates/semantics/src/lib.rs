//! What a protocol means, written as plainly as it can be: the page `docs/semantics.md` as a program.
//!
//! It explores only what `faults` and `stable` ask about, and shares only the typed model with the engines.
//!
//! - [`instantiate`] puts a protocol on a network.
//! - [`Interpreter`] says what holds in one configuration, and which steps lead out of it.
//! - [`replay`] confirms a counterexample from any engine.
//!
//! The public modules are the parts that the reference checker and the simulator are built from.
//!
//! | Modules | Their job |
//! |---|---|
//! | `instantiate`, `domains`, `layouts`, `inputs`, `indexed`, `fault_model`, `copies` | an instance's slots and rules |
//! | [`scope`], `facts`, `distances`, `futures` | what an expression can see |
//! | `evaluate`, `lists`, `collections`, [`number`], `faults`, `stable` | the value of an expression |
//! | [`execute`], [`steps`], [`bounds`], [`fairness`] | a move, a step, and which runs count |
//! | [`property`], `interpreter`, `replay` | the questions that other crates ask |
//! | [`failure`], [`notation`], [`odometer`] | errors, values as text, and counting through combinations |

pub mod bounds;
mod collections;
mod copies;
mod distances;
mod domains;
mod evaluate;
pub mod execute;
mod facts;
pub mod failure;
pub mod fairness;
mod fault_model;
mod faults;
mod futures;
mod indexed;
mod inputs;
mod instantiate;
mod interpreter;
mod layouts;
mod lists;
pub mod notation;
pub mod number;
pub mod odometer;
pub mod property;
mod replay;
pub mod scope;
mod stable;
pub mod steps;

pub use failure::{Failure, NoValue};
pub use fault_model::original;
pub use instantiate::{instantiate, instantiate_within, unmet_requirement, unmet_requirement_within};
pub use interpreter::{Interpreter, Outcome};
pub use replay::{QuantitySolver, Unconfirmed, confirm_run, replay};
