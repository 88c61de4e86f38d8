package dev.clove;

import dev.clove.util.Buffers;
import java.lang.foreign.MemorySegment;
import java.nio.Buffer;
import java.util.EnumSet;
import java.util.Objects;

/**
 * Memory on the devices of a context, paired with an optional direct NIO buffer on the host.
 *
 * <p>The two are separate stores, and a queue's reads and writes copy between them, unless the
 * memory was created with {@link Mem#USE_BUFFER}. New memory reads as zeros. It is freed once
 * neither the program nor a kernel's argument refers to it, and no command uses it.
 *
 * @param <B> the type of the NIO buffer
 */
public abstract class CLMemory<B extends Buffer> extends CLObjectResource {
  /** The flags given at creation. */
  protected final int FLAGS;

  /** The bytes on the device. */
  protected long size;

  /** The size in bytes of one element of the NIO buffer, or 1 if there is none. */
  protected int elementSize;

  /** The elements on the device, or {@code Integer.MAX_VALUE} if there are more. */
  protected int clCapacity;

  final MemoryViews views;

  /** The object that this is a clone of, or null. The memory is freed once that is unreachable. */
  private final CLMemory<?> original;

  private volatile B buffer;

  /** The segment that this is paired with instead of an NIO buffer, or null. */
  private volatile MemorySegment segment;

  /** Creates another object for the context's memory with this ID, with no NIO buffer. */
  protected CLMemory(CLContext context, long size, long id, int flags) {
    this(context, null, size, id, flags);
  }

  /** Creates another object for the context's memory with this ID, as {@link #cloneWith} does. */
  protected CLMemory(CLContext context, B directBuffer, long size, long id, int flags) {
    this(context.findMemory(id), directBuffer, size, flags);
  }

  /** Creates a clone. */
  CLMemory(CLMemory<?> original, B directBuffer) {
    this(original, directBuffer, original.size, original.FLAGS);
  }

  private CLMemory(CLMemory<?> source, B directBuffer, long size, int flags) {
    CLMemory<?> root = source.original != null ? source.original : source;
    this(root, source.context, source.handle, source.views, directBuffer, size, flags);
  }

  /** Creates the first object for new memory, which is released with {@code parent}. */
  CLMemory(CLObjectResource parent, long id, MemoryViews views, B directBuffer, int flags) {
    long size = Native.getMemorySize(id);
    Handle handle = new Handle(id, parent.handle, views.allocation);
    this(null, parent.context, handle, views, directBuffer, size, flags);
  }

  private CLMemory(
      CLMemory<?> original,
      CLContext context,
      Handle handle,
      MemoryViews views,
      B directBuffer,
      long size,
      int flags) {
    super(context, handle);
    this.original = original;
    this.views = views;
    this.size = size;
    FLAGS = flags;
    buffer = directBuffer;
    initCLCapacity();
  }

  /**
   * Computes {@link #elementSize} and {@link #clCapacity} from the NIO buffer and {@link #size}.
   */
  protected final void initCLCapacity() {
    elementSize = Math.max(1, Buffers.sizeOfBufferElem(buffer));
    clCapacity = (int) Math.min(size / elementSize, Integer.MAX_VALUE);
  }

  /** Returns whether the flags hold {@link Mem#USE_BUFFER} or {@link Mem#COPY_BUFFER}. */
  protected static boolean isHostPointerFlag(int flags) {
    return (flags & (CL.CL_MEM_USE_HOST_PTR | CL.CL_MEM_COPY_HOST_PTR)) != 0;
  }

  /** Returns the size in bytes of the context's memory with this ID. */
  protected static long getSizeImpl(CLContext context, long id) {
    return Native.getMemorySize(context.findMemory(id).ID);
  }

  /**
   * Registers a listener that is called after the release, once no command uses the memory. The
   * newest listener is called first. Until then this object stays reachable.
   */
  public void registerDestructorCallback(CLMemObjectListener listener) {
    Objects.requireNonNull(listener);
    Native.addDestructorCallback(this, Upcall.ofListener(_ -> listener.memoryDeallocated(this)));
  }

  /**
   * Returns another object for the same device memory, with another NIO buffer or null. Releasing
   * either of the two frees the memory.
   */
  public abstract <T extends Buffer> CLMemory<T> cloneWith(T directBuffer);

  /**
   * Replaces the NIO buffer or segment, or with null removes it. Nothing is copied, and memory
   * created with {@link Mem#USE_BUFFER} stays in the buffer that it was created with.
   *
   * @throws IllegalArgumentException if the new buffer is of another class than the old one
   */
  public CLMemory<B> use(B buffer) {
    B old = this.buffer;
    if (old != null && buffer != null && old.getClass() != buffer.getClass()) {
      throw new IllegalArgumentException(
          "expected a " + old.getClass().getName() + ", not a " + buffer.getClass().getName());
    }
    this.buffer = buffer;
    segment = null;
    initCLCapacity();
    return this;
  }

  /** Returns the NIO buffer, or null. It stays usable after the release. */
  public B getBuffer() {
    return buffer;
  }

  /**
   * Returns the segment that this was {@linkplain CLContext#createBuffer(MemorySegment, Mem...)
   * created with}, or null.
   */
  public MemorySegment getSegment() {
    return segment;
  }

  final void setSegment(MemorySegment segment) {
    this.segment = segment;
  }

  /** Returns the host memory of a transfer that does not specify any. */
  final HostRegion getHostRegion() {
    if (buffer instanceof Buffer paired) {
      return HostRegion.of(paired);
    } else if (segment instanceof MemorySegment paired) {
      return HostRegion.of(paired);
    }
    throw new CLException.CLInvalidValueException(
        "the memory object has no NIO buffer; set one with use()");
  }

  /** Returns the limit of the NIO buffer, or 0 if there is none. */
  public int getNIOCapacity() {
    B current = buffer;
    return current == null ? 0 : current.limit();
  }

  /** Returns the size in bytes of the NIO buffer up to its limit, or 0 if there is none. */
  public int getNIOSize() {
    return Math.toIntExact(NioBuffers.getByteSize(buffer));
  }

  /** Returns the bytes on the device. */
  public long getCLSize() {
    return size;
  }

  /**
   * Returns how many of the NIO buffer's elements fit on the device.
   *
   * @throws ArithmeticException if that is too many for an int
   */
  public int getCLCapacity() {
    return toIntExact(size / elementSize, "getCLSize()");
  }

  static int toIntExact(long value, String alternative) {
    if (value > Integer.MAX_VALUE) {
      throw new ArithmeticException(value + " is too large for an int; use " + alternative);
    }
    return (int) value;
  }

  /** Returns the size in bytes of one element of the NIO buffer, or 1 if there is none. */
  public int getElementSize() {
    return elementSize;
  }

  /** Returns the flags given at creation. */
  public EnumSet<Mem> getConfig() {
    return Mem.valuesOf(FLAGS);
  }

  /** Returns how many mappings are open. */
  public int getMapCount() {
    return Native.getMapCount(this);
  }

  /** Returns whether {@link Mem#READ_ONLY} was given. */
  public boolean isReadOnly() {
    return (FLAGS & CL.CL_MEM_READ_ONLY) != 0;
  }

  /** Returns whether {@link Mem#WRITE_ONLY} was given. */
  public boolean isWriteOnly() {
    return (FLAGS & CL.CL_MEM_WRITE_ONLY) != 0;
  }

  /** Returns whether {@link Mem#READ_WRITE} was given, or no flag at all. */
  public boolean isReadWrite() {
    return (FLAGS & CL.CL_MEM_READ_WRITE) != 0;
  }

  @Override
  String getDetails() {
    return ", bytes: " + size + ", buffer: " + buffer;
  }

  /** How memory is used and where it is allocated. */
  public enum Mem {
    /** Kernels read and write it. */
    READ_WRITE(CL.CL_MEM_READ_WRITE),
    /** Kernels only write it. */
    WRITE_ONLY(CL.CL_MEM_WRITE_ONLY),
    /** Kernels only read it. */
    READ_ONLY(CL.CL_MEM_READ_ONLY),
    /** The NIO buffer is the memory; on the CPU nothing is ever copied. */
    USE_BUFFER(CL.CL_MEM_USE_HOST_PTR),
    /** It is allocated where the host can map it cheaply. */
    ALLOCATE_BUFFER(CL.CL_MEM_ALLOC_HOST_PTR),
    /** It starts as a copy of the NIO buffer. */
    COPY_BUFFER(CL.CL_MEM_COPY_HOST_PTR);

    /** The OpenCL constant. */
    public final int CONFIG;

    Mem(int code) {
      CONFIG = code;
    }

    /** Returns the enum constant with this OpenCL value, or null. */
    public static Mem valueOf(int code) {
      return EnumCodes.find(values(), constant -> constant.CONFIG, code);
    }

    /** Returns the constants whose bits are set. */
    public static EnumSet<Mem> valuesOf(int bitfield) {
      return EnumCodes.decode(Mem.class, constant -> constant.CONFIG, bitfield);
    }

    /** Combines flags. With none, or null, the result is {@link #READ_WRITE}. */
    public static int flagsToInt(Mem[] flags) {
      int bits = 0;
      for (int i = 0; flags != null && i < flags.length; i++) {
        bits |= flags[i].CONFIG;
      }
      return bits == 0 ? READ_WRITE.CONFIG : bits;
    }
  }

  /** What the host does with a mapping. */
  public enum Map {
    /** It reads and writes. */
    READ_WRITE(CL.CL_MAP_READ | CL.CL_MAP_WRITE),
    /** It writes. */
    WRITE(CL.CL_MAP_WRITE),
    /** It reads. */
    READ(CL.CL_MAP_READ);

    /** The OpenCL constant. */
    public final int FLAGS;

    Map(int code) {
      FLAGS = code;
    }

    /** Returns the enum constant with this OpenCL value, or null. */
    public Map valueOf(int code) {
      return EnumCodes.find(values(), constant -> constant.FLAGS, code);
    }
  }

  /** The kinds of OpenGL object. Clove shares none of them. */
  public enum GLObjectType {
    /** A buffer. */
    GL_OBJECT_BUFFER(CL.CL_GL_OBJECT_BUFFER),
    /** A 2D texture. */
    GL_OBJECT_TEXTURE2D(CL.CL_GL_OBJECT_TEXTURE2D),
    /** A 3D texture. */
    GL_OBJECT_TEXTURE3D(CL.CL_GL_OBJECT_TEXTURE3D),
    /** A render buffer. */
    GL_OBJECT_RENDERBUFFER(CL.CL_GL_OBJECT_RENDERBUFFER);

    /** The OpenCL constant. */
    public final int TYPE;

    GLObjectType(int code) {
      TYPE = code;
    }

    /** Returns the enum constant with this OpenCL value, or null. */
    public static GLObjectType valueOf(int code) {
      return EnumCodes.find(values(), constant -> constant.TYPE, code);
    }
  }
}
