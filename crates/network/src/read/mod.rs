//! Networks as users give them: shapes, edge lists and graph files.
//!
//! A source's format follows from a flag, from its extension or from its syntax, and never from whether a reading
//! gives a likely graph. `stream` takes the graph6 family (`nauty`) a line at a time, and hands any other file to
//! `document`, which picks its reader: `dot`, `gml`, `graphml`, `json`, `tgf`, `arrows` or `table`. Each of those
//! fills a `listing`, where the rules that all formats share turn it into a `reading`.

mod arrows;
mod attributes;
mod document;
mod dot;
mod error;
mod given;
mod gml;
mod graphml;
mod json;
mod limits;
mod listing;
mod nauty;
mod options;
mod reading;
mod shape;
mod stream;
mod table;
mod text;
mod tgf;
mod way;

use std::fs::File;
use std::io::{BufRead, BufReader, Cursor};
use std::path::Path;

pub use error::ReadError;
pub(crate) use given::arcs;
pub use given::listed_values;
pub use limits::{MAX_BYTES, MAX_NESTING};
pub use options::{Columns, GraphFormat, ReadOptions};
pub use reading::Reading;
pub use stream::Readings;
pub use way::Way;

use crate::Family;

impl ReadOptions {
    /// The one network that `argument` names: a shape, a file, `-` for standard input, or an edge list.
    ///
    /// `family` gives the direction of pairs that state none. Whether the network belongs to it is for
    /// [`Family::contains`] to say.
    pub fn load(&self, argument: &str, family: Family) -> Result<Reading, ReadError> {
        self.load_all(argument, family)?.only()
    }

    /// Like [`Self::load`], for a source that may hold many networks.
    pub fn load_all(&self, argument: &str, family: Family) -> Result<Readings, ReadError> {
        if argument == "-" {
            return stream::readings(Box::new(BufReader::new(std::io::stdin())), "standard input", family, self);
        }
        if shape::is_shape(argument) || !Path::new(argument).exists() && !looks_like_a_file(argument) {
            return self.parse(argument, family).map(Readings::from);
        }
        let unreadable = |error: std::io::Error| {
            let hint = match error.kind() {
                std::io::ErrorKind::NotFound => format!("there is no such file; {FORMS}"),
                _ => format!("the file cannot be opened: {error}"),
            };
            ReadError::new(hint).of(argument)
        };
        stream::readings(Box::new(BufReader::new(File::open(argument).map_err(unreadable)?)), argument, family, self)
    }

    /// The one network in a file's contents. `name` is for messages, and its extension may tell the format.
    pub fn read(&self, bytes: &[u8], name: &str, family: Family) -> Result<Reading, ReadError> {
        stream::readings(Box::new(Cursor::new(bytes.to_vec())), name, family, self)?.only()
    }

    fn parse(&self, text: &str, family: Family) -> Result<Reading, ReadError> {
        if shape::is_shape(text) {
            if self.format.is_some() || self.columns.is_some() {
                let cause =
                    format!("--graph-format and --columns are for files, and `{}` is a shape", text::excerpt(text));
                return Err(ReadError::new(cause));
            }
            return shape::read(text.trim()).map(Reading::from).map_err(ReadError::new);
        }
        if text.trim().chars().all(|c| c.is_ascii_alphanumeric()) && !nauty::is_graph(text) {
            return Err(ReadError::new(format!("`{}` is not a graph; {FORMS}", text::excerpt(text))));
        }
        self.read(text.as_bytes(), "", family)
    }
}

/// The network written in `text`: a shape, an edge list, or the contents of a file. Opens no file.
pub fn parse(text: &str, family: Family) -> Result<Reading, ReadError> {
    ReadOptions::default().parse(text, family)
}

/// [`ReadOptions::read`] with no option given.
pub fn read(bytes: &[u8], name: &str, family: Family) -> Result<Reading, ReadError> {
    ReadOptions::default().read(bytes, name, family)
}

/// The networks in `reader`. graph6, sparse6 and digraph6 are streamed, so they may be of any length.
pub fn read_all(reader: impl BufRead + Send + 'static, name: &str, family: Family) -> Result<Readings, ReadError> {
    stream::readings(Box::new(reader), name, family, &ReadOptions::default())
}

const FORMS: &str = "a graph is a file, `-`, an edge list such as '0>1,1>2,2>0' (in quotes), or a shape such as ring:5";

/// A missing file called `my-graph` or `my-graph.txt` must not be read as an edge.
fn looks_like_a_file(argument: &str) -> bool {
    let is_word = |part: &str| part.chars().count() > 2 && part.parse::<u64>().is_err();
    !argument.contains(['>', ',', ';', '{', '\n', ':', '→'])
        && (argument.contains(['/', '.']) || argument.split(['-', ' ']).any(is_word))
        && !nauty::is_graph(argument)
}
