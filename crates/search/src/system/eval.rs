//! Evaluates terms on many states at once, one operation at a time.

use std::collections::BTreeMap;
use std::ops::BitAnd;
use std::sync::Arc;

use stabcheck_ground::{Binary, Bounds, Extended, Op, Term};

use super::distances::Distances;
use super::moves::{Membership, System};

/// How many states to evaluate at once: enough to hide the dispatch, few enough to stay in cache.
const MAX_LANES: usize = 256;
/// The most values that an evaluator holds, unless one state needs more.
const MAX_VALUES: usize = 1 << 20;

/// Where an [`Evaluator`] gets what it cannot compute.
pub trait Inputs {
    /// Fills in a digit, a `next` or a `moved` for each state.
    fn fill(&mut self, op: &Op, column: &mut [i64]);

    fn quantity(&self, _index: usize, _lane: usize) -> (Extended, Extended) {
        unreachable!("terms with quantities are evaluated only where those are known")
    }
}

/// A function that fills in a digit's column.
pub struct Digits<F>(pub F);

impl<F: FnMut(usize, &mut [i64])> Inputs for Digits<F> {
    fn fill(&mut self, op: &Op, column: &mut [i64]) {
        let Op::Digit(digit) = op else { unreachable!("terms of steps are evaluated only on steps") };
        self.0(*digit, column);
    }
}

struct Tape {
    ops: Vec<Op>,
    bounds: Vec<Bounds>,
    /// By a term's index, its position in `ops`, and for a root its position in `roots`.
    position: Vec<u32>,
    output: Vec<u32>,
    /// As positions in `ops`.
    roots: Vec<u32>,
    faults: Arc<Distances>,
    stable: BTreeMap<usize, Membership>,
    digits: usize,
}

/// A column for each operation, of the narrowest integers that hold all their values. The narrower they
/// are, the more of them one instruction takes.
#[derive(Clone)]
enum Columns {
    Short(Vec<i16>),
    Medium(Vec<i32>),
    Long(Vec<i64>),
}

#[derive(Clone)]
pub struct Evaluator {
    program: Arc<Tape>,
    columns: Columns,
    /// A column for each root, and one for an input on its way in.
    outputs: Vec<i64>,
    lanes: usize,
    /// Set once a quantity's interval was too wide to decide a comparison.
    pub imprecise: bool,
}

impl Evaluator {
    pub fn new(system: &System, roots: &[Term]) -> Self {
        let terms = &system.terms;
        let order = terms.below(roots, |term| !matches!(terms.op(term), Op::Next(_)));
        let mut position = vec![u32::MAX; order.last().map_or(0, |last| last.index() + 1)];
        let mut output = position.clone();
        let mut distinct = Vec::new();
        for (index, term) in order.iter().enumerate() {
            position[term.index()] = index as u32;
        }
        for root in roots {
            if output[root.index()] == u32::MAX {
                output[root.index()] = distinct.len() as u32;
                distinct.push(position[root.index()]);
            }
        }
        let bounds: Vec<_> = order.iter().map(|&term| terms.bounds(term)).collect();
        // With room for a remainder's operand to be shifted.
        let reach = bounds.iter().map(|bounds| bounds.low.unsigned_abs().max(bounds.high.unsigned_abs())).max();
        let columns = match reach.unwrap_or(0) {
            ..0x2000 => Columns::Short(Vec::new()),
            0x2000..0x2000_0000 => Columns::Medium(Vec::new()),
            _ => Columns::Long(Vec::new()),
        };
        let ops = order.into_iter().map(|term| terms.op(term).clone()).collect();
        let faults = system.faults.clone();
        let stable = system.stable.clone();
        let digits = system.sizes().len();
        let program = Tape { ops, bounds, position, output, roots: distinct, faults, stable, digits };
        Self { program: Arc::new(program), columns, outputs: Vec::new(), lanes: 0, imprecise: false }
    }

    /// The most states to run on at once.
    pub fn max_lanes(&self) -> usize {
        (MAX_VALUES / self.program.ops.len().max(1)).clamp(1, MAX_LANES)
    }

    /// A root's values in the last run.
    #[inline]
    pub fn column(&self, root: Term) -> &[i64] {
        &self.outputs[self.program.output[root.index()] as usize * self.lanes..][..self.lanes]
    }

    #[inline]
    pub fn value(&self, root: Term, lane: usize) -> i64 {
        self.outputs[self.program.output[root.index()] as usize * self.lanes + lane]
    }

    /// Runs on one state.
    pub fn run_on(&mut self, digit: impl Fn(usize) -> u64) {
        self.run(1, &mut Digits(|index, column: &mut [i64]| column[0] = digit(index) as i64));
    }

    pub fn run(&mut self, lanes: usize, inputs: &mut dyn Inputs) {
        self.lanes = lanes;
        let Self { program, outputs, .. } = self;
        outputs.resize(outputs.len().max((program.roots.len() + 1) * lanes), 0);
        self.imprecise |= match &mut self.columns {
            // Knowing that there is one lane spares setting up each loop.
            Columns::Short(columns) if lanes == 1 => program.run(columns, outputs, 1, inputs),
            Columns::Short(columns) => program.run(columns, outputs, lanes, inputs),
            Columns::Medium(columns) => program.run(columns, outputs, lanes, inputs),
            Columns::Long(columns) => program.run(columns, outputs, lanes, inputs),
        };
    }
}

trait Lane: Copy + Default + Ord + From<bool> + Into<i64> + BitAnd<Output = Self> {
    /// Its low bits.
    fn of(value: i64) -> Self;
    /// Wraps around, which leaves a total that fits as it should be.
    fn plus(self, other: Self, times: Self) -> Self;
}

macro_rules! lanes {
    ($($integer:ty),*) => {$(
        impl Lane for $integer {
            #[inline(always)]
            fn of(value: i64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn plus(self, other: Self, times: Self) -> Self {
                self.wrapping_add(other.wrapping_mul(times))
            }
        }
    )*};
}
lanes!(i16, i32, i64);

impl Tape {
    /// Says whether a quantity's interval was too wide to decide a comparison.
    #[inline(always)]
    fn run<T: Lane>(&self, columns: &mut Vec<T>, outputs: &mut [i64], lanes: usize, inputs: &mut dyn Inputs) -> bool {
        let zero = T::default();
        let mut imprecise = false;
        columns.resize(columns.len().max(self.ops.len() * lanes), zero);
        for (index, op) in self.ops.iter().enumerate() {
            let (done, rest) = columns.split_at_mut(index * lanes);
            let of = |term: Term| &done[self.position[term.index()] as usize * lanes..][..lanes];
            let out = &mut rest[..lanes];
            match op {
                Op::Digit(_) | Op::Next(_) | Op::Moved(..) => {
                    inputs.fill(op, &mut outputs[..lanes]);
                    out.iter_mut().zip(&*outputs).for_each(|(out, &value)| *out = T::of(value));
                }
                Op::Constant(value) => out.fill(T::of(*value)),
                Op::Sum(constant, parts) => {
                    out.fill(T::of(*constant));
                    parts.iter().for_each(|&(part, factor)| update(out, of(part), |sum, a| sum.plus(a, T::of(factor))));
                }
                Op::And(parts) => {
                    out.fill(true.into());
                    parts.iter().for_each(|&part| update(out, of(part), |all, a| all & a));
                }
                Op::Not(a) => update(out, of(*a), |_, a| (a == zero).into()),
                Op::Binary(binary, a, b) => {
                    let bounds = [a, b].map(|term| self.bounds[self.position[term.index()] as usize]);
                    apply(*binary, out, of(*a), of(*b), bounds);
                }
                Op::Overflows(binary, a, b) => {
                    zip(out, of(*a), of(*b), |a, b| binary.checked(a.into(), b.into()).is_none().into())
                }
                Op::If(condition, a, b) => {
                    for (((out, &condition), &a), &b) in out.iter_mut().zip(of(*condition)).zip(of(*a)).zip(of(*b)) {
                        *out = if condition != zero { a } else { b };
                    }
                }
                Op::Table(at, table) => {
                    update(out, of(*at), |_, at| T::of(table[(at.into().max(0) as usize).min(table.len() - 1)]))
                }
                Op::Faults(at) => update(out, of(*at), |_, at| T::of(self.faults.at(at.into()).into())),
                Op::Stable(index) => {
                    look_up(&self.stable[index], self.digits, inputs, &mut outputs[..lanes]);
                    out.iter_mut().zip(&*outputs).for_each(|(out, &value)| *out = T::of(value));
                }
                Op::Test(test) => {
                    for (lane, out) in out.iter_mut().enumerate() {
                        let answer = test.decide(&|term| of(term)[lane].into(), &|index| inputs.quantity(index, lane));
                        imprecise |= answer.is_none();
                        *out = answer.unwrap_or(false).into();
                    }
                }
            }
        }
        for (place, &root) in self.roots.iter().enumerate() {
            let column = &columns[root as usize * lanes..][..lanes];
            outputs[place * lanes..].iter_mut().zip(column).for_each(|(out, &value)| *out = value.into());
        }
        imprecise
    }
}

/// Whether each state is in a set, which takes all its digits.
fn look_up(contains: &Membership, digits: usize, inputs: &mut dyn Inputs, out: &mut [i64]) {
    let mut states = vec![0; digits * out.len()];
    for digit in 0..digits {
        inputs.fill(&Op::Digit(digit), out);
        out.iter().enumerate().for_each(|(lane, &value)| states[lane * digits + digit] = value as u64);
    }
    out.iter_mut().enumerate().for_each(|(lane, out)| *out = contains(&states[lane * digits..][..digits]).into());
}

#[inline(always)]
fn update<T: Lane>(out: &mut [T], a: &[T], f: impl Fn(T, T) -> T) {
    out.iter_mut().zip(a).for_each(|(out, &a)| *out = f(*out, a));
}

#[inline(always)]
fn zip<T: Lane>(out: &mut [T], a: &[T], b: &[T], f: impl Fn(T, T) -> T) {
    out.iter_mut().zip(a).zip(b).for_each(|((out, &a), &b)| *out = f(a, b));
}

/// The common operations get loops of their own.
#[inline(always)]
fn apply<T: Lane>(binary: Binary, out: &mut [T], a: &[T], b: &[T], [left, right]: [Bounds; 2]) {
    match (binary, right.single()) {
        (Binary::Equal, _) => zip(out, a, b, |a, b| (a == b).into()),
        (Binary::Less, _) => zip(out, a, b, |a, b| (a < b).into()),
        (Binary::Min, _) => zip(out, a, b, T::min),
        (Binary::Max, _) => zip(out, a, b, T::max),
        (Binary::Mod, Some(modulus @ 1..0x2000_0000)) if left.low > -0x2000_0000 && left.high < 0x2000_0000 => {
            // Long division in binary, since processors cannot divide many numbers at once.
            let shift = left.low.div_euclid(modulus) * modulus;
            update(out, a, |_, a| a.plus(T::of(shift), T::of(-1)));
            for bit in (0..((left.high - shift) / modulus).checked_ilog2().map_or(0, |top| top + 1)).rev() {
                let multiple = T::of(modulus << bit);
                out.iter_mut().for_each(|rest| {
                    *rest = rest.plus(if *rest < multiple { T::default() } else { multiple }, T::of(-1))
                });
            }
        }
        _ => zip(out, a, b, |a, b| T::of(binary.apply(a.into(), b.into()))),
    }
}
