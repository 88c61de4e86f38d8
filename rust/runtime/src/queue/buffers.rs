//! Commands that read, write, copy and fill buffers. Offsets and sizes are in bytes.

use super::Queue;
use super::command::{Command, Operand};
use crate::cl::*;
use crate::context::check_may_block;
use crate::memory::{Window, check_range};
use crate::{Event, HostMemory, Memory, Rect, Result, ensure};
use bytemuck::Pod;

impl Queue {
    /// Fills all of `to` from the buffer.
    pub fn read(&self, buffer: &Memory, offset: usize, to: HostMemory, wait: &[Event]) -> Result<Event> {
        let (window, region) = self.locate_range(buffer, offset, to.len())?;
        self.enqueue(CL_COMMAND_READ_BUFFER, Command::read(buffer, window, to, Window::at(0), region)?, wait)
    }

    /// Stores all of `from` in the buffer.
    pub fn write(&self, buffer: &Memory, offset: usize, from: HostMemory, wait: &[Event]) -> Result<Event> {
        let (window, region) = self.locate_range(buffer, offset, from.len())?;
        self.enqueue(CL_COMMAND_WRITE_BUFFER, Command::write(buffer, window, from, Window::at(0), region)?, wait)
    }

    /// A blocking [`Self::read`].
    pub fn read_into<T: Pod>(&self, buffer: &Memory, offset: usize, to: &mut [T]) -> Result<()> {
        check_may_block()?;
        // SAFETY: the command releases the bytes before its event completes, and after that check `wait` cannot return
        // earlier.
        let host = unsafe { HostMemory::from_raw(to.as_mut_ptr().cast(), size_of_val(to), None) };
        self.read(buffer, offset, host, &[])?.wait()
    }

    /// A blocking [`Self::write`].
    pub fn write_from<T: Pod>(&self, buffer: &Memory, offset: usize, from: &[T]) -> Result<()> {
        check_may_block()?;
        // SAFETY: as in `read_into`, and the bytes are only read.
        let host = unsafe { HostMemory::from_raw(from.as_ptr().cast_mut().cast(), size_of_val(from), None) };
        self.write(buffer, offset, host.read_only(), &[])?.wait()
    }

    /// The two ranges must not overlap.
    pub fn copy(
        &self,
        from: &Memory,
        from_offset: usize,
        to: &Memory,
        to_offset: usize,
        size: usize,
        wait: &[Event],
    ) -> Result<Event> {
        let ((source, region), (target, _)) =
            (self.locate_range(from, from_offset, size)?, self.locate_range(to, to_offset, size)?);
        ensure!(size > 0, INVALID_VALUE, "a copy cannot be empty");
        self.enqueue(CL_COMMAND_COPY_BUFFER, Command::copy(from, source, to, target, region)?, wait)
    }

    /// Repeats `pattern`, whose length is a power of two up to 128 that divides `offset` and `size`.
    pub fn fill(&self, buffer: &Memory, pattern: &[u8], offset: usize, size: usize, wait: &[Event]) -> Result<Event> {
        let (window, region) = self.locate_range(buffer, offset, size)?;
        let len = pattern.len();
        ensure!(len.is_power_of_two() && len <= 128, INVALID_VALUE, "a pattern has 1, 2, 4 ... 128 bytes, not {len}");
        ensure!(
            (offset | size).is_multiple_of(len),
            INVALID_VALUE,
            "the offset {offset} and size {size} are not both multiples of the pattern's {len} bytes"
        );
        let command = Command::Fill { to: buffer.clone(), window, region, pattern: pattern.into() };
        self.enqueue(CL_COMMAND_FILL_BUFFER, command, wait)
    }

    /// Reads a rectangle of `region` bytes, rows and slices.
    pub fn read_rect(
        &self,
        buffer: &Memory,
        rect: Rect,
        to: HostMemory,
        host_rect: Rect,
        region: [usize; 3],
        wait: &[Event],
    ) -> Result<Event> {
        let (source, target) = (self.locate_rect(buffer, rect, region)?, locate_in_host(&to, host_rect, region)?);
        self.enqueue(CL_COMMAND_READ_BUFFER_RECT, Command::read(buffer, source, to, target, region)?, wait)
    }

    /// Writes a rectangle of `region` bytes, rows and slices.
    pub fn write_rect(
        &self,
        buffer: &Memory,
        rect: Rect,
        from: HostMemory,
        host_rect: Rect,
        region: [usize; 3],
        wait: &[Event],
    ) -> Result<Event> {
        let (target, source) = (self.locate_rect(buffer, rect, region)?, locate_in_host(&from, host_rect, region)?);
        self.enqueue(CL_COMMAND_WRITE_BUFFER_RECT, Command::write(buffer, target, from, source, region)?, wait)
    }

    /// Copies a rectangle of `region` bytes, rows and slices. The two rectangles must not share a byte.
    pub fn copy_rect(
        &self,
        from: &Memory,
        from_rect: Rect,
        to: &Memory,
        to_rect: Rect,
        region: [usize; 3],
        wait: &[Event],
    ) -> Result<Event> {
        let (source, target) = (self.locate_rect(from, from_rect, region)?, self.locate_rect(to, to_rect, region)?);
        ensure!(
            from != to || source.row_pitch == target.row_pitch || source.slice_pitch == target.slice_pitch,
            INVALID_VALUE,
            "a copy within one buffer cannot change both pitches"
        );
        self.enqueue(CL_COMMAND_COPY_BUFFER_RECT, Command::copy(from, source, to, target, region)?, wait)
    }

    pub(super) fn locate_range(&self, buffer: &Memory, offset: usize, size: usize) -> Result<(Window, [usize; 3])> {
        self.check_buffer(buffer)?;
        check_range(offset, size, buffer.size(), "the buffer")?;
        Ok((Window::at(offset), [size, 1, 1]))
    }

    pub(super) fn locate_rect(&self, buffer: &Memory, rect: Rect, region: [usize; 3]) -> Result<Window> {
        self.check_buffer(buffer)?;
        rect.locate_rect(region, buffer.size(), "the buffer")
    }
}

fn locate_in_host(host: &HostMemory, rect: Rect, region: [usize; 3]) -> Result<Window> {
    rect.locate_rect(region, host.len(), "the host memory")
}

/// The three kinds of transfer, for buffers and images alike, given windows that have been checked.
impl Command {
    pub(super) fn read(
        from: &Memory,
        source: Window,
        to: HostMemory,
        target: Window,
        region: [usize; 3],
    ) -> Result<Self> {
        from.flags().check_host_reads()?;
        to.check_writable()?;
        Ok(Self::Copy { from: Operand::Memory(from.clone(), source), to: Operand::Host(to, target), region })
    }

    pub(super) fn write(
        to: &Memory,
        target: Window,
        from: HostMemory,
        source: Window,
        region: [usize; 3],
    ) -> Result<Self> {
        to.flags().check_host_writes()?;
        Ok(Self::Copy { from: Operand::Host(from, source), to: Operand::Memory(to.clone(), target), region })
    }

    pub(super) fn copy(from: &Memory, source: Window, to: &Memory, target: Window, region: [usize; 3]) -> Result<Self> {
        ensure!(!from.overlaps(source, to, target, region), MEM_COPY_OVERLAP, "the copy's source and target overlap");
        Ok(Self::Copy { from: Operand::Memory(from.clone(), source), to: Operand::Memory(to.clone(), target), region })
    }
}
