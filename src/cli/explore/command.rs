//! The prompt's commands.

use stabcheck_decide::{Error, Result};
use stabcheck_lang::Instance;

use crate::error::did_you_mean;

pub enum Request<'a> {
    /// The names of the nodes.
    Move(Vec<&'a str>),
    /// The most steps, if the user has said.
    Run(Option<usize>),
    Set(&'a str),
    Back(usize),
    Next(usize),
    Show,
    Print(&'a str),
    /// The name of a node, or nothing.
    Why(&'a str),
    Trace,
    Save(&'a str),
    Help,
    Quit,
}

/// Each command, with what follows it and what it does.
const COMMANDS: [(&str, &str, &str); 12] = [
    ("move", "NODE...", "these nodes take a step together"),
    ("run", "[N]", "random steps, until it is legitimate or for N steps"),
    ("set", "x[NODE]=VALUE", "a fault; x=0,2,1 sets every node's"),
    ("back", "[N]", "undo steps"),
    ("next", "[N]", "redo them, or go on in a saved trace"),
    ("show", "", "the whole configuration"),
    ("print", "EXPRESSION", "a value; of a variable or a node's `def`, every node's"),
    ("why", "[NODE]", "why its rules are enabled or not; with no node, why this is legitimate or not"),
    ("trace", "", "the steps up to here"),
    ("save", "FILE", "those as .json, .html, .itf, .dot, .svg, .tex, .csv or .txt"),
    ("help", "", "this list"),
    ("quit", "", "or Ctrl-D"),
];

impl<'a> Request<'a> {
    /// The line is trimmed, and not empty.
    pub fn parse(line: &'a str) -> Result<Self> {
        let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let rest = rest.trim_start();
        let Some((_, usage, _)) = COMMANDS.iter().find(|(name, ..)| *name == word) else {
            let hint = did_you_mean(word, COMMANDS.iter().map(|(name, ..)| *name));
            return Err(Error::input(format!("there is no command `{word}`{hint}")).note("`help` lists them."));
        };
        let misused = || Error::input(format!("write `{}`", format!("{word} {usage}").trim_end()));
        let number = || (!rest.is_empty()).then(|| rest.parse().map_err(|_| misused())).transpose();
        Ok(match (word, rest.is_empty()) {
            ("move", _) => Self::Move(rest.split([' ', '\t', ',']).filter(|name| !name.is_empty()).collect()),
            ("run", _) => Self::Run(number()?),
            ("back", _) => Self::Back(number()?.unwrap_or(1)),
            ("next", _) => Self::Next(number()?.unwrap_or(1)),
            ("why", _) => Self::Why(rest),
            ("set", false) => Self::Set(rest),
            ("print", false) => Self::Print(rest),
            ("save", false) => Self::Save(rest),
            ("show", true) => Self::Show,
            ("trace", true) => Self::Trace,
            ("help", true) => Self::Help,
            ("quit", true) => Self::Quit,
            _ => return Err(misused()),
        })
    }
}

pub fn help() -> String {
    COMMANDS.iter().map(|(name, usage, effect)| format!("    {:<20}{effect}\n", format!("{name} {usage}"))).collect()
}

/// What Tab completes.
pub struct Words {
    pub commands: Vec<String>,
    /// The model's names, and the nodes'.
    pub arguments: Vec<String>,
}

pub fn words(instance: &Instance) -> Words {
    let protocol = &instance.protocol;
    let mut arguments = Vec::from(["enabled", "legitimate", "nodes", "terminal"].map(str::to_owned));
    arguments.extend(protocol.variables.iter().map(|variable| variable.name.clone()));
    arguments.extend(protocol.constants.iter().map(|constant| constant.name.clone()));
    arguments.extend(protocol.marks.iter().map(|mark| mark.name.clone()));
    arguments.extend((0..instance.network.nodes()).map(|node| instance.network.name(node)));
    // A name from a graph file must not drive the terminal.
    arguments.retain(|word| !word.contains(|letter: char| letter.is_control() || letter.is_whitespace()));
    arguments.sort();
    arguments.dedup();
    Words { commands: COMMANDS.iter().map(|(name, ..)| (*name).to_owned()).collect(), arguments }
}
