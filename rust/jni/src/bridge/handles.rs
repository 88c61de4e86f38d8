//! The objects that Java holds, by handle. No handle is used twice, so a stale one is only an error.

use super::Result;
use super::convert::{Element, FromJava, JavaType, non_null};
use crate::natives::Wait;
use clove::{
    Code, Context, Device, Error, Event, HostMemory, Kernel, LoadBalancer, Memory, Platform, Program, Queue, Sampler,
    StretchedBuffer, UserEvent,
};
use jni::ids::JFieldID;
use jni::objects::JObject;
use jni::signature::{JavaType as Kind, Primitive};
use jni::sys::jobject;
use jni::{Env, jni_sig, jni_str};
use parking_lot::{Mutex, RwLock};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::any::Any;
use std::sync::{Arc, OnceLock};

pub type Handle = usize;
type Object = Box<dyn Any + Send + Sync>;

struct Table {
    objects: FxHashMap<Handle, Object>,
    last_handle: Handle,
}

static TABLE: RwLock<Table> = RwLock::new(Table { objects: FxHashMap::with_hasher(FxBuildHasher), last_handle: 0 });
static ID_FIELD: OnceLock<JFieldID> = OnceLock::new();

pub(super) fn load(env: &mut Env) -> Result<()> {
    let field = env.get_field_id(jni_str!("dev/clove/CLObject"), jni_str!("ID"), jni_sig!("J"))?;
    ID_FIELD.get_or_init(|| field);
    Ok(())
}

/// A type that the table can hold. A call works on a clone, so a concurrent release is safe.
pub trait HandleTarget: Any + Clone + Send + Sync {
    const DESCRIPTION: &'static str;
    /// The error for a stale handle.
    const RELEASED_CODE: Code;
}

pub fn insert(object: impl HandleTarget) -> Handle {
    let object = Box::new(object);
    let mut table = TABLE.write();
    table.last_handle += 1;
    let handle = table.last_handle;
    table.objects.insert(handle, object);
    handle
}

pub fn get<T: HandleTarget>(handle: Handle) -> clove::Result<T> {
    let table = TABLE.read();
    let find = |object: &Object| {
        let user_event = || (object.downcast_ref::<Arc<UserEvent>>()?.event() as &dyn Any).downcast_ref();
        object.downcast_ref::<T>().or_else(user_event).cloned()
    };
    let object = table.objects.get(&handle).and_then(find);
    object.ok_or_else(|| Error::new(T::RELEASED_CODE, format!("{} has been released", T::DESCRIPTION)))
}

#[cfg(debug_assertions)]
pub fn count() -> usize {
    TABLE.read().objects.len()
}

pub fn remove(handle: Handle) {
    // Dropping the object may call Java, so the lock is released first.
    let object = TABLE.write().objects.remove(&handle);
    drop(object);
}

pub(super) fn clear() {
    let objects = std::mem::take(&mut TABLE.write().objects);
    drop(objects);
}

/// Lists the handle targets. One with a class is passed as a Java object of that class, which holds the handle.
macro_rules! handle_targets {
    ($($type:ty, $description:literal, $code:ident $(, $class:literal)?;)*) => {$(
        impl HandleTarget for $type {
            const DESCRIPTION: &'static str = $description;
            const RELEASED_CODE: Code = Code::$code;
        }

        $(impl JavaType for $type {
            type Raw = jobject;
            fn descriptor() -> String {
                concat!("Ldev/clove/", $class, ";").into()
            }
        }

        impl FromJava for $type {
            unsafe fn from_java(env: &mut Env, raw: jobject) -> Result<Self> {
                // SAFETY: each of the classes extends CLObject.
                unsafe { resolve_handle(env, raw) }
            }
        }

        impl Element for $type {})?
    )*};
}

handle_targets! {
    Device, "the device", INVALID_DEVICE, "CLDevice";
    Context, "the context", INVALID_CONTEXT, "CLContext";
    Memory, "the memory object", INVALID_MEM_OBJECT, "CLMemory";
    Sampler, "the sampler", INVALID_SAMPLER, "CLSampler";
    Queue, "the command queue", INVALID_COMMAND_QUEUE, "CLCommandQueue";
    Event, "the event", INVALID_EVENT, "CLEvent";
    Arc<UserEvent>, "the user event", INVALID_EVENT, "CLUserEvent";
    Program, "the program", INVALID_PROGRAM, "CLProgram";
    Kernel, "the kernel", INVALID_KERNEL, "CLKernel";
    Platform, "the platform", INVALID_PLATFORM;
    HostMemory, "the mapping", INVALID_VALUE;
    Arc<Mutex<Wait>>, "the wait", INVALID_VALUE;
    Arc<Mutex<StretchedBuffer>>, "the stretched buffer", INVALID_MEM_OBJECT;
    Arc<Mutex<LoadBalancer>>, "the load balancer", INVALID_VALUE;
}

/// # Safety
/// `raw` must be null or a CLObject.
unsafe fn resolve_handle<T: HandleTarget>(env: &mut Env, raw: jobject) -> Result<T> {
    let field = *ID_FIELD.get().expect("natives are registered after the field is found");
    // SAFETY: the object has this field, which is a long.
    let id = unsafe {
        let object = JObject::from_raw(env, non_null(raw, T::DESCRIPTION)?);
        env.get_field_unchecked(&object, field, Kind::Primitive(Primitive::Long))
    };
    Ok(get(id?.j()? as Handle)?)
}
