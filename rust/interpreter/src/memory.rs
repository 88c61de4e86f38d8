//! Where the bytes of each object are during a launch.

use clove_ir::{Argument, Fault, Kernel, Module, ObjectId, Storage, pointer};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

/// What private and local memory holds at first, so that a test which relies on zeros fails.
const UNSPECIFIED: u8 = 0xa5;
/// The most bytes of private memory for a work-item, or of local memory for a group.
const MAX_VARIABLES_SIZE: u64 = 1 << 28;

pub struct Memory<'a> {
    /// With the size in bytes. `None` for an object that this launch does not have.
    regions: SecondaryMap<ObjectId, Option<(Region, u64)>>,
    buffers: &'a mut [Vec<u8>],
    local: Vec<u8>,
    read_only: Vec<u8>,
    /// The global variables, which start anew in each launch.
    global: Vec<u8>,
    /// By the object that a pointer to a buffer unpacks to.
    buffer_objects: FxHashMap<ObjectId, ObjectId>,
    private_size: u64,
}

/// An index into the launch's memories, or else the object's start in a shared byte array.
#[derive(Clone, Copy)]
enum Region {
    Buffer(usize),
    Local(u64),
    ReadOnly(u64),
    Global(u64),
    Private(u64),
}

impl<'a> Memory<'a> {
    pub fn new(
        module: &Module,
        kernel: &Kernel,
        variables: &[ObjectId],
        arguments: &[Argument],
        scalars: &[u64],
        buffers: &'a mut [Vec<u8>],
    ) -> Result<Self, Fault> {
        let (mut private_size, mut local_size, mut read_only) = (0, 0, Vec::new());
        let reserve = |total: &mut u64, size: u64| std::mem::replace(total, total.saturating_add(size));
        let mut add_read_only = |bytes: &[u8]| {
            read_only.extend_from_slice(bytes);
            (Region::ReadOnly((read_only.len() - bytes.len()) as u64), bytes.len() as u64)
        };
        let (mut regions, mut global) = (SecondaryMap::new(), Vec::new());
        for &id in variables {
            regions[id] = match module.objects[id].storage {
                Storage::Private(size) => Some((Region::Private(reserve(&mut private_size, size)), size)),
                Storage::Local(size) => Some((Region::Local(reserve(&mut local_size, size)), size)),
                Storage::Constant(ref bytes) => Some(add_read_only(bytes)),
                Storage::Global(ref bytes) => {
                    global.extend_from_slice(bytes);
                    Some((Region::Global((global.len() - bytes.len()) as u64), bytes.len() as u64))
                }
                Storage::Argument => None,
            };
        }
        for (parameter, argument) in kernel.parameters.iter().zip(arguments) {
            let Some(id) = parameter.kind.object() else { continue };
            regions[id] = match *argument {
                Argument::Bytes(bytes) => Some(add_read_only(bytes)),
                Argument::Buffer(index) | Argument::Image(index, _) => {
                    Some((Region::Buffer(index), buffers[index].len() as u64))
                }
                Argument::Local(size) => Some((Region::Local(reserve(&mut local_size, size)), size)),
                Argument::Null => None,
            };
        }
        if private_size.max(local_size) > MAX_VARIABLES_SIZE {
            return Err(Fault::OutOfResources(format!("the variables of kernel '{}' are too large", kernel.name)));
        }
        let unpacked = kernel.list_buffer_parameters().filter_map(|(_, index)| pointer::unpack(scalars[index]).0);
        let buffer_objects = unpacked.map(|id| (id, kernel.find_buffer_object(scalars, id))).collect();
        Ok(Self {
            global,
            buffer_objects,
            regions,
            buffers,
            local: vec![UNSPECIFIED; local_size as usize],
            read_only,
            private_size,
        })
    }

    pub fn create_private_memory(&self) -> Vec<u8> {
        vec![UNSPECIFIED; self.private_size as usize]
    }

    /// Returns the object with its size, and the offset in it of the address `bytes` from `pointer`.
    pub fn locate(&self, pointer: u64, bytes: i64) -> (Option<(ObjectId, u64)>, i64) {
        let (id, offset) = pointer::unpack(pointer);
        let id = id.map(|id| *self.buffer_objects.get(&id).unwrap_or(&id));
        (id.and_then(|id| Some((id, self.regions[id]?.1))), offset.wrapping_add(bytes))
    }

    /// Returns `None` if any of the bytes is outside the object, or may not be written.
    pub fn get_bytes<'b>(
        &'b mut self,
        id: ObjectId,
        offset: i64,
        length: usize,
        is_write: bool,
        private: &'b mut [u8],
    ) -> Option<&'b mut [u8]> {
        let (region, size) = self.regions[id]?;
        let (bytes, start) = match region {
            Region::Buffer(index) => (&mut self.buffers[index][..], 0),
            Region::Local(start) => (&mut self.local[..], start),
            Region::Global(start) => (&mut self.global[..], start),
            Region::ReadOnly(_) if is_write => return None,
            Region::ReadOnly(start) => (&mut self.read_only[..], start),
            Region::Private(start) => (private, start),
        };
        bytes[start as usize..][..size as usize].get_mut(usize::try_from(offset).ok()?..)?.get_mut(..length)
    }
}
