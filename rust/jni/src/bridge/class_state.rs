//! Queries whether a class has been initialized, for which the JDK has no public API.

use super::GlobalRef;
use super::references::try_with_java;
use jni::{JValue, jni_sig, jni_str};

/// Returns whether the static initializer of `class` has completed, or false if this JDK lacks the internal method.
pub fn is_class_initialized(class: &GlobalRef) -> bool {
    let result = try_with_java(|env| {
        let signature = jni_sig!("()Ljdk/internal/misc/Unsafe;");
        let internals =
            env.call_static_method(jni_str!("jdk/internal/misc/Unsafe"), jni_str!("getUnsafe"), signature, &[]);
        let (name, signature) = (jni_str!("shouldBeInitialized"), jni_sig!("(Ljava/lang/Class;)Z"));
        Ok(!env.call_method(internals?.l()?, name, signature, &[JValue::Object(class.as_object())])?.z()?)
    });
    result.unwrap_or(false)
}
