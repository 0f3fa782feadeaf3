//! The order in which the solver decides variables: the one that was last in a conflict comes first.
//!
//! This is the move-to-front queue of Biere and Fröhlich, "Evaluating CDCL Variable Scoring Schemes". Unlike a heap,
//! it costs nothing to set up for a query.

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Link {
    newer: u32,
    older: u32,
}

pub struct Recency {
    links: Vec<Link>,
    /// When each variable was last moved to the front.
    stamps: Vec<u64>,
    newest: u32,
    /// No variable that is newer than this one is open.
    cursor: u32,
}

impl Recency {
    /// With the variables in ascending order.
    pub fn new(variables: usize) -> Self {
        let last = variables as u32 - 1;
        let link = |at: u32| Link { newer: at.wrapping_sub(1), older: if at == last { NONE } else { at + 1 } };
        let links = (0..=last).map(link).collect();
        Self { links, stamps: (0..variables as u64).rev().collect(), newest: 0, cursor: 0 }
    }

    #[inline]
    pub fn stamp(&self, variable: usize) -> u64 {
        self.stamps[variable]
    }

    /// Call [`Self::rewind`] before the next decision.
    pub fn move_to_front(&mut self, variable: usize) {
        let Link { newer, older } = self.links[variable];
        if newer == NONE {
            return;
        }
        self.links[newer as usize].older = older;
        if older != NONE {
            self.links[older as usize].newer = newer;
        }
        self.links[variable] = Link { newer: NONE, older: self.newest };
        self.links[self.newest as usize].newer = variable as u32;
        self.stamps[variable] = self.stamps[self.newest as usize] + 1;
        self.newest = variable as u32;
    }

    /// For when variables have lost their values.
    pub fn rewind(&mut self) {
        self.cursor = self.newest;
    }

    /// The newest variable that is open. There must be one.
    pub fn first(&mut self, is_open: impl Fn(usize) -> bool) -> usize {
        while !is_open(self.cursor as usize) {
            self.cursor = self.links[self.cursor as usize].older;
        }
        self.cursor as usize
    }
}
