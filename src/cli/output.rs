//! Writing a report in each format that was asked for.

use std::path::Path;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use stabcheck_report::{NoFigure, Render, Steps, Style};
use stabcheck_results::Report;

use super::exit::Exit;
use super::flags::OutputArgs;
use super::terminal::{self, print, print_with, say, warning};
use stabcheck_decide::resources::{Resources, spawn};
use stabcheck_decide::{Error, Result};

/// Rendering may go on for this long after the deadline.
const GRACE: Duration = Duration::from_secs(1);

/// A format that shows a trace has nothing where the report has none.
type Rendered = std::result::Result<Option<String>, NoFigure>;
type Format = fn(&Report, Style, &Steps) -> Rendered;

pub fn write_file(path: &Path, text: &str) -> Result<()> {
    std::fs::write(path, text).map_err(|cause| Error::file("write", path, cause))
}

/// Renders a report within the command's time.
struct Renderer {
    report: Arc<Report>,
    style: Style,
    steps: Steps,
    deadline: Option<Instant>,
}

impl Renderer {
    /// Showing a trace runs the interpreter on its steps. If that takes too long, the traces are left out.
    fn render(&mut self, render: Format) -> Rendered {
        let style = self.style;
        if let Some(deadline) = self.deadline {
            let (report, steps) = (self.report.clone(), self.steps.clone());
            let (sender, receiver) = mpsc::channel();
            if spawn(move || drop(sender.send(render(&report, style, &steps)))).is_ok() {
                if let Ok(text) = receiver.recv_timeout(deadline.saturating_duration_since(Instant::now()) + GRACE) {
                    return text;
                }
                Arc::make_mut(&mut self.report).keep_traces(&mut 0, "the time ran out");
            }
        }
        render(&self.report, style, &self.steps)
    }
}

impl OutputArgs {
    /// Finds before the work, which may be long, what would keep its results from being written.
    pub fn prepare(&self, inputs: &[&Path]) -> Result<()> {
        self.chosen_steps()?;
        let (piped, files): (Vec<_>, Vec<_>) = self.targets().map(|(path, _)| path).partition(|path| *path == "-");
        if piped.len() + usize::from(self.json) > 1 {
            return Err(Error::input("only one format can go to standard output; give the others a file"));
        }
        files.iter().enumerate().try_for_each(|(at, path)| require_writable(path, &[inputs, &files[..at]].concat()))
    }

    pub fn write(&self, report: Report, resources: &Resources) -> Result<Exit> {
        let exit = report.status().into();
        let style = Style { full: self.full_trace, ..terminal::style() };
        let (steps, deadline) = (self.chosen_steps()?, resources.budget.deadline);
        let mut renderer = Renderer { report: Arc::new(report), style, steps, deadline };
        let printed = if self.json {
            print_with(|out| renderer.report.write_json(out))
        } else if self.targets().all(|(path, _)| path != "-") {
            print(&renderer.render(|report, style, _| Ok(Some(report.text(style)))).ok().flatten().unwrap_or_default())
        } else {
            // A table has no place for them.
            renderer.report.caveats().iter().for_each(|caveat| say(&warning(&caveat.to_string())));
            Ok(())
        };
        let write = |(path, render): (&Path, Format)| match renderer.render(render) {
            Ok(Some(text)) if path == "-" => print(&text),
            Ok(Some(text)) => write_file(path, &text),
            Err(why) => Err(Error::input(format!("there is no figure for {}: {why}", path.display()))),
            Ok(None) => {
                say(&warning(&format!("there is no trace to write to {}", path.display())));
                Ok(())
            }
        };
        // One that fails does not cost the others.
        self.targets().map(write).fold(printed, Result::and).map(|()| exit)
    }

    fn chosen_steps(&self) -> Result<Steps> {
        let Some(list) = &self.steps else { return Ok(Steps::default()) };
        if self.tikz.is_none() && self.svg.is_none() {
            return Err(Error::input("--steps chooses the steps of a figure, so it needs --tikz or --svg"));
        }
        list.parse().map_err(|why| Error::input(format!("--steps: {why}")))
    }

    fn targets(&self) -> impl Iterator<Item = (&Path, Format)> {
        let all: [(_, Format); 8] = [
            (&self.html, |report, _, _| Ok(Some(report.html()))),
            (&self.junit, |report, _, _| Ok(Some(report.junit()))),
            (&self.csv, |report, _, _| Ok(Some(report.csv()))),
            (&self.latex, |report, _, _| Ok(Some(report.latex()))),
            (&self.itf, |report, _, _| Ok(report.itf())),
            (&self.dot, |report, _, _| Ok(report.dot())),
            (&self.tikz, |report, _, steps| report.tikz(steps)),
            (&self.svg, |report, _, steps| report.svg(steps)),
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
