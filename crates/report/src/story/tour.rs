//! A trace as one line of steps: its run, and then one lap of its trap.

use std::borrow::Cow;

use stabcheck_lang::{Configuration, Instance};
use stabcheck_results::Setting;
use stabcheck_verdict::{Counterexample, Move, Run, Step};

use super::evidence::Exhibit;
use super::run::Story;
use crate::Options;

/// The counterexample to the property at this position as a run, whose steps have the numbers that a report gives them.
pub fn unrolled(instance: &Instance, setting: &Setting, position: usize, found: &Counterexample) -> Run {
    let mut story = Story::new(instance, "", Cow::Borrowed(&found.run), &[], Options::DEFAULT);
    story.trap = Exhibit::new(instance, setting, position, found).trap();
    Run { start: found.run.start.clone(), steps: Tour::of(&story).steps.into_iter().cloned().collect() }
}

pub(crate) struct Tour<'s> {
    start: &'s Configuration,
    steps: Vec<&'s Step>,
    /// The earlier step whose configuration the last one comes back to.
    pub back_to: Option<usize>,
}

impl<'s> Tour<'s> {
    pub fn of(story: &'s Story) -> Self {
        let mut tour = Self::of_run(story);
        if let Some(trap) = &story.trap
            && let Some(lap) = trap.cycle().or_else(|| trap.lap_steps(&story.names.instance.protocol))
        {
            tour.back_to = Some(tour.len());
            tour.steps.extend(lap);
        }
        tour
    }

    /// Without the trap.
    pub fn of_run(story: &'s Story) -> Self {
        Self { start: &story.run.start, steps: story.run.steps.iter().collect(), back_to: story.back_to }
    }

    pub fn len(&self) -> usize {
        self.steps.len()
    }

    pub fn after(&self, steps: usize) -> &'s Configuration {
        steps.checked_sub(1).map_or(self.start, |last| &self.steps[last].configuration)
    }

    /// The moves of a step. The start, which is step 0, has none.
    pub fn moves(&self, step: usize) -> &'s [Move] {
        step.checked_sub(1).map_or(&[], |position| &self.steps[position].moves)
    }
}
