use std::convert::Infallible;

use stabcheck_network::{Family, Network, parse};

/// `longest_hole` and `cyclomatic`.
fn lengths(network: &Network) -> (usize, usize) {
    let Ok(hole) = network.longest_hole(|| Ok::<_, Infallible>(()));
    let Ok(cyclomatic) = network.cyclomatic(|| Ok::<_, Infallible>(()));
    (hole, cyclomatic)
}

/// The same, from a list of every set of edges that is a cycle.
fn by_definition(network: &Network) -> (usize, usize) {
    let edges = Vec::from_iter(network.edges().into_iter().filter(|(p, q)| p < q));
    let mut sets = Vec::from_iter(1..1u32 << edges.len());
    sets.sort_by_key(|set| set.count_ones());
    let mut hole = 2;
    let mut cyclomatic = 2;
    let mut basis = Vec::<u32>::new();
    for set in sets {
        let own = Vec::from_iter(edges.iter().enumerate().filter(|(at, _)| set >> at & 1 == 1).map(|(_, &edge)| edge));
        let part = Network::undirected(network.nodes(), &own);
        let reached = part.distances(own[0].0);
        let is_on = |p: usize| reached[p] != usize::MAX;
        if (0..network.nodes()).any(|p| part.outs[p].len() != if is_on(p) { 2 } else { 0 }) {
            continue;
        }
        if edges.iter().filter(|&&(p, q)| is_on(p) && is_on(q)).count() == own.len() {
            hole = own.len();
        }
        let rest = basis.iter().fold(set, |rest, known| rest.min(rest ^ known));
        if rest != 0 {
            basis.push(rest);
            cyclomatic = own.len();
        }
    }
    (hole, cyclomatic)
}

#[test]
fn cycle_lengths_meet_their_definitions_on_all_small_graphs() {
    for network in (2..=6).flat_map(|nodes| Family::Graphs.graphs(nodes).unwrap()).filter(|it| it.edge_count() <= 10) {
        assert_eq!(lengths(&network), by_definition(&network), "{}", network.arguments());
    }
}

#[test]
fn cycle_lengths_of_shapes() {
    let cases =
        [("path:9", (2, 2)), ("cycle:41", (41, 41)), ("ring:7", (7, 7)), ("grid:3x3", (8, 4)), ("complete:7", (3, 3))];
    for (shape, expected) in cases {
        assert_eq!(lengths(&parse(shape, Family::Graphs).unwrap().network), expected, "{shape}");
    }
}

#[test]
fn a_long_search_for_holes_can_be_stopped() {
    assert_eq!(parse("grid:12x12", Family::Graphs).unwrap().network.longest_hole(|| Err("stop")), Err("stop"));
}

#[test]
fn the_family_of_complete_graphs_has_one_of_each_size() {
    let graphs = Vec::from_iter(Family::Complete.graphs(4).unwrap());
    assert_eq!(graphs, [parse("complete:4", Family::Graphs).unwrap().network]);
    let outside = Family::Complete.contains(&parse("cycle:4", Family::Graphs).unwrap().network).unwrap_err();
    assert!(outside.to_string().ends_with("nodes 0 and 2 are not neighbours"), "{outside}");
}
