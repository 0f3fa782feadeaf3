//! Where a proof by stairs stops.

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StairsLimit {
    #[error(
        "the network or its variables are too large for a proof by stairs; try a smaller network or smaller ranges"
    )]
    TooLarge,
    #[error(
        "a proof by stairs finds a configuration or a step that may break it, and cannot tell whether a run comes there"
    )]
    MayBreak,
    #[error(
        "the proof by stairs is stuck: it cannot show that in the end {fact}; state as a property what a run comes \
         to first"
    )]
    Stuck { fact: String },
}
