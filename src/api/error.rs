//! Why a library user has no result.

use std::fmt;

pub use stabcheck_decide::ErrorKind;
use stabcheck_report::Style;

pub type Result<T> = std::result::Result<T, Error>;

/// A model, a network or an option is wrong, or the work could not be done. It displays as the
/// command line prints it, with the place and the cause.
#[derive(Clone)]
pub struct Error(stabcheck_decide::Error);

impl Error {
    /// For a caller that treats a wrong model differently from a spent budget, say.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }
}

#[doc(hidden)]
impl From<stabcheck_decide::Error> for Error {
    fn from(error: stabcheck_decide::Error) -> Self {
        Self(error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&crate::error::text(&self.0, Style::default()))
    }
}

/// The same as `Display`, so that a failed `unwrap` in a test shows the source line.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
