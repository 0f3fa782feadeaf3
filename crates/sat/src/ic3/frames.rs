//! The frames, and the questions that are asked of them.
//!
//! Frame 0 is the starts. Each later frame has all that is reachable in so many steps, and is written as the cubes that
//! it *blocks*. A cube is stored once, with the last frame that blocks it.

use batsat::Lit;

use super::lift::{Evaluator, Lifted, Wishes};
use super::netlist::Netlist;
use super::solver::{ClauseId, FOR_EVER, Solver};
use super::vocabulary::{Cube, Vocabulary, Word};
use crate::meter::{Held, Limited, Meter};
use crate::system::Trace;

const NANOSECONDS_TO_COMPARE_CUBES: usize = 3;
/// Each new lemma makes the earlier ones count for so much less in a word's activity.
const ACTIVITY_DECAY: f64 = 0.99;
/// Past this the activities are scaled down, lest they overflow.
const LARGEST_INCREMENT: f64 = 1e100;

struct Blocked {
    cube: Cube,
    signature: u64,
    clause: Option<ClauseId>,
}

pub struct Frames<'a> {
    netlist: &'a Netlist,
    pub vocabulary: &'a Vocabulary,
    meter: &'a Meter<'a>,
    held: Held<'a>,
    /// For each frame, the cubes that it is the last to block.
    blocked: Vec<Vec<Blocked>>,
    /// The first frame that has had to block a cube since lemmas were last moved on.
    first_changed: usize,
    steps: Solver<'a>,
    /// It has no lemmas, so its queries are small.
    starts: Solver<'a>,
    evaluator: Evaluator<'a>,
    /// For each ladder, how much recent lemmas have used it.
    activities: Vec<f64>,
    increment: f64,
}

impl<'a> Frames<'a> {
    /// Frames 0 and 1. The known clauses hold in all of them.
    pub fn new(
        netlist: &'a Netlist,
        vocabulary: &'a Vocabulary,
        known: &[Vec<Lit>],
        meter: &'a Meter<'a>,
    ) -> Limited<Self> {
        // The netlist is there three times: by itself, and in each solver.
        let held = meter.hold(3 * netlist.bytes())?;
        let mut steps = Solver::new(netlist, meter);
        for clause in known {
            steps.add(clause, FOR_EVER);
        }
        Ok(Self {
            netlist,
            vocabulary,
            meter,
            held,
            blocked: vec![Vec::new(), Vec::new()],
            first_changed: 1,
            steps,
            starts: Solver::new(netlist, meter),
            evaluator: Evaluator::new(netlist, vocabulary),
            activities: vec![0.0; vocabulary.len() as usize],
            increment: 1.0,
        })
    }

    pub fn last(&self) -> usize {
        self.blocked.len() - 1
    }

    fn activity(&self, word: Word) -> f64 {
        self.activities[self.vocabulary[word].ladder as usize]
    }

    /// A bad cube that meets the last frame, with the wishes that make it so.
    pub fn bad_cube(&mut self) -> Limited<Option<Lifted>> {
        let bad = [self.netlist.bad];
        if self.steps.solve(self.last() as u32, &bad, None)? { self.lift(&bad).map(Some) } else { Ok(None) }
    }

    fn lift(&mut self, targets: &[Lit]) -> Limited<Lifted> {
        self.evaluator.lift(&self.steps, targets, self.meter)
    }

    pub fn has_start(&mut self, cube: &[Word]) -> Limited<bool> {
        let mut assumptions = vec![self.netlist.start];
        assumptions.extend(self.most_active_first(cube).into_iter().map(|word| self.vocabulary[word].now));
        self.starts.solve(0, &assumptions, None)
    }

    /// After [`Self::has_start`] said yes: the run from that start.
    pub fn run<'w>(&mut self, steps: impl Iterator<Item = &'w Wishes>, ends_in_step: bool) -> Trace {
        self.evaluator.run(&self.starts, steps, ends_in_step)
    }

    pub fn most_active_first(&self, cube: &[Word]) -> Vec<Word> {
        let mut words = cube.to_vec();
        words.sort_by(|&a, &b| self.activity(b).total_cmp(&self.activity(a)));
        words
    }

    /// Whether some step enters the cube from outside it, and from the frame before this one. If none does and it has
    /// no start, this frame can block it.
    pub fn is_entered(&mut self, cube: &[Word], frame: usize) -> Limited<bool> {
        let mut assumptions = Vec::from_iter((frame == 1).then_some(self.netlist.start));
        assumptions.extend(self.most_active_first(cube).into_iter().map(|word| self.vocabulary[word].next));
        let outside = self.clause(cube);
        self.steps.solve(frame as u32 - 1, &assumptions, Some(&outside))
    }

    fn clause(&self, cube: &[Word]) -> Vec<Lit> {
        cube.iter().map(|&word| !self.vocabulary[word].now).collect()
    }

    /// After [`Self::is_entered`] said yes: a cube from which the same wishes always enter this one.
    pub fn predecessor(&mut self, cube: &[Word]) -> Limited<Lifted> {
        let targets: Vec<_> = cube.iter().map(|&word| self.vocabulary[word].next).collect();
        self.lift(&targets)
    }

    /// After [`Self::is_entered`] said no of a cube with no start: a part of it of which the same is true.
    pub fn needed_part(&mut self, cube: &[Word]) -> Limited<Cube> {
        let vocabulary = self.vocabulary;
        let mut needed: Cube = cube.to_vec();
        needed.retain(|&word| self.steps.core().contains(&vocabulary[word].next));
        if needed.len() < cube.len() && self.has_start(&needed)? {
            // The needed words come first, so that as few others as possible are in the core.
            let words = needed.iter().copied().chain(self.most_active_first(cube));
            let mut assumptions = vec![self.netlist.start];
            assumptions.extend(words.map(|word| vocabulary[word].now));
            assert!(!self.starts.solve(0, &assumptions, None)?, "the cube has a start");
            needed.extend(cube.iter().filter(|&&word| self.starts.core().contains(&vocabulary[word].now)));
            needed = vocabulary.cube(needed);
        }
        Ok(needed)
    }

    /// The last frame, from this one on, that has a lemma which covers the cube.
    pub fn last_to_block(&self, cube: &[Word], from: usize) -> Option<usize> {
        (from..=self.last()).rev().find(|&frame| self.covering(cube, frame).is_some())
    }

    /// A cube that covers this one, and that the frame is the last to block.
    pub fn covering(&self, cube: &[Word], frame: usize) -> Option<&Cube> {
        let signature = self.vocabulary.signature(cube);
        let covers = |other: &&Blocked| other.signature & !signature == 0 && self.vocabulary.covers(&other.cube, cube);
        self.blocked[frame].iter().find(covers).map(|other| &other.cube)
    }

    /// Blocks a cube that this frame can block, and in as many later frames as can. Returns the last of those.
    pub fn block(&mut self, mut cube: Cube, mut frame: usize) -> Limited<usize> {
        self.first_changed = self.first_changed.min(frame);
        while frame < self.last() && !self.is_entered(&cube, frame + 1)? {
            cube = self.needed_part(&cube)?;
            frame += 1;
        }
        self.increment /= ACTIVITY_DECAY;
        if self.increment > LARGEST_INCREMENT {
            self.activities.iter_mut().for_each(|activity| *activity /= self.increment);
            self.increment = 1.0;
        }
        for &word in &cube {
            self.activities[self.vocabulary[word].ladder as usize] += self.increment;
        }
        self.insert(cube, frame)?;
        Ok(frame)
    }

    /// Adds a cube to a frame, and drops those that it makes needless.
    fn insert(&mut self, cube: Cube, frame: usize) -> Limited<()> {
        let clause = self.steps.add(&self.clause(&cube), frame as u32);
        let signature = self.vocabulary.signature(&cube);
        let mut compared = 0;
        for blocked in &mut self.blocked[..=frame] {
            compared += blocked.len();
            let is_covered =
                |old: &mut Blocked| signature & !old.signature == 0 && self.vocabulary.covers(&cube, &old.cube);
            for old in blocked.extract_if(.., is_covered) {
                old.clause.into_iter().for_each(|clause| self.steps.remove(clause));
            }
        }
        self.blocked[frame].push(Blocked { cube, signature, clause });
        self.held.grow_to(self.netlist.bytes() + self.steps.bytes() + self.starts.bytes())?;
        self.meter.spend(compared * NANOSECONDS_TO_COMPARE_CUBES)
    }

    /// Adds a frame, and moves each lemma on while no step breaks it. If that makes two frames equal, they are
    /// inductive, and their cubes are returned.
    pub fn advance(&mut self) -> Limited<Option<Vec<Cube>>> {
        self.blocked.push(Vec::new());
        for frame in self.first_changed..self.last() {
            let mut cubes: Vec<_> = self.blocked[frame].iter().map(|blocked| blocked.cube.clone()).collect();
            cubes.sort_by_key(Vec::len);
            for cube in cubes {
                let is_still_here = self.blocked[frame].iter().any(|blocked| blocked.cube == cube);
                if is_still_here && !self.is_entered(&cube, frame + 1)? {
                    let cube = self.needed_part(&cube)?;
                    self.insert(cube, frame + 1)?;
                }
            }
            if self.blocked[frame].is_empty() {
                return Ok(Some(self.blocked[frame..].iter().flatten().map(|blocked| blocked.cube.clone()).collect()));
            }
        }
        self.first_changed = self.last();
        Ok(None)
    }
}
