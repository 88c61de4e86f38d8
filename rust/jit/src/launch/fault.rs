//! Reconstructs the access that failed from what a bounds check recorded.

use super::Launch;
use crate::pipeline::CodeInfo;
use clove_ir::{Fault, ObjectId, Storage, Violation, pointer, split_linear_id};
use clove_llvm::FaultRecord;
use clove_vectorize::abi::{AccessPart, frame};

impl Launch {
    pub(super) fn describe_fault(&self, info: &CodeInfo, record: FaultRecord) -> Fault {
        let compilation = &self.variant.compilation;
        let site = &info.fault_sites[record.site as usize];
        let (kernel, words) = (compilation.kernel(), &self.main.frame.words);
        let scalars = &words[frame::get_scalar_index(kernel.parameters.len(), 0)..];
        let unpacked = pointer::unpack(record.pointer).0.map(|id| kernel.find_buffer_object(scalars, id));
        let id = site.object.map(ObjectId::from_u32).or(unpacked);
        let object = id.and_then(|id| Some((id, self.get_object_size(id)?)));
        let is_out_of_bounds = |&(distance, part): &(u32, &AccessPart)| {
            let end = (site.get_offset(record.index, distance, part) as u64).saturating_add(part.size as u64);
            object.is_none_or(|(_, size)| end > size)
        };
        let mut accesses =
            (0..info.factor.width).flat_map(|distance| site.parts.iter().map(move |part| (distance, part)));
        let (distance, part) = accesses.find(is_out_of_bounds).unwrap_or((0, &site.parts[0]));
        let mut global_id = record.global_id;
        let [inner, middle, _] = info.factor.get_loop_order();
        global_id[inner] = global_id[inner].wrapping_add(record.lane + u64::from(distance));
        global_id[middle] += u64::from(part.row);
        if let Some(size) = compilation.specialization.unflattened_size {
            let (group_size, [x, y, z]) = (size.iter().product::<u64>(), global_id);
            let (group, flat_id) = ([x / group_size, y, z], x % group_size);
            let local_id = split_linear_id(flat_id, size);
            global_id = std::array::from_fn(|it| {
                let start = (words[frame::FIRST_GROUP + it] + group[it]) * words[frame::ENQUEUED_LOCAL_SIZE + it];
                words[frame::LAUNCH_OFFSET + it] + start + local_id[it]
            });
        }
        let read_only_parameters = &compilation.specialization.read_only_parameters;
        let violation = Violation {
            object,
            offset: site.get_offset(record.index, distance, part),
            bytes: part.size as u64,
            is_write: site.is_write,
            is_read_only: id
                .and_then(|id| self.find_parameter(id))
                .is_some_and(|index| read_only_parameters.contains(&index)),
            location: part.location,
            global_id,
            dimensions: compilation.specialization.dimension_count as u32,
        };
        violation.into_fault(&compilation.module.ir, compilation.kernel())
    }

    fn find_parameter(&self, object: ObjectId) -> Option<usize> {
        self.variant
            .compilation
            .kernel()
            .parameters
            .iter()
            .position(|parameter| parameter.kind.object() == Some(object))
    }

    /// Returns `None` for a null argument, and for an object that this launch does not have.
    fn get_object_size(&self, object: ObjectId) -> Option<u64> {
        match &self.variant.compilation.module.ir.objects.get(object)?.storage {
            Storage::Private(size) | Storage::Local(size) => Some(*size),
            Storage::Constant(bytes) | Storage::Global(bytes) => Some(bytes.len() as u64),
            Storage::Argument => {
                Some(self.main.frame.get_memory(self.find_parameter(object)?)[1]).filter(|&size| size > 0)
            }
        }
    }
}
