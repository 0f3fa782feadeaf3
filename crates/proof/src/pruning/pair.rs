//! Two neighbours with all other nodes forgotten, whose cycles say which of their moves stay live.

use hashbrown::HashMap;

use super::live::Live;
use crate::bits::{for_each_bit, has_bit, set_bit, unite, words};
use crate::components::{Action, Mover, Steps, keep_inside};
use stabcheck_sat::meter::{Held, Limited, Meter};

/// How much of each node's state the pair keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// What the other node can see of it. That is several times cheaper, and mostly enough.
    Visible,
    /// All of it.
    Whole,
}

/// One node's half of the pair.
struct Side {
    /// The other node's position among this one's views.
    layer: Option<usize>,
    /// For each of the pair's states of this node, the class that the other sees.
    class_of_state: Vec<u32>,
    classes: usize,
    /// The moves as the pair knows them, where several may look alike.
    actions: Vec<Action>,
    /// By a move's position in the node's table.
    action_of_move: Vec<u32>,
    /// The actions' masks over the other's classes, as the last pass left them.
    kept: Vec<u64>,
    /// The node's [`Live::version`] when the pair last looked at it.
    version: u64,
}

pub struct Pair<'a> {
    pub nodes: [usize; 2],
    steps: Steps,
    sides: [Side; 2],
    _held: Held<'a>,
}

impl Side {
    fn new(node: usize, live: &Live, (other_node, other): (usize, &Live), detail: Detail) -> Self {
        let view = other.layer(node).map(|layer| &other.views[layer]);
        let classes = view.map_or(1, |view| view.classes());
        // Each class is a state. In detail, it stands for the states in which the node no longer moves.
        let mut class_of_state: Vec<_> = (0..classes as u32).collect();
        let mut positions = vec![None; live.table.states.len()];
        let mut position = |state: u32| {
            *positions[state as usize].get_or_insert_with(|| {
                let class = view.map_or(0, |view| live.class(state as usize, view));
                match detail {
                    Detail::Visible => class,
                    Detail::Whole => {
                        class_of_state.push(class);
                        class_of_state.len() as u32 - 1
                    }
                }
            })
        };
        let mut numbers: HashMap<Action, u32> = HashMap::new();
        let mut actions = Vec::new();
        let mut action_of_move = vec![0; live.table.actions.len()];
        let mut action = Action { from: 0, outcomes: Vec::new() };
        for &index in &live.moves {
            let Action { from, outcomes } = &live.table.actions[index as usize];
            action.from = position(*from);
            action.outcomes.clear();
            action.outcomes.extend(outcomes.iter().map(|&state| position(state)));
            action.outcomes.sort_unstable();
            action.outcomes.dedup();
            action_of_move[index as usize] = numbers.get(&action).copied().unwrap_or_else(|| {
                numbers.insert(action.clone(), actions.len() as u32);
                actions.push(action.clone());
                actions.len() as u32 - 1
            });
        }
        let layer = live.layer(other_node);
        Self { layer, class_of_state, classes, actions, action_of_move, kept: Vec::new(), version: 0 }
    }

    fn states(&self) -> usize {
        self.class_of_state.len()
    }

    /// For each action, the other's classes in which one of its moves is live.
    fn masks(&self, live: &Live, other: &Self) -> Vec<u64> {
        let width = words(other.classes);
        let mut masks = vec![0; self.actions.len() * width];
        for &index in &live.moves {
            let mask = &mut masks[self.action_of_move[index as usize] as usize * width..][..width];
            match self.layer {
                Some(layer) => unite(mask, live.mask(index, layer)),
                None => mask[0] = 1,
            }
        }
        masks
    }

    /// From masks over this node's classes to masks over its states.
    fn by_state(&self, by_class: Vec<u64>) -> Vec<u64> {
        if self.states() == self.classes {
            return by_class;
        }
        let mut by_state = vec![0; by_class.len() / words(self.classes) * words(self.states())];
        for (classes, states) in by_class.chunks(words(self.classes)).zip(by_state.chunks_mut(words(self.states()))) {
            let allowed =
                self.class_of_state.iter().enumerate().filter(|&(_, &class)| has_bit(classes, class as usize));
            allowed.for_each(|(state, _)| set_bit(states, state));
        }
        by_state
    }

    fn by_class(&self, by_state: Vec<u64>) -> Vec<u64> {
        if self.states() == self.classes {
            return by_state;
        }
        let mut by_class = vec![0; by_state.len() / words(self.states()) * words(self.classes)];
        for (states, classes) in by_state.chunks(words(self.states())).zip(by_class.chunks_mut(words(self.classes))) {
            for_each_bit(states, |state| set_bit(classes, self.class_of_state[state] as usize));
        }
        by_class
    }
}

impl<'a> Pair<'a> {
    pub fn new(nodes: [usize; 2], lives: &[Live], steps: Steps, detail: Detail, meter: &Meter<'a>) -> Limited<Self> {
        let [p, q] = nodes;
        meter.spend(50 * (lives[p].moves.len() + lives[q].moves.len()))?;
        let sides = [Side::new(p, &lives[p], (q, &lives[q]), detail), Side::new(q, &lives[q], (p, &lives[p]), detail)];
        let bytes = |side: usize| {
            let for_an_action = 64 + 16 * words(sides[1 - side].states());
            sides[side].actions.len() * for_an_action + 4 * sides[side].action_of_move.len()
        };
        Ok(Self { nodes, steps, _held: meter.hold(bytes(0) + bytes(1))?, sides })
    }

    /// Whether a node has changed since the last pass.
    pub fn is_stale(&self, lives: &[Live]) -> bool {
        self.sides.iter().zip(self.nodes).any(|(side, node)| side.version != lives[node].version)
    }

    /// Rules out the moves that are on no cycle of the pair.
    pub fn prune(&mut self, lives: [&mut Live; 2], meter: &Meter<'_>) -> Limited<()> {
        let [first, second] = &self.sides;
        let masks = [first.masks(lives[0], second), second.masks(lives[1], first)];
        meter.spend(10 * (lives[0].moves.len() + lives[1].moves.len()))?;
        self.sides.iter_mut().zip(&lives).for_each(|(side, live)| side.version = live.version);
        let [first, second] = &self.sides;
        if masks[0] == first.kept && masks[1] == second.kept {
            return Ok(());
        }
        let [of_first, of_second] = masks;
        let mut masks = [second.by_state(of_first), first.by_state(of_second)];
        let [of_first, of_second] = &mut masks;
        let movers = [
            Mover { states: first.states(), actions: &first.actions.iter().collect::<Vec<_>>(), masks: of_first },
            Mover { states: second.states(), actions: &second.actions.iter().collect::<Vec<_>>(), masks: of_second },
        ];
        keep_inside(movers, self.steps, meter)?;
        let widths = [words(second.classes), words(first.classes)];
        let [of_first, of_second] = masks;
        let kept = [second.by_class(of_first), first.by_class(of_second)];
        for (((side, live), kept), width) in self.sides.iter_mut().zip(lives).zip(kept).zip(widths) {
            let allowed = |index: u32| &kept[side.action_of_move[index as usize] as usize * width..][..width];
            live.restrict(side.layer, allowed, meter)?;
            side.kept = kept;
        }
        Ok(())
    }
}
