//! Calls into a driver, through the table of functions that each [`Object`] has.

use bytemuck::Pod;
use clove_runtime::cl::cl_icd::cl_icd_dispatch;
use clove_runtime::cl::*;
use clove_runtime::{Code, Error, Result, ensure, error};
use std::ffi::c_void;
use std::ptr::{NonNull, null_mut};
use std::sync::OnceLock;

/// Calls a function of `$object`'s driver, and returns its status as a `Result`.
macro_rules! call {
    ($object:expr, $function:ident($($argument:expr),*)) => {
        $crate::api::require_function((*$object.table()).$function, stringify!($function)).and_then(|function| {
            $crate::api::check_status(function($($argument),*), stringify!($function))
        })
    };
}

/// Calls a function of `$object`'s driver whose last parameter takes the status, and returns its result.
macro_rules! create {
    ($object:expr, $function:ident($($argument:expr),*)) => {
        $crate::api::require_function((*$object.table()).$function, stringify!($function)).and_then(|function| {
            let mut status = 0;
            let created = function($($argument),*, &mut status);
            $crate::api::check_status(status, stringify!($function)).map(|()| created)
        })
    };
}

/// Calls one of the `clGet*Info` functions, with its arguments up to the key.
macro_rules! query {
    ($object:expr, $function:ident($($argument:expr),*)) => {
        // SAFETY: these functions write no more than the given capacity.
        $crate::api::InfoBytes::query(|capacity, out, size| unsafe {
            call!($object, $function($object.raw(), $($argument),*, capacity, out, size))
        })
    };
}

#[derive(Clone, Copy)]
pub enum ObjectKind {
    /// Platforms and devices that are never released.
    Permanent,
    SubDevice,
    Context,
    Queue,
    Memory,
    Sampler,
    Program,
    Kernel,
    Event,
}

/// One reference to an object of a driver's.
pub struct Object {
    raw: NonNull<c_void>,
    kind: ObjectKind,
    /// If `None`, the object begins with a pointer to its table, as `cl_khr_icd` specifies.
    pub direct_table: Option<&'static cl_icd_dispatch>,
}

// SAFETY: any thread may use any OpenCL object. The exception, a kernel's arguments, is behind a lock.
unsafe impl Send for Object {}
// SAFETY: as for `Send`.
unsafe impl Sync for Object {}

impl Object {
    /// # Safety
    /// `raw` is null, or a reference to an object of this kind that nothing else will release.
    pub unsafe fn new(
        raw: *mut c_void,
        kind: ObjectKind,
        direct_table: Option<&'static cl_icd_dispatch>,
    ) -> Result<Self> {
        NonNull::new(raw)
            .map(|raw| Self { raw, kind, direct_table })
            .ok_or_else(|| error!(OUT_OF_RESOURCES, "the driver returned a null object"))
    }

    /// Takes ownership of another object of this one's driver.
    ///
    /// # Safety
    /// As for [`Self::new`].
    pub unsafe fn adopt(&self, raw: *mut c_void, kind: ObjectKind) -> Result<Self> {
        // SAFETY: the caller guarantees it.
        unsafe { Self::new(raw, kind, self.direct_table) }
    }

    pub fn raw(&self) -> *mut c_void {
        self.raw.as_ptr()
    }

    /// Returns the dispatch table. Only its entries up to OpenCL 1.2 may be read, as an older driver's table ends
    /// there.
    pub fn table(&self) -> *const cl_icd_dispatch {
        // SAFETY: the object is alive, and `cl_khr_icd` lays it out so.
        self.direct_table.map_or_else(|| unsafe { self.raw.cast().read() }, std::ptr::from_ref)
    }

    /// Blocks until this event has completed.
    pub fn wait(&self) -> Result<()> {
        // SAFETY: the list has one live object.
        unsafe { call!(self, clWaitForEvents(1, &self.raw())) }
    }

    pub fn is_completed(&self) -> Result<bool> {
        let (mut status, key) = (CL_QUEUED, CL_EVENT_COMMAND_EXECUTION_STATUS);
        // SAFETY: the event is alive, and `status` has the stated size.
        unsafe {
            call!(self, clGetEventInfo(self.raw(), key, size_of_val(&status), (&raw mut status).cast(), null_mut()))
        }?;
        Ok(status <= CL_COMPLETE)
    }

    /// Blocks until this queue is empty.
    pub fn finish(&self) -> Result<()> {
        // SAFETY: the object is alive.
        unsafe { call!(self, clFinish(self.raw())) }
    }

    /// Returns another reference to this queue.
    pub fn retain_queue(&self) -> Result<Self> {
        // SAFETY: the object is alive, and the caller owns the new reference.
        unsafe {
            call!(self, clRetainCommandQueue(self.raw())).and_then(|()| self.adopt(self.raw(), ObjectKind::Queue))
        }
    }

    /// Flushes this queue, and returns an event that completes after its commands.
    pub fn enqueue_marker(&self) -> Result<Self> {
        let mut event = null_mut();
        // SAFETY: the object is alive, and the caller owns the new event.
        unsafe {
            call!(self, clEnqueueMarkerWithWaitList(self.raw(), 0, std::ptr::null(), &mut event))?;
            let event = self.adopt(event, ObjectKind::Event)?;
            call!(self, clFlush(self.raw())).map(|()| event)
        }
    }
}

impl Drop for Object {
    fn drop(&mut self) {
        let raw = self.raw();
        // SAFETY: this releases the one reference that `new` took ownership of.
        let _ = unsafe {
            match self.kind {
                ObjectKind::Permanent => Ok(()),
                ObjectKind::SubDevice => call!(self, clReleaseDevice(raw)),
                ObjectKind::Context => call!(self, clReleaseContext(raw)),
                ObjectKind::Queue => call!(self, clReleaseCommandQueue(raw)),
                ObjectKind::Memory => call!(self, clReleaseMemObject(raw)),
                ObjectKind::Sampler => call!(self, clReleaseSampler(raw)),
                ObjectKind::Program => call!(self, clReleaseProgram(raw)),
                ObjectKind::Kernel => call!(self, clReleaseKernel(raw)),
                ObjectKind::Event => call!(self, clReleaseEvent(raw)),
            }
        };
    }
}

pub fn check_status(status: cl_int, function: &str) -> Result<()> {
    if status == CL_SUCCESS {
        return Ok(());
    }
    Err(Error::new(Code(status), format!("the driver's {function} failed with error {status}")))
}

/// Returns an entry of a driver's table if it can be called.
pub fn require_function<F>(function: Option<F>, name: &str) -> Result<F> {
    check_process()?;
    function.ok_or_else(|| error!(INVALID_OPERATION, "the driver has no {name}"))
}

/// Rejects the use of drivers in the child of a process that has used them. Their threads do not exist there.
fn check_process() -> Result<()> {
    static FIRST_USE_DEPTH: OnceLock<usize> = OnceLock::new();
    ensure!(
        *FIRST_USE_DEPTH.get_or_init(clove_sys::get_fork_depth) == clove_sys::get_fork_depth(),
        INVALID_OPERATION,
        "this process was forked after an installed driver was opened, so it can use only Clove's CPU device"
    );
    Ok(())
}

/// The bytes that a query returned.
pub struct InfoBytes(pub Vec<u8>);

impl InfoBytes {
    pub fn query(query_info: impl Fn(usize, *mut c_void, *mut usize) -> Result<()>) -> Result<Self> {
        let mut size = 0;
        query_info(0, null_mut(), &mut size)?;
        let mut bytes = vec![0u8; size];
        if size > 0 {
            query_info(size, bytes.as_mut_ptr().cast(), null_mut())?;
        }
        Ok(Self(bytes))
    }

    pub fn list<T: Pod>(&self) -> Vec<T> {
        self.0.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect()
    }

    /// Returns the value as an integer, of whatever width the driver chose.
    pub fn number(&self) -> u64 {
        match self.0.len() {
            4 => self.list::<u32>()[0].into(),
            _ => self.list().first().copied().unwrap_or(0),
        }
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(self.0.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
    }
}

/// Returns the list from a function that takes a capacity, an output array and a pointer for the length.
pub fn query_list<T: Copy>(initial: T, list: impl Fn(u32, *mut T, *mut u32) -> Result<()>) -> Result<Vec<T>> {
    let mut count = 0;
    list(0, null_mut(), &mut count)?;
    let mut items = vec![initial; count as usize];
    if count > 0 {
        list(count, items.as_mut_ptr(), null_mut())?;
    }
    Ok(items)
}

/// Runs a call that starts a driver or its compiler, on a thread that has a large stack and cannot replace signal
/// handlers. Neither can the threads that the driver starts from it.
pub fn run_on_driver_thread<T: Send>(action: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    run_with_restored_handlers(|| {
        // A system without seccomp filters is left with the restoration.
        let _ = clove_sys::lock_signal_handlers();
        action()
    })
}

/// As [`run_on_driver_thread`], but `action` can replace signal handlers until it returns, and can run set-user-ID
/// programs.
pub fn run_with_restored_handlers<T: Send>(action: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    check_process()?;
    let _handlers = clove_sys::SignalHandlerGuard::save();
    clove_sys::run_on_thread("clove-driver", clove_sys::STACK_SIZE, || Error::catch(action))
        .map_err(|cause| error!(OUT_OF_HOST_MEMORY, "failed to spawn a thread for the driver: {cause}"))?
}
