//! The properties of a launch that compiled code may rely on. Launches with equal specializations share their code.

use crate::MAX_LOCAL_SIZE;
use crate::analysis::Interval;
use borsh::{BorshDeserialize, BorshSerialize};
use clove_ir::Query;
use smallvec::SmallVec;

/// Ids and byte sizes up to this fit a signed 32-bit integer, even with a vector's span added.
pub const COMPACT_LIMIT: u64 = (1 << 31) - (1 << 24);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Specialization {
    pub dimension_count: usize,
    pub grouping: Grouping,
    /// For each dimension, the most lanes that are worth having in it: a power of two.
    pub max_widths: [u32; 3],
    /// Every id and every memory's size is within [`COMPACT_LIMIT`], and no memory is under four bytes.
    pub is_compact: bool,
    /// A bit for each of the first 64 parameters whose memory is too large to stay in the cache.
    pub uncached_parameters: u64,
    /// No two arguments have a byte of memory in common.
    pub arguments_are_noalias: bool,
    /// The indices of the parameters whose memory must not be written.
    pub read_only_parameters: SmallVec<usize, 2>,
    /// The code runs the launch as it was enqueued: in one part, and not flattened.
    pub is_whole_launch: bool,
    /// The local size of the kernel, if the code runs each work-group as a single row, whose size the grouping has.
    pub unflattened_size: Option<[u64; 3]>,
    pub sub_group_size: u32,
    pub constants: Constants,
    pub tier: Tier,
    /// `Some` if the code is instrumented for the checker. It has the indices of the parameters whose memory may be
    /// read and is never written, so that their accesses need no probes.
    pub unprobed_parameters: Option<SmallVec<usize, 2>>,
}

/// How much compile time the code is worth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tier {
    /// A launch is waiting for the code.
    Baseline,
    /// The kernel is hot.
    Optimized,
}

impl Tier {
    /// Returns the factor by which limits on the size of code grow, since no launch waits for the optimized tier.
    pub fn get_budget_factor(self) -> u64 {
        if self == Self::Optimized { 4 } else { 1 }
    }
}

/// A number that may differ between launches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub enum LaunchParameter {
    /// By index among the parameters of the kernel's function.
    Scalar(usize),
    /// By index among the kernel's parameters, as is `Misalignment`.
    MemorySize(usize),
    /// The address modulo 8.
    Misalignment(usize),
    GlobalSize(usize),
    GlobalOffset(usize),
}

pub type Constants = SmallVec<(LaunchParameter, u64), 4>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Grouping {
    /// The kernel cannot observe its work-groups, or each has one work-item and no local memory. So each vector runs as
    /// a work-group of its own.
    Free {
        /// For each dimension, whether its maximum width divides the global size.
        is_divisible: [bool; 3],
    },
    Fixed([u64; 3]),
    /// The local size is read from the launch.
    Dynamic,
}

impl Specialization {
    pub fn is_checked(&self) -> bool {
        self.unprobed_parameters.is_some()
    }

    pub fn get_constant(&self, parameter: LaunchParameter) -> Option<u64> {
        self.constants.iter().find(|constant| constant.0 == parameter).map(|constant| constant.1)
    }

    /// Returns a power of two that divides `query` in the first lane of every vector along `dimension`.
    pub fn get_vector_alignment(&self, query: Query, dimension: usize, width: u32) -> u64 {
        let offset = self.get_constant(LaunchParameter::GlobalOffset(dimension)).unwrap_or(1);
        let bits = match (query, self.grouping) {
            (Query::LocalId, _) => 0,
            (Query::GlobalId, Grouping::Free { .. }) => offset,
            (Query::GlobalId, Grouping::Fixed(size)) => offset | size[dimension],
            _ => 1,
        };
        1 << (bits | u64::from(width)).trailing_zeros()
    }

    pub fn get_range(&self, query: Query, dimension: usize) -> Interval {
        let limit = if self.is_compact { COMPACT_LIMIT as i64 } else { i64::MAX };
        let local = match self.grouping {
            Grouping::Fixed(size) => Interval::exact(size[dimension] as i64),
            _ => Interval::new(1, MAX_LOCAL_SIZE as i64),
        };
        let get_range = |parameter, low| {
            self.get_constant(parameter).map_or(Interval::new(low, limit), |value| Interval::exact(value as i64))
        };
        let global = get_range(LaunchParameter::GlobalSize(dimension), 1);
        let offset = get_range(LaunchParameter::GlobalOffset(dimension), 0);
        let is_unused = dimension >= self.dimension_count;
        match query {
            Query::SubGroupSize => Interval::exact(self.sub_group_size.into()),
            Query::FirstGroup if self.is_whole_launch => Interval::exact(0),
            _ if query.to_whole_launch() != query && (self.is_whole_launch || is_unused) => {
                self.get_range(query.to_whole_launch(), dimension)
            }
            Query::EnqueuedLocalSize => Interval::new(1, MAX_LOCAL_SIZE as i64),
            Query::WorkDim => Interval::exact(self.dimension_count as i64),
            Query::GlobalSize | Query::LocalSize | Query::NumGroups if is_unused => Interval::exact(1),
            _ if is_unused => Interval::exact(0),
            Query::LocalSize => local,
            Query::LocalId => Interval::new(0, local.high - 1),
            _ if !self.is_compact => Interval::new(i64::MIN, i64::MAX),
            Query::LaunchSize | Query::LaunchOffset | Query::LaunchGroups | Query::FirstGroup => {
                Interval::new(0, limit)
            }
            Query::GlobalSize => global,
            Query::GlobalOffset => offset,
            Query::GlobalId => Interval::new(offset.low, limit.min(offset.high + global.high - 1)),
            Query::NumGroups => Interval::new((global.low / local.high).max(1), global.high / local.low),
            Query::GroupId => Interval::new(0, global.high / local.low - 1),
        }
    }
}
