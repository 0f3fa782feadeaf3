//! Each node's moves as a slice sees them: a diagram whose leaves are menus.
//!
//! A menu names no rule, and lists equal moves and equal outcomes once. So a digit that only decides which rule
//! makes a change drops out of the diagram, and the slice can do without it.

use std::cmp::Reverse;

use hashbrown::HashMap;
use indexmap::IndexSet;
use stabcheck_diagram::{Diagram, FALSE};
use stabcheck_sat::meter::Limited;

use crate::digits::Digits;
use crate::sets::{MeteredForest, Sets, place};
use crate::slice::{Change, Marks, Menu, Move, Mover};

/// The leaf where the facts, a guard or a coin's probability rule a configuration out.
const RULED_OUT: i64 = 0;
/// The leaf of the empty set. It is the leaf of truth, so a condition can begin a diagram of sets.
const EMPTY: i64 = 1;

type Numbered<T> = IndexSet<T, hashbrown::DefaultHashBuilder>;

/// Numbers for sets of numbers, so that a leaf can stand for one. A change is a set of additions, a move has a set
/// of changes, a menu is a set of moves, and an offer is a set of menus.
#[derive(Default)]
struct Leaves {
    /// From the leaf after [`EMPTY`] on.
    sets: Numbered<Vec<i64>>,
    /// Each with the leaf of its outcomes.
    moves: Numbered<(Marks, i64)>,
    /// A digit's place, and what is added to it.
    additions: Numbered<(usize, u32)>,
}

impl Leaves {
    fn members(&self, set: i64) -> &[i64] {
        if set <= EMPTY { &[] } else { &self.sets[(set - EMPTY - 1) as usize] }
    }

    fn set_of(&mut self, mut members: Vec<i64>) -> i64 {
        if members.is_empty() {
            return EMPTY;
        }
        members.sort_unstable();
        members.dedup();
        EMPTY + 1 + self.sets.insert_full(members).0 as i64
    }

    fn with(&mut self, set: i64, member: i64) -> i64 {
        self.set_of([self.members(set), &[member]].concat())
    }

    /// Adds to each set of one diagram a member that is made from the other's leaf, unless that leaf is 0.
    fn add_to(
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
    fn hide(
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
            let child = self.hide(forest, forest.children(offers)[value], hidden, done);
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
            Some(forest.leaf(self.set_of(members)))
        })
    }

    /// The offer of just one menu, as much of it as is seen.
    fn offer(&mut self, menu: i64, seen: Seen) -> i64 {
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

    /// In an order that does not depend on the leaves' numbers.
    fn menus(&self, offer: i64, kept: &Digits) -> Vec<Menu> {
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

/// What an outcome adds to the kept digits: their places, and the diagrams of the amounts.
type Additions = Vec<(usize, Diagram)>;

/// A node's choice, with diagrams in place of its terms.
#[derive(PartialEq, Eq, Hash)]
struct Choice {
    marks: Marks,
    guard: Diagram,
    /// Each with where it is possible.
    outcomes: Vec<(Diagram, Additions)>,
}

#[derive(Default)]
pub struct Menus {
    leaves: Leaves,
    /// By a diagram of changes, and one more addition.
    changes: HashMap<(Diagram, usize, Diagram), Diagram>,
    /// By a node's choices, and what the facts allow of the digits that those read.
    menus: HashMap<(Vec<Choice>, Diagram), Diagram>,
    /// By a diagram of menus, and the hidden ones among the digits that it reads.
    offers: HashMap<(Diagram, Digits), Diagram>,
    deciding: HashMap<(Diagram, Digits, Seen), Vec<usize>>,
}

/// `marks` has those of each of the node's choices.
fn choices(sets: &mut Sets<'_>, node: usize, marks: &[Marks], kept: &Digits) -> Limited<Vec<Choice>> {
    let coordinates = sets.coordinates;
    let mut choices = Vec::new();
    let mut uses: HashMap<(usize, Diagram), usize> = HashMap::new();
    for (choice, &marks) in coordinates.quotient.system.nodes[node].choices.iter().zip(marks) {
        let mut outcomes = Vec::new();
        for outcome in &choice.outcomes {
            let mut additions = Additions::new();
            for &(digit, added) in &outcome.adds {
                let place = coordinates.place_of[digit];
                if kept.contains(place) {
                    let addition = (place, sets.of_reduced(added)?);
                    *uses.entry(addition).or_default() += 1;
                    additions.push(addition);
                }
            }
            outcomes.push((sets.of_reduced(outcome.possible)?, additions));
        }
        choices.push(Choice { marks, guard: sets.of_reduced(choice.guard)?, outcomes });
    }
    // With the commonest first, the outcomes share the work on the additions that they have in common.
    for (_, additions) in choices.iter_mut().flat_map(|choice| &mut choice.outcomes) {
        additions.sort_by_key(|addition| (Reverse(uses[addition]), addition.0));
    }
    Ok(choices)
}

fn hidden_reads(sets: &mut Sets<'_>, diagram: Diagram, kept: &Digits) -> Digits {
    let mut hidden = sets.reads(diagram).clone();
    hidden.difference_with(kept);
    hidden
}

impl Menus {
    /// The node's menu in each configuration that the facts allow. `marks` has those of each of its choices.
    pub fn of_node(
        &mut self,
        sets: &mut Sets<'_>,
        node: usize,
        marks: &[Marks],
        facts: &[Diagram],
        kept: &Digits,
    ) -> Limited<Diagram> {
        let choices = choices(sets, node, marks, kept)?;
        let mut conditions = Vec::from_iter(choices.iter().map(|choice| choice.guard));
        let mut amounts = Vec::new();
        for (possible, additions) in choices.iter().flat_map(|choice| &choice.outcomes) {
            conditions.push(*possible);
            amounts.extend(additions.iter().map(|&(_, amount)| amount));
        }
        let read_by_amounts = sets.reads_of_all(&amounts);
        let reads = &sets.reads_of_all(&conditions) | &read_by_amounts;
        let key = (choices, sets.allowed(facts, &reads)?);
        if let Some(&menus) = self.menus.get(&key) {
            return Ok(menus);
        }
        // Outside the facts there would be a change for each value of the digits, and most are of no use.
        let unchanged = sets.allowed(facts, &read_by_amounts)?;
        let (ref choices, allowed) = key;
        let mut menus = allowed;
        for choice in choices {
            let mut outcomes = unchanged;
            for (possible, additions) in &choice.outcomes {
                let changes = self.changes(sets, unchanged, additions)?;
                outcomes = sets.make(|forest| {
                    let possible_changes = forest.select(*possible, changes, FALSE);
                    self.leaves.add_to(forest, outcomes, possible_changes, |_, change| change)
                })?;
            }
            menus = sets.make(|forest| {
                let enabled_outcomes = forest.select(choice.guard, outcomes, FALSE);
                self.leaves.add_to(forest, menus, enabled_outcomes, |leaves, outcomes| {
                    leaves.moves.insert_full((choice.marks, outcomes)).0 as i64
                })
            })?;
        }
        self.menus.insert(key, menus);
        Ok(menus)
    }

    fn changes(&mut self, sets: &mut Sets<'_>, mut changes: Diagram, additions: &Additions) -> Limited<Diagram> {
        for &(place, amount) in additions {
            let key = (changes, place, amount);
            if !self.changes.contains_key(&key) {
                let addition =
                    |leaves: &mut Leaves, added| leaves.additions.insert_full((place, added as u32)).0 as i64;
                let more = sets.make(|forest| self.leaves.add_to(forest, changes, amount, addition))?;
                self.changes.insert(key, more);
            }
            changes = self.changes[&key];
        }
        Ok(changes)
    }

    /// The node's part of a slice.
    pub fn mover(&mut self, sets: &mut Sets<'_>, menus: Diagram, kept: &Digits, excludes: u64) -> Limited<Mover> {
        let key = (menus, hidden_reads(sets, menus, kept));
        let offers = match self.offers.get(&key) {
            Some(&offers) => offers,
            None => sets.make(|forest| {
                let offers = forest.map(menus, |menu| self.leaves.offer(menu, Seen::Moves));
                self.leaves.hide(forest, offers, &key.1, &mut HashMap::new())
            })?,
        };
        self.offers.insert(key, offers);
        let mut leaves = Numbered::default();
        let offer_at = sets.table_with(offers, kept, &mut |offer| leaves.insert_full(offer).0 as u32);
        let offers = leaves.into_iter().map(|offer| self.leaves.menus(offer, kept)).collect();
        Ok(Mover { offer_at, offers, excludes })
    }

    /// The positions of some groups that, with the kept digits, decide what is seen of the menu. None of them can
    /// be spared.
    pub fn deciding_groups(
        &mut self,
        sets: &mut Sets<'_>,
        menus: Diagram,
        kept: &Digits,
        seen: Seen,
    ) -> Limited<Vec<usize>> {
        let key = (menus, hidden_reads(sets, menus, kept), seen);
        if let Some(deciding) = self.deciding.get(&key) {
            return Ok(deciding.clone());
        }
        let mut offers = sets.make(|forest| forest.map(menus, |menu| self.leaves.offer(menu, seen)))?;
        let mut deciding = Vec::new();
        // What is declared later tends to follow from what is declared earlier, so it is hidden first.
        for (position, group) in sets.coordinates.groups.iter().enumerate().rev() {
            let hidden = &hidden_reads(sets, offers, kept) & &group.digits;
            if hidden.is_clear() {
                continue;
            }
            let coarser = sets.make(|forest| self.leaves.hide(forest, offers, &hidden, &mut HashMap::new()))?;
            let mut leaves = sets.parts(coarser).into_iter().filter_map(|part| sets.forest().value(part));
            if leaves.all(|offer| self.leaves.members(offer).len() <= 1) {
                offers = coarser;
            } else {
                deciding.push(position);
            }
        }
        self.deciding.insert(key, deciding.clone());
        Ok(deciding)
    }
}
