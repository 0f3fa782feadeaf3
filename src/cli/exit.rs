//! The exit codes.

use stabcheck_report::Style;
use stabcheck_results::{Status, Verdict};

use super::terminal;
use stabcheck_decide::Result;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Success = 0,
    Violated = 1,
    BadInput = 2,
    Undecided = 3,
}

impl Exit {
    /// Shows the error, if there is one.
    pub fn after(result: Result<Self>) -> Self {
        result.unwrap_or_else(|error| {
            terminal::say(&crate::error::text(&error, Style { color: true, ..terminal::style() }));
            if error.blames_input() { Self::BadInput } else { Self::Undecided }
        })
    }
}

impl From<Status> for Exit {
    fn from(status: Status) -> Self {
        match status {
            Status::Verdict(Verdict::Holds) | Status::Finished => Self::Success,
            Status::Verdict(Verdict::Violated) => Self::Violated,
            Status::Verdict(Verdict::Undecided) | Status::Unfinished => Self::Undecided,
        }
    }
}
