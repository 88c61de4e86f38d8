//! Load forwarding: the builder reuses the values that were loaded or stored, until something may change them.

use super::FoldingBuilder;
use super::folding_builder::Expression;
use crate::analysis::may_overlap;
use clove_ir::{Access, Binary, Op, Stmt, Storage, SubGroupOp, Type, Value, Values};

/// A value is not reused after this many other stores, which keeps the search short.
const MAX_STORES_PASSED: usize = 64;

impl FoldingBuilder<'_> {
    /// Moves the pointer's own offset into the access, which leaves the pointer at its object if that is known.
    pub fn normalize_access(&mut self, at: Access) -> Access {
        match self.function().op(at.pointer) {
            Op::Binary(Binary::Offset, pointer, offset) => {
                Access { pointer, offset: self.binary(Binary::Add, offset, at.offset), ..at }
            }
            _ => at,
        }
    }

    pub fn load(&mut self, at: Access, ty: Type, count: usize) -> Values {
        if let Some(values) = self.load_constant(at, ty, count).or_else(|| self.find_available(at, ty, count)) {
            return values;
        }
        let values = self.builder.load(at, ty, count);
        self.record_contents(at, &values);
        values
    }

    pub fn store(&mut self, at: Access, values: &[Value]) {
        self.builder.store(at, values);
        let bytes = i64::from(self.ty(values[0]).bytes()) * values.len() as i64;
        self.writes.push((!at.volatile).then_some((at, bytes)));
        // Such a store may have been dropped.
        if !self.objects.module.zero_out_of_bounds {
            self.record_contents(at, values);
        }
    }

    /// Adds a statement that may change any memory.
    pub fn push_side_effect(&mut self, stmt: Stmt) {
        self.writes.push(None);
        self.builder.push(stmt);
    }

    pub fn sub_group(&mut self, op: SubGroupOp, args: &[Value], result_types: &[Type]) -> Values {
        let results = self.create_values(result_types);
        let stmt = Stmt::SubGroup { results: results.clone(), op, args: args.into() };
        if op == SubGroupOp::Barrier {
            self.push_side_effect(stmt)
        } else {
            self.builder.push(stmt)
        }
        results
    }

    fn record_contents(&mut self, at: Access, values: &[Value]) {
        let (ty, count) = (self.ty(values[0]), values.len());
        self.record(Expression::Load { pointer: at.pointer, offset: at.offset, ty, count }, values.into());
    }

    fn find_available(&mut self, at: Access, ty: Type, count: usize) -> Option<Values> {
        self.update_ranges();
        let available = self.available.get(&Expression::Load { pointer: at.pointer, offset: at.offset, ty, count })?;
        let (since, bytes) = (&self.writes[available.writes..], i64::from(ty.bytes()) * count as i64);
        let is_disjoint = |(other, length): &(Access, i64)| {
            !may_overlap(self.function(), &self.objects, &self.ranges, [(&at, bytes), (other, *length)])
        };
        let is_valid = since.len() <= MAX_STORES_PASSED && since.iter().all(|it| it.as_ref().is_some_and(is_disjoint));
        // The checker must see every read.
        (is_valid && !at.volatile && !self.objects.specialization.is_checked()).then(|| available.values.clone())
    }

    fn load_constant(&mut self, at: Access, ty: Type, count: usize) -> Option<Values> {
        let Op::Address(object) = self.function().op(at.pointer) else { return None };
        let Storage::Constant(bytes) = &self.objects.module.objects.get(object)?.storage else { return None };
        let size = ty.bytes() as usize;
        let bytes = bytes.get(self.function().constant(at.offset)? as usize..)?.get(..count * size)?;
        let bits = |bytes: &[u8]| bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
        Some(bytes.chunks(size).map(|bytes| self.constant(ty, bits(bytes))).collect())
    }
}
