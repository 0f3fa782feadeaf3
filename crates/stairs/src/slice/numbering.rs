//! Numbers a slice's states from 0, in dictionary order and without gaps.
//!
//! The facts leave only a sliver of all the digits' values, so neither a plain index nor a hash table would do.

use std::ops::ControlFlow;

use hashbrown::HashMap;
use stabcheck_diagram::{Diagram, FALSE, Forest, TRUE};
use stabcheck_sat::meter::{Held, Limited, Meter};
use stabcheck_verdict::{Budget, StairsLimit};

use super::flat_diagram::{FlatDiagram, Pointer, is_false};

/// A position in [`Numbering::links`], where those for the values of one digit begin.
type Fork = u32;
const DEAD_END: Fork = Fork::MAX;

/// One value of one digit, after given values of the earlier ones.
#[derive(Clone, Copy)]
struct Link {
    next: Fork,
    /// How many states have a smaller value here.
    skipped: u32,
}

pub struct Numbering<'a> {
    sizes: &'a [u32],
    links: Vec<Link>,
    first: Fork,
    pub count: u32,
    held: Held<'a>,
}

impl<'a> Numbering<'a> {
    pub fn new(sizes: &'a [u32], states: &FlatDiagram, meter: &'a Meter<'a>) -> Limited<Self> {
        let mut numbering = Self { sizes, links: Vec::new(), first: DEAD_END, count: 0, held: meter.hold(0)? };
        (numbering.first, numbering.count) = numbering.fork(states, states.root, 0, &mut HashMap::new())?;
        Ok(numbering)
    }

    /// The fork for a part of the table, and the number of states in that part.
    fn fork(
        &mut self,
        states: &FlatDiagram,
        entry: Pointer,
        place: usize,
        done: &mut HashMap<(Pointer, usize), (Fork, u32)>,
    ) -> Limited<(Fork, u32)> {
        if is_false(entry) {
            return Ok((DEAD_END, 0));
        }
        let Some(&size) = self.sizes.get(place) else { return Ok((0, 1)) };
        if let Some(&known) = done.get(&(entry, place)) {
            return Ok(known);
        }
        let fork = self.links.len();
        self.held.grow_to(2 * (fork + size as usize) * size_of::<Link>())?;
        self.links.resize(fork + size as usize, Link { next: DEAD_END, skipped: 0 });
        let mut skipped = 0u32;
        for value in 0..size {
            let (next, count) = self.fork(states, states.child(entry, place, value), place + 1, done)?;
            self.links[fork + value as usize] = Link { next, skipped };
            skipped = skipped.checked_add(count).ok_or(StairsLimit::TooLarge)?;
        }
        done.insert((entry, place), (fork as Fork, skipped));
        Ok((fork as Fork, skipped))
    }

    /// `None` if these digits are no state.
    #[inline]
    pub fn number(&self, digits: &[u32]) -> Option<u32> {
        let mut fork = self.first;
        let mut number = 0;
        for &value in digits {
            if fork == DEAD_END {
                return None;
            }
            let link = self.links[(fork + value) as usize];
            fork = link.next;
            number += link.skipped;
        }
        (fork != DEAD_END).then_some(number)
    }

    /// Visits the digits of each state, in the order of their numbers.
    pub fn each<B>(&self, mut visit: impl FnMut(&[u32]) -> ControlFlow<B>) -> ControlFlow<B> {
        self.each_from(self.first, 0, &mut vec![0; self.sizes.len()], &mut visit)
    }

    fn each_from<B>(
        &self,
        fork: Fork,
        place: usize,
        digits: &mut [u32],
        visit: &mut impl FnMut(&[u32]) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        if fork == DEAD_END {
            return ControlFlow::Continue(());
        }
        let Some(&size) = self.sizes.get(place) else { return visit(digits) };
        for value in 0..size {
            let next = self.links[(fork + value) as usize].next;
            if next != DEAD_END {
                digits[place] = value;
                self.each_from(next, place + 1, digits, visit)?;
            }
        }
        ControlFlow::Continue(())
    }

    /// Whether each state is in a set.
    pub fn members(&self, set: &FlatDiagram) -> Vec<bool> {
        let mut members = Vec::with_capacity(self.count as usize);
        let _: ControlFlow<()> = self.each(|digits| {
            members.push(set.at(digits) != 0);
            ControlFlow::Continue(())
        });
        members
    }

    /// The set of the states with these numbers, which ascend.
    pub fn set_of(&self, numbers: &[u32]) -> FlatDiagram {
        // The set has at most one branch for each digit of each state, and the caller has counted those.
        let mut forest = Forest::new(self.sizes.to_vec(), Budget::with_memory(u64::MAX));
        let diagram = self.diagram_of(numbers, self.first, 0, 0, &mut forest);
        FlatDiagram::new(&forest, diagram, &|level| level, &mut |leaf| leaf as u32)
    }

    /// `base` is the number of the first state below the fork.
    fn diagram_of(&self, mut numbers: &[u32], fork: Fork, base: u32, place: usize, forest: &mut Forest) -> Diagram {
        if numbers.is_empty() {
            return FALSE;
        }
        let Some(&size) = self.sizes.get(place) else { return TRUE };
        let links = &self.links[fork as usize..][..size as usize];
        for (value, link) in links.iter().enumerate() {
            let end = links.get(value + 1).map_or(u32::MAX, |following| base + following.skipped);
            let (here, later) = numbers.split_at(numbers.partition_point(|&number| number < end));
            let child = self.diagram_of(here, link.next, base + link.skipped, place + 1, forest);
            forest.pending.push(child);
            numbers = later;
        }
        forest.branch(place as u32)
    }
}
