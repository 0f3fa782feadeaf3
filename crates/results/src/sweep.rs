//! What a sweep found.

use std::collections::BTreeMap;

use stabcheck_network::{Family, Network, Part, Reduction};
use stabcheck_verdict::{Measured, Method, ResourceLimit, Statistics, Unit, Value};

use super::{Caveat, Check, ClaimedBound, Covered, Hunt, Measure, Reach, Setting, Starts, Status, Verdict};

/// The properties on many networks.
#[derive(Clone, Debug, Default)]
pub struct Sweep {
    pub setting: Setting,
    pub coverage: Coverage,
    pub properties: Vec<Tally>,
    /// Ascending.
    pub sizes: Vec<Size>,
    pub first_violation: Option<Check>,
    /// Over all the instances. Its conditions are as the model has them.
    pub reach: Reach,
    /// Unless something is violated, the first instance on which a number passes `--max-value` or a run breaks an
    /// `assume`.
    pub first_growth: Option<Check>,
    /// One instance of each violating graph, or of the first few hundred: the gallery.
    pub violating: Vec<Listed>,
    /// The instances that ran out of budget, or the first few hundred.
    pub undecided: Vec<Listed>,
    /// Why it ended early, if a budget or Ctrl-C ended it.
    pub stopped: Option<ResourceLimit>,
    /// What never happened in any instance, if every one was checked and holds.
    pub caveats: Vec<Caveat>,
    /// Why some instances were not checked, each being the same as one that was.
    pub skipped: Vec<Reduction>,
    /// How many graphs have their result from an earlier run.
    pub from_journal: u64,
    /// For each property, how many instances each method decided in this run. Journals do not keep it.
    pub methods: Vec<BTreeMap<Method, u64>>,
    pub statistics: Statistics,
    pub seconds: f64,
}

/// How one property fared in a sweep.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub name: String,
    /// The graphs on which it holds in every instance.
    pub holding: u64,
    /// The graphs on which some instance violates it.
    pub violating: u64,
}

/// Which networks a sweep is about.
#[derive(Clone, Debug, Default)]
pub struct Coverage {
    /// `None` where the networks came from a file or a list.
    pub family: Option<Family>,
    /// The instance, if the table is about just one.
    pub only: Option<Network>,
    /// If it is about one graph, how many of its instances. The one above is then the listed one.
    pub covered: Covered,
    /// Whether only the listed port numbering was tried.
    pub given_ports: bool,
    /// Whether the model's networks are cycles or chains, which can run either way.
    pub has_direction: bool,
    /// The part that ran, and the number of parts.
    pub shard: Option<(usize, usize)>,
    /// The parts that a merge lacks.
    pub missing_shards: Vec<usize>,
    pub starts: Starts,
    /// The protocol's `assumptions`.
    pub assumptions: Vec<String>,
    /// The parts of which a graph has had several instances.
    pub multipliers: Vec<Multiplier>,
    /// Present if the networks were drawn by a hunt.
    pub hunt: Option<Hunt>,
}

/// The first place at which the model can see a part of an instance, so that a sweep must vary that part.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Multiplier {
    pub part: Part,
    /// Such as `matching.stab:12`.
    pub place: String,
    /// The model's text there.
    pub text: String,
}

/// The graphs of one size, up to isomorphism.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Size {
    pub nodes: usize,
    pub graphs: u64,
    pub violating: u64,
    /// Includes the `untried`.
    pub undecided: u64,
    /// Those that the sweep did not come to, or did not finish, before it ended.
    pub untried: u64,
    /// The graphs outside the model's family or its `requires`, which `graphs` leaves out.
    pub skipped: u64,
    /// Whether the listing was cut short, so that `graphs` and `undecided` are lower bounds.
    pub cut_short: bool,
    /// The instances checked. It depends on the reductions, so it is a statistic.
    pub instances: u64,
}

/// An instance that a sweep names.
#[derive(Clone, Debug)]
pub struct Listed {
    pub network: Network,
    /// The properties that are violated, or undecided, on it.
    pub properties: Vec<String>,
    /// Why they are undecided, as a sentence.
    pub reason: Option<String>,
}

/// The worst network of each size.
#[derive(Clone, Debug)]
pub struct MeasureSweep {
    pub setting: Setting,
    pub coverage: Coverage,
    /// The first cost, with its sizes.
    pub unit: Unit,
    pub sizes: Vec<WorstOfSize>,
    /// The other costs, each with the same sizes as the first.
    pub other_costs: Vec<(Unit, Vec<WorstOfSize>)>,
    pub bounds: Vec<ClaimedBound>,
    /// The first instance on which the protocol does not stabilize; see [`Measure::violation`].
    pub violation: Option<Box<Check>>,
    pub undecided: Vec<Listed>,
    pub stopped: Option<ResourceLimit>,
    /// How many graphs have their times from an earlier run.
    pub from_journal: u64,
    pub seconds: f64,
}

#[derive(Clone, Debug)]
pub struct WorstOfSize {
    pub nodes: usize,
    pub graphs: u64,
    pub undecided: u64,
    /// The worst of the decided instances. Its time must bound that of every one of them.
    pub worst: Option<Measure>,
}

impl Sweep {
    pub fn verdict(&self) -> Verdict {
        if self.first_violation.is_some() || self.sizes.iter().any(|size| size.violating > 0) {
            return Verdict::Violated;
        }
        Verdict::unless_undecided(self.is_partial() || self.sizes.iter().any(|size| size.undecided > 0))
    }

    /// A property holds only if it was seen to hold on every graph.
    pub fn verdict_of(&self, tally: &Tally) -> Verdict {
        if tally.violating > 0 {
            return Verdict::Violated;
        }
        Verdict::unless_undecided(self.is_partial() || tally.holding < self.graphs())
    }

    pub fn graphs(&self) -> u64 {
        self.total(|size| size.graphs)
    }

    pub fn violating_graphs(&self) -> u64 {
        self.total(|size| size.violating)
    }

    /// The names of the properties that have this verdict.
    pub fn with_verdict(&self, verdict: Verdict) -> Vec<&str> {
        let having = self.properties.iter().filter(|tally| self.verdict_of(tally) == verdict);
        having.map(|tally| tally.name.as_str()).collect()
    }

    /// One of the counts, summed over the sizes.
    pub fn total(&self, count: fn(&Size) -> u64) -> u64 {
        self.sizes.iter().map(count).sum()
    }

    /// Whether some of its graphs were never tried.
    pub fn is_partial(&self) -> bool {
        self.stopped.is_some()
            || self.coverage.hunt.is_some()
            || !self.coverage.missing_shards.is_empty()
            || self.sizes.iter().any(|size| size.cut_short)
    }
}

impl MeasureSweep {
    pub fn costs(&self) -> impl Iterator<Item = (Unit, &[WorstOfSize])> {
        let others = self.other_costs.iter().map(|(unit, sizes)| (*unit, sizes.as_slice()));
        [(self.unit, self.sizes.as_slice())].into_iter().chain(others)
    }

    /// Whether it has one cost and no bound.
    pub fn is_plain(&self) -> bool {
        self.other_costs.is_empty() && self.bounds.is_empty()
    }

    /// The measurement that breaks the first bound that fails.
    pub fn failing(&self) -> Option<&Measure> {
        self.bounds.iter().find_map(|bound| bound.violation.as_ref())
    }

    /// It has a verdict only if it has bounds, or if the protocol does not stabilize.
    pub fn status(&self) -> Status {
        if self.violation.is_some() {
            return Status::Verdict(Verdict::Violated);
        }
        let mut worst = self.costs().flat_map(|(_, sizes)| sizes).flat_map(|size| &size.worst);
        let has_all_times = self.is_finished() && worst.all(|measure| measure.open.is_none());
        let verdict = self.bounds.iter().map(|bound| self.verdict_of(bound)).max();
        verdict.map_or(Status::finished_if(has_all_times), Status::Verdict)
    }

    pub fn verdict_of(&self, bound: &ClaimedBound) -> Verdict {
        let of_sizes = bound.tightest.iter().flatten().map(|tightest| tightest.verdict);
        Verdict::of_all(of_sizes.chain([Verdict::unless_undecided(!self.is_finished())]))
    }

    /// Whether every network was measured, if only within an interval.
    pub fn is_finished(&self) -> bool {
        self.stopped.is_none()
            && self.coverage.hunt.is_none()
            && self.coverage.missing_shards.is_empty()
            && self.sizes.iter().all(|size| size.undecided == 0)
    }
}

impl WorstOfSize {
    /// The worst time, unless an undecided graph may have a larger one.
    pub fn decided(&self) -> Option<&Value> {
        self.measured().map(|(_, found)| &found.worst).filter(|time| self.undecided == 0 || **time == Value::Infinite)
    }

    pub fn measured(&self) -> Option<(&Measure, &Measured)> {
        let worst = self.worst.as_ref()?;
        Some((worst, worst.outcome.as_ref().ok()?))
    }
}
