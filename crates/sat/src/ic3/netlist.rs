//! A finished [`Machine`], laid out for walking: each variable with its operands and its clauses.

use batsat::Lit;

use crate::gate::{position, positive, truth, variable};
use crate::machine::{Machine, Wish};

pub struct Netlist {
    /// For each variable, the clauses of its gate with the output first. An input or a threshold has none.
    pub clauses: PackedLists<Box<[Lit]>>,
    /// For each variable, those that must have values for it to have one. The thresholds of a digit need each other.
    pub operands: PackedLists<u32>,
    /// For each literal, those that clauses of two literals make true with it.
    pub implied: PackedLists<Lit>,
    /// For each slot, its thresholds before the step, ascending.
    pub before: Vec<Vec<Lit>>,
    pub after: Vec<Vec<Lit>>,
    pub wishes: Vec<Wish>,
    pub start: Lit,
    pub bad: Lit,
}

impl Netlist {
    pub fn new(machine: Machine<'_>) -> Self {
        let Machine { system, encoder, wishes, start, bad, .. } = machine;
        let thresholds = |time: usize| {
            let mut all = Vec::new();
            for (digit, &size) in encoder.digits[time].iter().zip(system.ground.terms.sizes()) {
                all.push(Vec::from_iter((1..size as i64).map(|value| digit.at_least(&encoder.circuit, value))));
            }
            all
        };
        let before = thresholds(0);
        let after = thresholds(1);
        let gates = encoder.circuit.into_gates();

        let mut sibling = vec![None; gates.len()];
        for digit in &before {
            for (&threshold, &next) in digit.iter().zip(digit.iter().cycle().skip(1)) {
                sibling[variable(threshold)] = Some(next);
            }
        }
        let mut clauses = PackedLists::new();
        let mut operands = PackedLists::new();
        for (output, gate) in gates.iter().enumerate() {
            let mut own = Vec::new();
            let mut needed = Vec::from_iter(sibling[output]);
            if let Some(gate) = gate {
                gate.clauses(positive(output), |clause| own.extend(simplified(clause).map(Vec::into_boxed_slice)));
                needed = gate.operands();
            }
            clauses.push(own);
            operands.push(needed.into_iter().map(|operand| variable(operand) as u32));
        }
        let implied = implications(&clauses, &before, gates.len());
        Self { clauses, operands, implied, before, after, wishes, start, bad }
    }

    pub fn variables(&self) -> usize {
        self.operands.ends.len() - 1
    }

    /// About what it takes, and so what a solver takes for its copy of the clauses.
    pub fn bytes(&self) -> usize {
        const BYTES_FOR_A_CLAUSE: usize = 96;
        const BYTES_FOR_A_VARIABLE: usize = 160;
        self.clauses.items.len() * BYTES_FOR_A_CLAUSE + self.variables() * BYTES_FOR_A_VARIABLE
    }
}

/// Each threshold of a digit implies the one below it.
fn implications(clauses: &PackedLists<Box<[Lit]>>, digits: &[Vec<Lit>], variables: usize) -> PackedLists<Lit> {
    let of_digits = digits.iter().flat_map(|digit| digit.windows(2)).map(|pair| [pair[0], !pair[1]]);
    let of_gates = clauses.items.iter().filter_map(|clause| <[Lit; 2]>::try_from(&clause[..]).ok());
    let mut implied = vec![Vec::new(); 2 * variables];
    for [a, b] in of_digits.chain(of_gates) {
        implied[position(!a)].push(b);
        implied[position(!b)].push(a);
    }
    let mut lists = PackedLists::new();
    implied.into_iter().for_each(|list| lists.push(list));
    lists
}

/// The clause with no constant and no literal twice, in descending order; `None` if it always holds.
pub fn simplified(clause: &[Lit]) -> Option<Vec<Lit>> {
    let mut literals: Vec<_> = clause.iter().copied().filter(|&literal| literal != !truth()).collect();
    literals.sort_unstable_by(|a, b| b.cmp(a));
    literals.dedup();
    let always_holds = literals.contains(&truth()) || literals.windows(2).any(|pair| pair[0] == !pair[1]);
    (!always_holds).then_some(literals)
}

/// Many lists in one allocation.
pub struct PackedLists<T> {
    items: Vec<T>,
    ends: Vec<u32>,
}

impl<T> PackedLists<T> {
    fn new() -> Self {
        Self { items: Vec::new(), ends: vec![0] }
    }

    fn push(&mut self, list: impl IntoIterator<Item = T>) {
        self.items.extend(list);
        self.ends.push(self.items.len() as u32);
    }
}

impl<T> std::ops::Index<usize> for PackedLists<T> {
    type Output = [T];

    #[inline]
    fn index(&self, list: usize) -> &[T] {
        &self.items[self.ends[list] as usize..self.ends[list + 1] as usize]
    }
}
