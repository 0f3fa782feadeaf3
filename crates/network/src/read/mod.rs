//! Networks as users give them: shapes, edge lists and graph files. The format is told from the content.

mod arrows;
mod dot;
mod gml;
mod graphml;
mod listing;
mod nauty;
mod options;
mod reading;
mod shape;
mod stream;
mod table;
mod text;

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

pub use options::{Columns, GraphFormat, ReadOptions};
pub use reading::{ReadError, Reading, Way};
pub use stream::{Readings, read_all};

use crate::json::GraphObject;
use crate::{Family, Network};

/// The longest file, or the longest line of a graph6 stream.
pub const MAX_BYTES: usize = 32 << 20;
/// The deepest nesting of subgraphs, lists or elements in a file.
pub const MAX_NESTING: usize = 100;

/// The one network that `argument` names: a shape, a file, `-` for standard input, or an edge list.
///
/// `family` gives the direction of pairs that state none. Whether the network belongs to it is for
/// [`Family::contains`] to say.
pub fn load(argument: &str, family: Family) -> Result<Reading, ReadError> {
    load_all(argument, family)?.only()
}

/// Like [`load`], for a source that may hold many networks.
pub fn load_all(argument: &str, family: Family) -> Result<Readings, ReadError> {
    if argument == "-" {
        return read_all(BufReader::new(std::io::stdin()), "standard input", family);
    }
    if shape::is_shape(argument) || !Path::new(argument).exists() && !looks_like_a_file(argument) {
        return parse(argument, family).map(Readings::from);
    }
    let unreadable = |error: std::io::Error| {
        let hint = match error.kind() {
            std::io::ErrorKind::NotFound => format!("there is no such file; {FORMS}"),
            _ => format!("the file cannot be opened: {error}"),
        };
        ReadError::new(hint).of(argument)
    };
    read_all(BufReader::new(File::open(argument).map_err(unreadable)?), argument, family)
}

impl ReadOptions {
    /// Like [`load`].
    pub fn load(&self, argument: &str, family: Family) -> Result<Reading, ReadError> {
        self.load_all(argument, family)?.only()
    }

    /// Like [`load_all`].
    pub fn load_all(&self, argument: &str, family: Family) -> Result<Readings, ReadError> {
        if *self != Self::default() {
            return Err(ReadError::new("--graph-format and --columns are not read yet"));
        }
        load_all(argument, family)
    }
}

const FORMS: &str = "a graph is a file, `-`, an edge list such as '0>1,1>2,2>0' (in quotes), or a shape such as ring:5";

/// A missing file called `my-graph` or `my-graph.txt` must not be read as an edge.
fn looks_like_a_file(argument: &str) -> bool {
    let is_word = |part: &str| part.chars().count() > 2 && part.parse::<u64>().is_err();
    !argument.contains(['>', ',', ';', '{', '\n', ':', '→'])
        && (argument.contains(['/', '.']) || argument.split(['-', ' ']).any(is_word))
        && !nauty::is_graph(argument)
}

/// The network written in `text`: a shape, an edge list, or the contents of a file. Opens no file.
pub fn parse(text: &str, family: Family) -> Result<Reading, ReadError> {
    if shape::is_shape(text) {
        return shape::read(text.trim()).map(Reading::from).map_err(ReadError::new);
    }
    if text.trim().chars().all(|c| c.is_ascii_alphanumeric()) && !nauty::is_graph(text) {
        return Err(ReadError::new(format!("`{}` is not a graph; {FORMS}", text::excerpt(text))));
    }
    read(text.as_bytes(), "", family)
}

/// The one network in a file's contents. `name` is for messages, and its extension hints at the format.
pub fn read(bytes: &[u8], name: &str, family: Family) -> Result<Reading, ReadError> {
    read_all(std::io::Cursor::new(bytes.to_vec()), name, family)?.only()
}

type Source = Box<dyn BufRead + Send>;

/// The networks of a whole document, in any format but the graph6 family.
fn document(text: &str, family: Family) -> Result<Vec<Reading>, ReadError> {
    let listings = if text.trim_start().starts_with('{') {
        return Ok(vec![json(text)?.into()]);
    } else if text.trim_start().starts_with('<') {
        graphml::read(text)?
    } else if dot::is_dot(text) {
        dot::read(text)?
    } else if gml::is_gml(text) {
        gml::read(text)?
    } else if arrows::has_arrows(text) {
        vec![arrows::read(text)?]
    } else {
        vec![table::read(text)?]
    };
    listings.into_iter().map(|listing| listing.finish(family)).collect()
}

/// A `graph` object, alone or in a report.
fn json(text: &str) -> Result<Network, ReadError> {
    #[derive(serde::Deserialize)]
    struct Report {
        graph: Option<GraphObject>,
        first_violation: Option<Box<Report>>,
    }
    let report: Result<Report, _> = serde_json::from_str(text);
    let within = report.ok().and_then(|report| report.graph.or_else(|| report.first_violation?.graph));
    let object = within.map_or_else(|| serde_json::from_str(text), Ok);
    let object = object.map_err(|error| ReadError::new(format!("this is not a JSON graph object: {error}")))?;
    object.network().map_err(ReadError::new)
}
