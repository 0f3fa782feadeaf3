//! Dropping the traces that a report cannot afford. Its verdicts, counts and times stay.

use stabcheck_lang::Configuration;
use stabcheck_verdict::{Counterexample, Ending, Finding, Move, Run, TrapState};

use crate::{Check, Measure, Report, Setting};

/// A state of a trap takes about this many times its own size while its steps are spelt out.
const TRAP_EXPANSION: usize = 4;

impl Report {
    /// Keeps the traces that fit in `room` bytes, in order, and takes their size from it. Each of
    /// the others gives way to a note, which ends with `why`.
    pub fn keep_traces(&mut self, room: &mut u64, why: &str) {
        Allowance { room, why }.report(self);
    }
}

impl Check {
    /// As [`Report::keep_traces`].
    pub fn keep_traces(&mut self, room: &mut u64, why: &str) {
        Allowance { room, why }.check(self);
    }
}

struct Allowance<'a> {
    room: &'a mut u64,
    why: &'a str,
}

impl Allowance<'_> {
    fn report(&mut self, report: &mut Report) {
        match report {
            Report::Check(check) => self.check(check),
            Report::Sweep(sweep) => {
                sweep.first_violation.iter_mut().chain(&mut sweep.first_growth).for_each(|check| self.check(check));
            }
            Report::Measure(measure) => self.measure(measure),
            Report::Simulation(simulation) => {
                simulation.violation.iter_mut().for_each(|check| self.check(check));
                simulation.run.take_if(|run| !self.admits(run_bytes(run), "The run", &mut simulation.setting));
            }
            Report::Range(range) => {
                range.rows.iter_mut().flat_map(|row| &mut row.report).for_each(|report| self.report(report));
            }
            Report::Suite(suite) => {
                suite.claims.iter_mut().flat_map(|claim| &mut claim.reports).for_each(|report| self.report(report));
            }
            Report::MeasureSweep(sweep) => {
                sweep.violation.iter_mut().for_each(|check| self.check(check));
                let failing = sweep.bounds.iter_mut().flat_map(|bound| &mut bound.violation);
                let sizes = sweep.sizes.iter_mut().chain(sweep.other_costs.iter_mut().flat_map(|(_, sizes)| sizes));
                failing.chain(sizes.flat_map(|size| &mut size.worst)).for_each(|measure| self.measure(measure));
            }
            Report::Found(found) => self.check(&mut found.check),
            Report::Exploration(_) | Report::Unanswered(_) => {}
        }
    }

    fn check(&mut self, check: &mut Check) {
        for (property, finding) in check.instance.protocol.properties.iter().zip(&mut check.findings) {
            if let Finding::Violated { counterexample, .. } = finding {
                let name = format!("The counterexample to {}", property.name);
                counterexample.take_if(|found| !self.admits(counterexample_bytes(found), &name, &mut check.setting));
            }
        }
        for quantity in &mut check.quantities {
            quantity.run.take_if(|run| !self.admits(run_bytes(run), "The run that breaks a bound", &mut check.setting));
        }
        check.reach.growth.take_if(|run| !self.admits(run_bytes(run), "The run that grows", &mut check.setting));
        let name = "The run that breaks the assumption";
        check.reach.breach.take_if(|run| !self.admits(run_bytes(run), name, &mut check.setting));
    }

    fn measure(&mut self, measure: &mut Measure) {
        measure.violation.iter_mut().for_each(|check| self.check(check));
        if let Ok(measured) = &mut measure.outcome {
            measured.longest_run.take_if(|run| !self.admits(run_bytes(run), "The longest run", &mut measure.setting));
        }
    }

    fn admits(&mut self, bytes: usize, name: &str, setting: &mut Setting) -> bool {
        let left = self.room.checked_sub(bytes as u64);
        match left {
            Some(left) => *self.room = left,
            None => setting.notes.push(format!("{name} is not shown: {}", self.why)),
        }
        left.is_some()
    }
}

fn counterexample_bytes(found: &Counterexample) -> usize {
    let state_bytes = |state: &TrapState| {
        state.choices.iter().map(|moves| step_bytes(&state.configuration, moves)).sum::<usize>() * TRAP_EXPANSION
    };
    let trap = if let Ending::Livelock(trap) = &found.ending { trap.as_slice() } else { &[] };
    run_bytes(&found.run) + trap.iter().map(state_bytes).sum::<usize>()
}

fn run_bytes(run: &Run) -> usize {
    step_bytes(&run.start, &[])
        + run.steps.iter().map(|step| step_bytes(&step.configuration, &step.moves)).sum::<usize>()
}

/// With the headers of the lists, and what the allocator adds to each.
fn step_bytes(configuration: &Configuration, moves: &[Move]) -> usize {
    96 + 8 * configuration.len() + 128 * moves.len()
}
