use std::collections::BTreeSet;

use stabcheck_network::{
    Carrier, Coverage, Family, InputName, Network, PortOrder, Ports, ReadOptions, Reading, Roles, Visibility, instances,
};

fn weight() -> InputName {
    InputName { name: "weight".into(), on: Carrier::Edges }
}

fn wants() -> InputName {
    InputName { name: "wants".into(), on: Carrier::Nodes }
}

fn load(text: &str, family: Family) -> Result<Reading, String> {
    let options = ReadOptions { inputs: vec![weight(), wants()], ..ReadOptions::default() };
    let is_file = text.contains(['\n', '<', '{', '[']);
    let reading = if is_file { options.read(text.as_bytes(), "net", family) } else { options.load(text, family) };
    reading.map_err(|error| error.to_string())
}

fn given(graph: &str, family: Family, input: &InputName, list: &str) -> Result<Network, String> {
    let mut reading = load(graph, family)?;
    reading.give(input, list, family).map_err(|error| error.to_string())?;
    Ok(reading.network)
}

/// In the order of the sorted edges.
fn weights(network: &Network) -> Result<String, String> {
    Ok(network.edge_input("weight")?.expect("the weights are given").join(" "))
}

const GRAPHML: &str = r#"<graphml><key id="d0" for="edge" attr.name="weight"><default>3</default></key>
    <key id="d1" for="node" attr.name="wants"><default>0</default></key><graph edgedefault="undirected">
    <node id="a"/><node id="b"><data key="d1">1</data></node><node id="c"/>
    <edge source="a" target="b"><data key="d0">2</data></edge><edge source="b" target="c"/></graph></graphml>"#;

/// The path `a-b-c` with the weights 2 and 3, where only `b` wants.
const WITH_BOTH: [&str; 6] = [
    "graph { node [wants=0]; edge [weight=3]; a -- b [weight=2]; { b -- c } b [wants=1] }",
    "graph [ node [ id 0 wants 0 ] node [ id 1 wants 1 ] node [ id 2 wants 0 ]
        edge [ source 0 target 1 weight 2 ] edge [ source 2 target 1 weight 3 ] ]",
    GRAPHML,
    r#"{"nodes": [{"id": 2, "wants": 0}, {"id": 1, "wants": 1}, {"id": 0, "wants": 0}],
        "links": [{"source": 0, "target": 1, "weight": 2}, {"source": 1, "target": 2, "weight": 3}]}"#,
    r#"{"directed": false, "nodes": [{"id": 0, "wants": 0}, {"id": 1, "wants": 1}, {"id": 2, "wants": 0}], "adjacency":
        [[{"id": 1, "weight": 2}], [{"id": 0, "weight": 2}, {"id": 2, "weight": 3}], [{"id": 1, "weight": 3}]]}"#,
    r#"{"neighbors": [[1], [2, 0], [1]], "node_inputs": {"wants": [0, 1, 0]}, "edge_inputs": {"weight": [2, 3, 2, null]}}"#,
];

#[test]
fn every_format_gives_its_attributes() {
    let tables = [
        "source,target,weight\na,b,2\nb,c,3\n",
        "\u{feff}Weight;Source;Target\r\n2;a;b\r\n\r\n3;c;b\r\n",
        "a b weight\n0 1 2\n1 2 3\n",
        "0 1 {'weight': 2}\n1 2 {'colour': 'red', 'weight': 3}\n",
    ];
    for text in WITH_BOTH.iter().chain(&tables) {
        assert_eq!(weights(&load(text, Family::Graphs).unwrap().network).unwrap(), "2 2 3 3", "{text}");
    }
    for text in WITH_BOTH {
        assert_eq!(
            load(text, Family::Graphs).unwrap().network.node_input("wants"),
            Ok(Some(vec!["0", "1", "0"])),
            "{text}"
        );
        assert!(stabcheck_network::read(text.as_bytes(), "net", Family::Graphs).unwrap().network.inputs.is_empty());
    }
}

#[test]
fn weights_are_read_with_or_without_a_name_and_in_any_spelling() {
    let paths = [
        "a b 2\nb c 3\n",
        "0,1,2\n1,2,3\n",
        "a b 2,0\nb c 3,0\n",
        "0,1,2\na,b,2\nb,c,3\n",
        ",0,1,2\n0,0,1,2\n1,1,2,3\n",
        "\"V1\" \"V2\" \"V3\"\n\"1\" 1 2 2\n\"2\" 2 3 3\n",
        "from,to\na,b,2\nb,c,3\n",
        "0.0e+00 1.0e+00 2.0e+00\n1.0e+00 2.0e+00 3.0e+00\n",
        "source;target;weight\na;b;2,0\nb;c;3,00\n",
        "source,target,weight\na,b,2e0\nb,c,0.3E+01\n",
        "0 1 {'weight': np.int64(2)}\n1 2 {'note': 'x: 1, weight: 9', 'weight': np.int64(3)}\n",
        "0,1,{'weight': 2}\n1,2,{'at': (1, -2), 'weight': 3}\n",
        "[(0, 1, 2), (1, 2, 3)]",
        r#"[[0, 1, {"weight": 2}], [1, 2, {"weight": 3}]]"#,
        r#"{"edges": [["a", "b", 2], ["b", "c", 3e0]]}"#,
        r#"{"nodes": [0, 1, 2], "links": [[0, 1, 0, {"weight": 2}], [1, 2, 0, {"weight": 3}]]}"#,
        r#"{"neighbors": [[1], [0, 2], [1]], "edge_inputs": {"weight": [2e0, 2, "3,0", 3]}}"#,
        "0 2 0\n2 0 3\n0 3 0\n",
        ",0,1,2\n0,0,2,0\n1,2,0,3\n2,0,3,0\n",
        ",a,b,c\na,,2\nb,,,3\nc\n",
    ];
    for text in paths {
        let weights = load(text, Family::Graphs).and_then(|reading| weights(&reading.network));
        assert_eq!(weights.as_deref(), Ok("2 2 3 3"), "{text}");
    }
    // A matrix of bits says only which edges there are.
    assert!(load("0 1 0\n1 0 1\n0 1 0\n", Family::Graphs).unwrap().network.inputs.is_empty());
}

#[test]
fn a_value_without_a_name_is_never_dropped() {
    let delay = InputName { name: "delay".into(), on: Carrier::Edges };
    let options = ReadOptions { inputs: vec![weight(), delay], ..ReadOptions::default() };
    for text in ["a b 2\nb c 3\n", r#"{"edges": [[0, 1, 2]]}"#, "0 2 0\n2 0 3\n0 3 0\n"] {
        let error = options.read(text.as_bytes(), "net", Family::Graphs).unwrap_err();
        assert!(error.cause.contains("for `weight` or for `delay`"), "{text}: {error}");
    }
    assert!(load(&"a b 2 7\n".repeat(6), Family::Graphs).unwrap_err().contains("several columns may hold `weight`"));
}

/// Tries every weight from 0 to 3 on each edge. They are node numbers too, so they may well look like a graph.
#[test]
fn weights_never_decide_how_an_edge_list_is_read() {
    let mut loaded = 0;
    for family in [Family::Graphs, Family::Digraphs] {
        for graph in (2..=4).flat_map(|nodes| family.graphs(nodes).unwrap()) {
            let mut edges = Vec::from_iter(graph.edges().into_iter().filter(|(p, q)| family.is_directed() || p < q));
            if edges.len() > 4 {
                continue;
            }
            for _ in 0..edges.len().min(2) {
                edges.rotate_left(1);
                let mut outcomes = BTreeSet::new();
                for digits in 0..1 << (2 * edges.len()) {
                    let weight = |edge: usize| (digits >> (2 * edge) & 3).to_string();
                    let row = |(edge, (p, q))| format!("{p} {q} {}\n", weight(edge));
                    let text = String::from_iter(edges.iter().copied().enumerate().map(row));
                    let reading = load(&text, family);
                    outcomes.insert(reading.is_ok());
                    match reading {
                        Ok(Reading { network, .. }) => {
                            assert_eq!(network.edges(), graph.edges(), "{text}");
                            let position = |&(p, q): &_| edges.iter().position(|&edge| edge == (p, q));
                            let listed = |&(p, q): &_| position(&(p, q)).or(position(&(q, p))).unwrap();
                            let expected = Vec::from_iter(graph.edges().iter().map(listed).map(weight));
                            assert_eq!(weights(&network).unwrap(), expected.join(" "), "{text}");
                            loaded += 1;
                        }
                        Err(error) => assert!(error.contains("--graph-format edges"), "{text}: {error}"),
                    }
                }
                assert_eq!(outcomes.len(), 1, "{edges:?}");
            }
        }
    }
    assert!(loaded > 1000, "{loaded}");
}

#[test]
fn dot_gives_defaults_and_repeated_edges_their_meaning_in_graphviz() {
    let paths = [
        "graph { edge [weight=2]; subgraph s { a -- b } edge [weight=3]; subgraph s { b -- c } }",
        "graph { subgraph s { edge [weight=2] } edge [weight=3]; subgraph s { a -- b } b -- c }",
        "graph { edge [weight=3]; { edge [weight=2]; { a -- b } } b -- c }",
        "graph { subgraph s { subgraph t { } edge [weight=2] } subgraph s { subgraph t { a -- b } } b -- c [weight=3] }",
        "strict graph { a -- b [weight=1]; b -- c [weight=3]; b -- a [weight=2] }",
        "strict graph { edge [weight=2]; a -- b; edge [weight=3]; a -- b -- c }",
        "graph { a -- b [key=k, weight=1]; b -- c [weight=3]; a -- b [key=k, weight=2] }",
    ];
    for text in paths {
        let reading = load(text, Family::Graphs).unwrap_or_else(|error| panic!("{text}: {error}"));
        assert_eq!((weights(&reading.network).as_deref(), reading.warnings), (Ok("2 2 3 3"), vec![]), "{text}");
    }
    let text = "graph { node [wants=0]; subgraph s { a } node [wants=1]; subgraph s { a; b } { node [root=1] c } a -- b -- c }";
    let network = load(text, Family::Graphs).unwrap().network;
    assert_eq!((network.node_input("wants"), network.root), (Ok(Some(vec!["0", "1", "1"])), Some(2)));
}

#[test]
fn a_missing_or_doubtful_value_names_its_node_or_edge() {
    let cases = [
        ("source,target,weight\na,b,2\nb,c,\n", "the edge b-c has no `weight`"),
        ("source;target;weight\na;b;2,000\n", "may be a decimal one or group thousands"),
        ("graph { a -- b [weight=2]; b -- c }", "the edge b-c has no `weight`"),
        ("source,target,weight\na,b,2\nb,a,3\n", "the edge b-a has two values of `weight`, 2 and 3"),
        ("digraph { a -> b [weight=2]; b -> a [weight=3] }", "has two values of `weight`"),
    ];
    for (text, expected) in cases {
        let error = load(text, Family::Graphs).and_then(|reading| weights(&reading.network)).unwrap_err();
        assert!(error.contains(expected), "{text}: {error}");
    }
    let network = load("graph { a [wants=1]; a -- b }", Family::Graphs).unwrap().network;
    assert!(network.node_input("wants").unwrap_err().starts_with("node b has no `wants`"));
}

#[test]
fn a_list_follows_the_listed_edges() {
    let cases = [
        ("1-2,0-1", Family::Graphs, "5,6", Ok("6 6 5 5")),
        ("cycle:3", Family::Graphs, "1,2,3", Ok("1 3 1 2 3 2")),
        ("1>0,0>1,1>2,2>1", Family::Graphs, "4, 5", Ok("4 4 5 5")),
        ("ring:2", Family::Rings, "1,2", Ok("1 2")),
        ("0-1,1>2,2>0", Family::Digraphs, "1,2,3", Ok("1 1 2 3")),
        ("path:3", Family::Graphs, "{0, 1},(2,[])", Ok("{0, 1} {0, 1} (2,[]) (2,[])")),
        ("path:3", Family::Graphs, "7", Ok("7 7 7 7")),
        ("path:4", Family::Graphs, "1,2", Err("the edge 2-3 has no value")),
        ("path:4", Family::Graphs, "1,,2", Err("the edge 1-2 has no value")),
        ("path:3", Family::Graphs, "1,2,3", Err("3 values for 2 edges")),
        ("path:2", Family::Graphs, "1,2", Err("two values")),
    ];
    for (graph, family, list, expected) in cases {
        match (given(graph, family, &weight(), list).and_then(|network| weights(&network)), expected) {
            (Ok(found), Ok(expected)) => assert_eq!(found, expected, "{graph}"),
            (Err(found), Err(expected)) => assert!(found.contains(expected), "{graph}: {found}"),
            (found, _) => panic!("{graph}: {found:?}"),
        }
    }
}

fn all_instances(network: &Network, family: Family, seen: Visibility) -> Vec<Network> {
    let roles = Roles { root: true, ..Roles::default() };
    instances(network, &Coverage { family, roles, ports: Ports::All, visibility: Some(seen) }).collect()
}

const ROOT: Visibility =
    Visibility { ins: PortOrder::Unseen, outs: PortOrder::Unseen, direction: false, root: true, ids: false };

#[test]
fn an_automorphism_must_keep_the_inputs() {
    let count = |graph, family, input, list, seen| {
        all_instances(&given(graph, family, &input, list).unwrap(), family, seen).len()
    };
    assert_eq!(count("cycle:4", Family::Graphs, weight(), "1", ROOT), 1);
    assert_eq!(count("cycle:4", Family::Graphs, weight(), "2,1,1,1", ROOT), 2);
    assert_eq!(count("cycle:4", Family::Graphs, weight(), "3,2,1,1", ROOT), 4);
    assert_eq!(count("cycle:4", Family::Graphs, wants(), "1,0,0,0", ROOT), 3);
    assert_eq!(count("chain:3", Family::Chains, weight(), "1,2", Visibility { direction: true, ..ROOT }), 6);
}

#[test]
fn the_listed_automorphisms_keep_the_root_and_the_inputs() {
    let cycle = |weights| given("cycle:4", Family::Graphs, &weight(), weights).unwrap();
    assert_eq!([0, 3, 99].map(|limit| cycle("1").automorphisms(limit).len()), [0, 3, 7]);
    assert_eq!(cycle("2,1,1,1").automorphisms(99), [[1, 0, 3, 2]]);
    assert_eq!(Network { root: Some(0), ..cycle("1") }.automorphisms(99), [[0, 3, 2, 1]]);
}

#[test]
fn an_instance_keeps_its_inputs_in_json_and_in_its_arguments() {
    let graph = given("cycle:3", Family::Graphs, &weight(), "1,2,3").unwrap();
    for network in all_instances(&graph, Family::Graphs, Visibility { outs: PortOrder::Seen, ..ROOT }) {
        assert_eq!(serde_json::from_str::<Network>(&serde_json::to_string(&network).unwrap()).unwrap(), network);
        let arguments = network.arguments().replace(" --as-listed", "");
        let text = arguments.split('\'').nth(1).unwrap();
        let again = match arguments.split_once("--input weight=") {
            Some((_, list)) => given(text, Family::Graphs, &weight(), list).unwrap(),
            None => load(text, Family::Graphs).unwrap().network,
        };
        assert_eq!((again.outs, again.inputs), (network.outs, network.inputs), "{arguments}");
    }
}
