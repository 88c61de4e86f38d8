//! Runs passes, and verifies, times, dumps or skips them as the options say.

use crate::Objects;
use clove_ir::Function;
use std::fmt::Write;
use std::time::{Duration, Instant};

/// A transformation from verified IR to verified IR. `F` takes a function and a context, and returns whether it
/// changed the function.
#[derive(Clone, Copy)]
pub struct Pass<F> {
    pub name: &'static str,
    /// Whether the code is still correct and complete without the pass.
    pub is_optional: bool,
    pub run: F,
}

impl<F> Pass<F> {
    pub const fn optional(name: &'static str, run: F) -> Self {
        Self { name, is_optional: true, run }
    }

    pub const fn required(name: &'static str, run: F) -> Self {
        Self { name, is_optional: false, run }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PassOptions {
    /// The names of optional passes to skip.
    pub disabled: Vec<String>,
    /// The names of the passes after whose changes the IR is logged. `all` stands for every pass.
    pub dumped: Vec<String>,
    pub logs_times: bool,
    /// Whether to verify the IR after every change. Invalid IR is a bug, so it causes a panic.
    pub verifies: bool,
}

pub struct PassManager<'a> {
    options: &'a PassOptions,
    /// The total time and the number of runs of each step, in order of first run.
    times: Vec<(&'static str, Duration, u32)>,
    log: String,
}

impl<'a> PassManager<'a> {
    pub fn new(options: &'a PassOptions) -> Self {
        Self { options, times: Vec::new(), log: String::new() }
    }

    pub fn options(&self) -> &PassOptions {
        self.options
    }

    /// Returns whether the pass changed `function`.
    pub fn run<'o, C: AsRef<Objects<'o>>>(
        &mut self,
        pass: &Pass<impl Fn(&mut Function, &mut C) -> bool>,
        function: &mut Function,
        context: &mut C,
    ) -> bool {
        if pass.is_optional && self.options.disabled.iter().any(|name| name == pass.name) {
            return false;
        }
        if !self.time(pass.name, || (pass.run)(function, context)) {
            return false;
        }
        if self.options.dumped.iter().any(|name| name == pass.name || name == "all") {
            _ = writeln!(self.log, "; after {}\n{function}", pass.name);
        }
        let objects = context.as_ref();
        if self.options.verifies
            && let Err(error) = function.verify(objects.count(), objects.module.formats.len())
        {
            panic!("pass {} produced invalid IR: {error}", pass.name);
        }
        true
    }

    /// Runs a step of the compilation, and adds its time to the log if the options ask for that.
    pub fn time<T>(&mut self, name: &'static str, step: impl FnOnce() -> T) -> T {
        if !self.options.logs_times {
            return step();
        }
        let start = Instant::now();
        let result = step();
        let elapsed = start.elapsed();
        match self.times.iter_mut().find(|entry| entry.0 == name) {
            Some(entry) => *entry = (name, entry.1 + elapsed, entry.2 + 1),
            None => self.times.push((name, elapsed, 1)),
        }
        result
    }

    /// Returns the dumps, followed by the times.
    pub fn into_log(mut self) -> String {
        for (name, time, run_count) in self.times {
            _ = writeln!(self.log, "; {:10.3} ms {run_count:5} x {name}", time.as_secs_f64() * 1e3);
        }
        self.log
    }
}
