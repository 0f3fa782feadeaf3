//! Blocks of bits, in AVX2 registers where the processor has them. All of the crate's `unsafe` is here.
#![allow(unsafe_code)]

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::layout::{MAX_WORDS, Mask};
use crate::base::set::{MARGIN, Set};

/// A signed number of bits, in the form that a load needs.
#[derive(Clone, Copy)]
pub struct Offset {
    words: i64,
    right: u64,
    left: u64,
}

impl Offset {
    pub const ZERO: Self = Self::new(0);

    #[inline(always)]
    pub const fn new(bits: i64) -> Self {
        Self { words: bits >> 6, right: bits as u64 & 63, left: 64 - (bits as u64 & 63) }
    }

    pub fn bits(self) -> i64 {
        self.words * 64 + self.right as i64
    }
}

/// 256 bits.
pub trait Vector: Copy {
    fn from_words(words: [u64; 4]) -> Self;
    fn words(self) -> [u64; 4];
    /// The bits from the offset's place in the first word onwards. Each word may be stale.
    fn load(words: &[AtomicU64; 5], offset: &Offset) -> Self;
    fn and(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    fn without(self, other: Self) -> Self;
    fn is_zero(self) -> bool;
}

#[derive(Clone, Copy)]
pub struct Block<V, const N: usize>([V; N]);

// Closures would not inherit the caller's target features, so these are plain loops.
#[expect(clippy::needless_range_loop)]
impl<V: Vector, const N: usize> Block<V, N> {
    #[inline(always)]
    pub fn from_mask(mask: &Mask) -> Self {
        let mut block = [V::from_words([0; 4]); N];
        for at in 0..N {
            block[at] = V::from_words(mask.as_chunks().0[at]);
        }
        Self(block)
    }

    #[inline(always)]
    pub fn mask(self) -> Mask {
        let mut mask = [0; MAX_WORDS];
        for at in 0..N {
            mask.as_chunks_mut().0[at] = self.0[at].words();
        }
        mask
    }

    /// Of a set's words with their margins, the bits from an offset after a block's start.
    #[inline(always)]
    pub fn load(words: &[AtomicU64], block: usize, offset: &Offset) -> Self {
        let first = ((MARGIN + block * 4 * N) as i64 + offset.words) as usize;
        // No offset reaches past a margin. The mask spares a check for overflow.
        let words = &words[first & usize::MAX >> 1..][..4 * N + 1];
        let mut block = [V::from_words([0; 4]); N];
        for at in 0..N {
            let Some(words) = words[4 * at..].first_chunk() else { unreachable!() };
            block[at] = V::load(words, offset);
        }
        Self(block)
    }

    /// Only one thread may store to a block at a time.
    #[inline(always)]
    pub fn store(self, set: &Set, block: usize) {
        let words = &set.words()[block * 4 * N..][..4 * N];
        let mask = self.mask();
        for at in 0..4 * N {
            words[at].store(mask[at], Relaxed);
        }
    }

    #[inline(always)]
    pub fn and(mut self, other: Self) -> Self {
        for at in 0..N {
            self.0[at] = self.0[at].and(other.0[at]);
        }
        self
    }

    #[inline(always)]
    pub fn or(mut self, other: Self) -> Self {
        for at in 0..N {
            self.0[at] = self.0[at].or(other.0[at]);
        }
        self
    }

    #[inline(always)]
    pub fn without(mut self, other: Self) -> Self {
        for at in 0..N {
            self.0[at] = self.0[at].without(other.0[at]);
        }
        self
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        let mut any = self.0[0];
        for at in 1..N {
            any = any.or(self.0[at]);
        }
        any.is_zero()
    }
}

/// Work on blocks of any width. Everything that `run` calls must be inlined into it.
pub trait Kernel {
    type Output;
    fn run<V: Vector, const N: usize>(self) -> Self::Output;
}

/// Whether to use AVX2: where the processor has it, unless `STABCHECK_NO_SIMD` is set.
#[cfg(target_arch = "x86_64")]
fn wants_avx2() -> bool {
    static WANTED: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {
        let has = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi2");
        has && is_x86_feature_detected!("popcnt") && std::env::var_os("STABCHECK_NO_SIMD").is_none()
    });
    *WANTED
}

pub fn dispatch<K: Kernel>(words: usize, kernel: K) -> K::Output {
    #[cfg(target_arch = "x86_64")]
    if wants_avx2() {
        // SAFETY: the processor has the features that the function enables.
        return unsafe { avx2::run(words, kernel) };
    }
    by_width::<Portable, K>(words, kernel)
}

#[inline(always)]
fn by_width<V: Vector, K: Kernel>(words: usize, kernel: K) -> K::Output {
    match words {
        4 => kernel.run::<V, 1>(),
        8 => kernel.run::<V, 2>(),
        12 => kernel.run::<V, 3>(),
        _ => kernel.run::<V, 4>(),
    }
}

#[derive(Clone, Copy)]
struct Portable([u64; 4]);

impl Vector for Portable {
    fn from_words(words: [u64; 4]) -> Self {
        Self(words)
    }

    fn words(self) -> [u64; 4] {
        self.0
    }

    fn load(words: &[AtomicU64; 5], offset: &Offset) -> Self {
        let words = words.each_ref().map(|word| word.load(Relaxed));
        Self(std::array::from_fn(|at| words[at] >> offset.right | words[at + 1] << 1 << (offset.left - 1)))
    }

    fn and(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] & other.0[at]))
    }

    fn or(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] | other.0[at]))
    }

    fn without(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] & !other.0[at]))
    }

    fn is_zero(self) -> bool {
        self.0 == [0; 4]
    }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;
    use std::sync::atomic::AtomicU64;

    use super::{Kernel, Offset, Vector, by_width};

    /// Named only by [`run`], so wherever one exists the processor has AVX2. That is what makes
    /// each intrinsic below safe.
    #[derive(Clone, Copy)]
    struct Avx2(__m256i);

    #[target_feature(enable = "avx2,bmi2,popcnt")]
    pub fn run<K: Kernel>(words: usize, kernel: K) -> K::Output {
        by_width::<Avx2, K>(words, kernel)
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn load(words: &[AtomicU64; 5], offset: &Offset) -> __m256i {
        let (low, high): (__m256i, __m256i);
        if offset.right.is_multiple_of(8) {
            // SAFETY: as below; the load starts at most 7 bytes in.
            unsafe {
                std::arch::asm!(
                    "vmovdqu {low}, [{words} + {bytes}]",
                    words = in(reg) words.as_ptr(),
                    bytes = in(reg) offset.right / 8,
                    low = out(ymm_reg) low,
                    options(readonly, nostack, preserves_flags),
                );
            }
            return low;
        }
        // SAFETY: both loads are inside `words`. Rust has no atomic vector load, and a plain one
        // would race with other threads' stores; this reads each byte as a relaxed load would.
        unsafe {
            std::arch::asm!(
                "vmovdqu {low}, [{words}]",
                "vmovdqu {high}, [{words} + 8]",
                words = in(reg) words.as_ptr(),
                low = out(ymm_reg) low,
                high = out(ymm_reg) high,
                options(readonly, nostack, preserves_flags),
            );
        }
        let right = _mm256_set1_epi64x(offset.right as i64);
        let left = _mm256_set1_epi64x(offset.left as i64);
        _mm256_or_si256(_mm256_srlv_epi64(low, right), _mm256_sllv_epi64(high, left))
    }

    impl Vector for Avx2 {
        #[inline(always)]
        fn from_words(words: [u64; 4]) -> Self {
            // SAFETY: both are 256 bits, and any bits are a value.
            Self(unsafe { std::mem::transmute::<[u64; 4], __m256i>(words) })
        }

        #[inline(always)]
        fn words(self) -> [u64; 4] {
            // SAFETY: as above.
            unsafe { std::mem::transmute::<__m256i, [u64; 4]>(self.0) }
        }

        #[inline(always)]
        fn load(words: &[AtomicU64; 5], offset: &Offset) -> Self {
            Self(unsafe { load(words, offset) })
        }

        #[inline(always)]
        fn and(self, other: Self) -> Self {
            Self(unsafe { _mm256_and_si256(self.0, other.0) })
        }

        #[inline(always)]
        fn or(self, other: Self) -> Self {
            Self(unsafe { _mm256_or_si256(self.0, other.0) })
        }

        #[inline(always)]
        fn without(self, other: Self) -> Self {
            Self(unsafe { _mm256_andnot_si256(other.0, self.0) })
        }

        #[inline(always)]
        fn is_zero(self) -> bool {
            unsafe { _mm256_testz_si256(self.0, self.0) != 0 }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Load<'a>(&'a Set, i64);

    impl Kernel for Load<'_> {
        type Output = Mask;

        #[inline(always)]
        fn run<V: Vector, const N: usize>(self) -> Mask {
            let here = Block::<V, N>::load(self.0.with_margins(), 0, &Offset::new(self.1));
            let next = Block::load(self.0.with_margins(), 0, &Offset::new(self.1 + 1));
            here.and(next).or(here.without(next)).mask()
        }
    }

    #[test]
    fn both_kinds_of_vector_read_the_bits_at_any_shift() {
        let set = Set::empty(2048);
        (0..2048).filter(|bit| bit * bit % 7 < 3).for_each(|bit| set.insert(bit));
        for (words, position) in [4, 8, 12, 16].into_iter().flat_map(|words| (-130..1200).map(move |at| (words, at))) {
            let mut expected = [0; MAX_WORDS];
            for lane in (0..words * 64).filter(|&lane| (0..2048).contains(&(position + lane as i64))) {
                expected[lane / 64] |= u64::from(set.contains((position + lane as i64) as usize)) << (lane % 64);
            }
            assert_eq!(dispatch(words, Load(&set, position)), expected);
            assert_eq!(by_width::<Portable, _>(words, Load(&set, position)), expected);
        }
    }
}
