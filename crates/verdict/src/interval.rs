//! What is known of a worst case that no search has listed.
