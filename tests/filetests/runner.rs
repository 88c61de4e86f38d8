//! Runs passes on a file of IR, and matches the result against its comments. `docs/testing.md` lists the directives.

use anyhow::{Context as _, Error, Result, bail, ensure};
use clove_ir::Module;
use clove_opt::{Grouping, LaunchParameter, Objects, PassManager, PassOptions, Program, Specialization, Tier};
use clove_target::Target;
use clove_vectorize::{VectorizationFactor, run_on_program};
use libtest_mimic::{Arguments, Trial};
use std::process::ExitCode;

fn main() -> Result<ExitCode> {
    let (mut trials, mut tested_passes) = (Vec::new(), Vec::new());
    for path in glob::glob("*/*.ir")? {
        let path = path?;
        let test = FileTest::parse(&std::fs::read_to_string(&path)?).with_context(|| path.display().to_string())?;
        tested_passes.extend(test.passes.last().cloned());
        trials.push(Trial::test(path.display().to_string(), move || {
            Ok(test.run().map_err(|error| format!("{error:#}"))?)
        }));
    }
    trials.push(Trial::test("every_pass_has_a_filetest", move || {
        let names =
            clove_opt::PASSES.iter().map(|pass| pass.name).chain(clove_vectorize::PASSES.iter().map(|pass| pass.name));
        let untested: Vec<_> = names.filter(|name| !tested_passes.iter().any(|tested| tested == name)).collect();
        if untested.is_empty() { Ok(()) } else { Err(format!("no filetest ends with {untested:?}").into()) }
    }));
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

struct FileTest {
    module: Module,
    /// The last one is under test, and the others prepare its input.
    passes: Vec<String>,
    specialization: Specialization,
    target: Target,
    width: u32,
    row_count: u32,
    /// Each must be in the output, after the one before it.
    required: Vec<String>,
    forbidden: Vec<String>,
}

impl FileTest {
    fn parse(text: &str) -> Result<Self> {
        let specialization = Specialization {
            unprobed_parameters: None,
            dimension_count: 1,
            grouping: Grouping::Fixed([64, 1, 1]),
            max_widths: [64, 1, 1],
            is_compact: true,
            uncached_parameters: 0,
            arguments_are_noalias: true,
            read_only_parameters: Default::default(),
            is_whole_launch: true,
            unflattened_size: None,
            sub_group_size: 8,
            constants: Default::default(),
            tier: Tier::Optimized,
        };
        let (module, (passes, required, forbidden)) = (text.parse().map_err(Error::msg)?, Default::default());
        let mut test =
            Self { module, passes, specialization, target: Target::AVX2, width: 8, row_count: 1, required, forbidden };
        for (key, value) in text.lines().filter_map(|line| line.trim().strip_prefix(";> ")?.split_once(' ')) {
            test.apply_directive(key, value)?;
        }
        Ok(test)
    }

    fn apply_directive(&mut self, key: &str, value: &str) -> Result<()> {
        let specialization = &mut self.specialization;
        match (key, &value.split(' ').collect::<Vec<_>>()[..]) {
            ("passes", names) => self.passes = names.iter().map(|&name| name.into()).collect(),
            ("check", _) => self.required.push(value.into()),
            ("not", _) => self.forbidden.push(value.into()),
            ("width", [width]) => self.width = width.parse()?,
            ("unflattened_size", [x, y]) => {
                (specialization.is_whole_launch, specialization.unflattened_size) =
                    (false, Some([x.parse()?, y.parse()?, 1]))
            }
            ("row_count", [count]) => self.row_count = count.parse()?,
            ("local_size", [x, y]) => {
                (specialization.grouping, specialization.dimension_count) =
                    (Grouping::Fixed([x.parse()?, y.parse()?, 1]), 2)
            }
            ("target", ["avx512"]) => self.target = Target::AVX512,
            ("target", ["neon"]) => self.target = Target::ARMV8_2,
            ("tier", ["checked"]) => specialization.unprobed_parameters = Some(Default::default()),
            ("tier", ["baseline"]) => specialization.tier = Tier::Baseline,
            ("local_size", ["free"]) => specialization.grouping = Grouping::Free { is_divisible: [true; 3] },
            ("local_size", [size]) => specialization.grouping = Grouping::Fixed([size.parse()?, 1, 1]),
            ("global_size", [size]) => specialization
                .constants
                .extend([(LaunchParameter::GlobalSize(0), size.parse()?), (LaunchParameter::GlobalOffset(0), 0)]),
            ("uncached", [index]) => specialization.uncached_parameters |= 1 << index.parse::<u32>()?,
            ("scalar", [index, bits]) => {
                specialization.constants.push((LaunchParameter::Scalar(index.parse()?), bits.parse()?))
            }
            ("buffer_size", [index, size]) => specialization.constants.extend([
                (LaunchParameter::MemorySize(index.parse()?), size.parse()?),
                (LaunchParameter::Misalignment(index.parse()?), 0),
            ]),
            _ => bail!("invalid directive `{key} {value}`"),
        }
        Ok(())
    }

    fn run(&self) -> Result<()> {
        self.module.verify().map_err(Error::msg)?;
        let (last, preparation) = self.passes.split_last().context("no pass is named")?;
        let (input, output) = (self.run_passes(preparation)?, self.run_passes(&self.passes)?);
        ensure!(self.match_output(&input).is_err(), "the checks pass without {last}");
        self.match_output(&output).map_err(|error| anyhow::anyhow!("{error} in\n{output}"))
    }

    /// Returns the text of the result, which must parse to the same IR.
    fn run_passes(&self, names: &[String]) -> Result<String> {
        let (mut module, kernel) = (self.module.clone(), &self.module.kernels[0]);
        let callees = module.functions.iter().filter(|&(id, _)| id != kernel.function).map(|(id, it)| (id, it.clone()));
        let mut program = Program { entry: module.functions[kernel.function].clone(), callees: callees.collect() };
        let mut objects = Objects::new(&self.module, kernel, &self.specialization);
        program.functions().for_each(|function| objects.record_escapes(function));
        let (options, factor) = (
            PassOptions { verifies: true, ..Default::default() },
            VectorizationFactor { row_count: self.row_count, ..VectorizationFactor::new(0, self.width) },
        );
        let mut scalar_context = clove_opt::Context::new(objects.clone());
        scalar_context.inlined.extend(program.callees.clone());
        let mut vector_context = clove_vectorize::Context::new(&program, objects, &self.target, factor, 1 << 20);
        let mut manager = PassManager::new(&options);
        for name in names {
            if let Some(pass) = clove_opt::PASSES.iter().find(|pass| pass.name == name) {
                manager.run(pass, &mut program.entry, &mut scalar_context);
            } else {
                let pass = clove_vectorize::PASSES
                    .iter()
                    .find(|pass| pass.name == name)
                    .context(format!("unknown pass {name}"))?;
                run_on_program(pass, &mut program, &mut vector_context, &mut manager);
            }
        }
        module.functions = program.functions().cloned().collect();
        let text = module.to_string();
        ensure!(
            text.parse::<Module>().map_err(Error::msg)?.to_string() == text,
            "the text does not parse to itself:\n{text}"
        );
        Ok(text)
    }

    fn match_output(&self, output: &str) -> Result<()> {
        let mut rest = output;
        for pattern in &self.required {
            rest = rest.split_once(pattern).with_context(|| format!("`{pattern}` is missing"))?.1;
        }
        self.forbidden
            .iter()
            .find(|&pattern| output.contains(pattern))
            .map_or(Ok(()), |pattern| bail!("`{pattern}` is present"))
    }
}
