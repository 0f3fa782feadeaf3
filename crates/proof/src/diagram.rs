//! The diagrams are those of `stabcheck_diagram`.
