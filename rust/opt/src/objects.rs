//! The memory objects of one compilation: which one a pointer refers to, and what is known about each.

use crate::{COMPACT_LIMIT, LaunchParameter, Specialization};
use clove_ir::{Access, Function, Kernel, Module, Object, ObjectId, Op, ParameterKind, Space, Storage, Value};
use cranelift_entity::EntityRef;
use rustc_hash::{FxHashMap, FxHashSet};

/// The module's objects, and those that the compiler adds after them.
#[derive(Clone)]
pub struct Objects<'a> {
    pub module: &'a Module,
    pub kernel: &'a Kernel,
    pub specialization: &'a Specialization,
    added: Vec<Object>,
    /// By the index of the pointer among the entry function's parameters.
    arguments: FxHashMap<usize, ObjectId>,
    escaped: FxHashSet<ObjectId>,
    has_escaped_private: bool,
}

impl std::ops::Index<ObjectId> for Objects<'_> {
    type Output = Object;

    fn index(&self, id: ObjectId) -> &Object {
        self.module.objects.get(id).unwrap_or_else(|| &self.added[id.index() - self.module.objects.len()])
    }
}

impl<'a> Objects<'a> {
    pub fn new(module: &'a Module, kernel: &'a Kernel, specialization: &'a Specialization) -> Self {
        let mut arguments = FxHashMap::default();
        let mut index = 0;
        for parameter in &kernel.parameters {
            arguments.extend(parameter.kind.object().map(|object| (index, object)));
            index += parameter.kind.scalars().len();
        }
        let (added, escaped) = Default::default();
        Self { module, kernel, specialization, added, arguments, escaped, has_escaped_private: false }
    }

    pub fn with_specialization<'b>(&self, specialization: &'b Specialization) -> Objects<'b>
    where
        'a: 'b,
    {
        Objects { specialization, ..self.clone() }
    }

    pub fn count(&self) -> usize {
        self.module.objects.len() + self.added.len()
    }

    pub fn add_object(&mut self, storage: Storage) -> ObjectId {
        self.added.push(Object { name: String::new(), element_size: 1, storage, location: None });
        ObjectId::new(self.count() - 1)
    }

    /// Returns the object at whose start `pointer` points, if that is known before the launch.
    pub fn find_object(&self, function: &Function, pointer: Value) -> Option<ObjectId> {
        match function.op(pointer) {
            Op::Address(object) => Some(object),
            // A function's parameters are its first values.
            Op::Bound if function.is_entry => self.arguments.get(&pointer.index()).copied(),
            _ => None,
        }
    }

    /// Records the [escaping variables](find_escaping_variables) of a function that has been optimized.
    pub fn record_escapes(&mut self, function: &Function) {
        for object in find_escaping_variables(function) {
            self.has_escaped_private |= self.is_private(object);
            self.escaped.insert(object);
        }
    }

    pub fn escaped(&self) -> &FxHashSet<ObjectId> {
        &self.escaped
    }

    pub fn is_private(&self, object: ObjectId) -> bool {
        matches!(self[object].storage, Storage::Private(_))
    }

    pub fn is_local(&self, object: ObjectId) -> bool {
        self.is_in_scratch(object) && !self.is_private(object)
    }

    /// Returns whether work-items that use the same address may still access different memory.
    pub fn may_be_private(&self, function: &Function, at: &Access) -> bool {
        self.find_object(function, at.pointer).map_or(self.has_escaped_private, |object| self.is_private(object))
    }

    pub fn may_alias(&self, function: &Function, a: Value, b: Value) -> bool {
        let is_buffer = |object| self.find_parameter(object).is_some() && !self.is_in_scratch(object);
        let objects = self.find_object(function, a).zip(self.find_object(function, b));
        objects
            .is_none_or(|(a, b)| a == b || !self.specialization.arguments_are_noalias && is_buffer(a) && is_buffer(b))
    }

    /// Returns the index and kind of the kernel parameter that an object belongs to.
    pub fn find_parameter(&self, object: ObjectId) -> Option<(usize, ParameterKind)> {
        let kinds = self.kernel.parameters.iter().map(|parameter| parameter.kind);
        kinds.enumerate().find(|(_, kind)| kind.object() == Some(object))
    }

    /// Returns whether the object is local or private, so that only the thread that runs the work-group accesses it.
    pub fn is_in_scratch(&self, object: ObjectId) -> bool {
        match self[object].storage {
            Storage::Private(_) | Storage::Local(_) => true,
            Storage::Constant(_) | Storage::Global(_) => false,
            Storage::Argument => {
                matches!(self.find_parameter(object), Some((_, ParameterKind::Pointer { space: Space::Local, .. })))
            }
        }
    }

    pub fn is_read_only(&self, object: ObjectId) -> bool {
        match self.find_parameter(object) {
            Some((_, ParameterKind::Struct { .. })) => true,
            Some((index, _)) => self.specialization.read_only_parameters.contains(&index),
            None => matches!(self[object].storage, Storage::Constant(_)),
        }
    }

    /// Returns the size in bytes, unless it depends on the launch.
    pub fn get_size(&self, object: ObjectId) -> Option<u64> {
        match (&self[object].storage, self.find_parameter(object)) {
            (Storage::Private(size) | Storage::Local(size), _) => Some(*size),
            (Storage::Constant(bytes) | Storage::Global(bytes), _) => Some(bytes.len() as u64),
            (_, Some((_, ParameterKind::Struct { size, .. }))) => Some(size),
            (_, parameter) => self.specialization.get_constant(LaunchParameter::MemorySize(parameter?.0)),
        }
    }

    /// Returns whether every offset inside the object fits in 32 bits.
    pub fn is_compact(&self, object: ObjectId) -> bool {
        self.get_size(object).map_or(self.specialization.is_compact, |size| size <= COMPACT_LIMIT)
    }
}

/// Returns the variables whose address `function` uses for anything but an access.
pub fn find_escaping_variables(function: &Function) -> FxHashSet<ObjectId> {
    let mut variables = FxHashSet::default();
    let mut record = |values: &[Value]| {
        for &value in values {
            if let Op::Address(object) = function.op(value) {
                variables.insert(object);
            }
        }
    };
    function.body.walk(&mut |stmt| record(&function.operands(stmt)[usize::from(stmt.access().is_some())..]));
    function.body.walk_jumps(&mut |jump| record(&jump.args));
    variables
}
