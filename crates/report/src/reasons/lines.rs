//! Reasons as indented lines. A chain of single reasons is one sentence.

use serde::{Serialize, Serializer};
use stabcheck_lang::{Source, Span};

const LONGEST_QUOTE: usize = 120;

#[derive(Clone)]
pub(super) struct Reason {
    /// Such as `for q = 2`.
    pub context: String,
    /// Some of the user's text, and whether it is true.
    pub claim: Option<(Span, bool)>,
    pub values: Vec<String>,
    pub because: Vec<Reason>,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub(crate) struct Line {
    pub depth: usize,
    /// Backticks enclose the model's text.
    pub text: String,
    /// What it quotes, outermost first.
    #[serde(serialize_with = "as_triples")]
    pub spans: Vec<Span>,
}

fn as_triples<S: Serializer>(spans: &[Span], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(spans.iter().map(|span| [span.source, span.start, span.end]))
}

impl Reason {
    pub fn claim(text: Span, truth: bool, because: Vec<Self>) -> Self {
        Self { context: String::new(), claim: Some((text, truth)), values: Vec::new(), because }
    }

    pub fn under(context: String, because: Vec<Self>) -> Self {
        Self { context, claim: None, values: Vec::new(), because }
    }

    pub fn remark(text: impl Into<String>) -> Self {
        Self::under(text.into(), Vec::new())
    }

    /// Whether the first text that it quotes is a part of this one.
    pub fn is_within(&self, outer: Span) -> bool {
        match self.claim {
            Some((text, _)) => covers(outer, text),
            None => self.because.iter().all(|reason| reason.is_within(outer)),
        }
    }
}

impl Line {
    pub fn plain(text: String) -> Self {
        Self { depth: 0, text, spans: Vec::new() }
    }

    /// A label with lines under it, or before the only one.
    pub fn labelled(label: &str, mut lines: Vec<Self>) -> Vec<Self> {
        if lines.iter().filter(|line| line.depth == 0).count() == 1 {
            lines[0].text = format!("{label}: {}", lines[0].text);
            return lines;
        }
        [Self::plain(format!("{label}:"))].into_iter().chain(lines.into_iter().map(Self::indented)).collect()
    }

    pub fn indented(self) -> Self {
        Self { depth: self.depth + 1, ..self }
    }
}

pub(super) fn lines(reasons: &[Reason], sources: &[Source]) -> Vec<Line> {
    reasons.iter().flat_map(|reason| lines_of(reason, sources)).collect()
}

fn lines_of(reason: &Reason, sources: &[Source]) -> Vec<Line> {
    let mut head = Line::plain(reason.context.clone());
    if let Some((text, truth)) = reason.claim {
        head = Line { depth: 0, text: format!("`{}` is {truth}", quote(text, sources)), spans: vec![text] };
    }
    if !reason.values.is_empty() {
        head.text += &format!(": {}", reason.values.join(", "));
    }
    let mut below = lines(&reason.because, sources);
    match reason.because.len() {
        0 => vec![head],
        1 => {
            let link = if reason.claim.is_some() { ", since" } else { "," };
            below[0].text = format!("{}{link} {}", head.text, below[0].text);
            below[0].spans.splice(..0, head.spans);
            below
        }
        _ => {
            head.text += if reason.claim.is_some() { ", since:" } else { ":" };
            [head].into_iter().chain(below.into_iter().map(Line::indented)).collect()
        }
    }
}

pub(crate) fn covers(outer: Span, inner: Span) -> bool {
    outer.source == inner.source && outer.start <= inner.start && inner.end <= outer.end
}

/// On one line, and without its comments.
pub(super) fn quote(span: Span, sources: &[Source]) -> String {
    let code = span.text(sources).lines().map(|line| line.split_once("//").map_or(line, |(code, _)| code));
    let text = code.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ");
    match text.char_indices().nth(LONGEST_QUOTE) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text,
    }
}
