//! The driver called as a C program calls it. Nothing is released, since everything is used until the process exits.

use crate::{Binding, SIZE, SOURCE};
use clove_runtime::HostMemory;
use clove_runtime::cl::cl_function_types::*;
use clove_runtime::cl::*;
use libloading::Library;
use std::ffi::CStr;
use std::ptr::{null, null_mut};
use std::sync::LazyLock;

// SAFETY: the system's loader is safe to start.
static LOADER: LazyLock<Library> = LazyLock::new(|| unsafe { Library::new("libOpenCL.so.1") }.unwrap());

/// The loader's function of this type, looked up once.
macro_rules! function {
    ($type:ident) => {{
        static FUNCTION: LazyLock<$type> = LazyLock::new(|| {
            // SAFETY: each type is named after its function.
            unsafe { *LOADER.get(stringify!($type).trim_end_matches("_t")).unwrap() }
        });
        FUNCTION.unwrap()
    }};
}

pub struct Direct {
    queue: cl_command_queue,
    kernel: cl_kernel,
    buffer: cl_mem,
    pinned: HostMemory,
}

impl Direct {
    pub fn new(platform_name: &str) -> Self {
        let (mut platforms, mut count, mut device, status) = ([null_mut(); 16], 0, null_mut(), null_mut());
        let (list, get_info, devices) =
            (function!(clGetPlatformIDs_t), function!(clGetPlatformInfo_t), function!(clGetDeviceIDs_t));
        let (new_context, new_queue) = (function!(clCreateContext_t), function!(clCreateCommandQueue_t));
        let (new_program, build) = (function!(clCreateProgramWithSource_t), function!(clBuildProgram_t));
        let (new_kernel, new_buffer, map) =
            (function!(clCreateKernel_t), function!(clCreateBuffer_t), function!(clEnqueueMapBuffer_t));
        // SAFETY: every pointer has the stated capacity. A failed call returns null, which the loader rejects.
        unsafe {
            assert_eq!(list(16, platforms.as_mut_ptr(), &mut count), 0);
            let is_named = |platform: &cl_platform_id| {
                let mut name = [0u8; 256];
                get_info(*platform, CL_PLATFORM_NAME, 255, name.as_mut_ptr().cast(), null_mut());
                CStr::from_bytes_until_nul(&name).unwrap().to_string_lossy() == platform_name
            };
            let platform =
                platforms.into_iter().take(count as usize).find(is_named).expect("the loader has the driver");
            assert_eq!(devices(platform, CL_DEVICE_TYPE_ALL, 1, &mut device, null_mut()), 0);
            let context = new_context(null(), 1, &device, None, null_mut(), status);
            let queue = new_queue(context, device, 0, status);
            let program = new_program(context, 1, &mut SOURCE.as_ptr().cast(), &SOURCE.len(), status);
            assert_eq!(build(program, 1, &device, null(), None, null_mut()), 0);
            let [buffer, staging] = [CL_MEM_READ_WRITE, CL_MEM_ALLOC_HOST_PTR]
                .map(|flags| new_buffer(context, flags, SIZE, null_mut(), status));
            let start =
                map(queue, staging, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, SIZE, 0, null(), null_mut(), status);
            assert!(!start.is_null());
            let pinned = HostMemory::from_raw(start.cast(), SIZE, None);
            Self { queue, kernel: new_kernel(program, c"stir".as_ptr(), status), buffer, pinned }
        }
    }
}

impl Binding for Direct {
    fn launch(&self, work_item_count: usize, iteration_count: u32) {
        let (set, launch) = (function!(clSetKernelArg_t), function!(clEnqueueNDRangeKernel_t));
        // SAFETY: the arguments match the kernel, and no caller has more work-items than the buffer has elements.
        let status = unsafe {
            set(self.kernel, 0, size_of::<cl_mem>(), (&raw const self.buffer).cast())
                | set(self.kernel, 1, size_of::<u32>(), (&raw const iteration_count).cast())
                | launch(self.queue, self.kernel, 1, null(), &work_item_count, null(), 0, null(), null_mut())
        };
        assert_eq!(status, 0);
    }

    fn finish(&self) {
        let finish = function!(clFinish_t);
        // SAFETY: the queue is alive.
        assert_eq!(unsafe { finish(self.queue) }, 0);
    }

    fn write(&self, from: &HostMemory) {
        let (write, start) = (function!(clEnqueueWriteBuffer_t), from.as_ptr().cast());
        // SAFETY: the call blocks, and stays inside `from`.
        assert_eq!(unsafe { write(self.queue, self.buffer, CL_TRUE, 0, from.len(), start, 0, null(), null_mut()) }, 0);
    }

    fn read(&self, to: &HostMemory) {
        let (read, start) = (function!(clEnqueueReadBuffer_t), to.as_ptr().cast());
        // SAFETY: the call blocks, and stays inside `to`.
        assert_eq!(unsafe { read(self.queue, self.buffer, CL_TRUE, 0, to.len(), start, 0, null(), null_mut()) }, 0);
    }

    fn pinned(&self) -> &HostMemory {
        &self.pinned
    }
}
