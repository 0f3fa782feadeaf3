//! The instances against brute force: list everything, and reduce each to what a protocol can see.

use std::collections::BTreeSet;

use stabcheck_network::PortOrder::{Cyclic, Seen, Unseen};
use stabcheck_network::{
    Coverage, Family, Network, Part, PortOrder, Ports, Roles, Visibility, instances, instances_around,
};

pub fn permutations(items: &[usize]) -> Vec<Vec<usize>> {
    if items.is_empty() {
        return vec![Vec::new()];
    }
    let starting = |&first: &usize| {
        let rest: Vec<_> = items.iter().copied().filter(|&item| item != first).collect();
        permutations(&rest).into_iter().map(move |tail| [vec![first], tail].concat())
    };
    items.iter().flat_map(starting).collect()
}

fn vary<T>(all: Vec<Network>, options: &[T], set: impl Fn(&mut Network, &T)) -> Vec<Network> {
    let with = |network: &Network, option| {
        let mut network = network.clone();
        set(&mut network, option);
        network
    };
    all.iter().flat_map(|network| options.iter().map(|option| with(network, option))).collect()
}

fn brute_force(graph: &Network, coverage: &Coverage) -> Vec<Network> {
    let nodes = graph.nodes();
    let mut all = vec![graph.clone()];
    for p in (0..nodes).filter(|_| coverage.ports == Ports::All) {
        all = vary(all, &permutations(&graph.outs[p]), |network, ports| network.outs[p] = ports.clone());
        all = match coverage.family.is_directed() {
            true => vary(all, &permutations(&graph.ins[p]), |network, ports| network.ins[p] = ports.clone()),
            false => vary(all, &[()], |network, ()| network.ins = network.outs.clone()),
        };
    }
    if coverage.family.is_reversible() && coverage.ports == Ports::All {
        all = vary(all, &[false, true], |network, &reversed| network.reversed = reversed);
    }
    if coverage.roles.root {
        all = vary(all, &Vec::from_iter(0..nodes), |network, &root| network.root = Some(root));
    }
    if coverage.roles.ids {
        let orders = permutations(&Vec::from_iter(0..nodes + coverage.roles.fakes));
        let ids: BTreeSet<_> = orders.iter().map(|order| order[..nodes].to_vec()).collect();
        all = vary(all, &Vec::from_iter(ids), |network, ids| network.ids = Some(ids.clone()));
    }
    all
}

/// What is seen of each node: its ports out and in, whether it is the root, its identifier and its `succ`.
type View = Vec<(Vec<usize>, Vec<usize>, bool, Option<usize>, Option<usize>)>;

/// The least view over the relabellings.
fn class(network: &Network, family: Family, seen: Visibility, relabellings: &[Vec<usize>]) -> View {
    let tied = seen.outs.max(seen.ins);
    let (outs, ins) = if family.is_directed() { (seen.outs, seen.ins) } else { (tied, tied) };
    let direction = network.direction(family);
    let view = |to: &Vec<usize>| {
        let side = |ports: &[usize], order: PortOrder| {
            let mut ports: Vec<_> = ports.iter().map(|&q| to[q]).collect();
            let least = (0..ports.len()).min_by_key(|&port| ports[port]).unwrap();
            match order {
                Unseen => ports.sort(),
                Cyclic => ports.rotate_left(least),
                Seen => {}
            }
            ports
        };
        let mut view = vec![Default::default(); to.len()];
        for p in 0..to.len() {
            let id = network.ids.as_ref().filter(|_| seen.ids).map(|ids| ids[p]);
            let succ = direction[p].1.filter(|_| seen.direction).map(|q| to[q]);
            let root = seen.root && network.root == Some(p);
            view[to[p]] = (side(&network.outs[p], outs), side(&network.ins[p], ins), root, id, succ);
        }
        view
    };
    relabellings.iter().map(view).min().unwrap()
}

fn visibilities(family: Family, roles: Roles) -> Vec<Visibility> {
    let orders = [(Unseen, Unseen), (Unseen, Cyclic), (Cyclic, Unseen), (Cyclic, Seen), (Seen, Seen), (Seen, Unseen)];
    let has_direction = matches!(family, Family::Cycles | Family::Chains | Family::Rings);
    let mut all = Vec::new();
    for (ins, outs) in orders {
        for bits in 0..8 {
            let direction = bits & 1 == 1;
            let root = bits & 2 == 2;
            let ids = bits & 4 == 4;
            if (has_direction || !direction) && (roles.root || !root) && (roles.ids || !ids) {
                all.push(Visibility { ins, outs, direction, root, ids });
            }
        }
    }
    all
}

fn compare(graph: &Network, coverage: Coverage) {
    let Coverage { family, roles, ports, .. } = coverage;
    let all = brute_force(graph, &coverage);
    let listed = |networks: &[Network]| BTreeSet::from_iter(networks.iter().map(|network| format!("{network:?}")));
    let unreduced: Vec<_> = instances(graph, &coverage).collect();
    assert_eq!((unreduced.len(), listed(&unreduced)), (all.len(), listed(&all)), "{graph:?} {coverage:?}");

    let edges = graph.edges();
    let mut automorphisms = permutations(&Vec::from_iter(0..graph.nodes()));
    automorphisms.retain(|to| edges.iter().all(|&(p, q)| edges.contains(&(to[p], to[q]))));
    for seen in visibilities(family, roles) {
        let classes =
            |networks: &[Network]| BTreeSet::from_iter(networks.iter().map(|n| class(n, family, seen, &automorphisms)));
        let reduced = instances(graph, &Coverage { visibility: Some(seen), ..coverage });
        let reductions = reduced.reductions();
        let kept: Vec<_> = reduced.collect();
        assert_eq!(reductions.is_empty(), kept.len() == all.len(), "{graph:?} {coverage:?} {seen:?}");
        let expected = classes(&all);
        assert!(kept.iter().all(|network| all.contains(network)), "{graph:?} {coverage:?} {seen:?}");
        assert_eq!(classes(&kept), expected, "{graph:?} {coverage:?} {seen:?}");
        if ports == Ports::All {
            assert_eq!(kept.len(), expected.len(), "repeats: {graph:?} {coverage:?} {seen:?}");
        }
    }
}

fn compare_on_small_graphs(roles: Roles) {
    for family in Family::ALL {
        let most = if matches!(family, Family::Digraphs | Family::Graphs) { 4 } else { 5 };
        for graph in (2..=most).flat_map(|nodes| family.graphs(nodes).unwrap()) {
            for ports in [Ports::All, Ports::Given] {
                let coverage = Coverage { family, roles, ports, visibility: None };
                if instances(&graph, &coverage).nth(if roles.ids { 1600 } else { 1300 }).is_none() {
                    compare(&graph, coverage);
                }
            }
        }
    }
}

#[test]
fn each_class_is_given_exactly_once() {
    std::thread::scope(|scope| {
        for (root, ids, fakes) in [(false, false, 0), (true, false, 0), (false, true, 1), (true, true, 0)] {
            scope.spawn(move || compare_on_small_graphs(Roles { root, ids, fakes }));
        }
    });
}

#[test]
fn a_cycle_in_any_labelling_keeps_every_direction() {
    let graph = Network::undirected(5, &[(0, 3), (3, 1), (2, 0), (4, 2), (1, 4)]);
    let roles = Roles { root: true, ..Roles::default() };
    compare(&graph, Coverage { family: Family::Cycles, roles, ports: Ports::All, visibility: None });
}

/// Whether two instances of a graph have the same value of a part.
fn agree(part: Part, a: &Network, b: &Network, family: Family) -> bool {
    match part {
        Part::Identifiers => a.ids == b.ids,
        Part::Root => a.root == b.root,
        Part::Ports => a.outs == b.outs && a.ins == b.ins,
        Part::Direction => a.direction(family) == b.direction(family),
    }
}

#[test]
fn fixed_parts_stay_and_open_ones_take_every_value() {
    let graphs = [
        ("cycle:3", Family::Cycles, Roles { root: true, ids: true, fakes: 0 }),
        ("cycle:4", Family::Cycles, Roles { root: true, ids: false, fakes: 0 }),
        ("chain:3", Family::Chains, Roles { root: true, ids: true, fakes: 1 }),
        ("chain:4", Family::Chains, Roles { root: true, ids: false, fakes: 0 }),
        ("star:4", Family::Trees, Roles { root: true, ids: false, fakes: 0 }),
        ("0-1,0-2", Family::Digraphs, Roles { root: true, ids: true, fakes: 0 }),
    ];
    for (text, family, roles) in graphs {
        let graph = stabcheck_network::parse(text, family).unwrap().network;
        let all = brute_force(&graph, &Coverage { family, roles, ports: Ports::All, visibility: None });
        let listed = &all[all.len() * 2 / 3 + 1];
        let mut automorphisms = permutations(&Vec::from_iter(0..graph.nodes()));
        automorphisms.retain(|to| graph.edges().iter().all(|&(p, q)| graph.outs[to[p]].contains(&to[q])));
        for subset in 0..1 << Part::ALL.len() {
            let (open, fixed): (Vec<_>, Vec<_>) = Part::ALL.iter().partition(|&&part| subset >> part as u8 & 1 == 1);
            let mut wanted = all.clone();
            wanted.retain(|network| fixed.iter().all(|&part| agree(part, network, listed, family)));
            for seen in visibilities(family, roles) {
                for use_automorphisms in [false, true] {
                    let case = format!("{text}, {open:?}, {seen:?}, {use_automorphisms}");
                    let relabellings = if use_automorphisms { &automorphisms[..] } else { &automorphisms[..1] };
                    let classes = |networks: &[Network]| {
                        BTreeSet::from_iter(networks.iter().map(|network| class(network, family, seen, relabellings)))
                    };
                    let found = instances_around(listed, family, roles, &open, seen, use_automorphisms);
                    assert!(found.visible_parts().iter().all(|part| open.contains(part)), "{case}");
                    let found = Vec::from_iter(found);
                    assert!(found.iter().all(|network| wanted.contains(network)), "{case}");
                    assert_eq!(classes(&found), classes(&wanted), "{case}");
                    assert!(use_automorphisms || found.len() == classes(&found).len(), "repeats: {case}");
                }
            }
        }
    }
}

fn count(graph: &Network, family: Family, outs: PortOrder, roles: Roles) -> usize {
    let seen = Visibility { ins: Unseen, outs, direction: false, root: true, ids: true };
    instances(graph, &Coverage { family, roles, ports: Ports::All, visibility: Some(seen) }).count()
}

#[test]
fn token_protocols_have_few_instances() {
    let total = |nodes| -> usize {
        let graphs = Family::Digraphs.graphs(nodes).unwrap();
        graphs.map(|graph| count(&graph, Family::Digraphs, Cyclic, Roles::default())).sum()
    };
    // Without automorphisms: the product of (degree - 1)! over the nodes.
    let rotations = |graph: Network| graph.outs.iter().flat_map(|ports| 1..ports.len()).product::<usize>();
    let plain = |nodes| Family::Digraphs.graphs(nodes).unwrap().map(rotations).sum::<usize>();
    assert_eq!((plain(4), plain(5)), (183, 86_436));
    assert_eq!((total(4), total(5)), (145, 61_509));
}

#[test]
fn huge_groups_are_not_listed() {
    let star = Network::undirected(12, &Vec::from_iter((1..12).map(|p| (0, p))));
    let complete = Network::undirected(9, &Vec::from_iter((0..9).flat_map(|p| (0..p).map(move |q| (q, p)))));
    let both = Roles { root: true, ids: true, fakes: 0 };
    assert_eq!(count(&star, Family::Trees, Seen, Roles::default()), 1);
    assert_eq!(count(&star, Family::Trees, Cyclic, Roles { root: true, ..Roles::default() }), 2);
    assert_eq!(count(&star, Family::Trees, Unseen, both), 12 + 12 * 11);
    assert_eq!(count(&complete, Family::Graphs, Unseen, both), 9);
}

#[test]
fn a_large_graph_gives_its_instances_without_a_long_search() {
    let star = Network::undirected(30_000, &Vec::from_iter((1..30_000).map(|p| (0, p))));
    let roles = Roles { root: true, ids: true, fakes: 1 };
    let second =
        instances(&star, &Coverage { family: Family::Trees, roles, ports: Ports::All, visibility: None }).nth(1);
    assert_eq!(second.unwrap().outs[0][29_997..], [29_999, 29_998]);
}
