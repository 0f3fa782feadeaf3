//! Counterexamples: found in a reduced system once the verdict is known, then lifted to plain configurations.

mod find;
mod lift;
mod region;
mod trap;
mod walk;

pub use self::find::find;
pub use self::lift::{counterexample, run};
pub use self::walk::{Hop, Walk, Witness};
