//! Lines that fit the terminal, in colour or not.

use anstyle::AnsiColor;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::page::{Cell, Tone};

const NARROWEST: usize = 20;
/// Stands for a space at which a line may not break.
const TIE: char = '\u{a0}';

#[derive(Clone, Copy, Debug)]
pub struct Style {
    pub color: bool,
    /// The columns of the terminal.
    pub width: usize,
}

impl Default for Style {
    fn default() -> Self {
        Self { color: false, width: 100 }
    }
}

pub(super) struct Screen {
    style: Style,
    out: String,
}

impl Screen {
    pub fn new(style: Style) -> Self {
        Self { style, out: String::new() }
    }

    pub fn width(&self) -> usize {
        self.style.width.max(NARROWEST)
    }

    pub fn finish(self) -> String {
        self.out
    }

    pub fn gap(&mut self) {
        if !self.out.is_empty() && !self.out.ends_with("\n\n") {
            self.out.push('\n');
        }
    }

    pub fn say(&mut self, indent: usize, text: Cell) {
        self.hang(Cell::plain(" ".repeat(indent)), &[text]);
    }

    /// One item of a list, whose later lines are indented further.
    pub fn item(&mut self, indent: usize, text: Cell) {
        let indent = indent.min(self.width() / 3);
        for (number, line) in wrap(&[text], self.width() - indent - 4).into_iter().enumerate() {
            let margin = Cell::plain(" ".repeat(if number == 0 { indent } else { indent + 4 }));
            self.row(&[vec![margin], line].concat());
        }
    }

    /// Wraps the pieces to the right of a label.
    pub fn hang(&mut self, label: Cell, pieces: &[Cell]) {
        let mut indent = width(&label.text);
        let mut margin = label;
        if indent > self.width() * 2 / 3 {
            self.say(0, margin);
            margin = Cell::plain("    ");
            indent = width(&margin.text);
        }
        for line in wrap(pieces, self.width() - indent) {
            self.row(&[vec![margin], line].concat());
            margin = Cell::plain(" ".repeat(indent));
        }
    }

    /// One line, as it is.
    pub fn row(&mut self, pieces: &[Cell]) {
        let shown = pieces.iter().rposition(|piece| !piece.text.trim().is_empty()).map_or(0, |last| last + 1);
        for (position, piece) in pieces[..shown].iter().enumerate() {
            let text = one_line(&piece.text).replace(TIE, " ");
            let text = if position + 1 == shown { text.trim_end() } else { &text };
            let paint = if self.style.color { paint(piece.tone) } else { anstyle::Style::new() };
            self.out += &format!("{paint}{text}{paint:#}");
        }
        self.out.push('\n');
    }
}

fn paint(tone: Tone) -> anstyle::Style {
    match tone {
        Tone::Plain | Tone::Command => anstyle::Style::new(),
        Tone::Strong => anstyle::Style::new().bold(),
        Tone::Faint => anstyle::Style::new().dimmed(),
        Tone::Mark => AnsiColor::Cyan.on_default(),
        Tone::Good => AnsiColor::Green.on_default().bold(),
        Tone::Bad => AnsiColor::Red.on_default().bold(),
        Tone::Unsure => AnsiColor::Yellow.on_default().bold(),
    }
}

/// Control characters become spaces, so that a node's name cannot drive the terminal.
fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

pub(super) fn width(text: &str) -> usize {
    one_line(text).width()
}

/// Items with commas between them, each kept on one line where it fits.
pub(super) fn tied(items: &[String]) -> String {
    items.iter().map(|item| item.replace(' ', &TIE.to_string())).collect::<Vec<_>>().join(", ")
}

/// Breaks at spaces; a word too long for a line is broken after a comma or a slash, or else anywhere.
pub(super) fn wrap(pieces: &[Cell], room: usize) -> Vec<Vec<Cell>> {
    let mut lines: Vec<Vec<Cell>> = vec![Vec::new()];
    let mut used = 0;
    for piece in pieces {
        let text = one_line(&piece.text);
        let words = match piece.tone {
            Tone::Command => vec![text.as_str()],
            _ => text.split_inclusive(' ').flat_map(|word| fragments(word, room)).collect(),
        };
        for word in words {
            if used > 0 && used + width(word.trim_end()) > room {
                lines.push(Vec::new());
                used = 0;
            }
            used += width(word);
            let line = lines.last_mut().expect("there is always a line");
            match line.last_mut().filter(|last| last.tone == piece.tone) {
                Some(last) => last.text += word,
                None => line.push(Cell::new(word, piece.tone)),
            }
        }
    }
    lines
}

fn fragments(word: &str, room: usize) -> Vec<&str> {
    if width(word.trim_end()) <= room {
        return vec![word];
    }
    let mut fragments = Vec::new();
    for part in word.split_inclusive([',', '/', TIE]) {
        let mut start = 0;
        let mut used = 0;
        for (at, letter) in part.char_indices().filter(|(_, letter)| *letter != ' ') {
            let wide = letter.width().unwrap_or(0);
            if used > 0 && used + wide > room {
                fragments.push(&part[start..at]);
                start = at;
                used = 0;
            }
            used += wide;
        }
        fragments.push(&part[start..]);
    }
    fragments
}
