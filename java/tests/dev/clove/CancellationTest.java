package dev.clove;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.clove.CLEvent.ExecutionStatus;
import dev.clove.CLMemory.Mem;
import dev.clove.util.Buffers;
import java.nio.IntBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Every way to stop a kernel works on every kind of non-terminating kernel, and the queue recovers.
 */
class CancellationTest extends Fixture {
  /** So many that even a kernel with no loop would take days. */
  private static final long ITEMS = 1L << 50;

  private final List<Consumer<CLEvent>> cancellations =
      List.of(
          event -> {
            event.cancel();
            assertThrowsWithMessage(CLException.class, queue::finish, "cancelled");
          },
          event -> assertThrowsWithMessage(CLException.class, queue.cancel()::finish, "cancelled"),
          event -> assertFalse(queue.finishWithin(1, TimeUnit.MILLISECONDS)),
          event -> {
            Thread.currentThread().interrupt();
            Throwable cause = assertThrows(CLException.class, queue::finish).getCause();
            assertTrue(Thread.interrupted());
            assertInstanceOf(InterruptedException.class, cause);
          });

  @Test
  void runsLaterCommandsWhenCancellationIsSlow() {
    CompletableFuture<Object> started = new CompletableFuture<>();
    CompletableFuture<Object> mayEnd = new CompletableFuture<>();
    CLBuffer<IntBuffer> buffer = createBufferOf(1, 2);
    queue.putNativeKernel(memory -> {
      started.complete(null);
      mayEnd.join();
    });
    queue.putFillBuffer(buffer, IntBuffer.allocate(1));
    started.join();
    assertFalse(queue.finishWithin(0, TimeUnit.SECONDS));
    mayEnd.complete(null);
    assertInts(readInts(buffer), 1, 2);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void cancelsKernelAfterContextIsClosed(boolean throughContext) {
    CLEventList events = new CLEventList(1);
    queue.putTask(buildKernel("kernel void k() { for (;;) {} }"), events);
    while (events.getEvent(0).getStatus() != ExecutionStatus.RUNNING) {
      Thread.yield();
    }
    context.close();
    Runnable cancel = throughContext ? context::cancel : queue::cancel;
    cancel.run();
    assertThrowsWithMessage(CLException.class, events::waitForEvents, "cancelled");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "for (;;) {}",
        "again: goto again;",
        "while (x != 1) x = x * 2;",
        "while (a[1] == 0) barrier(CLK_GLOBAL_MEM_FENCE);",
        "while (atomic_cmpxchg(a + 1, 1, 2) != 1) {}",
        "for (ulong i = 0; i < get_global_size(0); i++) x = x * x + 1;",
        "TIMES(i) TIMES(j) TIMES(k) TIMES(l) TIMES(m) TIMES(n) x = x * x + 1;"
      })
  void cancelsNonTerminatingKernel(String body) {
    IntBuffer host = Buffers.newDirectIntBuffer(3);
    CLBuffer<IntBuffer> buffer = context.createBuffer(host, Mem.USE_BUFFER);
    CLKernel kernel =
        buildKernel(
            "#define TIMES(i) for (int i = 0; i < 200; i++)\n"
                + "kernel void k(volatile global uint* a) { uint x = 2 * get_global_id(0); a[0] ="
                + " 1;"
                + body
                + "a[2] = x; }");
    for (Consumer<CLEvent> stop : cancellations) {
      host.put(0, 0);
      CLEventList events = new CLEventList(1);
      queue.put1DRangeKernel(kernel.setArg(0, buffer), 0, ITEMS, 64, events);
      CLEvent event = events.getEvent(0);
      while (host.get(0) == 0 && event.getStatusCode() > 0) {
        Thread.yield();
      }
      assertEquals(ExecutionStatus.RUNNING, event.getStatus());
      stop.accept(event);
      assertThrowsWithMessage(CLException.class, events::waitForEvents, "cancelled");
      assertInts(readInts(createBufferOf(1, 2)), 1, 2);
    }
  }
}
