//! Putting like things together, so that a report says each thing once.

use std::collections::HashMap;
use std::hash::Hash;

/// Each distinct key with its items. Both keep the order in which they came.
pub(crate) fn grouped<K: Clone + Eq + Hash, T>(items: impl Iterator<Item = (K, T)>) -> Vec<(K, Vec<T>)> {
    let mut positions = HashMap::new();
    let mut groups = Vec::new();
    for (key, item) in items {
        let position = *positions.entry(key).or_insert_with_key(|key| {
            groups.push((key.clone(), Vec::new()));
            groups.len() - 1
        });
        groups[position].1.push(item);
    }
    groups
}
