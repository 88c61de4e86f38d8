//! Safe forms of C's parameters. Each form relies on OpenCL's contract once, here, and is valid for one call.

use crate::object::{Object, ObjectKind};
use clove::cl::*;
use clove::{Error, HostMemory, Result, ensure, error};
use std::ffi::{CStr, c_char, c_void};
use std::slice;

pub trait Param: Sized {
    /// The type in C.
    type Raw;
    /// `cl_uint` for a list whose length is the parameter before it, and otherwise `()`.
    type Count;

    /// # Safety
    /// `raw` is null, or what OpenCL requires of such a parameter.
    unsafe fn from_c(count: Self::Count, raw: Self::Raw) -> Result<Self>;
}

/// Implements [`Param`] from the body of `from_c`.
macro_rules! params {
    ($([$($generics:tt)*] $ty:ty = |$count:tt: $count_ty:ty, $raw:ident: $raw_ty:ty| $body:expr;)+) => {$(
        impl<$($generics)*> $crate::params::Param for $ty {
            type Raw = $raw_ty;
            type Count = $count_ty;

            #[allow(unused_unsafe)]
            unsafe fn from_c($count: $count_ty, $raw: $raw_ty) -> clove::Result<Self> {
                // SAFETY: the caller guarantees it.
                unsafe { $body }
            }
        }
    )+};
}
pub(crate) use params;

params! {
    [] i32 = |_: (), raw: i32| Ok(raw);
    [] u32 = |_: (), raw: u32| Ok(raw);
    [] u64 = |_: (), raw: u64| Ok(raw);
    [] usize = |_: (), raw: usize| Ok(raw);
    [] bool = |_: (), raw: cl_bool| Ok(raw != CL_FALSE);
    [T] *const T = |_: (), raw: *const T| Ok(raw);
    [T] *mut T = |_: (), raw: *mut T| Ok(raw);
    [T] Out<T> = |_: (), raw: *mut T| Ok(Out::new(raw));
    [T] OutList<T> = |capacity: cl_uint, raw: *mut T| Ok(OutList { start: raw, capacity: capacity as usize });
    [T] Option<&T> = |_: (), raw: *const T| Ok(raw.as_ref());
    [F] Callback<F> = |_: (), raw: Option<F>| Ok(Callback(raw));
    [] UserData = |_: (), raw: *mut c_void| Ok(UserData(raw));
    [T: ObjectKind] Object<T> = |_: (), raw: *mut c_void| Object::from_handle(raw);
    [T: ObjectKind] Optional<T> = |_: (), raw: *mut c_void| {
        Ok(Optional(if raw.is_null() { None } else { Some(Object::from_handle(raw)?) }))
    };
    [T: ObjectKind] Vec<Object<T>> = |count: cl_uint, raw: *const *mut c_void| {
        borrow_list(count, raw)?.iter().map(|&handle| Object::from_handle(handle)).collect()
    };
    [] [usize; 3] = |_: (), raw: *const usize| {
        raw.cast::<[usize; 3]>().as_ref().copied().ok_or_else(|| create_null_error("an origin or region"))
    };
    [] Text = |_: (), raw: *const c_char| {
        Ok(Text((!raw.is_null()).then(|| clove_clc::decode_source(CStr::from_ptr(raw).to_bytes()))))
    };
    [] Host = |_: (), raw: *mut c_void| Ok(Host(wrap_host_pointer(raw)));
    [] Source = |_: (), raw: *const c_void| Ok(Source(wrap_host_pointer(raw.cast_mut()).map(HostMemory::read_only)));
    [T: Copy + Default + PartialEq] Properties<T> = |_: (), raw: *const T| {
        let keys = (0..).step_by(2).map(|index| raw.wrapping_add(index)).take_while(|_| !raw.is_null());
        let pairs = keys.take_while(|&key| *key != T::default()).map(|key| [*key, *key.add(1)]).collect();
        Ok(Properties { pairs, is_given: !raw.is_null() })
    };
}

pub fn create_null_error(name: &str) -> Error {
    error!(INVALID_VALUE, "{name} is NULL")
}

/// Borrows a list, whose pointer must be null exactly when it is empty.
///
/// # Safety
/// `start` is null, or points to `count` elements that are valid for `'a`.
pub unsafe fn borrow_list<'a, T>(count: cl_uint, start: *const T) -> Result<&'a [T]> {
    ensure!(
        (count == 0) == start.is_null(),
        INVALID_VALUE,
        "a list has the address {start:p} and the count {count}, but both or neither must be 0"
    );
    // SAFETY: the caller guarantees it.
    Ok(if count == 0 { &[] } else { unsafe { slice::from_raw_parts(start, count as usize) } })
}

/// A C pointer has no length, so a command may use as many bytes as its other parameters specify.
unsafe fn wrap_host_pointer(start: *mut c_void) -> Option<HostMemory> {
    // SAFETY: OpenCL has the caller keep those bytes valid for as long as the command or memory object exists.
    (!start.is_null()).then(|| unsafe { HostMemory::from_raw(start.cast(), usize::MAX - start.addr(), None) })
}

/// A handle that may be null.
pub struct Optional<T: ObjectKind>(pub Option<Object<T>>);

/// A string that may be null.
pub struct Text(pub Option<String>);

/// Host memory that may be written, or null.
pub struct Host(pub Option<HostMemory>);

/// Host memory that is only read, or null.
pub struct Source(pub Option<HostMemory>);

impl Host {
    pub fn get(self) -> Result<HostMemory> {
        self.0.ok_or_else(|| create_null_error("the host pointer"))
    }
}

impl Source {
    pub fn get(self) -> Result<HostMemory> {
        Host(self.0).get()
    }
}

/// Keys and values, which C terminates with a zero.
pub struct Properties<T> {
    pub pairs: Vec<[T; 2]>,
    is_given: bool,
}

impl<T: Copy + Default + PartialEq> Properties<T> {
    pub fn none() -> Self {
        Self { pairs: Vec::new(), is_given: false }
    }

    /// The list as it was given, which a query returns.
    pub fn to_vec(&self) -> Vec<T> {
        self.pairs.as_flattened().iter().copied().chain(self.is_given.then(T::default)).collect()
    }

    /// The value for each of `keys`, or nothing if the list has a key twice or one that is not among them.
    pub fn values<const N: usize>(&self, keys: [T; N]) -> Option<[Option<T>; N]> {
        let values = keys.map(|key| self.pairs.iter().find(|pair| pair[0] == key).map(|pair| pair[1]));
        (values.iter().flatten().count() == self.pairs.len()).then_some(values)
    }
}

/// An output parameter, which may be null.
pub struct Out<T>(*mut T);

impl<T> Out<T> {
    /// # Safety
    /// `pointer` is null, or writable for as long as this exists.
    pub unsafe fn new(pointer: *mut T) -> Self {
        Self(pointer)
    }

    pub fn is_present(&self) -> bool {
        !self.0.is_null()
    }

    pub fn set(&self, value: T) {
        if self.is_present() {
            // SAFETY: the caller of `new` guarantees it.
            unsafe { self.0.write_unaligned(value) }
        }
    }
}

/// An output array with its capacity. It may be null.
pub struct OutList<T> {
    start: *mut T,
    capacity: usize,
}

impl<T> OutList<T> {
    pub fn is_present(&self) -> bool {
        !self.start.is_null()
    }

    /// Stores as many of `items` as fit, and sets `count` to their total number.
    pub fn write_truncated(self, items: impl ExactSizeIterator<Item = T>, count: Out<cl_uint>) -> Result<()> {
        ensure!(
            !self.is_present() || self.capacity > 0,
            INVALID_VALUE,
            "the output list is not NULL, but its capacity is 0"
        );
        count.set(items.len() as cl_uint);
        for (index, item) in items.take(if self.is_present() { self.capacity } else { 0 }).enumerate() {
            // SAFETY: the caller guarantees `capacity` elements.
            unsafe { self.start.add(index).write(item) };
        }
        Ok(())
    }

    /// As [`Self::write_truncated`], but all must fit.
    pub fn write_all(self, items: impl ExactSizeIterator<Item = T>, count: Out<cl_uint>) -> Result<()> {
        let (capacity, needed) = (self.capacity, items.len());
        ensure!(
            !self.is_present() || capacity >= needed,
            INVALID_VALUE,
            "the output list has {capacity} entries, but {needed} are required"
        );
        if needed == 0 {
            count.set(0);
            return Ok(());
        }
        self.write_truncated(items, count)
    }
}

/// A function that may be called on any thread, or null.
pub struct Callback<F>(Option<F>);

impl<F> Callback<F> {
    pub fn required(self) -> Result<F> {
        self.0.ok_or_else(|| create_null_error("the function"))
    }

    pub fn optional(self, data: UserData) -> Result<Option<F>> {
        ensure!(self.0.is_some() || data.0.is_null(), INVALID_VALUE, "user_data is not NULL, but the callback is");
        Ok(self.0)
    }
}

/// A pointer that is only passed back to the application.
#[derive(Clone, Copy)]
pub struct UserData(*mut c_void);

// SAFETY: we never follow the pointer, and OpenCL has callbacks be thread-safe.
unsafe impl Send for UserData {}
// SAFETY: as for `Send`.
unsafe impl Sync for UserData {}

impl UserData {
    pub fn get(self) -> *mut c_void {
        self.0
    }
}

/// A callback that is given an object and the user's data.
pub type Notify = unsafe extern "C" fn(*mut c_void, *mut c_void);

/// Binds a callback to its arguments.
pub fn bind_callback(function: Notify, handle: *mut c_void, data: UserData) -> impl FnOnce() + Send {
    let handle = UserData(handle);
    // SAFETY: the caller registered the function for this.
    move || unsafe { function(handle.get(), data.get()) }
}
