//! The arguments and index range of a launch, in the same terms for the interpreter and for compiled code.

use crate::{Kernel, ObjectId, ParameterKind, Space, pointer};
use smallvec::SmallVec;

pub type Scalars = SmallVec<u64, 16>;

/// Dimensions beyond `dimensions` have offset 0 and size 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub dimensions: u32,
    pub offset: [u64; 3],
    pub global: [u64; 3],
    /// If `None`, the back end chooses.
    pub local: Option<[u64; 3]>,
}

impl Range {
    /// Returns the parts, up to eight, in each of which the local size divides the global size. The first has the most
    /// work-groups.
    pub fn split(self) -> impl Iterator<Item = Self> {
        let local = self.local.unwrap_or([1; 3]);
        let remainders: [u64; 3] = std::array::from_fn(|dimension| self.global[dimension] % local[dimension]);
        (0..if remainders == [0; 3] { 1 } else { 8 }).filter_map(move |corner: u32| {
            let (mut part, mut part_local) = (self, local);
            for (dimension, &remainder) in remainders.iter().enumerate() {
                part.global[dimension] -= remainder;
                if corner >> dimension & 1 == 1 {
                    part.offset[dimension] += part.global[dimension];
                    (part.global[dimension], part_local[dimension]) = (remainder, remainder);
                }
            }
            (!part.global.contains(&0)).then_some(Self { local: self.local.and(Some(part_local)), ..part })
        })
    }
}

/// Returns the id in each dimension that a linear id has within `size`.
pub fn split_linear_id(id: u64, [width, height, _]: [u64; 3]) -> [u64; 3] {
    [id % width, id / width % height, id / width / height]
}

/// A `usize` is an index into the launch's list of memories. Two arguments that are one buffer share it.
#[derive(Clone, Copy, Debug)]
pub enum Argument<'a> {
    /// A scalar, vector or struct, or a sampler's four bytes.
    Bytes(&'a [u8]),
    Buffer(usize),
    Null,
    /// This many bytes of local memory.
    Local(u64),
    Image(usize, ImageLayout),
}

/// Sizes that the image's kind lacks are 1. An array's layers are `slice_pitch` bytes apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageLayout {
    pub width: u32,
    pub height: u32,
    pub depth: u32,
    pub layers: u32,
    pub row_pitch: u64,
    pub slice_pitch: u64,
    /// A `cl_channel_order`.
    pub channel_order: u32,
    /// A `cl_channel_type`.
    pub channel_type: u32,
}

impl Kernel {
    /// Returns the bits of the function's parameters. Panics if an argument does not suit its parameter.
    pub fn scalars(&self, arguments: &[Argument], get_buffer_id: impl Fn(usize) -> u32) -> Scalars {
        assert_eq!(arguments.len(), self.parameters.len(), "one argument for each parameter");
        let mut scalars = Scalars::new();
        for (parameter, argument) in self.parameters.iter().zip(arguments) {
            match (parameter.kind, *argument) {
                (ParameterKind::Value { ty, count, .. }, Argument::Bytes(bytes)) => {
                    let components = bytes[..(count * ty.bytes()) as usize].chunks(ty.bytes() as usize);
                    scalars.extend(components.map(read_little_endian));
                }
                (ParameterKind::Sampler, Argument::Bytes(bytes)) => scalars.push(read_little_endian(&bytes[..4])),
                (ParameterKind::Struct { object, .. }, Argument::Bytes(_))
                | (ParameterKind::Pointer { object, .. }, Argument::Local(_)) => scalars.push(pointer::to(object)),
                (ParameterKind::Pointer { .. }, Argument::Null) => scalars.push(0),
                (ParameterKind::Pointer { .. }, Argument::Buffer(memory)) => {
                    scalars.push(pointer::to_buffer(get_buffer_id(memory)))
                }
                (ParameterKind::Image { object, .. }, Argument::Image(_, image)) => {
                    scalars.push(pointer::to(object));
                    scalars.extend([image.width, image.height, image.depth, image.layers].map(u64::from));
                    scalars.extend([image.row_pitch, image.slice_pitch]);
                    scalars.extend([image.channel_order, image.channel_type].map(u64::from));
                }
                _ => panic!("{argument:?} does not suit the parameter {}", parameter.name),
            }
        }
        scalars
    }

    /// Returns the object of each parameter that can be a buffer, with the index of its pointer among the scalars.
    pub fn list_buffer_parameters(&self) -> impl Iterator<Item = (ObjectId, usize)> {
        let mut end = 0;
        self.parameters.iter().filter_map(move |parameter| {
            end += parameter.kind.scalars().len();
            match parameter.kind {
                ParameterKind::Pointer { object, space: Space::Global | Space::Constant } => Some((object, end - 1)),
                _ => None,
            }
        })
    }

    /// Returns the object of the first argument that is the buffer which `unpacked` stands for, or else `unpacked`.
    pub fn find_buffer_object(&self, scalars: &[u64], unpacked: ObjectId) -> ObjectId {
        let is_match = |&(_, index): &(ObjectId, usize)| scalars[index] == pointer::to(unpacked);
        self.list_buffer_parameters().find(is_match).map_or(unpacked, |(object, _)| object)
    }
}

fn read_little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte))
}
