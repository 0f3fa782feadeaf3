//! Each way to render a report.

use crate::page::{Page, Reader, Table};
use crate::story::Story;
use crate::{Report, Style, dot, html, itf, json, junit, tabular, text};

impl Report {
    /// For a terminal. The last line is the verdict.
    pub fn text(&self, style: Style) -> String {
        text::page(&Page::of(self), style)
    }

    pub fn json(&self) -> String {
        json::pretty(json::document(self))
    }

    /// The same as [`Self::json`], without ever holding the whole text.
    pub fn write_json(&self, out: &mut dyn std::io::Write) -> std::io::Result<()> {
        json::Json::from(json::document(self)).write(out)
    }

    /// One page that needs no other file and no network.
    pub fn html(&self) -> String {
        html::page(&Page::of(self))
    }

    pub fn junit(&self) -> String {
        junit::document(self)
    }

    /// The main table.
    pub fn csv(&self) -> String {
        tabular::csv(&Table::of(self, Reader::Program))
    }

    /// The main table.
    pub fn latex(&self) -> String {
        tabular::latex(&Table::of(self, Reader::Person))
    }

    /// The first trace in the report, if it has one.
    pub fn itf(&self) -> Option<String> {
        Story::first_of(self).map(|story| json::pretty(itf::document(&story)))
    }

    /// The first trace in the report, if it has one.
    pub fn dot(&self) -> Option<String> {
        Story::first_of(self).map(|story| dot::trace(&story))
    }
}
