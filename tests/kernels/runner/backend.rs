//! The ways to run a kernel, all of which must meet every expectation.

use crate::guard_page::GuardedBuffer;
use clove_interpreter::Launch;
use clove_ir::Fault;
use clove_jit::{Control, JitModule, Kernel, MAX_WIDTH, Settings};
use clove_target::Target;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

/// A launch that has run this long is assumed to hang, and is cancelled.
pub const TIMEOUT: Duration = Duration::from_secs(20);

#[derive(Clone, Copy, Debug)]
pub enum Backend {
    Interpreter,
    Compiled(Configuration),
}

#[derive(Clone, Copy, Debug)]
pub struct Configuration {
    /// If `None`, the compiler chooses it, as it does the next.
    pub width: Option<u32>,
    pub row_count: Option<u32>,
    /// The target is the best one of the host whose registers have no more bytes than this. With 16 it is the baseline.
    pub max_register_size: u32,
    pub disabled_pass: Option<&'static str>,
    /// Whether the code is the one for sizes that keep changing.
    pub is_general: bool,
    /// Whether the code is that of the optimized tier, in which the arguments are constants.
    pub is_optimized: bool,
    /// For the checker, if the module is checkable.
    pub exemption: Option<&'static str>,
}

impl Configuration {
    pub const DEFAULT: Self = Self {
        width: None,
        row_count: None,
        max_register_size: 64,
        disabled_pass: None,
        is_general: false,
        is_optimized: false,
        exemption: None,
    };

    pub fn create_settings(self, thread_count: usize) -> Settings {
        let mut settings = Settings::new(thread_count);
        settings.target = match self.max_register_size {
            ..=16 => Target::BASELINE,
            size if size < settings.target.register_size => Target { max_slow_gather_length: 8, ..Target::AVX2 },
            _ => settings.target,
        };
        (settings.width, settings.row_count) = (self.width, self.row_count);
        settings.passes.verifies = true;
        settings.passes.disabled = self.disabled_pass.into_iter().map(String::from).collect();
        settings.starts_optimized = self.is_optimized;
        settings.cache_directory = None;
        settings.exemptions.extend(self.exemption.map(|text| text.parse().unwrap()));
        if self.is_general {
            settings.max_specializations = 0;
        }
        settings
    }
}

impl Backend {
    pub const DEFAULT: Self = Self::Compiled(Configuration::DEFAULT);

    /// Returns the compiled back end at each width, in alternating tiers.
    pub fn list_all_widths() -> Vec<Self> {
        let configure = |shift: u32| Configuration {
            width: Some(1 << shift),
            is_optimized: shift % 2 == 1,
            ..Configuration::DEFAULT
        };
        (0..=MAX_WIDTH.ilog2()).map(configure).chain([Configuration::DEFAULT]).map(Self::Compiled).collect()
    }

    pub fn list_checked() -> Vec<Self> {
        let with_width = |width| Configuration { width: Some(width), ..Configuration::DEFAULT };
        let general = Configuration { disabled_pass: Some("inline"), is_general: true, ..with_width(4) };
        [with_width(1), with_width(16), general].map(Self::Compiled).into()
    }

    pub fn list_all() -> [Self; 6] {
        let with_width = |width| Configuration { width: Some(width), ..Configuration::DEFAULT };
        [
            Self::Interpreter,
            Self::Compiled(Configuration { max_register_size: 32, ..Configuration::DEFAULT }),
            Self::Compiled(with_width(1)),
            Self::Compiled(Configuration { max_register_size: 16, ..with_width(4) }),
            Self::Compiled(Configuration {
                disabled_pass: Some("inline"),
                is_general: true,
                ..with_width(Target::detect_host().native_width())
            }),
            Self::Compiled(Configuration { is_optimized: true, row_count: Some(2), ..with_width(MAX_WIDTH) }),
        ]
    }

    pub fn run(self, launch: Launch, memories: &mut [Vec<u8>], printed: &mut Vec<u8>) -> Result<(), Fault> {
        let Self::Compiled(configuration) = self else { return launch.run(memories, printed) };
        let settings = Settings { is_checked: launch.module.is_checkable, ..configuration.create_settings(1) };
        let kernel = Kernel::new(JitModule::new(launch.module.clone(), settings), launch.kernel);
        let mut buffers: Vec<_> = memories.iter().map(|bytes| GuardedBuffer::new(bytes)).collect();
        let jit_memories: Vec<_> = (0..).zip(&mut buffers).map(|(id, buffer)| buffer.memory(id)).collect();
        let prepared = kernel.prepare(&launch.range, launch.arguments, &jit_memories, &AtomicBool::new(false))?;
        let printed = Mutex::new(printed);
        let print = &|text: &[u8]| printed.lock().unwrap().extend(text);
        let result = run_with_timeout(TIMEOUT, |is_cancelled| {
            // SAFETY: the buffers outlive this call, and are not otherwise used in it.
            unsafe { prepared.run(0..prepared.chunk_count(), Control { is_cancelled, print }) }
        });
        memories.iter_mut().zip(&buffers).for_each(|(bytes, buffer)| bytes.copy_from_slice(buffer.bytes()));
        result
    }
}

/// Gives `work` a flag, which is set if it is still running after `timeout`.
pub fn run_with_timeout<T>(timeout: Duration, work: impl FnOnce(&AtomicBool) -> T) -> T {
    let is_cancelled = &AtomicBool::new(false);
    std::thread::scope(|scope| {
        let (_sender, receiver) = channel::<()>();
        scope.spawn(move || {
            is_cancelled.store(receiver.recv_timeout(timeout) == Err(RecvTimeoutError::Timeout), Ordering::Relaxed)
        });
        work(is_cancelled)
    })
}
