//! The fast engine: it reduces, searches and solves. Prints nothing, opens no file and knows no protocol.
//!
//! It runs on the rayon pool of its caller, and gives the same answers on any number of threads.
//!
//! Each module uses only those in the rows above its own.
//!
//! | Modules | Their job |
//! |---|---|
//! | `tuning`, `parallel`, `scheduling`, `set`, `distances`, `interruption` | thresholds, threads, what schedulers allow, sets of bits, the values of `faults`, and errors |
//! | `mdp`, then `values` | a stored Markov decision process, and the solvers that take one |
//! | `system`, `eval`, then `survey` | an instance as digits and moves, the values of its terms, and estimates of its cost |
//! | `dense`, `explicit`, `reduce` | bit-parallel fixpoints, the hash store, and the reductions |
//! | `diagram` | the same fixpoints on decision diagrams, where those stay small |
//! | `faults`, then `problem` | an instance made ready for questions |
//! | `space` | one trait for sets of states and their steps, over `dense` or `explicit` |
//! | `safety`, `fairness`, then `liveness` | verdicts, as set algebra |
//! | `quantities`, `witness` | the values in properties, and counterexamples |
//! | `check`, `measure` | the entry points |

mod base;
mod check;
mod dense;
mod diagram;
mod explicit;
mod mdp;
mod measure;
mod problem;
mod properties;
mod reduce;
mod spaces;
mod system;
#[cfg(test)]
mod testing;
mod tuning;
mod values;
mod witness;

pub use check::{Plan, check, check_tuned};
pub use measure::{measure, measure_tuned};
pub use reduce::{LinearForm, ReducedSystem, quotient};
pub use system::{Branch, Choice, Node, System};
pub use tuning::{Path, Tuning};
