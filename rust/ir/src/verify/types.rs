//! Checks the types and shapes of operands and results.

use super::{Result, Verifier, require};
use crate::*;
use cranelift_entity::EntityRef;

/// Returns whether `sources`, of one function, can be passed as `targets`, of the same or another function.
pub fn are_assignable(from: &Function, sources: &[Value], to: &Function, targets: &[Value]) -> bool {
    let is_assignable =
        |(&source, &target)| from.ty(source) == to.ty(target) && to.shape(target).accepts(from.shape(source));
    sources.len() == targets.len() && sources.iter().zip(targets).all(is_assignable)
}

impl Verifier<'_> {
    /// Checks a statement without its blocks.
    pub(super) fn verify_types(&self, stmt: &Stmt) -> Result {
        let function = self.function;
        let have_type = |values: &[Value], ty| values.iter().all(|&value| function.ty(value) == ty);
        let is_well_typed = match stmt {
            Stmt::Let(value) => !function.op(*value).is_leaf() && self.is_well_typed(*value),
            Stmt::Load { results: values, .. } | Stmt::Store { values, .. } => {
                let ty = values.first().map(|&first| function.ty(first));
                ty.is_some_and(|ty| ty != Type::Bool && have_type(values, ty))
            }
            Stmt::Atomic { result, op, values, .. } => self.is_valid_atomic(*op, *result, values),
            Stmt::HostCall { results, function, args, .. } => {
                self.is_valid_host_call(*function, args, results) && self.are_scalars(args)
            }
            Stmt::SubGroup { results, op, args } => self.is_valid_sub_group(*op, args, results),
            Stmt::Instruction(instruction) => self.is_valid_instruction(instruction),
            Stmt::If { condition, .. } => self.has_type(*condition, Type::Bool, 1),
            Stmt::Loop { head, args, .. } => return self.verify_arguments(args, *head),
            Stmt::WorkItems { ends, exit, .. } => {
                have_type(ends, Type::I64) && self.are_scalars(ends) && function.labels[*exit].is_empty()
            }
            Stmt::Call { .. } | Stmt::Barrier | Stmt::Fence | Stmt::Scope { .. } => true,
        };
        let is_valid_access = |at: &Access| {
            function.ty(at.pointer) == Type::I64
                && matches!(function.ty(at.offset), Type::I32 | Type::I64)
                && have_type(at.vector.mask.as_slice(), Type::Bool)
                && at.vector.scale > 0
                && (at.vector.in_bounds != InBounds::Span || function.shape(at.offset).stride().is_some())
                && self.get_common_length(&function.operands(stmt)).is_some()
        };
        require(is_well_typed && stmt.access().is_none_or(is_valid_access), || "wrong types, shapes or arity".into())
    }

    fn has_type(&self, value: Value, ty: Type, length: u32) -> bool {
        self.function.ty(value) == ty && self.function.shape(value).length() == length
    }

    fn are_scalars(&self, values: &[Value]) -> bool {
        self.get_common_length(values) == Some(1)
    }

    /// Returns the length of the vectors among `values`, or 1 if there are none, or `None` if they differ.
    fn get_common_length(&self, values: &[Value]) -> Option<u32> {
        let mut lengths = values.iter().map(|&value| self.function.shape(value).length());
        lengths.try_fold(1, |a, b| (a == b || a.min(b) == 1).then_some(a.max(b)))
    }

    fn is_valid_atomic(&self, op: AtomicOp, result: Value, operands: &[Value]) -> bool {
        let (ty, arity) = (self.function.ty(result), if op == AtomicOp::CompareExchange { 2 } else { 1 });
        matches!(ty, Type::I32 | Type::I64) && self.function.types(operands) == vec![ty; arity]
    }

    fn is_valid_host_call(&self, callee: HostFunction, operands: &[Value], results: &[Value]) -> bool {
        match (callee, &self.function.types(results)[..]) {
            (HostFunction::Print(format), []) => format.index() < self.format_count,
            (HostFunction::Probe(_), [] | [Type::I64]) => operands.len() <= crate::probe::MAX_PROBE_OPERANDS,
            _ => false,
        }
    }

    fn is_valid_sub_group(&self, op: SubGroupOp, operands: &[Value], results: &[Value]) -> bool {
        match (op, &self.function.types(operands)[..], &self.function.types(results)[..]) {
            (SubGroupOp::Barrier, [], []) | (SubGroupOp::Ballot, [Type::Bool], [Type::I64]) => true,
            (SubGroupOp::Shuffle, &[ty, Type::I32], &[result]) => ty == result && ty != Type::Bool,
            (SubGroupOp::Reduce(op), &[ty, Type::I32], &[result])
            | (SubGroupOp::InclusiveScan(op) | SubGroupOp::ExclusiveScan(op), &[ty], &[result]) => {
                ty == result && is_valid_binary(op, ty)
            }
            _ => false,
        }
    }

    fn is_valid_instruction(&self, Instruction { opcode, operands, results, mask }: &Instruction) -> bool {
        let function = self.function;
        let length = |value| function.shape(value).length();
        let matches_mask = |value| mask.is_none_or(|mask| self.has_type(mask, Type::Bool, length(value)));
        match (*opcode, &operands[..], &results[..]) {
            (Opcode::Read, &[address], &[value]) | (Opcode::Write | Opcode::StreamingWrite, &[address, value], []) => {
                self.has_type(address, Type::Ptr, 1) && function.ty(value) != Type::Bool && matches_mask(value)
            }
            (Opcode::Gather, &[addresses], &[value]) | (Opcode::Scatter, &[addresses, value], []) => {
                self.has_type(addresses, Type::Ptr, length(value)) && length(value) > 1 && matches_mask(value)
            }
            (Opcode::CheckBounds(_), &[is_in_bounds, _, _, _, _, _], []) => function.ty(is_in_bounds) == Type::Bool,
            (Opcode::MaskedLibcall(_), &[a, b], &[result]) => function.types(&[a, b, result]) == [Type::F64; 3],
            (Opcode::MaskedHostCall(callee), ..) => self.is_valid_host_call(callee, operands, results),
            (Opcode::SubGroup(op), ..) => self.is_valid_sub_group(op, operands, results),
            _ if mask.is_some() => false,
            (Opcode::Copy, ..) => are_assignable(function, operands, function, results),
            (Opcode::Get(variable), [], &[result]) => {
                function.variables.get(variable).is_some_and(|&(ty, length)| self.has_type(result, ty, length))
            }
            (Opcode::Set(variable), &[value], []) => function.variables.get(variable).is_some_and(|&(ty, length)| {
                ty == function.ty(value) && Shape::new(length, None).accepts(function.shape(value))
            }),
            (Opcode::AtomicUpdate(op), [address, values @ ..], &[result]) => {
                function.ty(*address) == Type::Ptr
                    && self.are_scalars(operands)
                    && self.is_valid_atomic(op, result, values)
            }
            (Opcode::Prefetch | Opcode::PrefetchForWrite, &[address], []) => self.has_type(address, Type::Ptr, 1),
            (Opcode::Permute, [indices, registers @ ..], &[result]) => {
                !registers.is_empty()
                    && operands.iter().all(|&operand| function.ty(operand) == Type::I32)
                    && self.has_type(result, Type::I32, length(*indices))
            }
            (Opcode::CompilerFence | Opcode::PollCancellation, [], []) => true,
            _ => false,
        }
    }

    pub(super) fn is_well_typed(&self, value: Value) -> bool {
        let (ty, op) = self.function.values[value];
        let type_of = |operand| self.function.ty(operand);
        let is_closed = op.operands().into_iter().all(|operand| type_of(operand) == ty);
        let has_valid_types = match op {
            Op::Bound => false,
            Op::Const(bits) => ty.truncate(bits) == bits,
            Op::Address(object) => ty == Type::I64 && object.index() < self.object_count,
            Op::Query(_, dimension) => ty == Type::I64 && dimension < 3,
            Op::Environment(environment) => ty == environment.ty(),
            Op::Unary(Unary::LeadingZeros | Unary::TrailingZeros | Unary::CountOnes | Unary::ReverseBits, _) => {
                is_closed && is_integer(ty)
            }
            Op::Unary(..) | Op::Fma(..) | Op::MulAdd(..) => is_closed && ty.is_float(),
            Op::Binary(op, ..) => is_closed && is_valid_binary(op, ty),
            Op::Compare(Compare::FEq | Compare::FNe | Compare::FLt | Compare::FLe, a, b) => {
                ty == Type::Bool && type_of(a) == type_of(b) && type_of(a).is_float()
            }
            Op::Compare(_, a, b) => ty == Type::Bool && type_of(a) == type_of(b) && is_integer(type_of(a)),
            Op::Cast(op, a) => is_valid_cast(op, type_of(a), ty),
            Op::Select(condition, a, b) => type_of(condition) == Type::Bool && type_of(a) == ty && type_of(b) == ty,
            Op::Libcall(..) => is_closed && ty == Type::F64 && self.are_scalars(&[value]),
            Op::Displace(address, bytes) => ty == Type::Ptr && type_of(address) == ty && is_integer(type_of(bytes)),
            Op::Shuffle(..) | Op::Insert(..) => is_closed,
            Op::Assume(_, low, high) => is_closed && is_integer(ty) && low <= high,
            Op::Extract(vector, lane) => type_of(vector) == ty && self.has_type(lane, Type::I64, 1),
            Op::CrossLane(op, a) => match op {
                CrossLane::Broadcast | CrossLane::Step => is_closed,
                CrossLane::Any | CrossLane::Likely => is_closed && ty == Type::Bool,
                CrossLane::MaskToBits => (type_of(a), ty) == (Type::Bool, Type::I64),
                CrossLane::BitsToMask => (type_of(a), ty) == (Type::I64, Type::Bool),
                CrossLane::Opaque => is_closed && ty == Type::I32,
                CrossLane::Bitcast => true,
            },
        };
        has_valid_types && self.has_valid_shape(value)
    }

    fn has_valid_shape(&self, value: Value) -> bool {
        use Binary::*;
        let function = self.function;
        let ((ty, op), shape) = (function.values[value], function.shape(value));
        let length = |operand| function.shape(operand).length();
        let stride = |operand| function.shape(operand).stride();
        match op {
            Op::Query(Query::GlobalId | Query::LocalId, _) => matches!(shape.stride(), Some(0 | 1)),
            Op::Extract(..) | Op::CrossLane(CrossLane::Any | CrossLane::MaskToBits, _) => shape == Shape::Scalar,
            Op::CrossLane(CrossLane::Step, first) => length(first) == 1 && matches!(shape, Shape::Linear { .. }),
            Op::CrossLane(CrossLane::Broadcast | CrossLane::BitsToMask, a) => {
                length(a) == 1 && shape.stride().is_none()
            }
            Op::CrossLane(CrossLane::Bitcast, a) => function.ty(a).bits() * length(a) == ty.bits() * shape.length(),
            Op::Shuffle(a, b, id) => {
                let indices = &function.shuffles[id];
                length(a) == length(b)
                    && length(a) > 1
                    && shape == Shape::Vector(indices.len() as u32)
                    && indices.iter().all(|&index| index < 2 * length(a))
            }
            Op::Insert(vector, scalar, lane) => {
                shape == Shape::Vector(length(vector)) && length(scalar) == 1 && u32::from(lane) < length(vector)
            }
            _ if self.are_scalars(&op.operands()) => shape == Shape::Scalar,
            _ if let Shape::Vector(length) = shape => self.get_common_length(&op.operands()) == Some(length),
            // Only a range analysis can determine whether an extension preserves the stride.
            Op::Cast(Cast::SignExtend | Cast::ZeroExtend, a) => shape == function.shape(a),
            // And only an alignment analysis whether these do.
            Op::Binary(And | Or | Xor | LShr | AShr | UDiv | URem, a, b) | Op::Compare(_, a, b) => {
                stride(a).and(stride(b)).is_some()
            }
            Op::Select(condition, a, b) => length(condition) == 1 && [stride(a), stride(b)] == [shape.stride(); 2],
            _ => function.propagate_stride(ty, op, stride) == shape.stride(),
        }
    }
}

fn is_integer(ty: Type) -> bool {
    matches!(ty, Type::I8 | Type::I16 | Type::I32 | Type::I64)
}

fn is_valid_binary(op: Binary, ty: Type) -> bool {
    use Binary::*;
    match op {
        And | Or | Xor => is_integer(ty) || ty == Type::Bool,
        Offset => ty == Type::I64,
        DotBytes => ty == Type::I32,
        FAdd | FSub | FMul | FDiv | FMin | FMax | CopySign => ty.is_float(),
        _ => is_integer(ty),
    }
}

fn is_valid_cast(op: Cast, from: Type, to: Type) -> bool {
    match op {
        Cast::Truncate => is_integer(from) && is_integer(to) && to.bits() < from.bits(),
        Cast::SignExtend | Cast::ZeroExtend => !from.is_float() && is_integer(to) && to.bits() > from.bits(),
        Cast::FloatToSigned | Cast::FloatToUnsigned => from.is_float() && is_integer(to),
        Cast::SignedToFloat | Cast::UnsignedToFloat => is_integer(from) && to.is_float(),
        Cast::Uninitialized => from == Type::I64,
        Cast::FloatResize => from.is_float() && to.is_float() && from != to,
        Cast::HalfToFloat => (from, to) == (Type::I16, Type::F32),
        Cast::FloatToHalf => (from, to) == (Type::F32, Type::I16),
        Cast::Reinterpret => is_integer(from) != is_integer(to) && from.bits() == to.bits(),
    }
}
