//! Shortens the work-item loops of a region in which only the first work-items do anything, as under `if (lid < k)`.

use super::Splitter;
use clove_ir::{Binary, Cast, Compare, Op, Query, Stmt, Type, Value};

impl Splitter<'_, '_> {
    /// Returns the `ends` of a region that runs every work-item with local ids below `end`.
    pub(super) fn build_constant_ends(&mut self, end: u64) -> [Value; 3] {
        [self.builder.constant(Type::I64, end); 3]
    }

    /// Returns the `ends` of a region that has no effect but what `stmts` write.
    pub(super) fn build_ends(&mut self, stmts: &[Stmt]) -> [Value; 3] {
        let mut ends = self.build_constant_ends(u64::MAX);
        let effects: Vec<&Stmt> = stmts.iter().filter(|stmt| !matches!(stmt, Stmt::Let(_))).collect();
        if let [Stmt::If { condition, otherwise, exit, .. }] = effects[..]
            && otherwise.stmts.is_empty()
            && otherwise.end.as_ref().is_some_and(|jump| jump.target == *exit && jump.args.is_empty())
            && self.live_values.is_recomputable(*condition)
        {
            self.apply_condition(*condition, &mut ends);
        }
        ends
    }

    fn apply_condition(&mut self, condition: Value, ends: &mut [Value; 3]) {
        match self.source.op(condition) {
            Op::Binary(Binary::And, a, b) => [a, b].into_iter().for_each(|side| self.apply_condition(side, ends)),
            Op::Compare(op @ (Compare::Eq | Compare::SLt | Compare::SLe | Compare::ULt | Compare::ULe), a, b) => {
                for (id, bound) in [(a, b)].into_iter().chain((op == Compare::Eq).then_some((b, a))) {
                    if let Some(dimension) = self.match_local_id(id).filter(|_| self.uniformity.is_uniform(bound)) {
                        let bound = self.fetch(bound);
                        let bound = self.builder.cast(Cast::ZeroExtend, bound, Type::I64);
                        let is_inclusive = !matches!(op, Compare::SLt | Compare::ULt);
                        ends[dimension] =
                            self.builder.binary_with_constant(Binary::UAddSat, bound, is_inclusive.into());
                    }
                }
            }
            _ => {}
        }
    }

    /// Returns the dimension of `value` if it is a local id.
    fn match_local_id(&self, value: Value) -> Option<usize> {
        match self.source.op(value) {
            Op::Query(Query::LocalId, dimension) => Some(dimension.into()),
            Op::Cast(Cast::Truncate, id) if self.source.ty(value) == Type::I32 => self.match_local_id(id),
            _ => None,
        }
    }
}
