//! Calls of `printf`, whose arguments are converted to what the format expects.

use super::Sema;
use super::primitive::get_string_constant;
use crate::ast::{ExprKind, Node};
use crate::source::{Result, Span, fail};
use crate::types::{Scalar, Type};
use clove_ir::{Format, Operand, Space};

impl<'a> Sema<'a> {
    pub(super) fn check_printf(self, format: Node<'a>, values: &[Node<'a>], span: Span) -> Result<Node<'a>> {
        let Some(text) = get_string_constant(format) else { return self.check_dynamic_printf(format, values, span) };
        let (parsed, unknown) = Format::parse(text);
        if let Some(first) = unknown.first() {
            self.warn(format.span, format!("invalid printf conversion '{}'", first.escape_ascii()));
        }
        let expected = parsed.operands();
        if expected.len() != values.len() {
            self.warn(
                span,
                format!("wrong number of arguments: the format takes {}, not {}", expected.len(), values.len()),
            );
        }
        let mut operands = Vec::new();
        for (index, &(operand, width)) in expected.iter().enumerate() {
            let scalar = if operand == Operand::Float { Scalar::Double } else { Scalar::Long };
            let value = values.get(index).copied().unwrap_or(self.build_constant(Type::Number(scalar, width), 0, span));
            let matches_format = match (operand, value.ty) {
                (Operand::String, Type::Pointer(pointee)) if pointee.qualifiers.space() == Space::Constant => true,
                (Operand::String, ty) => fail!(value.span, "%s requires a string in constant memory, not '{ty}'"),
                (Operand::Integer, Type::Pointer(_)) if width == 1 => true,
                (_, Type::Number(actual, count)) if count == width => actual.is_float() == scalar.is_float(),
                (_, ty) => fail!(value.span, "'{ty}' does not match the format"),
            };
            if !matches_format {
                self.warn(value.span, format!("'{}' is converted to match the format", value.ty));
            }
            operands.push(self.convert_scalars(value, scalar));
        }
        let print = self.build_node(ExprKind::Print(Some(text), self.alloc_nodes(&operands)), Type::Void, span);
        let unused = values.iter().skip(expected.len());
        let effects = unused.fold(print, |before, value| self.build_sequence(before, value));
        Ok(self.build_sequence(effects, self.build_constant(Type::INT, 0, span)))
    }

    /// Checks a call whose format is one of the program's strings, but which one is known only at run time.
    fn check_dynamic_printf(self, format: Node<'a>, values: &[Node<'a>], span: Span) -> Result<Node<'a>> {
        if format.ty.pointee().is_none_or(|pointee| pointee.qualifiers.space() != Space::Constant) {
            fail!(format.span, "the format of printf must be a string in constant memory, not '{}'", format.ty);
        }
        let promote = |&value: &Node<'a>| match value.ty {
            Type::Number(scalar, _) if scalar.is_float() => Ok(self.convert_scalars(value, Scalar::Double)),
            Type::Number(..) | Type::Pointer(_) => Ok(self.convert_scalars(value, Scalar::Long)),
            ty => fail!(value.span, "printf cannot print '{ty}'"),
        };
        let operands = [format].iter().chain(values).map(promote).collect::<Result<Vec<_>>>()?;
        let print = self.build_node(ExprKind::Print(None, self.alloc_nodes(&operands)), Type::Void, span);
        Ok(self.build_sequence(print, self.build_constant(Type::INT, 0, span)))
    }
}
