//! Networks with ports: their files and their enumeration. Knows nothing of protocols.

mod coverage;
mod cycles;
mod decode;
mod distances;
mod enumerate;
mod family;
mod inputs;
mod instances;
mod json;
mod membership;
mod naming;
mod network;
mod numbers;
mod read;
mod symmetry;

pub use coverage::{Coverage, Part, Ports, Reduction};
pub use decode::decode;
pub use distances::{UNREACHABLE, distances};
pub use enumerate::{Graphs, TooManyNodes};
pub use family::{Family, PortOrder, Roles, Visibility};
pub use inputs::{Carrier, InputName, Inputs};
pub use instances::{Instances, instances, instances_around};
pub use network::{MAX_EDGES, MAX_NODES, Network};
pub use read::{
    Columns, GraphFormat, MAX_BYTES, MAX_NESTING, ReadError, ReadOptions, Reading, Readings, Way, listed_values, parse,
    read, read_all,
};
