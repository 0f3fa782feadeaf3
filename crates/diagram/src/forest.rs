//! Reduced, ordered decision diagrams with many-way branches and integer leaves, and where they are kept.

use hashbrown::HashMap;
use stabcheck_verdict::{Budget, PruningLimit, Reason, ResourceLimit};

use crate::limits::Limits;

/// A function from the values at the levels to integers. Equal functions are equal diagrams.
///
/// The numbers come in three runs: small integers, other integers, and branches.
pub type Diagram = u32;
pub const FALSE: Diagram = 0;
pub const TRUE: Diagram = 1;

/// An integer of so many bits is its own leaf.
const SMALL_BITS: u32 = 24;
const FIRST_LARGE: Diagram = 1 << SMALL_BITS;
const FIRST_BRANCH: Diagram = 2 * FIRST_LARGE;
/// It keeps a diagram's highest bit free, with room for what is made between two looks at the limits.
const MOST_CELLS: usize = 3 << 29;
/// In the list of large leaves, and in the table that finds them.
const BYTES_FOR_A_LARGE_LEAF: usize = 48;
/// Below every level.
pub const LEAF: u32 = u32::MAX;
/// The work between two looks at the limits.
const STINT: u64 = 1 << 14;

/// An operation's number and its operands. No operation is number 0, which marks a free entry of the cache.
pub type Call = [u32; 3];

/// The operations that are built in.
#[derive(Clone, Copy)]
pub enum BuiltIn {
    And = 1,
    Or,
    Without,
    Before,
    After,
}

/// The name in the cache of an operation that takes a function. It stands for one function for ever.
#[derive(Clone, Copy)]
pub struct Operation(pub(crate) u32);

/// Gives names that [`Forest::fresh_operation`] does not.
pub struct Operations(u32);

impl Default for Operations {
    fn default() -> Self {
        Self(1 << 30)
    }
}

impl Operations {
    pub fn fresh(&mut self) -> Operation {
        self.0 += 1;
        Operation(self.0)
    }
}

/// Once a limit is met, operations return at once and their results mean nothing. So a result counts only if it
/// comes out of [`Forest::within`], or if [`Forest::check`] passes after it was made.
pub struct Forest<L = Budget> {
    /// The number of values at each level, from the top.
    pub sizes: Vec<u32>,
    /// Each branch as its level and then its children, which are all older than it.
    cells: Vec<u32>,
    branches: usize,
    /// The branches, by open addressing. [`FALSE`] marks a free slot.
    unique: Vec<Diagram>,
    /// Recent answers. A new one takes the place of any other with its hash.
    answers: Vec<(Call, Diagram)>,
    /// The answers in the present piece of work, since the cache last grew.
    pub(crate) remembered: usize,
    last_operation: u32,
    large: Vec<i64>,
    leaf_of_large: HashMap<i64, Diagram>,
    /// The children of the branches that are being made.
    pub pending: Vec<Diagram>,
    /// Counted in children visited.
    pub work: u64,
    most_work: u64,
    last_look: u64,
    next_look: u64,
    stopped: Option<ResourceLimit>,
    limits: L,
}

#[inline(always)]
fn hash(first: u32, rest: &[u32]) -> usize {
    // The odd number nearest to 2^64 over the golden ratio, as in Knuth's multiplicative hashing.
    const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;
    let mut hash = u64::from(first).wrapping_mul(SPREAD);
    for &word in rest {
        hash = (hash.rotate_left(23) ^ u64::from(word)).wrapping_mul(SPREAD);
    }
    (hash >> 32) as usize
}

/// The integer that the lowest [`SMALL_BITS`] stand for, in two's complement.
#[inline(always)]
fn small(bits: i64) -> i64 {
    bits << (i64::BITS - SMALL_BITS) >> (i64::BITS - SMALL_BITS)
}

impl Forest<Budget> {
    /// The bytes that it may hold.
    pub fn allowance(&self) -> u64 {
        self.limits.memory
    }

    pub fn allow(&mut self, bytes: u64) {
        self.limits.memory = bytes;
    }

    /// Drops every diagram, and gives the memory back.
    pub fn clear(&mut self) {
        let last_operation = self.last_operation;
        *self = Self::new(std::mem::take(&mut self.sizes), self.limits.clone());
        self.last_operation = last_operation;
    }
}

impl<L: Limits> Forest<L> {
    pub fn new(sizes: Vec<u32>, limits: L) -> Self {
        Self {
            sizes,
            cells: Vec::new(),
            branches: 0,
            unique: vec![FALSE; 256],
            answers: vec![Default::default(); 1024],
            remembered: 0,
            last_operation: BuiltIn::After as u32,
            large: Vec::new(),
            leaf_of_large: HashMap::new(),
            pending: Vec::new(),
            work: 0,
            most_work: u64::MAX,
            last_look: 0,
            next_look: 0,
            stopped: None,
            limits,
        }
    }

    pub fn bytes(&self) -> u64 {
        let tables = size_of_val(&self.cells[..]) + size_of_val(&self.unique[..]) + size_of_val(&self.answers[..]);
        (tables + self.large.len() * BYTES_FOR_A_LARGE_LEAF) as u64
    }

    pub fn fresh_operation(&mut self) -> Operation {
        self.last_operation += 1;
        Operation(self.last_operation)
    }

    /// Runs an operation that may do so much work. `None` if it needs more, or too much memory or time.
    pub fn within<T>(&mut self, work: u64, operation: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.allow_work(work);
        operation(self).filter(|_| self.stopped.is_none())
    }

    /// Begins a new piece of work, which may take so much. A limit that the last one met is forgotten.
    pub fn allow_work(&mut self, work: u64) {
        self.most_work = self.work.saturating_add(work);
        self.next_look = 0;
        self.stopped = None;
        self.remembered = 0;
    }

    /// Fails if the present piece of work has met a limit.
    pub fn check(&self) -> Result<(), ResourceLimit> {
        self.stopped.clone().map_or(Ok(()), Err)
    }

    /// Says whether to go on.
    #[inline(always)]
    pub fn spend(&mut self, work: u32) -> bool {
        self.work += u64::from(work);
        self.work < self.next_look || self.look_at_limits()
    }

    #[cold]
    fn look_at_limits(&mut self) -> bool {
        if self.stopped.is_some() {
            return false;
        }
        if let Err(limit) = self.stay_within_limits() {
            self.stop(limit);
            return false;
        }
        // A cache that is overwritten within one piece of work loses answers that are still needed.
        let doubled = 2 * size_of_val(&self.answers[..]) as u64;
        if self.remembered > self.answers.len() && doubled <= self.limits.cache_bytes() {
            self.answers.extend_from_within(..);
            self.remembered = 0;
        }
        self.next_look = self.most_work.min(self.work + STINT);
        true
    }

    fn stay_within_limits(&mut self) -> Result<(), ResourceLimit> {
        let work = self.work - self.last_look;
        self.last_look = self.work;
        self.limits.permit(work, self.bytes())?;
        if self.work > self.most_work {
            return Err(Reason::OutOfEffort.into());
        }
        if self.cells.len() > MOST_CELLS {
            return Err(PruningLimit::DiagramTooLarge.into());
        }
        Ok(())
    }

    fn stop(&mut self, limit: ResourceLimit) {
        self.stopped.get_or_insert(limit);
        self.next_look = 0;
    }

    #[inline(always)]
    pub fn leaf(&mut self, value: i64) -> Diagram {
        if small(value) == value { value as u32 % FIRST_LARGE } else { self.large_leaf(value) }
    }

    #[cold]
    fn large_leaf(&mut self, value: i64) -> Diagram {
        if self.large.len() == (FIRST_BRANCH - FIRST_LARGE) as usize {
            self.stop(PruningLimit::DiagramTooLarge.into());
            return FALSE;
        }
        *self.leaf_of_large.entry(value).or_insert_with(|| {
            self.large.push(value);
            FIRST_LARGE + self.large.len() as u32 - 1
        })
    }

    /// `None` unless it is a leaf.
    #[inline(always)]
    pub fn value(&self, diagram: Diagram) -> Option<i64> {
        match diagram {
            ..FIRST_LARGE => Some(small(diagram.into())),
            FIRST_LARGE..FIRST_BRANCH => Some(self.large[(diagram - FIRST_LARGE) as usize]),
            _ => None,
        }
    }

    /// The first level that it branches on. A leaf is below every level.
    #[inline(always)]
    pub fn level(&self, diagram: Diagram) -> u32 {
        if diagram < FIRST_BRANCH { LEAF } else { self.cells[(diagram - FIRST_BRANCH) as usize] }
    }

    #[inline(always)]
    pub(crate) fn with_level(&self, diagram: Diagram) -> (Diagram, u32) {
        (diagram, self.level(diagram))
    }

    /// What is left of a diagram once the value at a level is known. `top` is the diagram's own level,
    /// and must not be above that one.
    #[inline(always)]
    pub fn child(&self, (diagram, top): (Diagram, u32), level: u32, value: u32) -> Diagram {
        if top == level { self.cells[(diagram - FIRST_BRANCH + 1 + value) as usize] } else { diagram }
    }

    /// The same as [`Forest::child`], for a caller that has not looked up the diagram's level.
    #[inline(always)]
    pub fn given(&self, diagram: Diagram, level: u32, value: u32) -> Diagram {
        self.child(self.with_level(diagram), level, value)
    }

    /// One for each value at the diagram's level. A leaf has none.
    #[inline]
    pub fn children(&self, diagram: Diagram) -> &[Diagram] {
        if diagram < FIRST_BRANCH {
            return &[];
        }
        let at = (diagram - FIRST_BRANCH) as usize;
        let size = self.sizes[self.cells[at] as usize] as usize;
        &self.cells[at + 1..][..size]
    }

    /// The diagram that tests a level, whose children are taken from the end of [`Forest::pending`].
    pub fn branch(&mut self, level: u32) -> Diagram {
        let first = self.pending.len() - self.sizes[level as usize] as usize;
        let children = &self.pending[first..];
        let is_needless = children.iter().all(|&child| child == children[0]);
        let branch = if is_needless { children[0] } else { self.intern(level, first) };
        self.pending.truncate(first);
        branch
    }

    /// Finds or stores the branch whose children are the pending ones from `first` on.
    #[inline(always)]
    fn intern(&mut self, level: u32, first: usize) -> Diagram {
        let children = &self.pending[first..];
        let last_slot = self.unique.len() - 1;
        let mut slot = hash(level, children) & last_slot;
        while self.unique[slot] != FALSE {
            let cells = &self.cells[(self.unique[slot] - FIRST_BRANCH) as usize..];
            if cells[0] == level && cells[1..].iter().zip(children).all(|(a, b)| a == b) {
                return self.unique[slot];
            }
            slot = (slot + 1) & last_slot;
        }
        let branch = self.age();
        self.unique[slot] = branch;
        self.cells.push(level);
        self.cells.extend_from_slice(children);
        self.branches += 1;
        if 2 * self.branches > self.unique.len() {
            self.unique = vec![FALSE; 2 * self.unique.len()];
            self.branches = 0;
            self.index_from(FIRST_BRANCH);
        }
        branch
    }

    /// Adds a branch and all later ones to `unique`. They go in the order of their age, so that no search for a
    /// branch passes over a later one, and the later ones can be taken out again.
    fn index_from(&mut self, mut branch: Diagram) {
        let last_slot = self.unique.len() - 1;
        while branch < self.age() {
            let children = self.children(branch);
            let next = branch + 1 + children.len() as u32;
            let mut slot = hash(self.level(branch), children) & last_slot;
            while self.unique[slot] != FALSE {
                slot = (slot + 1) & last_slot;
            }
            self.unique[slot] = branch;
            self.branches += 1;
            branch = next;
        }
    }

    #[inline(always)]
    fn place_in_cache(&self, call: Call) -> usize {
        hash(call[0], &call[1..]) & (self.answers.len() - 1)
    }

    #[inline(always)]
    pub(crate) fn recall(&self, call: Call) -> Option<Diagram> {
        let (cached, answer) = self.answers[self.place_in_cache(call)];
        (cached == call).then_some(answer)
    }

    #[inline(always)]
    pub(crate) fn remember(&mut self, call: Call, answer: Diagram) -> Diagram {
        if self.stopped.is_none() {
            let place = self.place_in_cache(call);
            self.answers[place] = (call, answer);
            self.remembered += 1;
        }
        answer
    }

    /// Later than every diagram so far.
    pub fn age(&self) -> Diagram {
        FIRST_BRANCH + self.cells.len() as u32
    }

    pub fn cells_before(&self, age: Diagram) -> u32 {
        age - FIRST_BRANCH
    }

    /// Drops the diagrams made since some [`Forest::age`], but for these, which get new numbers.
    pub fn keep_only(&mut self, since: Diagram, kept: &mut [Diagram]) {
        let first = (since - FIRST_BRANCH) as usize;
        let mut is_live = bitvec::bitvec![0; self.cells.len() - first];
        let mut stack = kept.to_vec();
        while let Some(diagram) = stack.pop() {
            if diagram >= since && !is_live.replace((diagram - since) as usize, true) {
                stack.extend(self.children(diagram));
            }
        }

        // A branch is younger than its children, so they have their new numbers by the time that it moves.
        let mut renamed = HashMap::<Diagram, Diagram>::with_capacity(is_live.count_ones());
        let mut end = first;
        for at in is_live.iter_ones().map(|at| first + at) {
            let level = self.cells[at];
            let size = self.sizes[level as usize] as usize;
            renamed.insert(FIRST_BRANCH + at as u32, FIRST_BRANCH + end as u32);
            self.cells[end] = level;
            for place in 1..=size {
                let child = self.cells[at + place];
                self.cells[end + place] = if child < since { child } else { renamed[&child] };
            }
            end += 1 + size;
        }
        self.cells.truncate(end);
        for diagram in kept.iter_mut().filter(|diagram| **diagram >= since) {
            *diagram = renamed[&*diagram];
        }

        self.answers.fill(Default::default());
        for slot in self.unique.iter_mut().filter(|slot| **slot >= since) {
            *slot = FALSE;
            self.branches -= 1;
        }
        self.index_from(since);
    }
}
