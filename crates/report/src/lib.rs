//! The reports and saved formats of stabcheck: results in, text out. It opens no file and decides nothing, though it
//! runs the interpreter to explain a trace.
//!
//! [`View`] is the way in, and [`Document`] reads a saved report back. [`Commentary`] serves a prompt.
//! From the bottom up:
//!
//! | Modules | Job |
//! |---|---|
//! | `words`, `names`, `grouping`, `sample` | numbers, nodes, values and moves in the user's words |
//! | `options`, `conditions` | what the user chose to see; what a result is limited to |
//! | `steps`, `reasons` | the steps out of a configuration; why a condition is true or false in one |
//! | `story` | a trace with its marks, its changes and its explanation |
//! | `page` | what each kind of report says, as blocks |
//! | `figure` | a network drawn with its values, as SVG or TikZ |
//! | `text`, `html`, `junit`, `tabular` | a page laid out for a terminal, a browser, CI, a spreadsheet or a paper |
//! | `json`, `itf`, `dot` | the formats that programs read |

mod conditions;
mod dot;
mod figure;
mod grouping;
mod html;
mod itf;
mod json;
mod junit;
mod names;
mod options;
mod page;
mod reasons;
mod sample;
mod steps;
mod story;
mod tabular;
mod text;
mod view;
mod words;

pub use dot::{NoStateGraph, network_dot, states_dot};
pub use figure::{NoFigure, Steps};
pub use json::{Document, Malformed, SavedCheck, SavedCounterexample, SavedRun, Tampered};
pub use options::Options;
pub use story::unrolled;
pub use text::{Commentary, Style, claim_line, error_text, expression_text, failure_text, printable};
pub use view::View;
pub use words::{big, enclosure, method_name, value_text};
