//! The language server of stabcheck.
