//! Random kernels, on which compiled code must agree with the interpreter bit for bit.
//!
//! No kernel has a race. A work-group is split into *partitions*, which range from the whole work-group to single
//! work-items. A value or a program point is *uniform* if the work-items of a partition agree on it, and barriers are
//! only at uniform points. A work-item writes only its own *slots* of a buffer, and reads those of its partition only
//! between two barriers, where no work-item writes them.

mod access_patterns;
mod collectives;
mod control;
mod expression;
mod kernel;
mod memory;
mod plan;
mod reducer;
mod rng;
mod scope;
mod statement;
mod term;
mod tiles;
mod types;

use crate::backend::{Backend, Configuration};
use crate::data::Data;
use crate::directives::Directives;
use crate::file;
use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use clove_clc::Options;
use clove_ir::{Fault, Module};
use kernel::Case;
use libtest_mimic::Trial;
use rng::Rng;
use std::env::{var, var_os};
use std::path::Path;

const DEFAULT_SEEDS: &str = "0..300";
/// The kernels whose seeds are multiples of this also run with the checker, which must find nothing.
const CHECKED_SEED_STEP: u64 = 3;

pub fn create_trials() -> Result<Vec<Trial>> {
    let seeds = var("CLOVE_TEST_SEEDS").unwrap_or(DEFAULT_SEEDS.into());
    let (first, end) = seeds.split_once("..").context("CLOVE_TEST_SEEDS is not a range such as 0..1000")?;
    Ok((first.parse()?..end.parse()?)
        .map(|seed| crate::create_trial(format!("random/{seed}"), move || check_seed(seed)))
        .collect())
}

fn check_seed(seed: u64) -> Result<()> {
    let (rng, output_directory) = (Rng::new(seed), var_os("CLOVE_TEST_EXPORT"));
    let is_tiled = seed % 4 == 3;
    let configuration = Configuration {
        width: if rng.one_in(4) { None } else { Some(1 << rng.in_range(0, 6)) },
        row_count: [None, Some(2), None, Some(4), None][seed as usize % 5],
        max_register_size: rng.choose(&[16, 32, 32, 64, 64, 64]),
        disabled_pass: rng.choose(&[None, None, Some("inline"), Some(rng.choose(&clove_jit::list_passes(true)))]),
        is_general: rng.one_in(8),
        is_optimized: !rng.one_in(if is_tiled { 6 } else { 2 }),
        // A barrier that only one partition reaches is defined here, but not by OpenCL.
        exemption: Some("divergence"),
    };
    let case = match output_directory {
        None if is_tiled => tiles::generate_tiled_case(&rng),
        _ => Case::generate(rng, output_directory.is_some()),
    };
    let source = reducer::render_template(&case.template);
    let oracle = Oracle::interpret(&case, &source).map_err(|error| anyhow!("{error:#}\n\n{source}"))?;
    ensure!(oracle.fault.is_none() || case.may_fault, "{:?} in\n{source}", oracle.fault);
    if let Some(output_directory) = output_directory {
        oracle.export(&case, &Path::new(&output_directory).join(seed.to_string()))?;
    }
    let check = |oracle: &Oracle| {
        oracle.check_compiled(&oracle.module, configuration)?;
        if seed.is_multiple_of(CHECKED_SEED_STEP) {
            let module = file::build_checkable(&oracle.test_file, &Directives::parse(&oracle.test_file)?.options)?;
            oracle.check_compiled(&module, configuration).context("with the checker")?;
        }
        Ok::<_, Error>(())
    };
    let Err(error) = check(&oracle) else { return Ok(()) };

    let mut smallest = (error, oracle.test_file);
    reducer::reduce_template(&case.template, |source| {
        let smaller = Oracle::interpret(&case, source).ok().filter(|it| it.fault.is_some() == oracle.fault.is_some());
        smaller.and_then(|it| Some((check(&it).err()?, it.test_file))).map(|found| smallest = found).is_some()
    });
    bail!("{configuration:?}: {:#}\n\n{}", smallest.0, smallest.1)
}

/// The interpreter's results for a kernel.
struct Oracle {
    module: Module,
    fault: Option<Fault>,
    memories: Vec<Vec<u8>>,
    /// The source, followed by directives that expect those results.
    test_file: String,
}

impl Oracle {
    fn interpret(case: &Case, source: &str) -> Result<Self> {
        let directives = Directives::parse(source)?;
        let module = clove_clc::build(source, &Options::parse(&directives.options)?, &|_| None)?.value;
        module.verify().map_err(Error::msg)?;
        let mut memories = directives.memories.clone();
        let fault =
            file::execute_launch(Backend::Interpreter, &module, &directives.launches[0], &mut memories)?.1.err();
        let mut test_file = source.to_owned();
        if let Some(message) = fault.as_ref().map(Fault::to_string) {
            let after_work_item = message.split_once(") ").filter(|_| case.has_many_faulting_work_items);
            let message = after_work_item.map_or(&*message, |(_, access)| access);
            // A buffer that is passed twice may be reported under either name, and one is a prefix of the other.
            test_file += &format!("//> fault {}\n", message.replace("', which", "\n//> fault which"));
        }
        for (name, ty) in case.outputs.iter().filter(|_| fault.is_none()) {
            let numbers = Data::format_numbers(&ty.to_string(), &memories[directives.find_memory(name)?])?;
            test_file += &format!("//> expect {name} = {ty}[] {}\n", numbers.join(" "));
        }
        Ok(Self { module, fault, memories, test_file })
    }

    fn check_compiled(&self, module: &Module, configuration: Configuration) -> Result<()> {
        let directives = Directives::parse(&self.test_file)?;
        let (launch, copy_memories) = (&directives.launches[0], || directives.memories.clone());
        let check = |it| file::check_launch(Backend::Compiled(it), module, launch, &mut copy_memories());
        let Err(error) = check(configuration) else { return Ok(()) };
        // Of two accesses that fault, `licm` may move the second ahead of the first.
        let outcome = file::execute_launch(Backend::Compiled(configuration), module, launch, &mut copy_memories())?.1;
        let both_fault = matches!((&self.fault, outcome), (Some(_), Err(Fault::Access(_))));
        if both_fault { check(Configuration { disabled_pass: Some("licm"), ..configuration }) } else { Err(error) }
    }

    /// Writes the input of `scripts/replay.py`: the test file, and each buffer's bytes before and after the launch.
    fn export(&self, case: &Case, output_directory: &Path) -> Result<()> {
        let directives = Directives::parse(&self.test_file)?;
        std::fs::create_dir_all(output_directory)?;
        std::fs::write(output_directory.join("kernel.cl"), &self.test_file)?;
        for name in &case.buffers {
            std::fs::write(
                output_directory.join(format!("{name}.before")),
                &directives.memories[directives.find_memory(name)?],
            )?;
            std::fs::write(
                output_directory.join(format!("{name}.after")),
                &self.memories[directives.find_memory(name)?],
            )?;
        }
        Ok(())
    }
}
