//! The outline of a proof by stairs.
