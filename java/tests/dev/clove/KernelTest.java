package dev.clove;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.clove.CLEvent.CommandType;
import dev.clove.CLException.CLInvalidArgSizeException;
import dev.clove.CLException.CLInvalidKernelArgsException;
import dev.clove.CLException.CLInvalidWorkDimensionException;
import dev.clove.CLException.CLInvalidWorkGroupSizeException;
import dev.clove.CLMemory.Mem;
import dev.clove.util.Buffers;
import dev.clove.util.PointerBuffer;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Kernel arguments and launches. */
@Tag("anyDevice")
class KernelTest extends Fixture {

  @Test
  void passesEveryArgumentType() {
    CLKernel kernel =
        buildKernel(
            """
            typedef struct { char tag; int value; } Pair;
            kernel void k(global double* out, char c, short s, int i, long l, float f, double d,
                          float3 v, Pair p, local int* scratch, global int* none) {
                scratch[0] = 10;
                double all[] = {c, s, i, l, f, d, v.z, p.tag, p.value, scratch[0], none == 0};
                for (int n = 0; n < 11; n++) out[n] = all[n];
            }\
            """);
    CLBuffer<?> out = context.createDoubleBuffer(11);
    ByteBuffer pair = Buffers.nativeOrder(ByteBuffer.allocate(8)).put(0, (byte) 8).putInt(4, 9);
    kernel
        .putArg(out)
        .putByteArg((byte) -1)
        .putArg((short) -2)
        .putArg(-3)
        .putArg(-4L << 40)
        .putArg(5.5f)
        .putArg(6.25)
        .putValueArg(FloatBuffer.wrap(new float[] {0, 0, 7, 0}))
        .putValueArg(pair)
        .putNullArg(4)
        .putNullArg(8);
    double[] values = new double[11];
    queue.putTask(kernel).putReadArray(out, 0, values);
    assertArrayEquals(new double[] {-1, -2, -3, -4L << 40, 5.5, 6.25, 7, 8, 9, 10, 1}, values);
    assertEquals(
        new CLKernel.ArgInfo("scratch", "int*", CLKernel.ArgKind.LOCAL), kernel.getArgInfo(9));
    assertTrue(kernel.getLocalMemorySize(device) >= 4);
  }

  @Test
  void advancesCursorOnlyOnSuccess() {
    CLKernel kernel =
        buildKernel("kernel void k(global float* out, int i, float f) { *out = i + f; }");
    CLBuffer<FloatBuffer> out = context.createFloatBuffer(1);
    assertThrowsWithMessage(
        CLInvalidArgSizeException.class, () -> kernel.putArg(out).putArg(1L), "int i");
    assertEquals(1, kernel.position());
    assertThrows(CLInvalidKernelArgsException.class, () -> queue.putTask(kernel));
    queue.putTask(kernel.setForce32BitArgs(true).putArg(1L).putArg(0.5)).putReadBuffer(out, true);
    assertEquals(1.5f, out.getBuffer().get(0));
    assertThrows(IndexOutOfBoundsException.class, () -> kernel.putArg(0));
    assertEquals(0, kernel.rewind().setArgs(out, 2, 3f).position());
    assertThrows(IllegalArgumentException.class, () -> kernel.setArgs(out, "2"));

    CLKernel clone = kernel.clone();
    assertTrue(clone.isForce32BitArgsEnabled());
    assertThrows(CLInvalidKernelArgsException.class, () -> queue.putTask(clone));
  }

  @Test
  void capturesArgumentsAtEnqueue() {
    CLKernel kernel = buildKernel("kernel void k(global int* out, int i) { out[i] = i + 1; }");
    CLBuffer<IntBuffer> out = context.createIntBuffer(3, Mem.READ_ONLY);
    CLUserEvent gate = blockQueue();
    for (int i = 0; i < 3; i++) {
      queue.putTask(kernel.setArgs(out, i));
    }
    kernel.getProgram().build();
    gate.setComplete();
    assertInts(readInts(out), 1, 2, 3);
  }

  @Test
  void passesOffsetsGlobalAndLocalSizes() {
    CLKernel kernel =
        buildKernel(
            """
            kernel void k(global int* out) {
                for (int d = 0; d < 3; d++)
                    out[d] = get_global_offset(d) * 100 + get_global_size(d) * 10 + get_local_size(d);
            }\
            """);
    CLBuffer<IntBuffer> out = createBufferOf(0, 0, 0);
    queue.put1DRangeKernel(kernel.putArg(out), 1, 4, 2);
    assertInts(readInts(out), 142, 11, 11);
    queue.put2DRangeKernel(kernel, 1, 2, 4, 6, 2, 3);
    assertInts(readInts(out), 142, 263, 11);
    queue.put3DRangeKernel(kernel, 1, 2, 3, 4, 6, 8, 2, 3, 4);
    assertInts(readInts(out), 142, 263, 384);
    PointerBuffer sizes = PointerBuffer.allocateDirect(3).put(9).put(5).put(7).position(1);
    queue.putNDRangeKernel(kernel, 2, null, sizes, sizes);
    assertInts(readInts(out), 55, 77, 11);
    assertThrows(
        CLInvalidWorkGroupSizeException.class, () -> queue.put1DRangeKernel(kernel, 0, 5, 2));
    assertThrows(
        CLInvalidWorkDimensionException.class,
        () -> queue.putNDRangeKernel(kernel, 0, null, sizes, null));
  }

  @Test
  void reportsTaskCommandType() {
    CLEventList events = new CLEventList(1);
    queue.putTask(buildKernel(COUNT).putArg(createBufferOf(0)), events);
    assertEquals(CommandType.TASK, events.getEvent(0).getType());
  }

  @Test
  void reportsWorkGroupSizes() {
    CLKernel kernel =
        buildKernel("kernel __attribute__((reqd_work_group_size(4, 2, 1))) void k() {}");
    assertArrayEquals(new long[] {4, 2, 1}, kernel.getCompileWorkGroupSize(device));
    assertArrayEquals(new long[3], buildKernel(COUNT).getCompileWorkGroupSize(device));
    assertTrue(
        kernel.getWorkGroupSize(device) >= 8
            && kernel.getPreferredWorkGroupSizeMultiple(device) >= 1);
  }
}
