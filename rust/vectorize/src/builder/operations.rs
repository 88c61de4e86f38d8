//! Pure operations, with their shapes inferred and constants folded.

use super::Builder;
use clove_ir::{Binary, Cast, Compare, CrossLane, Environment, Op, Query, Shape, Type, Unary, Value, pointer};

/// An index within a compact object does not wrap if it is moved by less than this.
const MAX_DISPLACEMENT: u64 = 1 << 23;

impl Builder<'_> {
    /// Adds an elementwise operation.
    pub fn build(&self, ty: Type, op: Op) -> Value {
        let get_operand = |operand| Some((self.ty(operand), self.get_constant(operand)?));
        if let Some(bits) = op.eval(ty, get_operand) {
            return self.constant(ty, bits as i64);
        }
        let length = op.operands().iter().map(|&operand| self.length(operand)).max().unwrap_or(1);
        let stride = self.with_function(|it| it.propagate_stride(ty, op, |operand| it.shape(operand).stride()));
        self.emit(ty, op, Shape::new(length, stride))
    }

    pub fn constant(&self, ty: Type, bits: i64) -> Value {
        self.emit(ty, Op::Const(ty.truncate(bits as u64)), Shape::Scalar)
    }

    pub fn i64(&self, value: i64) -> Value {
        self.constant(Type::I64, value)
    }

    /// Returns a constant with the element type of `other`.
    pub fn constant_like(&self, other: Value, bits: i64) -> Value {
        self.constant(self.ty(other), bits)
    }

    pub fn environment(&self, environment: Environment) -> Value {
        self.emit(environment.ty(), Op::Environment(environment), Shape::Scalar)
    }

    pub fn frame_word(&self, index: usize) -> Value {
        self.environment(Environment::FrameWord(index as u32))
    }

    pub fn query(&self, query: Query, dimension: usize) -> Value {
        let is_linear = matches!(query, Query::GlobalId | Query::LocalId) && dimension == self.context.factor.dimension;
        self.emit(Type::I64, Op::Query(query, dimension as u8), Shape::new(self.width(), Some(is_linear.into())))
    }

    pub fn unary(&self, op: Unary, a: Value) -> Value {
        self.build(self.ty(a), Op::Unary(op, a))
    }

    pub fn binary(&self, op: Binary, a: Value, b: Value) -> Value {
        let ty = self.ty(a);
        match (op, self.get_constant(a), self.get_constant(b)) {
            (Binary::Add | Binary::Sub | Binary::Or | Binary::Shl | Binary::LShr, _, Some(0)) => a,
            (Binary::Mul | Binary::UDiv, _, Some(1)) => a,
            (Binary::Add, Some(0), _) | (Binary::Mul, _, Some(0)) => b,
            (Binary::And, Some(1), _) if ty == Type::Bool => b,
            (Binary::And, _, Some(1)) if ty == Type::Bool => a,
            _ => self.build(ty, Op::Binary(op, a, b)),
        }
    }

    pub fn binary_constant(&self, op: Binary, a: Value, constant: i64) -> Value {
        self.binary(op, a, self.constant_like(a, constant))
    }

    pub fn add(&self, a: Value, b: Value) -> Value {
        self.binary(Binary::Add, a, b)
    }

    pub fn add_constant(&self, a: Value, constant: i64) -> Value {
        self.binary_constant(Binary::Add, a, constant)
    }

    pub fn sub(&self, a: Value, b: Value) -> Value {
        self.binary(Binary::Sub, a, b)
    }

    pub fn mul(&self, a: Value, b: Value) -> Value {
        self.binary(Binary::Mul, a, b)
    }

    pub fn mul_constant(&self, a: Value, constant: i64) -> Value {
        self.binary_constant(Binary::Mul, a, constant)
    }

    pub fn and(&self, a: Value, b: Value) -> Value {
        self.binary(Binary::And, a, b)
    }

    pub fn not(&self, a: Value) -> Value {
        self.binary_constant(Binary::Xor, a, -1)
    }

    /// Returns `condition` in the lanes of `mask`, and false in the others.
    pub fn and_mask(&self, mask: Option<Value>, condition: Value) -> Value {
        mask.map_or(condition, |mask| self.and(mask, condition))
    }

    pub fn compare(&self, op: Compare, a: Value, b: Value) -> Value {
        self.build(Type::Bool, Op::Compare(op, a, b))
    }

    pub fn compare_constant(&self, op: Compare, a: Value, constant: i64) -> Value {
        self.compare(op, a, self.constant_like(a, constant))
    }

    pub fn select(&self, condition: Value, a: Value, b: Value) -> Value {
        self.build(self.ty(a), Op::Select(condition, a, b))
    }

    /// Returns `value` itself if it has the type already.
    pub fn cast(&self, op: Cast, value: Value, ty: Type) -> Value {
        if self.ty(value) == ty { value } else { self.build(ty, Op::Cast(op, value)) }
    }

    /// Returns the low 32 bits of an integer, computed in 32 bits as far back as is cheap.
    pub fn narrow(&self, value: Value) -> Value {
        self.narrow_to_depth(value, 6)
    }

    fn narrow_to_depth(&self, value: Value, depth: u32) -> Value {
        match self.op(value) {
            Op::Cast(Cast::SignExtend | Cast::ZeroExtend, narrow) if self.ty(narrow) == Type::I32 => narrow,
            Op::Binary(op @ (Binary::Add | Binary::Sub | Binary::Mul), a, b)
                if depth > 0 && self.ty(value) == Type::I64 && self.shape(value).stride().is_none() =>
            {
                self.binary(op, self.narrow_to_depth(a, depth - 1), self.narrow_to_depth(b, depth - 1))
            }
            _ => self.cast(Cast::Truncate, value, Type::I32),
        }
    }

    /// Returns a scalar and a small constant whose sum, wrapping, is the first lane of an integer.
    pub fn split_first_lane(&self, value: Value) -> (Value, i64) {
        let (ty, depth) = (self.ty(value), if self.context.is_optimized_tier() { 8 } else { 1 });
        match self.split_constant_term(value, ty, depth) {
            (root, constant) if ty.sign_extend(constant as u64).unsigned_abs() < MAX_DISPLACEMENT => {
                (root, ty.sign_extend(constant as u64))
            }
            _ => (self.extract_constant(value, 0), 0),
        }
    }

    /// Computes in `ty`, which is no wider than the type of `value`.
    fn split_constant_term(&self, value: Value, ty: Type, depth: u32) -> (Value, i64) {
        let split = |operand| self.split_constant_term(operand, ty, depth - 1);
        match self.op(value) {
            Op::Const(bits) => (self.constant(ty, 0), bits as i64),
            Op::Binary(Binary::Add, a, b) if depth > 0 => {
                let [(a, x), (b, y)] = [a, b].map(split);
                (self.add(a, b), x.wrapping_add(y))
            }
            Op::Binary(Binary::Mul, a, b)
                if depth > 1
                    && let Some(factor) = self.get_constant(b) =>
            {
                let (root, constant) = split(a);
                (self.mul_constant(root, factor as i64), constant.wrapping_mul(factor as i64))
            }
            Op::Assume(a, ..) | Op::Cast(Cast::Truncate | Cast::SignExtend | Cast::ZeroExtend, a)
                if depth > 0 && self.ty(a).bits() >= ty.bits() =>
            {
                split(a)
            }
            _ => (self.cast(Cast::Truncate, self.extract_constant(value, 0), ty), 0),
        }
    }

    pub fn displace(&self, address: Value, bytes: Value) -> Value {
        if self.get_constant(bytes) == Some(0) { address } else { self.build(Type::Ptr, Op::Displace(address, bytes)) }
    }

    pub fn displace_constant(&self, address: Value, bytes: i64) -> Value {
        self.displace(address, self.i64(bytes))
    }

    /// Returns the offset of a [packed pointer](pointer) in its object.
    pub fn get_pointer_offset(&self, packed: Value) -> Value {
        let shift = i64::from(64 - pointer::OFFSET_BITS);
        self.binary_constant(Binary::AShr, self.binary_constant(Binary::Shl, packed, shift), shift)
    }

    pub fn cross_lane(&self, op: CrossLane, value: Value, ty: Type, length: u32) -> Value {
        self.emit(ty, Op::CrossLane(op, value), Shape::new(length, None))
    }

    /// Returns a vector as it is.
    pub fn broadcast(&self, value: Value) -> Value {
        match (self.length(value), self.width()) {
            (1, width @ 2..) => self.cross_lane(CrossLane::Broadcast, value, self.ty(value), width),
            _ => value,
        }
    }

    /// Returns the value whose lanes are `first`, `first + stride` and so on.
    pub fn step(&self, first: Value, stride: i64) -> Value {
        match Shape::new(self.width(), Some(self.ty(first).sign_extend(stride as u64))) {
            Shape::Scalar => first,
            shape => self.emit(self.ty(first), Op::CrossLane(CrossLane::Step, first), shape),
        }
    }

    /// A scalar is the same in every lane.
    pub fn extract(&self, value: Value, lane: Value) -> Value {
        if self.length(value) == 1 { value } else { self.emit(self.ty(value), Op::Extract(value, lane), Shape::Scalar) }
    }

    pub fn extract_constant(&self, value: Value, lane: u32) -> Value {
        self.extract(value, self.i64(lane.into()))
    }

    /// Returns the vector that has these scalars as its lanes.
    pub fn build_vector(&self, mut lanes: impl Iterator<Item = Value>) -> Value {
        let first = self.broadcast(lanes.next().expect("a vector has a lane"));
        (1..).zip(lanes).fold(first, |vector, (lane, scalar)| {
            self.emit(self.ty(vector), Op::Insert(vector, scalar, lane), self.shape(vector))
        })
    }

    pub fn shuffle(&self, a: Value, b: Value, indices: impl Iterator<Item = u32>) -> Value {
        let indices: Vec<u32> = indices.collect();
        let shape = Shape::Vector(indices.len() as u32);
        self.emit(self.ty(a), Op::Shuffle(a, b, self.with_function(|it| it.shuffles.push(indices))), shape)
    }

    pub fn slice(&self, vector: Value, first: u32, length: u32) -> Value {
        self.shuffle(vector, vector, first..first + length)
    }

    /// Joins vectors of one length. The last is repeated to make their number a power of two.
    pub fn concatenate(&self, mut parts: Vec<Value>) -> Value {
        while parts.len() > 1 {
            let join = |pair: &[Value]| self.shuffle(pair[0], pair[pair.len() - 1], 0..2 * self.length(pair[0]));
            parts = parts.chunks(2).map(join).collect();
        }
        parts[0]
    }

    /// Moves the lanes up by `distance`, with the identity of `op` below them.
    pub fn shift_lanes(&self, op: Binary, lanes: Value, distance: u32) -> Value {
        let (identity, width) = (self.constant_like(lanes, op.get_identity(self.ty(lanes)) as i64), self.width());
        self.shuffle(self.broadcast(identity), lanes, width - distance..2 * width - distance)
    }

    /// Combines each lane with all those below it.
    pub fn scan(&self, op: Binary, lanes: Value) -> Value {
        (0..self.width().ilog2())
            .fold(lanes, |lanes, level| self.binary(op, self.shift_lanes(op, lanes, 1 << level), lanes))
    }

    pub fn any(&self, mask: Value) -> Value {
        if self.length(mask) == 1 { mask } else { self.cross_lane(CrossLane::Any, mask, Type::Bool, 1) }
    }

    pub fn all(&self, mask: Value) -> Value {
        self.not(self.any(self.not(mask)))
    }

    pub fn likely(&self, condition: Value) -> Value {
        match self.get_constant(condition) {
            Some(_) => condition,
            None => self.cross_lane(CrossLane::Likely, condition, Type::Bool, 1),
        }
    }

    /// Returns `mask`, or all lanes if there is none.
    pub fn get_active_lanes(&self, mask: Option<Value>) -> Value {
        self.broadcast(mask.unwrap_or_else(|| self.constant(Type::Bool, 1)))
    }

    /// Returns a bit for each active lane.
    pub fn get_mask_bits(&self, mask: Option<Value>) -> Value {
        match mask {
            Some(mask) => self.cross_lane(CrossLane::MaskToBits, self.broadcast(mask), Type::I64, 1),
            None => self.i64((u64::MAX >> (64 - self.width())) as i64),
        }
    }
}
