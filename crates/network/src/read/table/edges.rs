//! Edge lists: two columns of a table, and the inputs in the others.

use std::borrow::Cow;

use super::brackets;
use super::row::{Row, width};
use crate::numbers::{number, whole_number};
use crate::read::attributes::{InputValues, pick, unnamed_input};
use crate::read::error::ReadError;
use crate::read::listing::{Edge, Listing};
use crate::read::text::{SPREADSHEET_ERRORS, excerpt};
use crate::read::way::Way;
use crate::{Carrier, InputName};

pub struct EdgeList<'r> {
    /// Those below the header.
    pub rows: &'r [Row],
    /// The columns of the sources and of the targets.
    pub ends: [usize; 2],
    /// Each column's heading, which may be empty. There are none without a header.
    pub headings: Vec<&'r str>,
}

/// Whether a heading says that its column holds values, and not nodes.
pub fn is_weight(heading: &str, wanted: &[InputName]) -> bool {
    const WEIGHTS: [&str; 8] = ["weight", "cost", "length", "distance", "capacity", "delay", "latency", "value"];
    WEIGHTS.contains(&heading.to_lowercase().as_str()) || wanted.iter().any(|input| input.is_given_by(heading))
}

impl EdgeList<'_> {
    /// Whether the header or networkx's dictionaries leave no doubt that the first two columns of data are the ends.
    pub fn is_explained(&self, wanted: &[InputName]) -> bool {
        let has_index = self.ends[0] > 0;
        let has_weights = self.headings.get(2).is_some_and(|heading| is_weight(heading, wanted));
        has_index || has_weights || self.rows.iter().any(|row| row.dictionary.is_some())
    }

    fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.rows.iter().flat_map(|row| self.ends.map(|end| row.cell(end)))
    }

    /// Refuses what shows that the cells are not what they were taken for. A flag overrules this.
    pub fn refuse_odd_rows(&self, listing: &Listing) -> Result<(), ReadError> {
        let Some(first) = self.rows.first() else { return Ok(()) };
        // Under two headings a third column may lack its own. A fourth would come of a decimal comma.
        let expected = if self.headings.len() > 2 { self.headings.len() } else { first.len() };
        let is_odd =
            |row: &&Row| row.len() > expected || self.headings.is_empty() && (2..expected).contains(&row.len());
        if let Some(row) = self.rows.iter().find(is_odd).filter(|_| expected > 1) {
            let cause = format!(
                "`{}` has {} fields, but the first row has {expected}; list one edge on each line, \
                 or say what the rows are with --graph-format lists or --graph-format edges",
                row.shown(),
                row.len()
            );
            return Err(listing.error(row.at, cause));
        }
        if !self.names().all(|name| number(name).is_some() || is_missing(name)) {
            return Ok(());
        }
        for row in self.rows {
            if let Some(name) = self.ends.map(|end| row.cell(end)).into_iter().find(|name| is_missing(name)) {
                let cause = format!(
                    "`{name}` stands for a missing value, and is no node's number; \
                     remove its row, or add --graph-format edges to keep it as a name"
                );
                return Err(listing.error(row.at, cause));
            }
        }
        Ok(())
    }

    pub fn read<'a>(&self, mut listing: Listing<'a>, wanted: &[InputName]) -> Result<Listing<'a>, ReadError> {
        let commented_way = listing.commented_way();
        // Gephi has a column that says `Directed` or `Undirected`.
        let way_column = self.headings.iter().position(|heading| heading.eq_ignore_ascii_case("type"));
        let mut headings = self.headings_of_values(wanted, &mut listing)?;
        headings.retain(|(heading, _)| wanted.iter().any(|input| input.is_given_by(heading)));
        let spelling = Spelling::of(self.names());
        for row in self.rows.iter().filter(|row| !row.cells().eq(self.headings.iter().copied())) {
            let [source, target] = self.ends.map(|end| row.cell(end));
            if source.is_empty() || target.is_empty() {
                return Err(listing.error(row.at, format!("`{}` is not an edge, which needs two nodes", row.shown())));
            }
            let from = listing.node(&spelling.key(source), row.at)?;
            let to = listing.node(&spelling.key(target), row.at)?;
            let way = way_column.and_then(|column| Way::of_text(row.cell(column))).or(commented_way);
            let inputs = inputs(row, &headings, wanted).map_err(|cause| listing.error(row.at, cause))?;
            listing.edge(Edge { from, to, way, at: row.at }, inputs)?;
        }
        listing.warn_of_gap();
        Ok(listing)
    }

    /// The heading and the position of each column that may hold an input. One that follows the ends and has no
    /// heading gets the name of the protocol's one input on edges.
    fn headings_of_values<'s>(
        &'s self,
        wanted: &'s [InputName],
        listing: &mut Listing,
    ) -> Result<Vec<(&'s str, usize)>, ReadError> {
        let heading = |column: usize| self.headings.get(column).copied().unwrap_or_default();
        let others = (0..width(self.rows).max(self.headings.len())).filter(|column| !self.ends.contains(column));
        let (named, mut unnamed): (Vec<_>, Vec<_>) = others.partition(|&column| !heading(column).is_empty());
        let mut headings = Vec::from_iter(named.into_iter().map(|column| (heading(column), column)));
        let has_dictionaries = self.rows.iter().any(|row| row.dictionary.is_some());
        unnamed.retain(|&column| self.ends.iter().all(|&end| end < column) && !has_dictionaries);

        let is_headed = |input: &InputName| headings.iter().any(|(heading, _)| input.is_given_by(heading));
        let Some(missing) = wanted.iter().find(|input| input.on == Carrier::Edges && !is_headed(input)) else {
            return Ok(headings);
        };
        let at = self.rows.first().map_or(0, |row| row.at);
        match unnamed[..] {
            [] => {
                if let Some((unread, _)) = headings.iter().find(|(heading, _)| is_weight(heading, &[])) {
                    let name = &missing.name;
                    let warning = format!("to give the input `{name}` from the column `{unread}`, head it `{name}`");
                    listing.warnings.push(warning);
                }
            }
            [column] => {
                let name = unnamed_input(wanted).map_err(|cause| listing.error(at, cause))?;
                headings.extend(name.map(|name| (name, column)));
            }
            _ => {
                let cause = format!(
                    "several columns may hold `{0}`; add a header such as `source target {0}`, or give it with --input",
                    missing.name
                );
                return Err(listing.error(at, cause));
            }
        }
        Ok(headings)
    }
}

/// The inputs in a row's other columns, or else in its dictionary.
fn inputs(row: &Row, headings: &[(&str, usize)], wanted: &[InputName]) -> Result<InputValues, String> {
    if wanted.is_empty() {
        return Ok(InputValues::new());
    }
    let mut attributes = Vec::from_iter(headings.iter().map(|&(heading, column)| (heading, row.cell(column))));
    if let Some(dictionary) = &row.dictionary {
        let entries = brackets::entries(dictionary);
        attributes.extend(entries.ok_or_else(|| format!("`{}` is not a dictionary", excerpt(dictionary)))?);
    }
    Ok(pick(wanted, Carrier::Edges, attributes.into_iter()))
}

fn is_missing(name: &str) -> bool {
    ["na", "n/a", "nan", "inf", "null", "none"].iter().any(|word| name.eq_ignore_ascii_case(word))
        || SPREADSHEET_ERRORS.contains(&name)
}

/// What a table's names are. pandas and NumPy may write the node `1` as `1.0`, even in one column only.
#[derive(Clone, Copy, PartialEq)]
pub enum Spelling {
    WholeNumbers,
    Text,
}

impl Spelling {
    pub fn of<'a>(mut names: impl Iterator<Item = &'a str>) -> Self {
        if names.all(|name| whole_number(name).is_some()) { Self::WholeNumbers } else { Self::Text }
    }

    /// The same for all spellings of one node.
    pub fn key(self, name: &str) -> Cow<'_, str> {
        match whole_number(name) {
            Some(number) if self == Self::WholeNumbers && name.parse::<i64>().is_err() => number.to_string().into(),
            _ => name.into(),
        }
    }
}
