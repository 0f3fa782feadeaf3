//! The loop that reads a command and carries it out.

use std::path::{Path, PathBuf};

use stabcheck_decide::failure::explain;
use stabcheck_decide::{Error, Result, start};
use stabcheck_lang::{Configuration, Corruption};
use stabcheck_report::{Commentary, Options, Style, View, printable};
use stabcheck_results::{Exploration, Report};
use stabcheck_semantics::Interpreter;
use stabcheck_semantics::notation::Notation;
use stabcheck_semantics::steps::PossibleMoves;
use stabcheck_verdict::{Run, Step};

use super::command::{self, Request};
use super::console::{Console, Input};
use super::moves::{Chooser, Dice};
use super::opening::Opening;
use super::print;
use crate::cli::output::{require_writable, write_file};
use crate::cli::terminal;

/// `run` stops after this many steps, unless it is given a number.
const USUAL_STEPS: usize = 100;
/// What a step holds beside its values, with a few moves.
const BYTES_OF_STEP: usize = 400;

pub struct Prompt<'a> {
    opening: &'a Opening,
    interpreter: &'a Interpreter<'a>,
    options: &'a Options,
    commentary: Commentary<'a>,
    console: Console,
    dice: Dice,
    /// It goes on past the position with the steps that `next` would take.
    run: Run,
    position: usize,
}

impl<'a> Prompt<'a> {
    pub fn new(
        opening: &'a Opening,
        interpreter: &'a Interpreter<'a>,
        options: &'a Options,
        console: Console,
        seed: u64,
    ) -> Self {
        Self {
            opening,
            interpreter,
            options,
            commentary: Commentary::new(interpreter, opening.question.setting.scheduler(), options, terminal::style()),
            console,
            dice: Dice::new(seed),
            run: opening.run.clone(),
            position: opening.position,
        }
    }

    /// A mistake costs a person nothing, but ends a script.
    pub fn serve(mut self) -> Result<()> {
        let setting = &self.opening.question.setting;
        let nodes = self.opening.instance.network.nodes();
        let title = format!("{} on {nodes} nodes, under the {} scheduler.", setting.model, setting.scheduler());
        terminal::print(&printable(&format!("{title} `help` lists the commands.")))?;
        self.show()?;
        loop {
            let line = match self.console.command()? {
                Input::Line(line) if !line.is_empty() => line,
                Input::Line(_) | Input::Cancelled => continue,
                Input::End => return Ok(()),
            };
            let done = match Request::parse(&line) {
                Ok(Request::Quit) => return Ok(()),
                parsed => parsed.and_then(|command| self.carry_out(command)),
            };
            match (done, self.console.line_of_script()) {
                (Ok(()), _) => {}
                (Err(error), Some(number)) => return Err(error.note(format!("The script stops at line {number}."))),
                (Err(error), None) => terminal::say(&crate::error::text(&error, terminal::style())),
            }
        }
    }

    fn carry_out(&mut self, command: Request) -> Result<()> {
        match command {
            Request::Move(names) => self.move_nodes(&names),
            Request::Run(steps) => self.run_at_random(steps),
            Request::Set(assignment) => self.set(assignment),
            Request::Back(steps) => self.back(steps),
            Request::Next(steps) => self.next(steps),
            Request::Show => self.show(),
            Request::Print(expression) => self.print(expression),
            Request::Why(node) => self.why(node),
            Request::Trace => terminal::print(&View::new(&self.report(), self.options).text(terminal::style())),
            Request::Save(file) => self.save(Path::new(file)),
            Request::Help => terminal::print(&command::help()),
            Request::Quit => Ok(()),
        }
    }

    fn now(&self) -> &Configuration {
        self.run.after(self.position)
    }

    fn node(&self, name: &str) -> Result<usize> {
        Notation::new(&self.opening.instance)
            .node(name)
            .ok_or_else(|| Error::input(format!("there is no node `{name}`")))
    }

    fn chooser<'c>(&self, before: &'c Configuration) -> Result<Chooser<'c>>
    where
        'a: 'c,
    {
        let Opening { question, instance, .. } = self.opening;
        let context = self.interpreter.context();
        let possible = PossibleMoves::of(context, before);
        let possible = possible.map_err(|error| explain(question, error.into(), instance, context.budget))?;
        Ok(Chooser { instance, scheduler: question.setting.scheduler(), before, possible })
    }

    /// A new step takes the place of all that were undone.
    fn take(&mut self, step: Step) -> Result<()> {
        let bytes = (self.position + 1) * (size_of_val(step.configuration.as_slice()) + BYTES_OF_STEP);
        self.interpreter.context().budget.afford(bytes as u128).map_err(Error::undecided)?;
        self.run.steps.truncate(self.position);
        self.run.steps.push(step);
        self.next(1)
    }

    fn move_nodes(&mut self, names: &[&str]) -> Result<()> {
        let named = names.iter().map(|name| self.node(name)).collect::<Result<_>>()?;
        let before = self.now().clone();
        let chooser = self.chooser(&before)?;
        let step = chooser.asked_step(&chooser.movers(named)?, &self.commentary, &mut self.console, &mut self.dice)?;
        self.take(step)
    }

    fn run_at_random(&mut self, steps: Option<usize>) -> Result<()> {
        for taken in 0..steps.unwrap_or(USUAL_STEPS) {
            self.interpreter.context().budget.check_cancelled().map_err(Error::undecided)?;
            if steps.is_none() && self.interpreter.is_legitimate(self.now()) == Some(true) {
                let remark = "    It is legitimate already; `run 10` takes ten steps all the same.";
                return if taken == 0 { terminal::print(remark) } else { Ok(()) };
            }
            let before = self.now().clone();
            match self.chooser(&before)?.random_step(&mut self.dice) {
                Some(step) => self.take(step)?,
                None if taken == 0 => return terminal::print("    no node is enabled"),
                None => return Ok(()),
            }
        }
        Ok(())
    }

    fn set(&mut self, assignment: &str) -> Result<()> {
        let instance = &self.opening.instance;
        let mut configuration = self.now().clone();
        for (slot, value) in start::assignments(instance, &[assignment.to_owned()])? {
            let variable = instance.slots[slot].variable;
            if instance.protocol.corruption(variable) == Corruption::Impossible && configuration[slot] != value {
                return Err(Error::input(format!(
                    "no fault can change `{}`",
                    instance.protocol.variables[variable.0].name
                ))
                .note("Choose it with --start, when you begin."));
            }
            configuration[slot] = value;
        }
        if configuration == *self.now() {
            return terminal::print("    nothing changes");
        }
        self.take(Step { moves: Vec::new(), configuration })
    }

    fn back(&mut self, steps: usize) -> Result<()> {
        let too_far = || Error::input(format!("this is only step {}", self.position));
        self.position = self.position.checked_sub(steps).ok_or_else(too_far)?;
        self.show()
    }

    fn next(&mut self, steps: usize) -> Result<()> {
        if steps > self.run.steps.len() - self.position {
            return Err(Error::input(format!(
                "the run ends at step {}; `move` or `run` goes on",
                self.run.steps.len()
            )));
        }
        for _ in 0..steps {
            let told = self.commentary.step(self.now(), &self.run.steps[self.position], self.position + 1);
            self.position += 1;
            terminal::print(&told)?;
        }
        Ok(())
    }

    fn show(&self) -> Result<()> {
        let place = match (self.position, self.run.steps.len()) {
            (0, 0) => "Start".to_owned(),
            (0, all) => format!("Start, before step 1 of {all}"),
            (position, all) if position == all => format!("After step {position}"),
            (position, all) => format!("After step {position} of {all}"),
        };
        terminal::print(&format!("  {place}:\n{}", self.commentary.configuration(self.now())))
    }

    fn print(&self, expression: &str) -> Result<()> {
        if let Some(copies) = self.commentary.variable(self.now(), expression) {
            return terminal::print(&copies);
        }
        let values = print::values(&self.opening.question, &self.opening.instance, self.now(), expression)?;
        terminal::print(&self.commentary.list(&values))
    }

    fn why(&self, node: &str) -> Result<()> {
        if !node.is_empty() {
            return terminal::print(&self.commentary.guards(self.now(), self.node(node)?));
        }
        let unknown = || Error::input("`legitimate` has no value here; `why NODE` explains the rules of a node");
        terminal::print(&self.commentary.legitimacy(self.now()).ok_or_else(unknown)?)
    }

    /// The run up to the position.
    fn report(&self) -> Report {
        let run = Run { start: self.run.start.clone(), steps: self.run.steps[..self.position].to_vec() };
        let Opening { question, instance, .. } = self.opening;
        Report::Exploration(Box::new(Exploration {
            setting: question.setting.clone(),
            instance: instance.clone(),
            run,
        }))
    }

    fn save(&self, path: &Path) -> Result<()> {
        require_writable(path, &self.opening.files.iter().map(PathBuf::as_path).collect::<Vec<_>>())?;
        let report = self.report();
        let view = View::new(&report, self.options);
        let name = path.to_string_lossy().to_lowercase();
        let text = match name.rsplit('.').next().unwrap_or_default() {
            "json" if name.ends_with(".itf.json") => view.itf(),
            "json" => Some(view.json()),
            "html" => Some(view.html()),
            "itf" => view.itf(),
            "dot" => view.dot(),
            "svg" => view.svg().map_err(Error::input)?,
            "tex" => view.tikz().map_err(Error::input)?,
            "csv" => Some(view.csv()),
            "txt" => {
                Some(View::new(&report, &Options { full_trace: true, ..self.options.clone() }).text(Style::default()))
            }
            _ => return Err(Error::input("the name must end in .json, .html, .itf, .dot, .svg, .tex, .csv or .txt")),
        };
        write_file(path, &text.expect("an exploration has a trace"))?;
        terminal::print(&printable(&format!("    saved in {}", path.display())))
    }
}
