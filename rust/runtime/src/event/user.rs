//! Events that the application completes.

use super::{Event, Profile, State, Status};
use crate::failure::Submission;
use crate::{Code, Context, Error, Result, cl, ensure, error};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// An event that the host completes. If it is dropped before that it fails, so that nothing waits for it forever.
#[derive(Debug)]
pub struct UserEvent {
    event: Event,
    is_set: AtomicBool,
}

impl UserEvent {
    pub fn new(context: &Context) -> Self {
        let state = State::new(Status::Submitted, Profile::default());
        Self {
            event: Event::new(context, None, cl::CL_COMMAND_USER, 0, Submission::NONE, state),
            is_set: AtomicBool::new(false),
        }
    }

    pub fn event(&self) -> &Event {
        &self.event
    }

    /// Completes the event with 0, or fails it with a negative code. This works once.
    pub fn set_status(&self, code: i32) -> Result<()> {
        ensure!(code <= 0, INVALID_VALUE, "a user event's status is set to 0 or a negative code, not {code}");
        let failure = (code < 0).then(|| Error::new(Code(code), format!("a user event was given the status {code}")));
        ensure!(self.complete(failure), INVALID_OPERATION, "the user event's status has been set already");
        Ok(())
    }

    /// Fails the event unless its status has been set, as dropping it does.
    pub fn abandon(&self) {
        if !self.is_set.load(Relaxed) {
            self.complete(Some(error!(INVALID_EVENT, "a user event was released before its status was set")));
        }
    }

    fn complete(&self, failure: Option<Error>) -> bool {
        let is_first = !self.is_set.swap(true, Relaxed);
        if is_first {
            self.event.complete(failure, None).into_iter().for_each(Event::dispatch);
        }
        is_first
    }
}

impl Drop for UserEvent {
    fn drop(&mut self) {
        self.abandon();
    }
}
