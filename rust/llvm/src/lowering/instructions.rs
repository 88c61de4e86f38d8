//! The instructions that access memory or end the call.

use super::FunctionLowering;
use crate::emitter::{LlvmValue, VALID_OPERANDS, get_length};
use crate::{FaultRecord, Status, Task};
use clove_ir::{AtomicOp, Instruction, Op, Opcode, Shape, Type, Value};
use inkwell::AtomicOrdering::SequentiallyConsistent;
use inkwell::basic_block::BasicBlock;
use inkwell::values::InstructionOpcode::{SExt, ZExt};
use inkwell::{AtomicRMWBinOp, IntPredicate};
use std::mem::offset_of;

impl<'ctx> FunctionLowering<'_, 'ctx> {
    pub(super) fn lower_instruction(&mut self, instruction: &Instruction) {
        let (emitter, function, Instruction { opcode, operands, results, mask }) =
            (self.emitter, self.function, instruction);
        match *opcode {
            Opcode::Copy => {
                for (&result, &operand) in results.iter().zip(operands) {
                    self.values[result] = Some(self.get_value_as(operand, function.shape(result)));
                }
            }
            Opcode::Set(variable) => {
                let value = self.get_value_as(operands[0], Shape::new(function.variables[variable].1, None));
                emitter.store(self.get_variable(variable), value);
            }
            // LLVM would turn the store of a blend with the old contents into a masked store, which is slow on such
            // targets.
            Opcode::Write
                if mask.is_none()
                    && !self.target.has_mask_registers
                    && let value = operands[1]
                    && matches!(function.op(value), Op::Select(..))
                    && function.ty(value).bytes() >= 4
                    && function.shape(value).stride().is_none() =>
            {
                emitter
                    .store(self.get_value(operands[0]), emitter.make_opaque(self.get_value(value), function.ty(value)));
            }
            Opcode::CheckBounds(site) => self.lower_bounds_check(site, operands, *mask),
            Opcode::PollCancellation => self.lower_cancellation_poll(),
            Opcode::CompilerFence => self.emit_fence(true),
            _ => {
                let result = self.lower_memory_instruction(instruction);
                self.define(results, result);
            }
        }
    }

    fn lower_memory_instruction(
        &mut self,
        Instruction { opcode, operands, results, mask }: &Instruction,
    ) -> Option<LlvmValue<'ctx>> {
        let (emitter, function) = (self.emitter, self.function);
        let operands: Vec<_> = operands.iter().map(|&operand| self.get_lanes(operand)).collect();
        let result_type =
            results.first().map(|&result| emitter.ty(function.ty(result), function.shape(result).length()));
        let mask = mask.map(|mask| self.get_access_mask(mask));
        let get_mask = |addresses| {
            mask.unwrap_or_else(|| emitter.broadcast(emitter.constant(Type::Bool, 1), get_length(addresses)))
        };
        match (*opcode, &operands[..], result_type) {
            (Opcode::Get(variable), [], Some(ty)) => return Some(emitter.load(ty, self.get_variable(variable))),
            (Opcode::Read, &[address], Some(ty)) if mask.is_none() => return Some(emitter.load(ty, address)),
            (Opcode::Read | Opcode::Gather, &[address], Some(ty)) => {
                let name = if *opcode == Opcode::Read { "llvm.masked.load" } else { "llvm.masked.gather" };
                return emitter.call_overloaded(
                    name,
                    &[ty, address.get_type()],
                    &[address, get_mask(address), ty.const_zero()],
                );
            }
            (Opcode::Write, &[address, value], _) if mask.is_none() => _ = emitter.store(address, value),
            (Opcode::Write | Opcode::Scatter, &[address, value], _) => {
                let name = if *opcode == Opcode::Write { "llvm.masked.store" } else { "llvm.masked.scatter" };
                emitter.call_overloaded(
                    name,
                    &[value.get_type(), address.get_type()],
                    &[value, address, get_mask(address)],
                );
            }
            (Opcode::StreamingWrite, &[address, value], _) => {
                let store = emitter.store(address, value);
                store.set_alignment(self.target.cache_line_size).expect("a store has an alignment");
                emitter.set_metadata(store, "nontemporal", &[emitter.constant(Type::I32, 1).into()]);
            }
            (Opcode::Prefetch | Opcode::PrefetchForWrite, &[address], _) => {
                let hints = [(*opcode == Opcode::PrefetchForWrite).into(), 3, 1];
                let [is_write, locality, is_data] = hints.map(|hint| emitter.constant(Type::I32, hint));
                emitter.call_overloaded(
                    "llvm.prefetch",
                    &[address.get_type()],
                    &[address, is_write, locality, is_data],
                );
            }
            (Opcode::AtomicUpdate(op), [address, values @ ..], _) => {
                return Some(self.emit_atomic(op, *address, values));
            }
            (Opcode::Permute, [indices, registers @ ..], _) => {
                return Some(emitter.permute(self.target, registers, *indices));
            }
            _ => panic!("an earlier pass should have replaced {opcode:?}"),
        }
        None
    }

    /// Hides the mask from LLVM 22, which can treat lanes that it knows to be off as on if there are no mask registers.
    fn get_access_mask(&mut self, mask: Value) -> LlvmValue<'ctx> {
        let (emitter, lowered) = (self.emitter, self.get_value(mask));
        if self.target.has_mask_registers || self.function.find_wide_mask(mask).is_some() {
            return lowered;
        }
        emitter.compare_constant(
            IntPredicate::SLT,
            emitter.make_opaque(emitter.cast(SExt, lowered, Type::I32), Type::I32),
            0,
        )
    }

    fn emit_atomic(&self, op: AtomicOp, address: LlvmValue<'ctx>, values: &[LlvmValue<'ctx>]) -> LlvmValue<'ctx> {
        let (builder, address, order) = (&self.emitter.builder, address.into_pointer_value(), SequentiallyConsistent);
        let op = match op {
            AtomicOp::Add => AtomicRMWBinOp::Add,
            AtomicOp::Sub => AtomicRMWBinOp::Sub,
            AtomicOp::And => AtomicRMWBinOp::And,
            AtomicOp::Or => AtomicRMWBinOp::Or,
            AtomicOp::Xor => AtomicRMWBinOp::Xor,
            AtomicOp::SMin => AtomicRMWBinOp::Min,
            AtomicOp::SMax => AtomicRMWBinOp::Max,
            AtomicOp::UMin => AtomicRMWBinOp::UMin,
            AtomicOp::UMax => AtomicRMWBinOp::UMax,
            AtomicOp::Exchange => AtomicRMWBinOp::Xchg,
            AtomicOp::CompareExchange => {
                let outcome = builder.build_cmpxchg(address, values[0], values[1], order, order).expect(VALID_OPERANDS);
                return builder.build_extract_value(outcome, 0, "").expect(VALID_OPERANDS);
            }
        };
        builder.build_atomicrmw(op, address, values[0].into_int_value(), order).expect(VALID_OPERANDS).into()
    }

    fn lower_cancellation_poll(&self) {
        let emitter = self.emitter;
        let flag = emitter.emit_in_entry(|| {
            emitter.load(emitter.ty(Type::Ptr, 1), self.get_task_field(offset_of!(Task, is_cancelled)))
        });
        let is_cancelled =
            emitter.load_with(emitter.ty(Type::I8, 1), flag, |load| load.set_volatile(true).expect(VALID_OPERANDS));
        let exit = emitter.emit_in_new_block(|| self.emit_return(self.get_status(Status::Cancelled)));
        emitter.guard(emitter.compare_constant(IntPredicate::EQ, is_cancelled, 0), exit);
    }

    fn lower_bounds_check(&mut self, site: u32, operands: &[Value], mask: Option<Value>) {
        let (emitter, &[is_in_bounds, index, pointer, x, y, z]) = (self.emitter, operands) else {
            panic!("wrong arity")
        };
        let (is_in_bounds, mask) = (self.get_value(is_in_bounds), mask.map(|mask| self.get_value(mask)));
        let find_failures =
            || mask.into_iter().fold(emitter.not(is_in_bounds), |failures, mask| emitter.and(mask, failures));
        let passes = match get_length(is_in_bounds) {
            1 => is_in_bounds,
            // LLVM would pack the comparisons into bytes.
            length if length > self.target.native_width() && !self.target.has_mask_registers => {
                let failures = emitter.make_opaque(emitter.cast(SExt, find_failures(), Type::I32), Type::I32);
                emitter.not(emitter.any_negative(failures, self.target.native_width()))
            }
            _ => emitter.not(emitter.any(find_failures())),
        };
        let exit = self.get_fault_exit([x, y, z]);
        let failure = emitter.emit_in_new_block(|| {
            let has_lanes = is_in_bounds.is_vector_value() || mask.is_some();
            let lane = if has_lanes {
                emitter.count_zeros("llvm.cttz", emitter.mask_to_bits(find_failures()))
            } else {
                emitter.i64(0)
            };
            self.store_fault_field(offset_of!(FaultRecord, site), emitter.i64(site.into()));
            self.store_fault_field(offset_of!(FaultRecord, lane), lane);
            let index = emitter.cast(ZExt, self.extract_lane(index, lane), Type::I64);
            self.store_fault_field(offset_of!(FaultRecord, index), index);
            if self.function.constant(pointer) != Some(0) {
                let pointer = self.extract_lane(pointer, lane);
                self.store_fault_field(offset_of!(FaultRecord, pointer), pointer);
            }
            emitter.jump(exit);
        });
        emitter.guard(passes, failure);
    }

    fn get_fault_exit(&mut self, global_id: [Value; 3]) -> BasicBlock<'ctx> {
        if let Some(&exit) = self.fault_exits.get(&global_id) {
            return exit;
        }
        let components = global_id.map(|component| self.get_value(component));
        let exit = self.emitter.emit_in_new_block(|| {
            for (dimension, component) in components.into_iter().enumerate() {
                self.store_fault_field(offset_of!(FaultRecord, global_id) + 8 * dimension, component);
            }
            self.emit_return(self.get_status(Status::Faulted));
        });
        self.fault_exits.insert(global_id, exit);
        exit
    }

    fn store_fault_field(&self, offset: usize, value: LlvmValue<'ctx>) {
        self.emitter.store(self.get_task_field(offset_of!(Task, fault) + offset), value);
    }
}
