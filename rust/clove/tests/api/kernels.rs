//! Kernels' arguments, launches and faults. The language itself is tested in `tests/kernels`.

use crate::*;
use std::sync::{Arc, Mutex};

const ADD: &str = "kernel void add(global int* values, int amount) {\n values[get_global_id(0)] += amount;\n}";

#[test]
fn arguments_are_captured_at_enqueue() {
    let fixture = Fixture::new();
    let (kernel, (user_event, wait)) = (fixture.build_kernel(ADD), fixture.create_user_event());
    let (kept, dropped) = (fixture.create_buffer(8), fixture.create_buffer(8));
    fixture.queue.marker(&wait).unwrap();
    fixture.launch(&kernel, &[Arg::Memory(&kept), Arg::value(&1)], 2);
    fixture.launch(&kernel, &[Arg::Memory(&kept), Arg::value(&10)], 1);
    fixture.launch(&kernel, &[Arg::Memory(&dropped), Arg::value(&100)], 2);
    drop((dropped, kernel));
    user_event.set_status(0).unwrap();
    assert_eq!(fixture.read_ints(&kept), [11, 1]);
}

#[test]
fn fault_is_reported_once_and_the_queue_recovers() {
    // The small launch runs on the caller, and the large one on every core.
    for count in [4, 1 << 20] {
        let fixture = Fixture::on_cpu();
        let (kernel, values, (sender, messages)) =
            (fixture.build_kernel(ADD), fixture.create_buffer(4 * count), mpsc::channel());
        fixture.context.add_error_handler(move |error| sender.send(error.to_string()).unwrap());
        fixture.launch(&kernel, &[Arg::Memory(&values), Arg::value(&1)], count + 1);
        let error = fixture.queue.read_into(&values, 0, &mut [0]).unwrap_err();
        for expected_text in
            ["kernel 'add'", "line 2", "'values'", &format!("index {count}"), &format!("work-item ({count})")]
        {
            assert_error::<()>(Err(error.clone()), Code::OUT_OF_RESOURCES, expected_text);
        }
        assert_eq!(messages.try_iter().collect::<Vec<_>>(), [error.to_string()]);
        fixture.queue.fill(&values, &[0], 0, values.size(), &[]).unwrap();
        fixture.launch(&kernel, &[], count);
        assert!(fixture.read_ints(&values) == vec![1; count]);
    }
}

#[test]
fn kernel_without_parameters_does_not_break_its_program() {
    let fixture = Fixture::new();
    let program = Program::from_source(&fixture.context, format!("kernel void none() {{}} {ADD}"));
    program.build("").unwrap();
    let values = fixture.create_buffer(4);
    fixture.launch(&program.kernel("add").unwrap(), &[Arg::Memory(&values), Arg::value(&4)], 1);
    assert_eq!(fixture.read_ints(&values), [4]);
}

#[test]
fn task_is_one_work_item() {
    let fixture = Fixture::new();
    let (kernel, values) = (fixture.build_kernel(ADD), fixture.create_buffer(8));
    kernel.set_args(&[Arg::Memory(&values), Arg::value(&4)]).unwrap();
    assert_eq!(fixture.queue.task(&kernel, &[]).unwrap().command_type(), cl::CL_COMMAND_TASK);
    assert_eq!(fixture.read_ints(&values), [4, 0]);
}

#[test]
fn sub_buffer_bounds_its_kernel() {
    let fixture = Fixture::on_cpu();
    let (kernel, whole) = (fixture.build_kernel(ADD), fixture.create_buffer(256));
    let part = whole.sub_buffer(MemFlags::empty(), 128, 8).unwrap();
    fixture.launch(&kernel, &[Arg::Memory(&part), Arg::value(&1)], 2);
    fixture.queue.launch(&kernel, &NdRange::new(&[1]).with_offset(&[2]), &[]).unwrap();
    assert_error(fixture.queue.finish(), Code::OUT_OF_RESOURCES, "has 2 elements");
    assert_eq!(fixture.read_ints(&whole)[31..35], [0, 1, 1, 0]);
}

#[test]
fn every_kind_of_argument_is_passed() {
    let fixture = Fixture::new();
    let kernel = fixture.build_kernel(
        "typedef struct { int a; short b, c; } Pair;
        kernel void k(global int* out, global int* same, constant int* none, local int* shared, char c, int3 v, Pair p) {
            shared[get_local_id(0)] = get_local_id(0) ? v.z : c;
            barrier(CLK_LOCAL_MEM_FENCE);
            if (get_local_id(0) == 0) vstore4((int4)(shared[0] + shared[1], p.a + p.c, out == same, none == 0), 0, out);
        }",
    );
    let out = fixture.create_buffer(16);
    let local_bytes = || kernel.group_info(fixture.queue.device()).unwrap().local_bytes;
    let declared = local_bytes();
    let (memory, pair) = (Arg::Memory(&out), Arg::value(&[5, 6 << 16]));
    kernel
        .set_args(&[memory, memory, Arg::Null, Arg::Local(8), Arg::value(&-1i8), Arg::value(&[1, 2, 30, 0]), pair])
        .unwrap();
    assert_eq!(local_bytes() - declared, 8);
    fixture.queue.launch(&kernel.duplicate(), &NdRange::new(&[2]).with_local(&[2]), &[]).unwrap();
    assert_eq!(fixture.read_ints(&out), [29, 11, 1, 1]);
    kernel.set_arg(3, Arg::Local(usize::MAX)).unwrap();
    assert_error(fixture.queue.launch(&kernel, &NdRange::new(&[2]), &[]), Code::OUT_OF_RESOURCES, "local memory");
}

#[test]
fn invalid_arguments_are_rejected_with_their_name() {
    let fixture = Fixture::new();
    let (kernel, range) = (fixture.build_kernel(ADD), NdRange::new(&[1]));
    assert_error(kernel.set_arg(2, Arg::Null), Code::INVALID_ARG_INDEX, "2 parameters");
    assert_error(
        kernel.set_arg(1, Arg::value(&1i64)),
        Code::INVALID_ARG_SIZE,
        "(int amount) of kernel 'add' takes 4 bytes",
    );
    assert_error(kernel.set_arg(0, Arg::value(&1i64)), Code::INVALID_MEM_OBJECT, "takes a buffer");
    assert_error(
        kernel.set_arg(0, Arg::Memory(&Fixture::new().create_buffer(4))),
        Code::INVALID_MEM_OBJECT,
        "another context",
    );
    assert_error(fixture.queue.launch(&kernel, &range, &[]), Code::INVALID_KERNEL_ARGS, "has not been set");
    kernel.set_args(&[Arg::Memory(&fixture.create_buffer(4)), Arg::value(&1)]).unwrap();
    assert_error(fixture.queue.launch(&kernel, &range, &[]), Code::INVALID_KERNEL_ARGS, "has been released");
}

#[test]
fn ranges_are_checked() {
    let fixture = Fixture::new();
    let (free, fixed) = (
        fixture.build_kernel("kernel void k() {}"),
        fixture.build_kernel("kernel __attribute__((reqd_work_group_size(2, 1, 1))) void k() {}"),
    );
    let launch = |kernel, range| fixture.queue.launch(kernel, &range, &[]);
    assert_error(launch(&free, NdRange::new(&[1; 4])), Code::INVALID_WORK_DIMENSION, "not 4");
    assert_error(launch(&free, NdRange::new(&[4, 4]).with_local(&[2])), Code::INVALID_WORK_DIMENSION, "2 dimensions");
    assert_error(launch(&free, NdRange::new(&[1 << 32; 2])), Code::INVALID_GLOBAL_WORK_SIZE, "too many");
    assert_error(launch(&free, NdRange::new(&[2]).with_offset(&[usize::MAX])), Code::INVALID_GLOBAL_OFFSET, "overflow");
    assert_error(launch(&free, NdRange::new(&[10]).with_local(&[4])), Code::INVALID_WORK_GROUP_SIZE, "divide");
    assert_error(
        launch(&free, NdRange::new(&[128; 2]).with_local(&[128; 2])),
        Code::INVALID_WORK_GROUP_SIZE,
        "items, not [128, 128, 1]",
    );
    assert_error(
        launch(&fixed, NdRange::new(&[4]).with_local(&[4])),
        Code::INVALID_WORK_GROUP_SIZE,
        "requires work-groups",
    );
    assert_error(launch(&fixed, NdRange::new(&[3])), Code::INVALID_WORK_GROUP_SIZE, "divide");
    launch(&free, NdRange::new(&[0, 5])).unwrap().wait().unwrap();
}

#[test]
fn sampler_argument_applies_addressing_and_filter() {
    let fixture = Fixture::new();
    let format = ImageFormat { order: ChannelOrder::R, channel_type: ChannelType::Float };
    let (shape, host) =
        (ImageShape::new(ImageKind::Image1dArray, [2, 2, 1]), HostMemory::from_vec(vec![0f32, 0., 8., 40.]));
    let image = Memory::image(&fixture.context, MemFlags::COPY_HOST_PTR, format, &shape, Some(host)).unwrap();
    let kernel = fixture.build_kernel(
        "kernel void k(global int* out, read_only image1d_array_t image, sampler_t sampler, float x) {
            *out = read_imagef(image, sampler, (float2)(x, 1)).x;
        }",
    );
    let out = fixture.create_buffer(4);
    for (normalized, addressing, filter, x, expected) in [
        (false, Addressing::None, Filter::Linear, 1.0f32, 24),
        (false, Addressing::ClampToEdge, Filter::Nearest, 5.0, 40),
        (false, Addressing::Clamp, Filter::Nearest, 5.0, 0),
        (true, Addressing::Repeat, Filter::Nearest, 1.25, 8),
        (true, Addressing::MirroredRepeat, Filter::Nearest, 1.75, 8),
    ] {
        let sampler = Sampler::new(&fixture.context, SamplerState { normalized, addressing, filter }).unwrap();
        fixture.launch(&kernel, &[Arg::Memory(&out), Arg::Memory(&image), Arg::Sampler(&sampler), Arg::value(&x)], 1);
        assert_eq!(fixture.read_ints(&out), [expected], "{addressing:?}");
    }
}

#[test]
fn printf_reaches_the_sink_before_the_event_completes() {
    let (fixture, printed) = (Fixture::on_cpu(), Arc::new(Mutex::new(Vec::new())));
    let sink = printed.clone();
    fixture.context.set_printf_sink(move |text| sink.lock().unwrap().extend_from_slice(text));
    fixture
        .launch(&fixture.build_kernel(r#"kernel void k(int n) { printf("%d!\n", n); }"#), &[Arg::value(&7)], 2)
        .wait()
        .unwrap();
    assert_eq!(*printed.lock().unwrap(), b"7!\n7!\n");
}

#[test]
fn runaway_kernel_can_be_cancelled() {
    let fixture = Fixture::on_cpu();
    let (kernel, flags) = (
        fixture.build_kernel("kernel void k(volatile global int* f) { f[0] = 1; while (!f[1]); }"),
        fixture.create_buffer(8),
    );
    let view = fixture.queue.map(&flags, MapFlags::READ, 0, 4, &[]).unwrap().bytes;
    let event = fixture.launch(&kernel, &[Arg::Memory(&flags)], 10_000);
    while view.to_vec::<i32>() == [0] {
        assert!(!event.wait_for(Duration::from_millis(1)).unwrap());
    }
    event.cancel();
    assert_error(fixture.queue.finish_for(TIMEOUT), Code::INVALID_OPERATION, "cancelled");
    assert_eq!(fixture.read_ints(&flags), [1, 0]);
}

#[test]
fn one_kernel_runs_on_several_sub_devices() {
    let devices = create_four_thread_device().partition(&Partition::Equally(2)).unwrap();
    let context = Context::new(&devices).unwrap();
    let [queue, other] = [0, 1].map(|index| Queue::new(&context, &devices[index], QueueFlags::empty()).unwrap());
    let fixture = Fixture { context, queue };
    let (kernel, values) = (fixture.build_kernel(ADD), fixture.create_buffer(400_000));
    let first = fixture.launch(&kernel, &[Arg::Memory(&values), Arg::value(&3)], 60_000);
    other.launch(&kernel, &NdRange::new(&[50_000]).with_offset(&[50_000]), &[first]).unwrap().wait().unwrap();
    assert!(fixture.read_ints(&values) == [vec![3; 50_000], vec![6; 10_000], vec![3; 40_000]].concat());
}

#[test]
fn constant_argument_may_be_the_start_of_a_larger_buffer() {
    let fixture = Fixture::new();
    let limit = fixture.queue.device().info(cl::CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE).unwrap().number().unwrap();
    let (parent, output) = (fixture.create_buffer(2 * limit.min(8 << 20) as usize), fixture.create_buffer(4));
    fixture.queue.write_from(&parent, 4, &[42]).unwrap();
    let start = parent.sub_buffer(MemFlags::READ_ONLY, 0, 8).unwrap();
    let kernel = fixture.build_kernel("kernel void k(global int* output, constant int* input) { *output = input[1]; }");
    fixture.launch(&kernel, &[Arg::Memory(&output), Arg::Memory(&start)], 1);
    assert_eq!(fixture.read_ints(&output), [42]);
}

fn build_version_3_program(fixture: &Fixture, source: &str, options: &str) -> Program {
    let program = Program::from_source(&fixture.context, source);
    program.build(&format!("-cl-std=CL3.0 {options}")).unwrap();
    program
}

#[test]
fn global_variables_belong_to_their_program() {
    let source =
        "int total = 5; kernel void add(int x) { total += x; } kernel void get(global int* out) { *out = total; }";
    let fixture = Fixture::on_cpu();
    let ([first, second], out) =
        ([(); 2].map(|()| build_version_3_program(&fixture, source, "")), fixture.create_buffer(4));
    // The later launches run optimized code.
    (1..=100).for_each(|x| _ = fixture.launch(&first.kernel("add").unwrap(), &[Arg::value(&x)], 1));
    for (program, expected) in [(first, 5055), (second, 5)] {
        fixture.launch(&program.kernel("get").unwrap(), &[Arg::Memory(&out)], 1);
        assert_eq!(fixture.read_ints(&out), [expected]);
        assert_eq!(program.build_info(fixture.queue.device()).unwrap().global_variable_size, 4);
    }
}

#[test]
fn stored_pointer_is_valid_only_with_its_buffer() {
    let source = "global int* saved; kernel void save(global int* p) { saved = p + 1; }
        kernel void increment(global int* p, global int* q) { ++*saved; }";
    let fixture = Fixture::on_cpu();
    let program = build_version_3_program(&fixture, source, "");
    let (increment, [target, other]) =
        (program.kernel("increment").unwrap(), [8; 2].map(|size| fixture.create_buffer(size)));
    fixture.launch(&program.kernel("save").unwrap(), &[Arg::Memory(&target)], 1);
    fixture.launch(&increment, &[Arg::Memory(&other), Arg::Memory(&target)], 1);
    assert_eq!(fixture.read_ints(&target), [0, 1]);
    drop(target);
    let replacement = fixture.create_buffer(8);
    fixture.launch(&increment, &[Arg::Memory(&other), Arg::Memory(&replacement)], 1);
    assert_error(fixture.queue.finish(), Code::OUT_OF_RESOURCES, "buffer that is not an argument");
    assert_eq!([other, replacement].map(|buffer| fixture.read_ints(&buffer)), [[0; 2]; 2]);
}

#[test]
fn last_work_group_may_be_smaller() {
    let source = "kernel void k(global int* out) { out[get_global_id(0)] = work_group_reduce_add(1); }";
    let (fixture, count) = (Fixture::on_cpu(), 100_030);
    let (out, range) = (fixture.create_buffer(4 * count), NdRange::new(&[count]).with_local(&[100]));
    let launch = |options| {
        let kernel = build_version_3_program(&fixture, source, options).kernel("k").unwrap();
        kernel.set_args(&[Arg::Memory(&out)]).unwrap();
        fixture.queue.launch(&kernel, &range, &[])
    };
    assert_error(launch("-cl-uniform-work-group-size"), Code::INVALID_WORK_GROUP_SIZE, "divide");
    launch("").unwrap();
    assert!(fixture.read_ints(&out) == [vec![100; count - 30], vec![30; 30]].concat());
}

#[test]
fn denormals_are_flushed_only_on_request() {
    let source = "kernel void k(global float* x) { *x *= 2; }";
    let fixture = Fixture::on_cpu();
    for (options, expected) in [("-cl-denorms-are-zero", 0), ("", 2)] {
        let kernel = build_version_3_program(&fixture, source, options).kernel("k").unwrap();
        let number = fixture.create_buffer_from(vec![1, 0, 0, 0]);
        fixture.launch(&kernel, &[Arg::Memory(&number)], 1);
        assert_eq!(fixture.read_ints(&number), [expected]);
    }
}
