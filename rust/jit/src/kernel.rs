//! Finds or compiles the code for each launch of a kernel.

use crate::cache::MemoryCache;
use crate::compile_queue::{self, Future};
use crate::pipeline::Compilation;
use crate::request::Request;
use crate::specializer::Specializer;
use crate::tiering::TieredCode;
use crate::{JitModule, Launch, Memory, report};
use clove_check::{Binding, CheckedLaunch, Checker};
use clove_ir::{Argument, Fault, Range};
use clove_opt::{Specialization, Tier};
use parking_lot::Mutex;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// For a kernel that starts optimized, and so has no profile to derive it from.
const DEFAULT_MAX_REDUCTION_SIZE: u64 = 1 << 20;

type Variant = Arc<Future<Arc<TieredCode>>>;

pub struct Kernel {
    module: Arc<JitModule>,
    index: usize,
    specializer: Specializer,
    variants: Mutex<MemoryCache<Variant>>,
    is_uncompiled: AtomicBool,
}

impl Kernel {
    /// Compiles nothing until a launch is prepared.
    pub fn new(module: Arc<JitModule>, index: usize) -> Self {
        Self {
            specializer: Specializer::new(module.clone(), index),
            module,
            index,
            variants: Mutex::new(MemoryCache::new()),
            is_uncompiled: true.into(),
        }
    }

    /// Waits for the compiler if no earlier launch had the same specialization. The arguments must suit the parameters.
    pub fn prepare(
        &self,
        range: &Range,
        arguments: &[Argument],
        memories: &[Memory],
        is_cancelled: &AtomicBool,
    ) -> Result<Launch, Fault> {
        let mut checker = None;
        let prepare_part = |request| {
            if checker.is_none() && !self.specializer.checks.is_empty() {
                checker = Some(Arc::new(self.create_checker(&request)?));
            }
            Launch::new(self.find_or_submit(&request)?.wait(is_cancelled)?.clone(), &request, checker.clone())
        };
        let mut parts = self.specializer.create_requests(range, arguments, memories).map(prepare_part);
        let first = parts.next().expect("a range has a work-item")?;
        parts.try_fold(first, |launch, part| Ok(part?.chain(launch)))
    }

    fn create_checker(&self, request: &Request) -> Result<Checker, Fault> {
        let unprobed = self.specializer.find_unprobed_parameters(request);
        let bind = |(index, argument): (usize, &Argument)| match (argument, request.get_memory(index)) {
            (&Argument::Local(size), _) => Binding::Local(size),
            (_, Some(Memory { address, size, permission, .. })) if !unprobed.contains(&index) => {
                Binding::Global { address: address.addr() as u64, size, permission }
            }
            _ => Binding::Unchecked,
        };
        Checker::new(CheckedLaunch {
            module: self.module.ir.clone(),
            kernel_index: self.index,
            checks: self.specializer.checks,
            range: request.launch,
            scalars: request.scalars.clone(),
            bindings: request.arguments.iter().enumerate().map(bind).collect(),
            global_variables_address: self.module.get_global_variables_address(),
            reserve_memory: self.module.settings.reserve_memory,
        })
    }

    /// Returns whether no launch has asked for code yet.
    pub fn is_uncompiled(&self) -> bool {
        self.is_uncompiled.load(Relaxed)
    }

    /// Starts what [`Self::prepare`] would wait for, unless every thread is already compiling.
    pub fn compile_ahead(&self, range: &Range, arguments: &[Argument], memories: &[Memory]) {
        if compile_queue::count_urgent_jobs() < self.module.settings.thread_count {
            self.specializer.create_requests(range, arguments, memories).for_each(|it| _ = self.find_or_submit(&it));
        }
    }

    fn find_or_submit(&self, request: &Request) -> Result<Variant, Fault> {
        let mut variants = self.variants.lock();
        self.find_variant(&mut variants, request).or_else(|specialization| {
            let constants = request.get_constants(&self.specializer.optional_constants);
            let work_item_count = request.range.global.iter().map(|&size| size as f64).product();
            let compilation = self.create_compilation(specialization.clone());
            let variant =
                compile_queue::submit_urgent(move || TieredCode::new(compilation, constants, work_item_count))?;
            variants.insert(specialization, variant.clone());
            self.is_uncompiled.store(false, Relaxed);
            Ok(variant)
        })
    }

    /// Returns `None` if [`Self::prepare`] would wait or fail, or if the launch has several parts or is checked.
    pub fn prepare_if_ready(&self, range: &Range, arguments: &[Argument], memories: &[Memory]) -> Option<Launch> {
        let request = self.specializer.create_requests(range, arguments, memories).next()?;
        if request.range.global.iter().product::<u64>() != range.global.iter().product()
            || !self.specializer.checks.is_empty()
        {
            return None;
        }
        let variant = self.find_variant(&mut self.variants.lock(), &request).ok()?;
        Launch::new(variant.poll()?.as_ref().ok()?.clone(), &request, None).ok()
    }

    /// Returns how many specializations are in the memory cache.
    pub fn count_specializations(&self) -> usize {
        self.variants.lock().len()
    }

    /// Describes how a large launch would be vectorized. The result is empty unless the settings ask for a report.
    pub fn create_report(&self) -> Result<String, Fault> {
        if !self.module.settings.has_report {
            return Ok(String::new());
        }
        let create_typical =
            |dimension_count| self.create_compilation(self.specializer.specialize_typical(dimension_count));
        let write_report = || {
            let compilation = create_typical(report::count_dimensions(&create_typical(3))?);
            compilation.with_pass_manager(|manager| report::write_report(&compilation, manager))
        };
        clove_sys::run_on_thread("clove-report", compile_queue::STACK_SIZE, || compile_queue::catch_panic(write_report))
            .map_err(compile_queue::describe_spawn_error)?
    }

    /// On a miss, returns the specialization to compile.
    #[expect(clippy::result_large_err, reason = "a miss is followed by a compilation")]
    fn find_variant(&self, variants: &mut MemoryCache<Variant>, request: &Request) -> Result<Variant, Specialization> {
        let (settings, mut specialization) = (&self.module.settings, self.specializer.specialize(request));
        if settings.starts_optimized && !specialization.is_checked() {
            specialization.constants.extend(request.get_constants(&self.specializer.optional_constants));
            specialization.tier = Tier::Optimized;
        }
        if let Some(variant) = variants.get(&specialization) {
            return Ok(variant.clone());
        } else if variants.len() >= settings.max_specializations {
            self.specializer.generalize(&mut specialization);
        }
        variants.get(&specialization).cloned().ok_or(specialization)
    }

    fn create_compilation(&self, specialization: Specialization) -> Compilation {
        let max_reduction_size = if self.module.settings.starts_optimized && !specialization.is_checked() {
            DEFAULT_MAX_REDUCTION_SIZE
        } else {
            0
        };
        Compilation {
            module: self.module.clone(),
            kernel_index: self.index,
            specialization,
            factor: None,
            max_reduction_size,
        }
    }
}
