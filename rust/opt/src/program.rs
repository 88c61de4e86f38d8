//! The functions of one compilation, and the call graph.

use clove_ir::{Function, FunctionId, Module, Stmt};
use rustc_hash::{FxHashMap, FxHashSet};

/// A kernel's entry function, and the functions that it still calls, with callees before their callers.
#[derive(Clone)]
pub struct Program {
    pub entry: Function,
    pub callees: Vec<(FunctionId, Function)>,
}

impl Program {
    pub fn functions(&self) -> impl Iterator<Item = &Function> + Clone {
        self.callees.iter().map(|(_, function)| function).chain([&self.entry])
    }

    pub fn functions_mut(&mut self) -> impl Iterator<Item = &mut Function> {
        self.callees.iter_mut().map(|(_, function)| function).chain([&mut self.entry])
    }

    /// Returns the number of statements.
    pub fn size(&self) -> usize {
        self.functions().map(|function| function.body.size()).sum()
    }

    pub fn verify_calls(&self) -> Result<(), String> {
        let callees: FxHashMap<_, _> = self.callees.iter().map(|(id, function)| (*id, function)).collect();
        self.functions().try_for_each(|function| function.verify_calls(|id| callees.get(&id).copied()))
    }

    pub(crate) fn remove_unused_callees(&mut self) {
        let mut called: FxHashSet<FunctionId> = list_calls(&self.entry).into_iter().collect();
        for (id, function) in self.callees.iter().rev() {
            if called.contains(id) {
                called.extend(list_calls(function));
            }
        }
        self.callees.retain(|(id, _)| called.contains(id));
    }
}

/// Returns the functions that `root` can reach, itself included, with callees before their callers.
pub fn find_reachable_functions(module: &Module, root: FunctionId) -> Vec<FunctionId> {
    let (mut order, mut visited, mut stack) = (Vec::new(), FxHashSet::default(), vec![(root, false)]);
    while let Some((id, is_expanded)) = stack.pop() {
        if is_expanded {
            order.push(id);
        } else if visited.insert(id) {
            stack.push((id, true));
            stack.extend(list_calls(&module.functions[id]).into_iter().map(|callee| (callee, false)));
        }
    }
    order
}

/// Returns the callee of each call.
pub(crate) fn list_calls(function: &Function) -> Vec<FunctionId> {
    let mut callees = Vec::new();
    function.body.walk(&mut |stmt| {
        if let Stmt::Call { function, .. } = stmt {
            callees.push(*function);
        }
    });
    callees
}
