//! The sizes at which the engine changes method. No answer depends on them.
//!
//! Instances that the reference interpreter can check are too small to pass most of them, so tests
//! shrink them, and then ask which methods ran.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// A way of working that only large instances need.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Path {
    /// Two threads changed one set in the same pass.
    SharedPass,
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
    /// Decision diagrams grew too large, and bitsets took over.
    DiagramsOutgrown,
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
    /// A component's equations were swept in batches, each on several threads.
    BatchedSweeps,
}

impl Path {
    pub const ALL: [Self; 22] = [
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
        Self::StartsOnBits,
        Self::NearFaults,
        Self::FairnessOnBits,
        Self::LongestRuns,
        Self::Stairs,
        Self::BatchedSweeps,
    ];
}

/// Thresholds, and for shrunken ones a record of the paths taken, which all clones share.
#[derive(Clone, Debug)]
pub struct Tuning {
    /// The most states in a block of a bitset.
    pub(crate) block_states: u64,
    /// The most blocks that a thread updates between two looks at the budget.
    pub(crate) blocks_per_run: usize,
    /// A pass is slow if it changes less than one block in so many.
    pub(crate) slow_pass_ratio: usize,
    /// After this many slow passes in a row, a worklist takes over.
    pub(crate) slow_passes: u32,
    /// A fixpoint that takes more passes is worth a better order of the blocks than that of memory.
    pub(crate) passes_in_memory_order: u32,
    /// The largest table in which the quotient looks for shifts.
    pub(crate) quotient_table: u64,
    /// A predicate whose digits have no more valuations is tabulated whole.
    pub(crate) predicate_table: u64,
    /// How many bits of a word a packed configuration may fill.
    pub(crate) word_bits: u32,
    /// The most keys for which a node's memo is an array.
    pub(crate) direct_memo_keys: u64,
    /// A memo with more outcomes than this starts afresh.
    pub(crate) memo_outcomes: usize,
    /// Smaller batches of new states are inserted by one thread.
    pub(crate) parallel_batch: usize,
    /// States with about this many steps are stored whole, which finds smaller traps and shorter runs.
    pub(crate) witness_steps: u64,
    /// Iterations on a small component before elimination is tried.
    pub(crate) iterations: usize,
    /// How many equations a thread solves at a time, and how many it solves together with the other threads.
    pub(crate) equations_per_task: usize,
    pub(crate) equations_per_batch: usize,
    /// A component with fewer batches is swept by one thread.
    pub(crate) fewest_batches: usize,
    /// The fewest states for which drawn ones choose the digits of a block, where several nodes move.
    pub(crate) survey_states: u64,
    /// The fewest nodes whose steps are worth factoring out.
    pub(crate) aloof_nodes: u32,
    /// How many times dearer it is to try a step on a mask than on one state.
    pub(crate) cost_of_a_mask: f64,
    /// The fewest states for which decision diagrams are tried where several nodes move, and the least
    /// work that they get for a turn.
    pub(crate) diagram_states: u64,
    pub(crate) diagram_work: u64,
    /// Whether diagrams try the whole target before they try its conjuncts.
    pub(crate) tries_whole_target: bool,
    /// A search from the starts may list this many successors before bitsets take over, or more if those are large.
    pub(crate) listed_successors: u64,
    /// `faults` is kept for single configurations while at most one in so many is near a legitimate one.
    pub(crate) near_ratio: u64,
    taken: Option<Arc<AtomicU32>>,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            block_states: 1024,
            blocks_per_run: 256,
            slow_pass_ratio: 16,
            slow_passes: 8,
            passes_in_memory_order: 6,
            quotient_table: 1 << 16,
            predicate_table: 256,
            word_bits: u64::BITS,
            direct_memo_keys: 1 << 14,
            memo_outcomes: 1 << 18,
            parallel_batch: 4096,
            witness_steps: 1 << 15,
            iterations: 100,
            equations_per_task: 256,
            equations_per_batch: 4096,
            fewest_batches: 8,
            survey_states: 1 << 18,
            aloof_nodes: 2,
            cost_of_a_mask: 2.0,
            diagram_states: 1 << 20,
            diagram_work: 1 << 17,
            tries_whole_target: true,
            listed_successors: 1 << 16,
            near_ratio: 64,
            taken: None,
        }
    }
}

impl Tuning {
    /// Tiny thresholds. Some would hide another path if they were always tiny, so the seed's lowest
    /// bits say whether those are.
    pub fn shrunk(seed: u64) -> Self {
        let usual = Self::default();
        let shrinks = |bit: u32| seed >> bit & 1 == 0;
        Self {
            block_states: if shrinks(0) { 4 } else { 12 },
            blocks_per_run: 1,
            slow_pass_ratio: if shrinks(1) { 0 } else { usual.slow_pass_ratio },
            slow_passes: 1,
            passes_in_memory_order: 1,
            quotient_table: if shrinks(2) { 8 } else { usual.quotient_table },
            predicate_table: 2,
            word_bits: if shrinks(3) { 3 } else { usual.word_bits },
            direct_memo_keys: 4,
            memo_outcomes: 16,
            parallel_batch: 2,
            witness_steps: 0,
            iterations: 1,
            equations_per_task: 2,
            equations_per_batch: 3,
            fewest_batches: if shrinks(1) { 2 } else { usize::MAX },
            survey_states: if seed % 4 == 3 { 0 } else { usual.survey_states },
            aloof_nodes: 1,
            cost_of_a_mask: [0.0, 0.5, f64::INFINITY][seed as usize % 3],
            diagram_states: if seed % 5 < 2 { 0 } else { u64::MAX },
            diagram_work: if seed.is_multiple_of(5) { 1 << 20 } else { 1 << 10 },
            tries_whole_target: !seed.is_multiple_of(10),
            listed_successors: if seed % 7 < 5 { 0 } else { usual.listed_successors },
            near_ratio: if shrinks(0) { 0 } else { usual.near_ratio },
            taken: Some(Arc::default()),
        }
    }

    /// The paths that have run with these shrunken thresholds.
    pub fn taken(&self) -> Vec<Path> {
        let taken = self.taken.as_ref().map_or(0, |taken| taken.load(Relaxed));
        Path::ALL.into_iter().filter(|&path| taken >> path as u32 & 1 != 0).collect()
    }

    /// In how many batches a component of so many unknowns is swept, if it is shared among the threads.
    pub(crate) fn batches(&self, unknowns: usize) -> Option<usize> {
        Some(unknowns / self.equations_per_batch).filter(|&batches| batches >= self.fewest_batches)
    }

    pub(crate) fn note(&self, path: Path) {
        if let Some(taken) = &self.taken {
            taken.fetch_or(1 << path as u32, Relaxed);
        }
    }
}
