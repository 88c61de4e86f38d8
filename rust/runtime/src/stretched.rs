//! One array for several devices: each holds all of it, works on a part, and sends only that part back.

use crate::{Event, HostMemory, MemFlags, Memory, Queue, Result, ensure, error};
use std::ops::Range;

/// An array in the host's memory, with a buffer of the same size for each of several queues.
#[derive(Debug)]
pub struct StretchedBuffer {
    queues: Vec<Queue>,
    array: Option<Array>,
}

#[derive(Debug)]
struct Array {
    element_size: usize,
    host: HostMemory,
    buffers: Vec<Memory>,
}

impl StretchedBuffer {
    /// Allocates nothing yet. The queues may be of different contexts.
    pub fn new(queues: &[Queue]) -> Result<Self> {
        ensure!(!queues.is_empty(), INVALID_VALUE, "a stretched buffer needs at least one queue");
        Ok(Self { queues: queues.to_vec(), array: None })
    }

    /// Allocates the array, full of zeros, replacing any earlier one. The host's copy is pinned for the first device
    /// that has memory of its own.
    pub fn initialize(&mut self, element_size: usize, element_count: usize) -> Result<()> {
        let size = element_size.saturating_mul(element_count);
        let allocate = |queue: &Queue| Memory::buffer(queue.context(), MemFlags::READ_WRITE, size, None);
        let buffers = self.queues.iter().map(allocate).collect::<Result<_>>()?;
        let device_memory = self.queues.iter().find_map(|queue| queue.device().backend().own_memory());
        let host = device_memory
            .map_or_else(|| HostMemory::zeroed(size), |device_memory| device_memory.allocate_pinned(size))?;
        self.array = Some(Array { element_size, host, buffers });
        Ok(())
    }

    pub fn is_initialized(&self) -> bool {
        self.array.is_some()
    }

    /// Releases the array. It can be initialized again.
    pub fn free(&mut self) {
        self.array = None;
    }

    /// The host's copy.
    pub fn host(&self) -> Result<&HostMemory> {
        Ok(&self.array()?.host)
    }

    /// The copy for the queue at `index`.
    pub fn buffer(&self, index: usize) -> Result<&Memory> {
        let buffer = self.array()?.buffers.get(index);
        buffer.ok_or_else(|| {
            error!(INVALID_VALUE, "there are {} devices, so index {index} is out of range", self.queues.len())
        })
    }

    /// Sends the host's copy to every device, and waits for that.
    pub fn write(&self) -> Result<()> {
        wait_for_all(&self.start_write()?)
    }

    /// Reads a range of elements from each device to the same offset in the host's copy, and waits for that. The ranges
    /// may be empty, but not overlap.
    pub fn read(&self, ranges: &[Range<usize>]) -> Result<()> {
        wait_for_all(&self.start_read(ranges)?)
    }

    /// A [`Self::write`] that does not wait. Each transfer follows what is in its own queue, and no other.
    pub fn start_write(&self) -> Result<Vec<Event>> {
        let Array { host, buffers, .. } = self.array()?;
        let write = |(queue, buffer): (&Queue, _)| queue.write(buffer, 0, host.clone(), &[queue.marker(&[])?]);
        self.queues.iter().zip(buffers).map(write).collect()
    }

    /// A [`Self::read`] that does not wait. So one device's part can travel while another device still works.
    pub fn start_read(&self, ranges: &[Range<usize>]) -> Result<Vec<Event>> {
        let Array { element_size, host, buffers } = self.array()?;
        let (device_count, element_count) = (self.queues.len(), host.len() / element_size);
        ensure!(
            ranges.len() == device_count,
            INVALID_VALUE,
            "there are {} ranges for {device_count} devices",
            ranges.len()
        );
        for (index, range) in ranges.iter().enumerate() {
            let is_in_bounds = range.start <= range.end && range.end <= element_count;
            ensure!(is_in_bounds, INVALID_VALUE, "{range:?} is not a range within {element_count} elements");
            for other in &ranges[..index] {
                let is_disjoint = range.start.max(other.start) >= range.end.min(other.end);
                ensure!(is_disjoint, INVALID_VALUE, "the ranges {other:?} and {range:?} overlap");
            }
        }
        let read = |((queue, buffer), range): ((&Queue, _), &Range<usize>)| {
            let offset = range.start * element_size;
            queue.read(buffer, offset, host.slice(offset, range.len() * element_size)?, &[queue.marker(&[])?])
        };
        self.queues.iter().zip(buffers).zip(ranges).map(read).collect()
    }

    fn array(&self) -> Result<&Array> {
        self.array.as_ref().ok_or_else(|| error!(INVALID_OPERATION, "the stretched buffer is not initialized"))
    }
}

/// The events may be of different contexts.
fn wait_for_all(transfers: &[Event]) -> Result<()> {
    transfers.iter().map(Event::wait).fold(Ok(()), Result::and)
}
