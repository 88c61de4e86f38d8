//! Handles that are null, garbage, stale or of the wrong kind.

use super::*;
use std::sync::atomic::{AtomicPtr, Ordering::SeqCst};

type Handle = *mut c_void;

/// The functions of one kind of object.
struct Kind {
    invalid: cl_int,
    create: fn(&Fixture) -> Handle,
    retain: unsafe extern "C" fn(Handle) -> cl_int,
    release: unsafe extern "C" fn(Handle) -> cl_int,
    get_info: unsafe extern "C" fn(Handle, cl_uint, usize, *mut c_void, *mut usize) -> cl_int,
    reference_count_key: cl_uint,
}

fn create_program(fixture: &Fixture) -> cl_program {
    let mut source = c"kernel void k(global int* out, sampler_t sampler, read_only image2d_t image) {}".as_ptr();
    create!(clCreateProgramWithSource(fixture.context, 1, &mut source, null())).unwrap()
}

fn create_kernel(fixture: &Fixture) -> cl_kernel {
    let program = create_program(fixture);
    ok!(clBuildProgram(program, 0, null(), null(), None, null_mut()));
    let kernel = create!(clCreateKernel(program, c"k".as_ptr())).unwrap();
    ok!(clReleaseProgram(program));
    kernel
}

fn create_sub_device(fixture: &Fixture) -> cl_device_id {
    let (properties, mut device) = ([CL_DEVICE_PARTITION_BY_COUNTS, 1, 0, 0], null_mut());
    ok!(clCreateSubDevices(fixture.device, properties.as_ptr(), 1, &mut device, null_mut()));
    device
}

fn list_kinds() -> [Kind; 8] {
    macro_rules! kinds {
        ($($invalid:ident, $retain:ident, $release:ident, $get_info:ident, $key:ident, $create:expr;)+) => {
            [$(Kind {
                invalid: $invalid,
                create: $create,
                retain: DISPATCH.$retain.unwrap(),
                release: DISPATCH.$release.unwrap(),
                get_info: DISPATCH.$get_info.unwrap(),
                reference_count_key: $key,
            }),+]
        };
    }
    kinds! {
        CL_INVALID_DEVICE, clRetainDevice, clReleaseDevice, clGetDeviceInfo, CL_DEVICE_REFERENCE_COUNT,
            create_sub_device;
        CL_INVALID_CONTEXT, clRetainContext, clReleaseContext, clGetContextInfo, CL_CONTEXT_REFERENCE_COUNT,
            |fixture| create!(clCreateContext(null(), 1, &fixture.device, None, null_mut())).unwrap();
        CL_INVALID_COMMAND_QUEUE, clRetainCommandQueue, clReleaseCommandQueue, clGetCommandQueueInfo,
            CL_QUEUE_REFERENCE_COUNT,
            |fixture| create!(clCreateCommandQueue(fixture.context, fixture.device, 0)).unwrap();
        CL_INVALID_MEM_OBJECT, clRetainMemObject, clReleaseMemObject, clGetMemObjectInfo, CL_MEM_REFERENCE_COUNT,
            |fixture| fixture.create_buffer(8);
        CL_INVALID_SAMPLER, clRetainSampler, clReleaseSampler, clGetSamplerInfo, CL_SAMPLER_REFERENCE_COUNT,
            |fixture| create!(clCreateSamplerWithProperties(fixture.context, null())).unwrap();
        CL_INVALID_PROGRAM, clRetainProgram, clReleaseProgram, clGetProgramInfo, CL_PROGRAM_REFERENCE_COUNT,
            create_program;
        CL_INVALID_KERNEL, clRetainKernel, clReleaseKernel, clGetKernelInfo, CL_KERNEL_REFERENCE_COUNT,
            create_kernel;
        CL_INVALID_EVENT, clRetainEvent, clReleaseEvent, clGetEventInfo, CL_EVENT_REFERENCE_COUNT,
            |fixture| create!(clCreateUserEvent(fixture.context)).unwrap();
    }
}

/// Passes `handle`, which is not a live one of the kind whose error is `invalid`, inside lists and arguments.
fn check_rejected_indirectly(fixture: &Fixture, kernel: cl_kernel, invalid: cl_int, handle: Handle) {
    let set_argument = |index| call!(clSetKernelArg(kernel, index, size_of_val(&handle), from_ref(&handle).cast()));
    let codes = match invalid {
        CL_INVALID_DEVICE => vec![
            create!(clCreateContext(null(), 2, [fixture.device, handle].as_ptr(), None, null_mut())).unwrap_err(),
            call!(clGetHostTimer(handle, null_mut())),
        ],
        CL_INVALID_MEM_OBJECT => vec![
            // Null is a valid buffer argument, but not a valid image.
            set_argument(if handle.is_null() { 2 } else { 0 }),
            call!(clEnqueueMigrateMemObjects(fixture.queue, 1, &handle, 0, 0, null(), null_mut())),
        ],
        CL_INVALID_SAMPLER => vec![set_argument(1)],
        CL_INVALID_PROGRAM => {
            vec![create!(clLinkProgram(fixture.context, 0, null(), null(), 1, &handle, None, null_mut())).unwrap_err()]
        }
        CL_INVALID_KERNEL => vec![call!(clEnqueueTask(fixture.queue, handle, 0, null(), null_mut()))],
        CL_INVALID_EVENT => {
            let code = call!(clEnqueueMarkerWithWaitList(fixture.queue, 1, &handle, null_mut()));
            assert_eq!(code, CL_INVALID_EVENT_WAIT_LIST);
            vec![call!(clWaitForEvents(1, &handle))]
        }
        _ => Vec::new(),
    };
    assert!(codes.iter().all(|code| *code == invalid), "{codes:?} are not all {invalid}");
}

#[test]
fn random_calls_accept_exactly_the_live_handles() {
    let (fixture, kinds) = (Fixture::new(), list_kinds());
    let kernel = create_kernel(&fixture);
    for seed in 0..4 {
        let mut rng = fastrand::Rng::with_seed(seed);
        // Each entry has a handle, the index of its kind, and its reference count.
        let mut objects: Vec<(Handle, usize, u32)> = vec![(null_mut(), 0, 0)];
        for _ in 0..2000 {
            let kind_index = rng.usize(..kinds.len());
            match rng.u8(..40) {
                0..2 => objects.push(((kinds[kind_index].create)(&fixture), kind_index, 1)),
                2 => objects.push((std::ptr::without_provenance_mut(rng.usize(..) >> rng.u32(..64)), kind_index, 0)),
                _ => {}
            }
            let (handle, actual_kind_index, count) = rng.choice(&mut objects).unwrap();
            let kind_index = if rng.bool() { *actual_kind_index } else { kind_index };
            let (kind, is_valid) = (&kinds[kind_index], kind_index == *actual_kind_index && *count > 0);
            let (mut reported_count, is_retain) = (0u32, rng.u8(..3) == 0);
            // SAFETY: the functions accept any handle, and the count has 4 bytes.
            let codes = unsafe {
                [
                    (kind.get_info)(
                        *handle,
                        kind.reference_count_key,
                        4,
                        from_mut(&mut reported_count).cast(),
                        null_mut(),
                    ),
                    (if is_retain { kind.retain } else { kind.release })(*handle),
                ]
            };
            if is_valid {
                assert_eq!((codes, reported_count), ([CL_SUCCESS; 2], *count), "seed {seed}");
                *count = if is_retain { *count + 1 } else { *count - 1 };
            } else {
                assert_eq!(codes, [kind.invalid; 2], "seed {seed}");
                check_rejected_indirectly(&fixture, kernel, kind.invalid, *handle);
            }
        }
    }
}

#[test]
fn extra_release_leaves_the_references_of_other_objects() {
    let fixture = Fixture::new();
    ok!(clReleaseContext(fixture.context));
    assert_eq!(call!(clReleaseContext(fixture.context)), CL_INVALID_CONTEXT);
    let context = query!(clGetCommandQueueInfo(fixture.queue, CL_QUEUE_CONTEXT));
    assert_eq!(context, fixture.context.addr().to_ne_bytes());
    ok!(clRetainContext(fixture.context));
    assert_eq!(fixture.read(fixture.create_buffer(8)), Ok([0, 0]));
}

#[test]
fn release_may_race_with_commands() {
    let fixture = Fixture::new();
    let (queue, buffer) = (AtomicPtr::new(fixture.queue), AtomicPtr::new(fixture.create_buffer(8)));
    let fill = || {
        let (queue, buffer, pattern) = (queue.load(SeqCst), buffer.load(SeqCst), from_ref(&7).cast());
        call!(clEnqueueFillBuffer(queue, buffer, pattern, 4, 0, 8, 0, null(), null_mut()))
    };
    std::thread::scope(|scope| {
        let user = scope.spawn(|| {
            let expected = [CL_SUCCESS, CL_INVALID_COMMAND_QUEUE, CL_INVALID_MEM_OBJECT];
            (0..20_000).for_each(|_| assert!(expected.contains(&fill())));
        });
        while !user.is_finished() {
            ok!(clReleaseMemObject(buffer.load(SeqCst)));
            buffer.store(fixture.create_buffer(8), SeqCst);
            ok!(clReleaseCommandQueue(queue.load(SeqCst)));
            queue.store(create!(clCreateCommandQueue(fixture.context, fixture.device, 0)).unwrap(), SeqCst);
        }
    });
    assert_eq!(fill(), CL_SUCCESS);
    assert_eq!(Fixture { queue: queue.into_inner(), ..fixture }.read(buffer.into_inner()), Ok([7, 7]));
}

#[test]
fn null_argument_has_the_error_of_its_parameter() {
    let fixture = Fixture::new();
    let kernel = create_kernel(&fixture);
    let codes = [0, 1, 2].map(|index| call!(clSetKernelArg(kernel, index, size_of::<Handle>(), null())));
    assert_eq!(codes, [CL_SUCCESS, CL_INVALID_SAMPLER, CL_INVALID_MEM_OBJECT]);
}

#[test]
fn buffer_is_not_a_pipe() {
    let buffer = Fixture::new().create_buffer(8);
    assert_eq!(call!(clGetPipeInfo(buffer, CL_PIPE_PACKET_SIZE, 0, null_mut(), null_mut())), CL_INVALID_MEM_OBJECT);
}

#[test]
fn releasing_an_unset_user_event_with_a_callback_fails_its_dependents() {
    extern "C" fn send_status(event: cl_event, status: cl_int, sender: *mut c_void) {
        assert_eq!(query!(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS)), status.to_ne_bytes());
        // SAFETY: the test passes a leaked sender.
        unsafe { &*sender.cast::<std::sync::mpsc::Sender<cl_int>>() }.send(status).unwrap();
    }
    let (fixture, (sender, statuses)) = (Fixture::new(), std::sync::mpsc::channel::<cl_int>());
    let event = create!(clCreateUserEvent(fixture.context)).unwrap();
    ok!(clSetEventCallback(event, CL_COMPLETE, Some(send_status), Box::into_raw(Box::new(sender)).cast()));
    ok!(clEnqueueMarkerWithWaitList(fixture.queue, 1, &event, null_mut()));
    ok!(clReleaseEvent(event));
    assert_eq!(statuses.recv_timeout(std::time::Duration::from_secs(60)), Ok(CL_INVALID_EVENT));
    assert_eq!(call!(clFinish(fixture.queue)), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
}
