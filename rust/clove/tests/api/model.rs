//! Random commands from several threads on several queues and devices, with faults and cancellations, against a model.
//!
//! A command waits only for pending ones that it conflicts with, and leaves that to its queue where that is in order.
//! Which commands fail depends on timing, so the model replays the log afterwards, with each command's actual status.
//! It checks the bytes, and that no thread got a failed command's output before that failure had been reported.

use crate::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use std::ops::Range;

const ROOT_COUNT: usize = 2;
const QUEUE_COUNT: usize = 6;
const THREAD_COUNT: u64 = 3;
const SIZE: usize = 1024;
/// The offset and size of a root buffer itself, and of its sub-buffers.
const VIEWS: [(usize, usize); 3] = [(0, SIZE), (0, 640), (512, 384)];

#[derive(Clone, Copy, Debug)]
enum Action {
    Write,
    Read,
    Fill,
    Copy,
    WriteRect,
    Native,
    /// As `Native`, where the devices can build programs.
    Kernel,
    Migrate,
    Barrier,
    /// The next command waits for a user event, which is set some steps later.
    Delay,
    MapAndAddInNativeKernel,
    BlockingRead,
    BlockingMapAndAdd,
    Finish,
    Fault,
    FailedMap,
    CancelEvent,
    CancelQueue,
    Abandon,
}

const COMMON_ACTIONS: &[Action] = {
    use Action::*;
    &[Write, Read, Fill, Copy, WriteRect, Native, Kernel, Kernel, Migrate, Barrier, Delay]
};
const FAILURE_ACTIONS: &[Action] = {
    use Action::*;
    &[Delay, BlockingRead, BlockingRead, BlockingMapAndAdd, Finish, Fault, FailedMap, CancelEvent, CancelQueue, Abandon]
};

#[derive(Clone, Debug)]
struct Step {
    action: Action,
    thread: u64,
    queue: usize,
    root: usize,
    view: usize,
    offset: usize,
    size: usize,
    seed: u8,
}

fn generate_steps(extra_actions: &[Action]) -> impl Strategy<Value = Vec<Step>> + use<> {
    let action = prop::sample::select([COMMON_ACTIONS, extra_actions].concat());
    let range = (0..ROOT_COUNT, 0..VIEWS.len(), 0..128usize, 1..=128usize);
    let step = (action, 0..THREAD_COUNT, 0..QUEUE_COUNT, range, any::<u8>()).prop_map(
        |(action, thread, queue, (root, view, offset, size), seed)| Step {
            action,
            thread,
            queue,
            root,
            view,
            offset,
            size,
            seed,
        },
    );
    prop::collection::vec(step, 1..80)
}

/// Addresses count through all root buffers. A range that a command uses comes with whether it writes it.
type Use = (Range<usize>, bool);

/// What a command does if it completes.
enum Effect {
    None,
    /// Each address gets its value.
    Store(Vec<(usize, u8)>),
    Add(Range<usize>, u8),
    Copy(Range<usize>, usize),
    Read(Range<usize>, HostMemory),
}

struct Command {
    time: usize,
    owner: Caller,
    /// Decides whether `effect` takes place.
    event: Event,
    effect: Effect,
    /// The time of the blocking call that saw it complete.
    observed_at: Option<usize>,
}

impl Command {
    fn get_error(&self) -> Option<Error> {
        if let Status::Failed(error) = self.event.status() { Some(error) } else { None }
    }
}

/// Returns the message of the first error in a chain. All cancellations have the same one.
fn get_cause(error: &Error) -> String {
    error.message().rsplit("failed: ").next().unwrap().into()
}

struct Report {
    time: usize,
    caller: Caller,
    cause: String,
}

struct World {
    context: Context,
    add_kernel: Option<Kernel>,
    queues: Vec<Queue>,
    views: Vec<Vec<Memory>>,
    time: usize,
    commands: Vec<Command>,
    uses: Vec<(Use, Event)>,
    reports: Vec<Report>,
    user_events: Vec<UserEvent>,
    next_delay: Option<Event>,
}

impl World {
    fn new(context: Context, add_kernel: Option<Kernel>) -> Self {
        let (devices, flags) = (context.devices(), [QueueFlags::empty(), QueueFlags::OUT_OF_ORDER]);
        let create_queue = |index| Queue::new(&context, &devices[index / 2 % devices.len()], flags[index % 2]).unwrap();
        let create_views = |_| {
            let root = Memory::buffer(&context, MemFlags::empty(), SIZE, None).unwrap();
            let create_view = |&(offset, size)| root.sub_buffer(MemFlags::empty(), offset, size).unwrap();
            [root.clone()].into_iter().chain(VIEWS[1..].iter().map(create_view)).collect()
        };
        Self {
            queues: (0..QUEUE_COUNT).map(create_queue).collect(),
            views: (0..ROOT_COUNT).map(create_views).collect(),
            context,
            add_kernel,
            time: 0,
            commands: Vec::new(),
            uses: Vec::new(),
            reports: Vec::new(),
            user_events: Vec::new(),
            next_delay: None,
        }
    }

    /// Calls `enqueue` with the wait list that `uses` require.
    fn submit(&mut self, queue: &Queue, uses: &[Use], effect: Effect, enqueue: impl FnOnce(&[Event]) -> Result<Event>) {
        let conflicts = |(range, writes): &Use| {
            uses.iter().any(|(other, other_writes)| {
                other.start < range.end && range.start < other.end && (*other_writes || *writes)
            })
        };
        let is_ordered =
            |event: &Event| event.status().code() < 0 || queue.flags().is_empty() && event.queue() == Some(queue);
        let earlier = self.uses.iter().filter(|(usage, event)| conflicts(usage) && !is_ordered(event));
        let wait: Vec<_> = earlier.map(|(_, event)| event.clone()).chain(self.next_delay.take()).collect();
        let event = enqueue(&wait).unwrap();
        self.uses.extend(uses.iter().map(|usage| (usage.clone(), event.clone())));
        self.commands.push(Command { time: self.time, owner: Caller::current(), event, effect, observed_at: None });
    }

    fn set_user_events(&mut self) {
        self.user_events.drain(..).for_each(|user_event| user_event.set_status(0).unwrap());
    }

    fn record_report(&mut self, error: &Error) {
        self.reports.push(Report { time: self.time, caller: Caller::current(), cause: get_cause(error) });
    }

    /// Waits for the latest command, and returns whether it succeeded.
    fn wait_for_last(&mut self) -> bool {
        self.set_user_events();
        let command = self.commands.last_mut().unwrap();
        command.observed_at = Some(self.time);
        let result = command.event.wait_for(TIMEOUT).map(|is_complete| assert!(is_complete));
        result.inspect_err(|error| self.record_report(error)).is_ok()
    }

    fn list_errors(&self, queue: &Queue) -> Vec<Error> {
        self.commands.iter().filter(|it| it.event.queue() == Some(queue)).filter_map(Command::get_error).collect()
    }

    fn finish(&mut self, queue: &Queue) {
        self.set_user_events();
        if let Err(error) = queue.finish_for(TIMEOUT).map(|is_complete| assert!(is_complete)) {
            // One error stands for all that the queue has.
            self.list_errors(queue).iter().chain([&error]).for_each(|error| self.record_report(error));
        }
        let caller = Caller::current();
        for command in self.commands.iter().filter(|it| it.owner == caller && it.event.queue() == Some(queue)) {
            assert!(
                command.get_error().is_none() || self.is_reported(command, caller, usize::MAX),
                "finish hid a failure"
            );
        }
    }

    fn is_reported(&self, failed: &Command, caller: Caller, before: usize) -> bool {
        let cause = get_cause(&failed.get_error().unwrap());
        self.reports
            .iter()
            .any(|it| it.caller == caller && it.cause == cause && (failed.time..before).contains(&it.time))
    }

    fn run_step(&mut self, Step { action, queue, root, view, offset, size, seed, .. }: Step) {
        self.time += 1;
        let (queue, memory) = (&self.queues[queue].clone(), &self.views[root][view].clone());
        let memories = std::slice::from_ref(memory);
        let (view_offset, view_size) = VIEWS[view];
        let whole = root * SIZE + view_offset..root * SIZE + view_offset + view_size;
        let offset = offset * (view_size - 128) / 127;
        let range = whole.start + offset..whole.start + offset + size;
        let (reads, writes, updates) = ([(range.clone(), false)], [(range.clone(), true)], [(whole.clone(), true)]);
        let data: Vec<u8> = (0..size).map(|index| seed.wrapping_add(index as u8)).collect();
        let add_on_host = move |host: &HostMemory| {
            host.write(0, &host.to_vec::<u8>().iter().map(|byte| byte.wrapping_add(seed)).collect::<Vec<_>>())
        };
        let map = |wait: &[Event]| queue.map(memory, MapFlags::READ | MapFlags::WRITE, offset, size, wait);
        match action {
            Action::Write => {
                let effect = Effect::Store(range.zip(data.clone()).collect());
                self.submit(queue, &writes, effect, |wait| {
                    queue.write(memory, offset, HostMemory::from_vec(data), wait)
                });
            }
            Action::Read | Action::BlockingRead => {
                let host = HostMemory::zeroed(size).unwrap();
                self.submit(queue, &reads, Effect::Read(range, host.clone()), |wait| {
                    queue.read(memory, offset, host, wait)
                });
                if matches!(action, Action::BlockingRead) {
                    self.wait_for_last();
                }
            }
            Action::Fill => {
                let effect = Effect::Store(range.map(|address| (address, seed)).collect());
                self.submit(queue, &writes, effect, |wait| queue.fill(memory, &[seed], offset, size, wait));
            }
            Action::Copy => {
                let (target, target_offset) = (self.views[1 - root][0].clone(), 3 * usize::from(seed));
                let address = (1 - root) * SIZE + target_offset;
                let uses = [(range.clone(), false), (address..address + size, true)];
                self.submit(queue, &uses, Effect::Copy(range, address), |wait| {
                    queue.copy(memory, offset, &target, target_offset, size, wait)
                });
            }
            Action::WriteRect => {
                let effect = Effect::Store(range.step_by(8).zip(data.clone()).collect());
                let rect = Rect { origin: [offset, 0, 0], row_pitch: 8, slice_pitch: 0 };
                let region = [1, size.div_ceil(8), 1];
                self.submit(queue, &writes, effect, |wait| {
                    queue.write_rect(memory, rect, HostMemory::from_vec(data), Rect::default(), region, wait)
                });
            }
            Action::Kernel if let Some(kernel) = self.add_kernel.clone() => {
                let bounds = [offset as u32, size as u32];
                kernel.set_args(&[Arg::Memory(memory), Arg::value(&bounds), Arg::value(&seed)]).unwrap();
                let effect = Effect::Add(range, seed);
                self.submit(queue, &updates, effect, |wait| queue.launch(&kernel, &NdRange::new(&[128]), wait));
            }
            Action::Native | Action::Kernel => {
                let function = move |views: &[HostMemory]| add_on_host(&views[0]);
                self.submit(queue, &updates, Effect::Add(whole, seed), |wait| queue.native(memories, function, wait));
            }
            Action::Migrate => {
                let flags = MigrateFlags::from_bits_retain((seed & 1).into());
                self.submit(queue, &[(whole, false)], Effect::None, |wait| queue.migrate(memories, flags, wait));
            }
            Action::Barrier => self.submit(queue, &[], Effect::None, |wait| queue.barrier(wait)),
            Action::Delay => {
                self.next_delay = Some(self.user_events.push_mut(UserEvent::new(&self.context)).event().clone());
                if self.user_events.len() > 2 {
                    self.user_events.remove(usize::from(seed & 1)).set_status(0).unwrap();
                }
            }
            Action::MapAndAddInNativeKernel => self.submit(queue, &writes, Effect::Add(range, seed), |wait| {
                let Mapping { bytes, event, .. } = map(wait)?;
                let address = bytes.as_ptr();
                let added = queue.native(&[], move |_| add_on_host(&bytes), &[event])?;
                queue.unmap(memory, address, &[added])
            }),
            Action::BlockingMapAndAdd => {
                let mut mapping = None;
                self.submit(queue, &writes, Effect::None, |wait| Ok(mapping.insert(map(wait)?).event.clone()));
                let bytes = mapping.unwrap().bytes;
                if self.wait_for_last() {
                    add_on_host(&bytes).unwrap();
                    self.commands.last_mut().unwrap().effect = Effect::Add(range, seed);
                }
                self.submit(queue, &writes, Effect::None, |wait| queue.unmap(memory, bytes.as_ptr(), wait));
            }
            Action::Finish => self.finish(queue),
            Action::Fault => {
                let error = error!(OUT_OF_RESOURCES, "fault {}", self.time);
                self.submit(queue, &updates, Effect::Add(whole, 0), |wait| {
                    queue.native(memories, |_| Err(error), wait)
                });
            }
            Action::FailedMap => {
                let user_event = UserEvent::new(&self.context);
                user_event.set_status(-1000 - self.time as i32).unwrap();
                let Mapping { bytes, event, .. } = map(std::slice::from_ref(user_event.event())).unwrap();
                self.submit(queue, &[], Effect::None, |_| Ok(event));
                if seed & 1 == 0 {
                    self.wait_for_last();
                }
                self.submit(queue, &[], Effect::None, |wait| queue.unmap(memory, bytes.as_ptr(), wait));
            }
            Action::CancelEvent => {
                self.commands.iter().nth_back(usize::from(seed % 4)).into_iter().for_each(|it| it.event.cancel())
            }
            Action::CancelQueue => queue.cancel(),
            Action::Abandon => {
                queue.abandon();
                self.list_errors(queue).iter().chain([&Error::cancelled()]).for_each(|error| self.record_report(error));
            }
        }
    }

    /// Returns the final bytes. One is `None` if a kernel was cancelled that may have changed it.
    fn replay(&self) -> Vec<Option<u8>> {
        let mut bytes = vec![Some(0u8); ROOT_COUNT * SIZE];
        // For each address, the failed commands that should have written it since it was last overwritten.
        let mut lost_writes = vec![Vec::<usize>::new(); bytes.len()];
        for (index, command) in self.commands.iter().enumerate() {
            let (inputs, outputs): (_, Vec<_>) = match &command.effect {
                Effect::None => continue,
                Effect::Store(values) => (0..0, values.iter().map(|(address, _)| *address).collect()),
                Effect::Add(range, _) => (range.clone(), range.clone().collect()),
                Effect::Copy(range, target) => (range.clone(), (*target..target + range.len()).collect()),
                Effect::Read(range, _) => (range.clone(), Vec::new()),
            };
            if let Some(error) = command.get_error() {
                let is_launch = command.event.command_type() == cl::CL_COMMAND_NDRANGE_KERNEL;
                for address in outputs {
                    lost_writes[address].push(index);
                    bytes[address].take_if(|_| is_launch && error.code() == Code::INVALID_OPERATION);
                }
                continue;
            }
            for failed in lost_writes[inputs].iter().flatten().collect::<std::collections::BTreeSet<_>>() {
                let (failed, before) = (&self.commands[*failed], command.observed_at.unwrap_or(usize::MAX));
                let is_reported = [command.owner, failed.owner].iter().any(|&it| self.is_reported(failed, it, before));
                assert!(is_reported, "step {} read what step {} failed to write", command.time, failed.time);
            }
            match &command.effect {
                Effect::None => {}
                Effect::Store(values) => values.iter().for_each(|&(address, value)| bytes[address] = Some(value)),
                Effect::Add(range, amount) => {
                    bytes[range.clone()].iter_mut().flatten().for_each(|byte| *byte = byte.wrapping_add(*amount));
                }
                Effect::Copy(range, target) => bytes.copy_within(range.clone(), *target),
                Effect::Read(range, host) => assert_bytes(&host.to_vec(), &bytes[range.clone()]),
            }
            if !matches!(command.effect, Effect::Add(..)) {
                outputs.into_iter().for_each(|address| lost_writes[address].clear());
            }
        }
        bytes
    }

    fn check(mut self, may_fail: bool) {
        self.set_user_events();
        for queue in &self.queues {
            let (sender, receiver) = mpsc::channel();
            queue.start_finish().on_ready(move || sender.send(()).unwrap());
            receive(&receiver);
        }
        assert!(may_fail || self.commands.iter().all(|command| command.get_error().is_none()));
        let expected = self.replay();
        // Once every thread has been notified, any thread can use every queue.
        self.time += 1;
        for thread in 0..THREAD_COUNT {
            Caller::from_id(thread).run(|| self.queues.clone().iter().for_each(|queue| self.finish(queue)));
        }
        for (views, expected) in self.views.iter().zip(expected.chunks(SIZE)) {
            self.queues.iter().for_each(|queue| assert_bytes(&read_buffer(queue, &views[0]), expected));
        }
    }
}

fn assert_bytes(actual: &[u8], expected: &[Option<u8>]) {
    let expected: Vec<_> = expected.iter().zip(actual).map(|(expected, actual)| expected.unwrap_or(*actual)).collect();
    assert_eq!(actual, expected);
}

const ADD_SOURCE: &str = "kernel void add(global uchar* bytes, uint2 range, uchar amount) {
    if (get_global_id(0) < range.y) bytes[range.x + get_global_id(0)] += amount;
}";

/// `CLOVE_TEST_CASES` sets the number of cases without failures, and of those with failures.
fn compare_with_model(devices: &[Device], has_kernels: bool) {
    let context = Context::new(devices).unwrap();
    let program = Program::from_source(&context, ADD_SOURCE);
    let add_kernel = has_kernels.then(|| program.build("").and_then(|()| program.kernel("add")).unwrap());
    let cases = std::env::var("CLOVE_TEST_CASES").map_or(300, |text| text.parse().unwrap());
    for (extra_actions, may_fail) in [(&[Action::MapAndAddInNativeKernel][..], false), (FAILURE_ACTIONS, true)] {
        let config = Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
        proptest!(config, |(steps in generate_steps(extra_actions))| {
            let mut world = World::new(context.clone(), add_kernel.clone());
            steps.into_iter().for_each(|step| Caller::from_id(step.thread).run(|| world.run_step(step)));
            world.check(may_fail);
        });
    }
}

#[test]
fn sub_devices_agree_with_the_model() {
    compare_with_model(&create_four_thread_device().partition(&Partition::Counts(vec![2, 1, 1])).unwrap(), true);
}

#[test]
fn separate_memories_agree_with_the_model() {
    compare_with_model(
        &[
            create_four_thread_device(),
            mock_discrete_device::create_device().0,
            mock_discrete_device::create_device().0,
        ],
        false,
    );
}

#[test]
#[ignore = "needs a driver"]
fn cpu_and_a_driver_agree_with_the_model() {
    compare_with_model(&[get_driver_device(), create_four_thread_device()], true);
}
