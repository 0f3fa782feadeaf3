//! Free trees, each built once around its centroid.
//!
//! A tree is either one node whose branches all have under half the nodes, or two halves and an edge.

use std::sync::Arc;

use super::Edges;

/// Rooted trees by ascending size. Each is its edges in preorder, from the root 0.
struct Catalogue(Vec<Edges>);

pub fn free(nodes: usize) -> impl Iterator<Item = Edges> + Send {
    let mut catalogue = Catalogue(vec![Edges::new()]);
    for size in 2..=nodes / 2 {
        let trees: Vec<_> =
            forests(catalogue.sizes(size - 1), size - 1).map(|f| catalogue.join(Vec::new(), &f)).collect();
        catalogue.0.extend(trees);
    }
    let branches = catalogue.sizes((nodes - 1) / 2);
    // The trees with exactly half the nodes follow the smaller ones.
    let first_half = branches.len();
    let end = catalogue.0.len();
    let halves = (first_half..end).rev().flat_map(move |a| (first_half..=a).rev().map(move |b| (a, b)));
    let catalogue = Arc::new(catalogue);
    let shared = Arc::clone(&catalogue);
    let central = forests(branches, nodes - 1).map(move |forest| shared.join(Vec::new(), &forest));
    halves.map(move |(a, b)| catalogue.join(catalogue.0[a].clone(), &[b])).chain(central)
}

impl Catalogue {
    /// The sizes of the trees with at most `most` nodes.
    fn sizes(&self, most: usize) -> Vec<usize> {
        self.0.iter().map(|tree| tree.len() + 1).take_while(|&size| size <= most).collect()
    }

    /// Hangs the trees of `forest` from the root of `tree`.
    fn join(&self, mut tree: Edges, forest: &[usize]) -> Edges {
        for &branch in forest {
            let offset = tree.len() + 1;
            tree.push((0, offset));
            tree.extend(self.0[branch].iter().map(|&(p, q)| (p + offset, q + offset)));
        }
        tree
    }
}

/// The descending sequences of positions in `sizes` whose sizes add up to `total`. Position 0 is the
/// single node, so every prefix can be completed.
fn forests(sizes: Vec<usize>, total: usize) -> impl Iterator<Item = Vec<usize>> {
    // Completes a forest with the latest trees that fit, from the positions before `below`.
    let fill = move |sizes: &[usize], mut forest: Vec<usize>, mut below: usize| {
        let mut left = total - forest.iter().map(|&tree| sizes[tree]).sum::<usize>();
        while left > 0 {
            below = sizes[..below].partition_point(|&size| size <= left);
            let tree = below.checked_sub(1)?;
            forest.push(tree);
            left -= sizes[tree];
        }
        Some(forest)
    };
    std::iter::successors(fill(&sizes, Vec::new(), sizes.len()), move |forest| {
        let last = forest.iter().rposition(|&tree| tree > 0)?;
        fill(&sizes, forest[..last].to_vec(), forest[last])
    })
}
