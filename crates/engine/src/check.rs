//! Decides each property in the smallest view that can express it.

use dashu_int::UBig;
use stabcheck_ground::{Case, Form, Ground, Property, Term};
use stabcheck_lang::Instance;
use stabcheck_verdict::{Budget, Checked, Finding, Halt, Statistics, Stopped, Task};

use crate::halt::{Halted, of_whole};
use crate::problem::{Problem, check_limits};
use crate::reduce::{Coordinates, Demand, Reducer};
use crate::set::Set;
use crate::space::Space;
use crate::tuning::Tuning;
use crate::values::Accuracy;
use crate::witness::{self, Witness};
use crate::{liveness, safety};

/// Of the quantities in a property, until a comparison needs fractions.
const PRECISION: f64 = 1e-9;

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
    check_limits(instance, task, budget)?;
    Plan::tuned(instance, task, budget, tuning)?.run()
}

/// The first half of [`check`]: the instance unrolled and its reductions chosen, with nothing searched.
pub struct Plan<'a> {
    problem: Problem<'a>,
    reducer: Reducer,
    /// An error if the instance is past the engine's limits.
    groups: Result<Vec<Group>, Stopped>,
    budget: &'a Budget,
}

impl<'a> Plan<'a> {
    pub fn new(instance: &'a Instance, task: &Task, budget: &'a Budget) -> Result<Self, Halt> {
        Self::tuned(instance, task, budget, &Tuning::default())
    }

    fn tuned(instance: &'a Instance, task: &Task, budget: &'a Budget, tuning: &Tuning) -> Result<Self, Halt> {
        let problem = Problem::new(instance, task, budget, tuning)?;
        let mut reducer = Reducer::default();
        let groups = check_limits(instance, task, budget).and_then(|()| groups(&problem, &mut reducer));
        Ok(Self { problem, reducer, groups, budget })
    }

    pub fn ground(&self) -> &Ground {
        &self.problem.ground
    }

    /// Of the largest space after the reductions, reachable or not. `u128::MAX` if there are more, or
    /// if the instance is past the engine's limits.
    pub fn states(&self) -> u128 {
        let largest = |groups: &Vec<Group>| groups.iter().map(|group| group.coordinates.states()).max().unwrap_or(0);
        self.groups.as_ref().map_or(u128::MAX, largest)
    }

    pub fn run(self) -> Result<Checked, Halt> {
        let Self { mut problem, mut reducer, groups, budget } = self;
        let groups = groups?;
        problem.prepare(&mut reducer).map_err(|halt| of_whole(halt, budget))?;
        let findings = vec![Finding::Undecided(Stopped::Cancelled); problem.ground.properties.len()];
        let mut checked = Checked { legitimate: None, findings, statistics: Statistics::default() };
        for Group { properties, demand, coordinates, has_quantities } in groups {
            let mut space =
                match Space::new(&problem, reducer.view(&problem.plain, coordinates, &demand), has_quantities) {
                    Ok(space) => space,
                    Err(halt) => {
                        let finding = undecided(of_whole(halt, budget))?;
                        properties.into_iter().for_each(|index| checked.findings[index] = finding.clone());
                        continue;
                    }
                };
            for index in properties {
                let finding = count_legitimate(&mut space, index, &mut checked.legitimate)
                    .and_then(|()| settle(&mut space, index));
                checked.findings[index] = finding.or_else(|halted| undecided(of_whole(space.halt(halted), budget)))?;
            }
            let statistics = &mut checked.statistics;
            statistics.explored = statistics.explored.max(space.explored());
            statistics.reductions.append(&mut space.view.reductions);
        }
        checked.statistics.reductions.sort();
        checked.statistics.reductions.dedup();
        Ok(checked)
    }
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

fn groups(problem: &Problem<'_>, reducer: &mut Reducer) -> Result<Vec<Group>, Stopped> {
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
        let coordinates = reducer.coordinates(&problem.plain, &demand, &problem.budget)?;
        match groups.iter_mut().find(|group| group.coordinates == coordinates && group.has_quantities == has_quantities)
        {
            Some(group) => {
                group.properties.extend(properties);
                group.demand.roots.extend(demand.roots);
            }
            None => groups.push(Group { properties: properties.to_vec(), demand, coordinates, has_quantities }),
        }
    }
    Ok(groups)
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
    for accuracy in [Accuracy::Near(PRECISION), Accuracy::Finer(PRECISION), Accuracy::Exact] {
        space.reset_quantities(accuracy);
        match decide(space, &property) {
            Err(Halted::Unsettled) => {}
            decided => return decided,
        }
    }
    Err(Halted::Unsettled)
}

fn decide(space: &mut Space<'_>, property: &Property) -> Result<Finding, Halted> {
    space.budget.check_cancelled()?;
    safety::rule_out(space, property.fails)?;
    safety::rule_out_in_steps(space, property.step_fails)?;
    let (mut violating, mut best): (Option<Set>, Option<(&Case, Witness)>) = (None, None);
    for case in &property.cases {
        space.budget.check_cancelled()?;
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
