//! Derives the [`Specialization`] of each launch of a kernel.

use crate::request::Request;
use crate::{JitModule, MAX_WIDTH, Memory};
use clove_check::{Checks, Permission};
use clove_ir::{Argument, Kernel, ParameterKind, Range, Space, Stmt};
use clove_opt::analysis::is_synchronizing;
use clove_opt::{COMPACT_LIMIT, Constants, Grouping, LaunchParameter, Specialization, Tier, find_reachable_functions};
use smallvec::SmallVec;
use std::sync::Arc;

/// The local size that is aimed for if a kernel observes its work-groups and the launch gives none.
const PREFERRED_LOCAL_SIZE: u64 = 256;
/// A launch with this many bytes of memory has evicted its first results from its share of the cache by its end.
const MIN_UNCACHED_SIZE: u64 = 24 << 20;
/// What a report assumes: `CL_RGBA` with `CL_UNORM_INT8`, and a nearest, clamp-to-edge sampler.
const TYPICAL_FORMAT: [u64; 2] = [0x10B5, 0x10D2];
const TYPICAL_SAMPLER: [u64; 1] = [0x12];

pub struct Specializer {
    module: Arc<JitModule>,
    kernel_index: usize,
    has_local_memory: bool,
    observes_groups: bool,
    /// Whether a work-item may wait in a loop for another one of its work-group.
    may_wait: bool,
    has_sub_groups: bool,
    pub checks: Checks,
    /// The image formats and samplers. Image code branches on them at every pixel, so they are always constants.
    formats: Vec<LaunchParameter>,
    /// What becomes a constant in the optimized tier, unless it has differed between launches.
    pub optional_constants: Vec<LaunchParameter>,
}

impl Specializer {
    pub fn new(module: Arc<JitModule>, kernel_index: usize) -> Self {
        let kernel = &module.ir.kernels[kernel_index];
        let functions: Vec<_> = find_reachable_functions(&module.ir, kernel.function)
            .into_iter()
            .map(|id| &module.ir.functions[id])
            .collect();
        let has_statement =
            |predicate: fn(&Stmt) -> bool| functions.iter().any(|function| function.body.any(&predicate));
        let has_local_memory = kernel.local_size > 0
            || kernel.parameters.iter().any(|it| matches!(it.kind, ParameterKind::Pointer { space: Space::Local, .. }));
        let observes_groups = has_local_memory || functions.iter().copied().any(clove_opt::observes_groups);
        let may_wait = has_statement(is_synchronizing) && has_statement(|stmt| stmt.head().is_some());

        let mut optional_constants: Vec<_> =
            (0..3).flat_map(|it| [LaunchParameter::GlobalSize(it), LaunchParameter::GlobalOffset(it)]).collect();
        let (mut formats, mut end) = (Vec::new(), 0);
        for (index, kind) in kernel.parameters.iter().map(|parameter| parameter.kind).enumerate() {
            let first_number = end + usize::from(kind.object().is_some());
            end += kind.scalars().len();
            let first_format = end - get_typical_format(kind).len();
            formats.extend((first_format..end).map(LaunchParameter::Scalar));
            optional_constants.extend((first_number..first_format).map(LaunchParameter::Scalar));
            if kind.object().is_some() {
                optional_constants.extend([LaunchParameter::MemorySize(index), LaunchParameter::Misalignment(index)]);
            }
        }
        let has_sub_groups = has_statement(|stmt| matches!(stmt, Stmt::SubGroup { .. }));
        Self {
            has_sub_groups,
            checks: module.settings.get_checks(&kernel.name),
            module,
            kernel_index,
            has_local_memory,
            observes_groups,
            may_wait,
            formats,
            optional_constants,
        }
    }

    fn kernel(&self) -> &Kernel {
        &self.module.ir.kernels[self.kernel_index]
    }

    /// Returns a request for each part of the launch.
    pub fn create_requests<'a>(
        &'a self,
        range: &Range,
        arguments: &'a [Argument],
        memories: &'a [Memory],
    ) -> impl Iterator<Item = Request<'a>> {
        let enqueued_size = range.local.or(self.kernel().required_local_size).unwrap_or_else(|| {
            // The checker's findings must not depend on the machine.
            let (limit, native_width) = if self.checks.is_empty() {
                let limit = if self.observes_groups { self.count_items_per_thread(range) } else { 1 };
                (limit.min(PREFERRED_LOCAL_SIZE), self.module.settings.target.native_width().into())
            } else {
                (PREFERRED_LOCAL_SIZE, 1)
            };
            let divisors = (1..=limit).filter(|&size| range.global[0].is_multiple_of(size));
            [divisors.max_by_key(|&size| (size.is_multiple_of(native_width), size)).unwrap_or(1), 1, 1]
        });
        let launch = Range { local: Some(enqueued_size), ..*range };
        launch.split().map(move |range| {
            let (local_size, scalars) =
                (range.local.unwrap_or(enqueued_size), self.kernel().scalars(arguments, |index| memories[index].id));
            let first_group = std::array::from_fn(|it| match range.offset[it] - launch.offset[it] {
                0 => 0,
                distance => distance / enqueued_size[it],
            });
            self.flatten(Request {
                range,
                launch,
                first_group,
                unflattened_size: None,
                local_size,
                arguments,
                memories,
                scalars,
            })
        })
    }

    /// Makes each work-group one row, if its sub-groups would otherwise span rows.
    fn flatten<'a>(&self, mut request: Request<'a>) -> Request<'a> {
        let size @ [width, height, depth] = request.local_size;
        if self.has_sub_groups && height * depth > 1 && !width.is_multiple_of(self.kernel().get_sub_group_size().into())
        {
            (request.unflattened_size, request.local_size) = (Some(size), [width * height * depth, 1, 1]);
            request.range.global =
                std::array::from_fn(|it| request.range.global[it] / size[it] * request.local_size[it]);
            (request.range.offset, request.range.local) = ([0; 3], Some(request.local_size));
        }
        request
    }

    pub fn specialize(&self, request: &Request) -> Specialization {
        self.specialize_with_constants(request, request.get_constants(&self.formats))
    }

    /// Makes a specialization suit every size of launch.
    pub fn generalize(&self, specialization: &mut Specialization) {
        if specialization.unflattened_size.is_some() {
            return;
        }
        specialization.grouping = match specialization.grouping {
            Grouping::Free { .. } => Grouping::Free { is_divisible: [false; 3] },
            _ => Grouping::Dynamic,
        };
        specialization.max_widths = [self.module.settings.target.native_width(), 1, 1];
        specialization.uncached_parameters = 0;
    }

    /// Returns the specialization of a large launch of a hot kernel.
    pub fn specialize_typical(&self, dimension_count: usize) -> Specialization {
        let global = std::array::from_fn(|dimension| if dimension < dimension_count { 1024 } else { 1 });
        let range = Range { dimensions: dimension_count as u32, offset: [0; 3], global, local: None };
        let local_size =
            self.kernel().required_local_size.unwrap_or([[256, 1, 1], [16, 16, 1], [16, 4, 4]][dimension_count - 1]);
        let (launch, scalars) = (range, Default::default());
        let request = self.flatten(Request {
            range,
            launch,
            first_group: [0; 3],
            unflattened_size: None,
            local_size,
            arguments: &[],
            memories: &[],
            scalars,
        });
        let formats = self.kernel().parameters.iter().flat_map(|parameter| get_typical_format(parameter.kind));
        let constants = self.formats.iter().copied().zip(formats.copied()).collect();
        Specialization {
            tier: Tier::Optimized,
            unprobed_parameters: None,
            ..self.specialize_with_constants(&request, constants)
        }
    }

    fn specialize_with_constants(&self, request: &Request, constants: Constants) -> Specialization {
        let Request { ref range, local_size, arguments, memories, .. } = *request;
        let get_max_width = |item_count: u64| item_count.min(MAX_WIDTH.into()).next_power_of_two() as u32;
        let needs_groups = self.has_local_memory
            || !self.checks.is_empty()
            || self.has_sub_groups
            || (self.observes_groups || self.may_wait) && local_size != [1; 3];
        let (grouping, max_widths) = if needs_groups {
            (Grouping::Fixed(local_size), local_size.map(get_max_width))
        } else {
            let max_widths =
                range.global.map(|size| get_max_width(size.min(1 << self.count_items_per_thread(range).ilog2())));
            let is_divisible =
                std::array::from_fn(|dimension| range.global[dimension].is_multiple_of(max_widths[dimension].into()));
            (Grouping::Free { is_divisible }, max_widths)
        };
        let has_compact_ids =
            |range: &Range| (0..3).all(|it| range.offset[it].saturating_add(range.global[it]) <= COMPACT_LIMIT);
        let is_compact = has_compact_ids(range)
            && has_compact_ids(&request.launch)
            && memories.iter().all(|memory| (4..=COMPACT_LIMIT).contains(&memory.size));
        let exceeds_cache = memories.iter().map(|memory| memory.size).sum::<u64>() >= MIN_UNCACHED_SIZE;
        let is_uncached =
            |index| exceeds_cache && request.get_memory(index).is_some_and(|it| it.size >= MIN_UNCACHED_SIZE / 4);
        Specialization {
            dimension_count: range.dimensions as usize,
            grouping,
            max_widths,
            is_compact,
            uncached_parameters: (0..arguments.len().min(64))
                .rfold(0, |bits, index| bits << 1 | u64::from(is_uncached(index))),
            arguments_are_noalias: !request.has_overlapping_arguments(),
            read_only_parameters: request.find_read_only_parameters(),
            is_whole_launch: *range == request.launch,
            unflattened_size: request.unflattened_size,
            sub_group_size: self.kernel().get_sub_group_size(),
            constants,
            tier: Tier::Baseline,
            unprobed_parameters: (!self.checks.is_empty()).then(|| self.find_unprobed_parameters(request)),
        }
    }

    pub fn find_unprobed_parameters(&self, request: &Request) -> SmallVec<usize, 2> {
        let list_memories = || (0..request.arguments.len()).filter_map(|it| Some((it, request.get_memory(it)?)));
        let is_written = |index: usize| {
            self.kernel().parameters[index].kind.object().is_some_and(|it| self.module.written_objects.contains(&it))
        };
        let needs_probes = |memory: &Memory| {
            memory.permission == Permission::WriteOnly
                || list_memories().any(|(index, other)| is_written(index) && other.overlaps(memory))
        };
        list_memories().filter(|(_, memory)| !needs_probes(memory)).map(|(index, _)| index).collect()
    }

    fn count_items_per_thread(&self, range: &Range) -> u64 {
        (range.global.into_iter().fold(1, u64::saturating_mul) / self.module.settings.thread_count as u64).max(1)
    }
}

/// Returns typical values for the last scalars of a parameter: those that say how an image is read.
fn get_typical_format(kind: ParameterKind) -> &'static [u64] {
    match kind {
        ParameterKind::Image { .. } => &TYPICAL_FORMAT,
        ParameterKind::Sampler => &TYPICAL_SAMPLER,
        _ => &[],
    }
}
