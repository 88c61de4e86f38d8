//! Transposes a local array whose costliest accesses have lanes that are several elements apart, as in an array of
//! vectors or a tile that is read by columns. With rows of `n` elements, element `i` moves to column `i / n` of row
//! `i % n`, so lanes that were `n` apart become neighbors.

use crate::Context;
use crate::analysis::{TRANSPOSED_SIZE, visit_with_frequency};
use clove_ir::{Access, Binary, Cast, Function, ObjectId, Op, Stmt, Storage, Type, Value, Values};
use clove_opt::analysis::{Interval, LinearForm, MemoryAccess, Uniformity, ValueRanges};
use clove_opt::rewrite::{FoldingBuilder, Rewriter, Transform, rewrite_function};
use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};

/// A new layout must cost no more than this fraction of the old one.
const MAX_COST_RATIO: f32 = 0.8;
const MAX_CANDIDATE_COUNT: usize = 8;
/// The time to choose a layout is quadratic in the accessed elements.
const MAX_INDEX_COUNT: usize = 2000;

pub fn lay_out_local_arrays(function: &mut Function, context: &mut Context) -> bool {
    let objects = &context.objects;
    let is_local = |object| objects.is_local(object);
    let has_access = |predicate: &dyn Fn(Option<ObjectId>) -> bool| {
        function.body.any(&|stmt| stmt.access().is_some_and(|at| predicate(objects.find_object(function, at.pointer))))
    };
    if !has_access(&|object| object.is_some_and(is_local))
        || has_access(&|object| object.is_none())
        || function.body.any(&|stmt| matches!(stmt, Stmt::Call { .. }))
    {
        return false;
    }
    let ranges = &ValueRanges::compute(function, objects.specialization);
    let uniformity = &Uniformity::compute(function, objects, ranges, context.factor.across());
    let forms = &LinearForm::compute_all(function, ranges);
    // `None` for an array that must keep its layout.
    let mut arrays = BTreeMap::<ObjectId, Option<Array>>::new();
    visit_with_frequency(function, &mut |_, stmt, frequency| {
        let object = stmt.access().and_then(|at| objects.find_object(function, at.pointer));
        let Some(object) = object.filter(|&object| is_local(object)) else { return };
        let array = arrays.entry(object).or_insert_with(|| Some(Array::default()));
        let access = MemoryAccess::new(function, stmt).filter(|it| {
            !it.at.volatile
                && it
                    .get_allowed_offsets(function, objects)
                    .is_some_and(|allowed| ranges[it.at.offset].is_within(allowed))
        });
        *array = array.take().and_then(|array| array.add_access(access?, forms, frequency));
    });
    let mut layouts = FxHashMap::default();
    for (object, array) in arrays {
        if let Some((array, size)) = array.zip(context.objects.get_size(object))
            && let Some(row_length) = array.choose_row_length(ranges, uniformity)
        {
            let pitch = (size / array.element_size as u64).div_ceil(row_length);
            let transposed = context.objects.add_object(Storage::Local(pitch * row_length * array.element_size as u64));
            layouts.insert(object, Transposition { transposed, row_length, pitch });
        }
    }
    if !layouts.is_empty() {
        rewrite_function(function, &context.objects, Transposer { context, forms, layouts: &layouts });
    }
    !layouts.is_empty()
}

#[derive(Default)]
struct Array {
    element_size: i64,
    /// The index of each element that is accessed, with how often.
    indices: Vec<(LinearForm, f32)>,
}

impl Array {
    fn add_access(
        mut self,
        access: MemoryAccess,
        forms: &PrimaryMap<Value, LinearForm>,
        frequency: f32,
    ) -> Option<Self> {
        let previous_size = std::mem::replace(&mut self.element_size, access.element_size());
        self.indices.extend(list_indices(&access, forms)?.map(|index| (index, frequency)));
        ([0, self.element_size].contains(&previous_size) && self.indices.len() <= MAX_INDEX_COUNT).then_some(self)
    }

    /// Returns whether the element at `index` is accessed with enough of its neighbors to form a short vector.
    fn is_transposable(&self, index: &LinearForm) -> bool {
        let is_neighbor = |other: &&LinearForm| {
            other.terms == index.terms
                && (other.constant - index.constant).abs() * self.element_size < TRANSPOSED_SIZE.into()
        };
        let constants: BTreeSet<i64> =
            self.indices.iter().map(|it| &it.0).filter(is_neighbor).map(|it| it.constant).collect();
        self.element_size >= 4 && constants.len() as i64 * self.element_size >= TRANSPOSED_SIZE.into()
    }

    fn choose_row_length(&self, ranges: &ValueRanges, uniformity: &Uniformity) -> Option<u64> {
        let get_stride = |form: &LinearForm| form.sum_terms(|root| uniformity.get_stride(root));
        let estimate_cost = |row_length: i64| {
            let estimate_access = |(index, frequency): &(LinearForm, f32)| {
                let [quotient, remainder] = split_index(index, row_length);
                let range =
                    remainder.compute_range(ranges).filter(|it| it.is_within(Interval::new(0, i32::MAX.into())))?;
                let cost = match (get_stride(&quotient), get_stride(&remainder)) {
                    (Some(-1..=1), Some(0)) => 1.0,
                    (Some(-4..=4), Some(0)) => 3.0,
                    _ if row_length == 1 && self.is_transposable(index) => 3.0,
                    (Some(_), Some(stride)) if stride == 0 || range.high < row_length => 7.0,
                    _ => 14.0,
                };
                Some(cost * frequency)
            };
            self.indices.iter().map(estimate_access).sum::<Option<f32>>()
        };
        let strides: BTreeSet<i64> = self.indices.iter().filter_map(|index| get_stride(&index.0)).collect();
        let candidates = strides.range(2..1 << 16).take(MAX_CANDIDATE_COUNT);
        let costs = candidates.filter_map(|&row_length| Some((estimate_cost(row_length)?, row_length as u64)));
        let (cost, row_length) = costs.min_by(|a, b| a.0.total_cmp(&b.0))?;
        (cost <= MAX_COST_RATIO * estimate_cost(1)?).then_some(row_length)
    }
}

/// Returns the index of each element of an access, if it is a whole number.
fn list_indices(
    access: &MemoryAccess,
    forms: &PrimaryMap<Value, LinearForm>,
) -> Option<impl Iterator<Item = LinearForm>> {
    let first = forms[access.at.offset].divide_exactly(access.element_size())?;
    Some(
        (0..access.values.len() as i64)
            .map(move |index| LinearForm { constant: first.constant + index, ..first.clone() }),
    )
}

/// Returns `[quotient, remainder]` such that `index` is `quotient * row_length + remainder`. The remainder may exceed
/// `row_length`.
fn split_index(index: &LinearForm, row_length: i64) -> [LinearForm; 2] {
    [i64::div_euclid, i64::rem_euclid].map(|split| index.map_coefficients(|it| split(it, row_length)))
}

struct Transposition {
    transposed: ObjectId,
    /// That of the original array, as `pitch` is that of the transposed one.
    row_length: u64,
    pitch: u64,
}

struct Transposer<'a> {
    context: &'a Context<'a>,
    forms: &'a PrimaryMap<Value, LinearForm>,
    layouts: &'a FxHashMap<ObjectId, Transposition>,
}

impl Transform for Transposer<'_> {
    fn rewrite_statement(rewriter: &mut Rewriter<Self>, builder: &mut FoldingBuilder, stmt: &Stmt) -> Option<Values> {
        let (access, Self { context, forms, layouts }) =
            (MemoryAccess::new(rewriter.source, stmt)?, &rewriter.transform);
        let layout = layouts.get(&context.objects.find_object(rewriter.source, access.at.pointer)?)?;
        let (pointer, mut results) = (builder.op(Type::I64, Op::Address(layout.transposed)), Values::new());
        for (index, &value) in list_indices(&access, forms)?.zip(access.values) {
            let forms = split_index(&index, layout.row_length as i64);
            let parts = forms.map(|form| rewriter.build_form(builder, &form, Type::I32));
            let index = layout.build_index(builder, parts);
            let offset = builder.binary_with_constant(Binary::Mul, index, access.element_size() as u64);
            let at = Access { pointer, offset, ..*access.at };
            if access.is_write {
                let value = rewriter.map_value(builder, value);
                builder.store(at, &[value]);
            } else {
                results.extend(builder.load(at, access.ty, 1));
            }
        }
        Some(results)
    }
}

impl Transposition {
    fn build_index(&self, builder: &mut FoldingBuilder, [quotient, remainder]: [Value; 2]) -> Value {
        let [carry, row] =
            [Binary::UDiv, Binary::URem].map(|op| builder.binary_with_constant(op, remainder, self.row_length));
        let (column, row_start) =
            (builder.binary(Binary::Add, quotient, carry), builder.binary_with_constant(Binary::Mul, row, self.pitch));
        let index = builder.binary(Binary::Add, column, row_start);
        let index = builder.assume(index, Interval::new(0, (self.pitch * self.row_length) as i64 - 1));
        builder.cast(Cast::SignExtend, index, Type::I64)
    }
}
