//! Sets of states as bits, and fixpoints over them that store no transitions.
//!
//! A few *low* digits make a *block* of up to 1,024 bits, and the others number the blocks (`layout`). For each kind
//! of block (`keys`), a node's `table` lists masks and bit offsets, so the predecessors of a whole block cost a load,
//! a shift and an `and` for each outcome (`preimage`, on `simd`). Steps of several nodes are tried only for the states
//! that single moves do not settle (`joint`, `combine`, `shared`). A `pass` updates every block once, in memory order
//! or in that of the moves (`order`), and the `fixpoints` repeat passes.
//!
//! `predicate` finds the states where a term holds. `successors` reads one state's steps from the same tables, for
//! `forward` and for `longest`, which keeps its `times`.

mod combine;
mod fixpoints;
mod forward;
mod joint;
mod keys;
mod layout;
mod longest;
mod order;
mod pass;
mod predicate;
mod preimage;
mod query;
mod sample;
mod shared;
mod simd;
mod steps;
mod successors;
mod table;
mod times;

pub use self::layout::{Layout, Mask, lay_out, unite};
pub use self::longest::{Cycles, LongestRun};
pub use self::predicate::select;
pub use self::query::Movers;
pub use self::steps::{BitSteps, can_express};
pub use self::times::TimeCells;
