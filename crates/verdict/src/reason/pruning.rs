//! Where the arguments about pairs of neighbours stop.

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PruningLimit {}
