package dev.clove.util;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;

/** Creates and measures direct NIO buffers in native byte order. */
public class Buffers {
  /** The size in bytes of one byte. */
  public static final int SIZEOF_BYTE = Byte.BYTES;

  /** The size in bytes of one short. */
  public static final int SIZEOF_SHORT = Short.BYTES;

  /** The size in bytes of one char. */
  public static final int SIZEOF_CHAR = Character.BYTES;

  /** The size in bytes of one int. */
  public static final int SIZEOF_INT = Integer.BYTES;

  /** The size in bytes of one long. */
  public static final int SIZEOF_LONG = Long.BYTES;

  /** The size in bytes of one float. */
  public static final int SIZEOF_FLOAT = Float.BYTES;

  /** The size in bytes of one double. */
  public static final int SIZEOF_DOUBLE = Double.BYTES;

  /** Allows a subclass, which inherits the static methods. */
  protected Buffers() {}

  private static ByteBuffer allocate(int count, int elementSize) {
    long bytes = (long) count * elementSize;
    if (bytes < 0 || bytes > Integer.MAX_VALUE) {
      throw new IllegalArgumentException(
          "an NIO buffer cannot hold " + count + " elements (" + bytes + " bytes)");
    }
    return nativeOrder(ByteBuffer.allocateDirect((int) bytes));
  }

  /** Returns a buffer of this many zeros. */
  public static ByteBuffer newDirectByteBuffer(int count) {
    return allocate(count, SIZEOF_BYTE);
  }

  /** Returns a copy of the values, at position 0. */
  public static ByteBuffer newDirectByteBuffer(byte[] values) {
    return newDirectByteBuffer(values, 0);
  }

  /** Returns a copy of the values from an index on, at position 0. */
  public static ByteBuffer newDirectByteBuffer(byte[] values, int offset) {
    return newDirectByteBuffer(values, offset, values.length - offset);
  }

  /** Returns a copy of part of the values, at position 0. */
  public static ByteBuffer newDirectByteBuffer(byte[] values, int offset, int length) {
    return newDirectByteBuffer(length).put(0, values, offset, length);
  }

  /** Returns a buffer of this many zeros. */
  public static ShortBuffer newDirectShortBuffer(int count) {
    return allocate(count, SIZEOF_SHORT).asShortBuffer();
  }

  /** Returns a copy of the values, at position 0. */
  public static ShortBuffer newDirectShortBuffer(short[] values) {
    return newDirectShortBuffer(values, 0);
  }

  /** Returns a copy of the values from an index on, at position 0. */
  public static ShortBuffer newDirectShortBuffer(short[] values, int offset) {
    return newDirectShortBuffer(values, offset, values.length - offset);
  }

  /** Returns a copy of part of the values, at position 0. */
  public static ShortBuffer newDirectShortBuffer(short[] values, int offset, int length) {
    return newDirectShortBuffer(length).put(0, values, offset, length);
  }

  /** Returns a buffer of this many zeros. */
  public static CharBuffer newDirectCharBuffer(int count) {
    return allocate(count, SIZEOF_CHAR).asCharBuffer();
  }

  /** Returns a copy of the values, at position 0. */
  public static CharBuffer newDirectCharBuffer(char[] values) {
    return newDirectCharBuffer(values, 0);
  }

  /** Returns a copy of the values from an index on, at position 0. */
  public static CharBuffer newDirectCharBuffer(char[] values, int offset) {
    return newDirectCharBuffer(values, offset, values.length - offset);
  }

  /** Returns a copy of part of the values, at position 0. */
  public static CharBuffer newDirectCharBuffer(char[] values, int offset, int length) {
    return newDirectCharBuffer(length).put(0, values, offset, length);
  }

  /** Returns a buffer of this many zeros. */
  public static IntBuffer newDirectIntBuffer(int count) {
    return allocate(count, SIZEOF_INT).asIntBuffer();
  }

  /** Returns a copy of the values, at position 0. */
  public static IntBuffer newDirectIntBuffer(int[] values) {
    return newDirectIntBuffer(values, 0);
  }

  /** Returns a copy of the values from an index on, at position 0. */
  public static IntBuffer newDirectIntBuffer(int[] values, int offset) {
    return newDirectIntBuffer(values, offset, values.length - offset);
  }

  /** Returns a copy of part of the values, at position 0. */
  public static IntBuffer newDirectIntBuffer(int[] values, int offset, int length) {
    return newDirectIntBuffer(length).put(0, values, offset, length);
  }

  /** Returns a buffer of this many zeros. */
  public static LongBuffer newDirectLongBuffer(int count) {
    return allocate(count, SIZEOF_LONG).asLongBuffer();
  }

  /** Returns a copy of the values, at position 0. */
  public static LongBuffer newDirectLongBuffer(long[] values) {
    return newDirectLongBuffer(values, 0);
  }

  /** Returns a copy of the values from an index on, at position 0. */
  public static LongBuffer newDirectLongBuffer(long[] values, int offset) {
    return newDirectLongBuffer(values, offset, values.length - offset);
  }

  /** Returns a copy of part of the values, at position 0. */
  public static LongBuffer newDirectLongBuffer(long[] values, int offset, int length) {
    return newDirectLongBuffer(length).put(0, values, offset, length);
  }

  /** Returns a buffer of this many zeros. */
  public static FloatBuffer newDirectFloatBuffer(int count) {
    return allocate(count, SIZEOF_FLOAT).asFloatBuffer();
  }

  /** Returns a copy of the values, at position 0. */
  public static FloatBuffer newDirectFloatBuffer(float[] values) {
    return newDirectFloatBuffer(values, 0);
  }

  /** Returns a copy of the values from an index on, at position 0. */
  public static FloatBuffer newDirectFloatBuffer(float[] values, int offset) {
    return newDirectFloatBuffer(values, offset, values.length - offset);
  }

  /** Returns a copy of part of the values, at position 0. */
  public static FloatBuffer newDirectFloatBuffer(float[] values, int offset, int length) {
    return newDirectFloatBuffer(length).put(0, values, offset, length);
  }

  /** Returns a buffer of this many zeros. */
  public static DoubleBuffer newDirectDoubleBuffer(int count) {
    return allocate(count, SIZEOF_DOUBLE).asDoubleBuffer();
  }

  /** Returns a copy of the values, at position 0. */
  public static DoubleBuffer newDirectDoubleBuffer(double[] values) {
    return newDirectDoubleBuffer(values, 0);
  }

  /** Returns a copy of the values from an index on, at position 0. */
  public static DoubleBuffer newDirectDoubleBuffer(double[] values, int offset) {
    return newDirectDoubleBuffer(values, offset, values.length - offset);
  }

  /** Returns a copy of part of the values, at position 0. */
  public static DoubleBuffer newDirectDoubleBuffer(double[] values, int offset, int length) {
    return newDirectDoubleBuffer(length).put(0, values, offset, length);
  }

  /** Returns a direct copy from the position to the limit, and moves neither. */
  public static ByteBuffer copyByteBuffer(ByteBuffer values) {
    return newDirectByteBuffer(values.remaining()).put(values.duplicate()).rewind();
  }

  /** Returns a direct copy from the position to the limit, and moves neither. */
  public static ShortBuffer copyShortBuffer(ShortBuffer values) {
    return newDirectShortBuffer(values.remaining()).put(values.duplicate()).rewind();
  }

  /** Returns a direct copy from the position to the limit, and moves neither. */
  public static IntBuffer copyIntBuffer(IntBuffer values) {
    return newDirectIntBuffer(values.remaining()).put(values.duplicate()).rewind();
  }

  /** Returns a direct copy from the position to the limit, and moves neither. */
  public static FloatBuffer copyFloatBuffer(FloatBuffer values) {
    return newDirectFloatBuffer(values.remaining()).put(values.duplicate()).rewind();
  }

  /** Sets the buffer to native byte order, and returns it. */
  public static ByteBuffer nativeOrder(ByteBuffer buffer) {
    return buffer.order(ByteOrder.nativeOrder());
  }

  /** Returns a view from the position to the limit, in the buffer's byte order. */
  public static <B extends Buffer> B slice(B buffer) {
    return slice(buffer, buffer.position(), buffer.remaining());
  }

  /**
   * Returns a view of some elements, in the buffer's byte order. Position and limit play no part.
   */
  @SuppressWarnings("unchecked")
  public static <B extends Buffer> B slice(B buffer, int offset, int size) {
    Buffer slice = buffer.duplicate().clear().slice(offset, size);
    return (B)
        (buffer instanceof ByteBuffer bytes ? ((ByteBuffer) slice).order(bytes.order()) : slice);
  }

  /** Returns whether the buffer is direct, or null. */
  public static boolean isDirect(Buffer buffer) {
    return buffer == null || buffer.isDirect();
  }

  /** Returns the bytes from the position to the limit, or 0 for null. */
  public static int remainingBytes(Buffer buffer) {
    return buffer == null ? 0 : Math.multiplyExact(buffer.remaining(), sizeOfBufferElem(buffer));
  }

  /** Returns the size in bytes of one element of the buffer, or 0 for null. */
  public static int sizeOfBufferElem(Buffer buffer) {
    // Linking a pattern switch generates a class, which would delay a program's first result.
    if (buffer instanceof ByteBuffer) {
      return SIZEOF_BYTE;
    } else if (buffer instanceof ShortBuffer || buffer instanceof CharBuffer) {
      return SIZEOF_SHORT;
    } else if (buffer instanceof IntBuffer || buffer instanceof FloatBuffer) {
      return SIZEOF_INT;
    }
    return buffer == null ? 0 : SIZEOF_LONG;
  }
}
