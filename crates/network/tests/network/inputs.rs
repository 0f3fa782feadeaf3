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
fn a_missing_or_doubtful_value_names_its_node_or_edge() {
    let cases = [
        ("source,target,weight\na,b,2\nb,c,\n", "the edge b-c has no `weight`"),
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
