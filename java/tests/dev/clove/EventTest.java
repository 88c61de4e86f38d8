package dev.clove;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.clove.CLCommandQueue.Mode;
import dev.clove.CLEvent.CommandType;
import dev.clove.CLEvent.ExecutionStatus;
import dev.clove.CLEvent.ProfilingCommand;
import dev.clove.CLException.CLExecStatusErrorForEventsInWaitListException;
import dev.clove.CLException.CLProfilingInfoNotAvailableException;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** Events, their lists and listeners, and the order of commands. */
@Tag("anyDevice")
class EventTest extends Fixture {
  private final CLEventList events = new CLEventList(4);
  private final CLBuffer<IntBuffer> buffer = createBufferOf(1);

  @Test
  void blocksCommandOnUserEvent() {
    CLUserEvent gate = CLUserEvent.create(context);
    queue.putWriteBuffer(buffer, false, new CLEventList(gate), events).flush();
    CLEvent write = events.getEvent(0);
    assertEquals(ExecutionStatus.SUBMITTED, gate.getStatus());
    assertEquals(ExecutionStatus.QUEUED, write.getStatus());
    assertEquals(CommandType.WRITE_BUFFER, write.getType());
    buffer.getBuffer().put(0, 2);
    gate.setComplete();
    queue.putWaitForEvent(events, 0, true);
    assertTrue(write.isComplete());
    assertInts(readInts(buffer), 2);
  }

  @Test
  void reordersCommandsExceptAcrossBarriers() {
    CLCommandQueue outOfOrder = device.createCommandQueue(Mode.OUT_OF_ORDER_MODE);
    assertEquals(EnumSet.of(Mode.OUT_OF_ORDER_MODE), outOfOrder.getProperties());
    CLUserEvent gate = CLUserEvent.create(context);
    outOfOrder
        .putMarker(new CLEventList(gate), events)
        .putReadBuffer(buffer, true)
        .putBarrier()
        .putReadBuffer(buffer, false, events);
    assertFalse(events.getEvent(0).isComplete() || events.getEvent(1).isComplete());
    gate.setComplete();
    outOfOrder.finish();
    assertTrue(events.getEvent(1).isComplete());
  }

  @Test
  void reusesListAfterRelease() {
    queue.putMarker(events).putReadBuffer(buffer, true, events, events);
    CLEvent first = events.getEvent(0);
    assertThrows(IndexOutOfBoundsException.class, () -> events.getEvent(2));
    events.release();
    events.release();
    assertTrue(events.isReleased() && first.isReleased());
    queue.putMarker(events);
    assertEquals(1, events.size());
    assertThrows(IllegalArgumentException.class, () -> new CLEventList(first, null));
  }

  @Test
  void propagatesFailureToDependents() throws Exception {
    CLUserEvent gate = CLUserEvent.create(context);
    queue.putMarker(new CLEventList(gate), events);
    BlockingQueue<Integer> statuses = new LinkedBlockingQueue<>();
    events.getEvent(0).registerCallback((event, status) -> statuses.add(status));
    CompletableFuture<CLEvent> future = events.getEvent(0).toCompletableFuture();
    gate.setStatus(ExecutionStatus.ERROR);
    assertEquals(CL.CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, statuses.take());
    assertEquals(ExecutionStatus.ERROR, events.getEvent(0).getStatus());
    assertInstanceOf(
        CLExecStatusErrorForEventsInWaitListException.class,
        assertThrows(ExecutionException.class, future::get).getCause());
  }

  @Test
  void completesFutureAfterEventRelease() throws Exception {
    CLUserEvent gate = blockQueue();
    queue.putMarker(events);
    CLEvent marker = events.getEvent(0);
    CompletableFuture<CLEvent> future = marker.toCompletableFuture();
    events.release();
    assertFalse(future.isDone());
    gate.setComplete();
    assertSame(marker, future.get());
  }

  @Test
  void allowsListenerToThrowBlockOrReleaseEvent() throws Exception {
    CLUserEvent gate = blockQueue();
    queue.putMarker(events);
    CompletableFuture<int[]> seen = new CompletableFuture<>();
    events
        .getEvent(0)
        .registerCallback((event, status) -> {
          throw new IllegalStateException("listener");
        });
    events
        .getEvent(0)
        .registerCallback((event, status) -> {
          event.release();
          seen.complete(readInts(buffer));
        });
    gate.setComplete();
    assertEquals("listener", uncaught.take().getMessage());
    assertInts(seen.get(), 1);
    events.release();
  }

  @Test
  void requiresProfilingMode() {
    device.createCommandQueue(Mode.PROFILING_MODE).putReadBuffer(buffer, true, events);
    long[] times =
        Arrays.stream(ProfilingCommand.values())
            .mapToLong(events.getEvent(0)::getProfilingInfo)
            .toArray();
    assertTrue(0 < times[0] && times[0] <= times[1] && times[1] <= times[2] && times[2] < times[3]);
    queue.putReadBuffer(buffer, true, events);
    assertThrows(
        CLProfilingInfoNotAvailableException.class,
        () -> events.getEvent(1).getProfilingInfo(ProfilingCommand.END));
  }

  @Test
  void interruptsEveryBlockingCall() {
    List<Executable> calls =
        List.of(
            queue::finish,
            () -> queue.putReadBuffer(buffer, true),
            () -> queue.putMapBuffer(buffer, CLMemory.Map.READ, true),
            () -> readInts(buffer),
            () -> queue.putMarker(events).putWaitForEvents(events, true));
    for (Executable call : calls) {
      CLUserEvent gate = blockQueue();
      Thread.currentThread().interrupt();
      Throwable cause = assertThrows(CLException.class, call).getCause();
      assertTrue(Thread.interrupted());
      assertInstanceOf(InterruptedException.class, cause);
      assertInts(readInts(buffer), 1);
      gate.release();
    }
  }

  @Test
  void cancelsCommandsOnFinishTimeout() {
    CLUserEvent gate = blockQueue();
    queue.putFillBuffer(buffer, IntBuffer.allocate(1));
    assertFalse(queue.finishWithin(30, TimeUnit.MILLISECONDS));
    gate.setComplete();
    assertTrue(queue.finishWithin(1, TimeUnit.MINUTES));
    assertInts(readInts(buffer), 1);
  }

  @Test
  void failsCancelledCommand() {
    CLUserEvent gate = CLUserEvent.create(context);
    queue.putReadBuffer(buffer, false, new CLEventList(gate), events);
    events.getEvent(0).cancel();
    assertThrowsWithMessage(CLException.class, queue::finish, "cancelled");
    gate.release();
  }
}
