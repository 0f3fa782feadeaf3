//! Decides each property in the smallest view that can express it.

use dashu_int::UBig;
use stabcheck_ground::{Case, Form, Property, Term};
use stabcheck_lang::Instance;
use stabcheck_verdict::{Budget, Checked, Finding, Halt, Statistics, Stopped, Task};

use crate::halt::Halted;
use crate::problem::Problem;
use crate::reduce::{Coordinates, Demand, Reducer};
use crate::set::Set;
use crate::space::Space;
use crate::tuning::Tuning;
use crate::witness::{self, Witness};
use crate::{liveness, safety};

/// Properties that one space serves.
struct Group {
    properties: Vec<usize>,
    demand: Demand,
    coordinates: Coordinates,
    has_quantities: bool,
}

/// Checks all of the protocol's properties.
pub fn check(instance: &Instance, task: &Task, budget: &Budget) -> Result<Checked, Halt> {
    check_tuned(instance, task, budget, &Tuning::default())
}

/// [`check`] with other thresholds, for tests.
pub fn check_tuned(instance: &Instance, task: &Task, budget: &Budget, tuning: &Tuning) -> Result<Checked, Halt> {
    let mut reducer = Reducer::default();
    let problem = Problem::new(instance, task, budget, tuning, &mut reducer)?;
    let findings = vec![Finding::Undecided(Stopped::Cancelled); problem.ground.properties.len()];
    let mut checked = Checked { legitimate: None, findings, statistics: Statistics::default() };
    for Group { properties, demand, coordinates, has_quantities } in groups(&problem, &mut reducer) {
        let mut space = match Space::new(&problem, reducer.view(&problem.plain, coordinates, &demand), has_quantities) {
            Ok(space) => space,
            Err(halt) => {
                let finding = undecided(halt)?;
                properties.into_iter().for_each(|index| checked.findings[index] = finding.clone());
                continue;
            }
        };
        for index in properties {
            let finding =
                count_legitimate(&mut space, index, &mut checked.legitimate).and_then(|()| settle(&mut space, index));
            checked.findings[index] = finding.or_else(|halted| undecided(space.halt(halted)))?;
        }
        let statistics = &mut checked.statistics;
        statistics.explored = statistics.explored.max(space.explored());
        statistics.reductions.append(&mut space.view.reductions);
    }
    checked.statistics.reductions.sort();
    checked.statistics.reductions.dedup();
    Ok(checked)
}

fn undecided(halt: Halt) -> Result<Finding, Halt> {
    if let Halt::Stopped(stopped) = halt { Ok(Finding::Undecided(stopped)) } else { Err(halt) }
}

fn roots(problem: &Problem<'_>, index: usize) -> Vec<Term> {
    let mut roots = Vec::new();
    problem.ground.properties[index].map(|term| {
        roots.push(term);
        term
    });
    let legitimate = problem.ground.legitimate.filter(|_| problem.instance.protocol.properties[index].of_legitimacy);
    roots.extend(legitimate.into_iter().flat_map(|legitimate| [legitimate.holds, legitimate.fails]));
    roots
}

fn groups(problem: &Problem<'_>, reducer: &mut Reducer) -> Vec<Group> {
    let all: Vec<_> = (0..problem.ground.properties.len()).collect();
    // A search from the starts costs more than one more reduction would save.
    let together = if problem.ground.starts.is_some() { all.len().max(1) } else { 1 };
    let mut groups: Vec<Group> = Vec::new();
    for properties in all.chunks(together) {
        let roots: Vec<_> = properties.iter().flat_map(|&index| roots(problem, index)).collect();
        let mut cases = properties.iter().flat_map(|&index| &problem.ground.properties[index].cases);
        let has_quantities = !problem.plain.quantities(&roots).is_empty();
        let fails_in_steps = properties.iter().any(|&index| problem.ground.properties[index].step_fails != Term::FALSE);
        let demand = problem.demand(roots, fails_in_steps || cases.any(|case| !matches!(case.form, Form::Always(_))));
        let coordinates = reducer.coordinates(&problem.plain, &demand);
        match groups.iter_mut().find(|group| group.coordinates == coordinates && group.has_quantities == has_quantities)
        {
            Some(group) => {
                group.properties.extend(properties);
                group.demand.roots.extend(demand.roots);
            }
            None => groups.push(Group { properties: properties.to_vec(), demand, coordinates, has_quantities }),
        }
    }
    groups
}

fn count_legitimate(space: &mut Space<'_>, index: usize, count: &mut Option<UBig>) -> Result<(), Halted> {
    let problem = space.problem;
    if let (Some(legitimate), None) = (problem.ground.legitimate, &count)
        && problem.instance.protocol.properties[index].of_legitimacy
    {
        safety::rule_out(space, space.view.term(legitimate.fails))?;
        *count = Some(space.reachable(space.view.term(legitimate.holds))?.count() * &space.view.multiplicity);
    }
    Ok(())
}

/// With intervals, and with fractions if those cannot tell.
fn settle(space: &mut Space<'_>, index: usize) -> Result<Finding, Halted> {
    let property = space.problem.ground.properties[index].map(|term| space.view.term(term));
    space.reset_quantities(false);
    match decide(space, &property) {
        Err(Halted::Unsettled) => {
            space.reset_quantities(true);
            decide(space, &property)
        }
        decided => decided,
    }
}

fn decide(space: &mut Space<'_>, property: &Property) -> Result<Finding, Halted> {
    space.budget.check_cancelled()?;
    safety::rule_out(space, property.fails)?;
    safety::rule_out_in_steps(space, property.step_fails)?;
    let (mut violating, mut best): (Option<Set>, Option<(&Case, Witness)>) = (None, None);
    for case in &property.cases {
        // Another binding may give a shorter run only where runs must come from a start.
        let wanted = space.problem.task.witnesses
            && best.as_ref().is_none_or(|best| !best.1.walk.hops.is_empty() && !space.is_dense());
        let (mut set, witness) = match case.form {
            Form::Always(p) => safety::always(space, p, wanted)?,
            Form::Step(r) => safety::step(space, r, wanted)?,
            Form::Converges(target) => liveness::reaches(space, None, target, wanted)?,
            Form::LeadsTo(premise, target) => liveness::reaches(space, Some(premise), target, wanted)?,
        };
        if let Some(witness) =
            witness.filter(|new| best.as_ref().is_none_or(|best| new.walk.hops.len() < best.1.walk.hops.len()))
        {
            best = Some((case, witness));
        }
        violating.iter().for_each(|earlier| set.unite(earlier));
        violating = Some(set).filter(|set| !set.is_empty());
    }
    let Some(violating) = violating else { return Ok(Finding::Holds) };
    let counterexample = best.and_then(|(case, witness)| witness::counterexample(space, &case.binding, &witness));
    Ok(Finding::Violated {
        violations: Some(violating.count() * &space.view.multiplicity),
        counterexample: counterexample.map(Box::new),
    })
}
