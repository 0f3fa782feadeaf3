//! Writing a report in each format that was asked for.

use std::path::Path;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use stabcheck_report::{NoFigure, Options, Steps, Style, View};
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
type Render = fn(View, Style) -> Rendered;

pub fn write_file(path: &Path, text: &str) -> Result<()> {
    std::fs::write(path, text).map_err(|cause| Error::file("write", path, cause))
}

/// Renders a report within the command's time.
struct Renderer {
    report: Arc<Report>,
    style: Style,
    options: Options,
    deadline: Option<Instant>,
}

impl Renderer {
    /// Showing a trace runs the interpreter on its steps. If that takes too long, the traces are left out.
    fn render(&mut self, render: Render) -> Rendered {
        let style = self.style;
        if let Some(deadline) = self.deadline {
            let report = self.report.clone();
            let options = self.options.clone();
            let (sender, receiver) = mpsc::channel();
            if spawn(move || drop(sender.send(render(View::new(&report, &options), style)))).is_ok() {
                if let Ok(text) = receiver.recv_timeout(deadline.saturating_duration_since(Instant::now()) + GRACE) {
                    return text;
                }
                Arc::make_mut(&mut self.report).keep_traces(&mut 0, "the time ran out");
            }
        }
        render(View::new(&self.report, &self.options), style)
    }
}

impl OutputArgs {
    /// Finds before the work, which may be long, what would keep its results from being written.
    pub fn prepare(&self, inputs: &[&Path]) -> Result<()> {
        self.options()?;
        let (piped, files): (Vec<_>, Vec<_>) = self.targets().map(|(path, _)| path).partition(|path| *path == "-");
        if piped.len() + usize::from(self.json) > 1 {
            return Err(Error::input("only one format can go to standard output; give the others a file"));
        }
        files.iter().enumerate().try_for_each(|(at, path)| require_writable(path, &[inputs, &files[..at]].concat()))
    }

    pub fn write(&self, report: Report, resources: &Resources) -> Result<Exit> {
        let exit = Exit::from(report.status());
        let mut renderer = Renderer {
            report: Arc::new(report),
            style: terminal::style(),
            options: self.options()?,
            deadline: resources.budget.deadline,
        };
        let mut written = Ok(());
        if self.json {
            written = print_with(|out| View::new(&renderer.report, &renderer.options).write_json(out));
        } else if self.targets().all(|(path, _)| path != "-") {
            let text = renderer.render(|view, style| Ok(Some(view.text(style))));
            written = print(&text.ok().flatten().unwrap_or_default());
        }
        for (path, format) in self.targets() {
            let result = match renderer.render(format) {
                Ok(Some(text)) if path == "-" => print(&text),
                Ok(Some(text)) => write_file(path, &text),
                Ok(None) => {
                    say(&warning(&format!("there is no trace to write to {}", path.display())));
                    Ok(())
                }
                Err(why) => without_figure(path, &why, exit),
            };
            // One that fails does not cost the others.
            written = written.and(result);
        }
        written.map(|()| exit)
    }

    pub fn options(&self) -> Result<Options> {
        let named = |marks: &Vec<String>| if marks == &["none"] { Vec::new() } else { marks.clone() };
        Ok(Options {
            verbose: self.verbose,
            full_trace: self.full_trace,
            show: self.show.clone(),
            marks: self.marks.as_ref().map(named),
            steps: self.chosen_steps()?,
        })
    }

    fn chosen_steps(&self) -> Result<Steps> {
        let Some(list) = &self.steps else { return Ok(Steps::default()) };
        if self.tikz.is_none() && self.svg.is_none() {
            return Err(Error::input("--steps chooses the steps of a figure, so it needs --tikz or --svg"));
        }
        list.parse().map_err(|why| Error::input(format!("--steps: {why}")))
    }

    fn targets(&self) -> impl Iterator<Item = (&Path, Render)> {
        let all: [(_, Render); 8] = [
            (&self.html, |view, _| Ok(Some(view.html()))),
            (&self.junit, |view, _| Ok(Some(view.junit()))),
            (&self.csv, |view, _| Ok(Some(view.csv()))),
            (&self.latex, |view, _| Ok(Some(view.latex()))),
            (&self.itf, |view, _| Ok(view.itf())),
            (&self.dot, |view, _| Ok(view.dot())),
            (&self.tikz, |view, _| view.tikz()),
            (&self.svg, |view, _| view.svg()),
        ];
        all.into_iter().filter_map(|(path, render)| Some((path.as_deref()?, render)))
    }
}

/// A violation keeps its exit code, even if it cannot be drawn.
fn without_figure(path: &Path, why: &NoFigure, exit: Exit) -> Result<()> {
    let message = format!("there is no figure for {}: {why}", path.display());
    if exit != Exit::Violated {
        return Err(Error::input(message));
    }
    say(&warning(&message));
    Ok(())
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
