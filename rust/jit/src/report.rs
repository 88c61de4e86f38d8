//! Reports how a kernel is vectorized, and which lines keep it from being faster.

use crate::pipeline::Compilation;
use clove_ir::{Fault, Op};
use clove_opt::{Objects, PassManager, PassOptions};
use clove_vectorize::{Remark, VectorizationFactor};
use std::fmt::Write;

/// Returns how many dimensions the kernel queries.
pub fn count_dimensions(compilation: &Compilation) -> Result<usize, Fault> {
    let mut dimension_count = 1;
    for function in compilation.optimize(&mut PassManager::new(&PassOptions::default()))?.0.functions() {
        function.body.walk(&mut |stmt| {
            for operand in function.operands(stmt) {
                if let Op::Query(_, dimension) = function.op(operand) {
                    dimension_count = dimension_count.max(usize::from(dimension) + 1);
                }
            }
        });
    }
    Ok(dimension_count)
}

pub fn write_report(compilation: &Compilation, manager: &mut PassManager) -> Result<String, Fault> {
    let (program, objects) = compilation.optimize(manager)?;
    let vectorized = compilation.vectorize(&program, &objects, manager);
    let (name, VectorizationFactor { dimension, width, .. }) = (&compilation.kernel().name, vectorized.factor);
    let mut text = match width {
        1 => format!("kernel '{name}': one work-item at a time\n"),
        _ => format!("kernel '{name}': {width} work-items to a vector, along dimension {dimension}\n"),
    };
    for &(location, remark) in &vectorized.metadata.remarks {
        if width > 1 || matches!(remark, Remark::BoundsCheck(_)) {
            let prefix = location.map(|at| format!("{}:{}: ", compilation.module.ir.files[at.file as usize], at.line));
            let (description, advice) = describe_remark(remark, &objects);
            _ = writeln!(text, "  {}{description}\n    {advice}", prefix.unwrap_or_default());
        }
    }
    if compilation.module.settings.has_assembly {
        text += &compilation
            .create_compiler(&vectorized)?
            .generate_assembly(manager)
            .map_err(|error| compilation.describe_error(error))?;
    }
    Ok(text)
}

/// Returns what is slow, and what to change.
fn describe_remark(remark: Remark, objects: &Objects) -> (String, &'static str) {
    const LAYOUT_ADVICE: &str = "Lay out the data so that the index grows by one with the id in that dimension.";
    let (description, advice) = match remark {
        Remark::Gather => ("gather: neighboring work-items do not read neighboring elements", LAYOUT_ADVICE),
        Remark::Scatter => ("scatter: neighboring work-items do not write neighboring elements", LAYOUT_ADVICE),
        Remark::Atomic => (
            "scalar code: an atomic operation for each work-item",
            "Combine values in a private variable first, or let neighboring work-items update one address.",
        ),
        Remark::Libcall => (
            "scalar code: a built-in function that has no vector form",
            "Move the call out of loops, or use its float form.",
        ),
        Remark::BoundsCheck(None) => (
            "bounds check in an inner loop: the pointer may refer to several objects",
            "Index each argument or array directly, with a loop for each.",
        ),
        Remark::BoundsCheck(Some(object)) => {
            let advice = match objects.get_size(object) {
                Some(_) => "Bound the index by constants, with min, clamp or &.",
                None => {
                    "Make the index linear in the loop's counter, or bound it with min, clamp or & by an \
                     argument that never changes."
                }
            };
            return (format!("bounds check in an inner loop: the index of '{}'", objects[object].name), advice);
        }
    };
    (description.into(), advice)
}
