//! Where the solver's proofs stop.

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ProofLimit {}
