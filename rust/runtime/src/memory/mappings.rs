//! The mappings of a memory object that have not been unmapped.

use crate::{HostGuard, Result, error};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub(crate) struct OpenMapping {
    pub range: Range<usize>,
    pub is_written: bool,
    /// The host replaces every byte of `range`.
    pub is_overwritten: bool,
    /// Set by the map command. If that fails, the host's bytes are stale and must not replace those of a device.
    pub has_succeeded: Arc<AtomicBool>,
    pub _guard: Option<HostGuard>,
}

impl OpenMapping {
    pub fn has_succeeded(&self) -> bool {
        self.has_succeeded.load(Relaxed)
    }
}

#[derive(Default)]
pub(crate) struct Mappings {
    /// The key is an address and a serial number.
    open: BTreeMap<(usize, u64), OpenMapping>,
    next_serial: u64,
}

impl Mappings {
    pub fn len(&self) -> usize {
        self.open.len()
    }

    pub fn insert(&mut self, address: usize, mapping: OpenMapping) {
        self.open.insert((address, self.next_serial), mapping);
        self.next_serial += 1;
    }

    /// Removes the newest mapping at `address` that `is_preferred`, or else the newest at `address`.
    pub fn remove(&mut self, address: usize, is_preferred: impl Fn(&OpenMapping) -> bool) -> Result<OpenMapping> {
        let mut candidates = self.open.range((address, 0)..=(address, u64::MAX)).rev();
        let found = candidates.clone().find(|(_, mapping)| is_preferred(mapping)).or(candidates.next());
        let key = found.map(|(key, _)| *key);
        key.and_then(|key| self.open.remove(&key))
            .ok_or_else(|| error!(INVALID_VALUE, "no mapping of this memory object starts at {address:#x}"))
    }
}
