package dev.clove;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.clove.CLCommandQueue.Mode;
import dev.clove.CLEvent.CommandType;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Java code as a command. */
@Tag("anyDevice")
class NativeKernelTest extends Fixture {

  @Test
  void runsInOrderOnDeviceStorage() {
    CLBuffer<IntBuffer> from = context.createIntBuffer(1);
    CLBuffer<IntBuffer> to = createBufferOf(0);
    CLMemory<?>[] arguments = {from, to};
    CLEventList events = new CLEventList(1);
    CLUserEvent gate = blockQueue();
    queue
        .putFillBuffer(from, IntBuffer.wrap(new int[] {20}))
        .putNativeKernel(
            memory -> memory[1].putInt(memory[0].getInt() + 1), null, events, arguments);
    arguments[1] = from;
    from.release();
    gate.setComplete();
    assertInts(readInts(to), 21);
    assertEquals(CommandType.NATIVE_KERNEL, events.getEvent(0).getType());
  }

  @Test
  void reportsNativeKernelExceptionOnce() {
    IOException thrown = new IOException("no disk");
    CLBuffer<IntBuffer> buffer = createBufferOf(1);
    List<String> reported = new CopyOnWriteArrayList<>();
    context.addCLErrorHandler((text, _, _) -> reported.add(text));
    queue
        .putNativeKernel(memory -> {
          throw thrown;
        })
        .putFillBuffer(buffer, IntBuffer.allocate(1));
    assertSame(
        thrown,
        assertThrowsWithMessage(
                CLException.class, () -> queue.putReadBuffer(buffer, true), "no disk")
            .getCause());
    assertInts(readInts(buffer), 1);
    assertEquals(1, reported.size());
    assertContains(reported.get(0), "IOException: no disk");
  }

  @Test
  void reportsFailureOnceAfterLongWait() {
    for (CLCommandQueue each : List.of(queue, device.createCommandQueue(Mode.OUT_OF_ORDER_MODE))) {
      each.putNativeKernel(memory -> {
        Thread.sleep(60);
        throw new StackOverflowError();
      });
      assertInstanceOf(
          StackOverflowError.class, assertThrows(CLException.class, each::finish).getCause());
      each.finish();
    }
  }

  @Test
  void allowsRetainingViewsAndUsingOtherQueues() throws Exception {
    CLBuffer<IntBuffer> buffer = createBufferOf(4);
    CompletableFuture<ByteBuffer> kept = new CompletableFuture<>();
    device
        .createCommandQueue()
        .putNativeKernel(
            memory -> kept.complete(memory[0].putInt(0, readInts(createBufferOf(5))[0])), buffer)
        .finish();
    context.release();
    System.gc();
    assertEquals(5, kept.get().getInt(0));
  }
}
