//! Operations across lanes.

use super::{Emitter, LlvmValue, VALID_OPERANDS, get_length, get_vector_type};
use clove_ir::Type;
use inkwell::IntPredicate;
use inkwell::types::VectorType;
use inkwell::values::InstructionOpcode::{BitCast, ZExt};

impl<'ctx> Emitter<'_, 'ctx> {
    /// Returns `first`, `first + stride` and so on.
    pub fn step(&self, first: LlvmValue<'ctx>, stride: i64, length: u32) -> LlvmValue<'ctx> {
        let distances: Vec<_> =
            (0..length).map(|lane| self.constant_like(first, stride.wrapping_mul(lane.into()))).collect();
        self.add(first, VectorType::const_vector(&distances).into())
    }

    /// Returns a vector as it is.
    pub fn broadcast(&self, value: LlvmValue<'ctx>, length: u32) -> LlvmValue<'ctx> {
        if value.is_vector_value() || length == 1 {
            return value;
        }
        let poison = get_vector_type(value.get_type(), length).into_vector_type().get_poison();
        let first = self.insert(poison.into(), value, 0);
        self.shuffle(first, first, (0..length).map(|_| 0))
    }

    pub fn insert(&self, vector: LlvmValue<'ctx>, scalar: LlvmValue<'ctx>, lane: i64) -> LlvmValue<'ctx> {
        let (vector, lane) = (vector.into_vector_value(), self.i64(lane).into_int_value());
        self.builder.build_insert_element(vector, scalar, lane, "").expect(VALID_OPERANDS).into()
    }

    /// Broadcasts the scalars, if any of the values is a vector.
    pub fn broadcast_to_match<const N: usize>(&self, values: [LlvmValue<'ctx>; N]) -> [LlvmValue<'ctx>; N] {
        let length = values.into_iter().map(get_length).max().unwrap_or(1);
        values.map(|value| self.broadcast(value, length))
    }

    pub fn shuffle(
        &self,
        a: LlvmValue<'ctx>,
        b: LlvmValue<'ctx>,
        indices: impl Iterator<Item = u32>,
    ) -> LlvmValue<'ctx> {
        let indices: Vec<_> = indices.map(|index| self.context.i32_type().const_int(index.into(), false)).collect();
        let (a, b, indices) = (a.into_vector_value(), b.into_vector_value(), VectorType::const_vector(&indices));
        self.builder.build_shuffle_vector(a, b, indices, "").expect(VALID_OPERANDS).into()
    }

    /// A scalar is the same in every lane.
    pub fn extract(&self, value: LlvmValue<'ctx>, lane: LlvmValue<'ctx>) -> LlvmValue<'ctx> {
        let LlvmValue::VectorValue(vector) = value else { return value };
        self.builder.build_extract_element(vector, lane.into_int_value(), "").expect(VALID_OPERANDS)
    }

    /// Returns the lanes of a mask as the low bits of an `I64`.
    pub fn mask_to_bits(&self, mask: LlvmValue<'ctx>) -> LlvmValue<'ctx> {
        self.cast(ZExt, self.cast_to_type(BitCast, mask, self.integer_type(get_length(mask))), Type::I64)
    }

    pub fn any(&self, mask: LlvmValue<'ctx>) -> LlvmValue<'ctx> {
        self.compare_constant(
            IntPredicate::NE,
            self.cast_to_type(BitCast, mask, self.integer_type(get_length(mask))),
            0,
        )
    }

    /// Reduces the integers to one register of `register_length` lanes before they leave the vector unit.
    pub fn any_negative(&self, mut vector: LlvmValue<'ctx>, register_length: u32) -> LlvmValue<'ctx> {
        while let half = get_length(vector) / 2
            && half >= register_length
        {
            vector = self.or(self.shuffle(vector, vector, 0..half), self.shuffle(vector, vector, half..2 * half));
        }
        self.any(self.compare_constant(IntPredicate::SLT, vector, 0))
    }

    /// Returns the same lanes, of which the optimizer then knows nothing. They pass for doubles if they can, because
    /// LLVM would track the sign of a float. `element` has at least 32 bits.
    pub fn make_opaque(&self, value: LlvmValue<'ctx>, element: Type) -> LlvmValue<'ctx> {
        let size = element.bytes() * get_length(value);
        let floats = if size.is_multiple_of(8) { self.ty(Type::F64, size / 8) } else { self.ty(Type::F32, size / 4) };
        let fenced = self.call_intrinsic("llvm.arithmetic.fence", [self.cast_to_type(BitCast, value, floats)]);
        self.cast_to_type(BitCast, fenced, value.get_type())
    }

    /// Applies an operation on vectors of exactly `register_length` lanes to a scalar, or to a vector of any length.
    pub fn map_registers(
        &self,
        register_length: u32,
        input: LlvmValue<'ctx>,
        operation: impl Fn(LlvmValue<'ctx>) -> LlvmValue<'ctx>,
    ) -> LlvmValue<'ctx> {
        self.zip_registers(register_length, [input], |[register]| operation(register))
    }

    /// The same for several inputs of one length.
    pub fn zip_registers<const N: usize>(
        &self,
        register_length: u32,
        inputs: [LlvmValue<'ctx>; N],
        operation: impl Fn([LlvmValue<'ctx>; N]) -> LlvmValue<'ctx>,
    ) -> LlvmValue<'ctx> {
        let (length, vectors) = (get_length(inputs[0]), inputs.map(|input| self.broadcast(input, register_length)));
        let apply = |first| {
            operation(
                vectors.map(|it| self.shuffle(it, it, (first..first + register_length).map(|lane| lane % length))),
            )
        };
        let mut parts: Vec<_> = (0..length).step_by(register_length as usize).map(apply).collect();
        while parts.len() > 1 {
            parts = parts.chunks(2).map(|pair| self.shuffle(pair[0], pair[1], 0..2 * get_length(pair[0]))).collect();
        }
        if length == 1 { self.extract(parts[0], self.i64(0)) } else { self.shuffle(parts[0], parts[0], 0..length) }
    }
}
