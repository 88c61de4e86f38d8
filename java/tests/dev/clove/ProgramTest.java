package dev.clove;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.clove.CLException.CLBuildProgramFailureException;
import dev.clove.CLException.CLInvalidBinaryException;
import dev.clove.CLException.CLInvalidBuildOptionsException;
import dev.clove.CLException.CLInvalidKernelNameException;
import dev.clove.CLException.CLInvalidProgramExecutableException;
import dev.clove.CLProgram.Status;
import dev.clove.util.CLBuildConfiguration;
import dev.clove.util.CLProgramConfiguration;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.IntBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Building, storing and linking programs. */
@Tag("anyDevice")
class ProgramTest extends Fixture {
  private static final String STORE = "kernel void k(global int* out) { *out = VALUE; }";

  /** Runs a program's kernel k, and returns the int that it stores. */
  private int runKernel(CLProgram program) {
    CLBuffer<IntBuffer> out = createBufferOf(0);
    queue.putTask(program.createCLKernel("k").putArg(out));
    return readInts(out)[0];
  }

  @Test
  void releasesKernelsAndAppliesOptionsOnRebuild() {
    CLProgram program = context.createProgram(STORE);
    assertThrows(CLInvalidProgramExecutableException.class, () -> program.createCLKernel("k"));
    assertEquals(Map.of(device, Status.BUILD_NONE), program.getBuildStatus());
    assertEquals(
        1,
        runKernel(program.build(CLProgram.define("VALUE"), CLProgram.CompilerOptions.ENABLE_MAD)));
    CLKernel old = program.createCLKernels().get("k");
    assertEquals(2, runKernel(program.build(CLProgram.define("VALUE", 2), device)));
    assertTrue(old.isReleased());
    assertThrows(CLInvalidKernelNameException.class, () -> program.createCLKernel("other"));
  }

  @Test
  void includesLogInBuildFailure() {
    CLProgram program = context.createProgram(STORE);
    assertThrowsWithMessage(CLBuildProgramFailureException.class, program::build, "VALUE");
    assertEquals(Status.BUILD_ERROR, program.getBuildStatus(device));
    assertContains(program.getBuildLog(), device.getName(), program.getBuildLog(device).strip());
    assertFalse(program.isExecutable());
  }

  @Test
  @Tag("cpu")
  void reportsCauseOfFailure() {
    CLProgram program = context.createProgram("int value(void);" + STORE);
    assertThrowsWithMessage(CLBuildProgramFailureException.class, program::build, "VALUE", "^");
    assertThrows(CLInvalidBuildOptionsException.class, () -> program.build("-no-such-option"));
    assertThrows(
        CLInvalidBinaryException.class,
        () -> context.createProgram(Map.of(device, new byte[] {1, 2, 3})));
    program.compile("-DVALUE=value()");
    assertThrowsWithMessage(CLException.class, () -> context.linkProgram("", program), "value");
  }

  @Test
  void returnsEmptyValuesAfterRelease() {
    CLProgram program = context.createProgram(COUNT).build();
    assertEquals(List.of(program), context.getPrograms());
    program.release();
    assertEquals("", program.getSource() + program.getBuildLog() + program.getBuildLog(device));
    assertEquals(
        0,
        program.getCLDevices().length
            + program.getBinaries().size()
            + program.getBuildStatus().size()
            + program.createCLKernels().size());
    assertNull(program.createCLKernel("k"));
    assertThrows(CLException.class, program::build);
    assertEquals(List.of(), context.getPrograms());
  }

  @Test
  void requiresBuildAfterLoadingBinaries() {
    CLProgram original = context.createProgram(STORE);
    assertEquals(Map.of(), original.getBinaries());
    CLProgram copy = context.createProgram(original.build("-DVALUE=3").getBinaries());
    assertFalse(copy.isExecutable());
    assertEquals("", copy.getSource());
    assertEquals(3, runKernel(copy.build()));
    // NVIDIA's driver looks at a binary only when it is built.
    assertThrows(
        CLException.class,
        () -> context.createProgram(Map.of(device, new byte[] {1, 2, 3})).build());
  }

  private static ObjectInputStream save(CLBuildConfiguration configuration) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      configuration.save(out);
    }
    return new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray()));
  }

  @Test
  void savesConfigurationWithDevicesAndQuotes() throws Exception {
    CLBuildConfiguration configuration =
        CLProgramBuilder.createConfiguration().withDefine("VALUE", "'1'").forDevice(device);
    CLBuildConfiguration loaded = CLProgramBuilder.loadConfiguration(save(configuration));
    assertEquals(configuration, loaded);
    assertEquals(configuration, CLProgramBuilder.loadConfiguration(save(loaded)));
  }

  @Test
  @Tag("cpu")
  void restoresSubDevicesOnlyFromContext() throws Exception {
    try (CLContext split = CLContext.create(device.createSubDevicesEqually(1))) {
      CLBuildConfiguration configuration =
          CLProgramBuilder.createConfiguration().forDevices(split.getDevices());
      assertEquals(configuration, CLProgramBuilder.loadConfiguration(save(configuration), split));
      assertEquals(
          CLProgramBuilder.createConfiguration(),
          CLProgramBuilder.loadConfiguration(save(configuration)));
    }
  }

  /**
   * The classes of release 0.1.0 wrote the file. It has the options {@code -w}, {@code -D} and
   * {@code A='1'}, the define {@code B='2'}, and a version 1 binary, under another host's device
   * name, whose kernel stores 42.
   */
  @Test
  @Tag("cpu")
  void loadsVersion1Configuration() throws Exception {
    CLProgramConfiguration loaded;
    try (ObjectInputStream in =
        new ObjectInputStream(getClass().getResourceAsStream("/configuration-version-1.ser"))) {
      loaded = CLProgramBuilder.loadConfiguration(in, context);
      assertEquals("end of file", in.readUTF());
    }
    CLBuffer<IntBuffer> out = createBufferOf(0);
    loaded.build().createCLKernels().values().forEach(kernel -> queue.putTask(kernel.putArg(out)));
    assertInts(readInts(out), 42);

    String source = "#define VALUE 10 * A + B\n" + STORE;
    assertEquals(12, runKernel(loaded.build(context.createProgram(source))));
    assertEquals(loaded, CLProgramBuilder.loadConfiguration(save(loaded)));

    CLBuildConfiguration current =
        CLProgramBuilder.createConfiguration().withOptions("-D", "A='1'").withDefine("B", "'2'");
    current = CLProgramBuilder.loadConfiguration(save(current));
    assertEquals(10 * '1' + '2', runKernel(current.build(context.createProgram(source))));
  }

  @Test
  void savesConfigurationWithBinaries() throws Exception {
    CLProgramConfiguration configuration =
        context.createProgram(STORE).prepare().withDefine("VALUE", 4).withOptions("-w", "-w");
    assertEquals(configuration, configuration.clone());
    assertNotEquals(configuration, configuration.clone().resetDefines());
    configuration.forDevice(device).build();
    CLProgramConfiguration loaded =
        CLProgramBuilder.loadConfiguration(save(configuration), context);
    assertEquals(configuration, loaded);
    assertEquals(4, runKernel(loaded.build()));
    assertEquals(4, runKernel(loaded.build(context.createProgram(STORE))));
  }

  @Test
  void includesHeadersFromClassPath() {
    assertEquals(
        42, runKernel(context.createProgram("#include \"headers/value.h\"\n" + STORE).build()));
    assertThrowsWithMessage(
        CLBuildProgramFailureException.class,
        () -> context.createProgram("#include \"missing.h\"").build(),
        "missing.h");
  }

  @Test
  void compilesSeparatelyAndLinks() {
    CLProgram caller = context.createProgram("int value(void);" + STORE).compile("-DVALUE=value()");
    CLProgram callee = context.createProgram("int value(void) { return 5; }").compile();
    assertFalse(caller.isExecutable());
    assertEquals(5, runKernel(context.linkProgram("", caller, callee)));
    assertThrowsWithMessage(
        CLException.class, () -> context.linkProgram("", caller), "CL_LINK_PROGRAM_FAILURE");
  }

  @Test
  void buildsOnSmallStack() throws Exception {
    String nested = "-DVALUE=" + "(1+".repeat(100) + "0" + ")".repeat(100);
    CompletableFuture<Integer> result =
        CompletableFuture.supplyAsync(
            () -> runKernel(context.createProgram(STORE).build(nested)),
            work -> new Thread(null, work, "small", 256 << 10).start());
    assertEquals(100, result.get());
  }
}
