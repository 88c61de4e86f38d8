//! Commands that read, write, copy and fill images.

use super::Queue;
use super::command::Command;
use crate::cl::*;
use crate::memory::Window;
use crate::{Area, Event, HostMemory, Memory, Pitches, Rect, Result, ensure};

impl Queue {
    /// `pitches` are those of `to`.
    pub fn read_image(
        &self,
        image: &Memory,
        area: Area,
        to: HostMemory,
        pitches: Pitches,
        wait: &[Event],
    ) -> Result<Event> {
        let (source, region) = self.locate_area(image, area)?;
        let target = image.image_layout()?.locate_in_host(area.region, pitches, &to)?;
        self.enqueue(CL_COMMAND_READ_IMAGE, Command::read(image, source, to, target, region)?, wait)
    }

    /// `pitches` are those of `from`.
    pub fn write_image(
        &self,
        image: &Memory,
        area: Area,
        from: HostMemory,
        pitches: Pitches,
        wait: &[Event],
    ) -> Result<Event> {
        let (target, region) = self.locate_area(image, area)?;
        let source = image.image_layout()?.locate_in_host(area.region, pitches, &from)?;
        self.enqueue(CL_COMMAND_WRITE_IMAGE, Command::write(image, target, from, source, region)?, wait)
    }

    /// `color` is the bits of an `int4` or `uint4` for the formats that hold those, and else of a `float4`.
    pub fn fill_image(&self, image: &Memory, color: [u32; 4], area: Area, wait: &[Event]) -> Result<Event> {
        let (window, region) = self.locate_area(image, area)?;
        let format = image.image_layout()?.format;
        let pattern = clove_sys::with_default_float_environment(|| format.encode(color));
        self.enqueue(CL_COMMAND_FILL_IMAGE, Command::Fill { to: image.clone(), window, region, pattern }, wait)
    }

    /// The images have one format, and may be of different kinds.
    pub fn copy_image(
        &self,
        from: &Memory,
        area: Area,
        to: &Memory,
        to_origin: [usize; 3],
        wait: &[Event],
    ) -> Result<Event> {
        let (format, other) = (from.image_layout()?.format, to.image_layout()?.format);
        ensure!(format == other, IMAGE_FORMAT_MISMATCH, "an image of {format:?} cannot be copied to one of {other:?}");
        let (source, region) = self.locate_area(from, area)?;
        let (target, _) = self.locate_area(to, Area { origin: to_origin, ..area })?;
        self.enqueue(CL_COMMAND_COPY_IMAGE, Command::copy(from, source, to, target, region)?, wait)
    }

    /// The pixels are contiguous in the buffer, from `offset` on.
    pub fn copy_image_to_buffer(
        &self,
        image: &Memory,
        area: Area,
        buffer: &Memory,
        offset: usize,
        wait: &[Event],
    ) -> Result<Event> {
        let (source, region) = self.locate_area(image, area)?;
        let target = self.locate_rect(buffer, Rect { origin: [offset, 0, 0], ..Rect::default() }, region)?;
        self.enqueue(CL_COMMAND_COPY_IMAGE_TO_BUFFER, Command::copy(image, source, buffer, target, region)?, wait)
    }

    /// The pixels are contiguous in the buffer, from `offset` on.
    pub fn copy_buffer_to_image(
        &self,
        buffer: &Memory,
        offset: usize,
        image: &Memory,
        area: Area,
        wait: &[Event],
    ) -> Result<Event> {
        let (target, region) = self.locate_area(image, area)?;
        let source = self.locate_rect(buffer, Rect { origin: [offset, 0, 0], ..Rect::default() }, region)?;
        self.enqueue(CL_COMMAND_COPY_BUFFER_TO_IMAGE, Command::copy(buffer, source, image, target, region)?, wait)
    }

    pub(super) fn locate_area(&self, image: &Memory, area: Area) -> Result<(Window, [usize; 3])> {
        self.check_memory(image)?;
        image.image_layout()?.locate(area)
    }
}
