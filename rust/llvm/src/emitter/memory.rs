//! Addresses, loads and stores.

use super::{Emitter, LlvmValue, VALID_OPERANDS};
use clove_ir::Type;
use inkwell::llvm_sys::core::LLVMBuildGEP2;
use inkwell::types::{AsTypeRef, BasicType, BasicTypeEnum};
use inkwell::values::{AsValueRef, BasicValue, InstructionValue};

const MAX_STACK_ALIGNMENT: u32 = 64;

impl<'ctx> Emitter<'_, 'ctx> {
    /// Moves a pointer by a signed number of bytes. Either operand may be a vector.
    pub fn displace(&self, pointer: LlvmValue<'ctx>, bytes: LlvmValue<'ctx>) -> LlvmValue<'ctx> {
        let (builder, ty, mut index) = (self.builder.as_mut_ptr(), self.ty(Type::I8, 1), bytes.as_value_ref());
        // SAFETY: a single index selects no field, so any value is valid. inkwell's own method takes no vectors.
        unsafe {
            LlvmValue::new(LLVMBuildGEP2(
                builder,
                ty.as_type_ref(),
                pointer.as_value_ref(),
                &mut index,
                1,
                c"".as_ptr(),
            ))
        }
    }

    pub fn load(&self, ty: BasicTypeEnum<'ctx>, pointer: LlvmValue<'ctx>) -> LlvmValue<'ctx> {
        self.load_with(ty, pointer, |_| ())
    }

    /// Lets `configure` set the attributes of the load.
    pub fn load_with(
        &self,
        ty: BasicTypeEnum<'ctx>,
        pointer: LlvmValue<'ctx>,
        configure: impl FnOnce(InstructionValue<'ctx>),
    ) -> LlvmValue<'ctx> {
        let value = self.builder.build_load(ty, pointer.into_pointer_value(), "").expect(VALID_OPERANDS);
        let load = value.as_instruction_value().expect("a load is never folded");
        load.set_alignment(1).expect("a load has an alignment");
        configure(load);
        value
    }

    pub fn store(&self, pointer: LlvmValue<'ctx>, value: LlvmValue<'ctx>) -> InstructionValue<'ctx> {
        let store = self.builder.build_store(pointer.into_pointer_value(), value).expect(VALID_OPERANDS);
        store.set_alignment(1).expect("a store has an alignment");
        store
    }

    pub fn allocate_on_stack(&self, ty: impl BasicType<'ctx>) -> LlvmValue<'ctx> {
        let address = self.emit_in_entry(|| self.builder.build_alloca(ty, "").expect(VALID_OPERANDS));
        let alloca = address.as_instruction_value().expect("an alloca is never folded");
        let alignment = alloca.get_alignment().map(|alignment| alignment.min(MAX_STACK_ALIGNMENT));
        alignment.and_then(|alignment| alloca.set_alignment(alignment)).expect("an alloca has an alignment");
        address.into()
    }
}
