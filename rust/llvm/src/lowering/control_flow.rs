//! Labels become basic blocks, and their parameters phis.

use super::{FunctionLowering, IMPLICIT_PARAMETER_COUNT, get_held_type};
use crate::Status;
use crate::emitter::{LlvmValue, VALID_OPERANDS, get_length};
use clove_ir::{Block, Function, FunctionId, HostFunction, Label, Shape, Stmt, Value};
use inkwell::basic_block::BasicBlock;

use inkwell::values::PhiValue;
use inkwell::{AtomicOrdering, IntPredicate};

pub struct LabelBlock<'ctx> {
    block: BasicBlock<'ctx>,
    phis: Vec<PhiValue<'ctx>>,
}

impl<'ctx> FunctionLowering<'_, 'ctx> {
    pub(super) fn lower_function(mut self) {
        let function = self.function;
        self.define(&function.params, self.emitter.function.get_param_iter().skip(IMPLICIT_PARAMETER_COUNT));
        self.add_label(function.exit);
        self.lower_block(&function.body);
        self.enter_label(function.exit);
        let results = &function.labels[function.exit];
        for (&result, offset) in results.iter().zip(get_result_offsets(function, results)) {
            let (emitter, buffer) =
                (self.emitter, self.emitter.function.get_last_param().expect("a callee has a result buffer"));
            emitter.store(emitter.displace(buffer, emitter.i64(offset.into())), self.get_value(result));
        }
        self.emit_return(self.get_status(Status::Done));
    }

    pub(super) fn emit_return(&self, status: LlvmValue<'ctx>) {
        self.emitter.builder.build_return(Some(&status)).expect(VALID_OPERANDS);
    }

    fn lower_block(&mut self, block: &Block) {
        block.stmts.iter().for_each(|stmt| self.lower_statement(stmt));
        match &block.end {
            Some(jump) => self.lower_jump(jump.target, &jump.args),
            None => _ = self.emitter.builder.build_unreachable().expect(VALID_OPERANDS),
        }
    }

    fn lower_statement(&mut self, stmt: &Stmt) {
        if let Some((scopes, location)) = self.line_scopes.as_mut().zip(self.function.get_location(stmt)) {
            scopes.set_location(self.emitter, location);
        }
        stmt.exit().into_iter().chain(stmt.head()).for_each(|label| self.add_label(label));
        match stmt {
            Stmt::Let(value) => self.values[*value] = Some(self.lower_operation(*value)),
            Stmt::Instruction(instruction) => self.lower_instruction(instruction),
            Stmt::Call { results, function, args, .. } => self.lower_call(*function, args, results),
            Stmt::HostCall { function: HostFunction::Print(format), args, .. } => self.lower_print(*format, args),
            Stmt::HostCall { results, function: HostFunction::Probe(probe), args, .. } => {
                self.lower_probe(*probe, args, results)
            }
            Stmt::Fence => self.emit_fence(false),
            Stmt::If { condition, then, otherwise, .. } => self.lower_if(*condition, [then, otherwise]),
            Stmt::Loop { head, args, body, .. } => {
                self.lower_jump(*head, args);
                self.enter_label(*head);
                self.lower_block(body);
            }
            Stmt::Scope { body, .. } => self.lower_block(body),
            _ => panic!("an earlier pass should have replaced {stmt:?}"),
        }
        stmt.exit().into_iter().for_each(|exit| self.enter_label(exit));
    }

    fn lower_if(&mut self, condition: Value, arms: [&Block; 2]) {
        let emitter = self.emitter;
        let shortcuts = arms.map(|arm| {
            let jump = arm.end.as_ref().filter(|jump| arm.stmts.is_empty() && jump.args.is_empty())?;
            Some(self.labels[&jump.target].block)
        });
        let blocks = shortcuts.map(|shortcut| shortcut.unwrap_or_else(|| emitter.add_block()));
        let is_likely = self.function.is_likely(condition);
        emitter.branch(self.get_value(condition), is_likely, blocks[0], blocks[1]);
        for index in (0..2).filter(|&index| shortcuts[index].is_none()) {
            emitter.enter_block(blocks[index]);
            self.lower_block(arms[index]);
        }
    }

    fn add_label(&mut self, label: Label) {
        let (emitter, function, block) = (self.emitter, self.function, self.emitter.add_block());
        let add_phi = |&param: &Value| emitter.add_phi(get_held_type(emitter.context, function, param));
        let phis = emitter.emit_in_block(block, || function.labels[label].iter().map(add_phi).collect());
        self.labels.insert(label, LabelBlock { block, phis });
    }

    fn enter_label(&mut self, label: Label) {
        let LabelBlock { block, phis } = &self.labels[&label];
        self.emitter.enter_block(*block);
        for (&param, phi) in self.function.labels[label].iter().zip(phis) {
            self.values[param] = Some(phi.as_basic_value());
        }
    }

    fn lower_jump(&mut self, target: Label, args: &[Value]) {
        for (index, (&param, &arg)) in self.function.labels[target].iter().zip(args).enumerate() {
            let value = self.get_value_as(arg, self.function.shape(param));
            self.labels[&target].phis[index].add_incoming(&[(&value, self.emitter.current_block())]);
        }
        self.emitter.jump(self.labels[&target].block);
    }

    fn lower_call(&mut self, id: FunctionId, args: &[Value], results: &[Value]) {
        let (emitter, callee) = (self.emitter, self.callees[&id]);
        let mut lowered: Vec<_> = emitter.function.get_param_iter().take(IMPLICIT_PARAMETER_COUNT).collect();
        for (&arg, param) in args.iter().zip(callee.get_param_iter().skip(IMPLICIT_PARAMETER_COUNT)) {
            lowered.push(self.get_value_as(arg, Shape::new(get_length(param), None)));
        }
        let offsets = get_result_offsets(self.function, results);
        let allocate = || emitter.allocate_on_stack(emitter.context.i8_type().array_type(offsets[results.len()]));
        let buffer = *lowered.push_mut(*self.result_buffers.entry(id).or_insert_with(allocate));
        let status = emitter.call(callee, &lowered).expect("a function returns a status");
        let is_done = emitter.compare_constant(IntPredicate::EQ, status, Status::Done as i64);
        emitter.guard(is_done, emitter.emit_in_new_block(|| self.emit_return(status)));
        for (&result, offset) in results.iter().zip(offsets) {
            let ty = get_held_type(emitter.context, self.function, result);
            self.values[result] = Some(emitter.load(ty, emitter.displace(buffer, emitter.i64(offset.into()))));
        }
    }

    /// A fence for one thread only keeps LLVM from moving accesses across it.
    pub(super) fn emit_fence(&self, is_single_thread: bool) {
        self.emitter
            .builder
            .build_fence(AtomicOrdering::SequentiallyConsistent, is_single_thread, "")
            .expect(VALID_OPERANDS);
    }
}

/// Returns the offset of each result in the result buffer, and then the size of the buffer.
fn get_result_offsets(function: &Function, results: &[Value]) -> Vec<u32> {
    let mut offsets = vec![0];
    for (index, &result) in results.iter().enumerate() {
        offsets.push(offsets[index] + function.ty(result).bytes() * function.shape(result).length());
    }
    offsets
}
