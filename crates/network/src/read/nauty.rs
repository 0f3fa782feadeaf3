//! graph6, sparse6 and digraph6: a graph on one line, six bits to a character.

use super::error::ReadError;
use super::limits::{too_many_edges, too_many_nodes};
use super::listing::assemble;
use super::reading::Reading;
use super::text::{self, END_OF_FILE};
use super::way::Way;
use crate::json::self_loop;
use crate::network::edges_by_source;
use crate::{Family, MAX_EDGES, MAX_NODES, Network};

const HEADERS: [&str; 3] = [">>graph6<<", ">>sparse6<<", ">>digraph6<<"];
/// The character for six zeros.
const ZERO: u8 = b'?';

pub fn is_graph(line: &str) -> bool {
    decode(body(line)).is_ok()
}

/// A header, or one of the notes that nauty's programs print around their graphs.
pub fn is_banner(line: &str) -> bool {
    let line = line.trim_start_matches('\u{feff}');
    HEADERS.iter().chain(&[">A ", ">Z "]).any(|banner| line.starts_with(banner))
}

/// Whether a file is meant to be in one of these formats, even if it is broken.
pub fn is_meant(text: &str) -> bool {
    let is_code = |line: &str| {
        let line = line.trim().trim_start_matches(':');
        !line.contains(|c: char| c.is_whitespace() || ",;:|->\"→←↔–".contains(c)) && !line.starts_with(char::is_numeric)
    };
    let mut lines = text::data_lines(text).map(|(_, line)| line).peekable();
    lines.peek().is_some_and(|first| is_banner(first) || is_graph(first))
        || lines.all(is_code) && !text.contains(['{', '<'])
}

fn body(line: &str) -> &str {
    let line = line.trim_start_matches('\u{feff}').trim().trim_end_matches(END_OF_FILE);
    HEADERS.iter().find_map(|header| line.strip_prefix(header)).unwrap_or(line)
}

/// The graph on a line, if there is one.
pub fn read(line: &str, family: Family) -> Result<Option<Reading>, ReadError> {
    let body = body(line);
    if body.is_empty() || is_banner(body) || text::comment(body).is_some() {
        return Ok(None);
    }
    let Decoded { nodes, edges, way } = decode(body).map_err(ReadError::new)?;
    if let Some((node, _)) = edges.iter().find(|(p, q)| p == q) {
        return Err(ReadError::new(self_loop(&node.to_string())));
    }
    Ok(Some(assemble(nodes, None, edges.into_iter().map(|(p, q)| (p, q, Some(way))), family)))
}

struct Decoded {
    nodes: usize,
    edges: Vec<(usize, usize)>,
    way: Way,
}

#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    Graph6,
    Sparse6,
    Digraph6,
}

fn decode(line: &str) -> Result<Decoded, String> {
    let (format, name, code) = match line.as_bytes().first() {
        Some(b'+') => return Err("`+` starts the old dialect of digraph6, which is not read; write it with `&`".into()),
        Some(b';') => return Err("incremental sparse6 is not read; convert it with nauty's `copyg -s`".into()),
        Some(b':') => (Dialect::Sparse6, "sparse6", &line[1..]),
        Some(b'&') => (Dialect::Digraph6, "digraph6", &line[1..]),
        _ => (Dialect::Graph6, "graph6", line),
    };
    if let Some(bad) = code.chars().find(|c| !('?'..='~').contains(c)) {
        return Err(format!("`{}` is not a {name} character; they run from `?` to `~`", bad.escape_debug()));
    }
    let (nodes, data) =
        size(code.as_bytes()).ok_or_else(|| format!("the {name} line ends inside its number of nodes"))?;
    let nodes = usize::try_from(nodes).ok().filter(|&nodes| nodes <= MAX_NODES).ok_or_else(too_many_nodes)?;
    let cells = if format == Dialect::Digraph6 { nodes * nodes } else { nodes * nodes.saturating_sub(1) / 2 };
    if format != Dialect::Sparse6 && data.len() != cells.div_ceil(6) {
        let needed = cells.div_ceil(6);
        let found = data.len();
        return Err(format!(
            "for {nodes} nodes, the characters after the size of a {name} line must number {needed}, not {found}"
        ));
    }
    if format != Dialect::Sparse6 && bits(&data[cells / 6..]).skip(cells % 6).any(|bit| bit) {
        return Err(format!("the last character of the {name} line has bits set past the end of the graph"));
    }
    let set = |(pair, bit): ((usize, usize), bool)| bit.then_some(pair);
    let edges: Vec<_> = match format {
        Dialect::Graph6 => triangle(nodes).zip(bits(data)).filter_map(set).take(MAX_EDGES + 1).collect(),
        Dialect::Digraph6 => square(nodes).zip(bits(data)).filter_map(set).take(MAX_EDGES + 1).collect(),
        Dialect::Sparse6 => sparse_edges(nodes, data)?,
    };
    if edges.len() > MAX_EDGES {
        return Err(too_many_edges());
    }
    Ok(Decoded { nodes, edges, way: if format == Dialect::Digraph6 { Way::OneWay } else { Way::TwoWay } })
}

fn size(code: &[u8]) -> Option<(u64, &[u8])> {
    let (digits, data) = match code {
        [b'~', b'~', rest @ ..] => rest.split_at_checked(6)?,
        [b'~', rest @ ..] => rest.split_at_checked(3)?,
        _ => code.split_at_checked(1)?,
    };
    Some((digits.iter().fold(0, |size, digit| size << 6 | u64::from(digit - ZERO)), data))
}

fn bits(data: &[u8]) -> impl Iterator<Item = bool> {
    data.iter().flat_map(|byte| (0..6).rev().map(move |bit| (byte - ZERO) >> bit & 1 == 1))
}

/// The upper triangle, by columns.
fn triangle(nodes: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..nodes).flat_map(|q| (0..q).map(move |p| (p, q)))
}

/// The whole matrix, by rows.
fn square(nodes: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..nodes).flat_map(move |p| (0..nodes).map(move |q| (p, q)))
}

/// sparse6 keeps a current node. Each item is one bit, which if set advances the current node, and then
/// a node's number. A larger number becomes the current node, and any other is a neighbour of it.
fn sparse_edges(nodes: usize, data: &[u8]) -> Result<Vec<(usize, usize)>, String> {
    let width = (usize::BITS - nodes.saturating_sub(1).leading_zeros()) as usize;
    let mut bits = bits(data);
    let mut left = 6 * data.len();
    let mut edges = Vec::new();
    let mut current = 0;
    while left > width && edges.len() <= MAX_EDGES {
        current += usize::from(bits.next() == Some(true));
        let other = bits.by_ref().take(width).fold(0, |value, bit| value << 1 | usize::from(bit));
        if current.max(other) >= nodes {
            // Only padding may run past the last node: the last character's, and whole characters of ones.
            if data[data.len() - left / 6..].iter().any(|&byte| byte != b'~') && left > 6 {
                return Err(format!("the sparse6 line names a node past its {nodes} nodes"));
            }
            break;
        }
        if other > current {
            current = other;
        } else {
            edges.push((other, current));
        }
        left -= width + 1;
    }
    Ok(edges)
}

impl Network {
    /// The graph without its ports, taking every edge as two-way.
    pub fn to_graph6(&self) -> String {
        let nodes = self.nodes();
        let cell = |(p, q): (usize, usize)| p.max(q) * (p.max(q) - 1) / 2 + p.min(q);
        encode("", nodes, nodes * nodes.saturating_sub(1) / 2, edges_by_source(&self.outs).map(cell))
    }

    /// The graph without its ports.
    pub fn to_digraph6(&self) -> String {
        let nodes = self.nodes();
        encode("&", nodes, nodes * nodes, edges_by_source(&self.outs).map(|(p, q)| p * nodes + q))
    }
}

fn encode(prefix: &str, nodes: usize, cells: usize, set: impl Iterator<Item = usize>) -> String {
    // A size that needs more than one digit is announced by one `~` or two, which is the digit 63.
    let (marks, digits) = match nodes {
        0..63 => (0, 1),
        63..258_048 => (1, 3),
        _ => (2, 6),
    };
    let mut data = vec![0; cells.div_ceil(6)];
    for cell in set {
        data[cell / 6] |= 0b100000 >> (cell % 6);
    }
    let size = (0..digits).rev().map(|digit| ((nodes as u64) >> (6 * digit) & 63) as u8);
    let sixes = std::iter::repeat_n(63, marks).chain(size).chain(data);
    prefix.chars().chain(sixes.map(|six| char::from(six + ZERO))).collect()
}
