//! Queues, events and workers under the `shuttle` model checker, which tries many orders of their threads' steps.
//! A deadlock fails a test, and so does a thread or an event that is left over.

mod device;

use crate::thread_pool::{CALLBACKS, COMMANDS};
use crate::{Code, Context, Error, Event, HostMemory, MemFlags, Memory, Queue, QueueFlags, Stage, Status, UserEvent};
use device::{DEVICE, FAILING_BYTE, RUNAWAY_BYTE};
use shuttle::scheduler::{PctScheduler, RandomScheduler};
use shuttle::sync::mpsc;
use shuttle::thread::spawn;
use shuttle::{Config, Runner};
use std::time::Duration;

/// Too large a fill to run on the caller.
const LARGE_SIZE: usize = 3 << 20;
const SMALL_SIZE: usize = 8;

thread_local! {
    /// Shared by a test's runs, as fresh pages for each would take longer than the run.
    static BYTES: HostMemory = HostMemory::from_vec(vec![0u8; LARGE_SIZE]);
}

#[derive(Clone)]
struct Fixture {
    queue: Queue,
    buffer: Memory,
}

impl Fixture {
    fn enqueue_fill(&self, digit: u8, size: usize, wait: &[Event]) -> Event {
        self.queue.fill(&self.buffer, &[digit], 0, size, wait).unwrap()
    }

    /// Returns the digits that fills have appended, in the order that they ran.
    fn read_digits(&self) -> u64 {
        self.buffer.host(0..8).unwrap().to_vec()[0]
    }

    fn create_user_event(&self) -> (UserEvent, [Event; 1]) {
        let user_event = UserEvent::new(self.queue.context());
        let list = [user_event.event().clone()];
        (user_event, list)
    }

    fn with_other_queue(&self) -> Self {
        Self { queue: Queue::new(self.queue.context(), &DEVICE, self.queue.flags()).unwrap(), ..self.clone() }
    }

    /// Maps the buffer once `producer` is idle, without taking a report from that queue.
    fn read_through_map(&self, producer: &Queue) -> crate::Result<()> {
        let (sender, receiver) = mpsc::channel();
        producer.start_finish().on_ready(move || sender.send(()).unwrap());
        receiver.recv().unwrap();
        self.queue.map(&self.buffer, crate::MapFlags::READ, 0, SMALL_SIZE, &[])?.event.wait()
    }

    fn spawn_thread<T: Send + 'static>(&self, action: fn(Self) -> T) -> shuttle::thread::JoinHandle<T> {
        let fixture = self.clone();
        spawn(move || action(fixture))
    }
}

/// `CLOVE_TEST_SCHEDULES` sets how many schedules each of the two schedulers tries.
fn check_schedules(flags: QueueFlags, scenario: fn(Fixture)) {
    let schedule_count = std::env::var("CLOVE_TEST_SCHEDULES").map_or(500, |text| text.parse().unwrap());
    let run = move |context: &Context| {
        let (queue, host) = (Queue::new(context, &DEVICE, flags).unwrap(), BYTES.with(HostMemory::clone));
        host.write(0, &[0u64]).unwrap();
        scenario(Fixture {
            queue,
            buffer: Memory::buffer(context, MemFlags::USE_HOST_PTR, LARGE_SIZE, Some(host)).unwrap(),
        });
        COMMANDS.expire();
        CALLBACKS.expire();
    };
    let context = Context::new(std::slice::from_ref(&DEVICE)).unwrap();
    let mut config = Config::new();
    (config.stack_size, config.silence_warnings) = (256 << 10, true);
    let [one, other] = [context.clone(), context.clone()];
    Runner::new(RandomScheduler::new_from_seed(1, schedule_count), config.clone()).run(move || run(&one));
    Runner::new(PctScheduler::new_from_seed(1, 3, schedule_count), config).run(move || run(&other));
    assert_eq!(context.usage(), Default::default());
}

#[test]
fn threads_that_share_an_in_order_queue_never_overlap() {
    check_schedules(QueueFlags::empty(), |fixture| {
        let other = fixture.spawn_thread(|fixture| {
            fixture.enqueue_fill(1, LARGE_SIZE, &[]);
            fixture.enqueue_fill(2, SMALL_SIZE, &[]).wait().unwrap();
        });
        let own = fixture.enqueue_fill(3, SMALL_SIZE, &[]);
        fixture.queue.finish().unwrap();
        assert!(own.is_complete());
        other.join().unwrap();
        assert!([123, 132, 312].contains(&fixture.read_digits()), "{}", fixture.read_digits());
    });
}

#[test]
fn every_finish_returns_after_its_commands_complete() {
    check_schedules(QueueFlags::empty(), |fixture| {
        let fill_and_finish = |fixture: Fixture| {
            let event = fixture.enqueue_fill(1, LARGE_SIZE, &[]);
            fixture.queue.finish_for(Duration::ZERO).unwrap();
            fixture.queue.finish().unwrap();
            assert!(event.is_complete());
        };
        [(); 3].map(|()| fixture.spawn_thread(fill_and_finish)).into_iter().for_each(|thread| thread.join().unwrap());
        assert_eq!(fixture.read_digits(), 111);
    });
}

#[test]
fn wait_lists_and_barriers_order_out_of_order_queues() {
    check_schedules(QueueFlags::OUT_OF_ORDER, |fixture| {
        let (other, (user_event, wait)) = (fixture.with_other_queue(), fixture.create_user_event());
        let setter = spawn(move || user_event.set_status(0).unwrap());
        let first = other.enqueue_fill(1, SMALL_SIZE, &wait);
        fixture.enqueue_fill(2, LARGE_SIZE, &[first, wait[0].clone()]);
        fixture.queue.barrier(&[]).unwrap();
        let third = fixture.enqueue_fill(3, SMALL_SIZE, &[]);
        other.enqueue_fill(4, SMALL_SIZE, &[third]).wait().unwrap();
        assert_eq!(fixture.read_digits(), 1234);
        setter.join().unwrap();
    });
}

#[test]
fn fault_is_reported_to_its_owner_and_stops_what_is_behind_it() {
    for size in
        [|fixture: Fixture| check_fault(fixture, SMALL_SIZE), |fixture: Fixture| check_fault(fixture, LARGE_SIZE)]
    {
        check_schedules(QueueFlags::empty(), size);
    }
}

fn check_fault(fixture: Fixture, size: usize) {
    fixture.enqueue_fill(FAILING_BYTE, size, &[]);
    fixture.enqueue_fill(1, SMALL_SIZE, &[]);
    let other = fixture.spawn_thread(|fixture| fixture.queue.finish());
    assert_eq!(fixture.queue.finish().unwrap_err().code(), Code::OUT_OF_RESOURCES);
    assert!(other.join().unwrap().err().is_none_or(|error| error.code() == Code::OUT_OF_RESOURCES));
    fixture.enqueue_fill(2, SMALL_SIZE, &[]).wait().unwrap();
    assert_eq!(fixture.read_digits(), 2);
}

#[test]
fn cancelled_command_either_completes_or_fails() {
    check_schedules(QueueFlags::empty(), |fixture| {
        let (user_event, wait) = fixture.create_user_event();
        let events = [fixture.enqueue_fill(1, LARGE_SIZE, &wait), fixture.enqueue_fill(2, LARGE_SIZE, &[])];
        let (setter, first) = (spawn(move || user_event.set_status(0).unwrap()), events[0].clone());
        let canceller = spawn(move || first.cancel());
        let has_failed = fixture.queue.finish().is_err();
        assert_eq!(fixture.read_digits(), if has_failed { 0 } else { 12 });
        assert!(events.iter().all(|event| event.is_complete() != has_failed));
        [setter, canceller].into_iter().for_each(|thread| thread.join().unwrap());
    });
}

#[test]
fn cancelling_a_queue_stops_a_runaway_and_is_reported_once() {
    check_schedules(QueueFlags::empty(), |fixture| {
        fixture.enqueue_fill(RUNAWAY_BYTE, LARGE_SIZE, &[]);
        fixture.enqueue_fill(1, SMALL_SIZE, &[]);
        let canceller = fixture.spawn_thread(|fixture| fixture.queue.cancel());
        fixture.queue.finish().unwrap_err();
        fixture.enqueue_fill(2, SMALL_SIZE, &[]).wait().unwrap();
        canceller.join().unwrap();
        fixture.queue.finish().unwrap();
        assert_eq!(fixture.read_digits(), 2);
    });
}

#[test]
fn commands_after_abandon_run() {
    check_schedules(QueueFlags::empty(), |fixture| {
        let runaway = fixture.enqueue_fill(RUNAWAY_BYTE, LARGE_SIZE, &[]);
        fixture.enqueue_fill(1, SMALL_SIZE, &[]);
        fixture.queue.abandon();
        fixture.enqueue_fill(2, SMALL_SIZE, &[]);
        fixture.queue.finish().unwrap();
        assert!(fixture.read_digits() == 2 && runaway.wait().is_err());
    });
}

#[test]
fn owner_gets_its_result_or_an_error_however_another_thread_abandons() {
    let waits: [fn(Fixture); 2] = [
        |fixture| race_with_abandon(&fixture, || fixture.queue.finish()),
        |fixture| race_with_abandon(&fixture, || fixture.with_other_queue().read_through_map(&fixture.queue)),
    ];
    waits.into_iter().for_each(|scenario| check_schedules(QueueFlags::empty(), scenario));
}

fn race_with_abandon(fixture: &Fixture, wait: impl FnOnce() -> crate::Result<()>) {
    let other = fixture.spawn_thread(|fixture| {
        fixture.queue.abandon();
        fixture.queue.finish()
    });
    fixture.enqueue_fill(1, LARGE_SIZE, &[]);
    fixture.enqueue_fill(2, SMALL_SIZE, &[]);
    assert!(wait().is_err() || fixture.read_digits() == 12);
    let _ = other.join().unwrap();
    let _ = fixture.queue.finish();
    fixture.enqueue_fill(3, SMALL_SIZE, &[]).wait().unwrap();
}

#[test]
fn result_callback_makes_the_queue_work_again() {
    check_schedules(QueueFlags::empty(), |fixture| {
        let (sender, receiver) = mpsc::channel();
        fixture.enqueue_fill(FAILING_BYTE, LARGE_SIZE, &[]).on_result(move |result| sender.send(result).unwrap());
        receiver.recv().unwrap().unwrap_err();
        fixture.enqueue_fill(2, SMALL_SIZE, &[]).wait().unwrap();
        assert_eq!(fixture.read_digits(), 2);
    });
}

#[test]
fn each_callback_runs_once_however_it_races_the_command() {
    check_schedules(QueueFlags::empty(), |fixture| {
        let (event, (sender, calls)) = (fixture.enqueue_fill(1, LARGE_SIZE, &[]), mpsc::channel());
        for stage in [Stage::Submitted, Stage::Running, Stage::Ended] {
            let (sender, fixture) = (sender.clone(), fixture.clone());
            event.on_status(stage, move |status| {
                fixture.queue.finish().unwrap();
                sender.send((stage as i32, status.code() <= stage as i32)).unwrap();
            });
        }
        drop(sender);
        let mut calls: Vec<_> = calls.iter().collect();
        calls.sort_unstable();
        assert_eq!(calls, [(0, true), (1, true), (2, true)]);
    });
}

#[test]
fn dropped_user_event_fails_what_is_being_enqueued_behind_it() {
    check_schedules(QueueFlags::OUT_OF_ORDER, |fixture| {
        let (user_event, wait) = fixture.create_user_event();
        let dropper = spawn(move || drop(user_event));
        let event = fixture.enqueue_fill(1, SMALL_SIZE, &wait);
        event.wait().unwrap_err();
        assert!(matches!(event.status(), Status::Failed(_)) && fixture.read_digits() == 0);
        dropper.join().unwrap();
    });
}

#[test]
fn dependent_tasks_get_threads_while_idle_threads_exit() {
    for scenario in [|fixture| run_dependent_tasks(fixture, false), |fixture| run_dependent_tasks(fixture, true)] {
        check_schedules(QueueFlags::OUT_OF_ORDER, scenario);
    }
}

fn run_dependent_tasks(fixture: Fixture, do_threads_exit: bool) {
    let expirer = spawn(move || do_threads_exit.then(|| CALLBACKS.expire()));
    for _ in 0..2 {
        let (sender, receiver) = mpsc::channel();
        fixture.queue.native(&[], move |_| receiver.recv().map_err(|_| Error::cancelled()), &[]).unwrap();
        fixture.queue.native(&[], move |_| sender.send(()).map_err(|_| Error::cancelled()), &[]).unwrap();
        fixture.queue.finish().unwrap();
    }
    expirer.join().unwrap();
}
