//! Chooses the reader for a whole document, which is any format but the graph6 family.

use super::error::ReadError;
use super::listing::Listing;
use super::options::{GraphFormat, ReadOptions};
use super::reading::Reading;
use super::text::{excerpt, lines};
use super::{arrows, dot, gml, graphml, json, table, tgf};
use crate::{Family, InputName};

pub fn read(text: &str, family: Family, options: &ReadOptions) -> Result<Vec<Reading>, ReadError> {
    let wanted = &options.inputs;
    let listings = match options.format.or_else(|| announced_format(text)) {
        Some(GraphFormat::Json) => return Ok(vec![json::read(text, family, wanted)?]),
        Some(GraphFormat::Dot) => dot::read(text, wanted)?,
        Some(GraphFormat::Graphml) => graphml::read(text, wanted)?,
        Some(GraphFormat::Gml) => gml::read(text, wanted)?,
        Some(GraphFormat::Tgf) => vec![tgf::read(text)?],
        Some(GraphFormat::Sif) => vec![table::read_sif(text)?],
        Some(GraphFormat::Matrix) => vec![table::read_matrix(text, wanted)?],
        Some(GraphFormat::Lists) => vec![table::read_lists(text)?],
        Some(GraphFormat::Edges) if options.columns.is_none() && arrows::has_arrows(text) => vec![arrows::read(text)?],
        Some(GraphFormat::Edges) => vec![table::read_edges(text, options.columns.as_ref(), wanted)?],
        Some(GraphFormat::Graph6) => unreachable!("the graph6 family is read as a stream"),
        None => vec![plain_text(text, wanted)?],
    };
    listings.into_iter().map(|listing| listing.finish(family)).collect()
}

/// The formats that can be told by their syntax.
fn announced_format(text: &str) -> Option<GraphFormat> {
    if json::is_json(text) {
        Some(GraphFormat::Json)
    } else if text.trim_start().starts_with('<') {
        Some(GraphFormat::Graphml)
    } else if dot::is_dot(text) {
        Some(GraphFormat::Dot)
    } else if gml::is_gml(text) {
        Some(GraphFormat::Gml)
    } else {
        tgf::is_tgf(text).then_some(GraphFormat::Tgf)
    }
}

/// Rows of names and numbers, with nothing to say what they mean.
fn plain_text<'a>(text: &'a str, wanted: &[InputName]) -> Result<Listing<'a>, ReadError> {
    refuse_other_formats(text)?;
    tgf::refuse_if_possible(text)?;
    if let Some(mark) = table::marked::unmistakable_mark(text) {
        return table::marked::read(text, mark);
    }
    if arrows::has_arrows(text) { arrows::read(text) } else { table::read_unknown(text, wanted) }
}

/// These would pass for edge lists, and give another graph.
fn refuse_other_formats(text: &str) -> Result<(), ReadError> {
    const FORMATS: [(&str, &[&str]); 6] = [
        ("Matrix Market", &["%%matrixmarket"]),
        ("Pajek", &["*vertices", "*network", "*edges", "*arcs"]),
        ("DIMACS", &["p edge ", "p edges ", "p col ", "p sp ", "p max ", "p min ", "p tw "]),
        ("GDF", &["nodedef>"]),
        ("LEDA", &["leda.graph"]),
        ("UCINET DL", &["dl n=", "dl n =", "dl,n=", "dl, n="]),
    ];
    // DIMACS files may open with many lines of comments.
    const SEARCHED_LINES: usize = 1000;
    for (at, line) in lines(text).take(SEARCHED_LINES) {
        let line = excerpt(line).to_lowercase();
        if let Some((format, _)) = FORMATS.iter().find(|(_, marks)| marks.iter().any(|mark| line.starts_with(mark))) {
            let cause = format!("{format} files are not read; give an edge list, graph6, DOT, GraphML or GML");
            return Err(ReadError::at(text, at, cause));
        }
    }
    Ok(())
}
