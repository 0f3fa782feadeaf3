//! The moves of one node that have not been ruled out.

use std::ops::Range;
use std::sync::Arc;

use super::condition::Scratch;
use super::program::{Neighborhood, View};
use super::table::Table;
use crate::components::{self, Action};
use stabcheck_sat::meter::{Limited, Meter};

pub struct Live {
    /// The slots of the node's state.
    pub own: Vec<usize>,
    pub views: Vec<View>,
    pub reads_unowned: bool,
    /// How many choices the node has. A move with a later one is idling.
    choices: usize,
    pub table: Arc<Table>,
    /// Positions in the table, ascending.
    pub moves: Vec<u32>,
    /// As in the table, less the states of a neighbour in which the move was ruled out.
    masks: Vec<u64>,
    /// Grows with each change, so that a pair can tell that it has nothing new to learn.
    pub version: u64,
    scratch: Scratch,
}

impl Live {
    pub fn new(Neighborhood { own, views, reads_unowned, choices, .. }: Neighborhood, table: Arc<Table>) -> Self {
        let moves = (0..table.actions.len() as u32).collect();
        Self {
            own,
            views,
            reads_unowned,
            choices,
            moves,
            masks: table.masks.clone(),
            table,
            version: 1,
            scratch: Scratch::default(),
        }
    }

    /// The live moves but for idling.
    pub fn real_moves(&self) -> impl Iterator<Item = u32> {
        self.moves.iter().copied().filter(|&index| self.choice(index) < self.choices)
    }

    /// A move's position among the node's choices.
    pub fn choice(&self, index: u32) -> usize {
        self.table.choices[index as usize] as usize
    }

    /// The position of a node among the views, if this one reads it.
    pub fn layer(&self, node: usize) -> Option<usize> {
        self.views.iter().position(|view| view.node == node)
    }

    /// The classes of a neighbour's states in which the move is live.
    pub fn mask(&self, index: u32, layer: usize) -> &[u64] {
        &self.masks[self.words(index, layer)]
    }

    fn words(&self, index: u32, layer: usize) -> Range<usize> {
        let conditions = &self.table.conditions;
        let first = index as usize * conditions.width();
        first + conditions.layers[layer].start..first + conditions.layers[layer].end
    }

    /// The class that another node sees in one of the table's states.
    pub fn class(&self, state: usize, view: &View) -> u32 {
        view.class(|slot| self.table.states[state][self.own.binary_search(&slot).expect("the slot is this node's")])
    }

    /// Narrows each move to the classes of one neighbour that `allowed` gives. That may rule out
    /// states of the other neighbours, or the whole move, and then other moves of its cycles.
    /// With no layer, one bit says whether the move stays.
    pub fn restrict<'m>(
        &mut self,
        layer: Option<usize>,
        allowed: impl Fn(u32) -> &'m [u64],
        meter: &Meter<'_>,
    ) -> Limited<()> {
        let mut moves = std::mem::take(&mut self.moves);
        let before = moves.len();
        let width = self.table.conditions.width();
        let mut narrowed = 0;
        moves.retain(|&index| {
            let allowed = allowed(index);
            let Some(layer) = layer else { return allowed[0] != 0 };
            let words = self.words(index, layer);
            let mask = &mut self.masks[words];
            if mask.iter().zip(allowed).all(|(word, allowed)| word & !allowed == 0) {
                return true;
            }
            narrowed += 1;
            mask.iter_mut().zip(allowed).for_each(|(word, allowed)| *word &= allowed);
            let masks = &mut self.masks[index as usize * width..][..width];
            self.table.conditions.narrow(self.table.needs[index as usize], masks, &mut self.scratch)
        });
        self.moves = moves;
        self.version += u64::from(narrowed > 0 || self.moves.len() < before);
        meter.spend(10 * before + 20 * narrowed * width)?;
        if self.moves.len() < before {
            let actions: Vec<&Action> = self.moves.iter().map(|&index| &self.table.actions[index as usize]).collect();
            let mut is_on_cycle = components::of_one(self.table.states.len(), &actions, meter)?.1.into_iter();
            self.moves.retain(|_| is_on_cycle.next() == Some(true));
        }
        Ok(())
    }
}
