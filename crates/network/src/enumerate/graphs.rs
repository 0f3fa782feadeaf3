//! Connected graphs, by orderly generation.
//!
//! A graph is canonical if no relabelling makes the upper triangle of its matrix, read by rows, greater.
//! Without its last edge a canonical graph is still canonical, so each arises once from the level below.

use super::{Edges, reaches_all};
use crate::symmetry::members;

/// The largest level on 10 nodes takes 11 MB; on 11 nodes it would take 850 MB.
pub const MAX_NODES: usize = 10;

type Rows = [u16; MAX_NODES];

/// The connected graphs, fewest edges first.
pub fn connected(nodes: usize) -> impl Iterator<Item = Edges> + Send {
    let pairs = (0..nodes).flat_map(|p| (p + 1..nodes).map(move |q| (p, q))).collect();
    let all = Orderly { nodes, pairs, parents: vec![0].into_iter(), children: Vec::new(), given: 0 };
    all.filter(move |rows| reaches_all(&rows[..nodes])).map(move |rows| depth_first(&rows[..nodes]))
}

/// All graphs with an edge. A graph is held as a bit set over `pairs`.
struct Orderly {
    nodes: usize,
    pairs: Edges,
    parents: std::vec::IntoIter<u64>,
    /// The graphs with one edge more than the parents, as far as they are found.
    children: Vec<u64>,
    /// How many of the children were given out.
    given: usize,
}

impl Orderly {
    fn rows(&self, graph: u64) -> Rows {
        let mut rows = Rows::default();
        for (p, q) in members(graph).map(|pair| self.pairs[pair]) {
            rows[p] |= 1 << q;
            rows[q] |= 1 << p;
        }
        rows
    }
}

impl Iterator for Orderly {
    type Item = Rows;

    fn next(&mut self) -> Option<Rows> {
        while self.given == self.children.len() {
            if self.parents.len() == 0 {
                self.parents = std::mem::take(&mut self.children).into_iter();
                self.given = 0;
            }
            let parent = self.parents.next()?;
            let after_last_edge = (u64::BITS - parent.leading_zeros()) as usize;
            for pair in after_last_edge..self.pairs.len() {
                let child = parent | 1 << pair;
                if !can_exceed(&self.rows(child), 0, &[(1 << self.nodes) - 1]) {
                    self.children.push(child);
                }
            }
        }
        self.given += 1;
        Some(self.rows(self.children[self.given - 1]))
    }
}

/// Whether a relabelling that has matched the rows before `row` can go on to a greater matrix. The
/// nodes not yet placed must keep the order of `cells`; within a cell, neighbours are best put first.
fn can_exceed(rows: &Rows, row: usize, cells: &[u16]) -> bool {
    let Some(&first) = cells.first() else { return false };
    let own = rows[row] >> (row + 1);
    members(first.into()).any(|node| {
        let is_twin = |other: usize| (rows[node] ^ rows[other]) & !(1 << node | 1 << other) == 0;
        if members(u64::from(first) & ((1 << node) - 1)).any(is_twin) {
            return false;
        }
        // The greatest row that `node` can have here, and the cells split by whether they are its neighbours.
        let mut best = 0u16;
        let mut placed = 0;
        let mut split = Rows::default();
        let mut parts = 0;
        for cell in cells.iter().map(|cell| cell & !(1 << node)) {
            best |= ((1 << (cell & rows[node]).count_ones()) - 1) << placed;
            placed += cell.count_ones();
            for part in [cell & rows[node], cell & !rows[node]].into_iter().filter(|&part| part != 0) {
                split[parts] = part;
                parts += 1;
            }
        }
        match best ^ own {
            0 => can_exceed(rows, row + 1, &split[..parts]),
            differing => best >> differing.trailing_zeros() & 1 == 1,
        }
    })
}

/// The sorted edges after numbering the nodes depth first from one of least degree, so that paths and
/// cycles read `0-1,1-2` and so on.
fn depth_first(rows: &[u16]) -> Edges {
    let mut label = [None; MAX_NODES];
    let mut stack = Vec::from_iter((0..rows.len()).min_by_key(|&p| rows[p].count_ones()));
    let mut next = 0;
    while let Some(p) = stack.pop() {
        if label[p].is_none() {
            label[p] = Some(next);
            next += 1;
            stack.extend(members(rows[p].into()));
        }
    }
    let pairs = (0..rows.len()).flat_map(|p| members(rows[p].into()).map(move |q| (p, q)));
    let mut edges: Edges = pairs.filter_map(|(p, q)| label[p].zip(label[q])).filter(|(p, q)| p < q).collect();
    edges.sort_unstable();
    edges
}
