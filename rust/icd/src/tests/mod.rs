//! What C adds to the runtime, called through the table as a loader would.

use crate::dispatch::DISPATCH;
use clove::cl::*;
use parking_lot::Mutex;
use std::ffi::{CStr, c_char, c_void};
use std::ptr::{from_mut, from_ref, null, null_mut};

/// Calls a function and returns its result.
macro_rules! call {
    ($name:ident($($argument:expr),*)) => {
        // SAFETY: the tests pass what OpenCL requires, or what it requires to be rejected.
        unsafe { DISPATCH.$name.unwrap()($($argument),*) }
    };
}

/// Calls a function that must succeed.
macro_rules! ok {
    ($($call:tt)+) => { assert_eq!(call!($($call)+), CL_SUCCESS) };
}

/// Calls a function whose last parameter is `errcode_ret`, and returns its result or that code.
macro_rules! create {
    ($name:ident($($argument:expr),*)) => {{
        let mut code = 1;
        let created = call!($name($($argument,)* &mut code));
        if code == CL_SUCCESS { Ok(created) } else { Err(code) }
    }};
}

/// Queries the size of a value and then its bytes.
macro_rules! query {
    ($name:ident($($argument:expr),*)) => {{
        let mut size = 0;
        ok!($name($($argument,)* 0, null_mut(), &mut size));
        let mut bytes = vec![0xee_u8; size];
        ok!($name($($argument,)* size, bytes.as_mut_ptr().cast(), null_mut()));
        bytes
    }};
}

mod handles;

type Log = Mutex<Vec<String>>;

/// Appends `text` to the [`Log`] that the tests pass as their user data.
fn append_to_log(log: *mut c_void, text: &str) {
    // SAFETY: each log is leaked.
    unsafe { &*log.cast::<Log>() }.lock().push(text.to_owned());
}

struct Fixture {
    device: cl_device_id,
    context: cl_context,
    queue: cl_command_queue,
    log: &'static Log,
}

impl Fixture {
    fn new() -> Self {
        unsafe extern "C" fn notify(message: *const c_char, _: *const c_void, _: usize, log: *mut c_void) {
            // SAFETY: the message is a string.
            append_to_log(log, unsafe { CStr::from_ptr(message) }.to_str().unwrap());
        }
        let (mut device, log) = (null_mut(), &*Box::leak(Box::<Log>::default()));
        ok!(clGetDeviceIDs(null_mut(), CL_DEVICE_TYPE_CPU, 1, &mut device, null_mut()));
        let context =
            create!(clCreateContext(null(), 1, &device, Some(notify), from_ref(log).cast_mut().cast())).unwrap();
        Self { device, context, queue: create!(clCreateCommandQueue(context, device, 0)).unwrap(), log }
    }

    fn get_user_data(&self) -> *mut c_void {
        from_ref(self.log).cast_mut().cast()
    }

    fn create_buffer(&self, size: usize) -> cl_mem {
        create!(clCreateBuffer(self.context, 0, size, null_mut())).unwrap()
    }

    fn read(&self, buffer: cl_mem) -> Result<[i32; 2], cl_int> {
        let mut values = [-1; 2];
        match call!(clEnqueueReadBuffer(
            self.queue,
            buffer,
            CL_TRUE,
            0,
            8,
            values.as_mut_ptr().cast(),
            0,
            null(),
            null_mut()
        )) {
            CL_SUCCESS => Ok(values),
            code => Err(code),
        }
    }
}

#[test]
fn panic_becomes_an_error_code() {
    entries! {
        plain fn panic_unless_zero(value: u32) {
            assert_eq!(value, 0);
        }
    }
    // SAFETY: it takes any number.
    assert_eq!(unsafe { [panic_unless_zero(0), panic_unless_zero(1)] }, [CL_SUCCESS, CL_OUT_OF_RESOURCES]);
}

#[test]
fn query_with_insufficient_size_writes_nothing() {
    let mut platform = null_mut();
    ok!(clGetPlatformIDs(1, &mut platform, null_mut()));
    assert_eq!(query!(clGetPlatformInfo(platform, CL_PLATFORM_NAME)), b"Clove\0");
    let (mut bytes, mut size) = ([7u8; 5], 99);
    assert_eq!(
        call!(clGetPlatformInfo(platform, CL_PLATFORM_NAME, 5, bytes.as_mut_ptr().cast(), &mut size)),
        CL_INVALID_VALUE
    );
    assert_eq!((bytes, size), ([7; 5], 99));
}

#[test]
fn context_properties_are_checked_and_kept() {
    let platform = crate::device::PLATFORM.handle().addr() as isize;
    let with = |list: &[isize]| create!(clCreateContextFromType(list.as_ptr(), CL_DEVICE_TYPE_ALL, None, null_mut()));
    let given = [CL_CONTEXT_PLATFORM, platform, 0];
    assert_eq!(query!(clGetContextInfo(with(&given).unwrap(), CL_CONTEXT_PROPERTIES)), bytemuck::bytes_of(&given));
    assert_eq!(query!(clGetContextInfo(Fixture::new().context, CL_CONTEXT_PROPERTIES)), []);
    assert_eq!(with(&[CL_CONTEXT_PLATFORM, 8, 0]), Err(CL_INVALID_PLATFORM));
    assert_eq!(with(&[1, 1, 0]), Err(CL_INVALID_PROPERTY));
}

#[test]
fn null_and_wrong_kind_handles_are_rejected() {
    let fixture = Fixture::new();
    assert_eq!(call!(clFinish(null_mut())), CL_INVALID_COMMAND_QUEUE);
    assert_eq!(call!(clReleaseMemObject(fixture.queue)), CL_INVALID_MEM_OBJECT);
    assert_eq!(create!(clCreateCommandQueue(fixture.device, fixture.device, 0)), Err(CL_INVALID_CONTEXT));
    for (count, list) in [(1, null()), (0, from_ref(&fixture.queue)), (1, from_ref(&fixture.queue))] {
        assert_eq!(
            call!(clEnqueueMarkerWithWaitList(fixture.queue, count, list, null_mut())),
            CL_INVALID_EVENT_WAIT_LIST
        );
    }
    assert_eq!(create!(clCreatePipe(fixture.context, 0, 4, 4, null())), Err(CL_INVALID_OPERATION));
}

#[test]
fn context_lives_as_long_as_its_objects() {
    extern "C" fn log_context_destruction(_: cl_context, log: *mut c_void) {
        append_to_log(log, "context");
    }
    extern "C" fn log_buffer_destruction(_: cl_mem, log: *mut c_void) {
        append_to_log(log, "buffer");
    }
    let fixture = Fixture::new();
    let buffer = fixture.create_buffer(8);
    ok!(clSetContextDestructorCallback(fixture.context, Some(log_context_destruction), fixture.get_user_data()));
    ok!(clSetMemObjectDestructorCallback(buffer, Some(log_buffer_destruction), fixture.get_user_data()));
    ok!(clReleaseCommandQueue(fixture.queue));
    ok!(clReleaseContext(fixture.context));
    ok!(clRetainMemObject(buffer));
    assert_eq!(query!(clGetMemObjectInfo(buffer, CL_MEM_REFERENCE_COUNT)), 2u32.to_ne_bytes());
    ok!(clReleaseMemObject(buffer));
    assert!(fixture.log.lock().is_empty());
    ok!(clReleaseMemObject(buffer));
    assert_eq!(*fixture.log.lock(), ["buffer", "context"]);
}

#[test]
fn native_kernel_gets_a_patched_copy_of_its_block() {
    #[repr(C)]
    struct Block {
        value: i32,
        target: *mut c_void,
    }
    unsafe extern "C" fn store(block: *mut c_void) {
        // SAFETY: this is the copy of a block, which points to a buffer of two ints.
        unsafe {
            let block = &*block.cast::<Block>();
            *block.target.cast::<i32>().add(1) = block.value;
        }
    }
    let fixture = Fixture::new();
    let (buffer, user_event) = (fixture.create_buffer(8), create!(clCreateUserEvent(fixture.context)).unwrap());
    let mut block = Block { value: 42, target: buffer };
    let mut enqueue = |offset| {
        let start = from_mut(&mut block).cast::<c_void>();
        let mut pointer = start.wrapping_byte_add(offset).cast_const();
        call!(clEnqueueNativeKernel(
            fixture.queue,
            Some(store),
            start,
            16,
            1,
            &buffer,
            &mut pointer,
            1,
            &user_event,
            null_mut()
        ))
    };
    assert_eq!([9, usize::MAX, 8].map(&mut enqueue), [CL_INVALID_VALUE, CL_INVALID_VALUE, CL_SUCCESS]);
    block.value = 0;
    ok!(clSetUserEventStatus(user_event, CL_COMPLETE));
    assert_eq!((fixture.read(buffer), block.value, block.target), (Ok([0, 42]), 0, buffer));
}

#[test]
fn fault_reaches_callback_event_and_blocking_read() {
    let fixture = Fixture::new();
    let mut parts = [c"kernel void put(global int* out, int at) not this".as_ptr(), c"{ out[at] = 5; }".as_ptr()];
    let first = create!(clCreateProgramWithSource(fixture.context, 2, parts.as_mut_ptr(), [41, 0].as_ptr())).unwrap();
    ok!(clBuildProgram(first, 0, null(), null(), None, null_mut()));
    let size: usize = bytemuck::pod_read_unaligned(&query!(clGetProgramInfo(first, CL_PROGRAM_BINARY_SIZES)));
    let (mut binary, mut status) = (vec![0u8; size], 1);
    ok!(clGetProgramInfo(first, CL_PROGRAM_BINARIES, 8, from_mut(&mut binary.as_mut_ptr()).cast(), null_mut()));
    let program = create!(clCreateProgramWithBinary(
        fixture.context,
        1,
        &fixture.device,
        &size,
        &mut binary.as_ptr(),
        &mut status
    ))
    .unwrap();
    assert_eq!(status, CL_SUCCESS);
    ok!(clBuildProgram(program, 0, null(), null(), None, null_mut()));

    let (kernel, buffer) = (create!(clCreateKernel(program, c"put".as_ptr())).unwrap(), fixture.create_buffer(8));
    ok!(clSetKernelArg(kernel, 0, 8, from_ref(&buffer).cast()));
    let launch = |at: i32| {
        let mut event = null_mut();
        ok!(clSetKernelArg(kernel, 1, 4, from_ref(&at).cast()));
        ok!(clEnqueueNDRangeKernel(fixture.queue, kernel, 1, null(), &1, null(), 0, null(), &mut event));
        event
    };
    let failed = launch(2);
    assert_eq!(fixture.read(buffer), Err(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST));
    assert_eq!(query!(clGetEventInfo(failed, CL_EVENT_COMMAND_EXECUTION_STATUS)), CL_OUT_OF_RESOURCES.to_ne_bytes());
    assert!(fixture.log.lock()[0].contains("index 2 of argument 'out'"));
    assert_eq!(call!(clWaitForEvents(1, &failed)), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    launch(1);
    assert_eq!(fixture.read(buffer), Ok([0, 5]));
}

/// Runs the calling test again in a process of its own with `variables`, and returns its standard error. In that
/// process, it returns `None`.
fn rerun_in_subprocess(variables: &[(&str, &str)]) -> Option<String> {
    const VARIABLE: &str = "CLOVE_TEST_SUBPROCESS";
    if std::env::var_os(VARIABLE).is_some() {
        return None;
    }
    let mut command = std::process::Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", std::thread::current().name().unwrap()]).env(VARIABLE, "1");
    let output = command.envs(variables.iter().copied()).output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && text.contains("1 passed"), "{text}");
    Some(String::from_utf8_lossy(&output.stderr).into())
}

#[test]
fn variable_makes_the_cpu_a_gpu() {
    if rerun_in_subprocess(&[("CLOVE_CPU_AS_GPU", "1")]).is_some() {
        return;
    }
    let mut device = null_mut();
    ok!(clGetDeviceIDs(null_mut(), CL_DEVICE_TYPE_GPU, 1, &mut device, null_mut()));
    assert_eq!(query!(clGetDeviceInfo(device, CL_DEVICE_TYPE)), CL_DEVICE_TYPE_GPU.to_ne_bytes());
    for bits in [CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_CPU, u64::MAX] {
        let context = create!(clCreateContextFromType(null(), bits, None, null_mut())).unwrap();
        assert_eq!(query!(clGetContextInfo(context, CL_CONTEXT_DEVICES)), device.addr().to_ne_bytes());
    }
    assert_eq!(query!(clGetDeviceInfo(device, CL_DEVICE_OPENCL_C_VERSION)), b"OpenCL C 1.2 \0");
}

#[test]
fn fault_is_printed_if_there_is_no_notify_callback() {
    if let Some(standard_error) = rerun_in_subprocess(&[]) {
        return assert!(standard_error.contains("index 2 of argument 'out'"));
    }
    let device = Fixture::new().device;
    let context = create!(clCreateContext(null(), 1, &device, None, null_mut())).unwrap();
    let queue = create!(clCreateCommandQueue(context, device, 0)).unwrap();
    let mut source = c"kernel void k(global int* out) { out[2] = 5; }".as_ptr();
    let program = create!(clCreateProgramWithSource(context, 1, &mut source, null())).unwrap();
    ok!(clBuildProgram(program, 0, null(), null(), None, null_mut()));
    let kernel = create!(clCreateKernel(program, c"k".as_ptr())).unwrap();
    let buffer = create!(clCreateBuffer(context, 0, 8, null_mut())).unwrap();
    ok!(clSetKernelArg(kernel, 0, size_of_val(&buffer), from_ref(&buffer).cast()));
    ok!(clEnqueueTask(queue, kernel, 0, null(), null_mut()));
    let mapped = create!(clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, 8, 0, null(), null_mut()));
    assert_eq!(mapped, Err(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST));
    assert_eq!(query!(clGetMemObjectInfo(buffer, CL_MEM_MAP_COUNT)), 0u32.to_ne_bytes());
    ok!(clFinish(queue));
}

/// Runs the program's kernel `k`, and returns the 8 bytes that it stores.
fn run_program(fixture: &Fixture, program: cl_program) -> Vec<u8> {
    let (kernel, buffer) = (create!(clCreateKernel(program, c"k".as_ptr())).unwrap(), fixture.create_buffer(8));
    ok!(clSetKernelArg(kernel, 0, size_of_val(&buffer), from_ref(&buffer).cast()));
    ok!(clEnqueueTask(fixture.queue, kernel, 0, null(), null_mut()));
    bytemuck::bytes_of(&fixture.read(buffer).unwrap()).to_vec()
}

fn build_binary(fixture: &Fixture, binary: &[u8]) -> cl_program {
    let (size, mut start) = (binary.len(), binary.as_ptr());
    let program =
        create!(clCreateProgramWithBinary(fixture.context, 1, &fixture.device, &size, &mut start, null_mut()));
    ok!(clBuildProgram(program.unwrap(), 0, null(), null(), None, null_mut()));
    program.unwrap()
}

#[test]
fn latin1_bytes_in_source_headers_and_options_are_preserved() {
    let fixture = Fixture::new();
    let create =
        |text: &CStr| create!(clCreateProgramWithSource(fixture.context, 1, &mut text.as_ptr(), null())).unwrap();
    let source = c"#include \"a.h\"
        kernel void k(global char* out) { for (int i = 0; i < 7; i++) out[i] = (\"caf\xe9\" A B)[i]; out[7] = C; }";
    let (program, header, options) =
        (create(source), create(c"#define A \"\xc3\xa9\""), c"-DB=\\\"\xff\\\" -DC='\xe8'");
    let mut name = c"a.h".as_ptr();
    ok!(clCompileProgram(program, 0, null(), options.as_ptr(), 1, &header, &mut name, None, null_mut()));
    assert_eq!(query!(clGetProgramInfo(program, CL_PROGRAM_SOURCE)), source.to_bytes_with_nul());
    let reported = query!(clGetProgramBuildInfo(program, fixture.device, CL_PROGRAM_BUILD_OPTIONS));
    assert_eq!(reported, options.to_bytes_with_nul());
    let size = query!(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES));
    let mut binary = vec![0u8; bytemuck::pod_read_unaligned(&size)];
    let mut start = binary.as_mut_ptr();
    ok!(clGetProgramInfo(program, CL_PROGRAM_BINARIES, size_of_val(&start), from_mut(&mut start).cast(), null_mut()));
    assert_eq!(run_program(&fixture, build_binary(&fixture, &binary)), b"caf\xe9\xc3\xa9\xff\xe8");
}

/// Clove 0.1.0 wrote the binary, with the options `-D C='1' -D UNUSED='\''a' -cl-single-precision-constant`.
#[test]
fn stored_options_of_a_version_1_binary_keep_their_meaning() {
    let fixture = Fixture::new();
    let program = build_binary(&fixture, include_bytes!("../../fixtures/quoted-options-version-1.bin"));
    let (value_of_c, size_of_constant) = (1i32, 4i32);
    assert_eq!(run_program(&fixture, program), bytemuck::bytes_of(&[value_of_c, size_of_constant]));
}

#[test]
fn sub_group_queries_describe_a_local_size() {
    let fixture = Fixture::new();
    let mut source = c"__attribute__((intel_reqd_sub_group_size(8))) kernel void k() {}".as_ptr();
    let program = create!(clCreateProgramWithSource(fixture.context, 1, &mut source, null())).unwrap();
    ok!(clBuildProgram(program, 0, null(), null(), None, null_mut()));
    let kernel = create!(clCreateKernel(program, c"k".as_ptr())).unwrap();
    let query = |key, input: &[usize]| {
        let (mut out, size, input) = ([0usize; 2], size_of_val(input), input.as_ptr().cast());
        let code = call!(clGetKernelSubGroupInfo(
            kernel,
            null_mut(),
            key,
            size,
            input,
            16,
            out.as_mut_ptr().cast(),
            null_mut()
        ));
        if code == CL_SUCCESS { Ok(out) } else { Err(code) }
    };
    assert_eq!(query(CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, &[5, 4]), Ok([8, 0]));
    assert_eq!(query(CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, &[5, 4]), Ok([3, 0]));
    assert_eq!(query(CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, &[3]), Ok([24, 1]));
    assert_eq!(query(CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, &[usize::MAX]), Ok([0, 0]));
    assert_eq!(query(CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, &[]), Err(CL_INVALID_VALUE));
}
