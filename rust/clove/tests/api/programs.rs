//! Building, linking and storing programs.

use crate::*;
use std::sync::Arc;

const STORE_VALUE_SOURCE: &str = "kernel void store_value(global int* out) { *out = VALUE; }";

/// Returns what the program's only kernel stores.
fn run_kernel(fixture: &Fixture, program: &Program) -> i32 {
    let (kernel, out) = (program.kernels().unwrap().remove(0), fixture.create_buffer(4));
    fixture.launch(&kernel, &[Arg::Memory(&out)], 1);
    fixture.read_ints(&out)[0]
}

/// Returns the expected text of a build log. A driver's has less detail than Clove's.
fn select_log_text(cpu_text: &'static str, driver_text: &'static str) -> &'static str {
    if DRIVER.is_some() { driver_text } else { cpu_text }
}

pub fn load_binary(fixture: &Fixture, binary: &[u8]) -> Result<Program> {
    Program::from_binaries(&fixture.context, &[(fixture.queue.device().clone(), binary)])
}

#[test]
fn failed_build_has_a_log_and_can_be_repeated() {
    let fixture = Fixture::new();
    let program = Program::from_source(&fixture.context, STORE_VALUE_SOURCE);
    let info = || program.build_info(fixture.queue.device()).unwrap();
    assert_eq!(info(), BuildInfo::default());
    let error = program.build("-bogus").unwrap_err();
    // Drivers differ in the code that they return.
    assert!(error.message().contains("bogus") && (DRIVER.is_some() || error.code() == Code::INVALID_BUILD_OPTIONS));
    assert_error(program.build(""), Code::BUILD_PROGRAM_FAILURE, "VALUE");
    assert_eq!(
        (info().status, info().log.contains(select_log_text("*out = VALUE", "VALUE"))),
        (BuildStatus::Error, true)
    );
    assert_error(program.kernel("store_value"), Code::INVALID_PROGRAM_EXECUTABLE, "not been built");
    for value in [1, 2] {
        program.build(&format!("-D VALUE={value}")).unwrap();
        assert_eq!(run_kernel(&fixture, &program), value);
    }
    assert_error(program.kernel("missing"), Code::INVALID_KERNEL_NAME, "store_value");
    let _kernel = program.kernel("store_value").unwrap();
    assert_error(program.build(""), Code::INVALID_OPERATION, "kernels");
}

#[test]
fn asynchronous_build_is_in_progress_until_it_completes() {
    let fixture = Fixture::new();
    let program = Program::from_source(&fixture.context, format!("#include \"value.h\"\n{STORE_VALUE_SOURCE}"));
    let ((header_sender, header_receiver), (sender, done)) = (mpsc::channel(), mpsc::channel());
    let header_receiver = std::sync::Mutex::new(header_receiver);
    let headers: Headers = Arc::new(move |_| Some(receive(&header_receiver.lock().unwrap())));
    let request = BuildRequest { headers: Some(headers), ..BuildRequest::default() };
    program.build_async(request, move |result| sender.send(result).unwrap()).unwrap();
    assert_eq!(program.build_info(fixture.queue.device()).unwrap().status, BuildStatus::InProgress);
    assert_error(program.build(""), Code::INVALID_OPERATION, "already");
    header_sender.send("#define VALUE 7".to_owned()).unwrap();
    receive(&done).unwrap();
    assert_eq!(run_kernel(&fixture, &program), 7);
}

#[test]
fn objects_and_libraries_link() {
    let fixture = Fixture::new();
    let compile = |source: &str, options| {
        let program = Program::from_source(&fixture.context, source);
        program.compile(BuildRequest::new(options)).map(|()| program)
    };
    let link = |inputs: &[Program], options| Program::link(&fixture.context, inputs, BuildRequest::new(options));
    let main = compile(&format!("int twice(int); {STORE_VALUE_SOURCE}"), "-DVALUE=twice(21)").unwrap();
    let (library, result) =
        link(&[compile("int twice(int x) { return 2 * x; }", "").unwrap()], "-create-library").unwrap();
    result.unwrap();
    let library = load_binary(&fixture, &library.binary(fixture.queue.device()).unwrap()).unwrap();
    assert_eq!(library.build_info(fixture.queue.device()).unwrap().kind, Some(BinaryKind::Library));
    let (program, result) = link(&[main.clone(), library], "").unwrap();
    result.unwrap();
    assert_eq!(run_kernel(&fixture, &program), 42);
    assert_error(link(&[main], "").unwrap().1, Code::LINK_PROGRAM_FAILURE, select_log_text("twice", "clLinkProgram"));
    assert_error(link(&[program], ""), Code::INVALID_OPERATION, "not compiled objects");
    assert_error(compile("int x = ;", ""), Code::COMPILE_PROGRAM_FAILURE, select_log_text("int x = ;", "expected"));
}

#[test]
fn binary_keeps_its_macros_and_must_be_built_again() {
    let fixture = Fixture::new();
    let program = Program::from_source(&fixture.context, STORE_VALUE_SOURCE);
    program.build("-DVALUE=5").unwrap();
    let binary = program.binary(fixture.queue.device()).unwrap();
    let other = Fixture::new();
    let loaded = load_binary(&other, &binary).unwrap();
    assert_error(loaded.kernels(), Code::INVALID_PROGRAM_EXECUTABLE, "not been built");
    loaded.build("").unwrap();
    assert_eq!((run_kernel(&other, &loaded), loaded.source()), (5, None));
    assert_eq!(loaded.binary(other.queue.device()).unwrap(), binary);
}

#[test]
fn bounds_option_applies_after_compilation() {
    let (fixture, zero_option) = (Fixture::on_cpu(), "-clove-bounds=zero");
    let object = Program::from_source(&fixture.context, STORE_VALUE_SOURCE);
    object.compile(BuildRequest::new("-DVALUE=out[1]+6")).unwrap();
    let rebuilt = |program: &Program, options| {
        let loaded = load_binary(&fixture, &program.binary(fixture.queue.device()).unwrap()).unwrap();
        loaded.build(options).map(|()| loaded).unwrap()
    };
    assert_eq!(run_kernel(&fixture, &rebuilt(&object, zero_option)), 6);
    let (linked, _) = Program::link(&fixture.context, &[object], BuildRequest::new(zero_option)).unwrap();
    assert_eq!((run_kernel(&fixture, &linked), run_kernel(&fixture, &rebuilt(&linked, ""))), (6, 6));
}

#[test]
fn options_select_the_width_and_request_a_report() {
    let fixture = Fixture::on_cpu();
    let source =
        "kernel void store_value(global int* out) {\n out[get_global_id(0)] = 7 + out[out[get_global_id(0)]]; }";
    let log = |options| {
        let program = Program::from_source(&fixture.context, source);
        program.build(options)?;
        assert_eq!(run_kernel(&fixture, &program), 7);
        Ok(program.build_info(fixture.queue.device())?.log)
    };
    assert_eq!(log("-clove-width=4 -clove-no-avx512").unwrap(), "");
    assert_eq!(log("-clove-report -clove-width=1").unwrap(), "kernel 'store_value': one work-item at a time\n");
    let report = log("-clove-width=2 -clove-report -clove-width=16").unwrap();
    assert!(
        report.starts_with("kernel 'store_value': 16 work-items") && report.contains("<source>:2: gather"),
        "{report}"
    );
    let listing = log("-clove-report=assembly -clove-width=16 -clove-no-avx512").unwrap();
    let vector_operand = if cfg!(target_arch = "aarch64") { ".4s" } else { "mm0" };
    assert!(listing.contains(vector_operand) && !listing.contains("zmm"), "{listing}");
    assert!(!report.contains(vector_operand), "{report}");
    for option in ["-clove-width=3", "-clove-width=128", "-clove-width", "-clove-report=all", "-clove-fast"] {
        assert_error(log(option), Code::INVALID_BUILD_OPTIONS, option);
    }
}

#[test]
fn binary_of_version_1_loads_unless_it_is_damaged() {
    let (fixture, stored) = (Fixture::on_cpu(), include_bytes!("version-1.bin"));
    let program = load_binary(&fixture, stored).unwrap();
    program.build("").unwrap();
    assert_eq!(run_kernel(&fixture, &program), 42);
    for len in 1..stored.len() {
        assert_error(load_binary(&fixture, &stored[..len]), Code::INVALID_BINARY, "binary");
    }
    for (offset, expected_text) in [(8, "version 255"), (12, "type 255"), (19, "damaged"), (23, "damaged")] {
        let mut changed = stored.to_vec();
        changed[offset] = 255;
        assert_error(load_binary(&fixture, &changed), Code::INVALID_BINARY, expected_text);
    }
}

#[test]
fn small_stack_can_build_and_launch() {
    let run = || {
        let fixture = Fixture::new();
        let program = Program::from_source(&fixture.context, STORE_VALUE_SOURCE);
        program.build(&format!("-DVALUE={}3{}", "(".repeat(100), ")".repeat(100))).unwrap();
        run_kernel(&fixture, &program)
    };
    assert_eq!(std::thread::Builder::new().stack_size(128 << 10).spawn(run).unwrap().join().unwrap(), 3);
}

#[test]
fn build_for_a_device_serves_its_sub_devices() {
    let parent = create_four_thread_device();
    let child = parent.partition(&Partition::Equally(2)).unwrap().remove(0);
    let grandchild = child.partition(&Partition::Equally(1)).unwrap().remove(0);
    let context = Context::new(&[parent.clone(), grandchild.clone()]).unwrap();
    let fixture = Fixture { queue: Queue::new(&context, &grandchild, QueueFlags::empty()).unwrap(), context };
    let run = |program: &Program| {
        let (kernel, output) = (program.kernel("k").unwrap(), fixture.create_buffer(4));
        kernel.group_info(&grandchild).unwrap();
        fixture.launch(&kernel, &[Arg::Memory(&output)], 1);
        fixture.read_ints(&output)[0]
    };
    let create_request =
        |device: &Device, options| BuildRequest { devices: vec![device.clone()], ..BuildRequest::new(options) };
    let program = Program::from_source(&fixture.context, "kernel void k(global int* output) { *output = VALUE; }");
    for (device, options, expected) in
        [(&parent, "-DVALUE=1", 1), (&parent, "-DVALUE=2", 2), (&grandchild, "-DVALUE=3", 3)]
    {
        program.build_with(create_request(device, options)).unwrap();
        assert_eq!([run(&program), run(&program)], [expected; 2]);
    }

    let binary = program.binary(&parent).unwrap();
    let loaded = Program::from_binaries(&fixture.context, &[(parent.clone(), &binary)]).unwrap();
    loaded.build("").unwrap();
    assert_eq!(run(&loaded), 2);

    let object = Program::from_source(&fixture.context, program.source().unwrap());
    object.compile(create_request(&parent, "-DVALUE=4")).unwrap();
    let (linked, result) = Program::link(&fixture.context, &[object], create_request(&grandchild, "")).unwrap();
    result.unwrap();
    assert_eq!(run(&linked), 4);
}
