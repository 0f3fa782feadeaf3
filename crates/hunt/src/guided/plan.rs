//! A start, and a scheduler that takes the move with the highest score.

use hashbrown::HashMap;
use stabcheck_lang::{Configuration, Instance};

use crate::dice::Dice;

/// The gap between the scores of two nodes that follow each other in a fresh plan.
const RANK: i64 = 16;

#[derive(Clone, Copy, Default)]
pub(super) struct Weight {
    pub score: i64,
    /// Whether the move does the opposite of what [`Plan::moves_together`] says.
    pub is_contrary: bool,
}

/// What a weight applies to, from the widest to the narrowest. A move has the sum of the four that apply to it.
#[derive(Clone, Copy)]
pub(super) struct Traits {
    pub rule: usize,
    pub node: usize,
    /// A hash of the node and its way to move.
    pub habit: u64,
    /// A hash of those and of all that the node reads.
    pub situation: u64,
}

#[derive(Clone)]
pub(crate) struct Plan {
    pub(super) start: Configuration,
    pub(super) by_rule: Vec<Weight>,
    pub(super) by_node: Vec<Weight>,
    /// Habits and situations.
    pub(super) by_hash: HashMap<u64, Weight>,
    /// What a move gains for each node that it leaves enabled.
    pub(super) greed: i64,
    /// What it gains for each step that its node has not moved in.
    pub(super) patience: i64,
    /// Whether the other nodes join the best move, where the scheduler leaves that open.
    pub(super) moves_together: bool,
}

impl Plan {
    /// It serves the nodes in an order that often matters, or in a random one.
    pub(super) fn fresh(instance: &Instance, start: Configuration, dice: &mut Dice) -> Self {
        let network = &instance.network;
        let mut shuffled: Vec<usize> = (0..network.nodes()).collect();
        let mut orders = vec![shuffled.clone()];
        dice.shuffle(&mut shuffled);
        orders.push(shuffled);
        orders.extend(network.ids.clone());
        orders.extend(network.root.map(|root| network.distances(root)));
        let sign = if dice.flip() { RANK } else { -RANK };
        let weight = |&rank: &usize| Weight { score: sign * rank.min(network.nodes()) as i64, is_contrary: false };
        let mut plan = Self {
            start,
            by_rule: vec![Weight::default(); instance.protocol.rules.len()],
            by_node: dice.pick(&orders).iter().map(weight).collect(),
            by_hash: HashMap::new(),
            greed: 0,
            patience: 0,
            moves_together: dice.flip(),
        };
        plan.greed = if dice.flip() { plan.span() } else { 0 };
        plan
    }

    /// More than the scores of a fresh plan differ by.
    pub(super) fn span(&self) -> i64 {
        RANK * self.by_node.len() as i64
    }

    #[inline]
    pub(super) fn weight(&self, traits: Traits) -> Weight {
        let hashed = |hash| self.by_hash.get(&hash).copied().unwrap_or_default();
        let parts =
            [self.by_rule[traits.rule], self.by_node[traits.node], hashed(traits.habit), hashed(traits.situation)];
        let mut sum = Weight::default();
        for part in parts {
            sum.score += part.score;
            sum.is_contrary ^= part.is_contrary;
        }
        sum
    }

    /// Whether it can be followed on this instance, which may differ from the one that it was made for.
    pub(super) fn fits(&self, instance: &Instance) -> bool {
        let is_within =
            instance.slots.iter().zip(&self.start).all(|(slot, &value)| slot.domain.position(value).is_some());
        self.start.len() == instance.slots.len()
            && self.by_node.len() == instance.network.nodes()
            && self.by_rule.len() == instance.protocol.rules.len()
            && is_within
    }
}
