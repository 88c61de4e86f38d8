//! A common view of loads and stores, and whether two of them can access the same bytes.

use super::{AffineOffset, Interval, ValueRanges};
use crate::Objects;
use clove_ir::{Access, Function, Stmt, Type, Value};

#[derive(Clone, Copy)]
pub struct MemoryAccess<'a> {
    pub at: &'a Access,
    pub ty: Type,
    /// The values that are loaded or stored.
    pub values: &'a [Value],
    pub is_write: bool,
}

impl<'a> MemoryAccess<'a> {
    /// Returns `None` unless `stmt` is a load or a store.
    pub fn new(function: &Function, stmt: &'a Stmt) -> Option<Self> {
        let (Stmt::Load { at, results: values } | Stmt::Store { at, values }) = stmt else { return None };
        Some(Self { at, ty: function.ty(values[0]), values, is_write: matches!(stmt, Stmt::Store { .. }) })
    }

    pub fn element_size(&self) -> i64 {
        self.ty.bytes().into()
    }

    /// Returns the number of bytes that one work-item accesses.
    pub fn size(&self) -> i64 {
        self.element_size() * self.values.len() as i64
    }

    /// Returns the offsets at which the access cannot fault, if its object's size is a constant. It must be in scalar
    /// IR.
    pub fn get_allowed_offsets(&self, function: &Function, objects: &Objects) -> Option<Interval> {
        let object =
            objects.find_object(function, self.at.pointer).filter(|&it| !self.is_write || !objects.is_read_only(it))?;
        Some(Interval::new(0, i64::try_from(objects.get_size(object)?).ok()? - self.size()))
    }
}

/// Returns whether two accesses of one work-item, each with its size in bytes, may share a byte.
pub fn may_overlap(
    function: &Function,
    objects: &Objects,
    ranges: &ValueRanges,
    [(a, a_size), (b, b_size)]: [(&Access, i64); 2],
) -> bool {
    if a.pointer != b.pointer {
        return objects.may_alias(function, a.pointer, b.pointer);
    }
    let [a, b] = [a, b].map(|at| AffineOffset::new(function, ranges, at.offset));
    a.get_distance(&b).is_none_or(|distance| -b_size < distance && distance < a_size)
}
