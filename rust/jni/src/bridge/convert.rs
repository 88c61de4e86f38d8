//! Converts numbers, strings and arrays between Java and Rust.

use super::records::create_object_array;
use super::{Failure, Result};
use clove::{Info, error};
use jni::objects::{JObject, JObjectArray, JPrimitiveArray, JString, TypeArray};
use jni::sys::{jboolean, jbyte, jdouble, jint, jlong, jobject};
use jni::{Env, jni_str};

/// A Rust type that represents a Java type.
pub trait JavaType {
    type Raw: Default;
    /// Returns the JNI descriptor of the Java type.
    fn descriptor() -> String;
}

pub trait FromJava: JavaType + Sized {
    /// # Safety
    /// `raw` must be of the Java type that [`JavaType::descriptor`] names: null, or a reference valid in `env`.
    unsafe fn from_java(env: &mut Env, raw: Self::Raw) -> Result<Self>;
}

pub trait IntoJava: JavaType {
    /// An object is returned as a new local reference.
    fn into_java(self, env: &mut Env) -> Result<Self::Raw>;
}

/// A type whose `Vec` represents an array of objects.
pub trait Element: FromJava<Raw = jobject> {}

/// Declares the Java type that each Rust type represents.
macro_rules! java_types {
    ($($type:ty => $raw:ty, $descriptor:literal;)*) => {$(
        impl $crate::bridge::convert::JavaType for $type {
            type Raw = $raw;
            fn descriptor() -> String {
                $descriptor.into()
            }
        }
    )*};
}
pub(super) use java_types;

/// A `long` that is a pattern of bits, and so may be negative.
pub struct Bits(pub u64);

java_types! {
    () => (), "V";
    bool => jboolean, "Z";
    i32 => jint, "I";
    u32 => jint, "I";
    usize => jlong, "J";
    Bits => jlong, "J";
    String => jobject, "Ljava/lang/String;";
    Info => jobject, "Ljava/lang/Object;";
    Vec<u8> => jobject, "[B";
    Vec<i32> => jobject, "[I";
    Vec<usize> => jobject, "[J";
    Vec<f64> => jobject, "[D";
}

/// Conversions that need nothing from the JVM.
macro_rules! scalar_conversions {
    ($($type:ty: $from:expr, $into:expr;)*) => {$(
        impl FromJava for $type {
            unsafe fn from_java(_: &mut Env, raw: Self::Raw) -> Result<Self> {
                let from: fn(Self::Raw) -> Result<Self> = $from;
                from(raw)
            }
        }

        impl IntoJava for $type {
            fn into_java(self, _: &mut Env) -> Result<Self::Raw> {
                let into: fn(Self) -> Self::Raw = $into;
                Ok(into(self))
            }
        }
    )*};
}

scalar_conversions! {
    (): Ok, |unit| unit;
    bool: Ok, |value| value;
    i32: Ok, |number| number;
    u32: |raw| Ok(raw as u32), |number| number as jint;
    usize: convert_size, |size| size as jlong;
    Bits: |raw| Ok(Bits(raw as u64)), |bits| bits.0 as jlong;
}

fn convert_size(raw: jlong) -> Result<usize> {
    Ok(raw.try_into().map_err(|_| error!(INVALID_VALUE, "a size, offset or count is negative: {raw}"))?)
}

pub(super) fn non_null(raw: jobject, description: &'static str) -> Result<jobject> {
    if raw.is_null() { Err(Failure::Null(description)) } else { Ok(raw) }
}

impl FromJava for String {
    unsafe fn from_java(env: &mut Env, raw: jobject) -> Result<Self> {
        // SAFETY: the caller passes a String.
        Ok(unsafe { JString::from_raw(env, non_null(raw, "the string")?) }.try_to_string(env)?)
    }
}

impl IntoJava for String {
    fn into_java(self, env: &mut Env) -> Result<jobject> {
        Ok(JString::new(env, self)?.into_raw())
    }
}

impl IntoJava for Info {
    fn into_java(self, env: &mut Env) -> Result<jobject> {
        match self {
            Info::Text(text) => text.into_java(env),
            Info::Sizes(sizes) => sizes.into_java(env),
            Info::Versions(named) => {
                named.into_iter().map(|(name, _)| name).collect::<Vec<_>>().join(" ").into_java(env)
            }
            number => create_array(env, number.number().map(|number| number as jlong).as_slice()),
        }
    }
}

/// # Safety
/// `raw` must be null or an array of `T`.
unsafe fn read_array<T: TypeArray + Default>(env: &mut Env, raw: jobject) -> Result<Vec<T>> {
    // SAFETY: the caller guarantees the array's type.
    let array = unsafe { JPrimitiveArray::<T>::from_raw(env, non_null(raw, "the array")?) };
    let mut values = vec![T::default(); array.len(env)?];
    array.get_region(env, 0, &mut values)?;
    Ok(values)
}

fn create_array<T: TypeArray>(env: &mut Env, values: &[T]) -> Result<jobject> {
    let array = JPrimitiveArray::<T>::new(env, values.len())?;
    array.set_region(env, 0, values)?;
    Ok(array.into_raw())
}

/// Arrays of numbers, converted element by element.
macro_rules! arrays {
    ($($type:ty as $element:ty: $from:expr;)*) => {$(
        impl FromJava for Vec<$type> {
            unsafe fn from_java(env: &mut Env, raw: jobject) -> Result<Self> {
                // SAFETY: the descriptor names an array of these elements.
                unsafe { read_array::<$element>(env, raw) }?.into_iter().map($from).collect()
            }
        }

        impl IntoJava for Vec<$type> {
            fn into_java(self, env: &mut Env) -> Result<jobject> {
                create_array(env, &self.into_iter().map(|value| value as $element).collect::<Vec<_>>())
            }
        }
    )*};
}

arrays! {
    u8 as jbyte: |byte| Ok(byte as u8);
    i32 as jint: Ok;
    usize as jlong: convert_size;
    f64 as jdouble: Ok;
}

impl<const N: usize> JavaType for [usize; N] {
    type Raw = jobject;
    fn descriptor() -> String {
        Vec::<usize>::descriptor()
    }
}

impl<const N: usize> FromJava for [usize; N] {
    unsafe fn from_java(env: &mut Env, raw: jobject) -> Result<Self> {
        // SAFETY: the descriptors are the same.
        let values = unsafe { Vec::<usize>::from_java(env, raw) }?;
        Ok(values[..].try_into().map_err(|_| error!(INVALID_VALUE, "expected {N} values, not {}", values.len()))?)
    }
}

impl Element for String {}
impl Element for Vec<u8> {}

impl<T: Element> JavaType for Vec<T> {
    type Raw = jobject;
    fn descriptor() -> String {
        format!("[{}", T::descriptor())
    }
}

/// Null is converted to an empty list.
impl<T: Element> FromJava for Vec<T> {
    unsafe fn from_java(env: &mut Env, raw: jobject) -> Result<Self> {
        if raw.is_null() {
            return Ok(Vec::new());
        }
        // SAFETY: the caller passes an array of objects.
        let array = unsafe { JObjectArray::<JObject>::from_raw(env, raw) };
        let convert = |env: &mut Env, index| {
            let element = array.get_element(env, index)?;
            // SAFETY: the array's elements are of `T`'s Java type.
            let value = unsafe { T::from_java(env, element.as_raw()) };
            env.delete_local_ref(element);
            value
        };
        (0..array.len(env)?).map(|index| convert(env, index)).collect()
    }
}

impl IntoJava for Vec<String> {
    fn into_java(self, env: &mut Env) -> Result<jobject> {
        let class = env.find_class(jni_str!("java/lang/String"))?;
        create_object_array(env, &class, self)
    }
}

impl<T: JavaType<Raw = jobject>> JavaType for Option<T> {
    type Raw = jobject;
    fn descriptor() -> String {
        T::descriptor()
    }
}

impl<T: FromJava<Raw = jobject>> FromJava for Option<T> {
    unsafe fn from_java(env: &mut Env, raw: jobject) -> Result<Self> {
        // SAFETY: the descriptors are the same.
        (!raw.is_null()).then(|| unsafe { T::from_java(env, raw) }).transpose()
    }
}

impl<T: IntoJava<Raw = jobject>> IntoJava for Option<T> {
    fn into_java(self, env: &mut Env) -> Result<jobject> {
        self.map_or(Ok(std::ptr::null_mut()), |value| value.into_java(env))
    }
}
