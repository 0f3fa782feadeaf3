//! The question whether a slice has a step of some kind.

use std::ops::ControlFlow;

use stabcheck_sat::meter::{Limited, Meter};

use super::batched_meter::BatchedMeter;
use super::flat_diagram::FlatDiagram;
use super::numbering::Numbering;
use super::steps::{Alternatives, Idling, Marks, Move, Slice, each_step, marks_of};

const NANOSECONDS_FOR_A_DIGIT: usize = 6;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Monitor {
    /// Its inputs are the digits before a step, those after it, and then each of the marks as 0 or 1.
    pub forbidden: FlatDiagram,
    pub marks: usize,
    /// Whether to pass over the steps that may lead to no state of the slice.
    pub only_staying: bool,
}

/// The digits on both sides of a forbidden step.
#[derive(Clone, Debug)]
pub struct Breach {
    pub before: Vec<u32>,
    pub after: Vec<u32>,
}

impl Monitor {
    pub fn answer(&self, slice: &Slice, meter: &Meter<'_>) -> Limited<Option<Breach>> {
        let numbering = slice.begin(meter)?;
        let mut options_of = Vec::new();
        for (node, mover) in slice.movers.iter().enumerate() {
            let options =
                mover.offers.iter().map(|menus| Alternatives::new(slice, node, menus, |made| made.marks == 0));
            options_of.push(Vec::from_iter(options));
        }
        let inputs = vec![0; 2 * slice.sizes.len() + self.marks];
        let mut inspector =
            Inspector { monitor: self, slice, numbering: &numbering, inputs, work: BatchedMeter::new(meter) };
        let mut options = Vec::new();
        let mut chosen = Vec::new();
        let flow = numbering.each(|digits| {
            inspector.work.add(NANOSECONDS_FOR_A_DIGIT * (digits.len() + slice.movers.len())).map_break(Err)?;
            options.clear();
            for (mover, options_by_offer) in slice.movers.iter().zip(&options_of) {
                options.push(&options_by_offer[mover.offer_at.at(digits) as usize]);
            }
            if Idling::of_all(&options).is_some() {
                inspector.look_at(digits, &[])?;
            }
            each_step(&options, &mut chosen, &mut |moves| inspector.look_at(digits, moves))
        });
        inspector.work.report()?;
        flow.break_value().transpose()
    }
}

struct Inspector<'a> {
    monitor: &'a Monitor,
    slice: &'a Slice,
    numbering: &'a Numbering<'a>,
    inputs: Vec<u32>,
    work: BatchedMeter<'a>,
}

impl Inspector<'_> {
    fn look_at(&mut self, before: &[u32], moves: &[&Move]) -> ControlFlow<Limited<Breach>> {
        let digits = before.len();
        let marks: Marks = marks_of(moves);
        self.inputs[..digits].copy_from_slice(before);
        for (mark, input) in self.inputs[2 * digits..].iter_mut().enumerate() {
            *input = (marks >> mark & 1) as u32;
        }
        let mut breach = None;
        let mut leaves = false;
        let flow = self.slice.each_outcome(moves, &mut before.to_vec(), &mut |after| {
            self.inputs[digits..2 * digits].copy_from_slice(after);
            if breach.is_none() && self.monitor.forbidden.at(&self.inputs) != 0 {
                breach = Some(Breach { before: before.to_vec(), after: after.to_vec() });
            }
            leaves |= self.monitor.only_staying && self.numbering.number(after).is_none();
            self.work.add(NANOSECONDS_FOR_A_DIGIT * self.inputs.len().max(1))
        });
        flow.map_break(Err)?;
        match breach {
            Some(breach) if !leaves => ControlFlow::Break(Ok(breach)),
            _ => ControlFlow::Continue(()),
        }
    }
}
