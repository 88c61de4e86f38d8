package dev.clove;

import dev.clove.util.Buffers;
import java.lang.foreign.MemorySegment;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;

/** Validates and converts NIO buffers of any element type. */
final class NioBuffers {
  private NioBuffers() {}

  /** Returns the size in bytes up to the limit, or 0 for null. */
  static long getByteSize(Buffer buffer) {
    return buffer == null ? 0 : (long) buffer.limit() * Buffers.sizeOfBufferElem(buffer);
  }

  static void checkDirect(Buffer buffer) {
    if (!buffer.isDirect()) {
      throw new IllegalArgumentException(
          "the NIO buffer is not direct; create one with dev.clove.util.Buffers");
    }
  }

  /** Rejects a heap buffer, and a typed view whose elements a kernel would read byte-swapped. */
  static void checkDirectAndNativeOrder(Buffer buffer) {
    checkDirect(buffer);
    ByteOrder order = getElementOrder(buffer);
    if (order != ByteOrder.nativeOrder()) {
      throw new IllegalArgumentException(
          "the NIO buffer is a "
              + order
              + " view, but kernels use "
              + ByteOrder.nativeOrder()
              + "; call order(ByteOrder.nativeOrder()) on its ByteBuffer before creating the view,"
              + " or use dev.clove.util.Buffers");
    }
  }

  /** Returns native order for a ByteBuffer, whose elements are single bytes. */
  private static ByteOrder getElementOrder(Buffer buffer) {
    // Every transfer calls this, so it avoids the cost of linking a pattern switch.
    if (buffer instanceof FloatBuffer typed) {
      return typed.order();
    } else if (buffer instanceof IntBuffer typed) {
      return typed.order();
    } else if (buffer instanceof DoubleBuffer typed) {
      return typed.order();
    } else if (buffer instanceof LongBuffer typed) {
      return typed.order();
    } else if (buffer instanceof ShortBuffer typed) {
      return typed.order();
    }
    return buffer instanceof CharBuffer typed ? typed.order() : ByteOrder.nativeOrder();
  }

  /** Copies the elements from the position to the limit, in native byte order. */
  static byte[] toByteArray(Buffer values) {
    ByteBuffer bytes = Buffers.nativeOrder(ByteBuffer.allocate(Buffers.remainingBytes(values)));
    switch (values.duplicate()) {
      case ByteBuffer typed -> bytes.put(typed);
      case ShortBuffer typed -> bytes.asShortBuffer().put(typed);
      case IntBuffer typed -> bytes.asIntBuffer().put(typed);
      case LongBuffer typed -> bytes.asLongBuffer().put(typed);
      case FloatBuffer typed -> bytes.asFloatBuffer().put(typed);
      case DoubleBuffer typed -> bytes.asDoubleBuffer().put(typed);
      case CharBuffer _ ->
          throw new IllegalArgumentException("OpenCL has no type for the elements of a CharBuffer");
    }
    return bytes.array();
  }

  /** Throws unless a ByteBuffer can have this size. {@code fix} ends the exception's message. */
  static void checkByteBufferSize(long size, String fix) {
    if (size > Native.MAX_BYTE_BUFFER_SIZE) {
      throw new CLException.CLInvalidValueException(
          "a ByteBuffer holds less than 2 GiB, not " + size + " bytes; " + fix);
    }
  }

  /** Returns a view of the segment in native byte order. */
  static ByteBuffer toByteBuffer(MemorySegment segment) {
    return Buffers.nativeOrder(segment.asByteBuffer());
  }
}
