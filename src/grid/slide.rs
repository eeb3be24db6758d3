//! Moving the words of two neighbouring vectors by one, which every shift of a set begins with.

use fearless_simd::prelude::*;
use fearless_simd::u64x4;

/// The four words of `low` and `high` from number `FIRST` on, which is 1 or 3.
#[inline(always)]
pub fn slide<const FIRST: usize, S: Simd>(low: u64x4<S>, high: u64x4<S>) -> u64x4<S> {
    #[cfg(target_arch = "x86_64")]
    if const { size_of::<S::u64s>() == size_of::<u64x4<S>>() } {
        // SAFETY: only AVX2 has vectors of this size, and a value of `S` proves its instructions.
        return unsafe { avx2::slide::<FIRST>(low.into(), high.into()) }.simd_into(low.simd);
    }
    low.slide::<FIRST>(high)
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::asm;
    use std::arch::x86_64::{__m256i, _mm256_alignr_epi8};

    /// From intrinsics the compiler makes a `vpermq`, for which AMD's processors wait twice as long.
    #[target_feature(enable = "avx2")]
    #[inline]
    pub fn slide<const FIRST: usize>(low: __m256i, high: __m256i) -> __m256i {
        let middle;
        // SAFETY: the instruction is part of AVX2, and touches nothing but these registers.
        unsafe {
            asm!(
                "vperm2i128 {}, {}, {}, 0x21",
                lateout(ymm_reg) middle,
                in(ymm_reg) low,
                in(ymm_reg) high,
                options(pure, nomem, nostack, preserves_flags),
            );
        }
        match FIRST {
            1 => _mm256_alignr_epi8::<8>(middle, low),
            _ => _mm256_alignr_epi8::<8>(high, middle),
        }
    }
}
