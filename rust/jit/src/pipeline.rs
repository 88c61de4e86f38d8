//! Takes one specialization of a kernel from scalar IR to machine code, or loads that code from the disk cache.

use crate::JitModule;
use borsh::{BorshDeserialize, BorshSerialize};
use clove_ir::Fault;
use clove_llvm::{Code, Compiler, Effort, Image};
use clove_opt::analysis::get_work_bound;
use clove_opt::{InteriorGroups, Objects, PassManager, Program, Specialization, Tier};
use clove_trace::Activity;
use clove_vectorize::abi::FaultSite;
use clove_vectorize::{Layout, Options, Reduction, VectorizationFactor, Vectorized};
use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::Write;
use std::sync::Arc;
use std::time::Instant;

/// Leaves room on a worker's stack for the runtime, and for the `printf` sink.
const MAX_STACK_SIZE: u64 = clove_sys::STACK_SIZE as u64 / 2;

/// Everything that determines a kernel's code.
#[derive(Clone)]
pub struct Compilation {
    pub module: Arc<JitModule>,
    pub kernel_index: usize,
    pub specialization: Specialization,
    /// Replaces the cost model's choice.
    pub factor: Option<VectorizationFactor>,
    pub max_reduction_size: u64,
}

pub struct CompiledKernel {
    pub code: Code,
    pub info: CodeInfo,
}

/// What the runtime needs to know about compiled code.
#[derive(BorshSerialize, BorshDeserialize)]
pub struct CodeInfo {
    pub factor: VectorizationFactor,
    /// The other factors that are worth a trial, the likeliest first.
    pub alternatives: Vec<VectorizationFactor>,
    /// The work-groups that the code runs, if baseline code must run the others.
    pub interior: Option<InteriorGroups>,
    /// See [`Vectorized::reused_size`].
    pub reused_size: Option<u64>,
    pub layout: Layout,
    pub reductions: BTreeMap<usize, Reduction>,
    pub fault_sites: Vec<FaultSite>,
    /// The most simple operations that one work-item performs, if that has a bound.
    pub work_bound: Option<u64>,
    pub stack_size: u64,
    pub compile_seconds: f64,
}

impl Compilation {
    pub fn kernel(&self) -> &clove_ir::Kernel {
        &self.module.ir.kernels[self.kernel_index]
    }

    /// Checked code is never recompiled, so that its findings do not change between launches.
    pub fn may_tier_up(&self) -> bool {
        self.specialization.tier == Tier::Baseline && !self.specialization.is_checked()
    }

    pub fn load_or_compile(&self) -> Result<CompiledKernel, Fault> {
        if let Some(compiled) = self.load_cached() {
            return Ok(compiled);
        }
        let span = clove_trace::begin(|| Activity::Compilation {
            kernel_name: self.kernel().name.clone(),
            tier: if self.specialization.tier == Tier::Baseline { "baseline" } else { "optimized" },
        });
        let artifact = self.with_pass_manager(|manager| self.compile(manager));
        span.end(&artifact);
        let artifact = artifact?;
        if let Some(cache) = self.module.get_disk_cache() {
            cache.store(&self.get_key(), &artifact);
        }
        self.load(artifact)
    }

    pub fn load_cached(&self) -> Option<CompiledKernel> {
        self.load(self.module.get_disk_cache()?.load(&self.get_key())?).ok()
    }

    pub fn get_key(&self) -> impl std::hash::Hash {
        (self.kernel_index, &self.specialization, self.factor, self.max_reduction_size)
    }

    fn load(&self, (image, info): (Image, CodeInfo)) -> Result<CompiledKernel, Fault> {
        let name = format!("{} [{:?}, width {}]", self.kernel().name, self.specialization.tier, info.factor.width);
        let symbol_name = self.module.settings.is_profiled.then_some(&*name);
        let code =
            Code::load(&image, self.module.ir.clone(), symbol_name).map_err(|error| self.describe_error(error))?;
        Ok(CompiledKernel { code, info })
    }

    /// Writes the dumps and times that the options ask for to standard error.
    pub fn with_pass_manager<T>(&self, work: impl FnOnce(&mut PassManager) -> T) -> T {
        let mut manager = PassManager::new(&self.module.settings.passes);
        let result = work(&mut manager);
        self.write_log(&manager.into_log());
        result
    }

    pub fn write_log(&self, text: &str) {
        if !text.is_empty() {
            let (name, tier) = (&self.kernel().name, self.specialization.tier);
            _ = write!(std::io::stderr().lock(), "; kernel '{name}', {tier:?} tier\n{text}");
        }
    }

    pub fn optimize(&self, manager: &mut PassManager) -> Result<(Program, Objects<'_>), Fault> {
        let mut objects = Objects::new(&self.module.ir, self.kernel(), &self.specialization);
        let program = clove_opt::optimize(&mut objects, manager).map_err(|error| self.describe_error(error))?;
        Ok((program, objects))
    }

    pub fn vectorize(&self, program: &Program, objects: &Objects, manager: &mut PassManager) -> Vectorized {
        let settings = &self.module.settings;
        let options = Options {
            factor: self.factor,
            width: settings.width,
            row_count: settings.row_count,
            max_reduction_size: self.max_reduction_size,
        };
        clove_vectorize::vectorize(program, objects, &settings.target, options, manager)
    }

    pub fn create_compiler<'a>(&'a self, vectorized: &'a Vectorized) -> Result<Compiler<'a>, Fault> {
        let (program, target) = (&vectorized.program, &self.module.settings.target);
        let effort =
            Effort::choose(vectorized.instruction_count, vectorized.factor.width == 1, self.specialization.tier)
                .map_err(|error| self.describe_error(error))?;
        let source_files = self.module.settings.is_profiled.then_some(&self.module.ir.files[..]);
        Ok(Compiler { program, target, effort, source_files })
    }

    fn compile(&self, manager: &mut PassManager) -> Result<(Image, CodeInfo), Fault> {
        let start = Instant::now();
        let (program, objects) = self.optimize(manager)?;
        let interior = clove_opt::derive_interior_kernel(&program, &objects, manager);
        let (program, objects) = match &interior {
            Some(interior) => (&interior.program, objects.with_specialization(&interior.specialization)),
            None => (&program, objects),
        };
        let work_bound = get_work_bound(&program.entry, objects.specialization);
        let vectorized = self.vectorize(program, &objects, manager);
        let image = self.create_compiler(&vectorized)?.compile(manager).map_err(|error| self.describe_error(error))?;
        let (Vectorized { factor, alternatives, reused_size, layout, metadata, .. }, stack_size) =
            (vectorized, image.stack_size);
        if stack_size > MAX_STACK_SIZE {
            return Err(
                self.describe_error(format!("it needs {stack_size} bytes of stack; the limit is {MAX_STACK_SIZE}"))
            );
        }
        let (reductions, fault_sites, compile_seconds) =
            (metadata.reductions, metadata.fault_sites, start.elapsed().as_secs_f64());
        let interior = interior.map(|interior| interior.groups);
        Ok((
            image,
            CodeInfo {
                factor,
                alternatives,
                interior,
                reused_size,
                layout,
                reductions,
                fault_sites,
                work_bound,
                stack_size,
                compile_seconds,
            },
        ))
    }

    pub fn describe_error(&self, cause: impl Display) -> Fault {
        Fault::OutOfResources(format!("kernel '{}' could not be compiled: {cause}", self.kernel().name))
    }
}
