//! The texts that are open in the editor, which come before the saved files.

use std::collections::BTreeMap;
use std::ops::Range;

use lsp_types::{Location, Uri};
use stabcheck_lang::{Loader, Source, relative_name};

use crate::positions;

pub struct Documents<'a> {
    open: BTreeMap<Uri, Source>,
    saved: &'a dyn Loader,
}

impl<'a> Documents<'a> {
    pub fn new(saved: &'a dyn Loader) -> Self {
        Self { open: BTreeMap::new(), saved }
    }

    /// Line ends become those of the compiler, which changes no line and no column.
    pub fn set(&mut self, uri: Uri, text: &str) {
        let source = Source::new(positions::file_name(&uri), text.replace("\r\n", "\n").replace('\r', "\n"));
        self.open.insert(uri, source);
    }

    pub fn close(&mut self, uri: &Uri) {
        self.open.remove(uri);
    }

    pub fn get(&self, uri: &Uri) -> Option<&Source> {
        self.open.get(uri)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Uri, &Source)> {
        self.open.iter()
    }

    fn named(&self, name: &str) -> Option<(&Uri, &Source)> {
        self.iter().find(|(_, source)| source.name == name)
    }

    /// `None` if the editor could not open the source.
    pub fn location(&self, source: &Source, bytes: Range<usize>) -> Option<Location> {
        let uri = self.named(&source.name).map(|(uri, _)| uri.clone()).or_else(|| positions::address(&source.name))?;
        Some(Location::new(uri, positions::range(&source.text, bytes)))
    }
}

impl Loader for Documents<'_> {
    fn load(&self, from: &str, path: &str) -> Result<Source, String> {
        match self.named(&relative_name(from, path)) {
            Some((_, source)) => Ok(source.clone()),
            None => self.saved.load(from, path),
        }
    }
}
