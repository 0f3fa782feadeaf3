//! Where the prompt's lines come from: a person at a terminal, or a script on standard input.

use std::io::{IsTerminal, stdin};
use std::path::Path;

use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::highlight::Highlighter;
use rustyline::hint::Hinter;
use rustyline::history::DefaultHistory;
use rustyline::validate::Validator;
use rustyline::{CompletionType, Config, Context, Editor, Helper};
use stabcheck_decide::{Error, MIB, Result};
use stabcheck_report::printable;

use super::command::Words;
use crate::cli::terminal;
use crate::files::read_bytes;

const LONGEST_SCRIPT: u64 = 16 * MIB;

pub enum Console {
    Terminal(Box<Editor<Words, DefaultHistory>>),
    /// Its lines, and how many have been read.
    Script(Vec<String>, usize),
}

pub enum Input {
    Line(String),
    /// Ctrl-C, which drops what was being typed or asked.
    Cancelled,
    End,
}

impl Console {
    pub fn new(words: Words) -> Result<Self> {
        if !stdin().is_terminal() {
            let script = stabcheck_network::decode(&read_bytes(Path::new("-"), LONGEST_SCRIPT)?);
            return Ok(Self::Script(script.lines().map(str::to_owned).collect(), 0));
        }
        let config = Config::builder().completion_type(CompletionType::List).build();
        let mut editor = Editor::with_config(config).map_err(unreadable)?;
        editor.set_helper(Some(words));
        Ok(Self::Terminal(Box::new(editor)))
    }

    /// A command, which a terminal remembers. A script's blank lines and comments are passed over.
    pub fn command(&mut self) -> Result<Input> {
        if let Self::Script(lines, read) = self {
            let is_idle = |line: &&String| line.trim().is_empty() || line.trim().starts_with('#');
            *read += lines[*read..].iter().take_while(is_idle).count();
        }
        let input = self.read("> ")?;
        if let (Self::Terminal(editor), Input::Line(line)) = (self, &input) {
            editor.add_history_entry(line).map_err(unreadable)?;
        }
        Ok(input)
    }

    pub fn answer(&mut self) -> Result<Input> {
        self.read("? ")
    }

    /// A script's line is echoed, so that its output reads like a session.
    fn read(&mut self, prompt: &str) -> Result<Input> {
        match self {
            Self::Terminal(editor) => match editor.readline(prompt) {
                Ok(line) => Ok(Input::Line(line.trim().to_owned())),
                Err(ReadlineError::Interrupted) => Ok(Input::Cancelled),
                Err(ReadlineError::Eof) => Ok(Input::End),
                Err(cause) => Err(unreadable(cause)),
            },
            Self::Script(lines, read) => {
                let Some(line) = lines.get(*read).map(|line| line.trim()) else { return Ok(Input::End) };
                *read += 1;
                terminal::print(format!("{prompt}{}", printable(line)).trim_end())?;
                Ok(Input::Line(line.to_owned()))
            }
        }
    }

    /// The number of the script's line that was read last.
    pub fn line_of_script(&self) -> Option<usize> {
        if let Self::Script(_, read) = self { Some(*read) } else { None }
    }
}

fn unreadable(cause: ReadlineError) -> Error {
    Error::file("read", Path::new("the terminal"), cause)
}

impl Completer for Words {
    type Candidate = String;

    fn complete(&self, line: &str, cursor: usize, _: &Context) -> rustyline::Result<(usize, Vec<String>)> {
        let typed = &line[..cursor];
        let start = typed.trim_end_matches(|letter: char| letter.is_alphanumeric() || "_.".contains(letter)).len();
        let words = if typed[..start].trim().is_empty() { &self.commands } else { &self.arguments };
        let beginning_at =
            |start: usize| words.iter().filter(|word| word.starts_with(&typed[start..])).cloned().collect();
        let whole: Vec<_> = beginning_at(start);
        // In `p.le`, the word may be only what follows the dot.
        Ok(match typed[start..].find('.') {
            Some(dot) if whole.is_empty() => (start + dot + 1, beginning_at(start + dot + 1)),
            _ => (start, whole),
        })
    }
}

impl Hinter for Words {
    type Hint = String;
}

impl Highlighter for Words {}

impl Validator for Words {}

impl Helper for Words {}
