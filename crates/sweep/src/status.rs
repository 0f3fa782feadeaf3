//! How far a sweep has come, and how much is left, as a line for whoever watches.

use std::time::{Duration, Instant};

use crate::queue::{InstanceStream, JobQueue};

/// Nobody watches a shorter sweep, so its instances are not counted.
const QUIET: Duration = Duration::from_secs(1);
/// Counting takes at most this long for each line, so that it takes little from the sweep.
const COUNTING: Duration = Duration::from_millis(1);

/// What the queue has done so far.
#[derive(Clone, Copy)]
pub struct Done {
    pub graphs: u64,
    pub violating: u64,
    /// In this run.
    pub instances: u64,
    /// Those of them that belong to graphs which are not finished.
    pub of_open_graphs: u64,
}

impl Done {
    pub fn of(queue: &JobQueue) -> Self {
        Self {
            graphs: queue.summary.total(|size| size.graphs + size.skipped),
            violating: queue.summary.total(|size| size.violating),
            instances: queue.answered,
            of_open_graphs: queue.answered.saturating_sub(queue.summary.total(|size| size.instances)),
        }
    }
}

/// Counts the instances of a second copy of the stream, a little at a time.
pub struct Census {
    started: Instant,
    graphs: Option<u64>,
    /// Each remaining graph's instances. It is absent for a pipe, which cannot be read twice.
    stream: Option<Box<dyn Iterator<Item = InstanceStream>>>,
    counting: Option<InstanceStream>,
    /// The instances of the first graphs together, for none of them and so on. The last may still be growing.
    before: Vec<u64>,
    has_counted_all: bool,
}

impl Census {
    pub fn new(graphs: Option<u64>, stream: Option<Box<dyn Iterator<Item = InstanceStream>>>) -> Self {
        Self { started: Instant::now(), graphs, stream, counting: None, before: vec![0], has_counted_all: false }
    }

    pub fn line(&mut self, done: Done) -> String {
        let mut line = match self.graphs {
            Some(1) => String::new(),
            Some(total) => format!("{} of {total} graphs, ", done.graphs),
            None => format!("{} graphs, ", done.graphs),
        };
        line += &format!("{} instances", done.instances);
        if done.violating > 0 {
            line += &format!(", {} violating", done.violating);
        }
        if self.started.elapsed() > QUIET {
            self.count_more();
            line += &self.left(done).unwrap_or_default();
        }
        line
    }

    fn count_more(&mut self) {
        let deadline = Instant::now() + COUNTING;
        let Some(stream) = &mut self.stream else { return };
        while !self.has_counted_all && Instant::now() < deadline {
            let counted = self.before.len() - 1;
            if self.counting.as_mut().and_then(Iterator::next).is_some() {
                self.before[counted] += 1;
            } else {
                self.counting = stream.next();
                self.has_counted_all = self.counting.is_none();
                self.before.push(self.before[counted]);
            }
        }
    }

    /// Later graphs are larger and take longer, so the time is a lower estimate.
    fn left(&self, done: Done) -> Option<String> {
        let finished = self.before.get(done.graphs as usize)?;
        let left = (self.before.last()? - finished).checked_sub(done.of_open_graphs).filter(|&left| left > 0)?;
        let at_least = if self.has_counted_all { "" } else { "at least " };
        let mut text = format!("; {at_least}{left} left");
        if done.instances > 0 {
            let seconds = self.started.elapsed().as_secs_f64() * left as f64 / done.instances as f64;
            text += &format!(", {} at this pace", rough_time(seconds));
        }
        Some(text)
    }
}

/// In the largest unit of which there are at least two.
pub fn rough_time(seconds: f64) -> String {
    const UNITS: [(f64, &str); 5] =
        [(365.0 * 86_400.0, "years"), (86_400.0, "days"), (3_600.0, "hours"), (60.0, "minutes"), (1.0, "seconds")];
    match UNITS.iter().find(|(length, _)| seconds >= 2.0 * length) {
        Some((length, unit)) => format!("{:.0} {unit}", seconds / length),
        None => "a moment".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use stabcheck_network::Network;

    use super::*;

    #[test]
    fn what_is_left_leaves_out_the_finished_graphs_and_the_answered_instances() {
        let graph = |instances| Box::new(std::iter::repeat_n(Network::from_edges(1, &[]), instances)) as InstanceStream;
        let mut status = Census::new(Some(3), Some(Box::new([2, 0, 50].into_iter().map(graph))));
        status.started -= Duration::from_secs(60);
        while !status.has_counted_all {
            status.count_more();
        }
        let line = status.line(Done { graphs: 2, violating: 0, instances: 12, of_open_graphs: 10 });
        assert_eq!(line, "2 of 3 graphs, 12 instances; 40 left, 3 minutes at this pace");
    }
}
