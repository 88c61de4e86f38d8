package dev.clove;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.clove.CLCommandQueue.Mode;
import dev.clove.CLDevice.Type;
import dev.clove.CLException.CLDeviceNotFoundException;
import dev.clove.CLException.CLInvalidValueException;
import dev.clove.util.CLDeviceFilters;
import dev.clove.util.CLInfo;
import dev.clove.util.CLPlatformFilters;
import java.nio.ByteOrder;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** Choosing platforms and devices, and their properties. */
class DeviceTest extends Fixture {
  private final CLPlatform platform = CLPlatform.getDefault();

  @Test
  void suggestsCpuAsGpuWhenNoGpuExists() {
    assertEquals(0, platform.listCLDevices(Type.GPU).length);
    assertNull(platform.getMaxFlopsDevice(Type.GPU));
    assertNull(context.getMaxFlopsDevice(Type.GPU));
    assertNull(CLPlatform.getDefault(CLPlatformFilters.type(Type.GPU)));
    assertThrowsWithMessage(
        CLDeviceNotFoundException.class, () -> CLContext.create(Type.GPU), "-Dclove.cpuAsGpu=true");
    assertThrows(IllegalArgumentException.class, () -> CLContext.create((CLDevice) null));
    assertThrows(IllegalArgumentException.class, () -> CLContext.create((Type) null));
  }

  @Test
  void substitutesCpuForGpuWhenEnabled() {
    System.setProperty("clove.cpuAsGpu", "true");
    try (CLContext other = CLContext.create(Type.GPU, Type.CPU)) {
      assertArrayEquals(new CLDevice[] {device}, other.getDevices());
      assertEquals(device, other.getMaxFlopsDevice(Type.GPU));
      assertEquals(device, platform.getMaxFlopsDevice(CLDeviceFilters.type(Type.GPU)));
      assertEquals(platform, CLPlatform.getDefault(CLPlatformFilters.type(Type.GPU)));
      assertNull(other.getMaxFlopsDevice(Type.ACCELERATOR));
      assertEquals(Type.GPU, device.getType());
      assertEquals(device, platform.getMaxFlopsDevice(Type.CPU));
    } finally {
      System.clearProperty("clove.cpuAsGpu");
    }
    assertEquals(Type.CPU, device.getType());
  }

  @Test
  void requiresEveryFilterToAccept() {
    assertEquals(
        platform,
        CLPlatform.getDefault(
            CLPlatformFilters.version(CLVersion.CL_1_2),
            CLPlatformFilters.queueMode(Mode.values())));
    assertNull(
        CLPlatform.getDefault(
            CLPlatformFilters.version(CLVersion.CL_1_2), CLPlatformFilters.extension("none_such")));
    assertEquals(
        device,
        platform.getMaxFlopsDevice(
            CLDeviceFilters.extension("cl_khr_fp64"),
            CLDeviceFilters.byteOrder(ByteOrder.nativeOrder())));
    assertEquals(device, platform.getMaxFlopsDevice(Type.DEFAULT));
  }

  @Test
  void bindsDeviceToNewestContext() {
    CLDevice listed = platform.getMaxFlopsDevice();
    assertNotSame(listed, platform.getMaxFlopsDevice());
    assertThrows(IllegalStateException.class, listed::createCommandQueue);
    try (CLContext first = CLContext.create(listed);
        CLContext second = CLContext.create(listed)) {
      assertSame(second, listed.createCommandQueue().getContext());
      assertSame(first, first.getDevices()[0].createCommandQueue().getContext());
    }
  }

  @Test
  void returnsValueForEveryProperty() {
    Map<String, String> properties = new TreeMap<>(device.getProperties());
    properties.putAll(platform.getProperties());
    properties.forEach((key, value) ->
        assertFalse(value.contains("Exception") || value.equals("null"), key + ": " + value));
    assertEquals(device.getName(), properties.get("CL_DEVICE_NAME"));
    assertEquals("CPU", properties.get("CL_DEVICE_TYPE"));
    assertEquals("1", context.getProperties().get("CL_CONTEXT_NUM_DEVICES"));
    assertContains(
        CLInfo.print(new StringBuilder()).toString(),
        device.getName(),
        "CL_PLATFORM_VERSION: OpenCL 3.0");
    assertThrows(CLInvalidValueException.class, () -> platform.getInfoString(7));
  }

  @Test
  void meetsLimitsThatJoclProgramsAssume() {
    assertTrue(device.getMaxWorkItemSizes()[0] <= device.getMaxWorkGroupSize());
    assertTrue(device.getMaxWorkGroupSize() >= 512);
    assertTrue(
        device.getExecutionCapabilities().contains(CLDevice.Capabilities.EXEC_NATIVE_KERNEL));
    assertTrue(device.getDoubleFPConfig().contains(CLDevice.FPConfig.FMA));
  }

  @Test
  void createsContextOfSubDevices() {
    CLDevice[] parts = device.createSubDevicesEqually(1);
    assertEquals(device.getMaxComputeUnits(), parts.length);
    try (CLContext split = CLContext.create(parts)) {
      for (CLDevice part : parts) {
        assertEquals(1, part.getMaxComputeUnits());
        assertEquals(device, part.getParent());
        assertTrue(split.hasDevice(part));
      }
      assertFalse(split.hasDevice(device));
      assertEquals(parts[0], split.getMaxFlopsDevice(Type.CPU));
    }
    assertThrows(
        CLException.class, () -> device.createSubDevicesByCounts(device.getMaxComputeUnits(), 1));
  }

  @Test
  void ordersVersionsByNumberAndComparesByText() {
    CLVersion version = new CLVersion("OpenCL C 1.2 Clove");
    assertTrue(
        version.isEqual(CLVersion.CL_1_2)
            && version.isAtLeast(1, 1)
            && !version.isAtLeast(CLVersion.CL_2_0));
    assertNotEquals(CLVersion.CL_1_2, version);
    assertEquals("OpenCL 1.2", version.getSpecVersion());
  }

  @Test
  void mapsEveryErrorCodeToItsExceptionClass() throws Exception {
    assertEquals(51, CLException.class.getClasses().length);
    for (Class<?> type : CLException.class.getClasses()) {
      CLException exception = (CLException) type.getConstructor(String.class).newInstance("why");
      assertSame(type, CLException.newException(exception.errorcode, "why").getClass());
      assertEquals(exception.errorcode, CL.class.getField(exception.error).getInt(null));
      assertEquals(exception.error, CLException.resolveErrorCode(exception.errorcode));
      assertEquals("why [error: " + exception.error + "]", exception.getMessage());
    }
    assertNull(CLException.resolveErrorCode(-9999));
  }
}
