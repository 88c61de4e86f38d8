//! Builds AST nodes from operands that have been checked, and folds constants.

use super::Sema;
use crate::ast::{Expr, ExprKind, Node, Operation, Storage, Variable};
use crate::source::Span;
use crate::types::{Qualified, Scalar, Type};
use clove_ir::{Binary, Cast, Unary};
use smallvec::SmallVec;
use std::cell::Cell;

impl<'a> Sema<'a> {
    pub fn build_node(self, kind: ExprKind<'a>, ty: Type<'a>, span: Span) -> Node<'a> {
        self.arena.alloc(Expr { kind, ty, span, is_lvalue: false })
    }

    pub fn alloc_nodes(self, nodes: &[Node<'a>]) -> &'a [Node<'a>] {
        self.arena.alloc_slice_copy(nodes)
    }

    /// Builds a constant with `bits` in every component.
    pub fn build_constant(self, ty: Type<'a>, bits: u64, span: Span) -> Node<'a> {
        let components = self.arena.alloc_slice_fill_copy(ty.width().into(), ty.scalar().ir_type().truncate(bits));
        self.build_node(ExprKind::Constant(components), ty, span)
    }

    pub fn build_void(self, span: Span) -> Node<'a> {
        self.build_node(ExprKind::Concat(&[]), Type::Void, span)
    }

    /// Returns a node with the same scalars and the type `ty`.
    pub fn with_type(self, node: Node<'a>, ty: Type<'a>) -> Node<'a> {
        if node.ty == ty { node } else { self.build_node(node.kind, ty, node.span) }
    }

    pub fn build_operation(self, operation: Operation, ty: Type<'a>, operands: &[Node<'a>], span: Span) -> Node<'a> {
        let is_half = |operand: &Node| operand.ty.scalar() == Scalar::Half;
        if !matches!(operation, Operation::Cast(_) | Operation::Select) && operands.iter().any(is_half) {
            return self.build_half_operation(operation, ty, operands, span);
        }
        let components = (0..ty.width()).map(|index| operation.fold(ty.scalar().ir_type(), operands, index.into()));
        let kind = match components.collect::<Option<SmallVec<u64, 4>>>() {
            Some(bits) => ExprKind::Constant(self.arena.alloc_slice_copy(&bits)),
            None => ExprKind::Op(operation, self.alloc_nodes(operands)),
        };
        self.build_node(kind, ty, span)
    }

    pub fn build_unary(self, op: Unary, a: Node<'a>) -> Node<'a> {
        self.build_operation(Operation::Unary(op), a.ty, &[a], a.span)
    }

    pub fn build_binary(self, op: Binary, a: Node<'a>, b: Node<'a>) -> Node<'a> {
        self.build_operation(Operation::Binary(op), a.ty, &[a, b], a.span)
    }

    pub fn build_binary_constant(self, op: Binary, a: Node<'a>, bits: u64) -> Node<'a> {
        self.build_binary(op, a, self.build_constant(a.ty, bits, a.span))
    }

    /// Builds a comparison with a `bool` result for each component.
    pub fn build_compare(self, operator: &str, a: Node<'a>, b: Node<'a>) -> Node<'a> {
        let (compare, is_swapped) = a.ty.scalar().get_compare_op(operator).expect("the operator compares");
        let operation = if is_swapped { Operation::SwappedCompare(compare) } else { Operation::Compare(compare) };
        self.build_operation(operation, a.ty.with_scalar(Scalar::Bool), &[a, b], a.span)
    }

    pub fn build_cast(self, cast: Cast, a: Node<'a>, to: Scalar) -> Node<'a> {
        self.build_operation(Operation::Cast(cast), a.ty.with_scalar(to), &[a], a.span)
    }

    /// Converts each component to the type `to` by the rules of C.
    pub fn convert_scalars(self, node: Node<'a>, to: Scalar) -> Node<'a> {
        let from = node.ty.scalar();
        let cast = match (from.is_float(), to.is_float()) {
            _ if from != to && [from, to].contains(&Scalar::Half) => return self.convert_half(node, to),
            _ if from.ir_type() == to.ir_type() => return self.with_type(node, node.ty.with_scalar(to)),
            _ if to == Scalar::Bool => {
                return match node.kind {
                    ExprKind::Op(Operation::Cast(Cast::ZeroExtend | Cast::SignExtend), &[inner])
                        if inner.ty.scalar() == Scalar::Bool =>
                    {
                        inner
                    }
                    _ => self.build_compare("!=", node, self.build_constant(node.ty, 0, node.span)),
                };
            }
            (false, true) if from == Scalar::Bool => {
                return self.convert_scalars(self.convert_scalars(node, Scalar::Int), to);
            }
            (true, true) => Cast::FloatResize,
            (true, false) => to.select_by_kind(Cast::FloatToSigned, Cast::FloatToUnsigned, Cast::FloatResize),
            (false, true) => from.select_by_kind(Cast::SignedToFloat, Cast::UnsignedToFloat, Cast::FloatResize),
            (false, false) if to.ir_type().bits() < from.ir_type().bits() => Cast::Truncate,
            (false, false) => from.select_by_kind(Cast::SignExtend, Cast::ZeroExtend, Cast::FloatResize),
        };
        self.build_cast(cast, node, to)
    }

    pub fn build_swizzle(self, node: Node<'a>, components: &[u8]) -> Node<'a> {
        let kind = match node.kind {
            ExprKind::Constant(bits) => {
                let selected = components.iter().map(|&index| bits.get(usize::from(index)).copied().unwrap_or(0));
                ExprKind::Constant(self.arena.alloc_slice_fill_iter(selected))
            }
            ExprKind::Swizzle(base, inner) => {
                let selected =
                    components.iter().map(|&index| inner.get(usize::from(index)).copied().unwrap_or(u8::MAX));
                ExprKind::Swizzle(base, self.arena.alloc_slice_fill_iter(selected))
            }
            _ => ExprKind::Swizzle(node, self.arena.alloc_slice_copy(components)),
        };
        self.build_node(kind, Type::Number(node.ty.scalar(), components.len() as u8), node.span)
    }

    /// Broadcasts a scalar to `width` components. Returns a vector unchanged.
    pub fn build_splat(self, node: Node<'a>, width: u8) -> Node<'a> {
        if node.ty.width() == width { node } else { self.build_swizzle(node, &[0; 16][..width.into()]) }
    }

    pub fn build_concat(self, parts: &[Node<'a>], ty: Type<'a>, span: Span) -> Node<'a> {
        let kind = match parts.iter().map(|part| part.as_constant()).collect::<Option<Vec<_>>>() {
            Some(constants) => ExprKind::Constant(self.arena.alloc_slice_copy(&constants.concat())),
            None => ExprKind::Concat(self.alloc_nodes(parts)),
        };
        self.build_node(kind, ty, span)
    }

    /// Returns a node that may be used several times and is evaluated only at its first use.
    pub fn build_opaque(self, node: Node<'a>) -> Node<'a> {
        match node.kind {
            ExprKind::Constant(_) | ExprKind::Address(_) | ExprKind::Opaque(_) => node,
            _ => self.build_node(ExprKind::Opaque(node), node.ty, node.span),
        }
    }

    pub fn build_sequence(self, first: Node<'a>, second: Node<'a>) -> Node<'a> {
        if first.as_constant().is_some() {
            second
        } else {
            self.build_node(ExprKind::Sequence(first, second), second.ty, second.span)
        }
    }

    pub fn build_conditional(self, condition: Node<'a>, then: Node<'a>, otherwise: Node<'a>) -> Node<'a> {
        match condition.as_constant() {
            Some([0]) => otherwise,
            Some(_) => then,
            None => self.build_node(ExprKind::Conditional(condition, then, otherwise), then.ty, condition.span),
        }
    }

    pub fn make_pointer_type(self, pointee: Qualified<'a>) -> Type<'a> {
        Type::Pointer(self.arena.alloc(pointee))
    }

    /// Adds a constant number of bytes to `pointer`, and changes its pointee type.
    pub fn build_byte_offset(self, pointer: Node<'a>, bytes: u64, pointee: Qualified<'a>) -> Node<'a> {
        let (base, base_offset) = pointer.split_offset();
        let result = match (base_offset as i64).saturating_add(bytes as i64) {
            0 => base,
            bytes => {
                self.build_binary(Binary::Offset, base, self.build_constant(Type::LONG, bytes as u64, pointer.span))
            }
        };
        self.build_node(result.kind, self.make_pointer_type(pointee), pointer.span)
    }

    /// Adds `count` times `step` bytes to `pointer`. Both may be negative.
    pub fn build_pointer_add(self, pointer: Node<'a>, count: Node<'a>, step: i64, pointee: Qualified<'a>) -> Node<'a> {
        if let Some(count) = count.as_integer() {
            return self.build_byte_offset(pointer, (count as i64).saturating_mul(step) as u64, pointee);
        }
        let count = self.convert_scalars(count, Scalar::Long);
        let bytes = if step == 1 { count } else { self.build_binary_constant(Binary::Mul, count, step as u64) };
        self.build_operation(
            Operation::Binary(Binary::Offset),
            self.make_pointer_type(pointee),
            &[pointer, bytes],
            pointer.span,
        )
    }

    /// Builds the lvalue that `pointer` points to.
    pub fn build_deref(self, pointer: Node<'a>, span: Span) -> Node<'a> {
        let ty = pointer.ty.pointee().expect("it is a pointer").ty;
        self.arena.alloc(Expr { kind: ExprKind::Deref(pointer), ty, span, is_lvalue: true })
    }

    pub fn create_variable(
        self,
        name: &'a str,
        ty: Qualified<'a>,
        storage: Storage<'a>,
        span: Span,
    ) -> &'a Variable<'a> {
        let (ty, storage) = (Cell::new(ty), Cell::new(storage));
        self.arena.alloc(Variable {
            name,
            span,
            ty,
            storage,
            constant: Cell::new(None),
            may_be_modified: Cell::new(false),
        })
    }

    pub fn build_address(self, variable: &'a Variable<'a>, span: Span) -> Node<'a> {
        self.build_node(ExprKind::Address(variable), self.make_pointer_type(variable.ty.get()), span)
    }
}
