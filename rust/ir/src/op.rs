//! Scalar types and the pure operations on them.

use crate::{CrossLane, Environment, Libcall, ObjectId, ShuffleId, Value, Values};
use borsh::{BorshDeserialize, BorshSerialize};
use smallvec::SmallVec;
use strum::{Display, EnumString};

/// Integers have no sign of their own. A pointer is an `I64`, packed as [`crate::pointer`] describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, BorshSerialize, BorshDeserialize)]
#[strum(serialize_all = "lowercase")]
pub enum Type {
    /// Never in memory.
    Bool,
    I8,
    I16,
    I32,
    I64,
    F32,
    F64,
    /// A host address, in vector IR only.
    Ptr,
}

impl Type {
    /// Of 1, 2, 4 or 8 bytes.
    pub fn integer(bytes: u32) -> Self {
        [Type::I8, Type::I16, Type::I32, Type::I64][bytes.ilog2() as usize]
    }

    pub fn bits(self) -> u32 {
        match self {
            Type::Bool => 1,
            Type::I8 => 8,
            Type::I16 => 16,
            Type::I32 | Type::F32 => 32,
            Type::I64 | Type::F64 | Type::Ptr => 64,
        }
    }

    pub fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Type::F32 | Type::F64)
    }

    /// Values are held in a `u64`, with the bits above their type's width clear.
    pub fn truncate(self, bits: u64) -> u64 {
        bits & (u64::MAX >> (64 - self.bits()))
    }

    pub fn sign_extend(self, bits: u64) -> i64 {
        let shift = 64 - self.bits();
        (bits as i64) << shift >> shift
    }
}

/// What defines a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// A parameter of the function or of a label, or the result of a statement that is not a `Let`.
    Bound,
    Const(u64),
    /// A pointer to the start of a variable.
    Address(ObjectId),
    /// An `I64` about the launch, in dimension 0, 1 or 2.
    Query(Query, u8),
    Unary(Unary, Value),
    Binary(Binary, Value, Value),
    Compare(Compare, Value, Value),
    /// To the type of the value being defined.
    Cast(Cast, Value),
    Select(Value, Value, Value),
    /// `a * b + c`, rounded once.
    Fma(Value, Value, Value),
    /// `a * b + c`, rounded once if the host [can do that quickly](clove_target::has_fused_multiply_add), else twice.
    MulAdd(Value, Value, Value),
    /// A slow call for each work-item. A function of one argument is given it twice.
    Libcall(Libcall, Value, Value),
    /// Its operand, a signed integer that is between these inclusive bounds wherever the result is used. In an
    /// inactive lane it may be outside them.
    Assume(Value, i32, i32),
    /// This and the following operations are in vector IR only.
    Environment(Environment),
    CrossLane(CrossLane, Value),
    /// Selects lanes from the concatenation of two vectors of one length.
    Shuffle(Value, Value, ShuffleId),
    /// One lane of a vector, by an `I64` index that is less than its length.
    Extract(Value, Value),
    /// A vector, with a scalar in place of one lane.
    Insert(Value, Value, u8),
    /// A `Ptr` moved by a signed number of bytes.
    Displace(Value, Value),
}

impl Op {
    /// A leaf needs no `Let`: it is in scope everywhere in its function.
    pub fn is_leaf(self) -> bool {
        matches!(self, Op::Const(_) | Op::Address(_) | Op::Query(..) | Op::Environment(_))
    }

    /// Returns whether each lane of the result depends only on the same lane of the operands.
    pub fn is_elementwise(self) -> bool {
        !matches!(self, Op::Bound | Op::CrossLane(..) | Op::Shuffle(..) | Op::Extract(..) | Op::Insert(..))
    }

    pub fn map_operands(self, mut map: impl FnMut(Value) -> Value) -> Op {
        match self {
            Op::Bound | Op::Const(_) | Op::Address(_) | Op::Query(..) | Op::Environment(_) => self,
            Op::CrossLane(op, a) => Op::CrossLane(op, map(a)),
            Op::Shuffle(a, b, id) => Op::Shuffle(map(a), map(b), id),
            Op::Extract(a, b) => Op::Extract(map(a), map(b)),
            Op::Insert(a, b, lane) => Op::Insert(map(a), map(b), lane),
            Op::Assume(a, low, high) => Op::Assume(map(a), low, high),
            Op::Displace(a, b) => Op::Displace(map(a), map(b)),
            Op::Unary(op, a) => Op::Unary(op, map(a)),
            Op::Binary(op, a, b) => Op::Binary(op, map(a), map(b)),
            Op::Compare(op, a, b) => Op::Compare(op, map(a), map(b)),
            Op::Cast(op, a) => Op::Cast(op, map(a)),
            Op::Select(a, b, c) => Op::Select(map(a), map(b), map(c)),
            Op::Fma(a, b, c) => Op::Fma(map(a), map(b), map(c)),
            Op::MulAdd(a, b, c) => Op::MulAdd(map(a), map(b), map(c)),
            Op::Libcall(function, a, b) => Op::Libcall(function, map(a), map(b)),
        }
    }

    pub fn operands(self) -> Values {
        let mut operands = SmallVec::new();
        self.map_operands(|value| {
            operands.push(value);
            value
        });
        operands
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Query {
    /// Includes the global offset.
    GlobalId,
    LocalId,
    GroupId,
    GlobalSize,
    LocalSize,
    NumGroups,
    GlobalOffset,
    /// The same in every dimension, as is `SubGroupSize`.
    WorkDim,
    SubGroupSize,
    /// The queries above describe one [part](crate::Range::split) of a launch. These describe the launch as it was
    /// enqueued.
    LaunchSize,
    LaunchOffset,
    LaunchGroups,
    EnqueuedLocalSize,
    /// The id in the launch of the part's first work-group.
    FirstGroup,
}

impl Query {
    /// Returns the query that has the same value if the launch has only one part.
    pub fn to_whole_launch(self) -> Self {
        match self {
            Self::LaunchSize => Self::GlobalSize,
            Self::LaunchOffset => Self::GlobalOffset,
            Self::LaunchGroups => Self::NumGroups,
            Self::EnqueuedLocalSize => Self::LocalSize,
            other => other,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Unary {
    /// The width of the type for zero, as is `TrailingZeros`.
    LeadingZeros,
    TrailingZeros,
    CountOnes,
    ReverseBits,
    FNeg,
    FAbs,
    Sqrt,
    /// `1 / sqrt(x)` within 2 ulp. The only operation whose bits may differ between back ends.
    Rsqrt,
    Floor,
    Ceil,
    Trunc,
    /// To the nearest integer, ties to even.
    Rint,
}

/// Both operands have the result's type. Integer arithmetic wraps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, BorshSerialize, BorshDeserialize)]
#[strum(serialize_all = "lowercase")]
pub enum Binary {
    Add,
    Sub,
    Mul,
    /// In every division and remainder, a divisor of zero counts as one.
    SDiv,
    UDiv,
    SRem,
    URem,
    /// `And`, `Or` and `Xor` also take `Bool`s.
    And,
    Or,
    Xor,
    /// Shift and rotation counts are taken modulo the width.
    Shl,
    LShr,
    AShr,
    RotateLeft,
    SMin,
    SMax,
    UMin,
    UMax,
    SMulHigh,
    UMulHigh,
    SAddSat,
    UAddSat,
    SSubSat,
    USubSat,
    /// Of `I32`s: the sum of the products of the first operand's unsigned bytes and the second's signed ones.
    DotBytes,
    /// A pointer moved by a signed number of bytes. It never leaves its object for another.
    Offset,
    FAdd,
    FSub,
    FMul,
    FDiv,
    /// `b < a || isnan(a) ? b : a`
    FMin,
    /// `b > a || isnan(a) ? b : a`
    FMax,
    CopySign,
}

/// Of the float comparisons, only `FNe` holds for a NaN. `Bool`s are not compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Compare {
    Eq,
    Ne,
    SLt,
    SLe,
    ULt,
    ULe,
    FEq,
    FNe,
    FLt,
    FLe,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Cast {
    /// To a narrower integer, never to `Bool`.
    Truncate,
    /// From a `Bool` or a narrower integer, as is `ZeroExtend`.
    SignExtend,
    ZeroExtend,
    /// Towards zero and saturating, with zero for a NaN, as is `FloatToUnsigned`.
    FloatToSigned,
    FloatToUnsigned,
    /// To nearest even, as are `UnsignedToFloat` and `FloatResize`.
    SignedToFloat,
    UnsignedToFloat,
    FloatResize,
    /// From the `I16` bits of a half to an `F32`. Either way, a NaN becomes quiet and keeps the top of its payload.
    HalfToFloat,
    /// The inverse, to nearest even.
    FloatToHalf,
    /// Between an integer and the float or `Ptr` of its width.
    Reinterpret,
    /// The first contents of the variable whose pointer has the operand's bits. Instrumentation replaces it by zero.
    Uninitialized,
}
