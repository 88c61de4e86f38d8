//! Chooses the vectorization factor, and runs the passes in order.

use crate::analysis::find_column_reuse;
use crate::cost::{self, CodeSize};
use crate::passes::{COARSEN, LAY_OUT_LOCAL, REGION_PASSES, VECTOR_PASSES};
use crate::{Context, Layout, Metadata, VectorPass, VectorizationFactor, legality};
use clove_opt::{Objects, PassManager, Program};
use clove_target::Target;

/// Code with more instructions than this is vectorized again, with one register for each 32-bit value.
const MAX_WIDE_INSTRUCTIONS: u64 = 25_000;
/// Code with more instructions than this is not vectorized.
const MAX_VECTOR_INSTRUCTIONS: u64 = 60_000;

#[derive(Clone, Copy, Default)]
pub struct Options {
    /// Replaces the cost model's choice.
    pub factor: Option<VectorizationFactor>,
    /// Replaces the width of the factor.
    pub width: Option<u32>,
    /// Replaces the row count of the factor, where that is legal.
    pub row_count: Option<u32>,
    /// The size in bytes of the largest buffer whose atomic updates are worth a copy for each thread.
    pub max_reduction_size: u64,
}

pub struct Vectorized {
    pub program: Program,
    pub factor: VectorizationFactor,
    /// Other factors that may well be faster, the likeliest first.
    pub alternatives: Vec<VectorizationFactor>,
    /// The bytes that the columns of work-groups read between them, if each column reads its part again and again.
    pub reused_size: Option<u64>,
    pub layout: Layout,
    pub metadata: Metadata,
    /// An estimate of the number of machine instructions.
    pub instruction_count: u64,
}

pub fn vectorize(
    program: &Program,
    objects: &Objects,
    target: &Target,
    options: Options,
    manager: &mut PassManager,
) -> Vectorized {
    let (mut program, native) = (program.clone(), VectorizationFactor::new(0, target.native_width()));
    let mut context = Context::new(&program, objects.clone(), target, native, 0);
    manager.run(&LAY_OUT_LOCAL, &mut program.entry, &mut context);
    let (program, objects) = (&program, &context.objects);
    let run = |factor, manager: &mut PassManager| {
        run_passes(
            program.clone(),
            Context::new(program, objects.clone(), target, factor, options.max_reduction_size),
            manager,
        )
    };
    if let Some(factor) = legality::get_required_factor(program, objects) {
        return run(factor, manager);
    }
    let (mut factor, mut alternatives) = match options.factor {
        Some(factor) => (factor, Vec::new()),
        None => manager.time("cost model", || cost::rank_factors(program, objects, target)),
    };
    let (native_width, mut max_width) = (target.native_width(), cost::get_max_width(program, objects));
    factor.row_count = options.row_count.unwrap_or(factor.row_count);
    let budget_factor = objects.specialization.tier.get_budget_factor();
    loop {
        factor.width = options.width.unwrap_or(factor.width).min(max_width);
        let limit = match factor.width {
            1 => u64::MAX,
            width if width <= native_width => MAX_VECTOR_INSTRUCTIONS * budget_factor,
            _ => MAX_WIDE_INSTRUCTIONS * budget_factor,
        };
        let may_fit = program.size() as u64 * u64::from(factor.width.div_ceil(native_width)) <= limit;
        if may_fit
            && let vectorized = run(factor, manager)
            && vectorized.instruction_count <= limit
        {
            alternatives.retain(|other| options.width.is_none() && other.width <= max_width && *other != factor);
            return Vectorized { alternatives, ..vectorized };
        }
        if std::mem::replace(&mut factor.row_count, 1) == 1 {
            max_width = if factor.width > native_width { native_width } else { 1 };
        }
    }
}

fn run_passes(mut program: Program, mut context: Context, manager: &mut PassManager) -> Vectorized {
    let [inner, middle, _] = context.factor.get_loop_order();
    let reused_size = find_column_reuse(&program.entry, &context.objects, [inner, middle]);
    if !manager.run(&COARSEN, &mut program.entry, &mut context) {
        context.factor.row_count = 1;
    }
    for pass in &REGION_PASSES {
        manager.run(pass, &mut program.entry, &mut context);
    }
    let Context { objects, target, factor, max_reduction_size, .. } = context;
    let mut context = Context::new(&program, objects, target, factor, max_reduction_size);
    for pass in &VECTOR_PASSES {
        run_on_program(pass, &mut program, &mut context, manager);
    }
    let (instruction_count, metadata) =
        (CodeSize::of_program(&program, target).estimate_instructions(), context.metadata.into_inner());
    Vectorized {
        program,
        factor,
        alternatives: Vec::new(),
        reused_size,
        layout: context.layout,
        metadata,
        instruction_count,
    }
}

/// Runs a pass on every function, and adds the functions that it creates to the program.
pub fn run_on_program(pass: &VectorPass, program: &mut Program, context: &mut Context, manager: &mut PassManager) {
    for (id, mut callee) in std::mem::take(&mut program.callees) {
        manager.run(pass, &mut callee, context);
        program.callees.extend(context.new_functions.drain(..).chain([(id, callee)]));
    }
    manager.run(pass, &mut program.entry, context);
    program.callees.append(&mut context.new_functions);
    if manager.options().verifies
        && let Err(error) = program.verify_calls()
    {
        panic!("pass {} produced invalid IR: {error}", pass.name);
    }
}
