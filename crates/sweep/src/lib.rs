//! Puts one question to many instances: those of a family, of a file, or of one graph. It decides nothing itself,
//! and its results do not depend on the threads.
//!
//! Each module uses only those in the rows above its own.
//!
//! | Modules | Their job |
//! |---|---|
//! | `scope` | which graphs a sweep is about, and which are one shard's |
//! | `value`, `learnt`, `header`, `revision`, then `record` | what is learnt from an instance, a graph and them all |
//! | `stream`, `journal` | lists the graphs; keeps the records, so that a sweep resumes and shards merge |
//! | `queue`, `status`, then `workers` | which instance runs next, how many are left, and the threads that run it |
//! | `plan` | turns each graph into its instances, and runs a check on them all |
//! | `verdicts`, `times` | `sweep`, and `measure` as a table |
//! | `graph`, `merge`, `forecast` | `check` and `measure` on every instance of one graph; the journals of shards as one report; `info` |

mod forecast;
mod graph;
mod header;
mod journal;
mod learnt;
mod merge;
mod plan;
mod queue;
mod record;
mod revision;
mod scope;
mod status;
mod stream;
mod times;
mod value;
mod verdicts;
mod workers;

pub use forecast::{Forecast, Precision, forecast_graph, forecast_size};
pub use graph::{check_graph, measure_graph, measure_table};
pub use journal::Contents;
pub use merge::merge;
pub use plan::SweepPlan;
pub use scope::{Graphs, PORTS, Scope, Shard, parse_size, parse_sizes};
pub use status::rough_time;
pub use times::measure_sweep;
pub use value::larger;
pub use verdicts::sweep;
