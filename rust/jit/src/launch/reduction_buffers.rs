//! Each thread's copies of the buffers of a launch's [reductions](Reduction). The last thread to finish combines them.

use clove_ir::Type;
use clove_vectorize::Reduction;
use clove_vectorize::abi::frame;
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

/// By the index of the kernel parameter.
type Reductions = BTreeMap<usize, Reduction>;

/// One copy of each buffer, in words so that it is aligned.
pub struct Copies(Vec<Box<[u64]>>);

#[derive(Default)]
pub struct ReductionBuffers {
    /// The copies that no thread is using.
    idle: Mutex<Vec<Copies>>,
}

impl ReductionBuffers {
    /// Points `frame` at a set of copies.
    pub fn acquire(&self, reductions: &Reductions, frame: &mut [u64]) -> Copies {
        let allocate = |(&parameter, &reduction): (&usize, &Reduction)| {
            vec![get_identity_word(reduction); frame[frame::get_memory_index(parameter) + 1].div_ceil(8) as usize]
                .into()
        };
        let idle = self.idle.lock().pop();
        let mut copies = idle.unwrap_or_else(|| Copies(reductions.iter().map(allocate).collect()));
        for (&parameter, copy) in reductions.keys().zip(&mut copies.0) {
            frame[frame::get_memory_index(parameter)] = copy.as_mut_ptr().expose_provenance() as u64;
        }
        copies
    }

    pub fn release(&self, copies: Copies) {
        self.idle.lock().push(copies);
    }

    /// Adds the released copies to the buffers of `frame`, and discards them.
    ///
    /// # Safety
    /// The frame's memories are valid, and those of the reductions are aligned to eight bytes.
    pub unsafe fn combine(&self, reductions: &Reductions, frame: &[u64]) {
        let all_copies = std::mem::take(&mut *self.idle.lock());
        for (position, (&parameter, &reduction)) in reductions.iter().enumerate() {
            let [start, size] = [0, 1].map(|field| frame[frame::get_memory_index(parameter) + field] as usize);
            let identity = get_identity_word(reduction);
            for word in 0..size.div_ceil(8) {
                let updates = all_copies.iter().map(|copies| copies.0[position][word]).filter(|&bits| bits != identity);
                let Some(total) = updates.reduce(|a, b| combine_words(reduction, a, b)) else { continue };
                let address = std::ptr::with_exposed_provenance_mut::<u64>(start + 8 * word);
                // Another launch may be updating the same buffer.
                if 8 * word + 8 <= size {
                    // SAFETY: the word is inside the memory and aligned.
                    let whole = unsafe { AtomicU64::from_ptr(address) };
                    whole.update(Relaxed, Relaxed, |old| combine_words(reduction, old, total));
                } else {
                    // SAFETY: a word that passes the end has changed only if its first half is an element inside it.
                    let half = unsafe { AtomicU32::from_ptr(address.cast()) };
                    half.update(Relaxed, Relaxed, |old| combine_words(reduction, old.into(), total) as u32);
                }
            }
        }
    }
}

fn get_identity_word(Reduction { operation, ty }: Reduction) -> u64 {
    operation.get_identity(ty) * if ty == Type::I32 { 1 << 32 | 1 } else { 1 }
}

/// Combines each element of one word with that of another.
fn combine_words(Reduction { operation, ty }: Reduction, a: u64, b: u64) -> u64 {
    let combine = |shift: u32| operation.eval(ty, ty.truncate(a >> shift), ty.truncate(b >> shift)) << shift;
    if ty == Type::I32 { combine(0) | combine(32) } else { combine(0) }
}
