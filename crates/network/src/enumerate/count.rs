//! The numbers of isomorphism classes, by Burnside's lemma and generating functions.

use std::collections::HashMap;

/// The cycle lengths of a permutation, descending.
type Cycles = Vec<usize>;

pub fn connected(nodes: usize) -> u64 {
    let fixed_graphs = |cycles: &[usize]| {
        let between = (pair_orbits(cycles, cycles) - cycles.iter().sum::<usize>()) / 2;
        1 << (between + cycles.iter().map(|length| length / 2).sum::<usize>())
    };
    let all: Vec<_> = (0..=nodes).map(|size| classes(size, fixed_graphs)).collect();
    components(&all)[nodes] as u64
}

/// Every digraph has a strongly connected component that no edge enters. Inclusion and exclusion over the
/// sets of such components gives the power series of the product of `(1 - x^size)` over all strongly connected
/// digraphs. That is the reciprocal of the series that counts their multisets, hence the final minus sign.
pub fn strongly_connected(nodes: usize) -> u64 {
    let mut known = HashMap::new();
    let signed: Vec<_> = (0..=nodes).map(|size| classes(size, |cycles| signed_unions(cycles, &mut known))).collect();
    -components(&signed)[nodes] as u64
}

/// The disjoint unions of strong digraphs that a permutation keeps, each negated once for every orbit of components.
fn signed_unions(cycles: &[usize], known: &mut HashMap<Cycles, i128>) -> i128 {
    if cycles.is_empty() {
        return 1;
    }
    if let Some(&value) = known.get(cycles) {
        return value;
    }
    let mut value = 0;
    for chosen in 0..(1u32 << cycles.len()) - 1 {
        let part =
            |bit| -> Cycles { (0..cycles.len()).filter(|c| chosen >> c & 1 == bit).map(|c| cycles[c]).collect() };
        let sources = part(1);
        let rest = part(0);
        let free_orbits = pair_orbits(&sources, &rest) + pair_orbits(&rest, &rest) - rest.len();
        value -= signed_unions(&sources, known) << free_orbits;
    }
    known.insert(cycles.to_vec(), value);
    value
}

/// Otter's formula: the rooted trees, less the pairs of different rooted trees.
pub fn trees(nodes: usize) -> u64 {
    let mut rooted = vec![0, 1];
    for size in 1..nodes {
        let sum: i128 = (1..=size).map(|k| divisor_sum(&rooted, k) * rooted[size + 1 - k]).sum();
        rooted.push(sum / size as i128);
    }
    let ordered_pairs: i128 = (1..nodes).map(|size| rooted[size] * rooted[nodes - size]).sum();
    let equal_pairs = if nodes.is_multiple_of(2) { rooted[nodes / 2] } else { 0 };
    (rooted[nodes] - (ordered_pairs - equal_pairs) / 2) as u64
}

/// The mean of `fixed` over the permutations of `size` nodes.
fn classes(size: usize, mut fixed: impl FnMut(&[usize]) -> i128) -> i128 {
    let order: i128 = (1..=size as i128).product();
    let centralizer = |cycles: &[usize]| -> i128 {
        let run = |equal: &[usize]| (1..=equal.len()).map(|k| (k * equal[0]) as i128).product::<i128>();
        cycles.chunk_by(|a, b| a == b).map(run).product()
    };
    partitions(size, size).iter().map(|cycles| order / centralizer(cycles) * fixed(cycles)).sum::<i128>() / order
}

fn partitions(total: usize, largest: usize) -> Vec<Cycles> {
    if total == 0 {
        return vec![Cycles::new()];
    }
    let starting = |first| partitions(total - first, first).into_iter().map(move |rest| [vec![first], rest].concat());
    (1..=largest.min(total)).flat_map(starting).collect()
}

/// The orbits of a permutation on the ordered pairs from the cycles `from` to the cycles `to`.
fn pair_orbits(from: &[usize], to: &[usize]) -> usize {
    let gcd = |a: usize, b: usize| (1..=a).rfind(|&d| a.is_multiple_of(d) && b.is_multiple_of(d)).unwrap_or(1);
    from.iter().flat_map(|&a| to.iter().map(move |&b| gcd(a, b))).sum()
}

/// The inverse Euler transform: how many parts of each size have `multisets` as their multisets.
fn components(multisets: &[i128]) -> Vec<i128> {
    let mut parts = vec![0; multisets.len()];
    for size in 1..multisets.len() {
        let smaller: i128 = (1..=size).map(|k| divisor_sum(&parts, k) * multisets[size - k]).sum();
        parts[size] = multisets[size] - smaller / size as i128;
    }
    parts
}

fn divisor_sum(counts: &[i128], size: usize) -> i128 {
    (1..=size).filter(|&d| size.is_multiple_of(d)).map(|d| d as i128 * counts[d]).sum()
}
