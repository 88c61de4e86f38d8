//! Chooses the vectorization factor by estimated cost. Nothing here affects results.

mod code_size;
mod model;
mod register_pressure;

pub use code_size::CodeSize;

use crate::analysis::Strides;
use crate::passes::build_coarsened_function;
use crate::{Context, Layout, VectorizationFactor};
use clove_ir::Function;
use clove_opt::analysis::{Uniformity, ValueRanges, is_spin_loop};
use clove_opt::{MAX_WIDTH, Objects, Program, Tier, eliminate_dead_code};
use clove_target::Target;
use model::{Analyses, CostModel};

/// By how much the model may be wrong when it compares vector code with scalar code, and with other vector code.
const SCALAR_ERROR_FACTOR: f32 = 4.0;
const VECTOR_ERROR_FACTOR: f32 = 1.2;
/// Neighbors in dimension 0 are the likeliest to share cache lines, so any other choice must win by this factor.
const OTHER_DIMENSION_PENALTY: f32 = 1.25;
/// Vectors are narrowed until their private variables take no more bytes than this.
const MAX_PRIVATE_SIZE: u64 = 16 << 20;

/// Returns the best factor, and others that may well be better, the likeliest first.
pub fn rank_factors(
    program: &Program,
    objects: &Objects,
    target: &Target,
) -> (VectorizationFactor, Vec<VectorizationFactor>) {
    let (function, specialization) = (&program.entry, objects.specialization);
    // Lanes that wait for one another spin until they are suspended.
    if function.body.any(&|stmt| is_spin_loop(function, objects, stmt)) {
        return (VectorizationFactor::SCALAR, Vec::new());
    }
    let mut estimator = Estimator::new(program, objects.clone(), target);
    let estimate = |(dimension, max_width): (usize, u32)| {
        let (cycles, factor) = estimator.choose_width(dimension, max_width);
        let is_default = (dimension, max_width) == (0, specialization.max_widths[0]);
        (cycles * if is_default { 1.0 } else { OTHER_DIMENSION_PENALTY }, factor)
    };
    let dimensions = specialization.max_widths.into_iter().enumerate().take(specialization.dimension_count);
    let mut ranking: Vec<_> = dimensions.filter(|&(_, width)| width > 1).chain([(0, 1)]).map(estimate).collect();
    ranking.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (best_cycles, best) = ranking[0];
    let is_close = |&&(cycles, other): &&(f32, VectorizationFactor)| {
        let is_same_kind = (other.width == 1) == (best.width == 1);
        cycles < best_cycles * if is_same_kind { VECTOR_ERROR_FACTOR } else { SCALAR_ERROR_FACTOR }
    };
    let width = if best.width < 4 * target.native_width() { best.width * 2 } else { best.width / 2 };
    let can_resize = best.width > 1 && width <= specialization.max_widths[best.dimension];
    let resized = can_resize.then_some(VectorizationFactor { width, ..best });
    let others = ranking[1..].iter().filter(is_close).map(|entry| entry.1).chain(resized);
    match choose_row_count(program, objects, target, best).filter(|it| it.0 * VECTOR_ERROR_FACTOR < best_cycles) {
        Some((_, coarsened)) => (coarsened, std::iter::once(best).chain(others).collect()),
        None => (best, others.collect()),
    }
}

/// Returns the cycles for each work-item, and the factor, with the most rows whose values fit in the registers.
fn choose_row_count(
    program: &Program,
    objects: &Objects,
    target: &Target,
    factor: VectorizationFactor,
) -> Option<(f32, VectorizationFactor)> {
    if objects.specialization.tier != Tier::Optimized || factor.width == 1 {
        return None;
    }
    let (dimension, max_width) = (factor.dimension, objects.specialization.max_widths[factor.dimension]);
    // Rows take the place of the registers that a narrow work-group cannot fill.
    let row_counts = &[8, 4, 2][usize::from(max_width > target.native_width())..];
    row_counts.iter().find_map(|&row_count| {
        let mut objects = objects.clone();
        let mut entry = build_coarsened_function(&program.entry, &mut objects, factor.get_loop_order()[1], row_count)?;
        eliminate_dead_code(&mut entry);
        let program = Program { entry, callees: Vec::new() };
        let mut estimator = Estimator::new(&program, objects, target);
        let (cycles, factor) = estimator.choose_width(dimension, max_width);
        estimator.fits_registers().then_some((cycles / row_count as f32, VectorizationFactor { row_count, ..factor }))
    })
}

struct Estimator<'a> {
    function: &'a Function,
    context: Context<'a>,
    ranges: ValueRanges,
}

impl<'a> Estimator<'a> {
    fn new(program: &'a Program, objects: Objects<'a>, target: &'a Target) -> Self {
        let ranges = ValueRanges::compute(&program.entry, objects.specialization);
        Self {
            function: &program.entry,
            context: Context::new(program, objects, target, VectorizationFactor::SCALAR, 0),
            ranges,
        }
    }

    fn analyze(&self) -> Analyses {
        let uniformity =
            Uniformity::compute(self.function, &self.context.objects, &self.ranges, self.context.factor.across());
        Analyses { strides: Strides::compute(self.function, |value| uniformity.get_stride(value)), uniformity }
    }

    fn create_model<'b>(&'b self, analyses: &'b Analyses) -> CostModel<'b> {
        CostModel { function: self.function, context: &self.context, ranges: &self.ranges, analyses }
    }

    fn fits_registers(&self) -> bool {
        self.create_model(&self.analyze()).fits_registers()
    }

    /// Returns the cycles for each work-item at the best width.
    fn choose_width(&mut self, dimension: usize, max_width: u32) -> (f32, VectorizationFactor) {
        let (body, native_width) = (&self.function.body, max_width.min(self.context.target.native_width()));
        self.context.factor = VectorizationFactor::new(dimension, native_width);
        let mut analyses = self.analyze();
        let mut best = (self.create_model(&analyses).estimate_block(body).total, self.context.factor);
        let register_count =
            if max_width > native_width { self.create_model(&analyses).choose_registers_per_value() } else { 1 };
        let (widest, depends_on_width) =
            (max_width.min(native_width * register_count).min(MAX_WIDTH), analyses.uniformity.depends_on_width);
        // A vector that is wider than the period of an index, such as `id % 16`, loses its stride.
        for width in [2 * native_width, 4 * native_width]
            .into_iter()
            .filter(|&it| it == widest || it < widest && depends_on_width)
        {
            self.context.factor.width = width;
            if depends_on_width {
                analyses = self.analyze();
            }
            let cycles = self.create_model(&analyses).estimate_block(body).total;
            if !depends_on_width || cycles < best.0 * VECTOR_ERROR_FACTOR {
                best = (cycles, self.context.factor);
            }
        }
        best
    }
}

/// Returns the greatest width at which the private variables of a vector stay within their budget.
pub fn get_max_width(program: &Program, objects: &Objects) -> u32 {
    let private_size = Layout::compute(program, objects, 1).private_size().max(1);
    1 << (MAX_PRIVATE_SIZE / private_size).clamp(1, MAX_WIDTH.into()).ilog2()
}
