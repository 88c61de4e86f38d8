package dev.clove;

import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** A processor that runs kernels. Once it is in a {@link CLContext}, it creates command queues. */
public final class CLDevice extends CLObject {
  /**
   * The system property that substitutes the CPU device when a GPU is requested and none exists.
   */
  static final String CPU_AS_GPU = "clove.cpuAsGpu";

  private static final int CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE = 0x104D;
  private static final int CL_DEVICE_MAX_NUM_SUB_GROUPS = 0x105C;
  private static final int CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT = 0x1065;
  private static final int CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT = 0x1068;
  private static final int CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT = 0x1069;

  private final CLPlatform platform;
  private final CLDevice parent;

  /** The first object for this device. A sub-device is freed when that is unreachable. */
  private final CLDevice original;

  CLDevice(CLPlatform platform, long id) {
    this(platform, id, null, null, null);
  }

  private CLDevice(
      CLPlatform platform, long id, CLDevice parent, CLDevice original, CLContext context) {
    super(context, id);
    this.platform = platform;
    this.parent = parent;
    this.original = original == null ? this : original;
  }

  /** Returns another object for this device, which belongs to a context. */
  CLDevice bindTo(CLContext owner) {
    return new CLDevice(platform, ID, parent, original, owner);
  }

  /** Returns the devices that match the types, ordered by type. */
  static CLDevice[] filterByType(CLDevice[] devices, Type... types) {
    Set<CLDevice> found = new LinkedHashSet<>();
    for (Type type : types) {
      for (CLDevice device : devices) {
        if (device.answersTo(type)) {
          found.add(device);
        }
      }
    }
    return found.toArray(new CLDevice[0]);
  }

  /**
   * Returns whether a request for this type may get this device. With the system property {@code
   * clove.cpuAsGpu} set to true and no GPU on any platform, the CPU matches {@link Type#GPU}.
   */
  public boolean answersTo(Type type) {
    if (type == null) {
      throw new IllegalArgumentException("the device type is null");
    }
    if (parent != null) {
      return parent.answersTo(type);
    }
    Native.setCpuAsGpu(System.getProperty(CPU_AS_GPU));
    return Native.matchesDeviceType(this, type.TYPE);
  }

  /** Creates a queue that runs its commands in order. */
  public CLCommandQueue createCommandQueue() {
    return createCommandQueue(0);
  }

  /** Creates a queue with one mode. */
  public CLCommandQueue createCommandQueue(CLCommandQueue.Mode property) {
    return createCommandQueue(property.QUEUE_MODE);
  }

  /** Creates a queue with these modes. */
  public CLCommandQueue createCommandQueue(CLCommandQueue.Mode... properties) {
    long bits = 0;
    for (int i = 0; properties != null && i < properties.length; i++) {
      bits |= properties[i].QUEUE_MODE;
    }
    return createCommandQueue(bits);
  }

  /**
   * Creates a queue with the modes whose bits are set.
   *
   * @throws IllegalStateException if this device is in no context
   */
  public CLCommandQueue createCommandQueue(long properties) {
    CLContext owner = context;
    if (owner == null) {
      throw new IllegalStateException(
          this + " is in no context; pass it to CLContext.create first");
    }
    return new CLCommandQueue(owner, this, properties);
  }

  /** Splits this device into as many sub-devices of this many compute units as fit. */
  public CLDevice[] createSubDevicesEqually(int computeUnits) {
    return wrapSubDevices(Native.partitionEqually(this, computeUnits));
  }

  /** Splits this device into one sub-device for each count of compute units. */
  public CLDevice[] createSubDevicesByCounts(int... computeUnits) {
    return wrapSubDevices(
        Native.partitionByCounts(this, Arrays.stream(computeUnits).asLongStream().toArray()));
  }

  private CLDevice[] wrapSubDevices(long[] ids) {
    CLDevice[] devices = new CLDevice[ids.length];
    for (int i = 0; i < ids.length; i++) {
      devices[i] = new CLDevice(platform, ids[i], original, null, null);
      new Handle(ids[i], null).freeWhenUnreachable(devices[i]);
    }
    return devices;
  }

  /** Returns the device that this was split from, or null. */
  public CLDevice getParent() {
    return parent;
  }

  @Override
  public CLPlatform getPlatform() {
    return platform;
  }

  private String getInfoString(int key) {
    return (String) Native.getDeviceInfo(this, key);
  }

  private long[] getInfoLongs(int key) {
    return (long[]) Native.getDeviceInfo(this, key);
  }

  private long getInfoLong(int key) {
    return getInfoLongs(key)[0];
  }

  /** Returns the value for a key of OpenCL 3.0, or 0 on a device of an earlier version. */
  private long getOptionalInfo(int key) {
    return getVersion().isAtLeast(3, 0) ? getInfoLong(key) : 0;
  }

  /**
   * Returns the kind of processor. A device that is also the default one is given by its kind. A
   * CPU that {@linkplain #answersTo stands in for a GPU} returns {@link Type#GPU}.
   */
  @CLProperty("CL_DEVICE_TYPE")
  public Type getType() {
    Native.setCpuAsGpu(System.getProperty(CPU_AS_GPU));
    long bits = getInfoLong(CL.CL_DEVICE_TYPE);
    return Type.valueOf(
        bits == Type.DEFAULT.TYPE ? bits : Long.lowestOneBit(bits & ~Type.DEFAULT.TYPE));
  }

  /** Returns the name. */
  @CLProperty("CL_DEVICE_NAME")
  public String getName() {
    return getInfoString(CL.CL_DEVICE_NAME);
  }

  /** Returns {@code FULL_PROFILE} or {@code EMBEDDED_PROFILE}. */
  @CLProperty("CL_DEVICE_PROFILE")
  public String getProfile() {
    return getInfoString(CL.CL_DEVICE_PROFILE);
  }

  /** Returns the vendor's name. */
  @CLProperty("CL_DEVICE_VENDOR")
  public String getVendor() {
    return getInfoString(CL.CL_DEVICE_VENDOR);
  }

  /** Returns the vendor's ID. */
  @CLProperty("CL_DEVICE_VENDOR_ID")
  public long getVendorID() {
    return getInfoLong(CL.CL_DEVICE_VENDOR_ID);
  }

  /** Returns the version of OpenCL. */
  @CLProperty("CL_DEVICE_VERSION")
  public CLVersion getVersion() {
    return new CLVersion(getInfoString(CL.CL_DEVICE_VERSION));
  }

  /** Returns the version of OpenCL C that programs get by default. */
  @CLProperty("CL_DEVICE_OPENCL_C_VERSION")
  public CLVersion getCVersion() {
    return new CLVersion(getInfoString(CL.CL_DEVICE_OPENCL_C_VERSION));
  }

  /** Returns the version of the implementation. */
  @CLProperty("CL_DRIVER_VERSION")
  public String getDriverVersion() {
    return getInfoString(CL.CL_DRIVER_VERSION);
  }

  /** Returns the bits in a pointer. */
  @CLProperty("CL_DEVICE_ADDRESS_BITS")
  public int getAddressBits() {
    return (int) getInfoLong(CL.CL_DEVICE_ADDRESS_BITS);
  }

  /** Returns how many work-groups run concurrently; on the CPU, its threads. */
  @CLProperty("CL_DEVICE_MAX_COMPUTE_UNITS")
  public int getMaxComputeUnits() {
    return (int) getInfoLong(CL.CL_DEVICE_MAX_COMPUTE_UNITS);
  }

  /** Returns the maximum number of work-items in a work-group. */
  @CLProperty("CL_DEVICE_MAX_WORK_GROUP_SIZE")
  public int getMaxWorkGroupSize() {
    return (int) getInfoLong(CL.CL_DEVICE_MAX_WORK_GROUP_SIZE);
  }

  /** Returns the clock rate in MHz. */
  @CLProperty("CL_DEVICE_MAX_CLOCK_FREQUENCY")
  public int getMaxClockFrequency() {
    return (int) getInfoLong(CL.CL_DEVICE_MAX_CLOCK_FREQUENCY);
  }

  /** Returns the maximum number of dimensions of a launch. */
  @CLProperty("CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS")
  public int getMaxWorkItemDimensions() {
    return (int) getInfoLong(CL.CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS);
  }

  /** Returns the maximum number of work-items along each dimension of a work-group. */
  @CLProperty("CL_DEVICE_MAX_WORK_ITEM_SIZES")
  public int[] getMaxWorkItemSizes() {
    return Arrays.stream(getInfoLongs(CL.CL_DEVICE_MAX_WORK_ITEM_SIZES))
        .mapToInt(Math::toIntExact)
        .toArray();
  }

  /** Returns the maximum number of bytes of arguments to a kernel. */
  @CLProperty("CL_DEVICE_MAX_PARAMETER_SIZE")
  public long getMaxParameterSize() {
    return getInfoLong(CL.CL_DEVICE_MAX_PARAMETER_SIZE);
  }

  /** Returns the maximum number of bytes in one memory object. */
  @CLProperty("CL_DEVICE_MAX_MEM_ALLOC_SIZE")
  public long getMaxMemAllocSize() {
    return getInfoLong(CL.CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  }

  /** Returns the alignment of buffers and sub-buffers, in bits. */
  @CLProperty("CL_DEVICE_MEM_BASE_ADDR_ALIGN")
  public long getMemBaseAddrAlign() {
    return getInfoLong(CL.CL_DEVICE_MEM_BASE_ADDR_ALIGN);
  }

  /** Returns the size in bytes of global memory. */
  @CLProperty("CL_DEVICE_GLOBAL_MEM_SIZE")
  public long getGlobalMemSize() {
    return getInfoLong(CL.CL_DEVICE_GLOBAL_MEM_SIZE);
  }

  /** Returns the size in bytes of local memory for each work-group. */
  @CLProperty("CL_DEVICE_LOCAL_MEM_SIZE")
  public long getLocalMemSize() {
    return getInfoLong(CL.CL_DEVICE_LOCAL_MEM_SIZE);
  }

  /** Returns whether the device uses the host's memory. */
  @CLProperty("CL_DEVICE_HOST_UNIFIED_MEMORY")
  public boolean isMemoryUnified() {
    return getInfoLong(CL.CL_DEVICE_HOST_UNIFIED_MEMORY) != 0;
  }

  /** Returns the maximum number of bytes in a constant buffer. */
  @CLProperty("CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE")
  public long getMaxConstantBufferSize() {
    return getInfoLong(CL.CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE);
  }

  /** Returns the size in bytes of a cache line. */
  @CLProperty("CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE")
  public long getGlobalMemCachelineSize() {
    return getInfoLong(CL.CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE);
  }

  /** Returns the size in bytes of cache. */
  @CLProperty("CL_DEVICE_GLOBAL_MEM_CACHE_SIZE")
  public long getGlobalMemCacheSize() {
    return getInfoLong(CL.CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
  }

  /** Returns the maximum number of constant arguments to a kernel. */
  @CLProperty("CL_DEVICE_MAX_CONSTANT_ARGS")
  public long getMaxConstantArgs() {
    return getInfoLong(CL.CL_DEVICE_MAX_CONSTANT_ARGS);
  }

  /** Returns whether the device has images. */
  @CLProperty("CL_DEVICE_IMAGE_SUPPORT")
  public boolean isImageSupportAvailable() {
    return getInfoLong(CL.CL_DEVICE_IMAGE_SUPPORT) != 0;
  }

  /** Returns the maximum number of images that a kernel may read. */
  @CLProperty("CL_DEVICE_MAX_READ_IMAGE_ARGS")
  public int getMaxReadImageArgs() {
    return (int) getInfoLong(CL.CL_DEVICE_MAX_READ_IMAGE_ARGS);
  }

  /** Returns the maximum number of images that a kernel may write. */
  @CLProperty("CL_DEVICE_MAX_WRITE_IMAGE_ARGS")
  public int getMaxWriteImageArgs() {
    return (int) getInfoLong(CL.CL_DEVICE_MAX_WRITE_IMAGE_ARGS);
  }

  /** Returns the maximum width of a 2D image. */
  @CLProperty("CL_DEVICE_IMAGE2D_MAX_WIDTH")
  public int getMaxImage2dWidth() {
    return (int) getInfoLong(CL.CL_DEVICE_IMAGE2D_MAX_WIDTH);
  }

  /** Returns the maximum height of a 2D image. */
  @CLProperty("CL_DEVICE_IMAGE2D_MAX_HEIGHT")
  public int getMaxImage2dHeight() {
    return (int) getInfoLong(CL.CL_DEVICE_IMAGE2D_MAX_HEIGHT);
  }

  /** Returns the maximum width of a 3D image. */
  @CLProperty("CL_DEVICE_IMAGE3D_MAX_WIDTH")
  public int getMaxImage3dWidth() {
    return (int) getInfoLong(CL.CL_DEVICE_IMAGE3D_MAX_WIDTH);
  }

  /** Returns the maximum height of a 3D image. */
  @CLProperty("CL_DEVICE_IMAGE3D_MAX_HEIGHT")
  public int getMaxImage3dHeight() {
    return (int) getInfoLong(CL.CL_DEVICE_IMAGE3D_MAX_HEIGHT);
  }

  /** Returns the maximum depth of a 3D image. */
  @CLProperty("CL_DEVICE_IMAGE3D_MAX_DEPTH")
  public int getMaxImage3dDepth() {
    return (int) getInfoLong(CL.CL_DEVICE_IMAGE3D_MAX_DEPTH);
  }

  /** Returns the maximum number of samplers in a kernel. */
  @CLProperty("CL_DEVICE_MAX_SAMPLERS")
  public int getMaxSamplers() {
    return (int) getInfoLong(CL.CL_DEVICE_MAX_SAMPLERS);
  }

  /** Returns the resolution of the profiling clock, in nanoseconds. */
  @CLProperty("CL_DEVICE_PROFILING_TIMER_RESOLUTION")
  public long getProfilingTimerResolution() {
    return getInfoLong(CL.CL_DEVICE_PROFILING_TIMER_RESOLUTION);
  }

  /** Returns the kinds of kernel that the device runs. */
  @CLProperty("CL_DEVICE_EXECUTION_CAPABILITIES")
  public EnumSet<Capabilities> getExecutionCapabilities() {
    return Capabilities.valuesOf((int) getInfoLong(CL.CL_DEVICE_EXECUTION_CAPABILITIES));
  }

  /** Returns the capabilities of half arithmetic, or an empty set if it is unsupported. */
  @CLProperty("CL_DEVICE_HALF_FP_CONFIG")
  public EnumSet<FPConfig> getHalfFPConfig() {
    return FPConfig.valuesOf(
        isHalfFPAvailable() ? (int) getInfoLong(CL.CL_DEVICE_HALF_FP_CONFIG) : 0);
  }

  /** Returns the capabilities of float arithmetic. */
  @CLProperty("CL_DEVICE_SINGLE_FP_CONFIG")
  public EnumSet<FPConfig> getSingleFPConfig() {
    return FPConfig.valuesOf((int) getInfoLong(CL.CL_DEVICE_SINGLE_FP_CONFIG));
  }

  /** Returns the capabilities of double arithmetic, or an empty set if it is unsupported. */
  @CLProperty("CL_DEVICE_DOUBLE_FP_CONFIG")
  public EnumSet<FPConfig> getDoubleFPConfig() {
    return FPConfig.valuesOf(
        isDoubleFPAvailable() ? (int) getInfoLong(CL.CL_DEVICE_DOUBLE_FP_CONFIG) : 0);
  }

  /** Returns the type of local memory. */
  @CLProperty("CL_DEVICE_LOCAL_MEM_TYPE")
  public LocalMemType getLocalMemType() {
    return LocalMemType.valueOf((int) getInfoLong(CL.CL_DEVICE_LOCAL_MEM_TYPE));
  }

  /** Returns the kind of cache. */
  @CLProperty("CL_DEVICE_GLOBAL_MEM_CACHE_TYPE")
  public GlobalMemCacheType getGlobalMemCacheType() {
    return GlobalMemCacheType.valueOf((int) getInfoLong(CL.CL_DEVICE_GLOBAL_MEM_CACHE_TYPE));
  }

  /** Returns the modes that a queue may have. */
  @CLProperty("CL_DEVICE_QUEUE_PROPERTIES")
  public EnumSet<CLCommandQueue.Mode> getQueueProperties() {
    return CLCommandQueue.Mode.valuesOf(getInfoLong(CL.CL_DEVICE_QUEUE_PROPERTIES));
  }

  /** Returns whether the device can be used. */
  @CLProperty("CL_DEVICE_AVAILABLE")
  public boolean isAvailable() {
    return getInfoLong(CL.CL_DEVICE_AVAILABLE) != 0;
  }

  /** Returns whether programs can be built from source. */
  @CLProperty("CL_DEVICE_COMPILER_AVAILABLE")
  public boolean isCompilerAvailable() {
    return getInfoLong(CL.CL_DEVICE_COMPILER_AVAILABLE) != 0;
  }

  /** Returns whether the device is little-endian. */
  @CLProperty("CL_DEVICE_ENDIAN_LITTLE")
  public boolean isLittleEndian() {
    return getInfoLong(CL.CL_DEVICE_ENDIAN_LITTLE) != 0;
  }

  /** Returns whether the device's memory corrects errors. */
  @CLProperty("CL_DEVICE_ERROR_CORRECTION_SUPPORT")
  public boolean isErrorCorrectionSupported() {
    return getInfoLong(CL.CL_DEVICE_ERROR_CORRECTION_SUPPORT) != 0;
  }

  /** Returns the extensions. */
  @CLProperty("CL_DEVICE_EXTENSIONS")
  public Set<String> getExtensions() {
    return InfoProperties.splitWords(getInfoString(CL.CL_DEVICE_EXTENSIONS));
  }

  /** Returns the preferred width of char vectors. */
  @CLProperty("CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR")
  public int getPreferredCharVectorWidth() {
    return (int) getInfoLong(CL.CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR);
  }

  /** Returns the preferred width of short vectors. */
  @CLProperty("CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT")
  public int getPreferredShortVectorWidth() {
    return (int) getInfoLong(CL.CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT);
  }

  /** Returns the preferred width of int vectors. */
  @CLProperty("CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT")
  public int getPreferredIntVectorWidth() {
    return (int) getInfoLong(CL.CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT);
  }

  /** Returns the preferred width of long vectors. */
  @CLProperty("CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG")
  public int getPreferredLongVectorWidth() {
    return (int) getInfoLong(CL.CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG);
  }

  /** Returns the preferred width of float vectors. */
  @CLProperty("CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT")
  public int getPreferredFloatVectorWidth() {
    return (int) getInfoLong(CL.CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT);
  }

  /** Returns the preferred width of double vectors. */
  @CLProperty("CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE")
  public int getPreferredDoubleVectorWidth() {
    return (int) getInfoLong(CL.CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE);
  }

  /** Returns how many char values one instruction handles. */
  @CLProperty("CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR")
  public int getNativeCharVectorWidth() {
    return (int) getInfoLong(CL.CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR);
  }

  /** Returns how many short values one instruction handles. */
  @CLProperty("CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT")
  public int getNativeShortVectorWidth() {
    return (int) getInfoLong(CL.CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT);
  }

  /** Returns how many int values one instruction handles. */
  @CLProperty("CL_DEVICE_NATIVE_VECTOR_WIDTH_INT")
  public int getNativeIntVectorWidth() {
    return (int) getInfoLong(CL.CL_DEVICE_NATIVE_VECTOR_WIDTH_INT);
  }

  /** Returns how many long values one instruction handles. */
  @CLProperty("CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG")
  public int getNativeLongVectorWidth() {
    return (int) getInfoLong(CL.CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG);
  }

  /** Returns how many half values one instruction handles. */
  @CLProperty("CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF")
  public int getNativeHalfVectorWidth() {
    return (int) getInfoLong(CL.CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF);
  }

  /** Returns how many float values one instruction handles. */
  @CLProperty("CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT")
  public int getNativeFloatVectorWidth() {
    return (int) getInfoLong(CL.CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT);
  }

  /** Returns how many double values one instruction handles. */
  @CLProperty("CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE")
  public int getNativeDoubleVectorWidth() {
    return (int) getInfoLong(CL.CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE);
  }

  /** Returns whether kernels can compute in half. */
  @CLProperty("cl_khr_fp16")
  public boolean isHalfFPAvailable() {
    return isExtensionAvailable("cl_khr_fp16");
  }

  /** Returns the most sub-groups that a work-group can have, or 0 if there are no sub-groups. */
  public int getMaxNumSubGroups() {
    return (int) getOptionalInfo(CL_DEVICE_MAX_NUM_SUB_GROUPS);
  }

  /** Returns the size in bytes of the largest variable at program scope, or 0 if there is none. */
  public long getMaxGlobalVariableSize() {
    return getOptionalInfo(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE);
  }

  /** Returns whether, from OpenCL C 2.0 on, a local size need not divide the global size. */
  public boolean isNonUniformWorkGroupSupported() {
    return getOptionalInfo(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT) != 0;
  }

  /** Returns whether kernels have functions such as {@code work_group_reduce_add}. */
  public boolean isWorkGroupCollectiveFunctionsSupported() {
    return getOptionalInfo(CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT) != 0;
  }

  /** Returns whether, from OpenCL C 2.0 on, a pointer without an address space is generic. */
  public boolean isGenericAddressSpaceSupported() {
    return getOptionalInfo(CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT) != 0;
  }

  /** Returns whether kernels can compute in double. */
  @CLProperty("cl_khr_fp64")
  public boolean isDoubleFPAvailable() {
    return isExtensionAvailable("cl_khr_fp64");
  }

  /** Returns whether the ICD loader can offer the device. */
  @CLProperty("cl_khr_icd")
  public boolean isICDAvailable() {
    return isExtensionAvailable("cl_khr_icd");
  }

  /** Returns whether the device can share memory with OpenGL. */
  @CLProperty("cl_khr_gl_sharing | cl_APPLE_gl_sharing")
  public boolean isGLMemorySharingSupported() {
    return isExtensionAvailable("cl_khr_gl_sharing");
  }

  /** Returns whether the device has an extension. */
  public boolean isExtensionAvailable(String extension) {
    return getExtensions().contains(extension);
  }

  /** Returns the device's byte order. */
  public ByteOrder getByteOrder() {
    return isLittleEndian() ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN;
  }

  /** Returns all the device's properties as text, by their {@code CL_DEVICE_*} names. */
  public Map<String, String> getProperties() {
    return InfoProperties.collect(this);
  }

  @Override
  String getDetails() {
    return ", name: " + getName() + ", type: " + getType();
  }

  /** The kinds of kernel that a device may run. */
  public enum Capabilities {
    /** Kernels in OpenCL C. */
    EXEC_KERNEL(CL.CL_EXEC_KERNEL),
    /** Kernels in Java. */
    EXEC_NATIVE_KERNEL(CL.CL_EXEC_NATIVE_KERNEL);

    /** The OpenCL constant. */
    public final int CAPS;

    Capabilities(int code) {
      CAPS = code;
    }

    /** Returns the enum constant with this OpenCL value, or null. */
    public static Capabilities valueOf(int code) {
      return EnumCodes.find(values(), constant -> constant.CAPS, code);
    }

    /** Returns the constants whose bits are set. */
    public static EnumSet<Capabilities> valuesOf(int bitfield) {
      return EnumCodes.decode(Capabilities.class, constant -> constant.CAPS, bitfield);
    }
  }

  /** The kinds of device. */
  public enum Type {
    /** The host's processor. */
    CPU(CL.CL_DEVICE_TYPE_CPU),
    /** A graphics processor. */
    GPU(CL.CL_DEVICE_TYPE_GPU),
    /** Other hardware. */
    ACCELERATOR(CL.CL_DEVICE_TYPE_ACCELERATOR),
    /** The platform's default device. */
    DEFAULT(CL.CL_DEVICE_TYPE_DEFAULT),
    /** Any device. */
    ALL(CL.CL_DEVICE_TYPE_ALL);

    /** The OpenCL constant. */
    public final long TYPE;

    Type(long code) {
      TYPE = code;
    }

    /** Returns the enum constant with this OpenCL value, or null. */
    public static Type valueOf(long code) {
      return EnumCodes.find(values(), constant -> constant.TYPE, code);
    }
  }

  /** The capabilities of floating-point arithmetic. */
  public enum FPConfig {
    /** Subnormal numbers. */
    DENORM(CL.CL_FP_DENORM),
    /** Infinities and NaNs. */
    INF_NAN(CL.CL_FP_INF_NAN),
    /** Rounding to the nearest number. */
    ROUND_TO_NEAREST(CL.CL_FP_ROUND_TO_NEAREST),
    /** Rounding up and down. */
    ROUND_TO_INF(CL.CL_FP_ROUND_TO_INF),
    /** Rounding towards zero. */
    ROUND_TO_ZERO(CL.CL_FP_ROUND_TO_ZERO),
    /** Fused multiply-add. */
    FMA(CL.CL_FP_FMA);

    /** The OpenCL constant. */
    public final int CONFIG;

    FPConfig(int code) {
      CONFIG = code;
    }

    /** Returns the constants whose bits are set. */
    public static EnumSet<FPConfig> valuesOf(int bitfield) {
      return EnumCodes.decode(FPConfig.class, constant -> constant.CONFIG, bitfield);
    }
  }

  /** The kinds of cache. */
  public enum GlobalMemCacheType {
    /** No cache. */
    NONE(CL.CL_NONE),
    /** Reads are cached. */
    READ_ONLY(CL.CL_READ_ONLY_CACHE),
    /** Reads and writes are cached. */
    READ_WRITE(CL.CL_READ_WRITE_CACHE);

    /** The OpenCL constant. */
    public final int TYPE;

    GlobalMemCacheType(int code) {
      TYPE = code;
    }

    /** Returns the enum constant with this OpenCL value, or null. */
    public static GlobalMemCacheType valueOf(int code) {
      return EnumCodes.find(values(), constant -> constant.TYPE, code);
    }
  }

  /** The types of local memory. */
  public enum LocalMemType {
    /** In ordinary memory. */
    GLOBAL(CL.CL_GLOBAL),
    /** In dedicated memory. */
    LOCAL(CL.CL_LOCAL);

    /** The OpenCL constant. */
    public final int TYPE;

    LocalMemType(int code) {
      TYPE = code;
    }

    /** Returns the enum constant with this OpenCL value, or null. */
    public static LocalMemType valueOf(int code) {
      return EnumCodes.find(values(), constant -> constant.TYPE, code);
    }
  }
}
