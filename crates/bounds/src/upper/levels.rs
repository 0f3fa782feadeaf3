//! What each level of the decision diagrams stands for.

use hashbrown::HashMap;

use super::clusters::Dependencies;
use crate::wait::Wait;

/// What a node does in a step.
#[derive(Clone, Copy)]
pub enum Activity {
    Stays,
    Moves,
    /// It stays, and is disabled. Only the synchronous scheduler tells this from staying.
    Idles,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Level {
    /// A node's [`Activity`].
    Activity(usize),
    /// Whether a turn has been had in this round.
    Turn(usize),
    Slot(usize),
    /// The level just above, after a step.
    After,
}

#[derive(Clone, Copy)]
pub enum Order {
    /// A node's part, its turns and its slots, and then the next node's. It suits clusters that are long and thin.
    ByNode,
    /// All parts and turns, and then one variable after another, those with the fewest values first. It suits rules
    /// that compare each of several variables with the same one at a few neighbours.
    ByVariable,
}

pub struct Levels {
    pub all: Vec<Level>,
    pub sizes: Vec<u32>,
    pub is_after: Vec<bool>,
    pub of_part: Vec<u32>,
    pub of_turn: Vec<u32>,
    pub of_slot: Vec<u32>,
}

impl Levels {
    pub fn new(wait: &Wait<'_>, dependencies: &Dependencies, order: Order) -> Self {
        let sizes = wait.system.ground.terms.sizes();
        let mut levels = Self {
            all: Vec::new(),
            sizes: Vec::new(),
            is_after: Vec::new(),
            of_part: vec![0; wait.nodes()],
            of_turn: vec![0; wait.turns.len()],
            of_slot: vec![0; sizes.len()],
        };
        for level in arranged(wait, dependencies, order) {
            match level {
                Level::Activity(node) => levels.of_part[node] = levels.add(level, Activity::Idles as u32 + 1),
                Level::Turn(turn) => levels.of_turn[turn] = levels.add_twice(level, 2),
                // The solver has taken every slot, so none has more than 2^16 values.
                Level::Slot(slot) => levels.of_slot[slot] = levels.add_twice(level, sizes[slot] as u32),
                Level::After => unreachable!("it comes with the level above"),
            }
        }
        levels
    }

    fn add(&mut self, level: Level, size: u32) -> u32 {
        self.all.push(level);
        self.sizes.push(size);
        self.is_after.push(level == Level::After);
        self.all.len() as u32 - 1
    }

    /// Gives its position before a step.
    fn add_twice(&mut self, level: Level, size: u32) -> u32 {
        let before = self.add(level, size);
        self.add(Level::After, size);
        before
    }
}

/// The levels before a step, from the top.
fn arranged(wait: &Wait<'_>, dependencies: &Dependencies, order: Order) -> Vec<Level> {
    let slots = &wait.system.instance.slots;
    let mut of_nodes: Vec<_> = (0..wait.nodes()).map(|node| vec![Level::Activity(node)]).collect();
    for (index, turn) in wait.turns.iter().enumerate() {
        of_nodes[turn.constraint.node].push(Level::Turn(index));
    }
    let mut most_values = HashMap::new();
    for (index, (slot, &size)) in slots.iter().zip(wait.system.ground.terms.sizes()).enumerate() {
        of_nodes[dependencies.homes[index].unwrap_or(slot.owner)].push(Level::Slot(index));
        let most = most_values.entry(slot.variable).or_insert(size);
        *most = size.max(*most);
    }
    let mut levels = of_nodes.concat();
    if let Order::ByVariable = order {
        levels.sort_by_key(|level| match *level {
            Level::Slot(slot) => Some((most_values[&slots[slot].variable], slots[slot].variable)),
            Level::Activity(_) | Level::Turn(_) | Level::After => None,
        });
    }
    levels
}
