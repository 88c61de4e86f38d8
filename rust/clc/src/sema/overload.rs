//! Overload resolution, and calls of the selected overload.

use super::Sema;
use super::convert::{is_image_convertible, is_null_constant};
use crate::ast::{ExprKind, Function, Linkage, Node};
use crate::source::{Result, Span, fail};
use crate::types::{Qualified, Scalar, Type};
use clove_ir::{Cast, Space};
use smallvec::SmallVec;

/// An overload: a function, and optionally the vector form that calls it for each component.
#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub function: &'a Function<'a>,
    pub lift: Option<(Lift, u8)>,
}

#[derive(Clone, Copy)]
pub struct Lift {
    /// A bit for each parameter that stays scalar.
    pub scalars: u32,
    /// Whether a true result becomes -1, in an integer as large as the first parameter.
    pub is_mask: bool,
}

/// The rank of the conversion from an argument to a parameter, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Exact,
    Qualified,
    Promotion,
    Conversion,
    Splat,
    Incompatible,
}

impl<'a> Sema<'a> {
    fn get_parameter_types(self, Candidate { function, lift }: Candidate<'a>) -> impl Iterator<Item = Type<'a>> {
        function.signature.parameters.iter().enumerate().map(move |(index, &ty)| match (lift, ty.pointee()) {
            (Some((lift, width)), None) if lift.scalars >> index & 1 == 0 => Type::Number(ty.scalar(), width),
            (Some((_, width)), Some(pointee)) => {
                self.make_pointer_type(Qualified { ty: Type::Number(pointee.ty.scalar(), width), ..pointee })
            }
            _ => ty,
        })
    }

    /// Returns the candidate that is at least as good as every other in each argument. Among built-ins, a tie goes to
    /// the one with compatible pointers, then to the one with the fewest lossy conversions, and then to the first.
    pub fn resolve_overload(
        self,
        name: &str,
        candidates: &[Candidate<'a>],
        arguments: &[Node<'a>],
        span: Span,
    ) -> Result<Candidate<'a>> {
        let mut viable: Vec<(Candidate, SmallVec<Rank, 4>)> = Vec::new();
        for &candidate in candidates.iter().filter(|entry| entry.function.signature.parameters.len() == arguments.len())
        {
            let is_library = candidate.function.linkage.get() == Linkage::Library;
            let pairs = arguments.iter().zip(self.get_parameter_types(candidate));
            match pairs
                .map(|(argument, ty)| self.rank_conversion(argument, ty, is_library))
                .collect::<Option<SmallVec<_, _>>>()
            {
                Some(ranks) if ranks.iter().all(|&rank| rank == Rank::Exact) => return Ok(candidate),
                Some(ranks) => viable.push((candidate, ranks)),
                None => {}
            }
        }
        let dominates = |a: &[Rank], b: &[Rank]| a != b && a.iter().zip(b).all(|(a, b)| a <= b);
        let best: Vec<_> =
            viable.iter().filter(|entry| !viable.iter().any(|other| dominates(&other.1, &entry.1))).collect();
        let count_lossy = |candidate| {
            arguments
                .iter()
                .zip(self.get_parameter_types(candidate))
                .filter(|(a, ty)| is_lossy_conversion(a, *ty))
                .count()
        };
        let total = |ranks: &[Rank]| ranks.iter().map(|&rank| rank as usize).sum::<usize>();
        let is_incompatible = |ranks: &[Rank]| ranks.contains(&Rank::Incompatible);
        match best
            .iter()
            .min_by_key(|(candidate, ranks)| (is_incompatible(ranks), count_lossy(*candidate), total(ranks)))
        {
            Some((selected, _)) if best.len() == 1 || selected.function.linkage.get() == Linkage::Library => {
                Ok(*selected)
            }
            Some(_) => fail!(span, "the call of '{name}' with ({}) is ambiguous", format_types(arguments)),
            None => fail!(span, "no overload of '{name}' matches the argument types ({})", format_types(arguments)),
        }
    }

    fn rank_conversion(self, argument: Node<'a>, parameter: Type<'a>, is_library: bool) -> Option<Rank> {
        Some(match (argument.ty, parameter) {
            (from, to) if from == to => Rank::Exact,
            (Type::Number(from, 1), Type::Number(to, 1)) => {
                let is_promotion = to == from.promoted() || (from, to) == (Scalar::Float, Scalar::Double);
                if is_promotion { Rank::Promotion } else { Rank::Conversion }
            }
            (Type::Number(_, 1), Type::Number(..)) => Rank::Splat,
            (_, Type::Pointer(_) | Type::Event) if is_null_constant(argument) => Rank::Conversion,
            (from, Type::Sampler) if from.is_integer() => Rank::Conversion,
            (Type::Pointer(_), Type::BOOL) => Rank::Conversion,
            (Type::Image(..), _) if is_image_convertible(argument.ty, parameter) => Rank::Exact,
            (Type::Pointer(from), Type::Pointer(to)) => {
                let (source_qualifiers, target_qualifiers) = (from.qualifiers, to.qualifiers);
                let accepts_any_space = is_library
                    && target_qualifiers.space.is_none()
                    && (target_qualifiers.is_const || source_qualifiers.space() != Space::Constant);
                let differs_only_in_sign =
                    !from.ty.is_vector() && from.ty.is_integer() && from.ty.ir_types() == to.ty.ir_types();
                match () {
                    _ if !accepts_any_space && !self.are_spaces_compatible(*from, *to) => return None,
                    _ if !accepts_any_space
                        && source_qualifiers.space() == Space::Generic
                        && !matches!(target_qualifiers.space(), Space::Generic | Space::Private) =>
                    {
                        return None;
                    }
                    _ if from.ty == Type::Void || (differs_only_in_sign && from.ty != to.ty) => Rank::Incompatible,
                    _ if to.ty == Type::Void => Rank::Conversion,
                    _ if !from.ty.is_compatible(to.ty) => return None,
                    _ if source_qualifiers.is_const && !target_qualifiers.is_read_only() => Rank::Incompatible,
                    _ if !accepts_any_space && source_qualifiers.space() != target_qualifiers.space() => {
                        Rank::Promotion
                    }
                    _ if (source_qualifiers.is_const, source_qualifiers.is_volatile)
                        == (target_qualifiers.is_const, target_qualifiers.is_volatile) =>
                    {
                        Rank::Exact
                    }
                    _ => Rank::Qualified,
                }
            }
            _ => return None,
        })
    }

    pub fn check_call(self, candidate: Candidate<'a>, arguments: &[Node<'a>], span: Span) -> Result<Node<'a>> {
        let Candidate { function, lift } = candidate;
        let (result, count) = (function.signature.result, function.signature.parameters.len());
        if arguments.len() != count {
            fail!(span, "wrong number of arguments: '{}' takes {count}, not {}", function.name, arguments.len());
        }
        if result != Type::Void {
            self.require_size(result, span)?;
        }
        // Overload resolution has already checked the pointer arguments of a built-in.
        let converter = Sema { is_library: self.is_library || function.linkage.get() == Linkage::Library, ..self };
        let converted = arguments
            .iter()
            .zip(self.get_parameter_types(candidate))
            .map(|(node, ty)| converter.convert_implicitly(node, ty));
        let arguments = converted.collect::<Result<Vec<_>>>()?;
        let call = |arguments: &[Node<'a>]| {
            self.build_node(ExprKind::Call(function, self.alloc_nodes(arguments)), result, span)
        };
        let Some((lift, width)) = lift else { return Ok(call(&arguments)) };
        let arguments: Vec<Node> = arguments.into_iter().map(|argument| self.build_opaque(argument)).collect();
        let component = |index: u8| {
            let pairs = arguments.iter().zip(function.signature.parameters);
            let parts = pairs.map(|(&argument, ty)| match ty.pointee() {
                Some(pointee) => {
                    self.build_byte_offset(argument, u64::from(index) * pointee.ty.scalar().size(), pointee)
                }
                None if argument.ty.is_vector() => self.build_swizzle(argument, &[index]),
                None => argument,
            });
            call(&parts.collect::<Vec<_>>())
        };
        let joined = self.build_concat(
            &(0..width).map(component).collect::<Vec<_>>(),
            Type::Number(result.scalar(), width),
            span,
        );
        if !lift.is_mask {
            return Ok(joined);
        }
        Ok(self.build_cast(
            Cast::SignExtend,
            self.convert_scalars(joined, Scalar::Bool),
            arguments[0].ty.scalar().to_signed(),
        ))
    }
}

/// Returns whether converting `argument` to `to` may change its value by more than the rounding of an integer.
fn is_lossy_conversion(argument: Node, to: Type) -> bool {
    let (Type::Number(from, _), Type::Number(to, _)) = (argument.ty, to) else { return false };
    if from.is_float() || to.is_float() {
        return to < from;
    }
    let (min, max) = argument.as_integer().map_or(from.range(), |value| (value, value));
    min < to.range().0 || max > to.range().1
}

pub fn format_types(arguments: &[Node]) -> String {
    arguments.iter().map(|argument| argument.ty.to_string()).collect::<Vec<_>>().join(", ")
}
