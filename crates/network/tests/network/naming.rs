//! The arguments that name an instance give it back.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use stabcheck_network::{Family, Network, ReadOptions, Roles, parse};

/// What `check` makes of the arguments, once a shell has split them.
fn pasted(arguments: &str, family: Family, roles: Roles) -> Network {
    let (graph, flags) = arguments.strip_prefix("--graph '").unwrap().split_once('\'').unwrap();
    assert!(!graph.contains(|c: char| c.is_whitespace() || c.is_control()), "{arguments}");
    assert!(flags.chars().all(|c| c.is_alphanumeric() || " -_,".contains(c)), "{arguments}");
    let words: Vec<_> = flags.split(' ').collect();
    let value = |flag| words.iter().position(|word| *word == flag).map(|at| words[at + 1]);
    let reading = ReadOptions::default().load(graph, family).unwrap_or_else(|error| panic!("{arguments}: {error}"));
    assert_eq!((reading.assumed, &reading.warnings[..]), (None, &[][..]), "{arguments}");
    let mut network = reading.assign(roles, value("--root"), value("--ids")).unwrap();
    network.reversed |= words.contains(&"--reversed");
    network
}

fn shuffle<T>(items: &mut [T], random: &mut ChaCha8Rng) {
    (1..items.len()).for_each(|last| items.swap(last, random.next_u32() as usize % (last + 1)));
}

#[test]
fn random_instances_come_back_whole() {
    const NAMES: [[&str; 6]; 4] = [
        ["a", "b", "left", "right", "Zürich", "x_1"],
        ["7", "3", "10", "0", "1", "5"],
        ["graph", "digraph", "node", "source", "A", "a"],
        ["$(echo X)", "O'Hare", " a\n\"b\\", "", "-1>2,#", "\u{1b}[2J\u{202e}\u{ffff}😀"],
    ];
    let graphs = Family::ALL.map(|family| Vec::from_iter((2..=4).flat_map(|nodes| family.graphs(nodes).unwrap())));
    let mut edge_lists = 0;
    for seed in 0..2000 {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let family = Family::ALL[seed as usize % graphs.len()];
        let graphs = &graphs[seed as usize % graphs.len()];
        let mut network = graphs[random.next_u32() as usize % graphs.len()].clone();
        let nodes = network.nodes();
        network.outs.iter_mut().chain(&mut network.ins).for_each(|ports| shuffle(ports, random));
        if !family.is_directed() {
            network.ins = network.outs.clone();
        }
        let roles = Roles { root: random.next_u32() % 2 == 0, ids: random.next_u32() % 2 == 0, fakes: 2 };
        let mut ids = Vec::from_iter(0..nodes + roles.fakes);
        shuffle(&mut ids, random);
        network.ids = roles.ids.then(|| ids[..nodes].to_vec());
        network.root = roles.root.then(|| random.next_u32() as usize % nodes);
        network.reversed = family.is_reversible() && random.next_u32() % 2 == 0;
        network.names = NAMES.get(random.next_u32() as usize % 8).copied().map(|mut names| {
            shuffle(&mut names, random);
            names[..nodes].iter().map(|&name| name.to_owned()).collect()
        });

        let arguments = network.arguments();
        assert_eq!(pasted(&arguments, family, roles), network, "seed {seed}: {arguments}");
        edge_lists += usize::from(!arguments.contains('{'));
    }
    assert!((800..1800).contains(&edge_lists), "{edge_lists} edge lists");
}

#[test]
fn the_plainest_form_is_chosen() {
    let named = |graph| parse(graph, Family::Digraphs).unwrap().network.arguments();
    for graph in ["0-1", "0>1,1>2,2>0", "1-2,0-1", "a-b,b-c", "ring:30", "cycle:30", "star:30", "grid:4x7"] {
        assert_eq!(named(graph), format!("--graph '{graph}' --as-listed"));
    }
    assert_eq!(named("0>1,1>0"), "--graph '0-1' --as-listed");
    // Each node's port 0 leads to the next node, so no edge can be listed first.
    let turning = r#"{"neighbors":[[1,2],[2,0],[0,1]]}"#;
    assert_eq!(named(turning), format!("--graph '{turning}' --as-listed"));
}
