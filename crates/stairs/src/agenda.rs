//! Chooses the slices. Nothing here bears on a verdict, only on whether one is reached and how soon.
//!
//! A slice begins with what its purpose reads. It grows by one of the variables that decide its
//! moves. The cheapest slice of all goes first, so the last one tried is most of the cost.

use std::collections::BTreeMap;

use hashbrown::HashSet;
use stabcheck_lang::model::VariableId;
use stabcheck_sat::meter::Limited;
use stabcheck_verdict::StairsLimit;

use crate::cache::PlannedStair;
use crate::climb::{Climb, Purpose};
use crate::digits::Digits;
use crate::leaves::Seen;
use crate::slice::Slice;
use crate::slicer::Cut;

/// A planned slice may be so many times dearer than where it was found. Past that, a better one is worth seeking.
const GROWTH_UNDER_A_PLAN: u64 = 8;
/// A slice this cheap costs less than the search for a cheaper one.
const LOW_PRICE: u64 = 1 << 12;

#[derive(Default)]
pub struct Agenda {
    /// The stairs so far.
    pub plan: Vec<PlannedStair>,
    /// Whether one of them was not in the plan that it was given.
    pub has_departed: bool,
    /// The slices to try under the present facts.
    queue: BTreeMap<Rank, Pending>,
    seen: HashSet<(Purpose, Digits)>,
    pushed: usize,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    price: u64,
    purpose: Purpose,
    age: usize,
}

enum Pending {
    /// It waits at the number of its states, which is the least that it can cost.
    Unpriced(Cut),
    Priced {
        cut: Cut,
        slice: Box<Slice>,
        hidden: usize,
    },
}

impl Agenda {
    /// Tries the stairs of another network's proof.
    pub fn follow(&mut self, climb: &mut Climb<'_, '_>, plan: &[PlannedStair]) -> Limited<()> {
        for stair in plan {
            if self.repeat(climb, stair)? {
                self.plan.push(stair.clone());
            }
        }
        Ok(())
    }

    /// Tries a stair for each purpose with its name, and says whether it helped.
    fn repeat(&mut self, climb: &mut Climb<'_, '_>, stair: &PlannedStair) -> Limited<bool> {
        let coordinates = climb.slicer.sets.coordinates;
        let mut digits = coordinates.none();
        for group in coordinates.groups.iter().filter(|group| stair.groups.contains(&group.variables)) {
            digits.union_with(&group.digits);
        }
        let mut has_helped = false;
        for purpose in [Purpose::Layer].into_iter().chain(climb.purposes()) {
            if climb.name(purpose) == stair.subject.as_deref() && climb.is_open(purpose) {
                let kept = &climb.reads(purpose) | &digits;
                let cut = climb.slicer.cut(&climb.facts.sets, &kept)?;
                let highest = LOW_PRICE.max(GROWTH_UNDER_A_PLAN * stair.price);
                if cut.count > highest {
                    continue;
                }
                let slice = climb.slicer.slice(&climb.facts.sets, &cut)?;
                if slice.price(cut.count) <= highest {
                    has_helped |= climb.attempt(purpose, &cut, slice, usize::MAX)?;
                }
            }
        }
        Ok(has_helped)
    }

    /// Climbs by slices of up to this price. Another call goes on with the dearer ones.
    pub fn climb(&mut self, climb: &mut Climb<'_, '_>, highest_price: u64) -> Limited<()> {
        while climb.is_open(Purpose::Layer) {
            if self.seen.is_empty() {
                self.sow(climb)?;
            }
            let Some(first) = self.queue.first_entry().filter(|first| first.key().price <= highest_price) else {
                break;
            };
            let (Rank { price, purpose, .. }, entry) = first.remove_entry();
            match entry {
                _ if !climb.is_open(purpose) => {}
                Pending::Unpriced(cut) => match self.price(climb, purpose, cut.clone()) {
                    // A wide variable that is hidden gives a node too many menus, and one that is kept does not.
                    Err(limit) if limit == StairsLimit::TooLarge.into() => {
                        for group in &climb.slicer.sets.coordinates.groups {
                            self.enqueue(climb, purpose, &(&cut.kept | &group.digits))?;
                        }
                    }
                    priced => priced?,
                },
                Pending::Priced { cut, slice, hidden } => {
                    if climb.attempt(purpose, &cut, *slice, hidden)? {
                        self.go_on_from(climb, purpose, &cut, price)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Whether it has no slice left to try.
    pub fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }

    fn go_on_from(&mut self, climb: &mut Climb<'_, '_>, purpose: Purpose, cut: &Cut, price: u64) -> Limited<()> {
        let subject = climb.name(purpose).map(str::to_owned);
        let stair = PlannedStair { subject, groups: whole_groups(climb, &cut.kept), price };
        if purpose != Purpose::Layer {
            self.repeat(climb, &stair)?;
        }
        self.plan.push(stair);
        self.has_departed = true;
        // With a new fact each slice may be smaller, and one that failed may succeed.
        self.queue.clear();
        self.seen.clear();
        Ok(())
    }

    /// Of the purposes that say the same of different nodes, one stands for all: a stair is repeated for the others.
    fn sow(&mut self, climb: &mut Climb<'_, '_>) -> Limited<()> {
        let coordinates = climb.slicer.sets.coordinates;
        for group in &coordinates.groups {
            self.enqueue(climb, Purpose::Layer, &group.digits)?;
        }
        let mut kinds = HashSet::new();
        for purpose in climb.purposes() {
            let digits = climb.reads(purpose);
            if kinds.insert((climb.name(purpose).map(str::to_owned), coordinates.variables(&digits))) {
                self.enqueue(climb, purpose, &digits)?;
            }
        }
        Ok(())
    }

    fn enqueue(&mut self, climb: &mut Climb<'_, '_>, purpose: Purpose, digits: &Digits) -> Limited<()> {
        if self.seen.insert((purpose, digits.clone())) {
            let cut = climb.slicer.cut(&climb.facts.sets, digits)?;
            self.push(cut.count, purpose, Pending::Unpriced(cut));
        }
        Ok(())
    }

    fn push(&mut self, price: u64, purpose: Purpose, entry: Pending) {
        self.pushed += 1;
        self.queue.insert(Rank { price, purpose, age: self.pushed }, entry);
    }

    /// Queues a slice again at its price, with the next larger ones. Those may well be cheaper, since they see more
    /// of who is enabled.
    fn price(&mut self, climb: &mut Climb<'_, '_>, purpose: Purpose, cut: Cut) -> Limited<()> {
        let is_layer = purpose == Purpose::Layer;
        let seen = if is_layer { Seen::Changes } else { Seen::Moves };
        let deciding = climb.slicer.deciding_groups(&climb.facts.sets, &cut, seen)?;

        // A layer needs all of these groups, and any other slice takes those that the facts have all but fixed.
        // A group that ties the kept digits together is worth having even if it decides nothing.
        let mut kept = cut.kept.clone();
        for group in climb.slicer.sets.coordinates.groups.iter().map(|group| &group.digits) {
            let wider = climb.slicer.cut(&climb.facts.sets, &(&cut.kept | group))?.count;
            if wider < cut.count || deciding.contains(&group) && (is_layer || wider / 2 < cut.count) {
                kept.union_with(group);
            }
        }
        if kept != cut.kept {
            return self.enqueue(climb, purpose, &kept);
        }
        for &group in &deciding {
            self.enqueue(climb, purpose, &(&cut.kept | group))?;
        }
        let slice = Box::new(climb.slicer.slice(&climb.facts.sets, &cut)?);
        self.push(slice.price(cut.count), purpose, Pending::Priced { cut, slice, hidden: deciding.len() });
        Ok(())
    }
}

fn whole_groups(climb: &Climb<'_, '_>, kept: &Digits) -> Vec<Vec<VariableId>> {
    let groups = climb.slicer.sets.coordinates.groups.iter();
    groups.filter(|group| group.digits.is_subset(kept)).map(|group| group.variables.clone()).collect()
}
