//! One of the driver's queues, with pending work.
//!
//! An event costs a driver about half as much again as a launch. So work gets none unless it is timed, and one marker
//! signals the completion of all that came before it.

use crate::api::Object;
use crate::buffer::Buffer;
use crate::device_context::DeviceContext;
use crate::kernel::DriverKernel;
use crate::transfer;
use clove_runtime::backend::{Stream, Ticket, Window, Work};
use clove_runtime::cl::*;
use clove_runtime::{Error, HostMemory, Profile, Result, error};
use parking_lot::{Mutex, MutexGuard};
use std::any::Any;
use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release};

pub struct DriverStream {
    is_timed: bool,
    /// The last ticket that is known to have completed. It is read with no lock, as issuing holds that for long.
    last_completed: AtomicU64,
    state: Mutex<State>,
    queue: Object,
    device_context: Arc<DeviceContext>,
}

#[derive(Default)]
struct State {
    /// Tickets count from 1.
    issued: Ticket,
    /// Events that are not known to have completed, each with the last ticket that it follows.
    marks: VecDeque<(Ticket, Arc<Object>)>,
    /// Copies of what writes send, as the driver may read them at any time until the write completes.
    staged: VecDeque<(Ticket, HostMemory)>,
    /// When each timed launch was issued, and its event.
    timed: BTreeMap<Ticket, (u64, Object)>,
    /// The host's time less the device's.
    clock_offset: Option<i128>,
}

impl DriverStream {
    pub fn new(device_context: Arc<DeviceContext>, is_timed: bool) -> Result<Self> {
        let queue = device_context.create_queue(if is_timed { CL_QUEUE_PROFILING_ENABLE } else { 0 })?;
        Ok(Self { is_timed, last_completed: 0.into(), state: Mutex::default(), queue, device_context })
    }

    fn is_known_completed(&self, ticket: Ticket) -> bool {
        ticket <= self.last_completed.load(Acquire)
    }

    fn mark_locked(&self, state: &mut State) -> Result<()> {
        if state.marks.back().map_or(self.last_completed.load(Acquire), |(ticket, _)| *ticket) < state.issued {
            state.marks.push_back((state.issued, Arc::new(self.queue.enqueue_marker()?)));
        }
        Ok(())
    }

    /// Returns the first mark that follows `ticket`, unless that is known to have completed.
    fn find_mark(&self, state: &mut State, ticket: Ticket) -> Result<Option<(Ticket, Arc<Object>)>> {
        if self.is_known_completed(ticket) {
            return Ok(None);
        }
        if state.marks.back().is_none_or(|(last, _)| *last < ticket) {
            self.mark_locked(state)?;
        }
        Ok(state.marks.iter().find(|(last, _)| *last >= ticket).cloned())
    }

    fn wait_locked(&self, state: &mut MutexGuard<State>, ticket: Ticket) -> Result<()> {
        let Some((completed, event)) = self.find_mark(state, ticket)? else { return Ok(()) };
        MutexGuard::unlocked(state, || event.wait()).map_err(|cause| {
            Error::new(cause.code(), format!("work failed on the device, as when a kernel goes out of bounds: {cause}"))
        })?;
        self.last_completed.fetch_max(completed, Release);
        while state.marks.pop_front_if(|(last, _)| *last <= completed).is_some() {}
        while state.staged.pop_front_if(|(last, _)| *last <= completed).is_some() {}
        Ok(())
    }
}

impl Stream for DriverStream {
    fn issue(&self, work: Work) -> Result<Ticket> {
        let (Self { device_context, queue, .. }, mut state) = (self, self.state.lock());
        // Work that is rejected halfway has a ticket too, so that what it left in the queue is waited for.
        state.issued += 1;
        let ticket = state.issued;
        match work {
            Work::Copy { from, to, region } => match from.buffer.host() {
                Some(host) => {
                    let span = from.window.span(region);
                    let copy = HostMemory::from_vec(host.slice(span.start, span.len())?.to_vec::<u8>());
                    let windows = [Window { offset: 0, ..from.window }, to.window];
                    let (_, copy) = state.staged.push_back_mut((ticket, copy));
                    let target = Buffer::downcast(device_context, to.buffer)?.for_writing();
                    // SAFETY: the copy is kept until this ticket or the whole queue has completed.
                    unsafe { transfer::write(queue, copy, target, windows, region, CL_FALSE) }?;
                }
                None => transfer::copy(device_context, queue, from, to, region)?,
            },
            Work::Fill { to, region, pattern } => transfer::fill(device_context, queue, to, region, pattern)?,
            Work::Launch { kernel, grid, arguments } => {
                let kernel = (kernel as &dyn Any).downcast_ref::<DriverKernel>();
                let kernel =
                    kernel.ok_or_else(|| error!(INVALID_KERNEL, "the kernel belongs to another kind of device"))?;
                let issued = if self.is_timed { Profile::now() } else { 0 };
                if let Some(event) = kernel.enqueue(queue, grid, arguments, self.is_timed)? {
                    state.timed.insert(ticket, (issued, event));
                }
            }
        }
        Ok(ticket)
    }

    fn mark(&self) -> Result<Ticket> {
        let mut state = self.state.lock();
        self.mark_locked(&mut state).map(|()| state.issued)
    }

    fn has_ended(&self, ticket: Ticket) -> bool {
        if self.is_known_completed(ticket) {
            return true;
        }
        let mark = self.find_mark(&mut self.state.lock(), ticket);
        // A failure counts as completion, and `wait` then reports it.
        mark.and_then(|mark| mark.map_or(Ok(true), |(_, event)| event.is_completed())).unwrap_or(true)
    }

    fn wait(&self, ticket: Ticket) -> Result<Option<Range<u64>>> {
        if self.is_known_completed(ticket) && !self.is_timed {
            return Ok(None);
        }
        let mut state = self.state.lock();
        let timed = state.timed.remove(&ticket);
        self.wait_locked(&mut state, ticket)?;
        let Some((issued, event)) = timed else { return Ok(None) };
        let time = |key| query!(event, clGetEventProfilingInfo(key)).map(|value| value.number());
        let (start, end) = (time(CL_PROFILING_COMMAND_START)?, time(CL_PROFILING_COMMAND_END)?);
        // The device has a clock of its own. The launch began after it was issued and has completed by now, which
        // bounds the difference. Raising that as little as it must keeps both the durations and the order.
        let [issued, now, start, end] = [issued, Profile::now(), start, end].map(i128::from);
        let offset = state.clock_offset.unwrap_or(i128::MIN).max(issued - start).min(now - end);
        state.clock_offset = Some(offset);
        Ok(Some((start + offset).max(issued) as u64..(end + offset) as u64))
    }
}

impl Drop for DriverStream {
    fn drop(&mut self) {
        if !self.state.get_mut().staged.is_empty() {
            let _ = self.queue.finish();
        }
    }
}
