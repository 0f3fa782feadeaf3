//! IC3's main loop: traces each bad cube back until it comes to a start or can be blocked.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::frames::Frames;
use super::generalize::{Detours, generalize};
use super::knob;
use super::lift::Wishes;
use super::vocabulary::Cube;
use crate::meter::{Held, Limited, Meter};

/// A cube from all of which something bad can be reached.
struct Obligation {
    cube: Cube,
    /// These lead into the successor's cube, or make the bad thing happen if there is none.
    wishes: Wishes,
    successor: Option<usize>,
    /// How many successors there are in all.
    distance: usize,
}

pub enum End {
    /// These cubes have no start and all that is bad, and no step enters them.
    Blocked(Vec<Cube>),
    /// The obligation with this number has a start, which the frames have just found.
    Start(usize),
}

pub struct Obligations<'a> {
    all: Vec<Obligation>,
    /// Each open obligation with the frame that is to block it. The earliest frame comes first.
    queue: BinaryHeap<(Reverse<usize>, isize, usize)>,
    held: Held<'a>,
    bytes: usize,
}

impl<'a> Obligations<'a> {
    pub fn new(meter: &Meter<'a>) -> Limited<Self> {
        Ok(Self { all: Vec::new(), queue: BinaryHeap::new(), held: meter.hold(0)?, bytes: 0 })
    }

    pub fn settle(&mut self, frames: &mut Frames<'_>) -> Limited<End> {
        loop {
            let (found, successor, frame) = match self.queue.peek() {
                Some(&(Reverse(frame), _, number)) if frame <= frames.last() => match self.try_to_block(frames)? {
                    Some(predecessor) => (predecessor, Some(number), frame - 1),
                    None => continue,
                },
                _ => match frames.bad_cube()? {
                    Some(bad) => (bad, None, frames.last()),
                    None => match frames.advance()? {
                        Some(cubes) => return Ok(End::Blocked(cubes)),
                        None => continue,
                    },
                },
            };
            let (wishes, cube) = found;
            let has_start = frames.has_start(&cube)?;
            let number = self.add(cube, wishes, successor)?;
            if has_start {
                return Ok(End::Start(number));
            }
            self.enqueue(number, frame);
        }
    }

    fn add(&mut self, cube: Cube, wishes: Wishes, successor: Option<usize>) -> Limited<usize> {
        self.bytes += 2 * (size_of::<Obligation>() + size_of_val(&cube[..]) + size_of_val(&wishes[..]));
        self.held.grow_to(self.bytes)?;
        let distance = successor.map_or(0, |successor| self.all[successor].distance + 1);
        self.all.push(Obligation { cube, wishes, successor, distance });
        Ok(self.all.len() - 1)
    }

    fn enqueue(&mut self, number: usize, frame: usize) {
        let d = self.all[number].distance as isize;
        self.queue.push((Reverse(frame), if knob("DEEP", 1) > 0 { d } else { -d }, number));
    }

    /// Blocks the first obligation, or else returns a predecessor of it.
    fn try_to_block(&mut self, frames: &mut Frames<'_>) -> Limited<Option<(Wishes, Cube)>> {
        let &(Reverse(frame), _, number) = self.queue.peek().expect("there is an obligation");
        let cube = &self.all[number].cube;
        let blocked_until = match frames.last_to_block(cube, frame) {
            Some(last) => last,
            None if frames.is_entered(cube, frame)? => return frames.predecessor(cube).map(Some),
            None => {
                let needed = frames.needed_part(cube)?;
                let wide = generalize(frames, needed, frame, Detours(knob("CTG", 3)))?;
                frames.block(wide, frame)?
            }
        };
        // It must be blocked in the later frames too. Trying that early finds runs longer than there are frames.
        self.queue.pop();
        if blocked_until < frames.last() || knob("KEEP", 1) > 0 {
            self.enqueue(number, blocked_until + 1);
        }
        Ok(None)
    }

    /// The wishes of each step, from an obligation to the bad thing.
    pub fn steps_from(&self, number: usize) -> impl Iterator<Item = &Wishes> {
        std::iter::successors(Some(number), |&at| self.all[at].successor).map(|at| &self.all[at].wishes)
    }

    pub fn newest(&self) -> Option<usize> {
        self.all.len().checked_sub(1)
    }
}
