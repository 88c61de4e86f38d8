//! Removes local arrays that only stage a tile of global memory, and the barriers that go with them. Each read then
//! goes to the element that was staged, which is in the cache anyway.

mod staging;

use super::{Context, eliminate_dead_code};
use crate::analysis::{Interval, LinearForm, MemoryAccess, ValueRanges, count_uses, find_escaping_jumps};
use crate::rewrite::{FoldingBuilder, Rewriter, Transform, rewrite_function};
use crate::{Grouping, Objects};
use clove_ir::{Access, Binary, Block, Cast, Function, Op, Query, Stmt, Type, Value, Values};
use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;
use staging::{Evaluator, Source, Staging};

/// The elements that all the reads together may reach, each of which is checked.
const MAX_CHECK_COUNT: i64 = 1 << 20;
/// Lanes that are more bytes apart than this, as in a transposition, do better with the local array.
const MAX_LANE_STRIDE: i64 = 32;

pub fn forward_local_arrays(function: &mut Function, context: &mut Context) -> bool {
    let objects = &context.objects;
    let barrier_index = function.body.stmts.iter().position(|stmt| matches!(stmt, Stmt::Barrier));
    let Some((staging, reads)) = barrier_index.and_then(|index| plan_forwarding(function, objects, index)) else {
        return false;
    };
    update_staging_code(function, |block| remove_statements(block, &|stmt| matches!(stmt, Stmt::Store { .. })));
    eliminate_dead_code(function);
    let use_counts = count_uses(function);
    let is_dead_load = |stmt: &Stmt| {
        matches!(stmt, Stmt::Load { results, .. }
            if !staging.unproven_loads.contains(&results[0]) && results.iter().all(|&result| use_counts[result] == 0))
    };
    update_staging_code(function, |block| remove_statements(block, &is_dead_load));
    eliminate_dead_code(function);
    // Every loop among them is known to end.
    let labels = function.labels.clone();
    let is_dead_construct = |stmt: &Stmt| {
        stmt.exit().is_some_and(|exit| labels[exit].is_empty())
            && !stmt.any(&|inner| inner.access().is_some())
            && find_escaping_jumps(std::slice::from_ref(stmt)).is_empty()
    };
    update_staging_code(function, |block| block.stmts.retain(|stmt| !is_dead_construct(stmt)));
    rewrite_function(function, objects, Forwarder(&reads));
    true
}

/// Calls `update` with the statements before the first barrier.
fn update_staging_code(function: &mut Function, update: impl FnOnce(&mut Block)) {
    let stmts = &mut function.body.stmts;
    let count = stmts.iter().take_while(|stmt| !matches!(stmt, Stmt::Barrier)).count();
    let mut block = Block { stmts: stmts.drain(..count).collect(), end: None };
    update(&mut block);
    stmts.splice(..0, block.stmts);
}

fn remove_statements(block: &mut Block, is_removed: &impl Fn(&Stmt) -> bool) {
    block.stmts.retain(|stmt| !is_removed(stmt));
    block.stmts.iter_mut().flat_map(Stmt::blocks_mut).for_each(|inner| remove_statements(inner, is_removed));
}

/// What replaces the read of one local element. The offset is that in the work-group whose ids are zero.
struct Read {
    source: Source,
    offset: LinearForm,
}

/// Returns what is staged, and the replacement of each value that is read from a local array.
fn plan_forwarding(
    function: &Function,
    objects: &Objects,
    barrier_index: usize,
) -> Option<(Staging, FxHashMap<Value, Read>)> {
    let Grouping::Fixed(local_size) = objects.specialization.grouping else { return None };
    let (before, after) = function.body.stmts.split_at(barrier_index + 1);
    let (mut local_reads, mut written_pointers, mut is_supported) = (Vec::new(), Vec::new(), true);
    for stmt in after {
        stmt.walk(&mut |inner| match inner.access().map(|at| (at, objects.find_object(function, at.pointer))) {
            None => is_supported &= !matches!(inner, Stmt::Barrier | Stmt::Call { .. }),
            Some((_, None)) => is_supported = false,
            Some((_, Some(object))) if objects.is_local(object) => local_reads.push(inner),
            Some((at, _)) => written_pointers.extend((!matches!(inner, Stmt::Load { .. })).then_some(at.pointer)),
        });
    }
    let is_read = |stmt: &&Stmt| matches!(stmt, Stmt::Load { at, .. } if !at.volatile);
    if !is_supported || !local_reads.iter().all(is_read) {
        return None;
    }
    let ranges = &ValueRanges::compute(function, objects.specialization);
    let forms = &LinearForm::compute_all(function, ranges);
    let staging = Evaluator::evaluate(function, objects, forms, local_size, &before[..barrier_index])?;
    // The barrier would order such a store after the other work-items' loads.
    let is_overwritten = |stmt: &Stmt| {
        stmt.access().is_some_and(|at| written_pointers.iter().any(|&it| objects.may_alias(function, at.pointer, it)))
    };
    if before.iter().any(|stmt| stmt.any(&is_overwritten)) {
        return None;
    }
    let mut matcher = ReadMatcher { function, objects, ranges, forms, staging: &staging, check_count: 0 };
    let mut reads = FxHashMap::default();
    for access in local_reads.into_iter().filter_map(|stmt| MemoryAccess::new(function, stmt)) {
        for (index, &value) in (0..).zip(access.values) {
            reads.insert(value, matcher.match_read(&access, index * access.element_size())?);
        }
    }
    Some((staging, reads))
}

struct ReadMatcher<'a> {
    function: &'a Function,
    objects: &'a Objects<'a>,
    ranges: &'a ValueRanges,
    forms: &'a PrimaryMap<Value, LinearForm>,
    staging: &'a Staging,
    check_count: i64,
}

impl ReadMatcher<'_> {
    /// Fits the global offset of the element at `displacement` in `access` as a linear function of the roots of its
    /// local offset, and checks that for all their values.
    fn match_read(&mut self, access: &MemoryAccess, displacement: i64) -> Option<Read> {
        let (array, local) =
            (self.objects.find_object(self.function, access.at.pointer)?, &self.forms[access.at.offset]);
        let get_element = |offset: i64| self.staging.contents.get(&(array, offset)).copied();
        let local_start =
            local.sum_terms(|root| Some(self.ranges[root].low))?.checked_add(local.constant + displacement)?;
        let first = get_element(local_start).filter(|_| self.staging.element_sizes[&array] == access.element_size())?;
        let mut offset = LinearForm::from_constant(first.offset);
        // The local offset and the expected global offset for each combination of the roots so far.
        let mut points = vec![(local_start, first.offset)];
        for &(root, local_step) in &local.terms {
            let Interval { low, high } = self.ranges[root];
            let step = get_element(local_start.checked_add(local_step)?)?.offset - first.offset;
            self.check_count += high.checked_sub(low).filter(|&span| span < MAX_CHECK_COUNT)? * points.len() as i64;
            let is_lane_id = self.function.op(root) == Op::Query(Query::LocalId, 0);
            if self.check_count > MAX_CHECK_COUNT || is_lane_id && step.abs() > MAX_LANE_STRIDE {
                return None;
            }
            let advance = |&(local, global): &(i64, i64)| {
                (0..=high - low).map(move |count| (local + count * local_step, global + count * step))
            };
            points = points.iter().flat_map(advance).collect();
            offset = offset.add_multiple(&LinearForm { constant: -low, ..LinearForm::from_root(root) }, step)?;
        }
        let is_expected =
            |(local, global)| get_element(local).is_some_and(|it| (it.source, it.offset) == (first.source, global));
        points.into_iter().all(is_expected).then(|| Read { source: self.staging.sources[first.source].clone(), offset })
    }
}

struct Forwarder<'a>(&'a FxHashMap<Value, Read>);

impl Transform for Forwarder<'_> {
    fn rewrite_statement(rewriter: &mut Rewriter<Self>, builder: &mut FoldingBuilder, stmt: &Stmt) -> Option<Values> {
        let Stmt::Load { results, at } = stmt else { return matches!(stmt, Stmt::Barrier).then(Values::new) };
        let build_read = |&result: &Value| {
            let Read { source, offset } = rewriter.transform.0.get(&result)?;
            let mut offset = rewriter.build_form(builder, offset, Type::I64);
            for (dimension, stride) in (0..).zip(source.group_strides) {
                let group = builder.op(Type::I64, Op::Query(Query::GroupId, dimension));
                let distance = builder.binary_with_constant(Binary::Mul, group, stride as u64);
                offset = builder.binary(Binary::Add, offset, distance);
            }
            let pointer = rewriter.map_value(builder, source.pointer);
            let loaded = builder.load(Access { pointer, offset, ..*at }, source.ty, 1)[0];
            let converted = source.conversions.iter().fold(loaded, |value, &(cast, ty)| builder.cast(cast, value, ty));
            Some(builder.cast(Cast::Reinterpret, converted, rewriter.source.ty(result)))
        };
        results.iter().map(build_read).collect()
    }
}
