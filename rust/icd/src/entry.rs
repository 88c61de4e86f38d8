//! The one way in from C: convert the parameters, run the body, catch its panic, and return OpenCL's way.

use crate::params::Out;
use clove::cl::{CL_SUCCESS, cl_int};
use clove::{Error, Result};
use std::ffi::c_void;
use std::sync::LazyLock;

/// Declares C functions whose bodies are safe Rust.
///
/// Each parameter's type is a [`crate::params::Param`]. `name[count]` stands for two parameters of C, a count and
/// then a pointer. The word before `fn` selects the parameters that follow, and what the body returns:
/// - `plain`: none, and `()`.
/// - `create`: `errcode_ret`, and a pointer.
/// - `query`: the three of a `clGet*Info`, and an [`crate::info_value::InfoValue`].
/// - `command(queue, wait)`: the wait list and the output event, and an event. The queue comes first.
macro_rules! entries {
    ($($kind:ident $(($($names:ident),+))? fn $name:ident $params:tt $body:block)+) => {
        $(entries!(@$kind $($($names)+)? $name $params $body);)+
    };
    (@plain $name:ident $params:tt $body:block) => {
        entries!(@define $name $params $body, () -> clove::cl::cl_int, |result| $crate::entry::to_error_code(stringify!($name), result));
    };
    (@create $name:ident $params:tt $body:block) => {
        entries!(@define $name $params $body, (code: *mut clove::cl::cl_int) -> *mut std::ffi::c_void, |result| {
            // SAFETY: OpenCL's contract for `errcode_ret`.
            $crate::entry::to_pointer(stringify!($name), result, unsafe { $crate::params::Out::new(code) })
        });
    };
    (@query $name:ident ($($params:tt)*) $body:block) => {
        entries!(@plain $name ($($params)*, capacity: usize, out: *mut std::ffi::c_void, size: $crate::params::Out<usize>) {
            let value: $crate::info_value::InfoValue = $body;
            // SAFETY: OpenCL's contract for `param_value`.
            unsafe { value.write_to(capacity, out, size) }?
        });
    };
    (@command $queue:ident $wait:ident $name:ident ($($params:tt)*) $body:block) => {
        entries!(@plain $name (
            $queue: $crate::object::Object<$crate::queue::Queue>,
            $($params)*
            $wait[wait_count]: $crate::event::WaitList,
            out: $crate::params::Out<clove::cl::cl_event>
        ) {
            let event = $body;
            $crate::event::return_event(&$queue, event, out)
        });
    };
    (
        @define $name:ident ($($param:ident $([$count:ident])?: $ty:ty),* $(,)?) $body:block,
        ($($tail:tt)*) -> $returned:ty, $finish:expr
    ) => {
        pub unsafe extern "C" fn $name(
            $($($count: clove::cl::cl_uint,)? $param: <$ty as $crate::params::Param>::Raw,)* $($tail)*
        ) -> $returned {
            ($finish)(clove::Error::catch(|| {
                // SAFETY: OpenCL's contract for each parameter.
                $(let $param: $ty = unsafe { $crate::params::Param::from_c(($($count)?), $param) }?;)*
                Ok($body)
            }))
        }
    };
}

/// Returns the code of `result`. If `CLOVE_LOG_ERRORS` is set, it prints the message too.
pub fn to_error_code(function: &str, result: Result<()>) -> cl_int {
    static IS_LOGGED: LazyLock<bool> = LazyLock::new(|| std::env::var_os("CLOVE_LOG_ERRORS").is_some());
    let Err(error) = result else { return CL_SUCCESS };
    if *IS_LOGGED {
        use std::io::Write;
        let _ = writeln!(std::io::stderr(), "Clove: {function}: {error:?}");
    }
    error.code().0
}

/// The result of a function that creates an object. A failed link has both a program and an error.
pub struct Created(pub *mut c_void, pub Option<Error>);

impl From<*mut c_void> for Created {
    fn from(pointer: *mut c_void) -> Self {
        Self(pointer, None)
    }
}

pub fn to_pointer(function: &str, result: Result<impl Into<Created>>, out: Out<cl_int>) -> *mut c_void {
    let Created(pointer, error) = result.map_or_else(|error| Created(std::ptr::null_mut(), Some(error)), Into::into);
    out.set(to_error_code(function, error.map_or(Ok(()), Err)));
    pointer
}
