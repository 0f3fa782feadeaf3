//! Prints a line for each network in a source: nodes, one-way edges, connectivity, root and edges by name.
//!
//! `cargo run -p stabcheck-network --example describe -- FAMILY GRAPH`

use std::error::Error;

use stabcheck_network::{Family, ReadOptions};

fn describe() -> Result<(), Box<dyn Error>> {
    let [_, family, graph] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: describe FAMILY GRAPH".into());
    };
    for reading in ReadOptions::default().load_all(graph, family.parse()?)? {
        let reading = reading?;
        let network = &reading.network;
        reading.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
        let connected = Family::Digraphs.contains(network).is_ok();
        let root = network.root.map_or("-".to_owned(), |root| network.name(root));
        let edges =
            Vec::from_iter(network.edges().iter().map(|&(p, q)| [p, q].map(|node| network.name(node)).join(">")));
        println!("{} {} {connected} {root} {}", network.nodes(), edges.len(), edges.join(","));
    }
    Ok(())
}

fn main() {
    if let Err(error) = describe() {
        eprintln!("error: {error}");
        std::process::exit(2);
    }
}
