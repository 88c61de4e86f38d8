package dev.clove;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.clove.CLMemory.Map;
import dev.clove.util.MultiQueueBarrier;
import dev.clove.util.concurrent.CLCommandQueuePool;
import dev.clove.util.concurrent.CLQueueContextFactory;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A virtual thread that waits releases its carrier. */
@Tag("anyDevice")
class VirtualThreadTest extends Fixture {
  /**
   * More than the scheduler's carriers, so that threads which kept theirs would starve the rest.
   */
  private static final int THREAD_COUNT = Runtime.getRuntime().availableProcessors() + 1;

  private final CLBuffer<IntBuffer> buffer = createBufferOf(7);

  /** Starts each call on several virtual threads, and unblocks them from one more once all wait. */
  private static void runBlocked(List<Runnable> calls, Runnable unblock) throws Exception {
    List<Future<?>> results = new ArrayList<>();
    for (Runnable call : calls) {
      for (int i = 0; i < THREAD_COUNT; i++) {
        FutureTask<?> task = new FutureTask<>(call, null);
        results.add(task);
        Thread thread = Thread.startVirtualThread(task);
        while (thread.getState() == Thread.State.RUNNABLE) {
          Thread.sleep(1);
        }
      }
    }
    assertTrue(results.stream().noneMatch(Future::isDone));
    Thread.startVirtualThread(unblock).join();
    for (Future<?> result : results) {
      result.get();
    }
  }

  @Test
  void releasesCarrierInEveryBlockingCommand() throws Exception {
    CLImage2d<?> image = createIndexImage(2, 2);
    CLStretchedBuffer stretched = new CLStretchedBuffer(queue);
    stretched.initializeBuffer(4, 1);
    CLCommandQueuePool<?> pool =
        CLCommandQueuePool.create(CLQueueContextFactory.createSimple(COUNT), List.of(queue));
    CLUserEvent gate = blockQueue();
    runBlocked(
        List.of(
            queue::finish,
            () -> assertTrue(queue.finishWithin(1, TimeUnit.HOURS)),
            new CLEventList(gate, gate)::waitForEvents,
            () -> queue.putReadBuffer(buffer, true),
            () -> queue.putReadBuffer(buffer, true, new CLEventList(1)),
            () -> queue.putReadImage(image, true),
            () -> assertEquals(7, queue.putMapBuffer(buffer, Map.READ, true).getInt()),
            () -> assertInts(readInts(buffer), 7),
            stretched::writeToBuffer,
            () -> stretched.readFromBuffer(new int[] {0}, new int[] {1}),
            () -> new MultiQueueBarrier(1).waitFor(queue),
            pool::finishQueues),
        gate::setComplete);
    pool.release();
  }

  @Test
  void releasesCarrierDuringBuild() throws Exception {
    CompletableFuture<byte[]> header = new CompletableFuture<>();
    ClassLoader blockingLoader =
        new ClassLoader() {
          @Override
          public InputStream getResourceAsStream(String name) {
            return new ByteArrayInputStream(header.join());
          }
        };
    Runnable build =
        () -> {
          Thread.currentThread().setContextClassLoader(blockingLoader);
          assertTrue(
              context.createProgram("#include \"empty.h\"\n" + COUNT).build().isExecutable());
          assertThrows(
              CLException.CLBuildProgramFailureException.class,
              context.createProgram("invalid")::build);
        };
    runBlocked(List.of(build), () -> header.complete(new byte[] {'\n'}));
  }

  @Test
  void cancelsOnInterruptAndTimeout() throws Exception {
    Runnable test =
        () -> {
          CLUserEvent gate = blockQueue();
          Thread.currentThread().interrupt();
          Throwable cause = assertThrows(CLException.class, queue::finish).getCause();
          assertInstanceOf(InterruptedException.class, cause);
          assertTrue(Thread.interrupted());
          queue
              .putWaitForEvents(new CLEventList(gate), false)
              .putFillBuffer(buffer, IntBuffer.allocate(1));
          assertFalse(queue.finishWithin(5, TimeUnit.MILLISECONDS));
          assertInts(readInts(buffer), 7);
        };
    try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
      executor.submit(test).get();
    }
  }

  @Test
  void wakesDespiteBlockingListener() throws Exception {
    CLUserEvent gate = CLUserEvent.create(context);
    CompletableFuture<Void> hasWoken = new CompletableFuture<>();
    gate.registerCallback((_, _) -> hasWoken.join());
    runBlocked(List.of(new CLEventList(gate)::waitForEvents), gate::setComplete);
    hasWoken.complete(null);
  }
}
