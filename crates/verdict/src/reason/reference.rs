//! What the reference checker and the simulator cannot take.

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReferenceLimit {}
