//! Converts a `dev.clove.HostRegion` to host memory, and keeps its arena open while a command uses it.

use super::convert::{FromJava, java_types, non_null};
use super::references::{GlobalRef, try_with_java, with_java};
use super::upcalls::Rethrown;
use super::{Failure, Result};
use clove::{Error, HostGuard, HostMemory, error};
use jni::errors::Error as JniError;
use jni::ids::{JFieldID, JMethodID};
use jni::objects::JObject;
use jni::signature::{JavaType, Primitive};
use jni::sys::jobject;
use jni::{Env, jni_sig, jni_str};
use std::ptr;
use std::sync::{Arc, LazyLock, OnceLock};

struct RegionFields {
    owner: JFieldID,
    arena_scope: JFieldID,
    address: JFieldID,
    size: JFieldID,
    is_read_only: JFieldID,
}

static REGION_FIELDS: OnceLock<RegionFields> = OnceLock::new();

pub(super) fn load(env: &mut Env) -> Result<()> {
    let class = env.find_class(jni_str!("dev/clove/HostRegion"))?;
    let scope_signature = jni_sig!("Ljava/lang/foreign/MemorySegment$Scope;");
    let fields = RegionFields {
        owner: env.get_field_id(&class, jni_str!("owner"), jni_sig!("Ljava/lang/Object;"))?,
        arena_scope: env.get_field_id(&class, jni_str!("arenaScope"), scope_signature)?,
        address: env.get_field_id(&class, jni_str!("address"), jni_sig!("J"))?,
        size: env.get_field_id(&class, jni_str!("size"), jni_sig!("J"))?,
        is_read_only: env.get_field_id(&class, jni_str!("readOnly"), jni_sig!("Z"))?,
    };
    REGION_FIELDS.get_or_init(|| fields);
    Ok(())
}

java_types!(HostMemory => jobject, "Ldev/clove/HostRegion;";);

impl FromJava for HostMemory {
    unsafe fn from_java(env: &mut Env, raw: jobject) -> Result<Self> {
        let fields = REGION_FIELDS.get().expect("natives are registered after the fields are found");
        // SAFETY: the caller passes a HostRegion.
        let region = unsafe { JObject::from_raw(env, non_null(raw, "the host memory")?) };
        // SAFETY: the region has each field, and each call below names the type with which it was found.
        let mut get_field = |field, field_type| unsafe { env.get_field_unchecked(&region, field, field_type) };
        let owner = get_field(fields.owner, JavaType::Object)?.l()?;
        let scope = get_field(fields.arena_scope, JavaType::Object)?.l()?;
        let address = get_field(fields.address, JavaType::Primitive(Primitive::Long))?.j()?;
        let size = get_field(fields.size, JavaType::Primitive(Primitive::Long))?.j()?;
        let is_read_only = get_field(fields.is_read_only, JavaType::Primitive(Primitive::Boolean))?.z()?;

        let start = ptr::with_exposed_provenance_mut(address as usize);
        // SAFETY: the bytes are valid while their owner is reachable and their arena, if they have one, is open.
        let mut memory = unsafe { Self::from_raw(start, size as usize, Some(Arc::new(GlobalRef::new(env, &owner)?))) };
        if !scope.is_null() {
            let scope = Arc::new(GlobalRef::new(env, &scope)?);
            memory = memory.with_guard(move || Ok(Box::new(ArenaGuard::acquire(scope.clone())?) as HostGuard));
        }
        Ok(if is_read_only { memory.read_only() } else { memory })
    }
}

/// The JDK's internal methods with which its channels keep an arena open during I/O.
#[derive(Clone, Copy)]
struct ScopeMethods {
    acquire: JMethodID,
    release: JMethodID,
}

static SCOPE_METHODS: LazyLock<clove::Result<ScopeMethods>> = LazyLock::new(|| {
    let methods = with_java(|env| {
        let class = env.find_class(jni_str!("jdk/internal/foreign/MemorySessionImpl"))?;
        let acquire = env.get_method_id(&class, jni_str!("acquire0"), jni_sig!("()V"))?;
        let release = env.get_method_id(&class, jni_str!("release0"), jni_sig!("()V"))?;
        Ok(ScopeMethods { acquire, release })
    });
    methods.map_err(|cause| error!(INVALID_OPERATION, "this JDK cannot keep an Arena open for a command: {cause}"))
});

/// Makes `Arena.close` throw until it is dropped, which any thread may do.
struct ArenaGuard {
    scope: Arc<GlobalRef>,
    release: JMethodID,
}

impl ArenaGuard {
    /// Fails with the JDK's own exception if the arena is closed, or confined to another thread.
    fn acquire(scope: Arc<GlobalRef>) -> clove::Result<Self> {
        let ScopeMethods { acquire, release } = SCOPE_METHODS.clone()?;
        match call_scope_method(&scope, acquire) {
            Ok(()) => Ok(Self { scope, release }),
            Err(Failure::Jni(JniError::CaughtJavaException { exception, msg, .. })) => {
                let error: Error = error!(INVALID_HOST_PTR, "the host memory's arena is not accessible: {msg}");
                Err(error.with_payload(Arc::new(Rethrown(exception))))
            }
            Err(failure) => Err(failure.into()),
        }
    }
}

impl Drop for ArenaGuard {
    fn drop(&mut self) {
        // If the JVM cannot run the call, the arena stays open, which is safe.
        let _ = call_scope_method(&self.scope, self.release);
    }
}

fn call_scope_method(scope: &GlobalRef, method: JMethodID) -> Result<()> {
    try_with_java(|env| {
        // SAFETY: `MemorySegment.Scope` is sealed to the class of `ScopeMethods`, which take and return nothing.
        unsafe { env.call_method_unchecked(scope.as_object(), method, JavaType::Primitive(Primitive::Void), &[]) }?;
        Ok(())
    })
}
