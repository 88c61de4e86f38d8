package dev.clove;

import dev.clove.CLDevice.Type;
import dev.clove.CLImage.Region;
import dev.clove.CLMemory.Mem;
import dev.clove.CLSampler.AddressingMode;
import dev.clove.CLSampler.FilteringMode;
import dev.clove.util.Buffers;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.stream.Collectors;

/**
 * A set of devices, with the memory, programs and queues that they share. Releasing the context
 * releases all of those.
 *
 * <pre>{@code
 * try (CLContext context = CLContext.create()) {
 *   CLBuffer<FloatBuffer> data = context.createFloatBuffer(1024);
 *   CLKernel kernel = context.createProgram(source).build().createCLKernel("fill");
 *   context.getMaxFlopsDevice().createCommandQueue()
 *       .put1DRangeKernel(kernel.putArg(data), 0, 1024, 0)
 *       .putReadBuffer(data, true);
 * }
 * }</pre>
 */
public final class CLContext extends CLObjectResource {
  private final CLDevice[] devices;

  private final List<CLErrorHandler> errorHandlers = new CopyOnWriteArrayList<>();
  private final AtomicBoolean hasErrorRelay = new AtomicBoolean();

  private CLContext(CLDevice[] devices) {
    super(null, new Handle(Native.createContext(devices), null));
    context = this;
    this.devices = devices;
    for (int i = 0; i < devices.length; i++) {
      devices[i] = devices[i].bindTo(this);
    }
    handle.freeWhenUnreachable(this);
  }

  /** Creates a context of all the devices of the default platform. */
  public static CLContext create() {
    return create((CLPlatform) null);
  }

  /** Creates a context of the devices of these types, on the first platform that has any. */
  public static CLContext create(Type... deviceTypes) {
    return create(null, deviceTypes);
  }

  /** Creates a context of all the devices of a platform, or with null of the default one. */
  public static CLContext create(CLPlatform platform) {
    return create(platform, Type.ALL);
  }

  /**
   * Creates a context of a platform's devices of these types.
   *
   * @throws CLException.CLDeviceNotFoundException if it has none
   */
  public static CLContext create(CLPlatform platform, Type... deviceTypes) {
    if (deviceTypes == null) {
      throw new IllegalArgumentException("deviceTypes is null");
    }
    CLPlatform chosen = platform != null ? platform : findPlatformWith(deviceTypes);
    CLDevice[] devices = chosen.listCLDevices(deviceTypes);
    if (devices.length == 0) {
      List<Type> types = List.of(deviceTypes);
      String hint =
          types.contains(Type.GPU)
              ? " ("
                  + String.join("; ", CLPlatform.getDriverNotes())
                  + "); to substitute the CPU device for a GPU, set -D"
                  + CLDevice.CPU_AS_GPU
                  + "=true"
              : "";
      throw new CLException.CLDeviceNotFoundException(
          chosen.getName() + " has no device of type " + types + hint);
    }
    return create(devices);
  }

  /**
   * Creates a context of these devices, which may be of different platforms. The objects passed
   * then create their queues in it.
   */
  public static CLContext create(CLDevice... devices) {
    if (devices == null || devices.length == 0 || Arrays.asList(devices).contains(null)) {
      throw new IllegalArgumentException(
          "devices must be non-empty and contain no null, but is "
              + Arrays.toString(devices)
              + " (if a GPU was requested and none exists, -D"
              + CLDevice.CPU_AS_GPU
              + "=true substitutes the CPU device)");
    }
    CLContext context =
        new CLContext(new LinkedHashSet<>(List.of(devices)).toArray(new CLDevice[0]));
    for (CLDevice device : devices) {
      device.context = context;
    }
    return context;
  }

  private static CLPlatform findPlatformWith(Type[] types) {
    for (CLPlatform platform : CLPlatform.listCLPlatforms()) {
      if (platform.listCLDevices(types).length > 0) {
        return platform;
      }
    }
    return CLPlatform.getDefault();
  }

  /** Creates a buffer of this many bytes, with a direct NIO buffer of as many zeros. */
  public CLBuffer<ByteBuffer> createByteBuffer(int size, Mem... flags) {
    return createBuffer(Buffers.newDirectByteBuffer(size), flags);
  }

  /** Creates a buffer of this many shorts, with a direct NIO buffer of as many zeros. */
  public CLBuffer<ShortBuffer> createShortBuffer(int size, Mem... flags) {
    return createBuffer(Buffers.newDirectShortBuffer(size), flags);
  }

  /** Creates a buffer of this many ints, with a direct NIO buffer of as many zeros. */
  public CLBuffer<IntBuffer> createIntBuffer(int size, Mem... flags) {
    return createBuffer(Buffers.newDirectIntBuffer(size), flags);
  }

  /** Creates a buffer of this many longs, with a direct NIO buffer of as many zeros. */
  public CLBuffer<LongBuffer> createLongBuffer(int size, Mem... flags) {
    return createBuffer(Buffers.newDirectLongBuffer(size), flags);
  }

  /** Creates a buffer of this many floats, with a direct NIO buffer of as many zeros. */
  public CLBuffer<FloatBuffer> createFloatBuffer(int size, Mem... flags) {
    return createBuffer(Buffers.newDirectFloatBuffer(size), flags);
  }

  /** Creates a buffer of this many doubles, with a direct NIO buffer of as many zeros. */
  public CLBuffer<DoubleBuffer> createDoubleBuffer(int size, Mem... flags) {
    return createBuffer(Buffers.newDirectDoubleBuffer(size), flags);
  }

  /** Creates a buffer of this many bytes with an NIO buffer, given {@code CL_MEM_*} bits. */
  public CLBuffer<ByteBuffer> createByteBuffer(int size, int flags) {
    return createBuffer(Buffers.newDirectByteBuffer(size), flags);
  }

  /** Creates a buffer of this many bytes, with no NIO buffer. */
  public CLBuffer<?> createBuffer(int size, Mem... flags) {
    return createBuffer((long) size, flags);
  }

  /** Creates a buffer of this many bytes, which may be more than 2 GiB, with no NIO buffer. */
  public CLBuffer<?> createBuffer(long size, Mem... flags) {
    return allocateBuffer(null, size, Mem.flagsToInt(flags));
  }

  /** Creates a buffer of this many bytes with no NIO buffer, given {@code CL_MEM_*} bits. */
  public CLBuffer<?> createBuffer(int size, int flags) {
    return allocateBuffer(null, size, flags);
  }

  /**
   * Creates a buffer as large as a direct NIO buffer is up to its limit, and pairs the two. It gets
   * the NIO buffer's contents only with {@link Mem#COPY_BUFFER} or {@link Mem#USE_BUFFER}.
   */
  public <B extends Buffer> CLBuffer<B> createBuffer(B directBuffer, Mem... flags) {
    return createBuffer(directBuffer, Mem.flagsToInt(flags));
  }

  /** As {@link #createBuffer(Buffer, Mem...)}, given {@code CL_MEM_*} bits. */
  public <B extends Buffer> CLBuffer<B> createBuffer(B directBuffer, int flags) {
    return allocateBuffer(
        Objects.requireNonNull(directBuffer), NioBuffers.getByteSize(directBuffer), flags);
  }

  /**
   * Creates a buffer as large as a native segment, which may be more than 2 GiB, and pairs the two.
   * It gets the segment's contents only with {@link Mem#COPY_BUFFER} or {@link Mem#USE_BUFFER}. The
   * latter takes a read-only segment together with {@link Mem#READ_ONLY}.
   *
   * <p>The segment's arena cannot be closed while a command or a mapping uses the segment.
   */
  public CLBuffer<?> createBuffer(MemorySegment segment, Mem... flags) {
    int bits = Mem.flagsToInt(flags);
    HostRegion host = HostRegion.of(segment);
    CLBuffer<?> buffer =
        allocateBuffer(null, CLMemory.isHostPointerFlag(bits) ? host : null, host.size(), bits);
    buffer.setSegment(segment);
    return buffer;
  }

  private <B extends Buffer> CLBuffer<B> allocateBuffer(B directBuffer, long size, int flags) {
    return allocateBuffer(directBuffer, HostRegion.forCreation(directBuffer, flags), size, flags);
  }

  private <B extends Buffer> CLBuffer<B> allocateBuffer(
      B directBuffer, HostRegion host, long size, int flags) {
    long id = Native.createBuffer(this, flags, size, host);
    return register(
        new CLBuffer<>(this, id, MemoryViews.create(id, host, flags), directBuffer, flags));
  }

  /** Creates a 1D image, paired with a direct NIO buffer or null. */
  public <B extends Buffer> CLImage1d<B> createImage1d(
      B directBuffer, int width, CLImageFormat format, Mem... flags) {
    return allocateImage(
        CLImage1d<B>::new,
        CL.CL_MEM_OBJECT_IMAGE1D,
        directBuffer,
        new Region(0, 0, width, 1),
        0,
        0,
        format,
        flags);
  }

  /**
   * Creates an {@code image1d_buffer_t} whose pixels are the bytes of a buffer. It has no NIO
   * buffer.
   */
  public CLImage1d<?> createImage1dOfBuffer(
      CLBuffer<?> buffer, int width, CLImageFormat format, Mem... flags) {
    if (buffer.getContext() != this) {
      throw new CLException.CLInvalidContextException("the buffer belongs to another context");
    }
    int bits = Mem.flagsToInt(flags);
    long id =
        Native.createImageOfBuffer(
            buffer,
            bits,
            format.getImageChannelOrder().ORDER,
            format.getImageChannelDataType().TYPE,
            width);
    return register(
        new CLImage1d<>(
            new CLImage.Descriptor(
                this, id, buffer.views, bits, format, new Region(0, 0, width, 1)),
            null));
  }

  /** Creates an array of 1D images, paired with a direct NIO buffer or null. */
  public <B extends Buffer> CLImage1dArray<B> createImage1dArray(
      B directBuffer, int width, int layers, CLImageFormat format, Mem... flags) {
    return allocateImage(
        CLImage1dArray<B>::new,
        CL.CL_MEM_OBJECT_IMAGE1D_ARRAY,
        directBuffer,
        new Region(0, 0, width, layers),
        0,
        0,
        format,
        flags);
  }

  /** Creates a 2D image with no NIO buffer. */
  public CLImage2d<?> createImage2d(int width, int height, CLImageFormat format, Mem... flags) {
    return createImage2d(null, width, height, 0, format, flags);
  }

  /** Creates a 2D image with no NIO buffer, for which the pitch must be 0. */
  public CLImage2d<?> createImage2d(
      int width, int height, int rowPitch, CLImageFormat format, Mem... flags) {
    return createImage2d(null, width, height, rowPitch, format, flags);
  }

  /** Creates a 2D image, paired with a direct NIO buffer. */
  public <B extends Buffer> CLImage2d<B> createImage2d(
      B directBuffer, int width, int height, CLImageFormat format, Mem... flags) {
    return createImage2d(directBuffer, width, height, 0, format, flags);
  }

  /** Creates a 2D image from an NIO buffer with this row pitch in bytes; 0 means no gaps. */
  public <B extends Buffer> CLImage2d<B> createImage2d(
      B directBuffer, int width, int height, int rowPitch, CLImageFormat format, Mem... flags) {
    return allocateImage(
        CLImage2d<B>::new,
        CL.CL_MEM_OBJECT_IMAGE2D,
        directBuffer,
        new Region(0, 0, width, height),
        rowPitch,
        0,
        format,
        flags);
  }

  /** Creates an array of 2D images, paired with a direct NIO buffer or null. */
  public <B extends Buffer> CLImage2dArray<B> createImage2dArray(
      B directBuffer, int width, int height, int layers, CLImageFormat format, Mem... flags) {
    return allocateImage(
        CLImage2dArray<B>::new,
        CL.CL_MEM_OBJECT_IMAGE2D_ARRAY,
        directBuffer,
        new Region(0, 0, 0, width, height, layers),
        0,
        0,
        format,
        flags);
  }

  /** Creates a 3D image with no NIO buffer. */
  public CLImage3d<?> createImage3d(
      int width, int height, int depth, CLImageFormat format, Mem... flags) {
    return createImage3d(null, width, height, depth, 0, 0, format, flags);
  }

  /** Creates a 3D image with no NIO buffer, for which the pitches must be 0. */
  public CLImage3d<?> createImage3d(
      int width,
      int height,
      int depth,
      int rowPitch,
      int slicePitch,
      CLImageFormat format,
      Mem... flags) {
    return createImage3d(null, width, height, depth, rowPitch, slicePitch, format, flags);
  }

  /** Creates a 3D image, paired with a direct NIO buffer. */
  public <B extends Buffer> CLImage3d<B> createImage3d(
      B directBuffer, int width, int height, int depth, CLImageFormat format, Mem... flags) {
    return createImage3d(directBuffer, width, height, depth, 0, 0, format, flags);
  }

  /** Creates a 3D image from an NIO buffer with these pitches in bytes; 0 means no gaps. */
  public <B extends Buffer> CLImage3d<B> createImage3d(
      B directBuffer,
      int width,
      int height,
      int depth,
      int rowPitch,
      int slicePitch,
      CLImageFormat format,
      Mem... flags) {
    return allocateImage(
        CLImage3d<B>::new,
        CL.CL_MEM_OBJECT_IMAGE3D,
        directBuffer,
        new Region(0, 0, 0, width, height, depth),
        rowPitch,
        slicePitch,
        format,
        flags);
  }

  private <B extends Buffer, I extends CLImage<B>> I allocateImage(
      BiFunction<CLImage.Descriptor, B, I> constructor,
      int kind,
      B directBuffer,
      Region region,
      int rowPitch,
      int slicePitch,
      CLImageFormat format,
      Mem[] flags) {
    int bits = Mem.flagsToInt(flags);
    HostRegion host = HostRegion.forCreation(directBuffer, bits);
    int order = format.getImageChannelOrder().ORDER;
    int type = format.getImageChannelDataType().TYPE;
    long[] shape = {region.width(), region.height(), region.depth(), rowPitch, slicePitch};
    long id = Native.createImage(this, bits, order, type, kind, shape, host);
    MemoryViews views = MemoryViews.create(id, host, bits);
    return register(
        constructor.apply(
            new CLImage.Descriptor(this, id, views, bits, format, region), directBuffer));
  }

  /** Returns the formats that a 2D image with these flags may have. */
  public CLImageFormat[] getSupportedImage2dFormats(Mem... flags) {
    return getSupportedFormats(CL.CL_MEM_OBJECT_IMAGE2D, flags);
  }

  /** Returns the formats that a 3D image with these flags may have. */
  public CLImageFormat[] getSupportedImage3dFormats(Mem... flags) {
    return getSupportedFormats(CL.CL_MEM_OBJECT_IMAGE3D, flags);
  }

  private CLImageFormat[] getSupportedFormats(int kind, Mem[] flags) {
    List<CLImageFormat> formats = new ArrayList<>();
    for (Native.ImageFormat format : Native.getImageFormats(this, Mem.flagsToInt(flags), kind)) {
      CLImageFormat.ChannelOrder order = CLImageFormat.ChannelOrder.valueOf(format.channelOrder());
      CLImageFormat.ChannelType type = CLImageFormat.ChannelType.valueOf(format.channelType());
      if (order != null && type != null) {
        formats.add(new CLImageFormat(order, type));
      }
    }
    return formats.toArray(new CLImageFormat[0]);
  }

  /** Creates a sampler. With normalized coordinates, an image runs from 0 to 1. */
  public CLSampler createSampler(
      AddressingMode addrMode, FilteringMode filtMode, boolean normalizedCoords) {
    return register(new CLSampler(this, addrMode, filtMode, normalizedCoords));
  }

  /** Creates a program from OpenCL C source. It has still to be built. */
  public CLProgram createProgram(String src) {
    return register(new CLProgram(this, Native.createProgram(this, src), src, devices));
  }

  /** Creates a program from source in UTF-8, and closes the stream. */
  public CLProgram createProgram(InputStream source) throws IOException {
    if (source == null) {
      throw new IllegalArgumentException("the source stream is null; was the resource found?");
    }
    try (source) {
      String text = new String(source.readAllBytes(), StandardCharsets.UTF_8);
      return createProgram(text.lines().map(line -> line + "\n").collect(Collectors.joining()));
    }
  }

  /**
   * Creates a program from the result of {@link CLProgram#getBinaries}. It has still to be built.
   */
  public CLProgram createProgram(Map<CLDevice, byte[]> binaries) {
    CLDevice[] targets = binaries.keySet().toArray(new CLDevice[0]);
    long id =
        Native.loadProgram(
            this, targets, Arrays.stream(targets).map(binaries::get).toArray(byte[][]::new));
    return register(
        new CLProgram(
            this,
            id,
            "",
            Arrays.stream(devices).filter(binaries::containsKey).toArray(CLDevice[]::new)));
  }

  /**
   * Links {@linkplain CLProgram#compile compiled} programs into a new one, which needs no build.
   */
  public CLProgram linkProgram(String options, CLProgram... programs) {
    long id = Waits.runBuild(() -> Native.link(this, programs, Objects.toString(options, "")));
    return register(new CLProgram(this, id, "", devices));
  }

  /** Adds a handler that is notified of each failed command before any waiting thread. */
  public void addCLErrorHandler(CLErrorHandler handler) {
    errorHandlers.add(Objects.requireNonNull(handler));
    if (!hasErrorRelay.getAndSet(true)) {
      Native.addErrorHandler(this, createErrorRelay(new WeakReference<>(errorHandlers)));
    }
  }

  /** Holds the handlers weakly, so that one that refers to its context does not keep it forever. */
  private static Upcall<String> createErrorRelay(WeakReference<List<CLErrorHandler>> handlers) {
    return Upcall.ofListener(message -> {
      for (CLErrorHandler handler :
          Objects.requireNonNullElse(handlers.get(), List.<CLErrorHandler>of())) {
        Upcalls.invoke(
            Upcall.ofListener(text -> handler.onError(text, ByteBuffer.allocate(0), 0)), message);
      }
    });
  }

  /** Removes an error handler. */
  public void removeCLErrorHandler(CLErrorHandler handler) {
    errorHandlers.remove(handler);
  }

  @Override
  public CLPlatform getPlatform() {
    return devices[0].getPlatform();
  }

  /** Returns the programs that are neither released nor collected. */
  public List<CLProgram> getPrograms() {
    return handle.listChildren(CLProgram.class).toList();
  }

  /**
   * Returns the buffers and images that are neither released nor collected, without their clones
   * and sub-buffers.
   */
  public List<CLMemory<? extends Buffer>> getMemoryObjects() {
    return handle
        .listChildren(CLMemory.class)
        .<CLMemory<? extends Buffer>>map(memory -> (CLMemory<?>) memory)
        .toList();
  }

  /** Returns the samplers that are neither released nor collected. */
  public List<CLSampler> getSamplers() {
    return handle.listChildren(CLSampler.class).toList();
  }

  /** Returns what the runtime holds for this context, including what only commands still need. */
  public Usage getUsage() {
    return Native.getUsage(this);
  }

  /** Returns the context's properties as text, by their {@code CL_CONTEXT_*} names. */
  public Map<String, String> getProperties() {
    return new TreeMap<>(
        Map.of(
            "CL_CONTEXT_PLATFORM",
            getPlatform().toString(),
            "CL_CONTEXT_NUM_DEVICES",
            Integer.toString(devices.length),
            "CL_CONTEXT_DEVICES",
            Arrays.toString(devices)));
  }

  /** Returns the device with the most compute units times clock rate. */
  public CLDevice getMaxFlopsDevice() {
    return InfoProperties.findFastest(devices);
  }

  /** Returns the fastest device of this type, or null. */
  public CLDevice getMaxFlopsDevice(CLDevice.Type type) {
    return InfoProperties.findFastest(CLDevice.filterByType(devices, type));
  }

  /** Returns the alignment that a sub-buffer needs to suit every device, in bits. */
  public long getMaxMemBaseAddrAlign() {
    return Arrays.stream(devices).mapToLong(CLDevice::getMemBaseAddrAlign).max().orElseThrow();
  }

  /** Returns the devices. */
  public CLDevice[] getDevices() {
    return devices.clone();
  }

  /** Returns whether the device is one of this context's. */
  public boolean hasDevice(CLDevice device) {
    return Native.hasDevice(this, device);
  }

  /**
   * Cancels the commands of all this context's queues, even after their release or the context's.
   */
  public void cancel() {
    Native.cancel(ID);
  }

  /** Lists a new object until it is released or collected. */
  static <T extends CLObjectResource> T register(T object) {
    object.handle.register(object);
    return object;
  }

  /** Returns the first object for the memory with this ID. */
  CLMemory<?> findMemory(long id) {
    if (handle.findDescendant(id) instanceof CLMemory<?> memory) {
      return memory;
    }
    throw new CLException.CLInvalidMemObjectException(
        "the context has no memory object with the ID " + id);
  }

  @Override
  String getDetails() {
    return ", devices: " + Arrays.toString(devices);
  }

  /**
   * What a context holds.
   *
   * @param bytes the size of its memory objects together
   * @param memoryObjects its buffers, sub-buffers and images
   * @param samplers its samplers
   * @param programs its programs
   * @param kernels its kernels
   * @param queues its command queues
   * @param events its events
   */
  public record Usage(
      long bytes,
      long memoryObjects,
      long samplers,
      long programs,
      long kernels,
      long queues,
      long events) {}
}
