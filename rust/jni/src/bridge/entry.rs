//! Turns a plain Rust function into a native method. Every call from Java passes through [`call_guarded`].

use super::convert::{FromJava, IntoJava};
use super::{Failure, Result, upcalls};
use clove::Error;
use heck::ToLowerCamelCase;
use jni::strings::{JNIStr, JNIString};
use jni::{Env, EnvUnowned, Outcome, jni_str, sys};
use std::ffi::c_void;

/// A static native method.
pub struct NativeMethod {
    name: String,
    signature: String,
    entry: *mut c_void,
}

impl NativeMethod {
    /// Creates the method whose name is `name` in camel case. `function` may capture nothing.
    pub fn new<Arguments, F: Function<Arguments>>(name: &str, _function: F) -> Self {
        Self { name: name.to_lower_camel_case(), signature: F::signature(), entry: F::entry() }
    }
}

/// Binds native methods to their Java classes.
pub struct Registrar<'env, 'local>(&'env mut Env<'local>);

impl<'env, 'local> Registrar<'env, 'local> {
    pub(super) fn new(env: &'env mut Env<'local>) -> Self {
        Self(env)
    }

    /// Every native method of the class must be static.
    pub fn register(&mut self, class_name: &JNIStr, methods: &[NativeMethod]) -> Result<()> {
        let class = self.0.find_class(class_name)?;
        for method in methods {
            let (name, signature) = (JNIString::new(&method.name), JNIString::new(&method.signature));
            // SAFETY: the entry point and the signature are derived from the same types.
            unsafe {
                let method = jni::NativeMethod::from_raw_parts(&name, &signature, method.entry);
                self.0.register_native_methods(&class, &[method])
            }?;
        }
        Ok(())
    }

    #[cfg(debug_assertions)]
    pub fn register_if_present(&mut self, class_name: &JNIStr, methods: &[NativeMethod]) -> Result<()> {
        if self.0.find_class(class_name).is_err() {
            self.0.exception_clear();
            return Ok(());
        }
        self.register(class_name, methods)
    }
}

/// Runs a native method's body, and turns its error or its panic into an exception.
fn call_guarded<T: Default>(mut env: EnvUnowned, body: impl FnOnce(&mut Env) -> Result<T>) -> T {
    let outcome = env.with_env(|env| -> Result<T> {
        let result = Error::catch(|| Ok(body(env))).unwrap_or_else(|panic| Err(panic.into()));
        result.or_else(|failure| throw(env, failure).map(|()| T::default()))
    });
    match outcome.into_outcome() {
        Outcome::Ok(value) => value,
        // An exception is pending, and the JVM ignores the value.
        Outcome::Err(_) | Outcome::Panic(_) => T::default(),
    }
}

#[cold]
fn throw(env: &mut Env, failure: Failure) -> Result<()> {
    if env.exception_check() {
        return Ok(());
    }
    if let Failure::Null(_) = failure {
        return Ok(env.throw_new(jni_str!("java/lang/NullPointerException"), JNIString::new(failure.to_string()))?);
    }
    let exception = upcalls::create_exception(env, &failure.into())?;
    Ok(env.throw(exception)?)
}

/// A function whose arguments and result can cross the bridge.
pub trait Function<Arguments> {
    fn signature() -> String;
    fn entry() -> *mut c_void;
}

/// Implements [`Function`] for these arguments, and for every shorter list.
macro_rules! functions {
    (@one $($A:ident $a:ident)*) => {
        impl<F, R: IntoJava, $($A: FromJava),*> Function<($($A,)*)> for F
        where
            F: Fn($($A),*) -> clove::Result<R> + Copy,
        {
            fn signature() -> String {
                let arguments: &[String] = &[$($A::descriptor()),*];
                format!("({}){}", arguments.concat(), R::descriptor())
            }

            fn entry() -> *mut c_void {
                extern "system" fn entry<F, R: IntoJava, $($A: FromJava),*>(
                    env: EnvUnowned,
                    _class: sys::jclass,
                    $($a: $A::Raw),*
                ) -> R::Raw
                where
                    F: Fn($($A),*) -> clove::Result<R> + Copy,
                {
                    const { assert!(size_of::<F>() == 0) };
                    // SAFETY: the type has no bytes and is `Copy`, and `NativeMethod::new` was given a value of it.
                    let function: F = unsafe { std::mem::zeroed() };
                    call_guarded(env, |env| {
                        // SAFETY: the JVM passes what the registered signature says.
                        $(let $a = unsafe { $A::from_java(env, $a) }?;)*
                        function($($a),*)?.into_java(env)
                    })
                }
                entry::<F, R, $($A),*> as *mut c_void
            }
        }
    };
    () => { functions!(@one); };
    ($First:ident $first:ident $($A:ident $a:ident)*) => {
        functions!(@one $First $first $($A $a)*);
        functions!($($A $a)*);
    };
}

functions!(A a B b C c D d E e G g H h I i J j K k L l M m N n O o);
