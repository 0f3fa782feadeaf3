//! A protocol unrolled on one network: loops, ports and pointers are gone, and what remains is
//! integer terms over the slots of a configuration. Never searches a state space.

mod aggregate;
mod coding;
mod distance;
mod expression;
pub mod fairness;
mod list;
mod movement;
mod op;
mod path;
mod program;
pub mod reads;
mod real;
mod sequence;
mod statement;
mod term;
mod terms;
mod unordered;
mod unroll;

pub use op::{Binary, Bounds, Op};
pub use program::{Case, Choice, Cost, Form, Goal, Ground, Node, Outcome, Predicate, Property, Quantity};
pub use real::{Extended, Real, Test, Unknown};
pub use term::Term;
pub use terms::Terms;
pub use unroll::{TooLarge, unroll, unroll_within};
