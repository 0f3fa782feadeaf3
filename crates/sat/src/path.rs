//! A run of unknown configurations and steps, for the solver to fill in.
//!
//! The run may stop early: from some step on no node moves, and the configuration stays the same.
//! So every configuration can begin it, and a run of k steps stands for all shorter ones too.

use batsat::Lit;
use stabcheck_ground::Term;
use stabcheck_lang::Scheduler;

use crate::circuit::Circuit;
use crate::encoder::Encoder;
use crate::meter::{Limited, Meter};
use crate::number::OrderEncoded;
use crate::system::{Selection, System, Trace};

pub struct Path<'a> {
    system: &'a System<'a>,
    pub encoder: Encoder<'a>,
    /// For each step, whether any node moves in it.
    pub steps: Vec<Lit>,
    /// For each step, whether it has each outcome of each choice.
    selections: Vec<Vec<(Lit, Selection)>>,
}

impl<'a> Path<'a> {
    /// One configuration, which may be any.
    pub fn new(system: &'a System<'a>, meter: &'a Meter<'a>) -> Limited<Self> {
        let mut path = Self {
            system,
            encoder: Encoder::new(Circuit::new(meter)?, &system.ground),
            steps: Vec::new(),
            selections: Vec::new(),
        };
        let first = path.any_configuration()?;
        path.encoder.digits.push(first);
        Ok(path)
    }

    pub fn circuit(&mut self) -> &mut Circuit<'a> {
        &mut self.encoder.circuit
    }

    pub fn any_configuration(&mut self) -> Limited<Vec<OrderEncoded>> {
        self.encoder.any_configuration()
    }

    /// For each predicate, whether it holds after this many steps.
    pub fn each(&mut self, time: usize, predicates: &[Term]) -> Limited<Vec<Lit>> {
        predicates.iter().map(|&predicate| self.encoder.holds(time, predicate)).collect()
    }

    /// Whether all the predicates hold after this many steps.
    pub fn all(&mut self, time: usize, predicates: &[Term]) -> Limited<Lit> {
        self.encoder.all(time, predicates)
    }

    /// Whether some node moves in the step from this time. Adds the steps up to it.
    pub fn step(&mut self, time: usize) -> Limited<Lit> {
        while self.steps.len() <= time {
            self.extend()?;
        }
        Ok(self.steps[time])
    }

    fn extend(&mut self) -> Limited<()> {
        let time = self.steps.len();
        let mut selections = Vec::new();
        let nodes = 0..self.system.ground.nodes.len();
        let taken = nodes.map(|node| self.choices(time, node, &mut selections)).collect::<Limited<_>>()?;
        self.encoder.taken.push(taken);
        let any = self.schedule(time)?;
        if let Some(&earlier) = self.steps.last() {
            self.circuit().clause([!any, earlier]);
        }
        let after = self.after(time, &selections)?;
        self.encoder.digits.push(after);
        self.steps.push(any);
        self.selections.push(selections);
        Ok(())
    }

    /// A node takes at most one choice whose guard holds, and then one outcome that is possible.
    fn choices(&mut self, time: usize, node: usize, selections: &mut Vec<(Lit, Selection)>) -> Limited<Vec<Lit>> {
        let mut choices = Vec::new();
        for (index, choice) in self.system.ground.nodes[node].choices.iter().enumerate() {
            let guard = self.encoder.holds(time, choice.guard)?;
            let mut outcomes = Vec::new();
            for (position, outcome) in choice.outcomes.iter().enumerate() {
                let possible = self.encoder.holds(time, outcome.possible)?;
                let selected = self.circuit().variable();
                self.circuit().clause([!selected, possible]);
                selections.push((selected, Selection { node, choice: index, outcome: position }));
                outcomes.push(selected);
            }
            let circuit = self.circuit();
            circuit.at_most_one(&outcomes);
            let taken = circuit.or(outcomes);
            circuit.clause([!taken, guard]);
            choices.push(taken);
        }
        self.circuit().at_most_one(&choices);
        Ok(choices)
    }

    fn schedule(&mut self, time: usize) -> Limited<Lit> {
        let System { ground, instance, task, .. } = self.system;
        let moved: Vec<_> = (0..ground.nodes.len()).map(|node| self.encoder.moved(time, node, |_| true)).collect();
        let any = self.circuit().or(moved.iter().copied());
        match task.scheduler {
            Scheduler::Distributed => {}
            Scheduler::Central => self.circuit().at_most_one(&moved),
            Scheduler::LocallyCentral => {
                instance.edges.iter().for_each(|&(p, q)| self.circuit().clause([!moved[p], !moved[q]]));
            }
            Scheduler::Synchronous => {
                for (node, &moved) in ground.nodes.iter().zip(&moved) {
                    let enabled = self.encoder.holds(time, node.enabled)?;
                    self.circuit().clause([!any, !enabled, moved]);
                }
            }
        }
        Ok(any)
    }

    /// The digits after a step. As in [`System::after`], a channel takes its sender's write, and
    /// then loses the messages that its receiver took.
    fn after(&mut self, time: usize, selections: &[(Lit, Selection)]) -> Limited<Vec<OrderEncoded>> {
        let sizes = self.system.ground.terms.sizes();
        let mut writes = vec![Vec::new(); sizes.len()];
        let mut pops = vec![Vec::new(); sizes.len()];
        for &(selected, selection) in selections {
            self.system.writes(selection).for_each(|(slot, value)| writes[slot].push((selected, value)));
            self.system.outcome(selection).pops.iter().for_each(|&(slot, count)| pops[slot].push((selected, count)));
        }
        let mut after = Vec::new();
        for (slot, &size) in sizes.iter().enumerate() {
            let old = self.encoder.digits[time][slot].clone();
            let mut new = self.first_of(time, &writes[slot], old, size)?;
            if !pops[slot].is_empty() {
                let queue = self.system.queue(slot);
                let none = OrderEncoded::constant(self.circuit(), 0);
                let count = self.first_of(time, &pops[slot], none, queue.most_taken() + 1)?;
                new = OrderEncoded::tabulate(self.circuit(), &[new, count], |values| {
                    queue.without(values[0], values[1])
                })?;
            }
            after.push(new);
        }
        Ok(after)
    }

    /// The value of the case that holds, of which there is at most one; otherwise the default.
    fn first_of(
        &mut self,
        time: usize,
        cases: &[(Lit, Term)],
        default: OrderEncoded,
        size: u64,
    ) -> Limited<OrderEncoded> {
        if cases.is_empty() {
            return Ok(default);
        }
        let result = OrderEncoded::variable(self.circuit(), size)?;
        for &(condition, value) in cases {
            let value = self.encoder.number(time, value)?;
            result.equal_if(self.circuit(), condition, &value);
        }
        let some = self.circuit().or(cases.iter().map(|&(condition, _)| condition));
        result.equal_if(self.circuit(), !some, &default);
        Ok(result)
    }

    /// The digits after this many steps, in the last solution.
    pub fn digits(&self, time: usize) -> Vec<u64> {
        self.encoder.digits[time].iter().map(|digit| digit.value(&self.encoder.circuit) as u64).collect()
    }

    /// The last solution, up to this many steps.
    pub fn trace(&self, steps: usize) -> Trace {
        let step = |selections: &Vec<(Lit, Selection)>| -> Vec<Selection> {
            let selected = selections.iter().filter(|&&(selected, _)| self.encoder.circuit.holds(selected));
            selected.map(|&(_, selection)| selection).collect()
        };
        let steps = self.selections[..steps].iter().map(step).take_while(|step| !step.is_empty());
        Trace { start: self.digits(0), steps: steps.collect() }
    }
}
