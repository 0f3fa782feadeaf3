//! The lengths of cycles that unisons take their parameters from, after Boulinier, Petit and Villain.
//!
//! Both ignore the edges' directions. Either may take long, so each asks `keep_going` as it works.

use std::collections::{BTreeSet, HashMap, VecDeque};

use crate::Network;

/// What both lengths are in a graph without a cycle.
const ON_A_TREE: usize = 2;
const STEPS_BETWEEN_CHECKS: usize = 1 << 12;

type Adjacency = Vec<BTreeSet<usize>>;

impl Network {
    /// The length of the longest cycle that has no chord.
    pub fn longest_hole<E>(&self, mut keep_going: impl FnMut() -> Result<(), E>) -> Result<usize, E> {
        let mut graph = self.core();
        let mut longest = ON_A_TREE;
        let mut search = HoleSearch { touched: vec![0; graph.len()], on_path: vec![false; graph.len()], steps: 0 };
        for first in 0..graph.len() {
            longest = longest.max(search.longest_through(&graph, first, &mut keep_going)?);
            remove(&mut graph, first);
        }
        Ok(longest)
    }

    /// The length of the longest cycle in a minimum cycle basis, which all such bases share.
    ///
    /// By Horton's theorem, some minimum basis has only cycles made of one edge and the shortest paths from one
    /// node to its ends. The answer is the least length up to which those span all cycles.
    pub fn cyclomatic<E>(&self, mut keep_going: impl FnMut() -> Result<(), E>) -> Result<usize, E> {
        let graph = self.core();
        let coordinates = edges_outside_a_forest(&graph);
        let mut basis = Basis::default();
        let mut longest = ON_A_TREE;
        // A band of lengths at a time, so that a large graph with short cycles is never searched far.
        let mut band = 3..=4;
        while basis.rank() < coordinates.len() {
            let mut candidates = BTreeSet::new();
            for source in 0..graph.len() {
                keep_going()?;
                let cycles = cycles_through(&graph, source, *band.end(), &coordinates);
                candidates.extend(cycles.into_iter().filter(|(length, _)| band.contains(length)));
            }
            for (length, cycle) in candidates {
                keep_going()?;
                if basis.rank() < coordinates.len() && basis.insert(cycle) {
                    longest = length;
                }
            }
            band = band.end() + 1..=band.end() * 2;
        }
        Ok(longest)
    }

    /// The undirected graph, without the trees that hang from it.
    fn core(&self) -> Adjacency {
        let mut graph: Adjacency =
            self.outs.iter().zip(&self.ins).map(|(outs, ins)| outs.iter().chain(ins).copied().collect()).collect();
        for node in 0..graph.len() {
            if graph[node].len() == 1 {
                remove(&mut graph, node);
            }
        }
        graph
    }
}

/// Takes away a node's edges, and then those of each node that is left with one.
fn remove(graph: &mut Adjacency, node: usize) {
    let mut pending = vec![node];
    while let Some(p) = pending.pop() {
        for q in std::mem::take(&mut graph[p]) {
            graph[q].remove(&p);
            pending.extend((graph[q].len() == 1).then_some(q));
        }
    }
}

/// A depth-first search of the paths without a chord.
struct HoleSearch {
    /// For each node, how many of the path's inner nodes are its neighbours.
    touched: Vec<usize>,
    on_path: Vec<bool>,
    steps: usize,
}

impl HoleSearch {
    /// 0 if no hole has this node.
    fn longest_through<E>(
        &mut self,
        graph: &Adjacency,
        first: usize,
        keep_going: &mut impl FnMut() -> Result<(), E>,
    ) -> Result<usize, E> {
        let mut longest = 0;
        // Each node of the path, with the neighbours that are still to follow it.
        let mut path = vec![(first, graph[first].iter())];
        self.on_path[first] = true;
        while let Some((last, untried)) = path.last_mut() {
            self.steps += 1;
            if self.steps.is_multiple_of(STEPS_BETWEEN_CHECKS) {
                keep_going()?;
            }
            let last = *last;
            let Some(&next) = untried.next() else {
                path.pop();
                self.on_path[last] = false;
                if last != first {
                    for &q in &graph[last] {
                        self.touched[q] -= 1;
                    }
                }
                continue;
            };
            if self.on_path[next] || self.touched[next] > 1 {
                continue;
            }
            if last != first && graph[first].contains(&next) {
                longest = longest.max(path.len() + 1);
            } else {
                self.on_path[next] = true;
                for &q in &graph[next] {
                    self.touched[q] += 1;
                }
                path.push((next, graph[next].iter()));
            }
        }
        Ok(longest)
    }
}

/// A sum of cycles is known by which edges it has outside a spanning forest. These are numbered.
type Coordinates = HashMap<(usize, usize), usize>;
type CycleSum = BTreeSet<usize>;

fn edges_outside_a_forest(graph: &Adjacency) -> Coordinates {
    let mut parents = HashMap::new();
    for node in 0..graph.len() {
        if !parents.contains_key(&node) {
            parents.extend(shortest_paths(graph, node, usize::MAX).into_iter().map(|(p, (parent, _))| (p, parent)));
        }
    }
    let edges = graph.iter().enumerate().flat_map(|(p, around)| around.range(p..).map(move |&q| (p, q)));
    edges.filter(|(p, q)| parents[p] != *q && parents[q] != *p).zip(0..).collect()
}

/// The parent and the distance of each node within `radius`. The source is its own parent.
fn shortest_paths(graph: &Adjacency, source: usize, radius: usize) -> HashMap<usize, (usize, usize)> {
    let mut tree = HashMap::from([(source, (source, 0))]);
    let mut queue = VecDeque::from([(source, 0)]);
    while let Some((p, distance)) = queue.pop_front().filter(|&(_, distance)| distance < radius) {
        for &q in &graph[p] {
            tree.entry(q).or_insert_with(|| {
                queue.push_back((q, distance + 1));
                (p, distance + 1)
            });
        }
    }
    tree
}

/// Horton's closed walks from one node, up to a length, each with its length. One that repeats an edge stands for
/// a shorter cycle, which does no harm, since the shorter ones are spanned first.
fn cycles_through(graph: &Adjacency, source: usize, most: usize, coordinates: &Coordinates) -> Vec<(usize, CycleSum)> {
    let tree = shortest_paths(graph, source, most / 2);
    let mut cycles = Vec::new();
    for (&p, &(above_p, to_p)) in &tree {
        for &q in graph[p].range(p..) {
            let Some(&(above_q, to_q)) = tree.get(&q) else { continue };
            let is_in_tree = above_q == p || above_p == q;
            if is_in_tree {
                continue;
            }
            let upwards = |from| {
                let nodes = std::iter::successors(Some(from), |node| Some(tree[node].0));
                nodes.take_while(|&node| node != source).map(|node| (node, tree[&node].0))
            };
            let mut cycle = CycleSum::new();
            for (a, b) in upwards(p).chain(upwards(q)).chain([(p, q)]) {
                if let Some(&edge) = coordinates.get(&(a.min(b), a.max(b)))
                    && !cycle.remove(&edge)
                {
                    cycle.insert(edge);
                }
            }
            cycles.push((to_p + to_q + 1, cycle));
        }
    }
    cycles
}

/// Independent sums of cycles, each under its highest coordinate.
#[derive(Default)]
struct Basis(HashMap<usize, CycleSum>);

impl Basis {
    fn rank(&self) -> usize {
        self.0.len()
    }

    /// Whether the cycle was no sum of those before.
    fn insert(&mut self, mut cycle: CycleSum) -> bool {
        while let Some(&highest) = cycle.last() {
            let Some(known) = self.0.get(&highest) else {
                self.0.insert(highest, cycle);
                return true;
            };
            cycle = &cycle ^ known;
        }
        false
    }
}
