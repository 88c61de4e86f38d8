//! Stretched buffers and the load balancer.

use crate::*;

#[test]
fn stretched_buffer_writes_all_elements_and_reads_ranges() {
    let queues =
        [create_four_thread_device(), DRIVER.clone().unwrap_or_else(|| mock_discrete_device::create_device().0)].map(
            |device| {
                Queue::new(&Context::new(std::slice::from_ref(&device)).unwrap(), &device, QueueFlags::empty()).unwrap()
            },
        );
    let mut array = StretchedBuffer::new(&queues).unwrap();
    assert_error(array.write(), Code::INVALID_OPERATION, "not initialized");
    array.initialize(2, 5).unwrap();
    array.host().unwrap().write(0, &[1u16, 2, 3, 4, 5]).unwrap();
    array.write().unwrap();
    for (index, queue) in queues.iter().enumerate() {
        queue.fill(array.buffer(index).unwrap(), &[10 + index as u8, 0], 2, 6, &[]).unwrap();
    }
    array.read(&[0..2, 3..5]).unwrap();
    assert_eq!(array.host().unwrap().to_vec::<u16>(), [1, 10, 3, 11, 5]);
    array.read(&[2..2, 1..3]).unwrap();
    assert_eq!(array.host().unwrap().to_vec::<u16>(), [1, 11, 11, 11, 5]);
    assert_error(array.read(&[0..3, 2..5]), Code::INVALID_VALUE, "overlap");
    assert_error(array.read(&[0..3, 3..6]), Code::INVALID_VALUE, "within 5");
    assert_error(array.read(&[]), Code::INVALID_VALUE, "2 devices");
    assert_error(array.initialize(usize::MAX, 2), Code::INVALID_BUFFER_SIZE, "bytes");
    array.free();
    assert_eq!((array.is_initialized(), queues[0].context().usage().bytes), (false, 0));
}

#[test]
fn transfers_are_pinned_and_wait_only_for_their_own_device() {
    let (discrete_device, statistics) = mock_discrete_device::create_device();
    let [slow, fast] = [create_four_thread_device(), discrete_device]
        .map(|device| Fixture::on_device(device, QueueFlags::OUT_OF_ORDER));
    let mut array = StretchedBuffer::new(&[slow.queue.clone(), fast.queue.clone()]).unwrap();
    array.initialize(1, 2).unwrap();
    assert_eq!(statistics.pinned.load(std::sync::atomic::Ordering::SeqCst), 2);
    let (user_event, wait) = slow.create_user_event();
    slow.queue.fill(array.buffer(0).unwrap(), &[1], 0, 2, &wait).unwrap();
    fast.queue.fill(array.buffer(1).unwrap(), &[2], 0, 2, &[]).unwrap();
    let transfers = array.start_read(&[0..1, 1..2]).unwrap();
    transfers[1].wait().unwrap();
    assert_eq!(array.host().unwrap().to_vec::<u8>(), [0, 2]);
    user_event.set_status(0).unwrap();
    transfers[0].wait().unwrap();
    assert_eq!(array.host().unwrap().to_vec::<u8>(), [1, 2]);
}

#[test]
fn balancer_shares_are_proportional_to_speed() {
    let mut balancer = LoadBalancer::new(2).unwrap();
    assert_eq!(balancer.partition(10..110, 10).unwrap(), [10..60, 60..110]);
    balancer.update(&[3.0, 1.0]).unwrap();
    assert_eq!(balancer.partition(0..100, 10).unwrap(), [0..30, 30..100]);
    assert_eq!(balancer.partition(0..10, 10).unwrap(), [0..10, 10..10]);
    assert_error(balancer.partition(0..15, 10), Code::INVALID_VALUE, "blocks");
    assert_error(balancer.update(&[1.0, f64::NAN]), Code::INVALID_VALUE, "finite");
    balancer.update(&[1.0, 0.0]).unwrap();
    assert_eq!(balancer.shares(), [0.5, 0.5]);
}
