//! A space of all the states, one bit each, whose steps are never stored.

mod fairness;
mod space;
mod successor_terms;

pub use self::space::BitsetSpace;
