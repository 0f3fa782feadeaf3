//! Decides each property in the smallest reduced system that can express it.

use std::collections::BTreeMap;

use dashu_int::UBig;
use stabcheck_ground::{Case, Form, Ground, Predicate, Property, Term};
use stabcheck_lang::Instance;
use stabcheck_verdict::{Budget, Checked, Finding, NoAnswer, ResourceLimit, Statistics, Task};

use crate::base::interruption::{Interruption, of_whole};
use crate::base::set::Set;
use crate::diagram::Outgrown;
use crate::problem::{Problem, check_limits, terms_of};
use crate::properties::liveness::{self, Sources};
use crate::properties::on_diagrams;
use crate::properties::persistence;
use crate::properties::quantities;
use crate::properties::safety;
use crate::properties::stable;
use crate::reduce::{Coordinates, Observation, Reducer};
use crate::spaces::{self, Begun, Context, DiagramSpace, Evidence, Needs, Space};
use crate::tuning::Tuning;
use crate::values::Accuracy;
use crate::witness::{self, Witness};

/// Of the quantities in a property, until a comparison needs fractions.
const PRECISION: f64 = 1e-9;

/// Properties that share one space.
struct PropertyGroup {
    properties: Vec<usize>,
    observation: Observation,
    coordinates: Coordinates,
    needs: Needs,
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
    groups: Result<Vec<PropertyGroup>, ResourceLimit>,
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
        let largest =
            |groups: &Vec<PropertyGroup>| groups.iter().map(|group| group.coordinates.states()).max().unwrap_or(0);
        self.groups.as_ref().map_or(u128::MAX, largest)
    }

    pub fn run(self) -> Result<Checked, NoAnswer> {
        let Self { mut problem, mut reducer, groups, budget } = self;
        let groups = groups?;
        stable::prepare(&mut problem, &mut reducer).map_err(|no_answer| of_whole(no_answer, budget))?;
        let findings = vec![Finding::Undecided(ResourceLimit::Cancelled); problem.ground.properties.len()];
        let mut checked = Checked { legitimate: None, findings, statistics: Statistics::default() };
        for PropertyGroup { properties, observation, coordinates, needs } in groups {
            let reduced = reducer.reduce(&problem.plain, coordinates, &observation);
            let reductions = reduced.reductions.clone();
            let mut open = properties;
            match decide_group(Context::new(&problem, reduced, needs), &mut open, &mut checked, budget) {
                Ok(()) => checked.statistics.reductions.extend(reductions),
                Err(no_answer) => {
                    let finding = undecided(of_whole(no_answer, budget))?;
                    open.into_iter().for_each(|index| record(&mut checked.findings[index], finding.clone()));
                }
            }
        }
        checked.statistics.reductions.sort();
        checked.statistics.reductions.dedup();
        Ok(checked)
    }
}

/// Takes the properties out of `open` as it decides them.
fn decide_group(
    context: Context<'_>,
    open: &mut Vec<usize>,
    checked: &mut Checked,
    whole: &Budget,
) -> Result<(), NoAnswer> {
    let problem = context.problem;
    let in_space =
        |&index: &usize| (index, roots(problem, index).into_iter().map(|term| context.reduced.term(term)).collect());
    let predicates: BTreeMap<usize, Vec<Term>> = open.iter().map(in_space).collect();
    let mut begun = spaces::begin(context)?;
    if let Begun::Diagrams(space) = &mut begun
        && space.attempt(on_diagrams::solve_stables).is_ok()
    {
        open.retain(|&index| !space.attempt(|space| decide_on_diagrams(space, index, checked)).unwrap_or(false));
        checked.statistics.explored = checked.statistics.explored.max(space.context.explored());
        if open.is_empty() {
            return Ok(());
        }
    }
    let mut listed = begun.into_listed(open.iter().flat_map(|index| &predicates[index]).copied().collect())?;
    let space = listed.space();
    stable::solve_all(space).map_err(|interruption| space.context().no_answer(interruption))?;
    for index in std::mem::take(open) {
        let finding = match count_legitimate(space, index, &mut checked.legitimate).and_then(|()| settle(space, index))
        {
            Ok(finding) => finding,
            Err(interruption) => undecided(of_whole(space.context().no_answer(interruption), whole))?,
        };
        record(&mut checked.findings[index], finding);
    }
    checked.statistics.explored = checked.statistics.explored.max(space.context().explored());
    Ok(())
}

/// A violation that diagrams have found stands even if the budget does not stretch to its counterexample.
fn record(known: &mut Finding, found: Finding) {
    if !matches!((&*known, &found), (Finding::Violated { .. }, Finding::Undecided(_))) {
        *known = found;
    }
}

/// Says whether nothing more is wanted of the property.
fn decide_on_diagrams(space: &mut DiagramSpace<'_>, index: usize, checked: &mut Checked) -> Result<bool, Outgrown> {
    let Context { problem, reduced, .. } = &space.context;
    let wants_witness = problem.task.witnesses;
    let property = problem.ground.properties[index].map(|term| reduced.term(term));
    if let Some(legitimate) = legitimate_of(problem, index).filter(|_| checked.legitimate.is_none()) {
        let [holds, fails] = [legitimate.holds, legitimate.fails].map(|term| reduced.term(term));
        let legitimate = on_diagrams::holding(space, holds, fails)?;
        checked.legitimate = Some(space.count(&legitimate));
    }
    let violating = on_diagrams::violations(space, &property)?;
    checked.findings[index] = if violating.is_empty() {
        Finding::Holds
    } else {
        Finding::Violated { violations: Some(space.count(&violating)), counterexample: None }
    };
    Ok(violating.is_empty() || !wants_witness)
}

/// The predicate `legitimate`, if the property is about it.
fn legitimate_of(problem: &Problem<'_>, index: usize) -> Option<Predicate> {
    problem.ground.legitimate.filter(|_| problem.instance.protocol.properties[index].of_legitimacy)
}

fn undecided(no_answer: NoAnswer) -> Result<Finding, NoAnswer> {
    if let NoAnswer::ResourceLimit(stopped) = no_answer { Ok(Finding::Undecided(stopped)) } else { Err(no_answer) }
}

fn roots(problem: &Problem<'_>, index: usize) -> Vec<Term> {
    let mut roots = terms_of(&problem.ground.properties[index]);
    roots.extend(legitimate_of(problem, index).into_iter().flat_map(|legitimate| [legitimate.holds, legitimate.fails]));
    roots
}

fn groups(problem: &Problem<'_>, reducer: &mut Reducer) -> Result<Vec<PropertyGroup>, ResourceLimit> {
    let all: Vec<_> = (0..problem.ground.properties.len()).collect();
    // A search from the starts costs more than one more reduction would save.
    let together = if problem.ground.starts.is_some() { all.len().max(1) } else { 1 };
    let mut groups: Vec<PropertyGroup> = Vec::new();
    for properties in all.chunks(together) {
        let roots: Vec<_> = properties.iter().flat_map(|&index| roots(problem, index)).collect();
        let members = || properties.iter().map(|&index| &problem.ground.properties[index]);
        let forms = || members().flat_map(|property| &property.cases).map(|case| case.form);
        let needs = Needs {
            quantities: !problem.plain.quantities(&roots).is_empty(),
            graph: forms().any(is_liveness) || !problem.plain.stables(&roots).is_empty(),
        };
        let mut observation = problem.observation(roots);
        observation.steps |= members().any(|property| property.step_fails != Term::FALSE);
        observation.steps |= forms().any(|form| !matches!(form, Form::Always(_)));
        let coordinates = reducer.coordinates(&problem.plain, &observation, &problem.budget)?;
        let is_alike =
            |group: &&mut PropertyGroup| group.coordinates == coordinates && group.needs.quantities == needs.quantities;
        match groups.iter_mut().find(is_alike) {
            Some(group) => {
                group.properties.extend(properties);
                group.observation.roots.extend(observation.roots);
                group.needs.graph |= needs.graph;
            }
            None => groups.push(PropertyGroup { properties: properties.to_vec(), observation, coordinates, needs }),
        }
    }
    Ok(groups)
}

fn is_liveness(form: Form) -> bool {
    match form {
        Form::Always(_) | Form::Step(_) => false,
        Form::Converges(_) | Form::LeadsTo(..) | Form::EventuallyAlways(_) => true,
    }
}

fn count_legitimate(space: &mut Space<'_>, index: usize, count: &mut Option<UBig>) -> Result<(), Interruption> {
    let Context { problem, reduced, .. } = space.context();
    if let Some(legitimate) = legitimate_of(problem, index).filter(|_| count.is_none()) {
        let [holds, fails] = [legitimate.holds, legitimate.fails].map(|term| reduced.term(term));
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
    let all_terms = terms_of(property);
    quantities::solve_all(space, &[property.fails, property.step_fails], &all_terms, accuracy)?;
    safety::rule_out(space, property.fails)?;
    safety::rule_out_in_steps(space, property.step_fails)?;
    let has_starts = space.context().problem.ground.starts.is_some();
    let mut violating: Option<Set> = None;
    let mut shortest: Option<(&Case, Witness)> = None;
    for case in &property.cases {
        let (mut set, evidence) = violations(space, case.form, &all_terms, accuracy)?;
        let length = shortest.as_ref().map_or(usize::MAX, |(_, witness)| witness.walk.hops.len());
        // Another binding may give a shorter run only where runs must come from a start.
        let may_improve = shortest.is_none() || (length > 0 && has_starts);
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

fn violations(
    space: &mut Space<'_>,
    form: Form,
    of_property: &[Term],
    accuracy: Accuracy,
) -> Result<(Set, Option<Evidence>), Interruption> {
    space.context().budget.check_cancelled()?;
    let terms = match form {
        Form::Always(term) | Form::Step(term) | Form::Converges(term) => vec![term],
        Form::LeadsTo(premise, target) => vec![premise, target],
        Form::EventuallyAlways(goal) => vec![goal.term()],
    };
    quantities::solve_all(space, &terms, of_property, accuracy)?;
    match form {
        Form::Always(holds) => Ok((safety::always(space, holds)?, None)),
        Form::Step(holds) => Ok((safety::step(space, holds)?, None)),
        Form::Converges(target) => liveness::violations(space, Sources::Starts, target),
        Form::LeadsTo(premise, target) => liveness::violations(space, Sources::Reachable(premise), target),
        Form::EventuallyAlways(goal) => persistence::violations(space, goal),
    }
}
