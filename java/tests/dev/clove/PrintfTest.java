package dev.clove;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A kernel's printf output reaches System.out unchanged, or its command fails. */
class PrintfTest extends Fixture {
  private final PrintStream originalOut = System.out;
  private final ByteArrayOutputStream output = new ByteArrayOutputStream();

  @AfterEach
  void restoreOutput() {
    System.setOut(originalOut);
  }

  private void runPrinting(String body, OutputStream target) {
    System.setOut(new PrintStream(target, false, StandardCharsets.US_ASCII));
    queue.putTask(buildKernel("kernel void k() { " + body + " }")).finish();
  }

  @Test
  void preservesMultibyteCharactersInLargeOutput() {
    runPrinting("for (int i = 0; i < 300000; i++) printf(\"größe %d\\n\", 3);", output);
    assertEquals("größe 3\n".repeat(300_000), output.toString(StandardCharsets.UTF_8));
  }

  @Test
  void preservesBytesThatAreNotUtf8() {
    runPrinting("printf(\"%c\\xff\", 0xe9);", output);
    assertArrayEquals(new byte[] {(byte) 0xe9, (byte) 0xff}, output.toByteArray());
  }

  @Test
  void failsCommandIfStreamThrows() {
    RuntimeException failure = new IllegalStateException("the log is closed");
    OutputStream failing =
        new OutputStream() {
          @Override
          public void write(int value) {
            throw failure;
          }
        };
    assertSame(
        failure,
        assertThrows(CLException.class, () -> runPrinting("printf(\"x\");", failing)).getCause());
  }
}
