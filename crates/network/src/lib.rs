//! Networks with ports: their files, their enumeration and their instances. Knows nothing of protocols.
//!
//! | Modules | Job |
//! |---|---|
//! | `network`, `inputs`, `family` | a network, the values given on it, and the kinds that a protocol may run on |
//! | `membership`, `distances`, `cycles` | questions about one network |
//! | `read`, `decode`, `numbers` | from what a user gives to a network |
//! | `json`, `naming` | from a network to a report's object, and to the arguments that give it back |
//! | `enumerate` | a family's graphs, one for each isomorphism class |
//! | `instances`, `coverage`, `symmetry` | a graph's roots, identifiers, ports and directions |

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
