//! One shape of a picture, and the condition under which it shows.

use serde::Serialize;

use super::shape::Shape;
use crate::story::Frame;

/// A field is a position in [`Cast::fields`](crate::story::Cast::fields). `web/drawing.js` decides these as [`When::holds`] does.
#[derive(Clone, Copy, Serialize)]
#[serde(tag = "is", rename_all = "lowercase")]
pub(crate) enum When {
    Always,
    Enabled {
        node: usize,
    },
    Moved {
        node: usize,
    },
    Held {
        mark: usize,
        node: usize,
    },
    Changed {
        field: usize,
    },
    Pointing {
        field: usize,
        node: usize,
    },
    /// The step made it point to the node, or took it from there to none.
    Turned {
        field: usize,
        node: usize,
    },
}

impl When {
    pub fn holds(self, frame: &Frame, before: &Frame, movers: &[usize]) -> bool {
        let has_changed = |field: usize| frame.values[field] != before.values[field];
        match self {
            Self::Always => true,
            Self::Enabled { node } => frame.enabled.contains(&node),
            Self::Moved { node } => movers.contains(&node),
            Self::Held { mark, node } => frame.holders[mark].contains(&node),
            Self::Changed { field } => has_changed(field),
            Self::Pointing { field, node } => frame.targets.get(&field) == Some(&node),
            Self::Turned { field, node } => {
                frame.targets.get(&field).or(before.targets.get(&field)) == Some(&node) && has_changed(field)
            }
        }
    }
}

pub(crate) struct Element {
    pub when: When,
    pub shape: Shape,
    /// The field whose value ends this text.
    pub field: Option<usize>,
}
