//! The exported functions that only call the driver of their first parameter.

use clove::cl::cl_icd::*;
use std::ffi::c_void;

/// Returns the function `$name` of the driver that owns `$handle`. If the driver has none, Clove's rejects the call.
///
/// The caller guarantees what [`super::platforms::find_dispatch_table`] requires, and that the driver's OpenCL version
/// has the function.
macro_rules! find_function {
    ($name:ident, $handle:expr) => {
        (*$crate::loader::platforms::find_dispatch_table($handle))
            .$name
            .unwrap_or(const { $crate::dispatch::DISPATCH.$name.unwrap() })
    };
}
pub(super) use find_function;

/// Defines `Signature` for the most parameters that an OpenCL function has, and implements it for every count.
macro_rules! define_signatures {
    (@implement [$($Used:ident $used:ident)*] [$($Unused:ident $unused:ident)*]) => {
        impl<R, $($Used),*> Signature for Option<unsafe extern "C" fn(*mut c_void, $($Used),*) -> R> {
            $(type $Used = $Used;)*
            $(type $Unused = ();)*
            type Result = R;

            #[inline]
            unsafe fn call(self, handle: *mut c_void, $($used: $Used,)* $($unused: (),)*) -> R {
                $(let () = $unused;)*
                // SAFETY: the caller guarantees it.
                unsafe { self.unwrap_unchecked()(handle, $($used),*) }
            }
        }
        define_signatures!(@next [$($Used $used)*] [$($Unused $unused)*]);
    };
    (@next $used:tt []) => {};
    (@next [$($used:ident)*] [$Next:ident $next:ident $($unused:ident)*]) => {
        define_signatures!(@implement [$($used)* $Next $next] [$($unused)*]);
    };
    ($($Type:ident $name:ident)+) => {
        /// The types in a dispatch table's entry, after its handle. A parameter that the function lacks has the type
        /// `()`, for which the C calling convention passes nothing.
        pub trait Signature {
            $(type $Type;)+
            type Result;

            /// # Safety
            /// The entry is not `None`, and the arguments are valid for it.
            unsafe fn call(self, handle: *mut c_void, $($name: Self::$Type),+) -> Self::Result;
        }
        define_signatures!(@implement [] [$($Type $name)+]);
    };
}

define_signatures!(A a B b C c D d E e F f G g H h I i J j K k L l M m);

/// Exports each function with the signature of the type `NAME_t`.
macro_rules! export_functions {
    (@function $name:ident $($Type:ident $parameter:ident)+) => {
        pastey::paste! {
            #[unsafe(no_mangle)]
            #[allow(improper_ctypes_definitions, reason = "see `Signature`")]
            unsafe extern "C" fn $name(
                handle: *mut c_void,
                $($parameter: <[<$name _t>] as Signature>::$Type),+
            ) -> <[<$name _t>] as Signature>::Result {
                // SAFETY: OpenCL's contract for each parameter.
                unsafe { Signature::call(Some(find_function!($name, handle)), handle, $($parameter),+) }
            }
        }
    };
    ($($name:ident)+) => {
        $(export_functions!(@function $name A a B b C c D d E e F f G g H h I i J j K k L l M m);)+
    };
}

export_functions! {
    clBuildProgram clCloneKernel clCompileProgram clCreateBuffer clCreateBufferWithProperties clCreateCommandQueue
    clCreateCommandQueueWithProperties clCreateEventFromGLsyncKHR clCreateFromGLBuffer clCreateFromGLRenderbuffer
    clCreateFromGLTexture clCreateFromGLTexture2D clCreateFromGLTexture3D clCreateImage clCreateImage2D clCreateImage3D
    clCreateImageWithProperties clCreateKernel clCreateKernelsInProgram clCreatePipe clCreateProgramWithBinary
    clCreateProgramWithBuiltInKernels clCreateProgramWithIL clCreateProgramWithSource clCreateSampler
    clCreateSamplerWithProperties clCreateSubBuffer clCreateSubDevices clCreateSubDevicesEXT clCreateUserEvent
    clEnqueueAcquireGLObjects clEnqueueBarrier clEnqueueBarrierWithWaitList clEnqueueCopyBuffer clEnqueueCopyBufferRect
    clEnqueueCopyBufferToImage clEnqueueCopyImage clEnqueueCopyImageToBuffer clEnqueueFillBuffer clEnqueueFillImage
    clEnqueueMapBuffer clEnqueueMapImage clEnqueueMarker clEnqueueMarkerWithWaitList clEnqueueMigrateMemObjects
    clEnqueueNDRangeKernel clEnqueueNativeKernel clEnqueueReadBuffer clEnqueueReadBufferRect clEnqueueReadImage
    clEnqueueReleaseGLObjects clEnqueueSVMFree clEnqueueSVMMap clEnqueueSVMMemFill clEnqueueSVMMemcpy
    clEnqueueSVMMigrateMem clEnqueueSVMUnmap clEnqueueTask clEnqueueUnmapMemObject clEnqueueWaitForEvents
    clEnqueueWriteBuffer clEnqueueWriteBufferRect clEnqueueWriteImage clFinish clFlush clGetCommandQueueInfo
    clGetContextInfo clGetDeviceAndHostTimer clGetDeviceInfo clGetEventInfo clGetEventProfilingInfo
    clGetExtensionFunctionAddressForPlatform clGetGLObjectInfo clGetGLTextureInfo clGetHostTimer clGetImageInfo
    clGetKernelArgInfo clGetKernelInfo clGetKernelSubGroupInfo clGetKernelSubGroupInfoKHR clGetKernelWorkGroupInfo
    clGetMemObjectInfo clGetPipeInfo clGetProgramBuildInfo clGetProgramInfo clGetSamplerInfo clGetSupportedImageFormats
    clLinkProgram clReleaseCommandQueue clReleaseContext clReleaseDevice clReleaseDeviceEXT clReleaseEvent
    clReleaseKernel clReleaseMemObject clReleaseProgram clReleaseSampler clRetainCommandQueue clRetainContext
    clRetainDevice clRetainDeviceEXT clRetainEvent clRetainKernel clRetainMemObject clRetainProgram clRetainSampler
    clSVMAlloc clSVMFree clSetCommandQueueProperty clSetContextDestructorCallback clSetDefaultDeviceCommandQueue
    clSetEventCallback clSetKernelArg clSetKernelArgSVMPointer clSetKernelExecInfo clSetMemObjectDestructorCallback
    clSetProgramReleaseCallback clSetProgramSpecializationConstant clSetUserEventStatus clUnloadPlatformCompiler
}
