//! Each node's moves as a slice sees them: a diagram whose leaves are menus.
//!
//! A menu names no rule, and lists equal moves and equal outcomes once. So a digit that only decides which rule
//! makes a change drops out of the diagram, and the slice can do without it.

use hashbrown::HashMap;
use indexmap::IndexSet;
use stabcheck_diagram::{Diagram, FALSE};
use stabcheck_ground::Term;
use stabcheck_sat::meter::Limited;
use stabcheck_search::Node;

use crate::digits::Digits;
use crate::sets::{MeteredForest, Sets, place};
use crate::slice::{Change, Marks, Menu, Move, Mover};

/// The leaf where the facts, a guard or a coin's probability rule a configuration out.
const RULED_OUT: i64 = 0;
/// The leaf of the empty set. It is the leaf of truth, so a condition can begin a diagram of sets.
const EMPTY: i64 = 1;

/// Numbers for sets of numbers, so that a leaf can stand for one. A change is a set of additions, a move has a set
/// of changes, a menu is a set of moves, and an offer is a set of menus.
#[derive(Default)]
struct Leaves {
    /// From the leaf after [`EMPTY`] on.
    sets: IndexSet<Vec<i64>>,
    /// Each with the leaf of its outcomes.
    moves: IndexSet<(Marks, i64)>,
    /// A digit's place, and what is added to it.
    additions: IndexSet<(usize, u32)>,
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

/// All that a node's diagram of menus is made from.
#[derive(PartialEq, Eq, Hash)]
struct Recipe {
    node: usize,
    marks: Vec<Marks>,
    written: Digits,
    allowed: Diagram,
}

#[derive(Default)]
pub struct Menus {
    leaves: Leaves,
    made: HashMap<Recipe, Diagram>,
    /// By a diagram of menus, and the digits that are hidden of those that it reads.
    offers: HashMap<(Diagram, Digits), Diagram>,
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
        let coordinates = sets.coordinates;
        let moves = &coordinates.quotient.system.nodes[node];
        let mut written = coordinates.none();
        let mut terms = Vec::new();
        for choice in &moves.choices {
            terms.push(choice.guard);
            for outcome in &choice.outcomes {
                terms.push(outcome.possible);
                for &(digit, added) in outcome.adds.iter().filter(|add| kept.contains(coordinates.place_of[add.0])) {
                    written.insert(coordinates.place_of[digit]);
                    terms.push(added);
                }
            }
        }
        terms.sort_unstable();
        terms.dedup();
        let diagrams = terms.iter().map(|&term| sets.of_reduced(term)).collect::<Limited<Vec<_>>>()?;
        let reads = sets.reads_of_all(&diagrams);
        let recipe = Recipe { node, marks: marks.to_vec(), written, allowed: sets.allowed(facts, &reads)? };
        if let Some(&menus) = self.made.get(&recipe) {
            return Ok(menus);
        }
        let diagram_of = HashMap::from_iter(terms.into_iter().zip(diagrams));
        let maker = MenuMaker { recipe: &recipe, diagram_of, place_of: &coordinates.place_of };
        let menus = sets.make(|forest| maker.menus(moves, &mut self.leaves, forest))?;
        self.made.insert(recipe, menus);
        Ok(menus)
    }

    /// The node's part of a slice.
    pub fn mover(&mut self, sets: &mut Sets<'_>, menus: Diagram, kept: &Digits, excludes: u64) -> Limited<Mover> {
        let mut hidden = sets.reads(menus).clone();
        hidden.difference_with(kept);
        let key = (menus, hidden);
        let offers = match self.offers.get(&key) {
            Some(&offers) => offers,
            None => sets.make(|forest| {
                let offers = forest.map(menus, |menu| self.leaves.offer(menu, Seen::Moves));
                self.leaves.hide(forest, offers, &key.1, &mut HashMap::new())
            })?,
        };
        self.offers.insert(key, offers);
        let mut leaves = IndexSet::new();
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
        let mut offers = sets.make(|forest| forest.map(menus, |menu| self.leaves.offer(menu, seen)))?;
        let mut deciding = Vec::new();
        // What is declared later tends to follow from what is declared earlier, so it is hidden first.
        for (position, group) in sets.coordinates.groups.iter().enumerate().rev() {
            let mut hidden = sets.reads(offers) & &group.digits;
            hidden.difference_with(kept);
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
        Ok(deciding)
    }
}

/// A recipe, with the diagrams of the terms that it needs.
struct MenuMaker<'a> {
    recipe: &'a Recipe,
    diagram_of: HashMap<Term, Diagram>,
    place_of: &'a [usize],
}

impl MenuMaker<'_> {
    fn menus(&self, node: &Node, leaves: &mut Leaves, forest: &mut MeteredForest<'_>) -> Diagram {
        let mut menus = self.recipe.allowed;
        for (choice, &marks) in node.choices.iter().zip(&self.recipe.marks) {
            let enabled = forest.and(self.recipe.allowed, self.diagram_of[&choice.guard]);
            let mut outcomes = enabled;
            for outcome in &choice.outcomes {
                let mut changes = forest.and(enabled, self.diagram_of[&outcome.possible]);
                for (digit, added) in &outcome.adds {
                    let place = self.place_of[*digit];
                    if self.recipe.written.contains(place) {
                        changes = leaves.add_to(forest, changes, self.diagram_of[added], |leaves, added| {
                            leaves.additions.insert_full((place, added as u32)).0 as i64
                        });
                    }
                }
                outcomes = leaves.add_to(forest, outcomes, changes, |_, change| change);
            }
            menus = leaves.add_to(forest, menus, outcomes, |leaves, outcomes| {
                leaves.moves.insert_full((marks, outcomes)).0 as i64
            });
        }
        menus
    }
}
