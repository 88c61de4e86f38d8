//! Accesses in which each lane may go anywhere.

use crate::analysis::Arrangement;
use crate::builder::AccessBuilder;
use clove_ir::{Binary, Cast, CrossLane, Opcode, Type, Value, Values};
use clove_opt::Tier;

/// The most gathers for one access. A loop over the lanes is faster than more.
const MAX_GATHER_COUNT: i64 = 4;
/// The most scalar loads or stores that replace a loop over the lanes.
const MAX_UNROLLED_COUNT: u32 = 32;

pub fn lower(access: &AccessBuilder, offsets: Value) -> Values {
    let builder = access.builder;
    if !builder.context.target.has_gather
        && builder.context.is_optimized_tier()
        && builder.width() > 1
        && builder.width() * access.count <= MAX_UNROLLED_COUNT
    {
        let lower_to_loop = || lower_to_lane_loop(access, access.build_base(), offsets);
        let is_whole = access.mask().map_or_else(|| builder.constant(Type::Bool, 1), |mask| builder.all(mask));
        return builder.if_else(is_whole, || lower_to_scalars(access, offsets), lower_to_loop);
    } else if !has_gather_or_scatter(access) {
        return lower_to_lane_loop(access, access.build_base(), offsets);
    } else if !access.is_write {
        return gather(access, offsets);
    }
    let word = builder.broadcast(builder.pack(access.values(), get_word_type(access))[0]);
    builder.execute(Opcode::Scatter, &[build_addresses(access, 0, offsets), word], access.mask());
    Values::new()
}

/// Returns whether a few of the target's instructions can perform the access.
pub fn has_gather_or_scatter(access: &AccessBuilder) -> bool {
    let (target, has_whole_words) = (access.builder.context.target, access.element_size() >= 4);
    let word_count = access.size() / i64::from(get_word_type(access).bytes());
    // Bytes and shorts are gathered as the words that contain them.
    let holds_word =
        access.is_compact() && (access.is_in_scratch() || access.get_static_size().is_none_or(|size| size >= 4));
    let is_supported = if access.is_write {
        target.has_scatter && has_whole_words && word_count == 1
    } else {
        target.has_gather && (has_whole_words || holds_word) && word_count <= MAX_GATHER_COUNT
    };
    is_supported && access.builder.width() >= 4
}

pub fn lower_to_lane_loop(access: &AccessBuilder, base: Value, offsets: Value) -> Values {
    let (builder, step) = (access.builder, get_component_step(access));
    let outputs = vec![access.ty; if access.is_write { 0 } else { access.count as usize }];
    builder.map_lanes(access.mask(), &[&[base, offsets], access.values()].concat(), &outputs, |inputs| {
        let first = builder.displace(inputs[0], inputs[1]);
        let addresses = (0..).map(|index| builder.displace_constant(first, index * step));
        inputs[2..].iter().zip(addresses.clone()).for_each(|(&value, address)| builder.write(address, value));
        outputs.iter().zip(addresses).map(|(&ty, address)| builder.read(ty, 1, address)).collect()
    })
}

/// Accesses every lane, with its operands in registers.
fn lower_to_scalars(access: &AccessBuilder, offsets: Value) -> Values {
    let (builder, base, step) = (access.builder, access.build_base(), get_component_step(access));
    let locate = |lane| builder.displace(builder.extract_constant(base, lane), builder.extract_constant(offsets, lane));
    let firsts: Vec<_> = (0..builder.width()).map(locate).collect();
    for (lane, &first) in (0..).zip(&firsts) {
        for (index, &value) in (0..).zip(access.values()) {
            builder.write(builder.displace_constant(first, index * step), builder.extract_constant(value, lane));
        }
    }
    let read = |index: i64| {
        builder.build_vector(
            firsts.iter().map(|&first| builder.read(access.ty, 1, builder.displace_constant(first, index * step))),
        )
    };
    (0..if access.is_write { 0 } else { access.count.into() }).map(read).collect()
}

/// Returns the distance in bytes between the components of one lane's access.
fn get_component_step(access: &AccessBuilder) -> i64 {
    access.element_size() * i64::from(access.get_copy_count())
}

/// Returns the type that one gather or scatter moves. They cost the same for each lane, whatever its size.
fn get_word_type(access: &AccessBuilder) -> Type {
    match access.arrangement {
        _ if access.element_size() < 4 => Type::I32,
        Arrangement::Interleaved => access.ty,
        _ if access.size() % 8 == 0 => Type::I64,
        _ => access.ty,
    }
}

fn build_addresses(access: &AccessBuilder, displacement: i64, offsets: Value) -> Value {
    let (builder, mut offsets) = (access.builder, access.builder.broadcast(offsets));
    // If LLVM learns that 32-bit offsets are positive, it widens them, and then needs two gathers for one.
    if builder.ty(offsets) == Type::I32 {
        offsets = builder.cross_lane(CrossLane::Opaque, offsets, Type::I32, builder.width());
    }
    builder.displace(builder.displace_constant(access.build_base(), displacement), offsets)
}

fn gather(access: &AccessBuilder, offsets: Value) -> Values {
    let (builder, word_type, element_size) = (access.builder, get_word_type(access), access.ty.bytes());
    let per_word = if access.arrangement == Arrangement::Interleaved { 1 } else { word_type.bytes() / element_size };
    let mut results = Values::new();
    for first in (0..access.count).step_by(per_word as usize) {
        let displacement = i64::from(first) * get_component_step(access);
        let word = match element_size {
            4.. => gather_words(access, word_type, displacement, offsets),
            _ => gather_partial_words(access, builder.add_constant(offsets, displacement)),
        };
        results.extend(
            (0..per_word.min(access.count - first))
                .map(|index| builder.unpack(&[word], index * element_size, access.ty)),
        );
    }
    results
}

fn gather_words(access: &AccessBuilder, ty: Type, displacement: i64, offsets: Value) -> Value {
    let (builder, context) = (access.builder, access.builder.context);
    let length = builder.width().min(context.target.register_size / ty.bytes().max(builder.ty(offsets).bytes()));
    let base = builder.displace_constant(access.build_base(), displacement);
    let gather = || Values::from([builder.gather(ty, build_addresses(access, displacement, offsets), access.mask())]);
    // Scalar loads take longer to compile.
    let is_optimized = context.objects.specialization.tier == Tier::Optimized;
    if length > context.target.max_slow_gather_length || !is_optimized || builder.length(base) > 1 {
        return gather()[0];
    }
    let read = |lane| builder.read(ty, 1, builder.displace(base, builder.extract_constant(offsets, lane)));
    let read_lanes = || Values::from([builder.build_vector((0..builder.width()).map(read))]);
    match access.mask() {
        Some(mask) => builder.if_else(builder.all(mask), read_lanes, gather)[0],
        None => read_lanes()[0],
    }
}

/// Returns the four bytes from each offset, or as many of them as the object has.
fn gather_partial_words(access: &AccessBuilder, offsets: Value) -> Value {
    let builder = access.builder;
    let gather_words = |starts| gather_words(access, Type::I32, 0, starts);
    // Objects in the scratch memory are padded.
    if access.is_in_scratch() {
        return gather_words(offsets);
    }
    let last_word = builder.add_constant(builder.cast(Cast::Truncate, access.build_object_size(), Type::I32), -4);
    let starts = builder.binary(Binary::SMin, offsets, last_word);
    builder.binary(Binary::LShr, gather_words(starts), builder.mul_constant(builder.sub(offsets, starts), 8))
}
