//! One driver's C API, called through its own table as an ICD loader would. Every failure is a panic.

use libloading::Library;
use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::*;
use std::ffi::{CStr, c_char, c_void};
use std::ptr::{null, null_mut};

/// A context and an in-order queue on the driver's first device.
pub struct Driver {
    table: &'static cl_icd_dispatch,
    context: cl_context,
    queue: cl_command_queue,
}

/// Calls a function of the table that returns a code or, with `create`, an object.
macro_rules! call {
    (create $table:expr, $function:ident($($argument:expr),*)) => {{
        let mut code = CL_SUCCESS;
        let object = call!(@raw $table, $function($($argument,)* &mut code));
        assert_eq!(code, CL_SUCCESS, stringify!($function));
        object
    }};
    (@raw $table:expr, $function:ident($($argument:expr),*)) => {
        // SAFETY: each use passes what OpenCL specifies, and host memory outlives the blocking call that gets it.
        unsafe { $table.$function.expect(stringify!($function))($($argument),*) }
    };
    ($table:expr, $function:ident($($argument:expr),*)) => {
        assert_eq!(call!(@raw $table, $function($($argument),*)), CL_SUCCESS, stringify!($function))
    };
}

/// Enqueues a command with no wait list and no event.
macro_rules! enqueue {
    ($driver:expr, $function:ident($($argument:expr),*)) => {
        call!($driver.table, $function($driver.queue, $($argument,)* 0, null(), null_mut()))
    };
}

#[derive(Clone, Copy)]
pub struct Memory(cl_mem);

#[derive(Clone, Copy)]
pub struct Kernel(cl_kernel);

static ORIGIN: [usize; 3] = [0; 3];

impl Driver {
    pub fn open(path: &str) -> Self {
        type Find = unsafe extern "C" fn(*const c_char) -> Option<Platforms>;
        type Platforms = unsafe extern "C" fn(cl_uint, *mut cl_platform_id, *mut cl_uint) -> cl_int;
        let (mut platform, mut device) = (null_mut(), null_mut());
        // SAFETY: `cl_khr_icd` specifies these signatures, and puts the table first in a platform. The library is never
        // unloaded.
        let table = unsafe {
            let library = Box::leak(Box::new(Library::new(path).expect("the library loads")));
            let find = library.get::<Find>("clGetExtensionFunctionAddress").expect("it is an OpenCL driver");
            let platforms = find(c"clIcdGetPlatformIDsKHR".as_ptr()).expect("it is an installable driver");
            assert_eq!(platforms(1, &mut platform, &mut 0), CL_SUCCESS, "it has a platform");
            *platform.cast::<&cl_icd_dispatch>()
        };
        call!(table, clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &mut device, null_mut()));
        let context = call!(create table, clCreateContext(null(), 1, &device, None, null_mut()));
        Self { table, context, queue: call!(create table, clCreateCommandQueue(context, device, 0)) }
    }

    pub fn create_buffer(&self, size: usize) -> Memory {
        Memory(call!(create self.table, clCreateBuffer(self.context, CL_MEM_READ_WRITE, size, null_mut())))
    }

    pub fn create_buffer_from(&self, bytes: &[u8]) -> Memory {
        let host = bytes.as_ptr().cast_mut().cast();
        Memory(call!(create self.table, clCreateBuffer(self.context, CL_MEM_COPY_HOST_PTR, bytes.len(), host)))
    }

    /// A square of pixels of four bytes.
    pub fn create_image(&self, width: usize) -> Memory {
        let format = cl_image_format { image_channel_order: CL_RGBA, image_channel_data_type: CL_UNORM_INT8 };
        Memory(call!(create self.table, clCreateImage2D(self.context, 0, &format, width, width, 0, null_mut())))
    }

    pub fn release(&self, memory: Memory) {
        call!(self.table, clReleaseMemObject(memory.0));
    }

    /// Builds a kernel named `k`, whose one parameter is a buffer.
    pub fn build_kernel(&self, source: &CStr, argument: Memory) -> Kernel {
        let program =
            call!(create self.table, clCreateProgramWithSource(self.context, 1, &mut source.as_ptr(), null()));
        call!(self.table, clBuildProgram(program, 0, null(), null(), None, null_mut()));
        let kernel = Kernel(call!(create self.table, clCreateKernel(program, c"k".as_ptr())));
        self.set_argument(kernel, argument);
        kernel
    }

    pub fn set_argument(&self, kernel: Kernel, memory: Memory) {
        call!(self.table, clSetKernelArg(kernel.0, 0, size_of::<cl_mem>(), (&raw const memory.0).cast()));
    }

    pub fn launch(&self, kernel: Kernel, work_item_count: usize) -> &Self {
        enqueue!(self, clEnqueueNDRangeKernel(kernel.0, 1, null(), &work_item_count, null()));
        self
    }

    pub fn launch_and_wait(&self, kernel: Kernel, work_item_count: usize) {
        let (table, queue, mut event) = (self.table, self.queue, null_mut());
        call!(
            table,
            clEnqueueNDRangeKernel(queue, kernel.0, 1, null(), &work_item_count, null(), 0, null(), &mut event)
        );
        call!(table, clWaitForEvents(1, &event));
        call!(table, clReleaseEvent(event));
    }

    pub fn finish(&self) {
        call!(self.table, clFinish(self.queue));
    }

    pub fn read(&self, buffer: Memory, to: &mut [u8]) {
        enqueue!(self, clEnqueueReadBuffer(buffer.0, CL_TRUE, 0, to.len(), to.as_mut_ptr().cast()));
    }

    pub fn write(&self, buffer: Memory, from: &[u8]) {
        enqueue!(self, clEnqueueWriteBuffer(buffer.0, CL_TRUE, 0, from.len(), from.as_ptr().cast()));
    }

    pub fn copy(&self, from: Memory, to: Memory, size: usize) -> &Self {
        enqueue!(self, clEnqueueCopyBuffer(from.0, to.0, 0, 0, size));
        self
    }

    /// Copies the left half of each of `rows` rows of `pitch` bytes.
    pub fn copy_half(&self, from: Memory, to: Memory, pitch: usize, rows: usize) -> &Self {
        let (origin, region) = (ORIGIN.as_ptr(), [pitch / 2, rows, 1]);
        enqueue!(self, clEnqueueCopyBufferRect(from.0, to.0, origin, origin, region.as_ptr(), pitch, 0, pitch, 0));
        self
    }

    pub fn fill(&self, buffer: Memory, pattern: u32, size: usize) -> &Self {
        enqueue!(self, clEnqueueFillBuffer(buffer.0, (&raw const pattern).cast(), 4, 0, size));
        self
    }

    pub fn map_and_unmap(&self, buffer: Memory, size: usize) -> &Self {
        let (queue, flags) = (self.queue, CL_MAP_READ | CL_MAP_WRITE);
        let address: *mut c_void = call!(
            create self.table,
            clEnqueueMapBuffer(queue, buffer.0, CL_TRUE, flags, 0, size, 0, null(), null_mut())
        );
        enqueue!(self, clEnqueueUnmapMemObject(buffer.0, address));
        self
    }

    pub fn write_image(&self, image: Memory, width: usize, from: &[u8]) {
        let (region, from) = ([width, width, 1], from[..4 * width * width].as_ptr().cast_mut().cast());
        enqueue!(self, clEnqueueWriteImage(image.0, CL_TRUE, ORIGIN.as_ptr(), region.as_ptr(), 0, 0, from));
    }

    pub fn fill_image(&self, image: Memory, width: usize, color: [f32; 4]) -> &Self {
        let region = [width, width, 1];
        enqueue!(self, clEnqueueFillImage(image.0, color.as_ptr().cast(), ORIGIN.as_ptr(), region.as_ptr()));
        self
    }
}
