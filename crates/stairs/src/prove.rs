//! Takes an instance's properties up the stairs: first the invariants, then the steps, then the ends of runs.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicU64;

use hashbrown::HashMap;
use stabcheck_diagram::{Diagram, FALSE, TRUE};
use stabcheck_ground::{self as ground, Case, Form, Ground, Term};
use stabcheck_lang::Instance;
use stabcheck_sat::meter::{Limited, Meter};
use stabcheck_sat::terms::conjuncts;
use stabcheck_verdict::outline::Obstacle;
use stabcheck_verdict::{Budget, Counterexample, Ending, Finding, Pick, Reason, ResourceLimit, Run, StairsLimit, Task};

use crate::cache::Cache;
use crate::claims::{closed_predicate, observed, supports};
use crate::climb::{Climb, Conclusion, Conjunct, Demand, Goal};
use crate::digits::Coordinates;
use crate::facts::{Facts, Promise};
use crate::leftover::Searcher;
use crate::safety::{self, Breaking};
use crate::sets::Sets;
use crate::slicer::Slicer;
use crate::story::{Row, Story};
use crate::{names, rounds};

/// The quotient tabulates no larger term. That is enough for the registers around a node, and larger tables would
/// cost a sweep more than all its slices.
const LARGEST_TABLE: u64 = 1 << 12;
/// The slices that might be tried are so many that a proof needs an end of its own.
const MOST_EFFORT: u64 = 60_000_000_000;
const NANOSECONDS_FOR_A_TERM: usize = 2_000;

/// What the caller knows of a property, and wants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It may serve as a lemma.
    Holds,
    Wanted,
    Ignored,
}

/// Gives a conclusion for each wanted property that it [`supports`].
///
/// The caller must have made sure that there is a start, and that the rules, the starts and the wanted properties
/// do not fail. `effort` is in operations that are weighted to take about a nanosecond.
pub fn prove(
    instance: &Instance,
    ground: &Ground,
    task: &Task,
    statuses: &[Status],
    effort: u64,
    cache: &Cache,
    budget: &Budget,
) -> Result<Vec<Option<Conclusion>>, ResourceLimit> {
    let having = |status| {
        Vec::from_iter(
            (0..statuses.len()).filter(|&property| statuses[property] == status && supports(ground, property)),
        )
    };
    let wanted = having(Status::Wanted);
    // Under `bounded:K` a lemma speaks of the runs from the starts, but `leads to` resets the counters on the way.
    let trusts_lemmas = ground.starts.is_none() || task.fairness.bound().is_none();
    let lemmas = if trusts_lemmas { having(Status::Holds) } else { Vec::new() };
    if wanted.is_empty() {
        return Ok(vec![None; statuses.len()]);
    }

    let budget = budget.minus(ground.bytes_in_use());
    let held = AtomicU64::new(0);
    let meter = Meter::new(&budget, &held, effort.min(MOST_EFFORT));
    meter.spend(ground.terms.count() * NANOSECONDS_FOR_A_TERM)?;
    let starts = ground.starts.map_or(Vec::new(), |starts| conjuncts(&ground.terms, starts.holds));
    let mut roots = starts.clone();
    for case in wanted.iter().chain(&lemmas).flat_map(|&property| &ground.properties[property].cases) {
        roots.extend(observed(&ground.terms, case.form));
    }
    let quotient = stabcheck_search::quotient(instance, ground, &roots, LARGEST_TABLE, &budget)?;
    let coordinates = Coordinates::new(instance, &quotient, task.scheduler);
    let mut slicer = Slicer::new(Sets::new(&coordinates, &meter)?, ground, *task, cache, &meter);
    let starts = slicer.sets.of_each(&starts)?;

    let mut prover = Prover {
        ground,
        searcher: Searcher { ground, task: *task, meter: &meter, budget: &budget },
        slicer,
        starts,
        facts: Facts::default(),
        story: Story::default(),
        conclusions: vec![None; statuses.len()],
    };
    let limit = prover.run(&wanted, lemmas).err();
    for property in wanted {
        let undecided = limit.clone().map(|limit| Conclusion { finding: Finding::Undecided(limit), outline: None });
        let conclusion = &mut prover.conclusions[property];
        *conclusion = conclusion.take().or(undecided);
        if let Some(Conclusion { finding: Finding::Undecided(limit), .. }) = conclusion
            && *limit == Reason::OutOfEffort.into()
            && effort >= MOST_EFFORT
        {
            *limit = StairsLimit::TooLarge.into();
        }
    }
    Ok(prover.conclusions)
}

struct Prover<'a> {
    ground: &'a Ground,
    slicer: Slicer<'a>,
    searcher: Searcher<'a>,
    /// The conjuncts of the starts.
    starts: Vec<Diagram>,
    /// Those that need no slice of end components. Their sets hold in every reachable configuration.
    facts: Facts,
    story: Story,
    conclusions: Vec<Option<Conclusion>>,
}

fn is_safety(case: &Case) -> bool {
    matches!(case.form, Form::Always(_) | Form::Step(_))
}

impl Prover<'_> {
    fn run(&mut self, wanted: &[usize], mut lemmas: Vec<usize>) -> Limited<()> {
        for &lemma in &lemmas {
            self.learn_safety(lemma)?;
        }
        let invariants = self.closed_around(&self.starts.clone())?;
        self.facts.sets.extend(invariants);

        let ground = self.ground;
        let (safety, liveness): (Vec<usize>, Vec<usize>) =
            wanted.iter().partition(|&&property| ground.properties[property].cases.iter().all(is_safety));
        for property in safety {
            let finding = self.decide_safety(property).unwrap_or_else(Finding::Undecided);
            if finding == Finding::Holds && !liveness.is_empty() {
                self.learn_safety(property)?;
            }
            self.conclusions[property] = Some(Conclusion { finding, outline: None });
        }
        lemmas.retain(|&lemma| !ground.properties[lemma].cases.iter().all(is_safety));
        if liveness.is_empty() { Ok(()) } else { self.decide_liveness(&liveness, &lemmas) }
    }

    fn conjuncts_of(&mut self, predicate: Term) -> Limited<Vec<Diagram>> {
        self.slicer.sets.of_each(&conjuncts(&self.ground.terms, predicate))
    }

    fn learn_safety(&mut self, lemma: usize) -> Limited<()> {
        for case in &self.ground.properties[lemma].cases {
            if let Form::Always(invariant) = case.form {
                let mut invariants = self.conjuncts_of(invariant)?;
                invariants.retain(|&invariant| invariant != TRUE);
                if !invariants.is_empty() {
                    self.story.add_lemma(self.slicer.sets.coordinates.instance, lemma);
                }
                self.facts.sets.extend(invariants);
            } else if let Form::Step(demand) = case.form
                && let Some(closed) = closed_predicate(&self.ground.terms, demand)
            {
                self.facts.closed.push(self.slicer.sets.of(closed)?);
            }
        }
        Ok(())
    }

    /// Sets that a run never leaves once it is in all of these.
    fn closed_around(&mut self, conjuncts: &[Diagram]) -> Limited<Vec<Diagram>> {
        if conjuncts.is_empty() {
            return Ok(Vec::new());
        }
        let mut around = safety::closed_among(&mut self.slicer, &self.facts.sets, conjuncts.to_vec())?;
        for &closed in &self.facts.closed {
            if self.slicer.sets.follows(closed, conjuncts)? {
                around.push(closed);
            }
        }
        Ok(around)
    }

    fn decide_safety(&mut self, property: usize) -> Limited<Finding> {
        for case in &self.ground.properties[property].cases {
            match case.form {
                Form::Always(invariant) => {
                    for conjunct in self.conjuncts_of(invariant)? {
                        if !self.slicer.sets.follows(conjunct, &self.facts.sets)? {
                            return Err(StairsLimit::MayBreak.into());
                        }
                    }
                }
                Form::Step(demand) => {
                    let breaking = Breaking::new(&mut self.slicer.sets, &self.ground.terms, demand)?;
                    if !safety::rules_out(&mut self.slicer, &self.facts.sets, &breaking)? {
                        return Err(StairsLimit::MayBreak.into());
                    }
                }
                Form::Converges(_) | Form::LeadsTo(..) | Form::EventuallyAlways(_) => {
                    unreachable!("a property's cases have one form")
                }
            }
        }
        Ok(Finding::Holds)
    }

    /// Adds what a lemma says of the end components.
    fn learn_liveness(&mut self, lemma: usize, facts: &mut Facts, story: &mut Story) -> Limited<()> {
        let instance = self.slicer.sets.coordinates.instance;
        for case in &self.ground.properties[lemma].cases {
            let (premise, target) = match case.form {
                Form::EventuallyAlways(ground::Goal::Configuration(predicate)) => {
                    facts.sets.extend(self.conjuncts_of(predicate)?);
                    story.add_lemma(instance, lemma);
                    continue;
                }
                // A run from a start may meet the target once and never again.
                Form::Converges(target) if self.ground.starts.is_some() => {
                    let target = self.slicer.sets.of(target)?;
                    if facts.add_closed_around(&mut self.slicer.sets, target)? {
                        story.add_lemma(instance, lemma);
                    }
                    continue;
                }
                Form::Converges(target) => (TRUE, target),
                Form::LeadsTo(premise, target) => (self.slicer.sets.of(premise)?, target),
                Form::EventuallyAlways(ground::Goal::Step(_)) | Form::Always(_) | Form::Step(_) => continue,
            };
            facts.promises.push(Promise { premise, target: self.slicer.sets.of(target)?, property: lemma });
        }
        Ok(())
    }

    /// The cases are climbed region by region. A region is what stays true once a case's premise is, and most
    /// cases have the empty one, whose facts then serve all the others.
    fn decide_liveness(&mut self, properties: &[usize], lemmas: &[usize]) -> Limited<()> {
        let ground = self.ground;
        let names =
            names::of_conjuncts(self.slicer.sets.coordinates.instance, ground, properties, self.searcher.budget)?;
        let mut regions: BTreeMap<Vec<Diagram>, Vec<(usize, &Case)>> = BTreeMap::new();
        for &property in properties {
            for case in &ground.properties[property].cases {
                let premise = self.premise(case)?;
                regions.entry(self.closed_around(&premise)?).or_default().push((property, case));
            }
        }
        let mut facts = self.facts.clone();
        let mut story = self.story.clone();
        for &lemma in lemmas {
            self.learn_liveness(lemma, &mut facts, &mut story)?;
        }
        let mut of_cases = Vec::new();
        for (region, cases) in regions {
            let mut conjuncts = Vec::new();
            let mut goals = Vec::new();
            for (property, case) in cases {
                let mut goal = self.goal(property, case, &names, &mut conjuncts)?;
                goal.conclusion = self.deadlock(&goal, &conjuncts, &region)?;
                goals.push(goal);
            }
            let mut climb = Climb {
                slicer: &mut self.slicer,
                facts: Facts { sets: [&facts.sets[..], &region].concat(), ..facts.clone() },
                story: story.clone(),
                conjuncts,
                goals,
                doubts: BTreeMap::new(),
            };
            rounds::finish(&mut climb, &self.searcher);
            of_cases.extend(climb.goals.into_iter().filter_map(|goal| Some((goal.property, goal.conclusion?))));
            if region.is_empty() {
                facts = climb.facts;
                story = climb.story;
            }
        }
        for (property, conclusion) in of_cases {
            let earlier = &mut self.conclusions[property];
            if earlier.as_ref().is_none_or(|earlier| weight(&conclusion) > weight(earlier)) {
                *earlier = Some(conclusion);
            }
        }
        Ok(())
    }

    fn premise(&mut self, case: &Case) -> Limited<Vec<Diagram>> {
        if let Form::LeadsTo(premise, _) = case.form { self.conjuncts_of(premise) } else { Ok(Vec::new()) }
    }

    /// Adds the conjuncts of its target to those of the other goals.
    fn goal(
        &mut self,
        property: usize,
        case: &Case,
        names: &HashMap<Term, String>,
        known: &mut Vec<Conjunct>,
    ) -> Limited<Goal> {
        let sets = &mut self.slicer.sets;
        let property_name = &sets.coordinates.instance.protocol.properties[property].name;
        let mut positions = |target: Term| -> Limited<Vec<usize>> {
            let mut positions = Vec::new();
            for conjunct in conjuncts(&self.ground.terms, target) {
                let set = sets.of(conjunct)?;
                positions.push(known.iter().position(|other| other.set == set).unwrap_or_else(|| {
                    let name = names.get(&conjunct).unwrap_or(property_name).clone();
                    known.push(Conjunct { set, name, is_proved: false });
                    known.len() - 1
                }));
            }
            Ok(positions)
        };
        let (demand, form) = match case.form {
            Form::Converges(target) | Form::LeadsTo(_, target) => {
                (Demand::Meets(positions(target)?), Form::Converges(target))
            }
            Form::EventuallyAlways(ground::Goal::Configuration(target)) => {
                (Demand::StaysIn(positions(target)?), case.form)
            }
            Form::EventuallyAlways(ground::Goal::Step(demand)) => {
                (Demand::Avoids(Breaking::new(sets, &self.ground.terms, demand)?), case.form)
            }
            Form::Always(_) | Form::Step(_) => unreachable!("a property's cases have one form"),
        };
        let sources = [self.premise(case)?, self.starts.clone()].concat();
        Ok(Goal { property, demand, case: Case { binding: case.binding.clone(), form }, sources, conclusion: None })
    }

    /// The goal's conclusion, if a run may end outside its target.
    fn deadlock(&mut self, goal: &Goal, conjuncts: &[Conjunct], region: &[Diagram]) -> Limited<Option<Conclusion>> {
        let sets = &mut self.slicer.sets;
        let coordinates = sets.coordinates;
        let mut terminal = TRUE;
        for node in &coordinates.quotient.system.nodes {
            let enabled = sets.of_reduced(node.enabled)?;
            terminal = sets.without(terminal, enabled)?;
        }
        let ends = sets.all(&[&[terminal], &self.facts.sets[..], region].concat())?;
        let mut stuck = None;
        for conjunct in goal.conjuncts().iter().map(|&conjunct| &conjuncts[conjunct]) {
            let deadlocks = sets.without(ends, conjunct.set)?;
            let sources = sets.all(&[&[deadlocks], &goal.sources[..]].concat())?;
            if let Some(values) = sets.first(sources) {
                let counterexample = Counterexample {
                    binding: goal.case.binding.iter().map(|&(local, value)| Pick { local, value }).collect(),
                    run: Run { start: coordinates.configuration(&values), steps: Vec::new() },
                    premise: 0,
                    ending: Ending::Deadlock,
                };
                let finding = Finding::Violated { violations: None, counterexample: Some(Box::new(counterexample)) };
                return Ok(Some(Conclusion { finding, outline: None }));
            }
            if deadlocks != FALSE {
                stuck = stuck.or(Some((conjunct, deadlocks)));
            }
        }
        let Some((conjunct, deadlocks)) = stuck else { return Ok(None) };
        let fact = format!("`{}` holds", conjunct.name);
        let digits = sets.reads(deadlocks).clone();
        let row = Row {
            fact: fact.clone(),
            variables: coordinates.variables(&digits),
            states: sets.count(deadlocks, &digits),
        };
        let failed = sets.first(deadlocks).map(|values| (row, Obstacle::Deadlock(coordinates.configuration(&values))));
        let outline = Some(self.story.outline(coordinates.instance, failed));
        Ok(Some(Conclusion { finding: Finding::Undecided(StairsLimit::Stuck { fact }.into()), outline }))
    }
}

/// The case with the most weight speaks for its property. Of those that hold, that is the last to be proved.
fn weight(conclusion: &Conclusion) -> (u8, usize) {
    match conclusion.finding {
        Finding::Holds => (0, conclusion.outline.as_ref().map_or(0, |outline| outline.stairs.len())),
        Finding::Undecided(_) => (1, 0),
        Finding::Violated { .. } => (2, 0),
    }
}
