//! Indented JSON in which a configuration or a step is one line, and a long list takes no memory.

use std::io;

use serde::ser::Error;
use serde::{Deserialize, Serialize, Serializer};

pub(crate) fn write_pretty(value: &impl Serialize, out: &mut dyn io::Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, value)?;
    writeln!(out)
}

pub(crate) fn pretty(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("every key is a string") + "\n"
}

/// A value that is written without line breaks.
#[derive(Default, Deserialize)]
#[serde(transparent)]
pub(crate) struct OneLine<T>(pub T);

impl<T: Serialize> Serialize for OneLine<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serde_json::value::to_raw_value(&self.0).map_err(S::Error::custom)?.serialize(serializer)
    }
}

/// A list whose items are made one at a time, as they are written.
pub(crate) struct Lazy<'a, T> {
    length: usize,
    item: Box<dyn Fn(usize) -> T + 'a>,
}

impl<'a, T> Lazy<'a, T> {
    pub fn new(length: usize, item: impl Fn(usize) -> T + 'a) -> Self {
        Self { length, item: Box::new(item) }
    }

    pub fn map<S>(items: &'a [S], convert: impl Fn(&'a S) -> T + 'a) -> Self {
        Self::new(items.len(), move |position| convert(&items[position]))
    }

    pub fn is_empty(&self) -> bool {
        self.length == 0
    }
}

impl<T: Serialize> Serialize for Lazy<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq((0..self.length).map(&self.item))
    }
}

/// For `skip_serializing_if`, on a count that is left out when it is 0 or a flag that is left out when it is off.
pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
