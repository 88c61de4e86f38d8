//! Arithmetic on `half`. A float has over twice its digits, so rounding a float result again is rounding correctly.

use super::Sema;
use crate::ast::{ExprKind, Node, Operation};
use crate::source::Span;
use crate::types::{Scalar, Type};
use clove_ir::{Binary, Cast, Unary};

impl<'a> Sema<'a> {
    pub(super) fn build_half_operation(
        self,
        operation: Operation,
        ty: Type<'a>,
        operands: &[Node<'a>],
        span: Span,
    ) -> Node<'a> {
        let extend = |&operand: &Node<'a>| match operand.kind {
            // With `-cl-mad-enable`, a product is not rounded.
            ExprKind::Op(Operation::Cast(Cast::FloatToHalf), &[product])
                if self.options.enables_mad
                    && matches!(product.kind, ExprKind::Op(Operation::Binary(Binary::FMul), _)) =>
            {
                product
            }
            _ => self.convert_scalars(operand, Scalar::Float),
        };
        let operands: Vec<_> = operands.iter().map(extend).collect();
        if ty.scalar() == Scalar::Half {
            self.convert_scalars(
                self.build_operation(operation, ty.with_scalar(Scalar::Float), &operands, span),
                Scalar::Half,
            )
        } else {
            self.build_operation(operation, ty, &operands, span)
        }
    }

    /// Converts from `half` to another type, or the reverse.
    pub(super) fn convert_half(self, node: Node<'a>, to: Scalar) -> Node<'a> {
        match node.ty.scalar() {
            Scalar::Half => self.convert_scalars(self.build_cast(Cast::HalfToFloat, node, Scalar::Float), to),
            Scalar::Double => self.build_cast(Cast::FloatToHalf, self.round_to_odd(node), to),
            // An integer that a float cannot hold overflows a half either way.
            _ => self.build_cast(Cast::FloatToHalf, self.convert_scalars(node, Scalar::Float), to),
        }
    }

    /// Truncates doubles to floats, and sets the last bit of the inexact ones, so that none becomes a tie between
    /// halves.
    fn round_to_odd(self, node: Node<'a>) -> Node<'a> {
        let x = self.build_opaque(node);
        let nearest = self.build_opaque(self.convert_scalars(x, Scalar::Float));
        let magnitudes = [self.convert_scalars(nearest, Scalar::Double), x].map(|it| self.build_unary(Unary::FAbs, it));
        let [is_larger, is_inexact] = [">", "!="].map(|operator| {
            self.convert_scalars(self.build_compare(operator, magnitudes[0], magnitudes[1]), Scalar::Int)
        });
        let truncated =
            self.build_binary(Binary::Sub, self.build_cast(Cast::Reinterpret, nearest, Scalar::Int), is_larger);
        self.build_cast(Cast::Reinterpret, self.build_binary(Binary::Or, truncated, is_inexact), Scalar::Float)
    }
}
