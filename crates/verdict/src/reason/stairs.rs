//! Where a proof by stairs stops.

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StairsLimit {}
