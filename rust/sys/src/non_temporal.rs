//! Stores that bypass the cache, where the processor has them.

use std::ptr;

/// Copies `size` bytes with non-temporal stores.
///
/// # Safety
/// As for [`ptr::copy_nonoverlapping`]. The thread must call [`fence`] before anything reads the target.
#[inline]
pub unsafe fn copy(source: *const u8, target: *mut u8, size: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: all offsets are below `size`, and the non-temporal stores are aligned.
    unsafe {
        use std::arch::x86_64::{_mm_loadu_si128, _mm_stream_si128};
        let head = target.align_offset(64).min(size);
        let tail = head + (size - head) / 64 * 64;
        ptr::copy_nonoverlapping(source, target, head);
        let copy_line = |line: usize| {
            let parts = [0, 16, 32, 48].map(|offset| (offset, _mm_loadu_si128(source.add(line + offset).cast())));
            parts.into_iter().for_each(|(offset, part)| _mm_stream_si128(target.add(line + offset).cast(), part));
        };
        // A load waits for a recent store whose address has the same low bits, so the loads must lead the stores.
        if (1..512).contains(&(target.addr().wrapping_sub(source.addr()) % 4096)) {
            (head..tail).step_by(64).rev().for_each(copy_line);
        } else {
            (head..tail).step_by(64).for_each(copy_line);
        }
        ptr::copy_nonoverlapping(source.add(tail), target.add(tail), size - tail);
    }
    #[cfg(not(target_arch = "x86_64"))]
    // SAFETY: the caller guarantees it.
    unsafe {
        ptr::copy_nonoverlapping(source, target, size)
    }
}

/// Makes this thread's non-temporal stores visible to other threads.
#[inline]
pub fn fence() {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE.
    unsafe {
        std::arch::x86_64::_mm_sfence()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn copies_at_every_distance_within_a_page() {
        let original: Vec<u8> = (0..3 * 4096).map(|index| (index % 251) as u8).collect();
        for target in 4096..2 * 4096 {
            let (mut actual, mut expected) = (original.clone(), original.clone());
            expected.copy_within(3..1000, target);
            let start = actual.as_mut_ptr();
            // SAFETY: both ranges are inside `actual`, and they are disjoint.
            unsafe { super::copy(start.add(3), start.add(target), 997) };
            super::fence();
            assert!(actual == expected, "the copy to offset {target} differs");
        }
    }
}
