//! The methods whose use the tests watch.

/// A way of working that only large instances need.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FastPath {
    /// Two threads changed one set in the same pass.
    SharedPass,
    /// Blocks were revisited only when one that they read had changed.
    Worklist,
    /// Passes took the blocks in a topological order.
    SortedBlocks,
    /// The quotient judged a term by its operands, since its table was too large.
    OversizedTable,
    /// A predicate was computed from the sets of its parts.
    SplitPredicate,
    /// A stored configuration took more than one word.
    WideStates,
    /// A node's moves were kept in a hash table, since an array was too large.
    HashedMemo,
    /// A full memo started afresh.
    MemoEviction,
    /// The shards of the hash store were filled in parallel.
    ParallelInsertion,
    /// A counterexample was sought in only a part of the violating states.
    NarrowedWitness,
    /// Floating-point equations were solved by elimination, since iteration was slow.
    Elimination,
    /// The steps of some nodes were tried once for a whole block, apart from those of the others.
    FactoredSteps,
    /// Several nodes' moves were combined for many states at once.
    StepsOnMasks,
    /// Several nodes' moves were combined state by state.
    StepsByState,
    /// A fixpoint was computed on decision diagrams.
    Diagrams,
    /// Decision diagrams grew too large, and a list of the states took over.
    DiagramsOutgrown,
    /// Weak or strong fairness was decided on decision diagrams.
    FairnessOnDiagrams,
    /// The states that the starts lead to were kept as bits.
    StartsOnBits,
    /// `faults` was computed only near the legitimate configurations.
    NearFaults,
    /// Fairness was narrowed down on bits before any step was stored.
    FairnessOnBits,
    /// Longest runs were found without storing their steps.
    LongestRuns,
    /// The end components were narrowed down by one of the target's conjuncts after another.
    Stairs,
    /// Only one state of each orbit of a symmetry was solved.
    Symmetry,
    /// A component's equations were swept in batches, each on several threads.
    BatchedSweeps,
}

impl FastPath {
    pub const ALL: [Self; 24] = [
        Self::SharedPass,
        Self::Worklist,
        Self::SortedBlocks,
        Self::OversizedTable,
        Self::SplitPredicate,
        Self::WideStates,
        Self::HashedMemo,
        Self::MemoEviction,
        Self::ParallelInsertion,
        Self::NarrowedWitness,
        Self::Elimination,
        Self::FactoredSteps,
        Self::StepsOnMasks,
        Self::StepsByState,
        Self::Diagrams,
        Self::DiagramsOutgrown,
        Self::FairnessOnDiagrams,
        Self::StartsOnBits,
        Self::NearFaults,
        Self::FairnessOnBits,
        Self::LongestRuns,
        Self::Stairs,
        Self::Symmetry,
        Self::BatchedSweeps,
    ];
}
