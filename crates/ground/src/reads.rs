//! What each term reads.
