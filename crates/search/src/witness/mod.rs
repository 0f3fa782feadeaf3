//! Counterexamples: found in a reduced system once the verdict is known, then lifted to plain configurations.
//!
//! `find` picks the method for a form of property. For a livelock it stores the steps of a small `region`, and finds
//! a `trap` there. `lift` runs the `walk` again on the plain system, with the same choices. The verdict stands if the
//! budget does not stretch to any of that.

mod find;
mod lift;
mod region;
mod trap;
mod walk;

pub use self::find::find;
pub use self::lift::{counterexample, run};
pub use self::walk::{Hop, Walk, Witness};
