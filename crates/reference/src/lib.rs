//! A second checker, built plainly on the semantics.
//!
//! The checker is the oracle that the engines are tested against. It stores every step, reduces
//! nothing, and uses none of their code.
//!
//! - [`check`] and [`measure`] answer the same questions as the engines.
//! - [`replay`] is the semantics' own, with this checker to compute the quantities in a property.
//! - [`diagnose`] explains a failure of the model, and [`quantities`] gives the values in one configuration.
//! - [`cost_of_run`] and [`round_ends`] count along a given run.
//!
//! `starts` lists the starts, `graph` keeps each configuration's steps, and `reachable` is what they reach. `mdp` adds
//! what one question must remember, with its `costs`. `components` finds the fair end components, on which `check` and
//! `persistence` decide, and `trap` writes one out. `worst` computes the values, by `iterate` or `solve` on
//! `equations`, for `measure` and `quantities`, and `costliest` shows a run for one. `overrun` needs no search.

mod check;
mod components;
mod costliest;
mod costs;
mod diagnose;
mod equations;
mod graph;
mod iterate;
mod mdp;
mod measure;
mod overrun;
mod persistence;
mod quantities;
mod reachable;
mod replay;
mod solve;
mod starts;
mod trap;
mod worst;

pub use check::check;
pub use costs::{cost_of_run, round_ends};
pub use diagnose::{diagnose, diagnose_within};
pub use measure::measure;
pub use quantities::{QuantityValue, quantities};
pub use replay::replay;
pub use stabcheck_semantics::{
    Failure, Interpreter, NoValue, Unconfirmed, confirm_run, instantiate, instantiate_within, unmet_requirement,
    unmet_requirement_within,
};
pub use starts::{Conjunct, conjuncts, for_each_start};
