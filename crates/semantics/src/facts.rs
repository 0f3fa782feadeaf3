//! What expressions ask of an instance, each worked out when it is first needed.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

use stabcheck_lang::model::Side;
use stabcheck_lang::{Instance, Scheduler};
use stabcheck_network::distances;
use stabcheck_verdict::{Budget, ResourceLimit};

use crate::distances::diameter;
use crate::futures::Futures;

#[derive(Debug, Default)]
pub struct Facts {
    around: [OnceLock<Vec<Vec<i64>>>; 6],
    /// For each node, the distances from it and those to it.
    distances: OnceLock<Vec<[OnceLock<Vec<usize>>; 2]>>,
    distance_rows: AtomicUsize,
    diameter: OnceLock<usize>,
    max_degree: OnceLock<usize>,
    longest_hole: OnceLock<usize>,
    cyclomatic: OnceLock<usize>,
    /// How many configurations the searches for `faults` have tried.
    pub(crate) faults_searched: AtomicU64,
    /// `faults` in every configuration.
    pub(crate) faults: OnceLock<Vec<u8>>,
    /// The scheduler whose steps `stable` is about.
    pub(crate) scheduler: Option<Scheduler>,
    pub(crate) futures: Futures,
}

impl Facts {
    pub fn around(&self, instance: &Instance, side: Side, node: usize) -> &[i64] {
        let all = || (0..instance.network.nodes()).map(|node| around(instance, side, node)).collect();
        &self.around[side as usize].get_or_init(all)[node]
    }

    /// `UNREACHABLE` where there is no path.
    pub fn distance(
        &self,
        instance: &Instance,
        source: usize,
        target: usize,
        budget: &Budget,
    ) -> Result<usize, ResourceLimit> {
        let network = &instance.network;
        let rows = self.distances.get_or_init(|| vec![Default::default(); network.nodes()]);
        let [from_source, _] = &rows[source];
        let [_, to_target] = &rows[target];
        if let Some(distance) = from_source.get().map(|row| row[target]).or(to_target.get().map(|row| row[source])) {
            return Ok(distance);
        }
        // One end is often the same from call to call, as in `dist(root, p)`. Keeping the row of each
        // end answers all those calls, whichever end it is.
        let kept = self.distance_rows.fetch_add(2, Ordering::Relaxed) + 2;
        budget.afford((kept * network.nodes() * size_of::<usize>()) as u128)?;
        budget.check_cancelled()?;
        to_target.get_or_init(|| distances(&network.ins, target));
        Ok(from_source.get_or_init(|| distances(&network.outs, source))[target])
    }

    /// `UNREACHABLE` if some node cannot reach another.
    pub fn diameter(&self, instance: &Instance, budget: &Budget) -> Result<usize, ResourceLimit> {
        once(&self.diameter, || diameter(&instance.network, budget))
    }

    pub fn longest_hole(&self, instance: &Instance, budget: &Budget) -> Result<usize, ResourceLimit> {
        once(&self.longest_hole, || instance.network.longest_hole(|| budget.check_cancelled()))
    }

    pub fn cyclomatic(&self, instance: &Instance, budget: &Budget) -> Result<usize, ResourceLimit> {
        once(&self.cyclomatic, || instance.network.cyclomatic(|| budget.check_cancelled()))
    }

    pub fn max_degree(&self, instance: &Instance) -> usize {
        let sides = instance.network.ins.iter().chain(&instance.network.outs);
        *self.max_degree.get_or_init(|| sides.map(Vec::len).max().unwrap_or(0))
    }
}

fn once(kept: &OnceLock<usize>, find: impl FnOnce() -> Result<usize, ResourceLimit>) -> Result<usize, ResourceLimit> {
    if let Some(&known) = kept.get() {
        return Ok(known);
    }
    let found = find()?;
    Ok(*kept.get_or_init(|| found))
}

fn around(instance: &Instance, side: Side, node: usize) -> Vec<i64> {
    let ins = instance.network.ins[node].iter().copied();
    let outs = instance.network.outs[node].iter().copied();
    let items: Vec<usize> = match side {
        Side::Ins => ins.filter_map(|source| instance.edge(source, node)).collect(),
        Side::Outs => outs.filter_map(|target| instance.edge(node, target)).collect(),
        Side::Preds => ins.collect(),
        Side::Succs => outs.collect(),
        Side::Children => instance.children(node).unwrap_or_default(),
        Side::Neighbors => ins.chain(outs.filter(|&other| instance.edge(other, node).is_none())).collect(),
    };
    items.into_iter().map(|item| item as i64).collect()
}
