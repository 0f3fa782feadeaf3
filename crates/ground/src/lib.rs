//! A protocol unrolled on one network: loops, ports and pointers are gone, and what remains is
//! integer terms over the slots of a configuration. It never searches a state space.
//!
//! | Modules | Their job |
//! |---|---|
//! | `term`, `op`, `real`, `terms` | terms, fractions over them, and the store that shares and simplifies them |
//! | `program` | what unrolling gives: a [`Ground`] |
//! | `unroll`, `path`, `movement`, `statement` | unrolling an instance, a node's moves, and statements |
//! | `expression`, `list`, `aggregate`, `distance`, `rounding` | unrolling expressions |
//! | `sequence`, `coding`, `unordered` | collections, their codes, and unordered channels |
//! | [`reads`], [`fairness`] | what the engines ask of the result |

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
mod rounding;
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
