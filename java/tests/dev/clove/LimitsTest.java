package dev.clove;

import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.clove.CLException.CLBuildProgramFailureException;
import java.nio.IntBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The language's limits, from a thread with a 256 KiB stack. */
class LimitsTest extends Fixture {
  private static <T> T runOnSmallStack(Supplier<T> action) {
    return CompletableFuture.supplyAsync(
            action, work -> new Thread(null, work, "small", 256 << 10).start())
        .join();
  }

  /** Builds, launches and releases a program whose kernel changes x, which starts as 1. */
  private int runKernel(String prelude, String body) {
    return runOnSmallStack(() -> {
      try (CLProgram program = context.createProgram(createSource(prelude, body))) {
        CLBuffer<IntBuffer> out = createBufferOf(1);
        queue.putTask(program.build().createCLKernel("k").putArg(out));
        return readInts(out)[0];
      }
    });
  }

  private void assertExceedsLimit(String prelude, String body, String message) {
    CLProgram program = context.createProgram(createSource(prelude, body));
    runOnSmallStack(() ->
        assertThrowsWithMessage(CLBuildProgramFailureException.class, program::build, message));
  }

  private static String createSource(String prelude, String body) {
    return prelude + "\nkernel void k(global int* out) { int x = *out; " + body + " *out = x; }";
  }

  private static String joinLines(int last, IntFunction<String> line) {
    return IntStream.rangeClosed(1, last).mapToObj(line).collect(joining("\n"));
  }

  private static String nest(String open, String middle, String close, int depth) {
    return open.repeat(depth) + middle + close.repeat(depth);
  }

  @Test
  void limitsSourceSize() {
    assertEquals(2, runKernel(" ".repeat(63 << 20), "x++;"));
    assertExceedsLimit(" ".repeat(64 << 20), "x++;", "limit of 64 MiB");
  }

  @Test
  void limitsNestingDepth() {
    assertEquals(301, runKernel("", "x = " + nest("x + (", "x", ")", 300) + ";"));
    assertEquals(301, runKernel("", nest("if (x++ != 0) {", "", "}", 300)));
    assertEquals(2, runKernel("", nest("struct {", "int a;", "} a;", 300) + "x += sizeof a == 4;"));
    assertExceedsLimit("", "x = " + nest("(", "x", ")", 100_000) + ";", "nesting is deeper");
    assertExceedsLimit("", nest("{", "", "}", 100_000), "nesting is deeper");
  }

  @Test
  void limitsCallDepth() {
    IntFunction<String> caller = n -> "int f%d(int x) { return f%d(x) + 1; }".formatted(n, n - 1);
    String first = "int f0(int x) { return x; }";
    assertEquals(251, runKernel(first + joinLines(250, caller), "x = f250(x);"));
    assertExceedsLimit(first + joinLines(257, caller), "x = f257(x);", "calls are nested deeper");
  }

  @Test
  void limitsMacroExpansion() {
    String next = "#define NEXT(a) a + 1";
    assertEquals(301, runKernel(next, "x = " + nest("NEXT(", "x", ")", 300) + ";"));
    assertExceedsLimit(next, "x = " + nest("NEXT(", "x", ")", 1100) + ";", "nesting is deeper");
    String doubling =
        "#define M0 x++;\n" + joinLines(40, n -> "#define M%d M%d M%2$d".formatted(n, n - 1));
    assertEquals(1025, runKernel(doubling, "M10"));
    assertExceedsLimit(doubling, "M40", "macros expand to more");
  }

  @Test
  void limitsIncludeDepth(@TempDir Path directory) throws Exception {
    Files.writeString(directory.resolve("1.h"), "#define VALUE 7");
    for (int depth = 2; depth <= 201; depth++) {
      Files.writeString(directory.resolve(depth + ".h"), "#include \"" + (depth - 1) + ".h\"");
    }
    IntFunction<String> include = depth -> "#include \"" + directory.resolve(depth + ".h") + "\"";
    assertEquals(7, runKernel(include.apply(200), "x = VALUE;"));
    assertExceedsLimit(include.apply(201), "x = VALUE;", "limit of 200");
  }
}
