//! The runtime's rules and its devices, through the public API.
//!
//! The tests run on the CPU device. With `CLOVE_TEST_PLATFORM` set to a part of a platform's name, they run on that
//! driver's first device, but for those of what only the CPU device does. `--include-ignored` then adds the tests
//! of both together.

mod binary_loader;
mod buffers;
mod coherence;
mod debugging;
mod devices;
mod drivers;
mod faults;
mod host_memory;
mod images;
mod kernels;
mod mock_discrete_device;
mod model;
mod process;
mod programs;
mod queues;
mod shared_queues;
mod stretched;

use clove::*;
use std::fmt::Debug;
use std::num::NonZero;
use std::sync::{LazyLock, mpsc};
use std::time::Duration;

/// Long enough for anything that does happen, on a busy machine.
const TIMEOUT: Duration = Duration::from_secs(60);

/// A CPU device that can be split on any machine.
fn create_four_thread_device() -> Device {
    clove_cpu::platform_with_threads(NonZero::new(4).unwrap()).devices().remove(0)
}

static DRIVER: LazyLock<Option<Device>> = LazyLock::new(|| {
    let name = std::env::var("CLOVE_TEST_PLATFORM").ok()?;
    let found = find_platforms(Some(Drivers::All));
    let is_named = |it: &&Platform| it.info(cl::CL_PLATFORM_NAME).unwrap().text().unwrap().contains(&name);
    let platform = found.platforms.iter().find(is_named);
    Some(platform.unwrap_or_else(|| panic!("no platform is named {name}: {:?}", found.notes)).devices().remove(0))
});

fn get_driver_device() -> Device {
    DRIVER.clone().expect("CLOVE_TEST_PLATFORM names a driver")
}

/// A context with one queue.
struct Fixture {
    context: Context,
    queue: Queue,
}

impl Fixture {
    fn new() -> Self {
        Self::with_flags(QueueFlags::empty())
    }

    fn with_flags(flags: QueueFlags) -> Self {
        Self::on_device(DRIVER.clone().unwrap_or_else(create_four_thread_device), flags)
    }

    /// Returns a fixture for features that only the CPU device has.
    fn on_cpu() -> Self {
        Self::on_device(create_four_thread_device(), QueueFlags::empty())
    }

    fn on_device(device: Device, flags: QueueFlags) -> Self {
        let context = Context::new(std::slice::from_ref(&device)).unwrap();
        Self { queue: Queue::new(&context, &device, flags).unwrap(), context }
    }

    /// Sub-buffers start at multiples of this.
    fn get_alignment(&self) -> usize {
        self.queue.device().info(cl::CL_DEVICE_MEM_BASE_ADDR_ALIGN).unwrap().number().unwrap() as usize / 8
    }

    fn create_buffer(&self, size: usize) -> Memory {
        Memory::buffer(&self.context, MemFlags::READ_WRITE, size, None).unwrap()
    }

    fn create_buffer_from(&self, bytes: Vec<u8>) -> Memory {
        Memory::buffer(&self.context, MemFlags::COPY_HOST_PTR, bytes.len(), Some(HostMemory::from_vec(bytes))).unwrap()
    }

    fn read_bytes(&self, buffer: &Memory) -> Vec<u8> {
        read_buffer(&self.queue, buffer)
    }

    fn read_ints(&self, buffer: &Memory) -> Vec<i32> {
        HostMemory::from_vec(self.read_bytes(buffer)).to_vec()
    }

    /// The first kernel in `source`.
    fn build_kernel(&self, source: &str) -> Kernel {
        let program = Program::from_source(&self.context, source);
        program.build("").unwrap();
        program.kernels().unwrap().remove(0)
    }

    fn launch(&self, kernel: &Kernel, arguments: &[Arg], work_item_count: usize) -> Event {
        kernel.set_args(arguments).unwrap();
        self.queue.launch(kernel, &NdRange::new(&[work_item_count]), &[]).unwrap()
    }

    /// Enqueues a command that fails with `text`.
    fn enqueue_failure(&self, text: &'static str, wait: &[Event]) -> Event {
        self.queue.native(&[], move |_| Err(Error::new(Code::OUT_OF_RESOURCES, text)), wait).unwrap()
    }

    /// A user event, and a wait list of it.
    fn create_user_event(&self) -> (UserEvent, [Event; 1]) {
        let user_event = UserEvent::new(&self.context);
        let list = [user_event.event().clone()];
        (user_event, list)
    }
}

fn read_buffer(queue: &Queue, buffer: &Memory) -> Vec<u8> {
    let mut bytes = vec![0xee; buffer.size()];
    queue.read_into(buffer, 0, &mut bytes).unwrap();
    bytes
}

/// Bytes with no short period.
fn generate_bytes(len: usize) -> Vec<u8> {
    (0..len).map(|index| (index % 251) as u8).collect()
}

fn receive<T>(receiver: &mpsc::Receiver<T>) -> T {
    receiver.recv_timeout(TIMEOUT).unwrap()
}

#[track_caller]
#[cfg(unix)]
fn wait_until(condition: impl Fn() -> bool) {
    let start = std::time::Instant::now();
    while !condition() {
        assert!(start.elapsed() < TIMEOUT);
        std::thread::yield_now();
    }
}

#[track_caller]
fn assert_error<T: Debug>(result: Result<T>, code: Code, expected_text: &str) {
    let error = result.unwrap_err();
    assert_eq!(error.code(), code, "{error}");
    assert!(error.message().contains(expected_text), "{error:?} does not say {expected_text:?}");
}
