//! Compares OpenCL drivers on everything but long kernels, and prints a Markdown table.
//!
//! `clove-bench-commands NAME=LIBRARY [--only TEXT] [NAME=LIBRARY...]` times the first driver against the others, or
//! against the installed ones if no other is named. Each runs in a process of its own.

mod api;
mod cases;
mod meter;
mod table;

use meter::Meter;
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs};
use table::Table;

/// The drivers take turns, so that a slow minute of the machine's does not fall on one of them.
const ROUND_COUNT: usize = 3;
const VENDORS_DIRECTORY: &str = "/etc/OpenCL/vendors";

fn main() -> ExitCode {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let (filter, drivers) = match &arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["--child", library, filter] => {
            cases::run(library, &Meter::new(filter));
            return ExitCode::SUCCESS;
        }
        [subject, "--only", filter, others @ ..] => (filter.to_string(), parse_drivers(subject, others)),
        [subject, others @ ..] => (String::new(), parse_drivers(subject, others)),
        [] => (String::new(), None),
    };
    let Some(drivers) = drivers else {
        eprintln!("usage: ./dev bench commands [--only TEXT] [NAME=LIBRARY...]");
        return ExitCode::from(2);
    };
    let mut table = Table::new(drivers.iter().map(|(name, _)| name.clone()).collect());
    let mut is_complete = true;
    for round in 1..=ROUND_COUNT {
        for (column, (name, library)) in drivers.iter().enumerate() {
            eprintln!("Round {round} of {ROUND_COUNT}: {name}");
            let mut child = Command::new(env::current_exe().expect("a program has a path"));
            let child = child.args(["--child", library, &filter]).stderr(Stdio::inherit());
            let output = child.output().expect("this program can start itself");
            String::from_utf8_lossy(&output.stdout).lines().for_each(|line| table.record(column, line));
            if !output.status.success() {
                eprintln!("{name} ended early: {}", output.status);
                is_complete &= column != 0;
            }
        }
    }
    print!("{table}");
    if is_complete { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Names and libraries.
fn parse_drivers(subject: &str, others: &[&str]) -> Option<Vec<(String, String)>> {
    let split = |text: &&str| text.split_once('=').map(|(name, library)| (name.into(), library.into()));
    let mut drivers: Vec<_> = [subject].iter().chain(others).map(split).collect::<Option<_>>()?;
    if others.is_empty() {
        let directory = env::var("OCL_ICD_VENDORS").unwrap_or(VENDORS_DIRECTORY.into());
        drivers.extend(fs::read_dir(directory).into_iter().flatten().filter_map(|file| {
            let path = file.ok()?.path();
            Some((path.file_stem()?.to_str()?.into(), fs::read_to_string(&path).ok()?.trim().into()))
        }));
    }
    Some(drivers)
}
