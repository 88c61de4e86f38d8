//! What release operations have published, and which of them a work-item has acquired.
//!
//! Every operation takes constant time and space. For that, what is known is rounded up, which can hide a race but
//! never invents one: see [`Acquired`] and [`MAX_RELEASES_PER_WORK_ITEM`].

use super::{Scope, WorkItem};
use rustc_hash::FxHashMap;

/// A work-item's later releases extend its last one.
const MAX_RELEASES_PER_WORK_ITEM: u32 = 4;

/// By space, and by scope below [`Scope::Device`]: the time before which that scope's accesses are published.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Times(pub [[u32; 3]; 2]);

impl Times {
    pub fn join(self, other: Self) -> Self {
        Self(std::array::from_fn(|space| std::array::from_fn(|it| self.0[space][it].max(other.0[space][it]))))
    }
}

/// A set of releases, which are numbered from 1. It is exact for the one address that was released last. For any other,
/// it has all releases up to the latest one that it should have.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Acquired {
    address: u64,
    last_at_address: u64,
    last_elsewhere: u64,
}

impl Acquired {
    pub fn is_empty(self) -> bool {
        self.last_at_address == 0
    }

    pub fn join(self, other: Self) -> Self {
        let (newer, older) = if self.last_at_address < other.last_at_address { (other, self) } else { (self, other) };
        let inherited = if older.address == newer.address { older.last_elsewhere } else { older.last_at_address };
        Self { last_elsewhere: newer.last_elsewhere.max(inherited), ..newer }
    }

    fn contains(self, release: &Release) -> bool {
        let is_at_address = release.address.is_none_or(|address| address == self.address);
        release.number <= if is_at_address { self.last_at_address } else { self.last_elsewhere }
    }
}

pub struct Release {
    number: u64,
    /// `None` if it stands for releases at several.
    address: Option<u64>,
    pub work_item: WorkItem,
    pub times: Times,
    /// That of the operation itself, which publishes the work-item's atomic operations up to it.
    pub time: u32,
}

impl Release {
    /// `distance` is that of the access's work-item from this one's.
    pub fn covers(&self, space: usize, distance: Scope, time: u32) -> bool {
        self.times.0[space].iter().skip(distance as usize).any(|&end| time < end)
    }
}

/// The position of a work-item's last release among those of its work-group.
#[derive(Clone, Copy, Default)]
pub struct Cursor {
    count: u32,
    position: usize,
}

#[derive(Default)]
pub struct Releases {
    count: u64,
    /// What an acquire operation at each address gets.
    heads: FxHashMap<u64, Acquired>,
    by_group: FxHashMap<u32, Vec<Release>>,
}

impl Releases {
    pub fn acquire(&self, address: u64) -> Acquired {
        self.heads.get(&address).copied().unwrap_or_default()
    }

    /// Publishes `times` and what the work-item has `acquired`. Returns how many bytes that has allocated.
    pub fn release(
        &mut self,
        address: u64,
        (work_item, time, times): (WorkItem, u32, Times),
        acquired: Acquired,
        cursor: &mut Cursor,
    ) -> usize {
        self.count += 1;
        let (number, head_capacity) = (self.count, self.heads.capacity());
        let head = self.heads.entry(address).or_default();
        *head = Acquired { address, last_at_address: number, last_elsewhere: 0 }.join(*head).join(acquired);
        let releases = self.by_group.entry(work_item.group).or_default();
        let capacity = releases.capacity();
        if cursor.count < MAX_RELEASES_PER_WORK_ITEM {
            *cursor = Cursor { count: cursor.count + 1, position: releases.len() };
            releases.push(Release { number, address: Some(address), work_item, times, time });
        } else {
            let last = &mut releases[cursor.position];
            (last.address, last.times, last.time) =
                (last.address.filter(|&it| it == address), last.times.join(times), time);
        }
        (releases.capacity() - capacity) * size_of::<Release>()
            + (self.heads.capacity() - head_capacity) * size_of::<(u64, Acquired)>()
    }

    /// Returns whether any release of a work-group is in one of the sets, and satisfies `predicate`.
    pub fn any(&self, group: u32, sets: &[Acquired], predicate: impl Fn(&Release) -> bool) -> bool {
        let mut releases = self.by_group.get(&group).into_iter().flatten().rev();
        releases.any(|release| predicate(release) && sets.iter().any(|set| set.contains(release)))
    }
}
