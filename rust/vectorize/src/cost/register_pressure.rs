//! Chooses how many registers each value spans. More hide latency and share scalar work, as long as few values spill.

use super::model::CostModel;
use clove_ir::{Block, Stmt, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// Beyond this many statements, wider vectors cost more to compile than they gain.
const MAX_WIDENED_SIZE: usize = 1500;
/// The same for code that a launch waits for.
const MAX_BASELINE_WIDENED_SIZE: usize = 120;
/// The bytes of private arrays that fit in the first-level cache.
const MAX_CACHED_SIZE: u64 = 32 << 10;
const TOLERATED_SPILL_COUNT: u32 = 4;

impl CostModel<'_> {
    pub fn choose_registers_per_value(&self) -> u32 {
        let (body, target) = (&self.function.body, self.context.target);
        let is_optimized = self.context.is_optimized_tier();
        if body.size() > if is_optimized { MAX_WIDENED_SIZE } else { MAX_BASELINE_WIDENED_SIZE } {
            return 1;
        }
        let cycles = self.estimate_block(body);
        if cycles.transposed > 0.25 * cycles.total {
            return 1;
        }
        let loop_body = self.find_costliest_innermost_loop();
        let max_count = match loop_body {
            // Such loops are mostly trees, in whose later steps few lanes are active.
            Some(loop_body) if loop_body.any(&|stmt| matches!(stmt, Stmt::Barrier)) => 2,
            None if !is_optimized => 2,
            _ => 4,
        };
        let get_pressure = |count| self.get_register_pressure(loop_body.unwrap_or(body), count);
        let private_size = self.get_private_size().min(1 << 32) * u64::from(target.native_width());
        let fits = |count: u32| {
            // Outside loops, a second dependency chain gains more than its spills cost.
            let is_spill_cheap = count == 2 && loop_body.is_none() && is_optimized;
            let limit =
                target.register_count + if is_spill_cheap { target.register_count } else { TOLERATED_SPILL_COUNT };
            // Narrow values take no more registers in a wider vector.
            get_pressure(count) <= limit.max(get_pressure(1) * 3 / 2)
                && u64::from(count) * private_size <= MAX_CACHED_SIZE
        };
        [4, 2].into_iter().find(|&count| count <= max_count && fits(count)).unwrap_or(1)
    }

    /// Returns whether the costliest code spills few values, at one register for each.
    pub fn fits_registers(&self) -> bool {
        let block = self.find_costliest_innermost_loop().unwrap_or(&self.function.body);
        self.get_register_pressure(block, 1) <= self.context.target.register_count + TOLERATED_SPILL_COUNT
    }

    fn find_costliest_innermost_loop(&self) -> Option<&Block> {
        let mut costliest: Option<(f32, &Block)> = None;
        self.function.body.walk(&mut |stmt| {
            if let Stmt::Loop { body, .. } = stmt
                && !body.any(&|inner| inner.head().is_some())
                && let cycles = self.estimate_block(body).total
                && costliest.is_none_or(|(max_cycles, _)| cycles > max_cycles)
            {
                costliest = Some((cycles, body));
            }
        });
        costliest.map(|(_, body)| body)
    }

    /// Returns the bytes of one work-item's private arrays.
    fn get_private_size(&self) -> u64 {
        let (objects, mut arrays) = (&self.context.objects, FxHashSet::default());
        let find_object = |stmt: &Stmt| objects.find_object(self.function, stmt.access()?.pointer);
        self.function.body.walk(&mut |stmt| arrays.extend(find_object(stmt)));
        arrays.into_iter().filter(|&array| objects.is_private(array)).filter_map(|array| objects.get_size(array)).sum()
    }

    /// Returns the most registers that a block's varying values fill at once, at `count` registers for 32 bits.
    fn get_register_pressure(&self, block: &Block, count: u32) -> u32 {
        let mut live_ranges = FxHashMap::<Value, (Option<usize>, usize)>::default();
        let mut position = 0;
        block.walk(&mut |stmt| {
            position += 1;
            let jumps = stmt.blocks().into_iter().filter_map(|block| block.end.as_ref());
            for value in self.function.operands(stmt).into_iter().chain(jumps.flat_map(|jump| jump.args.clone())) {
                live_ranges.entry(value).or_default().1 = position;
            }
            live_ranges.extend(self.function.results(stmt).iter().map(|&value| (value, (Some(position), position))));
        });
        if let Some(jump) = &block.end {
            // A loop-carried value reuses the register of the parameter that it replaces.
            self.function.labels[jump.target].iter().for_each(|&it| live_ranges.entry(it).or_default().0 = Some(0));
            jump.args.iter().for_each(|&arg| live_ranges.entry(arg).or_default().1 = position + 1);
        }
        let mut changes = vec![0i32; position + 2];
        for (value, (definition, last_use)) in live_ranges {
            let ty = self.function.ty(value);
            // A loop-invariant value is as good as a memory operand.
            if let Some(definition) = definition
                && self.needs_vector(value)
                && ty != Type::Bool
            {
                let register_count = (ty.bits() * count).div_ceil(32) as i32;
                changes[definition] += register_count;
                changes[last_use] -= register_count;
            }
        }
        let live_counts = changes.into_iter().scan(0, |live_count, change| {
            *live_count += change;
            Some(*live_count)
        });
        live_counts.max().unwrap_or(0) as u32 + count
    }
}
