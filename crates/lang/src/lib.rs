//! The protocol language: source text in, a typed model out. Never runs a protocol.

pub mod build;
mod check;
mod collection;
mod diagnostic;
mod edition;
mod fault_model;
pub mod instance;
mod layout;
pub mod limits;
mod lower;
pub mod model;
mod numbering;
mod queue;
mod request;
mod scheduling;
mod source;
mod syntax;
mod visibility;
mod walk;

pub use check::compile;
pub use diagnostic::{Diagnostic, Diagnostics, Severity, nearest};
pub use edition::Edition;
pub use fault_model::{Atomicity, Byzantine, Copied, Corruption, FairGroup, FaultModel, Lies, StaleReads};
pub use instance::{Configuration, Instance};
pub use model::{Protocol, Source, Span};
pub use request::{Compiled, Request};
pub use scheduling::{Fairness, Scheduler};
pub use source::{Embedded, Loader, relative_name};
pub use syntax::same_tokens;
pub use walk::Input;
