//! One context over the CPU and a device with its own memory.

use crate::mock_discrete_device::TransferStatistics;
use crate::*;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

fn create_fixture() -> (Fixture, Queue, Arc<TransferStatistics>) {
    let (cpu, (discrete_device, statistics)) = (create_four_thread_device(), mock_discrete_device::create_device());
    let context = Context::new(&[cpu.clone(), discrete_device.clone()]).unwrap();
    let [queue, discrete_queue] =
        [cpu, discrete_device].map(|device| Queue::new(&context, &device, QueueFlags::empty()).unwrap());
    (Fixture { context, queue }, discrete_queue, statistics)
}

#[test]
fn bytes_move_only_when_stale() {
    let (fixture, discrete_queue, statistics) = create_fixture();
    let buffer = fixture.create_buffer_from(generate_bytes(1000));
    let migrate =
        || discrete_queue.migrate(std::slice::from_ref(&buffer), MigrateFlags::empty(), &[]).unwrap().wait().unwrap();
    assert!(!buffer.is_allocated_on(discrete_queue.device()));
    migrate();
    assert!(buffer.is_allocated_on(discrete_queue.device()));
    assert_eq!(statistics.take(), 1000);
    migrate();
    assert_eq!((fixture.read_bytes(&buffer), statistics.take()), (generate_bytes(1000), 0));

    discrete_queue.fill(&buffer, &[9], 100, 10, &[]).unwrap().wait().unwrap();
    let mut expected = generate_bytes(1000);
    expected[100..110].fill(9);
    assert_eq!((fixture.read_bytes(&buffer), statistics.take()), (expected, 10));
}

#[test]
fn new_and_overwritten_bytes_are_not_fetched() {
    let (fixture, discrete_queue, statistics) = create_fixture();
    let (zeros, target) = (fixture.create_buffer(512), fixture.create_buffer_from(generate_bytes(512)));
    discrete_queue.copy(&zeros, 0, &target, 0, 512, &[]).unwrap().wait().unwrap();
    assert_eq!(statistics.take(), 0);
    assert_eq!((fixture.read_bytes(&target), statistics.take()), (vec![0; 512], 512));
}

#[test]
fn two_devices_write_their_own_halves() {
    let (fixture, discrete_queue, _) = create_fixture();
    let whole = fixture.create_buffer(256);
    let [low, high] = [0, 128].map(|offset| whole.sub_buffer(MemFlags::empty(), offset, 128).unwrap());
    let fills =
        [discrete_queue.fill(&low, &[1], 0, 128, &[]).unwrap(), fixture.queue.fill(&high, &[2], 0, 128, &[]).unwrap()];
    Event::wait_all(&fills).unwrap();
    assert_eq!(read_buffer(&discrete_queue, &whole), [[1; 128], [2; 128]].concat());
}

#[test]
fn full_device_loses_no_data() {
    let (fixture, discrete_queue, statistics) = create_fixture();
    let buffer = fixture.create_buffer_from(generate_bytes(64));
    statistics.is_full.store(true, SeqCst);
    assert_error(discrete_queue.fill(&buffer, &[1], 0, 64, &[]), Code::MEM_OBJECT_ALLOCATION_FAILURE, "full");
    assert_eq!(fixture.read_bytes(&buffer), generate_bytes(64));
    statistics.is_full.store(false, SeqCst);
    assert_eq!(read_buffer(&discrete_queue, &buffer), generate_bytes(64));
}
