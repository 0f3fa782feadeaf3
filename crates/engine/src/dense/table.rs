//! A node's local table: for each kind of block, the moves that its states have, as bit offsets.

use std::ops::Range;

use hashbrown::HashMap;
use stabcheck_ground::Term;
use stabcheck_verdict::{Budget, ResourceLimit, ensure_allocatable};

use super::keys::Keys;
use super::layout::{Layout, MAX_WORDS, Mask, unite};
use super::shared::Shared;
use super::simd::Offset;
use crate::eval::Evaluator;
use crate::system::{Node, Nodes, System};

/// What one outcome does to a state's position.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Shift {
    /// If the node moves alone.
    pub alone: i64,
    /// The part of that in digits that no other node changes.
    pub private: i64,
    /// What it adds to the others, packed by [`Shared`].
    pub shared: u128,
}

/// The outcomes of one choice, as positions in [`Table::shifts`].
#[derive(Clone, Copy)]
pub struct ShiftRange {
    pub start: u32,
    pub end: u32,
    /// Whether one of them changes nothing. It is then the last.
    pub idles: bool,
}

/// A choice with one outcome, and the states of a block that have it.
#[derive(Clone, Copy)]
pub struct Jump {
    pub mask: u32,
    pub offset: Offset,
}

/// A choice with several outcomes, and the states of a block that have it.
#[derive(Clone, Copy)]
pub struct Toss {
    pub mask: u32,
    pub outcomes: ShiftRange,
}

/// The states of a block that have the same choices.
#[derive(Clone)]
pub struct Class {
    pub mask: u32,
    /// Positions in [`Table::choices`].
    choices: Range<u32>,
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub jumps: (u32, u32),
    pub tosses: (u32, u32),
    /// Where its part of [`Table::class_at`] starts.
    class_at: usize,
}

/// So that no load of it spans two cache lines.
#[repr(align(64))]
pub struct Aligned(pub Mask);

#[derive(Default)]
pub struct Table {
    pub adjacent: Nodes,
    pub entry_of_block: Vec<u32>,
    pub entries: Vec<Entry>,
    pub jumps: Vec<Jump>,
    pub tosses: Vec<Toss>,
    pub masks: Vec<Aligned>,
    pub shifts: Vec<Shift>,
    /// The `alone` of each shift, kept apart for the hottest loop.
    pub offsets: Vec<Offset>,
    choices: Vec<ShiftRange>,
    classes: Vec<Class>,
    /// For each entry and each valuation of the low digits that the node sees, its class.
    class_at: Vec<u32>,
    /// For each state of a block, its valuation of the low digits that the node sees.
    pub valuation_of_lane: Vec<u32>,
    valuations: usize,
}

/// What to evaluate for a node's table.
pub struct TableInputs {
    node: usize,
    roots: Vec<Term>,
    digit_terms: Vec<Term>,
    keys: Keys,
}

impl TableInputs {
    pub fn new(system: &mut System, layout: &Layout, node: usize, budget: &Budget) -> Result<Self, ResourceLimit> {
        let mut roots: Vec<_> = system.nodes[node].choices.iter().map(|choice| choice.guard).collect();
        for outcome in system.nodes[node].outcomes() {
            roots.push(outcome.possible);
            roots.extend(outcome.adds.iter().map(|add| add.1));
        }
        // Whether an addition wraps depends on the digit.
        let mut digit_terms = vec![Term::ZERO; system.sizes().len()];
        for digit in system.nodes[node].written() {
            digit_terms[digit] = system.terms.digit(digit);
            roots.push(digit_terms[digit]);
        }
        Ok(Self { node, keys: Keys::new(system, layout, &roots, budget)?, roots, digit_terms })
    }
}

/// A state's choices, each as its distinct shifts followed by [`END`].
type Moves = Vec<Shift>;
const END: Shift = Shift { alone: i64::MIN, private: 0, shared: 0 };

struct Builder<'a> {
    system: &'a System,
    layout: &'a Layout,
    shared: Option<&'a Shared>,
    inputs: &'a TableInputs,
    table: Table,
    /// Each different [`Moves`], numbered, and its choices.
    kinds: HashMap<Moves, u32>,
    choices_of_kind: Vec<Range<u32>>,
    known_masks: HashMap<Mask, u32>,
    /// By the kind of each valuation.
    known_entries: HashMap<Vec<u32>, u32>,
}

impl Table {
    /// With `shared`, it can also be used for steps in which several nodes move.
    pub fn new(
        system: &System,
        layout: &Layout,
        shared: Option<&Shared>,
        inputs: &TableInputs,
        budget: &Budget,
    ) -> Result<Self, ResourceLimit> {
        let node = &system.nodes[inputs.node];
        let table = Self { adjacent: node.adjacent, ..Self::default() };
        let (kinds, known_masks, known_entries) = Default::default();
        let choices_of_kind = Vec::new();
        let mut builder =
            Builder { system, layout, shared, inputs, table, kinds, choices_of_kind, known_masks, known_entries };
        let mut evaluator = Evaluator::new(system, &inputs.roots);
        let lanes_of = layout.masks(&inputs.keys.low);
        let mut entry_of_key = Vec::new();
        let mut moves = Moves::new();
        for key in 0..inputs.keys.count() {
            let mut kinds = Vec::with_capacity(lanes_of.len());
            inputs.keys.tabulate(key, &mut evaluator, |run, _, lanes| {
                for lane in 0..lanes {
                    builder.moves(node, run, lane, &mut moves);
                    kinds.push(builder.kind(&moves));
                }
                // Within one key, a node with very many choices can fill the memory or the time.
                budget.afford(builder.table.bytes() as u128)?;
                budget.check_cancelled()
            })?;
            entry_of_key.push(builder.entry(kinds, &lanes_of));
            if key % 8 == 7 {
                let index = builder.known_entries.len() * lanes_of.len() * 4
                    + builder.table.masks.len() * 2 * size_of::<Mask>();
                budget.afford((builder.table.bytes() + index) as u128 * system.nodes.len() as u128)?;
                if key % 1024 == 1023 {
                    ensure_allocatable((builder.table.bytes() + index) as u128)?;
                }
            }
        }
        let mut table = builder.table;
        table.offsets = table.shifts.iter().map(|shift| Offset::new(shift.alone)).collect();
        table.valuation_of_lane = layout.low.restrictions(&inputs.keys.low);
        table.valuations = lanes_of.len();
        table.entry_of_block = inputs.keys.of_blocks(layout);
        table.entry_of_block.iter_mut().for_each(|key| *key = entry_of_key[*key as usize]);
        Ok(table)
    }

    #[inline(always)]
    pub fn class(&self, block: usize, lane: usize) -> &Class {
        let entry = &self.entries[self.entry_of_block[block] as usize];
        &self.classes[self.class_at[entry.class_at + self.valuation_of_lane[lane] as usize] as usize]
    }

    /// For each valuation of the low digits that the node sees.
    pub fn classes_of(&self, block: usize) -> impl Iterator<Item = &Class> {
        let entry = &self.entries[self.entry_of_block[block] as usize];
        self.class_at[entry.class_at..][..self.valuations].iter().map(|&class| &self.classes[class as usize])
    }

    #[inline(always)]
    pub fn choices_of(&self, class: &Class) -> &[ShiftRange] {
        &self.choices[class.choices.start as usize..class.choices.end as usize]
    }

    /// Each outcome of each choice: the states that have it, and where it takes them.
    pub fn terms(&self, entry: &Entry) -> impl Iterator<Item = (&Mask, Offset)> {
        let jumps = self.jumps[entry.jumps.0 as usize..entry.jumps.1 as usize].iter();
        let tosses = self.tosses[entry.tosses.0 as usize..entry.tosses.1 as usize].iter().flat_map(|toss| {
            let offsets = &self.offsets[toss.outcomes.start as usize..toss.outcomes.end as usize];
            offsets.iter().map(|&offset| (toss.mask, offset))
        });
        let terms = jumps.map(|jump| (jump.mask, jump.offset)).chain(tosses);
        terms.map(|(mask, offset)| (&self.masks[mask as usize].0, offset))
    }

    pub fn most_terms(&self) -> usize {
        self.entries.iter().map(|entry| self.terms(entry).count()).max().unwrap_or(0)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.entry_of_block[..])
            + size_of_val(&self.entries[..])
            + size_of_val(&self.jumps[..])
            + size_of_val(&self.tosses[..])
            + size_of_val(&self.masks[..])
            + size_of_val(&self.shifts[..]) * 3
            + size_of_val(&self.classes[..])
            + size_of_val(&self.class_at[..])
    }
}

impl Builder<'_> {
    fn moves(&self, node: &Node, run: &Evaluator, lane: usize, moves: &mut Moves) {
        moves.clear();
        for choice in node.choices.iter().filter(|choice| run.value(choice.guard, lane) != 0) {
            let start = moves.len();
            let possible = choice.outcomes.iter().filter(|outcome| run.value(outcome.possible, lane) != 0);
            moves.extend(possible.map(|outcome| self.shift(&outcome.adds, run, lane)));
            moves[start..].sort_unstable_by_key(|&shift| (shift.alone == 0, shift));
            moves.push(END);
        }
        moves.dedup();
    }

    fn shift(&self, adds: &[(usize, Term)], run: &Evaluator, lane: usize) -> Shift {
        let mut shift = Shift::default();
        for &(digit, amount) in adds {
            let (amount, size) = (run.value(amount, lane), self.system.sizes()[digit] as i64);
            let wraps = run.value(self.inputs.digit_terms[digit], lane) + amount >= size;
            let offset = (amount - if wraps { size } else { 0 }) * self.layout.strides[digit] as i64;
            shift.alone += offset;
            match self.shared.map(|shared| shared.pack(digit, amount as u64)) {
                Some(Some(packed)) => shift.shared += packed,
                Some(None) => shift.private += offset,
                None => {}
            }
        }
        shift
    }

    fn kind(&mut self, moves: &Moves) -> u32 {
        *self.kinds.entry_ref(&moves[..]).or_insert_with(|| {
            let table = &mut self.table;
            let first = self.choices_of_kind.last().map_or(0, |last| last.end);
            for shifts in moves.split(|&shift| shift == END).filter(|shifts| !shifts.is_empty()) {
                let start = table.shifts.len() as u32;
                table.shifts.extend(shifts);
                let idles = shifts.iter().any(|shift| shift.alone == 0);
                table.choices.push(ShiftRange { start, end: table.shifts.len() as u32, idles });
            }
            self.choices_of_kind.push(first..table.choices.len() as u32);
            self.choices_of_kind.len() as u32 - 1
        })
    }

    fn mask(&mut self, mask: Mask) -> u32 {
        *self.known_masks.entry(mask).or_insert_with(|| {
            self.table.masks.push(Aligned(mask));
            self.table.masks.len() as u32 - 1
        })
    }

    fn entry(&mut self, kinds: Vec<u32>, lanes_of: &[Mask]) -> u32 {
        if let Some(&entry) = self.known_entries.get(&kinds) {
            return entry;
        }
        let (first_jump, first_toss) = (self.table.jumps.len() as u32, self.table.tosses.len() as u32);
        let class_at = self.table.class_at.len();
        let mut distinct = kinds.clone();
        distinct.sort_unstable();
        distinct.dedup();
        let mut masks = vec![[0; MAX_WORDS]; distinct.len()];
        for (kind, lanes) in kinds.iter().zip(lanes_of) {
            let class = distinct.partition_point(|other| other < kind);
            unite(&mut masks[class], lanes);
            self.table.class_at.extend(self.shared.map(|_| (self.table.classes.len() + class) as u32));
        }
        for (kind, mask) in distinct.into_iter().zip(masks) {
            let mask = self.mask(mask);
            let choices = self.choices_of_kind[kind as usize].clone();
            let table = &mut self.table;
            for &outcomes in &table.choices[choices.start as usize..choices.end as usize] {
                match table.shifts[outcomes.start as usize..outcomes.end as usize] {
                    [only] => table.jumps.push(Jump { mask, offset: Offset::new(only.alone) }),
                    _ => table.tosses.push(Toss { mask, outcomes }),
                }
            }
            table.classes.extend(self.shared.map(|_| Class { mask, choices }));
        }
        let (jumps, tosses) =
            ((first_jump, self.table.jumps.len() as u32), (first_toss, self.table.tosses.len() as u32));
        self.table.entries.push(Entry { jumps, tosses, class_at });
        self.known_entries.insert(kinds, self.table.entries.len() as u32 - 1);
        self.table.entries.len() as u32 - 1
    }
}
