//! What the vector IR adds to the scalar IR.
//!
//! In vector IR a value has a [`Shape`], every branch condition is a scalar, and every side effect has an explicit
//! mask. An operation applies to each lane, and broadcasts its scalar operands. Lanes that are masked off compute
//! arbitrary values. Code that accesses memory runs only while at least one lane is active.

use crate::{AtomicOp, Function, HostFunction, Libcall, ObjectId, Op, SubGroupOp, Type, Value, Values};
use cranelift_entity::entity_impl;
use strum::{Display, EnumString};

/// How many lanes a value has, and what is known of their relation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Shape {
    #[default]
    Scalar,
    /// Each lane is the one before it plus `stride`, which is not zero, wrapping.
    Linear {
        length: u32,
        stride: i64,
    },
    Vector(u32),
}

impl Shape {
    /// Returns the shape of `length` lanes that are `stride` apart, or unrelated if `stride` is `None`.
    pub fn new(length: u32, stride: Option<i64>) -> Self {
        match (length, stride) {
            (1, _) | (_, Some(0)) => Self::Scalar,
            (_, Some(stride)) => Self::Linear { length, stride },
            (_, None) => Self::Vector(length),
        }
    }

    pub fn length(self) -> u32 {
        match self {
            Self::Scalar => 1,
            Self::Linear { length, .. } | Self::Vector(length) => length,
        }
    }

    pub fn stride(self) -> Option<i64> {
        match self {
            Self::Scalar => Some(0),
            Self::Linear { stride, .. } => Some(stride),
            Self::Vector(_) => None,
        }
    }

    /// Returns whether a parameter or variable of this shape can receive a value of the shape `source`.
    pub fn accepts(self, source: Self) -> bool {
        self == source || matches!(self, Self::Vector(length) if [1, length].contains(&source.length()))
    }
}

impl Function {
    /// Returns the *wide mask* that `mask` is derived from, if any: opaque `I32` lanes with all their bits equal.
    pub fn find_wide_mask(&self, mask: Value) -> Option<Value> {
        let Op::Compare(crate::Compare::SLt, wide, _) = self.op(mask) else { return None };
        matches!(self.op(wide), Op::CrossLane(CrossLane::Opaque, _)).then_some(wide)
    }

    /// Returns whether a condition has the hint that it is true.
    pub fn is_likely(&self, condition: Value) -> bool {
        matches!(self.op(condition), Op::CrossLane(CrossLane::Likely, _))
    }

    /// Returns the stride of an operation that preserves linearity, given the strides of its operands.
    pub fn propagate_stride(&self, ty: Type, op: Op, get_stride: impl Fn(Value) -> Option<i64>) -> Option<i64> {
        use crate::{Binary, Cast};
        let stride = match op {
            Op::Binary(Binary::Add, a, b) => get_stride(a)?.wrapping_add(get_stride(b)?),
            Op::Binary(Binary::Sub, a, b) => get_stride(a)?.wrapping_sub(get_stride(b)?),
            Op::Binary(Binary::Mul, a, b) => get_stride(a)?.wrapping_mul(self.signed_constant(b)?),
            Op::Cast(Cast::Truncate, a) | Op::Assume(a, ..) => get_stride(a)?,
            _ => return None,
        };
        Some(ty.sign_extend(stride as u64))
    }
}

/// A stack slot of a function. It carries the values that lanes assign at different times, and serves as a buffer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Variable(u32);
entity_impl!(Variable, "var");

/// An index into [`Function::shuffles`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ShuffleId(u32);
entity_impl!(ShuffleId, "shuffle");

/// A scalar that does not change during one call of the compiled code, except where noted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Environment {
    /// An `I64` of the launch's argument frame.
    FrameWord(u32),
    /// The `I64` id of the first work-group to run, in one dimension.
    FirstGroup(u8),
    /// The `I64` id after the last work-group to run, in the vectorized dimension.
    EndGroup,
    /// The `I64` offset in the scratch memory of the current vector's private memory. It changes as the ids do.
    PrivateOffset,
    /// The address of the thread's scratch memory.
    Scratch,
    ConstantAddress(ObjectId),
    VariableAddress(Variable),
}

impl Environment {
    pub fn ty(self) -> Type {
        match self {
            Self::FrameWord(_) | Self::FirstGroup(_) | Self::EndGroup | Self::PrivateOffset => Type::I64,
            Self::Scratch | Self::ConstantAddress(_) | Self::VariableAddress(_) => Type::Ptr,
        }
    }
}

/// An operation on all the lanes of one operand. The type and shape of the result complete its meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum CrossLane {
    Broadcast,
    /// From a scalar to the linear value whose first lane it is.
    Step,
    /// Whether any lane of a mask is true. In scalar IR, it is true at least if its operand is, and the work-items that
    /// run together agree on it.
    Any,
    /// From a mask to the low bits of an `I64`.
    MaskToBits,
    BitsToMask,
    /// The same bytes with another element type.
    Bitcast,
    /// The same `I32` lanes, of which LLVM then knows nothing.
    Opaque,
    /// The same condition, with the hint that it is true.
    Likely,
}

/// How the lanes of a load or store reach memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum AccessStrategy {
    /// Suits any addresses.
    #[default]
    GatherScatter,
    /// The lanes have one address, or one index into their interleaved private copies.
    Uniform,
    /// Contiguous vectors and shuffles, for lanes that are a few elements apart.
    Interleaved,
    /// A scalar access for each lane, for lanes that are a constant distance apart.
    Strided,
    /// A short vector for each lane, and a transposition.
    Transposed,
    /// All that the lanes can reach is loaded into registers, and permuted.
    Table,
    /// Like `Table` for the bytes around the lanes, if a test finds the lanes close together.
    Window,
    /// Every element of a private array is visited under a mask.
    Select,
}

/// What is known to be inside the object of an access.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum InBounds {
    /// The access checks its own bounds, as in scalar IR.
    #[default]
    Unknown,
    ActiveLanes,
    /// Every byte from the lowest lane's to the highest lane's, whether or not those are active. In scratch memory, the
    /// bytes of inactive lanes need only be mapped.
    Span,
}

/// The attributes of an [`Access`](crate::Access) in vector IR. It starts `offset * scale + bias` bytes into its
/// object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VectorAccess {
    /// `None` if all lanes are active.
    pub mask: Option<Value>,
    pub scale: i32,
    pub bias: i32,
    /// Whether a fault reports an `I32` offset as unsigned. Either way, one with its top bit set is out of bounds.
    pub is_unsigned: bool,
    /// The address and size of an object that is known only at run time.
    pub resolved: Option<[Value; 2]>,
    /// Identifies the source accesses that were merged into this one.
    pub group: Option<u32>,
    pub strategy: AccessStrategy,
    /// For [`AccessStrategy::Table`], the bytes at the start of the object that the lanes can reach.
    pub table_size: u32,
    pub in_bounds: InBounds,
    /// Whether a store may bypass the cache.
    pub is_streaming: bool,
    /// Whether an atomic operation goes to a copy that no other thread accesses.
    pub is_privatized: bool,
}

impl Default for VectorAccess {
    fn default() -> Self {
        Self {
            mask: None,
            scale: 1,
            bias: 0,
            is_unsigned: false,
            resolved: None,
            group: None,
            strategy: AccessStrategy::default(),
            table_size: 0,
            in_bounds: InBounds::default(),
            is_streaming: false,
            is_privatized: false,
        }
    }
}

#[derive(Clone, Debug, Hash)]
pub struct Instruction {
    pub opcode: Opcode,
    pub operands: Values,
    pub results: Values,
    /// `None` if all lanes are active.
    pub mask: Option<Value>,
}

/// The memory instructions take `Ptr` addresses of any alignment, and check nothing. A lane that is masked off
/// accesses nothing, and reads as zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Opcode {
    /// Defines each result as the corresponding operand.
    Copy,
    Get(Variable),
    Set(Variable),
    /// `(address)`: loads a scalar, or a contiguous vector.
    Read,
    /// `(address, value)`
    Write,
    /// `(address, value)`: a `Write` of whole aligned cache lines that bypasses the cache.
    StreamingWrite,
    /// `(addresses)`
    Gather,
    /// `(addresses, values)`
    Scatter,
    /// `(address, operands...)`, all scalars. The result is the old value.
    AtomicUpdate(AtomicOp),
    /// `(address)`, which need not be valid.
    Prefetch,
    PrefetchForWrite,
    /// `(indices, registers...)`: selects `I32` lanes. An index that is out of range selects any of them.
    Permute,
    /// Keeps LLVM from moving memory accesses across it.
    CompilerFence,
    /// `(is_in_bounds, index, pointer, global ids...)`: ends the launch with a fault at the given site unless
    /// `is_in_bounds` is true in every active lane. The other operands are for the message.
    CheckBounds(u32),
    /// Ends the launch if it has been cancelled.
    PollCancellation,
    /// `(a, b)`: an [`Op::Libcall`] for each active lane.
    MaskedLibcall(Libcall),
    /// A [`Stmt::HostCall`](crate::Stmt::HostCall) for each active lane.
    MaskedHostCall(HostFunction),
    /// A [`Stmt::SubGroup`](crate::Stmt::SubGroup) of the active lanes. Its result is a scalar if it is uniform.
    SubGroup(SubGroupOp),
}
