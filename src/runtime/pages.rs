//! The pages of large blocks of memory.

use std::mem::MaybeUninit;

/// Asks for huge pages, which are quicker both to map and to find. It is only a hint.
#[cfg(target_os = "linux")]
pub fn prefer_huge_pages<T>(memory: &mut [MaybeUninit<T>]) {
    const HUGE_PAGE: usize = 2 << 20;
    let start = memory.as_mut_ptr().cast::<libc::c_void>();
    let skipped = start.addr().wrapping_neg() % HUGE_PAGE;
    let length = size_of_val(memory).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    // SAFETY: the range is empty or lies within `memory`, and this advice changes no contents.
    unsafe { libc::madvise(start.wrapping_byte_add(skipped), length, libc::MADV_HUGEPAGE) };
}

#[cfg(not(target_os = "linux"))]
pub fn prefer_huge_pages<T>(_: &mut [MaybeUninit<T>]) {}
