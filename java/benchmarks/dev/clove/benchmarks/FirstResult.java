package dev.clove.benchmarks;

import dev.clove.CLBuffer;
import dev.clove.CLContext;
import dev.clove.CLKernel;
import java.io.IOException;
import java.nio.FloatBuffer;
import java.nio.file.Path;

/**
 * Times new JVMs from their first call of Clove to a kernel's result. It does without JMH, which
 * would load many of the JDK's classes beforehand.
 */
public final class FirstResult {
  private static final int JVMS = 6;
  private static final String SOURCE =
      "kernel void roots(global float* a) { int i = get_global_id(0); a[i] = sqrt((float) i); }";

  private FirstResult() {}

  /** With no arguments, starts the JVMs. */
  public static void main(String[] args) throws IOException, InterruptedException {
    if (args.length > 0) {
      measure();
      return;
    }
    System.out.println("First call to first result. The first JVM may have to unpack the library.");
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    String classes = System.getProperty("java.class.path");
    ProcessBuilder jvm =
        new ProcessBuilder(
            java,
            "--enable-native-access=ALL-UNNAMED",
            "-cp",
            classes,
            FirstResult.class.getName(),
            "now");
    for (int i = 0; i < JVMS; i++) {
      if (jvm.inheritIO().start().waitFor() != 0) {
        throw new AssertionError("a JVM failed");
      }
    }
  }

  private static void measure() {
    long start = System.nanoTime();
    try (CLContext context = CLContext.create()) {
      CLBuffer<FloatBuffer> roots = context.createFloatBuffer(1024);
      CLKernel kernel = context.createProgram(SOURCE).build().createCLKernel("roots");
      context
          .getMaxFlopsDevice()
          .createCommandQueue()
          .put1DRangeKernel(kernel.putArg(roots), 0, 1024, 0)
          .putReadBuffer(roots, true);
      long end = System.nanoTime();
      if (roots.getBuffer().get(144) != 12) {
        throw new AssertionError("the result is wrong");
      }
      System.out.printf("%6.1f ms%n", (end - start) / 1e6);
    }
  }
}
