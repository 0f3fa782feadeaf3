//! The moves of one node that have not been ruled out.

use std::ops::Range;
use std::sync::Arc;

use stabcheck_sat::meter::{Limited, Meter};

use super::condition::Scratch;
use super::program::{Neighborhood, View};
use super::table::LocalMoves;
use crate::components::{self, Action};

/// For looking at a move, and for each word of the masks of one that has changed.
pub const NANOSECONDS_FOR_A_MOVE: usize = 10;
const NANOSECONDS_FOR_A_WORD: usize = 20;

pub struct Live {
    /// The slots of the node's state.
    pub own: Vec<usize>,
    pub views: Vec<View>,
    pub reads_unowned: bool,
    /// How many choices the node has. A move with a later one is idling.
    choices: usize,
    pub table: Arc<LocalMoves>,
    /// Positions in the table, ascending.
    pub moves: Vec<u32>,
    /// As in the table, less the states of a neighbour in which the move was ruled out.
    masks: Vec<u64>,
    /// Grows with each change, so that a pair can tell that it has nothing new to learn.
    pub version: u64,
    scratch: Scratch,
}

impl Live {
    pub fn new(Neighborhood { own, views, reads_unowned, choices, .. }: Neighborhood, table: Arc<LocalMoves>) -> Self {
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
    pub fn narrow<'m>(&mut self, layer: usize, allowed: impl Fn(u32) -> &'m [u64], meter: &Meter<'_>) -> Limited<()> {
        let width = self.table.conditions.width();
        let mut narrowed = 0;
        let mut kept = Vec::with_capacity(self.moves.len());
        for &index in &self.moves {
            let words = self.words(index, layer);
            let mut has_changed = false;
            for (word, allowed) in self.masks[words].iter_mut().zip(allowed(index)) {
                has_changed |= *word & !allowed != 0;
                *word &= allowed;
            }
            narrowed += usize::from(has_changed);
            let masks = &mut self.masks[index as usize * width..][..width];
            let need = self.table.needs[index as usize];
            if !has_changed || self.table.conditions.narrow(need, masks, &mut self.scratch) {
                kept.push(index);
            }
        }
        self.version += u64::from(narrowed > 0);
        meter.spend(NANOSECONDS_FOR_A_WORD * narrowed * width)?;
        self.keep(kept, meter)
    }

    /// Rules out the moves that fail a test, and then other moves of their cycles.
    pub fn retain(&mut self, stays: impl Fn(u32) -> bool, meter: &Meter<'_>) -> Limited<()> {
        let kept = self.moves.iter().copied().filter(|&index| stays(index)).collect();
        self.keep(kept, meter)
    }

    /// Keeps those of some of its moves that are still on a cycle.
    fn keep(&mut self, kept: Vec<u32>, meter: &Meter<'_>) -> Limited<()> {
        let before = std::mem::replace(&mut self.moves, kept).len();
        meter.spend(NANOSECONDS_FOR_A_MOVE * before)?;
        if self.moves.len() == before {
            return Ok(());
        }
        self.version += 1;
        let actions: Vec<&Action> = self.moves.iter().map(|&index| &self.table.actions[index as usize]).collect();
        let mut is_on_cycle = components::of_one(self.table.states.len(), &actions, meter)?.1.into_iter();
        self.moves.retain(|_| is_on_cycle.next() == Some(true));
        Ok(())
    }
}
