//! The checker's options and limits, the timeline, and the files for `perf`.

use crate::process::run_in_subprocess;
use crate::*;

const RACY: &str = "kernel void racy(global int* out) { out[0] = get_global_id(0); }";

fn build_with_options(fixture: &Fixture, source: &str, options: &str) -> Program {
    let program = Program::from_source(&fixture.context, source);
    program.build(options).unwrap();
    program
}

fn run_program(fixture: &Fixture, program: &Program, buffers: &[&Memory], work_item_count: usize) -> Result<()> {
    let arguments: Vec<_> = buffers.iter().map(|buffer| Arg::Memory(buffer)).collect();
    fixture.launch(&program.kernels().unwrap()[0], &arguments, work_item_count).wait()
}

fn set_variable(name: &str, value: impl AsRef<std::ffi::OsStr>) {
    // SAFETY: only a subprocess with one test calls this, while no other thread reads the environment.
    unsafe { std::env::set_var(name, value) }
}

#[test]
fn exemptions_name_a_kernel_or_a_kind() {
    let fixture = Fixture::on_cpu();
    let buffer = fixture.create_buffer(4);
    for (exemption, is_exempt) in [
        ("race", true),
        ("racy", true),
        ("other,racy:race", true),
        ("racy:all", true),
        ("other", false),
        ("other:race,uninitialized,racy:divergence", false),
    ] {
        let program = build_with_options(&fixture, RACY, &format!("-clove-check -clove-check-exempt={exemption}"));
        match run_program(&fixture, &program, &[&buffer], 64) {
            Ok(()) => assert!(is_exempt, "{exemption}"),
            result => assert_error(result.inspect_err(|_| assert!(!is_exempt)), Code::OUT_OF_RESOURCES, "data race"),
        }
    }
    let build = |options| Program::from_source(&fixture.context, RACY).build(options);
    assert_error(
        build("-clove-check-exempt=racy:races"),
        Code::INVALID_BUILD_OPTIONS,
        "is not one of race, divergence",
    );
    assert_error(build("-clove-check-exempt="), Code::INVALID_BUILD_OPTIONS, "must name a kernel");
}

#[test]
fn access_flags_are_enforced() {
    let fixture = Fixture::on_cpu();
    let source =
        "kernel void copy(global int* to, global int* from) { to[get_global_id(0)] = from[get_global_id(0)]; }";
    let program = build_with_options(&fixture, source, "-clove-check");
    let [read_only, write_only, other] = [MemFlags::READ_ONLY, MemFlags::WRITE_ONLY, MemFlags::READ_WRITE]
        .map(|flags| Memory::buffer(&fixture.context, flags, 4, None).unwrap());
    run_program(&fixture, &program, &[&write_only, &read_only], 1).unwrap();
    let result = run_program(&fixture, &program, &[&read_only, &other], 1);
    assert_error(result, Code::OUT_OF_RESOURCES, "wrote index 0 of argument 'to', which is READ_ONLY");
    let result = run_program(&fixture, &program, &[&other, &write_only], 1);
    assert_error(result, Code::OUT_OF_RESOURCES, "read index 0 of argument 'from', which is WRITE_ONLY");
    let program = build_with_options(&fixture, "kernel void k(global int* a) { *a = 1; *a += 1; }", "-clove-check");
    assert_error(run_program(&fixture, &program, &[&write_only], 1), Code::OUT_OF_RESOURCES, "which is WRITE_ONLY");
}

#[test]
fn verdicts_hold_across_threads_and_sub_buffers() {
    const COUNT: usize = 1 << 16;
    let fixture = Fixture::on_cpu();
    let source = "kernel void k(global int* a, global int* b, global int* lock) {
        int i = get_global_id(0);
        a[i] = i;
        b[i] = ~i;
        if (i % 256) return;
        while (atomic_xchg(lock, 1));
        lock[1]++;
        mem_fence(CLK_GLOBAL_MEM_FENCE);
        atomic_xchg(lock, 0);
    }";
    let (program, lock) = (build_with_options(&fixture, source, "-clove-check"), fixture.create_buffer(8));
    let parent = fixture.create_buffer(8 * COUNT);
    let create_view = |start| parent.sub_buffer(MemFlags::empty(), start, 4 * COUNT).unwrap();
    for _ in 0..5 {
        run_program(&fixture, &program, &[&create_view(0), &create_view(4 * COUNT), &lock], COUNT).unwrap();
    }
    assert_eq!(fixture.read_ints(&lock), [0, 5 * 256]);
    let overlapping = create_view(4 * COUNT - fixture.get_alignment());
    let result = run_program(&fixture, &program, &[&create_view(0), &overlapping, &lock], COUNT);
    assert_error(result, Code::OUT_OF_RESOURCES, "data race");
}

#[test]
fn shadow_memory_counts_in_the_budget() {
    run_in_subprocess(|| {
        Limits { threads: None, memory_mib: NonZero::new(16) }.apply().unwrap();
        let fixture = Fixture::on_device(cpu_platform().devices().remove(0), QueueFlags::empty());
        let source = "kernel void fill(global int* out) { out[get_global_id(0)] = 1; }";
        let (program, buffer) = (build_with_options(&fixture, source, "-clove-check"), fixture.create_buffer(4 << 20));
        let result = run_program(&fixture, &program, &[&buffer], 1 << 20);
        assert_error(result, Code::OUT_OF_RESOURCES, "kernel 'fill' needs more shadow memory for -clove-check");
        for _ in 0..4 {
            run_program(&fixture, &program, &[&buffer], 1 << 18).unwrap();
        }
    });
}

#[test]
fn extra_options_check_binaries_without_being_stored() {
    run_in_subprocess(|| {
        let fixture = Fixture::on_cpu();
        let (buffer, device) = (fixture.create_buffer(4), fixture.queue.device());
        set_build_options_provider(|| Some("-clove-check".into()));
        let binary = build_with_options(&fixture, RACY, "").binary(device).unwrap();
        let run_binary = || {
            let program = Program::from_binaries(&fixture.context, &[(device.clone(), &binary)]).unwrap();
            program.build("").unwrap();
            run_program(&fixture, &program, &[&buffer], 2)
        };
        assert_error(run_binary(), Code::OUT_OF_RESOURCES, "data race");
        set_build_options_provider(|| None);
        run_binary().unwrap();
    });
}

#[test]
fn stored_options_keep_a_final_escaped_space() {
    let fixture = Fixture::on_cpu();
    let source = "kernel void k(global int* out) { *out = VALUE; }";
    let (program, buffer) = (build_with_options(&fixture, source, "-DVALUE=7\\ "), fixture.create_buffer(4));
    run_program(&fixture, &program, &[&buffer], 1).unwrap();
    assert_eq!(fixture.read_ints(&buffer), [7]);
}

#[test]
fn binary_with_wall_and_werror_loads_despite_warnings() {
    let fixture = Fixture::on_cpu();
    let (device, options) = (fixture.queue.device(), ["-Wabc -Werror", "-Wall -Werror"]);
    let mut binary = build_with_options(&fixture, "int f() {} kernel void k() {}", options[0]).binary(device).unwrap();
    let start = binary.windows(options[0].len()).position(|bytes| bytes == options[0].as_bytes()).unwrap();
    binary[start..][..options[1].len()].copy_from_slice(options[1].as_bytes());
    Program::from_binaries(&fixture.context, &[(device.clone(), &binary)]).unwrap().build(options[1]).unwrap();
}

#[test]
fn report_names_bounds_checks_in_inner_loops() {
    let fixture = Fixture::on_cpu();
    let source = "kernel void k(global int* out, global int* indices, int count) {
        local int table[64];
        int sum = 0;
        for (int i = 0; i < count; i++) {
            int index = indices[i];
            sum += table[index];
            sum += table[index & 63];
        }
        out[get_global_id(0)] = sum;
    }";
    let log = build_with_options(&fixture, source, "-clove-report").build_info(fixture.queue.device()).unwrap().log;
    let expected = "<source>:6: bounds check in an inner loop: the index of 'table'\n    Bound the index by constants";
    assert!(log.contains(expected) && log.matches("bounds check").count() == 1, "{log}");
}

#[test]
fn timeline_is_json_after_each_event() {
    use miniserde::json::{self, Value};
    run_in_subprocess(|| {
        let directory = tempfile::tempdir().unwrap();
        set_variable("CLOVE_TRACE", directory.path().join("%p.json"));
        set_variable("CLOVE_CACHE_DIR", "off");
        let fixture = Fixture::on_cpu();
        let source = "#line 1 \"a\\\"]}.cl\"\nkernel void größe(global int* out) { out[get_global_id(0)] = 1; }";
        let (program, buffer) = (build_with_options(&fixture, source, "-D A=\"\\\"\""), fixture.create_buffer(8));
        run_program(&fixture, &program, &[&buffer], 2).unwrap();
        run_program(&fixture, &program, &[&buffer], 2).unwrap();
        run_program(&fixture, &program, &[&buffer], 3).unwrap_err();
        read_buffer(&Queue::new(&fixture.context, fixture.queue.device(), QueueFlags::empty()).unwrap(), &buffer);

        let text = std::fs::read_to_string(directory.path().join(format!("{}.json", std::process::id()))).unwrap();
        let Ok(Value::Object(root)) = json::from_str(&text) else { panic!("{text}") };
        let Value::Array(events) = &root["traceEvents"] else { panic!("{text}") };
        let count = |parts: &[&str]| {
            events.iter().filter(|it| parts.iter().all(|part| json::to_string(it).contains(part))).count()
        };
        assert_eq!(count(&[r#""cat":"build""#]), 1);
        assert!(count(&[r#""cat":"compilation""#, r#""name":"größe""#]) > 0);
        assert_eq!(count(&[r#""cat":"launch""#, r#""name":"größe""#, r#""work-items":2"#]), 2);
        assert_eq!(count(&[r#""cat":"launch""#, "wrote index 2 of argument 'out'"]), 1);
        assert_eq!(count(&[r#""name":"read""#, r#""bytes":8"#]), 1);
        assert_eq!(count(&["thread_name", "Queue "]), 2);
    });
}

#[test]
fn unwritable_timeline_is_an_error() {
    run_in_subprocess(|| {
        set_variable("CLOVE_TRACE", "/missing/trace.json");
        assert_error(Context::new(&cpu_platform().devices()), Code::INVALID_VALUE, "which CLOVE_TRACE names");
    });
}

#[test]
#[cfg(target_os = "linux")]
fn profiled_code_is_mapped_from_a_file_with_lines() {
    run_in_subprocess(|| {
        let directory = tempfile::tempdir().unwrap();
        set_variable("TMPDIR", directory.path());
        set_variable("CLOVE_PERF", "1");
        let fixture = Fixture::on_cpu();
        let source = "kernel void root(global float* a) {\nfloat x = *a;\n#line 40 \"b.h\"\nx = sqrt(x);\n*a = x; }";
        let (program, buffer) = (build_with_options(&fixture, source, ""), fixture.create_buffer(4));
        let kernel = program.kernels().unwrap().remove(0);
        fixture.launch(&kernel, &[Arg::Memory(&buffer)], 1).wait().unwrap();

        let path = std::fs::read_dir(directory.path()).unwrap().next().unwrap().unwrap().path();
        assert!(std::fs::read_to_string("/proc/self/maps").unwrap().contains(path.to_str().unwrap()));
        let objdump = std::path::Path::new(env!("LLVM_SYS_221_PREFIX")).join("bin/llvm-objdump");
        let output = std::process::Command::new(objdump).args(["--disassemble", "--line-numbers"]).arg(path).output();
        let listing = String::from_utf8(output.unwrap().stdout).unwrap();
        let before_root = listing.split_once("sqrt").unwrap_or_else(|| panic!("{listing}")).0;
        assert!(before_root.contains("<root [Baseline, width 1]>:"), "{listing}");
        assert!(before_root.lines().rfind(|line| line.starts_with("; ")).unwrap().ends_with("b.h:40"), "{listing}");
    });
}
