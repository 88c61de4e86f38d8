//! Decodes the `request` parameter that `dev.clove.Waits` encodes.

use super::Result;
use super::convert::{FromJava, java_types};
use clove::Caller;
use jni::Env;
use jni::sys::jlong;

const RETURN_EVENT: jlong = 1;
const WAIT: jlong = 2;
const MAY_SLEEP: jlong = 4;
const THREAD_ID_SHIFT: u32 = 3;

/// Identifies the calling Java thread, and says how it awaits the call's result.
#[derive(Clone, Copy)]
pub struct Request {
    pub caller: Caller,
    pub completion: Completion,
    /// False for a virtual thread, which must release its carrier instead.
    pub may_sleep: bool,
}

/// What a native method does with the event of the command that it has enqueued.
#[derive(Clone, Copy)]
pub enum Completion {
    Ignore,
    ReturnEvent,
    Wait,
}

java_types!(Request => jlong, "J";);

impl FromJava for Request {
    unsafe fn from_java(_: &mut Env, raw: jlong) -> Result<Self> {
        let completion = match raw & (RETURN_EVENT | WAIT) {
            RETURN_EVENT => Completion::ReturnEvent,
            WAIT => Completion::Wait,
            _ => Completion::Ignore,
        };
        let caller = Caller::from_id(raw as u64 >> THREAD_ID_SHIFT);
        Ok(Self { caller, completion, may_sleep: raw & MAY_SLEEP != 0 })
    }
}
