//! Builds the [argument frame](frame) of a launch, and owns what it points to.

use crate::pipeline::Compilation;
use crate::request::Request;
use clove_ir::{Argument, Kernel, Module, ObjectId, ParameterKind, Range, Storage};
use clove_vectorize::abi::{ObjectEntry, Origin, frame};
use clove_vectorize::{Layout, get_padded_size};

pub struct ArgumentFrame {
    pub words: Vec<u64>,
    /// The bytes of scratch memory that a work-group needs, with its local arguments.
    pub scratch_size: u64,
    object_table: Vec<ObjectEntry>,
    structs: Vec<Box<[u8]>>,
}

impl ArgumentFrame {
    /// `range` replaces the request's, and `vector_count` is the number of vectors in a work-group.
    pub fn new(compilation: &Compilation, layout: &Layout, request: &Request, range: Range, vector_count: u64) -> Self {
        let (module, kernel, local_size) = (&*compilation.module.ir, compilation.kernel(), request.local_size);
        let group_counts = std::array::from_fn(|dimension| range.global[dimension] / local_size[dimension]);
        let mut words = Vec::with_capacity(frame::get_scalar_index(kernel.parameters.len(), request.scalars.len()));
        let Range { global: launch_size, local: enqueued_size, offset: launch_offset, .. } = request.launch;
        words.extend_from_slice(
            [
                range.global,
                local_size,
                group_counts,
                range.offset,
                launch_size,
                enqueued_size.unwrap_or(local_size),
                launch_offset,
                request.first_group,
            ]
            .as_flattened(),
        );
        words.extend([compilation.module.get_global_variables_address(), 0, 0]);
        let mut frame =
            Self { words, scratch_size: layout.get_size(vector_count), object_table: Vec::new(), structs: Vec::new() };
        for (parameter, &argument) in kernel.parameters.iter().zip(request.arguments) {
            let start_and_size = frame.add_argument(parameter.kind, argument, request);
            frame.words.extend(start_and_size);
        }
        frame.words.extend_from_slice(&request.scalars);
        if layout.needs_object_table {
            frame.build_object_table(module, kernel, layout, request);
        }
        frame
    }

    /// Returns the start and the size of a parameter's memory.
    pub fn get_memory(&self, parameter: usize) -> [u64; 2] {
        [0, 1].map(|field| self.words[frame::get_memory_index(parameter) + field])
    }

    fn add_argument(&mut self, kind: ParameterKind, argument: Argument, request: &Request) -> [u64; 2] {
        match (argument, kind) {
            (Argument::Buffer(index) | Argument::Image(index, _), _) => {
                [request.memories[index].address.expose_provenance() as u64, request.memories[index].size]
            }
            (Argument::Local(size), _) => {
                let start = self.scratch_size;
                self.scratch_size = start.saturating_add(get_padded_size(size.min(u64::MAX / 2)));
                [start, size]
            }
            (Argument::Bytes(bytes), ParameterKind::Struct { size, .. }) => {
                [self.structs.push_mut(bytes[..size as usize].into()).as_ptr().expose_provenance() as u64, size]
            }
            _ => [0, 0],
        }
    }

    fn build_object_table(&mut self, module: &Module, kernel: &Kernel, layout: &Layout, request: &Request) {
        let mut table = vec![ObjectEntry::default(); module.objects.len() + 1];
        let mut set_entry = |object: ObjectId, start, origin, size, is_writable| {
            let writable_size = if is_writable { size } else { 0 };
            table[object.as_u32() as usize + 1] = ObjectEntry { start, origin, readable_size: size, writable_size };
        };
        for (id, object) in &module.objects {
            match (&object.storage, layout.get_escaped_offset(id)) {
                (Storage::Constant(bytes), _) => {
                    set_entry(id, bytes.as_ptr().expose_provenance() as u64, Origin::Zero, bytes.len() as u64, false)
                }
                (Storage::Global(bytes), Some(offset)) => {
                    set_entry(id, self.words[frame::GLOBAL_VARIABLES] + offset, Origin::Zero, bytes.len() as u64, true)
                }
                (Storage::Local(size), Some(offset)) => set_entry(id, offset, Origin::Scratch, *size, true),
                (Storage::Private(size), Some(offset)) => set_entry(id, offset, Origin::Private, *size, true),
                _ => {}
            }
        }
        for (index, (parameter, argument)) in kernel.parameters.iter().zip(request.arguments).enumerate() {
            let (Some(object), [start, size]) = (parameter.kind.object(), self.get_memory(index)) else { continue };
            match argument {
                Argument::Local(_) => set_entry(object, start, Origin::Scratch, size, true),
                _ => set_entry(
                    object,
                    start,
                    Origin::Zero,
                    size,
                    request.get_memory(index).is_some_and(|it| it.is_writable),
                ),
            }
        }
        self.object_table = table;
        self.words[frame::OBJECT_TABLE] = self.object_table.as_ptr().expose_provenance() as u64;
        self.words[frame::OBJECT_TABLE + 1] = self.object_table.len() as u64;
    }
}
