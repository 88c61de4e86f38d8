package dev.clove;

import java.lang.foreign.MemorySegment;
import java.nio.Buffer;
import java.nio.ByteBuffer;

/**
 * Native memory of the application, in the form that the native library reads.
 *
 * @param segment the bytes
 * @param owner keeps the bytes allocated while it is reachable
 * @param arenaScope the scope that each command keeps open, or null if there is no arena
 * @param address the segment's address
 * @param size the segment's size in bytes
 * @param readOnly whether the segment is read-only
 */
record HostRegion(
    MemorySegment segment,
    Object owner,
    MemorySegment.Scope arenaScope,
    long address,
    long size,
    boolean readOnly) {

  /** Initializes the JDK's segment classes in the background, ahead of the first transfer. */
  static void preload() {
    Cleanup.register(null, new Preloader()).enqueue();
  }

  /** Returns the region of a direct buffer from its start to its limit. */
  static HostRegion of(Buffer buffer) {
    NioBuffers.checkDirectAndNativeOrder(buffer);
    if (buffer.position() != 0) {
      throw new IllegalArgumentException(
          "the NIO buffer is at position " + buffer.position() + "; rewind() or flip() it first");
    }
    return create(MemorySegment.ofBuffer(buffer), buffer);
  }

  static HostRegion of(MemorySegment segment) {
    if (!segment.isNative()) {
      throw new IllegalArgumentException(
          "the segment is on the heap, where the garbage collector may move it; allocate one from"
              + " an Arena, or copy it with a blocking putWriteBufferAt or putReadBufferAt");
    }
    return create(segment, segment);
  }

  private static HostRegion create(MemorySegment segment, Object owner) {
    MemorySegment.Scope scope = segment.scope();
    return new HostRegion(
        segment,
        owner,
        scope.getClass() == HeapScope.CLASS ? null : scope,
        segment.address(),
        segment.byteSize(),
        segment.isReadOnly());
  }

  /** Returns the region of a new memory object's buffer, or null unless {@code flags} use it. */
  static HostRegion forCreation(Buffer buffer, int flags) {
    if (CLMemory.isHostPointerFlag(flags)) {
      if (buffer == null) {
        throw new IllegalArgumentException("USE_BUFFER and COPY_BUFFER need an NIO buffer");
      }
      return of(buffer);
    }
    if (buffer != null) {
      NioBuffers.checkDirectAndNativeOrder(buffer);
    }
    return null;
  }

  /** Holds the class of the scopes of arrays, and of NIO buffers that are not from an arena. */
  private static final class HeapScope {
    static final Class<?> CLASS = MemorySegment.ofArray(new byte[0]).scope().getClass();
  }

  /** A class, because linking a lambda would cost the calling thread more than it saves. */
  private static final class Preloader implements Runnable {
    @Override
    public void run() {
      of(ByteBuffer.allocateDirect(1));
    }
  }
}
