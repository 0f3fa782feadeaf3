//! Looks for violations and long runs on networks that no search can list. It tries some runs, so it never shows
//! that anything holds. All that it finds is replayed by the interpreter.

mod capped;
mod compiled;
mod dice;
mod guided;
mod interpreted;
mod long_run;
mod overtaking;
mod recording;
mod schedule;
mod simulate;
mod starts;
mod walker;
mod watch;
mod witness;

pub use long_run::{LongRun, admit_long_runs, long_run};
pub use schedule::Costs;
pub use simulate::{End, Sample, Sampling, Simulated, is_simulated, simulate};
pub use watch::is_checkable;
pub use witness::Violation;
