//! A trace with what a reader needs beside it: who holds what, where each coin leads, and why it matters.
//!
//! A *mark* is a boolean definition of a node, such as `token`. A *scene* says which nodes have each mark in
//! one configuration. A *trap* is the end component of a livelock.

mod find;
mod observe;
mod run;
mod strategy;
mod trap;
mod why;

pub(crate) use observe::Scene;
pub(crate) use run::Story;
pub(crate) use strategy::{Strategy, label};
pub(crate) use trap::Trap;
