//! What a report says, as blocks that the terminal and the browser each lay out in their own way.
//!
//! A page opens with the verdict and its reason, and the trace follows at once. How the work was done comes last, and
//! mostly only with `--verbose`. `dispatch` chooses the module for each kind of report; `blocks` has the parts of a
//! page, `common` and `times` what several kinds share, and `instances` the galleries and folds of the browser.

mod blocks;
mod check;
mod common;
mod dispatch;
mod explored;
mod hunting;
mod instances;
mod measure;
mod measure_sweep;
mod outline;
mod range;
mod simulation;
mod suite;
mod sweep;
mod times;

pub(crate) use blocks::{Audience, Bar, Block, Cell, Fold, Histogram, Page, Picture, Plot, Table, Tone};
pub(crate) use range::values_of;
pub(crate) use suite::{outcome_cell, phrases as claim_phrases};
