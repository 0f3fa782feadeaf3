//! What the search cannot take.

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SearchLimit {}
