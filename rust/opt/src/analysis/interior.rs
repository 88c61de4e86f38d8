//! Finds the *interior* of a range of ids: a box in which the ranges decide the tests for borders, the clamps and the
//! bounds checks that they decide around its center.

use super::{Interval, MemoryAccess, ValueRanges};
use crate::Objects;
use clove_ir::{Binary, Block, Function, Op, Stmt, Type, Value};
use rustc_hash::FxHashSet;

/// Code for the interior is not worth having if it runs fewer of the work-items than this.
const MIN_COVERAGE: f64 = 0.6;

/// One side of the box, which is counted in whole steps.
pub struct Axis {
    pub step_count: i64,
    /// Each id that follows the axis, with how many of its values one step covers.
    pub ids: Vec<(Value, i64)>,
}

pub struct InteriorBox {
    /// By axis: the first and the last step.
    pub steps: Vec<Interval>,
    /// The ids whose range is narrower in the box.
    pub ids: Vec<(Value, Interval)>,
    /// The comparisons, minimums and maximums that are decided only in the box, and the offsets that are in bounds.
    pub decided: Vec<Value>,
}

/// Returns the interior for the statements of `block`, unless it is small.
pub fn find_interior(
    function: &Function,
    objects: &Objects,
    ranges: &mut ValueRanges,
    block: &Block,
    axes: &[Axis],
) -> Option<InteriorBox> {
    let whole: Vec<_> = axes.iter().map(|axis| Interval::new(0, axis.step_count - 1)).collect();
    let mut search = Search::new(function, objects, ranges, block, axes);
    search.retain_goals(&whole, false);
    let get_central_half = |axis: &Axis| {
        let margin = (axis.step_count + 1) / 4;
        Interval::new(margin, axis.step_count - 1 - margin)
    };
    let mut steps: Vec<_> = axes.iter().map(get_central_half).collect();
    search.retain_goals(&steps, true);
    for index in 0..axes.len() {
        steps[index].low = search.extend(&steps, index, 0, |it| &mut it.low);
        steps[index].high = search.extend(&steps, index, whole[index].high, |it| &mut it.high);
    }
    let ids = search.get_id_ranges(&steps).into_iter().zip(search.get_id_ranges(&whole));
    let ids = ids.filter_map(|(inside, anywhere)| (inside != anywhere).then_some(inside)).collect();
    search.evaluate(&whole);
    let get_fraction = |(steps, axis): (&Interval, &Axis)| (steps.high - steps.low + 1) as f64 / axis.step_count as f64;
    (steps.iter().zip(axes).map(get_fraction).product::<f64>() >= MIN_COVERAGE).then(|| InteriorBox {
        steps,
        ids,
        decided: search.goals.iter().map(|goal| goal.0).collect(),
    })
}

struct Search<'a> {
    function: &'a Function,
    objects: &'a Objects<'a>,
    ranges: &'a mut ValueRanges,
    /// Each id with its axis, its step size and its whole range.
    ids: Vec<(Value, usize, i64, Interval)>,
    /// The operations that depend on the ids, in order.
    operations: Vec<Value>,
    /// The operations to decide, and the offsets with the ranges that are in bounds.
    goals: Vec<(Value, Option<Interval>)>,
}

impl<'a> Search<'a> {
    fn new(
        function: &'a Function,
        objects: &'a Objects,
        ranges: &'a mut ValueRanges,
        block: &Block,
        axes: &[Axis],
    ) -> Self {
        let ids = axes.iter().enumerate().flat_map(|(index, axis)| axis.ids.iter().map(move |&id| (index, id)));
        let ids: Vec<_> = ids.map(|(index, (id, step_size))| (id, index, step_size, ranges[id])).collect();
        let mut dependent: FxHashSet<Value> = ids.iter().map(|id| id.0).collect();
        let (mut operations, mut goals) = (Vec::new(), Vec::new());
        block.walk(&mut |stmt| match stmt {
            &Stmt::Let(value) if function.op(value).operands().iter().any(|it| dependent.contains(it)) => {
                dependent.insert(value);
                operations.push(value);
                goals.push((value, None));
            }
            _ if let Some(access) = MemoryAccess::new(function, stmt) => {
                let allowed = access.get_allowed_offsets(function, objects);
                goals.extend(allowed.map(|allowed| (access.at.offset, Some(allowed))));
            }
            _ => {}
        });
        Self { function, objects, ranges, ids, operations, goals }
    }

    fn get_id_ranges(&self, steps: &[Interval]) -> Vec<(Value, Interval)> {
        let get_range = |&(id, index, size, whole): &(Value, usize, i64, Interval)| {
            let [start, end] = [steps[index].low, steps[index].high + 1].map(|step| whole.low + step * size);
            (id, Interval::new(start, end - 1).intersect(whole))
        };
        self.ids.iter().map(get_range).collect()
    }

    fn evaluate(&mut self, steps: &[Interval]) {
        self.get_id_ranges(steps).into_iter().for_each(|(id, range)| self.ranges[id] = range);
        for &value in &self.operations {
            let (ty, op) = self.function.values[value];
            self.ranges[value] = self.ranges.evaluate(self.function, self.objects.specialization, ty, op);
        }
    }

    fn is_met(&self, &(value, allowed): &(Value, Option<Interval>)) -> bool {
        let ranges = &*self.ranges;
        match (self.function.values[value], allowed) {
            (_, Some(allowed)) => ranges[value].is_within(allowed),
            ((Type::Bool, Op::Compare(..)), _) => ranges[value].low == ranges[value].high,
            ((_, Op::Binary(op @ (Binary::SMin | Binary::SMax | Binary::UMin | Binary::UMax), a, b)), _) => {
                ranges[a].is_first_extreme(op, ranges[b]).is_some()
            }
            _ => false,
        }
    }

    fn retain_goals(&mut self, steps: &[Interval], must_be_met: bool) {
        self.evaluate(steps);
        self.goals = self.goals.iter().copied().filter(|goal| self.is_met(goal) == must_be_met).collect();
    }

    /// Returns how far towards `limit` one bound of the axis at `index` can move while every goal is met.
    fn extend(&mut self, steps: &[Interval], index: usize, limit: i64, bound: fn(&mut Interval) -> &mut i64) -> i64 {
        let mut steps = steps.to_vec();
        let mut accepted = *bound(&mut steps[index]);
        let (mut candidate, mut rejected) = (limit, limit + (limit - accepted).signum());
        while (rejected - accepted).abs() > 1 {
            *bound(&mut steps[index]) = candidate;
            self.evaluate(&steps);
            *if self.goals.iter().all(|goal| self.is_met(goal)) { &mut accepted } else { &mut rejected } = candidate;
            candidate = accepted.midpoint(rejected);
        }
        accepted
    }
}
