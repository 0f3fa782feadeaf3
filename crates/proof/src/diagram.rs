//! Decision diagrams that branch on whole digits and end in integers.
//!
//! A term's diagram is its table of values, with equal parts of the table stored once. The crates
//! for decision diagrams branch on bits, and would need a circuit for each arithmetic operation.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashMap, HashTable};
use stabcheck_ground::{Op, Term};

use stabcheck_sat::meter::{Held, Limited, Meter};
use stabcheck_sat::terms::{entry, operands, passes};

/// A leaf or a branch in [`Diagrams`]. Equal functions have the same diagram.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Diagram(u32);

const LEAF: u32 = 1 << 31;
/// A leaf holds a value from -1 to just below this in place. Other values are kept in a table.
const SMALL: i64 = 1 << 30;
const NANOSECONDS_FOR_A_CHILD: usize = 20;
const CHILDREN_BETWEEN_CHECKS: usize = 1 << 12;

impl Diagram {
    pub const FALSE: Self = Self(LEAF | 1);
    pub const TRUE: Self = Self(LEAF | 2);

    pub fn is_leaf(self) -> bool {
        self.0 >= LEAF
    }
}

/// The result of an operation, under the operation's number and its operands.
type Remembered = ([u32; 4], Diagram);

pub struct Diagrams<'a> {
    meter: &'a Meter<'a>,
    held: Held<'a>,
    /// The number of values of each digit. Digit 0 is at the top.
    sizes: Vec<usize>,
    /// A branch is a position here, which holds its digit and then its children.
    branches: Vec<u32>,
    unique: HashTable<u32>,
    hasher: DefaultHashBuilder,
    large_values: Vec<i64>,
    large_leaves: HashMap<i64, Diagram>,
    /// A newer entry overwrites an older one, which then costs time and nothing else.
    cache: Vec<Remembered>,
    operations: u32,
    children: Vec<u32>,
    unmetered: usize,
}

impl<'a> Diagrams<'a> {
    pub fn new(sizes: &[u64], meter: &'a Meter<'a>) -> Limited<Self> {
        Ok(Self {
            meter,
            held: meter.hold(0)?,
            sizes: sizes.iter().map(|&size| size as usize).collect(),
            branches: Vec::new(),
            unique: HashTable::new(),
            hasher: DefaultHashBuilder::default(),
            large_values: Vec::new(),
            large_leaves: HashMap::new(),
            cache: vec![([0; 4], Diagram::FALSE); 1 << 8],
            operations: 0,
            children: Vec::new(),
            unmetered: 0,
        })
    }

    pub fn size(&self, digit: usize) -> usize {
        self.sizes[digit]
    }

    #[inline]
    pub fn leaf(&mut self, value: i64) -> Diagram {
        if (-1..SMALL - 1).contains(&value) {
            return Diagram(LEAF | (value + 1) as u32);
        }
        *self.large_leaves.entry(value).or_insert_with(|| {
            self.large_values.push(value);
            Diagram(LEAF | (SMALL as u32 + self.large_values.len() as u32 - 1))
        })
    }

    /// `None` at a branch.
    #[inline]
    pub fn value(&self, diagram: Diagram) -> Option<i64> {
        let code = i64::from(diagram.0.checked_sub(LEAF)?);
        Some(if code < SMALL { code - 1 } else { self.large_values[(code - SMALL) as usize] })
    }

    /// The first digit that it branches on, or the number of digits at a leaf.
    #[inline]
    pub fn top(&self, diagram: Diagram) -> usize {
        if diagram.0 < LEAF { self.branches[diagram.0 as usize] as usize } else { self.sizes.len() }
    }

    /// The diagram where a digit, at or above its top, has this value.
    #[inline]
    pub fn child(&self, diagram: Diagram, digit: usize, value: usize) -> Diagram {
        if self.top(diagram) == digit { Diagram(self.branches[diagram.0 as usize + 1 + value]) } else { diagram }
    }

    /// The branch on a digit with the children that `child` gives.
    #[inline]
    pub fn branch(
        &mut self,
        digit: usize,
        mut child: impl FnMut(&mut Self, usize) -> Limited<Diagram>,
    ) -> Limited<Diagram> {
        self.spend(self.sizes[digit])?;
        let first = self.children.len();
        self.children.push(digit as u32);
        for value in 0..self.sizes[digit] {
            let child = child(self, value)?;
            self.children.push(child.0);
        }
        let branch = self.intern(first);
        self.children.truncate(first);
        Ok(branch)
    }

    fn intern(&mut self, first: usize) -> Diagram {
        let Self { branches, unique, hasher, sizes, .. } = self;
        let new = &self.children[first..];
        if new[2..].iter().all(|&child| child == new[1]) {
            return Diagram(new[1]);
        }
        let stored = |&at: &u32| &branches[at as usize..][..1 + sizes[branches[at as usize] as usize]];
        let entry = unique.entry(hasher.hash_one(new), |at| stored(at) == new, |at| hasher.hash_one(stored(at)));
        let at = *entry.or_insert(branches.len() as u32).get();
        if at as usize == branches.len() {
            branches.extend_from_slice(new);
        }
        Diagram(at)
    }

    /// Counts visits to children, and now and then asks the meter whether to go on.
    #[inline]
    pub fn spend(&mut self, children: usize) -> Limited<()> {
        self.unmetered += children;
        if self.unmetered < CHILDREN_BETWEEN_CHECKS { Ok(()) } else { self.settle() }
    }

    fn settle(&mut self) -> Limited<()> {
        let children = std::mem::take(&mut self.unmetered);
        self.meter.spend(children * NANOSECONDS_FOR_A_CHILD)?;
        if self.branches.len() + children >= SMALL as usize / 2 || self.large_values.len() >= SMALL as usize / 2 {
            return Err(stabcheck_sat::meter::too_large("a node's rules have too many cases"));
        }
        // Each table may be about to double.
        let tables = 8 * (self.branches.len() + children) + 64 * self.unique.len() + 64 * self.large_values.len();
        self.held.grow_to(tables)?;
        if self.cache.len() * 2 < self.unique.len() {
            self.cache = vec![([0; 4], Diagram::FALSE); self.unique.len().next_power_of_two()];
        }
        Ok(())
    }

    /// Combines up to three diagrams. `known` gives the result where it needs no more branching,
    /// which it must do once all are leaves.
    pub fn combine<const N: usize>(
        &mut self,
        operands: [Diagram; N],
        mut known: impl FnMut(&mut Self, [Diagram; N]) -> Option<Diagram>,
    ) -> Limited<Diagram> {
        self.operations += 1;
        known(self, operands).map_or_else(|| self.descend(operands, &mut known), Ok)
    }

    fn descend<const N: usize>(
        &mut self,
        operands: [Diagram; N],
        known: &mut impl FnMut(&mut Self, [Diagram; N]) -> Option<Diagram>,
    ) -> Limited<Diagram> {
        let mut key = [self.operations; 4];
        key[..N].copy_from_slice(&operands.map(|operand| operand.0));
        let hash = key.iter().fold(0u64, |hash, &part| (hash ^ u64::from(part)).wrapping_mul(0x9E37_79B9_7F4A_7C15));
        let place = |cache: &[Remembered]| (hash >> 32) as usize & (cache.len() - 1);
        let (cached, result) = self.cache[place(&self.cache)];
        if cached == key {
            return Ok(result);
        }
        let tops = operands.map(|operand| self.top(operand));
        let digit = tops.into_iter().min().expect("there is an operand");
        let result = self.branch(digit, |diagrams, value| {
            let child = |at: usize| match operands[at] {
                Diagram(branch) if tops[at] == digit => Diagram(diagrams.branches[branch as usize + 1 + value]),
                lower => lower,
            };
            let children = std::array::from_fn(child);
            known(diagrams, children).map_or_else(|| diagrams.descend(children, known), Ok)
        })?;
        let place = place(&self.cache);
        self.cache[place] = (key, result);
        Ok(result)
    }

    pub fn map(&mut self, a: Diagram, f: impl Fn(i64) -> i64) -> Limited<Diagram> {
        self.combine([a], |diagrams, [a]| Some(diagrams.leaf(f(diagrams.value(a)?))))
    }

    pub fn zip(&mut self, a: Diagram, b: Diagram, mut f: impl FnMut(i64, i64) -> i64) -> Limited<Diagram> {
        self.combine([a, b], |diagrams, [a, b]| Some(diagrams.leaf(f(diagrams.value(a)?, diagrams.value(b)?))))
    }

    pub fn and(&mut self, a: Diagram, b: Diagram) -> Limited<Diagram> {
        self.combine([a, b], |_, operands| match operands {
            [Diagram::FALSE, _] | [_, Diagram::FALSE] => Some(Diagram::FALSE),
            [Diagram::TRUE, other] | [other, Diagram::TRUE] => Some(other),
            [a, b] => (a == b).then_some(a),
        })
    }

    pub fn digit(&mut self, digit: usize) -> Limited<Diagram> {
        self.held.grow_to(self.sizes[digit].saturating_mul(16))?;
        self.branch(digit, |diagrams, value| Ok(diagrams.leaf(value as i64)))
    }

    /// The diagram of each term. Operands come before the terms that use them.
    pub fn of_terms<'t>(&mut self, ops: impl Iterator<Item = (Term, &'t Op)>) -> Limited<HashMap<Term, Diagram>> {
        let mut done = HashMap::new();
        for (term, op) in ops {
            let diagram = self.of_op(op, |operand| done[&operand])?;
            done.insert(term, diagram);
        }
        Ok(done)
    }

    fn of_op(&mut self, op: &Op, of: impl Fn(Term) -> Diagram) -> Limited<Diagram> {
        match op {
            Op::Constant(value) => Ok(self.leaf(*value)),
            Op::Digit(digit) => self.digit(*digit),
            Op::Sum(constant, parts) => parts.iter().try_fold(self.leaf(*constant), |sum, &(part, factor)| {
                self.zip(sum, of(part), |sum, part| sum + part * factor)
            }),
            Op::Binary(binary, a, b) => self.zip(of(*a), of(*b), |a, b| binary.apply(a, b)),
            Op::Overflows(binary, a, b) => self.zip(of(*a), of(*b), |a, b| binary.checked(a, b).is_none().into()),
            Op::Not(a) => self.map(of(*a), |a| 1 - a),
            Op::And(parts) => parts.iter().try_fold(Diagram::TRUE, |all, &part| self.and(all, of(part))),
            Op::If(condition, then, otherwise) => {
                self.combine([of(*condition), of(*then), of(*otherwise)], |_, operands| match operands {
                    [Diagram::TRUE, only, _] | [Diagram::FALSE, _, only] => Some(only),
                    [_, then, otherwise] => (then == otherwise).then_some(then),
                })
            }
            Op::Table(index, table) => self.map(of(*index), |index| entry(table, index)),
            Op::Test(test) => {
                // Each leaf numbers a list of the operands' values.
                let operands = operands(op);
                let mut lists = Lists::new();
                let mut listed = self.leaf(0);
                for &operand in &operands {
                    listed = self.zip(listed, of(operand), |list, value| lists.extended(list, value))?;
                }
                self.map(listed, |list| {
                    let value = |term| lists.get(list)[operands.binary_search(&term).expect("it is an operand")];
                    passes(test, &value).into()
                })
            }
            Op::Next(_) | Op::Moved(..) | Op::Faults(_) | Op::Stable(_) => {
                unreachable!("one configuration does not decide {op:?}")
            }
        }
    }
}

/// Lists of integers, numbered so that a leaf can stand for one. The empty list is number 0.
pub struct Lists {
    lists: Vec<Vec<i64>>,
    numbers: HashMap<(i64, i64), i64>,
}

impl Lists {
    pub fn new() -> Self {
        Self { lists: vec![Vec::new()], numbers: HashMap::new() }
    }

    pub fn get(&self, list: i64) -> &[i64] {
        &self.lists[list as usize]
    }

    pub fn all(&self) -> &[Vec<i64>] {
        &self.lists
    }

    pub fn extended(&mut self, list: i64, item: i64) -> i64 {
        *self.numbers.entry((list, item)).or_insert_with(|| {
            self.lists.push([&self.lists[list as usize][..], &[item]].concat());
            self.lists.len() as i64 - 1
        })
    }
}
