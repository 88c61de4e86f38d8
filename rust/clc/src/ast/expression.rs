//! Expressions. Each evaluates to a list of scalars, and a struct or an array to its address.

use super::{Block, Function, InitializerEntry, Storage, Variable};
use crate::source::Span;
use crate::types::Type;
use clove_ir::{
    self as ir, AtomicOp, Binary, Cast, Compare, Libcall, Op, Probe, Query, Space, SubGroupOp, Unary, Value,
};

pub type Node<'a> = &'a Expr<'a>;

#[derive(Clone, Copy)]
pub struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub ty: Type<'a>,
    pub span: Span,
    pub is_lvalue: bool,
}

#[derive(Clone, Copy)]
pub enum ExprKind<'a> {
    Constant(&'a [u64]),
    Address(&'a Variable<'a>),
    /// The lvalue that a pointer points to. Variables, members and elements all have this form.
    Deref(Node<'a>),
    /// Selected scalars of a value. The fourth component of a three-component vector is zero.
    Swizzle(Node<'a>, &'a [u8]),
    /// The concatenated scalars of the operands.
    Concat(&'a [Node<'a>]),
    /// Applied component by component.
    Op(Operation, &'a [Node<'a>]),
    Conditional(Node<'a>, Node<'a>, Node<'a>),
    Sequence(Node<'a>, Node<'a>),
    /// Evaluated at its first use. Later uses have the same value.
    Opaque(Node<'a>),
    /// An assignment to a `Deref`, or to a `Swizzle` of one.
    Assign(Node<'a>, Node<'a>),
    Initialize(&'a Variable<'a>, &'a [InitializerEntry<'a>]),
    /// The declaration of a private variable that has no initializer.
    Declare(&'a Variable<'a>),
    /// The name of a function, which can only be called.
    Callee(&'a str),
    Call(&'a Function<'a>, &'a [Node<'a>]),
    /// The first operand is the pointer.
    Atomic(AtomicOp, &'a [Node<'a>]),
    /// Without a format, the first operand is its address.
    Print(Option<&'a [u8]>, &'a [Node<'a>]),
    SubGroup(SubGroupOp, &'a [Node<'a>]),
    /// Whether a pointer points into an address space.
    IsInSpace(Node<'a>, Space),
    /// It and its operands are evaluated only in a program that is built to be checked.
    Probe(Probe, &'a [Node<'a>]),
    Barrier,
    Fence,
    /// A statement expression. Its value is that of its last statement, if that is an expression.
    Block(Block<'a>),
}

/// An [`Op`] without its operands.
#[derive(Clone, Copy, PartialEq)]
pub enum Operation {
    Query(Query, u8),
    Unary(Unary),
    Binary(Binary),
    Compare(Compare),
    /// A comparison with its operands swapped.
    SwappedCompare(Compare),
    Cast(Cast),
    Select,
    Fma,
    /// A multiply-add whose first operand is the addend, so that a long sum nests on the left.
    AddProduct,
    Libcall(Libcall),
}

impl Operation {
    pub fn with_operands(self, operand: impl Fn(usize) -> Value) -> Op {
        match self {
            Self::Query(query, dimension) => Op::Query(query, dimension),
            Self::Unary(op) => Op::Unary(op, operand(0)),
            Self::Binary(op) => Op::Binary(op, operand(0), operand(1)),
            Self::Compare(op) => Op::Compare(op, operand(0), operand(1)),
            Self::SwappedCompare(op) => Op::Compare(op, operand(1), operand(0)),
            Self::Cast(op) => Op::Cast(op, operand(0)),
            Self::Select => Op::Select(operand(0), operand(1), operand(2)),
            Self::Fma => Op::Fma(operand(0), operand(1), operand(2)),
            Self::AddProduct => Op::MulAdd(operand(1), operand(2), operand(0)),
            Self::Libcall(function) => Op::Libcall(function, operand(0), operand(1)),
        }
    }

    /// Returns one component of the result, if the operands are constants.
    pub fn fold(self, ty: ir::Type, operands: &[Node], component: usize) -> Option<u64> {
        self.with_operands(|index| Value::from_u32(index as u32)).eval(ty, |value| {
            let operand = operands[value.as_u32() as usize];
            Some((operand.ty.scalar().ir_type(), operand.as_constant()?[component]))
        })
    }
}

impl<'a> Expr<'a> {
    pub fn as_constant(&self) -> Option<&'a [u64]> {
        if let ExprKind::Constant(bits) = self.kind { Some(bits) } else { None }
    }

    /// Returns the value of an integer constant.
    pub fn as_integer(&self) -> Option<i128> {
        let (bits, scalar) = (self.as_constant().filter(|_| self.ty.is_integer())?[0], self.ty.scalar());
        Some(if scalar.is_signed() { scalar.ir_type().sign_extend(bits).into() } else { bits.into() })
    }

    /// Splits a pointer into a base and a constant byte offset.
    pub fn split_offset(&'a self) -> (Node<'a>, u64) {
        match self.kind {
            ExprKind::Op(Operation::Binary(Binary::Offset), &[base, &Expr { kind: ExprKind::Constant(bytes), .. }]) => {
                (base, bytes[0])
            }
            _ => (self, 0),
        }
    }

    /// Returns the variable that a pointer is derived from by offsets alone.
    pub fn get_base_variable(mut self: &Self) -> Option<&'a Variable<'a>> {
        while let ExprKind::Op(Operation::Binary(Binary::Offset), [base, _]) = self.kind {
            self = base;
        }
        if let ExprKind::Address(variable) = self.kind { Some(variable) } else { None }
    }

    /// Returns the constant variable and the offset into it, for an address constant.
    pub fn as_static_address(&'a self) -> Option<(&'a Variable<'a>, u64)> {
        let (&Expr { kind: ExprKind::Address(variable), .. }, offset) = self.split_offset() else { return None };
        (!matches!(variable.storage.get(), Storage::Private | Storage::Local)).then_some((variable, offset))
    }

    /// Returns the initializer, if the expression is a whole compound literal.
    pub fn as_compound_literal(&self) -> Option<&'a [InitializerEntry<'a>]> {
        match self.kind {
            ExprKind::Deref(Expr { kind: ExprKind::Sequence(first, address), .. }) => {
                match (first.kind, address.kind) {
                    (ExprKind::Initialize(variable, entries), ExprKind::Address(_))
                        if variable.ty.get().ty == self.ty =>
                    {
                        Some(entries)
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }

    pub fn is_static(&'a self) -> bool {
        self.as_constant().is_some() || self.as_static_address().is_some()
    }
}
