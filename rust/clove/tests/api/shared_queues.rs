//! A failure is reported to the thread that enqueued the command, whichever threads and queues share its memory.

use crate::*;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

const SKIPPED: Code = Code::EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;

fn run_on_new_thread<T: Send>(action: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| scope.spawn(action).join().unwrap())
}

fn read_byte(queue: &Queue, buffer: &Memory, offset: usize) -> Result<u8> {
    let mut byte = [0];
    queue.read_into(buffer, offset, &mut byte).map(|()| byte[0])
}

fn create_other_queue(fixture: &Fixture) -> Queue {
    Queue::new(&fixture.context, fixture.queue.device(), QueueFlags::empty()).unwrap()
}

/// Enqueues a fill of byte 0 with 42, and has another thread abandon the queue before it can run.
fn lose_fill(fixture: &Fixture, buffer: &Memory) {
    let (_user_event, wait) = fixture.create_user_event();
    fixture.queue.fill(buffer, &[42], 0, 1, &wait).unwrap();
    run_on_new_thread(|| fixture.queue.abandon());
}

#[test]
fn owner_is_notified_when_another_thread_abandons_the_queue() {
    let fixture = Fixture::new();
    let (buffer, unrelated) = (fixture.create_buffer(1), fixture.create_buffer(1));
    let calls: [&dyn Fn() -> Result<()>; 3] = [
        &|| read_byte(&fixture.queue, &buffer, 0).map(drop),
        &|| read_byte(&fixture.queue, &unrelated, 0).map(drop),
        &|| fixture.queue.finish(),
    ];
    for call in calls {
        lose_fill(&fixture, &buffer);
        assert_error(call(), Code::INVALID_OPERATION, "cancelled");
        fixture.queue.finish().unwrap();
        assert_eq!(run_on_new_thread(|| read_byte(&fixture.queue, &buffer, 0)).unwrap(), 0);
    }
}

#[test]
fn owner_is_notified_when_another_thread_receives_the_fault() {
    let fixture = Fixture::new();
    let buffer = fixture.create_buffer(1);
    fixture.enqueue_failure("broken", &[]);
    fixture.queue.fill(&buffer, &[42], 0, 1, &[]).unwrap();
    run_on_new_thread(|| {
        assert_error(fixture.queue.finish(), Code::OUT_OF_RESOURCES, "broken");
        assert_eq!(read_byte(&fixture.queue, &buffer, 0).unwrap(), 0);
    });
    assert_error(read_byte(&fixture.queue, &buffer, 0), Code::OUT_OF_RESOURCES, "broken");
    assert_eq!(read_byte(&fixture.queue, &buffer, 0).unwrap(), 0);
}

#[test]
fn third_thread_is_notified_only_if_it_reads_the_lost_bytes() {
    let fixture = Fixture::new();
    let (buffer, copy) = (fixture.create_buffer(2), fixture.create_buffer(1));
    lose_fill(&fixture, &buffer);
    for queue in [&fixture.queue, &create_other_queue(&fixture)] {
        run_on_new_thread(|| {
            queue.finish().unwrap();
            assert_eq!(read_byte(queue, &buffer, 1).unwrap(), 0);
            assert_error(read_byte(queue, &buffer, 0), SKIPPED, "cancelled");
            assert_eq!(read_byte(queue, &buffer, 0).unwrap(), 0);
        });
    }
    let (sender, receiver) = mpsc::channel();
    let skipped = run_on_new_thread(|| fixture.queue.copy(&buffer, 0, &copy, 0, 1, &[]).unwrap());
    skipped.on_status(Stage::Ended, move |_| sender.send(()).unwrap());
    receive(&receiver);
    assert_error(run_on_new_thread(|| read_byte(&fixture.queue, &copy, 0)), SKIPPED, "cancelled");
    run_on_new_thread(|| fixture.queue.write_from(&buffer, 0, &[7u8]).unwrap());
    assert_eq!(run_on_new_thread(|| read_byte(&fixture.queue, &buffer, 0)).unwrap(), 7);
}

#[test]
fn failure_is_reported_through_another_queue() {
    let fixture = Fixture::new();
    let (buffer, other) = (fixture.create_buffer(1), create_other_queue(&fixture));
    lose_fill(&fixture, &buffer);
    let mapping = other.map(&buffer, MapFlags::READ, 0, 1, &[]).unwrap();
    assert_error(mapping.event.wait(), SKIPPED, "cancelled");
    assert_eq!(read_byte(&fixture.queue, &buffer, 0).unwrap(), 0);
}

#[test]
fn finish_reports_another_threads_failed_read() {
    let fixture = Fixture::new();
    let (buffer, (_user_event, wait)) = (fixture.create_buffer(1), fixture.create_user_event());
    run_on_new_thread(|| fixture.queue.read(&buffer, 0, HostMemory::zeroed(1).unwrap(), &wait).unwrap());
    run_on_new_thread(|| fixture.queue.abandon());
    assert_error(fixture.queue.finish(), Code::INVALID_OPERATION, "cancelled");
    fixture.queue.finish().unwrap();
    drop(buffer);
    run_on_new_thread(|| fixture.queue.finish().unwrap());
}

#[test]
fn finish_in_progress_reports_an_abandoned_queue() {
    let fixture = Fixture::new();
    let ((_user_event, wait), (sender, receiver)) = (fixture.create_user_event(), mpsc::channel());
    run_on_new_thread(|| fixture.queue.marker(&wait).unwrap());
    let finish = fixture.queue.start_finish();
    finish.on_ready(move || sender.send(()).unwrap());
    assert!(!finish.poll().unwrap() && receiver.try_recv().is_err());
    run_on_new_thread(|| fixture.queue.abandon());
    receive(&receiver);
    assert_error(finish.poll(), Code::INVALID_OPERATION, "cancelled");
    fixture.queue.finish().unwrap();
}

#[test]
fn finish_ignores_later_commands() {
    let fixture = Fixture::new();
    let [(first_user_event, first_wait), (_second_user_event, second_wait)] =
        [fixture.create_user_event(), fixture.create_user_event()];
    let first = fixture.queue.marker(&first_wait).unwrap();
    let finish = fixture.queue.start_finish();
    let second = fixture.queue.marker(&second_wait).unwrap();
    first_user_event.set_status(0).unwrap();
    assert!(finish.wait_for(TIMEOUT).unwrap() && first.poll().unwrap() && !second.poll().unwrap());
}

#[test]
fn callers_on_one_native_thread_are_distinct() {
    let fixture = Fixture::new();
    let (buffer, (_user_event, wait)) = (fixture.create_buffer(1), fixture.create_user_event());
    let [owner, other] = [1, 2].map(Caller::from_id);
    owner.run(|| fixture.queue.fill(&buffer, &[42], 0, 1, &wait).unwrap());
    other.run(|| fixture.queue.abandon());
    fixture.queue.finish().unwrap();
    assert_error(run_on_new_thread(|| owner.run(|| fixture.queue.finish())), Code::INVALID_OPERATION, "cancelled");
    assert_eq!(read_byte(&fixture.queue, &buffer, 0).unwrap(), 0);
}

#[test]
fn result_callback_counts_as_report() {
    let fixture = Fixture::new();
    let buffer = fixture.create_buffer(1);
    let get_result = |event: Event| {
        let (sender, receiver) = mpsc::channel();
        event.on_result(move |result| sender.send(result).unwrap());
        receive(&receiver)
    };
    assert_error(get_result(fixture.enqueue_failure("broken", &[])), Code::OUT_OF_RESOURCES, "broken");
    get_result(fixture.queue.fill(&buffer, &[1], 0, 1, &[]).unwrap()).unwrap();
    assert_eq!(fixture.read_bytes(&buffer), [1]);
}

#[test]
fn cancelled_write_does_not_affect_earlier_commands() {
    let fixture = Fixture::new();
    let (buffer, (user_event, wait)) = (fixture.create_buffer_from(vec![5]), fixture.create_user_event());
    let host = HostMemory::zeroed(1).unwrap();
    let read = fixture.queue.read(&buffer, 0, host.clone(), &wait).unwrap();
    let earlier_fill = fixture.queue.fill(&buffer, &[6], 0, 1, &[]).unwrap();
    fixture.queue.fill(&buffer, &[7], 0, 1, &[]).unwrap().cancel();
    user_event.set_status(0).unwrap();
    Event::wait_all(&[read, earlier_fill]).unwrap();
    assert_eq!(host.to_vec::<u8>(), [5]);
    assert_error(read_byte(&create_other_queue(&fixture), &buffer, 0), SKIPPED, "cancelled");
}

#[test]
fn more_failures_than_the_tables_hold_are_not_lost() {
    const CALLER_COUNT: usize = 70_000;
    let fixture = Fixture::on_cpu();
    let (buffer, (_user_event, wait)) = (fixture.create_buffer(CALLER_COUNT), fixture.create_user_event());
    let get_caller = |index: usize| Caller::from_id(index as u64);
    for index in 0..CALLER_COUNT {
        get_caller(index).run(|| fixture.queue.fill(&buffer, &[42], index, 1, &wait).unwrap());
    }
    fixture.queue.abandon();
    for index in (0..CALLER_COUNT).step_by(999) {
        assert!(get_caller(index).run(|| read_byte(&fixture.queue, &buffer, index)).is_err(), "{index}");
    }
}

#[test]
fn concurrent_threads_get_their_result_or_an_error() {
    let (fixture, error_count) = (Fixture::new(), AtomicUsize::new(0));
    let run_requests = || {
        let buffer = fixture.create_buffer(1);
        for value in 1..=200 {
            match value % 50 {
                10 => drop(fixture.enqueue_failure("broken", &[])),
                20 => fixture.queue.abandon(),
                30 => fixture.queue.cancel(),
                _ => drop(fixture.queue.native(&[], |_| Ok(()), &[]).unwrap()),
            }
            fixture.queue.fill(&buffer, &[value], 0, 1, &[]).unwrap();
            match read_byte(&fixture.queue, &buffer, 0) {
                Ok(actual) => assert_eq!(actual, value),
                Err(_) => _ = error_count.fetch_add(1, SeqCst),
            }
        }
    };
    std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(run_requests))));
    assert!(error_count.into_inner() > 0);
    let _ = fixture.queue.finish();
    assert_eq!(fixture.read_bytes(&fixture.create_buffer_from(vec![1])), [1]);
}

#[test]
fn failed_launch_does_not_affect_readers_of_its_inputs() {
    let fixture = Fixture::new();
    let (input, output, (_user_event, wait)) =
        (fixture.create_buffer_from(vec![5]), fixture.create_buffer(1), fixture.create_user_event());
    let kernel = fixture.build_kernel("kernel void k(global char* output, global char* input) { *output = *input; }");
    kernel.set_args(&[Arg::Memory(&output), Arg::Memory(&input)]).unwrap();
    fixture.queue.task(&kernel, &wait).unwrap().cancel();
    assert_eq!(read_byte(&create_other_queue(&fixture), &input, 0).unwrap(), 5);
    assert_error(read_byte(&create_other_queue(&fixture), &output, 0), SKIPPED, "cancelled");
}

#[test]
fn failed_printf_sink_fails_the_launch() {
    let fixture = Fixture::on_cpu();
    fixture.context.set_fallible_printf_sink(|_| Err(error!(OUT_OF_RESOURCES, "the disk is full")));
    let kernel = fixture.build_kernel(r#"kernel void k() { printf("text"); }"#);
    assert_error(fixture.launch(&kernel, &[], 1).wait(), Code::OUT_OF_RESOURCES, "the disk is full");
}

#[test]
fn runaway_kernel_is_stopped_after_its_queue_is_dropped() {
    for is_context_kept in [true, false] {
        let fixture = Fixture::on_cpu();
        let (sender, receiver) = mpsc::channel();
        let kernel = fixture.build_kernel("kernel void k() { for (;;) {} }");
        fixture.launch(&kernel, &[], 1).on_status(Stage::Ended, move |status| sender.send(status.code()).unwrap());
        let (device, weak_queue) = (fixture.queue.device().clone(), fixture.queue.downgrade());
        let context = is_context_kept.then(|| fixture.context.clone());
        drop((fixture, kernel));
        assert!(weak_queue.upgrade().is_some());
        context.map_or_else(|| device.cancel(), |context| context.cancel());
        assert_eq!(receive(&receiver), Code::INVALID_OPERATION.0);
    }
}
