//! Proves convergence one stair at a time, each on a slice of the variables. It never prints, opens a file, knows a
//! protocol or looks for the model's failures. `docs/stairs.md` has the argument.
//!
//! A run that goes on for ever ends up in a fair end component. Each stair is a fact about all of those, and it
//! makes the later slices smaller and more exact. Each module uses only those in the rows above its own.
//!
//! | Modules | Their job |
//! |---|---|
//! | `slice`, then `cache` | a slice as plain data, its fair end components, and the answers that a sweep shares |
//! | `digits`, then `sets` | the quotient's digits, and sets of their values as decision diagrams |
//! | `leaves`, `facts`, then `menus`, then `slicer` | what a slice sees of each node's moves, given the facts |
//! | `claims`, `names`, `story` | the properties' terms, their text, and the outline |
//! | `safety`, `leftover` | `step` properties on a slice, and the search for what the stairs leave |
//! | `climb`, then `agenda`, then `rounds` | what a slice proves, which slice is next, and when to search instead |
//! | `knowledge`, then `liveness`, then `prove` | what the starts and the lemmas say, the goals of the properties, and the entry point |

mod agenda;
mod cache;
mod claims;
mod climb;
mod digits;
mod facts;
mod knowledge;
mod leaves;
mod leftover;
mod liveness;
mod menus;
mod names;
mod prove;
mod rounds;
mod safety;
mod sets;
mod slice;
mod slicer;
mod story;

pub use cache::Cache;
pub use claims::supports;
pub use climb::Conclusion;
pub use prove::{Standing, prove};
