//! Looks up the object of each pointer that is known only at run time, in the launch's object table.

use crate::Context;
use crate::abi::{ObjectEntry, Origin, frame};
use crate::builder::{AccessBuilder, update_accesses};
use clove_ir::{Access, Binary, Cast, Compare, Environment, Function, Type, pointer};
use std::mem::offset_of;

pub fn resolve_pointers(function: &mut Function, context: &mut Context) -> bool {
    context.layout.needs_object_table
        && update_accesses(function, context, |access| access.object.is_none().then(|| resolve_pointer(access)))
}

fn resolve_pointer(access: &AccessBuilder) -> Access {
    let (builder, mut at) = (access.builder, access.at);
    let (zero, offset) = (builder.i64(0), builder.get_pointer_offset(at.pointer));
    let number = builder.binary_constant(Binary::LShr, builder.sub(at.pointer, offset), pointer::OFFSET_BITS.into());
    let kernel = builder.context.objects.kernel;
    let buffers: Vec<_> = kernel.list_buffer_parameters().collect();
    let number = buffers.into_iter().rfold(number, |mapped, (object, index)| {
        let buffer = builder.frame_word(frame::get_scalar_index(kernel.parameters.len(), index));
        let is_match = builder.compare(
            Compare::Eq,
            number,
            builder.binary_constant(Binary::LShr, buffer, pointer::OFFSET_BITS.into()),
        );
        builder.select(is_match, builder.i64(i64::from(object.as_u32()) + 1), mapped)
    });
    // Entry 0 is an empty object.
    let is_valid = builder.compare(Compare::ULt, number, builder.frame_word(frame::OBJECT_TABLE + 1));
    let entry_offset = builder.mul_constant(builder.select(is_valid, number, zero), size_of::<ObjectEntry>() as i64);
    let entry = builder
        .displace(builder.cast(Cast::Reinterpret, builder.frame_word(frame::OBJECT_TABLE), Type::Ptr), entry_offset);
    let read_field = |offset: usize| builder.gather(Type::I64, builder.displace_constant(entry, offset as i64), None);
    let size = read_field(if access.is_write {
        offset_of!(ObjectEntry, writable_size)
    } else {
        offset_of!(ObjectEntry, readable_size)
    });
    let origin = read_field(offset_of!(ObjectEntry, origin));
    let has_origin = |expected: Origin| builder.compare_constant(Compare::Eq, origin, expected as i64);
    let scratch = builder.cast(Cast::Reinterpret, builder.environment(Environment::Scratch), Type::I64);
    let mut address = builder
        .add(read_field(offset_of!(ObjectEntry, start)), builder.select(has_origin(Origin::Zero), zero, scratch));
    if builder.context.objects.may_be_private(builder.source, &at) {
        let copy_offset =
            builder.add(builder.mul(builder.step(zero, 1), size), builder.environment(Environment::PrivateOffset));
        address = builder.add(address, builder.select(has_origin(Origin::Private), copy_offset, zero));
    }
    at.offset = builder.add(at.offset, offset);
    at.vector.resolved = Some([builder.cast(Cast::Reinterpret, address, Type::Ptr), size]);
    at
}
