//! Expected costs in a Markov chain whose transitions are given by a circuit, and not listed.
//!
//! Each wire carries an expected value: first that of the goal, then each unknown, then each gate.

use stabcheck_verdict::{Budget, ResourceLimit};

use super::accelerate::{self, Pace};
use super::number::TINY;
use super::prove::{self, Bellman};

/// The wire that is always 0.
pub const GOAL: u32 = 0;
/// Sweeps before the circuit is given up for the general method, which can eliminate states.
const MAX_ITERATIONS: usize = 5000;

/// A weighted sum of two earlier wires.
#[derive(Clone, Copy)]
pub struct Gate {
    pub inputs: [u32; 2],
    /// A position in [`Circuit::weights`].
    pub weights: u32,
}

pub struct Circuit {
    /// Of each unknown: the cost of its step, and the wire with the expected cost after that.
    pub steps: Vec<(f64, u32)>,
    pub gates: Vec<Gate>,
    pub weights: Vec<[f64; 2]>,
    /// The most gates between an unknown and a step's wire.
    pub depth: usize,
}

impl Circuit {
    /// An interval for each unknown, where a step tosses at most so many coins. `None` if floats prove nothing.
    pub fn bounds(
        &self,
        coins: usize,
        precision: f64,
        budget: &Budget,
    ) -> Result<Option<Vec<(f64, f64)>>, ResourceLimit> {
        let least = self.weights.iter().flatten().copied().fold(1.0, f64::min);
        if least.powi(coins as i32) < TINY { Ok(None) } else { prove::bounds(self, precision, budget) }
    }

    fn step(&self, wires: &mut Vec<f64>, values: &mut [f64], bias: f64) {
        wires.resize(1 + values.len() + self.gates.len(), 0.0);
        wires[1..=values.len()].copy_from_slice(values);
        for (wire, gate) in (1 + values.len()..).zip(&self.gates) {
            let [a, b] = self.weights[gate.weights as usize];
            wires[wire] = a * wires[gate.inputs[0] as usize] + b * wires[gate.inputs[1] as usize];
        }
        values
            .iter_mut()
            .zip(&self.steps)
            .for_each(|(value, &(cost, wire))| *value = cost + bias + wires[wire as usize]);
    }
}

impl Bellman for Circuit {
    fn unknowns(&self) -> usize {
        self.steps.len()
    }

    fn roundings(&self) -> usize {
        // A path from a value to a result passes at most `depth` gates. Each has a rounded weight, a
        // product and a sum. Then come the cost and the bias.
        3 * self.depth + 2
    }

    fn apply(&self, values: &[f64]) -> Vec<f64> {
        let mut applied = values.to_vec();
        self.step(&mut Vec::new(), &mut applied, 0.0);
        applied
    }

    fn solve(&self, values: &mut [f64], bias: f64, tolerance: f64, budget: &Budget) -> Result<bool, ResourceLimit> {
        let mut wires = Vec::new();
        let sweep = |values: &mut [f64]| self.step(&mut wires, values, bias);
        let settled = accelerate::iterate(
            values,
            0..self.steps.len(),
            Pace { tolerance, sweeps: 1, max_iterations: MAX_ITERATIONS },
            budget,
            sweep,
        )?;
        Ok(settled && values.iter().all(|value| value.is_finite()))
    }
}
