//! A proof under way: its goals, its facts, and what one more slice adds to them.

use std::collections::BTreeMap;

use stabcheck_diagram::{Diagram, FALSE};
use stabcheck_ground::Case;
use stabcheck_sat::meter::Limited;
use stabcheck_verdict::Finding;
use stabcheck_verdict::outline::Outline;

use crate::digits::Digits;
use crate::facts::Facts;
use crate::safety::Breaking;
use crate::slice::{Marks, Slice};
use crate::slicer::{Cut, Slicer};
use crate::story::{News, Story, StoryRow};

/// What became of a property, or of one of its cases.
#[derive(Clone, Debug)]
pub struct Conclusion {
    /// A violation has no count.
    pub finding: Finding,
    /// There is none for a violation, or for `always` and `step`.
    pub outline: Option<Outline>,
}

/// A conjunct of some goal's target or of `legitimate`, and so a candidate for a fact.
pub struct Conjunct {
    pub set: Diagram,
    pub name: String,
    pub is_proved: bool,
    /// Whether it is worth proving even if no open goal has it.
    pub is_hint: bool,
}

/// What a goal asks of each fair end component. A target is the positions of its conjuncts.
pub enum Demand {
    Meets(Vec<usize>),
    StaysIn(Vec<usize>),
    Avoids(Breaking),
}

/// One case of a liveness property, which has no deadlock to fear.
pub struct LivenessCase {
    pub property: usize,
    pub demand: Demand,
    /// The same demand on the runs from any starts, for the search.
    pub case: Case,
    /// A run that breaks the demand is a counterexample if it begins in all of these.
    pub sources: Vec<Diagram>,
    pub conclusion: Option<Conclusion>,
}

impl LivenessCase {
    pub fn conjuncts(&self) -> &[usize] {
        match &self.demand {
            Demand::Meets(conjuncts) | Demand::StaysIn(conjuncts) => conjuncts,
            Demand::Avoids(_) => &[],
        }
    }
}

/// Why a slice is tried. It may well show something else.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Purpose {
    /// To see where some variables settle that no others change.
    Layer,
    Conjunct(usize),
    Goal(usize),
}

/// What the best slice so far could not rule out.
pub struct Doubt {
    pub cut: Cut,
    /// How many of the groups that decide the slice's moves it hides. With none, the doubt is all but certain.
    pub hidden: usize,
    pub states: Diagram,
    /// The goals for which a search from one of the states has come to nothing.
    pub searched_for: Vec<usize>,
}

pub struct Climb<'a, 's> {
    pub slicer: &'s mut Slicer<'a>,
    pub facts: Facts,
    pub story: Story,
    pub conjuncts: Vec<Conjunct>,
    pub goals: Vec<LivenessCase>,
    pub doubts: BTreeMap<Purpose, Doubt>,
}

/// What a slice has shown, before it is taken in.
#[derive(Default)]
struct Gain {
    conjuncts: Vec<usize>,
    goals: Vec<usize>,
    moving: Marks,
    prompt: Marks,
    values: Option<u64>,
}

impl Climb<'_, '_> {
    pub fn open_goals(&self) -> Vec<usize> {
        (0..self.goals.len()).filter(|&goal| self.goals[goal].conclusion.is_none()).collect()
    }

    pub fn is_open(&self, purpose: Purpose) -> bool {
        let mut goals = self.goals.iter().filter(|goal| goal.conclusion.is_none());
        match purpose {
            Purpose::Layer => goals.next().is_some(),
            Purpose::Conjunct(conjunct) => {
                let Conjunct { is_proved, is_hint, .. } = self.conjuncts[conjunct];
                !is_proved && goals.any(|goal| is_hint || goal.conjuncts().contains(&conjunct))
            }
            // That a run stays in a target is nothing but its conjuncts.
            Purpose::Goal(goal) => {
                self.goals[goal].conclusion.is_none() && !matches!(self.goals[goal].demand, Demand::StaysIn(_))
            }
        }
    }

    /// The open ones, but for the layers.
    pub fn purposes(&self) -> Vec<Purpose> {
        let conjuncts = (0..self.conjuncts.len()).map(Purpose::Conjunct);
        let goals = (0..self.goals.len()).map(Purpose::Goal);
        conjuncts.chain(goals).filter(|&purpose| self.is_open(purpose)).collect()
    }

    pub fn name(&self, purpose: Purpose) -> Option<&str> {
        let properties = &self.slicer.sets.coordinates.instance.protocol.properties;
        match purpose {
            Purpose::Layer => None,
            Purpose::Conjunct(conjunct) => Some(&self.conjuncts[conjunct].name),
            Purpose::Goal(goal) => Some(&properties[self.goals[goal].property].name),
        }
    }

    /// The digits that a slice must keep to serve a purpose.
    pub fn reads(&mut self, purpose: Purpose) -> Digits {
        let sets = match purpose {
            Purpose::Layer => Vec::new(),
            Purpose::Conjunct(conjunct) => vec![self.conjuncts[conjunct].set],
            Purpose::Goal(goal) => match &self.goals[goal].demand {
                Demand::Avoids(breaking) => [&breaking.sources[..], &[breaking.forbidden]].concat(),
                Demand::Meets(_) | Demand::StaysIn(_) => self.target(goal),
            },
        };
        self.slicer.sets.reads_of_all(&sets)
    }

    pub fn target(&self, goal: usize) -> Vec<Diagram> {
        self.goals[goal].conjuncts().iter().map(|&conjunct| self.conjuncts[conjunct].set).collect()
    }

    /// Its text, if it is one conjunct in the source.
    pub fn words_for_target(&self, goal: usize) -> String {
        let mut names =
            Vec::from_iter(self.goals[goal].conjuncts().iter().map(|&conjunct| &self.conjuncts[conjunct].name));
        names.dedup();
        match names[..] {
            [name] => format!("`{name}`"),
            _ => format!("the target of `{}`", self.name(Purpose::Goal(goal)).unwrap_or_default()),
        }
    }

    /// Says whether the cut's slice was a stair. `hidden` is as in a [`Doubt`].
    pub fn attempt(&mut self, purpose: Purpose, cut: &Cut, slice: Slice, hidden: usize) -> Limited<bool> {
        let mut decided = self.purposes();
        decided.retain(|&other| self.reads(other).is_subset(&cut.kept));
        let mut targets = Vec::new();
        for &other in &decided {
            if let Purpose::Goal(goal) = other
                && let Demand::Meets(_) = self.goals[goal].demand
            {
                targets.push(self.slicer.sets.all(&self.target(goal))?);
            }
        }
        let every_node = Marks::MAX >> (Marks::BITS as usize - self.slicer.nodes());
        let nodes = if purpose == Purpose::Layer { every_node & !self.facts.prompt } else { 0 };
        let answer = self.slicer.recurrent(&self.facts, cut, slice, &targets, nodes)?;
        let recurrent = self.slicer.sets.of_table(&answer.states, &cut.kept)?;

        let mut gain = Gain { moving: answer.moving & !self.facts.moving, prompt: answer.prompt, ..Gain::default() };
        let mut missing = answer.missing.iter();
        for other in decided {
            let states = match other {
                Purpose::Layer => continue,
                Purpose::Conjunct(conjunct)
                    if self.slicer.sets.is_subset(recurrent, self.conjuncts[conjunct].set)? =>
                {
                    FALSE
                }
                Purpose::Conjunct(_) if other != purpose => continue,
                Purpose::Conjunct(conjunct) => self.slicer.sets.without(recurrent, self.conjuncts[conjunct].set)?,
                Purpose::Goal(goal) if let Demand::Avoids(breaking) = &self.goals[goal].demand => {
                    let within = Cut { states: recurrent, ..cut.clone() };
                    let forbidden = breaking.steps(&mut self.slicer.sets)?;
                    match self.slicer.breach(&self.facts.sets, &within, forbidden, true)? {
                        Some(breach) => self.slicer.sets.only(&cut.kept, &cut.spread(&breach.before))?,
                        None => FALSE,
                    }
                }
                Purpose::Goal(_) => self.slicer.sets.of_table(missing.next().expect("it is a target"), &cut.kept)?,
            };
            match other {
                Purpose::Conjunct(conjunct) if states == FALSE => gain.conjuncts.push(conjunct),
                Purpose::Goal(goal) if states == FALSE => gain.goals.push(goal),
                _ if other == purpose => {
                    self.doubt(purpose, Doubt { cut: cut.clone(), hidden, states, searched_for: Vec::new() });
                }
                _ => {}
            }
        }
        let values = self.slicer.sets.count(recurrent, &cut.kept);
        if recurrent != cut.states && (recurrent == FALSE || purpose == Purpose::Layer && 2 * values <= cut.count) {
            gain.values = Some(values);
        }
        self.take_in(gain, cut, recurrent)
    }

    fn doubt(&mut self, purpose: Purpose, doubt: Doubt) {
        if self.doubts.get(&purpose).is_none_or(|earlier| doubt.hidden < earlier.hidden) {
            self.doubts.insert(purpose, doubt);
        }
    }

    fn take_in(&mut self, gain: Gain, cut: &Cut, recurrent: Diagram) -> Limited<bool> {
        let moving = if recurrent == FALSE { 0 } else { gain.moving | gain.prompt };
        let mut news = News { moving, values: gain.values, ..News::default() };
        gain.conjuncts.iter().for_each(|&conjunct| self.conjuncts[conjunct].is_proved = true);
        for name in gain.conjuncts.iter().map(|&conjunct| &self.conjuncts[conjunct].name) {
            let is_whole = self.conjuncts.iter().all(|other| other.is_proved || other.name != *name);
            push_new(if is_whole { &mut news.holding } else { &mut news.partly_holding }, name);
        }
        for &goal in &gain.goals {
            let name = self.name(Purpose::Goal(goal)).unwrap_or_default();
            match &self.goals[goal].demand {
                Demand::Avoids(_) => push_new(&mut news.unbroken, name),
                Demand::Meets(target) if target.iter().any(|&conjunct| !self.conjuncts[conjunct].is_proved) => {
                    push_new(&mut news.met, &self.words_for_target(goal));
                }
                Demand::Meets(_) | Demand::StaysIn(_) => {}
            }
        }
        if news.is_empty() {
            return Ok(false);
        }
        let coordinates = self.slicer.sets.coordinates;
        let row = StoryRow {
            fact: news.fact(coordinates.instance),
            variables: coordinates.variables(&cut.kept),
            states: cut.count,
        };
        self.story.add_slice(&news, row);

        self.facts.narrow(&mut self.slicer.sets, recurrent, &cut.kept);
        self.facts.moving |= gain.moving;
        self.facts.prompt |= gain.prompt;
        self.doubts.retain(|_, doubt| doubt.hidden == 0);
        for &goal in &gain.goals {
            self.conclude(goal);
        }
        let sets_before = self.facts.sets.len();
        for goal in gain.goals {
            if let (Demand::Meets(_), true) = (&self.goals[goal].demand, self.is_open(Purpose::Layer)) {
                let target = self.slicer.sets.all(&self.target(goal))?;
                self.facts.add_recurring(&mut self.slicer.sets, target)?;
            }
        }
        self.review(recurrent == FALSE || self.facts.sets.len() > sets_before)?;
        Ok(true)
    }

    /// Concludes the goals that follow from the facts and the lemmas. The conjuncts need a look only if there are
    /// facts that came from no slice.
    pub fn review(&mut self, has_other_facts: bool) -> Limited<()> {
        let sets = &mut self.slicer.sets;
        let lemmas = self.facts.redeem(sets)?;
        lemmas.iter().for_each(|&lemma| self.story.add_lemma(sets.coordinates.instance, lemma));
        if has_other_facts || !lemmas.is_empty() {
            for conjunct in self.conjuncts.iter_mut().filter(|conjunct| !conjunct.is_proved) {
                conjunct.is_proved = sets.follows(conjunct.set, &self.facts.sets)?;
            }
        }
        for goal in self.open_goals() {
            let is_inside = self.goals[goal].conjuncts().iter().all(|&conjunct| self.conjuncts[conjunct].is_proved);
            let target = self.target(goal);
            let follows = match self.goals[goal].demand {
                Demand::StaysIn(_) => is_inside,
                Demand::Meets(_) => is_inside || self.facts.is_met(&mut self.slicer.sets, &target)?,
                Demand::Avoids(_) => self.facts.sets.contains(&FALSE),
            };
            if follows {
                self.conclude(goal);
            }
        }
        Ok(())
    }

    fn conclude(&mut self, goal: usize) {
        let outline = self.story.outline(self.slicer.sets.coordinates.instance, None);
        self.goals[goal].conclusion = Some(Conclusion { finding: Finding::Holds, outline: Some(outline) });
    }
}

fn push_new(names: &mut Vec<String>, name: &str) {
    if names.iter().all(|other| other != name) {
        names.push(name.to_owned());
    }
}
