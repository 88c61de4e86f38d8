//! The calls of `printf` and of the checker's probes.

use super::FunctionLowering;
use crate::emitter::LlvmValue;
use crate::{Status, abi, imports};
use clove_ir::probe::MAX_PROBE_OPERANDS;
use clove_ir::{FormatId, Probe, Type, Value};
use inkwell::IntPredicate;
use inkwell::values::InstructionOpcode::{BitCast, ZExt};

impl<'ctx> FunctionLowering<'_, 'ctx> {
    pub(super) fn lower_print(&mut self, format: FormatId, args: &[Value]) {
        let emitter = self.emitter;
        let words = emitter.allocate_on_stack(emitter.context.i64_type().array_type(args.len() as u32));
        for (index, &arg) in (0..).zip(args) {
            emitter.store(emitter.displace(words, emitter.i64(8 * index)), self.convert_to_word(arg));
        }
        let format = emitter.constant(Type::I32, format.as_u32().into());
        self.call_import(
            imports::PRINT,
            None,
            &[self.get_task_field(0), format, words, emitter.i64(args.len() as i64)],
        );
    }

    pub(super) fn lower_probe(&mut self, probe: Probe, args: &[Value], results: &[Value]) {
        let emitter = self.emitter;
        let mut lowered = vec![self.get_task_field(0), emitter.constant(Type::I32, probe as u64)];
        lowered.extend(args.iter().map(|&arg| self.convert_to_word(arg)));
        lowered.resize(2 + MAX_PROBE_OPERANDS, emitter.i64(0));
        let result = self.call_import(imports::PROBE, Some(Type::I64), &lowered).expect("a probe has a result");
        let exit = emitter.emit_in_new_block(|| self.emit_return(self.get_status(Status::Faulted)));
        emitter.guard(emitter.compare_constant(IntPredicate::NE, result, abi::PROBE_FAILURE as i64), exit);
        self.define(results, [result]);
    }

    fn convert_to_word(&mut self, value: Value) -> LlvmValue<'ctx> {
        let (emitter, bit_count) = (self.emitter, self.function.ty(value).bits());
        emitter.cast(
            ZExt,
            emitter.cast_to_type(BitCast, self.get_value(value), emitter.integer_type(bit_count)),
            Type::I64,
        )
    }
}
