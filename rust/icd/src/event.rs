//! Events and wait lists.

use crate::context::Context;
use crate::info_value::InfoValue;
use crate::object::{Object, object_kind};
use crate::params::{Callback, Out, UserData, borrow_list};
use crate::queue::Queue;
use clove::cl::*;
use clove::{Code, Error, Result, Stage, Status, UserEvent, ensure, error};
use smallvec::SmallVec;
use std::ffi::c_void;

pub enum Event {
    Command(clove::Event, Object<Queue>),
    User(UserEvent, Object<Context>),
}

object_kind!(
    Event,
    INVALID_EVENT,
    /// A pending callback or a waiting thread refers to the event, so dropping it would come too late.
    fn on_last_release(&self) {
        if let Self::User(user, _) = self {
            user.abandon();
        }
    }
);

impl Event {
    fn core(&self) -> &clove::Event {
        match self {
            Self::Command(event, _) => event,
            Self::User(user, _) => user.event(),
        }
    }
}

pub type WaitList = SmallVec<clove::Event, 4>;

crate::params::params! {
    [] WaitList = |count: cl_uint, raw: *const cl_event| {
        if count == 0 && raw.is_null() {
            return Ok(WaitList::new());
        }
        let core = |&handle| Ok(Object::<Event>::from_handle(handle)?.core().clone());
        let events = borrow_list(count, raw).and_then(|handles| handles.iter().map(core).collect());
        events.map_err(|error| Error::new(Code::INVALID_EVENT_WAIT_LIST, error.message()))
    };
}

/// Stores a handle for a command's event in `out`, unless that is null.
pub fn return_event(queue: &Object<Queue>, event: clove::Event, out: Out<cl_event>) {
    if out.is_present() {
        out.set(Object::create(Event::Command(event, queue.clone())));
    }
}

/// The list of `clWaitForEvents`, which cannot be empty.
pub fn check_awaited_events(events: &[Object<Event>]) -> Result<WaitList> {
    ensure!(!events.is_empty(), INVALID_VALUE, "num_events is 0");
    Ok(events.iter().map(|event| event.core().clone()).collect())
}

/// Blocks until `events` have completed. A failed command results in `CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST` and
/// not its own code: bindings repeat a call that reports a lack of resources, and the second call would succeed.
pub fn wait_all(events: &[clove::Event]) -> Result<()> {
    clove::Event::wait_all(events).map_err(|error| {
        let has_failed = events.iter().any(|event| matches!(event.status(), Status::Failed(_)));
        if has_failed { error!(EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "{error}") } else { error }
    })
}

entries! {
    plain fn wait_for_events(events[count]: Vec<Object<Event>>) {
        wait_all(&check_awaited_events(&events)?)?
    }

    query fn get_event_info(event: Object<Event>, key: u32) {
        let (queue, context) = match &*event {
            Event::Command(_, queue) => (Some(queue), &queue.context),
            Event::User(_, context) => (None, context),
        };
        match key {
            CL_EVENT_REFERENCE_COUNT => event.reference_count(),
            CL_EVENT_COMMAND_QUEUE => InfoValue::from_handle(queue),
            CL_EVENT_CONTEXT => InfoValue::from_handles([context]),
            _ => event.core().info(key)?.into(),
        }
    }

    query fn get_event_profiling_info(event: Object<Event>, key: u32) {
        event.core().profile()?.info(key)?.into()
    }

    create fn create_user_event(context: Object<Context>) {
        Object::create(Event::User(UserEvent::new(&context.core), context.clone()))
    }

    plain fn set_user_event_status(event: Object<Event>, status: i32) {
        let Event::User(user, _) = &*event else { return Err(error!(INVALID_EVENT, "event is not a user event")) };
        user.set_status(status)?
    }

    plain fn set_event_callback(
        event: Object<Event>,
        trigger_status: i32,
        callback: Callback<unsafe extern "C" fn(cl_event, cl_int, *mut c_void)>,
        data: UserData,
    ) {
        let stage = [Stage::Submitted, Stage::Running, Stage::Ended].into_iter().find(|stage| *stage as i32 == trigger_status);
        let stage = stage.ok_or_else(|| error!(INVALID_VALUE, "command_exec_callback_type is {trigger_status}, but must be CL_SUBMITTED, CL_RUNNING or CL_COMPLETE"))?;
        let (callback, event_ref) = (callback.required()?, event.clone());
        event.core().on_status(stage, move |status| {
            let status = if matches!(status, Status::Failed(_)) { status.code() } else { trigger_status };
            // SAFETY: the caller registered the function for this.
            unsafe { callback(event_ref.handle(), status, data.get()) }
        });
    }
}
