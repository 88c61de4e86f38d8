package dev.clove;

import static dev.clove.Fixture.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code java -jar}, in a directory like build/dist. */
class CommandLineTest {
  @TempDir Path directory;

  @BeforeEach
  void copyJars() throws Exception {
    Files.copy(Subprocess.LIBRARY_JAR, directory.resolve("clove.jar"));
    Files.copy(Subprocess.NATIVE_JAR, directory.resolve("clove-" + Subprocess.PLATFORM + ".jar"));
  }

  private Subprocess runJar(String... arguments) throws Exception {
    List<String> all = new ArrayList<>(List.of("-jar", "clove.jar"));
    all.addAll(List.of(arguments));
    return Subprocess.runJava(directory, all.toArray(new String[0]));
  }

  private void assertFails(int status, Subprocess outcome, String... parts) {
    assertEquals(status, outcome.status(), outcome.output());
    assertContains(outcome.output(), parts);
  }

  @Test
  void listsDevices() throws Exception {
    assertContains(runJar().assertSuccess(), "Clove: OpenCL 3.0", "CPU", "compute units");
    assertContains(runJar("--all").assertSuccess(), "CL_DEVICE_MAX_WORK_GROUP_SIZE");
  }

  @Test
  void buildsFileWithHeadersAndOptions() throws Exception {
    Path kernels = Files.createDirectory(directory.resolve("Ann's kernels"));
    Files.writeString(kernels.resolve("type.h"), "typedef float real;");
    Files.writeString(
        kernels.resolve("scale.cl"),
        "\uFEFF#include \"type.h\"\r\n"
            + "kernel void scale(global real* a) { a[get_global_id(0)] *= K; }");
    assertContains(
        runJar("Ann's kernels/scale.cl", "-DK=(1 + 1)").assertSuccess(), "scale", "to a vector");
    assertFails(
        1,
        runJar("Ann's kernels/scale.cl"),
        "'K'",
        "--> " + Path.of("Ann's kernels/scale.cl") + ":2:",
        "^");
  }

  @Test
  void reportsUsageErrors() throws Exception {
    assertFails(1, runJar("gone.cl"), "gone.cl");
    assertFails(2, runJar("--what"), "usage");
  }
}
