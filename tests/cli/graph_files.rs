//! Graph files, as users save them.

use serde_json::{Value, json};

use crate::harness::{Folder, run};

const FAULTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/faults");

/// The network of the report on one of the files in `tests/faults/graphs`.
fn network(model: &str, file: &str, flags: &str) -> Value {
    let command = format!("check '{FAULTS}/{model}' --graph '{FAULTS}/graphs/{file}' {flags} --json");
    run(&command).exits(0).json()["graph"].clone()
}

#[test]
fn a_matrix_with_numbered_rows_and_columns_is_its_own_graph() {
    let cycle = network("two-colors.stab", "matrix-numbered.csv", "--fairness random");
    assert_eq!(cycle["edges"], json!([[0, 1], [0, 3], [1, 0], [1, 2], [2, 1], [2, 3], [3, 0], [3, 2]]));
}

#[test]
fn the_weights_of_a_file_reach_the_model() {
    let paths: [(&str, &[u8]); 7] = [
        ("reopened.dot", &[1, 1, 2, 2]),
        ("strict.dot", &[3, 3, 1, 1]),
        ("weights-no-header.txt", &[2, 2, 3, 3, 1, 1]),
        ("weights-triples.json", &[2, 2, 3, 3]),
        ("weights-exponent.csv", &[2, 2, 3, 3]),
        ("weights-comma.csv", &[2, 2, 3, 3]),
        ("weights-numpy.txt", &[2, 2, 3, 3]),
    ];
    for (file, weights) in paths {
        assert_eq!(network("weights.stab", file, "")["edge_inputs"]["weight"], json!(weights), "{file}");
    }
}

#[test]
fn a_file_with_two_readings_is_refused_with_the_flags_that_settle_it() {
    let folder = Folder::new().with("net.txt", "0 1 2\n1 2 3\n2 0 1\n");
    let check = format!("check '{FAULTS}/weights.stab' --graph net.txt");
    folder.run(&check).refuses("--graph-format");
    let report = folder.run(&format!("{check} --graph-format edges --json")).exits(0).json();
    assert_eq!(report["graph"]["edge_inputs"]["weight"], json!([2, 1, 2, 3, 1, 3]));
}
