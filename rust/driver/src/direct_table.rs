//! The table of functions for a driver that only exports them, without `cl_khr_icd`. Apple's framework is one.

use clove_runtime::cl::cl_icd::cl_icd_dispatch;
use libloading::Library;

/// Returns the functions of OpenCL 1.2 that `library` has.
///
/// # Safety
/// They have the types that OpenCL specifies.
pub unsafe fn build_direct_table(library: &'static Library) -> &'static cl_icd_dispatch {
    // SAFETY: each entry is an optional function, for which zero is `None`.
    let table: &mut cl_icd_dispatch = Box::leak(Box::new(unsafe { std::mem::zeroed() }));
    macro_rules! resolve_functions {
        ($($name:ident)+) => {
            // SAFETY: the caller guarantees it.
            unsafe { $(table.$name = library.get(stringify!($name)).ok().map(|function| *function);)+ }
        };
    }
    resolve_functions! {
        clBuildProgram clCompileProgram clCreateBuffer clCreateCommandQueue clCreateContext clCreateContextFromType
        clCreateFromGLBuffer clCreateFromGLRenderbuffer clCreateFromGLTexture clCreateFromGLTexture2D
        clCreateFromGLTexture3D clCreateImage clCreateImage2D clCreateImage3D clCreateKernel clCreateKernelsInProgram
        clCreateProgramWithBinary clCreateProgramWithBuiltInKernels clCreateProgramWithSource clCreateSampler
        clCreateSubBuffer clCreateSubDevices clCreateUserEvent clEnqueueAcquireGLObjects clEnqueueBarrier
        clEnqueueBarrierWithWaitList clEnqueueCopyBuffer clEnqueueCopyBufferRect clEnqueueCopyBufferToImage
        clEnqueueCopyImage clEnqueueCopyImageToBuffer clEnqueueFillBuffer clEnqueueFillImage clEnqueueMapBuffer
        clEnqueueMapImage clEnqueueMarker clEnqueueMarkerWithWaitList clEnqueueMigrateMemObjects clEnqueueNDRangeKernel
        clEnqueueNativeKernel clEnqueueReadBuffer clEnqueueReadBufferRect clEnqueueReadImage clEnqueueReleaseGLObjects
        clEnqueueTask clEnqueueUnmapMemObject clEnqueueWaitForEvents clEnqueueWriteBuffer clEnqueueWriteBufferRect
        clEnqueueWriteImage clFinish clFlush clGetCommandQueueInfo clGetContextInfo clGetDeviceIDs clGetDeviceInfo
        clGetEventInfo clGetEventProfilingInfo clGetExtensionFunctionAddress clGetExtensionFunctionAddressForPlatform
        clGetGLObjectInfo clGetGLTextureInfo clGetImageInfo clGetKernelArgInfo clGetKernelInfo clGetKernelWorkGroupInfo
        clGetMemObjectInfo clGetPlatformInfo clGetProgramBuildInfo clGetProgramInfo clGetSamplerInfo
        clGetSupportedImageFormats clLinkProgram clReleaseCommandQueue clReleaseContext clReleaseDevice clReleaseEvent
        clReleaseKernel clReleaseMemObject clReleaseProgram clReleaseSampler clRetainCommandQueue clRetainContext
        clRetainDevice clRetainEvent clRetainKernel clRetainMemObject clRetainProgram clRetainSampler
        clSetCommandQueueProperty clSetEventCallback clSetKernelArg clSetMemObjectDestructorCallback
        clSetUserEventStatus clUnloadPlatformCompiler clWaitForEvents
    }
    table
}
