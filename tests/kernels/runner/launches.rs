//! How a launch selects its code, divides its work and ends, which kernel files cannot state.

use crate::backend::{Backend, Configuration, TIMEOUT, run_with_timeout};
use crate::{directives::Directives, file};
use anyhow::{Result, ensure};
use clove_clc::Options;
use clove_ir::{Argument, Fault, Range};
use clove_jit::{Control, JitModule, Kernel, Launch, Memory, Settings};
use libtest_mimic::Trial;
use memmap2::MmapMut;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

pub fn create_trials() -> Vec<Trial> {
    let tests: [(_, crate::Test); _] = [
        ("stops_compiling_for_changing_sizes", stops_compiling_for_changing_sizes),
        ("gives_every_thread_work", gives_every_thread_work),
        ("accesses_memory_over_4_gib", accesses_memory_over_4_gib),
        ("accesses_unaligned_memory", accesses_unaligned_memory),
        ("streams_stores", streams_stores),
        ("cancels_infinite_loops", cancels_infinite_loops),
        ("cancels_call_tree", cancels_call_tree),
        ("keeps_atomic_updates_after_failure", keeps_atomic_updates_after_failure),
        ("delivers_all_printf_output", delivers_all_printf_output),
        ("rejects_store_to_read_only_memory", rejects_store_to_read_only_memory),
        ("limits_scratch_memory", limits_scratch_memory),
        ("inactive_lanes_read_nothing", inactive_lanes_read_nothing),
    ];
    tests.map(|(name, test)| crate::create_trial(format!("launches/{name}"), test)).into()
}

/// Returns the source of a kernel whose one parameter is `global uint* out`, and whose global id is `i`.
pub fn wrap_body(body: &str) -> String {
    format!("kernel void test(global uint* out) {{ size_t i = get_global_id(0); {body} }}")
}

pub fn build_kernel(source: &str, settings: Settings) -> Result<Kernel> {
    let module = clove_clc::build(source, &Options::default(), &|_| None)?.value;
    Ok(Kernel::new(JitModule::new(module, settings), 0))
}

fn build_body(body: &str) -> Result<Kernel> {
    build_kernel(&wrap_body(body), Configuration::DEFAULT.create_settings(1))
}

pub fn create_range(global_size: u64, local_size: Option<u64>) -> Range {
    Range { dimensions: 1, offset: [0; 3], global: [global_size, 1, 1], local: local_size.map(|size| [size, 1, 1]) }
}

fn run_on_memory(timeout: Duration, kernel: &Kernel, range: Range, memory: Memory) -> Result<Launch, Fault> {
    let launch = kernel.prepare(&range, &[Argument::Buffer(0)], &[memory], &AtomicBool::new(false))?;
    run_with_timeout(timeout, |is_cancelled| {
        // SAFETY: every caller keeps the memory alive and otherwise unused.
        unsafe { launch.run(0..launch.chunk_count(), Control { is_cancelled, print: &|_| {} }) }
    })?;
    Ok(launch)
}

fn run_for(timeout: Duration, kernel: &Kernel, range: Range, out: &mut [u8]) -> Result<Launch, Fault> {
    run_on_memory(
        timeout,
        kernel,
        range,
        Memory {
            address: out.as_mut_ptr(),
            size: out.len() as u64,
            is_writable: true,
            permission: clove_jit::Permission::ReadWrite,
            id: 0,
        },
    )
}

pub fn run_kernel(kernel: &Kernel, range: Range, out: &mut [u8]) -> Result<Launch, Fault> {
    run_for(TIMEOUT, kernel, range, out)
}

pub fn check_words(out: &[u8], get_expected: impl Fn(u64) -> u64) -> Result<()> {
    for (index, &word) in (0..).zip(out.as_chunks().0) {
        let (actual, expected) = (u32::from_le_bytes(word), get_expected(index) as u32);
        ensure!(actual == expected, "[{index}] is {actual}, not {expected}");
    }
    Ok(())
}

fn stops_compiling_for_changing_sizes() -> Result<()> {
    let reverse = "local uint all[100]; size_t lid = get_local_id(0); all[lid] = i; barrier(CLK_LOCAL_MEM_FENCE); \
                   out[i] = all[get_local_size(0) - 1 - lid];";
    let (grouped, free) = (build_body(reverse)?, build_body("out[i] = i * get_global_size(0);")?);
    for size in 1..=100 {
        let mut out = vec![0; 12 * size as usize];
        run_kernel(&grouped, create_range(3 * size, Some(size)), &mut out)?;
        check_words(&out, |index| index / size * size + size - 1 - index % size)?;
        run_kernel(&free, create_range(3 * size, None), &mut out)?;
        check_words(&out, |index| index * 3 * size)?;
    }
    let counts = [grouped, free].map(|kernel| kernel.count_specializations());
    ensure!(counts.iter().all(|&count| count <= Settings::new(1).max_specializations + 1), "{counts:?} were compiled");
    Ok(())
}

fn gives_every_thread_work() -> Result<()> {
    for (thread_count, start) in
        [(2, "i"), (6, "i"), (16, "i"), (6, "get_local_id(0) + get_group_id(0) * get_local_size(0)")]
    {
        let source = wrap_body(&format!("uint x = {start}; for (int k = 0; k < 1000; k++) x = x * 3 + 1; out[i] = x;"));
        let kernel = build_kernel(&source, Configuration::DEFAULT.create_settings(thread_count))?;
        let mut out = vec![0; 4 * thread_count];
        let chunk_count = run_kernel(&kernel, create_range(thread_count as u64, None), &mut out)?.chunk_count();
        ensure!(chunk_count == thread_count as u64, "{thread_count} threads share {chunk_count} chunks");
        check_words(&out, |index| (0..1000).fold(index, |x, _| x.wrapping_mul(3).wrapping_add(1)))?;
    }
    Ok(())
}

/// Only the pages that are accessed use memory.
fn accesses_memory_over_4_gib() -> Result<()> {
    const WORD_COUNT: u64 = (1 << 30) + 100;
    let mut out = memmap2::MmapOptions::new().len(4 * WORD_COUNT as usize).no_reserve_swap().map_anon()?;
    let kernel = build_body("out[i] = i; out[(uint)i % 200 * 5000000] = out[(int)i] + 1;")?;
    let start_at = |first| Range { offset: [first, 0, 0], ..create_range(200, None) };
    // Offsets in bytes pass 2^31 and 2^32 in the middle of these.
    for first in [(1 << 29) - 100, WORD_COUNT - 200] {
        run_kernel(&kernel, start_at(first), &mut out)?;
        check_words(&out[4 * first as usize..][..800], |index| first + index)?;
        (first..first + 200).try_for_each(|id| check_words(&out[id as usize % 200 * 20_000_000..][..4], |_| id + 1))?;
    }
    let fault = run_kernel(&kernel, start_at(WORD_COUNT - 199), &mut out).err();
    ensure!(format!("{fault:?}").contains(&format!("work-item ({WORD_COUNT}) wrote index {WORD_COUNT} ")), "{fault:?}");
    Ok(())
}

fn accesses_unaligned_memory() -> Result<()> {
    let kernel = build_body("global uint4* all = (global uint4*)out; all[i] += (uint4)(0, 1, 2, 3) + 4 * (uint)i;")?;
    for offset in [1, 2, 4, 31] {
        let mut pages = MmapMut::map_anon(4096)?;
        run_kernel(&kernel, create_range(131, None), &mut pages[offset..][..16 * 131])?;
        check_words(&pages[offset..], |index| if index < 4 * 131 { index } else { 0 })?;
    }
    Ok(())
}

fn streams_stores() -> Result<()> {
    const WORD_COUNT: u64 = 7_000_003;
    let kernel = build_body("if (i % 1000 != 5) out[i] = i;")?;
    for offset in [0, 4, 33] {
        let mut pages = MmapMut::map_anon(4 * WORD_COUNT as usize + 128)?;
        run_kernel(&kernel, create_range(WORD_COUNT, None), &mut pages[offset..][..4 * WORD_COUNT as usize])?;
        check_words(&pages[offset..], |index| if index < WORD_COUNT && index % 1000 != 5 { index } else { 0 })?;
    }
    Ok(())
}

fn cancels_infinite_loops() -> Result<()> {
    for (global_size, body) in [
        (64, "for (;;) {}"),
        (64, "while (i % 3 == 1) out[0]++;"),
        (64, "again: barrier(CLK_LOCAL_MEM_FENCE); if (i % 2) goto again;"),
        (64, "while (atomic_cmpxchg(out, 1, 2) != 1) {}"),
        (1 << 60, "out[0] = i;"),
    ] {
        let fault =
            run_for(Duration::from_millis(20), &build_body(body)?, create_range(global_size, None), &mut [0; 4]).err();
        ensure!(fault == Some(Fault::Cancelled), "`{body}` ended with {fault:?}");
    }
    Ok(())
}

fn cancels_call_tree() -> Result<()> {
    let define_function = |depth| format!("uint f{depth}(uint x) {{ return f{0}(f{0}(x)); }}\n", depth - 1);
    let functions: String = (1..=40).map(define_function).collect();
    let source = format!("uint f0(uint x) {{ return x * x + 1; }}\n{functions}{}", wrap_body("*out = f40(*out);"));
    let kernel = build_kernel(&source, Configuration::DEFAULT.create_settings(1))?;
    let fault = run_for(Duration::from_millis(20), &kernel, create_range(1, None), &mut [0; 4]).err();
    ensure!(fault == Some(Fault::Cancelled), "the launch ended with {fault:?}");
    Ok(())
}

/// The counter is privatized, so its updates must be combined although the last work-item never completes.
fn keeps_atomic_updates_after_failure() -> Result<()> {
    for failure in ["for (;;) {}", "atomic_inc(out + 2);"] {
        let settings =
            Configuration { is_optimized: true, width: Some(1), ..Configuration::DEFAULT }.create_settings(1);
        let kernel = build_kernel(&wrap_body(&format!("if (i == 1000) {failure} atomic_inc(out);")), settings)?;
        let mut out = [0u64];
        let result =
            run_for(Duration::from_millis(200), &kernel, create_range(1001, None), bytemuck::bytes_of_mut(&mut out));
        ensure!(result.is_err() && out == [1000], "`{failure}` left the counter at {out:?}");
    }
    Ok(())
}

fn delivers_all_printf_output() -> Result<()> {
    let kernel = build_body(r#"for (int k = 0; k < 17000; k++) printf("%4000d\n", k);"#)?;
    let (byte_count, is_cancelled) = (AtomicUsize::new(0), &AtomicBool::new(false));
    let launch = kernel.prepare(&create_range(1, None), &[Argument::Null], &[], is_cancelled)?;
    let print = &|text: &[u8]| _ = byte_count.fetch_add(text.len(), Relaxed);
    // SAFETY: the launch has no memory.
    unsafe { launch.run(0..1, Control { is_cancelled, print }) }?;
    ensure!(byte_count.load(Relaxed) == 17_000 * 4001, "the sink received {byte_count:?} bytes");
    Ok(())
}

fn rejects_store_to_read_only_memory() -> Result<()> {
    let pages = MmapMut::map_anon(4096)?.make_read_only()?;
    let memory = Memory {
        address: pages.as_ptr().cast_mut(),
        size: 4096,
        is_writable: false,
        permission: clove_jit::Permission::ReadWrite,
        id: 0,
    };
    let stores = ["out[i] = 1;", "atomic_inc(out + 3);", "*(global uint*)((size_t)(out + i) ^ out[0]) = 1;"];
    for (store, is_optimized) in stores.into_iter().flat_map(|store| [(store, false), (store, true)]) {
        let settings = Configuration { is_optimized, ..Configuration::DEFAULT }.create_settings(1);
        let kernel = build_kernel(&wrap_body(&format!("if (i > 2) {store}")), settings)?;
        let fault = run_on_memory(TIMEOUT, &kernel, create_range(64, None), memory).err();
        let expected = "work-item (3) wrote index 3 of argument 'out', which is read-only";
        ensure!(format!("{fault:?}").contains(expected), "`{store}` ended with {fault:?}");
    }
    Ok(())
}

fn limits_scratch_memory() -> Result<()> {
    let kernel = build_body("uint a[1 << 20]; a[i] = i; barrier(CLK_LOCAL_MEM_FENCE); out[i] = a[out[i] + i];")?;
    let mut out = [0; 4096];
    let fault = run_kernel(&kernel, create_range(1024, Some(1024)), &mut out).err();
    ensure!(matches!(&fault, Some(Fault::OutOfResources(message)) if message.contains("for each group")), "{fault:?}");
    run_kernel(&kernel, create_range(1024, Some(8)), &mut out)?;
    check_words(&out, |index| index)
}

/// Most of these lanes are known to be inactive, and the page after the buffer is not mapped.
fn inactive_lanes_read_nothing() -> Result<()> {
    let source = "//> launch test 2 local 1\n//> a = uint[] 7 0 8\n//> expect a = uint[] 8 0 9
        kernel void test(global uint* a) { a[get_global_id(0) * 2] += 1 + get_local_id(0); }";
    let module = clove_clc::build(source, &Options::parse("-clove-bounds=zero")?, &|_| None)?.value;
    for width in [8, 16, 32, 64] {
        let backend =
            Backend::Compiled(Configuration { width: Some(width), max_register_size: 32, ..Configuration::DEFAULT });
        let mut directives = Directives::parse(source)?;
        file::check_launch(backend, &module, &directives.launches[0], &mut directives.memories)?;
    }
    Ok(())
}
