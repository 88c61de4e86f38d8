//! Finds the objects that a module may store to, by tracing each store's pointer back to its origins.
//!
//! The trace ignores control flow and visits each value once. It follows offsets, selects, jumps, calls, and variables
//! that are only accessed at constant offsets. A pointer from anywhere else, such as an integer or a buffer, may point
//! to any argument of the kernels that reach it.

use crate::{Access, Binary, Cast, Function, FunctionId, Module, ObjectId, Op, Stmt, Storage, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// Returns a superset of the objects that any launch stores to.
pub fn find_written_objects(module: &Module) -> FxHashSet<ObjectId> {
    let mut graph = FlowGraph::default();
    module.functions.keys().for_each(|id| graph.add_function(module, id));
    for kernel in &module.kernels {
        let origins = kernel.parameters.iter().flat_map(|parameter| {
            let first = parameter.kind.object().map(Node::Object);
            (0..parameter.kind.scalars().len()).map(move |index| first.filter(|_| index == 0))
        });
        for (&value, origin) in module.functions[kernel.function].params.iter().zip(origins) {
            graph.add_edge(Node::Value(kernel.function, value), origin.unwrap_or(Node::Unknown(kernel.function)));
        }
        for object in kernel.parameters.iter().filter_map(|parameter| parameter.kind.object()) {
            graph.add_edge(Node::Unknown(kernel.function), Node::Object(object));
        }
    }
    graph.trace(module)
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Value(FunctionId, Value),
    /// The 8 bytes of a variable at an offset.
    Field(ObjectId, u64),
    /// Whatever else a variable may hold: nothing, unless it is accessed in a way that `Field` does not describe.
    Untracked(ObjectId),
    /// A pointer of unknown origin in a function.
    Unknown(FunctionId),
    Object(ObjectId),
}

#[derive(Default)]
struct FlowGraph {
    /// Where each node gets its contents from, except for the operands of an [`Op`].
    sources: FxHashMap<Node, Vec<Node>>,
    store_pointers: Vec<Node>,
}

impl FlowGraph {
    fn add_edge(&mut self, node: Node, source: Node) {
        self.sources.entry(node).or_default().push(source);
    }

    fn add_copies(&mut self, (to_id, to): (FunctionId, &[Value]), (from_id, from): (FunctionId, &[Value])) {
        for (&to, &from) in to.iter().zip(from) {
            self.add_edge(Node::Value(to_id, to), Node::Value(from_id, from));
        }
    }

    /// Notes the variables whose addresses are among `values`, and so may be stored to through other pointers.
    fn add_escapes(&mut self, id: FunctionId, function: &Function, values: &[Value]) {
        for &value in values {
            if let Op::Address(object) = function.op(value) {
                self.add_edge(Node::Untracked(object), Node::Unknown(id));
            }
        }
    }

    fn add_function(&mut self, module: &Module, id: FunctionId) {
        let function = &module.functions[id];
        function.body.walk_jumps(&mut |jump| {
            self.add_copies((id, &function.labels[jump.target]), (id, &jump.args));
            self.add_escapes(id, function, &jump.args);
        });
        function.body.walk(&mut |stmt| {
            // The first operand of an access is its pointer.
            self.add_escapes(id, function, &function.operands(stmt)[usize::from(stmt.access().is_some())..]);
            match stmt {
                Stmt::Load { results, at } => self.add_load(module, id, at, results),
                Stmt::Store { at, values } => self.add_store(module, id, at, values),
                Stmt::Atomic { result, at, .. } => {
                    self.store_pointers.push(Node::Value(id, at.pointer));
                    self.add_escapes(id, function, &[at.pointer]);
                    self.add_edge(Node::Value(id, *result), Node::Unknown(id));
                }
                Stmt::Call { results, function: callee_id, args, .. } => {
                    let callee = &module.functions[*callee_id];
                    self.add_copies((*callee_id, &callee.params), (id, args));
                    self.add_copies((id, results), (*callee_id, &callee.labels[callee.exit]));
                    self.add_edge(Node::Unknown(*callee_id), Node::Unknown(id));
                }
                Stmt::Loop { head, args, .. } => self.add_copies((id, &function.labels[*head]), (id, args)),
                _ => {}
            }
        });
    }

    fn add_load(&mut self, module: &Module, id: FunctionId, at: &Access, results: &[Value]) {
        let function = &module.functions[id];
        for (index, &result) in results.iter().enumerate().filter(|(_, result)| function.ty(**result) == Type::I64) {
            let node = Node::Value(id, result);
            match locate_field(module, function, at, 8 * index as u64) {
                Some((object, offset)) if offset.is_multiple_of(8) => {
                    self.add_edge(node, Node::Field(object, offset));
                    self.add_edge(node, Node::Untracked(object));
                }
                _ => self.add_edge(node, Node::Unknown(id)),
            }
        }
    }

    fn add_store(&mut self, module: &Module, id: FunctionId, at: &Access, values: &[Value]) {
        let function = &module.functions[id];
        self.store_pointers.push(Node::Value(id, at.pointer));
        for (index, &value) in values.iter().enumerate() {
            let size = u64::from(function.ty(value).bytes());
            match locate_field(module, function, at, size * index as u64) {
                Some((object, offset)) if offset.is_multiple_of(size) => {
                    let source = if size == 8 { Node::Value(id, value) } else { Node::Unknown(id) };
                    self.add_edge(Node::Field(object, offset / 8 * 8), source);
                }
                _ => self.add_escapes(id, function, &[at.pointer]),
            }
        }
    }

    fn trace(mut self, module: &Module) -> FxHashSet<ObjectId> {
        let (mut worklist, mut visited, mut written) =
            (self.store_pointers, FxHashSet::default(), FxHashSet::default());
        while let Some(node) = worklist.pop() {
            if !visited.insert(node) {
                continue;
            }
            worklist.extend(self.sources.remove(&node).into_iter().flatten());
            match node {
                Node::Object(object) => _ = written.insert(object),
                Node::Value(id, value) => match module.functions[id].values[value] {
                    (Type::I64, Op::Bound | Op::Const(0) | Op::Cast(Cast::Uninitialized, _)) => {}
                    (_, Op::Address(object)) => worklist.push(Node::Object(object)),
                    (_, Op::Binary(Binary::Offset, pointer, _)) => worklist.push(Node::Value(id, pointer)),
                    (_, Op::Select(_, first, second)) => worklist.extend([first, second].map(|it| Node::Value(id, it))),
                    _ => worklist.push(Node::Unknown(id)),
                },
                Node::Field(..) | Node::Untracked(_) | Node::Unknown(_) => {}
            }
        }
        written
    }
}

/// Returns the private variable and the offset of the address `displacement` bytes after `at`, if both are constant.
fn locate_field(module: &Module, function: &Function, at: &Access, displacement: u64) -> Option<(ObjectId, u64)> {
    let Op::Address(object) = function.op(at.pointer) else { return None };
    let offset = function.constant(at.offset)?.checked_add(displacement)?;
    matches!(module.objects[object].storage, Storage::Private(_)).then_some((object, offset))
}
