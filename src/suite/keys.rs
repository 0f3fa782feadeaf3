//! TOML tables whose errors point at their line, and name the key that was probably meant.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::Range;

use stabcheck_lang::{Diagnostic, Source, Span};
use stabcheck_report::printable;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::error::did_you_mean;
use stabcheck_decide::{Error, Result};

/// A value, and the file that it stands in.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    source: &'a Source,
    value: &'a Spanned<DeValue<'a>>,
}

/// A table, with whatever it inherits.
#[derive(Clone)]
pub struct Keys<'a> {
    pub whole: Item<'a>,
    items: BTreeMap<&'a str, Item<'a>>,
}

pub fn parse(source: &Source) -> Result<Spanned<DeValue<'_>>> {
    let table = DeTable::parse(&source.text);
    let table = table.map_err(|error| {
        let span = error.span().unwrap_or_default();
        pasted_character(source, span.start).unwrap_or_else(|| error_at(source, span, error.message()))
    })?;
    Ok(Spanned::new(0..0, DeValue::Table(table.into_inner())))
}

/// Blames a character that came from a word processor or a web page, if the line at fault has one
/// outside its strings and its comment. The parser's own message would point at what looks right.
fn pasted_character(source: &Source, at: usize) -> Option<Error> {
    let start = source.text[..source.text.floor_char_boundary(at)].rfind('\n').map_or(0, |newline| newline + 1);
    let mut quote = None;
    for (offset, letter) in source.text[start..].lines().next()?.char_indices() {
        let (name, repair) = match letter {
            '"' | '\'' if quote.is_none_or(|open| open == letter) => {
                quote = quote.xor(Some(letter));
                continue;
            }
            _ if quote.is_some() => continue,
            '#' => return None,
            '\u{a0}' | '\u{202f}' => ("a no-break space", "type an ordinary space"),
            '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => ("an invisible character", "delete it"),
            '‘'..='‟' => ("a curly quote", "type a straight one"),
            '‐'..='―' | '−' => ("a typographic dash", "type a hyphen"),
            _ if letter.is_whitespace() && !letter.is_ascii() => ("an unusual space", "type an ordinary one"),
            _ => continue,
        };
        let message =
            format!("this is {name} (U+{:04X}), which TOML allows only in quotes; {repair}", u32::from(letter));
        return Some(error_at(source, start + offset..start + offset + letter.len_utf8(), message));
    }
    None
}

fn error_at(source: &Source, Range { start, end }: Range<usize>, message: impl Display) -> Error {
    let span = Span { source: 0, start: start as u32, end: end as u32 };
    Error::diagnostic(Diagnostic::error(span, printable(&message.to_string())), std::slice::from_ref(source))
}

impl<'a> Item<'a> {
    pub fn new(source: &'a Source, value: &'a Spanned<DeValue<'a>>) -> Self {
        Self { source, value }
    }

    pub fn error(self, message: impl Display) -> Error {
        error_at(self.source, self.value.span(), message)
    }

    pub fn text(self) -> Result<String> {
        self.value.get_ref().as_str().map(str::to_owned).ok_or_else(|| self.error("expected text in quotes"))
    }

    /// A number as it is written, or text.
    pub fn scalar(self) -> Result<String> {
        match self.value.get_ref() {
            DeValue::Integer(integer) if integer.radix() == 10 => Ok(integer.as_str().to_owned()),
            DeValue::Float(float) => Ok(float.as_str().to_owned()),
            DeValue::Boolean(boolean) => Ok(boolean.to_string()),
            _ => self.text().map_err(|_| self.error("expected a number, or text in quotes")),
        }
    }

    pub fn boolean(self) -> Result<bool> {
        self.value.get_ref().as_bool().ok_or_else(|| self.error("expected true or false"))
    }

    pub fn parse<T, E: Display>(self, parse: impl Fn(&str) -> Result<T, E>) -> Result<T> {
        parse(&self.scalar()?).map_err(|why| self.error(why))
    }

    pub fn one_of<T: Clone>(self, words: &[(&str, T)]) -> Result<T> {
        let given = self.text()?;
        let known = words.iter().map(|(word, _)| *word);
        words.iter().find(|(word, _)| *word == given).map(|(_, value)| value.clone()).ok_or_else(|| {
            let list = known.clone().collect::<Vec<_>>().join(", ");
            self.error(format!("`{given}` is not one of {list}{}", did_you_mean(&given, known)))
        })
    }

    pub fn is_list(self) -> bool {
        self.value.get_ref().is_array()
    }

    pub fn is_table(self) -> bool {
        self.value.get_ref().is_table()
    }

    /// Reads each item of a list, or a lone item as a list of one.
    pub fn each<T>(self, mut read: impl FnMut(Self) -> Result<T>) -> Result<Vec<T>> {
        match self.value.get_ref().as_array() {
            Some(items) if items.is_empty() => Err(self.error("the list is empty")),
            Some(items) => items.iter().map(|value| read(Self { value, ..self })).collect(),
            None => Ok(vec![read(self)?]),
        }
    }

    /// A table whose keys are the user's own.
    pub fn entries(self) -> Result<Vec<(&'a str, Self)>> {
        let entries = self.table()?.iter().map(|(key, value)| (key.get_ref().as_ref(), Self { value, ..self }));
        Ok(entries.collect())
    }

    pub fn keys(self, known: &[&[&str]]) -> Result<Keys<'a>> {
        let known = known.concat();
        if let Some(key) = self.table()?.keys().find(|key| !known.contains(&key.get_ref().as_ref())) {
            let mut hint = did_you_mean(key.get_ref(), known.iter().copied());
            if hint.is_empty() {
                hint = format!("; the keys here are {}", known.join(", "));
            }
            return Err(error_at(self.source, key.span(), format!("unknown key `{}`{hint}", key.get_ref())));
        }
        Ok(Keys { whole: self, items: self.entries()?.into_iter().collect() })
    }

    fn table(self) -> Result<&'a DeTable<'a>> {
        self.value.get_ref().as_table().ok_or_else(|| self.error("expected a table, such as { key = value }"))
    }
}

impl<'a> Keys<'a> {
    pub fn get(&self, key: &str) -> Option<Item<'a>> {
        self.items.get(key).copied()
    }

    pub fn require(&self, key: &str) -> Result<Item<'a>> {
        self.get(key).ok_or_else(|| self.whole.error(format!("this needs the key `{key}`")))
    }

    pub fn read<T>(&self, key: &str, read: impl FnOnce(Item<'a>) -> Result<T>) -> Result<Option<T>> {
        self.get(key).map(read).transpose()
    }

    pub fn list<T>(&self, key: &str, read: impl FnMut(Item<'a>) -> Result<T>) -> Result<Vec<T>> {
        Ok(self.read(key, |item| item.each(read))?.unwrap_or_default())
    }

    /// The one key of these that is present, if any is.
    pub fn at_most_one(&self, keys: &[&'static str]) -> Result<Option<(&'static str, Item<'a>)>> {
        let mut present = keys.iter().filter_map(|&key| Some((key, self.get(key)?)));
        match (present.next(), present.next()) {
            (Some((first, _)), Some((second, item))) => Err(item.error(format!("`{second}` cannot go with `{first}`"))),
            (first, _) => Ok(first),
        }
    }

    pub fn forbid(&self, keys: &[&str], why: &str) -> Result<()> {
        let present = keys.iter().find_map(|key| Some((key, self.get(key)?)));
        present.map_or(Ok(()), |(key, item)| Err(item.error(format!("`{key}` {why}"))))
    }

    pub fn has_any(&self, keys: &[&str]) -> bool {
        keys.iter().any(|key| self.items.contains_key(key))
    }

    /// Takes these keys from another table, where this one lacks them.
    pub fn inherit(&mut self, parent: &Self, keys: &[&str]) {
        for (key, item) in parent.items.iter().filter(|(key, _)| keys.contains(key)) {
            self.items.entry(key).or_insert(*item);
        }
    }
}
