package dev.clove;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.nio.IntBuffer;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A failed command is reported to the thread that enqueued it, whichever thread caused that. */
@Tag("anyDevice")
class SharedQueueTest extends Fixture {
  private static final CLNativeKernel FAILING_KERNEL =
      _ -> {
        throw new IOException("disk full");
      };

  private final IntBuffer pattern = IntBuffer.wrap(new int[] {42});

  private static void runOnThread(boolean virtual, Runnable action) {
    FutureTask<?> task = new FutureTask<>(action, null);
    (virtual ? Thread.ofVirtual() : Thread.ofPlatform()).start(task);
    assertDoesNotThrow(() -> task.get());
  }

  /** Virtual threads that run one after the other share carriers, but not their reports. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void reportsDiscardedCommandToItsThread(boolean virtual) {
    List<Consumer<CLUserEvent>> otherThreadActions =
        List.of(
            _ -> assertFalse(queue.finishWithin(1, TimeUnit.MILLISECONDS)),
            _ -> {
              Thread.currentThread().interrupt();
              assertThrows(CLException.class, queue::finish);
            },
            gate -> {
              gate.setComplete();
              assertThrowsWithMessage(CLException.class, queue::finish, "disk full");
            });
    for (Consumer<CLUserEvent> action : otherThreadActions) {
      runOnThread(
          virtual,
          () -> {
            CLBuffer<IntBuffer> result = createBufferOf(0);
            CLUserEvent gate = blockQueue();
            queue.putNativeKernel(FAILING_KERNEL).putFillBuffer(result, pattern);
            runOnThread(
                virtual,
                () -> {
                  action.accept(gate);
                  Thread.interrupted();
                  assertInts(readInts(createBufferOf(1)), 1);
                });
            assertThrows(CLException.class, () -> queue.putReadBuffer(result, true));
            queue.putFillBuffer(result, pattern);
            assertInts(readInts(result), 42);
          });
    }
  }

  @Test
  void recoversAfterFailedFuture() {
    CLBuffer<IntBuffer> result = createBufferOf(0);
    CLEventList events = new CLEventList(2);
    queue.putNativeKernel(FAILING_KERNEL, null, events);
    Throwable failure =
        assertThrows(CompletionException.class, events.getEvent(0).toCompletableFuture()::join)
            .getCause();
    assertInstanceOf(IOException.class, failure.getCause());
    queue.putFillBuffer(result, pattern).putReadBuffer(result, false, events);
    events.getEvent(1).toCompletableFuture().join();
    assertEquals(42, result.getBuffer().get(0));
  }
}
