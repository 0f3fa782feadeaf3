//! Each way to render a report.

use std::io;

use stabcheck_results::Report;

use crate::figure::{NoFigure, Svg, Tikz, figure};
use crate::page::{Audience, Page, Table};
use crate::story::Story;
use crate::{Options, Style, dot, html, itf, json, junit, tabular, text};

/// A report as the user wants to see it.
#[derive(Clone, Copy)]
pub struct View<'a> {
    report: &'a Report,
    options: &'a Options,
}

impl<'a> View<'a> {
    pub fn new(report: &'a Report, options: &'a Options) -> Self {
        Self { report, options }
    }

    /// With the default options.
    pub fn of(report: &'a Report) -> Self {
        Self::new(report, Options::DEFAULT)
    }

    /// For a terminal. The last line is the conclusion.
    pub fn text(self, style: Style) -> String {
        text::page(&Page::of(self.report, self.options), style)
    }

    pub fn json(self) -> String {
        json::pretty(&json::AnyReport::of(self.report))
    }

    /// The same as [`Self::json`], without ever holding the whole text.
    pub fn write_json(self, out: &mut dyn io::Write) -> io::Result<()> {
        json::write_pretty(&json::AnyReport::of(self.report), out)
    }

    /// One page that needs no other file and no network.
    pub fn html(self) -> String {
        html::page(&Page::of(self.report, self.options))
    }

    pub fn junit(self) -> String {
        junit::document(self.report, self.options)
    }

    /// The main table.
    pub fn csv(self) -> String {
        tabular::csv(&Table::of(self.report, Audience::Program))
    }

    /// The main table.
    pub fn latex(self) -> String {
        tabular::latex(self.report)
    }

    /// The first trace in the report, if it has one.
    pub fn itf(self) -> Option<String> {
        self.first_story().map(|story| json::pretty(&itf::document(&story)))
    }

    /// The first trace in the report, if it has one.
    pub fn dot(self) -> Option<String> {
        self.first_story().map(|story| dot::trace(&story))
    }

    /// Some steps of the first trace in the report, if it has one, as a row of networks.
    pub fn tikz(self) -> Result<Option<String>, NoFigure> {
        self.first_story().map(|story| figure(&story, &self.options.steps, &Tikz)).transpose()
    }

    /// The same figure as [`Self::tikz`].
    pub fn svg(self) -> Result<Option<String>, NoFigure> {
        self.first_story().map(|story| figure(&story, &self.options.steps, &Svg)).transpose()
    }

    fn first_story(self) -> Option<Story<'a>> {
        Story::first_of(self.report, self.options)
    }
}
