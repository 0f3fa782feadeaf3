//! Looks for violations and long runs on networks that no search can list. It tries some runs, so it never shows that
//! anything holds. Each run that it offers as evidence has been replayed by the interpreter.
//!
//! Each module uses only those in the rows above its own.
//!
//! | Modules | Their job |
//! |---|---|
//! | `dice`, `watch`, `capped`, then `walker` | seeded draws; what a run is watched for; caps on numbers without a bound; the interface of the next row |
//! | `compiled`, `interpreted` | take steps, on unrolled terms or with the interpreter |
//! | `overtaking`, then `schedule`; `starts`, `recording`, `witness` | who may move and what that costs; where a run begins; the run written down, and as a counterexample |
//! | `simulate`, `guided` | random runs, and runs that are steered away from their goal |
//! | `long_run`, `attack` | a costly run, or a violation, on one instance |
//! | `networks`, then `campaign`; `guess` | the same over many networks; a polynomial through the results |

mod attack;
mod campaign;
mod capped;
mod compiled;
mod dice;
mod guess;
mod guided;
mod interpreted;
mod long_run;
mod networks;
mod overtaking;
mod recording;
mod schedule;
mod simulate;
mod starts;
mod walker;
mod watch;
mod witness;

pub use campaign::{Catch, Hunted, Hunter, Longest, ModelFails, Objective, Record};
pub use guess::guess;
pub use long_run::{LongRun, admit_long_runs, long_run};
pub use networks::Territory;
pub use schedule::Costs;
pub use simulate::{RunEnd, Sample, Sampling, Simulated, is_simulated, simulate};
pub use watch::{admit_starts, is_checkable};
pub use witness::Violation;
