//! State that belongs to the whole process or to the calling thread: threads, forks and the floating-point environment.

use crate::*;

/// Runs the calling test again in a process of its own, where `body` is called.
pub fn run_in_subprocess(body: impl FnOnce()) {
    const VARIABLE: &str = "CLOVE_TEST_SUBPROCESS";
    if std::env::var_os(VARIABLE).is_some() {
        return body();
    }
    let output = std::process::Command::new(std::env::current_exe().unwrap())
        .args(["--exact", "--include-ignored", std::thread::current().name().unwrap()])
        .env(VARIABLE, "1")
        .output()
        .unwrap();
    let text = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && text.contains("1 passed"), "{}: {text}", output.status);
}

/// Uses every kind of thread that Clove has.
fn check_parallel_launch(fixture: &Fixture) {
    const ITEM_COUNT: usize = 1 << 20;
    let buffer = fixture.create_buffer(4 * ITEM_COUNT);
    let kernel = fixture.build_kernel("kernel void k(global int* out) { out[get_global_id(0)] = 42; }");
    fixture.launch(&kernel, &[Arg::Memory(&buffer)], ITEM_COUNT);
    fixture.queue.native(&[], |_| Ok(()), &[]).unwrap();
    assert!(fixture.read_ints(&buffer) == vec![42; ITEM_COUNT]);
}

#[cfg(target_os = "linux")]
fn count_clove_threads() -> usize {
    let names = glob::glob("/proc/self/task/*/comm").unwrap().flatten().flat_map(std::fs::read_to_string);
    names.filter(|name| name.starts_with("clove-")).count()
}

/// Returns whether `body` ran without a panic in a forked child.
#[cfg(unix)]
pub fn succeeds_in_forked_child(body: impl FnOnce()) -> bool {
    // SAFETY: the child exits without returning to the test harness.
    unsafe {
        let child = libc::fork();
        if child == 0 {
            libc::alarm(TIMEOUT.as_secs() as u32);
            libc::_exit(std::panic::catch_unwind(std::panic::AssertUnwindSafe(body)).is_err().into());
        }
        let mut status = -1;
        libc::waitpid(child, &mut status, 0) == child && status == 0
    }
}

#[test]
fn shutdown_stops_kernels_and_joins_every_thread() {
    run_in_subprocess(|| {
        let fixture = Fixture::on_cpu();
        check_parallel_launch(&fixture);
        let runaway = fixture.launch(&fixture.build_kernel("kernel void k() { for (;;) {} }"), &[], 1);
        #[cfg(target_os = "linux")]
        assert!(count_clove_threads() >= 3);
        assert!(shutdown(TIMEOUT));
        // The system lists a thread for a moment after it has been joined.
        #[cfg(target_os = "linux")]
        wait_until(|| count_clove_threads() == 0);
        assert_error(runaway.wait(), Code::INVALID_OPERATION, "cancelled");
        check_parallel_launch(&fixture);
    });
}

#[test]
#[cfg(unix)]
fn child_forked_while_idle_gets_results() {
    run_in_subprocess(|| {
        let fixture = Fixture::on_cpu();
        // Each attempt fails only if a thread is still busy when the fork stops waiting for it.
        wait_until(|| {
            check_parallel_launch(&fixture);
            succeeds_in_forked_child(|| {
                check_parallel_launch(&Fixture::on_device(fixture.queue.device().clone(), QueueFlags::empty()))
            })
        });
        check_parallel_launch(&fixture);
    });
}

#[test]
#[cfg(unix)]
fn child_forked_while_busy_gets_errors() {
    run_in_subprocess(|| {
        let fixture = Fixture::on_cpu();
        let (sender, receiver) = mpsc::channel();
        let busy = fixture.queue.native(&[], move |_| receive(&receiver), &[]).unwrap();
        assert!(succeeds_in_forked_child(|| {
            assert_error(Context::new(fixture.context.devices()), Code::INVALID_OPERATION, "forked");
            assert_error(fixture.queue.marker(&[]), Code::INVALID_OPERATION, "forked");
            assert_error(busy.wait(), Code::INVALID_OPERATION, "forked");
        }));
        sender.send(Ok(())).unwrap();
        fixture.queue.finish().unwrap();
    });
}

#[test]
fn results_ignore_the_callers_rounding_mode() {
    unsafe extern "C" {
        safe fn fesetround(mode: i32) -> i32;
        safe fn fegetround() -> i32;
    }
    const ROUND_UPWARD: i32 =
        cfg_select! { target_arch = "aarch64" => 0x40_0000, target_env = "msvc" => 0x200, _ => 0x800 };
    run_in_subprocess(|| {
        assert_eq!(fesetround(ROUND_UPWARD), 0);
        let fixture = Fixture::on_cpu();
        let kernel =
            fixture.build_kernel("kernel void k(global float* out, float x) { out[get_global_id(0)] = x + 0x1p-30f; }");
        // The first launch of each size runs on workers, and later small ones on this thread.
        for item_count in [1, 1, 1, 1 << 20] {
            let buffer = fixture.create_buffer(4 * item_count);
            fixture.launch(&kernel, &[Arg::Memory(&buffer), Arg::value(&1f32)], item_count);
            assert!(fixture.read_ints(&buffer) == vec![1f32.to_bits() as i32; item_count]);
        }
        assert_eq!(fegetround(), ROUND_UPWARD);
    });
}

#[test]
fn reclaimer_runs_before_a_launch_fails_for_lack_of_memory() {
    static GARBAGE: std::sync::Mutex<Option<HostMemory>> = std::sync::Mutex::new(None);
    run_in_subprocess(|| {
        backend::Room::set_limit(32 << 20);
        let fixture = Fixture::on_cpu();
        let kernel = fixture.build_kernel(
            "kernel void k(global int* out) { int table[1 << 20]; table[out[0]] = 7; out[0] = table[out[1]]; }",
        );
        let output = fixture.create_buffer(8);
        kernel.set_args(&[Arg::Memory(&output)]).unwrap();
        *GARBAGE.lock().unwrap() = Some(HostMemory::zeroed(31 << 20).unwrap());
        assert_error(fixture.queue.task(&kernel, &[]).unwrap().wait(), Code::OUT_OF_RESOURCES, "CLOVE_MEMORY_MIB");
        set_memory_reclaimer(|attempt| attempt == 0 || GARBAGE.lock().unwrap().take().is_some());
        fixture.queue.task(&kernel, &[]).unwrap();
        assert_eq!(fixture.read_ints(&output), [7, 0]);
    });
}
