//! How atomic operations and fences release and acquire.

use super::releases::{Acquired, Cursor, Releases, Times};
use super::{Clocks, DEVICE_LEVEL, GROUP_LEVEL, LEVEL_COUNT, Scope, WorkItem, join_levels, list_spaces};
use parking_lot::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

/// The releases that other work-groups can acquire.
#[derive(Default)]
pub struct DeviceReleases {
    pub(super) releases: Mutex<Releases>,
    /// Until it is set, an acquire operation takes no lock.
    has_any: AtomicBool,
}

#[derive(Clone, Copy)]
pub struct Semantics {
    pub acquires: bool,
    pub releases: bool,
    pub scope: Scope,
}

impl Semantics {
    /// Programs for OpenCL 1.2 put a fence before the operation that releases, and often none after the one that
    /// acquires.
    pub const WITHOUT_ORDER: Self = Self { acquires: true, releases: false, scope: Scope::Device };

    /// Takes the values of the `memory_order_` and `memory_scope_` constants.
    pub fn new(order: u64, scope: u64) -> Self {
        let scope = match scope {
            0 => Scope::WorkItem,
            1 => Scope::WorkGroup,
            4 => Scope::SubGroup,
            _ => Scope::Device,
        };
        Self { acquires: matches!(order, 2 | 4 | 5), releases: matches!(order, 3..=5), scope }
    }

    fn count_levels(self) -> usize {
        usize::from(self.scope > Scope::WorkItem) + usize::from(self.scope == Scope::Device)
    }
}

/// By level.
#[derive(Default)]
pub(super) struct AtomicState {
    pub acquired: [Acquired; LEVEL_COUNT],
    /// What relaxed operations have read, for a later fence to acquire.
    observed: [Acquired; LEVEL_COUNT],
    /// What fences have prepared, for a later relaxed operation to release.
    fenced: [Times; LEVEL_COUNT],
    cursors: [Cursor; LEVEL_COUNT],
}

impl Clocks {
    pub fn pass_fence(&mut self, index: u16, flags: u64, semantics: Semantics) {
        for level in 0..semantics.count_levels() {
            let state = self.work_items.entry(index).or_default();
            if semantics.acquires {
                state.acquired[level] = state.acquired[level].join(state.observed[level]);
            }
            if semantics.releases {
                let times = self.capture_times(index, flags, level);
                let state = self.work_items.entry(index).or_default();
                state.fenced[level] = state.fenced[level].join(times);
                self.fence_flags |= if level == DEVICE_LEVEL { flags } else { 0 };
            }
        }
    }

    /// Is the read of an atomic operation.
    pub fn acquire(&mut self, device: &DeviceReleases, index: u16, address: u64, semantics: Semantics) {
        let mut heads = [Acquired::default(); LEVEL_COUNT];
        if semantics.count_levels() > GROUP_LEVEL {
            heads[GROUP_LEVEL] = self.releases.acquire(address);
        }
        if semantics.count_levels() > DEVICE_LEVEL && device.has_any.load(SeqCst) {
            heads[DEVICE_LEVEL] = device.releases.lock().acquire(address);
        }
        if heads.iter().any(|head| !head.is_empty()) {
            let state = self.work_items.entry(index).or_default();
            join_levels(if semantics.acquires { &mut state.acquired } else { &mut state.observed }, heads);
        }
    }

    /// Is the write of an atomic operation, and must precede it. Returns how many bytes outlive the work-group.
    pub fn release(
        &mut self,
        device: &DeviceReleases,
        work_item: WorkItem,
        address: u64,
        semantics: Semantics,
    ) -> usize {
        let (index, time, mut allocated_size) = (work_item.index, self.time, 0);
        for level in 0..semantics.count_levels() {
            let times = match self.work_items.get(&index) {
                _ if semantics.releases => self.capture_times(index, u64::MAX, level),
                state => self.fenced.join(state.map(|state| state.fenced[level]).unwrap_or_default()),
            };
            if times == Times::default() {
                continue;
            }
            let acquired = self.list_acquired(index, level).into_iter().fold(Acquired::default(), Acquired::join);
            let (state, release) = (self.work_items.entry(index).or_default(), (work_item, time, times));
            if level == GROUP_LEVEL {
                self.releases.release(address, release, acquired, &mut state.cursors[level]);
            } else {
                allocated_size = device.releases.lock().release(address, release, acquired, &mut state.cursors[level]);
                device.has_any.store(true, SeqCst);
            }
            // Only the work-group can acquire this, and it has no table of its own for other work-groups.
            if semantics.scope < Scope::Device {
                let shared = &mut self.work_group.acquired[DEVICE_LEVEL];
                *shared = shared.join(state.acquired[DEVICE_LEVEL]);
            }
        }
        allocated_size
    }

    /// Returns the accesses so far that are ordered before a work-item, in the spaces of `flags`.
    fn capture_times(&mut self, index: u16, flags: u64, level: usize) -> Times {
        let (time, mut times) = (self.advance(), Times::default());
        // Other work-groups cannot look up this one's own releases, so those are rounded up to all of its accesses.
        let covers_group =
            level == DEVICE_LEVEL && self.list_acquired(index, GROUP_LEVEL).iter().any(|it| !it.is_empty());
        for space in list_spaces(flags) {
            let group_time = if covers_group { time } else { self.work_group.times[space] };
            times.0[space] = [time, self.sub_groups[self.get_sub_group(index)].times[space], group_time];
        }
        times
    }
}
