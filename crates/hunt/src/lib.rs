//! Looks for violations and long runs on networks that no search can list.
