//! The header of an edge list, and which columns hold the edges.

use super::cells::Sheet;
use super::edges::{EdgeList, is_weight};
use super::row::{Content, Row, are_distinct, column, is_numbering, is_word, kind, width};
use crate::InputName;
use crate::read::error::ReadError;
use crate::read::listing::Listing;
use crate::read::options::Columns;
use crate::read::text::{OPENING, excerpt};

/// The usual headings of one end of the edges, from the clearest.
struct Headings {
    /// These may be followed by more, as in `From Bus`.
    opening: &'static [&'static str],
    whole: &'static [&'static str],
}

const SOURCES: Headings = Headings {
    opening: &["source", "src", "from"],
    whole: &["origin", "sender", "fbus", "node1", "nodea", "vertex1", "v1", "tail", "u", "start", "orig"],
};
const TARGETS: Headings = Headings {
    opening: &["target", "dst", "dest", "destination", "tgt", "to"],
    whole: &["receiver", "tbus", "node2", "nodeb", "vertex2", "v2", "head", "v", "end"],
};

impl Headings {
    /// The column with the clearest heading, or else all that open with such a word.
    fn columns(&self, row: &Row) -> Vec<usize> {
        let headings = Vec::from_iter(row.cells().map(bare));
        let mut words = self.opening.iter().chain(self.whole);
        if let Some(exact) = words.find_map(|word| headings.iter().position(|heading| heading == word)) {
            return vec![exact];
        }
        let first_word = |cell: &str| cell.split(|c: char| !c.is_alphabetic()).next().unwrap_or(cell).to_lowercase();
        (0..row.len()).filter(|&column| self.opening.contains(&first_word(row.cell(column)).as_str())).collect()
    }
}

/// `FromNodeId`, `source_id` and `Source` all become the bare word.
fn bare(heading: &str) -> String {
    let word: String = heading.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect();
    ["nodeid", "node", "id", "name"].iter().find_map(|end| word.strip_suffix(end)).unwrap_or(&word).to_owned()
}

/// A row whose words name the sources and the targets.
struct NamedEnds {
    row: usize,
    sources: Vec<usize>,
    targets: Vec<usize>,
}

fn find_named_ends(rows: &[Row]) -> Option<NamedEnds> {
    for (position, row) in rows.iter().take(OPENING).enumerate() {
        let sources = SOURCES.columns(row);
        let targets = TARGETS.columns(row);
        let (Some(&source), Some(&target)) = (sources.first(), targets.first()) else { continue };
        let is_plain = bare(row.cell(source)) == "source" && bare(row.cell(target)) == "target";
        // Nodes may be called `u` and `v`, or `start` and `end`, but then they turn up in other edges.
        let may_be_nodes = rows.len() == 1 || are_named_elsewhere(row, [source, target], rows);
        // R's `V1` and `V2` only count the columns, perhaps of a matrix with a heading in its corner.
        let is_counted = is_placeholder(row) || row.len() > 3 && is_numbering(row.cells().skip(1));
        if is_plain || !may_be_nodes && !is_counted {
            return Some(NamedEnds { row: position, sources, targets });
        }
    }
    None
}

/// Whether a row that differs from this one has one of its two ends.
fn are_named_elsewhere(row: &Row, ends: [usize; 2], rows: &[Row]) -> bool {
    let names = ends.map(|end| row.cell(end));
    let mut others = rows.iter().filter(|other| !other.cells().eq(row.cells()));
    others.any(|other| ends.iter().any(|&end| names.contains(&other.cell(end))))
}

/// Whether the row only numbers the columns, as pandas and R do for those that have no names.
fn is_placeholder(row: &Row) -> bool {
    row.len() > 1 && is_numbering(row.cells().skip(usize::from(row.cell(0).is_empty())))
}

/// The edges below a header that says which columns are the sources and the targets, if there is one.
pub fn naming_the_ends<'r>(rows: &'r [Row], listing: &mut Listing) -> Result<Option<EdgeList<'r>>, ReadError> {
    let Some(NamedEnds { row, sources, targets }) = find_named_ends(rows) else { return Ok(None) };
    let (&[source], &[target]) = (&sources[..], &targets[..]) else {
        let cause = format!("several columns of `{}` may hold the edges; choose two with --columns", rows[row].shown());
        return Err(listing.error(rows[row].at, cause));
    };
    listing.skip(rows[..row].iter().map(|title| title.at), "is above the header");
    below(&rows[row..], [source, target], listing).map(Some)
}

/// The edges under two headings of the first row.
fn below<'r>(rows: &'r [Row], ends: [usize; 2], listing: &Listing) -> Result<EdgeList<'r>, ReadError> {
    let header = &rows[0];
    let body = &rows[1..];
    let shift = usize::from(has_row_names(header, body, ends, listing)?);
    Ok(EdgeList { rows: body, ends: ends.map(|end| end + shift), headings: headings(header, shift) })
}

/// A heading for each column, which is empty where it has none.
fn headings(header: &Row, shift: usize) -> Vec<&str> {
    let is_placeholder = is_placeholder(header);
    let headings = header.cells().map(|heading| if is_placeholder { "" } else { heading });
    std::iter::repeat_n("", shift).chain(headings).collect()
}

/// R's `write.table` opens each row with its number, which has no heading. A last column may lack one just as well.
fn has_row_names(header: &Row, body: &[Row], ends: [usize; 2], listing: &Listing) -> Result<bool, ReadError> {
    let is_wider = !body.is_empty() && body.iter().all(|row| row.len() == header.len() + 1);
    if !is_wider || !are_distinct(column(body, 0)) || kind(column(body, 0)) != Content::WholeNumbers {
        return Ok(false);
    }
    let is_quoted = listing.text[body[0].at..].starts_with('"');
    if is_quoted || kind(column(body, ends[0] + 1)) == Content::Words {
        return Ok(true);
    }
    let [source, target] = ends.map(|end| end + 1);
    let cause = format!(
        "each row has one field more than the header, so it may open with its own number; \
         choose with --columns {source},{target} or --columns {},{}",
        source + 1,
        target + 1
    );
    Err(listing.error(body[0].at, cause))
}

/// The edges in the first two columns of data, below a header of unknown words or below none.
pub fn of_other_words<'r>(rows: &'r [Row], wanted: &[InputName], listing: &Listing) -> Result<EdgeList<'r>, ReadError> {
    // pandas and R leave the heading of the rows' numbers empty.
    let has_index = rows.len() > 1 && rows[0].cell(0).is_empty() && kind(column(rows, 0)) == Content::WholeNumbers;
    if has_index {
        return below(rows, [1, 2], listing);
    }
    if opens_with_header(rows, [0, 1], wanted, listing)? {
        return below(rows, [0, 1], listing);
    }
    Ok(EdgeList { rows, ends: [0, 1], headings: Vec::new() })
}

/// A header has words above columns of numbers, or numbers the columns of words.
fn opens_with_header(
    rows: &[Row],
    ends: [usize; 2],
    wanted: &[InputName],
    listing: &Listing,
) -> Result<bool, ReadError> {
    let [first, body @ ..] = rows else { return Ok(false) };
    if body.is_empty() {
        return Ok(false);
    }
    if ends.iter().all(|&end| heads_numbers(rows, end)) {
        return Ok(true);
    }
    let are_words = ends.iter().all(|&end| is_word(first.cell(end)));
    if are_words && first.cells().skip(2).any(|heading| is_weight(heading, wanted)) {
        return Ok(true);
    }
    let may_be_edge = are_named_elsewhere(first, ends, rows);
    if is_placeholder(first) && !may_be_edge {
        return Ok(are_words || body.iter().all(|row| is_word(row.cell(ends[1]))));
    }
    let heads_values = are_words && (0..first.len().min(OPENING)).any(|position| heads_numbers(rows, position));
    if heads_values && may_be_edge {
        let cause = format!(
            "`{}` may be an edge or a header; if it is a header, name its two columns of nodes with --columns, \
             and if not, give it a number like the other edges",
            first.shown()
        );
        return Err(listing.error(first.at, cause));
    }
    Ok(heads_values)
}

fn heads_numbers(rows: &[Row], position: usize) -> bool {
    let mut below = column(&rows[1..], position);
    is_word(rows[0].cell(position)) && kind(below.clone()) != Content::Words && below.any(|cell| !cell.is_empty())
}

/// Whether the row is like `node,neighbours`.
pub fn heads_lists(row: &Row) -> bool {
    row.len() == 2
        && ["neighb", "adj"].iter().any(|start| row.cell(1).to_lowercase().starts_with(start))
        && ["", "vertex", "v", "source", "from"].contains(&bare(row.cell(0)).as_str())
}

/// Whether the first row is a header, in a table that is known to hold adjacency lists.
pub fn is_above_lists(rows: &[Row]) -> bool {
    heads_lists(&rows[0]) || heads_numbers(rows, 0) && heads_numbers(rows, 1)
}

/// The edges in the columns that `--columns` names.
pub fn chosen<'r>(
    table: &'r Sheet,
    chosen: &Columns,
    wanted: &[InputName],
    listing: &mut Listing,
) -> Result<EdgeList<'r>, ReadError> {
    let rows = &table.rows;
    let names = [&chosen.source, &chosen.target];
    if let [Ok(source), Ok(target)] = names.map(|name| name.parse::<usize>()) {
        let first = table.margin + 1;
        let last = table.margin + width(rows);
        if !(first..=last).contains(&source) || !(first..=last).contains(&target) {
            return Err(ReadError::new(format!("--columns is {chosen}, but only columns {first} to {last} hold data")));
        }
        return by_position(rows, [source - first, target - first], wanted, listing);
    }
    for (position, row) in rows.iter().take(OPENING).enumerate() {
        let find = |name: &String| {
            let exact = row.cells().position(|cell| cell == name);
            exact.or_else(|| row.cells().position(|cell| cell.to_lowercase() == name.to_lowercase()))
        };
        if let [Some(source), Some(target)] = names.map(find) {
            listing.skip(rows[..position].iter().map(|title| title.at), "is above the header");
            return below(&rows[position..], [source, target], listing);
        }
    }
    let cause = format!(
        "no row has the headings `{}` and `{}` that --columns names; the first row is `{}`",
        excerpt(names[0]),
        excerpt(names[1]),
        rows[0].shown()
    );
    Err(listing.error(rows[0].at, cause))
}

/// A position does not say whether there is a header, so that is still told from the rows.
fn by_position<'r>(
    rows: &'r [Row],
    ends: [usize; 2],
    wanted: &[InputName],
    listing: &mut Listing,
) -> Result<EdgeList<'r>, ReadError> {
    let is_index_blank = rows[0].cell(0).is_empty() && is_placeholder(&rows[0]);
    let is_short = ends.iter().any(|&end| end >= rows[0].len()) && rows[0].cells().all(is_word);
    let position = match find_named_ends(rows) {
        Some(named) => named.row,
        None if is_index_blank || is_short || opens_with_header(rows, ends, wanted, listing)? => 0,
        None => return Ok(EdgeList { rows, ends, headings: Vec::new() }),
    };
    listing.skip(rows[..position].iter().map(|title| title.at), "is above the header");
    let header = &rows[position];
    let body = &rows[position + 1..];
    let has_row_names = !ends.contains(&0) && body.iter().all(|row| row.len() == header.len() + 1);
    Ok(EdgeList { rows: body, ends, headings: headings(header, usize::from(has_row_names)) })
}
