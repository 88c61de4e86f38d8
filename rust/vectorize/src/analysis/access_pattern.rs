//! Chooses how a vector of work-items performs a load or a store, from the pattern of their addresses.

use super::Strides;
use crate::Context;
use clove_ir::{Access, AccessStrategy, Binary, Function, Type, Value};
use clove_opt::COMPACT_LIMIT;
use clove_opt::analysis::{MemoryAccess, ValueRanges, split_constant};

/// The bytes that one lane moves with one instruction in a transposed access.
pub const TRANSPOSED_SIZE: u32 = 16;
/// The most elements of a private array that is indexed by comparing with each position.
const MAX_SELECTED_ELEMENTS: u64 = 16;

/// The most scalars that a strided access moves one by one.
const MAX_STRIDED_ELEMENTS: u32 = 96;

/// How the lanes' views of an object are arranged.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arrangement {
    Shared,
    /// Each lane has a copy, and the copies alternate element by element.
    Interleaved,
    /// Each lane has a copy of this size, and the copies follow one another.
    Consecutive(i64),
    /// The lanes may have different objects.
    Divergent,
}

impl Arrangement {
    pub fn new(function: &Function, context: &Context, at: &Access, is_pointer_uniform: bool) -> Self {
        let objects = &context.objects;
        match objects.find_object(function, at.pointer) {
            _ if context.factor.width == 1 => Self::Shared,
            Some(object) if !objects.is_private(object) => Self::Shared,
            Some(object) if context.layout.get_placement(object).is_interleaved => Self::Interleaved,
            Some(object) => Self::Consecutive(objects.get_size(object).expect("a variable has a size") as i64),
            None if is_pointer_uniform && !objects.may_be_private(function, at) => Self::Shared,
            None => Self::Divergent,
        }
    }
}

/// Returns `(index, scale, bias)` such that `offset` is `index * scale + bias`.
pub fn split_offset(function: &Function, offset: Value) -> (Value, i64, i64) {
    let (scaled, bias) = split_constant(function, offset, Binary::Add).unwrap_or((offset, 0));
    let (index, scale) = split_constant(function, scaled, Binary::Mul).unwrap_or((scaled, 1));
    (index, scale, bias)
}

#[derive(Clone, Copy)]
pub struct AccessPattern {
    pub ty: Type,
    pub count: u32,
    pub is_write: bool,
    pub arrangement: Arrangement,
    /// The likely distance in bytes between neighboring lanes.
    pub stride: Option<i64>,
    /// Whether lanes that have no stride may still be close together.
    has_locality: bool,
    object_size: Option<u64>,
    /// No lane starts at a greater offset.
    max_offset: i64,
    /// Divides every offset.
    alignment: u64,
    /// No other thread accesses the object, so a store may rewrite the bytes of inactive lanes.
    is_in_scratch: bool,
}

impl AccessPattern {
    /// Describes an access whose offset is not scaled yet.
    pub fn new(
        function: &Function,
        context: &Context,
        strides: &Strides,
        ranges: &ValueRanges,
        access: &MemoryAccess,
    ) -> Self {
        let (at, objects) = (access.at, &context.objects);
        let object = objects.find_object(function, at.pointer);
        let arrangement = Arrangement::new(function, context, at, strides.is_uniform(at.pointer));
        let (_, scale, bias) = split_offset(function, at.offset);
        let known_bits = match arrangement {
            Arrangement::Interleaved => access.element_size(),
            _ => scale | bias | i64::from(at.vector.bias),
        };
        Self {
            ty: access.ty,
            count: access.values.len() as u32,
            is_write: access.is_write,
            arrangement,
            stride: strides.get_likely(at.offset),
            has_locality: strides.has_locality(at.offset),
            object_size: object.and_then(|object| objects.get_size(object)),
            max_offset: ranges[at.offset].high.saturating_add(at.vector.bias.into()),
            alignment: 1 << known_bits.trailing_zeros().min(8),
            is_in_scratch: object.is_some_and(|object| objects.is_in_scratch(object)),
        }
    }

    /// Returns the number of bytes that one lane accesses.
    pub fn size(&self) -> u32 {
        self.ty.bytes() * self.count
    }

    /// Returns the bytes at the start of the object that the lanes can reach, if the object has a static size.
    pub fn get_table_size(&self) -> Option<u64> {
        Some(self.object_size?.min(self.max_offset.max(0) as u64 + u64::from(self.size())))
    }

    /// Returns the pattern with several bytes or shorts as one integer, because shifts cost less than shuffles.
    pub fn pack(self) -> Self {
        let is_suitable = |word: &Type| {
            let keeps_lanes_disjoint =
                |stride: i64| stride.abs() >= self.size().into() && stride % i64::from(word.bytes()) == 0;
            word.bytes() > self.ty.bytes()
                && self.size().is_multiple_of(word.bytes())
                && self.arrangement != Arrangement::Interleaved
                && (self.arrangement != Arrangement::Shared || self.stride.is_none_or(keeps_lanes_disjoint))
        };
        let word = [Type::I32, Type::I16].into_iter().find(is_suitable);
        word.map_or(self, |ty| Self { ty, count: self.size() / ty.bytes(), ..self })
    }

    pub fn select_strategy(&self, context: &Context) -> AccessStrategy {
        use AccessStrategy::*;
        let (target, width, element_size) = (context.target, context.factor.width, u64::from(self.ty.bytes()));
        // A masked load reads a partial chunk.
        let reads_partial_chunk = !self.is_write && target.has_masked_access(4);
        let can_transpose =
            width >= 4 && element_size >= 4 && self.size() >= TRANSPOSED_SIZE - 4 * u32::from(reads_partial_chunk);
        let has_size =
            |range: std::ops::RangeInclusive<u64>| self.object_size.is_some_and(|size| range.contains(&size));
        let is_aligned = self.alignment >= element_size;
        let is_small_table =
            is_aligned && self.get_table_size().is_some_and(|size| (1..=target.max_permuted_size).contains(&size));
        let can_permute = !self.is_write && width >= 4 && target.permute_source_count > 0 && element_size <= 4;
        let is_optimized = context.is_optimized_tier();
        match (self.arrangement, self.stride) {
            (Arrangement::Shared | Arrangement::Interleaved, Some(0)) => Uniform,
            (Arrangement::Interleaved, _)
                if is_optimized
                    && self.count == 1
                    && is_aligned
                    && has_size(1..=MAX_SELECTED_ELEMENTS * element_size) =>
            {
                Select
            }
            (Arrangement::Interleaved | Arrangement::Divergent, _) => GatherScatter,
            (Arrangement::Shared, _) if self.can_interleave(context, can_transpose) => Interleaved,
            (Arrangement::Shared, _) if can_permute && is_small_table => Table,
            _ if can_transpose => Transposed,
            (Arrangement::Shared, Some(_)) if is_optimized && width * self.count <= MAX_STRIDED_ELEMENTS => Strided,
            (Arrangement::Shared, None)
                if is_optimized
                    && self.has_locality
                    && target.has_gather
                    && can_permute
                    && has_size(target.window_size().into()..=COMPACT_LIMIT) =>
            {
                Window
            }
            _ => GatherScatter,
        }
    }

    /// Returns the distance between neighboring lanes in elements, if it is a whole number.
    pub fn get_interleave_factor(&self) -> Option<u32> {
        let stride = u32::try_from(self.stride?.abs()).ok()?;
        stride.is_multiple_of(self.ty.bytes()).then_some(stride / self.ty.bytes())
    }

    fn can_interleave(&self, context: &Context, can_transpose: bool) -> bool {
        let has_mask_registers = context.target.has_mask_registers;
        let always_profitable = if has_mask_registers && !self.is_write { 8 } else { 4 };
        let max_factor = if can_transpose { 4 } else { (2 * self.count).clamp(always_profitable, 16) };
        self.get_interleave_factor().is_some_and(|factor| {
            let can_store = factor == self.count || factor > self.count && (has_mask_registers || self.is_in_scratch);
            factor <= max_factor && (can_store || !self.is_write)
        })
    }
}
