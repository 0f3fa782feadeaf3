//! A question as a sequential circuit in Biere's binary AIGER format, so that a hardware model checker can be asked it.
//!
//! A latch is one threshold of a digit. Latches start at 0, so the first cycle loads a configuration from the inputs,
//! and one more latch remembers whether that was a start. The only output says that something bad happens.

use batsat::Lit;

use crate::circuit::Circuit;
use crate::gate::{Gate, variable};
use crate::machine::Machine;
use crate::meter::{Limited, Meter};
use crate::number::OrderEncoded;
use crate::question::Reachability;
use crate::system::System;

/// A literal as the format numbers it: twice its variable, plus one if it is negated.
type Wire = u32;

const FALSE: Wire = 0;
const TRUE: Wire = 1;

fn not(wire: Wire) -> Wire {
    wire ^ 1
}

/// The bytes of the file.
pub fn aiger(system: &System<'_>, question: Reachability<'_>, meter: &Meter<'_>) -> Limited<Vec<u8>> {
    let Machine { encoder, wishes, start, bad, .. } = Machine::new(system, question, meter)?;
    let sizes = system.ground.terms.sizes();
    let before = thresholds(&encoder.circuit, &encoder.digits[0], sizes);
    let after = thresholds(&encoder.circuit, &encoder.digits[1], sizes);
    let gates = encoder.circuit.into_gates();

    // The inputs are the wishes and the configuration to load. The latches are the thresholds and two flags.
    let inputs = wishes.len() + before.len();
    let latches = before.len() + 2;
    let mut graph = AndInverterGraph { variables: (inputs + latches) as u32, ands: Vec::new() };
    let input = |at: usize| 2 * (1 + at) as Wire;
    let latch = |at: usize| input(inputs + at);
    let is_loaded = latch(before.len());
    let is_running = latch(before.len() + 1);

    // The gates are copied twice: over the configuration to load, and over the latches.
    let mut loaded = vec![TRUE; gates.len()];
    let mut running = vec![TRUE; gates.len()];
    for (at, wish) in wishes.iter().enumerate() {
        running[variable(wish.input)] = input(at);
    }
    let mut lower = TRUE;
    for (at, threshold) in before.iter().enumerate() {
        lower = graph.and(input(wishes.len() + at), if threshold.is_lowest { TRUE } else { lower });
        loaded[variable(threshold.literal)] = lower;
        running[variable(threshold.literal)] = latch(at);
    }
    graph.copy(&gates[..=variable(start)], &mut loaded);
    graph.copy(&gates, &mut running);

    let mut next = Vec::new();
    for (old, new) in before.iter().zip(&after) {
        next.push(graph.select(is_loaded, wire(&running, new.literal), wire(&loaded, old.literal)));
    }
    next.push(TRUE);
    next.push(graph.select(is_loaded, is_running, wire(&loaded, start)));
    let output = graph.and(is_running, wire(&running, bad));
    Ok(graph.file(inputs, &next, output))
}

struct Threshold {
    literal: Lit,
    /// Whether it is the first of its digit.
    is_lowest: bool,
}

fn thresholds(circuit: &Circuit<'_>, digits: &[OrderEncoded], sizes: &[u64]) -> Vec<Threshold> {
    let mut thresholds = Vec::new();
    for (digit, &size) in digits.iter().zip(sizes) {
        for value in 1..size as i64 {
            thresholds.push(Threshold { literal: digit.at_least(circuit, value), is_lowest: value == 1 });
        }
    }
    thresholds
}

fn wire(wires: &[Wire], literal: Lit) -> Wire {
    if literal.sign() { wires[variable(literal)] } else { not(wires[variable(literal)]) }
}

struct AndInverterGraph {
    variables: u32,
    /// The output of each gate and its two operands, in descending order.
    ands: Vec<[Wire; 3]>,
}

impl AndInverterGraph {
    fn and(&mut self, a: Wire, b: Wire) -> Wire {
        match (a.min(b), a.max(b)) {
            (FALSE, _) => FALSE,
            (TRUE, other) => other,
            (low, high) => {
                self.variables += 1;
                self.ands.push([2 * self.variables, high, low]);
                2 * self.variables
            }
        }
    }

    fn or(&mut self, a: Wire, b: Wire) -> Wire {
        not(self.and(not(a), not(b)))
    }

    fn select(&mut self, condition: Wire, then: Wire, otherwise: Wire) -> Wire {
        let first = self.and(condition, then);
        let second = self.and(not(condition), otherwise);
        self.or(first, second)
    }

    /// Fills in the wire of each gate, given those of the other variables.
    fn copy(&mut self, gates: &[Option<Gate>], wires: &mut [Wire]) {
        for (output, gate) in gates.iter().enumerate() {
            let of = |literal: Lit| wire(wires, literal);
            wires[output] = match gate {
                None => continue,
                Some(Gate::And(parts)) => parts.iter().fold(TRUE, |all, &part| self.and(all, of(part))),
                Some(Gate::If([condition, then, otherwise])) => self.select(of(*condition), of(*then), of(*otherwise)),
                Some(Gate::Staircase(pairs)) => pairs.iter().fold(FALSE, |any, &(falling, rising)| {
                    let both = self.and(of(falling), of(rising));
                    self.or(any, both)
                }),
            };
        }
    }

    fn file(&self, inputs: usize, next: &[Wire], output: Wire) -> Vec<u8> {
        let mut text = format!("aig {} {inputs} {} 1 {}\n", self.variables, next.len(), self.ands.len());
        for wire in next.iter().chain([&output]) {
            text += &format!("{wire}\n");
        }
        let mut bytes = text.into_bytes();
        for &[output, high, low] in &self.ands {
            // Each difference is written seven bits at a time, and the eighth bit says that more follow.
            for mut difference in [output - high, high - low] {
                while difference >= 0x80 {
                    bytes.push(difference as u8 | 0x80);
                    difference >>= 7;
                }
                bytes.push(difference as u8);
            }
        }
        bytes
    }
}
