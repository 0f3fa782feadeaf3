//! An exhaustive model checker for self-stabilizing protocols, on every network up to n nodes.
//!
//! This is the command line's `check`, `sweep` and `measure`, for a `cargo test` of your own. Load a
//! [`Model`], say what to ask in [`Options`], and read the [`Report`] or the [`Measurement`].
//!
//! ```
//! use stabcheck::{Model, Options, Verdict};
//!
//! let model = Model::load("dijkstra")?;
//! let central = Options::new().scheduler("central");
//! assert_eq!(model.sweep(4, &central)?.verdict(), Verdict::Holds);
//!
//! let report = model.check("ring:4", &central.set("K", "n-2"))?;
//! assert_eq!(report.verdict_of("closure"), Some(Verdict::Holds));
//! assert_eq!(report.verdict_of("convergence"), Some(Verdict::Violated));
//! println!("{report}");
//! # Ok::<(), stabcheck::Error>(())
//! ```

// Ranges, suites and journals are reached only through the command line.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod api;
#[cfg(feature = "cli")]
mod cli;
mod error;
mod files;
mod hunt;
mod model;
mod range;
mod replay;
mod simulate;
mod start;
mod suite;

pub use api::{Cost, Count, Error, ErrorKind, Fairness, Measurement, Options, Report, Scheduler, Time, Verdict};
pub use model::Model;

/// For the binary and the fuzz targets. None of it is stable.
#[doc(hidden)]
pub mod internal {
    use std::path::Path;
    use std::time::Duration;

    use stabcheck_verdict::Budget;

    use crate::api::Result;
    #[cfg(feature = "cli")]
    pub use crate::cli::main;
    use stabcheck_decide::Resources;

    /// The number of claims. It runs none.
    pub fn read_suite(bytes: &[u8]) -> Result<usize> {
        let text = stabcheck_network::decode(bytes);
        Ok(crate::suite::read(&stabcheck_lang::Source::new("suite.toml", text))?.claims.len())
    }

    /// The number of finished graphs.
    pub fn read_journal(bytes: &[u8]) -> Result<usize> {
        let (contents, _) =
            stabcheck_sweep::Contents::read(bytes, Path::new("journal"), &Budget::with_memory(u64::MAX))?;
        Ok(contents.map_or(0, |contents| contents.graphs.len()))
    }

    /// Whether every counterexample of a saved report is confirmed, within a small budget.
    pub fn replay(bytes: &[u8]) -> Result<bool> {
        let resources = Resources::new(Some(1), Some(64 << 20), Some(Duration::from_millis(300)));
        Ok(crate::replay::replay("report", bytes, &resources)?.iter().all(|replay| replay.result.is_ok()))
    }
}
