//! Checking the properties on every network of a family or a file.
//!
//! A `scope` names the graphs, and `stream` lists them. The `plan` turns each graph into its instances,
//! which the `queue` hands to the `workers`. Their answers are summed up in a `record` for each graph,
//! and the `journal` keeps those, so that a sweep can be resumed and its shards merged.

mod header;
mod journal;
mod learnt;
mod merge;
mod plan;
mod queue;
mod record;
mod revision;
mod scope;
mod stream;
mod times;
mod verdicts;
mod workers;

pub use self::journal::Contents;
pub use self::merge::merge;
pub use self::plan::SweepPlan;
pub use self::scope::{Graphs, PORTS, Scope, Shard, parse_size, parse_sizes};
