//! Order, events, callbacks and profiling.

use crate::*;

#[test]
fn blocked_command_blocks_an_in_order_queue() {
    let fixture = Fixture::new();
    let (buffer, (user_event, wait)) = (fixture.create_buffer(1), fixture.create_user_event());
    let first = fixture.queue.fill(&buffer, &[1], 0, 1, &wait).unwrap();
    let second = fixture.queue.fill(&buffer, &[2], 0, 1, &[]).unwrap();
    assert!(!second.wait_for(Duration::from_millis(5)).unwrap());
    assert!(!fixture.queue.finish_for(Duration::ZERO).unwrap());
    assert_eq!(
        [&first, &second, user_event.event()].map(|it| it.status().code()),
        [cl::CL_QUEUED, cl::CL_QUEUED, cl::CL_SUBMITTED]
    );
    user_event.set_status(0).unwrap();
    assert_eq!(fixture.read_bytes(&buffer), [2]);
    assert_error(user_event.set_status(0), Code::INVALID_OPERATION, "already");
}

#[test]
fn only_barriers_block_an_out_of_order_queue() {
    let fixture = Fixture::with_flags(QueueFlags::OUT_OF_ORDER);
    let enqueue_no_op = |wait: &[Event]| fixture.queue.native(&[], |_| Ok(()), wait).unwrap();
    let ((early, early_wait), (late, late_wait)) = (fixture.create_user_event(), fixture.create_user_event());
    enqueue_no_op(&late_wait);
    let marker = fixture.queue.marker(&[]).unwrap();
    enqueue_no_op(&[]).wait().unwrap();
    fixture.queue.barrier(&early_wait).unwrap();
    let behind = enqueue_no_op(&[]);
    assert!(!behind.wait_for(Duration::from_millis(5)).unwrap());
    early.set_status(0).unwrap();
    behind.wait().unwrap();
    fixture.queue.barrier(&[]).unwrap();
    let last = enqueue_no_op(&[]);
    assert_eq!([&marker, &last].map(|event| event.status().code()), [cl::CL_QUEUED; 2]);
    late.set_status(0).unwrap();
    Event::wait_all(&[marker, last]).unwrap();
}

#[test]
fn small_command_on_an_idle_queue_completes_during_enqueue() {
    let fixture = Fixture::on_cpu();
    assert!(matches!(
        fixture.queue.fill(&fixture.create_buffer(64), &[1], 0, 64, &[]).unwrap().status(),
        Status::Complete
    ));
}

#[test]
fn native_kernels_may_wait_for_each_other() {
    let fixture = Fixture::with_flags(QueueFlags::OUT_OF_ORDER);
    let barrier = std::sync::Arc::new(std::sync::Barrier::new(40));
    for _ in 0..40 {
        let barrier = barrier.clone();
        let wait_at_barrier = move |_: &[HostMemory]| {
            barrier.wait();
            Ok(())
        };
        fixture.queue.native(&[], wait_at_barrier, &[]).unwrap();
    }
    assert!(fixture.queue.finish_for(TIMEOUT).unwrap());
}

#[test]
fn callbacks_run_once_and_may_block_or_panic() {
    let fixture = Fixture::new();
    let ((user_event, wait), (sender, calls)) = (fixture.create_user_event(), mpsc::channel());
    let event = fixture.queue.marker(&wait).unwrap();
    event.on_status(Stage::Ended, |_| panic!("a callback's own fault"));
    let register_callback = |stage| {
        let (sender, queue) = (sender.clone(), fixture.queue.clone());
        event.on_status(stage, move |status| queue.finish().map(|()| sender.send(status.code()).unwrap()).unwrap());
    };
    [Stage::Submitted, Stage::Running, Stage::Ended].into_iter().for_each(register_callback);
    user_event.set_status(0).unwrap();
    let mut codes = [(); 3].map(|()| receive(&calls));
    codes.sort_unstable();
    assert_eq!(codes, [0, 1, 2]);
    register_callback(Stage::Running);
    assert_eq!(calls.try_iter().collect::<Vec<_>>(), [0]);
}

#[test]
fn profile_timestamps_are_ordered() {
    let fixture = Fixture::with_flags(QueueFlags::PROFILING);
    let (user_event, wait) = fixture.create_user_event();
    let events = [fixture.queue.marker(&[]).unwrap(), fixture.queue.marker(&wait).unwrap()];
    assert_error(events[1].profile(), Code::PROFILING_INFO_NOT_AVAILABLE, "not complete");
    assert_error(Fixture::new().queue.marker(&[]).unwrap().profile(), Code::PROFILING_INFO_NOT_AVAILABLE, "profiling");
    user_event.set_status(0).unwrap();
    fixture.queue.finish().unwrap();
    for Profile { queued, submitted, started, ended } in events.map(|event| event.profile().unwrap()) {
        assert!([1, queued, submitted, started, ended - 1].is_sorted());
    }
}

#[test]
fn long_chain_needs_no_deep_stack() {
    for status in [0, -1] {
        let fixture = Fixture::with_flags(QueueFlags::OUT_OF_ORDER);
        let (user_event, mut last) = fixture.create_user_event();
        for _ in 0..200_000 {
            last = [fixture.queue.marker(&last).unwrap()];
        }
        let small_stack = std::thread::Builder::new().stack_size(64 << 10);
        small_stack.spawn(move || user_event.set_status(status).unwrap()).unwrap().join().unwrap();
        assert_eq!(last[0].wait().is_ok(), status == 0);
        fixture.queue.finish().unwrap();
    }
}

#[test]
fn threads_share_a_queue() {
    let fixture = Fixture::new();
    std::thread::scope(|scope| {
        for thread in 0..4u8 {
            let (fixture, size) = (&fixture, 100_000 * usize::from(thread) + 1);
            scope.spawn(move || {
                let buffer = fixture.create_buffer(size);
                for round in 0..100 {
                    fixture.queue.fill(&buffer, &[round + thread], 0, size, &[]).unwrap();
                    assert_eq!(fixture.read_bytes(&buffer)[size - 1], round + thread);
                    fixture.queue.finish().unwrap();
                }
            });
        }
    });
}

#[test]
fn launches_are_timed_one_after_another() {
    let fixture = Fixture::with_flags(QueueFlags::PROFILING);
    let (kernel, values) =
        (fixture.build_kernel("kernel void k(global int* a) { a[get_global_id(0)]++; }"), fixture.create_buffer(4000));
    let mut events: Vec<_> = (0..20).map(|_| fixture.launch(&kernel, &[Arg::Memory(&values)], 1000)).collect();
    events.insert(20, fixture.queue.fill(&values, &[0], 0, 4, &[]).unwrap());
    fixture.queue.finish().unwrap();
    let mut last_end = 0;
    for Profile { queued, submitted, started, ended } in events.iter().map(|event| event.profile().unwrap()) {
        assert!([1, queued, submitted, started, ended - 1, Profile::now()].is_sorted() && last_end <= started + 1);
        last_end = ended;
    }
}
