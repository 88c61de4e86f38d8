//! Lowers the kernels and the functions that they call from the AST to IR. Optimization is left to the back end.

mod address_space;
mod expression;
mod function;
mod kernel;
mod label_dispatch;
mod link;
mod memory;
mod object;
mod statement;
mod switch;

use crate::ast::{Definitions, Function, InitializerEntry, Variable};
use crate::source::{Result, Sources, Span, fail};
use crate::{Annotations, limits};
use clove_ir::{FunctionId, Location, Module, ObjectId};
use cranelift_entity::PrimaryMap;
use function::FunctionLowering;
use link::Externals;
use rustc_hash::FxHashMap;

/// The state that all functions of a module share while they are lowered.
struct Lowering<'a, 'b> {
    module: Module,
    has_value_locations: bool,
    sources: &'b Sources<'a>,
    externals: Externals<'a>,
    /// The functions that have been referenced so far, with the calls of those that have been lowered.
    functions: PrimaryMap<FunctionId, CallGraphNode<'a>>,
    function_ids: FxHashMap<*const Function<'a>, FunctionId>,
    objects: FxHashMap<*const Variable<'a>, ObjectId>,
    /// The constants whose initializers have not been written yet.
    pending_constants: Vec<(ObjectId, &'a [InitializerEntry<'a>])>,
    constant_bytes: u64,
    /// The constants that are character arrays.
    string_objects: Vec<ObjectId>,
    space_table: Option<ObjectId>,
    files: FxHashMap<&'a str, u32>,
}

struct CallGraphNode<'a> {
    function: &'a Function<'a>,
    calls: Vec<(FunctionId, Span)>,
    local_bytes: u64,
    summary: Option<CallSummary>,
}

/// Properties of a function together with everything that it calls.
#[derive(Clone, Copy)]
struct CallSummary {
    /// The length of the longest call chain.
    height: usize,
    has_local_variables: bool,
}

pub fn lower<'a>(units: &[Definitions<'a>], sources: &Sources<'a>, annotations: Annotations) -> Result<Module> {
    let mut lowering = Lowering {
        module: Module { is_checkable: annotations == Annotations::Checks, ..Module::default() },
        has_value_locations: annotations != Annotations::None,
        sources,
        externals: Externals::new(units)?,
        functions: PrimaryMap::new(),
        function_ids: FxHashMap::default(),
        objects: FxHashMap::default(),
        pending_constants: Vec::new(),
        constant_bytes: 0,
        string_objects: Vec::new(),
        space_table: None,
        files: FxHashMap::default(),
    };
    let kernels = std::mem::take(&mut lowering.externals.kernels);
    let kernels =
        kernels.iter().map(|kernel| lowering.get_function_id(kernel, kernel.span)).collect::<Result<Vec<_>>>()?;
    while lowering.module.functions.len() < lowering.functions.len() {
        let id = lowering.module.functions.next_key();
        let function = FunctionLowering::lower_function(&mut lowering, id)?;
        lowering.module.functions.push(function);
    }
    lowering.write_constants()?;
    for &id in &kernels {
        lowering.summarize_calls(id, &mut Vec::new())?;
        let kernel = lowering.describe_kernel(id)?;
        lowering.module.kernels.push(kernel);
    }
    lowering.write_space_table();
    Ok(lowering.module)
}

impl<'a> Lowering<'a, '_> {
    /// Returns the id of the definition that `declared` refers to, and queues that definition for lowering.
    fn get_function_id(&mut self, declared: &'a Function<'a>, used_at: Span) -> Result<FunctionId> {
        let function = self.externals.resolve_function(declared, used_at)?;
        let add_node =
            || self.functions.push(CallGraphNode { function, calls: Vec::new(), local_bytes: 0, summary: None });
        Ok(*self.function_ids.entry(function).or_insert_with(add_node))
    }

    /// Rejects recursion and call chains above the limit, and returns the summary of `id`. `path` has its callers.
    fn summarize_calls(&mut self, id: FunctionId, path: &mut Vec<FunctionId>) -> Result<CallSummary> {
        if let Some(summary) = self.functions[id].summary {
            return Ok(summary);
        }
        path.push(id);
        let mut summary = CallSummary { height: 0, has_local_variables: self.functions[id].local_bytes > 0 };
        for (callee, span) in self.functions[id].calls.clone() {
            if path.contains(&callee) {
                fail!(span, "'{}' is called recursively, which OpenCL C forbids", self.functions[callee].function.name);
            }
            if path.len() <= limits::MAX_CALL_DEPTH {
                let callee_summary = self.summarize_calls(callee, path)?;
                summary.height = summary.height.max(1 + callee_summary.height);
                summary.has_local_variables |= callee_summary.has_local_variables;
            }
            if path.len() + summary.height.max(1) > limits::MAX_CALL_DEPTH + 1 {
                fail!(span, "calls are nested deeper than the limit of {}", limits::MAX_CALL_DEPTH);
            }
        }
        path.pop();
        Ok(*self.functions[id].summary.insert(summary))
    }

    fn intern_location(&mut self, span: Span) -> Location {
        let line = self.sources.get_line(span.start);
        let file = *self.files.entry(line.file).or_insert_with(|| {
            self.module.files.push(line.file.into());
            self.module.files.len() as u32 - 1
        });
        Location { file, line: line.number }
    }
}
