//! The kinds of object that have handles, and the functions that all of them share.

use crate::handle_table::{HandleTable, Reference};
use crate::info_value::InfoValue;
use clove::{Code, Error, Result, ensure};
use std::ffi::c_void;

/// With this many vacant slots, a kind reuses a handle only after a million others, and its table takes 10 to 25 MB.
pub const QUARANTINE_LENGTH: usize = 64_000;

/// A counted reference to an object. Each call holds one to each of its objects, so no other thread can free them.
pub type Object<T> = Reference<T>;

pub trait ObjectKind: Sized + Send + Sync + 'static {
    /// The error for a handle that is not a live one of this kind.
    const INVALID: Code;

    fn get_table() -> &'static HandleTable<Self>;

    /// Whether retaining and releasing mean anything.
    fn is_counted(&self) -> bool {
        true
    }

    /// Called when the application has released its last reference. Others may remain.
    fn on_last_release(&self) {}
}

/// Implements [`ObjectKind`] with a table of its own.
macro_rules! object_kind {
    ($kind:ty, $invalid:ident $(, $method:item)*) => {
        impl $crate::object::ObjectKind for $kind {
            const INVALID: clove::Code = clove::Code::$invalid;

            fn get_table() -> &'static $crate::handle_table::HandleTable<Self> {
                use $crate::handle_table::HandleTable;
                static TABLE: HandleTable<$kind> = HandleTable::new($crate::object::QUARANTINE_LENGTH);
                &TABLE
            }

            $($method)*
        }
    };
}
pub(crate) use object_kind;

impl<T: ObjectKind> Object<T> {
    pub fn new(value: T) -> Self {
        T::get_table().insert(value)
    }

    /// Returns a handle with one reference, which is the caller's.
    pub fn create(value: T) -> *mut c_void {
        Self::new(value).into_handle()
    }

    /// Returns the object, and rejects any value that is not a live handle of this kind.
    pub fn from_handle(handle: *mut c_void) -> Result<Self> {
        T::get_table().get(handle).ok_or_else(|| create_handle_error::<T>(handle))
    }

    /// Returns the value of a reference count query, which leaves out the query's own reference.
    pub fn reference_count(&self) -> InfoValue {
        InfoValue::from_slice(&[if self.is_counted() { self.count_others() } else { 1 }])
    }
}

#[cold]
fn create_handle_error<T: ObjectKind>(handle: *mut c_void) -> Error {
    let kind = std::any::type_name::<T>().rsplit("::").next().unwrap_or_default();
    Error::new(T::INVALID, format!("{handle:p} is not a {kind} handle, or it has been released"))
}

pub extern "C" fn retain<T: ObjectKind>(handle: *mut c_void) -> i32 {
    let run = || {
        let object = Object::<T>::from_handle(handle)?;
        ensure!(!object.is_counted() || object.retain(), OUT_OF_RESOURCES, "{handle:p} has too many references");
        Ok(())
    };
    crate::entry::to_error_code("retain", Error::catch(run))
}

pub extern "C" fn release<T: ObjectKind>(handle: *mut c_void) -> i32 {
    let run = || {
        let object = Object::<T>::from_handle(handle)?;
        if object.is_counted() && object.release().ok_or_else(|| create_handle_error::<T>(handle))? == 0 {
            object.on_last_release();
        }
        Ok(())
    };
    crate::entry::to_error_code("release", Error::catch(run))
}
