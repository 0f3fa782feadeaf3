//! Each way to render a report.

use std::io;

use stabcheck_results::Report;

use crate::figure::{NoFigure, Steps, Svg, Tikz, figure};
use crate::page::{Page, Reader, Table};
use crate::story::Story;
use crate::{Style, dot, html, itf, json, junit, tabular, text};

/// The formats of a [`Report`]. Each is a function of the report alone.
pub trait Render {
    /// For a terminal. The last line is the conclusion.
    fn text(&self, style: Style) -> String;
    fn json(&self) -> String;
    /// The same as [`Self::json`], without ever holding the whole text.
    fn write_json(&self, out: &mut dyn io::Write) -> io::Result<()>;
    /// One page that needs no other file and no network.
    fn html(&self) -> String;
    fn junit(&self) -> String;
    /// The main table.
    fn csv(&self) -> String;
    /// The main table.
    fn latex(&self) -> String;
    /// The first trace in the report, if it has one.
    fn itf(&self) -> Option<String>;
    /// The first trace in the report, if it has one.
    fn dot(&self) -> Option<String>;
    /// Some steps of the first trace in the report, if it has one, as a row of networks.
    fn tikz(&self, steps: &Steps) -> Result<Option<String>, NoFigure>;
    /// The same figure as [`Self::tikz`].
    fn svg(&self, steps: &Steps) -> Result<Option<String>, NoFigure>;
}

impl Render for Report {
    fn text(&self, style: Style) -> String {
        text::page(&Page::of(self), style)
    }

    fn json(&self) -> String {
        json::pretty(&json::AnyReport::of(self))
    }

    fn write_json(&self, out: &mut dyn io::Write) -> io::Result<()> {
        json::write_pretty(&json::AnyReport::of(self), out)
    }

    fn html(&self) -> String {
        html::page(&Page::of(self))
    }

    fn junit(&self) -> String {
        junit::document(self)
    }

    fn csv(&self) -> String {
        tabular::csv(&Table::of(self, Reader::Program))
    }

    fn latex(&self) -> String {
        if let Report::MeasureSweep(found) = self {
            return tabular::times_latex(found);
        }
        tabular::latex(&Table::of(self, Reader::Person))
    }

    fn itf(&self) -> Option<String> {
        Story::first_of(self).map(|story| json::pretty(&itf::document(&story)))
    }

    fn dot(&self) -> Option<String> {
        Story::first_of(self).map(|story| dot::trace(&story))
    }

    fn tikz(&self, steps: &Steps) -> Result<Option<String>, NoFigure> {
        Story::first_of(self).map(|story| figure(&story, steps, &Tikz)).transpose()
    }

    fn svg(&self, steps: &Steps) -> Result<Option<String>, NoFigure> {
        Story::first_of(self).map(|story| figure(&story, steps, &Svg)).transpose()
    }
}
