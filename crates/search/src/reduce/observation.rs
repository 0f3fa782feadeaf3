//! What a reduced system must keep.

use stabcheck_ground::Term;

#[derive(Clone)]
pub struct Observation {
    /// The terms whose values a question looks at.
    pub roots: Vec<Term>,
    /// Whether the question also follows steps.
    pub steps: bool,
    /// Whether slicing is allowed.
    pub slice: bool,
    /// Whether the translation quotient is allowed.
    pub quotient: bool,
}
