package dev.clove;

import dev.clove.CLMemory.Mem;
import java.nio.Buffer;

/**
 * A region of a buffer. Releasing that buffer releases this too.
 *
 * @param <B> the type of the NIO buffer
 */
public final class CLSubBuffer<B extends Buffer> extends CLBuffer<B> {
  private final CLBuffer<B> parent;
  private final long byteOffset;

  CLSubBuffer(CLBuffer<B> parent, long id, B slice, long byteOffset, int flags) {
    super(parent, id, parent.views, slice, flags);
    this.parent = parent;
    this.byteOffset = byteOffset;
  }

  /** Throws UnsupportedOperationException, as a sub-buffer cannot be divided further. */
  @Override
  public CLSubBuffer<B> createSubBuffer(long offset, long size, Mem... flags) {
    throw new UnsupportedOperationException("a sub-buffer cannot have sub-buffers");
  }

  /** Returns the buffer that contains this. */
  public CLBuffer<B> getParent() {
    return parent;
  }

  /** Returns the offset in the parent, in elements. */
  public int getOffset() {
    return toIntExact(byteOffset / elementSize, "getCLOffsetLong()");
  }

  /** Returns the offset in the parent, in bytes. */
  public int getCLOffset() {
    return toIntExact(byteOffset, "getCLOffsetLong()");
  }

  /** Returns the offset in the parent, in bytes, in a buffer of any size. */
  public long getCLOffsetLong() {
    return byteOffset;
  }

  @Override
  public boolean isSubBuffer() {
    return true;
  }
}
