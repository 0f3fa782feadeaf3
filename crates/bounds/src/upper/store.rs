//! The decision diagrams of one instance, and what their levels stand for.

use hashbrown::HashMap;
use stabcheck_diagram::{Diagram, Forest, Operation, TRUE, TermDiagrams, Watch};
use stabcheck_ground::{Term, Terms};
use stabcheck_sat::meter::{Limited, Meter};

use super::clusters::{Dependencies, Nodes};
use crate::wait::Wait;

/// About what it takes to visit one child of a branch.
const NANOSECONDS_FOR_A_CHILD: u64 = 20;

/// What a node does in a step.
#[derive(Clone, Copy)]
pub enum Part {
    Stays,
    Moves,
    /// It stays, and is disabled. Only the synchronous scheduler tells this from staying.
    Idles,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Level {
    /// A [`Part`].
    Part,
    /// Whether a turn has been taken in this round.
    Turn,
    Slot {
        slot: usize,
        home: Option<usize>,
    },
    /// The level just above, after a step.
    After,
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

/// The levels go node by node: its part in a step, its turns, and then its slots.
#[derive(Default)]
pub struct Levels {
    pub all: Vec<Level>,
    pub is_after: Vec<bool>,
    pub of_part: Vec<u32>,
    pub of_turn: Vec<u32>,
    pub of_slot: Vec<u32>,
    sizes: Vec<u32>,
}

impl Levels {
    fn new(wait: &Wait<'_>, dependencies: &Dependencies) -> Self {
        let slots = &wait.system.instance.slots;
        let sizes = wait.system.ground.terms.sizes();
        let mut levels = Self { of_turn: vec![0; wait.turns.len()], of_slot: vec![0; slots.len()], ..Self::default() };
        for node in 0..wait.nodes() {
            let part = levels.add(Level::Part, Part::Idles as u32 + 1);
            levels.of_part.push(part);
            for turn in (0..wait.turns.len()).filter(|&turn| wait.turns[turn].constraint.node == node) {
                levels.of_turn[turn] = levels.add(Level::Turn, 2);
                levels.add(Level::After, 2);
            }
            for (slot, &home) in dependencies.homes.iter().enumerate() {
                if home.unwrap_or(slots[slot].owner) == node {
                    // The solver has taken every slot, so none has more than 2^16 values.
                    levels.of_slot[slot] = levels.add(Level::Slot { slot, home }, sizes[slot] as u32);
                    levels.add(Level::After, sizes[slot] as u32);
                }
            }
        }
        levels
    }

    fn add(&mut self, level: Level, size: u32) -> u32 {
        self.all.push(level);
        self.is_after.push(level == Level::After);
        self.sizes.push(size);
        self.all.len() as u32 - 1
    }
}

pub struct Store<'a> {
    pub forest: Forest<Watch<'a>>,
    pub levels: Levels,
    terms: &'a Terms,
    of_terms: TermDiagrams,
    /// Each quantifier keeps its name, so that the forest's cache serves from one use to the next.
    quantifiers: HashMap<Hidden, Operation>,
    first_age: Diagram,
    cells_kept: u32,
}

impl<'a> Store<'a> {
    pub fn new(wait: &'a Wait<'a>, dependencies: &Dependencies, meter: &'a Meter<'a>) -> Limited<Self> {
        let levels = Levels::new(wait, dependencies);
        let mut held = meter.hold(0)?;
        let permit = move |work, bytes| {
            // Each of the forest's tables may be about to double.
            held.grow_to(2 * bytes as usize)?;
            meter.spend((work * NANOSECONDS_FOR_A_CHILD) as usize)
        };
        let forest = Forest::new(levels.sizes.clone(), Watch::new(permit));
        Ok(Self {
            first_age: forest.age(),
            forest,
            terms: &wait.system.ground.terms,
            of_terms: TermDiagrams::new(levels.of_slot.clone()),
            levels,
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

    pub fn plays(&mut self, node: usize, part: Part) -> Diagram {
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
            (Level::Part, Hidden::Parts) | (Level::Turn, Hidden::Turns) => true,
            (Level::Slot { home: None, .. }, Hidden::SlotsOfNobody) => true,
            (Level::Slot { home: Some(home), .. }, Hidden::StatesOf(nodes)) => nodes.contains(&home),
            _ => false,
        };
        self.forest.and_exists(operation, a, b, &is_hidden)
    }

    /// All that steps lead to from a set without leaving another.
    pub fn reach(&mut self, steps: Diagram, from: Diagram, within: Diagram) -> Limited<Diagram> {
        let mut reached = from;
        loop {
            let after = self.forest.after(steps, reached, &self.levels.is_after);
            let after = self.forest.and(after, within);
            let more = self.forest.or(reached, after);
            self.forest.check()?;
            if more == reached {
                return Ok(reached);
            }
            reached = more;
        }
    }

    /// Drops all diagrams but these, once most of the forest is garbage.
    pub fn tidy(&mut self, kept: &mut [&mut [Diagram]]) {
        // A smaller forest is not worth the loss of its cache.
        const FEW_CELLS: u32 = 1 << 22;
        if self.forest.cells_before(self.forest.age()) / 2 < self.cells_kept.max(FEW_CELLS) {
            return;
        }
        let mut all: Vec<_> = kept.iter().flat_map(|diagrams| diagrams.iter().copied()).collect();
        self.of_terms.forget();
        self.forest.keep_only(self.first_age, &mut all);
        for (diagram, renamed) in kept.iter_mut().flat_map(|diagrams| diagrams.iter_mut()).zip(all) {
            *diagram = renamed;
        }
        self.cells_kept = self.forest.cells_before(self.forest.age());
    }
}
