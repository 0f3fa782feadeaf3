//! The nodes and rules that fairness must let move.
