//! A program's IR with its settings, which its kernels share.

use crate::Settings;
use crate::cache::{DiskCache, Key};
use crate::launch::ScratchPool;
use clove_ir::{Module, ObjectId};
use clove_llvm::Processor;
use rustc_hash::FxHashSet;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, OnceLock};

pub struct JitModule {
    pub ir: Arc<Module>,
    /// A superset of the objects that any launch stores to.
    pub written_objects: FxHashSet<ObjectId>,
    pub(crate) settings: Settings,
    pub(crate) scratch_pool: Arc<ScratchPool>,
    /// The memory of the program's global variables, which only kernels access.
    global_variables: Box<[AtomicU64]>,
    disk_cache: OnceLock<Option<DiskCache>>,
}

impl JitModule {
    pub fn new(ir: Module, settings: Settings) -> Arc<Self> {
        let mut words = Vec::new();
        for (_, bytes, offset) in ir.list_global_variables() {
            words.resize_with(offset / 8, AtomicU64::default);
            words.extend(
                bytes
                    .chunks(8)
                    .map(|word| AtomicU64::new(word.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)))),
            );
        }
        Arc::new(Self {
            global_variables: words.into(),
            written_objects: clove_ir::find_written_objects(&ir),
            ir: Arc::new(ir),
            settings,
            scratch_pool: ScratchPool::get_shared(),
            disk_cache: OnceLock::new(),
        })
    }

    pub(crate) fn get_global_variables_address(&self) -> u64 {
        self.global_variables.as_ptr().expose_provenance() as u64
    }

    /// Returns the cache, whose keys cover everything here that affects the code.
    pub(crate) fn get_disk_cache(&self) -> Option<&DiskCache> {
        let open = || {
            let Settings { target, width, row_count, passes, cache_directory, is_profiled, .. } = &self.settings;
            // These options ask to see the compiler run.
            let is_observed = passes.verifies || passes.logs_times || !passes.dumped.is_empty();
            let directory = cache_directory.as_deref().filter(|_| !is_observed)?;
            let build = (env!("CLOVE_SOURCE_HASH"), Processor::new(target), clove_target::has_fused_multiply_add());
            Some(DiskCache::new(
                directory,
                Key::new(&(build, width, row_count, is_profiled, &passes.disabled, &self.ir)),
            ))
        };
        self.disk_cache.get_or_init(open).as_ref()
    }
}
