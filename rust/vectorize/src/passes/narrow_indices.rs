//! Replaces a 64-bit offset into a compact object by a 32-bit index, a scale and a bias. That halves the work of
//! computing and checking a vector of them. An index that does not fit 31 bits is out of bounds either way.

use crate::Context;
use crate::analysis::split_offset;
use crate::builder::update_accesses;
use clove_ir::{Function, Type};
use clove_opt::analysis::{Interval, ValueRanges};

const MAX_SCALE: i64 = 1 << 24;

pub fn narrow_indices(function: &mut Function, context: &mut Context) -> bool {
    let ranges = ValueRanges::compute(function, context.objects.specialization);
    // It must be one kind of 32-bit integer or the other, so that a fault can report it.
    let fits = |value| {
        [Interval::signed(Type::I32), Interval::unsigned(Type::I32)].iter().any(|&it| ranges[value].is_within(it))
    };
    update_accesses(function, context, |access| {
        let mut at = access.at;
        let is_valid = |&(index, scale, bias): &_| (0..scale).contains(&bias) && scale < MAX_SCALE && fits(index);
        let candidates = [split_offset(access.builder.source, at.offset), (at.offset, 1, 0)];
        let (index, scale, bias) = candidates.into_iter().find(is_valid).filter(|_| access.is_compact())?;
        at.offset = access.builder.narrow(index);
        at.vector.scale = scale as i32;
        at.vector.bias += bias as i32;
        at.vector.is_unsigned = ranges[index].is_non_negative();
        Some(at)
    })
}
