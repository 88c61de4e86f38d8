//! Conversions: lvalue to rvalue, implicit conversions and casts.

use super::Sema;
use crate::ast::{ExprKind, InitializerEntry, Node, Storage};
use crate::source::{Result, Span, fail};
use crate::types::{Qualified, Scalar, Type};
use clove_ir::{Cast, ImageAccess, Space};

/// The largest initializer that is searched, which keeps many reads of a large table linear in time.
const MAX_SEARCHED_ENTRIES: usize = 256;

impl<'a> Sema<'a> {
    /// Applies the lvalue-to-rvalue and array-to-pointer conversions.
    pub fn to_rvalue(self, node: Node<'a>) -> Result<Node<'a>> {
        match (node.ty, node.kind) {
            (_, ExprKind::Callee(name)) => {
                fail!(node.span, "the function '{name}' can only be called: OpenCL C has no function pointers")
            }

            (Type::Array(&element, _), _) => {
                let pointer = self.mark_escaped(self.get_address(node));
                return Ok(self.build_byte_offset(
                    pointer,
                    0,
                    Qualified { ty: element, ..self.require_pointee(pointer)? },
                ));
            }
            (Type::Record(_), _) => drop(self.require_size(node.ty, node.span)?),
            (Type::Void, ExprKind::Deref(pointer)) => {
                return Ok(self.build_sequence(pointer, self.build_void(node.span)));
            }
            (Type::Number(..), _) if let Some([only]) = node.as_compound_literal() => return Ok(only.value),
            (_, ExprKind::Deref(pointer)) => {
                if let ExprKind::Address(variable) = pointer.kind
                    && let Some(bits) = variable.constant.get().filter(|_| variable.ty.get().ty == node.ty)
                {
                    return Ok(self.build_node(ExprKind::Constant(bits), node.ty, node.span));
                }
                if let Some(value) = find_initial_value(pointer, node.ty) {
                    return Ok(self.build_node(value.kind, node.ty, node.span));
                }
            }
            (_, ExprKind::Swizzle(base, components)) if base.is_lvalue => {
                return Ok(self.with_type(self.build_swizzle(self.to_rvalue(base)?, components), node.ty));
            }
            _ => {}
        }
        Ok(if node.is_lvalue { self.build_node(node.kind, node.ty, node.span) } else { node })
    }

    pub fn require_size(self, ty: Type, span: Span) -> Result<u64> {
        match ty.size() {
            Some(size) => Ok(size),
            None => fail!(span, "'{ty}' is an incomplete type"),
        }
    }

    /// Converts a condition to `bool`.
    pub fn to_bool(self, node: Node<'a>) -> Result<Node<'a>> {
        match self.to_rvalue(node)? {
            node if matches!(node.ty, Type::Number(_, 1) | Type::Pointer(_)) => {
                Ok(self.convert_scalars(node, Scalar::Bool))
            }
            node => fail!(node.span, "a condition must be a scalar, not '{}'", node.ty),
        }
    }

    /// Converts `node` to the type `to` as an assignment does.
    pub fn convert_implicitly(self, node: Node<'a>, to: Type<'a>) -> Result<Node<'a>> {
        let node = self.to_rvalue(node)?;
        let from = node.ty;
        let warning = match (from, to) {
            (Type::Pointer(_), _) | (Type::Number(_, 1), Type::Pointer(_)) if is_null_constant(node) => None,
            (Type::Pointer(source), Type::Pointer(target)) => {
                let (source_qualifiers, target_qualifiers) = (source.qualifiers, target.qualifiers);
                if source_qualifiers.space() == Space::Generic
                    && !matches!(target_qualifiers.space(), Space::Generic | Space::Private)
                {
                    Some("requires a cast")
                } else if !source.ty.is_compatible(target.ty) && source.ty != Type::Void && target.ty != Type::Void {
                    Some("changes the pointee type")
                } else {
                    let discards = (source_qualifiers.is_const && !target_qualifiers.is_read_only())
                        || (source_qualifiers.is_volatile && !target_qualifiers.is_volatile);
                    discards.then_some("discards qualifiers")
                }
            }
            (Type::Pointer(_), Type::Number(..)) | (Type::Number(..), Type::Pointer(_)) if to != Type::BOOL => {
                Some("requires a cast")
            }
            _ => None,
        };
        let converted = self.convert_explicitly(node, to, node.span)?;
        if let Some(warning) = warning {
            self.warn(node.span, format!("converting '{from}' to '{to}' {warning}"));
        }
        Ok(converted)
    }

    pub fn convert_explicitly(self, node: Node<'a>, to: Type<'a>, span: Span) -> Result<Node<'a>> {
        let node = self.to_rvalue(node)?;
        let from = node.ty;

        let is_integer_like =
            |ty: Type| ty.is_integer() || matches!(ty, Type::Pointer(_) | Type::Sampler | Type::Event);
        Ok(match (from, to) {
            _ if from == to => node,
            (_, Type::Void) => self.build_sequence(node, self.build_void(span)),
            (Type::Number(Scalar::Bool, 1), Type::Number(scalar, width @ 2..)) => self
                .build_splat(self.convert_scalars(self.build_cast(Cast::SignExtend, node, Scalar::Int), scalar), width),
            (Type::Number(_, 1), Type::Number(scalar, width)) => {
                self.build_splat(self.convert_scalars(node, scalar), width)
            }
            (Type::Number(_, 2..), Type::Number(_, 2..)) => {
                fail!(span, "cannot convert '{from}' to '{to}': use convert_{to} or as_{to}")
            }
            (Type::Pointer(source), Type::Pointer(target))
                if !is_null_constant(node) && !self.are_spaces_compatible(*source, *target) =>
            {
                fail!(span, "cannot convert '{from}' to '{to}': the address spaces differ")
            }
            (Type::Image(..), Type::Image(..)) if self.is_library || is_image_convertible(from, to) => {
                self.with_type(node, to)
            }
            _ if is_integer_like(from) && is_integer_like(to) => {
                self.with_type(self.convert_scalars(node, to.scalar()), to)
            }
            _ => fail!(span, "cannot convert '{from}' to '{to}'"),
        })
    }

    pub(super) fn are_spaces_compatible(self, source: Qualified, target: Qualified) -> bool {
        let spaces = [source.qualifiers.space(), target.qualifiers.space()];
        self.is_library || spaces[0] == spaces[1] || spaces.contains(&Space::Generic)
    }

    /// Builds a vector from the operands of a literal or an initializer. With `may_be_short`, missing components are
    /// zero.
    pub fn build_vector(self, ty: Type<'a>, operands: &[Node<'a>], may_be_short: bool, span: Span) -> Result<Node<'a>> {
        let convert = |&operand: &Node<'a>| self.convert_implicitly(operand, operand.ty.with_scalar(ty.scalar()));
        let mut parts = operands.iter().map(convert).collect::<Result<Vec<_>>>()?;
        let (given, width) = (parts.iter().map(|part| usize::from(part.ty.width())).sum(), usize::from(ty.width()));
        if given > width || (given < width && !may_be_short) {
            fail!(span, "'{ty}' has {width} components, but {given} are given");
        }
        parts.extend((given..width).map(|_| self.build_constant(ty.scalar().into(), 0, span)));
        Ok(self.build_concat(&parts, ty, span))
    }
}

/// Returns the value that a small constant's initializer has at a known offset, so that constant expressions can read
/// it.
fn find_initial_value<'a>(pointer: Node<'a>, ty: Type<'a>) -> Option<Node<'a>> {
    let ((variable, start), size) = (pointer.as_static_address()?, ty.size()?);
    let Storage::Constant(entries) = variable.storage.get() else { return None };
    let overlaps = |entry: &&InitializerEntry| {
        entry.offset < start.saturating_add(size) && start < entry.offset + entry.value.ty.size().unwrap_or(0)
    };
    let last = Some(entries).filter(|entries| entries.len() <= MAX_SEARCHED_ENTRIES)?.iter().rfind(overlaps)?;
    (last.offset == start && last.value.ty.is_compatible(ty)).then_some(last.value)
}

pub fn is_null_constant(node: Node) -> bool {
    let is_plain_void = |pointee: Qualified| {
        pointee.ty == Type::Void && matches!(pointee.qualifiers.space(), Space::Private | Space::Generic)
    };
    node.as_constant() == Some(&[0]) && (node.ty.is_integer() || node.ty.pointee().is_some_and(is_plain_void))
}

pub fn is_image_convertible(argument: Type, parameter: Type) -> bool {
    let (Type::Image(kind, access), Type::Image(expected_kind, expected_access)) = (argument, parameter) else {
        return false;
    };
    (expected_kind.is_none() || expected_kind == kind)
        && (expected_access.is_none()
            || expected_access == access
            || matches!(access, None | Some(ImageAccess::ReadWrite)))
}
