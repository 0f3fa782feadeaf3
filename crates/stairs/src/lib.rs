//! Proves convergence one stair at a time.
