//! Reduced, ordered decision diagrams with many-way branches and integer leaves, and where they are kept.

use hashbrown::HashMap;
use stabcheck_verdict::Budget;

/// A function from the values at the levels to integers. Equal functions are equal diagrams.
pub type Diagram = u32;
pub const FALSE: Diagram = 0;
pub const TRUE: Diagram = 1;

/// An integer of so many bits is its own leaf.
const SMALL_BITS: u32 = 20;
const FIRST_LARGE: Diagram = 1 << SMALL_BITS;
const FIRST_BRANCH: Diagram = 2 * FIRST_LARGE;
/// Below every level.
pub const LEAF: u32 = u32::MAX;
/// The work between two looks at the clock and the memory.
const STINT: u64 = 1 << 14;

/// An operation's number and its operands.
pub type Question = [u32; 3];

pub struct Forest {
    /// The number of values at each level, from the top.
    pub sizes: Vec<u32>,
    /// Each branch as its level and then its children, which are all older than it.
    cells: Vec<u32>,
    branches: usize,
    /// The branches, by open addressing. [`FALSE`] marks a free slot.
    unique: Vec<Diagram>,
    /// Recent answers. A new one takes the place of any other with its hash.
    answers: Vec<(Question, Diagram)>,
    /// The answers in the present operation, since the cache last grew.
    remembered: usize,
    large: Vec<i64>,
    leaf_of_large: HashMap<i64, Diagram>,
    /// The children of the branches that are being made.
    pub pending: Vec<Diagram>,
    /// Counted in children visited.
    pub work: u64,
    most_work: u64,
    next_look: u64,
    /// Once set, operations return at once and their results mean nothing.
    gave_up: bool,
    budget: Budget,
}

#[inline(always)]
fn hash(first: u32, rest: &[u32]) -> usize {
    let mix = |hash: u64, &word: &u32| (hash.rotate_left(23) ^ u64::from(word)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (rest.iter().fold(mix(0, &first), mix) >> 32) as usize
}

impl Forest {
    pub fn new(sizes: Vec<u32>, budget: Budget) -> Self {
        Self {
            sizes,
            cells: Vec::new(),
            branches: 0,
            unique: vec![FALSE; 256],
            answers: vec![Default::default(); 1024],
            remembered: 0,
            large: Vec::new(),
            leaf_of_large: HashMap::new(),
            pending: Vec::new(),
            work: 0,
            most_work: 0,
            next_look: 0,
            gave_up: false,
            budget,
        }
    }

    pub fn bytes(&self) -> u64 {
        (size_of_val(&self.cells[..]) + size_of_val(&self.unique[..]) + size_of_val(&self.answers[..])) as u64
    }

    /// The bytes that it may hold.
    pub fn allowance(&self) -> u64 {
        self.budget.memory
    }

    pub fn allow(&mut self, bytes: u64) {
        self.budget.memory = bytes;
    }

    /// Runs an operation that may do so much work. `None` if it needs more, or too much memory or time.
    pub fn within<T>(&mut self, work: u64, operation: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        (self.most_work, self.next_look, self.gave_up) = (self.work.saturating_add(work), 0, false);
        self.remembered = 0;
        operation(self).filter(|_| !self.gave_up)
    }

    /// Says whether to go on.
    #[inline(always)]
    pub fn spend(&mut self, work: u32) -> bool {
        self.work += u64::from(work);
        self.work < self.next_look || self.look_at_budget()
    }

    #[cold]
    fn look_at_budget(&mut self) -> bool {
        self.gave_up = self.gave_up
            || self.work > self.most_work
            || self.cells.len() > 1 << 31
            || self.budget.claim(self.bytes().into()).and_then(|()| self.budget.check_cancelled()).is_err();
        // A cache that is overwritten within one operation loses answers that are still needed.
        let doubling = 2 * size_of_val(&self.answers[..]) as u64;
        if self.remembered > self.answers.len() && doubling <= self.budget.memory / 4 {
            self.answers.extend_from_within(..);
            self.remembered = 0;
        }
        self.next_look = if self.gave_up { 0 } else { self.most_work.min(self.work + STINT) };
        !self.gave_up
    }

    #[inline(always)]
    pub fn leaf(&mut self, value: i64) -> Diagram {
        if value << (64 - SMALL_BITS) >> (64 - SMALL_BITS) == value {
            value as u32 % FIRST_LARGE
        } else {
            self.large_leaf(value)
        }
    }

    #[cold]
    fn large_leaf(&mut self, value: i64) -> Diagram {
        if self.large.len() == 1 << 16 {
            (self.gave_up, self.next_look) = (true, 0);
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
            ..FIRST_LARGE => Some(i64::from(diagram) << (64 - SMALL_BITS) >> (64 - SMALL_BITS)),
            FIRST_LARGE..FIRST_BRANCH => Some(self.large[(diagram - FIRST_LARGE) as usize]),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn level(&self, diagram: Diagram) -> u32 {
        if diagram < FIRST_BRANCH { LEAF } else { self.cells[(diagram - FIRST_BRANCH) as usize] }
    }

    /// What is left of a diagram once the value at a level is known. `top` is the diagram's own level,
    /// and must not be above that one.
    #[inline(always)]
    pub fn child(&self, (diagram, top): (Diagram, u32), level: u32, value: u32) -> Diagram {
        if top == level { self.cells[(diagram - FIRST_BRANCH + 1 + value) as usize] } else { diagram }
    }

    /// The level and the children of a branch.
    fn cells_of(&self, branch: Diagram) -> &[u32] {
        let at = (branch - FIRST_BRANCH) as usize;
        &self.cells[at..=at + self.sizes[self.cells[at] as usize] as usize]
    }

    /// The diagram that tests a level, whose children are taken from the end of [`Forest::pending`].
    pub fn branch(&mut self, level: u32) -> Diagram {
        let first = self.pending.len() - self.sizes[level as usize] as usize;
        let children = &self.pending[first..];
        let mut found = children[0];
        if children.iter().any(|&child| child != found) {
            let mut slot = hash(level, children);
            loop {
                slot &= self.unique.len() - 1;
                found = self.unique[slot];
                if found == FALSE {
                    found = FIRST_BRANCH + self.cells.len() as u32;
                    self.unique[slot] = found;
                    self.cells.push(level);
                    self.cells.extend_from_slice(children);
                    self.branches += 1;
                    break;
                }
                let cells = &self.cells[(found - FIRST_BRANCH) as usize..];
                if cells[0] == level && cells[1..].iter().zip(children).all(|(a, b)| a == b) {
                    break;
                }
                slot += 1;
            }
        }
        self.pending.truncate(first);
        if 2 * self.branches > self.unique.len() {
            self.unique = vec![FALSE; 2 * self.unique.len()];
            self.branches = 0;
            self.index_from(FIRST_BRANCH);
        }
        found
    }

    /// Adds a branch and all later ones to `unique`. In the order of their age, so that no search for a branch
    /// passes over a later one.
    fn index_from(&mut self, mut branch: Diagram) {
        let slots = self.unique.len();
        while branch < self.age() {
            let cells = self.cells_of(branch);
            let (mut slot, next) = (hash(cells[0], &cells[1..]) % slots, branch + cells.len() as u32);
            while self.unique[slot] != FALSE {
                slot = (slot + 1) & (slots - 1);
            }
            self.unique[slot] = std::mem::replace(&mut branch, next);
            self.branches += 1;
        }
    }

    #[inline(always)]
    pub fn recall(&self, question: Question) -> Option<Diagram> {
        let (asked, answer) = self.answers[hash(question[0], &question[1..]) & (self.answers.len() - 1)];
        (asked == question).then_some(answer)
    }

    #[inline(always)]
    pub fn remember(&mut self, question: Question, answer: Diagram) -> Diagram {
        if !self.gave_up {
            let slot = hash(question[0], &question[1..]) & (self.answers.len() - 1);
            self.answers[slot] = (question, answer);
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

    /// Drops every diagram, and gives the memory back.
    pub fn clear(&mut self) {
        *self = Self::new(std::mem::take(&mut self.sizes), self.budget.clone());
    }

    /// Drops the diagrams made since some [`Forest::age`], but for these, which get new numbers.
    pub fn keep_only(&mut self, since: Diagram, kept: &mut [Diagram]) {
        let first = (since - FIRST_BRANCH) as usize;
        let mut is_live = bitvec::bitvec![0; self.cells.len() - first];
        let mut stack = kept.to_vec();
        while let Some(diagram) = stack.pop() {
            if diagram >= since && !is_live.replace((diagram - since) as usize, true) {
                stack.extend(&self.cells_of(diagram)[1..]);
            }
        }
        let mut renamed = HashMap::<Diagram, Diagram>::with_capacity(is_live.count_ones());
        let mut end = first;
        for at in is_live.iter_ones().map(|at| first + at) {
            let level = self.cells[at];
            renamed.insert(FIRST_BRANCH + at as u32, FIRST_BRANCH + end as u32);
            self.cells[end] = level;
            for place in 1..=self.sizes[level as usize] as usize {
                let child = self.cells[at + place];
                self.cells[end + place] = if child < since { child } else { renamed[&child] };
            }
            end += 1 + self.sizes[level as usize] as usize;
        }
        kept.iter_mut().filter(|diagram| **diagram >= since).for_each(|diagram| *diagram = renamed[&*diagram]);
        self.cells.truncate(end);
        self.answers.fill(Default::default());
        for slot in self.unique.iter_mut().filter(|slot| **slot >= since) {
            (*slot, self.branches) = (FALSE, self.branches - 1);
        }
        self.index_from(since);
    }
}
