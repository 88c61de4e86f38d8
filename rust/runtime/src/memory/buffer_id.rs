//! Small numbers that identify the live buffers. The CPU device makes pointers from them, which then stay valid from
//! one launch to the next.

use crate::{Result, ensure};
use parking_lot::Mutex;
use std::collections::VecDeque;

const ID_COUNT: u32 = 1 << 22;
/// An id is reused only after this many others have been freed, so that a dangling pointer is likely to fault.
const QUARANTINE_LENGTH: usize = 1 << 12;

/// The first id that has never been used, and the freed ones, the oldest first.
static IDS: Mutex<(u32, VecDeque<u32>)> = Mutex::new((0, VecDeque::new()));

pub(super) struct BufferId(pub u32);

impl BufferId {
    pub fn allocate() -> Result<Self> {
        let (next, freed) = &mut *IDS.lock();
        if (freed.len() > QUARANTINE_LENGTH || *next == ID_COUNT)
            && let Some(id) = freed.pop_front()
        {
            return Ok(Self(id));
        }
        ensure!(*next < ID_COUNT, OUT_OF_RESOURCES, "over {ID_COUNT} live memory objects have been kernel arguments");
        *next += 1;
        Ok(Self(*next - 1))
    }
}

impl Drop for BufferId {
    fn drop(&mut self) {
        IDS.lock().1.push_back(self.0);
    }
}
