//! A protocol on one network: its constants' values and the layout of its configurations.

use std::collections::BTreeMap;
use std::sync::Arc;

use dashu_int::UBig;
use dashu_ratio::RBig;
use stabcheck_network::Network;

pub use crate::domain::{Domain, EnumLayout};
use crate::fault_model::Corruption;
pub use crate::interval::Interval;
pub use crate::layout::{Data, Layout, Misfit, Subsets};
use crate::model::{PackingId, Protocol, Sort, Type, VariableId};
pub use crate::queue::Queue;

/// The value of each of [`Instance::slots`].
pub type Configuration = Vec<i64>;

#[derive(Clone, Debug)]
pub struct Instance {
    pub protocol: Arc<Protocol>,
    /// Has a root and identifiers where the protocol declares them.
    pub network: Network,
    /// [`Network::edges`].
    pub edges: Vec<(usize, usize)>,
    /// Each node's `pred` and `succ`, where the network has a direction.
    pub direction: Vec<(Option<usize>, Option<usize>)>,
    /// Each node's `parent`. Empty unless the network is a tree with a root.
    pub parents: Vec<Option<usize>>,
    pub constants: Vec<RBig>,
    pub enums: Vec<EnumLayout>,
    /// For each type of a collection, its layout at each node that uses it, or its only one.
    pub layouts: Vec<BTreeMap<usize, Layout>>,
    /// By owner, then variable with the inputs last, then edge.
    pub slots: Vec<Slot>,
    /// For each variable and each node or edge, its slot if it exists there.
    pub slot_at: Vec<Vec<Option<usize>>>,
}

impl Instance {
    pub fn slot(&self, variable: VariableId, at: usize) -> Option<usize> {
        self.slot_at[variable.0][at]
    }

    pub fn edge(&self, source: usize, target: usize) -> Option<usize> {
        self.edges.binary_search(&(source, target)).ok()
    }

    pub fn layout(&self, packing: PackingId, owner: usize) -> Option<&Layout> {
        self.layouts[packing.0].get(&if self.protocol.packings[packing.0].per_node { owner } else { 0 })
    }

    /// The node at which a slot's type is evaluated: for a copy, that of its original.
    pub fn type_owner(&self, slot: &Slot) -> usize {
        if self.protocol.original_of(slot.variable).is_some() { self.edges[slot.at].0 } else { slot.owner }
    }

    /// Decodes the number that a slot, a message or a field of this type holds.
    pub fn unpack(&self, ty: &Type, owner: usize, held: i64) -> Data {
        let layout = if let Type::Packed(packing, _) = ty { self.layout(*packing, owner) } else { None };
        layout.map_or(Data::Single(held), |layout| layout.decode(held as u64))
    }

    /// The reverse of [`Self::unpack`]. Only a collection is checked against its type.
    pub fn pack(&self, ty: &Type, owner: usize, value: &Data) -> Option<i64> {
        match (ty, value) {
            (Type::Packed(packing, _), _) => self.layout(*packing, owner)?.encode(value).ok().map(|code| code as i64),
            (_, Data::Single(value)) => Some(*value),
            (_, Data::Sequence(_)) => None,
        }
    }

    /// In port order. `None` unless the network is a tree with a root.
    pub fn children(&self, node: usize) -> Option<Vec<usize>> {
        let parent = *self.parents.get(node)?;
        Some(self.network.outs[node].iter().copied().filter(|&other| Some(other) != parent).collect())
    }

    /// The slots in order, grouped by their owner and by what a change of them means to `faults`.
    pub fn fault_groups(&self) -> impl Iterator<Item = (&[Slot], Corruption)> {
        let kind = |slot: &Slot| self.protocol.corruption(slot.variable);
        let groups = self.slots.chunk_by(move |a, b| a.owner == b.owner && kind(a) == kind(b));
        groups.map(move |slots| (slots, kind(&slots[0])))
    }

    /// The size of the whole space.
    pub fn configurations(&self) -> UBig {
        product_of_sizes(&self.slots)
    }

    /// A constant's value as the model would write it.
    pub fn constant_text(&self, constant: usize) -> String {
        let value = &self.constants[constant];
        if self.protocol.constants[constant].value.sort == Sort::Bool {
            (!value.is_zero()).to_string()
        } else {
            value.to_string()
        }
    }
}

/// By halves, since multiplying by one slot at a time takes the square of their number.
fn product_of_sizes(slots: &[Slot]) -> UBig {
    const FEW_SLOTS: usize = 32;
    if slots.len() <= FEW_SLOTS {
        return slots.iter().map(|slot| UBig::from(slot.domain.size())).product();
    }
    let (left, right) = slots.split_at(slots.len() / 2);
    product_of_sizes(left) * product_of_sizes(right)
}

/// One copy of a variable.
#[derive(Clone, Debug)]
pub struct Slot {
    pub variable: VariableId,
    /// Its node or edge.
    pub at: usize,
    pub owner: usize,
    pub domain: Domain,
    /// No move and no fault changes an input. One that is given has a single value.
    pub is_input: bool,
    /// The least value of a number without a bound. Its domain is then that of its starts.
    pub floor: Option<i64>,
}

impl Slot {
    /// Whether a run may give it this value.
    pub fn admits(&self, value: i64) -> bool {
        self.floor.map_or_else(|| self.domain.position(value).is_some(), |floor| value >= floor)
    }
}
