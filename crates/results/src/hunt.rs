//! What sets a hunt apart from the sweep whose report it shares.

use stabcheck_verdict::Unit;

/// The networks were drawn and their runs were tried, so nothing is known to hold on any of them. Where a sweep
/// counts graphs, a hunt counts the instances that it drew.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Hunt {
    pub seed: u64,
    /// How large the violation was when it was found, if it has been made smaller since.
    pub shrunk_from: Option<Extent>,
    /// For each cost whose longest runs fit a polynomial in the number of nodes, that polynomial.
    pub guesses: Vec<(Unit, String)>,
}

/// The size of a counterexample. Smaller ones come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Extent {
    pub nodes: usize,
    pub edges: usize,
    /// Those of the run, and one for each state of a livelock.
    pub steps: usize,
}
