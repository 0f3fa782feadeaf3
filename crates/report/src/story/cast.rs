//! What the pictures of a trace show, and its values in one configuration.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde::Serialize;
use stabcheck_lang::Configuration;
use stabcheck_lang::instance::Slot;
use stabcheck_lang::model::Sort;
use stabcheck_semantics::original;
use unicode_width::UnicodeWidthStr;

use super::focus::Mark;
use super::run::Story;

#[derive(Default, Serialize)]
pub(crate) struct Cast {
    pub fields: Vec<Field>,
    /// Being enabled is not among them, since it is drawn in its own way.
    pub marks: Vec<String>,
}

/// One slot, as a picture needs it.
#[derive(Serialize)]
pub(crate) struct Field {
    pub name: String,
    pub owner: usize,
    pub edge: Option<(usize, usize)>,
    /// Whether it is a node's variable that names a node.
    #[serde(skip)]
    pub is_pointer: bool,
    /// The nodes that it ever points to.
    #[serde(skip)]
    pub targets: BTreeSet<usize>,
    /// The value that takes most room.
    #[serde(skip)]
    pub widest: String,
    #[serde(skip)]
    slot: usize,
}

#[derive(Serialize)]
pub(crate) struct Frame {
    /// One for each field.
    pub values: Vec<String>,
    /// Where each field points, if it does.
    pub targets: BTreeMap<usize, usize>,
    /// The nodes that have each mark.
    pub holders: Vec<Vec<usize>>,
    pub enabled: Vec<usize>,
    pub legitimate: Option<bool>,
}

impl Cast {
    /// With room for the values in these configurations.
    pub fn of<'c>(story: &Story, configurations: impl Iterator<Item = &'c Configuration>) -> Self {
        let names = story.names;
        // A mark already shows who is Byzantine.
        let flag = names.instance.protocol.byzantine.as_ref().map(|byzantine| byzantine.flag);
        let field = |(position, slot): (usize, &Slot)| Field {
            name: names.variable(slot),
            owner: slot.owner,
            edge: names.edge_of(slot),
            is_pointer: names.edge_of(slot).is_none() && names.sort(slot) == Sort::Node,
            targets: BTreeSet::new(),
            widest: String::new(),
            slot: position,
        };
        let mut fields: Vec<_> =
            story.focus.slots().filter(|(_, slot)| Some(slot.variable) != flag).map(field).collect();
        fields.sort_by_key(|field| names.instance.slots[field.slot].variable);
        let mut seen = HashSet::new();
        for configuration in configurations {
            for field in &mut fields {
                // A copy's text also depends on its original.
                let real = original(names.instance, &names.instance.slots[field.slot]).map(|real| configuration[real]);
                if !seen.insert((field.slot, configuration[field.slot], real)) {
                    continue;
                }
                field.targets.extend(field.target(configuration));
                let text = names.held(field.slot, configuration);
                if text.width() > field.widest.width() {
                    field.widest = text;
                }
            }
        }
        Self { fields, marks: drawn_marks(story).map(|mark| mark.name.clone()).collect() }
    }

    pub fn frame(&self, story: &Story, configuration: &Configuration) -> Frame {
        let scene = story.scene(configuration);
        let value = |field: &Field| story.names.held(field.slot, configuration);
        let fields = self.fields.iter().enumerate();
        Frame {
            values: self.fields.iter().map(value).collect(),
            targets: fields.filter_map(|(position, field)| Some((position, field.target(configuration)?))).collect(),
            holders: drawn_marks(story).map(|mark| scene.holders[mark.position].clone()).collect(),
            enabled: (0..scene.rules.len()).filter(|&node| scene.is_enabled(node)).collect(),
            legitimate: story.interpreter.is_legitimate(configuration),
        }
    }
}

impl Field {
    fn target(&self, configuration: &Configuration) -> Option<usize> {
        usize::try_from(configuration[self.slot]).ok().filter(|_| self.is_pointer)
    }
}

fn drawn_marks<'s>(story: &'s Story) -> impl Iterator<Item = &'s Mark> {
    story.focus.marks.iter().filter(|mark| mark.position < story.names.instance.protocol.marks.len())
}
