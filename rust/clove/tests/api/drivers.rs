//! One context over the CPU device and an installed driver. `./dev test` runs these on PoCL.

#[cfg(unix)]
use crate::process::{run_in_subprocess, succeeds_in_forked_child};
use crate::*;
use std::sync::Arc;

const SCALE: &str = "kernel void scale(global int* to, const global int* from, int by) {
    to[get_global_id(0)] += from[get_global_id(0)] * by;
}";

/// A queue on the CPU device, and one on the driver's.
fn create_fixture() -> (Fixture, Queue) {
    let devices = [create_four_thread_device(), get_driver_device()];
    let context = Context::new(&devices).unwrap();
    let [queue, driver_queue] = devices.map(|device| Queue::new(&context, &device, QueueFlags::empty()).unwrap());
    (Fixture { context, queue }, driver_queue)
}

fn create_int_buffer(fixture: &Fixture, values: &[i32]) -> Memory {
    fixture.create_buffer_from(HostMemory::from_vec(values.to_vec()).to_vec())
}

#[test]
#[ignore = "needs a driver"]
fn one_kernel_runs_on_both_devices_in_event_order() {
    let (fixture, driver_queue) = create_fixture();
    let program = Program::from_source(&fixture.context, SCALE);
    program.build("-clove-bounds=zero -cl-mad-enable").unwrap();
    let (kernel, sum, terms) =
        (program.kernel("scale").unwrap(), fixture.create_buffer(12), create_int_buffer(&fixture, &[1, 2, 3]));
    assert!(!terms.is_allocated_on(driver_queue.device()));
    let (user_event, mut last) = fixture.create_user_event();
    for (queue, by) in [(&driver_queue, 1), (&fixture.queue, 10), (&driver_queue, 100)] {
        kernel.set_args(&[Arg::Memory(&sum), Arg::Memory(&terms), Arg::value(&by)]).unwrap();
        last = [queue.launch(&kernel, &NdRange::new(&[3]), &last).unwrap()];
    }
    let negate = |views: &[HostMemory]| views[0].write(0, &[-views[0].to_vec::<i32>()[0]]);
    driver_queue.native(std::slice::from_ref(&sum), negate, &[]).unwrap();
    driver_queue.launch(&kernel, &NdRange::new(&[3]), &[]).unwrap();
    user_event.set_status(0).unwrap();
    driver_queue.finish().unwrap();
    assert_eq!(fixture.read_ints(&sum), [-11, 422, 633]);
}

#[test]
#[ignore = "needs a driver"]
fn each_device_writes_its_own_sub_buffer() {
    let (fixture, driver_queue) = create_fixture();
    let (kernel, whole, ones) =
        (fixture.build_kernel(SCALE), fixture.create_buffer(100 * 512), create_int_buffer(&fixture, &[1; 128]));
    for part in 0..100 {
        let view = whole.sub_buffer(MemFlags::empty(), 512 * part, 512).unwrap();
        kernel.set_args(&[Arg::Memory(&view), Arg::Memory(&ones), Arg::value(&(part as i32))]).unwrap();
        if part % 10 == 0 { &fixture.queue } else { &driver_queue }
            .launch(&kernel, &NdRange::new(&[128]), &[])
            .unwrap();
    }
    driver_queue.finish().unwrap();
    assert!(fixture.read_ints(&whole) == (0..100).flat_map(|part| [part; 128]).collect::<Vec<_>>());
}

#[test]
#[ignore = "needs a driver"]
fn many_overlapping_sub_buffers_are_used_and_released() {
    const WINDOW_COUNT: usize = 700;
    let fixture = Fixture::on_device(get_driver_device(), QueueFlags::empty());
    let (kernel, ones) = (fixture.build_kernel(SCALE), create_int_buffer(&fixture, &[1; 256]));
    let whole = fixture.create_buffer((WINDOW_COUNT + 1) * 512);
    for index in 0..WINDOW_COUNT {
        let window = whole.sub_buffer(MemFlags::empty(), 512 * index, 1024).unwrap();
        fixture.launch(&kernel, &[Arg::Memory(&window), Arg::Memory(&ones), Arg::value(&1)], 256);
    }
    assert!(fixture.read_ints(&whole) == [vec![1; 128], vec![2; (WINDOW_COUNT - 1) * 128], vec![1; 128]].concat());
}

#[test]
#[ignore = "needs a driver"]
fn long_batch_behind_a_user_event_keeps_its_order() {
    let fixture = Fixture::on_device(get_driver_device(), QueueFlags::empty());
    let kernel = fixture.build_kernel("kernel void k(global uint* x, uint add) { x[0] = x[0] * 3 + x[1] + add; }");
    let (value, (user_event, wait), mut expected) = (fixture.create_buffer(8), fixture.create_user_event(), 0u32);
    fixture.queue.marker(&wait).unwrap();
    for step in 0..2000u32 {
        if step % 100 == 0 {
            fixture.queue.write(&value, 4, HostMemory::from_vec(vec![step]), &[]).unwrap();
        }
        if step == 1000 {
            user_event.set_status(0).unwrap();
        }
        fixture.launch(&kernel, &[Arg::Memory(&value), Arg::value(&step)], 1);
        expected = expected.wrapping_mul(3).wrapping_add(step / 100 * 100 + step);
    }
    assert_eq!(fixture.read_ints(&value), [expected as i32, 1900]);
}

#[test]
#[ignore = "needs a driver"]
fn launches_complete_and_release_memory_without_a_waiter() {
    let fixture = Fixture::on_device(get_driver_device(), QueueFlags::empty());
    let (kernel, value, (sender, calls)) = (fixture.build_kernel(SCALE), fixture.create_buffer(4), mpsc::channel());
    let destroyed = sender.clone();
    value.on_destroy(move || destroyed.send("destroyed").unwrap());
    let event = fixture.launch(&kernel, &[Arg::Memory(&value), Arg::Memory(&value), Arg::value(&1)], 1);
    event.on_status(Stage::Ended, move |_| sender.send("ended").unwrap());
    fixture.launch(&kernel, &[], 1);
    drop(value);
    let mut messages = [receive(&calls), receive(&calls)];
    messages.sort_unstable();
    assert_eq!(messages, ["destroyed", "ended"]);
}

#[test]
#[ignore = "needs a driver"]
fn both_build_logs_are_kept() {
    let (fixture, driver_queue) = create_fixture();
    let program = Program::from_source(&fixture.context, "kernel void k() { unheard_of = 1; }");
    assert_error(program.build(""), Code::BUILD_PROGRAM_FAILURE, "unheard_of");
    for device in [fixture.queue.device(), driver_queue.device()] {
        assert!(program.build_info(device).unwrap().log.contains("unheard_of"));
    }
}

#[test]
#[ignore = "needs a driver"]
fn pinned_memory_is_zeros_and_outlives_its_buffer() {
    let fixture = Fixture::on_device(get_driver_device(), QueueFlags::empty());
    let (size, target) = (1 << 20, fixture.create_buffer(1 << 20));
    let staging = Memory::buffer(&fixture.context, MemFlags::ALLOC_HOST_PTR, size, None).unwrap();
    let Mapping { bytes, event, .. } = fixture.queue.map(&staging, MapFlags::WRITE, 0, size, &[]).unwrap();
    event.wait().unwrap();
    drop(staging);
    assert!(bytes.to_vec::<u8>() == vec![0; size]);
    bytes.write(0, &generate_bytes(size)).unwrap();
    fixture.queue.write(&target, 0, bytes, &[]).unwrap();
    assert!(fixture.read_bytes(&target) == generate_bytes(size));
}

#[test]
#[ignore = "needs a driver"]
fn full_device_loses_no_data() {
    let (fixture, driver_queue) = create_fixture();
    // A driver rejects the first of these, or accepts more than its reported limit and soon runs out of memory.
    let size = driver_queue.device().info(cl::CL_DEVICE_MAX_MEM_ALLOC_SIZE).unwrap().number().unwrap() as usize + 4096;
    let mut buffers = Vec::new();
    let error = loop {
        let buffer = Memory::buffer(&fixture.context, MemFlags::empty(), size, None).unwrap();
        // The host may have less memory than the device.
        if let Err(error) = fixture.queue.write_from(&buffer, 0, &[1u8, 2]) {
            break error;
        }
        let (buffer, expected) = buffers.push_mut((buffer, [1, 2]));
        match driver_queue.fill(buffer, &[9], 1, 1, &[]) {
            Ok(event) => event.wait().unwrap(),
            Err(error) => break error,
        }
        expected[1] = 9;
    };
    assert!(error.message().contains("cannot allocate"), "{error}");
    for (buffer, expected) in &buffers {
        let mut bytes = [0u8; 2];
        fixture.queue.read_into(buffer, 0, &mut bytes).unwrap();
        assert_eq!(bytes, *expected);
    }
    assert_eq!(read_buffer(&driver_queue, &fixture.create_buffer_from(generate_bytes(9))), generate_bytes(9));
}

#[test]
#[ignore = "needs a driver"]
fn store_through_cast_const_pointer_is_kept() {
    let (fixture, driver_queue) = create_fixture();
    let kernel = fixture.build_kernel("kernel void k(global const int* value) { ((global int*)value)[0]++; }");
    let buffer = create_int_buffer(&fixture, &[7]);
    kernel.set_args(&[Arg::Memory(&buffer)]).unwrap();
    for queue in [&driver_queue, &fixture.queue, &driver_queue] {
        queue.task(&kernel, &[]).unwrap().wait().unwrap();
    }
    assert_eq!(fixture.read_ints(&buffer), [10]);
}

#[test]
#[ignore = "needs a driver"]
fn input_stays_current_on_the_host() {
    let (fixture, driver_queue) = create_fixture();
    let (host, output) = (HostMemory::from_vec(vec![3]), fixture.create_buffer(4));
    let input = Memory::buffer(&fixture.context, MemFlags::USE_HOST_PTR, 4, Some(host.clone())).unwrap();
    let kernel = fixture.build_kernel(SCALE);
    kernel.set_args(&[Arg::Memory(&output), Arg::Memory(&input), Arg::value(&2)]).unwrap();
    driver_queue.task(&kernel, &[]).unwrap().wait().unwrap();
    // A transfer from the device would undo this.
    host.write(0, &[4]).unwrap();
    assert_eq!([fixture.read_ints(&input), fixture.read_ints(&output)], [[4], [6]]);
}

#[test]
#[ignore = "needs a driver"]
fn nested_headers_are_found_as_on_the_cpu() {
    let (fixture, driver_queue) = create_fixture();
    let headers: Headers = Arc::new(|name| match name {
        "kernels/outer.h" => {
            Some("#include \"inner.h\"\n#include <angled.h>\n#include \"../parent.h\"\n#include \"root.h\"".into())
        }
        "kernels/inner.h" => Some("#define A 1".into()),
        "inner.h" => Some("#define A 9".into()),
        "kernels/angled.h" => Some("#define B 20".into()),
        "parent.h" => Some("#define C 300".into()),
        "root.h" => Some("#define NAME \"computed.h\"\n#include NAME".into()),
        "computed.h" => Some("#define D 4000".into()),
        _ => None,
    });
    let source = "#include \"kernels/outer.h\"\nkernel void k(global int* out) { *out += A + B + C + D; }";
    let (program, output) = (Program::from_source(&fixture.context, source), fixture.create_buffer(4));
    program.build_with(BuildRequest { headers: Some(headers), ..BuildRequest::default() }).unwrap();
    let kernel = program.kernel("k").unwrap();
    kernel.set_args(&[Arg::Memory(&output)]).unwrap();
    fixture.queue.task(&kernel, &[driver_queue.task(&kernel, &[]).unwrap()]).unwrap();
    assert_eq!(fixture.read_ints(&output), [2 * 4321]);
}

#[test]
#[ignore = "needs a driver"]
#[cfg(unix)]
fn signal_handlers_stay_in_place_while_a_driver_opens_and_builds() {
    let get_handlers = || {
        [libc::SIGSEGV, libc::SIGBUS, libc::SIGFPE, libc::SIGILL, libc::SIGQUIT, libc::SIGUSR2].map(|signal| {
            // SAFETY: zeros make a valid action, and the call only reads the handler.
            unsafe {
                let mut action = std::mem::zeroed();
                libc::sigaction(signal, std::ptr::null(), &mut action);
                action.sa_sigaction
            }
        })
    };
    run_in_subprocess(|| {
        let expected = get_handlers();
        let user = std::thread::spawn(|| {
            let fixture = Fixture::on_device(get_driver_device(), QueueFlags::empty());
            // A new constant prevents a hit in the driver's cache.
            let kernel =
                fixture.build_kernel(&format!("kernel void k(global int* out) {{ *out = {}; }}", fastrand::i32(0..)));
            fixture.launch(&kernel, &[Arg::Memory(&fixture.create_buffer(4))], 1);
            fixture.queue.finish().unwrap();
        });
        while !user.is_finished() {
            assert_eq!(get_handlers(), expected);
            std::thread::yield_now();
        }
        user.join().unwrap();
        assert_eq!(get_handlers(), expected);
    });
}

#[test]
#[ignore = "needs a driver"]
#[cfg(unix)]
fn forked_child_cannot_use_a_driver() {
    run_in_subprocess(|| {
        let fixture = Fixture::on_device(get_driver_device(), QueueFlags::empty());
        let create_queue = || Queue::new(&fixture.context, fixture.queue.device(), QueueFlags::empty());
        assert!(succeeds_in_forked_child(|| assert_error(create_queue(), Code::INVALID_OPERATION, "forked")));
        create_queue().unwrap();
    });
}

#[test]
#[ignore = "needs a driver"]
fn platform_handles_match_the_platforms() {
    let handles = find_platform_handles(Some(Drivers::All));
    let mut platforms = find_platforms(Some(Drivers::All)).platforms;
    platforms.retain(|platform| platform != cpu_platform());
    let gpu_count = platforms.iter().filter(|it| it.devices_of_type(cl::CL_DEVICE_TYPE_GPU).is_ok()).count();
    assert_eq!((handles.len(), handles.iter().filter(|it| it.has_gpu).count()), (platforms.len(), gpu_count));
    assert!(!handles.is_empty() && find_platform_handles(Some(Drivers::None)).is_empty());
}

#[test]
#[ignore = "needs a driver"]
fn driver_build_serves_a_sub_device() {
    let parent = get_driver_device();
    let sub_devices = parent.partition(&Partition::Counts(vec![1]));
    if parent.info(cl::CL_DEVICE_PARTITION_MAX_SUB_DEVICES).unwrap().number() < Some(2) && sub_devices.is_err() {
        return;
    }
    let child = sub_devices.unwrap().remove(0);
    let context = Context::new(&[parent.clone(), child.clone()]).unwrap();
    let fixture = Fixture { queue: Queue::new(&context, &child, QueueFlags::empty()).unwrap(), context };
    let program = Program::from_source(&fixture.context, SCALE);
    program.build_with(BuildRequest { devices: vec![parent], ..BuildRequest::default() }).unwrap();
    let (sum, terms) = (fixture.create_buffer(8), create_int_buffer(&fixture, &[1, 2]));
    fixture.launch(&program.kernel("scale").unwrap(), &[Arg::Memory(&sum), Arg::Memory(&terms), Arg::value(&3)], 2);
    assert_eq!(fixture.read_ints(&sum), [3, 6]);
}
