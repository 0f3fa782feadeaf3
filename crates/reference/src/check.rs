//! Deciding each form of property.

use std::collections::BTreeSet;

use stabcheck_lang::Instance;
use stabcheck_lang::model::{Cost, Expr, Form, Goal, Property};
use stabcheck_semantics::Interpreter;
use stabcheck_semantics::failure::Eval;
use stabcheck_semantics::property::{PropertyScope, bindings, picks};
use stabcheck_verdict::{Budget, Checked, Counterexample, Ending, Finding, NoAnswer, Task};

use crate::components::EndComponents;
use crate::graph::StateGraph;
use crate::mdp::{Mdp, Path, Until};
use crate::persistence::{Lapse, lapses};
use crate::quantities::with_quantities;
use crate::reachable::Reachable;
use crate::trap::trap;

/// Decides each of the protocol's properties.
pub fn check(instance: &Instance, task: &Task, budget: &Budget) -> Result<Checked, NoAnswer> {
    let interpreter = Interpreter::within(instance, budget).under(task.scheduler);
    let protocol = &instance.protocol;
    let mut graph = StateGraph::new(interpreter.context(), task);
    let space =
        Reachable::explore(&mut graph, protocol.properties.iter().flat_map(|property| property.form.predicates()))?;
    let mut legitimate = None;
    if let Some(predicate) = &protocol.legitimate
        && protocol.properties.iter().any(|property| property.of_legitimacy)
    {
        legitimate = Some(space.satisfying(&graph, PropertyScope::default(), predicate)?.len().into());
    }
    let mut findings = Vec::new();
    for property in &protocol.properties {
        findings.push(match decide(&mut graph, &space, property).map_err(NoAnswer::from) {
            Err(NoAnswer::ResourceLimit(stopped)) => Finding::Undecided(stopped),
            finding => finding?,
        });
    }
    Ok(Checked { legitimate, findings, statistics: space.statistics() })
}

fn decide(graph: &mut StateGraph, space: &Reachable, property: &Property) -> Eval<Finding> {
    let mut violating = BTreeSet::new();
    let mut shortest: Option<Counterexample> = None;
    for binding in bindings(graph.context, property)? {
        let found = with_quantities(graph, &property.form, &binding, |graph, property_scope| {
            let mut checker = Checker { graph, space, property_scope };
            match &property.form {
                Form::Always(predicate) => checker.always(predicate),
                Form::Step(predicate) => checker.step(predicate),
                Form::EventuallyAlways(goal) => checker.persists(goal),
                Form::Converges(target) => checker.leads(&space.starts, target),
                Form::LeadsTo(premise, target) => {
                    checker.leads(&space.satisfying(checker.graph, property_scope, premise)?, target)
                }
            }
        })?;
        violating.extend(found.configurations);
        if let Some(found) = found.counterexample
            && shortest.as_ref().is_none_or(|shortest| found.run.steps.len() < shortest.run.steps.len())
        {
            shortest = Some(Counterexample { binding: picks(&binding), ..found });
        }
    }
    if violating.is_empty() {
        return Ok(Finding::Holds);
    }
    Ok(Finding::Violated { violations: Some(violating.len().into()), counterexample: shortest.map(Box::new) })
}

/// The violations of a property under one binding.
struct Violations {
    configurations: BTreeSet<usize>,
    counterexample: Option<Counterexample>,
}

struct Checker<'a, 'w> {
    graph: &'a mut StateGraph<'w>,
    space: &'a Reachable,
    property_scope: PropertyScope<'a>,
}

impl Checker<'_, '_> {
    fn always(&self, predicate: &Expr) -> Eval<Violations> {
        let satisfying = self.space.satisfying(self.graph, self.property_scope, predicate)?;
        let others = self.space.reachable.iter().filter(|number| satisfying.binary_search(number).is_err());
        let configurations = others.copied().collect();
        let counterexample = self.approach(&configurations).map(|path| self.write(&path, &[], Ending::Configuration));
        Ok(Violations { configurations, counterexample: counterexample.transpose()? })
    }

    fn step(&self, predicate: &Expr) -> Eval<Violations> {
        let reach = &self.space.reach;
        let mut configurations = BTreeSet::new();
        let mut first = None;
        for state in reach.states() {
            self.graph.context.budget.spend(1)?;
            let before = reach.configuration(state);
            for branch in reach.leaving(state) {
                if !self.graph.holds_over(self.property_scope, before, branch.transition(), predicate)? {
                    configurations.insert(before);
                    first.get_or_insert((state, branch.transition()));
                }
            }
        }
        let mut counterexample = None;
        if let Some((state, last)) = first
            && let Some(path) = self.path_to(|end| end == state)
        {
            counterexample = Some(self.write(&path, &[last], Ending::Step)?);
        }
        Ok(Violations { configurations, counterexample })
    }

    /// The `sources` from which the target can be missed.
    fn leads(&mut self, sources: &[usize], target: &Expr) -> Eval<Violations> {
        // A failure of the target counts in every reachable configuration, also in those that the search
        // below never visits.
        self.space.satisfying(self.graph, self.property_scope, target)?;
        let mdp = Mdp::explore(self.graph, sources, self.property_scope, Until::Configuration(target), &Cost::Steps)?;
        let ends = EndComponents::fair(self.graph, &mdp)?;
        let can_miss = mdp.can_reach(|state| ends.can_avoid_goal(&mdp, state));
        let missing = || sources.iter().copied().zip(mdp.seeds.iter().copied()).filter(|&(_, seed)| can_miss[seed]);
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
        let rest = mdp.path(seeds, |state| ends.can_avoid_goal(&mdp, state), |_, _, _| true);
        let rest = rest.expect("these sources can miss the target");
        let ending = match mdp.is_terminal(rest.end) {
            true => Ending::Deadlock,
            false => Ending::Livelock(trap(self.graph, &mdp, &ends, rest.end, None)),
        };
        let start =
            if prefix.hops.is_empty() { mdp.configuration(rest.start) } else { reach.configuration(prefix.start) };
        let run = self.graph.run(start, &[prefix.transitions(), rest.transitions()].concat())?;
        let counterexample = Counterexample { binding: Vec::new(), run, premise: prefix.hops.len(), ending };
        Ok(Violations { configurations, counterexample: Some(counterexample) })
    }

    /// The starts from which the predicate can be false again and again, or at the end of a run.
    fn persists(&self, goal: &Goal) -> Eval<Violations> {
        let reach = &self.space.reach;
        let ends = EndComponents::fair(self.graph, reach)?;
        let lapses = lapses(self.graph, reach, &ends, self.property_scope, goal)?;
        let can_lapse = reach.can_reach(|state| lapses[state].is_some());
        let starts = reach.seeds.iter().filter(|&&seed| can_lapse[seed]);
        let counterexample = self.path_to(|state| lapses[state].is_some()).map(|path| {
            let ending = match lapses[path.end] {
                Some(Lapse::Choice(choice)) => Ending::Livelock(trap(self.graph, reach, &ends, path.end, Some(choice))),
                Some(Lapse::Deadlock) | None => Ending::Deadlock,
            };
            self.write(&path, &[], ending)
        });
        let configurations = starts.map(|&seed| reach.configuration(seed)).collect();
        Ok(Violations { configurations, counterexample: counterexample.transpose()? })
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

    fn write(&self, path: &Path, more: &[usize], ending: Ending) -> Eval<Counterexample> {
        let run = self.graph.run(self.space.reach.configuration(path.start), &[&path.transitions(), more].concat())?;
        Ok(Counterexample { binding: Vec::new(), run, premise: 0, ending })
    }
}
