//! The compiler's tests, one for each kernel file, math built-in, seed and so on. `docs/testing.md` describes them.

mod accuracy;
mod backend;
mod benchmarks;
mod compilation;
mod data;
mod directives;
mod file;
mod guard_page;
mod image;
mod large;
mod launches;
mod random;

use anyhow::Result;
use libtest_mimic::{Arguments, Trial};
use std::process::ExitCode;

type Test = fn() -> Result<()>;

fn main() -> Result<ExitCode> {
    // Cargo starts a test in its package's directory.
    let mut trials = accuracy::create_trials();
    trials.extend(random::create_trials()?);
    trials.extend(benchmarks::create_trials().chain(large::create_trials()).chain(launches::create_trials()));
    trials.extend(compilation::create_trials());
    for path in glob::glob("*/**/*.cl")? {
        let path = path?;
        trials.push(create_trial(path.display().to_string(), move || file::check_file(&path)));
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

/// Returns a test that runs with as much stack as the front end and compiled code need.
fn create_trial(name: String, test: impl FnOnce() -> Result<()> + Send + 'static) -> Trial {
    Trial::test(name, || {
        let thread = std::thread::Builder::new().stack_size(clove_sys::STACK_SIZE).spawn(test)?;
        thread.join().map_err(|_| "the test panicked")?.map_err(|error| format!("{error:#}").into())
    })
}
