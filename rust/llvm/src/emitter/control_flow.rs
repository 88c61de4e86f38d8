//! Basic blocks and branches.

use super::{Emitter, LlvmValue, VALID_OPERANDS};
use clove_ir::Type;
use inkwell::basic_block::BasicBlock;
use inkwell::types::BasicTypeEnum;
use inkwell::values::PhiValue;

impl<'ctx> Emitter<'_, 'ctx> {
    pub fn add_block(&self) -> BasicBlock<'ctx> {
        self.context.append_basic_block(self.function, "")
    }

    pub fn current_block(&self) -> BasicBlock<'ctx> {
        self.builder.get_insert_block().expect(VALID_OPERANDS)
    }

    /// Continues in `block`, which moves to follow the current one.
    pub fn enter_block(&self, block: BasicBlock<'ctx>) {
        block.move_after(self.current_block()).expect("both blocks are in the function");
        self.builder.position_at_end(block);
    }

    /// Emits code at the end of `block`, and returns to the current one.
    pub fn emit_in_block<T>(&self, block: BasicBlock<'ctx>, emit: impl FnOnce() -> T) -> T {
        let current = self.current_block();
        self.builder.position_at_end(block);
        let result = emit();
        self.builder.position_at_end(current);
        result
    }

    pub fn emit_in_new_block(&self, emit: impl FnOnce()) -> BasicBlock<'ctx> {
        let block = self.add_block();
        self.emit_in_block(block, emit);
        block
    }

    /// Emits code in the entry block, where it can use only what is there.
    pub fn emit_in_entry<T>(&self, emit: impl FnOnce() -> T) -> T {
        // Moving the builder to an instruction replaces its location by that instruction's.
        let location = self.builder.get_current_debug_location();
        let result = self.emit_in_block(self.current_block(), || {
            self.builder.position_before(&self.entry_terminator);
            emit()
        });
        location.inspect(|&location| self.builder.set_current_debug_location(location));
        result
    }

    pub fn jump(&self, block: BasicBlock<'ctx>) {
        self.builder.build_unconditional_branch(block).expect(VALID_OPERANDS);
    }

    pub fn branch(
        &self,
        condition: LlvmValue<'ctx>,
        is_likely: bool,
        then: BasicBlock<'ctx>,
        otherwise: BasicBlock<'ctx>,
    ) {
        let branch =
            self.builder.build_conditional_branch(condition.into_int_value(), then, otherwise).expect(VALID_OPERANDS);
        if is_likely {
            let [taken, not_taken] = [2000, 1].map(|weight| self.constant(Type::I32, weight).into());
            self.set_metadata(
                branch,
                "prof",
                &[self.context.metadata_string("branch_weights").into(), taken, not_taken],
            );
        }
    }

    /// Continues in a new block if `condition` is true, as it is expected to be, and goes to `failure` if not.
    pub fn guard(&self, condition: LlvmValue<'ctx>, failure: BasicBlock<'ctx>) {
        let next = self.add_block();
        self.branch(condition, true, next, failure);
        self.enter_block(next);
    }

    pub fn add_phi(&self, ty: BasicTypeEnum<'ctx>) -> PhiValue<'ctx> {
        self.builder.build_phi(ty, "").expect(VALID_OPERANDS)
    }
}
