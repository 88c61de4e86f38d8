//! The operations that are built around instructions of the [target](crate::isa).

use crate::emitter::{Emitter, LlvmValue};
use clove_ir::Type;
use clove_target::Target;
use inkwell::values::InstructionOpcode::{FDiv, FMul};
use inkwell::{FloatPredicate, IntPredicate};

impl<'ctx> Emitter<'_, 'ctx> {
    /// Selects from the 32-bit lanes of `registers`. An index that is out of range gives any value.
    pub fn permute(&self, target: &Target, registers: &[LlvmValue<'ctx>], indices: LlvmValue<'ctx>) -> LlvmValue<'ctx> {
        let source_count = target.permute_source_count;
        self.map_registers(target.native_width(), indices, |indices| {
            let permute = |sources| self.permute_register(target, sources, indices);
            let mut candidates: Vec<_> = registers.chunks(source_count as usize).map(permute).collect();
            let mut bit = i64::from(source_count * target.native_width());
            while candidates.len() > 1 {
                let is_second =
                    self.compare_constant(IntPredicate::NE, self.and(indices, self.constant_like(indices, bit)), 0);
                candidates =
                    candidates.chunks(2).map(|pair| self.select(is_second, pair[pair.len() - 1], pair[0])).collect();
                bit *= 2;
            }
            candidates[0]
        })
    }

    /// Returns `1 / sqrt(x)` within 2 ulp, with the same bits at every width.
    pub fn rsqrt(&self, target: &Target, ty: Type, x: LlvmValue<'ctx>) -> LlvmValue<'ctx> {
        let Some([special, estimate]) = (ty == Type::F32).then(|| self.estimate_rsqrt(target, x)).flatten() else {
            return self.binary(FDiv, self.float(ty, 1.0), self.call_intrinsic("llvm.sqrt", [x]));
        };
        // One Newton step. It gives a NaN for zero and infinity.
        let error = self
            .call_intrinsic("llvm.fma", [self.negate(self.binary(FMul, x, estimate)), estimate, self.float(ty, 1.0)]);
        let refined =
            self.call_intrinsic("llvm.fma", [self.binary(FMul, estimate, self.float(ty, 0.5)), error, estimate]);
        self.select(self.compare_floats(FloatPredicate::ORD, error, error), refined, special)
    }
}
