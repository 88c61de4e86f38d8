package dev.clove;

/** An OpenCL error. The common codes each have a subclass here, named after the code. */
public class CLException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The negative OpenCL error code, or 0 if there is none. */
  public final int errorcode;

  /** The code's name, such as {@code CL_INVALID_VALUE}. */
  public final String error;

  /** Creates an exception with no error code. */
  public CLException(String message) {
    super(message);
    errorcode = CL.CL_SUCCESS;
    error = "none";
  }

  private CLException(int errorcode, String error, String message) {
    super(message + " [error: " + error + "]");
    this.errorcode = errorcode;
    this.error = error;
  }

  /** Throws the exception for a status, unless that is {@code CL_SUCCESS}. */
  public static void checkForError(int status, String message) {
    if (status != CL.CL_SUCCESS) {
      throw newException(status, message);
    }
  }

  /** Returns the exception for an error code. */
  public static CLException newException(int status, String message) {
    CLException known = forKnownCode(status, message);
    return known != null ? known : new CLException(status, "code " + status, message);
  }

  /** Returns the name of an error code, or null if it has none. */
  public static String resolveErrorCode(int error) {
    CLException known = forKnownCode(error, "");
    return known != null ? known.error : null;
  }

  /** Returns the code's name. */
  public String getCLErrorString() {
    return error;
  }

  private static CLException forKnownCode(int code, String message) {
    return switch (code) {
      case CL.CL_DEVICE_NOT_FOUND -> new CLDeviceNotFoundException(message);
      case CL.CL_DEVICE_NOT_AVAILABLE -> new CLDeviceNotAvailableException(message);
      case CL.CL_COMPILER_NOT_AVAILABLE -> new CLCompilerNotAvailableException(message);
      case CL.CL_MEM_OBJECT_ALLOCATION_FAILURE ->
          new CLMemObjectAllocationFailureException(message);
      case CL.CL_OUT_OF_RESOURCES -> new CLOutOfResourcesException(message);
      case CL.CL_OUT_OF_HOST_MEMORY -> new CLOutOfHostMemoryException(message);
      case CL.CL_PROFILING_INFO_NOT_AVAILABLE -> new CLProfilingInfoNotAvailableException(message);
      case CL.CL_MEM_COPY_OVERLAP -> new CLMemCopyOverlapException(message);
      case CL.CL_IMAGE_FORMAT_MISMATCH -> new CLImageFormatMismatchException(message);
      case CL.CL_IMAGE_FORMAT_NOT_SUPPORTED -> new CLImageFormatNotSupportedException(message);
      case CL.CL_BUILD_PROGRAM_FAILURE -> new CLBuildProgramFailureException(message);
      case CL.CL_MAP_FAILURE -> new CLMapFailureException(message);
      case CL.CL_INVALID_VALUE -> new CLInvalidValueException(message);
      case CL.CL_INVALID_DEVICE_TYPE -> new CLInvalidDeviceTypeException(message);
      case CL.CL_INVALID_PLATFORM -> new CLInvalidPlatformException(message);
      case CL.CL_INVALID_DEVICE -> new CLInvalidDeviceException(message);
      case CL.CL_INVALID_CONTEXT -> new CLInvalidContextException(message);
      case CL.CL_INVALID_QUEUE_PROPERTIES -> new CLInvalidQueuePropertiesException(message);
      case CL.CL_INVALID_COMMAND_QUEUE -> new CLInvalidCommandQueueException(message);
      case CL.CL_INVALID_HOST_PTR -> new CLInvalidHostPtrException(message);
      case CL.CL_INVALID_MEM_OBJECT -> new CLInvalidMemObjectException(message);
      case CL.CL_INVALID_IMAGE_FORMAT_DESCRIPTOR ->
          new CLInvalidImageFormatDescriptorException(message);
      case CL.CL_INVALID_IMAGE_SIZE -> new CLInvalidImageSizeException(message);
      case CL.CL_INVALID_SAMPLER -> new CLInvalidSamplerException(message);
      case CL.CL_INVALID_BINARY -> new CLInvalidBinaryException(message);
      case CL.CL_INVALID_BUILD_OPTIONS -> new CLInvalidBuildOptionsException(message);
      case CL.CL_INVALID_PROGRAM -> new CLInvalidProgramException(message);
      case CL.CL_INVALID_PROGRAM_EXECUTABLE -> new CLInvalidProgramExecutableException(message);
      case CL.CL_INVALID_KERNEL_NAME -> new CLInvalidKernelNameException(message);
      case CL.CL_INVALID_KERNEL_DEFINITION -> new CLInvalidKernelDefinitionException(message);
      case CL.CL_INVALID_KERNEL -> new CLInvalidKernelException(message);
      case CL.CL_INVALID_ARG_INDEX -> new CLInvalidArgIndexException(message);
      case CL.CL_INVALID_ARG_VALUE -> new CLInvalidArgValueException(message);
      case CL.CL_INVALID_ARG_SIZE -> new CLInvalidArgSizeException(message);
      case CL.CL_INVALID_KERNEL_ARGS -> new CLInvalidKernelArgsException(message);
      case CL.CL_INVALID_WORK_DIMENSION -> new CLInvalidWorkDimensionException(message);
      case CL.CL_INVALID_WORK_GROUP_SIZE -> new CLInvalidWorkGroupSizeException(message);
      case CL.CL_INVALID_WORK_ITEM_SIZE -> new CLInvalidWorkItemSizeException(message);
      case CL.CL_INVALID_GLOBAL_OFFSET -> new CLInvalidGlobalOffsetException(message);
      case CL.CL_INVALID_EVENT_WAIT_LIST -> new CLInvalidEventWaitListException(message);
      case CL.CL_INVALID_EVENT -> new CLInvalidEventException(message);
      case CL.CL_INVALID_OPERATION -> new CLInvalidOperationException(message);
      case CL.CL_INVALID_GL_OBJECT -> new CLInvalidGLObjectException(message);
      case CL.CL_INVALID_BUFFER_SIZE -> new CLInvalidBufferSizeException(message);
      case CL.CL_INVALID_MIP_LEVEL -> new CLInvalidMipLevelException(message);
      case CL.CL_INVALID_GLOBAL_WORK_SIZE -> new CLInvalidGlobalWorkSizeException(message);
      case CL.CL_INVALID_PROPERTY -> new CLInvalidPropertyException(message);
      case CL.CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR ->
          new CLInvalidGLSharegroupReferenceKhrException(message);
      case CL.CL_PLATFORM_NOT_FOUND_KHR -> new CLPlatformNotFoundKhrException(message);
      case CL.CL_MISALIGNED_SUB_BUFFER_OFFSET -> new CLMisalignedSubBufferOffsetException(message);
      case CL.CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST ->
          new CLExecStatusErrorForEventsInWaitListException(message);
      case CL.CL_COMPILE_PROGRAM_FAILURE ->
          new CLException(code, "CL_COMPILE_PROGRAM_FAILURE", message);
      case CL.CL_LINKER_NOT_AVAILABLE -> new CLException(code, "CL_LINKER_NOT_AVAILABLE", message);
      case CL.CL_LINK_PROGRAM_FAILURE -> new CLException(code, "CL_LINK_PROGRAM_FAILURE", message);
      case CL.CL_DEVICE_PARTITION_FAILED ->
          new CLException(code, "CL_DEVICE_PARTITION_FAILED", message);
      case CL.CL_KERNEL_ARG_INFO_NOT_AVAILABLE ->
          new CLException(code, "CL_KERNEL_ARG_INFO_NOT_AVAILABLE", message);
      case CL.CL_INVALID_IMAGE_DESCRIPTOR ->
          new CLException(code, "CL_INVALID_IMAGE_DESCRIPTOR", message);
      case CL.CL_INVALID_COMPILER_OPTIONS ->
          new CLException(code, "CL_INVALID_COMPILER_OPTIONS", message);
      case CL.CL_INVALID_LINKER_OPTIONS ->
          new CLException(code, "CL_INVALID_LINKER_OPTIONS", message);
      case CL.CL_INVALID_DEVICE_PARTITION_COUNT ->
          new CLException(code, "CL_INVALID_DEVICE_PARTITION_COUNT", message);
      case CL.CL_INVALID_PIPE_SIZE -> new CLException(code, "CL_INVALID_PIPE_SIZE", message);
      case CL.CL_INVALID_DEVICE_QUEUE -> new CLException(code, "CL_INVALID_DEVICE_QUEUE", message);
      case CL.CL_INVALID_SPEC_ID -> new CLException(code, "CL_INVALID_SPEC_ID", message);
      case CL.CL_MAX_SIZE_RESTRICTION_EXCEEDED ->
          new CLException(code, "CL_MAX_SIZE_RESTRICTION_EXCEEDED", message);
      default -> null;
    };
  }

  /** Reports {@code CL_DEVICE_NOT_FOUND}. */
  public static final class CLDeviceNotFoundException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLDeviceNotFoundException(String message) {
      super(CL.CL_DEVICE_NOT_FOUND, "CL_DEVICE_NOT_FOUND", message);
    }
  }

  /** Reports {@code CL_DEVICE_NOT_AVAILABLE}. */
  public static final class CLDeviceNotAvailableException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLDeviceNotAvailableException(String message) {
      super(CL.CL_DEVICE_NOT_AVAILABLE, "CL_DEVICE_NOT_AVAILABLE", message);
    }
  }

  /** Reports {@code CL_COMPILER_NOT_AVAILABLE}. */
  public static final class CLCompilerNotAvailableException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLCompilerNotAvailableException(String message) {
      super(CL.CL_COMPILER_NOT_AVAILABLE, "CL_COMPILER_NOT_AVAILABLE", message);
    }
  }

  /** Reports {@code CL_MEM_OBJECT_ALLOCATION_FAILURE}. */
  public static final class CLMemObjectAllocationFailureException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLMemObjectAllocationFailureException(String message) {
      super(CL.CL_MEM_OBJECT_ALLOCATION_FAILURE, "CL_MEM_OBJECT_ALLOCATION_FAILURE", message);
    }
  }

  /** Reports {@code CL_OUT_OF_RESOURCES}. */
  public static final class CLOutOfResourcesException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLOutOfResourcesException(String message) {
      super(CL.CL_OUT_OF_RESOURCES, "CL_OUT_OF_RESOURCES", message);
    }
  }

  /** Reports {@code CL_OUT_OF_HOST_MEMORY}. */
  public static final class CLOutOfHostMemoryException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLOutOfHostMemoryException(String message) {
      super(CL.CL_OUT_OF_HOST_MEMORY, "CL_OUT_OF_HOST_MEMORY", message);
    }
  }

  /** Reports {@code CL_PROFILING_INFO_NOT_AVAILABLE}. */
  public static final class CLProfilingInfoNotAvailableException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLProfilingInfoNotAvailableException(String message) {
      super(CL.CL_PROFILING_INFO_NOT_AVAILABLE, "CL_PROFILING_INFO_NOT_AVAILABLE", message);
    }
  }

  /** Reports {@code CL_MEM_COPY_OVERLAP}. */
  public static final class CLMemCopyOverlapException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLMemCopyOverlapException(String message) {
      super(CL.CL_MEM_COPY_OVERLAP, "CL_MEM_COPY_OVERLAP", message);
    }
  }

  /** Reports {@code CL_IMAGE_FORMAT_MISMATCH}. */
  public static final class CLImageFormatMismatchException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLImageFormatMismatchException(String message) {
      super(CL.CL_IMAGE_FORMAT_MISMATCH, "CL_IMAGE_FORMAT_MISMATCH", message);
    }
  }

  /** Reports {@code CL_IMAGE_FORMAT_NOT_SUPPORTED}. */
  public static final class CLImageFormatNotSupportedException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLImageFormatNotSupportedException(String message) {
      super(CL.CL_IMAGE_FORMAT_NOT_SUPPORTED, "CL_IMAGE_FORMAT_NOT_SUPPORTED", message);
    }
  }

  /** Reports {@code CL_BUILD_PROGRAM_FAILURE}. */
  public static final class CLBuildProgramFailureException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLBuildProgramFailureException(String message) {
      super(CL.CL_BUILD_PROGRAM_FAILURE, "CL_BUILD_PROGRAM_FAILURE", message);
    }
  }

  /** Reports {@code CL_MAP_FAILURE}. */
  public static final class CLMapFailureException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLMapFailureException(String message) {
      super(CL.CL_MAP_FAILURE, "CL_MAP_FAILURE", message);
    }
  }

  /** Reports {@code CL_INVALID_VALUE}. */
  public static final class CLInvalidValueException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLInvalidValueException(String message) {
      super(CL.CL_INVALID_VALUE, "CL_INVALID_VALUE", message);
    }
  }

  /** Reports {@code CL_INVALID_DEVICE_TYPE}. */
  public static final class CLInvalidDeviceTypeException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLInvalidDeviceTypeException(String message) {
      super(CL.CL_INVALID_DEVICE_TYPE, "CL_INVALID_DEVICE_TYPE", message);
    }
  }

  /** Reports {@code CL_INVALID_PLATFORM}. */
  public static final class CLInvalidPlatformException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLInvalidPlatformException(String message) {
      super(CL.CL_INVALID_PLATFORM, "CL_INVALID_PLATFORM", message);
    }
  }

  /** Reports {@code CL_INVALID_DEVICE}. */
  public static final class CLInvalidDeviceException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLInvalidDeviceException(String message) {
      super(CL.CL_INVALID_DEVICE, "CL_INVALID_DEVICE", message);
    }
  }

  /** Reports {@code CL_INVALID_CONTEXT}. */
  public static final class CLInvalidContextException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLInvalidContextException(String message) {
      super(CL.CL_INVALID_CONTEXT, "CL_INVALID_CONTEXT", message);
    }
  }

  /** Reports {@code CL_INVALID_QUEUE_PROPERTIES}. */
  public static final class CLInvalidQueuePropertiesException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLInvalidQueuePropertiesException(String message) {
      super(CL.CL_INVALID_QUEUE_PROPERTIES, "CL_INVALID_QUEUE_PROPERTIES", message);
    }
  }

  /** Reports {@code CL_INVALID_COMMAND_QUEUE}. */
  public static final class CLInvalidCommandQueueException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLInvalidCommandQueueException(String message) {
      super(CL.CL_INVALID_COMMAND_QUEUE, "CL_INVALID_COMMAND_QUEUE", message);
    }
  }

  /** Reports {@code CL_INVALID_HOST_PTR}. */
  public static final class CLInvalidHostPtrException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLInvalidHostPtrException(String message) {
      super(CL.CL_INVALID_HOST_PTR, "CL_INVALID_HOST_PTR", message);
    }
  }

  /** Reports {@code CL_INVALID_MEM_OBJECT}. */
  public static final class CLInvalidMemObjectException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLInvalidMemObjectException(String message) {
      super(CL.CL_INVALID_MEM_OBJECT, "CL_INVALID_MEM_OBJECT", message);
    }
  }

  /** Reports {@code CL_INVALID_IMAGE_FORMAT_DESCRIPTOR}. */
  public static final class CLInvalidImageFormatDescriptorException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLInvalidImageFormatDescriptorException(String message) {
      super(CL.CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "CL_INVALID_IMAGE_FORMAT_DESCRIPTOR", message);
    }
  }

  /** Reports {@code CL_INVALID_IMAGE_SIZE}. */
  public static final class CLInvalidImageSizeException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLInvalidImageSizeException(String message) {
      super(CL.CL_INVALID_IMAGE_SIZE, "CL_INVALID_IMAGE_SIZE", message);
    }
  }

  /** Reports {@code CL_INVALID_SAMPLER}. */
  public static final class CLInvalidSamplerException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLInvalidSamplerException(String message) {
      super(CL.CL_INVALID_SAMPLER, "CL_INVALID_SAMPLER", message);
    }
  }

  /** Reports {@code CL_INVALID_BINARY}. */
  public static final class CLInvalidBinaryException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLInvalidBinaryException(String message) {
      super(CL.CL_INVALID_BINARY, "CL_INVALID_BINARY", message);
    }
  }

  /** Reports {@code CL_INVALID_BUILD_OPTIONS}. */
  public static final class CLInvalidBuildOptionsException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLInvalidBuildOptionsException(String message) {
      super(CL.CL_INVALID_BUILD_OPTIONS, "CL_INVALID_BUILD_OPTIONS", message);
    }
  }

  /** Reports {@code CL_INVALID_PROGRAM}. */
  public static final class CLInvalidProgramException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLInvalidProgramException(String message) {
      super(CL.CL_INVALID_PROGRAM, "CL_INVALID_PROGRAM", message);
    }
  }

  /** Reports {@code CL_INVALID_PROGRAM_EXECUTABLE}. */
  public static final class CLInvalidProgramExecutableException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLInvalidProgramExecutableException(String message) {
      super(CL.CL_INVALID_PROGRAM_EXECUTABLE, "CL_INVALID_PROGRAM_EXECUTABLE", message);
    }
  }

  /** Reports {@code CL_INVALID_KERNEL_NAME}. */
  public static final class CLInvalidKernelNameException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLInvalidKernelNameException(String message) {
      super(CL.CL_INVALID_KERNEL_NAME, "CL_INVALID_KERNEL_NAME", message);
    }
  }

  /** Reports {@code CL_INVALID_KERNEL_DEFINITION}. */
  public static final class CLInvalidKernelDefinitionException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLInvalidKernelDefinitionException(String message) {
      super(CL.CL_INVALID_KERNEL_DEFINITION, "CL_INVALID_KERNEL_DEFINITION", message);
    }
  }

  /** Reports {@code CL_INVALID_KERNEL}. */
  public static final class CLInvalidKernelException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLInvalidKernelException(String message) {
      super(CL.CL_INVALID_KERNEL, "CL_INVALID_KERNEL", message);
    }
  }

  /** Reports {@code CL_INVALID_ARG_INDEX}. */
  public static final class CLInvalidArgIndexException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLInvalidArgIndexException(String message) {
      super(CL.CL_INVALID_ARG_INDEX, "CL_INVALID_ARG_INDEX", message);
    }
  }

  /** Reports {@code CL_INVALID_ARG_VALUE}. */
  public static final class CLInvalidArgValueException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLInvalidArgValueException(String message) {
      super(CL.CL_INVALID_ARG_VALUE, "CL_INVALID_ARG_VALUE", message);
    }
  }

  /** Reports {@code CL_INVALID_ARG_SIZE}. */
  public static final class CLInvalidArgSizeException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLInvalidArgSizeException(String message) {
      super(CL.CL_INVALID_ARG_SIZE, "CL_INVALID_ARG_SIZE", message);
    }
  }

  /** Reports {@code CL_INVALID_KERNEL_ARGS}. */
  public static final class CLInvalidKernelArgsException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLInvalidKernelArgsException(String message) {
      super(CL.CL_INVALID_KERNEL_ARGS, "CL_INVALID_KERNEL_ARGS", message);
    }
  }

  /** Reports {@code CL_INVALID_WORK_DIMENSION}. */
  public static final class CLInvalidWorkDimensionException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLInvalidWorkDimensionException(String message) {
      super(CL.CL_INVALID_WORK_DIMENSION, "CL_INVALID_WORK_DIMENSION", message);
    }
  }

  /** Reports {@code CL_INVALID_WORK_GROUP_SIZE}. */
  public static final class CLInvalidWorkGroupSizeException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLInvalidWorkGroupSizeException(String message) {
      super(CL.CL_INVALID_WORK_GROUP_SIZE, "CL_INVALID_WORK_GROUP_SIZE", message);
    }
  }

  /** Reports {@code CL_INVALID_WORK_ITEM_SIZE}. */
  public static final class CLInvalidWorkItemSizeException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLInvalidWorkItemSizeException(String message) {
      super(CL.CL_INVALID_WORK_ITEM_SIZE, "CL_INVALID_WORK_ITEM_SIZE", message);
    }
  }

  /** Reports {@code CL_INVALID_GLOBAL_OFFSET}. */
  public static final class CLInvalidGlobalOffsetException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLInvalidGlobalOffsetException(String message) {
      super(CL.CL_INVALID_GLOBAL_OFFSET, "CL_INVALID_GLOBAL_OFFSET", message);
    }
  }

  /** Reports {@code CL_INVALID_EVENT_WAIT_LIST}. */
  public static final class CLInvalidEventWaitListException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLInvalidEventWaitListException(String message) {
      super(CL.CL_INVALID_EVENT_WAIT_LIST, "CL_INVALID_EVENT_WAIT_LIST", message);
    }
  }

  /** Reports {@code CL_INVALID_EVENT}. */
  public static final class CLInvalidEventException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLInvalidEventException(String message) {
      super(CL.CL_INVALID_EVENT, "CL_INVALID_EVENT", message);
    }
  }

  /** Reports {@code CL_INVALID_OPERATION}. */
  public static final class CLInvalidOperationException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLInvalidOperationException(String message) {
      super(CL.CL_INVALID_OPERATION, "CL_INVALID_OPERATION", message);
    }
  }

  /** Reports {@code CL_INVALID_GL_OBJECT}. */
  public static final class CLInvalidGLObjectException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLInvalidGLObjectException(String message) {
      super(CL.CL_INVALID_GL_OBJECT, "CL_INVALID_GL_OBJECT", message);
    }
  }

  /** Reports {@code CL_INVALID_BUFFER_SIZE}. */
  public static final class CLInvalidBufferSizeException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLInvalidBufferSizeException(String message) {
      super(CL.CL_INVALID_BUFFER_SIZE, "CL_INVALID_BUFFER_SIZE", message);
    }
  }

  /** Reports {@code CL_INVALID_MIP_LEVEL}. */
  public static final class CLInvalidMipLevelException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLInvalidMipLevelException(String message) {
      super(CL.CL_INVALID_MIP_LEVEL, "CL_INVALID_MIP_LEVEL", message);
    }
  }

  /** Reports {@code CL_INVALID_GLOBAL_WORK_SIZE}. */
  public static final class CLInvalidGlobalWorkSizeException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLInvalidGlobalWorkSizeException(String message) {
      super(CL.CL_INVALID_GLOBAL_WORK_SIZE, "CL_INVALID_GLOBAL_WORK_SIZE", message);
    }
  }

  /** Reports {@code CL_INVALID_PROPERTY}. */
  public static final class CLInvalidPropertyException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLInvalidPropertyException(String message) {
      super(CL.CL_INVALID_PROPERTY, "CL_INVALID_PROPERTY", message);
    }
  }

  /** Reports {@code CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR}. */
  public static final class CLInvalidGLSharegroupReferenceKhrException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLInvalidGLSharegroupReferenceKhrException(String message) {
      super(
          CL.CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR,
          "CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR",
          message);
    }
  }

  /** Reports {@code CL_PLATFORM_NOT_FOUND_KHR}. */
  public static final class CLPlatformNotFoundKhrException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLPlatformNotFoundKhrException(String message) {
      super(CL.CL_PLATFORM_NOT_FOUND_KHR, "CL_PLATFORM_NOT_FOUND_KHR", message);
    }
  }

  /** Reports {@code CL_MISALIGNED_SUB_BUFFER_OFFSET}. */
  public static final class CLMisalignedSubBufferOffsetException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLMisalignedSubBufferOffsetException(String message) {
      super(CL.CL_MISALIGNED_SUB_BUFFER_OFFSET, "CL_MISALIGNED_SUB_BUFFER_OFFSET", message);
    }
  }

  /** Reports {@code CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST}. */
  public static final class CLExecStatusErrorForEventsInWaitListException extends CLException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public CLExecStatusErrorForEventsInWaitListException(String message) {
      super(
          CL.CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
          "CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST",
          message);
    }
  }
}
