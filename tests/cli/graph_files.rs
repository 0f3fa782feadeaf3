//! Graph files, as users save them.
