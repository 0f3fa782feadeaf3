//! The search: it reduces an instance, goes through its states, and solves for its times. It prints nothing, opens no
//! file and knows no protocol.
//!
//! It runs on the rayon pool of its caller, and gives the same answers on any number of threads. Each phase looks at
//! the clock and counts its memory.
//!
//! A check is a [`Plan`] and its run. The plan unrolls the instance and chooses the reductions for each property. The
//! run rules out the model's failures, builds a space for each group of properties with the same reductions, and
//! decides them. Each module uses only those in the rows above its own.
//!
//! | Modules | Their job |
//! |---|---|
//! | `base`, then `tuning` | sets of bits and threads; every number that chooses between methods |
//! | `mdp`, then `values` | a stored Markov decision process, and the solvers that take one |
//! | `system` | an instance as digits and moves, and the values of its terms |
//! | `reduce` | slicing, the translation quotient, and symmetries |
//! | `dense`, `explicit`, then `diagram` | steps on blocks of bits, state by state, and on decision diagrams |
//! | `problem` | an instance made ready for questions |
//! | `spaces` | sets of states over each of those three, and the choice among them |
//! | `properties`, then `witness` | verdicts as set algebra, and their counterexamples |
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
pub use tuning::{FastPath, Tuning};
