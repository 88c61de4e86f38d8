//! The bytes of a query's value, and OpenCL's two calls for getting them: first the size, then the value.

use crate::object::{Object, ObjectKind};
use crate::params::Out;
use clove::cl::CL_NAME_VERSION_MAX_NAME_SIZE;
use clove::{Info, Result, ensure};
use std::ffi::c_void;

pub struct InfoValue(Vec<u8>);

impl InfoValue {
    pub fn from_slice<T: bytemuck::NoUninit>(values: &[T]) -> Self {
        Self(bytemuck::cast_slice(values).to_vec())
    }

    pub fn from_handles<'a, T: ObjectKind>(objects: impl IntoIterator<Item = &'a Object<T>>) -> Self {
        Self::from_slice(&objects.into_iter().map(|object| object.handle().expose_provenance()).collect::<Vec<_>>())
    }

    /// A handle, or null.
    pub fn from_handle<T: ObjectKind>(object: Option<&Object<T>>) -> Self {
        object.map_or_else(|| Self::from_slice(&[0usize]), |object| Self::from_handles([object]))
    }

    /// Copies the value to `out`, or writes nothing if `capacity` is too small.
    ///
    /// # Safety
    /// `out` is null, or has `capacity` writable bytes.
    pub unsafe fn write_to(self, capacity: usize, out: *mut c_void, size: Out<usize>) -> Result<()> {
        let required_size = self.0.len();
        if !out.is_null() {
            ensure!(
                capacity >= required_size,
                INVALID_VALUE,
                "param_value_size is {capacity}, but the value requires {required_size} bytes"
            );
            // SAFETY: the caller guarantees it.
            unsafe { out.cast::<u8>().copy_from_nonoverlapping(self.0.as_ptr(), required_size) };
        }
        size.set(required_size);
        Ok(())
    }
}

impl From<&Info> for InfoValue {
    fn from(info: &Info) -> Self {
        match info {
            Info::Uint(number) => Self::from_slice(&[*number]),
            Info::Ulong(number) => Self::from_slice(&[*number]),
            Info::Size(size) => Self::from_slice(&[*size]),
            Info::Sizes(sizes) => Self::from_slice(sizes),
            Info::Text(text) => Self([clove_clc::encode_source(text), vec![0]].concat()),
            Info::Versions(versions) => {
                let entries = versions.iter().flat_map(|(name, version)| {
                    let padded = name.bytes().chain(std::iter::repeat(0)).take(CL_NAME_VERSION_MAX_NAME_SIZE);
                    version.to_ne_bytes().into_iter().chain(padded)
                });
                Self(entries.collect())
            }
        }
    }
}

impl From<Info> for InfoValue {
    fn from(info: Info) -> Self {
        Self::from(&info)
    }
}
