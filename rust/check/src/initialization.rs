//! The shadow memory for uninitialized values in one local or private variable.

use clove_ir::pointer;
use clove_ir::probe::COPY_FLAG;
use rustc_hash::FxHashMap;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ByteState {
    Initialized,
    /// It is its own origin.
    Unwritten,
    /// It was written with a value that derives from another variable.
    Derived,
}

/// The copies of a private variable follow one another.
#[derive(Default)]
pub struct Initialization {
    pub states: Vec<ByteState>,
    /// The shadow of each derived byte.
    shadows: FxHashMap<usize, u64>,
}

impl Initialization {
    /// Returns the shadow of the value in `bytes`, to which `pointer` points.
    #[inline]
    pub fn load(&self, pointer: u64, bytes: Range<usize>) -> u64 {
        let states = &self.states[bytes.clone()];
        match states.iter().position(|&state| state != ByteState::Initialized) {
            None => 0,
            Some(distance) if states[distance] == ByteState::Unwritten => (pointer + distance as u64) | COPY_FLAG,
            Some(distance) => self.shadows[&(bytes.start + distance)],
        }
    }

    /// Returns how many bytes it has allocated.
    #[inline]
    pub fn store(&mut self, pointer: u64, bytes: Range<usize>, shadow: u64) -> usize {
        let is_own = || shadow & COPY_FLAG != 0 && pointer::unpack(shadow & !COPY_FLAG).0 == pointer::unpack(pointer).0;
        let capacity = self.shadows.capacity();
        self.states[bytes.clone()].fill(match shadow {
            0 => ByteState::Initialized,
            _ if is_own() => ByteState::Unwritten,
            _ => {
                self.shadows.extend(bytes.map(|byte| (byte, shadow)));
                ByteState::Derived
            }
        });
        self.shadows.capacity().saturating_sub(capacity) * size_of::<(usize, u64)>()
    }
}
