//! Builds, compiles and links programs to IR. Machine code is generated when a kernel is launched.

use crate::binary::{self, Unit};
use crate::extra_options;
use crate::kernel::CpuKernel;
use crate::parallel_for::ThreadTeam;
use clove_clc::{Annotations, BuildError, Options, Output};
use clove_jit::{JitModule, Settings};
use clove_runtime::backend::{DeviceKernel, DeviceProgram, Job, Room, Step};
use clove_runtime::{BinaryKind, Code, Error, Result, ensure, error};
use std::any::Any;
use std::sync::Arc;

pub struct CpuProgram {
    kind: BinaryKind,
    units: Vec<Unit>,
    kernels: Vec<Arc<dyn DeviceKernel>>,
    global_variable_size: usize,
}

impl DeviceProgram for CpuProgram {
    fn kind(&self) -> BinaryKind {
        self.kind
    }

    fn binary(&self) -> Vec<u8> {
        binary::encode(self.kind, &self.units)
    }

    fn kernels(&self) -> &[Arc<dyn DeviceKernel>] {
        &self.kernels
    }

    fn get_global_variable_size(&self) -> usize {
        self.global_variable_size
    }
}

pub fn load(binary: &[u8]) -> Result<CpuProgram> {
    let (kind, units) = binary::decode(binary)?;
    units.iter().try_for_each(|unit| parse_options(&unit.options, Code::INVALID_BINARY).map(drop))?;
    Ok(CpuProgram { kind, units, kernels: Vec::new(), global_variable_size: 0 })
}

/// Builds on a new thread and waits for it, because the compiler recurses and the caller's stack may be small.
pub fn build(team: &Arc<ThreadTeam>, job: Job, log: &mut String) -> Result<CpuProgram> {
    let extra_options = &extra_options::get_extra_options();
    clove_sys::run_on_thread("clove-build", clove_clc::STACK_SIZE, || {
        build_on_current_thread(team, job, extra_options, log)
    })
    .map_err(|cause| error!(OUT_OF_HOST_MEMORY, "failed to spawn the compiler's thread: {cause}"))?
}

fn build_on_current_thread(
    team: &Arc<ThreadTeam>,
    Job { step, options: text, headers }: Job,
    extra_options: &str,
    log: &mut String,
) -> Result<CpuProgram> {
    let (invalid_options_code, failure) = match step {
        Step::Compile(_) => (Code::INVALID_COMPILER_OPTIONS, Code::COMPILE_PROGRAM_FAILURE),
        Step::Link(_) => (Code::INVALID_LINKER_OPTIONS, Code::LINK_PROGRAM_FAILURE),
        Step::Build(_) | Step::Finish(_) => (Code::INVALID_BUILD_OPTIONS, Code::BUILD_PROGRAM_FAILURE),
    };
    let [text, extra_options] = [text, extra_options].map(Options::to_shell_syntax);
    let options = parse_options(&format!("{text} {extra_options}"), invalid_options_code)?;
    // A binary that is cached while a test suite is checked must not stay checked.
    let stored_options = format!("{text} {}", Options::remove_device_options(&extra_options));
    let mut log = Log { text: log, failure };
    let mut units = match step {
        Step::Build(source) | Step::Compile(source) => {
            let preprocessed = clove_clc::preprocess(source, &options, &|name| headers?(name));
            vec![Unit { options: stored_options, text: log.append(preprocessed)? }]
        }
        Step::Link(programs) => collect_units(programs)?,
        Step::Finish(program) => collect_units(std::slice::from_ref(program))?,
    };
    // Unlike the other options, this one still matters after compiling. A binary stores it in an empty unit.
    if options.zero_out_of_bounds && matches!(step, Step::Link(_) | Step::Finish(_)) {
        units.push(Unit { options: "-clove-bounds=zero".into(), text: String::new() });
    }
    let parse_unit_options = |unit: &Unit| {
        let options = parse_options(&unit.options, Code::INVALID_BINARY)?;
        Ok(if matches!(step, Step::Link(_) | Step::Finish(_)) { options.without_optional_warnings() } else { options })
    };
    let parsed = units.iter().map(parse_unit_options).collect::<Result<Vec<_>>>()?;
    let inputs: Vec<_> =
        units.iter().zip(&parsed).map(|(unit, options)| clove_clc::Unit { text: &unit.text, options }).collect();
    let mut global_variable_size = 0;
    let (kind, kernels) = match step {
        Step::Compile(_) => log.append(clove_clc::check_unit(inputs[0])).map(|()| (BinaryKind::Object, Vec::new()))?,
        Step::Link(_) if options.create_library => (BinaryKind::Library, Vec::new()),
        _ if options.create_library => {
            return Err(Error::new(invalid_options_code, "-create-library is an option of the linker"));
        }
        _ => {
            let mut settings =
                create_settings(parsed.iter().chain([&options]), team.thread_count(), invalid_options_code)?;
            settings.reserve_memory =
                |size| Ok(Box::new(Room::take(size).map_err(|cause| cause.message().to_owned())?));
            let annotations = match (settings.is_checked, settings.is_profiled || settings.has_report) {
                (true, _) => Annotations::Checks,
                (_, true) => Annotations::Lines,
                _ => Annotations::None,
            };
            let module = log.append(clove_clc::link(&inputs, annotations))?;
            let mut kernels = Vec::<Arc<dyn DeviceKernel>>::new();
            global_variable_size = module.list_global_variables().map(|(_, bytes, _)| bytes.len()).sum();
            let module = JitModule::new(module, settings);
            for index in 0..module.ir.kernels.len() {
                let kernel = CpuKernel::new(team.clone(), module.clone(), index);
                log.text.push_str(&kernel.create_report()?);
                kernels.push(Arc::new(kernel));
            }
            (BinaryKind::Executable, kernels)
        }
    };
    Ok(CpuProgram { kind, units, kernels, global_variable_size })
}

fn parse_options(text: &str, code: Code) -> Result<Options> {
    let options = Options::parse_shell_syntax(text).map_err(|cause| Error::new(code, cause.to_string()))?;
    create_settings([&options], 1, code)?;
    Ok(options)
}

/// Returns the back end's settings. If options conflict, the last one wins.
fn create_settings<'a>(options: impl IntoIterator<Item = &'a Options>, threads: usize, code: Code) -> Result<Settings> {
    let mut words = options.into_iter().flat_map(|options| &options.device_options);
    words
        .try_fold(Settings::new(threads), |settings, word| settings.with_option(word))
        .map_err(|cause| Error::new(code, cause))
}

fn collect_units(programs: &[Arc<dyn DeviceProgram>]) -> Result<Vec<Unit>> {
    let cpu_programs: Vec<&CpuProgram> =
        programs.iter().filter_map(|program| (&**program as &dyn Any).downcast_ref()).collect();
    ensure!(
        cpu_programs.len() == programs.len(),
        INVALID_PROGRAM,
        "an input program was compiled for another kind of device"
    );
    Ok(cpu_programs.iter().flat_map(|program| program.units.clone()).collect())
}

/// Collects the diagnostics of each compilation step.
struct Log<'a> {
    text: &'a mut String,
    failure: Code,
}

impl Log<'_> {
    fn append<T>(&mut self, result: std::result::Result<Output<T>, BuildError>) -> Result<T> {
        let (Ok(Output { log, .. }) | Err(BuildError { log })) = &result;
        self.text.push_str(log);
        result.map(|output| output.value).map_err(|_| Error::new(self.failure, "the program has errors"))
    }
}
