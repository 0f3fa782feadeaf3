//! A node's local table: for each kind of block, the moves that its states have, as bit offsets.

use std::ops::Range;

use hashbrown::HashMap;
use stabcheck_ground::Term;
use stabcheck_verdict::{Budget, ResourceLimit, ensure_allocatable};

use super::keys::Keys;
use super::layout::{Layout, MAX_WORDS, Mask, unite};
use super::shared::SharedFields;
use super::simd::Offset;
use crate::system::eval::Evaluator;
use crate::system::{Node, Nodes, System};

/// What one outcome does to a state's position.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Shift {
    /// If the node moves alone.
    pub alone: i64,
    /// The part of that in digits that no other node changes.
    pub private: i64,
    /// What it adds to the others, packed by [`SharedFields`].
    pub shared: u128,
    changes_lane: bool,
}

/// The outcomes of one choice, as positions in [`MoveTable::shifts`].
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
    mask: u32,
    /// Positions in [`MoveTable::choices`] and in [`MoveTable::shifts`].
    choices: Range<u32>,
    shifts: Range<u32>,
    /// Whether its moves change only high digits.
    pub stays_in_lane: bool,
}

#[derive(Clone, Copy)]
pub struct TableRow {
    pub jumps: (u32, u32),
    pub tosses: (u32, u32),
    classes: (u32, u32),
    /// Where its part of [`MoveTable::class_at`] starts.
    class_at: usize,
}

/// So that no load of it spans two cache lines.
#[repr(align(64))]
pub struct Aligned(pub Mask);

#[derive(Default)]
pub struct MoveTable {
    pub adjacent: Nodes,
    pub entry_of_block: Vec<u32>,
    pub entries: Vec<TableRow>,
    pub jumps: Vec<Jump>,
    pub tosses: Vec<Toss>,
    pub masks: Vec<Aligned>,
    pub shifts: Vec<Shift>,
    /// The `alone` of each shift, kept apart for the hottest loop.
    pub offsets: Vec<Offset>,
    choices: Vec<ShiftRange>,
    classes: Vec<Class>,
    /// For each entry and each sort of state, its class.
    class_at: Vec<u32>,
    /// For each state of a block, its sort among the [`Keys`] of the node.
    pub sort_of_lane: Vec<u32>,
    sorts: usize,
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

/// A state's choices. Each is its outcomes and then [`END_OF_CHOICE`], and an outcome is the digits that it
/// changes, each with its signed change, and then [`END_OF_OUTCOME`].
type ChoiceList = Vec<i64>;
const END_OF_OUTCOME: i64 = i64::MIN;
const END_OF_CHOICE: i64 = i64::MAX;

struct TableBuilder<'a> {
    system: &'a System,
    layout: &'a Layout,
    shared: &'a SharedFields,
    inputs: &'a TableInputs,
    table: MoveTable,
    /// Each different [`ChoiceList`], numbered, and its choices. Kind 0 has none.
    kinds: HashMap<ChoiceList, u32>,
    choices_of_kind: Vec<Range<u32>>,
    /// In the entry that is being made, for the kinds that it has.
    class_of_kind: Vec<u32>,
    /// Of each state of a run of the evaluator.
    moves: Vec<ChoiceList>,
    known_masks: HashMap<Mask, u32>,
    /// By the kind of each sort.
    known_entries: HashMap<Vec<u32>, u32>,
}

impl MoveTable {
    pub fn new(
        system: &System,
        layout: &Layout,
        shared: &SharedFields,
        inputs: &TableInputs,
        budget: &Budget,
    ) -> Result<Self, ResourceLimit> {
        let node = &system.nodes[inputs.node];
        let table = Self { adjacent: node.adjacent, ..Self::default() };
        let (kinds, class_of_kind, moves, known_masks, known_entries) = Default::default();
        let choices_of_kind = vec![Range::default()];
        let mut builder = TableBuilder {
            system,
            layout,
            shared,
            inputs,
            table,
            kinds,
            choices_of_kind,
            class_of_kind,
            moves,
            known_masks,
            known_entries,
        };
        let mut evaluator = Evaluator::new(system, &inputs.roots);
        let (sort_of_lane, lanes_of) = inputs.keys.sorts(layout);
        let mut entry_of_key = Vec::new();
        for key in 0..inputs.keys.count() {
            let mut kinds = Vec::with_capacity(lanes_of.len());
            inputs.keys.tabulate(key, &mut evaluator, |run, _, lanes| {
                builder.add_kinds(node, run, lanes, &mut kinds);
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
        table.sort_of_lane = sort_of_lane;
        table.sorts = lanes_of.len();
        table.entry_of_block = inputs.keys.of_blocks(layout);
        table.entry_of_block.iter_mut().for_each(|key| *key = entry_of_key[*key as usize]);
        Ok(table)
    }

    #[inline(always)]
    pub fn entry(&self, block: usize) -> &TableRow {
        &self.entries[self.entry_of_block[block] as usize]
    }

    #[inline(always)]
    pub fn mask(&self, class: &Class) -> &Mask {
        &self.masks[class.mask as usize].0
    }

    #[inline(always)]
    pub fn distinct_classes(&self, block: usize) -> &[Class] {
        let (first, end) = self.entry(block).classes;
        &self.classes[first as usize..end as usize]
    }

    /// The outcomes of all its choices.
    #[inline(always)]
    pub fn shifts_of(&self, class: &Class) -> &[Shift] {
        &self.shifts[class.shifts.start as usize..class.shifts.end as usize]
    }

    #[inline(always)]
    pub fn class(&self, block: usize, lane: usize) -> &Class {
        let entry = self.entry(block);
        &self.classes[self.class_at[entry.class_at + self.sort_of_lane[lane] as usize] as usize]
    }

    /// For each sort of state.
    pub fn classes_of(&self, block: usize) -> impl Iterator<Item = &Class> {
        self.class_at[self.entry(block).class_at..][..self.sorts].iter().map(|&class| &self.classes[class as usize])
    }

    #[inline(always)]
    pub fn choices_of(&self, class: &Class) -> &[ShiftRange] {
        &self.choices[class.choices.start as usize..class.choices.end as usize]
    }

    /// Each outcome of each choice: the states that have it, and where it takes them.
    pub fn terms(&self, entry: &TableRow) -> impl Iterator<Item = (&Mask, Offset)> {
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

impl TableBuilder<'_> {
    /// Of each state that the evaluator ran on.
    fn add_kinds(&mut self, node: &Node, run: &Evaluator, lanes: usize, kinds: &mut Vec<u32>) {
        let mut moves = std::mem::take(&mut self.moves);
        moves.resize(moves.len().max(lanes), ChoiceList::new());
        let mut enabled = Vec::new();
        let mut possible = Vec::new();
        for choice in &node.choices {
            enabled.clear();
            enabled
                .extend(run.column(choice.guard).iter().enumerate().filter(|guard| *guard.1 != 0).map(|guard| guard.0));
            for outcome in choice.outcomes.iter().take_while(|_| !enabled.is_empty()) {
                let is_possible = run.column(outcome.possible);
                possible.clear();
                possible.extend(enabled.iter().copied().filter(|&lane| is_possible[lane] != 0));
                for &(digit, amount) in &outcome.adds {
                    let amounts = run.column(amount);
                    let values = run.column(self.inputs.digit_terms[digit]);
                    let size = self.system.sizes()[digit] as i64;
                    for &lane in possible.iter().filter(|&&lane| amounts[lane] != 0) {
                        let wraps = values[lane] + amounts[lane] >= size;
                        moves[lane].extend([digit as i64, amounts[lane] - if wraps { size } else { 0 }]);
                    }
                }
                possible.iter().for_each(|&lane| moves[lane].push(END_OF_OUTCOME));
            }
            enabled.iter().for_each(|&lane| moves[lane].push(END_OF_CHOICE));
        }
        for moves in &mut moves[..lanes] {
            kinds.push(if moves.is_empty() { 0 } else { self.kind(moves) });
            moves.clear();
        }
        self.moves = moves;
    }

    fn shift(&self, changes: &[i64]) -> Shift {
        let mut shift = Shift::default();
        for &[digit, change] in changes.as_chunks().0 {
            let digit = digit as usize;
            let offset = change * self.layout.strides[digit] as i64;
            shift.alone += offset;
            shift.changes_lane |= self.layout.is_low(digit);
            match self.shared.pack(digit, change.rem_euclid(self.system.sizes()[digit] as i64) as u64) {
                Some(packed) => shift.shared += packed,
                None => shift.private += offset,
            }
        }
        shift
    }

    fn kind(&mut self, moves: &ChoiceList) -> u32 {
        if let Some(&kind) = self.kinds.get(moves) {
            return kind;
        }
        let distinct_shifts = |outcomes: &[i64]| {
            let outcomes = outcomes.split_inclusive(|&word| word == END_OF_OUTCOME);
            let mut shifts: Vec<_> = outcomes.map(|changes| self.shift(changes)).collect();
            shifts.sort_unstable_by_key(|&shift| (shift.alone == 0, shift));
            shifts.dedup();
            shifts
        };
        let mut choices: Vec<_> = moves.split(|&word| word == END_OF_CHOICE).map(distinct_shifts).collect();
        choices.retain(|shifts| !shifts.is_empty());
        // Many items of a `choose` may do the same.
        choices.sort_unstable();
        choices.dedup();
        let table = &mut self.table;
        let first = self.choices_of_kind.last().map_or(0, |last| last.end);
        for shifts in choices {
            let start = table.shifts.len() as u32;
            let idles = shifts.iter().any(|shift| shift.alone == 0);
            table.shifts.extend(shifts);
            table.choices.push(ShiftRange { start, end: table.shifts.len() as u32, idles });
        }
        self.choices_of_kind.push(first..table.choices.len() as u32);
        self.kinds.insert(moves.clone(), self.choices_of_kind.len() as u32 - 1);
        self.choices_of_kind.len() as u32 - 1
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
        let first_jump = self.table.jumps.len() as u32;
        let first_toss = self.table.tosses.len() as u32;
        let class_at = self.table.class_at.len();
        let first_class = self.table.classes.len() as u32;
        let mut classes = Vec::<(u32, Mask)>::new();
        self.class_of_kind.resize(self.choices_of_kind.len(), 0);
        for (&kind, lanes) in kinds.iter().zip(lanes_of) {
            let class = &mut self.class_of_kind[kind as usize];
            if classes.get(*class as usize).is_none_or(|class| class.0 != kind) {
                *class = classes.len() as u32;
                classes.push((kind, [0; MAX_WORDS]));
            }
            unite(&mut classes[*class as usize].1, lanes);
            self.table.class_at.push(first_class + *class);
        }
        for (kind, mask) in classes {
            let mask = self.mask(mask);
            let choices = self.choices_of_kind[kind as usize].clone();
            let table = &mut self.table;
            for &outcomes in &table.choices[choices.start as usize..choices.end as usize] {
                match table.shifts[outcomes.start as usize..outcomes.end as usize] {
                    [only] => table.jumps.push(Jump { mask, offset: Offset::new(only.alone) }),
                    _ => table.tosses.push(Toss { mask, outcomes }),
                }
            }
            let ranges = &table.choices[choices.start as usize..choices.end as usize];
            let shifts = ranges.first().map_or(0, |first| first.start)..ranges.last().map_or(0, |last| last.end);
            let stays_in_lane = shifts.clone().all(|shift| !table.shifts[shift as usize].changes_lane);
            table.classes.push(Class { mask, choices, shifts, stays_in_lane });
        }
        let jumps = (first_jump, self.table.jumps.len() as u32);
        let tosses = (first_toss, self.table.tosses.len() as u32);
        self.table.entries.push(TableRow {
            jumps,
            tosses,
            classes: (first_class, self.table.classes.len() as u32),
            class_at,
        });
        self.known_entries.insert(kinds, self.table.entries.len() as u32 - 1);
        self.table.entries.len() as u32 - 1
    }
}
