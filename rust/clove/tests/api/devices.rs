//! Platforms, devices and contexts.

use crate::*;
use clove::cl::*;

fn get_compute_unit_count(device: &Device) -> u64 {
    device.info(CL_DEVICE_MAX_COMPUTE_UNITS).unwrap().number().unwrap()
}

#[test]
fn devices_are_found_by_type() {
    let platform = cpu_platform();
    for bits in [CL_DEVICE_TYPE_ALL, u64::MAX, CL_DEVICE_TYPE_DEFAULT, CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU] {
        assert_eq!(platform.devices_of_type(bits).unwrap(), platform.devices());
    }
    assert_error(platform.devices_of_type(CL_DEVICE_TYPE_GPU), Code::DEVICE_NOT_FOUND, "no device");
    assert_error(platform.devices_of_type(1 << 20), Code::INVALID_DEVICE_TYPE, "not a device type");
    assert_eq!(&platform.devices()[0].platform(), platform);
}

#[test]
fn cpu_substitutes_for_a_gpu_on_request() {
    process::run_in_subprocess(|| {
        let device = create_four_thread_device();
        let sub_device = device.partition(&Partition::Equally(4)).unwrap().remove(0);
        for (is_enabled, expected_type) in [(true, CL_DEVICE_TYPE_GPU), (false, CL_DEVICE_TYPE_CPU)] {
            set_cpu_as_gpu(Some(is_enabled));
            for device in [&device, &sub_device] {
                assert_eq!(device.info(CL_DEVICE_TYPE).unwrap().number(), Some(expected_type));
            }
            let is_found = |bits| device.platform().devices_of_type(bits).is_ok();
            let types = [CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_ACCELERATOR];
            assert_eq!(types.map(is_found), [is_enabled, true, false]);
        }
    });
}

#[test]
fn device_supports_every_opencl_3_query() {
    let device = &cpu_platform().devices()[0];
    let objects = [CL_DEVICE_PLATFORM, CL_DEVICE_PARENT_DEVICE, CL_DEVICE_REFERENCE_COUNT];
    for key in (CL_DEVICE_TYPE..=CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT)
        .filter(|key| !objects.contains(key) && *key != 0x105f)
    {
        device.info(key).unwrap();
    }
    assert_error(device.info(7), Code::INVALID_VALUE, "0x7");
}

#[test]
fn sub_devices_split_the_cores() {
    let device = create_four_thread_device();
    let halves = device.partition(&Partition::Equally(2)).unwrap();
    assert_eq!(halves.iter().map(get_compute_unit_count).collect::<Vec<_>>(), [2, 2]);
    assert_eq!(halves[1].parent(), Some(device.clone()));
    assert_eq!(
        halves[0]
            .partition(&Partition::Counts(vec![1]))
            .unwrap()
            .iter()
            .map(get_compute_unit_count)
            .collect::<Vec<_>>(),
        [1]
    );
    for partition in [Partition::Equally(4), Partition::Counts(vec![4])] {
        assert_eq!(device.partition(&partition).unwrap().iter().map(get_compute_unit_count).collect::<Vec<_>>(), [4]);
    }
    assert_eq!(device.partition(&Partition::Counts(vec![1; 4])).unwrap().len(), 4);
    assert_error(device.partition(&Partition::Equally(5)), Code::INVALID_DEVICE_PARTITION_COUNT, "has 4");
    for counts in [vec![], vec![5], vec![1; 5], vec![3, 2], vec![1, 0], vec![u32::MAX, 2]] {
        assert_error(
            device.partition(&Partition::Counts(counts)),
            Code::INVALID_DEVICE_PARTITION_COUNT,
            "cannot be split",
        );
    }
}

#[test]
fn context_checks_its_devices_and_properties() {
    let (device, other_device) = (create_four_thread_device(), create_four_thread_device());
    let context = Context::new(&[device.clone(), device.clone()]).unwrap();
    assert_eq!(context.devices(), std::slice::from_ref(&device));
    assert_error(Context::new(&[]), Code::INVALID_VALUE, "at least one");
    assert_error(Queue::new(&context, &other_device, QueueFlags::empty()), Code::INVALID_DEVICE, "not in the context");
    let [own, other] = [&device, &other_device].map(|it| ContextProperty::Platform(it.platform()));
    assert_error(Context::with_properties(context.devices(), &[other]), Code::INVALID_DEVICE, "platform");
    assert_error(Context::with_properties(context.devices(), &[own.clone(), own]), Code::INVALID_PROPERTY, "twice");
}

#[test]
fn context_usage_counts_live_objects() {
    let fixture = Fixture::new();
    let buffer = fixture.create_buffer(1000);
    let view = buffer.sub_buffer(MemFlags::empty(), 0, 10).unwrap();
    let event = fixture.queue.marker(&[]).unwrap();
    assert_eq!(fixture.context.usage(), Usage { bytes: 1000, memories: 2, queues: 1, events: 1, ..Usage::default() });
    drop((buffer, view, event, fixture.queue));
    assert_eq!(fixture.context.usage(), Usage::default());
}

#[test]
fn objects_of_another_context_are_rejected() {
    let (fixture, other) = (Fixture::new(), Fixture::new());
    assert_error(fixture.queue.fill(&other.create_buffer(4), &[0], 0, 4, &[]), Code::INVALID_CONTEXT, "memory");
    assert_error(fixture.queue.marker(&other.create_user_event().1), Code::INVALID_CONTEXT, "wait list");
}
