//! The table that gives objects of one kind their handles, and that validates a handle without dereferencing it.
//!
//! An ICD loader reads the dispatch pointer at the start of any handle, even a stale one. So a handle is the address of
//! a dispatch pointer in a slot, and slots are never freed. A slot has one such pointer for each generation, and waits
//! in a queue between generations: an address is reused only after `GENERATION_COUNT * quarantine_length` other objects
//! have been destroyed. The table's size is bounded by the quarantine and the peak number of live objects.
//!
//! A lookup is one compare-and-swap on the slot. No operation takes a lock, except to add a chunk of slots.

use crate::dispatch::DISPATCH;
use clove::cl::cl_icd::cl_icd_dispatch;
use crossbeam_queue::SegQueue;
use parking_lot::RwLock;
use std::cell::UnsafeCell;
use std::ffi::c_void;
use std::ops::{Deref, Range};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};

pub const GENERATION_COUNT: usize = 16;
/// Each further chunk has twice the slots of the one before it.
const FIRST_CHUNK_LENGTH: usize = 64;
const CHUNK_COUNT: usize = 24;

// A slot's state has three fields. The low 32 bits count all references, and are 0 if the slot is vacant. The next 28
// count those of them that the application owns. The top 4 are the generation.
const REFERENCE: u64 = 1;
const APPLICATION_REFERENCE: u64 = 1 << 32;
const GENERATION: u64 = 1 << (u64::BITS - GENERATION_COUNT.ilog2());
const MAX_APPLICATION_REFERENCES: u64 = GENERATION / APPLICATION_REFERENCE - 1;

fn count_references(state: u64) -> u64 {
    state % APPLICATION_REFERENCE
}

fn count_application_references(state: u64) -> u64 {
    state % GENERATION / APPLICATION_REFERENCE
}

fn get_generation(state: u64) -> usize {
    (state / GENERATION) as usize
}

#[repr(C)]
struct Slot<T> {
    dispatch: [&'static cl_icd_dispatch; GENERATION_COUNT],
    state: AtomicU64,
    value: UnsafeCell<Option<T>>,
}

// SAFETY: `value` is only read while `state` counts references, and is written by one thread while it counts none.
unsafe impl<T: Send + Sync> Sync for Slot<T> {}

/// The addresses of the chunks of all tables.
static CHUNK_RANGES: RwLock<Vec<Range<usize>>> = RwLock::new(Vec::new());

/// Returns whether `handle` is or was one of any table's.
pub fn is_own_handle(handle: *mut c_void) -> bool {
    CHUNK_RANGES.read().iter().any(|range| range.contains(&handle.addr()))
}

pub struct HandleTable<T: 'static> {
    chunks: [OnceLock<Box<[Slot<T>]>>; CHUNK_COUNT],
    /// How many slots have been used at least once.
    slot_count: AtomicUsize,
    /// Those of them that are vacant, in the order in which they became so.
    vacant_slots: SegQueue<&'static Slot<T>>,
    quarantine_length: usize,
}

impl<T> HandleTable<T> {
    pub const fn new(quarantine_length: usize) -> Self {
        Self {
            chunks: [const { OnceLock::new() }; CHUNK_COUNT],
            slot_count: AtomicUsize::new(0),
            vacant_slots: SegQueue::new(),
            quarantine_length,
        }
    }

    /// Stores `value`, and returns the only reference to it.
    pub fn insert(&'static self, value: T) -> Reference<T> {
        let reused = if self.vacant_slots.len() > self.quarantine_length { self.vacant_slots.pop() } else { None };
        let slot = reused.unwrap_or_else(|| self.add_slot());
        // SAFETY: the slot is vacant, and was given to this thread alone.
        unsafe { *slot.value.get() = Some(value) };
        slot.state.store(slot.state.load(Relaxed).wrapping_add(GENERATION) + REFERENCE, Release);
        Reference { table: self, slot }
    }

    fn add_slot(&self) -> &Slot<T> {
        let position = self.slot_count.fetch_add(1, Relaxed) + FIRST_CHUNK_LENGTH;
        let chunk_index = (position / FIRST_CHUNK_LENGTH).ilog2() as usize;
        let length = FIRST_CHUNK_LENGTH << chunk_index;
        let create_slot = |_| Slot { dispatch: [&DISPATCH; _], state: AtomicU64::new(0), value: UnsafeCell::new(None) };
        let create_chunk = || {
            let chunk: Box<[_]> = (0..length).map(create_slot).collect();
            CHUNK_RANGES.write().push(chunk.as_ptr().addr()..chunk.as_ptr_range().end.addr());
            chunk
        };
        &self.chunks[chunk_index].get_or_init(create_chunk)[position - length]
    }

    /// Returns a new reference to the object that `handle` names, or `None` for any other address.
    pub fn get(&'static self, handle: *mut c_void) -> Option<Reference<T>> {
        let slot =
            self.chunks.iter().filter_map(OnceLock::get).find_map(|chunk| {
                chunk.get(handle.addr().wrapping_sub(chunk.as_ptr().addr()) / size_of::<Slot<T>>())
            })?;
        let acquire =
            |state| (count_references(state) > 0 && slot.get_handle(state) == handle).then(|| state + REFERENCE);
        slot.state.try_update(Acquire, Relaxed, acquire).ok()?;
        Some(Reference { table: self, slot })
    }

    #[cfg(test)]
    pub fn count_slots(&self) -> usize {
        self.slot_count.load(Relaxed)
    }
}

impl<T> Slot<T> {
    fn get_handle(&self, state: u64) -> *mut c_void {
        std::ptr::from_ref(&self.dispatch[get_generation(state)]).cast_mut().cast()
    }
}

/// A counted reference, which keeps an object and its handle valid.
pub struct Reference<T: 'static> {
    table: &'static HandleTable<T>,
    slot: &'static Slot<T>,
}

impl<T> Reference<T> {
    pub fn handle(&self) -> *mut c_void {
        self.slot.get_handle(self.slot.state.load(Relaxed))
    }

    /// Returns the number of references besides this one.
    pub fn count_others(&self) -> u32 {
        (count_references(self.slot.state.load(Relaxed)) - 1) as u32
    }

    /// Gives this reference to the application, and returns the handle.
    pub fn into_handle(self) -> *mut c_void {
        let this = std::mem::ManuallyDrop::new(self);
        this.slot.get_handle(this.slot.state.fetch_add(APPLICATION_REFERENCE, Relaxed))
    }

    /// Adds a reference that the application owns. Returns false if the count has reached its limit.
    pub fn retain(&self) -> bool {
        let add = |state| {
            (count_application_references(state) < MAX_APPLICATION_REFERENCES)
                .then(|| state + APPLICATION_REFERENCE + REFERENCE)
        };
        self.slot.state.try_update(Relaxed, Relaxed, add).is_ok()
    }

    /// Removes a reference that the application owns, and returns how many of those remain. Returns `None` if it owns
    /// none, so that an extra release never takes the reference of another object or of a call in progress.
    pub fn release(&self) -> Option<u64> {
        let remove =
            |state| (count_application_references(state) > 0).then(|| state - APPLICATION_REFERENCE - REFERENCE);
        self.slot.state.try_update(AcqRel, Relaxed, remove).ok().map(|state| count_application_references(state) - 1)
    }
}

impl<T> Clone for Reference<T> {
    fn clone(&self) -> Self {
        self.slot.state.fetch_add(REFERENCE, Relaxed);
        Self { table: self.table, slot: self.slot }
    }
}

impl<T> Deref for Reference<T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: the value is not written while this reference is counted.
        unsafe { &*self.slot.value.get() }.as_ref().expect("a referenced slot has a value")
    }
}

impl<T> Drop for Reference<T> {
    fn drop(&mut self) {
        if count_references(self.slot.state.fetch_sub(REFERENCE, AcqRel)) == 1 {
            // SAFETY: this was the last reference, and no lookup succeeds until the slot has left the queue again.
            let _dropped_last = unsafe { (*self.slot.value.get()).take() };
            self.table.vacant_slots.push(self.slot);
        }
    }
}

#[cfg(test)]
mod tests;
