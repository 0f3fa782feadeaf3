//! Sets of states and their steps as decision diagrams, which on a regular instance are far smaller than any list.
//!
//! Nobody knows beforehand whether the diagrams stay small. So every operation spends from an allowance of work and
//! memory, and fails with [`Outgrown`] once that is gone.
//!
//! - `levels` orders the variables, and `arena` keeps the diagrams alive while they are held.
//! - `image` follows a relation, `terms` compiles terms, and `transition` builds the relations from a system's moves.
//! - `steps` has the fixpoints.
//! - `snapshot` hands a set over to a space of bits.

mod arena;
mod image;
mod levels;
mod snapshot;
mod steps;
mod terms;
mod transition;

pub use self::arena::{Arena, Diagram, Outgrown};
pub use self::levels::Levels;
pub use self::snapshot::Snapshot;
pub use self::steps::DiagramSteps;
pub use self::terms::Compiler;
