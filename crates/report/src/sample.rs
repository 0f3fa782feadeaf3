//! The distribution of the stabilization time over a simulation's runs.

use stabcheck_results::{Sample, SampleEnd, Simulation};
use stabcheck_verdict::Unit;

/// The times of the runs that stabilized.
pub(crate) struct Summary {
    pub least: u64,
    pub median: u64,
    pub ninetieth: u64,
    pub most: u64,
    pub mean: f64,
    /// Each time that occurred, ascending, with its number of runs.
    pub histogram: Vec<(u64, usize)>,
}

impl Summary {
    /// Nothing, if no run stabilized.
    pub fn of_each_unit(simulation: &Simulation) -> Vec<(Unit, Self)> {
        let of = |unit| Self::of(simulation, unit).map(|summary| (unit, summary));
        [Unit::Steps, Unit::Moves, Unit::Rounds].into_iter().filter_map(of).collect()
    }

    fn of(simulation: &Simulation, unit: Unit) -> Option<Self> {
        let time = |sample: &Sample| match unit {
            Unit::Steps => sample.steps,
            Unit::Moves => sample.moves,
            Unit::Rounds => sample.rounds,
        };
        let mut times: Vec<_> =
            simulation.samples.iter().filter(|s| s.end == SampleEnd::Legitimate).map(time).collect();
        times.sort_unstable();
        // By nearest rank, so that each figure is the time of some run.
        let percentile = |percent: usize| times[(times.len() * percent).div_ceil(100) - 1];
        Some(Self {
            least: *times.first()?,
            median: percentile(50),
            ninetieth: percentile(90),
            most: percentile(100),
            mean: times.iter().map(|&time| time as f64).sum::<f64>() / times.len() as f64,
            histogram: times.chunk_by(|a, b| a == b).map(|same| (same[0], same.len())).collect(),
        })
    }
}
