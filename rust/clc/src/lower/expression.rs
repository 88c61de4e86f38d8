//! Lowers expressions to lists of IR values.

use super::function::{FunctionLowering, get_result_types};
use super::memory::Address;
use crate::ast::{self, Block, ExprKind, Node, Operation};
use crate::limits;
use crate::source::{Result, fail};
use crate::types::Type;
use clove_ir::{self as ir, Format, HostFunction, Stmt, Value, Values};
use smallvec::SmallVec;

impl<'a> FunctionLowering<'a, '_, '_> {
    /// Lowers an expression. A long chain of operators nests on the left, so that side is walked in a loop.
    pub fn lower_expression(&mut self, mut node: Node<'a>) -> Result<Values> {
        let mut pending: SmallVec<Node, 8> = SmallVec::new();
        while let ExprKind::Op(_, &[first, ..]) | ExprKind::Sequence(first, _) | ExprKind::Conditional(first, ..) =
            node.kind
        {
            pending.push(std::mem::replace(&mut node, first));
        }
        // One level of nesting in the source is at most four in the AST.
        limits::check_nesting_depth(self.nesting.div_ceil(4), node.span)?;
        self.nesting += 1;
        let first = self.lower_node(node, Values::new())?;
        let values = pending.into_iter().try_rfold(first, |first, node| self.lower_node(node, first));
        self.nesting -= 1;
        values
    }

    pub fn lower_scalar(&mut self, node: Node<'a>) -> Result<Value> {
        Ok(self.lower_expression(node)?[0])
    }

    fn lower_expressions(&mut self, nodes: &[Node<'a>]) -> Result<Values> {
        let mut values = Values::new();
        for node in nodes {
            values.extend(self.lower_expression(node)?);
        }
        Ok(values)
    }

    /// Lowers one node. `first` is the value of its first operand, if [`Self::lower_expression`] has lowered that.
    fn lower_node(&mut self, node: Node<'a>, first: Values) -> Result<Values> {
        let ty = node.ty.scalar().ir_type();
        self.record_location(node.span);
        Ok(match node.kind {
            ExprKind::Constant(bits) => bits.iter().map(|&bits| self.builder.constant(ty, bits)).collect(),
            ExprKind::Address(variable) => SmallVec::from([self.get_variable_pointer(variable, node.span)?]),
            ExprKind::Deref(pointer) if node.ty.is_aggregate() => self.lower_expression(pointer)?,
            ExprKind::Deref(_) if let Some(values) = self.get_parameter_values(node) => values,
            ExprKind::Deref(pointer) => {
                let address = self.lower_address(pointer, node)?;
                self.emit_load(address, node.ty.scalar(), node.ty.width())
            }
            ExprKind::Swizzle(base, components) => self.lower_swizzle(base, components)?,
            ExprKind::Concat(parts) => self.lower_expressions(parts)?,
            ExprKind::Op(operation, operands) => self.lower_operation(node, operation, first, operands)?,
            ExprKind::Conditional(_, then, otherwise) => self.lower_conditional(first[0], then, otherwise)?,
            ExprKind::Sequence(_, second) => self.lower_expression(second)?,
            ExprKind::Opaque(inner) if let Some(values) = self.opaque_values.get(&std::ptr::from_ref(inner)) => {
                values.clone()
            }
            ExprKind::Opaque(inner) => {
                let values = self.lower_expression(inner)?;
                self.opaque_values.insert(inner, values.clone());
                values
            }
            ExprKind::Assign(target, value) => self.lower_assignment(target, value)?,
            ExprKind::Initialize(variable, entries) => {
                self.lower_initializer(variable, entries, node.span).map(|()| Values::new())?
            }
            ExprKind::Call(callee, arguments) => self.lower_call(callee, arguments, node.span)?,
            ExprKind::Atomic(op, operands) => {
                let (address, values) =
                    (self.lower_address(operands[0], node)?, self.lower_expressions(&operands[1..])?);
                let (at, results) = (self.make_access(address), self.builder.create_values(&[ty]));
                self.builder.push(Stmt::Atomic { result: results[0], op, at, values });
                results
            }
            ExprKind::Print(text, operands) => {
                let format = text.map_or_else(Format::default, |text| Format::parse(text).0);
                let (format, args) = (self.shared.module.formats.push(format), self.lower_expressions(operands)?);
                self.emit_host_call(HostFunction::Print(format), args, node)
            }
            ExprKind::Probe(..) | ExprKind::Declare(_) if !self.shared.module.is_checkable => Values::new(),
            ExprKind::Probe(probe, operands) => {
                let args = self.lower_expressions(operands)?;
                self.emit_host_call(HostFunction::Probe(probe), args, node)
            }
            ExprKind::Declare(variable) => self.mark_uninitialized(variable).map(|()| Values::new())?,
            ExprKind::SubGroup(op, operands) => {
                let (args, results) =
                    (self.lower_expressions(operands)?, self.builder.create_values(&node.ty.ir_types()));
                self.builder.push(Stmt::SubGroup { results: results.clone(), op, args });
                results
            }
            ExprKind::IsInSpace(pointer, space) => SmallVec::from([self.lower_space_test(pointer, space)?]),
            ExprKind::Barrier => self.emit_void_statement(Stmt::Barrier),
            ExprKind::Fence => self.emit_void_statement(Stmt::Fence),
            ExprKind::Block(block) => match block.stmts {
                [stmts @ .., ast::Stmt::Expr(last)] if last.ty != Type::Void => {
                    self.lower_statement_expression(block, stmts, last)?
                }
                _ => self.lower_block(block).map(|()| Values::new())?,
            },
            ExprKind::Callee(_) => Values::new(),
        })
    }

    fn emit_host_call(&mut self, function: HostFunction, args: Values, node: Node<'a>) -> Values {
        let location = self.get_location(node.span);
        self.emit_void_statement(Stmt::HostCall { results: Values::new(), function, args, location })
    }

    fn emit_void_statement(&mut self, stmt: Stmt) -> Values {
        self.builder.push(stmt);
        Values::new()
    }

    fn lower_statement_expression(
        &mut self,
        block: Block<'a>,
        stmts: &'a [ast::Stmt<'a>],
        last: Node<'a>,
    ) -> Result<Values> {
        if self.jumps.blocks[block.index].regions.iter().any(|region| region.end > stmts.len()) {
            fail!(last.span, "the value of a statement expression cannot contain a jump to its labels");
        }
        self.lower_block(Block { stmts, ..block })?;
        self.lower_expression(last)
    }

    /// Returns the values of an lvalue that is a parameter without memory.
    fn get_parameter_values(&self, node: Node<'a>) -> Option<Values> {
        let ExprKind::Deref(&ast::Expr { kind: ExprKind::Address(variable), .. }) = node.kind else { return None };
        self.parameters.get(&std::ptr::from_ref(variable)).filter(|_| !variable.ty.get().ty.is_aggregate()).cloned()
    }

    fn lower_address(&mut self, pointer: Node<'a>, access: Node<'a>) -> Result<Address> {
        let (base, offset) = pointer.split_offset();
        let volatile = pointer.ty.pointee().is_some_and(|pointee| pointee.qualifiers.is_volatile);
        let pointer = self.lower_scalar(base)?;
        Ok(Address { offset, volatile, ..self.make_address(pointer, access.span) })
    }

    /// Lowers a swizzle. From memory, it loads only the range that contains `components`.
    fn lower_swizzle(&mut self, base: Node<'a>, components: &[u8]) -> Result<Values> {
        let scalar = base.ty.scalar();
        let present = || components.iter().copied().filter(|&index| index < base.ty.width());
        let (skipped, values) = match (base.kind, present().min().zip(present().max())) {
            (ExprKind::Deref(pointer), Some((low, high))) if self.get_parameter_values(base).is_none() => {
                let address = self.lower_address(pointer, base)?.add_offset(u64::from(low) * scalar.size());
                (low, self.emit_load(address, scalar, high - low + 1))
            }
            _ => (0, self.lower_expression(base)?),
        };
        let select = |&index: &u8| values.get(usize::from(index - skipped)).copied();
        Ok(components
            .iter()
            .map(select)
            .map(|value| value.unwrap_or_else(|| self.builder.constant(scalar.ir_type(), 0)))
            .collect())
    }

    fn lower_operation(
        &mut self,
        node: Node<'a>,
        operation: Operation,
        first: Values,
        operands: &[Node<'a>],
    ) -> Result<Values> {
        let mut values = first;
        values.extend(self.lower_expressions(operands.get(1..).unwrap_or_default())?);
        self.record_location(node.span);
        let (ty, width) = (node.ty.scalar().ir_type(), usize::from(node.ty.width()));
        Ok((0..width)
            .map(|component| self.builder.op(ty, operation.with_operands(|index| values[index * width + component])))
            .collect())
    }

    fn lower_conditional(&mut self, condition: Value, then: Node<'a>, otherwise: Node<'a>) -> Result<Values> {
        let ty = then.ty;
        let copy = ty.is_aggregate().then(|| self.create_temporary("(choice)", ty, then.span)).transpose()?;
        let exit = self.builder.create_label(&get_result_types(ty));
        let arm = |this: &mut Self, node: Node<'a>| {
            let mut values = this.lower_expression(node)?;
            if let Some(copy) = copy {
                let address = this.make_address(copy, node.span);
                this.store_or_copy(address, ty, &std::mem::take(&mut values));
            }
            this.builder.jump(exit, &values);
            Ok(())
        };
        self.builder.begin_if(condition, exit);
        arm(self, then)?;
        self.builder.begin_else();
        arm(self, otherwise)?;
        Ok(copy.into_iter().chain(self.builder.end()).collect())
    }

    /// Lowers an assignment, with one store for each range of adjacent components.
    fn lower_assignment(&mut self, target: Node<'a>, value: Node<'a>) -> Result<Values> {
        let values = self.lower_expression(value)?;
        let (base_lvalue, components) = match target.kind {
            ExprKind::Swizzle(base_lvalue, components) => (base_lvalue, Some(components)),
            _ => (target, None),
        };
        let ExprKind::Deref(pointer) = base_lvalue.kind else {
            unreachable!("only an lvalue in memory is assigned to")
        };
        let address = self.lower_address(pointer, base_lvalue)?;
        let Some(components) = components else {
            self.store_or_copy(address, target.ty, &values);
            return Ok(if target.ty.is_aggregate() { SmallVec::from([self.emit_pointer(address)]) } else { values });
        };
        let mut pairs: Vec<(u8, ir::Value)> = components.iter().copied().zip(values.iter().copied()).collect();
        pairs.retain(|pair| pair.0 < base_lvalue.ty.width());
        pairs.sort_unstable();
        for adjacent in pairs.chunk_by(|a, b| a.0 + 1 == b.0) {
            let start = address.add_offset(u64::from(adjacent[0].0) * base_lvalue.ty.scalar().size());
            self.emit_store(start, &adjacent.iter().map(|pair| pair.1).collect::<Values>());
        }
        Ok(values)
    }
}
