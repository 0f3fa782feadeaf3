//! The sets that the leaves of a diagram of menus stand for.

use hashbrown::HashMap;
use indexmap::IndexSet;
use stabcheck_diagram::{Diagram, FALSE};

use crate::digits::Digits;
use crate::sets::{MeteredForest, place};
use crate::slice::{Change, Marks, Menu, Move};

/// The leaf where the facts, a guard or a coin's probability rule a configuration out.
const RULED_OUT: i64 = 0;
/// The leaf of the empty set. It is the leaf of truth, so a condition can begin a diagram of sets.
const EMPTY: i64 = 1;

const BYTES_FOR_AN_ENTRY: usize = 80;

pub type Numbered<T> = IndexSet<T, hashbrown::DefaultHashBuilder>;

/// Numbers for sets of numbers, so that a leaf can stand for one. A change is a set of additions, a move has a set
/// of changes, a menu is a set of moves, and an offer is a set of menus.
#[derive(Default)]
pub struct Leaves {
    /// From the leaf after [`EMPTY`] on.
    sets: Numbered<Vec<i64>>,
    /// Each with the leaf of its outcomes.
    moves: Numbered<(Marks, i64)>,
    /// A digit's place, and what is added to it.
    additions: Numbered<(usize, u32)>,
    /// Of all the sets together.
    members: usize,
}

impl Leaves {
    pub fn bytes(&self) -> usize {
        self.members * size_of::<i64>() + (self.sets.len() + self.moves.len()) * BYTES_FOR_AN_ENTRY
    }

    /// A member of a change.
    pub fn addition(&mut self, place: usize, added: i64) -> i64 {
        self.additions.insert_full((place, added as u32)).0 as i64
    }

    /// A member of a menu.
    pub fn move_with(&mut self, marks: Marks, outcomes: i64) -> i64 {
        self.moves.insert_full((marks, outcomes)).0 as i64
    }

    pub fn members(&self, set: i64) -> &[i64] {
        if set <= EMPTY { &[] } else { &self.sets[(set - EMPTY - 1) as usize] }
    }

    fn set_of(&mut self, mut members: Vec<i64>) -> i64 {
        if members.is_empty() {
            return EMPTY;
        }
        members.sort_unstable();
        members.dedup();
        let size = members.len();
        let (position, is_new) = self.sets.insert_full(members);
        self.members += if is_new { size } else { 0 };
        EMPTY + 1 + position as i64
    }

    fn with(&mut self, set: i64, member: i64) -> i64 {
        self.set_of([self.members(set), &[member]].concat())
    }

    /// Adds to each set of one diagram a member that is made from the other's leaf, unless that leaf is 0.
    pub fn add_to(
        &mut self,
        forest: &mut MeteredForest<'_>,
        sets: Diagram,
        other: Diagram,
        mut member: impl FnMut(&mut Self, i64) -> i64,
    ) -> Diagram {
        forest.combine(sets, other, |forest, sets, other| {
            if sets == FALSE || other == FALSE {
                return Some(sets);
            }
            let set = forest.value(sets)?;
            let member = member(self, forest.value(other)?);
            Some(forest.leaf(self.with(set, member)))
        })
    }

    /// The offers for all the values of some digits together.
    pub fn hide(&mut self, forest: &mut MeteredForest<'_>, offers: Diagram, hidden: &Digits) -> Diagram {
        self.hide_below(forest, offers, hidden, &mut HashMap::new())
    }

    fn hide_below(
        &mut self,
        forest: &mut MeteredForest<'_>,
        offers: Diagram,
        hidden: &Digits,
        done: &mut HashMap<Diagram, Diagram>,
    ) -> Diagram {
        let size = forest.children(offers).len();
        if size == 0 || !forest.spend(size as u32) {
            return offers;
        }
        if let Some(&known) = done.get(&offers) {
            return known;
        }
        let level = forest.level(offers);
        let mut union = FALSE;
        for value in 0..size {
            let child = self.hide_below(forest, forest.children(offers)[value], hidden, done);
            if hidden.contains(place(level)) {
                union = self.unite(forest, union, child);
            } else {
                forest.pending.push(child);
            }
        }
        let result = if hidden.contains(place(level)) { union } else { forest.branch(level) };
        done.insert(offers, result);
        result
    }

    fn unite(&mut self, forest: &mut MeteredForest<'_>, a: Diagram, b: Diagram) -> Diagram {
        forest.combine(a, b, |forest, a, b| {
            if a == FALSE || b == FALSE || a == b {
                return Some(a.max(b));
            }
            let members = [self.members(forest.value(a)?), self.members(forest.value(b)?)].concat();
            forest.spend(members.len() as u32);
            Some(forest.leaf(self.set_of(members)))
        })
    }

    /// The offer of just one menu, as much of it as is seen.
    pub fn offer(&mut self, menu: i64, seen: Seen) -> i64 {
        let seen_menu = match seen {
            _ if menu == RULED_OUT => return RULED_OUT,
            Seen::Moves => menu,
            Seen::Changes => {
                let outcomes = self.members(menu).iter().map(|&made| self.moves[made as usize].1);
                let changing = outcomes.filter(|&outcomes| self.members(outcomes) != [EMPTY]).collect();
                self.set_of(changing)
            }
        };
        self.set_of(vec![seen_menu])
    }

    /// Of all the moves on an offer's menus.
    pub fn outcomes(&self, offer: i64) -> usize {
        let moves = self.members(offer).iter().flat_map(|&menu| self.members(menu));
        moves.map(|&made| self.members(self.moves[made as usize].1).len()).sum()
    }

    /// In an order that does not depend on the leaves' numbers.
    pub fn menus(&self, offer: i64, kept: &Digits) -> Vec<Menu> {
        let change = |&change: &i64| -> Change {
            let additions = self.members(change).iter().map(|&addition| self.additions[addition as usize]);
            sorted(additions.map(|(place, added)| (kept.count_ones(..place) as u32, added)))
        };
        let made = |&made: &i64| {
            let (marks, outcomes) = self.moves[made as usize];
            Move { marks, outcomes: sorted(self.members(outcomes).iter().map(change)) }
        };
        sorted(self.members(offer).iter().map(|&menu| sorted(self.members(menu).iter().map(made))))
    }
}

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort_unstable();
    items
}

/// How much of a menu matters.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Seen {
    Moves,
    /// Only what can happen to the kept digits, and not whether the node moves without changing them.
    Changes,
}
