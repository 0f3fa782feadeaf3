//! The reports and saved formats of stabcheck: results in, text out. Opens no file and decides nothing.

mod dot;
mod figure;
mod formats;
mod grouping;
mod html;
mod itf;
mod json;
mod junit;
mod names;
mod page;
mod reasons;
mod sample;
mod story;
mod tabular;
mod text;
mod words;

pub use dot::network_dot;
pub use figure::{NoFigure, Steps};
pub use formats::Render;
pub use json::{Document, Malformed, SavedCheck, SavedCounterexample, Tampered};
pub use text::{Style, claim_line, error_text, failure_text, printable};
pub use words::{enclosure, value_text, why_stopped};
