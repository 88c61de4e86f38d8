//! How kernels are compiled, and the build options that change it.

use crate::MAX_WIDTH;
use clove_check::{Checks, Exemption, ReserveMemory};
use clove_opt::PassOptions;
use clove_target::Target;
use etcetera::{BaseStrategy, choose_base_strategy};
use std::path::PathBuf;

#[derive(Clone, Debug)]
pub struct Settings {
    pub target: Target,
    /// A power of two up to [`MAX_WIDTH`]. If `None`, it is chosen for each kernel.
    pub width: Option<u32>,
    /// How many rows of work-items run at once, where that is legal. If `None`, it is chosen for each kernel.
    pub row_count: Option<u32>,
    /// How many threads share a launch.
    pub thread_count: usize,
    /// After this many specializations of a kernel, launches share general ones, so that changing sizes stop compiling.
    pub max_specializations: usize,
    /// Whether the first launch waits for the code that otherwise only a hot kernel gets.
    pub starts_optimized: bool,
    pub passes: PassOptions,
    /// Where machine code is cached. `None` disables the disk cache.
    pub cache_directory: Option<PathBuf>,
    /// Whether the build log gets each kernel's [report](crate::Kernel::create_report).
    pub has_report: bool,
    /// Whether a report ends with the kernel's assembly code.
    pub has_assembly: bool,
    /// Whether `perf` can find the name and the source lines of a kernel's code.
    pub is_profiled: bool,
    /// Whether launches are checked. The module must then be [checkable](clove_ir::Module::is_checkable).
    pub is_checked: bool,
    pub exemptions: Vec<Exemption>,
    /// Counts the checker's shadow memory in a budget.
    pub reserve_memory: ReserveMemory,
}

impl Settings {
    pub fn new(thread_count: usize) -> Self {
        Self {
            target: Target::detect_host(),
            width: None,
            row_count: None,
            thread_count,
            max_specializations: 8,
            starts_optimized: false,
            passes: PassOptions::default(),
            cache_directory: find_cache_directory(),
            has_report: false,
            has_assembly: false,
            is_profiled: clove_sys::HAS_PERF && std::env::var_os("CLOVE_PERF").is_some_and(|value| value == "1"),
            is_checked: false,
            exemptions: Vec::new(),
            reserve_memory: |_| Ok(Box::new(())),
        }
    }

    pub(crate) fn get_checks(&self, kernel_name: &str) -> Checks {
        if self.is_checked { Checks::without_exemptions(&self.exemptions, kernel_name) } else { Checks::empty() }
    }

    /// Applies a `-clove-` build option. The error says what is wrong with it.
    pub fn with_option(mut self, option: &str) -> Result<Self, String> {
        match option.split_once('=').unwrap_or((option, "")) {
            ("-clove-report", "") => self.has_report = true,
            ("-clove-report", "assembly") => (self.has_report, self.has_assembly) = (true, true),
            ("-clove-check", "") => self.is_checked = true,
            ("-clove-check-exempt", list) => {
                for item in list.split(',') {
                    self.exemptions.push(item.parse().map_err(|cause| format!("'{option}': {cause}"))?);
                }
            }
            ("-clove-no-avx512", "") => self.target = self.target.without_avx512(),
            ("-clove-width", width) => {
                let width = width.parse().ok().filter(|&width: &u32| width.is_power_of_two() && width <= MAX_WIDTH);
                self.width =
                    Some(width.ok_or(format!("'{option}': the width must be a power of two from 1 to {MAX_WIDTH}"))?);
            }
            ("-clove-disable-pass", names) => {
                self.passes.disabled.extend(parse_pass_names(option, names, &list_passes(true))?)
            }
            ("-clove-dump-pass", names) => {
                self.passes.dumped.extend(parse_pass_names(
                    option,
                    names,
                    &[list_passes(false), vec!["all"]].concat(),
                )?);
            }
            ("-clove-time-passes", "") => self.passes.logs_times = true,
            ("-clove-verify", "") => self.passes.verifies = true,
            _ => return Err(format!("unknown option '{option}'")),
        }
        Ok(self)
    }
}

/// Returns the names of the passes, or only of those that can be disabled.
pub fn list_passes(must_be_optional: bool) -> Vec<&'static str> {
    let scalar =
        clove_opt::PASSES.iter().map(|pass| (pass.name, pass.is_optional || pass.name == clove_opt::INLINE_NAME));
    let passes = scalar.chain(clove_vectorize::PASSES.iter().map(|pass| (pass.name, pass.is_optional)));
    let mut names: Vec<_> =
        passes.filter(|&(_, is_optional)| is_optional || !must_be_optional).map(|pass| pass.0).collect();
    names.sort_unstable();
    names.dedup();
    names
}

fn parse_pass_names(option: &str, names: &str, valid_names: &[&str]) -> Result<Vec<String>, String> {
    match names.split(',').find(|name| !valid_names.contains(name)) {
        Some(name) => Err(format!("'{option}': '{name}' is not one of {}", valid_names.join(", "))),
        None => Ok(names.split(',').map(String::from).collect()),
    }
}

fn find_cache_directory() -> Option<PathBuf> {
    match std::env::var_os("CLOVE_CACHE_DIR") {
        Some(value) if value.is_empty() || value == "off" => None,
        Some(value) => Some(value.into()),
        None => Some(choose_base_strategy().ok()?.cache_dir().join("clove")),
    }
}
