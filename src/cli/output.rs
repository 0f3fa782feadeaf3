//! Writing a report in each format that was asked for.

use std::path::Path;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use stabcheck_report::{Render, Style};
use stabcheck_results::Report;

use super::exit::Exit;
use super::flags::OutputArgs;
use super::terminal::{self, print, print_with, say, warning};
use crate::error::{Error, Result};
use crate::resources::{Resources, spawn};

/// Rendering may go on for this long after the deadline.
const GRACE: Duration = Duration::from_secs(1);

type Format = fn(&Report, Style) -> Option<String>;

pub fn write_file(path: &Path, text: &str) -> Result<()> {
    std::fs::write(path, text).map_err(|cause| Error::file("write", path, cause))
}

/// Renders a report within the command's time.
struct Renderer {
    report: Arc<Report>,
    style: Style,
    deadline: Option<Instant>,
}

impl Renderer {
    /// Showing a trace runs the interpreter on its steps. If that takes too long, the traces are left out.
    fn render(&mut self, render: Format) -> Option<String> {
        let style = self.style;
        if let Some(deadline) = self.deadline {
            let report = self.report.clone();
            let (sender, receiver) = mpsc::channel();
            if spawn(move || drop(sender.send(render(&report, style)))).is_ok() {
                if let Ok(text) = receiver.recv_timeout(deadline.saturating_duration_since(Instant::now()) + GRACE) {
                    return text;
                }
                Arc::make_mut(&mut self.report).keep_traces(&mut 0, "the time ran out");
            }
        }
        render(&self.report, style)
    }
}

impl OutputArgs {
    /// Finds before the work, which may be long, what would keep its results from being written.
    pub fn prepare(&self, inputs: &[&Path]) -> Result<()> {
        let (piped, files): (Vec<_>, Vec<_>) = self.targets().map(|(path, _)| path).partition(|path| *path == "-");
        if piped.len() + usize::from(self.json) > 1 {
            return Err(Error::input("only one format can go to standard output; give the others a file"));
        }
        files.iter().enumerate().try_for_each(|(at, path)| require_writable(path, &[inputs, &files[..at]].concat()))
    }

    pub fn write(&self, report: Report, resources: &Resources) -> Result<Exit> {
        let exit = report.status().into();
        let style = Style { full: self.full_trace, ..terminal::style() };
        let mut renderer = Renderer { report: Arc::new(report), style, deadline: resources.budget.deadline };
        let printed = if self.json {
            print_with(|out| renderer.report.write_json(out))
        } else if self.targets().all(|(path, _)| path != "-") {
            print(&renderer.render(|report, style| Some(report.text(style))).unwrap_or_default())
        } else {
            // A table has no place for them.
            renderer.report.caveats().iter().for_each(|caveat| say(&warning(&caveat.to_string())));
            Ok(())
        };
        let write = |(path, render): (&Path, Format)| match renderer.render(render) {
            Some(text) if path == "-" => print(&text),
            Some(text) => write_file(path, &text),
            None => {
                say(&warning(&format!("there is no trace to write to {}", path.display())));
                Ok(())
            }
        };
        // One that fails does not cost the others.
        self.targets().map(write).fold(printed, Result::and).map(|()| exit)
    }

    fn targets(&self) -> impl Iterator<Item = (&Path, Format)> {
        let all: [(_, Format); 6] = [
            (&self.html, |report, _| Some(report.html())),
            (&self.junit, |report, _| Some(report.junit())),
            (&self.csv, |report, _| Some(report.csv())),
            (&self.latex, |report, _| Some(report.latex())),
            (&self.itf, |report, _| report.itf()),
            (&self.dot, |report, _| report.dot()),
        ];
        all.into_iter().filter_map(|(path, render)| Some((path.as_deref()?, render)))
    }
}

/// Refuses a path in no folder, and one that the command also reads or writes as something else.
pub fn require_writable(path: &Path, others: &[&Path]) -> Result<()> {
    let resolved = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    let cause = if path.is_dir() {
        "it is a folder"
    } else if !resolved(path).is_some_and(|path| path.parent().is_some_and(Path::is_dir)) {
        "its folder does not exist"
    } else if others.iter().any(|other| resolved(other) == resolved(path)) {
        "the command uses that file for something else"
    } else {
        return Ok(());
    };
    Err(Error::file("write", path, cause))
}
