//! The decision diagrams of one instance.

use hashbrown::HashMap;
use stabcheck_diagram::{CallerLimits, Diagram, Forest, Operation, TRUE, TermDiagrams};
use stabcheck_ground::{Term, Terms};
use stabcheck_sat::meter::{Limited, Meter};

use super::clusters::{Dependencies, Nodes};
use super::levels::{Activity, Level, Levels, Order};
use crate::wait::Wait;

/// About what it takes to visit one child of a branch.
const NANOSECONDS_FOR_A_CHILD: u64 = 20;

#[derive(Clone, Copy)]
pub enum Direction {
    Forward,
    Backward,
}

/// Levels to quantify.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Hidden {
    Parts,
    /// Only before a step.
    Turns,
    /// Only before a step.
    StatesOf(Nodes),
    SlotsOfNobody,
}

pub struct Store<'a> {
    pub forest: Forest<CallerLimits<'a>>,
    pub levels: Levels,
    homes: Vec<Option<usize>>,
    terms: &'a Terms,
    of_terms: TermDiagrams,
    /// Each quantifier keeps its name, so that the forest's cache serves from one use to the next.
    quantifiers: HashMap<Hidden, Operation>,
    first_age: Diagram,
    cells_kept: u32,
}

impl<'a> Store<'a> {
    pub fn new(wait: &'a Wait<'a>, dependencies: &Dependencies, order: Order, meter: &'a Meter<'a>) -> Limited<Self> {
        let levels = Levels::new(wait, dependencies, order);
        let mut held = meter.hold(0)?;
        let permit = move |work, bytes| {
            // Each of the forest's tables may be about to double.
            held.grow_to(2 * bytes as usize)?;
            meter.spend((work * NANOSECONDS_FOR_A_CHILD) as usize)
        };
        let forest = Forest::new(levels.sizes.clone(), CallerLimits::new(permit));
        Ok(Self {
            first_age: forest.age(),
            forest,
            terms: &wait.system.ground.terms,
            of_terms: TermDiagrams::new(levels.of_slot.clone()),
            levels,
            homes: dependencies.homes.clone(),
            quantifiers: HashMap::new(),
            cells_kept: 0,
        })
    }

    /// From now on the forest stops after this much effort.
    pub fn allow(&mut self, effort: u64) {
        self.forest.allow_work(effort / NANOSECONDS_FOR_A_CHILD);
    }

    pub fn of_term(&mut self, term: Term) -> Limited<Diagram> {
        let diagram = self.of_terms.of(&mut self.forest, self.terms, term);
        self.forest.check()?;
        Ok(diagram.expect("one configuration decides the terms of a wait"))
    }

    /// That a level has this value after a step.
    pub fn becomes(&mut self, level: u32, value: Diagram) -> Diagram {
        let after = self.forest.variable(level + 1);
        self.forest.zip(value, after, |value, after| (value == after).into())
    }

    pub fn stays(&mut self, level: u32) -> Diagram {
        let before = self.forest.variable(level);
        self.becomes(level, before)
    }

    pub fn plays(&mut self, node: usize, part: Activity) -> Diagram {
        self.forest.is(self.levels.of_part[node], part as u32)
    }

    pub fn hide(&mut self, condition: Diagram, hidden: Hidden) -> Diagram {
        self.and_hide(condition, TRUE, hidden)
    }

    /// Whether two conditions hold together for some values of the hidden levels.
    pub fn and_hide(&mut self, a: Diagram, b: Diagram, hidden: Hidden) -> Diagram {
        if hidden == Hidden::StatesOf(Vec::new()) {
            return self.forest.and(a, b);
        }
        let operation = *self.quantifiers.entry(hidden.clone()).or_insert_with(|| self.forest.fresh_operation());
        let is_hidden = |level: u32| match (self.levels.all[level as usize], &hidden) {
            (Level::Activity(_), Hidden::Parts) | (Level::Turn(_), Hidden::Turns) => true,
            (Level::Slot(slot), Hidden::SlotsOfNobody) => self.homes[slot].is_none(),
            (Level::Slot(slot), Hidden::StatesOf(nodes)) => self.homes[slot].is_some_and(|home| nodes.contains(&home)),
            _ => false,
        };
        self.forest.and_exists(operation, a, b, &is_hidden)
    }

    /// What one step leads to from a set, or leads from into it.
    pub fn image(&mut self, direction: Direction, steps: Diagram, set: Diagram) -> Diagram {
        match direction {
            Direction::Forward => self.forest.after(steps, set, &self.levels.is_after),
            Direction::Backward => self.forest.before(steps, set, &self.levels.is_after),
        }
    }

    /// The same for any number of steps that do not leave another set.
    pub fn reach(&mut self, direction: Direction, steps: Diagram, from: Diagram, within: Diagram) -> Limited<Diagram> {
        let mut reached = from;
        loop {
            let next = self.image(direction, steps, reached);
            let next = self.forest.and(next, within);
            let more = self.forest.or(reached, next);
            self.forest.check()?;
            if more == reached {
                return Ok(reached);
            }
            reached = more;
        }
    }

    /// Drops all diagrams but these, once most of the forest is garbage.
    pub fn tidy<'d>(&mut self, kept: impl Iterator<Item = &'d mut Diagram>) {
        // A smaller forest is not worth the loss of its cache.
        const FEW_CELLS: u32 = 1 << 22;
        if self.forest.cells_before(self.forest.age()) / 2 < self.cells_kept.max(FEW_CELLS) {
            return;
        }
        let kept: Vec<_> = kept.collect();
        let mut all: Vec<_> = kept.iter().map(|diagram| **diagram).collect();
        self.of_terms.forget();
        self.forest.keep_only(self.first_age, &mut all);
        for (diagram, renamed) in kept.into_iter().zip(all) {
            *diagram = renamed;
        }
        self.cells_kept = self.forest.cells_before(self.forest.age());
    }
}
