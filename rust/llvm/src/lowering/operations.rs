//! Pure operations, on scalars and vectors alike, with none of LLVM's undefined cases.

use super::FunctionLowering;
use super::division::divide;
use crate::emitter::{Emitter, LlvmValue, get_length, get_vector_type};
use crate::imports;
use clove_ir::{Binary, Cast, Compare, CrossLane, Op, Shape, Type, Unary, Value, pointer};
use clove_target::Target;
use inkwell::values::InstructionOpcode as Opcode;
use inkwell::{FloatPredicate, IntPredicate};

impl<'ctx> FunctionLowering<'_, 'ctx> {
    pub(super) fn lower_operation(&mut self, value: Value) -> LlvmValue<'ctx> {
        let (emitter, (ty, op), shape) = (self.emitter, self.function.values[value], self.function.shape(value));
        if let Op::Extract(vector, lane) = op {
            let lane = self.get_value(lane);
            return self.extract_lane(vector, lane);
        } else if let Some(lowered) = self.lower_with_wide_masks(value) {
            return lowered;
        }
        let needs_lanes = matches!(shape, Shape::Vector(_));
        let operands: Vec<_> =
            op.operands().iter().map(|&it| if needs_lanes { self.get_lanes(it) } else { self.get_value(it) }).collect();
        match (op, &operands[..]) {
            (Op::Unary(op, _), &[a]) => self.lower_unary(op, ty, a),
            (Op::Binary(op, ..), &[a, b]) => self.lower_binary(op, ty, a, b),
            (Op::Compare(op, ..), &[a, b]) => compare(emitter, op, a, b),
            (Op::Cast(op, source), &[a]) => cast(emitter, self.target, op, a, self.function.ty(source), ty),
            (Op::Select(..), &[condition, a, b]) => emitter.select(condition, a, b),
            (Op::MulAdd(..), &[a, b, c]) if !clove_target::has_fused_multiply_add() => {
                emitter.binary(Opcode::FAdd, emitter.binary(Opcode::FMul, a, b), c)
            }
            (Op::Fma(..) | Op::MulAdd(..), &[a, b, c]) => emitter.call_intrinsic("llvm.fma", [a, b, c]),
            (Op::Libcall(libcall, ..), &[a, b]) => {
                let implementation = self.import_data(&format!("{}{}", imports::LIBCALL_PREFIX, libcall.name()));
                self.call_import(imports::CALL_LIBCALL, Some(ty), &[implementation, a, b])
                    .expect("the call has a result")
            }
            (Op::Assume(..), &[a]) => a,
            (Op::Insert(.., lane), &[vector, scalar]) => emitter.insert(vector, scalar, lane.into()),
            (Op::Displace(..), &[address, bytes]) => emitter.displace(address, bytes),
            (Op::Shuffle(.., id), &[a, b]) => emitter.shuffle(a, b, self.function.shuffles[id].iter().copied()),
            (Op::CrossLane(op, source), &[a]) => match op {
                CrossLane::Broadcast => emitter.broadcast(a, shape.length()),
                CrossLane::Step | CrossLane::Likely => a,
                CrossLane::Any => self.lower_any(source),
                CrossLane::MaskToBits => emitter.mask_to_bits(a),
                CrossLane::BitsToMask => {
                    let bits = emitter.cast_to_type(Opcode::Trunc, a, emitter.integer_type(shape.length()));
                    emitter.cast_to_type(Opcode::BitCast, bits, emitter.ty(ty, shape.length()))
                }
                CrossLane::Bitcast => emitter.cast_to_type(Opcode::BitCast, a, emitter.ty(ty, shape.length())),
                CrossLane::Opaque => emitter.make_opaque(a, ty),
            },
            _ => unreachable!("a `Let` defines neither a leaf nor a bound value"),
        }
    }

    pub(super) fn extract_lane(&mut self, value: Value, lane: LlvmValue<'ctx>) -> LlvmValue<'ctx> {
        let (emitter, held) = (self.emitter, self.get_value(value));
        let Shape::Linear { stride, .. } = self.function.shape(value) else { return emitter.extract(held, lane) };
        emitter.add(held, emitter.cast(Opcode::Trunc, emitter.mul(lane, emitter.i64(stride)), self.function.ty(value)))
    }

    fn lower_any(&mut self, mask: Value) -> LlvmValue<'ctx> {
        let Some(wide) = self.find_wide_mask(mask) else { return self.emitter.any(self.get_value(mask)) };
        self.emitter.any_negative(wide, self.target.native_width())
    }

    fn lower_unary(&self, op: Unary, ty: Type, a: LlvmValue<'ctx>) -> LlvmValue<'ctx> {
        let emitter = self.emitter;
        let name = match op {
            Unary::LeadingZeros => return emitter.count_zeros("llvm.ctlz", a),
            Unary::TrailingZeros => return emitter.count_zeros("llvm.cttz", a),
            Unary::FNeg => return emitter.negate(a),
            Unary::Rsqrt => return emitter.rsqrt(self.target, ty, a),
            Unary::CountOnes => "llvm.ctpop",
            Unary::ReverseBits => "llvm.bitreverse",
            Unary::FAbs => "llvm.fabs",
            Unary::Sqrt => "llvm.sqrt",
            Unary::Floor => "llvm.floor",
            Unary::Ceil => "llvm.ceil",
            Unary::Trunc => "llvm.trunc",
            Unary::Rint => "llvm.rint",
        };
        emitter.call_intrinsic(name, [a])
    }

    fn lower_binary(&self, op: Binary, ty: Type, a: LlvmValue<'ctx>, b: LlvmValue<'ctx>) -> LlvmValue<'ctx> {
        let emitter = self.emitter;
        let shift =
            |opcode| emitter.binary(opcode, a, emitter.and(b, emitter.constant_like(b, i64::from(ty.bits()) - 1)));
        let call = |name| emitter.call_intrinsic(name, [a, b]);
        match op {
            Binary::Add => emitter.add(a, b),
            Binary::Sub => emitter.sub(a, b),
            Binary::Mul => emitter.mul(a, b),
            Binary::SDiv | Binary::UDiv | Binary::SRem | Binary::URem => divide(emitter, self.target, op, ty, a, b),
            Binary::And => emitter.and(a, b),
            Binary::Or => emitter.or(a, b),
            Binary::Xor => emitter.binary(Opcode::Xor, a, b),
            Binary::Shl => shift(Opcode::Shl),
            Binary::LShr => shift(Opcode::LShr),
            Binary::AShr => shift(Opcode::AShr),
            Binary::RotateLeft => emitter.call_intrinsic("llvm.fshl", [a, a, b]),
            Binary::SMin => call("llvm.smin"),
            Binary::SMax => call("llvm.smax"),
            Binary::UMin => call("llvm.umin"),
            Binary::UMax => call("llvm.umax"),
            Binary::SMulHigh => multiply_high(emitter, Opcode::SExt, ty, a, b),
            Binary::UMulHigh => multiply_high(emitter, Opcode::ZExt, ty, a, b),
            Binary::SAddSat => call("llvm.sadd.sat"),
            Binary::UAddSat => call("llvm.uadd.sat"),
            Binary::SSubSat => call("llvm.ssub.sat"),
            Binary::USubSat => call("llvm.usub.sat"),
            Binary::DotBytes => {
                emitter.zip_registers(self.target.native_width(), emitter.broadcast_to_match([a, b]), |registers| {
                    emitter.multiply_and_sum_bytes(self.target, registers)
                })
            }
            Binary::Offset => move_packed_pointer(emitter, a, b),
            Binary::FAdd => emitter.binary(Opcode::FAdd, a, b),
            Binary::FSub => emitter.binary(Opcode::FSub, a, b),
            Binary::FMul => emitter.binary(Opcode::FMul, a, b),
            Binary::FDiv => emitter.binary(Opcode::FDiv, a, b),
            Binary::FMin => select_extreme(emitter, [FloatPredicate::OLT, FloatPredicate::OLE], a, b),
            Binary::FMax => select_extreme(emitter, [FloatPredicate::OGT, FloatPredicate::OGE], a, b),
            Binary::CopySign => call("llvm.copysign"),
        }
    }
}

fn move_packed_pointer<'ctx>(
    emitter: &Emitter<'_, 'ctx>,
    packed: LlvmValue<'ctx>,
    bytes: LlvmValue<'ctx>,
) -> LlvmValue<'ctx> {
    let shift = emitter.i64((64 - pointer::OFFSET_BITS).into());
    let old_offset = emitter.binary(Opcode::AShr, emitter.binary(Opcode::Shl, packed, shift), shift);
    let new_offset =
        emitter.call_intrinsic("llvm.smax", [emitter.add(old_offset, bytes), emitter.i64(-pointer::OFFSET_LIMIT)]);
    let new_offset = emitter.call_intrinsic("llvm.smin", [new_offset, emitter.i64(pointer::OFFSET_LIMIT - 1)]);
    emitter.add(emitter.sub(packed, old_offset), new_offset)
}

fn multiply_high<'ctx>(
    emitter: &Emitter<'_, 'ctx>,
    extend: Opcode,
    ty: Type,
    a: LlvmValue<'ctx>,
    b: LlvmValue<'ctx>,
) -> LlvmValue<'ctx> {
    let [a, b] = emitter.broadcast_to_match([a, b]);
    let wide = get_vector_type(emitter.integer_type(2 * ty.bits()), get_length(a));
    let product =
        emitter.binary(Opcode::Mul, emitter.cast_to_type(extend, a, wide), emitter.cast_to_type(extend, b, wide));
    emitter.cast(
        Opcode::Trunc,
        emitter.binary(Opcode::LShr, product, emitter.constant_like(product, ty.bits().into())),
        ty,
    )
}

/// Returns the minimum or maximum, in a form that becomes one instruction if `b` is a constant.
fn select_extreme<'ctx>(
    emitter: &Emitter<'_, 'ctx>,
    [strict, non_strict]: [FloatPredicate; 2],
    a: LlvmValue<'ctx>,
    b: LlvmValue<'ctx>,
) -> LlvmValue<'ctx> {
    let constant = if let LlvmValue::FloatValue(b) = b { b.get_constant().map(|(value, _)| value) } else { None };
    match constant.filter(|value| !value.is_nan()) {
        Some(value) => {
            emitter.select(emitter.compare_floats(if value == 0.0 { non_strict } else { strict }, a, b), a, b)
        }
        None => emitter.select(
            emitter.compare_floats(FloatPredicate::UNO, a, a),
            b,
            emitter.select(emitter.compare_floats(strict, b, a), b, a),
        ),
    }
}

fn compare<'ctx>(emitter: &Emitter<'_, 'ctx>, op: Compare, a: LlvmValue<'ctx>, b: LlvmValue<'ctx>) -> LlvmValue<'ctx> {
    match op {
        Compare::Eq => emitter.compare(IntPredicate::EQ, a, b),
        Compare::Ne => emitter.compare(IntPredicate::NE, a, b),
        Compare::SLt => emitter.compare(IntPredicate::SLT, a, b),
        Compare::SLe => emitter.compare(IntPredicate::SLE, a, b),
        Compare::ULt => emitter.compare(IntPredicate::ULT, a, b),
        Compare::ULe => emitter.compare(IntPredicate::ULE, a, b),
        Compare::FEq => emitter.compare_floats(FloatPredicate::OEQ, a, b),
        Compare::FNe => emitter.compare_floats(FloatPredicate::UNE, a, b),
        Compare::FLt => emitter.compare_floats(FloatPredicate::OLT, a, b),
        Compare::FLe => emitter.compare_floats(FloatPredicate::OLE, a, b),
    }
}

fn cast<'ctx>(
    emitter: &Emitter<'_, 'ctx>,
    target: &Target,
    op: Cast,
    a: LlvmValue<'ctx>,
    from: Type,
    to: Type,
) -> LlvmValue<'ctx> {
    let opcode = match op {
        Cast::FloatToSigned | Cast::FloatToUnsigned if target.has_saturating_conversions => {
            let name = if op == Cast::FloatToSigned { "llvm.fptosi.sat" } else { "llvm.fptoui.sat" };
            let types = [emitter.ty(to, get_length(a)), a.get_type()];
            return emitter.call_overloaded(name, &types, &[a]).expect("the intrinsic has a result");
        }
        Cast::FloatToSigned | Cast::FloatToUnsigned => {
            return convert_saturating(emitter, op == Cast::FloatToSigned, a, from, to);
        }
        Cast::HalfToFloat => return emitter.extend_half(target, a),
        Cast::Uninitialized => panic!("instrumentation should have replaced {op:?}"),
        Cast::FloatToHalf => return emitter.round_to_half(target, a),
        Cast::Truncate => Opcode::Trunc,
        Cast::SignExtend => Opcode::SExt,
        Cast::ZeroExtend => Opcode::ZExt,
        Cast::SignedToFloat => Opcode::SIToFP,
        Cast::UnsignedToFloat => Opcode::UIToFP,
        Cast::FloatResize if to == Type::F64 => Opcode::FPExt,
        Cast::FloatResize => Opcode::FPTrunc,
        Cast::Reinterpret if to == Type::Ptr => Opcode::IntToPtr,
        Cast::Reinterpret if from == Type::Ptr => Opcode::PtrToInt,
        Cast::Reinterpret => Opcode::BitCast,
    };
    emitter.cast(opcode, a, to)
}

/// Without an instruction for it, LLVM's own saturating conversion works one lane at a time.
fn convert_saturating<'ctx>(
    emitter: &Emitter<'_, 'ctx>,
    is_signed: bool,
    a: LlvmValue<'ctx>,
    from: Type,
    to: Type,
) -> LlvmValue<'ctx> {
    let bits = to.bits() - u32::from(is_signed);
    let (limit, max) = (2f64.powi(bits as i32), u64::MAX >> (64 - bits));
    let clamp = |predicate, a, bound| {
        emitter.select(emitter.compare_floats(predicate, a, emitter.float(from, bound)), a, emitter.float(from, bound))
    };
    let bounded_below = if is_signed {
        let not_nan = emitter.select(emitter.compare_floats(FloatPredicate::UNO, a, a), emitter.float(from, 0.0), a);
        clamp(FloatPredicate::OGT, not_nan, -limit)
    } else {
        clamp(FloatPredicate::OGT, a, 0.0)
    };
    if to.bits() < 32 {
        let clamped = clamp(FloatPredicate::OLT, bounded_below, limit - 1.0);
        return emitter.cast(Opcode::Trunc, emitter.cast(Opcode::FPToSI, clamped, Type::I32), to);
    }
    let converted = emitter.cast(if is_signed { Opcode::FPToSI } else { Opcode::FPToUI }, bounded_below, to);
    emitter.select(
        emitter.compare_floats(FloatPredicate::OLT, bounded_below, emitter.float(from, limit)),
        converted,
        emitter.constant(to, max),
    )
}
