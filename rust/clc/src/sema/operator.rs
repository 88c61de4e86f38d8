//! The unary, binary and conditional operators.

use super::Sema;
use super::convert::is_null_constant;
use crate::ast::{ExprKind, Node, Operation};
use crate::lex::Token;
use crate::source::{Result, Span, fail};
use crate::types::{Qualified, Scalar, Type};
use clove_ir::{Binary, Cast, Space, Unary};

impl<'a> Sema<'a> {
    /// Checks `+`, `-`, `~` or `!`.
    pub fn check_unary(self, operator: Token, operand: Node<'a>) -> Result<Node<'a>> {
        let operand = self.promote_integer(self.to_rvalue(operand)?);
        let zero = || self.build_constant(operand.ty, 0, operator.span);
        Ok(match (operator.text, operand.ty) {
            ("!", Type::Number(_, 1) | Type::Pointer(_)) => {
                self.convert_scalars(self.build_binary_constant(Binary::Xor, self.to_bool(operand)?, 1), Scalar::Int)
            }
            ("!", Type::Number(..)) => self.build_relational("==", operand, zero()),
            ("+", Type::Number(..)) => operand,
            ("-", Type::Number(scalar, _)) if scalar.is_float() => self.build_unary(Unary::FNeg, operand),
            ("-", Type::Number(..)) => self.build_binary(Binary::Sub, zero(), operand),
            ("~", Type::Number(scalar, _)) if !scalar.is_float() => {
                self.build_binary_constant(Binary::Xor, operand, u64::MAX)
            }
            (text, ty) => fail!(operator.span, "'{text}' cannot be applied to '{ty}'"),
        })
    }

    /// Checks `++` or `--`.
    pub fn check_increment(self, operator: Token, operand: Node<'a>, is_postfix: bool) -> Result<Node<'a>> {
        let target = self.check_modifiable_lvalue(operand, operator.span)?;
        if target.ty.is_vector() && target.ty.scalar().is_float() {
            fail!(operator.span, "'{}' cannot be applied to '{}'", operator.text, target.ty);
        }
        let old = self.build_opaque(self.to_rvalue(target)?);
        let one = self.build_constant(Type::INT, 1, operator.span);
        let assignment = self
            .build_assignment(target, self.check_binary(Token { text: &operator.text[1..], ..operator }, old, one)?)?;
        Ok(if is_postfix { self.build_sequence(assignment, old) } else { assignment })
    }

    /// Checks `+=` and the like. The right side is evaluated first, because it may modify the left.
    pub fn check_compound_assignment(self, operator: Token, left: Node<'a>, right: Node<'a>) -> Result<Node<'a>> {
        let (target, right) = (self.check_modifiable_lvalue(left, operator.span)?, self.to_rvalue(right)?);
        let (first, right) = match match_product(right) {
            Some((a, b)) => {
                let (a, b) = (self.build_opaque(a), self.build_opaque(b));
                (self.build_sequence(a, b), self.build_binary(Binary::FMul, a, b))
            }
            None => (self.build_opaque(right), self.build_opaque(right)),
        };
        let operator = Token { text: &operator.text[..operator.text.len() - 1], ..operator };
        Ok(self.build_sequence(first, self.build_assignment(target, self.check_binary(operator, target, right)?)?))
    }

    pub fn check_binary(self, operator: Token, left: Node<'a>, right: Node<'a>) -> Result<Node<'a>> {
        let Token { text, span, .. } = operator;
        let (left, right) = (self.to_rvalue(left)?, self.to_rvalue(right)?);
        let result = match (left.ty, right.ty) {
            _ if matches!(text, "&&" | "||") && !left.ty.is_vector() && !right.ty.is_vector() => {
                let (left, right) = (self.to_bool(left)?, self.to_bool(right)?);
                let short_circuit_value = self.build_constant(Type::BOOL, (text == "||").into(), span);
                let (then, otherwise) =
                    if text == "||" { (short_circuit_value, right) } else { (right, short_circuit_value) };
                Some(self.convert_scalars(self.build_conditional(left, then, otherwise), Scalar::Int))
            }
            (Type::Number(..), Type::Number(..)) if matches!(text, "<<" | ">>") => self.check_shift(text, left, right),
            (Type::Number(..), Type::Number(..)) => self
                .convert_to_common_type(left, right)
                .and_then(|(left, right)| self.check_arithmetic(operator, left, right)),
            _ => self.check_pointer_arithmetic(operator, left, right)?,
        };
        match result {
            Some(result) => Ok(result),
            None => fail!(span, "'{text}' cannot be applied to '{}' and '{}'", left.ty, right.ty),
        }
    }

    pub fn promote_integer(self, node: Node<'a>) -> Node<'a> {
        if node.ty.is_integer() { self.convert_scalars(node, node.ty.scalar().promoted()) } else { node }
    }

    /// Applies the usual arithmetic conversions.
    fn convert_to_common_type(self, a: Node<'a>, b: Node<'a>) -> Option<(Node<'a>, Node<'a>)> {
        let widen = |scalar: Node<'a>, vector: Type<'a>| {
            let (from, to) = (scalar.ty.scalar(), vector.scalar());
            if from.is_float() == to.is_float() && from.size() > to.size() && scalar.as_constant().is_none() {
                self.warn(scalar.span, format!("this '{}' is narrowed to the element type of '{vector}'", scalar.ty));
            }
            (to.is_float() || !from.is_float())
                .then(|| self.build_splat(self.convert_scalars(scalar, to), vector.width()))
        };
        match (a.ty.is_vector(), b.ty.is_vector()) {
            (true, true) => (a.ty == b.ty).then_some((a, b)),
            (true, false) => Some((a, widen(b, a.ty)?)),
            (false, true) => Some((widen(a, b.ty)?, b)),
            (false, false) => {
                let common = a.ty.scalar().max(b.ty.scalar()).promoted();
                Some((self.convert_scalars(a, common), self.convert_scalars(b, common)))
            }
        }
    }

    fn check_shift(self, operator: &str, left: Node<'a>, count: Node<'a>) -> Option<Node<'a>> {
        let left = self.promote_integer(left);
        let (scalar, width) = (left.ty.scalar(), left.ty.width());
        let op = scalar.get_binary_op(operator)?;
        let is_valid = !count.ty.scalar().is_float() && [1, width].contains(&count.ty.width());
        is_valid.then(|| self.build_binary(op, left, self.build_splat(self.convert_scalars(count, scalar), width)))
    }

    /// Checks a binary operator whose operands have the same type.
    fn check_arithmetic(self, operator: Token, a: Node<'a>, b: Node<'a>) -> Option<Node<'a>> {
        let scalar = a.ty.scalar();
        if scalar.get_compare_op(operator.text).is_some() {
            return Some(self.build_relational(operator.text, a, b));
        }
        if let text @ ("&&" | "||") = operator.text {
            let both = self.build_binary(
                Scalar::Bool.get_binary_op(&text[1..])?,
                self.convert_scalars(a, Scalar::Bool),
                self.convert_scalars(b, Scalar::Bool),
            );
            return Some(self.build_cast(Cast::SignExtend, both, scalar.to_signed()));
        }
        let op = scalar.get_binary_op(operator.text)?;
        if matches!(operator.text, "/" | "%") && b.as_integer() == Some(0) {
            self.warn(operator.span, "division by zero".into());
        }
        if op == Binary::FDiv
            && self.options.relaxes_math
            && scalar == Scalar::Float
            && let Some(bits) = b.as_constant()
            && bits.iter().all(|&bits| f32::from_bits(bits as u32).recip().is_normal())
        {
            let reciprocal = self.build_binary(op, self.build_constant(b.ty, 1f32.to_bits().into(), b.span), b);
            return Some(self.build_binary(Binary::FMul, a, reciprocal));
        }
        let may_contract = !operator.pragmas.forbids_contraction && !self.is_library;
        let negate = |node| if op == Binary::FSub { self.build_unary(Unary::FNeg, node) } else { node };
        let operands = match (match_product(a), match_product(b)) {
            _ if !may_contract || !matches!(op, Binary::FAdd | Binary::FSub) => None,
            (Some((x, y)), _) => Some([negate(b), x, y]),
            (None, Some((x, y))) => Some([a, negate(x), y]),
            (None, None) => None,
        };
        Some(match operands {
            Some(operands) => self.build_operation(Operation::AddProduct, a.ty, &operands, operator.span),
            None => self.build_operation(Operation::Binary(op), a.ty, &[a, b], operator.span),
        })
    }

    /// Builds a comparison whose true result is 1 for scalars and -1 for vector components.
    fn build_relational(self, operator: &str, a: Node<'a>, b: Node<'a>) -> Node<'a> {
        let result = self.build_compare(operator, a, b);
        if a.ty.is_vector() {
            self.build_cast(Cast::SignExtend, result, a.ty.scalar().to_signed())
        } else {
            self.convert_scalars(result, Scalar::Int)
        }
    }

    fn check_pointer_arithmetic(self, operator: Token, a: Node<'a>, b: Node<'a>) -> Result<Option<Node<'a>>> {
        let step = |pointee: Qualified| match pointee.ty {
            Type::Void => Ok(1),
            ty => self.require_size(ty, operator.span).map(|size| size as i64),
        };
        Ok(Some(match (operator.text, a.ty.pointee(), b.ty.pointee()) {
            ("+", Some(pointee), None) if b.ty.is_integer() => self.build_pointer_add(a, b, step(pointee)?, pointee),
            ("-", Some(pointee), None) if b.ty.is_integer() => self.build_pointer_add(a, b, -step(pointee)?, pointee),
            ("+", None, Some(pointee)) if a.ty.is_integer() => self.build_pointer_add(b, a, step(pointee)?, pointee),
            ("-", Some(pointee), Some(other))
                if pointee.ty.is_compatible(other.ty) && self.are_spaces_compatible(pointee, other) =>
            {
                let bytes =
                    self.build_binary(Binary::Sub, self.with_type(a, Type::LONG), self.with_type(b, Type::LONG));
                self.build_binary_constant(Binary::SDiv, bytes, step(pointee)? as u64)
            }
            (text, ..) if Scalar::Long.get_compare_op(text).is_some() => {
                match self.find_composite_pointer_type(a, b, operator.span) {
                    Some(_) => self.build_relational(
                        text,
                        self.convert_scalars(a, Scalar::Long),
                        self.convert_scalars(b, Scalar::Long),
                    ),
                    None => return Ok(None),
                }
            }
            _ => return Ok(None),
        }))
    }

    /// Returns the composite type of two operands, at least one of which is a pointer.
    fn find_composite_pointer_type(self, a: Node<'a>, b: Node<'a>, span: Span) -> Option<Type<'a>> {
        let (ty, is_mismatch) = match (a.ty.pointee(), b.ty.pointee()) {
            (Some(_), _) if is_null_constant(b) => (a.ty, false),
            (_, Some(_)) if is_null_constant(a) => (b.ty, false),
            (Some(x), Some(y)) if self.are_spaces_compatible(x, y) => {
                let ty = if x.ty.is_compatible(y.ty) { x.ty } else { Type::Void };
                let mut qualifiers = x.qualifiers.merge(y.qualifiers);
                if y.qualifiers.space() == Space::Generic {
                    qualifiers.space = Some(Space::Generic);
                }
                let pointer = self.make_pointer_type(Qualified { ty, qualifiers });
                (pointer, ty != x.ty && ty != y.ty)
            }
            (Some(_), None) if b.ty.is_integer() => (a.ty, true),
            (None, Some(_)) if a.ty.is_integer() => (b.ty, true),
            _ => return None,
        };
        if is_mismatch {
            self.warn(span, format!("'{}' and '{}' are different types", a.ty, b.ty));
        }
        Some(ty)
    }

    pub fn check_conditional(self, condition: Node<'a>, a: Node<'a>, b: Node<'a>, span: Span) -> Result<Node<'a>> {
        let (condition, a, b) = (self.to_rvalue(condition)?, self.to_rvalue(a)?, self.to_rvalue(b)?);
        let arms = match (a.ty, b.ty) {
            (Type::Number(x, 1), Type::Number(y, 1)) if condition.ty.is_vector() => {
                Some((self.convert_scalars(a, x.max(y)), self.convert_scalars(b, x.max(y))))
            }
            (Type::Number(..), Type::Number(..)) => self.convert_to_common_type(a, b),
            (x, y) if x == y => Some((a, b)),
            (Type::Void, _) | (_, Type::Void) => {
                Some((self.build_sequence(a, self.build_void(span)), self.build_sequence(b, self.build_void(span))))
            }
            _ => {
                let to = |node, ty| self.with_type(self.convert_scalars(node, Scalar::ULong), ty);
                self.find_composite_pointer_type(a, b, span).map(|ty| (to(a, ty), to(b, ty)))
            }
        };
        let Some((a, b)) = arms else {
            fail!(span, "the operands of '?:' have the incompatible types '{}' and '{}'", a.ty, b.ty)
        };
        let Type::Number(mask, width @ 2..) = condition.ty else {
            return Ok(self.build_conditional(self.to_bool(condition)?, a, b));
        };
        if mask.is_float() || !matches!(a.ty, Type::Number(_, other) if other == 1 || other == width) {
            fail!(span, "a condition of type '{}' cannot select values of type '{}'", condition.ty, a.ty);
        }
        let signed = self.convert_scalars(condition, mask.to_signed());
        let is_set = self.build_compare("<", signed, self.build_constant(signed.ty, 0, span));
        let (a, b) = (self.build_splat(a, width), self.build_splat(b, width));
        Ok(self.build_operation(Operation::Select, a.ty, &[is_set, a, b], span))
    }
}

fn match_product(node: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    if let ExprKind::Op(Operation::Binary(Binary::FMul), &[a, b]) = node.kind { Some((a, b)) } else { None }
}
