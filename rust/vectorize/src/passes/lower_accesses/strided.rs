//! Small accesses whose lanes are a constant distance apart: a scalar for each lane, with no vector of addresses.

use super::gather_scatter::lower_to_lane_loop;
use crate::builder::{AccessBuilder, Span};
use clove_ir::{Type, Value, Values};

/// Calls `transfer` with the address of each lane, unless a store has inactive lanes.
pub fn lower_each_lane(
    access: &AccessBuilder,
    span: Span,
    lowest: Value,
    transfer: fn(&AccessBuilder, &[Value]) -> Values,
) -> Values {
    let (builder, step) = (access.builder, span.stride * access.scale());
    let first = -step.min(0) * i64::from(builder.width() - 1);
    let lower_unmasked = || {
        let addresses =
            (0..builder.width()).map(|lane| builder.displace_constant(lowest, first + i64::from(lane) * step));
        transfer(access, &addresses.collect::<Vec<_>>())
    };
    match access.mask() {
        Some(mask) if access.is_write => builder.if_else(builder.likely(builder.all(mask)), lower_unmasked, || {
            lower_to_lane_loop(access, lowest, builder.step(builder.i64(first), step))
        }),
        _ => lower_unmasked(),
    }
}

/// Performs the access in every lane, each at its own address, one word at a time.
pub fn transfer_words(access: &AccessBuilder, addresses: &[Value]) -> Values {
    let builder = access.builder;
    let word = if access.element_size() == 4 && access.count.is_multiple_of(2) { Type::I64 } else { access.ty };
    let locate = |address, index: usize| builder.displace_constant(address, index as i64 * i64::from(word.bytes()));
    if access.is_write {
        let words = builder.pack(access.values(), word);
        for (lane, &address) in (0..).zip(addresses) {
            for (index, &vector) in words.iter().enumerate() {
                builder.write(locate(address, index), builder.extract_constant(vector, lane));
            }
        }
        return Values::new();
    }
    let load_word =
        |index| builder.build_vector(addresses.iter().map(|&address| builder.read(word, 1, locate(address, index))));
    let words: Values = (0..access.size() as usize / word.bytes() as usize).map(load_word).collect();
    (0..access.count).map(|index| builder.unpack(&words, index * access.ty.bytes(), access.ty)).collect()
}
