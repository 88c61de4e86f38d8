//! Builds a kernel file, and checks its expectations on every back end.

use crate::backend::Backend;
use crate::directives::{ArgumentValue, Directives, TestLaunch};
use anyhow::{Context, Error, Result, bail, ensure};
use clove_clc::{Annotations, Options, Unit};
use clove_interpreter::{DEFAULT_STEPS, Launch};
use clove_ir::{Argument, Fault, Module, Parameter, ParameterKind};
use std::fs::read_to_string;
use std::path::Path;

/// A failed check prints a line that the test does not expect.
const CHECK: &str =
    "#define CHECK(...) ((__VA_ARGS__) ? 0 : printf(\"CHECK failed at line %d\\n\", __LINE__))\n#line 1\n";

pub fn check_file(path: &Path) -> Result<()> {
    let source = read_to_string(path)?;
    let mut directives = Directives::parse(&source)?;
    let has_checks = source.contains("CHECK(");
    let has_results = directives
        .launches
        .iter()
        .any(|test_launch| test_launch.expected.len() + test_launch.printed.len() + test_launch.fault.len() > 0);
    ensure!(
        has_checks || has_results || directives.errors.len() + directives.warnings.len() > 0,
        "the file expects nothing"
    );

    let source = if has_checks { format!("{CHECK}{source}") } else { source };
    let headers = |name: &str| read_to_string(path.with_file_name(name)).ok();
    let built = match clove_clc::build(&source, &Options::parse(&directives.options)?, &headers) {
        Ok(built) if directives.errors.is_empty() => built,
        Ok(_) => bail!("the build did not fail"),
        Err(error) => return check_message(&error.log, &directives.errors).context("the build failed"),
    };
    check_message(&built.log, &directives.warnings).context("the build's log")?;
    let module = built.value;
    module.verify().map_err(Error::msg)?;
    if std::env::var_os("CLOVE_TEST_IR").is_some() {
        println!("{module}");
    }
    let text = module.to_string();
    ensure!(text.parse::<Module>().map_err(Error::msg)?.to_string() == text, "the IR's text does not parse to itself");

    for kernel in module.kernels.iter().filter(|kernel| kernel.parameters.is_empty()) {
        if directives.launches.iter().all(|test_launch| test_launch.kernel != kernel.name) {
            directives.launches.push(TestLaunch::new(&kernel.name, &[])?);
        }
    }
    ensure!(!(has_checks && directives.launches.is_empty()), "no kernel is launched");
    // The interpreter runs work-items one after another, so they cannot wait for one another there.
    let (module, backends) = match path.iter().next().and_then(|directory| directory.to_str()) {
        Some("concurrency") => (module, Backend::list_all_widths()),
        Some("checker") => (build_checkable(&source, &directives.options)?, Backend::list_checked()),
        _ => (module, Backend::list_all().into()),
    };
    for backend in backends {
        let mut memories = directives.memories.clone();
        for (index, test_launch) in directives.launches.iter().enumerate() {
            let describe_launch = || format!("{backend:?}, launch {} ({})", index + 1, test_launch.kernel);
            check_launch(backend, &module, test_launch, &mut memories).with_context(describe_launch)?;
        }
    }
    Ok(())
}

/// Returns a module whose launches are checked.
pub fn build_checkable(source: &str, options: &str) -> Result<Module> {
    let options = &Options::parse(options)?;
    let text = &clove_clc::preprocess(source, options, &|_| None)?.value;
    Ok(clove_clc::link(&[Unit { text, options }], Annotations::Checks)?.value)
}

/// Returns the launch's `printf` output and its result.
pub fn execute_launch(
    backend: Backend,
    module: &Module,
    test_launch: &TestLaunch,
    memories: &mut [Vec<u8>],
) -> Result<(Vec<u8>, Result<(), Fault>)> {
    let kernel =
        module.kernels.iter().position(|kernel| kernel.name == test_launch.kernel).context("no such kernel")?;
    let parameters = &module.kernels[kernel].parameters;
    ensure!(parameters.len() == test_launch.arguments.len(), "the kernel takes {} arguments", parameters.len());
    let arguments: Vec<_> =
        parameters.iter().map(|it| create_argument(it, test_launch, memories)).collect::<Result<_>>()?;
    let mut printed = Vec::new();
    let launch = Launch { module, kernel, range: test_launch.range, arguments: &arguments, steps: DEFAULT_STEPS };
    let outcome = backend.run(launch, memories, &mut printed);
    Ok((printed, outcome))
}

/// Runs a launch, and checks its expectations.
pub fn check_launch(
    backend: Backend,
    module: &Module,
    test_launch: &TestLaunch,
    memories: &mut [Vec<u8>],
) -> Result<()> {
    let (printed, outcome) = execute_launch(backend, module, test_launch, memories)?;
    match outcome {
        Ok(()) => ensure!(test_launch.fault.is_empty(), "the launch did not fault"),
        Err(fault) => check_message(&fault.to_string(), &test_launch.fault).context("the launch faulted")?,
    }

    let printed = String::from_utf8_lossy(&printed);
    let mut actual: Vec<&str> = printed.lines().collect();
    let mut expected: Vec<&str> = test_launch.printed.iter().map(String::as_str).collect();
    if test_launch.range.global != [1; 3] {
        // Work-items print in any order.
        actual.sort();
        expected.sort();
    }
    ensure!(actual == expected, "the kernel printed\n{}\ninstead of\n{}", actual.join("\n"), expected.join("\n"));
    test_launch
        .expected
        .iter()
        .try_for_each(|it| it.data.compare(&memories[it.memory], it.tolerance).context(it.name.clone()))
}

fn create_argument<'a>(
    parameter: &Parameter,
    test_launch: &'a TestLaunch,
    memories: &[Vec<u8>],
) -> Result<Argument<'a>> {
    let name = &parameter.name;
    let (_, value) = test_launch
        .arguments
        .iter()
        .find(|it| it.0 == *name)
        .with_context(|| format!("the argument {name} is missing"))?;
    Ok(match (parameter.kind, value) {
        (ParameterKind::Value { size, .. } | ParameterKind::Struct { size, .. }, ArgumentValue::Bytes(bytes)) => {
            ensure!(bytes.len() as u64 == size, "{name} takes {size} bytes, not {}", bytes.len());
            Argument::Bytes(bytes)
        }
        (ParameterKind::Sampler, ArgumentValue::Bytes(bytes)) => Argument::Bytes(bytes),
        (ParameterKind::Pointer { .. }, ArgumentValue::Buffer(memory)) => Argument::Buffer(*memory),
        (ParameterKind::Pointer { .. }, ArgumentValue::Local(size)) => Argument::Local(*size),
        (ParameterKind::Pointer { .. }, ArgumentValue::Null) => Argument::Null,
        (ParameterKind::Image { kind, .. }, ArgumentValue::Image(memory, image)) => {
            Argument::Image(*memory, image.layout(kind, memories[*memory].len()))
        }
        _ => bail!("the argument {name} is not a {}", parameter.type_name),
    })
}

/// Checks that `message` contains every expected substring, and is empty if there are none.
fn check_message(message: &str, substrings: &[String]) -> Result<()> {
    ensure!(message.is_empty() || !substrings.is_empty(), "\n{message}");
    substrings.iter().try_for_each(|substring| {
        ensure!(message.contains(substring), "`{substring}` is not in\n{message}");
        Ok(())
    })
}
