//! Decision diagrams that branch on digits, count their work and collect their garbage.

mod algebra;
mod forest;

pub use algebra::{Operation, Operations};
pub use forest::{Diagram, FALSE, Forest, TRUE};
