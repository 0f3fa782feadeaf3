//! One step as a function: from a configuration and the scheduler's wishes to the next configuration.
//!
//! A [`Path`](crate::Path) lets the solver guess a step, and adds clauses that make it a legal one. Here nothing is
//! demanded: a wish that cannot be granted does nothing. So each gate can be evaluated by itself, and a question about
//! a few digits involves only the gates that they depend on. The two encodings share no code for the step, which lets
//! one check the other.

use batsat::Lit;
use stabcheck_ground::{Choice, Outcome, Term};
use stabcheck_lang::Scheduler;

use crate::circuit::Circuit;
use crate::encoder::Encoder;
use crate::meter::{Limited, Meter};
use crate::number::OrderEncoded;
use crate::question::{Bad, Reachability};
use crate::system::{Selection, System};

/// An input of the circuit, by which the scheduler asks for one outcome of one choice.
#[derive(Clone, Copy)]
pub struct Wish {
    pub selection: Selection,
    pub input: Lit,
    /// Whether it is wished for and possible, and no earlier wish stands in its way.
    pub is_valid: Lit,
    /// Whether it is a part of the step. Only the synchronous scheduler refuses a valid wish.
    pub is_granted: Lit,
}

pub struct Machine<'a> {
    pub system: &'a System<'a>,
    /// It has the digits before and after the step.
    pub encoder: Encoder<'a>,
    pub wishes: Vec<Wish>,
    /// Whether a run may begin in the configuration.
    pub start: Lit,
    /// Whether the configuration or the step is bad.
    pub bad: Lit,
    /// For each slot, what may be written to it.
    writes: Vec<Vec<Write>>,
    /// For each channel, what its receiver may take.
    pops: Vec<Vec<Write>>,
}

/// A value, and whether the step writes it. At most one write to a slot happens.
#[derive(Clone, Copy)]
struct Write {
    value: Term,
    happens: Lit,
}

impl<'a> Machine<'a> {
    pub fn new(system: &'a System<'a>, question: Reachability<'_>, meter: &'a Meter<'a>) -> Limited<Self> {
        let mut encoder = Encoder::new(Circuit::new(meter)?, &system.ground);
        let before = encoder.any_configuration()?;
        encoder.digits.push(before);
        let start = encoder.all(0, question.from)?;
        let may_step = encoder.all(0, question.during)?;
        let wishes = wishes(system, &mut encoder, may_step)?;

        let slots = system.instance.slots.len();
        let mut writes = vec![Vec::new(); slots];
        let mut pops = vec![Vec::new(); slots];
        let no_choice = encoder.circuit.constant(false);
        let mut taken: Vec<_> = system.ground.nodes.iter().map(|node| vec![no_choice; node.choices.len()]).collect();
        for &Wish { selection, is_granted, .. } in &wishes {
            let choice = &mut taken[selection.node][selection.choice];
            *choice = encoder.circuit.or([*choice, is_granted]);
            for (slot, value) in system.writes(selection) {
                writes[slot].push(Write { value, happens: is_granted });
            }
            for &(slot, value) in &system.outcome(selection).pops {
                pops[slot].push(Write { value, happens: is_granted });
            }
        }
        encoder.taken.push(taken);
        for list in writes.iter_mut().chain(&mut pops) {
            merge_equal_values(&mut encoder.circuit, list);
        }

        let mut machine = Self { system, encoder, wishes, start, bad: no_choice, writes, pops };
        let after = (0..slots).map(|slot| machine.digit_after(slot)).collect::<Limited<_>>()?;
        machine.encoder.digits.push(after);
        machine.bad = machine.happens(question.bad)?;
        Ok(machine)
    }

    fn happens(&mut self, bad: Bad) -> Limited<Lit> {
        let holds = self.encoder.holds(0, bad.term())?;
        let circuit = &mut self.encoder.circuit;
        Ok(match bad {
            Bad::Configuration(_) => holds,
            Bad::Step(_) => {
                let has_step = circuit.or(self.wishes.iter().map(|wish| wish.is_granted));
                circuit.and([has_step, holds])
            }
        })
    }

    /// As in [`System::after`], a channel takes its sender's write, and then loses what its receiver took.
    fn digit_after(&mut self, slot: usize) -> Limited<OrderEncoded> {
        let old = self.encoder.digits[0][slot].clone();
        let size = self.system.ground.terms.sizes()[slot];
        let written = overwrite(&mut self.encoder, old, &self.writes[slot], size)?;
        if self.pops[slot].is_empty() {
            return Ok(written);
        }
        let queue = self.system.queue(slot);
        let nothing = OrderEncoded::constant(&self.encoder.circuit, 0);
        let taken = overwrite(&mut self.encoder, nothing, &self.pops[slot], queue.most_taken() + 1)?;
        OrderEncoded::tabulate(&mut self.encoder.circuit, &[written, taken], |values| {
            queue.without(values[0], values[1])
        })
    }

    /// Whether a digit has this value after the step. Where nothing writes it, the gates show plainly that this is
    /// whether it had the value before, which its thresholds would not.
    pub fn equals_after(&mut self, slot: usize, value: i64) -> Limited<Lit> {
        let encoder = &mut self.encoder;
        let is_last = value as u64 + 1 == self.system.ground.terms.sizes()[slot];
        if value == 0 || is_last || !self.pops[slot].is_empty() {
            return Ok(encoder.digits[1][slot].equals(&mut encoder.circuit, value));
        }
        let mut equals = encoder.digits[0][slot].equals(&mut encoder.circuit, value);
        for write in &self.writes[slot] {
            let is_written = encoder.number(0, write.value)?.equals(&mut encoder.circuit, value);
            equals = encoder.circuit.select(write.happens, is_written, equals);
        }
        Ok(equals)
    }

    /// Whether a predicate of these slots holds after the step. Where nothing writes them, the gates show plainly that
    /// this is whether it held before.
    pub fn holds_after(&mut self, predicate: Term, slots: &[usize]) -> Limited<Lit> {
        let before = self.encoder.holds(0, predicate)?;
        let after = self.encoder.holds(1, predicate)?;
        let writes = slots.iter().flat_map(|&slot| self.writes[slot].iter().chain(&self.pops[slot]));
        let is_touched = self.encoder.circuit.or(writes.map(|write| write.happens));
        Ok(self.encoder.circuit.select(is_touched, after, before))
    }
}

/// Of the wishes that the scheduler may not combine, only the first counts. So any legal step can be had by wishing
/// for just that, and a wish that is not made does not depend on the configuration.
fn wishes(system: &System<'_>, encoder: &mut Encoder<'_>, may_step: Lit) -> Limited<Vec<Wish>> {
    let mut wishes = Vec::new();
    // For each node so far, whether something is wished for it; and whether for any of them.
    let mut is_wanted = Vec::new();
    let mut some_is_wanted = encoder.circuit.constant(false);
    let mut is_served = Vec::new();
    for (index, node) in system.ground.nodes.iter().enumerate() {
        let mut is_blocked = match system.task.scheduler {
            Scheduler::Distributed | Scheduler::Synchronous => encoder.circuit.constant(false),
            Scheduler::Central => some_is_wanted,
            Scheduler::LocallyCentral => {
                let neighbors = (0..index).filter(|&other| system.are_adjacent(index, other));
                encoder.circuit.or(neighbors.map(|other| is_wanted[other]))
            }
        };
        let first = wishes.len();
        for (choice, Choice { guard, outcomes, .. }) in node.choices.iter().enumerate() {
            let guard = encoder.holds(0, *guard)?;
            for (outcome, Outcome { possible, .. }) in outcomes.iter().enumerate() {
                let possible = encoder.holds(0, *possible)?;
                let input = encoder.circuit.variable();
                let is_valid = encoder.circuit.and([input, !is_blocked, may_step, guard, possible]);
                is_blocked = encoder.circuit.or([is_blocked, input]);
                let selection = Selection { node: index, choice, outcome };
                wishes.push(Wish { selection, input, is_valid, is_granted: is_valid });
            }
        }
        is_wanted.push(encoder.circuit.or(wishes[first..].iter().map(|wish| wish.input)));
        some_is_wanted = encoder.circuit.or([some_is_wanted, is_wanted[index]]);
        if system.task.scheduler == Scheduler::Synchronous {
            let enabled = encoder.holds(0, node.enabled)?;
            is_served.push(encoder.circuit.or(wishes[first..].iter().map(|wish| wish.is_valid).chain([!enabled])));
        }
    }
    let all_are_served = encoder.circuit.and(is_served);
    for wish in &mut wishes {
        wish.is_granted = encoder.circuit.and([wish.is_valid, all_are_served]);
    }
    Ok(wishes)
}

fn merge_equal_values(circuit: &mut Circuit<'_>, writes: &mut Vec<Write>) {
    writes.sort_by_key(|write| write.value);
    let mut merged = Vec::new();
    for equal in writes.chunk_by(|a, b| a.value == b.value) {
        merged.push(Write { value: equal[0].value, happens: circuit.or(equal.iter().map(|write| write.happens)) });
    }
    *writes = merged;
}

/// The value of the write that happens, or the nearest below the size; otherwise the old one.
fn overwrite(encoder: &mut Encoder<'_>, old: OrderEncoded, writes: &[Write], size: u64) -> Limited<OrderEncoded> {
    let mut new = old;
    for write in writes {
        let value = encoder.number(0, write.value)?;
        let circuit = &mut encoder.circuit;
        let value = value.map(circuit, |value| value.clamp(0, size as i64 - 1));
        new = OrderEncoded::either(circuit, [&value, &new], |circuit, a, b| circuit.select(write.happens, a, b));
        circuit.charge()?;
    }
    Ok(new)
}
