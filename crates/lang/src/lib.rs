//! The protocol language: source text in, a typed model out. It never runs a protocol, and opens no file.
//!
//! [`compile`] takes a [`Request`] through these stages:
//!
//! | Module | Its job |
//! |---|---|
//! | `syntax` | text to a syntax tree |
//! | `check` | resolves names, checks types and locality, and expands definitions |
//! | `lower` | rewrites what can be said in other words, in one stated order |
//! | `analysis` | what the typed model can tell apart, and what flows where in it |
//!
//! The rest is what the stages and the other crates share:
//!
//! | Module | Has |
//! |---|---|
//! | [`model`] | the typed model, with [`build`] to make its expressions, and `walk` and `rewrite` to traverse it |
//! | [`instance`] | a protocol on one network, with `domain`, `interval`, `queue` and `layout` for how its values are numbered |
//! | `scheduling`, `fault_model` | the setting that a protocol runs in |
//! | `edition` | how stored models are read |
//! | `source`, `diagnostic`, [`limits`] | texts, errors, and the largest model |
//! | [`irrational`] | `log2` and `sqrt` |

mod analysis;
pub mod build;
mod check;
mod diagnostic;
mod domain;
mod edition;
mod fault_model;
pub mod instance;
mod interval;
pub mod irrational;
mod layout;
pub mod limits;
mod lower;
pub mod model;
mod queue;
mod request;
mod rewrite;
mod scheduling;
mod source;
mod syntax;
mod walk;

pub use analysis::visibility::Sightings;
pub use check::compile;
pub use diagnostic::{Diagnostic, Diagnostics, nearest};
pub use edition::{Correction, Edition};
pub use fault_model::{Atomicity, Corruption, FairGroup, FaultModel, Lies};
pub use instance::{Configuration, Instance};
pub use model::{Byzantine, Copied, Protocol, Source, Span, StaleReads};
pub use request::{Compiled, Request};
pub use scheduling::{Fairness, Scheduler};
pub use source::{Embedded, Loader, relative_name};
pub use syntax::{Kind as TokenKind, Token, same_tokens, tokens};
pub use walk::Input;
