//! The files that earlier releases wrote still open.
