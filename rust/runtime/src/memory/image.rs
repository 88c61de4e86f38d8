//! Images: their shapes, their creation, and the byte offsets of an area of pixels.

use super::region::resolve_pitch;
use super::{Area, Backing, ImageFormat, InitialContent, MemFlags, Memory, Pitches, Rect, Storage, Window};
use crate::cl::*;
use crate::handle::cl_enum;
use crate::{Code, Context, Device, Error, HostMemory, Result, ensure, error};

cl_enum! {
    ImageKind {
        Image1d = CL_MEM_OBJECT_IMAGE1D,
        Image1dBuffer = CL_MEM_OBJECT_IMAGE1D_BUFFER,
        Image1dArray = CL_MEM_OBJECT_IMAGE1D_ARRAY,
        Image2d = CL_MEM_OBJECT_IMAGE2D,
        Image2dArray = CL_MEM_OBJECT_IMAGE2D_ARRAY,
        Image3d = CL_MEM_OBJECT_IMAGE3D,
    }
}

impl ImageKind {
    /// Returns the info key of the size limit for each dimension in use.
    fn get_limit_keys(self) -> &'static [u32] {
        match self {
            Self::Image1d => &[CL_DEVICE_IMAGE2D_MAX_WIDTH],
            Self::Image1dBuffer => &[CL_DEVICE_IMAGE_MAX_BUFFER_SIZE],
            Self::Image1dArray => &[CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE],
            Self::Image2d => &[CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE2D_MAX_HEIGHT],
            Self::Image2dArray => {
                &[CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE2D_MAX_HEIGHT, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE]
            }
            Self::Image3d => &[CL_DEVICE_IMAGE3D_MAX_WIDTH, CL_DEVICE_IMAGE3D_MAX_HEIGHT, CL_DEVICE_IMAGE3D_MAX_DEPTH],
        }
    }

    /// Whether it has slices or layers.
    pub fn is_sliced(self) -> bool {
        matches!(self, Self::Image1dArray | Self::Image2dArray | Self::Image3d)
    }
}

/// What image to create.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageShape {
    pub kind: ImageKind,
    /// Pixels in each dimension. An array's layers are its last dimension in use, and unused dimensions are 1.
    pub extent: [usize; 3],
    /// The row pitch of the host memory, if any is given. 0 means contiguous rows.
    pub row_pitch: usize,
    pub slice_pitch: usize,
}

impl ImageShape {
    /// With no gaps in the host memory.
    pub fn new(kind: ImageKind, extent: [usize; 3]) -> Self {
        Self { kind, extent, row_pitch: 0, slice_pitch: 0 }
    }
}

/// The memory layout of an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageLayout {
    pub format: ImageFormat,
    pub kind: ImageKind,
    /// As in [`ImageShape`].
    pub extent: [usize; 3],
    pub row_pitch: usize,
    /// Between slices or layers. An image that has neither is one slice.
    pub slice_pitch: usize,
}

impl ImageLayout {
    /// Lays out `extent` with `pitches`. Sizes that overflow come out too large for any memory.
    fn new(format: ImageFormat, kind: ImageKind, extent: [usize; 3], pitches: Pitches) -> Result<Self> {
        let row_pitch = resolve_pitch(pitches.row, extent[0].saturating_mul(format.pixel_size()), "row")?;
        let rows = if kind == ImageKind::Image1dArray { 1 } else { extent[1] };
        let given = if kind.is_sliced() { pitches.slice } else { 0 };
        let slice_pitch = resolve_pitch(given, row_pitch.saturating_mul(rows), "slice")?;
        Ok(Self { format, kind, extent, row_pitch, slice_pitch })
    }

    /// The whole image.
    pub fn area(&self) -> Area {
        Area { origin: [0; 3], region: self.extent }
    }

    /// Width, height, depth and layers, with 1 for those that it lacks.
    pub fn sizes(&self) -> [usize; 4] {
        let [x, y, z] = self.extent;
        match self.kind {
            ImageKind::Image1dArray => [x, 1, 1, y],
            ImageKind::Image2dArray => [x, y, 1, z],
            _ => [x, y, z, 1],
        }
    }

    fn size(&self) -> usize {
        let [.., depth, layers] = self.sizes();
        self.slice_pitch.saturating_mul(depth * layers)
    }

    /// The layers of a 1D array are its second dimension, so a transfer sees them as rows.
    fn create_rect(&self, [x, y, z]: [usize; 3]) -> Rect {
        let origin = [x * self.format.pixel_size(), y, z];
        match self.kind {
            ImageKind::Image1dArray => Rect { origin, row_pitch: self.slice_pitch, slice_pitch: 0 },
            _ => Rect { origin, row_pitch: self.row_pitch, slice_pitch: self.slice_pitch },
        }
    }

    /// Checks `area`, and returns its window and its region in bytes.
    pub fn locate(&self, Area { origin, region }: Area) -> Result<(Window, [usize; 3])> {
        let extent = self.extent;
        let fits = (0..3).all(|dimension| origin[dimension].saturating_add(region[dimension]) <= extent[dimension]);
        ensure!(fits, INVALID_VALUE, "the region {region:?} at {origin:?} is not inside the image's {extent:?}");
        let bytes = [region[0] * self.format.pixel_size(), region[1], region[2]];
        Ok((self.create_rect(origin).locate_rect(bytes, self.size(), "the image")?, bytes))
    }

    /// Returns the window of a checked `region` of pixels in `host`, which has `pitches`.
    pub(crate) fn locate_in_host(&self, region: [usize; 3], pitches: Pitches, host: &HostMemory) -> Result<Window> {
        let layout = Self::new(self.format, self.kind, region, pitches)?;
        let bytes = [region[0] * self.format.pixel_size(), region[1], region[2]];
        layout.create_rect([0; 3]).locate_rect(bytes, host.len(), "the host memory")
    }
}

impl Memory {
    /// Creates an image. `host` is required with [`MemFlags::USE_HOST_PTR`] or [`MemFlags::COPY_HOST_PTR`], and has the
    /// pitches of `shape`.
    pub fn image(
        context: &Context,
        flags: MemFlags,
        format: ImageFormat,
        shape: &ImageShape,
        host: Option<HostMemory>,
    ) -> Result<Self> {
        flags.check_with_host(host.is_some())?;
        let ImageShape { kind, extent, row_pitch, slice_pitch } = *shape;
        ensure!(kind != ImageKind::Image1dBuffer, INVALID_IMAGE_DESCRIPTOR, "a 1D buffer image is made from a buffer");
        let dense = create_dense_layout(context, flags, format, kind, extent)?;
        let pitches = Pitches { row: row_pitch, slice: slice_pitch };
        ensure!(
            host.is_some() || pitches == Pitches::default(),
            INVALID_IMAGE_DESCRIPTOR,
            "pitches describe host memory, and none is given"
        );
        let given = ImageLayout::new(format, kind, extent, pitches)
            .map_err(|error| Error::new(Code::INVALID_IMAGE_DESCRIPTOR, error.message()))?;
        ensure!(
            given.row_pitch.is_multiple_of(format.pixel_size()) && given.slice_pitch.is_multiple_of(given.row_pitch),
            INVALID_IMAGE_DESCRIPTOR,
            "the row pitch must be a whole number of pixels, and the slice pitch a whole number of rows"
        );
        let layout = if flags.contains(MemFlags::USE_HOST_PTR) { given } else { dense };
        let (size, max_size) = (layout.size(), context.get_max_memory_size(flags));
        ensure!(size <= max_size, INVALID_IMAGE_SIZE, "an image has at most {max_size} bytes, not {size}");
        let context_ref = context.reserve(flags, size)?;
        let content = host.map(|host| {
            let (to, region) = layout.locate(layout.area())?;
            Ok::<_, Error>(InitialContent {
                windows: [layout.locate_in_host(extent, pitches, &host)?, to],
                host,
                region,
            })
        });
        let storage = Storage::new(context, flags, size, content.transpose()?)?;
        Ok(Self::new(Backing::Own(storage), flags, size, Some(layout), context_ref))
    }

    /// A 1D image whose pixels are this buffer's first bytes.
    pub fn image_of_buffer(&self, flags: MemFlags, format: ImageFormat, width: usize) -> Result<Self> {
        ensure!(self.layout().is_none(), INVALID_IMAGE_DESCRIPTOR, "a 1D buffer image cannot be made from an image");
        let flags = flags.inherit(self.flags())?;
        let layout = create_dense_layout(self.context(), flags, format, ImageKind::Image1dBuffer, [width, 1, 1])?;
        let size = layout.size();
        ensure!(size <= self.size(), INVALID_IMAGE_SIZE, "the image needs {size} bytes of a buffer of {}", self.size());
        Ok(self.view(flags, 0, size, Some(layout)))
    }

    /// As [`Self::layout`], but a buffer is an error.
    pub fn image_layout(&self) -> Result<&ImageLayout> {
        self.layout().ok_or_else(|| error!(INVALID_MEM_OBJECT, "a buffer is given where an image is needed"))
    }
}

/// The layout with no gaps, if some device in the context can hold such an image.
fn create_dense_layout(
    context: &Context,
    flags: MemFlags,
    format: ImageFormat,
    kind: ImageKind,
    extent: [usize; 3],
) -> Result<ImageLayout> {
    ensure!(format.is_valid(), INVALID_IMAGE_FORMAT_DESCRIPTOR, "OpenCL does not allow {format:?}");
    let max_size = |device: &Device| -> [usize; 3] {
        std::array::from_fn(|dimension| kind.get_limit_keys().get(dimension).map_or(1, |&key| device.get_number(key)))
    };
    let fits = |max_size: [usize; 3]| (0..3).all(|dimension| (1..=max_size[dimension]).contains(&extent[dimension]));
    ensure!(
        context.devices().iter().map(max_size).any(fits),
        INVALID_IMAGE_SIZE,
        "the extent of an {kind:?} must be from [1, 1, 1] to {:?}, not {extent:?}",
        max_size(&context.devices()[0])
    );
    let is_supported = context.image_formats(flags, kind)?.contains(&format);
    ensure!(is_supported, IMAGE_FORMAT_NOT_SUPPORTED, "no device in the context supports {format:?}");
    ImageLayout::new(format, kind, extent, Pitches::default())
}
