//! Where each state's bit is: a few low digits make a block, and the high digits number the blocks.

use stabcheck_verdict::{Budget, ResourceLimit};

use crate::eval::Radix;
use crate::system::System;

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
}

/// The most sets that a verdict holds at once. One that holds needs three.
const SETS: u128 = 5;

/// A layout, with the bytes that its sets and indexes need, if those can be afforded.
pub fn lay_out(system: &System, budget: &Budget) -> Result<(Layout, u128), ResourceLimit> {
    budget.afford(system.states() / 8 * SETS)?;
    let layout = Layout::new(system);
    let per_block = layout.words as u128 * 8 * SETS + (system.nodes.len() as u128 + 5) * 4;
    let bytes = u128::from(layout.high.count) * per_block;
    budget.claim(bytes)?;
    if layout.high.count >= u32::MAX.into() {
        return Err(ResourceLimit::Other(
            "the space has more than 2^32 blocks of states; try a smaller network".to_owned(),
        ));
    }
    Ok((layout, bytes))
}

impl Layout {
    pub fn new(system: &System) -> Self {
        let sizes = system.sizes();
        let mut low = choose_low(system);
        low.sort_unstable();
        let high = Radix::new((0..sizes.len()).filter(|digit| !low.contains(digit)).collect(), sizes);
        let low = Radix::new(low, sizes);
        let words = words_for(low.count);
        let stride = |digit| match (low.place_of(digit), high.place_of(digit)) {
            (Some(place), _) => low.strides[place],
            (_, place) => place.map_or(0, |place| high.strides[place].saturating_mul(words as u64 * 64)),
        };
        Self { strides: (0..sizes.len()).map(stride).collect(), low, high, words }
    }

    pub fn blocks(&self) -> usize {
        self.high.count as usize
    }

    pub fn block_bits(&self) -> usize {
        self.words * 64
    }

    pub fn is_low(&self, digit: usize) -> bool {
        self.low.digits.contains(&digit)
    }

    pub fn digits_at(&self, position: usize) -> Vec<u64> {
        let mut digits = vec![0; self.strides.len()];
        for (radix, valuation) in
            [(&self.low, position % self.block_bits()), (&self.high, position / self.block_bits())]
        {
            for (place, &digit) in radix.digits.iter().enumerate() {
                digits[digit] = radix.value(place, valuation as u64);
            }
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
    let (mut best, mut least) = (Vec::new(), f64::INFINITY);
    for seed in (0..sizes.len()).filter(|&seed| !sizes[..seed].contains(&sizes[seed])) {
        let (mut low, mut states, mut terms) = (Vec::new(), 1, vec![1.0; system.nodes.len()]);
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
