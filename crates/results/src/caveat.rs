//! Why a "holds" may say less than it seems to.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Caveat {
    /// The property's `for` ranges over nothing.
    NoBinding {
        property: String,
    },
    /// The property demands something only where its premise is true, and that is nowhere.
    FalsePremise {
        property: String,
        premise: String,
    },
    NeverEnabled {
        rule: String,
    },
}

impl Caveat {
    /// The property that it is about, unless it is about them all.
    pub fn property(&self) -> Option<&str> {
        match self {
            Self::NoBinding { property } | Self::FalsePremise { property, .. } => Some(property),
            Self::NeverEnabled { .. } => None,
        }
    }
}

impl fmt::Display for Caveat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoBinding { property } => write!(f, "`{property}` holds vacuously: its `for` is empty."),
            Self::FalsePremise { property, premise } => {
                write!(f, "`{property}` holds vacuously: its premise `{premise}` is never true.")
            }
            Self::NeverEnabled { rule } => write!(f, "The rule `{rule}` is never enabled, in any instance."),
        }
    }
}
