//! Translates vector IR to LLVM IR, statement by statement. A linear value is held as its first lane.
//!
//! Every function starts with the parameters of [`crate::abi::Entry`], and returns a [`Status`]. A callee
//! takes a buffer for its results last, because LLVM's time is quadratic in the fields of a returned struct.

mod control_flow;
mod division;
mod half;
mod host_calls;
mod instructions;
mod line_table;
mod operations;
mod special_instructions;
mod wide_masks;

use crate::abi::ENTRY_NAME;
use crate::emitter::{Emitter, LlvmValue, get_type};
use crate::{Status, Task, imports, isa};
use clove_ir::{Environment, Function, FunctionId, Label, Op, Shape, Type, Value, Variable, pointer};
use clove_opt::Program;
use clove_target::Target;
use control_flow::LabelBlock;
use cranelift_entity::SecondaryMap;
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::basic_block::BasicBlock;
use inkwell::context::Context;
use inkwell::module::{Linkage, Module};
use inkwell::types::{BasicType, BasicTypeEnum};
use inkwell::values::FunctionValue;
use line_table::{LineScopes, LineTable};
use rustc_hash::FxHashMap;
use std::mem::offset_of;

/// The argument frame, the scratch memory and the task.
const IMPLICIT_PARAMETER_COUNT: usize = 3;

pub fn lower_program<'ctx>(
    program: &Program,
    target: &Target,
    tuning: &str,
    source_files: Option<&[String]>,
    context: &'ctx Context,
    module: &Module<'ctx>,
) {
    let (mut callees, line_table) = (FxHashMap::default(), source_files.map(|files| LineTable::new(module, files)));
    for (id, function) in program.callees.iter().map(|(id, callee)| (Some(*id), callee)).chain([(None, &program.entry)])
    {
        let declaration = declare_function(context, module, id, function, tuning);
        let emitter = &Emitter::new(context, module, declaration);
        let line_scopes = line_table.as_ref().map(|table| table.begin_function(function, emitter));
        let (values, wide_masks, labels, variables, result_buffers, fault_exits) = Default::default();
        FunctionLowering {
            function,
            target,
            emitter,
            callees: &callees,
            line_scopes,
            values,
            wide_masks,
            labels,
            variables,
            result_buffers,
            fault_exits,
        }
        .lower_function();
        callees.extend(id.map(|id| (id, declaration)));
    }
}

/// Returns the type in which a value is held.
fn get_held_type<'ctx>(context: &'ctx Context, function: &Function, value: Value) -> BasicTypeEnum<'ctx> {
    get_type(context, function.ty(value), if let Shape::Vector(length) = function.shape(value) { length } else { 1 })
}

fn declare_function<'ctx>(
    context: &'ctx Context,
    module: &Module<'ctx>,
    id: Option<FunctionId>,
    function: &Function,
    tuning: &str,
) -> FunctionValue<'ctx> {
    let get_value_type = |&value: &Value| get_held_type(context, function, value);
    let implicit = [get_type(context, Type::Ptr, 1); IMPLICIT_PARAMETER_COUNT];
    let (explicit, result_buffer) = (function.params.iter().map(get_value_type), id.map(|_| implicit[0]));
    let params: Vec<_> = implicit.into_iter().chain(explicit).chain(result_buffer).map(Into::into).collect();
    let ty = context.i32_type().fn_type(&params, false);
    let declaration = match id {
        None => module.add_function(ENTRY_NAME, ty, None),
        Some(id) => module.add_function(&id.to_string(), ty, Some(Linkage::Internal)),
    };
    let create_flag = |name| context.create_enum_attribute(Attribute::get_named_enum_kind_id(name), 0);
    for name in ["nounwind", "noredzone"] {
        declaration.add_attribute(AttributeLoc::Function, create_flag(name));
    }
    for index in 0..IMPLICIT_PARAMETER_COUNT as u32 {
        declaration.add_attribute(AttributeLoc::Param(index), create_flag("noalias"));
    }
    // The warning reports the size of each frame.
    let attributes =
        [("tune-cpu", tuning), ("probe-stack", "inline-asm"), ("no-builtins", ""), ("warn-stack-size", "0")];
    for (key, value) in attributes.iter().chain(isa::FUNCTION_ATTRIBUTES) {
        declaration.add_attribute(AttributeLoc::Function, context.create_string_attribute(key, value));
    }
    declaration
}

struct FunctionLowering<'a, 'ctx> {
    function: &'a Function,
    target: &'a Target,
    emitter: &'a Emitter<'a, 'ctx>,
    callees: &'a FxHashMap<FunctionId, FunctionValue<'ctx>>,
    line_scopes: Option<LineScopes<'a, 'ctx>>,
    values: SecondaryMap<Value, Option<LlvmValue<'ctx>>>,
    /// The results of logical operations on masks, as `I32` lanes.
    wide_masks: FxHashMap<Value, LlvmValue<'ctx>>,
    labels: FxHashMap<Label, LabelBlock<'ctx>>,
    variables: FxHashMap<Variable, LlvmValue<'ctx>>,
    result_buffers: FxHashMap<FunctionId, LlvmValue<'ctx>>,
    /// The blocks that report a global id and return [`Status::Faulted`], by that id.
    fault_exits: FxHashMap<[Value; 3], BasicBlock<'ctx>>,
}

impl<'ctx> FunctionLowering<'_, 'ctx> {
    fn define(&mut self, values: &[Value], lowered: impl IntoIterator<Item = LlvmValue<'ctx>>) {
        values.iter().zip(lowered).for_each(|(&value, lowered)| self.values[value] = Some(lowered));
    }

    /// Returns a value as it is held.
    fn get_value(&mut self, value: Value) -> LlvmValue<'ctx> {
        if let Some(lowered) = self.values[value] {
            return lowered;
        }
        let lowered = match self.function.values[value] {
            (ty, Op::Const(bits)) => self.emitter.constant(ty, bits),
            (ty, Op::Address(object)) => self.emitter.constant(ty, pointer::to(object)),
            (_, Op::Environment(environment)) => self.emitter.emit_in_entry(|| self.lower_environment(environment)),
            (_, op) => panic!("{value}, which is {op:?}, has not been defined or expanded"),
        };
        *self.values[value].insert(lowered)
    }

    /// Returns a scalar, or a vector with every lane.
    fn get_lanes(&mut self, value: Value) -> LlvmValue<'ctx> {
        match self.function.shape(value) {
            Shape::Linear { length, stride } => self.emitter.step(self.get_value(value), stride, length),
            _ => self.get_value(value),
        }
    }

    /// Returns a value as one of the shape `shape` is held.
    fn get_value_as(&mut self, value: Value, shape: Shape) -> LlvmValue<'ctx> {
        match shape {
            Shape::Vector(length) => self.emitter.broadcast(self.get_lanes(value), length),
            _ => self.get_value(value),
        }
    }

    fn lower_environment(&mut self, environment: Environment) -> LlvmValue<'ctx> {
        let (emitter, word_type) = (self.emitter, self.emitter.ty(Type::I64, 1));
        match environment {
            Environment::FrameWord(index) => {
                let address = emitter.displace(self.get_parameter(0), emitter.i64(8 * i64::from(index)));
                emitter.load_with(word_type, address, |load| emitter.set_metadata(load, "invariant.load", &[]))
            }
            Environment::FirstGroup(dimension) => {
                emitter.load(word_type, self.get_task_field(offset_of!(Task, first_group) + 8 * usize::from(dimension)))
            }
            Environment::EndGroup => emitter.load(word_type, self.get_task_field(offset_of!(Task, end_group))),
            Environment::Scratch => self.get_parameter(1),
            Environment::ConstantAddress(object) => {
                self.import_data(&format!("{}{}", imports::CONSTANT_PREFIX, object.as_u32()))
            }
            Environment::VariableAddress(variable) => self.get_variable(variable),
            Environment::PrivateOffset => panic!("the work-item loops have not been expanded"),
        }
    }

    fn get_variable(&mut self, variable: Variable) -> LlvmValue<'ctx> {
        let (emitter, (ty, length)) = (self.emitter, self.function.variables[variable]);
        *self.variables.entry(variable).or_insert_with(|| emitter.allocate_on_stack(emitter.ty(ty, length)))
    }

    fn get_parameter(&self, index: u32) -> LlvmValue<'ctx> {
        self.emitter.function.get_nth_param(index).expect("every function has the implicit parameters")
    }

    fn get_task_field(&self, offset: usize) -> LlvmValue<'ctx> {
        self.emitter.displace(self.get_parameter(2), self.emitter.i64(offset as i64))
    }

    fn get_status(&self, status: Status) -> LlvmValue<'ctx> {
        self.emitter.constant(Type::I32, status as u64)
    }

    fn import_data(&self, name: &str) -> LlvmValue<'ctx> {
        let (module, ty) = (self.emitter.module, self.emitter.context.i8_type().array_type(0));
        module.get_global(name).unwrap_or_else(|| module.add_global(ty, None, name)).as_pointer_value().into()
    }

    fn call_import(&self, name: &str, result: Option<Type>, args: &[LlvmValue<'ctx>]) -> Option<LlvmValue<'ctx>> {
        let (emitter, params) = (self.emitter, args.iter().map(|arg| arg.get_type().into()).collect::<Vec<_>>());
        let ty = result.map_or(emitter.context.void_type().fn_type(&params, false), |ty| {
            emitter.ty(ty, 1).fn_type(&params, false)
        });
        emitter.call(
            emitter.module.get_function(name).unwrap_or_else(|| emitter.module.add_function(name, ty, None)),
            args,
        )
    }
}
