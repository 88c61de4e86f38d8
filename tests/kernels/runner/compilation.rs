//! Tiered compilation, the disk cache, and the limits on compilation.

use crate::backend::{Configuration, run_with_timeout};
use crate::launches::{build_kernel, check_words, create_range, run_kernel, wrap_body};
use anyhow::{Result, ensure};
use clove_ir::{Argument, Fault};
use clove_jit::Settings;
use libtest_mimic::Trial;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

pub fn create_trials() -> Vec<Trial> {
    let tests: [(_, crate::Test); _] = [
        ("tiering_keeps_results", tiering_keeps_results),
        ("cache_reuses_only_matching_code", cache_reuses_only_matching_code),
        ("cache_failures_cause_compilation", cache_failures_cause_compilation),
        ("cancellation_ends_the_wait", cancellation_ends_the_wait),
        ("rejects_exponential_barrier_calls", rejects_exponential_barrier_calls),
        ("exits_during_compilation", exits_during_compilation),
        ("rejects_unknown_pass", rejects_unknown_pass),
        ("inlines_helpers_that_read_images", inlines_helpers_that_read_images),
    ];
    tests.map(|(name, test)| crate::create_trial(format!("compilation/{name}"), test)).into()
}

fn create_cached_settings(directory: &Path) -> Settings {
    Settings { cache_directory: Some(directory.into()), ..Settings::new(2) }
}

fn list_entries(directory: &Path) -> Result<Vec<PathBuf>> {
    Ok(glob::glob(&format!("{}/**/*.clove", directory.display()))?.collect::<Result<_, _>>()?)
}

/// The kernel gets hot, and then its constants change. The second round starts from what the first one stored.
fn tiering_keeps_results() -> Result<()> {
    let directory = tempfile::tempdir()?;
    let source =
        wrap_body("for (uint k = 0; k < 200; k++) atomic_add(out + (i + k) % 4, get_global_size(0) + (i & k & 1));");
    for _ in 0..2 {
        let kernel = build_kernel(&source, create_cached_settings(directory.path()))?;
        for (global_size, word_count) in [(8192, 4), (8256, 4), (8256, 5)].into_iter().flat_map(|launch| [launch; 20]) {
            let mut out = [0u64; 3];
            let out = &mut bytemuck::cast_slice_mut(&mut out)[..4 * word_count];
            run_kernel(&kernel, create_range(global_size, None), out)?;
            let get_sum = |index| 50 * global_size * global_size + if index % 2 == 0 { 25 * global_size } else { 0 };
            check_words(out, |index| if index < 4 { get_sum(index) } else { 0 })?;
        }
    }
    Ok(())
}

/// The code has constants, a library call and a bounds check, all of which must work after it is loaded.
fn run_table_lookup(settings: Settings, factor: u64) -> Result<()> {
    let body = "out[i] = table[i % 2] * (uint)rint(tgamma(i % 2 + 3.0));";
    let kernel = build_kernel(&format!("constant uint table[] = {{{factor}, 1}}; {}", wrap_body(body)), settings)?;
    let mut out = [0; 64];
    run_kernel(&kernel, create_range(16, None), &mut out)?;
    check_words(&out, |index| if index % 2 == 0 { 2 * factor } else { 6 })?;
    let fault = run_kernel(&kernel, create_range(16, None), &mut out[..60]).err();
    ensure!(format!("{fault:?}").contains("work-item (15) wrote index 15"), "{fault:?}");
    Ok(())
}

fn cache_reuses_only_matching_code() -> Result<()> {
    let directory = tempfile::tempdir()?;
    let settings = || create_cached_settings(directory.path());
    run_table_lookup(settings(), 7)?;
    let [entry] = &list_entries(directory.path())?[..] else { anyhow::bail!("expected one entry") };
    // An entry records its compile time, so one that is compiled again differs.
    let original = fs::read(entry)?;
    run_table_lookup(settings(), 7)?;
    ensure!(fs::read(entry)? == original, "the kernel was compiled again");
    run_table_lookup(settings(), 8)?;
    run_table_lookup(Settings { width: Some(2), ..settings() }, 7)?;
    let entry_count = list_entries(directory.path())?.len();
    ensure!(entry_count == 3, "three programs have {entry_count} entries");
    Ok(())
}

fn cache_failures_cause_compilation() -> Result<()> {
    let directory = tempfile::tempdir()?;
    run_table_lookup(create_cached_settings(directory.path()), 7)?;
    let entry = &list_entries(directory.path())?[0];
    let mut damaged = fs::read(entry)?;
    damaged[40..140].fill(0xcc);
    fs::write(entry, &damaged)?;
    run_table_lookup(create_cached_settings(directory.path()), 7)?;
    ensure!(fs::read(entry)? != damaged, "the damaged entry was not replaced");
    // A file is no directory.
    run_table_lookup(create_cached_settings(entry), 7)
}

fn cancellation_ends_the_wait() -> Result<()> {
    let kernel =
        build_kernel(&wrap_body(&"out[i] = out[out[i]] + 1;".repeat(100)), Configuration::DEFAULT.create_settings(1))?;
    let prepare = |is_cancelled| {
        kernel.prepare(&create_range(64, None), &[Argument::Null], &[], &AtomicBool::new(is_cancelled)).err()
    };
    let faults = [prepare(true), prepare(false)];
    ensure!(faults == [Some(Fault::Cancelled), None], "{faults:?}");
    Ok(())
}

/// The child processes run this test too, and exit at different stages of LLVM's work.
fn exits_during_compilation() -> Result<()> {
    const DELAY_VARIABLE: &str = "CLOVE_TEST_EXIT_DELAY";
    if let Ok(delay) = std::env::var(DELAY_VARIABLE) {
        let kernel = build_kernel(
            &wrap_body(&"out[i] = out[out[i]] + 1;".repeat(100)),
            Configuration::DEFAULT.create_settings(1),
        )?;
        run_with_timeout(Duration::from_millis(delay.parse()?), |is_cancelled| {
            _ = kernel.prepare(&create_range(64, None), &[Argument::Null], &[], is_cancelled)
        });
        std::process::exit(7);
    }
    for delay in ["10", "30", "60", "120"] {
        let mut command = Command::new(std::env::current_exe()?);
        let output = command.arg("compilation/exits_during_compilation").env(DELAY_VARIABLE, delay).output()?;
        ensure!(output.status.code() == Some(7), "{output:?}");
    }
    Ok(())
}

fn rejects_exponential_barrier_calls() -> Result<()> {
    let define_function = |depth| format!("void f{depth}(global uint* p) {{ f{0}(p); f{0}(p); }}\n", depth - 1);
    let functions: String = (1..=40).map(define_function).collect();
    let source =
        format!("void f0(global uint* p) {{ *p += 1; barrier(0); }}\n{functions}{}", wrap_body("f40(out + i);"));
    let kernel = build_kernel(&source, Settings { cache_directory: None, ..Settings::new(1) })?;
    let fault = run_kernel(&kernel, create_range(4, Some(4)), &mut [0; 16]).err();
    ensure!(format!("{fault:?}").contains("counts once for each call"), "{fault:?}");
    Ok(())
}

fn rejects_unknown_pass() -> Result<()> {
    let settings = Settings::new(1).with_option("-clove-disable-pass=licm,outline").map_err(anyhow::Error::msg)?;
    ensure!(settings.passes.disabled == ["licm", "outline"]);
    for option in ["-clove-disable-pass=widen", "-clove-dump-pass=lcim"] {
        let error = Settings::new(1).with_option(option).err();
        ensure!(error.as_ref().is_some_and(|message| message.contains("licm")), "{option}: {error:?}");
    }
    Ok(())
}

/// With every format in each of its reads, the helper would be too large to inline, and its array would be gathered
/// from.
fn inlines_helpers_that_read_images() -> Result<()> {
    let reads: String =
        (0..32).map(|index| format!("sums[{}] += read_imagef(image, sampler, at + {index}).x;", index % 4)).collect();
    let source = format!(
        "void add(image2d_t image, sampler_t sampler, float2 at, float* sums) {{ {reads} }}\nkernel void test(image2d_t image, sampler_t sampler, global float4* out) {{ float sums[4] = {{0}}; add(image, sampler, 0, sums); out[get_global_id(0)] = vload4(0, sums); }}"
    );
    let report = build_kernel(&source, Settings { has_report: true, ..Settings::new(1) })?.create_report()?;
    ensure!(report.contains("to a vector") && !report.contains("gather"), "{report}");
    Ok(())
}
