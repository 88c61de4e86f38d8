//! Finds the loads, or the stores, that a work-item makes to neighboring bytes, such as a struct's fields.
//!
//! Where neighboring work-items are far from each other in memory, one wide access for each costs far less than
//! several gathers.

use super::Strides;
use clove_ir::{Function, Opcode, Stmt};
use clove_opt::Objects;
use clove_opt::analysis::{AffineOffset, MemoryAccess, ValueRanges, find_escaping_jumps, may_overlap};
use std::ops::Range;

const MAX_GROUP_SIZE: i64 = 64;
/// A load may also read this many bytes that nothing uses, to reach the next member.
const MAX_GAP: i64 = 12;
/// How many groups may be growing at once, which keeps the search linear.
const MAX_OPEN_GROUPS: usize = 8;

/// The loads of a group are performed at its first member, and the stores at its last.
pub struct AccessGroup {
    /// In source order: the index of each statement, and its distance in bytes from the first member.
    pub members: Vec<(usize, i64)>,
    /// The bytes that the members cover, relative to the first one's offset.
    pub bytes: Range<i64>,
}

pub struct GroupFinder<'a> {
    pub function: &'a Function,
    pub objects: &'a Objects<'a>,
    pub ranges: &'a ValueRanges,
    pub strides: &'a Strides,
}

struct OpenGroup<'a> {
    group: AccessGroup,
    accesses: Vec<MemoryAccess<'a>>,
    first_offset: AffineOffset,
    /// The stores since the first member, which a load would have to move across to join it.
    crossed_stores: Vec<MemoryAccess<'a>>,
}

impl GroupFinder<'_> {
    /// Returns the groups of two or more among `stmts`, without those in their inner blocks.
    pub fn find_groups(&self, stmts: &[Stmt]) -> Vec<AccessGroup> {
        // Without faults, one member can be out of bounds while the others must still be performed.
        if self.objects.module.zero_out_of_bounds {
            return Vec::new();
        }
        let (mut open, mut closed) = (Vec::new(), Vec::new());
        for (index, stmt) in stmts.iter().enumerate() {
            match MemoryAccess::new(self.function, stmt).filter(|access| !access.at.volatile) {
                Some(access) => self.add_access(&mut open, &mut closed, index, access),
                None if open.is_empty() || is_transparent(stmt) => {}
                None => closed.append(&mut open),
            }
        }
        closed.into_iter().chain(open).map(|it| it.group).filter(|group| group.members.len() > 1).collect()
    }

    fn add_access<'s>(
        &self,
        open: &mut Vec<OpenGroup<'s>>,
        closed: &mut Vec<OpenGroup<'s>>,
        index: usize,
        access: MemoryAccess<'s>,
    ) {
        let overlaps = |other: &MemoryAccess| {
            may_overlap(
                self.function,
                self.objects,
                self.ranges,
                [(access.at, access.size()), (other.at, other.size())],
            )
        };
        // A store cannot be delayed past another access to its bytes.
        closed.extend(open.extract_if(.., |it| {
            it.crossed_stores.len() > MAX_GROUP_SIZE as usize
                || it.accesses.iter().any(|member| member.is_write && overlaps(member))
        }));
        if access.is_write {
            open.iter_mut().filter(|it| !it.accesses[0].is_write).for_each(|it| it.crossed_stores.push(access));
        }
        if !self.is_profitable(&access) {
            return;
        }
        let offset = AffineOffset::new(self.function, self.ranges, access.at.offset);
        if !open
            .iter_mut()
            .rev()
            .any(|it| !it.crossed_stores.iter().any(overlaps) && it.try_add(index, access, &offset))
        {
            let group = AccessGroup { members: vec![(index, 0)], bytes: 0..access.size() };
            open.push(OpenGroup { group, accesses: vec![access], first_offset: offset, crossed_stores: Vec::new() });
        }
        closed.extend(open.drain(..open.len().saturating_sub(MAX_OPEN_GROUPS)));
    }

    fn is_profitable(&self, access: &MemoryAccess) -> bool {
        let object = self.objects.find_object(self.function, access.at.pointer);
        object.is_some_and(|object| !self.objects.is_private(object) && self.objects.is_compact(object))
            && self.strides.is_non_contiguous(access)
    }
}

impl<'a> OpenGroup<'a> {
    fn try_add(&mut self, index: usize, access: MemoryAccess<'a>, offset: &AffineOffset) -> bool {
        let get_key = |it: &MemoryAccess| (it.at.pointer, it.at.vector.mask, it.is_write, it.element_size());
        let is_compatible = get_key(&self.accesses[0]) == get_key(&access);
        let distance = self.first_offset.get_distance(offset);
        let Some(start) = distance.filter(|_| is_compatible && self.first_offset.has_exact_distance(offset)) else {
            return false;
        };
        let bytes = &self.group.bytes;
        let merged = bytes.start.min(start)..bytes.end.max(start + access.size());
        let gap = (start - bytes.end).max(bytes.start - start - access.size());
        let is_adjacent = if access.is_write { gap == 0 } else { gap <= MAX_GAP };
        let can_join = is_adjacent && start % access.element_size() == 0 && merged.end - merged.start <= MAX_GROUP_SIZE;
        if can_join {
            self.accesses.push(access);
            self.group.members.push((index, start));
            self.group.bytes = merged;
        }
        can_join
    }
}

/// Returns whether accesses can be moved across `stmt`.
fn is_transparent(stmt: &Stmt) -> bool {
    let has_side_effect = |stmt: &Stmt| match stmt {
        Stmt::Instruction(it) => !matches!(it.opcode, Opcode::Get(_) | Opcode::Set(_) | Opcode::MaskedLibcall(_)),
        _ => !matches!(stmt, Stmt::Let(_) | Stmt::If { .. } | Stmt::Scope { .. }),
    };
    !stmt.any(&has_side_effect) && find_escaping_jumps(std::slice::from_ref(stmt)).is_empty()
}
