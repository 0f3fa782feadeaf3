//! Bounds on stabilization times, without listing configurations.
