package dev.clove;

/**
 * The functions of the native library, which registers them all when it is loaded.
 *
 * <p>A native object is identified by a handle: a number that is looked up at each call and never
 * used twice. Passing the Java object, where there is one, keeps it from being reclaimed meanwhile.
 * Sizes and offsets are in bytes. {@link Waits} describes the {@code request} parameters. A command
 * returns the handle of its event or of a wait, or 0, as its request asks.
 */
final class Native {
  /** The limit of {@link java.lang.foreign.MemorySegment#asByteBuffer}. */
  static final long MAX_BYTE_BUFFER_SIZE = Integer.MAX_VALUE - 8;

  private Native() {}

  // The library itself

  /** Applies the limits that are not 0, and starts the thread that drains {@link Cleanup#QUEUE}. */
  static native void initialize(long threadCount, long memoryMib, Object cleanupQueue);

  /** Takes the value of the system property. With null, the environment decides. */
  static native void setCpuAsGpu(String setting);

  /**
   * Returns the path of the copy of the library that is the OpenCL loader, or null if there is no
   * loader. It throws if there is another.
   */
  static native String findInstalledLoader();

  /** Gives the library the loader's names, and keeps {@code owner} reachable forever. */
  static native void installLoader(String drivers, Object owner);

  /** Takes a {@link Class}. */
  static native boolean isClassInitialized(Object type);

  /**
   * Defines {@link RecordingListener} in {@code loader}, and registers a {@link Runnable} there.
   */
  static native void registerRecordingListener(Object loader, byte[] classFile, Object callback);

  static native void setFlightRecording(boolean isEnabled);

  /** Drops a handle, if it exists. */
  static native void release(long handle);

  // Platforms, devices and contexts. An info query returns a String or a long[].

  /** Searches once. With null for {@code drivers}, the environment chooses. */
  static native long[] findPlatforms(String drivers);

  static native int getBuiltInPlatformIndex();

  static native String[] getDriverNotes();

  static native Object getPlatformInfo(long platform, int key);

  static native long[] getDevices(long platform);

  static native Object getDeviceInfo(CLDevice device, int key);

  static native boolean matchesDeviceType(CLDevice device, long types);

  static native long[] partitionEqually(CLDevice device, int computeUnits);

  static native long[] partitionByCounts(CLDevice device, long[] computeUnits);

  static native long createContext(CLDevice[] devices);

  static native boolean hasDevice(CLContext context, CLDevice device);

  static native CLContext.Usage getUsage(CLContext context);

  static native void addErrorHandler(CLContext context, Upcall<String> handler);

  // Memory

  static native long createBuffer(CLContext context, long flags, long size, HostRegion host);

  static native long createSubBuffer(CLMemory<?> parent, long flags, long offset, long size);

  /** Takes as shape the three extents and the host's two pitches. */
  static native long createImage(
      CLContext context, long flags, int order, int type, int kind, long[] shape, HostRegion host);

  static native long createImageOfBuffer(
      CLMemory<?> buffer, long flags, int order, int type, long width);

  static native long createSampler(
      CLContext context, boolean normalized, int addressing, int filter);

  static native ImageFormat[] getImageFormats(CLContext context, long flags, int kind);

  static native ImageLayout getImageLayout(CLMemory<?> image);

  static native long getMemorySize(long memory);

  static native int getMapCount(CLMemory<?> memory);

  static native void addDestructorCallback(CLMemory<?> memory, Upcall<Void> listener);

  // Queues. A rect is an origin and two pitches, and an area an origin and a size.

  static native long createQueue(long context, CLDevice device, long modes);

  /** Cancels a queue, or all queues of a context, even after its release. */
  static native void cancel(long queueOrContext);

  static native void flush(CLCommandQueue queue);

  static native long transfer(
      CLCommandQueue queue,
      boolean write,
      CLMemory<?> buffer,
      long offset,
      HostRegion host,
      CLEvent[] waitList,
      long request);

  static native long transferRect(
      CLCommandQueue queue,
      boolean write,
      CLMemory<?> buffer,
      long[] rect,
      long[] hostRect,
      long[] size,
      HostRegion host,
      CLEvent[] waitList,
      long request);

  static native long transferImage(
      CLCommandQueue queue,
      boolean write,
      CLMemory<?> image,
      long[] area,
      long rowPitch,
      long slicePitch,
      HostRegion host,
      CLEvent[] waitList,
      long request);

  static native long copy(
      CLCommandQueue queue,
      CLMemory<?> source,
      long sourceOffset,
      CLMemory<?> target,
      long targetOffset,
      long size,
      CLEvent[] waitList,
      long request);

  static native long copyRect(
      CLCommandQueue queue,
      CLMemory<?> source,
      long[] sourceRect,
      CLMemory<?> target,
      long[] targetRect,
      long[] size,
      CLEvent[] waitList,
      long request);

  static native long copyImage(
      CLCommandQueue queue,
      CLMemory<?> source,
      long[] area,
      CLMemory<?> target,
      long[] origin,
      CLEvent[] waitList,
      long request);

  static native long copyImageToBuffer(
      CLCommandQueue queue,
      CLMemory<?> image,
      long[] area,
      CLMemory<?> buffer,
      long offset,
      CLEvent[] waitList,
      long request);

  static native long copyBufferToImage(
      CLCommandQueue queue,
      CLMemory<?> buffer,
      long offset,
      CLMemory<?> image,
      long[] area,
      CLEvent[] waitList,
      long request);

  static native long fill(
      CLCommandQueue queue,
      CLMemory<?> buffer,
      byte[] pattern,
      long offset,
      long size,
      CLEvent[] waitList,
      long request);

  static native long fillImage(
      CLCommandQueue queue,
      CLMemory<?> image,
      long[] colorBits,
      long[] area,
      CLEvent[] waitList,
      long request);

  /** Fails if the mapping has more than {@code maxSize} bytes. */
  static native Mapping map(
      CLCommandQueue queue,
      CLMemory<?> buffer,
      long flags,
      long offset,
      long size,
      long maxSize,
      CLEvent[] waitList,
      long request);

  static native Mapping mapImage(
      CLCommandQueue queue,
      CLMemory<?> image,
      long flags,
      long[] area,
      long maxSize,
      CLEvent[] waitList,
      long request);

  /** Ends a mapping without a command, and so without writing it back. */
  static native void discardMapping(long memory, long address);

  static native long unmap(
      CLCommandQueue queue, CLMemory<?> memory, long address, CLEvent[] waitList, long request);

  static native long migrate(
      CLCommandQueue queue, CLMemory<?>[] memory, long flags, CLEvent[] waitList, long request);

  /** Lets the device choose if every local size is 0. */
  static native long launch(
      CLCommandQueue queue,
      CLKernel kernel,
      int dimensions,
      long offsetX,
      long offsetY,
      long offsetZ,
      long globalX,
      long globalY,
      long globalZ,
      long localX,
      long localY,
      long localZ,
      CLEvent[] waitList,
      long request);

  static native long launchTask(
      CLCommandQueue queue, CLKernel kernel, CLEvent[] waitList, long request);

  /** Enqueues an upcall that gets the storage of each memory object, and returns what it threw. */
  static native long launchNative(
      CLCommandQueue queue,
      CLMemory<?>[] memory,
      Upcall<Mapping[]> kernel,
      CLEvent[] waitList,
      long request);

  static native long enqueueMarker(CLCommandQueue queue, CLEvent[] waitList, long request);

  static native long enqueueBarrier(CLCommandQueue queue, CLEvent[] waitList, long request);

  // Waits

  static native long startFinish(CLCommandQueue queue, long request);

  static native long startEventWait(CLEvent[] events, long request);

  /** Returns whether the wait is over, or throws the failure that it reports. */
  static native boolean continueWait(long wait, long timeoutNanos, long request);

  static native void addWaitCallback(long wait, Upcall<Void> callback);

  /** Cancels the awaited queues. The wait is then over once their commands have stopped. */
  static native void abandonWait(long wait, long request);

  // Events

  static native long createUserEvent(CLContext context);

  static native void setUserEventStatus(CLUserEvent event, int status);

  static native int getEventStatus(CLEvent event);

  static native int getEventType(CLEvent event);

  static native EventProfile getEventProfile(CLEvent event);

  static native void cancelEvent(CLEvent event);

  /** Calls the listener with the command's failure, or null. */
  static native void addEventCallback(CLEvent event, Upcall<CLException> listener);

  /** As {@link #addEventCallback}, but a failure counts as reported to the calling thread. */
  static native void addResultCallback(CLEvent event, Upcall<CLException> listener, long request);

  // Programs and kernels

  static native long createProgram(CLContext context, String source);

  static native long loadProgram(CLContext context, CLDevice[] devices, byte[][] binaries);

  /** Builds in the background if there is a listener. */
  static native void build(
      CLProgram program,
      String options,
      CLDevice[] devices,
      Upcall<String> headers,
      Upcall<Void> listener);

  static native void compile(CLProgram program, String options, Upcall<String> headers);

  static native long link(CLContext context, CLProgram[] programs, String options);

  static native int getBuildStatus(CLProgram program, CLDevice device);

  static native boolean isExecutable(CLProgram program, CLDevice device);

  static native String getBuildLog(CLProgram program, CLDevice device);

  static native byte[] getBinary(CLProgram program, CLDevice device);

  static native String[] getKernelNames(CLProgram program);

  /** Converts options in plain shell syntax, as version 0.1.0 stored them. */
  static native String migrateOptions(String options);

  static native long createKernel(CLProgram program, String name);

  static native int getArgumentCount(CLKernel kernel);

  static native ArgumentInfo getArgumentInfo(CLKernel kernel, int index);

  static native WorkGroupInfo getWorkGroupInfo(CLKernel kernel, CLDevice device);

  static native int getSubGroupSize(CLKernel kernel, CLDevice device);

  /**
   * Passes the low {@code size} bytes of {@code bits}, or returns true if it took them as an ID.
   */
  static native boolean setScalarArgument(
      CLKernel kernel, int index, long bits, int size, boolean isFloat);

  static native void setBytesArgument(
      CLKernel kernel, int index, byte[] value, int elementSize, boolean isFloat);

  static native void setMemoryArgument(CLKernel kernel, int index, CLMemory<?> value);

  static native void setSamplerArgument(CLKernel kernel, int index, CLSampler value);

  static native void setNullArgument(CLKernel kernel, int index, long size);

  // Work over several devices

  static native long createStretched(CLCommandQueue[] queues);

  static native StretchedArray initializeStretched(
      long stretched, long elementSize, long elementCount);

  static native long writeStretched(long stretched, long request);

  static native long readStretched(long stretched, long[] starts, long[] ends, long request);

  static native void freeStretched(long stretched);

  static native long createBalancer(long devices);

  static native double[] getBalancerShares(long balancer);

  static native void updateBalancer(long balancer, double[] timings);

  static native CLLoadBalancer.Segments partitionRange(
      long balancer, long start, long end, long blockSize);

  // Results. The native library calls their canonical constructors.

  /** A parameter's declaration. Its kind is the name of a {@link CLKernel.ArgKind}. */
  record ArgumentInfo(String name, String typeName, String kind) {}

  /** A command's timestamps in nanoseconds. */
  record EventProfile(long queued, long submitted, long started, long ended) {}

  /** An image format as OpenCL constants. */
  record ImageFormat(int channelOrder, int channelType) {}

  /** An image's layout on the device. */
  record ImageLayout(long pixelSize, long rowPitch, long slicePitch) {}

  /**
   * Host-accessible bytes, which stay valid until the handle is released. For a map command, {@code
   * commandResult} is what other commands return.
   */
  record Mapping(
      long handle, long address, long size, long rowPitch, long slicePitch, long commandResult) {}

  /** The host's copy of a stretched buffer, and the handle of each device's copy. */
  record StretchedArray(Mapping host, long[] buffers) {}

  /** A kernel's work-group properties on one device. */
  record WorkGroupInfo(
      long maxSize,
      long preferredMultiple,
      long localBytes,
      long privateBytes,
      long[] requiredSize) {}
}
