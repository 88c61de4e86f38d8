//! What the threads of a checked launch share.

use crate::budget::Budget;
use crate::finding::describe_lack_of_memory;
use crate::group::GroupState;
use crate::history::{History, create_history, get_empty_history_size};
use crate::ordering::{DeviceReleases, WorkItem};
use crate::{Checks, GroupChecker, ReserveMemory};
use clove_ir::{Fault, Kernel, Module, ObjectId, Range, Scalars, Storage, pointer, split_linear_id};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// What a memory object's flags allow a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Permission {
    ReadWrite,
    ReadOnly,
    WriteOnly,
}

/// The memory of an argument.
#[derive(Clone, Copy)]
pub enum Binding {
    Unchecked,
    Local(u64),
    Global { address: u64, size: u64, permission: Permission },
}

pub struct CheckedLaunch {
    pub module: Arc<Module>,
    pub kernel_index: usize,
    pub checks: Checks,
    /// It has a local size.
    pub range: Range,
    pub scalars: Scalars,
    /// One for each parameter.
    pub bindings: Vec<Binding>,
    pub global_variables_address: u64,
    pub reserve_memory: ReserveMemory,
}

impl CheckedLaunch {
    pub(crate) fn kernel(&self) -> &Kernel {
        &self.module.kernels[self.kernel_index]
    }

    /// Returns the arguments and the global variables.
    fn list_bindings(&self) -> impl Iterator<Item = (ObjectId, Binding)> {
        let objects = self.kernel().parameters.iter().map(|parameter| parameter.kind.object());
        let variables = self.module.list_global_variables().map(|(object, bytes, offset)| {
            let (address, size) = (self.global_variables_address + offset as u64, bytes.len() as u64);
            (object, Binding::Global { address, size, permission: Permission::ReadWrite })
        });
        objects.zip(&self.bindings).filter_map(|(object, &binding)| Some((object?, binding))).chain(variables)
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Region {
    Private,
    Local,
    /// `start` is the object's offset in the history with that index.
    Global {
        history_index: usize,
        start: u64,
        permission: Permission,
    },
}

/// The arguments and global variables, with their sizes, by each object that a pointer to them unpacks to.
type Regions = FxHashMap<ObjectId, (ObjectId, Region, u64)>;

pub struct Checker {
    pub(crate) launch: CheckedLaunch,
    pub(crate) budget: Budget,
    regions: Regions,
    /// One for each set of memory objects that overlap.
    pub(crate) histories: Vec<History>,
    pub(crate) releases: DeviceReleases,
    pub(crate) idle_states: Mutex<Vec<GroupState>>,
    local_size: [u64; 3],
    group_counts: [u64; 3],
}

impl Checker {
    pub fn new(launch: CheckedLaunch) -> Result<Self, Fault> {
        let (name, local_size) = (&launch.kernel().name, launch.range.local.expect("the range has a local size"));
        let group_counts: [u64; 3] = std::array::from_fn(|it| launch.range.global[it].div_ceil(local_size[it]));
        if group_counts.into_iter().fold(1, u64::saturating_mul) > u32::MAX.into() {
            return Err(Fault::OutOfResources(format!("kernel '{name}' has over 2^32 work-groups to check")));
        }
        let (budget, (regions, extents)) = (Budget::new(launch.reserve_memory), assign_regions(&launch));
        let table_size = extents.iter().map(|extent| get_empty_history_size(extent.end - extent.start)).sum();
        budget.reserve(table_size).map_err(|cause| describe_lack_of_memory(name, &cause))?;
        let histories = extents.iter().map(|extent| create_history(extent.end - extent.start)).collect();
        let (releases, idle_states) = Default::default();
        Ok(Self { launch, budget, regions, histories, releases, idle_states, local_size, group_counts })
    }

    pub fn create_group_checker(&self) -> GroupChecker<'_> {
        GroupChecker::new(self)
    }

    /// Returns the object that a pointer unpacks to, with its region and size, unless its accesses are not checked.
    #[inline]
    pub(crate) fn find_region(&self, unpacked: ObjectId) -> Option<(ObjectId, Region, u64)> {
        match self.launch.module.objects.get(unpacked).map(|object| &object.storage) {
            Some(&Storage::Private(size)) => Some((unpacked, Region::Private, size)),
            Some(&Storage::Local(size)) => Some((unpacked, Region::Local, size)),
            _ => self.regions.get(&unpacked).copied(),
        }
    }

    pub(crate) fn get_group_index(&self, [x, y, z]: [u64; 3]) -> u32 {
        ((z * self.group_counts[1] + y) * self.group_counts[0] + x) as u32
    }

    /// The last work-group of a dimension may be smaller than the others.
    pub(crate) fn get_local_size(&self, group_id: [u64; 3]) -> [u64; 3] {
        let (global, local) = (self.launch.range.global, self.local_size);
        std::array::from_fn(|it| local[it].min(global[it] - group_id[it] * local[it]))
    }

    pub(crate) fn get_global_id(&self, WorkItem { group, index }: WorkItem) -> Vec<u64> {
        let group_id = split_linear_id(group.into(), self.group_counts);
        let (local_id, range) = (split_linear_id(index.into(), self.get_local_size(group_id)), self.launch.range);
        let get_component = |it: usize| range.offset[it] + group_id[it] * self.local_size[it] + local_id[it];
        (0..range.dimensions as usize).map(get_component).collect()
    }
}

/// Returns the regions, and the addresses that each history covers.
fn assign_regions(launch: &CheckedLaunch) -> (Regions, Vec<std::ops::Range<u64>>) {
    let (mut regions, mut extents) = (FxHashMap::default(), Vec::<std::ops::Range<u64>>::new());
    let mut bindings: Vec<_> = launch.list_bindings().collect();
    bindings.sort_by_key(|(_, binding)| if let Binding::Global { address, .. } = binding { *address } else { 0 });
    for (object, binding) in bindings {
        match binding {
            Binding::Unchecked => {}
            Binding::Local(size) => _ = regions.insert(object, (object, Region::Local, size)),
            Binding::Global { address, size, permission } => {
                match extents.last_mut() {
                    Some(extent) if address < extent.end => extent.end = extent.end.max(address + size),
                    _ => extents.push(address..address + size),
                }
                let history_index = extents.len() - 1;
                let start = address - extents[history_index].start;
                regions.insert(object, (object, Region::Global { history_index, start, permission }, size));
            }
        }
    }
    for (object, index) in launch.kernel().list_buffer_parameters() {
        if let Some((unpacked, &region)) = pointer::unpack(launch.scalars[index]).0.zip(regions.get(&object)) {
            regions.entry(unpacked).or_insert(region);
        }
    }
    (regions, extents)
}
