//! A slice: the protocol as it looks through some of its digits, and the two questions that are put to one.
//!
//! A slice is plain data that names no variable, rule or port, and an answer depends on nothing else. So equal
//! slices share their answers, whichever instances they were cut from.

mod batched_meter;
mod components;
mod flat_diagram;
mod graph;
mod monitor;
mod numbering;
mod price;
mod recurrence;
mod steps;

pub use self::components::Fairness;
pub use self::flat_diagram::FlatDiagram;
pub use self::monitor::{Breach, Monitor};
pub use self::price::HIGHEST_PRICE;
pub use self::recurrence::{Recurrence, Recurrent};
pub use self::steps::{Change, Marks, Menu, Move, Mover, Slice};
