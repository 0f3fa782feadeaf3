//! A quick hash that is the same on every run.

/// Multiplies, and folds the product's high half into its low one, so that every bit affects every other.
#[inline(always)]
fn fold(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    product as u64 ^ (product >> 64) as u64
}

/// The constants are arbitrary odd numbers with about as many ones as zeros.
#[inline(always)]
pub fn of_words(words: &[u64]) -> u64 {
    let mixed = words.iter().fold(0x243f_6a88_85a3_08d3, |hash, word| fold(hash ^ word, 0x9e37_79b9_7f4a_7c15));
    fold(mixed, 0xd6e8_feb8_6659_fd93)
}
