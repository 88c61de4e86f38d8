//! The happens-before relation: barriers, and release and acquire operations with their fences and scopes.
//!
//! One thread runs a work-group, so one clock serves all its work-items. It advances at each barrier and release.

mod atomics;
mod releases;

pub use atomics::{DeviceReleases, Semantics};

use crate::history::Access;
use atomics::AtomicState;
use releases::{Acquired, Releases, Times};
use rustc_hash::FxHashMap;

/// Tables with this many entries have one for synchronization within the work-group, and one for beyond it.
const LEVEL_COUNT: usize = 2;
const GROUP_LEVEL: usize = 0;
const DEVICE_LEVEL: usize = 1;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    WorkItem,
    SubGroup,
    WorkGroup,
    Device,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Space {
    Local,
    /// Images too.
    Global,
}

/// Returns the indices of the spaces that `cl_mem_fence_flags` name.
fn list_spaces(flags: u64) -> impl Iterator<Item = usize> {
    [(Space::Local, 1), (Space::Global, 6)].into_iter().filter(move |it| flags & it.1 != 0).map(|it| it.0 as usize)
}

/// By the linear ids of the work-group, and of the work-item in it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct WorkItem {
    pub group: u32,
    pub index: u16,
}

/// What the barriers of a work-group or a sub-group have ordered.
#[derive(Clone, Copy, Default)]
struct Barriers {
    /// By space.
    times: [u32; 2],
    acquired: [Acquired; LEVEL_COUNT],
}

/// The state of one work-group.
#[derive(Default)]
pub struct Clocks {
    pub time: u32,
    sub_group_shift: u32,
    work_group: Barriers,
    sub_groups: Vec<Barriers>,
    /// Only for the work-items that have synchronized.
    work_items: FxHashMap<u16, AtomicState>,
    releases: Releases,
    /// The flags of the fences for the device since the last barrier.
    fence_flags: u64,
    /// What such fences, and then a barrier, have prepared for any work-item to release.
    fenced: Times,
}

impl Clocks {
    pub fn new(work_item_count: u64, sub_group_size: u32) -> Self {
        let sub_groups = vec![Barriers::default(); work_item_count.div_ceil(sub_group_size.into()) as usize];
        Self { sub_group_shift: sub_group_size.ilog2(), sub_groups, ..Self::default() }
    }

    fn advance(&mut self) -> u32 {
        self.time = self.time.saturating_add(1);
        self.time
    }

    fn get_sub_group(&self, index: u16) -> usize {
        usize::from(index >> self.sub_group_shift)
    }

    /// What any work-item has acquired passes to all, whatever the flags.
    pub fn pass_barrier(&mut self, flags: u64) {
        let time = self.advance();
        list_spaces(flags).for_each(|space| self.work_group.times[space] = time);
        list_spaces(std::mem::take(&mut self.fence_flags)).for_each(|space| self.fenced.0[space] = [time; 3]);
        self.work_items.values().for_each(|state| join_levels(&mut self.work_group.acquired, state.acquired));
    }

    /// Each work-item of the sub-group calls it, before any of them goes on.
    pub fn pass_sub_group_barrier(&mut self, index: u16, flags: u64) {
        let (time, position) = (self.advance(), self.get_sub_group(index));
        let sub_group = &mut self.sub_groups[position];
        list_spaces(flags).for_each(|space| sub_group.times[space] = time);
        self.work_items.get(&index).inspect(|state| join_levels(&mut sub_group.acquired, state.acquired));
    }

    fn list_acquired(&self, index: u16, level: usize) -> [Acquired; 3] {
        let own = self.work_items.get(&index).map(|state| state.acquired[level]).unwrap_or_default();
        [own, self.sub_groups[self.get_sub_group(index)].acquired[level], self.work_group.acquired[level]]
    }
}

fn join_levels(target: &mut [Acquired; LEVEL_COUNT], source: [Acquired; LEVEL_COUNT]) {
    *target = std::array::from_fn(|level| target[level].join(source[level]));
}

/// What is ordered before a work-item's next access to a space.
pub struct Viewpoint<'a> {
    pub clocks: &'a Clocks,
    pub device_releases: &'a DeviceReleases,
    pub index: u16,
    pub space: Space,
}

impl Viewpoint<'_> {
    /// Returns the smallest scope that has both work-items.
    #[inline]
    pub fn get_distance(&self, a: WorkItem, b: WorkItem) -> Scope {
        match a.index ^ b.index {
            _ if a.group != b.group => Scope::Device,
            0 => Scope::WorkItem,
            difference if difference >> self.clocks.sub_group_shift == 0 => Scope::SubGroup,
            _ => Scope::WorkGroup,
        }
    }

    /// Returns the largest scope around this work-item that barriers or program order have put after `earlier`.
    #[inline]
    pub fn find_ordered_scope(&self, earlier: &Access, distance: Scope) -> Option<Scope> {
        let (clocks, space) = (self.clocks, self.space as usize);
        match distance {
            Scope::Device => None,
            _ if earlier.time < clocks.work_group.times[space] => Some(Scope::WorkGroup),
            Scope::WorkGroup => None,
            _ if earlier.time < clocks.sub_groups[clocks.get_sub_group(self.index)].times[space] => {
                Some(Scope::SubGroup)
            }
            _ => (distance == Scope::WorkItem).then_some(distance),
        }
    }

    /// Returns whether atomic operations have ordered `earlier` before this work-item.
    #[cold]
    pub fn has_acquired(&self, earlier: &Access) -> bool {
        let search = |releases: &Releases, level| {
            releases.any(earlier.group, &self.clocks.list_acquired(self.index, level), |release| {
                let distance = self.get_distance(release.work_item, earlier.work_item());
                release.covers(self.space as usize, distance, earlier.time)
                    || earlier.kind.is_atomic() && distance == Scope::WorkItem && earlier.time <= release.time
            })
        };
        search(&self.clocks.releases, GROUP_LEVEL) || search(&self.device_releases.releases.lock(), DEVICE_LEVEL)
    }

    pub fn has_acquired_any(&self) -> bool {
        (0..LEVEL_COUNT).flat_map(|level| self.clocks.list_acquired(self.index, level)).any(|set| !set.is_empty())
    }
}
