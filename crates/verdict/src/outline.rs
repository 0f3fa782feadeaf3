//! The outline of a proof by stairs, in the model's words.

use stabcheck_lang::Configuration;

/// How one property was proved, or how far its proof came.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outline {
    /// Each may rest on those before it.
    pub stairs: Vec<Stair>,
    pub stuck: Option<Stuck>,
}

/// Something that is true of every fair run that goes on for long enough.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stair {
    /// A clause with the model's text in backticks, such as "`one_token` holds" or "every node keeps moving".
    pub fact: String,
    /// Those that it took, by their declared names. A lemma that was known already took none.
    pub variables: Vec<String>,
    /// Of all its slices together. There are several where a fact is proved for one node or edge at a time.
    pub states: u64,
}

/// The stair that failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stuck {
    /// What was to be shown, and the slice that came closest.
    pub stair: Stair,
    pub obstacle: Obstacle,
}

/// What a proof could not rule out. No run need come to it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// A run may end here.
    Deadlock(Configuration),
    /// A run may come back here for ever.
    Livelock(Configuration),
    /// A run may take this step again and again.
    Step { before: Configuration, after: Configuration },
}
