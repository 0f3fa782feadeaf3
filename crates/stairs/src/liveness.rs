//! Turns the liveness properties into goals, rules out their deadlocks, and has them climbed.
//!
//! The goals are climbed region by region. A region is what stays true once a premise is. Most goals have the
//! empty one, whose facts then serve all the others.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use stabcheck_diagram::{Diagram, TRUE};
use stabcheck_ground::{self as ground, Case, Form, Term};
use stabcheck_sat::meter::Limited;
use stabcheck_sat::terms::conjuncts;
use stabcheck_verdict::outline::Obstacle;
use stabcheck_verdict::{Counterexample, Ending, Finding, Pick, Run, StairsLimit};

use crate::claims::hints;
use crate::climb::{Climb, Conclusion, Conjunct, Demand, LivenessCase};
use crate::facts::Facts;
use crate::knowledge::Knowledge;
use crate::leftover::Searcher;
use crate::safety::Breaking;
use crate::sets::Sets;
use crate::slicer::Slicer;
use crate::story::StoryRow;
use crate::{names, rounds};

/// A conclusion for each of the properties. The knowledge has the lemmas of safety already.
pub fn decide(
    slicer: &mut Slicer<'_>,
    searcher: &Searcher<'_>,
    mut knowledge: Knowledge<'_>,
    properties: &[usize],
    lemmas: &[usize],
) -> Limited<BTreeMap<usize, Conclusion>> {
    let ground = knowledge.ground;
    let names = names::of_conjuncts(slicer.sets.coordinates.instance, ground, properties, searcher.budget)?;
    let mut regions: BTreeMap<Vec<Diagram>, Vec<(usize, &Case)>> = BTreeMap::new();
    for &property in properties {
        for case in &ground.properties[property].cases {
            let premise = premise(&mut slicer.sets, &knowledge, case)?;
            regions.entry(knowledge.closed_around(slicer, &premise)?).or_default().push((property, case));
        }
    }
    let reachable_ends = [&knowledge.facts.sets[..], &[terminal(&mut slicer.sets)?]].concat();
    for &lemma in lemmas {
        knowledge.learn_liveness(&mut slicer.sets, lemma)?;
    }

    let mut conclusions: BTreeMap<usize, Conclusion> = BTreeMap::new();
    for (region, cases) in regions {
        let ends = slicer.sets.all(&[&reachable_ends[..], &region].concat())?;
        let mut maker =
            GoalMaker { sets: &mut slicer.sets, knowledge: &knowledge, names: &names, conjuncts: Vec::new() };
        let mut goals = Vec::new();
        for (property, case) in cases {
            let mut goal = maker.goal(property, case)?;
            goal.conclusion = maker.deadlock(&goal, ends)?;
            goals.push(goal);
        }
        for hint in hints(ground) {
            let position = maker.conjunct(hint, "legitimate")?;
            maker.conjuncts[position].is_hint = true;
        }
        let mut climb = Climb {
            conjuncts: maker.conjuncts,
            slicer,
            facts: Facts { sets: [&knowledge.facts.sets[..], &region].concat(), ..knowledge.facts.clone() },
            story: knowledge.story.clone(),
            goals,
            doubts: BTreeMap::new(),
        };
        for (property, conclusion) in rounds::finish(&mut climb, searcher) {
            if conclusions.get(&property).is_none_or(|earlier| weight(&conclusion) > weight(earlier)) {
                conclusions.insert(property, conclusion);
            }
        }
        if region.is_empty() {
            knowledge.facts = climb.facts;
            knowledge.story = climb.story;
        }
    }
    Ok(conclusions)
}

/// The case with the most weight speaks for its property. Of those that hold, that is the last to be proved.
fn weight(conclusion: &Conclusion) -> (u8, usize) {
    match conclusion.finding {
        Finding::Holds => (0, conclusion.outline.as_ref().map_or(0, |outline| outline.stairs.len())),
        Finding::Undecided(_) => (1, 0),
        Finding::Violated { .. } => (2, 0),
    }
}

fn premise(sets: &mut Sets<'_>, knowledge: &Knowledge<'_>, case: &Case) -> Limited<Vec<Diagram>> {
    if let Form::LeadsTo(premise, _) = case.form { knowledge.conjuncts_of(sets, premise) } else { Ok(Vec::new()) }
}

fn terminal(sets: &mut Sets<'_>) -> Limited<Diagram> {
    let mut terminal = TRUE;
    for node in &sets.coordinates.quotient.system.nodes {
        let enabled = sets.of_reduced(node.enabled)?;
        terminal = sets.without(terminal, enabled)?;
    }
    Ok(terminal)
}

/// Makes the goals of one region, which share their conjuncts.
struct GoalMaker<'a, 's> {
    sets: &'s mut Sets<'a>,
    knowledge: &'s Knowledge<'s>,
    names: &'s HashMap<Term, String>,
    conjuncts: Vec<Conjunct>,
}

impl GoalMaker<'_, '_> {
    /// Its position. `whole` names it if its own text was not found.
    fn conjunct(&mut self, term: Term, whole: &str) -> Limited<usize> {
        let set = self.sets.of(term)?;
        if let Some(position) = self.conjuncts.iter().position(|other| other.set == set) {
            return Ok(position);
        }
        let name = self.names.get(&term).map_or(whole, String::as_str).to_owned();
        self.conjuncts.push(Conjunct { set, name, is_proved: false, is_hint: false });
        Ok(self.conjuncts.len() - 1)
    }

    fn target(&mut self, target: Term, property: usize) -> Limited<Vec<usize>> {
        let name = &self.sets.coordinates.instance.protocol.properties[property].name;
        conjuncts(&self.knowledge.ground.terms, target).into_iter().map(|term| self.conjunct(term, name)).collect()
    }

    fn goal(&mut self, property: usize, case: &Case) -> Limited<LivenessCase> {
        let mut form = case.form;
        let demand = match case.form {
            Form::Converges(target) | Form::LeadsTo(_, target) => {
                form = Form::Converges(target);
                Demand::Meets(self.target(target, property)?)
            }
            Form::EventuallyAlways(ground::Goal::Configuration(target)) => {
                Demand::StaysIn(self.target(target, property)?)
            }
            Form::EventuallyAlways(ground::Goal::Step(demand)) => {
                Demand::Avoids(Breaking::new(self.sets, &self.knowledge.ground.terms, demand)?)
            }
            Form::Always(_) | Form::Step(_) => unreachable!("a property's cases have one form"),
        };
        let sources = [premise(self.sets, self.knowledge, case)?, self.knowledge.starts.clone()].concat();
        Ok(LivenessCase {
            property,
            demand,
            case: Case { binding: case.binding.clone(), form },
            sources,
            conclusion: None,
        })
    }

    /// The goal's conclusion, if one of the configurations where a run may end is outside its target.
    fn deadlock(&mut self, goal: &LivenessCase, ends: Diagram) -> Limited<Option<Conclusion>> {
        let sets = &mut *self.sets;
        let coordinates = sets.coordinates;
        let mut stuck = None;
        for conjunct in goal.conjuncts().iter().map(|&conjunct| &self.conjuncts[conjunct]) {
            let deadlocks = sets.without(ends, conjunct.set)?;
            let Some(values) = sets.first(deadlocks) else { continue };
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
            stuck.get_or_insert_with(|| {
                let fact = format!("`{}` holds", conjunct.name);
                let digits = sets.reads(deadlocks).clone();
                let finding = Finding::Undecided(StairsLimit::Stuck { fact: fact.clone() }.into());
                let row = StoryRow {
                    fact,
                    variables: coordinates.variables(&digits),
                    states: sets.count(deadlocks, &digits),
                };
                let failed = (row, Obstacle::Deadlock(coordinates.configuration(&values)));
                Conclusion { finding, outline: Some(self.knowledge.story.outline(coordinates.instance, Some(failed))) }
            });
        }
        Ok(stuck)
    }
}
