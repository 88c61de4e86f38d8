//! A concise layer over LLVM's builder, in which a scalar operand beside a vector is broadcast.
//!
//! Nothing here sets `nsw`, `inbounds` or an alignment, so the IR makes no claim that could be false.

mod control_flow;
mod memory;
mod vectors;

use clove_ir::{Cast, Type};
use inkwell::builder::Builder;
use inkwell::context::Context;
use inkwell::intrinsics::Intrinsic;
use inkwell::llvm_sys::core::LLVMBuildFreeze;
use inkwell::module::Module;
use inkwell::types::BasicTypeEnum;
use inkwell::values::{
    AsValueRef, BasicMetadataValueEnum, BasicValueEnum, FunctionValue, InstructionOpcode, InstructionValue,
};
use inkwell::{AddressSpace, FloatPredicate, IntPredicate};

pub type LlvmValue<'ctx> = BasicValueEnum<'ctx>;

pub const VALID_OPERANDS: &str = "the builder is positioned, and the operands suit the instruction";

/// Emits one function.
pub struct Emitter<'a, 'ctx> {
    pub context: &'ctx Context,
    pub module: &'a Module<'ctx>,
    pub builder: Builder<'ctx>,
    pub function: FunctionValue<'ctx>,
    /// The branch that ends the entry block.
    entry_terminator: InstructionValue<'ctx>,
}

/// Returns the type of a scalar if `length` is 1, and of a vector otherwise.
pub fn get_type(context: &Context, ty: Type, length: u32) -> BasicTypeEnum<'_> {
    let element = match ty {
        Type::Bool => context.bool_type().into(),
        Type::I8 => context.i8_type().into(),
        Type::I16 => context.i16_type().into(),
        Type::I32 => context.i32_type().into(),
        Type::I64 => context.i64_type().into(),
        Type::F32 => context.f32_type().into(),
        Type::F64 => context.f64_type().into(),
        Type::Ptr => context.ptr_type(AddressSpace::default()).into(),
    };
    get_vector_type(element, length)
}

pub fn get_vector_type(element: BasicTypeEnum, length: u32) -> BasicTypeEnum {
    match element {
        _ if length == 1 => element,
        BasicTypeEnum::FloatType(float) => float.vec_type(length).into(),
        BasicTypeEnum::PointerType(pointer) => pointer.vec_type(length).into(),
        _ => element.into_int_type().vec_type(length).into(),
    }
}

pub fn get_length(value: LlvmValue) -> u32 {
    if let LlvmValue::VectorValue(vector) = value { vector.get_type().get_size() } else { 1 }
}

pub fn get_constant(value: LlvmValue) -> Option<u64> {
    if let LlvmValue::IntValue(integer) = value { integer.get_zero_extended_constant() } else { None }
}

impl<'a, 'ctx> Emitter<'a, 'ctx> {
    pub fn new(context: &'ctx Context, module: &'a Module<'ctx>, function: FunctionValue<'ctx>) -> Self {
        let builder = context.create_builder();
        let [entry, body] = ["entry", "body"].map(|name| context.append_basic_block(function, name));
        builder.position_at_end(entry);
        let entry_terminator = builder.build_unconditional_branch(body).expect(VALID_OPERANDS);
        builder.position_at_end(body);
        Self { context, module, builder, function, entry_terminator }
    }

    pub fn ty(&self, ty: Type, length: u32) -> BasicTypeEnum<'ctx> {
        get_type(self.context, ty, length)
    }

    pub fn integer_type(&self, bits: u32) -> BasicTypeEnum<'ctx> {
        let bits = bits.try_into().expect("an integer has at least one bit");
        self.context.custom_width_int_type(bits).expect("the width is small").into()
    }

    pub fn constant(&self, ty: Type, bits: u64) -> LlvmValue<'ctx> {
        let bits = self.integer_type(ty.bits()).into_int_type().const_int(ty.truncate(bits), false);
        self.cast(
            if ty == Type::Ptr { InstructionOpcode::IntToPtr } else { InstructionOpcode::BitCast },
            bits.into(),
            ty,
        )
    }

    pub fn float(&self, ty: Type, value: f64) -> LlvmValue<'ctx> {
        self.constant(ty, Cast::FloatResize.eval(Type::F64, ty, value.to_bits()))
    }

    pub fn i64(&self, value: i64) -> LlvmValue<'ctx> {
        self.constant(Type::I64, value as u64)
    }

    /// Returns a scalar integer with the element type of `other`.
    pub fn constant_like(&self, other: LlvmValue<'ctx>, value: i64) -> LlvmValue<'ctx> {
        let ty = match other.get_type() {
            BasicTypeEnum::VectorType(vector) => vector.get_element_type().into_int_type(),
            scalar => scalar.into_int_type(),
        };
        ty.const_int(value as u64 & u64::MAX >> 64u32.saturating_sub(ty.get_bit_width()), false).into()
    }

    pub fn binary(&self, op: InstructionOpcode, a: LlvmValue<'ctx>, b: LlvmValue<'ctx>) -> LlvmValue<'ctx> {
        let [a, b] = self.broadcast_to_match([a, b]);
        self.builder.build_binop(op, a, b, "").expect(VALID_OPERANDS)
    }

    pub fn add(&self, a: LlvmValue<'ctx>, b: LlvmValue<'ctx>) -> LlvmValue<'ctx> {
        self.binary(InstructionOpcode::Add, a, b)
    }

    pub fn sub(&self, a: LlvmValue<'ctx>, b: LlvmValue<'ctx>) -> LlvmValue<'ctx> {
        self.binary(InstructionOpcode::Sub, a, b)
    }

    pub fn mul(&self, a: LlvmValue<'ctx>, b: LlvmValue<'ctx>) -> LlvmValue<'ctx> {
        match get_constant(b).filter(|factor| factor.is_power_of_two()) {
            Some(factor) => self.binary(InstructionOpcode::Shl, a, self.constant_like(a, factor.ilog2().into())),
            None => self.binary(InstructionOpcode::Mul, a, b),
        }
    }

    pub fn and(&self, a: LlvmValue<'ctx>, b: LlvmValue<'ctx>) -> LlvmValue<'ctx> {
        self.binary(InstructionOpcode::And, a, b)
    }

    pub fn or(&self, a: LlvmValue<'ctx>, b: LlvmValue<'ctx>) -> LlvmValue<'ctx> {
        self.binary(InstructionOpcode::Or, a, b)
    }

    pub fn not(&self, a: LlvmValue<'ctx>) -> LlvmValue<'ctx> {
        self.binary(InstructionOpcode::Xor, a, self.constant_like(a, -1))
    }

    pub fn negate(&self, a: LlvmValue<'ctx>) -> LlvmValue<'ctx> {
        match a {
            LlvmValue::VectorValue(a) => self.builder.build_float_neg(a, "").map(LlvmValue::from),
            _ => self.builder.build_float_neg(a.into_float_value(), "").map(LlvmValue::from),
        }
        .expect(VALID_OPERANDS)
    }

    pub fn compare(&self, op: IntPredicate, a: LlvmValue<'ctx>, b: LlvmValue<'ctx>) -> LlvmValue<'ctx> {
        match self.broadcast_to_match([a, b]) {
            [LlvmValue::VectorValue(a), LlvmValue::VectorValue(b)] => {
                self.builder.build_int_compare(op, a, b, "").map(LlvmValue::from)
            }
            [a, b] => {
                self.builder.build_int_compare(op, a.into_int_value(), b.into_int_value(), "").map(LlvmValue::from)
            }
        }
        .expect(VALID_OPERANDS)
    }

    pub fn compare_constant(&self, op: IntPredicate, a: LlvmValue<'ctx>, constant: i64) -> LlvmValue<'ctx> {
        self.compare(op, a, self.constant_like(a, constant))
    }

    pub fn compare_floats(&self, op: FloatPredicate, a: LlvmValue<'ctx>, b: LlvmValue<'ctx>) -> LlvmValue<'ctx> {
        match self.broadcast_to_match([a, b]) {
            [LlvmValue::VectorValue(a), LlvmValue::VectorValue(b)] => {
                self.builder.build_float_compare(op, a, b, "").map(LlvmValue::from)
            }
            [a, b] => self
                .builder
                .build_float_compare(op, a.into_float_value(), b.into_float_value(), "")
                .map(LlvmValue::from),
        }
        .expect(VALID_OPERANDS)
    }

    pub fn select(&self, condition: LlvmValue<'ctx>, a: LlvmValue<'ctx>, b: LlvmValue<'ctx>) -> LlvmValue<'ctx> {
        let length = get_length(condition).max(get_length(a)).max(get_length(b));
        let [a, b] = [a, b].map(|side| self.broadcast(side, length));
        match condition {
            LlvmValue::IntValue(condition) => self.builder.build_select(condition, a, b, ""),
            _ => self.builder.build_select(condition.into_vector_value(), a, b, ""),
        }
        .expect(VALID_OPERANDS)
    }

    /// Casts each element, unless it has the type already.
    pub fn cast(&self, op: InstructionOpcode, value: LlvmValue<'ctx>, to: Type) -> LlvmValue<'ctx> {
        self.cast_to_type(op, value, self.ty(to, get_length(value)))
    }

    pub fn cast_to_type(
        &self,
        op: InstructionOpcode,
        value: LlvmValue<'ctx>,
        to: BasicTypeEnum<'ctx>,
    ) -> LlvmValue<'ctx> {
        if value.get_type() == to { value } else { self.builder.build_cast(op, value, to, "").expect(VALID_OPERANDS) }
    }

    /// Calls an intrinsic that is overloaded on the type of its first argument.
    pub fn call_intrinsic<const N: usize>(&self, name: &str, args: [LlvmValue<'ctx>; N]) -> LlvmValue<'ctx> {
        let args = self.broadcast_to_match(args);
        self.call_overloaded(name, &[args[0].get_type()], &args).expect("the intrinsic has a result")
    }

    pub fn call_overloaded(
        &self,
        name: &str,
        types: &[BasicTypeEnum<'ctx>],
        args: &[LlvmValue<'ctx>],
    ) -> Option<LlvmValue<'ctx>> {
        let declaration = Intrinsic::find(name).and_then(|intrinsic| intrinsic.get_declaration(self.module, types));
        self.call(declaration.unwrap_or_else(|| panic!("LLVM has no intrinsic {name}")), args)
    }

    pub fn call(&self, function: FunctionValue<'ctx>, args: &[LlvmValue<'ctx>]) -> Option<LlvmValue<'ctx>> {
        let args: Vec<BasicMetadataValueEnum> = args.iter().map(|&arg| arg.into()).collect();
        self.builder.build_call(function, &args, "").expect(VALID_OPERANDS).try_as_basic_value().basic()
    }

    /// Returns the number of leading or trailing zeros, which for zero is the width.
    pub fn count_zeros(&self, intrinsic: &str, value: LlvmValue<'ctx>) -> LlvmValue<'ctx> {
        self.call_overloaded(intrinsic, &[value.get_type()], &[value, self.constant(Type::Bool, 0)])
            .expect("the intrinsic has a result")
    }

    /// Replaces poison with an arbitrary value.
    pub fn freeze(&self, value: LlvmValue<'ctx>) -> LlvmValue<'ctx> {
        // SAFETY: any value can be frozen. inkwell has no method for it.
        unsafe { LlvmValue::new(LLVMBuildFreeze(self.builder.as_mut_ptr(), value.as_value_ref(), c"".as_ptr())) }
    }

    pub fn set_metadata(
        &self,
        instruction: InstructionValue<'ctx>,
        kind: &str,
        fields: &[BasicMetadataValueEnum<'ctx>],
    ) {
        let node = self.context.metadata_node(fields);
        instruction.set_metadata(node, self.context.get_kind_id(kind)).expect("the metadata is a node");
    }
}
