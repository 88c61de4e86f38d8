package dev.clove;

import dev.clove.CLMemory.Mem;
import dev.clove.util.Buffers;
import java.lang.foreign.MemorySegment;
import java.nio.Buffer;
import java.util.List;

/**
 * Linear memory, which kernels take as a {@code global} or {@code constant} pointer.
 *
 * @param <B> the type of the NIO buffer
 */
public class CLBuffer<B extends Buffer> extends CLMemory<B> {
  CLBuffer(CLObjectResource parent, long id, MemoryViews views, B directBuffer, int flags) {
    super(parent, id, views, directBuffer, flags);
  }

  private CLBuffer(CLBuffer<?> original, B directBuffer) {
    super(original, directBuffer);
  }

  /**
   * Creates a sub-buffer, whose NIO buffer or segment is the same range of this buffer's. Offset
   * and size count elements, or bytes if there is no NIO buffer. The offset must be aligned to
   * {@link CLDevice#getMemBaseAddrAlign} bits.
   */
  public CLSubBuffer<B> createSubBuffer(int offset, int size, Mem... flags) {
    return createSubBuffer((long) offset, (long) size, flags);
  }

  /** As {@link #createSubBuffer(int, int, Mem...)}, for a buffer of any size. */
  public CLSubBuffer<B> createSubBuffer(long offset, long size, Mem... flags) {
    B whole = getBuffer();
    int bits = Mem.flagsToInt(flags);
    long byteOffset = Math.multiplyExact(offset, elementSize);
    long byteSize = Math.multiplyExact(size, elementSize);
    if (whole != null && offset + size > whole.capacity()) {
      throw new IllegalArgumentException(
          "the sub-buffer ends past the NIO buffer's " + whole.capacity() + " elements");
    }
    long id = Native.createSubBuffer(this, bits, byteOffset, byteSize);
    B slice = whole == null ? null : Buffers.slice(whole, (int) offset, (int) size);
    CLSubBuffer<B> subBuffer = new CLSubBuffer<>(this, id, slice, byteOffset, bits);
    if (getSegment() instanceof MemorySegment segment) {
      subBuffer.setSegment(segment.asSlice(byteOffset, byteSize));
    }
    return CLContext.register(subBuffer);
  }

  /**
   * Returns the sub-buffers that were created from this object and are neither released nor
   * collected.
   */
  @SuppressWarnings("unchecked")
  public List<CLSubBuffer<B>> getSubBuffers() {
    return handle
        .listChildren(CLSubBuffer.class)
        .filter(child -> child.getParent() == this)
        .<CLSubBuffer<B>>map(child -> (CLSubBuffer<B>) child)
        .toList();
  }

  /** Returns whether this is a {@link CLSubBuffer}. */
  public boolean isSubBuffer() {
    return false;
  }

  @Override
  public <T extends Buffer> CLBuffer<T> cloneWith(T directBuffer) {
    return new CLBuffer<>(this, directBuffer);
  }
}
