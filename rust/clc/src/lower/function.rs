//! Lowers one function and its calls.
//!
//! A struct is passed as a pointer to a copy that the caller makes, and is returned through a pointer that precedes the
//! other parameters.

use super::Lowering;
use super::object::size_of;
use crate::ast::structurize::Plan;
use crate::ast::{Expr, Function, Linkage, Node, Storage, Variable};
use crate::source::{Result, Span};
use crate::types::Type;
use clove_ir::{self as ir, Builder, FunctionId, Label, Location, Op, Stmt, Value, Values};
use rustc_hash::FxHashMap;

pub struct FunctionLowering<'a, 'b, 'c> {
    pub(super) shared: &'c mut Lowering<'a, 'b>,
    pub builder: Builder,
    id: FunctionId,
    pub source: &'a Function<'a>,
    /// The parameters that need no object: the values of those that are never modified, and the addresses of structs.
    pub parameters: FxHashMap<*const Variable<'a>, Values>,
    /// The values of `Opaque` nodes.
    pub opaque_values: FxHashMap<*const Expr<'a>, Values>,
    pub jumps: Plan<'a>,
    /// The current IR target of a `goto` to each label.
    pub targets: Vec<Option<Label>>,
    /// The address of the variable with the number of the label that is being dispatched to.
    pub dispatch_variable: Option<Value>,
    pub break_target: Option<Label>,
    pub continue_target: Option<Label>,
    /// The number of open blocks.
    pub depth: usize,
    /// The nesting depth of the expression that is being lowered.
    pub nesting: u32,
}

impl<'a, 'b, 'c> FunctionLowering<'a, 'b, 'c> {
    pub(super) fn lower_function(shared: &'c mut Lowering<'a, 'b>, id: FunctionId) -> Result<ir::Function> {
        let source = shared.functions[id].function;
        let body = source.body.get().expect("only definitions are reached");
        let result = source.signature.result;
        let types =
            [result].into_iter().filter(|ty| ty.is_aggregate()).chain(source.signature.parameters.iter().copied());
        let builder =
            Builder::new(source.name, &types.flat_map(Type::ir_types).collect::<Vec<_>>(), &get_result_types(result));
        let mut incoming = builder.function().params.clone().into_iter().skip(result.is_aggregate().into());
        let mut this = Self {
            shared,
            builder,
            id,
            source,
            parameters: FxHashMap::default(),
            opaque_values: FxHashMap::default(),
            jumps: body.jumps,
            targets: vec![None; body.jumps.dispatch_numbers.len()],
            dispatch_variable: None,
            break_target: None,
            continue_target: None,
            depth: 0,
            nesting: 0,
        };
        for variable in body.parameters.iter().map(|parameter| parameter.variable) {
            let ty = variable.ty.get().ty;
            let values: Values = incoming.by_ref().take(ty.ir_types().len()).collect();
            // A kernel's arguments are read-only.
            let is_own_copy = ty.is_aggregate() && source.kernel.get().is_none();
            if is_own_copy || !variable.may_be_modified.get() {
                this.parameters.insert(variable, values);
            } else {
                let address = this.get_variable_address(variable, variable.span)?;
                this.store_or_copy(address, ty, &values);
            }
        }
        this.create_dispatch_variable()?;
        this.lower_block(body.block)?;
        Ok(this.builder.finish())
    }

    pub fn get_location(&mut self, span: Span) -> Option<Location> {
        (self.source.linkage.get() != Linkage::Library).then(|| self.shared.intern_location(span))
    }

    /// Attributes the next values to `span`, if the program is built with the source lines of values.
    pub fn record_location(&mut self, span: Span) {
        if self.shared.has_value_locations {
            let location = self.get_location(span);
            self.builder.set_location(location);
        }
    }

    pub fn get_variable_pointer(&mut self, variable: &'a Variable<'a>, span: Span) -> Result<Value> {
        if let Some(values) = self.parameters.get(&std::ptr::from_ref(variable)) {
            return Ok(values[0]);
        }
        let (object, is_new) = self.shared.get_object(variable, span)?;
        if is_new {
            self.shared.module.objects[object].location = self.get_location(variable.span);
        }
        if is_new && matches!(variable.storage.get(), Storage::Local) {
            self.shared.functions[self.id].local_bytes += size_of(variable.ty.get().ty);
        }
        Ok(self.builder.op(ir::Type::I64, Op::Address(object)))
    }

    /// Returns the address of a new private object.
    pub fn create_temporary(&mut self, name: &str, ty: Type, span: Span) -> Result<Value> {
        let object = self.shared.add_object(name, ty, ir::Storage::Private(size_of(ty)), span)?;
        Ok(self.builder.op(ir::Type::I64, Op::Address(object)))
    }

    pub fn lower_call(&mut self, callee: &'a Function<'a>, arguments: &[Node<'a>], span: Span) -> Result<Values> {
        let function = self.shared.get_function_id(callee, span)?;
        self.shared.functions[self.id].calls.push((function, span));
        let result = callee.signature.result;
        let returned = result.is_aggregate().then(|| self.create_temporary("(result)", result, span)).transpose()?;
        let mut args = Values::from_iter(returned);
        let parameters = self.shared.functions[function].function.body.get().map_or(&[][..], |body| body.parameters);
        for (argument, parameter) in arguments.iter().zip(parameters) {
            let mut values = self.lower_expression(argument)?;
            if argument.ty.is_aggregate() {
                let copy = self.create_temporary(parameter.variable.name, argument.ty, span)?;
                let address = self.make_address(copy, argument.span);
                self.store_or_copy(address, argument.ty, &values);
                values[0] = copy;
            }
            args.extend(values);
        }
        let (results, location) = (self.builder.create_values(&get_result_types(result)), self.get_location(span));
        self.builder.push(Stmt::Call { results: results.clone(), function, args, location });
        Ok(returned.into_iter().chain(results).collect())
    }

    pub fn lower_return(&mut self, value: Option<Node<'a>>) -> Result<()> {
        let (result, exit) = (self.source.signature.result, self.builder.function().exit);
        let values = match value {
            Some(value) if result.is_aggregate() => {
                let (values, address) =
                    (self.lower_expression(value)?, self.make_address(self.builder.function().params[0], value.span));
                self.store_or_copy(address, result, &values);
                Values::new()
            }
            Some(value) => self.lower_expression(value)?,
            None => get_result_types(result).into_iter().map(|ty| self.builder.constant(ty, 0)).collect(),
        };
        self.builder.jump(exit, &values);
        Ok(())
    }
}

/// Returns the IR types that carry a result of type `ty` out of a function or a construct.
pub fn get_result_types(ty: Type) -> Vec<ir::Type> {
    if ty.is_aggregate() { Vec::new() } else { ty.ir_types() }
}
