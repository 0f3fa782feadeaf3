//! What the search cannot take.

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SearchLimit {
    #[error("the engine takes at most {most} nodes; try `simulate`")]
    Nodes { most: u32 },
    #[error("fairness is owed to {constraints} nodes and rules, and {most} is the most; try a smaller network")]
    FairnessConstraints { constraints: usize, most: u32 },
    #[error("a node's counters need more than 64 bits; try a smaller bound")]
    Counters,
    #[error("a state has more than {most} successors; try the central scheduler")]
    Successors { most: usize },
    #[error("there are more than 2^32 states to store; try a smaller network")]
    StoredStates,
    #[error("there are more than 2^32 transitions to store; try a smaller network")]
    StoredTransitions,
    #[error("the space has more than 2^32 blocks of states; try a smaller network")]
    Blocks,
    #[error("too many movers share digits in the quotient; try --no-reduce")]
    SharedDigits,
    #[error("the counterexample has more than {most} states")]
    Counterexample { most: usize },
    #[error("the model has no `legitimate`, so no stabilization time")]
    NoLegitimate,
    #[error("a quantity is too close to what it is compared with to tell")]
    TooClose,
    #[error("floating point cannot prove this precision here; try a larger --precision")]
    Precision,
    #[error("the instance is too large for exact fractions; try a smaller one, or an interval")]
    LongFractions,
}
