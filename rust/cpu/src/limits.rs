//! How much of the machine the CPU device may use. That is settled once, before the platform is made.

use clove_runtime::backend::Room;
use clove_runtime::{Result, ensure};
use std::num::NonZero;
use std::sync::OnceLock;

/// More threads than this are a mistake.
pub const MAX_THREADS: usize = 1024;
const MAX_MEMORY_MIB: usize = 1 << 30;

static LIMITS: OnceLock<Limits> = OnceLock::new();

/// A limit that is `None` comes from the environment, or else is all that the process may use, container limits
/// included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Limits {
    /// The threads that share a launch. The variable is `CLOVE_THREADS`.
    pub threads: Option<NonZero<usize>>,
    /// The limit for all contexts' buffers, images and large private arrays. The variable is `CLOVE_MEMORY_MIB`.
    pub memory_mib: Option<NonZero<usize>>,
}

impl Limits {
    /// This must come before the first use of the platform.
    pub fn apply(self) -> Result<()> {
        let [threads, memory] = [self.threads, self.memory_mib].map(|limit| limit.map_or(0, NonZero::get));
        ensure!(threads <= MAX_THREADS, INVALID_VALUE, "threads is {threads}, but must be 1 to {MAX_THREADS}");
        ensure!(memory <= MAX_MEMORY_MIB, INVALID_VALUE, "memory_mib is {memory}, but must be 1 to {MAX_MEMORY_MIB}");
        let applied = *LIMITS.get_or_init(|| self);
        ensure!(applied == self, INVALID_OPERATION, "the limits are set once, before Clove is first used");
        Ok(())
    }
}

/// Applies the memory limit, and returns the thread count.
pub fn resolve() -> NonZero<usize> {
    let Limits { threads, memory_mib } = *LIMITS.get_or_init(Limits::default);
    if let Some(mib) = memory_mib.or_else(|| read_variable("CLOVE_MEMORY_MIB", MAX_MEMORY_MIB)) {
        Room::set_limit(mib.get() << 20);
    }
    let threads = threads.or_else(|| read_variable("CLOVE_THREADS", MAX_THREADS));
    threads.or_else(|| std::thread::available_parallelism().ok()).unwrap_or(NonZero::<usize>::MIN)
}

fn read_variable(name: &str, maximum: usize) -> Option<NonZero<usize>> {
    let text = std::env::var(name).ok().filter(|text| !text.is_empty())?;
    let number = text.parse().ok().filter(|number: &NonZero<usize>| number.get() <= maximum);
    if number.is_none() {
        eprintln!("Clove ignores {name}={text}, which is not a number from 1 to {maximum}");
    }
    number
}
