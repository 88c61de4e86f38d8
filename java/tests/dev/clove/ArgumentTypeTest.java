package dev.clove;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.clove.CLException.CLInvalidArgSizeException;
import dev.clove.CLException.CLInvalidArgValueException;
import dev.clove.CLImageFormat.ChannelOrder;
import dev.clove.CLImageFormat.ChannelType;
import dev.clove.CLMemory.Mem;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** Values whose bits a kernel would misread are rejected. */
@Tag("anyDevice")
class ArgumentTypeTest extends Fixture {
  private CLKernel buildKernelWith(String parameters) {
    return buildKernel("typedef float real; typedef uint id; kernel void k(" + parameters + ") {}");
  }

  private static void assertInvalidValue(Executable call, String... parts) {
    assertThrowsWithMessage(CLInvalidArgValueException.class, call, parts);
  }

  @Test
  void rejectsNumberOfAnotherType() {
    CLKernel kernel =
        buildKernelWith("float f, uint i, double d, long l, float2 v, char c, global int* p");
    assertInvalidValue(() -> kernel.setArg(0, 2), "float f", "Java int", "(float)");
    assertInvalidValue(() -> kernel.setArgs(2f, 2f), "uint i", "Java float", "(int)");
    assertInvalidValue(() -> kernel.setArg(2, 2L), "(double)");
    assertInvalidValue(() -> kernel.setArg(3, 2.0), "(long)");
    assertInvalidValue(() -> kernel.setArg(4, 2.0), "setValueArg");
    assertThrowsWithMessage(
        CLInvalidArgSizeException.class, () -> kernel.setArg(0, 2.0), "(float)");
    assertThrowsWithMessage(
        CLInvalidArgSizeException.class, () -> kernel.setArg(5, 2), "setByteArg");
    assertThrows(CLException.class, () -> kernel.setArg(6, 0.0));
    assertInvalidValue(() -> kernel.setForce32BitArgs(true).setArg(0, 2L), "(float)");
  }

  @Test
  @Tag("cpu")
  void resolvesTypedefs() {
    CLKernel kernel = buildKernelWith("real x, id n").setArgs(1f, 1);
    assertInvalidValue(() -> kernel.setArg(0, 1), "real x", "(float)");
    assertInvalidValue(() -> kernel.setArg(1, 1f), "id n", "(int)");
  }

  @Test
  void rejectsVectorOfAnotherElementType() {
    CLKernel kernel = buildKernelWith("float4 f, int3 i");
    assertInvalidValue(() -> kernel.setValueArg(0, IntBuffer.allocate(4)), "buffer of floats");
    assertInvalidValue(() -> kernel.setValueArg(0, DoubleBuffer.allocate(2)), "buffer of floats");
    assertInvalidValue(() -> kernel.setValueArg(1, FloatBuffer.allocate(4)), "buffer of ints");
    kernel.setValueArg(0, ByteBuffer.allocate(16)).setValueArg(1, LongBuffer.allocate(2));
  }

  @Test
  void acceptsUnsignedPackedAndStructArguments() {
    CLKernel kernel =
        buildKernel(
            """
            typedef struct { float value; } Wrapper;
            kernel void k(global long* out, uint u, uchar4 packed, Wrapper w) {
                out[0] = u; out[1] = packed.y; out[2] = w.value;
            }\
            """);
    CLBuffer<?> out = context.createBuffer(24);
    long[] values = new long[3];
    queue.putTask(kernel.setArgs(out, -1, 0x0700, 3f)).putReadArray(out, 0, values);
    assertArrayEquals(new long[] {0xffffffffL, 7, 3}, values);
  }

  @Test
  void rejectsBigEndianViews() {
    ByteBuffer bytes = ByteBuffer.allocateDirect(8);
    CLBuffer<?> buffer = context.createBuffer(bytes);
    for (Buffer view :
        List.of(
            bytes.asCharBuffer(),
            bytes.asShortBuffer(),
            bytes.asIntBuffer(),
            bytes.asLongBuffer(),
            bytes.asFloatBuffer(),
            bytes.asDoubleBuffer())) {
      List<Executable> calls =
          List.of(
              () -> context.createBuffer(view),
              () -> context.createBuffer(view, Mem.USE_BUFFER),
              () -> context.createImage2d(view, 2, 1, RGBA8),
              () -> queue.putReadBuffer(buffer.cloneWith(view), true),
              () -> queue.putWriteBufferAt(buffer, 0, view, true));
      calls.forEach(call ->
          assertThrowsWithMessage(IllegalArgumentException.class, call, "ByteOrder.nativeOrder()"));
    }
  }

  @Test
  void rejectsFillColorOfAnotherType() {
    CLImage2d<?> integers = context.createImage2d(1, 1, RGBA8);
    CLImage2d<?> floats =
        context.createImage2d(1, 1, new CLImageFormat(ChannelOrder.RGBA, ChannelType.UNORM_INT8));
    CLImage.Region region = floats.getRegion();
    assertThrowsWithMessage(
        IllegalArgumentException.class,
        () -> queue.putFillImage(integers, new float[4], region, null, null),
        "int[]");
    assertThrowsWithMessage(
        IllegalArgumentException.class,
        () -> queue.putFillImage(floats, new int[4], region, null, null),
        "float[]");
  }
}
