//! Expected costs in a Markov chain whose transitions are given by a circuit, and not listed.
//!
//! Each wire carries an expected value: first that of the goal, then each unknown, then each gate.

use std::ops::Range;

use stabcheck_verdict::{Budget, ResourceLimit};

use super::accelerate::{self, Pace};
use super::number::TINY;
use super::prove::{self, Bellman};
use crate::base::parallel;
use crate::tuning::MOST_CIRCUIT_SWEEPS;
use crate::tuning::Tuning;

/// The wire that is always 0.
pub const GOAL: u32 = 0;

/// A weighted sum of two earlier wires.
#[derive(Clone, Copy)]
pub struct WeightedSum {
    pub inputs: [u32; 2],
    /// A position in [`Circuit::weights`].
    pub weights: u32,
}

pub struct Circuit {
    /// Of each unknown: the cost of its step, and the wire with the expected cost after that.
    pub steps: Vec<(f64, u32)>,
    pub gates: Vec<WeightedSum>,
    pub weights: Vec<[f64; 2]>,
    /// The most gates between an unknown and a step's wire.
    pub depth: usize,
}

impl Circuit {
    /// An interval for each unknown, where a step tosses at most so many coins. `None` if floats prove nothing.
    pub fn bounds(
        self,
        coins: usize,
        precision: f64,
        tuning: &Tuning,
        budget: &Budget,
    ) -> Result<Option<Vec<(f64, f64)>>, ResourceLimit> {
        let least = self.weights.iter().flatten().copied().fold(1.0, f64::min);
        if least.powi(coins as i32) < TINY {
            return Ok(None);
        }
        prove::bounds(&Layered::new(self, tuning.equations_per_batch), precision, budget)
    }
}

/// A circuit whose gates come layer by layer. A gate reads only the layers before its own, so the threads
/// can share a layer.
struct Layered {
    circuit: Circuit,
    /// The wires of each layer of gates.
    layers: Vec<Range<usize>>,
    gates_per_task: usize,
}

impl Layered {
    fn new(mut circuit: Circuit, gates_per_task: usize) -> Self {
        let inputs = 1 + circuit.steps.len();
        let mut layer_of = vec![0u32; inputs];
        let mut sizes = vec![inputs];
        for gate in &circuit.gates {
            let layer = 1 + layer_of[gate.inputs[0] as usize].max(layer_of[gate.inputs[1] as usize]);
            layer_of.push(layer);
            sizes.resize(sizes.len().max(layer as usize + 1), 0);
            sizes[layer as usize] += 1;
        }
        // Each layer starts out empty at its place, and grows as its wires get their new numbers.
        let starts = sizes.iter().scan(0, |start, size| Some(std::mem::replace(start, *start + size)));
        let mut layers: Vec<_> = starts.map(|start| start..start).collect();
        let mut renamed = layer_of;
        for wire in &mut renamed {
            let layer = &mut layers[*wire as usize];
            *wire = layer.end as u32;
            layer.end += 1;
        }
        let mut gates = circuit.gates.clone();
        for (gate, &wire) in circuit.gates.iter().zip(&renamed[inputs..]) {
            gates[wire as usize - inputs] =
                WeightedSum { inputs: gate.inputs.map(|input| renamed[input as usize]), ..*gate };
        }
        circuit.steps.iter_mut().for_each(|(_, wire)| *wire = renamed[*wire as usize]);
        Self { circuit: Circuit { gates, ..circuit }, layers: layers.split_off(1), gates_per_task }
    }

    fn step(&self, wires: &mut Vec<f64>, values: &mut [f64], bias: f64) {
        let Circuit { steps, gates, weights, .. } = &self.circuit;
        wires.resize(1 + steps.len() + gates.len(), 0.0);
        wires[1..=steps.len()].copy_from_slice(values);
        for layer in &self.layers {
            let (earlier, outputs) = wires[..layer.end].split_at_mut(layer.start);
            parallel::fill(outputs, self.gates_per_task, &|offset, part| {
                for (output, gate) in part.iter_mut().zip(&gates[layer.start + offset - 1 - steps.len()..]) {
                    let [a, b] = weights[gate.weights as usize];
                    *output = a * earlier[gate.inputs[0] as usize] + b * earlier[gate.inputs[1] as usize];
                }
            });
        }
        parallel::fill(values, self.gates_per_task, &|first, part| {
            for (value, &(cost, wire)) in part.iter_mut().zip(&steps[first..]) {
                *value = cost + bias + wires[wire as usize];
            }
        });
    }
}

impl Bellman for Layered {
    fn unknowns(&self) -> usize {
        self.circuit.steps.len()
    }

    fn roundings(&self) -> usize {
        // A path from a value to a result passes at most `depth` gates. Each has a rounded weight, a
        // product and a sum. Then come the cost and the bias.
        3 * self.circuit.depth + 2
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
            0..self.circuit.steps.len(),
            Pace { tolerance, sweeps: 1, max_iterations: MOST_CIRCUIT_SWEEPS },
            budget,
            sweep,
        )?;
        Ok(settled && values.iter().all(|value| value.is_finite()))
    }
}
