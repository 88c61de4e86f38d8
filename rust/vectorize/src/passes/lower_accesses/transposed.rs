//! Accesses of about 16 bytes or more whose lanes are far apart: a short vector for each lane, and a transposition.

use crate::analysis::TRANSPOSED_SIZE;
use crate::builder::{AccessBuilder, Builder};
use clove_ir::{Cast, CrossLane, Environment, Opcode, Type, Value, Values};

/// At least one lane is active, so the object is large enough for the inactive lanes to read its start.
pub fn lower_irregular(access: &AccessBuilder, offsets: Value) -> Values {
    let (builder, base) = (access.builder, access.build_base());
    let (base, offsets) = match access.mask() {
        None => (Some(base), builder.broadcast(offsets)),
        Some(mask) if !access.is_write => {
            (Some(base), builder.select(mask, offsets, builder.constant_like(offsets, 0)))
        }
        Some(mask) => {
            let discard =
                builder.environment(Environment::VariableAddress(builder.add_variable(access.ty, access.count)));
            let [base, discard] = [base, discard].map(|address| builder.cast(Cast::Reinterpret, address, Type::I64));
            (None, builder.select(mask, builder.add(base, builder.cast(Cast::SignExtend, offsets, Type::I64)), discard))
        }
    };
    // Reading the lanes back from memory costs less than extracting them.
    let (buffer, ty) = (builder.get_lane_buffer(0), builder.ty(offsets));
    builder.write(buffer, offsets);
    let get_address = |lane: u32| {
        let offset = builder.read(ty, 1, builder.displace_constant(buffer, (lane * ty.bytes()).into()));
        base.map_or_else(|| builder.cast(Cast::Reinterpret, offset, Type::Ptr), |base| builder.displace(base, offset))
    };
    transfer(access, &(0..builder.width()).map(get_address).collect::<Vec<_>>())
}

/// Performs the access in every lane, each at its own address.
pub fn transfer(access: &AccessBuilder, addresses: &[Value]) -> Values {
    let (builder, count, chunk_length) = (access.builder, access.count, TRANSPOSED_SIZE / access.ty.bytes());
    let mut results = Values::new();
    for first in (0..count).step_by(chunk_length as usize) {
        // The last chunk overlaps the one before it, so as not to pass the end.
        let start = first.min(count.saturating_sub(chunk_length));
        let get_address =
            |lane: u32| builder.displace_constant(addresses[lane as usize], i64::from(start) * access.element_size());
        if access.is_write {
            let columns = access.values()[start as usize..][..chunk_length as usize].iter();
            let rows = transpose(builder, columns.map(|&value| builder.broadcast(value)).collect());
            for lane in 0..builder.width() {
                let row = lane % chunk_length;
                builder.write(get_address(lane), builder.slice(rows[row as usize], lane - row, chunk_length));
            }
            continue;
        }
        let build_mask =
            || builder.cross_lane(CrossLane::BitsToMask, builder.i64((1 << count) - 1), Type::Bool, chunk_length);
        let mask = (count < chunk_length).then(build_mask);
        let load = |lane| builder.evaluate(Opcode::Read, &[get_address(lane)], mask, access.ty, chunk_length);
        let load_row =
            |row| builder.concatenate((row..builder.width()).step_by(chunk_length as usize).map(load).collect());
        let columns = transpose(builder, (0..chunk_length).map(load_row).collect());
        results.extend(&columns[(first - start) as usize..chunk_length.min(count) as usize]);
    }
    results
}

/// Transposes each square of as many neighboring lanes as there are vectors.
fn transpose(builder: &Builder, mut vectors: Vec<Value>) -> Vec<Value> {
    let (side, half, width) = (vectors.len() as u32, vectors.len() / 2, builder.width());
    for _ in 0..side.ilog2() {
        let zip = |index: usize| {
            let start = (index % 2 * half) as u32;
            let get_index = |lane: u32| lane % 2 * width + lane - lane % side + start + lane % side / 2;
            builder.shuffle(vectors[index / 2], vectors[index / 2 + half], (0..width).map(get_index))
        };
        vectors = (0..vectors.len()).map(zip).collect();
    }
    vectors
}
