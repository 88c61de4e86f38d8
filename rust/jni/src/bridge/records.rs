//! The results that Java receives as records.

use super::Result;
use super::convert::{IntoJava, JavaType};
use super::handles::{self, Handle};
use super::references::WeakClass;
use clove::HostMemory;
use jni::Env;
use jni::ids::JMethodID;
use jni::objects::{JClass, JObject};
use jni::signature::RuntimeMethodSignature;
use jni::strings::JNIString;
use jni::sys::{jint, jlong, jobject, jvalue};
use std::sync::OnceLock;

/// A record's class and its canonical constructor.
struct Constructor {
    class: WeakClass,
    method: JMethodID,
}

impl Constructor {
    fn find(env: &mut Env, class_name: &str, components: &[String]) -> Result<Self> {
        let class = WeakClass::find(env, &JNIString::new(class_name))?;
        let signature: RuntimeMethodSignature = format!("({})V", components.concat()).parse()?;
        let local_class = class.upgrade(env)?;
        let method = env.get_method_id(local_class, jni::jni_str!("<init>"), signature.method_signature())?;
        Ok(Self { class, method })
    }
}

/// The raw type of a record's component.
trait Component {
    fn into_value(self) -> jvalue;
}

impl Component for jint {
    fn into_value(self) -> jvalue {
        jvalue { i: self }
    }
}

impl Component for jlong {
    fn into_value(self) -> jvalue {
        jvalue { j: self }
    }
}

impl Component for jobject {
    fn into_value(self) -> jvalue {
        jvalue { l: self }
    }
}

/// Declares a struct for each Java record, with the record's components in their order.
macro_rules! records {
    ($($(#[$doc:meta])* $name:ident = $class:literal { $($field:ident: $type:ty),* $(,)? })*) => {$(
        $(#[$doc])*
        pub struct $name {
            $(pub $field: $type),*
        }

        impl $name {
            fn get_constructor(env: &mut Env) -> Result<&'static Constructor> {
                static CONSTRUCTOR: OnceLock<Constructor> = OnceLock::new();
                if let Some(constructor) = CONSTRUCTOR.get() {
                    return Ok(constructor);
                }
                let components = [$(<$type>::descriptor()),*];
                let constructor = Constructor::find(env, concat!("dev/clove/", $class), &components)?;
                Ok(CONSTRUCTOR.get_or_init(|| constructor))
            }
        }

        impl JavaType for $name {
            type Raw = jobject;
            fn descriptor() -> String {
                concat!("Ldev/clove/", $class, ";").into()
            }
        }

        impl IntoJava for $name {
            fn into_java(self, env: &mut Env) -> Result<jobject> {
                let Constructor { class, method } = Self::get_constructor(env)?;
                let arguments = [$(self.$field.into_java(env)?.into_value()),*];
                let class = class.upgrade(env)?;
                // SAFETY: the constructor was found by the descriptors of these arguments.
                let record = unsafe { env.new_object_unchecked(&class, *method, &arguments) };
                env.delete_local_ref(class);
                Ok(record?.into_raw())
            }
        }
    )*};
}

records! {
    ArgumentInfo = "Native$ArgumentInfo" { name: String, type_name: String, kind: String }
    EventProfile = "Native$EventProfile" { queued: usize, submitted: usize, started: usize, ended: usize }
    ImageFormat = "Native$ImageFormat" { channel_order: u32, channel_type: u32 }
    ImageLayout = "Native$ImageLayout" { pixel_size: usize, row_pitch: usize, slice_pitch: usize }
    /// Host-accessible bytes, which stay valid until `handle` is released.
    Mapping = "Native$Mapping" {
        handle: Handle,
        address: usize,
        size: usize,
        row_pitch: usize,
        slice_pitch: usize,
        command_result: Handle,
    }
    Segments = "CLLoadBalancer$Segments" { starts: Vec<i32>, ends: Vec<i32> }
    StretchedArray = "Native$StretchedArray" { host: Mapping, buffers: Vec<Handle> }
    Usage = "CLContext$Usage" {
        bytes: usize,
        memories: usize,
        samplers: usize,
        programs: usize,
        kernels: usize,
        queues: usize,
        events: usize,
    }
    WorkGroupInfo = "Native$WorkGroupInfo" {
        max_size: usize,
        preferred_multiple: usize,
        local_bytes: usize,
        private_bytes: usize,
        required_size: Vec<usize>,
    }
}

/// Resolves the record that the runtime's own threads create. They cannot find a class by name.
pub(super) fn load(env: &mut Env) -> Result<()> {
    Mapping::get_constructor(env).map(drop)
}

impl Mapping {
    /// Gives `bytes` a handle, which Java must release.
    pub fn new(bytes: HostMemory) -> Self {
        let (address, size) = (bytes.as_ptr().expose_provenance(), bytes.len());
        Self { handle: handles::insert(bytes), address, size, row_pitch: 0, slice_pitch: 0, command_result: 0 }
    }
}

/// Converts each `Vec` of these records to an array.
macro_rules! record_arrays {
    ($($name:ident),*) => {$(
        impl JavaType for Vec<$name> {
            type Raw = jobject;
            fn descriptor() -> String {
                format!("[{}", $name::descriptor())
            }
        }

        impl IntoJava for Vec<$name> {
            fn into_java(self, env: &mut Env) -> Result<jobject> {
                let class = $name::get_constructor(env)?.class.upgrade(env)?;
                create_object_array(env, &class, self)
            }
        }
    )*};
}

record_arrays!(ImageFormat, Mapping);

pub(super) fn create_object_array<T>(env: &mut Env, class: &JClass, values: Vec<T>) -> Result<jobject>
where
    T: IntoJava<Raw = jobject>,
{
    let array = env.new_object_array(values.len() as jint, class, JObject::null())?;
    for (index, value) in values.into_iter().enumerate() {
        let raw = value.into_java(env)?;
        // SAFETY: it is a new local reference.
        let element = unsafe { JObject::from_raw(env, raw) };
        array.set_element(env, index, &element)?;
        env.delete_local_ref(element);
    }
    Ok(array.into_raw())
}
