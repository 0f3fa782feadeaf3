//! Every number that chooses between two methods, with its reason.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use stabcheck_verdict::Budget;

use super::path::FastPath;

/// What finding a start is charged, in successors. Most starts have several, and halving a range costs as much.
pub const SUCCESSORS_OF_A_START: u64 = 4;
/// On bits, a step predicate takes a pass for each valuation of its `next` terms. Past so many, trying the steps one
/// by one is quicker.
pub const MOST_NEXT_VALUATIONS: u64 = 64;
/// Under `bounded:K`, the most turns that are spent on the lower bound, and the most steps of a detour. Each costs a
/// pass, and later ones settle few states.
pub const MOST_LOWER_BOUND_TURNS: u32 = 16;
pub const MOST_DETOUR_STEPS: u32 = 4;
/// Past so many layers, storing the steps is cheaper than a pass for each, if each state can have these bytes.
pub const MOST_LAYERS: u64 = 1024;
pub const BYTES_OF_A_STORED_STATE: u128 = 1024;
/// Past so many states, a failure is sought by the bounds of its term, which is quicker than a second of evaluating.
pub const MOST_EVALUATED_STATES: u128 = 1 << 30;
/// Rather than have blocks of fewer states, which leave half of the smallest block empty, a large digit is split.
pub const SPARSE_BLOCK: u64 = 128;
/// Drawing coins ends with a round that removes under one state in so many, which an exact pass does more cheaply.
pub const WORTH_A_DRAW: u64 = 64;
/// Elimination is cheap on a component of up to this size, however densely it fills in.
pub const SMALL_COMPONENT: usize = 4096;
/// A larger one gets so many times more iterations before elimination is first tried.
pub const LARGE_COMPONENT_DELAY: usize = 8;
/// Sweeps before a circuit of coins is given up for the stored steps, whose states can be eliminated.
pub const MOST_CIRCUIT_SWEEPS: usize = 5000;

/// The diagram of the steps of several nodes grows with the reachable states so many times. Then it takes in all states,
/// which costs about as much as those extensions did.
pub const MOST_EXTENSIONS: u32 = 8;
/// A memo that missed for more than one state in so many evaluates the next states' moves together, which costs a
/// second look-up for each state and is some thirty times cheaper for each miss.
pub const STATES_FOR_A_MISS: usize = 64;

/// Whether each state can have a time, with room for the sets beside it.
pub fn has_room_for_times(states: u128, budget: &Budget) -> bool {
    const BYTES_OF_A_STATE: u128 = 8;
    budget.afford(states.saturating_mul(BYTES_OF_A_STATE)).is_ok()
}

/// Whether a time for each of all states is cheaper than the stored steps of some sources.
pub fn prefers_times_on_bits(sources: u64, states: u128) -> bool {
    const TIMES_FOR_A_STORED_STATE: u128 = 16;
    states <= u128::from(sources) * TIMES_FOR_A_STORED_STATE
}

/// The thresholds that tests shrink, and for shrunken ones a record of the paths taken, which all clones share.
#[derive(Clone, Debug)]
pub struct Tuning {
    /// The most states in a block of a bitset. Four vector registers hold as many.
    pub(crate) block_states: u64,
    /// The most blocks that a thread updates between two looks at the budget.
    pub(crate) blocks_per_run: usize,
    /// A pass is slow if it changes less than one block in so many, which is what a worklist's bookkeeping costs.
    pub(crate) slow_pass_ratio: usize,
    /// After this many slow passes in a row a worklist takes over. Most fixpoints end with a few.
    pub(crate) slow_passes: u32,
    /// A fixpoint that takes more passes repays the sorting of the blocks.
    pub(crate) passes_in_memory_order: u32,
    /// The largest table in which the quotient looks for shifts. It takes about a millisecond.
    pub(crate) quotient_table: u64,
    /// A predicate whose digits have no more valuations is tabulated whole, in one run of the evaluator.
    pub(crate) predicate_table: u64,
    /// How many bits of a word a packed configuration may fill.
    pub(crate) word_bits: u32,
    /// The most keys for which a node's memo is an array. A larger one would be mostly empty.
    pub(crate) direct_memo_keys: u64,
    /// A memo with more outcomes than this starts afresh, which keeps it to a few dozen megabytes.
    pub(crate) memo_outcomes: usize,
    /// Smaller batches of new states are inserted sooner than the other threads wake.
    pub(crate) parallel_batch: usize,
    /// States with about this many steps are stored in a few milliseconds, which finds smaller traps and shorter runs.
    pub(crate) witness_steps: u64,
    /// Iterations on a small component before elimination is tried. A chain that mixes well needs fewer.
    pub(crate) iterations: usize,
    /// How many equations a thread solves at a time, and how many it solves together with the other threads.
    pub(crate) equations_per_task: usize,
    pub(crate) equations_per_batch: usize,
    /// A component with fewer batches is swept by one thread, since stale values would cost more sweeps.
    pub(crate) fewest_batches: usize,
    /// The fewest states that repay a survey for the digits of a block, where several nodes move.
    pub(crate) survey_states: u64,
    /// The fewest nodes whose steps are worth factoring out. One alone has no subsets to share.
    pub(crate) aloof_nodes: u32,
    /// How many times dearer it is to try a step on a mask than on one state.
    pub(crate) cost_of_a_mask: f64,
    /// With fewer states than this, even weighing up the diagrams costs more than they could save.
    pub(crate) diagram_states: u128,
    /// Few relations are built in less work than this, so without starts a smaller allowance is not tried.
    pub(crate) worthwhile_diagram_work: u64,
    /// The work that diagrams get however few states are known. Starts that are few may lead to very many.
    pub(crate) least_diagram_work: u64,
    /// The most values at one level of a diagram. A relation's branches grow with its square, but narrow levels
    /// take more branches.
    pub(crate) widest_cell: u32,
    /// Whether diagrams try the whole target before they try its conjuncts.
    pub(crate) tries_whole_target: bool,
    /// A search from a few starts may list this many successors before diagrams are tried, which take about as long.
    pub(crate) few_successors: u64,
    /// A search from the starts may list this many successors before bits take over, or more if those are large.
    pub(crate) listed_successors: u64,
    /// `faults` is kept for single configurations, at 64 times a byte's cost, while so few are near a legitimate one.
    pub(crate) near_ratio: u64,
    /// The fewest states for which symmetries are sought. Fewer are solved in a few milliseconds anyway.
    pub(crate) symmetry_states: u128,
    pub(super) taken: Option<Arc<AtomicU32>>,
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
            diagram_states: 1 << 16,
            few_successors: 1 << 15,
            worthwhile_diagram_work: 1 << 22,
            least_diagram_work: 1 << 19,
            widest_cell: 24,
            tries_whole_target: true,
            listed_successors: 1 << 16,
            near_ratio: 64,
            symmetry_states: 1 << 13,
            taken: None,
        }
    }
}

impl Tuning {
    /// The paths that have run with these shrunken thresholds.
    pub fn taken(&self) -> Vec<FastPath> {
        let taken = self.taken.as_ref().map_or(0, |taken| taken.load(Relaxed));
        FastPath::ALL.into_iter().filter(|&path| taken >> path as u32 & 1 != 0).collect()
    }

    pub(crate) fn note(&self, path: FastPath) {
        if let Some(taken) = &self.taken {
            taken.fetch_or(1 << path as u32, Relaxed);
        }
    }

    /// In how many batches a component of so many unknowns is swept, if it is shared among the threads.
    pub(crate) fn batches(&self, unknowns: usize) -> Option<usize> {
        Some(unknowns / self.equations_per_batch).filter(|&batches| batches >= self.fewest_batches)
    }

    /// How many successors the hash store may list before bits take over.
    pub(crate) fn successors_before_bits(&self, states: u64, is_every_start: bool) -> u64 {
        // A successor costs as much as a fixpoint on so many bits. A small space costs more for each, because of its
        // tables, up to about so many times the least.
        const BITS_FOR_A_SUCCESSOR: u64 = 128;
        const BITS_OF_A_SMALL_SPACE: u64 = 8;
        const COST_OF_TABLES: u64 = 32;
        let least = self.listed_successors;
        if is_every_start || least == 0 {
            return least;
        }
        let tables = (states / BITS_OF_A_SMALL_SPACE).min(COST_OF_TABLES * least);
        least.max(tables).max(states / BITS_FOR_A_SUCCESSOR)
    }

    pub(crate) fn is_worth_diagrams(&self, rival: &Rival) -> bool {
        Rival { least_work: 0, ..*rival }.allowance().work >= self.worthwhile_diagram_work
    }
}

/// What decision diagrams may spend.
#[derive(Clone, Copy)]
pub struct Allowance {
    /// Counted in children visited.
    pub work: u64,
    /// A fixpoint takes many images, so one that needs more than this shows early that the work will not do.
    pub work_of_an_operation: u64,
    pub bytes: u64,
}

/// What it would take to list the states, which decides what decision diagrams may spend on trying to do without.
#[derive(Clone, Copy)]
pub struct Rival {
    /// How many are known to be reachable.
    pub states: u128,
    pub steps_of_a_state: f64,
    /// The number of all states, if each can have its bits.
    pub bits: Option<u128>,
    /// For the tables that bits need, and for the memo of the hash store.
    pub table_operations: f64,
    pub memo_operations: f64,
    pub has_starts: bool,
    /// Whether there is liveness to decide under weak or strong fairness.
    pub needs_fairness: bool,
    pub memory: u64,
    pub least_work: u64,
}

/// Nanoseconds, as measured on the benchmarks. Only their ratios matter.
const UNIT_OF_DIAGRAM_WORK: f64 = 25.0;
const STEP_ON_BITS: f64 = 3.0;
const STATE_ON_BITS: f64 = 1.0;
const OPERATION_FOR_A_TABLE: f64 = 0.1;
const STEP_IN_THE_HASH_STORE: f64 = 80.0;
const OPERATION_FOR_A_MEMO: f64 = 4.0;
const STEP_IN_AN_END_COMPONENT: f64 = 250.0;
/// The part of the rival's time that is lost if the diagrams fail.
const STAKE: f64 = 1.0 / 3.0;
/// One operation may take one part in so many of the work, since few fixpoints are over in fewer.
const OPERATIONS_OF_A_FIXPOINT: u64 = 8;
/// Without starts, diagrams that fail mostly do so within one operation. A fixpoint that does not may go on for so
/// many times longer.
const PATIENCE_WITHOUT_STARTS: u64 = 3;
/// The work for finding out whether fairness is needed, since then bits would have to store their steps after all.
const WORK_TO_REACH_FAIRNESS: f64 = 4e6;
/// Diagrams may hold so much however small the rival is. Far larger ones are slow, for want of cache.
const LEAST_DIAGRAM_BYTES: u128 = 48 << 20;
/// What the hash store takes for a state, which limits how many it could ever list.
const BYTES_OF_A_HASHED_STATE: u128 = 24;
/// What a state takes with its steps and their end components.
const BYTES_OF_A_STATE_WITH_STEPS: u128 = 256;
/// The time that diagrams get, five minutes, when no rival could take over from them.
const LAST_RESORT: f64 = 300e9;

impl Rival {
    /// No more of the states count than the hash store could hold.
    fn listed(&self) -> f64 {
        self.states.min(u128::from(self.memory) / BYTES_OF_A_HASHED_STATE) as f64
    }

    fn in_hash_store(&self) -> f64 {
        let memo = self.memo_operations * OPERATION_FOR_A_MEMO * self.listed() / self.states.max(1) as f64;
        self.listed() * self.steps_of_a_state * STEP_IN_THE_HASH_STORE + memo
    }

    fn in_end_components(&self) -> f64 {
        self.listed() * self.steps_of_a_state * STEP_IN_AN_END_COMPONENT
    }

    fn on_bits(&self, all_states: u128) -> f64 {
        let passes = self.states as f64 * self.steps_of_a_state * STEP_ON_BITS + all_states as f64 * STATE_ON_BITS;
        passes + self.table_operations * OPERATION_FOR_A_TABLE
    }

    fn share_of(&self, nanoseconds: f64) -> Allowance {
        let work = ((nanoseconds * STAKE / UNIT_OF_DIAGRAM_WORK) as u64).max(self.least_work);
        // Two sets of the reachable states, or a third of what they would take in the hash store.
        let bytes =
            if self.bits.is_some() { self.states / 4 } else { self.states.saturating_mul(BYTES_OF_A_HASHED_STATE) / 3 };
        let bytes = bytes.max(LEAST_DIAGRAM_BYTES).min(u128::from(self.memory / 2)) as u64;
        let work_of_an_operation = (work / OPERATIONS_OF_A_FIXPOINT).max(self.least_work);
        let work = if self.has_starts { work } else { work.saturating_mul(PATIENCE_WITHOUT_STARTS) };
        Allowance { work, work_of_an_operation, bytes }
    }

    /// For the reachable states, or for one property.
    pub fn allowance(&self) -> Allowance {
        let hashed = self.in_hash_store();
        let cheapest = match self.bits {
            Some(all_states) if self.has_starts => self.on_bits(all_states).min(hashed),
            Some(all_states) => self.on_bits(all_states),
            None => hashed,
        };
        let for_fairness = self.in_end_components().min(WORK_TO_REACH_FAIRNESS * UNIT_OF_DIAGRAM_WORK / STAKE);
        self.share_of(if self.needs_fairness { cheapest.max(for_fairness) } else { cheapest })
    }

    /// The most work for the relation, if a fixpoint on all states is to be tried with it.
    pub fn dearest_relation(&self) -> u64 {
        if self.has_starts { u64::MAX } else { (self.allowance().work_of_an_operation / 2).max(self.least_work) }
    }

    /// The sets of bits stay beside the steps, and together they take about a byte for each state.
    fn has_room_for_steps(&self) -> bool {
        let steps = self.states.saturating_mul(BYTES_OF_A_STATE_WITH_STEPS);
        steps.saturating_add(self.bits.unwrap_or(0)) <= u128::from(self.memory)
    }

    /// Once an unfair trap is known, either rival would store its steps. If those do not fit, giving up gains nothing.
    pub fn allowance_for_fairness(&self) -> Allowance {
        let rival = self.in_end_components().max(self.in_hash_store());
        self.share_of(if self.has_room_for_steps() { rival } else { rival.max(LAST_RESORT / STAKE) })
    }

    /// Stairs and predicates only narrow the rival's work, so they get half as much.
    pub fn allowance_for_hints(&self) -> Allowance {
        let whole = self.allowance();
        Allowance { work: whole.work / 2, ..whole }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const GIB: u64 = 1 << 30;

    fn fairness_work(states: u128, memory: u64) -> u64 {
        let rival = Rival {
            states,
            steps_of_a_state: 3.0,
            bits: None,
            table_operations: 0.0,
            memo_operations: 0.0,
            has_starts: true,
            needs_fairness: true,
            memory,
            least_work: 0,
        };
        rival.allowance_for_fairness().work
    }

    #[test]
    fn diagrams_get_more_work_where_the_steps_would_not_fit() {
        let states = 60_000_000;
        assert!(fairness_work(states, 4 * GIB) > 10 * fairness_work(states, 64 * GIB));
        assert_eq!(fairness_work(states / 100, 4 * GIB), fairness_work(states / 100, 64 * GIB));
    }
}
