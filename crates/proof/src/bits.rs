//! Sets of small numbers, as slices of words.

pub fn words(bits: usize) -> usize {
    bits.div_ceil(64)
}

#[inline]
pub fn for_each_bit(mask: &[u64], mut f: impl FnMut(usize)) {
    for (at, &word) in mask.iter().enumerate() {
        let mut rest = word;
        while rest != 0 {
            f(64 * at + rest.trailing_zeros() as usize);
            rest &= rest - 1;
        }
    }
}

#[inline]
pub fn has_bit(mask: &[u64], bit: usize) -> bool {
    mask[bit / 64] >> (bit % 64) & 1 != 0
}

#[inline]
pub fn set_bit(mask: &mut [u64], bit: usize) {
    mask[bit / 64] |= 1 << (bit % 64);
}

#[inline]
pub fn intersect(a: &[u64], b: &[u64]) -> bool {
    a.iter().zip(b).any(|(a, b)| a & b != 0)
}

#[inline]
pub fn unite(set: &mut [u64], more: &[u64]) {
    set.iter_mut().zip(more).for_each(|(word, more)| *word |= more);
}
