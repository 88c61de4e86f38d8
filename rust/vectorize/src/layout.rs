//! Where each local and private variable is in a thread's scratch memory.
//!
//! The local variables come first, then the private variables of each vector of work-items, then the local arguments.

use borsh::{BorshDeserialize, BorshSerialize};
use clove_ir::{ObjectId, Op, Stmt, Storage};
use clove_opt::analysis::{MemoryAccess, count_trailing_zeros};
use clove_opt::{Objects, Program};

use std::collections::BTreeMap;

const ALIGNMENT: u64 = 64;

/// Returns the bytes that an object of `size` bytes occupies. A byte is gathered as the word that starts at it, so
/// three more must be readable.
pub fn get_padded_size(size: u64) -> u64 {
    (size + 3).next_multiple_of(ALIGNMENT)
}

#[derive(Clone, BorshSerialize, BorshDeserialize)]
pub struct Layout {
    /// Whether some access finds its object only at run time.
    pub needs_object_table: bool,
    pub(crate) private_start: u64,
    /// The distance between the vectors' private variables. Zero if none outlives a region, so that all share one set.
    pub(crate) private_stride: u64,
    private_size: u64,
    /// By the number of the `ObjectId`.
    placements: BTreeMap<u32, Placement>,
}

#[derive(Clone, Copy, BorshSerialize, BorshDeserialize)]
pub(crate) struct Placement {
    pub offset: u64,
    /// Whether the lanes' copies alternate element by element, so that one element of each forms a contiguous vector.
    pub is_interleaved: bool,
    has_escaped: bool,
}

impl Layout {
    pub(crate) fn compute(program: &Program, objects: &Objects, width: u32) -> Self {
        let (mut local_size, mut private_size, mut placements) = (0u64, 0u64, BTreeMap::new());
        for (object, element_size) in find_element_sizes(program, objects) {
            let (end, size) = match objects[object].storage {
                Storage::Local(size) => (&mut local_size, size),
                Storage::Private(size) => (&mut private_size, size * u64::from(width)),
                _ => continue,
            };
            let (is_interleaved, has_escaped) = (element_size.is_some(), objects.escaped().contains(&object));
            placements.insert(object.as_u32(), Placement { offset: *end, is_interleaved, has_escaped });
            let is_padded = element_size < Some(4);
            *end = end.saturating_add(if is_padded { get_padded_size(size) } else { size.next_multiple_of(ALIGNMENT) });
        }
        for (object, _, offset) in objects.module.list_global_variables() {
            placements
                .insert(object.as_u32(), Placement { offset: offset as u64, is_interleaved: false, has_escaped: true });
        }
        let needs_object_table = program.functions().any(|function| {
            let is_unknown = |pointer| objects.find_object(function, pointer).is_none();
            function.body.any(&|stmt| stmt.access().is_some_and(|at| is_unknown(at.pointer)))
        });
        let constructs: Vec<&Stmt> = program.entry.body.stmts.iter().filter(|stmt| stmt.exit().is_some()).collect();
        let private_stride = if matches!(constructs[..], [Stmt::WorkItems { .. }]) { 0 } else { private_size };
        Self { needs_object_table, private_start: local_size, private_stride, private_size, placements }
    }

    /// Returns the bytes that a work-group of `vector_count` vectors needs, without its local arguments.
    pub fn get_size(&self, vector_count: u64) -> u64 {
        self.private_stride.saturating_mul(vector_count).max(self.private_size).saturating_add(self.private_start)
    }

    /// Returns the offset of a variable that a pointer may reach at run time.
    pub fn get_escaped_offset(&self, object: ObjectId) -> Option<u64> {
        self.placements.get(&object.as_u32()).filter(|it| it.has_escaped).map(|placement| placement.offset)
    }

    pub(crate) fn get_placement(&self, object: ObjectId) -> Placement {
        self.placements[&object.as_u32()]
    }

    pub(crate) fn private_size(&self) -> u64 {
        self.private_size
    }
}

/// Returns the variables in use, each with the size of its elements if all its accesses are to whole elements of one
/// size.
fn find_element_sizes(program: &Program, objects: &Objects) -> BTreeMap<ObjectId, Option<u32>> {
    let mut sizes: BTreeMap<_, _> = objects.escaped().iter().map(|&object| (object, None)).collect();
    for function in program.functions() {
        let mut trailing_zeros = None;
        function.body.walk(&mut |stmt| {
            let Some(at) = stmt.access() else { return };
            let Op::Address(object) = function.op(at.pointer) else { return };
            let trailing_zeros = trailing_zeros.get_or_insert_with(|| count_trailing_zeros(function, |_, _| 0));
            let size = MemoryAccess::new(function, stmt).map(|access| access.ty.bytes());
            let size = size.filter(|size| size.ilog2() <= trailing_zeros[at.offset]);
            let common_size = sizes.entry(object).or_insert(size);
            *common_size = common_size.filter(|_| *common_size == size);
        });
    }
    sizes
}
