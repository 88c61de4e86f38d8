//! Commands that only change where a memory object is current: maps, unmaps and migrations.

use super::Queue;
use super::command::{Access, Command};
use crate::cl::*;
use crate::memory::{Location, OpenMapping};
use crate::{Area, Event, HostMemory, MapFlags, Memory, MigrateFlags, Result, ensure};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// Part of a memory object, in the host's memory. On the CPU device it is the object's own storage.
#[derive(Clone, Debug)]
pub struct Mapping {
    /// Current once `event` has completed. They stay valid after the unmap, and after the memory is released.
    pub bytes: HostMemory,
    /// 0 for a buffer.
    pub row_pitch: usize,
    /// 0 unless the image has slices or layers.
    pub slice_pitch: usize,
    pub event: Event,
}

impl Queue {
    pub fn map(&self, buffer: &Memory, flags: MapFlags, offset: usize, size: usize, wait: &[Event]) -> Result<Mapping> {
        self.locate_range(buffer, offset, size)?;
        ensure!(size > 0, INVALID_VALUE, "a mapping cannot be empty");
        self.map_range(CL_COMMAND_MAP_BUFFER, buffer, flags, offset..offset + size, true, wait)
    }

    pub fn map_image(&self, image: &Memory, flags: MapFlags, area: Area, wait: &[Event]) -> Result<Mapping> {
        let (window, region) = self.locate_area(image, area)?;
        let (layout, is_dense) = (image.image_layout()?, window.is_dense(region));
        let mapping = self.map_range(CL_COMMAND_MAP_IMAGE, image, flags, window.span(region), is_dense, wait)?;
        let slice_pitch = if layout.kind.is_sliced() { layout.slice_pitch } else { 0 };
        Ok(Mapping { row_pitch: layout.row_pitch, slice_pitch, ..mapping })
    }

    fn map_range(
        &self,
        command_type: u32,
        memory: &Memory,
        flags: MapFlags,
        range: Range<usize>,
        is_dense: bool,
        wait: &[Event],
    ) -> Result<Mapping> {
        let invalidates = flags == MapFlags::WRITE_INVALIDATE_REGION;
        let is_valid = invalidates || (MapFlags::READ | MapFlags::WRITE).contains(flags);
        ensure!(is_valid, INVALID_VALUE, "a map cannot have {flags:?}");
        if flags.contains(MapFlags::READ) {
            memory.flags().check_host_reads()?;
        }
        let is_written = flags != MapFlags::READ;
        if is_written {
            memory.flags().check_host_writes()?;
            memory.check_writable()?;
        }
        let bytes = memory.host(range.clone())?;
        let guard = memory.acquire_guard()?;
        let is_overwritten = invalidates && is_dense;
        let has_succeeded = Arc::<AtomicBool>::default();
        let command = Command::Map {
            memory: memory.clone(),
            range: range.clone(),
            access: if is_overwritten { Access::Hold } else { Access::Read },
            has_succeeded: has_succeeded.clone(),
        };
        let event = self.enqueue(command_type, command, wait)?;
        let mapping = OpenMapping { range, is_written, is_overwritten, has_succeeded, _guard: guard };
        memory.add_mapping(bytes.as_ptr().addr(), mapping);
        Ok(Mapping { bytes, row_pitch: 0, slice_pitch: 0, event })
    }

    /// Closes the mapping whose bytes start at `address`.
    pub fn unmap(&self, memory: &Memory, address: *const u8, wait: &[Event]) -> Result<Event> {
        self.check_memory(memory)?;
        self.check_wait_list(wait)?;
        let command = Command::Unmap { memory: memory.clone(), mapping: memory.take_mapping(address.addr())? };
        self.enqueue(CL_COMMAND_UNMAP_MEM_OBJECT, command, wait)
    }

    /// Brings the memory objects to the queue's device, or the host, ahead of their use.
    pub fn migrate(&self, memories: &[Memory], flags: MigrateFlags, wait: &[Event]) -> Result<Event> {
        ensure!(!memories.is_empty(), INVALID_VALUE, "there is no memory to migrate");
        ensure!(MigrateFlags::all().contains(flags), INVALID_VALUE, "a migration cannot have {flags:?}");
        memories.iter().try_for_each(|memory| self.check_memory(memory))?;
        let location = if flags.contains(MigrateFlags::HOST) { Location::Host } else { self.0.location };
        let access = if flags.contains(MigrateFlags::CONTENT_UNDEFINED) { Access::Overwrite } else { Access::Read };
        let command = Command::Migrate { location, memories: memories.to_vec(), access };
        self.enqueue(CL_COMMAND_MIGRATE_MEM_OBJECTS, command, wait)
    }
}
