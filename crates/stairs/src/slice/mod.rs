//! A slice: the protocol as it looks through some of its digits, and the two questions that are put to one.
//!
//! A slice is plain data that names no variable, rule or port, and an answer depends on nothing else. So equal
//! slices share their answers, whichever instances they were cut from.

mod components;
mod graph;
mod numbering;
mod price;
mod recurrence;
mod steps;
mod table;
mod tally;
mod watch;

pub use self::components::Fairness;
pub use self::price::HIGHEST_PRICE;
pub use self::recurrence::{Recurrence, Recurrent};
pub use self::steps::{Change, Marks, Menu, Move, Mover, Slice};
pub use self::table::Table;
pub use self::watch::{Breach, Watch};
