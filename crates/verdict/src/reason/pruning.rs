//! Where the arguments about a few neighbours at a time stop: pruning, and the bounds on a time.

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PruningLimit {
    #[error("a variable has too many values for a proof")]
    VariableTooLarge,
    #[error("a node has too many states or neighbours for a proof")]
    NodeTooLarge,
    #[error("two neighbours have too many states for a proof")]
    PairTooLarge,
    #[error("a node's rules have too many cases for a proof")]
    DiagramTooLarge,
    #[error("a bound cannot be proved where the target or the starts need `faults`, `stable` or a quantity")]
    NeedsSearch,
    #[error("no bound is known, since the model fails in some configuration that may be reachable")]
    MayFail,
    #[error("no bound on rounds was found: what the nodes rule out stops shrinking short of the target")]
    NoBound,
    #[error(
        "no run begins more than {rounds} rounds, but one that starves a node for ever may miss the target, and \
         would count as infinite; `--fairness weak` forbids that"
    )]
    MayStarve { rounds: u64 },
    #[error("no longer run was found, and no smaller bound")]
    NoCloser,
    #[error("with coins or a random scheduler the time is a mean, which no single run bounds from below")]
    IsMean,
}
