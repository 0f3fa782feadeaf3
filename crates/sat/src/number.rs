//! Integers in the order encoding: one literal for each value, which says "at least this".
//!
//! Comparisons, `min` and `max` are then a clause or two for each value, and the solver propagates
//! bounds through them. See Tamura, Taga, Kitagawa and Banbara, "Compiling Finite Linear CSP into SAT".

use std::collections::BTreeMap;
use std::rc::Rc;

use batsat::Lit;
use hashbrown::HashMap;
use stabcheck_verdict::ProofLimit;

use crate::circuit::Circuit;
use crate::meter::Limited;

/// The most values of one variable.
const MAX_VALUES: usize = 1 << 16;
/// The most combinations of values that one operation's operands may have.
const MAX_CASES: usize = 1 << 20;
/// The most pairs of values that are added to find a sum's values.
const MAX_ADDITIONS: usize = 1 << 24;
/// A sum's gates are made by one level of recursion for each part.
const MAX_PARTS: usize = 2048;

/// Its possible values, ascending, each with the literal for "at least this". The first is always true.
#[derive(Clone, Debug)]
pub struct OrderEncoded(Rc<[(i64, Lit)]>);

/// Neighbouring values that a function maps to one image, by their positions.
struct Stretch {
    image: i64,
    first: usize,
    last: usize,
}

impl OrderEncoded {
    /// Leaves out the values whose literal shows that they are never taken.
    fn new(circuit: &Circuit<'_>, mut thresholds: Vec<(i64, Lit)>) -> Self {
        thresholds.retain(|&(_, at_least)| at_least != circuit.constant(false));
        thresholds.dedup_by(|higher, lower| {
            if higher.1 == lower.1 {
                lower.0 = higher.0;
            }
            higher.1 == lower.1
        });
        Self(thresholds.into())
    }

    /// With the redundant clauses that each threshold implies the one below, which help the solver.
    fn ordered(circuit: &mut Circuit<'_>, thresholds: Vec<(i64, Lit)>) -> Self {
        let number = Self::new(circuit, thresholds);
        number.0.windows(2).skip(1).for_each(|pair| circuit.clause([!pair[1].1, pair[0].1]));
        number
    }

    pub fn constant(circuit: &Circuit<'_>, value: i64) -> Self {
        Self([(value, circuit.constant(true))].into())
    }

    pub fn boolean(circuit: &Circuit<'_>, holds: Lit) -> Self {
        Self::new(circuit, vec![(0, circuit.constant(true)), (1, holds)])
    }

    /// Any number from 0 to just below the size.
    pub fn variable(circuit: &mut Circuit<'_>, size: u64) -> Limited<Self> {
        if size > MAX_VALUES as u64 {
            return Err(ProofLimit::ValuesOfVariable.into());
        }
        let mut thresholds = vec![(0, circuit.constant(true))];
        thresholds.extend((1..size as i64).map(|value| (value, circuit.variable())));
        circuit.charge()?;
        Ok(Self::ordered(circuit, thresholds))
    }

    fn low(&self) -> i64 {
        self.0[0].0
    }

    fn high(&self) -> i64 {
        self.0[self.0.len() - 1].0
    }

    fn values(&self) -> impl Iterator<Item = i64> {
        self.0.iter().map(|&(value, _)| value)
    }

    pub fn at_least(&self, circuit: &Circuit<'_>, value: i64) -> Lit {
        self.at_position(circuit, self.0.partition_point(|&(other, _)| other < value))
    }

    fn at_position(&self, circuit: &Circuit<'_>, position: usize) -> Lit {
        self.0.get(position).map_or(circuit.constant(false), |&(_, at_least)| at_least)
    }

    /// Whether its value is one of those at these positions.
    fn among(&self, circuit: &mut Circuit<'_>, first: usize, last: usize) -> Lit {
        circuit.and([self.0[first].1, !self.at_position(circuit, last + 1)])
    }

    pub fn equals(&self, circuit: &mut Circuit<'_>, value: i64) -> Lit {
        match self.0.binary_search_by_key(&value, |&(other, _)| other) {
            Ok(position) => self.among(circuit, position, position),
            Err(_) => circuit.constant(false),
        }
    }

    /// Whether its value passes a test.
    pub fn is(&self, circuit: &mut Circuit<'_>, wanted: impl Fn(i64) -> bool) -> Lit {
        self.map(circuit, |value| wanted(value).into()).at_least(circuit, 1)
    }

    /// Its value in the last solution.
    pub fn value(&self, circuit: &Circuit<'_>) -> i64 {
        self.0[self.0.partition_point(|&(_, at_least)| circuit.holds(at_least)) - 1].0
    }

    /// Demands that this variable equals a number, or the nearest that it can, where a condition holds.
    pub fn equal_if(&self, circuit: &mut Circuit<'_>, condition: Lit, other: &Self) {
        for &(value, at_least) in &self.0[1..] {
            circuit.equal_if(condition, at_least, other.at_least(circuit, value));
        }
    }

    /// A function that only rises or only falls takes no gate.
    pub fn map(&self, circuit: &mut Circuit<'_>, f: impl Fn(i64) -> i64) -> Self {
        let mut stretches: Vec<Stretch> = Vec::new();
        for (position, image) in self.values().map(f).enumerate() {
            match stretches.last_mut() {
                Some(stretch) if stretch.image == image => stretch.last = position,
                _ => stretches.push(Stretch { image, first: position, last: position }),
            }
        }
        if stretches.is_sorted_by_key(|stretch| stretch.image) {
            return Self(stretches.iter().map(|stretch| (stretch.image, self.0[stretch.first].1)).collect());
        }
        if stretches.iter().rev().is_sorted_by_key(|stretch| stretch.image) {
            return Self(
                stretches
                    .iter()
                    .rev()
                    .map(|stretch| (stretch.image, !self.at_position(circuit, stretch.last + 1)))
                    .collect(),
            );
        }
        let cases = stretches
            .into_iter()
            .map(|stretch| (stretch.image, self.among(circuit, stretch.first, stretch.last)))
            .collect();
        Self::by_cases(circuit, cases)
    }

    /// Exactly one of the cases must hold.
    fn by_cases(circuit: &mut Circuit<'_>, cases: Vec<(i64, Lit)>) -> Self {
        let mut by_value: BTreeMap<i64, Vec<Lit>> = BTreeMap::new();
        cases.into_iter().for_each(|(value, case)| by_value.entry(value).or_default().push(case));
        let (least, _) = by_value.pop_first().expect("a number has a value");
        let mut thresholds = Vec::new();
        let mut higher = circuit.constant(false);
        for (value, cases) in by_value.into_iter().rev() {
            higher = circuit.or(cases.into_iter().chain([higher]));
            thresholds.push((value, higher));
        }
        thresholds.push((least, circuit.constant(true)));
        thresholds.reverse();
        Self::new(circuit, thresholds)
    }

    /// Any function of some numbers, by its table.
    pub fn tabulate(circuit: &mut Circuit<'_>, operands: &[Self], f: impl Fn(&[i64]) -> i64) -> Limited<Self> {
        let varying: Vec<_> = (0..operands.len()).filter(|&at| operands[at].0.len() > 1).collect();
        let lowest: Vec<_> = operands.iter().map(Self::low).collect();
        if let [only] = varying[..] {
            let image = |value| f(&[&lowest[..only], &[value], &lowest[only + 1..]].concat());
            return Ok(operands[only].map(circuit, image));
        }
        let rows = operands.iter().fold(1usize, |rows, operand| rows.saturating_mul(operand.0.len()));
        if rows > MAX_CASES {
            return Err(ProofLimit::CasesOfOperation.into());
        }
        let mut cases = Vec::with_capacity(rows);
        let mut values = lowest;
        for row in 0..rows {
            let mut rest = row;
            let mut conditions = Vec::new();
            for &at in &varying {
                let position = rest % operands[at].0.len();
                rest /= operands[at].0.len();
                values[at] = operands[at].0[position].0;
                conditions.push(operands[at].among(circuit, position, position));
            }
            cases.push((f(&values), circuit.and(conditions)));
            circuit.charge()?;
        }
        Ok(Self::by_cases(circuit, cases))
    }

    /// A number that is always one of two others, such as their `min`. `at_least` gives each of
    /// its thresholds from theirs.
    pub fn either(
        circuit: &mut Circuit<'_>,
        [a, b]: [&Self; 2],
        at_least: impl Fn(&mut Circuit<'_>, Lit, Lit) -> Lit,
    ) -> Self {
        let mut values: Vec<_> = a.values().chain(b.values()).collect();
        values.sort_unstable();
        values.dedup();
        let threshold = |value| (value, at_least(circuit, a.at_least(circuit, value), b.at_least(circuit, value)));
        let thresholds = values.into_iter().map(threshold).collect();
        Self::ordered(circuit, thresholds)
    }
}

/// A sum whose thresholds are made only when they are asked for, since a comparison needs just one.
pub struct Sum {
    /// Those with the widest range first, which settle a comparison soonest.
    parts: Vec<OrderEncoded>,
    /// The least and the greatest sum of the parts from each position on.
    rest: Vec<(i128, i128)>,
    known: HashMap<(usize, i128), Lit>,
}

impl Sum {
    pub fn new(mut parts: Vec<OrderEncoded>) -> Limited<Self> {
        if parts.len() > MAX_PARTS {
            return Err(ProofLimit::PartsOfSum.into());
        }
        parts.sort_by_key(|part| std::cmp::Reverse(part.high().abs_diff(part.low())));
        let mut rest = vec![(0, 0); parts.len() + 1];
        for (at, part) in parts.iter().enumerate().rev() {
            rest[at] = (rest[at + 1].0 + i128::from(part.low()), rest[at + 1].1 + i128::from(part.high()));
        }
        Ok(Self { parts, rest, known: HashMap::new() })
    }

    pub fn at_least(&mut self, circuit: &mut Circuit<'_>, bound: i128) -> Limited<Lit> {
        self.rest_at_least(circuit, 0, bound)
    }

    fn rest_at_least(&mut self, circuit: &mut Circuit<'_>, first: usize, bound: i128) -> Limited<Lit> {
        let (low, high) = self.rest[first];
        if bound <= low || bound > high {
            return Ok(circuit.constant(bound <= low));
        }
        let part = self.parts[first].clone();
        if first + 1 == self.parts.len() {
            return Ok(part.at_least(circuit, bound as i64));
        }
        if let Some(&known) = self.known.get(&(first, bound)) {
            return Ok(known);
        }
        // With a smaller value the rest cannot make up the bound, and a larger one than the first that needs no help
        // adds nothing.
        let (rest_low, rest_high) = self.rest[first + 1];
        let too_small = part.0.partition_point(|&(value, _)| i128::from(value) + rest_high < bound);
        let needing_help = part.0.partition_point(|&(value, _)| i128::from(value) + rest_low < bound);
        let mut pairs = Vec::new();
        for &(value, at_least) in &part.0[too_small..part.0.len().min(needing_help + 1)] {
            pairs.push((at_least, self.rest_at_least(circuit, first + 1, bound - i128::from(value))?));
        }
        let at_least = circuit.staircase(pairs);
        self.known.insert((first, bound), at_least);
        circuit.charge()?;
        Ok(at_least)
    }

    pub fn number(mut self, circuit: &mut Circuit<'_>) -> Limited<OrderEncoded> {
        let mut values = vec![0];
        for part in &self.parts {
            if values.len() * part.0.len() > MAX_ADDITIONS {
                return Err(ProofLimit::ValuesOfSum.into());
            }
            values = part.values().flat_map(|value| values.iter().map(move |sum| sum + value)).collect();
            values.sort_unstable();
            values.dedup();
        }
        let threshold = |value: i64| Ok((value, self.at_least(circuit, value.into())?));
        let thresholds = values.into_iter().map(threshold).collect::<Limited<_>>()?;
        Ok(OrderEncoded::ordered(circuit, thresholds))
    }
}
