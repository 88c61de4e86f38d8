//! Keeps masks as 32-bit lanes on targets for which LLVM would not.
//!
//! There, LLVM packs a mask of several registers into bytes for each logical operation, and unpacks it for each use. It
//! also compares a [wide mask](clove_ir::Function::find_wide_mask) with zero before it selects by it.

use super::FunctionLowering;
use crate::emitter::LlvmValue;
use clove_ir::{Binary, Cast, Op, Shape, Type, Value};
use inkwell::IntPredicate;
use inkwell::values::InstructionOpcode::{And, BitCast, Or, SExt, Xor};

impl<'ctx> FunctionLowering<'_, 'ctx> {
    /// Returns `None` for an operation that gains nothing from wide masks.
    pub(super) fn lower_with_wide_masks(&mut self, value: Value) -> Option<LlvmValue<'ctx>> {
        let (emitter, function) = (self.emitter, self.function);
        let Shape::Vector(length @ 4..) = function.shape(value) else { return None };
        match function.values[value] {
            _ if !self.target.needs_explicit_masks => None,
            (Type::Bool, Op::Binary(op @ (Binary::And | Binary::Or | Binary::Xor), a, b)) => {
                let compares_narrow_lanes =
                    |mask| matches!(function.op(mask), Op::Compare(_, side, _) if function.ty(side).bytes() < 4);
                if length <= self.target.native_width() || compares_narrow_lanes(a) || compares_narrow_lanes(b) {
                    return None;
                }
                let opcode = match op {
                    Binary::And => And,
                    Binary::Or => Or,
                    _ => Xor,
                };
                let wide = emitter.binary(opcode, self.widen_mask(a), self.widen_mask(b));
                self.wide_masks.insert(value, wide);
                Some(emitter.compare_constant(IntPredicate::SLT, wide, 0))
            }
            (Type::I32, Op::Cast(Cast::SignExtend, mask)) => self.find_wide_mask(mask),
            (ty @ (Type::I32 | Type::F32), Op::Select(mask, a, b)) => {
                let wide = self.find_wide_mask(mask)?;
                let [a, b] = [a, b].map(|side| emitter.cast(BitCast, self.get_lanes(side), Type::I32));
                Some(emitter.cast(BitCast, emitter.or(emitter.and(wide, a), emitter.and(emitter.not(wide), b)), ty))
            }
            _ => None,
        }
    }

    /// Returns `I32` lanes with all their bits equal, if `mask` is derived from such.
    pub(super) fn find_wide_mask(&mut self, mask: Value) -> Option<LlvmValue<'ctx>> {
        let stored = self.function.find_wide_mask(mask).map(|wide| self.get_value(wide));
        stored.or_else(|| self.wide_masks.get(&mask).copied())
    }

    fn widen_mask(&mut self, mask: Value) -> LlvmValue<'ctx> {
        self.find_wide_mask(mask).unwrap_or_else(|| {
            let lanes = self.emitter.cast(SExt, self.get_lanes(mask), Type::I32);
            if lanes.is_vector_value() { self.emitter.make_opaque(lanes, Type::I32) } else { lanes }
        })
    }
}
