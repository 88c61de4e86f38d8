package dev.clove;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.clove.CLException.CLInvalidArgSizeException;
import dev.clove.CLException.CLInvalidArgValueException;
import java.nio.ShortBuffer;
import org.junit.jupiter.api.Test;

/** The optional features of OpenCL C, as Java reaches them. */
class LanguageFeatureTest extends Fixture {
  @Test
  void passesHalves() {
    CLKernel kernel =
        buildKernel("kernel void k(global half* data, half factor, short n) { *data *= factor; }");
    CLBuffer<ShortBuffer> data = context.createShortBuffer(1);
    data.getBuffer().put(0, Float.floatToFloat16(3f));
    kernel.putArg(data).putHalfArg(-0.5f).putArg((short) 0);
    queue.putWriteBuffer(data, false).putTask(kernel).putReadBuffer(data, true);
    assertEquals(-1.5f, Float.float16ToFloat(data.getBuffer().get(0)));

    assertThrowsWithMessage(
        CLInvalidArgSizeException.class, () -> kernel.setArg(1, 2f), "setHalfArg");
    assertThrowsWithMessage(
        CLInvalidArgValueException.class, () -> kernel.setHalfArg(2, 2f), "a half", "(short)");
  }

  @Test
  void runsSubGroupsOfTheReportedSize() {
    String source =
        """
        __attribute__((intel_reqd_sub_group_size(4)))
        kernel void k(global int* out) { out[get_global_id(0)] = sub_group_reduce_add(1); }\
        """;
    CLKernel kernel = context.createProgram(source).build("-cl-std=CL3.0").createCLKernel("k");
    CLBuffer<?> out = createBufferOf(new int[7]);
    queue.put1DRangeKernel(kernel.setArgs(out), 0, 7, 5);
    assertEquals(4, kernel.getSubGroupSize(device));
    assertArrayEquals(new int[] {4, 4, 4, 4, 1, 2, 2}, readInts(out));
  }

  @Test
  void reportsFeatures() {
    assertTrue(device.isHalfFPAvailable() && device.isGenericAddressSpaceSupported());
    assertTrue(device.isNonUniformWorkGroupSupported());
    assertTrue(device.isWorkGroupCollectiveFunctionsSupported());
    assertEquals(device.getMaxWorkGroupSize() / 4, device.getMaxNumSubGroups());
    assertEquals(128 << 20, device.getMaxGlobalVariableSize());
  }
}
