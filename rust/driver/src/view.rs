//! Selects the driver's object that presents a buffer's bytes to a kernel.

use clove_runtime::{ImageAccess, ImageKind, ImageLayout, MemFlags, ParameterKind};
use std::ops::Range;

/// An image has the flag for kernel access that it is created with, as a driver may support a format for only one.
#[derive(Debug, PartialEq, Eq)]
pub enum View {
    Whole,
    /// Also at offset 0, where the whole buffer may exceed the size limit of a `constant` argument.
    SubBuffer(Range<usize>),
    /// An image that holds a copy of the bytes.
    StagedImage(ImageLayout, MemFlags),
    /// A 1D image that shares a range of the bytes.
    BufferImage(Range<usize>, ImageLayout, MemFlags),
}

impl View {
    /// Returns the view of `range` for `parameter`. `size` and `flags` are those of the whole memory object.
    pub fn select(
        size: usize,
        flags: MemFlags,
        range: Range<usize>,
        image: Option<&ImageLayout>,
        parameter: ParameterKind,
    ) -> Self {
        let restriction = flags & (MemFlags::READ_ONLY | MemFlags::WRITE_ONLY);
        let access = if restriction.is_empty() { MemFlags::READ_WRITE } else { restriction };
        match image {
            None if range.len() == size => Self::Whole,
            None => Self::SubBuffer(range),
            // Such an image may have a narrower access than its buffer, and the parameter's is never wider than that.
            Some(layout) if layout.kind == ImageKind::Image1dBuffer => {
                let access = match parameter {
                    ParameterKind::Image { access: ImageAccess::ReadOnly, .. } => MemFlags::READ_ONLY,
                    ParameterKind::Image { access: ImageAccess::WriteOnly, .. } => MemFlags::WRITE_ONLY,
                    _ => access,
                };
                Self::BufferImage(range, *layout, access)
            }
            Some(layout) => Self::StagedImage(*layout, access),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use clove_runtime::{ChannelOrder, ChannelType, ImageFormat};

    #[test]
    fn prefix_of_a_buffer_is_a_sub_buffer() {
        let select = |range| View::select(256, MemFlags::empty(), range, None, ParameterKind::Constant);
        assert_eq!([select(0..256), select(0..16)], [View::Whole, View::SubBuffer(0..16)]);
    }

    #[test]
    fn image_keeps_its_kernel_access() {
        let format = ImageFormat { order: ChannelOrder::R, channel_type: ChannelType::UnormInt8 };
        let select = |kind, flags| {
            let layout = ImageLayout { format, kind, extent: [4, 1, 1], row_pitch: 4, slice_pitch: 4 };
            let parameter = ParameterKind::Image { kind, access: ImageAccess::ReadOnly };
            match View::select(4, flags, 0..4, Some(&layout), parameter) {
                View::StagedImage(_, access) | View::BufferImage(_, _, access) => access,
                other => panic!("{other:?} is not an image"),
            }
        };
        assert_eq!(select(ImageKind::Image2d, MemFlags::READ_ONLY | MemFlags::COPY_HOST_PTR), MemFlags::READ_ONLY);
        assert_eq!(select(ImageKind::Image2d, MemFlags::empty()), MemFlags::READ_WRITE);
        assert_eq!(select(ImageKind::Image1dBuffer, MemFlags::READ_WRITE), MemFlags::READ_ONLY);
    }
}
