//! Conversions between floats and the bits of halves. LLVM would call a library where the target has no instruction.

use crate::emitter::{Emitter, LlvmValue, get_length, get_vector_type};
use clove_ir::Type;
use clove_target::Target;
use inkwell::IntPredicate::{SGE, SGT, SLT};
use inkwell::values::InstructionOpcode::{BitCast, FAdd, FMul, FPExt, FPTrunc, LShr, SIToFP, Shl, Trunc, ZExt};

/// The difference between the exponent biases, at the position of a float's exponent.
const BIAS_DIFFERENCE: i64 = (127 - 15) << 23;
const FLOAT_INFINITY: i64 = 0xff << 23;

impl<'ctx> Emitter<'_, 'ctx> {
    pub fn extend_half(&self, target: &Target, bits: LlvmValue<'ctx>) -> LlvmValue<'ctx> {
        if target.has_half_conversions {
            let halves =
                self.cast_to_type(BitCast, bits, get_vector_type(self.context.f16_type().into(), get_length(bits)));
            // LLVM would otherwise narrow the arithmetic to halves, some of which it computes one lane at a time.
            return self.call_intrinsic("llvm.arithmetic.fence", [self.cast(FPExt, halves, Type::F32)]);
        }
        let (bits, int) = (self.cast(ZExt, bits, Type::I32), |value| self.constant(Type::I32, value as u64));
        let magnitude = self.and(bits, int(0x7fff));
        let shifted = self.binary(Shl, magnitude, int(13));
        let denormal =
            self.binary(FMul, self.cast(SIToFP, magnitude, Type::F32), self.float(Type::F32, 2f64.powi(-24)));
        let mut result = self.add(shifted, int(BIAS_DIFFERENCE));
        for (predicate, bound, special) in [
            (SLT, 0x400, self.cast(BitCast, denormal, Type::I32)),
            (SGE, 0x7c00, int(FLOAT_INFINITY)),
            (SGT, 0x7c00, self.or(shifted, int(FLOAT_INFINITY | 1 << 22))),
        ] {
            result = self.select(self.compare_constant(predicate, magnitude, bound), special, result);
        }
        self.cast(BitCast, self.or(result, self.binary(Shl, self.and(bits, int(0x8000)), int(16))), Type::F32)
    }

    pub fn round_to_half(&self, target: &Target, x: LlvmValue<'ctx>) -> LlvmValue<'ctx> {
        if target.has_half_conversions {
            // LLVM would otherwise merge this with a preceding conversion, into one that needs a library.
            let x = self.call_intrinsic("llvm.arithmetic.fence", [x]);
            let halves = self.cast_to_type(FPTrunc, x, get_vector_type(self.context.f16_type().into(), get_length(x)));
            return self.cast(BitCast, halves, Type::I16);
        }
        let (bits, int) = (self.cast(BitCast, x, Type::I32), |value| self.constant(Type::I32, value as u64));
        let magnitude = self.and(bits, int(i32::MAX.into()));
        let truncated = self.binary(LShr, magnitude, int(13));
        let rounded = self.add(self.add(magnitude, int(0xfff - BIAS_DIFFERENCE)), self.and(truncated, int(1)));
        // The last place of 0.5 is that of a denormal half, so the addition rounds to one.
        let sum = self.binary(FAdd, self.cast(BitCast, magnitude, Type::F32), self.float(Type::F32, 0.5));
        let mut result = self.call_intrinsic("llvm.umin", [self.binary(LShr, rounded, int(13)), int(0x7c00)]);
        for (predicate, bound, special) in [
            (
                SLT,
                BIAS_DIFFERENCE + (1 << 23),
                self.sub(self.cast(BitCast, sum, Type::I32), int(0.5f32.to_bits().into())),
            ),
            (SGT, FLOAT_INFINITY, self.or(self.and(truncated, int(0x3ff)), int(0x7e00))),
        ] {
            result = self.select(self.compare_constant(predicate, magnitude, bound), special, result);
        }
        self.cast(Trunc, self.or(result, self.and(self.binary(LShr, bits, int(16)), int(0x8000))), Type::I16)
    }
}
