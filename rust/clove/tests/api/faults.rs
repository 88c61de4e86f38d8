//! How failures spread, and are reported once.

use crate::*;
use std::sync::Arc;

const SKIPPED: Code = Code::EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;

#[test]
fn fault_stops_the_queue_until_it_is_reported() {
    let fixture = Fixture::new();
    let buffer = fixture.create_buffer(1);
    fixture.enqueue_failure("broken", &[]);
    let skipped = fixture.queue.fill(&buffer, &[1], 0, 1, &[]).unwrap();
    let mut untouched = [7u8];
    assert_error(fixture.queue.read_into(&buffer, 0, &mut untouched), Code::OUT_OF_RESOURCES, "broken");
    assert_eq!((untouched, skipped.status().code()), ([7], SKIPPED.0));
    fixture.queue.finish().unwrap();
    assert_eq!(fixture.read_bytes(&buffer), [0]);
    assert_error(skipped.wait(), SKIPPED, "broken");
}

#[test]
fn commands_from_before_the_report_still_fail() {
    let fixture = Fixture::new();
    let (buffer, (user_event, wait)) = (fixture.create_buffer(2), fixture.create_user_event());
    let failed = fixture.enqueue_failure("broken", &[]);
    fixture.queue.fill(&buffer, &[1], 0, 1, &wait).unwrap();
    assert_error(failed.wait(), Code::OUT_OF_RESOURCES, "broken");
    fixture.queue.fill(&buffer, &[2], 1, 1, &[]).unwrap();
    user_event.set_status(0).unwrap();
    assert_eq!(fixture.read_bytes(&buffer), [0, 2]);
    fixture.queue.finish().unwrap();
}

#[test]
fn waiting_for_an_old_failure_does_not_report_a_new_one() {
    let fixture = Fixture::new();
    let old = fixture.enqueue_failure("old", &[]);
    assert_error(fixture.queue.finish(), Code::OUT_OF_RESOURCES, "old");
    let (new, (sender, ended)) = (fixture.enqueue_failure("new", &[]), mpsc::channel());
    new.on_status(Stage::Ended, move |_| sender.send(()).unwrap());
    receive(&ended);
    assert_error(old.wait(), Code::OUT_OF_RESOURCES, "old");
    assert_error(fixture.queue.finish(), Code::OUT_OF_RESOURCES, "new");
}

#[test]
fn out_of_order_only_dependents_fail() {
    let fixture = Fixture::with_flags(QueueFlags::OUT_OF_ORDER);
    let (buffer, (user_event, wait)) = (fixture.create_buffer(3), fixture.create_user_event());
    fixture.queue.fill(&buffer, &[1], 0, 1, &[fixture.enqueue_failure("broken", &wait)]).unwrap();
    fixture.queue.fill(&buffer, &[2], 1, 1, &wait).unwrap();
    fixture.queue.barrier(&[]).unwrap();
    fixture.queue.fill(&buffer, &[3], 2, 1, &[]).unwrap();
    user_event.set_status(0).unwrap();
    assert_error(fixture.queue.finish(), Code::OUT_OF_RESOURCES, "broken");
    assert_eq!(fixture.read_bytes(&buffer), [0, 2, 0]);
}

#[test]
fn failure_carries_its_payload_to_another_queue() {
    let fixture = Fixture::new();
    let other = Queue::new(&fixture.context, fixture.queue.device(), QueueFlags::empty()).unwrap();
    let thrown =
        fixture.queue.native(&[], |_| Err(error!(INVALID_VALUE, "thrown").with_payload(Arc::new(42))), &[]).unwrap();
    other.marker(&[thrown]).unwrap();
    let error = other.finish().unwrap_err();
    assert_eq!((error.code(), error.payload().unwrap().downcast_ref()), (SKIPPED, Some(&42)));
    assert_error(fixture.queue.finish(), Code::INVALID_VALUE, "thrown");
}

#[test]
fn panic_fails_its_command() {
    let fixture = Fixture::new();
    assert_error(
        fixture.queue.native(&[], |_| panic!("oh {}", 1), &[]).unwrap().wait(),
        Code::OUT_OF_RESOURCES,
        "oh 1",
    );
}

#[test]
fn user_event_that_fails_or_is_dropped_fails_its_dependents() {
    let fixture = Fixture::new();
    let (user_event, wait) = fixture.create_user_event();
    fixture.queue.marker(&wait).unwrap();
    assert_error(user_event.set_status(1), Code::INVALID_VALUE, "not 1");
    user_event.set_status(-77).unwrap();
    assert_eq!(wait[0].status().code(), -77);
    assert_error(fixture.queue.finish(), SKIPPED, "-77");
    fixture.queue.marker(&fixture.create_user_event().1).unwrap();
    assert_error(fixture.queue.finish(), SKIPPED, "released before");
}

#[test]
fn handlers_are_notified_before_the_waiter() {
    let fixture = Fixture::new();
    let (sender, messages) = mpsc::channel();
    let add = |name| {
        let (sender, queue) = (sender.clone(), fixture.queue.clone());
        fixture
            .context
            .add_error_handler(move |error| sender.send((name, error.to_string(), queue.finish().is_ok())).unwrap())
    };
    let ids = ["a", "b", "c"].map(add);
    fixture.context.remove_error_handler(ids[1]);
    fixture.enqueue_failure("broken", &[]);
    fixture.queue.marker(&[]).unwrap().wait().unwrap_err();
    assert_eq!(messages.try_iter().collect::<Vec<_>>(), ["a", "c"].map(|name| (name, "broken".to_owned(), false)));
    // The handlers hold the queue, and so their own context.
    ids.into_iter().for_each(|id| fixture.context.remove_error_handler(id));
}

#[test]
fn cancelling_a_blocked_command_keeps_the_order() {
    let fixture = Fixture::new();
    let (buffer, (user_event, wait)) = (fixture.create_buffer(1), fixture.create_user_event());
    fixture.queue.fill(&buffer, &[1], 0, 1, &wait).unwrap();
    let cancelled = fixture.queue.marker(&[]).unwrap();
    cancelled.cancel();
    assert_error(cancelled.wait(), Code::INVALID_OPERATION, "cancelled");
    let later = fixture.queue.fill(&buffer, &[2], 0, 1, &[]).unwrap();
    assert!(!later.wait_for(Duration::from_millis(5)).unwrap());
    user_event.set_status(0).unwrap();
    assert_eq!(fixture.read_bytes(&buffer), [2]);
}

#[test]
fn cancelled_queue_reports_once_and_works_again() {
    let fixture = Fixture::new();
    let (buffer, (user_event, wait)) = (fixture.create_buffer(1), fixture.create_user_event());
    (0..100).for_each(|_| drop(fixture.queue.fill(&buffer, &[1], 0, 1, &wait).unwrap()));
    fixture.queue.cancel();
    assert_error(fixture.queue.finish(), Code::INVALID_OPERATION, "cancelled");
    user_event.set_status(0).unwrap();
    assert_eq!(fixture.read_bytes(&buffer), [0]);
}
