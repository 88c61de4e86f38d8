//! The built-ins whose names contain a type, a width or a rounding mode.

use super::Sema;
use super::overload::format_types;
use crate::ast::{ExprKind, Node, Operation};
use crate::source::{Result, Span, fail};
use crate::types::{Qualified, Scalar, Type, split_width};
use clove_ir::{Binary, Cast, Space, Unary};

/// The rounding suffixes, in the order of the library's `mode` values.
const ROUNDINGS: [(&str, Unary); 4] =
    [("_rte", Unary::Rint), ("_rtz", Unary::Trunc), ("_rtp", Unary::Ceil), ("_rtn", Unary::Floor)];

#[derive(Clone, Copy)]
pub enum Builtin<'a> {
    As(Type<'a>),
    Convert {
        to: Type<'a>,
        saturates: bool,
        rounding: Option<usize>,
    },
    /// `vload` and `vstore`, whose offset is in units of `stride` elements.
    LoadStore {
        is_store: bool,
        is_half: bool,
        width: u8,
        stride: u8,
        rounding: usize,
    },
    Printf,
    /// `to_global` and the like.
    ToSpace(Space),
}

/// Calls a helper of the built-in library.
pub type Helper<'a, 'b> = &'b mut dyn FnMut(&'a str, &[Node<'a>]) -> Result<Node<'a>>;

impl<'a> Builtin<'a> {
    pub fn from_name(name: &str, lookup_type: impl Fn(&str) -> Option<Type<'a>>) -> Option<Self> {
        let number = |name| {
            let is_number = |ty: &Type| matches!(ty, Type::Number(scalar, _) if *scalar != Scalar::Bool);
            lookup_type(name).filter(is_number)
        };
        match name {
            "printf" => return Some(Self::Printf),
            "to_global" => return Some(Self::ToSpace(Space::Global)),
            "to_local" => return Some(Self::ToSpace(Space::Local)),
            "to_private" => return Some(Self::ToSpace(Space::Private)),
            _ => {}
        }
        if let Some(ty) = name.strip_prefix("as_") {
            return number(ty).map(Self::As);
        }
        let rounding = ROUNDINGS.iter().position(|(suffix, _)| name.ends_with(suffix));
        let name = if rounding.is_some() { &name[..name.len() - 4] } else { name };
        if let Some(rest) = name.strip_prefix("convert_") {
            let (to, saturates) = (number(rest.strip_suffix("_sat").unwrap_or(rest))?, rest.ends_with("_sat"));
            return (!saturates || !to.scalar().is_float()).then_some(Self::Convert { to, saturates, rounding });
        }
        let (name, width) = split_width(name);
        let (is_store, rest) = name
            .strip_prefix("vstore")
            .map(|rest| (true, rest))
            .or(name.strip_prefix("vload").map(|rest| (false, rest)))?;
        let is_half = matches!(rest, "_half" | "a_half");
        let stride = if rest == "a_half" { width.next_power_of_two() } else { width };
        let exists = (is_half || (rest.is_empty() && width > 1)) && (rounding.is_none() || (is_store && is_half));
        exists.then_some(Self::LoadStore { is_store, is_half, width, stride, rounding: rounding.unwrap_or(0) })
    }
}

impl<'a> Sema<'a> {
    pub fn check_builtin_call(
        self,
        name: &str,
        builtin: Builtin<'a>,
        arguments: &[Node<'a>],
        span: Span,
        helper: Helper<'a, '_>,
    ) -> Result<Node<'a>> {
        let is_number = |node: Node| matches!(node.ty, Type::Number(..));
        let mode = |rounding: usize| self.build_constant(Type::INT, rounding as u64, span);
        match (builtin, arguments) {
            (Builtin::Printf, [format, values @ ..]) => return self.check_printf(format, values, span),
            (Builtin::ToSpace(space), &[pointer]) if let Some(mut pointee) = pointer.ty.pointee() => {
                pointee.qualifiers.space = Some(space);
                let (ty, pointer) = (self.make_pointer_type(pointee), self.build_opaque(pointer));
                let operands = [
                    self.build_node(ExprKind::IsInSpace(pointer, space), Type::BOOL, span),
                    pointer,
                    self.build_constant(ty, 0, span),
                ];
                return Ok(self.build_operation(Operation::Select, ty, &operands, span));
            }
            (Builtin::As(to), &[x])
                if (is_number(x) || x.ty.pointee().is_some()) && x.ty != Type::BOOL && x.ty.size() == to.size() =>
            {
                return Ok(self.build_bitcast(x, to));
            }
            (Builtin::Convert { to, saturates, rounding }, &[x])
                if is_number(x) && [1, to.width()].contains(&x.ty.width()) =>
            {
                let (from, scalar) = (x.ty.scalar(), to.scalar());
                let x = match rounding {
                    Some(rounding @ 1..) if scalar.is_float() && from != scalar && from != Scalar::Bool => {
                        helper("convert_rounded", &[x, self.build_constant(scalar.into(), 0, span), mode(rounding)])?
                    }
                    Some(rounding) if from.is_float() && !scalar.is_float() => {
                        self.build_unary(ROUNDINGS[rounding].1, x)
                    }
                    _ if saturates && !from.is_float() => self.clamp_to_type(x, scalar),
                    _ => x,
                };
                return Ok(self.build_splat(self.convert_scalars(x, scalar), to.width()));
            }
            (Builtin::LoadStore { is_store, is_half, width, stride, rounding }, [data @ .., offset, pointer])
                if data.len() == usize::from(is_store)
                    && let Some(pointee @ Qualified { ty: Type::Number(element, 1), .. }) = pointer.ty.pointee()
                    && element != Scalar::Bool
                    && (!is_half || element.size() == 2) =>
            {
                let ty = Type::Number(if is_half { Scalar::Half } else { element }, width);
                let offset =
                    if offset.ty.is_integer() { offset } else { self.convert_implicitly(offset, Type::ULONG)? };
                let step = i64::from(stride) * element.size() as i64;
                let lvalue =
                    self.build_deref(self.build_pointer_add(pointer, offset, step, Qualified { ty, ..pointee }), span);
                match *data {
                    [] if is_half => return Ok(self.convert_scalars(self.to_rvalue(lvalue)?, Scalar::Float)),
                    [] => return self.to_rvalue(lvalue),
                    [data] if !is_half || data.ty.width() == width => {
                        let data = match rounding {
                            0 if is_half => self.convert_scalars(data, Scalar::Half),
                            0 => data,
                            _ => helper(
                                "convert_rounded",
                                &[data, self.build_constant(Scalar::Half.into(), 0, span), mode(rounding)],
                            )?,
                        };
                        return Ok(
                            self.build_sequence(self.check_assignment(lvalue, data, span)?, self.build_void(span))
                        );
                    }
                    _ => {}
                }
            }
            _ => {}
        }
        fail!(span, "no overload of '{name}' matches the argument types ({})", format_types(arguments))
    }

    /// Clamps integers to the range of the integer type `to`.
    fn clamp_to_type(self, mut node: Node<'a>, to: Scalar) -> Node<'a> {
        let from = node.ty.scalar();
        if from.range().0 < to.range().0 {
            node = self.build_binary_constant(Binary::SMax, node, to.range().0 as u64);
        }
        if from.range().1 > to.range().1 {
            node = self.build_binary_constant(
                if from.is_signed() { Binary::SMin } else { Binary::UMin },
                node,
                to.range().1 as u64,
            );
        }
        node
    }

    /// Reinterprets the bytes of `node` as the type `to`, which has the same size.
    fn build_bitcast(self, node: Node<'a>, to: Type<'a>) -> Node<'a> {
        let recast = |node: Node<'a>, scalar: Scalar| match node.ty.scalar().ir_type() == scalar.ir_type() {
            true => self.with_type(node, node.ty.with_scalar(scalar)),
            false => self.build_cast(Cast::Reinterpret, node, scalar),
        };
        let (old, new) = (node.ty.scalar().to_unsigned(), to.scalar().to_unsigned());
        if old == new && node.ty.width() == to.width() {
            return recast(node, to.scalar());
        }
        let bits = self.build_opaque(recast(node, old));
        let (old_bits, new_bits) = (old.size() * 8, new.size() * 8);
        let component = |index: u64| {
            let start = index * new_bits;
            let pieces = (start / old_bits..(start + new_bits).div_ceil(old_bits)).map(|source| {
                let piece = self.build_swizzle(bits, &[source as u8]);
                match (source * old_bits).checked_sub(start) {
                    Some(0) => self.convert_scalars(piece, new),
                    Some(shift) => self.build_binary_constant(Binary::Shl, self.convert_scalars(piece, new), shift),
                    None => {
                        self.convert_scalars(self.build_binary_constant(Binary::LShr, piece, start % old_bits), new)
                    }
                }
            });
            pieces.reduce(|low, high| self.build_binary(Binary::Or, low, high)).expect("a component has bits")
        };
        let components: Vec<Node> = (0..to.width().into()).map(component).collect();
        recast(self.build_concat(&components, to.with_scalar(new), node.span), to.scalar())
    }
}
