//! What the starts and the lemmas say, before any end component is looked for.

use stabcheck_diagram::{Diagram, TRUE};
use stabcheck_ground::{Form, Goal, Ground, Term};
use stabcheck_sat::meter::Limited;
use stabcheck_sat::terms::conjuncts;

use crate::claims::closed_predicate;
use crate::facts::{Facts, Promise};
use crate::safety::closed_among;
use crate::sets::Sets;
use crate::slicer::Slicer;
use crate::story::Story;

pub struct Knowledge<'a> {
    pub ground: &'a Ground,
    /// The conjuncts of the starts.
    pub starts: Vec<Diagram>,
    /// Until it learns of liveness, their sets hold in every reachable configuration.
    pub facts: Facts,
    pub story: Story,
}

impl<'a> Knowledge<'a> {
    /// `starts` are conjuncts, and the lemmas are of safety.
    pub fn new(slicer: &mut Slicer<'_>, ground: &'a Ground, starts: &[Term], lemmas: &[usize]) -> Limited<Self> {
        let starts = slicer.sets.of_each(starts)?;
        let mut knowledge = Self { ground, starts, facts: Facts::default(), story: Story::default() };
        knowledge.learn_safety(&mut slicer.sets, lemmas)?;
        let invariants = knowledge.closed_around(slicer, &knowledge.starts)?;
        knowledge.facts.sets.extend(invariants);
        Ok(knowledge)
    }

    pub fn conjuncts_of(&self, sets: &mut Sets<'_>, predicate: Term) -> Limited<Vec<Diagram>> {
        sets.of_each(&conjuncts(&self.ground.terms, predicate))
    }

    /// Sets that a run never leaves once it is in all of these.
    pub fn closed_around(&self, slicer: &mut Slicer<'_>, conjuncts: &[Diagram]) -> Limited<Vec<Diagram>> {
        if conjuncts.is_empty() {
            return Ok(Vec::new());
        }
        let mut around = closed_among(slicer, &self.facts.sets, conjuncts.to_vec())?;
        for &closed in &self.facts.closed {
            if slicer.sets.follows(closed, conjuncts)? {
                around.push(closed);
            }
        }
        Ok(around)
    }

    pub fn learn_safety(&mut self, sets: &mut Sets<'_>, lemmas: &[usize]) -> Limited<()> {
        for &lemma in lemmas {
            for case in &self.ground.properties[lemma].cases {
                if let Form::Always(predicate) = case.form {
                    self.learn_sets(sets, predicate, lemma)?;
                } else if let Form::Step(demand) = case.form
                    && let Some(closed) = closed_predicate(&self.ground.terms, demand)
                {
                    self.facts.closed.push(sets.of(closed)?);
                }
            }
        }
        Ok(())
    }

    pub fn learn_liveness(&mut self, sets: &mut Sets<'_>, lemma: usize) -> Limited<()> {
        for case in &self.ground.properties[lemma].cases {
            let (premise, target) = match case.form {
                Form::EventuallyAlways(Goal::Configuration(predicate)) => {
                    self.learn_sets(sets, predicate, lemma)?;
                    continue;
                }
                // A run from a start may meet the target once and never again.
                Form::Converges(target) if self.ground.starts.is_some() => {
                    let target = sets.of(target)?;
                    if self.facts.add_closed_around(sets, target)? {
                        self.story.add_lemma(sets.coordinates.instance, lemma);
                    }
                    continue;
                }
                Form::Converges(target) => (TRUE, target),
                Form::LeadsTo(premise, target) => (sets.of(premise)?, target),
                Form::EventuallyAlways(Goal::Step(_)) | Form::Always(_) | Form::Step(_) => continue,
            };
            self.facts.promises.push(Promise { premise, target: sets.of(target)?, property: lemma });
        }
        Ok(())
    }

    fn learn_sets(&mut self, sets: &mut Sets<'_>, predicate: Term, lemma: usize) -> Limited<()> {
        for conjunct in self.conjuncts_of(sets, predicate)?.into_iter().filter(|&conjunct| conjunct != TRUE) {
            self.facts.sets.push(conjunct);
            self.story.add_lemma(sets.coordinates.instance, lemma);
        }
        Ok(())
    }
}
