//! Why a method gave up, other than for want of time or memory. Each reads as a sentence that says what to try.

mod deciding;
mod model;
mod proof;
mod pruning;
mod reference;
mod search;
mod stairs;

pub use self::deciding::DecidingLimit;
pub use self::model::ModelLimit;
pub use self::proof::ProofLimit;
pub use self::pruning::PruningLimit;
pub use self::reference::ReferenceLimit;
pub use self::search::SearchLimit;
pub use self::stairs::StairsLimit;
use crate::ResourceLimit;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Reason {
    #[error(transparent)]
    Model(ModelLimit),
    #[error(transparent)]
    Search(SearchLimit),
    #[error(transparent)]
    Proof(ProofLimit),
    #[error(transparent)]
    Pruning(PruningLimit),
    #[error(transparent)]
    Stairs(StairsLimit),
    #[error(transparent)]
    Reference(ReferenceLimit),
    #[error(
        "the system refused {mebibytes} MiB more memory; raise its limit (see `ulimit -v`), or try a smaller network"
    )]
    MemoryRefused { mebibytes: u128 },
    #[error(transparent)]
    Deciding(DecidingLimit),
    /// The same method may succeed if it is given more.
    #[error("the proof takes too much work")]
    OutOfEffort,
}

impl From<Reason> for ResourceLimit {
    fn from(reason: Reason) -> Self {
        Self::GaveUp(reason)
    }
}

macro_rules! into_resource_limit {
    ($($variant:ident($limit:ty)),*) => {$(
        impl From<$limit> for ResourceLimit {
            fn from(limit: $limit) -> Self {
                Reason::$variant(limit).into()
            }
        }
    )*};
}

into_resource_limit!(
    Model(ModelLimit),
    Search(SearchLimit),
    Proof(ProofLimit),
    Pruning(PruningLimit),
    Stairs(StairsLimit),
    Reference(ReferenceLimit),
    Deciding(DecidingLimit)
);
