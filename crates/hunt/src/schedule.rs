//! What a scheduler knows of a run: who is enabled, who is owed a turn, and what the run has cost.

use stabcheck_lang::{FairGroup, Instance, Scheduler};
use stabcheck_verdict::{Task, Unit};

use crate::dice::Dice;
use crate::overtaking::Overtaking;
use crate::walker::Walker;

/// With at most this many enabled nodes, random subsets are drawn until one has no two neighbours, which gives
/// each independent set the same chance.
const FEW: usize = 32;
const TRIES: usize = 1000;
/// The passes of Glauber dynamics that stand in for a uniform independent set.
const PASSES: usize = 16;

/// A Byzantine node's moves cost nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Costs {
    pub steps: u64,
    pub moves: u64,
    /// Those that have begun.
    pub rounds: u64,
}

impl Costs {
    pub fn of(self, unit: Unit) -> u64 {
        match unit {
            Unit::Steps => self.steps,
            Unit::Moves => self.moves,
            Unit::Rounds => self.rounds,
        }
    }
}

pub(crate) struct Schedule<'a> {
    instance: &'a Instance,
    task: Task,
    /// In no particular order.
    enabled: Vec<usize>,
    /// Each node's position in `enabled`.
    places: Vec<Option<usize>>,
    /// No round and no bound waits for these.
    is_byzantine: Vec<bool>,
    overtaking: Option<Overtaking>,
    /// The groups of rules that a round waits for at each node, beside the node itself.
    fair_groups: Vec<FairGroup>,
    /// For each node, whether the round still waits for it.
    is_pending: Vec<bool>,
    /// The same for each node and then each fair group.
    is_group_pending: Vec<bool>,
    pending: usize,
    pub costs: Costs,
}

impl<'a> Schedule<'a> {
    pub fn new(instance: &'a Instance, task: &Task) -> Self {
        let nodes = instance.network.nodes();
        let fair_groups = if task.fairness.forbids_starvation() { instance.protocol.fair_groups() } else { Vec::new() };
        Self {
            instance,
            task: *task,
            enabled: Vec::new(),
            places: vec![None; nodes],
            is_byzantine: vec![false; nodes],
            overtaking: None,
            is_pending: vec![false; nodes],
            is_group_pending: vec![false; nodes * fair_groups.len()],
            fair_groups,
            pending: 0,
            costs: Costs::default(),
        }
    }

    /// Begins a run from where the walker is.
    pub fn restart(&mut self, walker: &impl Walker) {
        let protocol = &self.instance.protocol;
        let nodes = self.places.len();
        self.enabled.clear();
        self.places.fill(None);
        self.overtaking = self.task.fairness.bound().map(|k| Overtaking::new(k as usize, nodes));
        self.is_pending.fill(false);
        self.is_group_pending.fill(false);
        self.pending = 0;
        self.costs = Costs::default();
        for node in 0..nodes {
            self.is_byzantine[node] =
                protocol.byzantine.is_some() && walker.can_run(node, |rules| protocol.is_byzantine(rules));
            if walker.is_enabled(node) {
                self.enable(node);
            }
        }
    }

    pub fn enabled(&self) -> &[usize] {
        &self.enabled
    }

    pub fn overtaking(&self) -> Option<&Overtaking> {
        self.overtaking.as_ref()
    }

    /// Call this before the walker moves these nodes.
    pub fn before_step(&mut self, movers: &[usize], walker: &impl Walker) {
        let correct = movers.iter().filter(|&&node| !self.is_byzantine[node]).count() as u64;
        self.costs.steps += correct.min(1);
        self.costs.moves += correct;
        if self.pending == 0 && correct > 0 {
            self.begin_round(walker);
        }
        if let Some(overtaking) = &mut self.overtaking {
            overtaking.record(movers, &self.is_byzantine);
        }
    }

    /// Call this after the walker has moved them.
    pub fn after_step(&mut self, movers: &[usize], walker: &impl Walker) {
        for (position, &node) in movers.iter().enumerate() {
            self.serve(node);
            self.serve_groups(node, |group| group.has_one_of(walker.ran(position)));
        }
        for &node in walker.touched() {
            match (self.places[node], walker.is_enabled(node)) {
                (None, true) => self.enable(node),
                (Some(place), false) => self.disable(node, place),
                (None, false) | (Some(_), true) => {}
            }
            self.serve_groups(node, |group| !walker.can_run(node, |rules| group.has_one_of(rules)));
        }
    }

    fn begin_round(&mut self, walker: &impl Walker) {
        self.costs.rounds += 1;
        for &node in self.enabled.iter().filter(|&&node| !self.is_byzantine[node]) {
            self.is_pending[node] = true;
            self.pending += 1;
            for (position, group) in self.fair_groups.iter().enumerate() {
                if walker.can_run(node, |rules| group.has_one_of(rules)) {
                    self.is_group_pending[node * self.fair_groups.len() + position] = true;
                    self.pending += 1;
                }
            }
        }
    }

    #[inline]
    fn serve(&mut self, node: usize) {
        self.pending -= usize::from(self.is_pending[node]);
        self.is_pending[node] = false;
    }

    #[inline]
    fn serve_groups(&mut self, node: usize, is_served: impl Fn(FairGroup) -> bool) {
        for (position, &group) in self.fair_groups.iter().enumerate() {
            let is_pending = &mut self.is_group_pending[node * self.fair_groups.len() + position];
            if *is_pending && is_served(group) {
                *is_pending = false;
                self.pending -= 1;
            }
        }
    }

    fn enable(&mut self, node: usize) {
        self.places[node] = Some(self.enabled.len());
        self.enabled.push(node);
        if let Some(overtaking) = &mut self.overtaking
            && !self.is_byzantine[node]
        {
            overtaking.begin_waiting(node);
        }
    }

    fn disable(&mut self, node: usize, place: usize) {
        self.enabled.swap_remove(place);
        if let Some(&moved) = self.enabled.get(place) {
            self.places[moved] = Some(place);
        }
        self.places[node] = None;
        self.serve(node);
        if let Some(overtaking) = &mut self.overtaking {
            overtaking.stop_waiting(node);
        }
    }

    /// Draws the nodes that move next, without listing the sets. Some node must be enabled.
    pub fn draw(&self, movers: &mut Vec<usize>, dice: &mut Dice) {
        movers.clear();
        while movers.is_empty() {
            match self.task.scheduler {
                Scheduler::Central => movers.push(*dice.pick(&self.enabled)),
                Scheduler::Synchronous => movers.extend_from_slice(&self.enabled),
                Scheduler::Distributed => movers.extend(self.enabled.iter().filter(|_| dice.flip())),
                Scheduler::LocallyCentral => {
                    let is_drawn = self.independent(dice);
                    movers.extend(self.enabled.iter().zip(is_drawn).filter_map(|(&node, is)| is.then_some(node)));
                }
            }
            if let Some(overtaking) = &self.overtaking {
                overtaking.hold_back(movers);
            }
        }
    }

    /// For each enabled node, whether it is in a random set with no two neighbours.
    fn independent(&self, dice: &mut Dice) -> Vec<bool> {
        let network = &self.instance.network;
        let is_free = |place: usize, set: &[bool]| {
            let node = self.enabled[place];
            let mut around = network.ins[node].iter().chain(&network.outs[node]);
            around.all(|&other| self.places[other].is_none_or(|place| !set[place]))
        };
        let count = self.enabled.len();
        let mut set = vec![false; count];
        if count <= FEW {
            for _ in 0..TRIES {
                set.fill_with(|| dice.flip());
                if (0..count).all(|place| !set[place] || is_free(place, &set)) {
                    return set;
                }
            }
            set.fill(false);
        }
        for _ in 0..PASSES * count {
            let place = dice.below(count);
            set[place] = dice.flip() && is_free(place, &set);
        }
        set
    }
}
