//! The three kinds of space, and the choice among them.
//!
//! | Space | A set is | Used |
//! |---|---|---|
//! | `diagram` | a decision diagram | first, if there are many states; it hands on what it leaves open |
//! | `bitset` | a bit for each state, with no step stored | where a good part of all states is reachable |
//! | `hashed` | a bit for each state that a search has found | where few are, and for quantities, the counters of `bounded:K`, and channels with several movers |
//!
//! The last two *list* their states, and share the trait [`StateSpace`].

mod avoiding;
mod bitset;
mod choice;
mod context;
mod diagram;
mod hashed;
mod learnt;
mod scan;
mod state_space;

pub use self::avoiding::{avoidance, positions};
pub use self::bitset::BitsetSpace;
pub use self::choice::{Begun, ListedSpace, begin};
pub use self::context::{Context, Needs, SolvedAt};
pub use self::diagram::DiagramSpace;
pub use self::learnt::Ends;
pub use self::scan::first_step;
pub use self::state_space::{Avoiding, Evidence, Lead, Route, Space, StateSpace, Staying};
