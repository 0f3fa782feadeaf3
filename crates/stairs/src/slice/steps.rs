//! What each node can do in a slice, and the steps that a scheduler makes of that.
//!
//! Each node's hidden digits are chosen anew at each step, and with no regard to the other nodes'. So the slice
//! has every step of the protocol, with the same outcomes as far as it can see them, and perhaps some more.

use std::ops::ControlFlow;

use super::flat_diagram::FlatDiagram;

/// What a question wants to know of a move, one bit for each thing. For fairness, bit p says that node p moves.
pub type Marks = u64;
/// Digits, and what is added to them modulo their sizes.
pub type Change = Vec<(u32, u32)>;
/// A node's moves under one value of the hidden digits. It is empty if the node is not enabled.
pub type Menu = Vec<Move>;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Move {
    pub marks: Marks,
    /// One for each way that its coins can fall.
    pub outcomes: Vec<Change>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Mover {
    /// For each state, a position in `offers`.
    pub offer_at: FlatDiagram,
    /// An offer has a menu for each value of the hidden digits that the facts allow.
    pub offers: Vec<Vec<Menu>>,
    /// The nodes that never move in the same step.
    pub excludes: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Slice {
    /// Of the digits that it keeps.
    pub sizes: Vec<u32>,
    /// The values of those digits that the facts allow.
    pub states: FlatDiagram,
    pub movers: Vec<Mover>,
    pub is_synchronous: bool,
}

impl Move {
    /// Whether the slice sees no change, however the coins fall.
    pub(super) fn is_idle(&self) -> bool {
        self.outcomes.iter().all(Vec::is_empty)
    }
}

impl Slice {
    pub fn bytes(&self) -> usize {
        let mut bytes = self.states.bytes();
        for mover in &self.movers {
            bytes += mover.offer_at.bytes();
            for made in mover.offers.iter().flatten().flatten() {
                let changes = made.outcomes.iter().map(|change| size_of::<Change>() + size_of_val(&change[..]));
                bytes += size_of::<Move>() + changes.sum::<usize>();
            }
        }
        bytes
    }

    /// Visits the digits after a step, for each way that its coins can fall. `digits` are those before it.
    pub(super) fn each_outcome<B>(
        &self,
        moves: &[&Move],
        digits: &mut [u32],
        visit: &mut impl FnMut(&[u32]) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let Some((first, others)) = moves.split_first() else { return visit(digits) };
        for change in &first.outcomes {
            for &(place, added) in change {
                self.add(digits, place as usize, added);
            }
            let flow = self.each_outcome(others, digits, visit);
            for &(place, added) in change {
                self.add(digits, place as usize, self.sizes[place as usize] - added);
            }
            flow?;
        }
        ControlFlow::Continue(())
    }

    #[inline]
    fn add(&self, digits: &mut [u32], place: usize, added: u32) {
        let sum = digits[place] + added;
        digits[place] = if sum < self.sizes[place] { sum } else { sum - self.sizes[place] };
    }
}

/// What the scheduler may do with one node in one state.
pub(super) struct Alternatives<'a> {
    node: usize,
    excludes: u64,
    moves: Vec<&'a Move>,
    may_rest: bool,
    /// The marks that it has a move for, whatever is hidden.
    pub enabled: Marks,
    pub idling: Option<Idling>,
}

/// Idle moves that are left out of the joint steps, which they would only multiply. A step with some of them is
/// taken as two: one that stays where it is, and one of the other movers.
#[derive(Clone, Copy)]
pub(super) struct Idling {
    /// The marks of at least one of the moves.
    pub some: Marks,
    /// The marks of each of them.
    pub each: Marks,
}

impl Idling {
    fn join(one: Option<Self>, other: Self) -> Option<Self> {
        Some(one.map_or(other, |one| Self { some: one.some | other.some, each: one.each & other.each }))
    }

    pub fn of_all(options: &[&Alternatives<'_>]) -> Option<Self> {
        options.iter().filter_map(|options| options.idling).fold(None, Self::join)
    }
}

impl<'a> Alternatives<'a> {
    /// `may_set_aside` says which idle moves the question lets it leave out of joint steps.
    pub fn new(slice: &Slice, node: usize, menus: &'a [Menu], may_set_aside: impl Fn(&Move) -> bool) -> Self {
        let mut options = Self {
            node,
            excludes: slice.movers[node].excludes,
            moves: Vec::new(),
            may_rest: !slice.is_synchronous || menus.iter().any(Vec::is_empty),
            enabled: Marks::MAX,
            idling: None,
        };
        for menu in menus {
            options.enabled &= menu.iter().fold(0, |marks, made| marks | made.marks);
            for made in menu {
                if !slice.is_synchronous && made.is_idle() && may_set_aside(made) {
                    options.idling = Idling::join(options.idling, Idling { some: made.marks, each: made.marks });
                } else {
                    options.moves.push(made);
                }
            }
        }
        options.moves.sort_unstable();
        options.moves.dedup();
        options
    }
}

/// Visits the moves of each step that the scheduler can make from the nodes' options, but for the idling.
/// `chosen` is room to work in.
pub(super) fn each_step<'a, B>(
    options: &[&Alternatives<'a>],
    chosen: &mut Vec<&'a Move>,
    visit: &mut impl FnMut(&[&'a Move]) -> ControlFlow<B>,
) -> ControlFlow<B> {
    chosen.clear();
    extend_step(options, 0, chosen, visit)
}

fn extend_step<'a, B>(
    options: &[&Alternatives<'a>],
    excluded: u64,
    chosen: &mut Vec<&'a Move>,
    visit: &mut impl FnMut(&[&'a Move]) -> ControlFlow<B>,
) -> ControlFlow<B> {
    let Some((first, others)) = options.split_first() else {
        return if chosen.is_empty() { ControlFlow::Continue(()) } else { visit(chosen) };
    };
    if first.may_rest {
        extend_step(others, excluded, chosen, visit)?;
    }
    if excluded >> first.node & 1 == 0 {
        for made in &first.moves {
            chosen.push(made);
            extend_step(others, excluded | first.excludes, chosen, visit)?;
            chosen.pop();
        }
    }
    ControlFlow::Continue(())
}

pub(super) fn marks_of(moves: &[&Move]) -> Marks {
    moves.iter().fold(0, |marks, made| marks | made.marks)
}
