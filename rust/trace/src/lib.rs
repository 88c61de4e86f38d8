//! Reports what Clove is doing to the recorders that are on. With none, a span costs one load.
#![forbid(unsafe_code)]

mod timeline;

pub use timeline::open_timeline;

use parking_lot::RwLock;
use std::fmt::Display;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

#[derive(Clone)]
pub enum Activity {
    Build { device_name: String, options: String },
    Compilation { kernel_name: String, tier: &'static str },
    Command { queue_number: u64, device_name: String, work: Work },
}

#[derive(Clone)]
pub enum Work {
    Launch { kernel_name: String, work_item_count: usize },
    Transfer { operation: &'static str, byte_count: usize },
}

/// Is called as an activity begins, on its thread.
pub type Recorder = fn(&Activity) -> Option<Ending>;
/// Is called on the same thread with the activity's error, if any. It is dropped if the activity did not take place.
pub type Ending = Box<dyn FnOnce(Option<String>)>;

static IS_ENABLED: AtomicBool = AtomicBool::new(false);
static RECORDERS: RwLock<Vec<(&str, Recorder)>> = RwLock::new(Vec::new());

/// Replaces or removes the recorder with this name.
pub fn set_recorder(name: &'static str, recorder: Option<Recorder>) {
    let mut recorders = RECORDERS.write();
    recorders.retain(|entry| entry.0 != name);
    recorders.extend(recorder.map(|recorder| (name, recorder)));
    IS_ENABLED.store(!recorders.is_empty(), Relaxed);
}

#[inline]
pub fn is_enabled() -> bool {
    IS_ENABLED.load(Relaxed)
}

/// Unless it is [ended](Self::end), it is not recorded.
#[derive(Default)]
pub struct Span(Vec<Ending>);

pub fn begin(describe: impl FnOnce() -> Activity) -> Span {
    if !is_enabled() {
        return Span::default();
    }
    // A recorder may wait for a thread that is replacing it.
    let (activity, recorders) = (describe(), RECORDERS.read().clone());
    Span(recorders.into_iter().filter_map(|(_, recorder)| recorder(&activity)).collect())
}

impl Span {
    #[inline]
    pub fn end<T>(self, result: &Result<T, impl Display>) {
        if !self.0.is_empty() {
            let error = result.as_ref().err().map(ToString::to_string);
            self.0.into_iter().for_each(|ending| ending(error.clone()));
        }
    }
}
