package dev.clove;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import dev.clove.CLDevice.Type;
import dev.clove.examples.LoadBalancing;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.IntBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.management.JMException;
import javax.management.ObjectName;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Finding installed drivers, and using one beside the CPU device. */
@Tag("driver")
class DriverTest extends Fixture {
  @TempDir Path directory;

  /** Runs a kernel on every platform, and reports what that did to the JVM. */
  static final class Probe {
    private Probe() {}

    public static void main(String[] args) throws IOException, JMException {
      String before = getSignalHandlers();
      for (CLPlatform platform : CLPlatform.listCLPlatforms()) {
        try (CLContext context = CLContext.create(platform)) {
          // No driver's cache has this source, so the whole of its compiler runs.
          String source = "kernel void k(global long* a) { *a = " + System.nanoTime() + "L; }";
          CLKernel kernel = context.createProgram(source).build().createCLKernel("k");
          CLCommandQueue queue = context.getMaxFlopsDevice().createCommandQueue();
          queue.putTask(kernel.putArg(context.createBuffer(8))).finish();
          System.out.println("ran on " + platform.getName());
        }
      }
      CLPlatform.getDriverNotes().forEach(System.out::println);
      String maps = Files.readString(Path.of("/proc/self/maps"));
      System.out.println(
          "opened PoCL or Intel's: " + (maps.contains("libpocl") || maps.contains("libintelocl")));
      String after = getSignalHandlers();
      if (!before.contains("SIGSEGV") || !before.equals(after)) {
        throw new AssertionError("the handlers were\n" + before + "\nand are\n" + after);
      }
    }

    /** The JVM's own report, and the set of all signals that have a handler. */
    private static String getSignalHandlers() throws IOException, JMException {
      ObjectName commands = new ObjectName("com.sun.management:type=DiagnosticCommand");
      String info =
          (String)
              ManagementFactory.getPlatformMBeanServer().invoke(commands, "vmInfo", null, null);
      String status = Files.readString(Path.of("/proc/self/status"));
      return info.split("Signal Handlers:")[1].split("\n\n")[0]
          + status.split("SigCgt:")[1].split("\n")[0];
    }
  }

  private Subprocess runProbe(List<String> environment, String... options) throws Exception {
    List<String> command = new ArrayList<>(List.of("env", "--unset=CLOVE_DRIVERS"));
    command.addAll(environment);
    command.addAll(Subprocess.getJavaCommand(Subprocess.JARS, options));
    command.addAll(
        List.of(
            "-Dclove.native.library=" + Subprocess.findUnpackedLibrary(), Probe.class.getName()));
    return Subprocess.run(directory, command);
  }

  @Test
  void doesNotLoadCpuDriversByDefault() throws Exception {
    assertContains(
        runProbe(List.of()).assertSuccess(), "ran on Clove", "opened PoCL or Intel's: false");
  }

  @Test
  void preservesJvmSignalHandlers() throws Exception {
    assertContains(
        runProbe(List.of("CLOVE_DRIVERS=none"), "-Dclove.drivers=all").assertSuccess(),
        "ran on " + device.getPlatform().getName());
  }

  @Test
  void skipsBrokenDriversAndOwnIcdWithReason() throws Exception {
    Path vendors = Files.createDirectory(directory.resolve("vendors"));
    Files.writeString(vendors.resolve("a.icd"), "libabsent.so\n");
    Files.writeString(vendors.resolve("b.icd"), "libm.so.6\n");
    Files.writeString(vendors.resolve("c.icd"), "");
    Files.write(vendors.resolve("d.icd"), new byte[] {-1});
    Files.writeString(vendors.resolve("e.icd"), Subprocess.findUnpackedLibrary().toString());
    String output =
        runProbe(List.of("CLOVE_DRIVERS=all", "OCL_ICD_FILENAMES=", "OCL_ICD_VENDORS=" + vendors))
            .assertSuccess();
    assertEquals(
        List.of("ran on Clove"), output.lines().filter(line -> line.startsWith("ran on")).toList());
    assertContains(
        output,
        "libabsent.so: cannot open",
        "clGetPlatformIDs",
        "names no library",
        "d.icd cannot be read",
        "it is Clove itself");
  }

  @Test
  void rejectsUnknownDriverSetting() throws Exception {
    assertContains(
        runProbe(List.of(), "-Dclove.drivers=some").output(), "gpu, all or none, not 'some'");
  }

  @Test
  void defaultsToGpuOrBuiltInPlatform() {
    CLPlatform driver = device.getPlatform();
    assertNotEquals(CLPlatform.getBuiltIn(), driver);
    assertEquals(
        device.getType() == Type.GPU ? driver : CLPlatform.getBuiltIn(), CLPlatform.getDefault());
    try (CLContext cpu = CLContext.create(Type.CPU)) {
      assertEquals(CLPlatform.getBuiltIn(), cpu.getPlatform());
    }
    assertEquals(device.getName(), device.getProperties().get("CL_DEVICE_NAME"));
    assertFalse(device.getExtensions().isEmpty());
  }

  @Test
  void sharesKernelAndBufferAcrossPlatforms() {
    try (CLContext both = CLContext.create(CLPlatform.getBuiltIn().getMaxFlopsDevice(), device)) {
      CLCommandQueue cpuQueue = both.getDevices()[0].createCommandQueue();
      CLCommandQueue driverQueue = both.getDevices()[1].createCommandQueue();
      CLBuffer<IntBuffer> values = both.createIntBuffer(3);
      CLKernel kernel = both.createProgram(COUNT).build().createCLKernel("k").putArg(values);
      CLEventList first = new CLEventList(1);
      driverQueue.put1DRangeKernel(kernel, 0, 3, 0, first);
      cpuQueue.put1DRangeKernel(kernel, 0, 3, 0, first, null).finish();
      driverQueue.put1DRangeKernel(kernel, 0, 3, 0).putReadBuffer(values, true);
      assertInts(toIntArray(values.getBuffer()), 0, 3, 6);
    }
  }

  @Test
  void runsLoadBalancingExampleWithDriver() {
    LoadBalancing.main(new String[0]);
  }
}
