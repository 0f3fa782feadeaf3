//! A trace with what a reader needs beside it: who holds what, where each coin leads, and why it matters.
//!
//! A *mark* is a boolean definition of a node, such as `token`. A *scene* says which nodes have each mark in
//! one configuration. A *trap* is the end component of a livelock, and a *lap* is one fair way round it.
//! A *lapse* is a step of a trap at which the predicate of `eventually always` is false.
//!
//! - `find` makes a [`Story`] (in `run`) of each trace in a report; `focus` chooses its marks and variables.
//! - `trap`, `lap` and `strategy` tell a livelock, and `tour` makes one line of steps of it.
//! - `why` says what the trace shows, and `evidence` gives the values behind that.
//! - `scene` and `cast` are one configuration, as the terminal and as a picture need it.

mod cast;
mod evidence;
mod find;
mod focus;
mod lap;
mod run;
mod scene;
mod strategy;
mod tour;
mod trap;
mod why;

pub(crate) use cast::{Cast, Field, Frame};
pub(crate) use find::{explored_subject, round_ends};
pub(crate) use focus::Focus;
pub(crate) use run::Story;
pub(crate) use scene::Scene;
pub(crate) use strategy::{Strategy, label};
pub(crate) use tour::Tour;
pub use tour::unrolled;
pub(crate) use trap::Trap;
pub(crate) use why::in_short;
