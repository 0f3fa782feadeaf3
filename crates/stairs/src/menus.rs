//! Each node's moves as a slice sees them: a diagram whose leaves are menus.
//!
//! A menu names no rule, and lists equal moves and equal outcomes once. So a digit that only decides which rule
//! makes a change drops out of the diagram, and the slice can do without it.

use std::cmp::Reverse;

use hashbrown::HashMap;
use stabcheck_diagram::{Diagram, FALSE};
use stabcheck_sat::meter::{Held, Limited, Meter};
use stabcheck_verdict::StairsLimit;

use crate::digits::Digits;
use crate::leaves::{Leaves, Numbered, Seen};
use crate::sets::{MeteredForest, Sets};
use crate::slice::{Marks, Mover};

/// The most outcomes in all of one node's offers. A slice has each written out.
const MOST_OUTCOMES: usize = 1 << 20;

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

pub struct Menus<'a> {
    leaves: Leaves,
    held: Held<'a>,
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

impl<'a> Menus<'a> {
    pub fn new(meter: &'a Meter<'a>) -> Limited<Self> {
        Ok(Self {
            leaves: Leaves::default(),
            held: meter.hold(0)?,
            changes: HashMap::new(),
            menus: HashMap::new(),
            offers: HashMap::new(),
            deciding: HashMap::new(),
        })
    }

    fn make(
        &mut self,
        sets: &mut Sets<'_>,
        operation: impl FnOnce(&mut Leaves, &mut MeteredForest<'_>) -> Diagram,
    ) -> Limited<Diagram> {
        let diagram = sets.make(|forest| operation(&mut self.leaves, forest))?;
        self.held.grow_to(self.leaves.bytes())?;
        Ok(diagram)
    }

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
                outcomes = self.make(sets, |leaves, forest| {
                    let possible_changes = forest.select(*possible, changes, FALSE);
                    leaves.add_to(forest, outcomes, possible_changes, |_, change| change)
                })?;
            }
            menus = self.make(sets, |leaves, forest| {
                let enabled_outcomes = forest.select(choice.guard, outcomes, FALSE);
                leaves.add_to(forest, menus, enabled_outcomes, |leaves, outcomes| {
                    leaves.move_with(choice.marks, outcomes)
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
                let more = self.make(sets, |leaves, forest| {
                    leaves.add_to(forest, changes, amount, |leaves, added| leaves.addition(place, added))
                })?;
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
            None => self.make(sets, |leaves, forest| {
                let offers = forest.map(menus, |menu| leaves.offer(menu, Seen::Moves));
                leaves.hide(forest, offers, &key.1)
            })?,
        };
        self.offers.insert(key, offers);
        let mut leaves = Numbered::default();
        let offer_at = sets.table_with(offers, kept, &mut |offer| leaves.insert_full(offer).0 as u32);
        if leaves.iter().map(|&offer| self.leaves.outcomes(offer)).sum::<usize>() > MOST_OUTCOMES {
            return Err(StairsLimit::TooLarge.into());
        }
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
        let mut offers = self.make(sets, |leaves, forest| forest.map(menus, |menu| leaves.offer(menu, seen)))?;
        let mut deciding = Vec::new();
        // What is declared later tends to follow from what is declared earlier, so it is hidden first.
        for (position, group) in sets.coordinates.groups.iter().enumerate().rev() {
            let hidden = &hidden_reads(sets, offers, kept) & &group.digits;
            if hidden.is_clear() {
                continue;
            }
            let coarser = self.make(sets, |leaves, forest| leaves.hide(forest, offers, &hidden))?;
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
