//! Measures cases in a driver's process, and prints a line for each: group, case, unit and value, between tabs.

use std::cell::Cell;
use std::time::{Duration, Instant};

const WARM_UP_TIME: Duration = Duration::from_millis(30);
const SAMPLE_TIME: Duration = Duration::from_millis(10);
const SAMPLE_COUNT: usize = 9;

pub struct Meter {
    filter: String,
    group: Cell<&'static str>,
}

impl Meter {
    pub fn new(filter: &str) -> Self {
        Self { filter: filter.into(), group: Cell::new("") }
    }

    /// The cases that follow share a geometric mean.
    pub fn start_group(&self, name: &'static str) {
        self.group.set(name);
    }

    pub fn is_selected(&self, case: &str) -> bool {
        case.contains(&self.filter) || self.group.get().contains(&self.filter)
    }

    pub fn time(&self, case: &str, action: impl FnMut()) {
        self.time_each(case, 1, action);
    }

    /// Reports the median time for one of the `count` things that `action` does.
    pub fn time_each(&self, case: &str, count: usize, mut action: impl FnMut()) {
        if !self.is_selected(case) {
            return;
        }
        // The first call may compile, or touch new pages.
        action();
        let (start, mut calls) = (Instant::now(), 0);
        while start.elapsed() < WARM_UP_TIME {
            action();
            calls += 1;
        }
        let calls = (SAMPLE_TIME.div_duration_f64(start.elapsed() / calls) as usize).max(1);
        let mut samples = [(); SAMPLE_COUNT].map(|()| {
            let start = Instant::now();
            (0..calls).for_each(|_| action());
            start.elapsed()
        });
        samples.sort();
        self.report(case, "s", samples[SAMPLE_COUNT / 2].as_secs_f64() / (calls * count) as f64);
    }

    pub fn report(&self, case: &str, unit: &str, value: f64) {
        if self.is_selected(case) {
            println!("{}\t{case}\t{unit}\t{value}", self.group.get());
        }
    }
}

/// The CPU time that this process has used.
#[cfg(unix)]
pub fn get_cpu_time() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the call only fills in `time`.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

#[cfg(not(unix))]
pub fn get_cpu_time() -> Duration {
    panic!("this benchmark reads the usage of a process only on Linux")
}

/// A size in `/proc/self/status`, in megabytes.
pub fn read_megabytes(key: &str) -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").expect("Linux has this file");
    let line = status.lines().find_map(|line| line.strip_prefix(key)).expect("Linux has this line");
    line.trim_matches(|c: char| !c.is_ascii_digit()).parse::<f64>().expect("it counts KiB") * 1024.0 / 1e6
}
