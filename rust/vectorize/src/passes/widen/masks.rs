//! The form in which masks cross basic blocks.
//!
//! Without mask registers, LLVM would compress a mask to bytes at the end of each basic block and expand it for each
//! use. So there a mask is derived from a [wide mask](clove_ir::Function::find_wide_mask), which LLVM cannot see
//! through.

use super::Widener;
use clove_ir::{Cast, Compare, CrossLane, Type, Value};

/// LLVM takes milliseconds to analyze each mask of a long chain, so with more labels than this all masks are wide.
const MAX_LABELS_FOR_NARROW_MASKS: usize = 400;

impl Widener<'_> {
    /// Returns the element type of a mask in a variable or a label parameter.
    pub(super) fn get_stored_mask_type(&self) -> Type {
        let builder = self.builder;
        let is_wide =
            !builder.context.target.has_mask_registers || builder.source.labels.len() > MAX_LABELS_FOR_NARROW_MASKS;
        if is_wide && builder.width() >= 4 { Type::I32 } else { Type::Bool }
    }

    pub(super) fn encode_mask(&self, mask: Option<Value>) -> Value {
        let (builder, mask) = (self.builder, self.builder.get_active_lanes(mask));
        let wide = builder.with_function(|function| function.find_wide_mask(mask));
        wide.unwrap_or_else(|| builder.cast(Cast::SignExtend, mask, self.get_stored_mask_type()))
    }

    pub(super) fn decode_mask(&self, stored: Value) -> Value {
        let builder = self.builder;
        if builder.ty(stored) == Type::Bool {
            return stored;
        }
        builder.compare_constant(
            Compare::SLt,
            builder.cross_lane(CrossLane::Opaque, stored, Type::I32, builder.width()),
            0,
        )
    }

    /// Returns the active lanes in which `condition` is true, and those in which it is false.
    pub(super) fn split_mask(&self, condition: Value) -> [Value; 2] {
        let (taken, active) = (self.encode_mask(Some(condition)), self.encode_mask(self.mask));
        [taken, self.builder.not(taken)].map(|side| self.decode_mask(self.builder.and(active, side)))
    }
}
