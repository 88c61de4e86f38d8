//! Lvalues: members, components, elements, addresses and assignment.

use super::Sema;
use crate::ast::{Expr, ExprKind, InitializerEntry, Node, Storage, Variable};
use crate::source::{Result, Span, fail};
use crate::types::{Qualified, Qualifiers, Scalar, Type};
use clove_ir::Space;

/// The fields that follow the pixel pointer, in the order of [`clove_ir::ParameterKind::scalars`].
const IMAGE_FIELDS: [&str; 8] =
    ["width", "height", "depth", "layers", "row_pitch", "slice_pitch", "channel_order", "channel_type"];

impl<'a> Sema<'a> {
    pub(super) fn require_pointee(self, pointer: Node<'a>) -> Result<Qualified<'a>> {
        match pointer.ty.pointee() {
            Some(pointee) => Ok(pointee),
            None => fail!(pointer.span, "expected a pointer, not '{}'", pointer.ty),
        }
    }

    /// Returns the address of an lvalue or of any aggregate.
    pub(super) fn get_address(self, node: Node<'a>) -> Node<'a> {
        match node.kind {
            ExprKind::Deref(pointer) => pointer,
            _ => self.build_node(
                ExprKind::Concat(self.alloc_nodes(&[node])),
                self.make_pointer_type(node.ty.into()),
                node.span,
            ),
        }
    }

    /// Records that the variable that `pointer` points into may be modified.
    pub(super) fn mark_escaped(self, pointer: Node<'a>) -> Node<'a> {
        pointer.get_base_variable().inspect(|variable| variable.may_be_modified.set(true));
        pointer
    }

    pub fn check_dereference(self, pointer: Node<'a>, span: Span) -> Result<Node<'a>> {
        let pointer = self.to_rvalue(pointer)?;
        self.require_pointee(pointer).map(|_| self.build_deref(pointer, span))
    }

    pub fn check_address_of(self, node: Node<'a>, span: Span) -> Result<Node<'a>> {
        match node.kind {
            ExprKind::Deref(pointer) if node.is_lvalue && !matches!(node.ty, Type::Image(..)) => {
                Ok(self.build_node(self.mark_escaped(pointer).kind, pointer.ty, span))
            }
            ExprKind::Swizzle(..) => fail!(span, "cannot take the address of a vector component"),
            _ => fail!(span, "cannot take the address of this '{}'", self.to_rvalue(node)?.ty),
        }
    }

    /// Builds the lvalue of a variable that is initialized each time the expression is evaluated.
    pub fn build_temporary(self, variable: &'a Variable<'a>, entries: &'a [InitializerEntry<'a>]) -> Node<'a> {
        let initialize = self.build_node(ExprKind::Initialize(variable, entries), Type::Void, variable.span);
        self.build_deref(self.build_sequence(initialize, self.build_address(variable, variable.span)), variable.span)
    }

    pub fn check_member(self, base: Node<'a>, name: &str, span: Span) -> Result<Node<'a>> {
        match base.ty {
            Type::Record(record) if let Some(path) = record.find_field(name) => {
                let pointer = self.get_address(base);
                let outer = Qualifiers { alignment_log2: None, ..self.require_pointee(pointer)?.qualifiers };
                let qualifiers = path.iter().fold(outer, |all, (_, field)| all.merge(field.ty.qualifiers));
                let offset = path.iter().map(|(_, field)| field.offset).sum();
                let member = self.build_deref(
                    self.build_byte_offset(pointer, offset, Qualified { ty: path[0].1.ty.ty, qualifiers }),
                    span,
                );
                Ok(self.arena.alloc(Expr { is_lvalue: base.is_lvalue, ..*member }))
            }
            Type::Number(_, width @ 2..) if let Some(components) = parse_swizzle(name, width) => {
                Ok(self.build_component_access(base, &components, span))
            }
            Type::Image(..) if self.is_library && name == "pixels" => {
                let pixels = self.make_pointer_type(Type::from(Scalar::UChar).in_space(Space::Global));
                Ok(self.with_type(self.build_swizzle(base, &[0]), pixels))
            }
            Type::Image(..)
                if self.is_library
                    && let Some(index) = IMAGE_FIELDS.iter().position(|&field| field == name) =>
            {
                let ty = if name.ends_with("pitch") { Type::LONG } else { Type::INT };
                Ok(self.with_type(self.build_swizzle(base, &[index as u8 + 1]), ty))
            }
            ty @ Type::Record(record) => fail!(span, "'{ty}' has no member '{name}'{}", record.suggest_field(name)),
            ty => fail!(span, "'{ty}' has no member '{name}'"),
        }
    }

    fn build_component_access(self, base: Node<'a>, components: &[u8], span: Span) -> Node<'a> {
        self.arena.alloc(Expr { is_lvalue: base.is_lvalue, span, ..*self.build_swizzle(base, components) })
    }

    pub fn check_subscript(self, base: Node<'a>, index: Node<'a>, span: Span) -> Result<Node<'a>> {
        let is_reversed = matches!(index.ty, Type::Array(..) | Type::Pointer(_));
        let (base, index) = if is_reversed { (index, self.to_rvalue(base)?) } else { (base, self.to_rvalue(index)?) };
        if !index.ty.is_integer() {
            fail!(span, "an index must be an integer, not '{}'", index.ty);
        }
        let (pointer, element) = match base.ty {
            Type::Array(&element, _) => (self.get_address(base), element),
            Type::Pointer(pointee) => (self.to_rvalue(base)?, pointee.ty),
            Type::Number(_, 1) if self.is_library => return Ok(base),
            Type::Number(scalar, width @ 2..) => match (index.as_integer(), base.kind) {
                (Some(index), _) if (0..width.into()).contains(&index) => {
                    return Ok(self.build_component_access(base, &[index as u8], span));
                }
                (_, ExprKind::Deref(pointer)) if base.is_lvalue => (self.mark_escaped(pointer), scalar.into()),
                _ => {
                    let mut ty = Qualified::from(base.ty);
                    ty.qualifiers.is_const = true;
                    let entries = self.arena.alloc([InitializerEntry { offset: 0, value: self.to_rvalue(base)? }]);
                    let copy =
                        self.build_temporary(self.create_variable("(vector)", ty, Storage::Private, span), entries);
                    (self.get_address(copy), scalar.into())
                }
            },
            ty => fail!(span, "'{ty}' cannot be indexed"),
        };
        let pointee = Qualified { ty: element, ..self.require_pointee(pointer)? };
        Ok(self.build_deref(
            self.build_pointer_add(pointer, index, self.require_size(element, span)? as i64, pointee),
            span,
        ))
    }

    /// Checks that `node` can be assigned to, and returns a form of it that can be evaluated twice.
    pub(super) fn check_modifiable_lvalue(self, node: Node<'a>, span: Span) -> Result<Node<'a>> {
        match node.kind {
            _ if matches!(node.ty, Type::Array(..) | Type::Image(..) | Type::Void) => {
                fail!(span, "'{}' cannot be assigned to", node.ty)
            }
            ExprKind::Deref(pointer) if node.is_lvalue => {
                let pointee = self.require_pointee(pointer)?;
                if pointee.qualifiers.is_read_only() {
                    fail!(span, "cannot assign to '{pointee}', which is read-only");
                }
                let (base, offset) = self.mark_escaped(pointer).split_offset();
                Ok(self.build_deref(self.build_byte_offset(self.build_opaque(base), offset, pointee), node.span))
            }
            ExprKind::Swizzle(base, components) if node.is_lvalue => {
                if (1..components.len()).any(|index| components[..index].contains(&components[index])) {
                    fail!(span, "cannot assign to the same component twice");
                }
                Ok(self.build_component_access(self.check_modifiable_lvalue(base, span)?, components, node.span))
            }
            _ => fail!(span, "this expression cannot be assigned to"),
        }
    }

    pub(super) fn build_assignment(self, target: Node<'a>, value: Node<'a>) -> Result<Node<'a>> {
        Ok(self.build_node(
            ExprKind::Assign(target, self.convert_implicitly(value, target.ty)?),
            target.ty,
            target.span,
        ))
    }

    pub fn check_assignment(self, target: Node<'a>, value: Node<'a>, span: Span) -> Result<Node<'a>> {
        self.build_assignment(self.check_modifiable_lvalue(target, span)?, value)
    }
}

/// Returns the indices of the components that a name such as `xy`, `s01` or `hi` selects.
fn parse_swizzle(name: &str, width: u8) -> Option<Vec<u8>> {
    let half = width.div_ceil(2);
    let selected: Vec<u8> = match name {
        "lo" => return Some((0..half).collect()),
        "hi" => return Some((half..2 * half).collect()),
        "even" => return Some((0..2 * half).step_by(2).collect()),
        "odd" => return Some((1..2 * half).step_by(2).collect()),
        _ if name.starts_with(['s', 'S']) => {
            name[1..].chars().map(|digit| Some(digit.to_digit(16)? as u8)).collect::<Option<_>>()?
        }
        _ => ["xyzw", "rgba"]
            .iter()
            .find_map(|letters| name.chars().map(|letter| Some(letters.find(letter)? as u8)).collect())?,
    };
    (matches!(selected.len(), 1..=4 | 8 | 16) && selected.iter().all(|&index| index < width)).then_some(selected)
}
