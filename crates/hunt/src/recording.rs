//! A run, written down as it is taken.

use stabcheck_lang::Configuration;
use stabcheck_verdict::{Budget, Run, Step};

use crate::walker::Walker;

const MOST_BYTES: u64 = 1 << 28;
const BYTES_FOR_A_MOVE: usize = 160;

pub(crate) struct Recording {
    /// The latest steps, as many as there is room for.
    pub run: Run,
    /// Whether no earlier step was dropped.
    pub is_whole: bool,
    bytes: usize,
    room: usize,
}

impl Recording {
    pub fn new(start: Configuration, budget: &Budget) -> Self {
        let room = MOST_BYTES.min(budget.memory / 2 / rayon::current_num_threads() as u64) as usize;
        Self { run: Run { start, steps: Vec::new() }, is_whole: true, bytes: 0, room }
    }

    /// Adds the walker's last step.
    pub fn add(&mut self, walker: &mut impl Walker) {
        if self.bytes > self.room {
            self.run = Run { start: self.run.end().clone(), steps: Vec::new() };
            self.is_whole = false;
            self.bytes = 0;
        }
        let step = Step { moves: walker.last_moves(), configuration: walker.configuration() };
        self.bytes += size_of_val(&step.configuration[..]) + BYTES_FOR_A_MOVE * step.moves.len();
        self.run.steps.push(step);
    }
}
