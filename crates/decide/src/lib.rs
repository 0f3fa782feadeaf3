//! Decides a question on one instance, by the cheapest method that can. It prints nothing, and knows no
//! protocol and no second network.
//!
//! Each module uses only those in the rows above its own.
//!
//! | Modules | Their job |
//! |---|---|
//! | `error`, `policy`, `findings` | why there is no result, the numbers that choose between methods, and what is known so far |
//! | `experience`, then `methods` | how proofs have fared in a sweep, and each way to decide |
//! | `decider` | the loop that gives the open properties of a finite instance to the methods |
//! | `resources`, `inputs`, `start`, then `question` | what a command may spend, the values that a user gives, and a model compiled with what is asked of it |
//! | `graph`, `failure` | the network as a user names it, and failures of the model as errors |
//! | `unbounded` | numbers without a bound and `assume`, as a series of finite instances |
//! | `check`, then `vacuity`, `measure` | the entry points |

pub mod check;
mod decider;
pub mod error;
mod experience;
pub mod failure;
mod findings;
pub mod graph;
pub mod inputs;
pub mod measure;
mod methods;
mod policy;
pub mod question;
pub mod resources;
pub mod start;
pub mod unbounded;
pub mod vacuity;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use error::{Error, ErrorKind, Result};
pub use methods::{Engine, Wanted};
pub use question::Question;
pub use resources::Resources;

pub const MIB: u64 = 1 << 20;

/// Takes a lock even if a thread panicked while it held it. That panic is reported where it is caught.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
