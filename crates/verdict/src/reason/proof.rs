//! Where the solver's proofs stop.

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ProofLimit {
    #[error("a proof takes at most {most} nodes; try `simulate`")]
    Nodes { most: usize },
    #[error(
        "a proof cannot compute `most`, `expected`, `chance`, `faults` or `stable`, and cannot decide `eventually \
         always`, or convergence with Byzantine nodes"
    )]
    NeedsSearch,
    #[error("a variable has too many values for a proof")]
    ValuesOfVariable,
    #[error("an operation has too many cases for a proof")]
    CasesOfOperation,
    #[error("a sum has too many parts for a proof")]
    PartsOfSum,
    #[error("a sum has too many values for a proof")]
    ValuesOfSum,
    /// Neither an invariant nor a run was found. `suspect` has the moves of the run that was last being ruled out.
    #[error(
        "the proof is stuck: no run of fewer than {safe_steps} steps {hazard}, but it cannot rule out a longer one{}. \
         If an invariant prevents that, state it as an `always` property",
        suspect.as_ref().map_or(String::new(), |moves| format!(" that ends with {moves}"))
    )]
    NoInvariant { hazard: &'static str, safe_steps: usize, suspect: Option<String> },
    #[error("the proof is stuck: it found a run that {0}, but the bound of the fairness does not allow that run")]
    UnfairRun(&'static str),
    #[error(
        "the proof is stuck: some run ends outside the target, and it cannot tell whether one does after the premise"
    )]
    DeadlockAfterPremise,
    /// With the rules and their nodes.
    #[error("the proof is stuck: it cannot rule out that these run for ever: {0}")]
    LiveMoves(String),
}
