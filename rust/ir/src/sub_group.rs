//! The operations across the work-items of a sub-group.
//!
//! Those that reach one together are its *active* work-items. They are the ones that took the same path: work-items
//! that part at a construct meet again at its exit, and at the end of each iteration of a loop.

use crate::{Binary, Type};
use std::fmt;

/// The size of a sub-group unless the kernel requires another. It is the same on every processor.
pub const DEFAULT_SUB_GROUP_SIZE: u32 = 16;
pub const SUB_GROUP_SIZES: [u32; 5] = [4, 8, 16, 32, 64];

/// An inactive work-item contributes zero to a shuffle, and the [identity](Binary::get_identity) to the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SubGroupOp {
    /// `()`: orders the work-items' accesses. It has no result.
    Barrier,
    /// `(condition)`: an `I64` with a bit for each active work-item in which it is true.
    Ballot,
    /// `(value, index)`: the value of the work-item with that `I32` index, modulo the size.
    Shuffle,
    /// `(value, cluster size)`: combines neighbors, then neighboring pairs and so on, while fewer than that `I32`.
    Reduce(Binary),
    /// `(value)`: combines each value with the one 1, 2, 4 and so on before it.
    InclusiveScan(Binary),
    ExclusiveScan(Binary),
}

impl SubGroupOp {
    /// Returns the result for each work-item, from the operands of the active ones. `ty` is that of the first operand.
    pub fn eval(self, ty: Type, operands: &[Option<[u64; 2]>]) -> Vec<u64> {
        let size = operands.len();
        let list = |index: usize, inactive| operands.iter().map(move |it| it.map_or(inactive, |it| it[index]));
        let distances = || (0..size.ilog2()).map(|level| 1 << level);
        match self {
            Self::Barrier => vec![0; size],
            Self::Ballot => vec![list(0, 0).rfold(0, |bits, bit| bits << 1 | bit); size],
            Self::Shuffle => list(1, 0).map(|index| operands[index as usize % size].map_or(0, |it| it[0])).collect(),
            Self::Reduce(op) => {
                // Inactive work-items take the cluster size of the first active one, as all must.
                let cluster_size = operands.iter().flatten().next().map_or(0, |it| it[1] as usize);
                let combine = |values: Vec<u64>, distance: usize| {
                    (0..size).map(|lane| op.eval(ty, values[lane & !distance], values[lane | distance])).collect()
                };
                distances().filter(|&it| it < cluster_size).fold(list(0, op.get_identity(ty)).collect(), combine)
            }
            Self::InclusiveScan(op) | Self::ExclusiveScan(op) => {
                let identity = op.get_identity(ty);
                let shift = |values: &[u64], distance| [&vec![identity; distance], &values[..size - distance]].concat();
                let combine = |values: Vec<u64>, distance| {
                    shift(&values, distance).into_iter().zip(values).map(|(a, b)| op.eval(ty, a, b)).collect()
                };
                let prefixes = distances().fold(list(0, identity).collect(), combine);
                shift(&prefixes, (self == Self::ExclusiveScan(op)).into())
            }
        }
    }
}

impl fmt::Display for SubGroupOp {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Barrier => write!(f, "barrier"),
            Self::Ballot => write!(f, "ballot"),
            Self::Shuffle => write!(f, "shuffle"),
            Self::Reduce(op) => write!(f, "reduce {op}"),
            Self::InclusiveScan(op) => write!(f, "inclusive_scan {op}"),
            Self::ExclusiveScan(op) => write!(f, "exclusive_scan {op}"),
        }
    }
}
