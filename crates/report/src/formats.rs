//! The way to render a report that [`View`] replaces.

use std::io;

use stabcheck_results::Report;

use crate::{NoFigure, Options, Steps, Style, View};

pub trait Render {
    fn report(&self) -> &Report;

    fn text(&self, style: Style) -> String {
        View::new(self.report(), &Options { full_trace: style.full, ..Options::default() }).text(style)
    }
    fn json(&self) -> String {
        View::of(self.report()).json()
    }
    fn write_json(&self, out: &mut dyn io::Write) -> io::Result<()> {
        View::of(self.report()).write_json(out)
    }
    fn html(&self) -> String {
        View::of(self.report()).html()
    }
    fn junit(&self) -> String {
        View::of(self.report()).junit()
    }
    fn csv(&self) -> String {
        View::of(self.report()).csv()
    }
    fn latex(&self) -> String {
        View::of(self.report()).latex()
    }
    fn itf(&self) -> Option<String> {
        View::of(self.report()).itf()
    }
    fn dot(&self) -> Option<String> {
        View::of(self.report()).dot()
    }
    fn tikz(&self, steps: &Steps) -> Result<Option<String>, NoFigure> {
        View::new(self.report(), &Options { steps: steps.clone(), ..Options::default() }).tikz()
    }
    fn svg(&self, steps: &Steps) -> Result<Option<String>, NoFigure> {
        View::new(self.report(), &Options { steps: steps.clone(), ..Options::default() }).svg()
    }
}

impl Render for Report {
    fn report(&self) -> &Report {
        self
    }
}
