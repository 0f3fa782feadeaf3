//! What keeps a model from being evaluated or unrolled.

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ModelLimit {}
