//! Deciding each form of property.

use std::collections::BTreeSet;

use stabcheck_lang::Instance;
use stabcheck_lang::model::{Cost, Expr, Form, Property};
use stabcheck_verdict::{Budget, Checked, Counterexample, Ending, Finding, Halt, Task};

use crate::components::EndComponents;
use crate::failure::Attempt;
use crate::graph::Graph;
use crate::interpreter::Interpreter;
use crate::judge::{Judge, bindings, picks};
use crate::process::{Path, Process, Until};
use crate::quantities::with_quantities;
use crate::space::Space;
use crate::trap::trap;

/// Decides each of the protocol's properties.
pub fn check(instance: &Instance, task: &Task, budget: &Budget) -> Result<Checked, Halt> {
    let (interpreter, protocol) = (Interpreter::within(instance, budget), &instance.protocol);
    let mut graph = Graph::new(interpreter.world(), task);
    let space = Space::explore(&mut graph, protocol.properties.iter().flat_map(|property| property.form.predicates()))?;
    let counted = protocol.legitimate.as_ref().filter(|_| protocol.properties.iter().any(|p| p.of_legitimacy));
    let legitimate = counted.map(|predicate| space.satisfying(&graph, Judge::default(), predicate)).transpose();
    let legitimate = legitimate.map_err(|trouble| trouble.into_halt())?.map(|satisfying| satisfying.len().into());
    let mut findings = Vec::new();
    for property in &protocol.properties {
        findings.push(match decide(&mut graph, &space, property).map_err(|trouble| trouble.into_halt()) {
            Err(Halt::Stopped(stopped)) => Finding::Undecided(stopped),
            finding => finding?,
        });
    }
    Ok(Checked { legitimate, findings, statistics: space.statistics() })
}

fn decide(graph: &mut Graph, space: &Space, property: &Property) -> Attempt<Finding> {
    let mut violating = BTreeSet::new();
    let mut shortest: Option<Counterexample> = None;
    for binding in bindings(graph.world, property)? {
        let found = with_quantities(graph, &property.form, &binding, |graph, judge| {
            let mut checker = Checker { graph, space, judge };
            match &property.form {
                Form::Always(predicate) => checker.always(predicate),
                Form::Step(predicate) => checker.step(predicate),
                Form::Converges(target) => checker.leads(&space.starts, target),
                Form::LeadsTo(premise, target) => {
                    checker.leads(&space.satisfying(checker.graph, judge, premise)?, target)
                }
            }
        })?;
        violating.extend(found.configurations);
        let found = found.counterexample.map(|found| Counterexample { binding: picks(&binding), ..found });
        shortest = shortest.into_iter().chain(found).min_by_key(|counterexample| counterexample.run.steps.len());
    }
    if violating.is_empty() {
        return Ok(Finding::Holds);
    }
    Ok(Finding::Violated { violations: Some(violating.len().into()), counterexample: shortest.map(Box::new) })
}

/// Of a property under one binding.
struct Violations {
    configurations: BTreeSet<usize>,
    counterexample: Option<Counterexample>,
}

struct Checker<'a, 'w> {
    graph: &'a mut Graph<'w>,
    space: &'a Space,
    judge: Judge<'a>,
}

impl Checker<'_, '_> {
    fn always(&self, predicate: &Expr) -> Attempt<Violations> {
        let satisfying = self.space.satisfying(self.graph, self.judge, predicate)?;
        let others = self.space.reachable.iter().filter(|number| satisfying.binary_search(number).is_err());
        let configurations = others.copied().collect();
        let counterexample = self.approach(&configurations).map(|path| self.write(&path, &[], Ending::Configuration));
        Ok(Violations { configurations, counterexample: counterexample.transpose()? })
    }

    fn step(&self, predicate: &Expr) -> Attempt<Violations> {
        let reach = &self.space.reach;
        let (mut configurations, mut first) = (BTreeSet::new(), None);
        for state in reach.states() {
            self.graph.world.budget.spend(1)?;
            for branch in reach.leaving(state) {
                if !self.judge.over(self.graph, reach.configuration(state), branch.transition(), predicate)? {
                    configurations.insert(reach.configuration(state));
                    first.get_or_insert((state, branch.transition()));
                }
            }
        }
        let counterexample =
            first.and_then(|(state, last)| Some(self.write(&self.path_to(|end| end == state)?, &[last], Ending::Step)));
        Ok(Violations { configurations, counterexample: counterexample.transpose()? })
    }

    /// The `sources` from which the target can be missed.
    fn leads(&mut self, sources: &[usize], target: &Expr) -> Attempt<Violations> {
        // The target may fail where the search below has no need of it.
        self.space.satisfying(self.graph, self.judge, target)?;
        let process = Process::explore(self.graph, sources, self.judge, Until::Configuration(target), &Cost::Steps)?;
        let ends = EndComponents::fair(self.graph, &process)?;
        let can_miss = process.can_reach(|state| ends.is_hopeless(&process, state));
        let missing = || sources.iter().copied().zip(process.seeds.iter().copied()).filter(|&(_, seed)| can_miss[seed]);
        let configurations = missing().map(|(source, _)| source).collect();
        let Some(prefix) = self.approach(&configurations) else {
            return Ok(Violations { configurations, counterexample: None });
        };
        // Where no step is needed to come to a source, any start among them will do.
        let reach = &self.space.reach;
        let is_near = |source| match prefix.hops.len() {
            0 => self.space.starts.binary_search(&source).is_ok(),
            _ => source == reach.configuration(prefix.end),
        };
        let seeds = missing().filter(|&(source, _)| is_near(source)).map(|(_, seed)| seed);
        let rest = process.path(seeds, |state| ends.is_hopeless(&process, state), |_, _, _| true);
        let rest = rest.expect("these sources can miss the target");
        let ending = match process.is_terminal(rest.end) {
            true => Ending::Deadlock,
            false => Ending::Livelock(trap(self.graph, &process, &ends, rest.end)),
        };
        let start =
            if prefix.hops.is_empty() { process.configuration(rest.start) } else { reach.configuration(prefix.start) };
        let run = self.graph.run(start, &[prefix.transitions(), rest.transitions()].concat())?;
        let counterexample = Counterexample { binding: Vec::new(), run, premise: prefix.hops.len(), ending };
        Ok(Violations { configurations, counterexample: Some(counterexample) })
    }

    /// A shortest run to one of these configurations, if there are any and a witness is wanted.
    fn approach(&self, configurations: &BTreeSet<usize>) -> Option<Path> {
        configurations.first()?;
        self.path_to(|state| configurations.contains(&self.space.reach.configuration(state)))
    }

    fn path_to(&self, is_end: impl Fn(usize) -> bool) -> Option<Path> {
        let reach = &self.space.reach;
        self.graph.task.witnesses.then(|| reach.path(reach.seeds.iter().copied(), is_end, |_, _, _| true))?
    }

    fn write(&self, path: &Path, more: &[usize], ending: Ending) -> Attempt<Counterexample> {
        let run = self.graph.run(self.space.reach.configuration(path.start), &[&path.transitions(), more].concat())?;
        Ok(Counterexample { binding: Vec::new(), run, premise: 0, ending })
    }
}
