package dev.clove;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.clove.CLException.CLInvalidCommandQueueException;
import dev.clove.CLException.CLInvalidContextException;
import dev.clove.CLException.CLInvalidMemObjectException;
import dev.clove.CLSampler.AddressingMode;
import dev.clove.CLSampler.FilteringMode;
import java.lang.ref.WeakReference;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Releasing, dropping and racing: none of them may harm the JVM. */
@Tag("anyDevice")
class LifetimeTest extends Fixture {
  private static final int MEGABYTE = 1 << 20;

  private List<CLResource> createOneOfEachResource() {
    return List.of(
        createBufferOf(1),
        createIndexImage(1, 1),
        context.createProgram(COUNT),
        device.createCommandQueue(),
        context.createSampler(AddressingMode.NONE, FilteringMode.LINEAR, true),
        new CLStretchedBuffer(queue));
  }

  private static boolean isHeld(long memory) {
    try {
      return Native.getMemorySize(memory) > 0;
    } catch (CLInvalidMemObjectException e) {
      return false;
    }
  }

  @Test
  void rejectsSecondReleaseButNotSecondClose() {
    List<CLResource> all = new ArrayList<>(createOneOfEachResource());
    all.addAll(List.of(CLUserEvent.create(context), context));
    for (CLResource resource : all) {
      resource.release();
      assertTrue(resource.isReleased());
      assertThrowsWithMessage(
          IllegalStateException.class,
          resource::release,
          resource.getClass().getSimpleName(),
          "already released");
      resource.close();
    }
  }

  @Test
  void releasesChildrenWithContext() {
    List<CLResource> all = createOneOfEachResource();
    context.release();
    all.forEach(resource -> assertTrue(resource.isReleased(), resource.toString()));
    all.forEach(CLResource::close);
    assertEquals(List.of(), context.getMemoryObjects());
    assertThrowsWithMessage(
        CLInvalidContextException.class, () -> context.createIntBuffer(1), "released");
    assertThrowsWithMessage(CLInvalidCommandQueueException.class, queue::finish, "released");
  }

  @Test
  void completesCommandsAfterContextRelease() throws Exception {
    CLBuffer<IntBuffer> buffer = createBufferOf(1);
    CLEventList events = new CLEventList(1);
    CLUserEvent gate = blockQueue();
    queue.putFillBuffer(buffer, IntBuffer.wrap(new int[] {2})).putReadBuffer(buffer, false, events);
    context.release();
    gate.setComplete();
    events.waitForEvents();
    assertEquals(2, buffer.getBuffer().get(0));
  }

  @Test
  void rejectsNullArguments() {
    assertThrowsWithMessage(
        NullPointerException.class,
        () -> queue.putCopyBuffer(createBufferOf(1), null),
        "memory object");
    assertThrows(NullPointerException.class, () -> queue.putTask(null));
    assertThrows(NullPointerException.class, () -> context.createProgram((String) null));
    assertThrows(NullPointerException.class, () -> queue.putMigrateMemory(createBufferOf(1), null));
  }

  @Test
  void rejectsObjectsOfAnotherContext() {
    try (CLContext other = CLContext.create()) {
      assertThrows(
          CLInvalidContextException.class,
          () -> queue.putReadBuffer(other.createIntBuffer(1), true));
      assertThrows(
          CLInvalidContextException.class,
          () -> queue.putMarker(new CLEventList(CLUserEvent.create(other)), null));
    }
  }

  @Test
  void freesUnreachableEventsAndQueues() throws Exception {
    for (int i = 0; i < 100; i++) {
      device.createCommandQueue().putMarker(new CLEventList(1));
    }
    collectUntil(() -> context.getUsage().queues() == 1);
    assertEquals(0, context.getUsage().events());
  }

  @Test
  void freesUnreachableContextWithErrorHandler() throws Exception {
    long memory = createUnreachableContext();
    collectUntil(() -> !isHeld(memory));
  }

  private static long createUnreachableContext() {
    CLContext dropped = CLContext.create();
    dropped.addCLErrorHandler((_, _, _) -> dropped.release());
    long memory = dropped.createBuffer(MEGABYTE).ID;
    assertTrue(isHeld(memory) && !dropped.isReleased());
    return memory;
  }

  @Test
  void keepsMappedViewValidAfterRelease() throws Exception {
    CLBuffer<?> buffer = context.createBuffer(64 * MEGABYTE);
    queue.putFillBuffer(buffer, IntBuffer.wrap(new int[] {7}));
    IntBuffer view =
        queue
            .putMapBuffer(buffer, CLMemory.Map.READ_WRITE, true)
            .slice(4, 63 * MEGABYTE)
            .order(ByteOrder.nativeOrder())
            .asIntBuffer()
            .duplicate();
    CountDownLatch destroyed = new CountDownLatch(1);
    buffer.registerDestructorCallback(memory -> destroyed.countDown());
    context.release();
    destroyed.await();
    WeakReference<Object> sentinel = new WeakReference<>(new Object());
    collectUntil(() -> sentinel.get() == null);
    assertEquals(7, view.put(0, 8).get(view.limit() - 1));
  }

  @Test
  void triggersCollectionForReleasedMappings() {
    WeakReference<Object> first = null;
    // The pages are never touched, so this takes address space and no memory.
    for (long bytes = 0;
        bytes < 3 * Runtime.getRuntime().totalMemory() + 1024L * MEGABYTE;
        bytes += 128 * MEGABYTE) {
      try (CLBuffer<?> buffer = context.createBuffer(128 * MEGABYTE)) {
        WeakReference<Object> view =
            new WeakReference<>(queue.putMapBuffer(buffer, CLMemory.Map.READ, true));
        first = first == null ? view : first;
      }
    }
    assertNull(first.get());
  }

  @Test
  void throwsWhenReleaseRacesLaunch() throws Exception {
    CLProgram program = context.createProgram(COUNT).build();
    for (int round = 0; round < 40; round++) {
      CLBuffer<?> buffer = context.createBuffer(4096);
      CLKernel kernel = program.createCLKernel("k").putArg(buffer);
      CLCommandQueue own = device.createCommandQueue();
      CLResource releasedResource = List.<CLResource>of(buffer, kernel, own).get(round % 3);
      CountDownLatch launched = new CountDownLatch(1);
      runConcurrently(
          2,
          thread -> {
            if (thread == 0) {
              assertThrowsWithMessage(
                  CLException.class,
                  () -> {
                    while (true) {
                      own.put1DRangeKernel(kernel, 0, 1024, 0).finish();
                      launched.countDown();
                    }
                  },
                  "released");
            } else {
              while (launched.getCount() > 0) {
                Thread.yield();
              }
              releasedResource.release();
            }
          });
    }
  }

  @Test
  void allowsOnlyOneConcurrentRelease() throws Exception {
    for (int round = 0; round < 50; round++) {
      CLBuffer<IntBuffer> buffer = createBufferOf(1);
      AtomicInteger refused = new AtomicInteger();
      runConcurrently(
          3,
          thread -> {
            try {
              buffer.release();
            } catch (IllegalStateException e) {
              refused.incrementAndGet();
            }
          });
      assertEquals(2, refused.get());
    }
  }
}
