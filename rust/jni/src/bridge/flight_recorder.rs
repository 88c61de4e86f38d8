//! Reports activities to JDK Flight Recorder, through `dev.clove.FlightEvents`.

use super::references::{GlobalRef, WeakClass, try_with_java, with_java};
use super::upcalls::RetainedObject;
use clove_trace::{Activity, Ending, Work};
use jni::objects::{JClass, JClassLoader, JString};
use jni::{Env, JValue, jni_sig, jni_str};
use std::sync::OnceLock;

/// It is resolved only once a recording needs it, since the runtime image may have no flight recorder.
static CLASS: OnceLock<WeakClass> = OnceLock::new();

/// Defines `dev.clove.RecordingListener` in `loader`, for which Java has no public method, and registers `callback`.
pub fn register_recording_listener(loader: GlobalRef, class_file: Vec<u8>, callback: GlobalRef) -> clove::Result<()> {
    with_java(|env| {
        let loader = env.new_cast_local_ref::<JClassLoader>(loader.as_object())?;
        let class = env.define_class(Some(jni_str!("dev/clove/RecordingListener")), &loader, &class_file)?;
        let arguments = [JValue::Object(callback.as_object())];
        Ok(env.call_static_method(class, jni_str!("register"), jni_sig!("(Ljava/lang/Runnable;)V"), &arguments)?.v()?)
    })
}

pub fn set_flight_recording(is_enabled: bool) -> clove::Result<()> {
    if is_enabled {
        let class = with_java(|env| WeakClass::find(env, jni_str!("dev/clove/FlightEvents")))?;
        CLASS.get_or_init(|| class);
    }
    clove_trace::set_recorder("flight recorder", is_enabled.then_some(begin_event));
    Ok(())
}

fn get_class<'local>(env: &mut Env<'local>) -> super::Result<JClass<'local>> {
    CLASS.get().expect("the recorder is set after the class is found").upgrade(env)
}

/// If the JVM cannot record an event, the activity goes on without it.
fn begin_event(activity: &Activity) -> Option<Ending> {
    let (method, texts, numbers) = match activity {
        Activity::Build { device_name, options } => (jni_str!("beginBuild"), [&**device_name, options], None),
        Activity::Compilation { kernel_name, tier } => (jni_str!("beginCompilation"), [&**kernel_name, tier], None),
        Activity::Command { queue_number, device_name, work } => {
            let (method, name, amount) = match work {
                Work::Launch { kernel_name, work_item_count } => {
                    (jni_str!("beginLaunch"), &**kernel_name, work_item_count)
                }
                Work::Transfer { operation, byte_count } => (jni_str!("beginTransfer"), *operation, byte_count),
            };
            (method, [&**device_name, name], Some([*queue_number as i64, *amount as i64]))
        }
    };
    let event = try_with_java(|env| {
        let (class, first, second) = (get_class(env)?, JString::new(env, texts[0])?, JString::new(env, texts[1])?);
        let mut arguments = vec![JValue::Object(&first), JValue::Object(&second)];
        arguments.extend(numbers.into_iter().flatten().map(JValue::Long));
        let signature = match numbers {
            Some(_) => jni_sig!("(Ljava/lang/String;Ljava/lang/String;JJ)Ljava/lang/Object;"),
            None => jni_sig!("(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/Object;"),
        };
        let event = env.call_static_method(class, method, signature, &arguments)?.l()?;
        // A kernel that never ends must not keep the class loader alive.
        RetainedObject::new(env, &event)
    })
    .ok()?;
    Some(Box::new(move |error| drop(end_event(&event, error))))
}

fn end_event(event: &RetainedObject, error: Option<String>) -> super::Result<()> {
    try_with_java(|env| {
        let error = error.map(|text| JString::new(env, text)).transpose()?.unwrap_or_default();
        let (class, event) = (get_class(env)?, event.get(env)?);
        let arguments = [JValue::Object(&event), JValue::Object(&error)];
        let signature = jni_sig!("(Ljava/lang/Object;Ljava/lang/String;)V");
        Ok(env.call_static_method(class, jni_str!("endActivity"), signature, &arguments)?.v()?)
    })
}
