//! Calls into Java from any thread, through the static methods of `dev.clove.Upcalls`.

use super::Result;
use super::convert::{FromJava, IntoJava, java_types, non_null};
use super::records::Mapping;
use super::references::{GlobalRef, WeakClass, with_java};
use clove::{Code, Error};
use jni::objects::{JClass, JObject, JString, JThrowable};
use jni::refs::Global;
use jni::sys::{jlong, jobject};
use jni::{Env, JValue, jni_sig, jni_str};
use std::sync::{Arc, OnceLock};

static CLASS: OnceLock<WeakClass> = OnceLock::new();

pub(super) fn load(env: &mut Env) -> Result<()> {
    let class = WeakClass::find(env, jni_str!("dev/clove/Upcalls"))?;
    CLASS.get_or_init(|| class);
    Ok(())
}

fn get_class<'local>(env: &mut Env<'local>) -> Result<JClass<'local>> {
    CLASS.get().expect("natives are registered after the class is found").upgrade(env)
}

/// Calls a static method of `dev.clove.Upcalls`.
macro_rules! call_java {
    ($env:expr, $name:literal, $signature:literal $(, $argument:expr)*) => {{
        let class = get_class($env)?;
        $env.call_static_method(class, jni_str!($name), jni_sig!($signature), &[$(JValue::from($argument)),*])?
    }};
}

/// An object that Java keeps in a static table until this is dropped. Unlike a global reference, it does not keep the
/// class loader alive, so it suits objects that a program may never release.
pub(super) struct RetainedObject(jlong);

impl RetainedObject {
    pub fn new(env: &mut Env, object: &JObject) -> Result<Self> {
        Ok(Self(call_java!(env, "retain", "(Ljava/lang/Object;)J", object).j()?))
    }

    pub fn get<'local>(&self, env: &mut Env<'local>) -> Result<JObject<'local>> {
        Ok(call_java!(env, "getRetained", "(J)Ljava/lang/Object;", self.0).l()?)
    }
}

impl Drop for RetainedObject {
    fn drop(&mut self) {
        // This fails if the table has been unloaded.
        let _ = with_java(|env| Ok(call_java!(env, "releaseRetained", "(J)V", self.0).v()?));
    }
}

/// A `dev.clove.Upcall` that pending work calls. It keeps the class loader alive.
pub struct Upcall(GlobalRef);

/// A `dev.clove.Upcall` that stays registered for the life of an object.
pub struct Listener(RetainedObject);

/// The payload of an error that Java throws as this exception, instead of as a CLException.
pub(super) struct Rethrown(pub Global<JThrowable<'static>>);

java_types! {
    Upcall => jobject, "Ldev/clove/Upcall;";
    Listener => jobject, "Ldev/clove/Upcall;";
    Error => jobject, "Ljava/lang/Throwable;";
}

impl FromJava for Upcall {
    unsafe fn from_java(env: &mut Env, raw: jobject) -> Result<Self> {
        // SAFETY: the reference is valid.
        unsafe { GlobalRef::from_java(env, raw) }.map(Self)
    }
}

impl FromJava for Listener {
    unsafe fn from_java(env: &mut Env, raw: jobject) -> Result<Self> {
        // SAFETY: the reference is valid.
        let listener = unsafe { JObject::from_raw(env, non_null(raw, "the listener")?) };
        RetainedObject::new(env, &listener).map(Self)
    }
}

/// Calls `upcall`, and returns its result.
fn invoke<'local>(
    env: &mut Env<'local>,
    upcall: &JObject,
    argument: impl IntoJava<Raw = jobject>,
) -> Result<JObject<'local>> {
    let argument = argument.into_java(env)?;
    // SAFETY: it is a new local reference.
    let argument = unsafe { JObject::from_raw(env, argument) };
    Ok(call_java!(env, "invoke", "(Ldev/clove/Upcall;Ljava/lang/Object;)Ljava/lang/Object;", upcall, &argument).l()?)
}

/// The argument of an upcall that takes none.
pub const NO_ARGUMENT: Option<String> = None;

impl Listener {
    /// If the JVM cannot run the call, there is no caller to report that to.
    pub fn notify(&self, argument: impl IntoJava<Raw = jobject>) {
        let _ = with_java(|env| {
            let listener = self.0.get(env)?;
            invoke(env, &listener, argument).map(drop)
        });
    }
}

impl Upcall {
    /// As [`Listener::notify`].
    pub fn notify(&self, argument: impl IntoJava<Raw = jobject>) {
        let _ = with_java(|env| invoke(env, self.0.as_object(), argument).map(drop));
    }

    /// Returns the text of a header, or `None` if the class path does not have it.
    pub fn read_header(&self, name: &str) -> Option<String> {
        let text = with_java(|env| {
            let text = invoke(env, self.0.as_object(), name.to_owned())?;
            // SAFETY: `ClassPathHeaders` returns a String or null.
            unsafe { Option::<String>::from_java(env, text.as_raw()) }
        });
        text.ok()?
    }

    pub fn run_native_kernel(&self, memories: Vec<Mapping>) -> clove::Result<()> {
        with_java(|env| {
            let thrown = invoke(env, self.0.as_object(), memories)?;
            check_thrown(env, &thrown, "the native kernel")
        })
    }
}

/// Fails unless `thrown` is null. It then becomes the cause of the exception that a waiting thread gets.
fn check_thrown(env: &mut Env, thrown: &JObject, source: &str) -> Result<()> {
    if thrown.is_null() {
        return Ok(());
    }
    let text = env.call_method(thrown, jni_str!("toString"), jni_sig!("()Ljava/lang/String;"), &[])?.l()?;
    let text = env.cast_local::<JString>(text)?.try_to_string(env)?;
    let error = Error::new(Code::OUT_OF_RESOURCES, format!("{source} threw {text}"));
    Err(error.with_payload(Arc::new(RetainedObject::new(env, thrown)?)).into())
}

impl IntoJava for Error {
    fn into_java(self, env: &mut Env) -> Result<jobject> {
        Ok(create_exception(env, &self)?.into_raw())
    }
}

pub(super) fn create_exception<'local>(env: &mut Env<'local>, error: &Error) -> Result<JThrowable<'local>> {
    if let Some(Rethrown(exception)) = error.payload().and_then(|payload| payload.downcast_ref()) {
        return Ok(env.new_local_ref(exception)?);
    }
    let cause = match error.payload().and_then(|payload| payload.downcast_ref::<RetainedObject>()) {
        Some(cause) => cause.get(env)?,
        None => JObject::null(),
    };
    let (code, message) = (error.code().0, JObject::from(JString::new(env, error.message())?));
    let exception = call_java!(
        env,
        "createException",
        "(ILjava/lang/String;Ljava/lang/Throwable;)Ljava/lang/Throwable;",
        code,
        &message,
        &cause
    );
    Ok(env.cast_local::<JThrowable>(exception.l()?)?)
}

/// Writes a kernel's output to `System.out`.
pub fn print(text: &[u8]) -> clove::Result<()> {
    let (address, size) = (text.as_ptr().expose_provenance() as jlong, text.len() as jlong);
    with_java(|env| {
        let thrown = call_java!(env, "print", "(JJ)Ljava/lang/Throwable;", address, size).l()?;
        check_thrown(env, &thrown, "writing printf output to System.out")
    })
}

/// Returns the system property `clove.buildOptions`.
pub fn get_build_options() -> Option<String> {
    let text = with_java(|env| {
        let text = call_java!(env, "getBuildOptions", "()Ljava/lang/String;").l()?;
        // SAFETY: the method returns a String or null.
        unsafe { Option::<String>::from_java(env, text.as_raw()) }
    });
    text.ok()?
}

/// Frees unreachable Java objects after an allocation has failed, and returns whether to retry it.
pub fn reclaim_memory(attempt: u32) -> bool {
    with_java(|env| Ok(call_java!(env, "reclaimMemory", "(I)Z", attempt as i32).z()?)).unwrap_or(false)
}

/// Calls `allocate`, and repeats it while it fails for lack of memory that the garbage collector may yet free.
pub fn retry_allocation<T>(mut allocate: impl FnMut() -> clove::Result<T>) -> clove::Result<T> {
    let mut attempt = 0;
    loop {
        match allocate() {
            Err(error) if error.code() == Code::MEM_OBJECT_ALLOCATION_FAILURE && reclaim_memory(attempt) => {
                attempt += 1
            }
            result => return result,
        }
    }
}
