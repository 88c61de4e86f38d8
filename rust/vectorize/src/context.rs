//! What the passes of one compilation share.

use crate::Layout;
use crate::abi::{AccessPart, FaultSite};
use crate::analysis::{AccessSummary, Reduction};
use borsh::{BorshDeserialize, BorshSerialize};
use clove_ir::{Access, Function, FunctionId, Location, ObjectId};
use clove_opt::analysis::{Across, is_synchronizing};
use clove_opt::{Grouping, LaunchParameter, Objects, Program, Tier};
use clove_target::Target;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

/// How many work-items share a vector, and in which dimension they are neighbors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub struct VectorizationFactor {
    pub dimension: usize,
    pub width: u32,
    /// How many neighbors in the next dimension of the loop order each lane runs at once.
    pub row_count: u32,
}

impl VectorizationFactor {
    pub const SCALAR: Self = Self::new(0, 1);

    pub const fn new(dimension: usize, width: u32) -> Self {
        Self { dimension, width, row_count: 1 }
    }

    /// Returns the order in which work-items and work-groups are visited, innermost dimension first.
    pub fn get_loop_order(self) -> [usize; 3] {
        [[0, 1, 2], [1, 0, 2], [2, 0, 1]][self.dimension]
    }

    /// Returns the number of work-items that run at once, in each dimension.
    pub fn get_extents(self) -> [u64; 3] {
        let ([inner, middle, _], mut extents) = (self.get_loop_order(), [1; 3]);
        (extents[inner], extents[middle]) = (self.width.into(), self.row_count.into());
        extents
    }

    pub(crate) fn across(self) -> Across {
        if self.width == 1 {
            Across::OneWorkItem
        } else {
            Across::Lanes { dimension: self.dimension, width: self.width }
        }
    }
}

/// Something slow that the usual path through the code does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Remark {
    Gather,
    Scatter,
    Atomic,
    Libcall,
    /// In an innermost loop. It has the object, if that is known before the launch.
    BoundsCheck(Option<ObjectId>),
}

/// What the passes record for the runtime and the user.
#[derive(Default)]
pub struct Metadata {
    pub fault_sites: Vec<FaultSite>,
    /// The parameters, by index, whose atomic operations go to a copy for each thread.
    pub reductions: BTreeMap<usize, Reduction>,
    pub remarks: BTreeSet<(Option<Location>, Remark)>,
    /// By [`clove_ir::VectorAccess::group`].
    pub(crate) access_groups: Vec<Vec<AccessPart>>,
}

pub struct Context<'a> {
    pub(crate) objects: Objects<'a>,
    pub(crate) target: &'a Target,
    pub(crate) factor: VectorizationFactor,
    pub(crate) layout: Layout,
    pub(crate) summary: AccessSummary,
    /// The size in bytes of the largest buffer that is worth a copy for each thread.
    pub(crate) max_reduction_size: u64,
    pub(crate) calls_synchronize: bool,
    pub(crate) has_sub_groups: bool,
    pub(crate) metadata: RefCell<Metadata>,
    /// The functions that the current pass has created, with callees before their callers.
    pub(crate) new_functions: Vec<(FunctionId, Function)>,
    function_count: u32,
}

impl<'a> AsRef<Objects<'a>> for Context<'a> {
    fn as_ref(&self) -> &Objects<'a> {
        &self.objects
    }
}

impl<'a> Context<'a> {
    /// Analyzes `program`. A pass that adds objects needs a new context after it.
    pub fn new(
        program: &Program,
        objects: Objects<'a>,
        target: &'a Target,
        factor: VectorizationFactor,
        max_reduction_size: u64,
    ) -> Self {
        Self {
            layout: Layout::compute(program, &objects, factor.width),
            summary: AccessSummary::compute(program, &objects),
            calls_synchronize: program.callees.iter().any(|(_, callee)| callee.body.any(&is_synchronizing)),
            has_sub_groups: program.functions().any(Function::has_sub_group_operation),
            metadata: RefCell::default(),
            new_functions: Vec::new(),
            function_count: objects.module.functions.len() as u32,
            objects,
            target,
            factor,
            max_reduction_size,
        }
    }

    pub(crate) fn is_optimized_tier(&self) -> bool {
        self.objects.specialization.tier == Tier::Optimized
    }

    /// Returns whether reads out of bounds give zero and such writes are dropped, instead of being faults.
    pub(crate) fn zeroes_out_of_bounds(&self) -> bool {
        self.objects.module.zero_out_of_bounds
    }

    /// Returns the source accesses behind `at`, which accesses `size` bytes.
    pub(crate) fn get_parts(&self, at: &Access, size: i64) -> Vec<AccessPart> {
        match at.vector.group {
            Some(group) => self.metadata.borrow().access_groups[group as usize].clone(),
            None => vec![AccessPart { offset: 0, size, location: at.location, row: at.row }],
        }
    }

    /// Returns whether some lanes may be past the end of a row of work-items.
    pub(crate) fn has_partial_vectors(&self) -> bool {
        let (VectorizationFactor { dimension, width, .. }, specialization) = (self.factor, self.objects.specialization);
        match specialization.grouping {
            _ if width == 1 => false,
            Grouping::Free { .. }
                if let Some(size) = specialization.get_constant(LaunchParameter::GlobalSize(dimension)) =>
            {
                !size.is_multiple_of(width.into())
            }
            Grouping::Free { is_divisible } => !is_divisible[dimension] || width > specialization.max_widths[dimension],
            Grouping::Fixed(size) => !size[dimension].is_multiple_of(width.into()),
            Grouping::Dynamic => true,
        }
    }

    pub(crate) fn add_function(&mut self, function: Function) -> FunctionId {
        self.function_count += 1;
        self.new_functions.push_mut((FunctionId::from_u32(self.function_count - 1), function)).0
    }

    pub(crate) fn add_fault_site(&self, site: FaultSite) -> u32 {
        let sites = &mut self.metadata.borrow_mut().fault_sites;
        sites.push(site);
        sites.len() as u32 - 1
    }

    pub(crate) fn add_access_group(&self, parts: Vec<AccessPart>) -> u32 {
        let groups = &mut self.metadata.borrow_mut().access_groups;
        groups.push(parts);
        groups.len() as u32 - 1
    }

    pub(crate) fn add_remark(&self, location: Option<Location>, remark: Remark) {
        self.metadata.borrow_mut().remarks.insert((location, remark));
    }
}
