//! What a state holds beside its configuration: the counters of `bounded:K`, and whom a round waits for.

use stabcheck_verdict::{ResourceLimit, SearchLimit};

use super::codec::{Codec, Field};
use crate::base::set::members;
use crate::mdp::Constraints;
use crate::system::Nodes;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Product {
    /// The K of `bounded:K`.
    pub bound: Option<u32>,
    /// The nodes and fair rules that a round waits for if they are enabled at its beginning. None if no rounds are
    /// counted.
    pub awaited: Constraints,
}

/// Where a product's fields are, after the words of the configuration.
pub struct Extension {
    pub product: Product,
    words: usize,
    /// For each node, how often each other node has moved while it waited.
    rows: Vec<Field>,
    counter_bits: u32,
    /// The constraints that the present round waits for, a word at a time.
    pending: Vec<Field>,
}

impl Extension {
    pub fn new(product: Product, configuration: &Codec, nodes: usize) -> Result<Self, ResourceLimit> {
        let counter_bits = product.bound.map_or(0, |bound| bound.ilog2() + 1);
        let row_bits = nodes as u32 * counter_bits;
        if row_bits > u64::BITS {
            return Err(SearchLimit::Counters.into());
        }
        let rows = if product.bound.is_some() { nodes } else { 0 };
        let mut widths = vec![row_bits; rows];
        let pending_bits = Constraints::BITS - product.awaited.leading_zeros();
        for first in (0..pending_bits).step_by(u64::BITS as usize) {
            widths.push((pending_bits - first).min(u64::BITS));
        }
        let Codec { mut fields, words } = Codec::after(configuration.words, widths, u64::BITS);
        let pending = fields.split_off(rows);
        Ok(Self { product, words, rows: fields, counter_bits, pending })
    }

    pub fn words(&self) -> usize {
        self.words
    }

    /// How often `q` has moved while `p` waited.
    #[inline(always)]
    pub fn counter(&self, state: &[u64], p: usize, q: usize) -> u32 {
        (self.rows[p].get(state) >> (q as u32 * self.counter_bits) & ((1 << self.counter_bits) - 1)) as u32
    }

    pub fn counters(&self, state: &[u64]) -> Option<Vec<Vec<u32>>> {
        let nodes = self.rows.len();
        let row = |p: usize| (0..nodes).map(|q| self.counter(state, p, q)).collect();
        self.product.bound.map(|_| (0..nodes).map(row).collect())
    }

    /// Counts a step against the nodes that still wait after it, and clears the other enabled nodes' counters.
    #[inline(always)]
    pub fn count_step(&self, after: &mut [u64], movers: Nodes, enabled: Nodes, waiting: Nodes) {
        let overtakes: u64 = members(movers).map(|q| 1 << (q as u32 * self.counter_bits)).sum();
        for p in members(enabled) {
            let row = self.rows[p];
            row.set(after, if waiting >> p & 1 != 0 { row.get(after) + overtakes } else { 0 });
        }
    }

    /// The constraints that the present round waits for. Empty between two rounds.
    #[inline(always)]
    pub fn pending(&self, state: &[u64]) -> Constraints {
        let highest_first = self.pending.iter().rev();
        highest_first.fold(0, |pending, field| pending << u64::BITS | Constraints::from(field.get(state)))
    }

    #[inline(always)]
    pub fn set_pending(&self, state: &mut [u64], mut pending: Constraints) {
        for field in &self.pending {
            field.set(state, pending as u64);
            pending >>= u64::BITS;
        }
    }
}
