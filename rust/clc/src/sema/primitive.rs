//! The primitives through which the built-in library uses IR operations.

use super::Sema;
use crate::ast::{ExprKind, Node, Operation, Storage};
use crate::source::{Result, Span, fail};
use crate::types::{Scalar, Type};
use clove_ir::{AtomicOp, Libcall, Query, Space, SubGroupOp, Unary};

impl<'a> Sema<'a> {
    /// Checks a call of a primitive. `name` excludes the two leading underscores.
    pub fn check_primitive(self, name: &str, arguments: &[Node<'a>], span: Span) -> Result<Node<'a>> {
        let convert_all = |operands: &[Node<'a>], ty| {
            operands.iter().map(|operand| self.convert_implicitly(operand, ty)).collect::<Result<Vec<_>>>()
        };
        let (operation, ty, operands) = match (name, arguments) {
            ("barrier", []) => return Ok(self.build_node(ExprKind::Barrier, Type::Void, span)),
            ("fence", []) => return Ok(self.build_node(ExprKind::Fence, Type::Void, span)),
            _ if let Some(probe) = name.strip_prefix("probe_").and_then(|name| name.parse().ok()) => {
                let operands = self.alloc_nodes(&convert_all(arguments, Type::ULONG)?);
                return Ok(self.build_node(ExprKind::Probe(probe, operands), Type::Void, span));
            }
            ("is_local", &[pointer]) => {
                return Ok(self.build_node(ExprKind::IsInSpace(pointer, Space::Local), Type::BOOL, span));
            }
            _ if let Some(op) = parse_sub_group(name, arguments.first().map_or(Scalar::Int, |x| x.ty.scalar())) => {
                let (ty, operands) = match (op, arguments) {
                    (SubGroupOp::Barrier, _) => (Type::Void, Vec::new()),
                    (SubGroupOp::Ballot, _) => (Type::ULONG, vec![self.to_bool(arguments[0])?]),
                    _ => (arguments[0].ty, [vec![arguments[0]], convert_all(&arguments[1..], Type::INT)?].concat()),
                };
                return Ok(self.build_node(ExprKind::SubGroup(op, self.alloc_nodes(&operands)), ty, span));
            }
            (_, [dimension])
                if let (Some(query), Some(dimension @ 0..3)) = (parse_query(name), dimension.as_integer()) =>
            {
                (Operation::Query(query, dimension as u8), Type::ULONG, Vec::new())
            }
            (_, [x]) if let Some(op) = parse_unary(name) => (Operation::Unary(op), x.ty, vec![*x]),
            (_, [x, _]) if let Some(op) = x.ty.scalar().get_binary_op(name) => {
                (Operation::Binary(op), x.ty, convert_all(arguments, x.ty)?)
            }
            ("fma", [x, _, _]) => (Operation::Fma, x.ty, convert_all(arguments, x.ty)?),
            ("mad", &[x, y, z]) => (Operation::AddProduct, x.ty, convert_all(&[z, x, y], x.ty)?),
            ("select", &[condition, x, y]) => {
                let condition = self.build_splat(self.convert_scalars(condition, Scalar::Bool), x.ty.width());
                (Operation::Select, x.ty, vec![condition, x, self.convert_implicitly(y, x.ty)?])
            }
            ("libm", [function, x, rest @ ..])
                if let Some(function) =
                    get_string_constant(function).and_then(|name| Libcall::from_name(str::from_utf8(name).ok()?)) =>
            {
                let (x, ty) = (self.build_opaque(x), Scalar::Double.into());
                (Operation::Libcall(function), ty, convert_all(&[x, rest.first().unwrap_or(&x)], ty)?)
            }
            (_, [pointer, values @ ..])
                if let Some(ty) = pointer.ty.pointee().map(|pointee| pointee.ty)
                    && let Some(op) = parse_atomic(name, ty.scalar()) =>
            {
                let operands = [vec![*pointer], convert_all(values, ty)?].concat();
                return Ok(self.build_node(ExprKind::Atomic(op, self.alloc_nodes(&operands)), ty, span));
            }
            _ => fail!(span, "no primitive '__{name}' matches the arguments"),
        };
        Ok(self.build_operation(operation, ty, &operands, span))
    }
}

/// Returns the characters of a string literal, or of a constant array that was initialized with one.
pub fn get_string_constant<'a>(pointer: Node<'a>) -> Option<&'a [u8]> {
    let (variable, offset) = pointer.as_static_address()?;
    let Storage::Text(bytes) = variable.storage.get() else { return None };
    bytes.get(offset as usize..)?.split(|&byte| byte == 0).next()
}

fn parse_query(name: &str) -> Option<Query> {
    Some(match name {
        "global_id" => Query::GlobalId,
        "local_id" => Query::LocalId,
        "group_id" => Query::GroupId,
        "launch_size" => Query::LaunchSize,
        "local_size" => Query::LocalSize,
        "launch_groups" => Query::LaunchGroups,
        "launch_offset" => Query::LaunchOffset,
        "first_group" => Query::FirstGroup,
        "enqueued_local_size" => Query::EnqueuedLocalSize,
        "sub_group_size" => Query::SubGroupSize,
        "work_dim" => Query::WorkDim,
        _ => return None,
    })
}

fn parse_unary(name: &str) -> Option<Unary> {
    Some(match name {
        "clz" => Unary::LeadingZeros,
        "ctz" => Unary::TrailingZeros,
        "popcount" => Unary::CountOnes,
        "bit_reverse" => Unary::ReverseBits,
        "fabs" => Unary::FAbs,
        "sqrt" => Unary::Sqrt,
        "rsqrt" => Unary::Rsqrt,
        "floor" => Unary::Floor,
        "ceil" => Unary::Ceil,
        "trunc" => Unary::Trunc,
        "rint" => Unary::Rint,
        _ => return None,
    })
}

fn parse_sub_group(name: &str, ty: Scalar) -> Option<SubGroupOp> {
    let get_op = |suffix| {
        ty.get_binary_op(match suffix {
            "add" => "+",
            "mul" => "*",
            "and" => "&",
            "or" => "|",
            "xor" => "^",
            other => other,
        })
    };
    Some(match name.rsplit_once('_').unwrap_or(("", name)) {
        ("sub_group", "barrier") => SubGroupOp::Barrier,
        ("", "ballot") => SubGroupOp::Ballot,
        ("", "shuffle") => SubGroupOp::Shuffle,
        ("reduce", suffix) => SubGroupOp::Reduce(get_op(suffix)?),
        ("scan_inclusive", suffix) => SubGroupOp::InclusiveScan(get_op(suffix)?),
        ("scan_exclusive", suffix) => SubGroupOp::ExclusiveScan(get_op(suffix)?),
        _ => return None,
    })
}

fn parse_atomic(name: &str, ty: Scalar) -> Option<AtomicOp> {
    Some(match name.strip_prefix("atomic_")? {
        "add" => AtomicOp::Add,
        "sub" => AtomicOp::Sub,
        "and" => AtomicOp::And,
        "or" => AtomicOp::Or,
        "xor" => AtomicOp::Xor,
        "min" if ty.is_signed() => AtomicOp::SMin,
        "max" if ty.is_signed() => AtomicOp::SMax,
        "min" => AtomicOp::UMin,
        "max" => AtomicOp::UMax,
        "xchg" => AtomicOp::Exchange,
        "cmpxchg" => AtomicOp::CompareExchange,
        _ => return None,
    })
}
