//! Prints a line for each network in a source: nodes, one-way edges, connectivity, root and edges by name. With the
//! name of an input on edges, its values follow in the order of the edges.
//!
//! `cargo run -p stabcheck-network --example describe -- FAMILY GRAPH [INPUT]`

use std::error::Error;

use stabcheck_network::{Carrier, Family, InputName, ReadOptions};

fn describe() -> Result<(), Box<dyn Error>> {
    let [_, family, graph, inputs @ ..] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: describe FAMILY GRAPH [INPUT]".into());
    };
    let on_edges = |name: &String| InputName { name: name.clone(), on: Carrier::Edges };
    let options = ReadOptions { inputs: inputs.iter().map(on_edges).collect(), ..ReadOptions::default() };
    for reading in options.load_all(graph, family.parse()?)? {
        let reading = reading?;
        let network = &reading.network;
        for warning in &reading.warnings {
            eprintln!("warning: {warning}");
        }
        let connected = Family::Digraphs.contains(network).is_ok();
        let root = network.root.map_or("-".to_owned(), |root| network.name(root));
        let name = |&(p, q): &(usize, usize)| format!("{}>{}", network.name(p), network.name(q));
        let edges = Vec::from_iter(network.edges().iter().map(name));
        let mut line = format!("{} {} {connected} {root} {}", network.nodes(), edges.len(), edges.join(","));
        for input in inputs {
            let values = network.edge_input(input)?.map_or("open".to_owned(), |values| values.join(","));
            line += &format!(" {input}={values}");
        }
        println!("{line}");
    }
    Ok(())
}

fn main() {
    if let Err(error) = describe() {
        eprintln!("error: {error}");
        std::process::exit(2);
    }
}
