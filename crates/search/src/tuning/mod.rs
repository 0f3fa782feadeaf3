//! The numbers by which the search chooses between its methods. No answer depends on them.
//!
//! `thresholds` has them all, each with its reason. Instances that the reference interpreter can check are too small
//! to pass most of them, so `shrunk` makes them tiny for the tests, which then ask which `path`s ran.

mod path;
mod shrunk;
mod thresholds;

pub use self::path::FastPath;
pub use self::thresholds::*;
