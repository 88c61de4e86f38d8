//! The thread of `dev.clove.Cleanup`. It is native because a Java thread's stack would keep the class loader alive.

use super::references::{GlobalRef, with_java};
use clove::{Result, error};
use jni::objects::JObject;
use jni::{JValue, jni_sig, jni_str};
use parking_lot::Mutex;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread::{self, JoinHandle};

static THREAD: Mutex<Option<(JoinHandle<()>, Arc<GlobalRef>)>> = Mutex::new(None);
static IS_STOPPING: AtomicBool = AtomicBool::new(false);

/// Starts the thread, unless it is running. It runs each reference that arrives in `queue`, a `ReferenceQueue`.
pub fn start(queue: GlobalRef) -> Result<()> {
    let mut running = THREAD.lock();
    if running.is_none() {
        let queue = Arc::new(queue);
        let shared_queue = queue.clone();
        let handle = thread::Builder::new().name("clove-cleaner".into()).spawn(move || run(&shared_queue));
        let handle =
            handle.map_err(|cause| error!(OUT_OF_HOST_MEMORY, "failed to spawn the cleaner thread: {cause}"))?;
        *running = Some((handle, queue));
    }
    Ok(())
}

fn run(queue: &GlobalRef) {
    let _guard = clove_sys::ThreadResourceGuard;
    while !IS_STOPPING.load(SeqCst) {
        // An interrupt or a failed cleanup must not stop later cleanups.
        let _ = with_java(|env| {
            let signature = jni_sig!("()Ljava/lang/ref/Reference;");
            let reference = env.call_method(queue.as_object(), jni_str!("remove"), signature, &[])?.l()?;
            if !IS_STOPPING.load(SeqCst) {
                env.call_method(reference, jni_str!("run"), jni_sig!("()V"), &[])?;
            }
            Ok(())
        });
    }
}

/// Wakes the thread with an empty reference, and joins it.
pub(super) fn stop() -> Result<()> {
    let Some((handle, queue)) = THREAD.lock().take() else { return Ok(()) };
    IS_STOPPING.store(true, SeqCst);
    with_java(|env| {
        let signature = jni_sig!("(Ljava/lang/Object;Ljava/lang/ref/ReferenceQueue;)V");
        let arguments = [JValue::Object(&JObject::null()), JValue::Object(queue.as_object())];
        let reference = env.new_object(jni_str!("java/lang/ref/WeakReference"), signature, &arguments)?;
        env.call_method(reference, jni_str!("enqueue"), jni_sig!("()Z"), &[])?;
        Ok(())
    })?;
    handle.join().map_err(|_| error!(OUT_OF_RESOURCES, "the cleaner thread panicked"))
}
