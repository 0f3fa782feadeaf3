//! The values of a slot, and those of an enum.

use crate::interval::Interval;
use crate::queue::Queue;

/// The values of a slot: at least one, and at most [`Domain::LIMIT`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Domain {
    Range(Interval),
    /// Ascending, so `NONE` is first if it is allowed.
    Nodes(Vec<i64>),
    Queue(Queue),
}

impl Domain {
    pub const LIMIT: u64 = 1 << 48;

    pub fn size(&self) -> u64 {
        match self {
            Self::Range(interval) => interval.size,
            Self::Nodes(nodes) => nodes.len() as u64,
            Self::Queue(queue) => queue.size(),
        }
    }

    /// The value at a position below the size.
    pub fn value(&self, position: u64) -> i64 {
        match self {
            Self::Range(interval) => interval.low + position as i64,
            Self::Nodes(nodes) => nodes[position as usize],
            Self::Queue(_) => position as i64,
        }
    }

    /// Leaves it one of its values.
    pub fn narrow_to(&mut self, value: i64) {
        *self = match self {
            Self::Nodes(_) => Self::Nodes(vec![value]),
            Self::Range(_) | Self::Queue(_) => Self::Range(Interval { low: value, size: 1 }),
        };
    }

    pub fn position(&self, value: i64) -> Option<u64> {
        match self {
            Self::Range(interval) => interval.position(value),
            Self::Nodes(nodes) => nodes.binary_search(&value).ok().map(|position| position as u64),
            Self::Queue(queue) => u64::try_from(value).ok().filter(|&code| code < queue.size()),
        }
    }
}

/// An enum's values are coded from 0, variant by variant; the first field is the lowest digit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EnumLayout {
    /// The values of each field of each variant.
    pub variants: Vec<Vec<Interval>>,
}

impl EnumLayout {
    /// The first code of a variant, or the number of codes if given the number of variants.
    pub fn first_code(&self, variant: usize) -> u64 {
        let size = |fields: &Vec<Interval>| fields.iter().fold(1, |size: u64, field| size.saturating_mul(field.size));
        self.variants[..variant].iter().map(size).fold(0, u64::saturating_add)
    }

    pub fn size(&self) -> u64 {
        self.first_code(self.variants.len())
    }

    /// `None` if a field is outside its type.
    pub fn encode(&self, variant: usize, values: &[i64]) -> Option<i64> {
        let mut code = 0;
        for (field, &value) in self.variants[variant].iter().zip(values).rev() {
            code = code * field.size + field.position(value)?;
        }
        Some((self.first_code(variant) + code) as i64)
    }

    /// The variant and its fields.
    pub fn decode(&self, code: i64) -> (usize, Vec<i64>) {
        let variant = (1..self.variants.len()).take_while(|&v| self.first_code(v) <= code as u64).count();
        let mut rest = code as u64 - self.first_code(variant);
        let take = |field: &Interval| {
            let position = rest % field.size;
            rest /= field.size;
            field.low + position as i64
        };
        (variant, self.variants[variant].iter().map(take).collect())
    }
}
