//! What each reader promises for any bytes at all. The fuzz targets share this file.
//!
//! Each function panics if a promise is broken, and says whether the input was accepted.

use std::fmt::Display;
use std::sync::Arc;

use stabcheck_lang::{Embedded, Request, Source};
use stabcheck_network::{Family, Network, Reading, Roles};

fn explained<T>(result: Result<T, impl Display>) -> Option<T> {
    result.map_err(|error| assert!(!error.to_string().trim().is_empty(), "an error with no message")).ok()
}

/// A model's messages point into its source, and what compiles can be put on a network.
pub fn model(bytes: &[u8]) -> bool {
    let parts = [Source::new("token-layer.stab", include_str!("../../models/parts/token-layer.stab"))];
    let request = Request::new(Source::new("model.stab", String::from_utf8_lossy(bytes)));
    let Some(compiled) = explained(stabcheck_lang::compile(&request, &Embedded(&parts))) else { return false };
    let protocol = Arc::new(compiled.protocol);
    protocol.visibility();
    let network = protocol.family.graphs(3).expect("3 is within every limit").next().expect("every family has one");
    if let Ok(None) = stabcheck_reference::unmet_requirement(&protocol, &network) {
        explained(stabcheck_reference::instantiate(&protocol, &network).map_err(|failure| failure.message));
    }
    true
}

/// An error's line is in the file, and a network is simple, has consistent ports and survives JSON.
pub fn graph(bytes: &[u8]) -> bool {
    let lines = 1 + bytes.iter().filter(|byte| b"\r\n".contains(byte)).count();
    [Family::Digraphs, Family::Cycles].map(|family| {
        let readings = stabcheck_network::read_all(std::io::Cursor::new(bytes.to_vec()), "graph", family);
        // A few bytes of sparse6 can name 200,000 nodes, so a long stream of them is slow but not wrong.
        let checked = readings.and_then(|readings| readings.take(4).try_for_each(|r| r.map(|r| network(&r, family))));
        if let Err(error) = &checked {
            assert!(!error.cause.is_empty() && error.line.is_none_or(|line| (1..=lines).contains(&line)), "{error}");
        }
        checked.is_ok()
    }) == [true; 2]
}

fn network(reading: &Reading, family: Family) {
    if reading.network.nodes() > 1000 {
        return;
    }
    // Reading JSON checks the edges against the ports, and the root, identifiers and names.
    let json = serde_json::to_string(&reading.network).expect("a network is plain data");
    assert_eq!(serde_json::from_str::<Network>(&json).expect("a valid network"), reading.network);
    if explained(family.contains(&reading.network)).is_some() {
        assert_eq!(reading.network.direction(family).len(), reading.network.nodes());
        explained(reading.assign(Roles { root: true, ids: true, fakes: 0 }, None, None));
    }
}

pub fn suite(bytes: &[u8]) -> bool {
    explained(stabcheck::internal::read_suite(bytes)).is_some()
}

/// A journal never yields more graphs than it has lines.
pub fn journal(bytes: &[u8]) -> bool {
    let graphs = explained(stabcheck::internal::read_journal(bytes));
    assert!(graphs.unwrap_or(0) <= bytes.iter().filter(|byte| b"\r\n".contains(byte)).count());
    graphs.is_some()
}

/// Accepted only if it is confirmed.
pub fn counterexample(bytes: &[u8]) -> bool {
    explained(stabcheck::internal::replay(bytes)) == Some(true)
}
