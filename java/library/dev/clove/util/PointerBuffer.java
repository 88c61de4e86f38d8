package dev.clove.util;

import java.nio.LongBuffer;

/** A short list of sizes for {@code putNDRangeKernel}, used as an NIO buffer is. */
public final class PointerBuffer {
  /** The size in bytes of one element. */
  public static final int ELEMENT_SIZE = Long.BYTES;

  private final LongBuffer values;

  private PointerBuffer(LongBuffer values) {
    this.values = values;
  }

  /** Returns a buffer of zeros on the Java heap. */
  public static PointerBuffer allocate(int size) {
    return new PointerBuffer(LongBuffer.allocate(size));
  }

  /** Returns a direct buffer of zeros. */
  public static PointerBuffer allocateDirect(int size) {
    return new PointerBuffer(Buffers.newDirectLongBuffer(size));
  }

  /** Returns the element at the position, and advances. */
  public long get() {
    return values.get();
  }

  /** Returns an element. */
  public long get(int index) {
    return values.get(index);
  }

  /** Copies elements from the position into part of an array, and advances. */
  public PointerBuffer get(long[] target, int offset, int length) {
    values.get(target, offset, length);
    return this;
  }

  /** Stores an element at the position, and advances. */
  public PointerBuffer put(long value) {
    values.put(value);
    return this;
  }

  /** Stores an element. */
  public PointerBuffer put(int index, long value) {
    values.put(index, value);
    return this;
  }

  /** Stores part of an array at the position, and advances. */
  public PointerBuffer put(long[] source, int offset, int length) {
    values.put(source, offset, length);
    return this;
  }

  /** Returns the position. */
  public int position() {
    return values.position();
  }

  /** Moves the position. */
  public PointerBuffer position(int position) {
    values.position(position);
    return this;
  }

  /** Moves the position to 0. */
  public PointerBuffer rewind() {
    return position(0);
  }

  /** Moves the limit to the position, and the position to 0. */
  public PointerBuffer flip() {
    values.flip();
    return this;
  }

  /** Moves the limit to the end, and the position to 0. */
  public PointerBuffer clear() {
    values.clear();
    return this;
  }

  /** Returns the number of elements. */
  public int capacity() {
    return values.capacity();
  }

  /** Returns the limit. */
  public int limit() {
    return values.limit();
  }

  /** Moves the limit. */
  public PointerBuffer limit(int limit) {
    values.limit(limit);
    return this;
  }

  /** Returns the number of elements from the position on. */
  public int remaining() {
    return values.remaining();
  }

  /** Returns whether any element lies at or after the position. */
  public boolean hasRemaining() {
    return values.hasRemaining();
  }
}
