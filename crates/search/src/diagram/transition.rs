//! The steps of one node, or those of all nodes together, as one relation.

use hashbrown::HashMap;
use stabcheck_diagram::TRUE;
use stabcheck_lang::Scheduler;

use super::arena::{Arena, Diagram, Outgrown};
use super::image::{Frame, Labels};
use super::levels::{LevelKind, STAYS};
use super::terms::Compiler;
use crate::base::set::members;
use crate::system::System;
use crate::system::scheduling::{moves_all_enabled, separates_neighbors};

pub struct Transition {
    /// The nodes that may move, ascending.
    pub movers: Vec<usize>,
    pub frame: Frame,
    /// Over the state before and the state after, for each way that the coins can fall.
    pub edges: Diagram,
    /// The same with the movers' labels, unless it was built without.
    labelled: Option<Diagram>,
}

impl Transition {
    /// The steps of any set of nodes from some states, given the moves of each. No two of them may write the same digit.
    ///
    /// Without labels this is several times quicker than [`TransitionBuilder::transition`].
    pub fn of_any_movers(arena: &Arena, singles: &[Self], sources: &Diagram) -> Result<Self, Outgrown> {
        let levels = arena.levels();
        let mut steps = sources.clone();
        let mut nothing_changes = arena.constant(true);
        let mut has_idle_move = arena.constant(false);
        for (p, single) in singles.iter().enumerate().rev() {
            let own = (0..levels.cells.len()).filter(|&digit| levels.writers[digit] == [p]);
            let stays = arena.make(|forest| {
                let mut stays = TRUE;
                for cell in own.flat_map(|digit| &levels.cells[digit]) {
                    let before = forest.variable(cell.level);
                    let after = forest.variable(cell.level + 1);
                    let is_same = forest.zip(before, after, |before, after| (before == after).into());
                    stays = forest.and(stays, is_same);
                }
                stays
            })?;
            steps = steps.and(&single.edges.or(&stays)?)?;
            nothing_changes = nothing_changes.and(&stays)?;
            has_idle_move = has_idle_move
                .or(&single.edges.and(&stays)?.hide(|level| levels.kinds[level as usize] == LevelKind::After)?)?;
        }
        // Somebody must move, so a step changes nothing only where some move does.
        let edges = steps.without(&nothing_changes.without(&has_idle_move)?)?;
        let movers = Vec::from_iter(0..singles.len());
        let written = Vec::from_iter((0..levels.cells.len()).filter(|&digit| !levels.writers[digit].is_empty()));
        Ok(Self { frame: arena.frame(&movers, &written), movers, edges, labelled: None })
    }

    /// Adds the steps from other states, of the same nodes.
    pub fn extend(&mut self, other: &Self) -> Result<(), Outgrown> {
        let edges = self.edges.or(&other.edges)?;
        self.labelled = match (&self.labelled, &other.labelled) {
            (Some(own), Some(other)) => Some(own.or(other)?),
            _ => None,
        };
        self.edges = edges;
        Ok(())
    }

    pub fn has_labels(&self) -> bool {
        self.labelled.is_some()
    }

    pub fn labelled(&self) -> &Diagram {
        self.labelled.as_ref().expect("whoever needs labels asks for them first")
    }

    /// Where `care` holds and some step may end in the target.
    pub fn before(&self, target: &Diagram, care: &Diagram) -> Result<Diagram, Outgrown> {
        self.edges.before(&self.frame, target, care, Labels::Hidden)
    }

    /// The same, where `care` also says which decisions may be taken.
    pub fn before_by(&self, target: &Diagram, care: &Diagram) -> Result<Diagram, Outgrown> {
        self.labelled().before(&self.frame, target, care, Labels::Hidden)
    }

    pub fn after(&self, source: &Diagram) -> Result<Diagram, Outgrown> {
        self.edges.after(&self.frame, source)
    }

    /// The states of a set, each with labels that no coin takes out of it. Those include the labels of no step.
    /// The region holds the set.
    pub fn never_leaving(&self, set: &Diagram, region: &Diagram) -> Result<Diagram, Outgrown> {
        set.without(&self.labelled().before(&self.frame, &set.not()?, region, Labels::Kept)?)
    }
}

/// Builds the transitions of one system, which have many parts in common.
pub struct TransitionBuilder<'a> {
    compiler: &'a mut Compiler,
    arena: Arena,
    system: &'a System,
    scheduler: Scheduler,
    /// For each node and each of its ways, where it can move so and its two levels say that it does.
    ways: Vec<Vec<Diagram>>,
    /// By a digit and the movers that write it.
    changes: HashMap<(usize, Vec<usize>), Diagram>,
}

impl<'a> TransitionBuilder<'a> {
    pub fn new(compiler: &'a mut Compiler, system: &'a System, scheduler: Scheduler) -> Result<Self, Outgrown> {
        let arena = compiler.arena.clone();
        let mut builder = Self { compiler, arena, system, scheduler, ways: Vec::new(), changes: HashMap::new() };
        for (p, node) in system.nodes.iter().enumerate() {
            let mut ways = Vec::new();
            for way in &builder.arena.levels().decisions[p].ways {
                let choice = &node.choices[way.choice];
                let guard = builder.compiler.of_state(system, choice.guard)?;
                let possible = builder.compiler.of_state(system, choice.outcomes[way.outcome].possible)?;
                ways.push(guard.and(&possible)?.and(&builder.decides(p, way.label, way.pick)?)?);
            }
            builder.ways.push(ways);
        }
        Ok(builder)
    }

    /// The steps that the scheduler may make with these nodes, from some states.
    pub fn transition(&mut self, movers: Vec<usize>, sources: &Diagram) -> Result<Transition, Outgrown> {
        let arena = self.arena.clone();
        let levels = arena.levels();
        let writers_among =
            |digit: usize| Vec::from_iter(levels.writers[digit].iter().copied().filter(|p| movers.contains(p)));
        let mut written = Vec::from_iter((0..levels.cells.len()).filter(|&digit| !writers_among(digit).is_empty()));
        written.sort_by_key(|&digit| levels.cells[digit].first().map(|cell| cell.level));

        // From the bottom up, with each digit at its first writer. A pick is hidden once all that it changes is there.
        let mut labelled = sources.clone();
        for &p in movers.iter().rev() {
            let mut local = self.decisions(p, movers.len() > 1)?;
            let mut is_done = vec![true; levels.decisions.len()];
            let mut is_shared = false;
            for &digit in written.iter().rev() {
                let writers = writers_among(digit);
                if writers[0] < p {
                    writers.iter().for_each(|&q| is_done[q] = false);
                } else if writers[0] == p {
                    is_shared |= writers.len() > 1;
                    local = local.and(&self.change(digit, writers)?)?;
                }
            }
            if is_done[p] {
                local = local.hide(|level| level == levels.decisions[p].pick_level)?;
            }
            labelled = labelled.and(&local)?;
            if is_shared {
                let done = (p..is_done.len()).filter(|&q| is_done[q]);
                let picks: Vec<_> = done.map(|q| levels.decisions[q].pick_level).collect();
                labelled = labelled.hide(|level| picks.contains(&level))?;
            }
        }
        if movers.len() > 1 {
            labelled = labelled.and(&self.allowed_movers()?)?;
        }
        let edges = labelled.hide_labels()?;
        Ok(Transition { frame: arena.frame(&movers, &written), movers, edges, labelled: Some(labelled) })
    }

    fn decides(&self, p: usize, label: u32, pick: u32) -> Result<Diagram, Outgrown> {
        let decision = &self.arena.levels().decisions[p];
        self.arena.make(|forest| {
            let has_label = forest.is(decision.label_level, label);
            let has_pick = forest.is(decision.pick_level, pick);
            forest.and(has_label, has_pick)
        })
    }

    /// What a node can do in each state.
    fn decisions(&mut self, p: usize, may_stay: bool) -> Result<Diagram, Outgrown> {
        let mut all = if may_stay { self.decides(p, STAYS, 0)? } else { self.arena.constant(false) };
        if moves_all_enabled(self.scheduler) {
            for choice in &self.system.nodes[p].choices {
                all = all.without(&self.compiler.of_state(self.system, choice.guard)?)?;
            }
        }
        self.ways[p].iter().try_fold(all, |all, way| all.or(way))
    }

    /// That a digit after the step is the digit before, and what these nodes add to it.
    fn change(&mut self, digit: usize, writers: Vec<usize>) -> Result<Diagram, Outgrown> {
        let key = (digit, writers);
        if let Some(change) = self.changes.get(&key) {
            return Ok(change.clone());
        }
        let size = self.system.sizes()[digit] as i64;
        let mut sum = self.compiler.digit(self.system, digit)?;
        for &p in &key.1 {
            let added = self.added(p, digit)?;
            let add = |sum: i64, added: i64| sum.wrapping_add(added).rem_euclid(size);
            sum = self.arena.make(|forest| forest.zip(sum.root(), added.root(), add))?;
        }
        let mut change = self.arena.constant(true);
        for cell in self.arena.levels().cells[digit].iter().rev() {
            // The leaves of a forest that has met its limit may be anything.
            let in_cell = |sum: i64| cell.of_value.get(sum as usize).map_or(0, |&value| value.into());
            change = change.and(&self.arena.make(|forest| {
                let value = forest.map(sum.root(), in_cell);
                let after = forest.variable(cell.level + 1);
                forest.zip(value, after, |value, after| (value == after).into())
            })?)?;
        }
        self.changes.insert(key, change.clone());
        Ok(change)
    }

    /// What a node adds to a digit, by its decision.
    fn added(&mut self, p: usize, digit: usize) -> Result<Diagram, Outgrown> {
        let mut added = self.arena.constant(false);
        for (way, taken) in self.arena.levels().decisions[p].ways.iter().zip(&self.ways[p]) {
            let outcome = &self.system.nodes[p].choices[way.choice].outcomes[way.outcome];
            if let Some(&(_, amount)) = outcome.adds.iter().find(|add| add.0 == digit) {
                let amount = self.compiler.of_state(self.system, amount)?;
                added = self.arena.make(|forest| forest.select(taken.root(), amount.root(), added.root()))?;
            }
        }
        Ok(added)
    }

    /// The sets of nodes that may move together.
    fn allowed_movers(&self) -> Result<Diagram, Outgrown> {
        self.arena.make(|forest| {
            let decisions = &self.arena.levels().decisions;
            let stays: Vec<_> = decisions.iter().map(|decision| forest.is(decision.label_level, STAYS)).collect();
            let all_stay = stays.iter().rev().fold(TRUE, |all, &stays| forest.and(all, stays));
            let mut allowed = forest.not(all_stay);
            for (p, node) in self.system.nodes.iter().enumerate().filter(|_| separates_neighbors(self.scheduler)) {
                for q in members(node.adjacent).filter(|&q| q != p) {
                    let one_stays = forest.or(stays[p], stays[q]);
                    allowed = forest.and(allowed, one_stays);
                }
            }
            allowed
        })
    }
}
