//! What leaves a question open whichever method is tried.

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecidingLimit {
    #[error("no method of this --engine can decide it")]
    NoMethod,
    #[error("a counterexample was found, but could not be replayed within the budget")]
    NotReplayed,
    #[error("the starts of `{number}` pass --max-value {limit}")]
    StartsPassLimit { number: String, limit: i64 },
    #[error("the starts, or their first moves, pass --max-value")]
    FirstMovesPassLimit,
    /// Each number is there with the cap that it passes.
    #[error(
        "{}, and nothing is violated up to there. It may count to infinity; if it does not, raise --max-value",
        growth(.0)
    )]
    Grows(Vec<(String, i64)>),
    #[error("it is not known how far `{number}` goes: {cause}")]
    UnknownReach { number: String, cause: Box<super::Reason> },
    #[error("no violation lies within `assume {0}`, but a run breaks that assumption")]
    AssumptionBroken(String),
    #[error("no violation lies within `assume {0}`; no run that breaks it was found, and none was ruled out")]
    AssumptionUnproved(String),
    #[error("this depends on whole runs, and a run may break `assume {0}`; loosen the assumption, or leave it out")]
    RunsAreCut(String),
    #[error(
        "nothing is violated in the {tried} instances that were tried, but the graph has more than {limit}; \
         fix one with {flags}"
    )]
    TooManyInstances { tried: u64, limit: u64, flags: String },
    #[error("the time is too close to its bound to tell them apart")]
    TooCloseToBound,
    #[error("no finite upper bound was proved")]
    NoUpperBound,
    #[error("it is violated, on too large a network to count the violations")]
    NotCounted,
    #[error("cannot start a thread: {0}; try fewer `--threads`")]
    NoThread(String),
    #[error("cannot write the journal {path}: {cause}; make room, and the same command resumes")]
    JournalUnwritable { path: String, cause: String },
    #[error("not finished: {}; repeat the command of each to resume it", .0.join(", "))]
    UnfinishedJournals(Vec<String>),
    /// In the words that a sweep's record has kept.
    #[error("{0}")]
    Recorded(String),
}

fn growth(passed: &[(String, i64)]) -> String {
    let phrases: Vec<_> = passed.iter().map(|(number, cap)| format!("`{number}` grows past {cap}")).collect();
    phrases.join(" and ")
}
