package dev.clove;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.clove.CLEvent.ExecutionStatus;
import dev.clove.CLException.CLOutOfResourcesException;
import dev.clove.CLMemory.Mem;
import dev.clove.util.Buffers;
import java.nio.IntBuffer;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** Kernel faults. */
class FaultTest extends Fixture {
  private static final String SHIFT =
      """
      kernel void k(global int* data, int by) {
          data[get_global_id(0) + by] = 9;
      }\
      """;

  @Test
  void reportsOutOfBoundsAccessOnceWithDetails() {
    List<String> reported = new CopyOnWriteArrayList<>();
    context.addCLErrorHandler((text, _, _) -> reported.add(text));
    IntBuffer host = Buffers.newDirectIntBuffer(8).limit(4);
    CLBuffer<IntBuffer> data = context.createBuffer(host, Mem.USE_BUFFER);
    CLKernel kernel = buildKernel(SHIFT).setArgs(data, 1);
    CLEventList events = new CLEventList(1);
    queue.put1DRangeKernel(kernel, 0, 4, 0, events);

    String[] details = {"kernel 'k'", "'data'", "line 2", "index 4", "work-item (3)"};
    assertThrowsWithMessage(CLOutOfResourcesException.class, queue::finish, details);
    assertContains(String.join("", reported), details);
    assertEquals(ExecutionStatus.ERROR, events.getEvent(0).getStatus());
    assertEquals(0, host.duplicate().clear().get(4));

    queue.finish().put1DRangeKernel(kernel.setArg(1, 0), 0, 4, 0);
    assertInts(readInts(data), 9, 9, 9, 9);
  }

  @Test
  void skipsReadAfterFault() {
    CLBuffer<IntBuffer> data = createBufferOf(1, 2);
    data.getBuffer().put(0, -1);
    queue.put1DRangeKernel(buildKernel(SHIFT).setArgs(data, -1_000_000), 0, 2, 0);
    assertThrowsWithMessage(
        CLOutOfResourcesException.class, () -> queue.putReadBuffer(data, true), "'data'");
    assertEquals(-1, data.getBuffer().get(0));
    assertInts(readInts(data), 1, 2);
  }

  @Test
  void dropsOutOfBoundsWritesWithBoundsOption() {
    CLBuffer<IntBuffer> data = createBufferOf(1, 2);
    queue.put1DRangeKernel(
        context
            .createProgram(SHIFT)
            .build("-clove-bounds=zero")
            .createCLKernel("k")
            .setArgs(data, 1),
        0,
        2,
        0);
    assertInts(readInts(data), 1, 9);
  }

  @Test
  void doesNotTrapOnDivision() {
    CLBuffer<IntBuffer> tops = createBufferOf(7, Integer.MIN_VALUE, 12);
    queue.put1DRangeKernel(
        buildKernel(
                "kernel void k(global int* a, global int* b) { a[get_global_id(0)] /="
                    + " b[get_global_id(0)]; }")
            .setArgs(tops, createBufferOf(0, -1, 4)),
        0,
        3,
        0);
    assertEquals(3, readInts(tops)[2]);
  }

  @Test
  void cancelsInfiniteKernelOnInterrupt() {
    CLBuffer<IntBuffer> flag = createBufferOf(1);
    queue.putTask(
        buildKernel("kernel void k(volatile global int* flag) { while (*flag) {} }").putArg(flag));
    Thread.currentThread().interrupt();
    Throwable cause = assertThrows(CLException.class, queue::finish).getCause();
    assertTrue(Thread.interrupted());
    assertInstanceOf(InterruptedException.class, cause);
    assertInts(readInts(flag), 1);
  }
}
