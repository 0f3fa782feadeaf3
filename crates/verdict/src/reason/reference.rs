//! What the reference checker and the simulator cannot take.

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReferenceLimit {
    #[error("the reference interpreter stores at most 2^31 steps: use the default engine")]
    TooManySteps,
    #[error("the protocol does not say what is legitimate: add a line `legitimate when ...`")]
    NothingLegitimate,
    #[error("this instance is too large for exact fractions: try a smaller one, or a looser comparison")]
    FractionsTooLong,
    #[error("`faults` needs the whole space, which is too large: describe the starts without it")]
    FaultsInStarts,
    #[error("no start was found by a random search: loosen `init`, or use a smaller network")]
    NoStartFound,
    #[error("only some runs were tried, which shows nothing about the others")]
    Sampled,
    #[error("with coins or `random` fairness the time is a mean, which no single run shows")]
    TimeIsAMean,
    #[error("`stable` and `faults` take a search, so no run can be steered by them")]
    NotSteerable,
    #[error("a run is too long to write down: try fewer steps, or a smaller network")]
    RunTooLong,
}
