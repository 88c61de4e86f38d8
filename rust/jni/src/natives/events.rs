//! Queries and cancels events, and completes user events.

use super::natives;
use crate::bridge::handles::{self, Handle};
use crate::bridge::records::EventProfile;
use crate::bridge::upcalls::{NO_ARGUMENT, Upcall};
use crate::bridge::{NativeMethod, Request};
use clove::{Context, Event, Profile, Result, Stage, Status, UserEvent};
use std::sync::Arc;

pub fn list_methods() -> Vec<NativeMethod> {
    natives![
        create_user_event,
        set_user_event_status,
        get_event_status,
        get_event_type,
        get_event_profile,
        cancel_event,
        add_event_callback,
        add_result_callback,
    ]
}

fn create_user_event(context: Context) -> Result<Handle> {
    Ok(handles::insert(Arc::new(UserEvent::new(&context))))
}

fn set_user_event_status(event: Arc<UserEvent>, status: i32) -> Result<()> {
    event.set_status(status)
}

fn get_event_status(event: Event) -> Result<i32> {
    Ok(event.status().code())
}

fn get_event_type(event: Event) -> Result<u32> {
    Ok(event.command_type())
}

fn get_event_profile(event: Event) -> Result<EventProfile> {
    let Profile { queued, submitted, started, ended } = event.profile()?;
    let [queued, submitted, started, ended] = [queued, submitted, started, ended].map(|time| time as usize);
    Ok(EventProfile { queued, submitted, started, ended })
}

fn cancel_event(event: Event) -> Result<()> {
    event.cancel();
    Ok(())
}

fn add_event_callback(event: Event, listener: Upcall) -> Result<()> {
    event.on_status(Stage::Ended, move |status| match status {
        Status::Failed(error) => listener.notify(error),
        _ => listener.notify(NO_ARGUMENT),
    });
    Ok(())
}

fn add_result_callback(event: Event, listener: Upcall, request: Request) -> Result<()> {
    request.caller.run(|| event.on_result(move |result| listener.notify(result.err())));
    Ok(())
}
