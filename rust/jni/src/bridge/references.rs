//! References to Java objects and classes, and access to the JVM from any thread.

use super::Result;
use super::convert::{FromJava, java_types, non_null};
use clove::error;
use jni::objects::{JClass, JObject};
use jni::refs::{Global, Weak};
use jni::strings::JNIStr;
use jni::sys::{self, jobject};
use jni::{Env, JavaVM};
use std::ptr;

/// Attaches one of the runtime's threads to the JVM until it exits. It is a daemon, so the JVM can exit without it.
struct Attachment(JavaVM);

impl Attachment {
    fn new(vm: JavaVM) -> Self {
        let name = c"clove".as_ptr().cast_mut();
        let mut arguments = sys::JavaVMAttachArgs { version: sys::JNI_VERSION_1_8, name, group: ptr::null_mut() };
        let (raw, mut env) = (vm.get_raw(), ptr::null_mut());
        // SAFETY: the JVM is valid, and only reads the name. If this fails, so does the call that follows.
        unsafe { ((**raw).v1_4.AttachCurrentThreadAsDaemon)(raw, &mut env, (&raw mut arguments).cast()) };
        Self(vm)
    }
}

impl Drop for Attachment {
    fn drop(&mut self) {
        let raw = self.0.get_raw();
        // SAFETY: the thread is exiting, so it has no Java frame.
        unsafe { ((**raw).v1_1.DetachCurrentThread)(raw) };
    }
}

fn attach_thread() -> Result<JavaVM> {
    let vm = JavaVM::singleton()?;
    if !vm.is_thread_attached()? {
        clove_sys::retain_thread_resource(|| Attachment::new(vm.clone()));
    }
    Ok(vm)
}

/// Runs `action` in a new local frame. An exception that it throws is cleared and returned.
pub(super) fn try_with_java<T>(action: impl FnOnce(&mut Env) -> Result<T>) -> Result<T> {
    attach_thread()?.attach_current_thread(action)
}

/// As [`try_with_java`], with the runtime's error type.
pub(super) fn with_java<T>(action: impl FnOnce(&mut Env) -> Result<T>) -> clove::Result<T> {
    Ok(try_with_java(action)?)
}

/// A strong reference to a Java object. It may be dropped on any thread.
pub struct GlobalRef(Global<JObject<'static>>);

java_types!(GlobalRef => jobject, "Ljava/lang/Object;";);

impl GlobalRef {
    pub(super) fn new(env: &Env, object: &JObject) -> Result<Self> {
        Ok(Self(env.new_global_ref(object)?))
    }

    pub(super) fn as_object(&self) -> &JObject<'static> {
        &self.0
    }
}

impl FromJava for GlobalRef {
    unsafe fn from_java(env: &mut Env, raw: jobject) -> Result<Self> {
        // SAFETY: the reference is valid.
        Self::new(env, &unsafe { JObject::from_raw(env, non_null(raw, "the object")?) })
    }
}

impl Drop for GlobalRef {
    fn drop(&mut self) {
        // Otherwise deleting the reference would attach and detach a worker each time, which is slow.
        let _ = attach_thread();
    }
}

/// A class of the Java library, which this does not keep from being unloaded.
pub(super) struct WeakClass(Weak<JClass<'static>>);

impl WeakClass {
    /// Must be called from Java, because other threads do not know the library's class loader.
    pub fn find(env: &mut Env, name: &JNIStr) -> Result<Self> {
        let class = env.find_class(name)?;
        Ok(Self(env.new_weak_ref(class)?))
    }

    pub fn upgrade<'local>(&self, env: &mut Env<'local>) -> Result<JClass<'local>> {
        Ok(self.0.upgrade_local(env)?.ok_or_else(|| error!(INVALID_OPERATION, "Clove's classes have been unloaded"))?)
    }
}
