//! Why a "holds" may say less than it seems to.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Caveat {
    /// The model can tell this instance from others on the same graph, which were not checked.
    NotVaried {
        /// What differs between the instances, such as `identifiers` and `ports`.
        parts: Vec<String>,
        /// The shell command that checks them all.
        command: String,
    },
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
            Self::NotVaried { .. } | Self::NeverEnabled { .. } => None,
        }
    }

    pub fn command(&self) -> Option<&str> {
        if let Self::NotVaried { command, .. } = self { Some(command) } else { None }
    }

    /// What comes before the command, if there is one.
    pub fn sentence(&self) -> String {
        match self {
            Self::NotVaried { parts, .. } => format!(
                "This is one instance of the graph, and the model can tell others from it. Not varied: {}. To check \
                 them all:",
                parts.join(", ")
            ),
            Self::NoBinding { property } => format!("`{property}` holds vacuously: its `for` is empty."),
            Self::FalsePremise { property, premise } => {
                format!("`{property}` holds vacuously: its premise `{premise}` is never true.")
            }
            Self::NeverEnabled { rule } => format!("The rule `{rule}` is never enabled, in any instance."),
        }
    }
}

impl fmt::Display for Caveat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.sentence())?;
        self.command().map_or(Ok(()), |command| write!(f, " {command}"))
    }
}
