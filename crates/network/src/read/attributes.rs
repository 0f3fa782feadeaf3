//! Picks a protocol's inputs from the attributes of a file's nodes and edges.

use crate::{Carrier, InputName};

/// The names of inputs with their values, at one node or edge.
pub type InputValues = Vec<(String, String)>;

/// The inputs among these attributes. Gephi's `Weight` will do for `weight`, unless the exact name is there.
pub fn pick<K: AsRef<str>, V: AsRef<str>>(
    wanted: &[InputName],
    on: Carrier,
    attributes: impl Iterator<Item = (K, V)> + Clone,
) -> InputValues {
    let mut values = InputValues::new();
    for input in wanted.iter().filter(|input| input.on == on) {
        let exact = attributes.clone().find(|(key, _)| key.as_ref() == input.name);
        let found = exact.or_else(|| attributes.clone().find(|(key, _)| input.is_given_by(key.as_ref())));
        if let Some((_, value)) = found {
            values.push((input.name.clone(), value.as_ref().trim().to_owned()));
        }
    }
    values
}

/// The input that an edge's value without a name is for, such as a third column: the protocol's one input on edges.
pub fn unnamed_input(wanted: &[InputName]) -> Result<Option<&str>, String> {
    let mut on_edges = wanted.iter().filter(|input| input.on == Carrier::Edges).map(|input| input.name.as_str());
    match (on_edges.next(), on_edges.next()) {
        (Some(one), Some(other)) => Err(format!(
            "the edges' values have no name, and may be for `{one}` or for `{other}`; \
             name them in the file, or give the other inputs with --input"
        )),
        (only, _) => Ok(only),
    }
}
