//! Two neighbours with all other nodes forgotten, whose cycles say which of their moves stay live.

use hashbrown::HashMap;
use stabcheck_sat::meter::{Held, Limited, Meter};

use super::live::{Live, NANOSECONDS_FOR_A_MOVE};
use crate::bits::{for_each_bit, has_bit, set_bit, unite, words};
use crate::components::{Action, Mover, PairSteps, keep_inside};

const NANOSECONDS_TO_NUMBER_A_MOVE: usize = 50;
const BYTES_FOR_AN_ACTION: usize = 64;

/// How much of each node's state the pair keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// What the other node can see of it. That is several times cheaper, and mostly enough.
    Visible,
    /// All of it.
    Whole,
}

/// One node's half of the pair.
struct Half {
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
    steps: PairSteps,
    sides: [Half; 2],
    _held: Held<'a>,
}

impl Half {
    fn new(node: usize, other_node: usize, lives: &[Live], detail: Detail) -> Self {
        let live = &lives[node];
        let other = &lives[other_node];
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
            if let Some(&number) = numbers.get(&action) {
                action_of_move[index as usize] = number;
            } else {
                action_of_move[index as usize] = actions.len() as u32;
                numbers.insert(action.clone(), actions.len() as u32);
                actions.push(action.clone());
            }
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
            for (state, &class) in self.class_of_state.iter().enumerate() {
                if has_bit(classes, class as usize) {
                    set_bit(states, state);
                }
            }
        }
        by_state
    }

    /// The other way round.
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

    /// Its actions, with their masks by class and by state.
    fn bytes(&self, other: &Self) -> usize {
        let for_an_action = BYTES_FOR_AN_ACTION + 2 * size_of::<u64>() * words(other.states());
        self.actions.len() * for_an_action + size_of_val(&self.action_of_move[..])
    }

    /// Narrows the node's moves to what the pair has kept of their actions.
    fn keep(&mut self, kept: Vec<u64>, other_classes: usize, live: &mut Live, meter: &Meter<'_>) -> Limited<()> {
        let width = words(other_classes);
        let allowed = |index: u32| &kept[self.action_of_move[index as usize] as usize * width..][..width];
        match self.layer {
            Some(layer) => live.narrow(layer, allowed, meter)?,
            // To a node that does not read the other, that one has a single class.
            None => live.retain(|index| has_bit(allowed(index), 0), meter)?,
        }
        self.kept = kept;
        Ok(())
    }
}

impl<'a> Pair<'a> {
    pub fn new(
        nodes: [usize; 2],
        lives: &[Live],
        steps: PairSteps,
        detail: Detail,
        meter: &Meter<'a>,
    ) -> Limited<Self> {
        let [p, q] = nodes;
        meter.spend(NANOSECONDS_TO_NUMBER_A_MOVE * (lives[p].moves.len() + lives[q].moves.len()))?;
        let first = Half::new(p, q, lives, detail);
        let second = Half::new(q, p, lives, detail);
        let held = meter.hold(first.bytes(&second) + second.bytes(&first))?;
        Ok(Self { nodes, steps, sides: [first, second], _held: held })
    }

    /// Whether a node has changed since the last pass.
    pub fn is_stale(&self, lives: &[Live]) -> bool {
        self.sides.iter().zip(self.nodes).any(|(side, node)| side.version != lives[node].version)
    }

    /// Rules out the moves that are on no cycle of the pair.
    pub fn prune(&mut self, lives: [&mut Live; 2], meter: &Meter<'_>) -> Limited<()> {
        let [first, second] = &mut self.sides;
        let [first_live, second_live] = lives;
        meter.spend(NANOSECONDS_FOR_A_MOVE * (first_live.moves.len() + second_live.moves.len()))?;
        first.version = first_live.version;
        second.version = second_live.version;
        let first_masks = first.masks(first_live, second);
        let second_masks = second.masks(second_live, first);
        if first_masks == first.kept && second_masks == second.kept {
            return Ok(());
        }

        let mut first_masks = second.by_state(first_masks);
        let mut second_masks = first.by_state(second_masks);
        let first_actions: Vec<_> = first.actions.iter().collect();
        let second_actions: Vec<_> = second.actions.iter().collect();
        let movers = [
            Mover { states: first.states(), actions: &first_actions, masks: &mut first_masks },
            Mover { states: second.states(), actions: &second_actions, masks: &mut second_masks },
        ];
        keep_inside(movers, self.steps, meter)?;
        first.keep(second.by_class(first_masks), second.classes, first_live, meter)?;
        second.keep(first.by_class(second_masks), first.classes, second_live, meter)
    }
}
