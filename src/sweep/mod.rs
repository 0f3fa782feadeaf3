//! Checking the properties on every network of a family or a file.

mod board;
mod header;
mod journal;
mod merge;
mod record;
mod revision;
mod scope;
mod stream;
mod survey;
mod verdicts;
mod workers;

pub use self::journal::Contents;
pub use self::merge::merge;
pub use self::record::{Answer, Time};
pub use self::scope::{Graphs, Scope, Shard, parse_size, parse_sizes};
pub use self::survey::Survey;
