//! Graphs of a family: the extreme ones, and random ones.

use stabcheck_network::{Family, Network};

use crate::dice::Dice;

/// A dense graph on more nodes than this would take the time of all the others.
const MOST_NODES_IF_DENSE: usize = 24;

type Edges = Vec<(usize, usize)>;

/// Whether the family has several graphs of one size.
pub(super) fn has_many(family: Family) -> bool {
    match family {
        Family::Digraphs | Family::Graphs | Family::Trees => true,
        Family::Rings | Family::Cycles | Family::Paths | Family::Chains | Family::Complete => false,
    }
}

/// Those with the longest paths, the longest cycles or the highest degrees, and some that join two of these.
pub(super) fn extremes(family: Family, nodes: usize) -> Vec<Network> {
    let half = nodes / 2;
    let tree = |parent: &dyn Fn(usize) -> usize| -> Edges { (1..nodes).map(|node| (parent(node), node)).collect() };
    let path = tree(&|node| node - 1);
    let star = tree(&|_| 0);
    let broom = tree(&|node| (node - 1).min(half));
    let comb = tree(&|node| if node % 2 == 1 { node - 1 } else { node - 2 });
    let binary_tree = tree(&|node| (node - 1) / 2);
    let cycle = joined(&path, [(nodes - 1, 0)]);
    let pan = joined(&path, [(half, 0)]);
    let ladder = joined(&comb, (3..nodes).step_by(2).map(|node| (node - 2, node)));
    let wheel = joined(&star, path[1..].iter().copied().chain([(nodes - 1, 1)]));
    let mut undirected = vec![path.clone(), cycle, star, pan, broom, comb, binary_tree, ladder, wheel];
    if nodes <= MOST_NODES_IF_DENSE || family == Family::Complete {
        let lollipop = joined(&path, clique(half + 1));
        let bipartite = clique(nodes).filter(|&(p, q)| p < half && half <= q).collect();
        undirected.extend([clique(nodes).collect(), lollipop, bipartite]);
    }

    let mut graphs = Vec::new();
    if family.is_directed() {
        let ring = [&path[..], &[(nodes - 1, 0)]].concat();
        let back_to_the_first: Edges = (1..nodes).map(|node| (node, 0)).collect();
        graphs.push(Network::from_edges(nodes, &ring));
        graphs.push(Network::from_edges(nodes, &[path, back_to_the_first].concat()));
    }
    graphs.extend(undirected.iter().map(|edges| Network::undirected(nodes, edges)));
    let mut distinct: Vec<Network> = Vec::new();
    for graph in graphs {
        if family.contains(&graph).is_ok() && distinct.iter().all(|other| other.edges() != graph.edges()) {
            distinct.push(graph);
        }
    }
    distinct
}

fn clique(nodes: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..nodes).flat_map(move |p| (p + 1..nodes).map(move |q| (p, q)))
}

/// The undirected edges, and those of the others that are new and no loops.
fn joined(edges: &Edges, others: impl IntoIterator<Item = (usize, usize)>) -> Edges {
    let mut joined = edges.clone();
    let mut known: hashbrown::HashSet<_> = edges.iter().map(|&(p, q)| (p.min(q), p.max(q))).collect();
    joined.extend(others.into_iter().filter(|&(p, q)| p != q && known.insert((p.min(q), p.max(q)))));
    joined
}

/// Any graph of a family that [`has_many`] may come. Sparse ones are the likeliest, since they have long paths.
pub(super) fn random(family: Family, nodes: usize, dice: &mut Dice) -> Network {
    let is_dense = nodes <= MOST_NODES_IF_DENSE && dice.one_in(4);
    let most_chords = if is_dense { nodes * nodes } else { *dice.pick(&[2, nodes / 2 + 1, nodes + 1]) };
    let chords = if family == Family::Trees { 0 } else { dice.below(most_chords) };
    let chords: Edges = (0..chords).map(|_| (dice.below(nodes), dice.below(nodes))).collect();
    if family.is_directed() {
        let mut edges = ears(nodes, dice);
        for (p, q) in chords {
            if p != q && !edges.contains(&(p, q)) {
                edges.push((p, q));
            }
        }
        return Network::from_edges(nodes, &edges);
    }
    // A node's parent is among the last few before it, which makes the tree deep, or is any.
    let reach = *dice.pick(&[2, 3, nodes]);
    let tree = (1..nodes).map(|node| (node - 1 - dice.below(node.min(reach)), node)).collect();
    Network::undirected(nodes, &joined(&tree, chords))
}

/// A strongly connected digraph: paths of new nodes, each from an old node to an old node.
fn ears(nodes: usize, dice: &mut Dice) -> Edges {
    let mut edges = Vec::new();
    let mut old = 1;
    while old < nodes {
        let end = old + 1 + dice.below(nodes - old);
        edges.push((dice.below(old), old));
        edges.extend((old + 1..end).map(|node| (node - 1, node)));
        edges.push((end - 1, dice.below(old)));
        old = end;
    }
    edges
}
