//! Adjacency lists with a mark after each node: `1: 2 3`, `a: [b, c]` or `a -> b, c`.

use std::collections::HashSet;

use super::brackets::{inside, is_comma_or_space, split};
use super::cells::OPENING;
use super::edges::stated_way;
use super::lists::{AdjacencyList, is_closed, list_edges};
use super::row::{is_fraction, unquoted};
use crate::read::error::ReadError;
use crate::read::listing::Listing;
use crate::read::text::{excerpt, uncommented_lines};

/// What stands before and after a line's only mark.
fn halves<'a>(line: &'a str, mark: &str) -> Option<(&'a str, &'a str)> {
    let line = line.trim();
    line.split_once(mark)
        .filter(|(node, rest)| !node.is_empty() && !rest.contains(mark) && node.matches('"').count() % 2 == 0)
}

/// The mark that most lines have once.
pub fn mark(text: &str) -> Option<&'static str> {
    let opening = Vec::from_iter(uncommented_lines(text).take(OPENING));
    let is_common =
        |mark: &&str| 2 * opening.iter().filter(|(_, line)| halves(line, mark).is_some()).count() > opening.len();
    [":", "->", "→"].into_iter().find(is_common)
}

/// A colon may also be part of a name, as in `host:80`, and an arrow may stand in one edge.
pub fn is_likely(text: &str) -> bool {
    let Some(mark) = mark(text) else { return false };
    let is_plain = |(node, rest): (&str, &str)| {
        !node.trim().contains(is_comma_or_space)
            && (!rest.trim().contains(|c| is_comma_or_space(c) || "<>→←↔".contains(c))
                || rest.starts_with([' ', '\t', '[']))
    };
    if mark == ":" && uncommented_lines(text).take(OPENING).filter_map(|(_, line)| halves(line, mark)).all(is_plain) {
        return true;
    }
    let is_no_edge = |list: &AdjacencyList| mark == ":" || list.neighbors.len() != 1;
    lists(text, &mut Listing::new(text)).is_ok_and(|lists| is_closed(&lists) && lists.iter().any(is_no_edge))
}

pub fn read(text: &str) -> Result<Listing<'_>, ReadError> {
    let mut listing = Listing::new(text);
    let lists = lists(text, &mut listing)?;
    let nodes: HashSet<_> = lists.iter().map(|list| list.node.as_str()).collect();
    let has_weight = |name: &str| {
        is_fraction(name)
            || name.contains(['(', '[', '{', '='])
            || name.split_once(' ').is_some_and(|(first, _)| nodes.contains(first))
    };
    for list in &lists {
        if let Some(odd) = list.neighbors.iter().find(|name| !nodes.contains(name.as_str()) && has_weight(name)) {
            let cause = format!("`{}` is not a node; list the neighbours without weights", excerpt(odd));
            return Err(listing.error(list.at, cause));
        }
    }
    list_edges(listing, &lists, stated_way(text))
}

/// The lists of `{0: [1, 2], 1: [0], 2: [0]}`, as Python prints them, if each node that they name has one.
pub fn python_dictionary(text: &str) -> Option<Vec<AdjacencyList>> {
    let entries = inside(text.trim()).filter(|entries| !entries.trim_start().starts_with('"'))?;
    let list = |entry| {
        let (node, rest) = halves(entry, ":")?;
        Some(AdjacencyList { node: unquoted(node).to_owned(), neighbors: neighbors(rest, &HashSet::new())?, at: 0 })
    };
    let lists: Vec<_> = split(entries, |c| c == ',')?.into_iter().map(list).collect::<Option<_>>()?;
    (!lists.is_empty() && is_closed(&lists)).then_some(lists)
}

fn lists(text: &str, listing: &mut Listing) -> Result<Vec<AdjacencyList>, ReadError> {
    let mark = mark(text).unwrap_or(":");
    let nodes: HashSet<_> =
        uncommented_lines(text).filter_map(|(_, line)| Some(unquoted(halves(line, mark)?.0))).collect();
    let mut lists = Vec::new();
    for (position, (at, line)) in uncommented_lines(text).enumerate() {
        let list = halves(line, mark).and_then(|(node, rest)| Some((node, neighbors(rest, &nodes)?)));
        match list {
            Some((node, neighbors)) => lists.push(AdjacencyList { node: unquoted(node).to_owned(), neighbors, at }),
            None if position < OPENING && lists.is_empty() && !line.contains(mark) => {
                listing.skip(at, "is above the lists")
            }
            None => {
                let cause = format!(
                    "`{}` is not an adjacency list, which has a node, one `{mark}` and its neighbours",
                    excerpt(line)
                );
                return Err(listing.error(at, cause));
            }
        }
    }
    Ok(lists)
}

fn neighbors(list: &str, nodes: &HashSet<&str>) -> Option<Vec<String>> {
    let list = list.trim().trim_end_matches([';', ',']);
    // A name may have spaces, where it stands alone or between commas.
    if nodes.contains(list) {
        return Some(vec![list.to_owned()]);
    }
    let list = if split(list, is_comma_or_space)?.len() == 1 { inside(list).unwrap_or(list) } else { list };
    let by_commas = split(list, |c| c == ',' || c == ';')?;
    let names = if by_commas.len() > 1 || nodes.contains(list) { by_commas } else { split(list, is_comma_or_space)? };
    Some(names.into_iter().map(|name| unquoted(name).to_owned()).collect())
}
