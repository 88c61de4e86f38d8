//! Integer division, which never traps. Vectors have no instruction for it, so their quotients are found with floats.

use crate::emitter::{Emitter, LlvmValue, get_constant, get_length};
use clove_ir::{Binary, Type};
use clove_target::Target;
use inkwell::IntPredicate;
use inkwell::values::InstructionOpcode as Opcode;

pub fn divide<'ctx>(
    emitter: &Emitter<'_, 'ctx>,
    target: &Target,
    op: Binary,
    ty: Type,
    a: LlvmValue<'ctx>,
    b: LlvmValue<'ctx>,
) -> LlvmValue<'ctx> {
    let is_signed = matches!(op, Binary::SDiv | Binary::SRem);
    let is_remainder = matches!(op, Binary::SRem | Binary::URem);
    let opcode =
        [[Opcode::UDiv, Opcode::URem], [Opcode::SDiv, Opcode::SRem]][usize::from(is_signed)][usize::from(is_remainder)];
    // Dividing by -1 can overflow, so it becomes a division by 1 and a negation.
    let is_negation =
        if is_signed { emitter.compare_constant(IntPredicate::EQ, b, -1) } else { emitter.constant(Type::Bool, 0) };
    let b = emitter.select(
        emitter.or(emitter.compare_constant(IntPredicate::EQ, b, 0), is_negation),
        emitter.constant_like(b, 1),
        b,
    );
    let finish = |quotient| if is_remainder { emitter.sub(a, emitter.mul(quotient, b)) } else { quotient };
    let has_long_conversions = ty == Type::I64 && target.has_i64_arithmetic;
    // LLVM turns a division by a constant into a multiplication, but in 64 bits one lane at a time.
    let is_cheap = get_constant(b).is_some_and(|b| !has_long_conversions || b.is_power_of_two());
    let result = if is_cheap || !a.is_vector_value() && !b.is_vector_value() {
        emitter.binary(opcode, a, b)
    } else if ty != Type::I64 {
        finish(find_short_quotient(emitter, is_signed, ty, a, b))
    } else if has_long_conversions {
        finish(if is_signed { find_signed_long_quotient(emitter, a, b) } else { find_long_quotient(emitter, a, b) })
    } else {
        let [narrow_a, narrow_b] = [a, b].map(|side| emitter.cast(Opcode::Trunc, side, Type::I32));
        let quotient =
            emitter.cast(Opcode::ZExt, find_short_quotient(emitter, true, Type::I32, narrow_a, narrow_b), ty);
        let is_large = emitter.compare_constant(IntPredicate::UGT, emitter.or(a, b), i32::MAX.into());
        replace_lanes(emitter, finish(quotient), is_large, opcode, [a, b])
    };
    if is_remainder || !is_signed {
        result
    } else {
        emitter.select(is_negation, emitter.sub(emitter.constant_like(a, 0), a), result)
    }
}

/// Returns `vector`, which has `I64` lanes, with the result of a scalar operation in each lane of `mask`.
fn replace_lanes<'ctx>(
    emitter: &Emitter<'_, 'ctx>,
    vector: LlvmValue<'ctx>,
    mask: LlvmValue<'ctx>,
    opcode: Opcode,
    [a, b]: [LlvmValue<'ctx>; 2],
) -> LlvmValue<'ctx> {
    let (bits, entry) = (emitter.mask_to_bits(mask), emitter.current_block());
    let [preheader, body, epilogue, exit] = [(); 4].map(|()| emitter.add_block());
    emitter.branch(emitter.compare_constant(IntPredicate::EQ, bits, 0), false, exit, preheader);

    emitter.enter_block(preheader);
    let buffers = [vector, a, b].map(|value| {
        let buffer = emitter.allocate_on_stack(vector.get_type());
        emitter.store(buffer, emitter.broadcast(value, get_length(vector)));
        buffer
    });
    emitter.jump(body);

    emitter.enter_block(body);
    let phi = emitter.add_phi(bits.get_type());
    let remaining = phi.as_basic_value();
    let offset = emitter.mul(emitter.count_zeros("llvm.cttz", remaining), emitter.i64(8));
    let [output, a, b] = buffers.map(|buffer| emitter.displace(buffer, offset));
    emitter.store(output, emitter.binary(opcode, emitter.load(bits.get_type(), a), emitter.load(bits.get_type(), b)));
    let rest = emitter.and(remaining, emitter.sub(remaining, emitter.i64(1)));
    phi.add_incoming(&[(&bits, preheader), (&rest, body)]);
    emitter.branch(emitter.compare_constant(IntPredicate::EQ, rest, 0), false, epilogue, body);

    emitter.enter_block(epilogue);
    let replaced = emitter.load(vector.get_type(), buffers[0]);
    emitter.jump(exit);

    emitter.enter_block(exit);
    let result = emitter.add_phi(vector.get_type());
    result.add_incoming(&[(&vector, entry), (&replaced, epilogue)]);
    result.as_basic_value()
}

/// A float with spare bits gives the exact quotient.
fn find_short_quotient<'ctx>(
    emitter: &Emitter<'_, 'ctx>,
    is_signed: bool,
    ty: Type,
    a: LlvmValue<'ctx>,
    b: LlvmValue<'ctx>,
) -> LlvmValue<'ctx> {
    let float = if ty == Type::I32 { Type::F64 } else { Type::F32 };
    let (to_float, to_integer) =
        if is_signed { (Opcode::SIToFP, Opcode::FPToSI) } else { (Opcode::UIToFP, Opcode::FPToUI) };
    let [a, b] = [a, b].map(|side| emitter.cast(to_float, side, float));
    let quotient = if b.is_vector_value() {
        emitter.binary(Opcode::FDiv, a, b)
    } else {
        // A slightly large reciprocal cannot leave an exact quotient just below its integer.
        let excess = if float == Type::F64 { 2f64.powi(-40) } else { 2f64.powi(-20) };
        emitter.binary(Opcode::FMul, a, emitter.binary(Opcode::FDiv, emitter.float(float, 1.0 + excess), b))
    };
    // A conversion out of range is poison.
    emitter.freeze(emitter.cast(to_integer, quotient, ty))
}

/// A slightly small reciprocal never overshoots. Two steps leave the quotient at most one too small.
fn find_long_quotient<'ctx>(emitter: &Emitter<'_, 'ctx>, a: LlvmValue<'ctx>, b: LlvmValue<'ctx>) -> LlvmValue<'ctx> {
    let to_float = |integer| emitter.cast(Opcode::UIToFP, integer, Type::F64);
    let reciprocal = emitter.binary(Opcode::FDiv, emitter.float(Type::F64, 1.0 - 2f64.powi(-50)), to_float(b));
    let estimate = |dividend| {
        emitter.freeze(emitter.cast(
            Opcode::FPToUI,
            emitter.binary(Opcode::FMul, to_float(dividend), reciprocal),
            Type::I64,
        ))
    };
    let first = estimate(a);
    let remainder = emitter.sub(a, emitter.mul(first, b));
    let second = estimate(remainder);
    let (quotient, remainder) = (emitter.add(first, second), emitter.sub(remainder, emitter.mul(second, b)));
    emitter.select(emitter.compare(IntPredicate::UGE, remainder, b), emitter.add(quotient, emitter.i64(1)), quotient)
}

fn find_signed_long_quotient<'ctx>(
    emitter: &Emitter<'_, 'ctx>,
    a: LlvmValue<'ctx>,
    b: LlvmValue<'ctx>,
) -> LlvmValue<'ctx> {
    let apply_sign = |sign, value| {
        emitter.select(emitter.compare_constant(IntPredicate::SLT, sign, 0), emitter.sub(emitter.i64(0), value), value)
    };
    apply_sign(emitter.binary(Opcode::Xor, a, b), find_long_quotient(emitter, apply_sign(a, a), apply_sign(b, b)))
}
