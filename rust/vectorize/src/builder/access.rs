//! Builds the addresses and the bounds tests of one access.

use super::{Builder, Interleaving};
use crate::abi::{FaultSite, frame};
use crate::analysis::{Arrangement, MAX_STRIDE};
use clove_ir::{
    Access, AccessStrategy, Binary, Cast, Compare, Environment, InBounds, ObjectId, Opcode, Query, Shape, Stmt,
    Storage, Type, Value, Values,
};
use clove_opt::analysis::MemoryAccess;

/// A load, store or atomic operation of the source function. A pass changes `at` to derive a variant of it.
///
/// Its *index* is `at.offset` plus the whole multiples of the scale that are in the bias.
#[derive(Clone, Copy)]
pub struct AccessBuilder<'a> {
    pub builder: &'a Builder<'a>,
    pub stmt: &'a Stmt,
    pub at: Access,
    pub ty: Type,
    pub count: u32,
    pub is_write: bool,
    pub object: Option<ObjectId>,
    pub arrangement: Arrangement,
}

/// The memory from the lowest lane to the highest, for an access whose strategy uses a constant stride.
#[derive(Clone, Copy)]
pub struct Span {
    /// The difference between the indices of neighboring lanes.
    pub stride: i64,
    /// In bytes.
    pub size: i64,
    pub interleaving: Option<Interleaving>,
}

impl Span {
    /// Returns whether the access touches no byte that belongs to no lane.
    pub fn is_dense(self) -> bool {
        self.interleaving.is_none_or(Interleaving::is_dense)
    }
}

impl<'a> AccessBuilder<'a> {
    pub fn new(builder: &'a Builder<'a>, stmt: &'a Stmt) -> Option<Self> {
        let (source, context, at) = (builder.source, builder.context, *stmt.access()?);
        let values = MemoryAccess::new(source, stmt).map_or(source.results(stmt), |access| access.values);
        Some(Self {
            builder,
            stmt,
            at,
            ty: source.ty(values[0]),
            count: values.len() as u32,
            is_write: !matches!(stmt, Stmt::Load { .. }),
            object: context.objects.find_object(source, at.pointer),
            arrangement: Arrangement::new(source, context, &at, source.shape(at.pointer) == Shape::Scalar),
        })
    }

    /// Returns the view that analyses take, unless this is an atomic operation.
    pub fn as_memory_access(&self) -> Option<MemoryAccess<'a>> {
        MemoryAccess::new(self.builder.source, self.stmt)
    }

    pub fn with_offset(mut self, offset: Value) -> Self {
        self.at.offset = offset;
        self
    }

    pub fn with_strategy(mut self, strategy: AccessStrategy) -> Self {
        self.at.vector.strategy = strategy;
        self
    }

    pub fn with_in_bounds(mut self, in_bounds: InBounds) -> Self {
        self.at.vector.in_bounds = in_bounds;
        self
    }

    pub fn with_mask(mut self, mask: Option<Value>) -> Self {
        self.at.vector.mask = mask;
        self
    }

    /// Adds the access with new results, and returns those.
    pub fn emit(&self) -> Values {
        let mut stmt = self.stmt.clone().with_access(self.at);
        let results = self.builder.declare_like(stmt.results_mut());
        stmt.results_mut().copy_from_slice(&results);
        self.builder.push(stmt);
        results
    }

    pub fn mask(&self) -> Option<Value> {
        self.at.vector.mask
    }

    /// Returns the values that a store writes, or the operands of an atomic operation.
    pub fn values(&self) -> &'a [Value] {
        if let Stmt::Store { values, .. } | Stmt::Atomic { values, .. } = self.stmt { values } else { &[] }
    }

    pub fn element_size(&self) -> i64 {
        self.ty.bytes().into()
    }

    /// Returns the number of bytes that one lane accesses.
    pub fn size(&self) -> i64 {
        self.element_size() * i64::from(self.count)
    }

    pub fn scale(&self) -> i64 {
        self.at.vector.scale.into()
    }

    /// Returns how many lanes' elements alternate in memory.
    pub fn get_copy_count(&self) -> u32 {
        if self.arrangement == Arrangement::Interleaved { self.builder.width() } else { 1 }
    }

    /// Returns whether only the thread that runs the work-group accesses the object.
    pub fn is_in_scratch(&self) -> bool {
        self.object.is_some_and(|object| self.builder.context.objects.is_in_scratch(object))
    }

    pub fn is_compact(&self) -> bool {
        self.object.is_some_and(|object| self.builder.context.objects.is_compact(object))
    }

    /// Returns the index of the kernel parameter that the object belongs to.
    pub fn find_parameter(&self) -> Option<usize> {
        Some(self.builder.context.objects.find_parameter(self.object?)?.0)
    }

    /// Returns the number of bytes that may be accessed, if it is a constant.
    pub fn get_static_size(&self) -> Option<i64> {
        let (objects, object) = (&self.builder.context.objects, self.object?);
        if self.is_write && objects.is_read_only(object) { Some(0) } else { Some(objects.get_size(object)? as i64) }
    }

    pub fn build_object_size(&self) -> Value {
        match (self.get_static_size(), self.find_parameter()) {
            (Some(size), _) => self.builder.i64(size),
            (None, Some(parameter)) => self.builder.frame_word(frame::get_memory_index(parameter) + 1),
            (None, None) => self.at.vector.resolved.expect("pointers have been resolved")[1],
        }
    }

    /// Returns the address of the object, which is a vector only if the lanes may have different objects.
    pub fn build_base(&self) -> Value {
        let (builder, context) = (self.builder, self.builder.context);
        let Some(object) = self.object else { return self.at.vector.resolved.expect("pointers have been resolved")[0] };
        let scratch = builder.environment(Environment::Scratch);
        let locate_variable =
            |start| builder.displace_constant(start, context.layout.get_placement(object).offset as i64);
        let word = self.find_parameter().map(|parameter| builder.frame_word(frame::get_memory_index(parameter)));
        match (&context.objects[object].storage, word) {
            (Storage::Constant(_), _) => builder.environment(Environment::ConstantAddress(object)),
            (Storage::Global(_), _) => {
                locate_variable(builder.cast(Cast::Reinterpret, builder.frame_word(frame::GLOBAL_VARIABLES), Type::Ptr))
            }
            (Storage::Local(_), _) => locate_variable(scratch),
            (_, None) => locate_variable(builder.displace(scratch, builder.environment(Environment::PrivateOffset))),
            (_, Some(offset)) if self.is_in_scratch() => builder.displace(scratch, offset),
            (_, Some(address)) => builder.cast(Cast::Reinterpret, address, Type::Ptr),
        }
    }

    /// Returns the span, if the strategy has one and the offset has a stride that suits it.
    pub fn get_span(&self) -> Option<Span> {
        self.get_span_for_stride(self.builder.shape(self.at.offset).stride()?)
    }

    pub fn get_span_for_stride(&self, stride: i64) -> Option<Span> {
        let step = stride.checked_mul(self.scale()).filter(|step| step.unsigned_abs() <= MAX_STRIDE)?;
        let (width, min_step) = (self.builder.width(), if self.is_write { self.size() } else { 1 });
        let interleaving = match (self.at.vector.strategy, self.arrangement) {
            (AccessStrategy::Uniform, Arrangement::Shared | Arrangement::Interleaved) if step == 0 => None,
            (AccessStrategy::Strided | AccessStrategy::Transposed, Arrangement::Shared) => None,
            (AccessStrategy::Interleaved, Arrangement::Shared)
                if step.abs() >= min_step && step % self.element_size() == 0 =>
            {
                let factor = (step.abs() / self.element_size()) as u32;
                Some(Interleaving {
                    width,
                    factor,
                    count: self.count,
                    element_size: self.ty.bytes(),
                    is_reversed: step < 0,
                })
            }
            _ => return None,
        };
        let size = interleaving.map_or(step.abs() * i64::from(width - 1) + self.size(), Interleaving::size);
        Some(Span { stride, size, interleaving })
    }

    fn split_bias(&self) -> (i64, i64) {
        let bias = i64::from(self.at.vector.bias);
        (bias.div_euclid(self.scale()), bias.rem_euclid(self.scale()))
    }

    /// Returns the index of the lane that is lowest in memory, minus the first lane's `at.offset`.
    pub fn get_lowest_distance(&self, span: Span) -> i64 {
        self.split_bias().0 + span.stride.min(0) * i64::from(self.builder.width() - 1)
    }

    pub fn build_lowest_index(&self, span: Span) -> Value {
        self.builder.add_constant(self.builder.extract_constant(self.at.offset, 0), self.get_lowest_distance(span))
    }

    /// Returns whether the `size` bytes from `index` are inside the object.
    pub fn test_bounds(&self, index: Value, size: i64) -> Value {
        let (builder, object_size) = (self.builder, self.build_object_size());
        let excess = builder.i64(size + self.split_bias().1 - self.scale());
        let is_large_enough = builder.compare(Compare::SLt, excess, object_size);
        let available = builder.select(is_large_enough, builder.sub(object_size, excess), builder.i64(0));
        let limit = builder.binary_constant(Binary::UDiv, available, self.scale());
        builder.compare(Compare::ULt, index, builder.cast(Cast::Truncate, limit, builder.ty(index)))
    }

    pub fn test_span_bounds(&self, span: Span) -> Value {
        self.test_bounds(self.build_lowest_index(span), span.size)
    }

    pub fn test_lane_bounds(&self) -> Value {
        self.test_bounds(self.builder.add_constant(self.at.offset, self.split_bias().0), self.size())
    }

    /// Adds a fault unless `is_allowed` in every active lane. If it is a test of a span, `stride` is the span's.
    pub fn check(&self, is_allowed: Value, stride: i64) {
        let builder = self.builder;
        if builder.get_constant(is_allowed) == Some(1) {
            return;
        }
        let site = FaultSite {
            object: self.object.map(ObjectId::as_u32),
            parts: builder.context.get_parts(&self.at, self.size()),
            is_write: self.is_write,
            index_type: builder.ty(self.at.offset),
            is_unsigned: self.at.vector.is_unsigned,
            scale: self.at.vector.scale,
            bias: self.at.vector.bias,
            stride,
        };
        let pointer = if self.object.is_some() { builder.i64(0) } else { self.at.pointer };
        let [x, y, z] = std::array::from_fn(|dimension| builder.query(Query::GlobalId, dimension));
        let opcode = Opcode::CheckBounds(builder.context.add_fault_site(site));
        builder.execute(opcode, &[is_allowed, self.at.offset, pointer, x, y, z], self.mask());
    }

    /// Returns the address of the lowest lane. Some lane must be in bounds for it to be exact.
    pub fn build_lowest_address(&self, span: Span) -> Value {
        let (builder, copy_count) = (self.builder, i64::from(self.get_copy_count()));
        // Near an index that is in bounds nothing wraps, so neighboring accesses can share all but a displacement.
        let (root, distance) = builder.split_first_lane(self.at.offset);
        let first = builder.cast(Cast::SignExtend, root, Type::I64);
        let address = builder.displace(self.build_base(), builder.mul_constant(first, self.scale() * copy_count));
        let displacement = (distance + self.get_lowest_distance(span)) * self.scale() + self.split_bias().1;
        builder.displace_constant(address, displacement * copy_count)
    }

    /// Returns each lane's distance in bytes from the base. It is valid in the lanes that are in bounds.
    pub fn build_lane_offsets(&self) -> Value {
        let builder = self.builder;
        let index = if self.is_compact() { builder.narrow(self.at.offset) } else { self.at.offset };
        let offsets = builder.add_constant(builder.mul_constant(index, self.scale()), self.at.vector.bias.into());
        let copy_distance = match self.arrangement {
            Arrangement::Shared | Arrangement::Divergent => 0,
            Arrangement::Interleaved => self.element_size(),
            Arrangement::Consecutive(size) => size,
        };
        let copy_offsets = builder.step(builder.constant_like(offsets, 0), copy_distance);
        builder.add(builder.mul_constant(offsets, self.get_copy_count().into()), copy_offsets)
    }
}
