//! Who tells a forest to stop.

use stabcheck_verdict::{Budget, ResourceLimit};

/// A forest consults its limits every few thousand operations.
pub trait Limits {
    /// Whether it may go on, having done so much more work, and holding so many bytes in all.
    fn permit(&mut self, work: u64, bytes: u64) -> Result<(), ResourceLimit>;

    /// The bytes to which its cache of answers may grow.
    fn cache_bytes(&self) -> u64;
}

impl Limits for Budget {
    fn permit(&mut self, _: u64, bytes: u64) -> Result<(), ResourceLimit> {
        self.claim(bytes.into())?;
        self.check_cancelled()
    }

    /// Most of the memory is left for the diagrams.
    fn cache_bytes(&self) -> u64 {
        self.memory / 4
    }
}

/// Limits for a caller that keeps accounts of its own.
pub struct CallerLimits<'a>(Box<dyn FnMut(u64, u64) -> Result<(), ResourceLimit> + 'a>);

impl<'a> CallerLimits<'a> {
    /// `permit` is called as [`Limits::permit`] is.
    pub fn new(permit: impl FnMut(u64, u64) -> Result<(), ResourceLimit> + 'a) -> Self {
        Self(Box::new(permit))
    }
}

impl Limits for CallerLimits<'_> {
    fn permit(&mut self, work: u64, bytes: u64) -> Result<(), ResourceLimit> {
        self.0(work, bytes)
    }

    /// A larger cache misses the processor's own so often that it gains little.
    fn cache_bytes(&self) -> u64 {
        16 << 20
    }
}
