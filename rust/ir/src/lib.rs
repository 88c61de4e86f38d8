//! The IR: SSA with structured control flow. Scalar IR describes what one work-item does, and vector IR, which adds
//! the types of the `vector` module, describes several work-items in the lanes of a vector.
//!
//! In scalar IR every operation is defined for every input, so no program has undefined behavior. Vectors and small
//! structs are several scalars. Variables are [`Object`]s in memory, which a back end may promote to values.
#![forbid(unsafe_code)]

mod builder;
mod eval;
mod fault;
mod format;
mod function;
mod launch;
mod libcall;
mod module;
mod op;
pub mod pointer;
pub mod probe;
mod sub_group;
mod text;
mod vector;
mod verify;
mod written_objects;

pub use builder::Builder;
pub use fault::{Fault, Violation, describe_work_item};
pub use format::{Format, Operand, Strings};
pub use function::{Access, AtomicOp, Block, Function, Jump, Label, Location, Stmt, Value, Values};
pub use launch::{Argument, ImageLayout, Range, Scalars, split_linear_id};
pub use libcall::Libcall;
pub use module::{
    FormatId, FunctionId, ImageAccess, ImageKind, Kernel, Module, Object, ObjectId, Parameter, ParameterKind, Space,
    Storage,
};
pub use op::{Binary, Cast, Compare, Op, Query, Type, Unary};
pub use probe::{HostFunction, Probe};
pub use sub_group::{DEFAULT_SUB_GROUP_SIZE, SUB_GROUP_SIZES, SubGroupOp};
pub use vector::{
    AccessStrategy, CrossLane, Environment, InBounds, Instruction, Opcode, Shape, ShuffleId, Variable, VectorAccess,
};
pub use written_objects::find_written_objects;
