//! The name of a term.

/// An operation in [`Terms`](crate::Terms). Its operands have smaller numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(pub(crate) u32);

impl Term {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);
    pub const ZERO: Self = Self::FALSE;
    pub const ONE: Self = Self::TRUE;

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}
