//! Decides each property in the smallest reduced system that can express it.

use dashu_int::UBig;
use stabcheck_ground::{Case, Form, Ground, Property, Term};
use stabcheck_lang::Instance;
use stabcheck_verdict::{Budget, Checked, Finding, NoAnswer, ResourceLimit, Statistics, Task};

use crate::base::interruption::{Interruption, of_whole};
use crate::base::set::Set;
use crate::problem::{Problem, check_limits};
use crate::properties::liveness::{self, Evidence};
use crate::properties::persistence;
use crate::properties::quantities;
use crate::properties::safety;
use crate::properties::stable;
use crate::reduce::{Coordinates, Observation, Reducer};
use crate::spaces::{self, Context, Sources, Space};
use crate::tuning::Tuning;
use crate::values::Accuracy;
use crate::witness::{self, Witness};

/// Of the quantities in a property, until a comparison needs fractions.
const PRECISION: f64 = 1e-9;

/// Properties that share one space.
struct Group {
    properties: Vec<usize>,
    observation: Observation,
    coordinates: Coordinates,
    has_quantities: bool,
}

/// Checks all of the protocol's properties.
pub fn check(instance: &Instance, task: &Task, budget: &Budget) -> Result<Checked, NoAnswer> {
    check_tuned(instance, task, budget, &Tuning::default())
}

/// [`check`] with other thresholds, for tests.
pub fn check_tuned(instance: &Instance, task: &Task, budget: &Budget, tuning: &Tuning) -> Result<Checked, NoAnswer> {
    check_limits(instance, task, budget)?;
    Plan::tuned(instance, task, budget, tuning)?.run()
}

/// The first half of [`check`]: the instance unrolled and its reductions chosen, with nothing searched.
pub struct Plan<'a> {
    problem: Problem<'a>,
    reducer: Reducer,
    /// An error if the instance is past the engine's limits.
    groups: Result<Vec<Group>, ResourceLimit>,
    budget: &'a Budget,
}

impl<'a> Plan<'a> {
    pub fn new(instance: &'a Instance, task: &Task, budget: &'a Budget) -> Result<Self, NoAnswer> {
        Self::tuned(instance, task, budget, &Tuning::default())
    }

    /// For an instance that is unrolled already.
    pub fn of_ground(instance: &'a Instance, ground: Ground, task: &Task, budget: &'a Budget) -> Self {
        Self::of(Problem::of_ground(instance, ground, task, budget, &Tuning::default()), budget)
    }

    fn tuned(instance: &'a Instance, task: &Task, budget: &'a Budget, tuning: &Tuning) -> Result<Self, NoAnswer> {
        Ok(Self::of(Problem::new(instance, task, budget, tuning)?, budget))
    }

    fn of(problem: Problem<'a>, budget: &'a Budget) -> Self {
        let mut reducer = Reducer::default();
        let groups =
            check_limits(problem.instance, &problem.task, budget).and_then(|()| groups(&problem, &mut reducer));
        Self { problem, reducer, groups, budget }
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

    pub fn run(self) -> Result<Checked, NoAnswer> {
        let Self { mut problem, mut reducer, groups, budget } = self;
        let groups = groups?;
        stable::prepare(&mut problem, &mut reducer).map_err(|no_answer| of_whole(no_answer, budget))?;
        let findings = vec![Finding::Undecided(ResourceLimit::Cancelled); problem.ground.properties.len()];
        let mut checked = Checked { legitimate: None, findings, statistics: Statistics::default() };
        for Group { properties, observation, coordinates, has_quantities } in groups {
            let reduced = reducer.reduce(&problem.plain, coordinates, &observation);
            let space =
                if has_quantities { spaces::hashed(&problem, reduced) } else { spaces::fastest(&problem, reduced) };
            let space = space.and_then(|mut space| match stable::solve_all(&mut *space) {
                Ok(()) => Ok(space),
                Err(interruption) => Err(space.context().no_answer(interruption)),
            });
            let mut space = match space {
                Ok(space) => space,
                Err(no_answer) => {
                    let finding = undecided(of_whole(no_answer, budget))?;
                    properties.into_iter().for_each(|index| checked.findings[index] = finding.clone());
                    continue;
                }
            };
            for index in properties {
                let finding = count_legitimate(&mut *space, index, &mut checked.legitimate)
                    .and_then(|()| settle(&mut *space, index));
                checked.findings[index] = finding
                    .or_else(|interruption| undecided(of_whole(space.context().no_answer(interruption), budget)))?;
            }
            let statistics = &mut checked.statistics;
            statistics.explored = statistics.explored.max(space.context().explored());
            statistics.reductions.append(&mut space.context_mut().reduced.reductions);
        }
        checked.statistics.reductions.sort();
        checked.statistics.reductions.dedup();
        Ok(checked)
    }
}

fn undecided(no_answer: NoAnswer) -> Result<Finding, NoAnswer> {
    if let NoAnswer::ResourceLimit(stopped) = no_answer { Ok(Finding::Undecided(stopped)) } else { Err(no_answer) }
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

fn groups(problem: &Problem<'_>, reducer: &mut Reducer) -> Result<Vec<Group>, ResourceLimit> {
    let all: Vec<_> = (0..problem.ground.properties.len()).collect();
    // A search from the starts costs more than one more reduction would save.
    let together = if problem.ground.starts.is_some() { all.len().max(1) } else { 1 };
    let mut groups: Vec<Group> = Vec::new();
    for properties in all.chunks(together) {
        let roots: Vec<_> = properties.iter().flat_map(|&index| roots(problem, index)).collect();
        let mut cases = properties.iter().flat_map(|&index| &problem.ground.properties[index].cases);
        let has_quantities = !problem.plain.quantities(&roots).is_empty();
        let fails_in_steps = properties.iter().any(|&index| problem.ground.properties[index].step_fails != Term::FALSE);
        let needs_steps = |case: &Case| match case.form {
            Form::Always(_) => false,
            Form::Step(_) | Form::Converges(_) | Form::LeadsTo(..) | Form::EventuallyAlways(_) => true,
        };
        let mut observation = problem.observation(roots);
        observation.steps |= fails_in_steps || cases.any(needs_steps);
        let coordinates = reducer.coordinates(&problem.plain, &observation, &problem.budget)?;
        match groups.iter_mut().find(|group| group.coordinates == coordinates && group.has_quantities == has_quantities)
        {
            Some(group) => {
                group.properties.extend(properties);
                group.observation.roots.extend(observation.roots);
            }
            None => groups.push(Group { properties: properties.to_vec(), observation, coordinates, has_quantities }),
        }
    }
    Ok(groups)
}

fn count_legitimate(space: &mut Space<'_>, index: usize, count: &mut Option<UBig>) -> Result<(), Interruption> {
    let Context { problem, reduced, .. } = space.context();
    if let (Some(legitimate), None) = (problem.ground.legitimate, &count)
        && problem.instance.protocol.properties[index].of_legitimacy
    {
        let (holds, fails) = (reduced.term(legitimate.holds), reduced.term(legitimate.fails));

        safety::rule_out(space, fails)?;
        let legitimate = space.reachable(holds)?;
        *count = Some(space.count(&legitimate));
    }
    Ok(())
}

/// With intervals, and with fractions if those cannot tell.
fn settle(space: &mut Space<'_>, index: usize) -> Result<Finding, Interruption> {
    let context = space.context();
    let property = context.problem.ground.properties[index].map(|term| context.reduced.term(term));
    for accuracy in [Accuracy::Near(PRECISION), Accuracy::Finer(PRECISION), Accuracy::Exact] {
        space.context_mut().quantities.clear();
        match decide(space, &property, accuracy) {
            Err(Interruption::Imprecise) => {}
            decided => return decided,
        }
    }
    Err(Interruption::Imprecise)
}

fn decide(space: &mut Space<'_>, property: &Property, accuracy: Accuracy) -> Result<Finding, Interruption> {
    space.context().budget.check_cancelled()?;
    quantities::solve_all(space, &[property.fails, property.step_fails], accuracy)?;
    safety::rule_out(space, property.fails)?;
    safety::rule_out_in_steps(space, property.step_fails)?;
    let has_starts = space.context().problem.ground.starts.is_some();
    let mut violating: Option<Set> = None;
    let mut shortest: Option<(&Case, Witness)> = None;
    for case in &property.cases {
        let (mut set, evidence) = violations(space, case.form, accuracy)?;
        let length = shortest.as_ref().map_or(usize::MAX, |(_, witness)| witness.walk.hops.len());
        // Another binding may give a shorter run only where runs must come from a start.
        let may_improve = shortest.is_none() || (length > 0 && (space.search().is_some() || has_starts));
        // The verdict stands even if the budget does not stretch to its witness.
        if space.context().problem.task.witnesses
            && may_improve
            && !set.is_empty()
            && let Ok(witness) = witness::find(space, case.form, &set, evidence)
            && witness.walk.hops.len() < length
        {
            shortest = Some((case, witness));
        }
        violating.iter().for_each(|earlier| set.unite(earlier));
        violating = Some(set).filter(|set| !set.is_empty());
    }
    let Some(violating) = violating else { return Ok(Finding::Holds) };
    let counterexample =
        shortest.and_then(|(case, witness)| witness::counterexample(space.context(), &case.binding, &witness));
    Ok(Finding::Violated { violations: Some(space.count(&violating)), counterexample: counterexample.map(Box::new) })
}

fn violations(space: &mut Space<'_>, form: Form, accuracy: Accuracy) -> Result<(Set, Option<Evidence>), Interruption> {
    space.context().budget.check_cancelled()?;
    let terms = match form {
        Form::Always(term) | Form::Step(term) | Form::Converges(term) => vec![term],
        Form::LeadsTo(premise, target) => vec![premise, target],
        Form::EventuallyAlways(goal) => vec![goal.term()],
    };
    quantities::solve_all(space, &terms, accuracy)?;
    match form {
        Form::Always(holds) => Ok((safety::always(space, holds)?, None)),
        Form::Step(holds) => Ok((safety::step(space, holds)?, None)),
        Form::Converges(target) => liveness::violations(space, Sources::Starts, target),
        Form::LeadsTo(premise, target) => liveness::violations(space, Sources::Reachable(premise), target),
        Form::EventuallyAlways(goal) => persistence::violations(space, goal),
    }
}
