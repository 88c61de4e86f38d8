//! The table through which the loader reaches every function.

use crate::context::Context;
use crate::device::Device;
use crate::entry::to_error_code;
use crate::event::Event;
use crate::kernel::Kernel;
use crate::memory::{Memory, Sampler};
use crate::object::{Object, ObjectKind, release, retain};
use crate::params::{Out, Param, Text};
use crate::program::Program;
use crate::queue::Queue;
use crate::{commands, context, device, event, kernel, memory, program, queue, transfers};
use clove::cl::cl_icd::cl_icd_dispatch;
use clove::cl::{CL_INVALID_MEM_OBJECT, CL_INVALID_OPERATION, cl_context, cl_int, cl_platform_id};
use clove::{Error, error};
use std::ffi::{c_char, c_void};
use std::ptr::null_mut;

/// Defines a function that the device does not support. It takes a handle of `$kind`, then a parameter of any type for
/// each `$param`, and with `create` also `errcode_ret`.
macro_rules! unsupported {
    (create $kind:ident($($param:ident)*)) => {{
        unsafe extern "C" fn reject<$($param),*>(handle: *mut c_void, $(_: $param,)* code: *mut cl_int) -> *mut c_void {
            // SAFETY: OpenCL's contract for `errcode_ret`.
            unsafe { Out::new(code) }.set(reject_unsupported::<$kind>(handle));
            null_mut()
        }
        Some(reject)
    }};
    ($kind:ident($($param:ident)*)) => {{
        extern "C" fn reject<$($param),*>(handle: *mut c_void, $(_: $param),*) -> cl_int {
            reject_unsupported::<$kind>(handle)
        }
        Some(reject)
    }};
}

pub static DISPATCH: cl_icd_dispatch = cl_icd_dispatch {
    clGetPlatformIDs: Some(device::get_platform_ids),
    clGetPlatformInfo: Some(device::get_platform_info),
    clUnloadPlatformCompiler: Some(device::unload_platform_compiler),
    clUnloadCompiler: Some(device::unload_compiler),
    clGetDeviceIDs: Some(device::get_device_ids),
    clGetDeviceInfo: Some(device::get_device_info),
    clCreateSubDevices: Some(device::create_sub_devices),
    clCreateContext: Some(context::create_context),
    clCreateContextFromType: Some(context::create_context_from_type),
    clGetContextInfo: Some(context::get_context_info),
    clSetContextDestructorCallback: Some(context::set_context_destructor_callback),
    clCreateCommandQueue: Some(queue::create_command_queue),
    clCreateCommandQueueWithProperties: Some(queue::create_command_queue_with_properties),
    clGetCommandQueueInfo: Some(queue::get_command_queue_info),
    clFlush: Some(queue::flush),
    clFinish: Some(queue::finish),
    clWaitForEvents: Some(event::wait_for_events),
    clGetEventInfo: Some(event::get_event_info),
    clGetEventProfilingInfo: Some(event::get_event_profiling_info),
    clCreateUserEvent: Some(event::create_user_event),
    clSetUserEventStatus: Some(event::set_user_event_status),
    clSetEventCallback: Some(event::set_event_callback),
    clCreateBuffer: Some(memory::create_buffer),
    clCreateBufferWithProperties: Some(memory::create_buffer_with_properties),
    clCreateSubBuffer: Some(memory::create_sub_buffer),
    clCreateImage: Some(memory::create_image),
    clCreateImageWithProperties: Some(memory::create_image_with_properties),
    clCreateImage2D: Some(memory::create_image_2d),
    clCreateImage3D: Some(memory::create_image_3d),
    clGetSupportedImageFormats: Some(memory::get_supported_image_formats),
    clGetMemObjectInfo: Some(memory::get_mem_object_info),
    clGetImageInfo: Some(memory::get_image_info),
    clSetMemObjectDestructorCallback: Some(memory::set_mem_object_destructor_callback),
    clCreateSampler: Some(memory::create_sampler),
    clCreateSamplerWithProperties: Some(memory::create_sampler_with_properties),
    clGetSamplerInfo: Some(memory::get_sampler_info),
    clCreateProgramWithSource: Some(program::create_program_with_source),
    clCreateProgramWithBinary: Some(program::create_program_with_binary),
    clCreateProgramWithBuiltInKernels: Some(program::create_program_with_built_in_kernels),
    clBuildProgram: Some(program::build_program),
    clCompileProgram: Some(program::compile_program),
    clLinkProgram: Some(program::link_program),
    clGetProgramInfo: Some(program::get_program_info),
    clGetProgramBuildInfo: Some(program::get_program_build_info),
    clCreateKernel: Some(kernel::create_kernel),
    clCreateKernelsInProgram: Some(kernel::create_kernels_in_program),
    clCloneKernel: Some(kernel::clone_kernel),
    clSetKernelArg: Some(kernel::set_kernel_arg),
    clGetKernelInfo: Some(kernel::get_kernel_info),
    clGetKernelArgInfo: Some(kernel::get_kernel_arg_info),
    clGetKernelWorkGroupInfo: Some(kernel::get_kernel_work_group_info),
    clEnqueueNDRangeKernel: Some(commands::enqueue_nd_range_kernel),
    clEnqueueTask: Some(commands::enqueue_task),
    clEnqueueNativeKernel: Some(commands::enqueue_native_kernel),
    clEnqueueMarkerWithWaitList: Some(commands::enqueue_marker_with_wait_list),
    clEnqueueBarrierWithWaitList: Some(commands::enqueue_barrier_with_wait_list),
    clEnqueueMarker: Some(commands::enqueue_marker),
    clEnqueueBarrier: Some(commands::enqueue_barrier),
    clEnqueueWaitForEvents: Some(commands::enqueue_wait_for_events),
    clEnqueueReadBuffer: Some(transfers::enqueue_read_buffer),
    clEnqueueWriteBuffer: Some(transfers::enqueue_write_buffer),
    clEnqueueCopyBuffer: Some(transfers::enqueue_copy_buffer),
    clEnqueueFillBuffer: Some(transfers::enqueue_fill_buffer),
    clEnqueueReadBufferRect: Some(transfers::enqueue_read_buffer_rect),
    clEnqueueWriteBufferRect: Some(transfers::enqueue_write_buffer_rect),
    clEnqueueCopyBufferRect: Some(transfers::enqueue_copy_buffer_rect),
    clEnqueueReadImage: Some(transfers::enqueue_read_image),
    clEnqueueWriteImage: Some(transfers::enqueue_write_image),
    clEnqueueFillImage: Some(transfers::enqueue_fill_image),
    clEnqueueCopyImage: Some(transfers::enqueue_copy_image),
    clEnqueueCopyImageToBuffer: Some(transfers::enqueue_copy_image_to_buffer),
    clEnqueueCopyBufferToImage: Some(transfers::enqueue_copy_buffer_to_image),
    clEnqueueMapBuffer: Some(transfers::enqueue_map_buffer),
    clEnqueueMapImage: Some(transfers::enqueue_map_image),
    clEnqueueUnmapMemObject: Some(transfers::enqueue_unmap_mem_object),
    clEnqueueMigrateMemObjects: Some(transfers::enqueue_migrate_mem_objects),
    clRetainDevice: Some(retain::<Device>),
    clReleaseDevice: Some(release::<Device>),
    clRetainContext: Some(retain::<Context>),
    clReleaseContext: Some(release::<Context>),
    clRetainCommandQueue: Some(retain::<Queue>),
    clReleaseCommandQueue: Some(release::<Queue>),
    clRetainEvent: Some(retain::<Event>),
    clReleaseEvent: Some(release::<Event>),
    clRetainMemObject: Some(retain::<Memory>),
    clReleaseMemObject: Some(release::<Memory>),
    clRetainSampler: Some(retain::<Sampler>),
    clReleaseSampler: Some(release::<Sampler>),
    clRetainProgram: Some(retain::<Program>),
    clReleaseProgram: Some(release::<Program>),
    clRetainKernel: Some(retain::<Kernel>),
    clReleaseKernel: Some(release::<Kernel>),
    clGetExtensionFunctionAddress: Some(extension_function),
    clGetExtensionFunctionAddressForPlatform: Some(platform_extension_function),

    // Optional features that the device reports as unsupported.
    clSetCommandQueueProperty: unsupported!(Queue(A B C)),
    clGetPipeInfo: Some(get_pipe_info),
    clEnqueueSVMFree: unsupported!(Queue(A B C D E F G)),
    clEnqueueSVMMemcpy: unsupported!(Queue(A B C D E F G)),
    clEnqueueSVMMemFill: unsupported!(Queue(A B C D E F G)),
    clEnqueueSVMMap: unsupported!(Queue(A B C D E F G)),
    clEnqueueSVMUnmap: unsupported!(Queue(A B C D)),
    clEnqueueSVMMigrateMem: unsupported!(Queue(A B C D E F G)),
    clSetKernelArgSVMPointer: unsupported!(Kernel(A B)),
    clSetKernelExecInfo: unsupported!(Kernel(A B C)),
    clGetKernelSubGroupInfo: Some(kernel::get_kernel_sub_group_info),
    clGetKernelSubGroupInfoKHR: Some(kernel::get_kernel_sub_group_info),
    clGetDeviceAndHostTimer: unsupported!(Device(A B)),
    clGetHostTimer: unsupported!(Device(A)),
    clSetDefaultDeviceCommandQueue: unsupported!(Context(A B)),
    clSetProgramReleaseCallback: unsupported!(Program(A B)),
    clSetProgramSpecializationConstant: unsupported!(Program(A B C)),
    clGetGLObjectInfo: unsupported!(Memory(A B)),
    clGetGLTextureInfo: unsupported!(Memory(A B C D)),
    clGetGLContextInfoKHR: Some(get_gl_context_info),
    clEnqueueAcquireGLObjects: unsupported!(Queue(A B C D E)),
    clEnqueueReleaseGLObjects: unsupported!(Queue(A B C D E)),
    clCreateSubDevicesEXT: unsupported!(Device(A B C D)),
    clRetainDeviceEXT: unsupported!(Device()),
    clReleaseDeviceEXT: unsupported!(Device()),
    clCreatePipe: unsupported!(create Context(A B C D)),
    clCreateProgramWithIL: unsupported!(create Context(A B)),
    clCreateFromGLBuffer: unsupported!(create Context(A B)),
    clCreateFromGLRenderbuffer: unsupported!(create Context(A B)),
    clCreateFromGLTexture: unsupported!(create Context(A B C D)),
    clCreateFromGLTexture2D: unsupported!(create Context(A B C D)),
    clCreateFromGLTexture3D: unsupported!(create Context(A B C D)),
    clCreateEventFromGLsyncKHR: unsupported!(create Context(A)),
    clSVMAlloc: Some(svm_alloc),
    clSVMFree: Some(svm_free),

    // SAFETY: the rest, for sharing with Direct3D and EGL, are optional functions, which zeros leave out.
    ..unsafe { std::mem::zeroed() }
};

pub unsafe extern "C" fn extension_function(name: *const c_char) -> *mut c_void {
    // SAFETY: OpenCL's contract for the name.
    match unsafe { Text::from_c((), name) }.ok().and_then(|name| name.0).as_deref() {
        Some("clIcdGetPlatformIDsKHR") => device::get_platform_ids as *mut c_void,
        Some("clGetKernelSubGroupInfoKHR") => kernel::get_kernel_sub_group_info as *mut c_void,
        _ => null_mut(),
    }
}

unsafe extern "C" fn platform_extension_function(_: cl_platform_id, name: *const c_char) -> *mut c_void {
    // SAFETY: OpenCL's contract for the name.
    unsafe { extension_function(name) }
}

extern "C" fn svm_alloc(_: cl_context, _: u64, _: usize, _: u32) -> *mut c_void {
    null_mut()
}

extern "C" fn svm_free(_: cl_context, _: *mut c_void) {}

extern "C" fn get_gl_context_info<A, B, C, D, E>(_: A, _: B, _: C, _: D, _: E) -> cl_int {
    CL_INVALID_OPERATION
}

/// No memory object is a pipe.
extern "C" fn get_pipe_info<A, B, C, D, E>(_: A, _: B, _: C, _: D, _: E) -> cl_int {
    CL_INVALID_MEM_OBJECT
}

/// Returns the error of an unsupported function whose first argument is `handle`.
fn reject_unsupported<T: ObjectKind>(handle: *mut c_void) -> cl_int {
    let reject =
        || Object::<T>::from_handle(handle).and(Err(error!(INVALID_OPERATION, "the device lacks the feature")));
    to_error_code("an optional function", Error::catch(reject))
}
