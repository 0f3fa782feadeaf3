//! Which nodes are looked at together.

use std::collections::BTreeSet;

use stabcheck_ground::Term;
use stabcheck_ground::reads::digits;
use stabcheck_sat::meter::Limited;
use stabcheck_sat::system::System;
use stabcheck_sat::terms::of_moves;
use stabcheck_verdict::PruningLimit;

/// The most slots of a cluster or a view. Operations on diagrams recurse twice for each.
const MOST_SLOTS: usize = 512;
/// The most pairs of edges that share a node.
const MOST_OVERLAPS: usize = 1 << 22;

/// Some nodes, ascending.
pub type Nodes = Vec<usize>;

/// Whose state each slot is part of, and whose states each node reads.
pub struct Dependencies {
    /// A channel or a shared variable, which two nodes write, is nobody's. It may have any value at any time.
    pub homes: Vec<Option<usize>>,
    /// For each node, the slots of its state.
    pub states: Vec<Vec<usize>>,
    /// For each node, itself and the nodes that it reads.
    pub views: Vec<Nodes>,
}

impl Dependencies {
    pub fn new(system: &System<'_>) -> Self {
        let System { ground, instance, .. } = system;
        let mut writers = vec![BTreeSet::new(); instance.slots.len()];
        for (index, node) in ground.nodes.iter().enumerate() {
            for outcome in node.choices.iter().flat_map(|choice| &choice.outcomes) {
                for &(slot, _) in outcome.writes.iter().chain(&outcome.pops) {
                    writers[slot].insert(index);
                }
            }
        }
        let mut homes = Vec::new();
        let mut states = vec![Vec::new(); ground.nodes.len()];
        for (slot, writers) in writers.iter().enumerate() {
            let home = writers.first().copied().unwrap_or(instance.slots[slot].owner);
            if writers.len() <= 1 {
                states[home].push(slot);
            }
            homes.push((writers.len() <= 1).then_some(home));
        }
        let mut views = Vec::new();
        for (index, node) in ground.nodes.iter().enumerate() {
            let read = digits(&ground.terms, &of_moves(node)).into_iter().filter_map(|slot| homes[slot]);
            views.push(ascending(read.chain([index])));
        }
        Self { homes, states, views }
    }

    /// The nodes whose states a term reads. `None` if it reads a slot that is nobody's.
    pub fn support(&self, system: &System<'_>, term: Term) -> Option<Nodes> {
        let homes = digits(&system.ground.terms, &[term]).into_iter().map(|slot| self.homes[slot]);
        homes.collect::<Option<Vec<_>>>().map(ascending)
    }

    /// For each node, itself and the nodes that it reads or is read by.
    fn neighborhoods(&self) -> Vec<Nodes> {
        let mut neighborhoods = self.views.clone();
        for (node, view) in self.views.iter().enumerate() {
            for &read in view {
                neighborhoods[read].push(node);
            }
        }
        neighborhoods.into_iter().map(ascending).collect()
    }
}

/// Groups of nodes that cover every pair of neighbours. None is part of another.
pub struct Clusters {
    pub members: Vec<Nodes>,
    /// For each node, the clusters that it is in.
    pub of_node: Vec<Vec<usize>>,
    /// For each cluster, those that share a node with it, itself among them.
    pub overlapping: Vec<Vec<usize>>,
}

impl Clusters {
    /// Width 0 gives the pairs of neighbours, and width 1 each node with all its neighbours. Each further width takes
    /// the clusters of two widths before, with all their neighbours. On a path, a cluster has `width + 2` nodes.
    pub fn new(dependencies: &Dependencies, width: usize) -> Limited<Self> {
        let neighborhoods = dependencies.neighborhoods();
        let mut groups = BTreeSet::new();
        for (node, near) in neighborhoods.iter().enumerate() {
            groups.insert(vec![node]);
            if width.is_multiple_of(2) {
                groups.extend(near.iter().map(|&other| ascending([node, other])));
            }
        }
        for _ in 0..width.div_ceil(2) {
            let grown = |group: &Nodes| ascending(group.iter().flat_map(|&node| &neighborhoods[node]).copied());
            groups = groups.iter().map(grown).collect();
        }
        let slots = |nodes: &Nodes| nodes.iter().map(|&node| dependencies.states[node].len()).sum::<usize>();
        let pairs_at_nodes: usize = neighborhoods.iter().map(|near| near.len().pow(2)).sum();
        if groups.iter().chain(&dependencies.views).any(|nodes| slots(nodes) > MOST_SLOTS)
            || pairs_at_nodes > MOST_OVERLAPS
        {
            return Err(PruningLimit::NodeTooLarge.into());
        }
        Ok(Self::of_largest(groups, neighborhoods.len()))
    }

    fn of_largest(groups: BTreeSet<Nodes>, nodes: usize) -> Self {
        let mut groups: Vec<_> = groups.into_iter().collect();
        groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
        let mut members: Vec<Nodes> = Vec::new();
        let mut of_node = vec![Vec::<usize>::new(); nodes];
        for group in groups {
            if of_node[group[0]].iter().any(|&larger| is_subset(&group, &members[larger])) {
                continue;
            }
            for &node in &group {
                of_node[node].push(members.len());
            }
            members.push(group);
        }
        let overlapping = |group: &Nodes| ascending(group.iter().flat_map(|&node| &of_node[node]).copied());
        let overlapping = members.iter().map(overlapping).collect();
        Self { members, of_node, overlapping }
    }

    /// Whether no cluster reads another, so that no wider ones exist.
    pub fn are_whole(&self) -> bool {
        self.overlapping.iter().all(|overlapping| overlapping.len() == 1)
    }
}

fn ascending(nodes: impl IntoIterator<Item = usize>) -> Nodes {
    let mut nodes: Vec<_> = nodes.into_iter().collect();
    nodes.sort_unstable();
    nodes.dedup();
    nodes
}

pub fn is_subset(some: &[usize], all: &[usize]) -> bool {
    some.iter().all(|node| all.contains(node))
}

pub fn without(nodes: &[usize], dropped: &[usize]) -> Nodes {
    nodes.iter().copied().filter(|node| !dropped.contains(node)).collect()
}
