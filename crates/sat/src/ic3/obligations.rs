//! IC3's main loop: traces each bad cube back until it comes to a start or can be blocked.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::frames::Frames;
use super::generalize::generalize;
use super::lift::{Lifted, Wishes};
use super::vocabulary::Cube;
use crate::meter::{Held, Limited, Meter};

const SETBACKS_FOR_A_DETOUR: usize = 5;
const MOST_DETOURS: usize = 3;

/// A cube from all of which something bad can be reached.
struct Obligation {
    cube: Cube,
    /// These lead into the successor's cube, or make the bad thing happen if there is none.
    wishes: Wishes,
    successor: Option<usize>,
    /// How many predecessors have stood in its way. It is halved whenever a frame blocks the cube.
    setbacks: usize,
}

/// An obligation that a frame is to block. The earliest frame comes first, and there the newest obligation.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Due {
    frame: Reverse<usize>,
    number: usize,
}

pub enum Blocking {
    /// These cubes have no start and cover all that is bad, and no step enters them.
    Blocked(Vec<Cube>),
    /// The newest obligation has a start, which the frames have just found.
    Start,
}

pub struct Obligations<'a> {
    all: Vec<Obligation>,
    queue: BinaryHeap<Due>,
    held: Held<'a>,
    bytes: usize,
}

impl<'a> Obligations<'a> {
    pub fn new(meter: &Meter<'a>) -> Limited<Self> {
        Ok(Self { all: Vec::new(), queue: BinaryHeap::new(), held: meter.hold(0)?, bytes: 0 })
    }

    pub fn settle(&mut self, frames: &mut Frames<'_>) -> Limited<Blocking> {
        loop {
            if let Some(&Due { frame: Reverse(frame), number }) = self.queue.peek() {
                match self.try_to_block(frames, number, frame)? {
                    Some(predecessor) => self.add(predecessor, Some(number), frame - 1)?,
                    None => continue,
                }
            } else if let Some(bad) = frames.bad_cube()? {
                self.add(bad, None, frames.last())?;
            } else if let Some(cubes) = frames.advance()? {
                return Ok(Blocking::Blocked(cubes));
            } else {
                continue;
            }
            if frames.has_start(&self.all[self.all.len() - 1].cube)? {
                return Ok(Blocking::Start);
            }
        }
    }

    fn add(&mut self, Lifted { cube, wishes }: Lifted, successor: Option<usize>, frame: usize) -> Limited<()> {
        self.bytes += 2 * (size_of::<Obligation>() + size_of_val(&cube[..]) + size_of_val(&wishes[..]));
        self.held.grow_to(self.bytes)?;
        self.queue.push(Due { frame: Reverse(frame), number: self.all.len() });
        self.all.push(Obligation { cube, wishes, successor, setbacks: 0 });
        Ok(())
    }

    /// Blocks the first obligation of the queue, or else returns a predecessor of it.
    fn try_to_block(&mut self, frames: &mut Frames<'_>, number: usize, frame: usize) -> Limited<Option<Lifted>> {
        let cube = &self.all[number].cube;
        let blocked_until = match frames.last_to_block(cube, frame) {
            Some(last) => last,
            None if frames.is_entered(cube, frame)? => {
                let predecessor = frames.predecessor(cube)?;
                self.all[number].setbacks += 1;
                return Ok(Some(predecessor));
            }
            None => {
                let needed = frames.needed_part(cube)?;
                let wide = generalize(frames, needed, frame, self.detours(number))?;
                frames.block(wide, frame)?
            }
        };
        self.queue.pop();
        self.all[number].setbacks /= 2;
        // It must be blocked in the later frames too. Trying that early finds runs longer than there are frames.
        if blocked_until < frames.last() {
            self.queue.push(Due { frame: Reverse(blocked_until + 1), number });
        }
        Ok(None)
    }

    /// Detours cost more than they gain, unless one narrow lemma after another fails to block the successor.
    fn detours(&self, number: usize) -> usize {
        let setbacks = self.all[number].successor.map_or(0, |successor| self.all[successor].setbacks);
        (setbacks / SETBACKS_FOR_A_DETOUR).min(MOST_DETOURS)
    }

    /// The wishes of each step, from the newest obligation to the bad thing.
    pub fn steps(&self) -> impl Iterator<Item = &Wishes> {
        let newest = self.all.last();
        std::iter::successors(newest, |earlier| earlier.successor.map(|at| &self.all[at])).map(|it| &it.wishes)
    }
}
