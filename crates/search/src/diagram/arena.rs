//! Diagrams that stay valid for as long as they are held.
//!
//! A forest renumbers its diagrams when it drops the unused ones. The arena knows every [`Diagram`] that is held and
//! keeps their numbers right, so the fixpoints can be written as plain set algebra.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use dashu_int::UBig;
use hashbrown::HashMap;
use stabcheck_diagram::{Diagram as Root, FALSE, Forest, TRUE};
use stabcheck_verdict::Budget;

use super::image::{Cache, Frame, Image, Labels};
use super::levels::{LevelKind, Levels};
use crate::tuning::Allowance;

/// One part in so many of the memory is for the cache of images, and one in so many for garbage.
const CACHE_SHARE: u64 = 4;
const ROOM_SHARE: u64 = 8;
/// More garbage than this only makes the forest miss the processor's cache.
const MOST_ROOM: u64 = 16 << 20;

/// The diagrams cannot answer: their allowance is spent, the time is up, or a term is not one of theirs.
pub struct Outgrown;

#[derive(Clone)]
pub struct Arena(Rc<ArenaState>);

struct ArenaState {
    levels: Levels,
    heap: RefCell<Heap>,
}

struct Heap {
    forest: Forest,
    images: Cache,
    held: Vec<Weak<Cell<Root>>>,
    /// The diagrams from before this age are kept for good.
    settled: Root,
    /// The age just after the last collection.
    live_age: Root,
    /// What may be added between two collections, in words of the forest, however little is held.
    room: u32,
    frames: u32,
    /// The work at which the allowance ends.
    last_work: u64,
    work_of_an_operation: u64,
    next_renewal: u64,
}

/// A set, a relation, or the values of a term.
#[derive(Clone)]
pub struct Diagram {
    arena: Arena,
    root: Rc<Cell<Root>>,
}

impl Heap {
    /// Drops the diagrams that are neither held nor settled.
    fn collect(&mut self) {
        let held: Vec<_> = self.held.iter().filter_map(Weak::upgrade).collect();
        let mut roots: Vec<_> = held.iter().map(|root| root.get()).collect();
        self.forest.keep_only(self.settled, &mut roots);
        self.images.clear();
        held.iter().zip(roots).for_each(|(cell, root)| cell.set(root));
        self.held = held.iter().map(Rc::downgrade).collect();
        self.live_age = self.forest.age();
    }

    /// Gives the next operation its share of the work. A small one leaves most of its own to the next.
    fn renew(&mut self) {
        if self.forest.work >= self.next_renewal {
            self.forest.allow_work(self.last_work.saturating_sub(self.forest.work).min(self.work_of_an_operation));
            self.next_renewal = self.forest.work + self.work_of_an_operation / 8;
        }
    }

    /// Collecting costs as much as all that is kept, and it empties the caches.
    fn is_crowded(&self) -> bool {
        self.forest.age() - self.live_age > self.room.max(self.live_age - self.settled)
    }
}

impl Arena {
    pub fn new(levels: Levels, allowance: Allowance, budget: &Budget) -> Self {
        let forest = Forest::new(levels.sizes.clone(), budget.clone());
        let heap = Heap {
            images: Cache::new(),
            held: Vec::new(),
            settled: forest.age(),
            live_age: forest.age(),
            room: 0,
            frames: 0,
            last_work: 0,
            work_of_an_operation: 0,
            next_renewal: 0,
            forest,
        };
        let arena = Self(Rc::new(ArenaState { levels, heap: RefCell::new(heap) }));
        arena.allow(allowance);
        arena
    }

    pub fn levels(&self) -> &Levels {
        &self.0.levels
    }

    /// All the work so far, counted in children visited.
    pub fn work(&self) -> u64 {
        self.0.heap.borrow().forest.work
    }

    /// What it may spend from now on.
    pub fn allow(&self, Allowance { work, work_of_an_operation, bytes }: Allowance) {
        let mut heap = self.0.heap.borrow_mut();
        if heap.forest.check().is_err() {
            heap.collect();
        }
        let cache_bytes = bytes / CACHE_SHARE;
        heap.images.allow(cache_bytes);
        heap.forest.allow(bytes - cache_bytes);
        heap.room = ((bytes / ROOM_SHARE).min(MOST_ROOM) / size_of::<Root>() as u64) as u32;
        heap.last_work = heap.forest.work.saturating_add(work);
        heap.work_of_an_operation = work_of_an_operation;
        heap.next_renewal = 0;
        heap.renew();
    }

    /// Keeps what is held now for good, so that later collections need not look at it.
    pub fn settle(&self) {
        let mut heap = self.0.heap.borrow_mut();
        // A collection that finds little is not worth its cost.
        if heap.forest.age() - heap.live_age > heap.room / 4 {
            heap.collect();
        }
        heap.live_age = heap.forest.age();
        heap.settled = heap.forest.age();
    }

    pub fn constant(&self, holds: bool) -> Diagram {
        Diagram { arena: self.clone(), root: Rc::new(Cell::new(holds.into())) }
    }

    /// Holds the result of some operations on the forest. Roots keep their numbers until it returns.
    pub(super) fn make(&self, operations: impl FnOnce(&mut Forest) -> Root) -> Result<Diagram, Outgrown> {
        let root = operations(&mut self.0.heap.borrow_mut().forest);
        self.hold(root)
    }

    pub(super) fn inspect<T>(&self, look: impl FnOnce(&Forest) -> T) -> T {
        look(&self.0.heap.borrow().forest)
    }

    fn hold(&self, root: Root) -> Result<Diagram, Outgrown> {
        let mut heap = self.0.heap.borrow_mut();
        // An operation that the cache answers must cost something, or a fixpoint could go on for ever.
        heap.forest.spend(1);
        heap.forest.check().map_err(|_| Outgrown)?;
        heap.renew();
        let root = Rc::new(Cell::new(root));
        if heap.held.len() == heap.held.capacity() {
            heap.held.retain(|held| held.strong_count() > 0);
            let held = heap.held.len();
            heap.held.reserve(held);
        }
        heap.held.push(Rc::downgrade(&root));
        if heap.is_crowded() {
            heap.collect();
        }
        Ok(Diagram { arena: self.clone(), root })
    }

    /// The frame of a relation that has these nodes' labels and changes these digits.
    pub(super) fn frame(&self, movers: &[usize], digits: &[usize]) -> Frame {
        let levels = self.levels();
        let mut changes = vec![false; levels.sizes.len()];
        let mut end = movers.iter().map(|&p| levels.decisions[p].label_level + 1).max().unwrap_or(0);
        for cell in digits.iter().flat_map(|&digit| &levels.cells[digit]) {
            changes[cell.level as usize] = true;
            end = end.max(cell.level + 2);
        }
        let mut heap = self.0.heap.borrow_mut();
        heap.frames += 1;
        Frame { id: heap.frames, changes, end }
    }

    fn image(&self, frame: &Frame, find: impl FnOnce(&mut Image<'_>) -> Root) -> Result<Diagram, Outgrown> {
        let mut heap = self.0.heap.borrow_mut();
        let Heap { forest, images, .. } = &mut *heap;
        let root = find(&mut Image { forest, cache: images, kinds: &self.0.levels.kinds, frame });
        drop(heap);
        self.hold(root)
    }
}

impl PartialEq for Diagram {
    fn eq(&self, other: &Self) -> bool {
        self.root() == other.root()
    }
}

impl Diagram {
    pub(super) fn root(&self) -> Root {
        self.root.get()
    }

    pub(super) fn arena(&self) -> &Arena {
        &self.arena
    }

    pub fn is_empty(&self) -> bool {
        self.root() == FALSE
    }

    pub fn and(&self, other: &Self) -> Result<Self, Outgrown> {
        self.arena.make(|forest| forest.and(self.root(), other.root()))
    }

    pub fn or(&self, other: &Self) -> Result<Self, Outgrown> {
        self.arena.make(|forest| forest.or(self.root(), other.root()))
    }

    pub fn without(&self, other: &Self) -> Result<Self, Outgrown> {
        self.arena.make(|forest| forest.without(self.root(), other.root()))
    }

    pub(super) fn not(&self) -> Result<Self, Outgrown> {
        self.arena.make(|forest| forest.without(TRUE, self.root()))
    }

    /// Whether it holds for some values at the hidden levels.
    pub(super) fn hide(&self, is_hidden: impl Fn(u32) -> bool) -> Result<Self, Outgrown> {
        self.arena.make(|forest| {
            let operation = forest.fresh_operation();
            forest.exists(operation, self.root(), &is_hidden)
        })
    }

    pub(super) fn hide_labels(&self) -> Result<Self, Outgrown> {
        self.hide(|level| self.arena.levels().kinds[level as usize] == LevelKind::Label)
    }

    /// Where `care` holds and this relation leads into the target.
    pub(super) fn before(&self, frame: &Frame, target: &Self, care: &Self, labels: Labels) -> Result<Self, Outgrown> {
        self.arena.image(frame, |image| image.before(self.root(), target.root(), care.root(), labels))
    }

    /// What this relation, which has no labels, leads to from a set.
    pub(super) fn after(&self, frame: &Frame, source: &Self) -> Result<Self, Outgrown> {
        self.arena.image(frame, |image| image.after(self.root(), source.root()))
    }

    /// The digits of some state of a set that is not empty. `pick` chooses one of so many values for a digit.
    pub fn draw(&self, mut pick: impl FnMut(usize) -> usize) -> Vec<u64> {
        let cells = &self.arena.levels().cells;
        let mut order = Vec::from_iter((0..cells.len()).filter(|&digit| !cells[digit].is_empty()));
        order.sort_by_key(|&digit| cells[digit][0].level);
        let mut digits = vec![0; cells.len()];
        let mut rest = self.root();
        self.arena.inspect(|forest| {
            for digit in order {
                let size = cells[digit][0].of_value.len();
                let first = pick(size);
                for value in (first..size).chain(0..first) {
                    let given = cells[digit]
                        .iter()
                        .fold(rest, |rest, cell| forest.given(rest, cell.level, cell.of_value[value]));
                    if given != FALSE {
                        digits[digit] = value as u64;
                        rest = given;
                        break;
                    }
                }
            }
        });
        digits
    }

    /// How many valuations some digits have in a set.
    pub fn valuations(&self, digits: &[usize]) -> Result<UBig, Outgrown> {
        let levels = self.arena.levels();
        let shown: Vec<_> = digits.iter().flat_map(|&digit| &levels.cells[digit]).map(|cell| cell.level).collect();
        let projection = self.hide(|level| !shown.contains(&level))?;
        let all: UBig = shown.iter().map(|&level| UBig::from(levels.sizes[level as usize])).product();
        Ok(self.arena.inspect(|forest| share(forest, projection.root(), &all, &mut HashMap::new())))
    }

    /// The number of states in a set.
    pub fn count(&self) -> UBig {
        let levels = self.arena.levels();
        let cells = levels.cells.iter().flatten();
        let all: UBig = cells.map(|cell| UBig::from(levels.sizes[cell.level as usize])).product();
        self.arena.inspect(|forest| share(forest, self.root(), &all, &mut HashMap::new()))
    }
}

/// How many of all the valuations are in a set. Each child has an equal part of them, so skipped levels need no care.
fn share(forest: &Forest, set: Root, all: &UBig, known: &mut HashMap<Root, UBig>) -> UBig {
    match set {
        FALSE => UBig::ZERO,
        TRUE => all.clone(),
        _ if let Some(count) = known.get(&set) => count.clone(),
        _ => {
            let children = forest.children(set);
            let sum: UBig = children.iter().map(|&child| share(forest, child, all, known)).sum();
            let count = sum / children.len();
            known.insert(set, count.clone());
            count
        }
    }
}
