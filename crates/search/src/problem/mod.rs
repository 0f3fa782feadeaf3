//! An instance made ready for questions: unrolled, within the limits, and with `faults` worked out.

mod faults;
mod prepared;

pub use self::prepared::{Problem, check_limits, terms_of};
