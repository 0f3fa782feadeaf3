//! Where each state's bit is: a few low digits make a block, and the high digits number the blocks.
//!
//! A digit that is too large for a block may be *split*. It is then the only low digit, with one value for each
//! bit of a block, and also the first high digit, which says which stretch of its values a block has.

use std::cmp::Reverse;
use std::ops::Range;

use stabcheck_lang::Scheduler;
use stabcheck_verdict::{Budget, ResourceLimit, SearchLimit};

use crate::base::set::Set;
use crate::system::System;
use crate::system::radix::Radix;
use crate::system::survey::{self, Variety};
use crate::tuning::SPARSE_BLOCK;

/// The most words in a block.
pub const MAX_WORDS: usize = 16;
/// A set of a block's states.
pub type Mask = [u64; MAX_WORDS];

pub struct Layout {
    pub low: Radix,
    pub high: Radix,
    /// In a block: 4, 8, 12 or 16.
    pub words: usize,
    /// How far the bit moves when each digit grows by one.
    pub strides: Vec<u64>,
    /// If a digit is split, how many of its values its last stretch has.
    last_stretch: Option<usize>,
}

/// The most sets that a verdict holds at once. One that holds needs three.
const SETS: u128 = 5;

/// A layout, with the bytes that its sets and indexes need, if those can be afforded.
pub fn lay_out(system: &System, scheduler: Scheduler, budget: &Budget) -> Result<(Layout, u128), ResourceLimit> {
    budget.afford(system.states() / 8 * SETS)?;
    let layout = Layout::new(system, scheduler);
    let per_block = layout.words as u128 * 8 * SETS + (system.nodes.len() as u128 + 5) * 4;
    let bytes = u128::from(layout.high.count) * per_block;
    budget.claim(bytes)?;
    if layout.high.count >= u32::MAX.into() {
        return Err(SearchLimit::Blocks.into());
    }
    Ok((layout, bytes))
}

impl Layout {
    fn new(system: &System, scheduler: Scheduler) -> Self {
        let sizes = system.sizes();
        let is_worth_a_survey = scheduler.moves_several() && system.states() >= system.tuning.survey_states.into();
        let mut low = if is_worth_a_survey { choose_low_for_several(system) } else { choose_low(system) };
        low.sort_unstable();
        let mut high: Vec<_> = (0..sizes.len()).filter(|digit| !low.contains(digit)).collect();
        if is_worth_a_survey {
            // With the busiest digits first, most steps lead to blocks nearby, which are in the cache.
            let changes = survey::changes(system);
            high.sort_by_key(|&digit| {
                Reverse((4.0 * changes[digit] / (sizes[digit] as f64).log2().max(1.0)).round() as u64)
            });
        }
        let mut high = Radix::new(high, sizes);
        let mut low = Radix::new(low, sizes);
        let mut last_stretch = None;
        let stretch = system.tuning.block_states.next_multiple_of(256);
        if low.count < SPARSE_BLOCK
            && let Some(digit) =
                (0..sizes.len()).filter(|&digit| sizes[digit] > stretch).min_by_key(|&digit| Reverse(sizes[digit]))
        {
            let with_size = |size| [&sizes[..digit], &[size], &sizes[digit + 1..]].concat();
            let others = (0..sizes.len()).filter(|&other| other != digit);
            high = Radix::new([digit].into_iter().chain(others).collect(), &with_size(sizes[digit].div_ceil(stretch)));
            low = Radix::new(vec![digit], &with_size(stretch));
            last_stretch = Some(((sizes[digit] - 1) % stretch + 1) as usize);
        }
        let words = words_for(low.count);
        let stride = |digit| match (low.place_of(digit), high.place_of(digit)) {
            (Some(place), _) => low.strides[place],
            (_, place) => place.map_or(0, |place| high.strides[place].saturating_mul(words as u64 * 64)),
        };
        Self { strides: (0..sizes.len()).map(stride).collect(), low, high, words, last_stretch }
    }

    pub fn blocks(&self) -> usize {
        self.high.count as usize
    }

    pub fn empty_set(&self) -> Set {
        Set::empty(self.blocks() * self.block_bits())
    }

    pub fn block_bits(&self) -> usize {
        self.words * 64
    }

    /// Dividing by a constant is much the quicker.
    #[inline(always)]
    pub fn block_and_lane(&self, position: usize) -> (usize, usize) {
        let block = match self.words {
            4 => position / 256,
            8 => position / 512,
            12 => position / 768,
            _ => position / 1024,
        };
        (block, position - block * self.block_bits())
    }

    pub fn is_split(&self) -> bool {
        self.last_stretch.is_some()
    }

    /// The positions in a block that are past the end of a split digit.
    pub fn padding(&self, block: usize) -> Range<usize> {
        let end = (block + 1) * self.block_bits();
        let is_last = |_: &usize| (block as u64 + 1).is_multiple_of(self.high.sizes[0]);
        self.last_stretch.filter(is_last).map_or(end, |values| block * self.block_bits() + values)..end
    }

    /// What one unit of a place among the high digits adds to its digit.
    pub fn weight_of_high(&self, place: usize) -> u64 {
        if place == 0 && self.is_split() { self.low.count } else { 1 }
    }

    pub fn is_low(&self, digit: usize) -> bool {
        self.low.digits.contains(&digit)
    }

    pub fn position(&self, digits: impl Iterator<Item = u64>) -> usize {
        digits.zip(&self.strides).map(|(digit, stride)| digit * stride).sum::<u64>() as usize
    }

    pub fn digits_at(&self, position: usize) -> Vec<u64> {
        let mut digits = vec![0; self.strides.len()];
        let (block, lane) = self.block_and_lane(position);
        for (place, &digit) in self.low.digits.iter().enumerate() {
            digits[digit] = self.low.value(place, lane as u64);
        }
        for (place, &digit) in self.high.digits.iter().enumerate() {
            digits[digit] += self.high.value(place, block as u64) * self.weight_of_high(place);
        }
        digits
    }

    /// For each valuation of some low digits, the states that have it.
    pub fn masks(&self, part: &Radix) -> Vec<Mask> {
        let mut masks = vec![[0; MAX_WORDS]; part.count as usize];
        for (lane, valuation) in self.low.restrictions(part).into_iter().enumerate() {
            masks[valuation as usize][lane / 64] |= 1 << (lane % 64);
        }
        masks
    }

    /// The bits of a block that are states.
    pub fn full(&self) -> Mask {
        let word = |at: usize| u64::MAX.checked_shr(((at as u64 + 1) * 64).saturating_sub(self.low.count) as u32);
        std::array::from_fn(|at| word(at).unwrap_or(0))
    }
}

fn words_for(states: u64) -> usize {
    states.div_ceil(256) as usize * 4
}

pub fn unite(mask: &mut Mask, other: &Mask) {
    mask.iter_mut().zip(other).for_each(|(word, other)| *word |= other);
}

/// Grows a block greedily from a digit of each size, and keeps the one that costs least for each state.
fn choose_low(system: &System) -> Vec<usize> {
    let sizes = system.sizes();
    let most = system.tuning.block_states;
    if system.states() <= most.into() {
        return (0..sizes.len()).collect();
    }
    // A node needs a term for each valuation of the low digits that it changes, or that say by how much.
    let mut users = vec![Vec::new(); sizes.len()];
    for (p, node) in system.nodes.iter().enumerate() {
        let amounts: Vec<_> = node.outcomes().flat_map(|outcome| &outcome.adds).map(|add| add.1).collect();
        let mut digits = [system.support(&amounts), node.written()].concat();
        digits.sort_unstable();
        digits.dedup();
        digits.into_iter().for_each(|digit| users[digit].push(p));
    }
    let mut best = Vec::new();
    let mut least = f64::INFINITY;
    for seed in (0..sizes.len()).filter(|&seed| !sizes[..seed].contains(&sizes[seed])) {
        let mut low = Vec::new();
        let mut states = 1;
        let mut terms = vec![1.0; system.nodes.len()];
        let mut next = Some(seed).filter(|&seed| sizes[seed] <= most);
        // Many values of a digit have the same effect, so the terms grow more like the square root of its size.
        let growth = |digit: usize| (sizes[digit] as f64).sqrt();
        while let Some(digit) = next {
            low.push(digit);
            states *= sizes[digit];
            users[digit].iter().for_each(|&p| terms[p] *= growth(digit));
            let cost = (terms.iter().sum::<f64>() + 4.0) * (words_for(states) + 4) as f64 / states as f64;
            if cost < least {
                (best, least) = (low.clone(), cost);
            }
            let price = |&digit: &usize| {
                let added: f64 = users[digit].iter().map(|&p| terms[p] * (growth(digit) - 1.0)).sum();
                (added / (sizes[digit] as f64).ln() * 1024.0) as u64
            };
            let fits = |digit: &usize| !low.contains(digit) && (2..=most / states).contains(&sizes[*digit]);
            next = (0..sizes.len()).filter(fits).min_by_key(price);
        }
    }
    best
}

/// The same for steps of several nodes, whose cost is the product of the different moves that the nodes have in
/// a block, but for the nodes that the low digits leave alone. It grows a block from each digit.
fn choose_low_for_several(system: &System) -> Vec<usize> {
    let sizes = system.sizes();
    let most = system.tuning.block_states;
    let varieties: Vec<_> = system.nodes.iter().map(|node| Variety::of(system, node)).collect();
    let mut writers = vec![0; sizes.len()];
    system.nodes.iter().flat_map(|node| node.written()).for_each(|digit| writers[digit] += 1);
    let can_factor = !system.has_coins();
    let cost_of_a_state = |low: &[usize]| {
        let states = low.iter().map(|&digit| sizes[digit]).product::<u64>();
        let shared = low.iter().filter(|&&digit| writers[digit] > 1).map(|&digit| sizes[digit] as f64).product::<f64>();
        let mut singles = 4.0;
        let mut aloof = 1.0;
        let mut on_masks = shared;
        let mut by_state = 1.0;
        for Variety { enabled, factors } in &varieties {
            let factors = factors.iter().filter(|factor| low.contains(&factor.0));
            let moves = factors.clone().fold(*enabled, |moves, factor| moves * factor.1);
            singles += moves;
            if can_factor && factors.count() == 0 {
                aloof *= 1.0 + enabled;
            } else {
                (on_masks, by_state) = (on_masks * (1.0 + moves), by_state * (1.0 + enabled));
            }
        }
        // A state meets many passes, and in only a few of them does it need more than single moves.
        let of_a_block = (words_for(states) + 8) as f64;
        let joint = (on_masks * of_a_block).min(states as f64 * (by_state + 4.0) * 4.0);
        ((8.0 * singles + 4.0 * aloof) * of_a_block + joint) / states as f64
    };
    let mut best = Vec::new();
    let mut least = f64::INFINITY;
    for seed in (0..sizes.len()).filter(|&seed| sizes[seed] <= most) {
        let mut low = vec![seed];
        loop {
            let states = low.iter().map(|&digit| sizes[digit]).product::<u64>();
            let cost = cost_of_a_state(&low);
            // Sparse blocks would also waste memory.
            let waste = (words_for(states) * 64) as f64 / states as f64;
            if cost * waste < least {
                (best, least) = (low.clone(), cost * waste);
            }
            let fits = |digit: &usize| !low.contains(digit) && (2..=most / states).contains(&sizes[*digit]);
            let price = |digit: usize| {
                (cost_of_a_state(&[&low[..], &[digit]].concat()) / cost).ln() / (sizes[digit] as f64).ln()
            };
            let priced = (0..sizes.len()).filter(fits).map(|digit| (price(digit), digit));
            let Some((_, digit)) = priced.min_by(|a, b| a.0.total_cmp(&b.0)) else { break };
            low.push(digit);
        }
    }
    best
}
