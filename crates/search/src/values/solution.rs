//! What a solver is asked for, and what it gives.

use stabcheck_ground::Extended;

/// Among integers.
pub const INFINITE: u64 = u64::MAX;

#[derive(Clone, Copy, PartialEq)]
pub enum Accuracy {
    /// Intervals, of this relative width where floating point can prove it.
    Near(f64),
    /// For when floating point was not enough: intervals of about this relative width, or else fractions.
    Finer(f64),
    Exact,
}

/// A value for each of some states.
pub enum Values {
    /// With [`INFINITE`].
    Integers(Vec<u64>),
    /// The value is infinite if the lower end is. An infinite upper end only says that no bound is known.
    Intervals(Vec<(f64, f64)>),
    Fractions(Vec<Extended>),
}

impl Values {
    /// The values at some places, in that order.
    pub fn at(&self, places: &[usize]) -> Self {
        fn picked<T: Clone>(values: &[T], places: &[usize]) -> Vec<T> {
            places.iter().map(|&place| values[place].clone()).collect()
        }
        match self {
            Self::Integers(values) => Self::Integers(picked(values, places)),
            Self::Intervals(values) => Self::Intervals(picked(values, places)),
            Self::Fractions(values) => Self::Fractions(picked(values, places)),
        }
    }

    pub fn range(&self, state: usize) -> (Extended, Extended) {
        let exactly = |value: Extended| (value.clone(), value);
        let of_float = |value: f64| value.try_into().map_or(Extended::Infinite, Extended::Finite);
        match self {
            Self::Integers(values) if values[state] == INFINITE => exactly(Extended::Infinite),
            Self::Integers(values) => exactly(Extended::Finite(values[state].into())),
            Self::Intervals(values) => (of_float(values[state].0), of_float(values[state].1)),
            Self::Fractions(values) => exactly(values[state].clone()),
        }
    }
}
