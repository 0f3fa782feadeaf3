//! Adjacency lists with a mark after each node: `1: 2 3`, `a: [b, c]` or `a -> b, c`.

use std::collections::HashSet;

use super::brackets::{entries, inside, is_comma_or_space, split};
use super::lists::{AdjacencyList, add_lists, is_closed};
use super::row::unquoted;
use crate::numbers::number;
use crate::read::error::ReadError;
use crate::read::listing::Listing;
use crate::read::text::{OPENING, excerpt, uncommented_lines};

/// The node before a line's only mark, and the list after it.
fn halves<'a>(line: &'a str, mark: &str) -> Option<(&'a str, &'a str)> {
    let (node, list) = line.trim().split_once(mark)?;
    let is_in_quotes = node.matches('"').count() % 2 == 1;
    (!node.is_empty() && !is_in_quotes && !node.contains('{') && !list.contains(mark)).then_some((node, list))
}

/// The mark that most lines have once.
pub fn mark(text: &str) -> Option<&'static str> {
    let opening = Vec::from_iter(uncommented_lines(text).take(OPENING));
    let marked_lines = |mark| opening.iter().filter(|(_, line)| halves(line, mark).is_some()).count();
    [":", "->", "→"].into_iter().find(|mark| 2 * marked_lines(mark) > opening.len())
}

/// Like [`mark`], where the format is not known. A colon may be part of a name, as in `host:80`, and an arrow may
/// stand in one edge. So unless a space follows each colon, every node must have a list of its own.
pub fn unmistakable_mark(text: &str) -> Option<&'static str> {
    let mark = mark(text)?;
    let is_plain = |(node, list): (&str, &str)| {
        let is_one_name = !list.contains(|c| is_comma_or_space(c) || "<>→←↔".contains(c));
        !node.trim().contains(is_comma_or_space) && (is_one_name || list.starts_with([' ', '\t', '[']))
    };
    let mut opening = uncommented_lines(text).take(OPENING).filter_map(|(_, line)| halves(line, mark));
    if mark == ":" && opening.all(is_plain) {
        return Some(mark);
    }
    let lists = lists(text, mark, &mut Listing::new(text)).ok()?;
    let are_single_edges = mark != ":" && lists.iter().all(|list| list.neighbors.len() == 1);
    (is_closed(&lists) && !are_single_edges).then_some(mark)
}

pub fn read<'a>(text: &'a str, mark: &str) -> Result<Listing<'a>, ReadError> {
    let mut listing = Listing::new(text);
    let lists = lists(text, mark, &mut listing)?;
    let nodes: HashSet<_> = lists.iter().map(|list| list.node.as_str()).collect();
    let has_weight = |name: &str| {
        number(name).is_some_and(|value| value.fract() != 0.0)
            || name.contains(['(', '[', '{', '='])
            || name.split_once(' ').is_some_and(|(first, _)| nodes.contains(first))
    };
    for list in &lists {
        if let Some(odd) = list.neighbors.iter().find(|name| !nodes.contains(name.as_str()) && has_weight(name)) {
            let cause = format!("`{}` is not a node; list the neighbours without weights", excerpt(odd));
            return Err(listing.error(list.at, cause));
        }
    }
    add_lists(listing, &lists)
}

/// The lists of `{0: [1, 2], 1: [0], 2: [0]}`, as Python prints them, if each node that they name has one.
pub fn python_dictionary(text: &str) -> Option<Vec<AdjacencyList>> {
    let text = text.trim();
    let is_json = inside(text)?.trim_start().starts_with('"');
    if is_json {
        return None;
    }
    let mut lists = Vec::new();
    for (node, list) in entries(text)? {
        lists.push(AdjacencyList { node: node.to_owned(), neighbors: neighbors(list, &HashSet::new())?, at: 0 });
    }
    (!lists.is_empty() && is_closed(&lists)).then_some(lists)
}

fn lists(text: &str, mark: &str, listing: &mut Listing) -> Result<Vec<AdjacencyList>, ReadError> {
    let marked_lines = uncommented_lines(text).filter_map(|(_, line)| halves(line, mark));
    let nodes: HashSet<_> = marked_lines.map(|(node, _)| unquoted(node)).collect();
    let mut lists = Vec::new();
    for (position, (at, line)) in uncommented_lines(text).enumerate() {
        if let Some((node, list)) = halves(line, mark)
            && let Some(neighbors) = neighbors(list, &nodes)
        {
            lists.push(AdjacencyList { node: unquoted(node).to_owned(), neighbors, at });
        } else if position < OPENING && lists.is_empty() && !line.contains(mark) {
            listing.skip([at], "is above the lists");
        } else {
            let shown = excerpt(line);
            let cause =
                format!("`{shown}` is not an adjacency list, which has a node, one `{mark}` and its neighbours");
            return Err(listing.error(at, cause));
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
    let is_one_item = split(list, is_comma_or_space)?.len() == 1;
    let list = inside(list).filter(|_| is_one_item).unwrap_or(list);
    let by_commas = split(list, |c| c == ',' || c == ';')?;
    let names = if by_commas.len() > 1 || nodes.contains(list) { by_commas } else { split(list, is_comma_or_space)? };
    Some(names.into_iter().map(|name| unquoted(name).to_owned()).collect())
}
