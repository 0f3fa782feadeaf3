//! The values of `faults`, by the plain index of a configuration.

use hashbrown::HashMap;

/// The distance where no faults lead to a legitimate configuration, as under an input that has none.
pub const NO_LEGITIMATE: u8 = u8::MAX;

pub enum Distances {
    Everywhere {
        table: Vec<u8>,
        most: u8,
    },
    /// Only those below `beyond`, which stands for all others: no term tells them apart.
    Near {
        known: HashMap<u64, u8>,
        beyond: u8,
    },
}

impl Default for Distances {
    fn default() -> Self {
        Self::Everywhere { table: Vec::new(), most: NO_LEGITIMATE }
    }
}

impl Distances {
    pub fn everywhere(table: Vec<u8>) -> Self {
        let most = if table.contains(&NO_LEGITIMATE) { NO_LEGITIMATE } else { NO_LEGITIMATE - 1 };
        Self::Everywhere { table, most }
    }

    #[inline]
    pub fn at(&self, index: i64) -> u8 {
        match self {
            Self::Everywhere { table, .. } => table[index as usize],
            Self::Near { known, beyond } => *known.get(&(index as u64)).unwrap_or(beyond),
        }
    }

    /// No distance is larger.
    pub fn most(&self) -> u8 {
        match self {
            Self::Everywhere { most, .. } | Self::Near { beyond: most, .. } => *most,
        }
    }

    pub fn bytes(&self) -> u128 {
        match self {
            Self::Everywhere { table, .. } => table.len() as u128,
            Self::Near { known, .. } => known.allocation_size() as u128,
        }
    }
}
