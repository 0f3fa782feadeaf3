//! What PRISM cannot express.

/// A property that PRISM cannot express. The rest of the export stands.
#[derive(Clone, Debug, thiserror::Error)]
#[error("`{property}` is left out: {reason}")]
pub struct Omitted {
    pub property: String,
    pub reason: Inexpressible,
}

/// Names what PRISM cannot express.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("PRISM cannot express {0}")]
pub struct Inexpressible(String);

pub type Expressed<T> = Result<T, Inexpressible>;

pub fn refuse<T>(what: impl Into<String>) -> Expressed<T> {
    Err(Inexpressible(what.into()))
}

/// The most updates in an export. A command has one for each of its outcomes.
pub const MAX_UPDATES: usize = 200_000;

pub fn too_many_updates<T>() -> Expressed<T> {
    refuse(format!("this instance in {MAX_UPDATES} updates; try a smaller network, or the central scheduler"))
}
