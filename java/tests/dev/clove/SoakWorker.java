package dev.clove;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.clove.CLCommandQueue.Mode;
import dev.clove.CLException.CLInvalidMemObjectException;
import dev.clove.CLException.CLOutOfResourcesException;
import dev.clove.util.Buffers;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;

/** One thread's part in a {@link Soak}: random steps, each of which checks its own result. */
final class SoakWorker {
  private static final String SOURCE =
      """
      kernel void add(global int* a, int n) { a[get_global_id(0)] += n * (int)get_global_id(0); }
      kernel void repeat(global int* a, int n) {
          for (int i = 0; i < n; i++) a[get_global_id(0)] += get_global_id(0);
      }
      kernel void spin(volatile global int* a) { while (*a == 0) {} }
      """;

  /**
   * What all threads share.
   *
   * @param contended a buffer of sevens, which any thread may replace and release
   */
  record Shared(
      CLContext context,
      CLProgram program,
      CLCommandQueue queue,
      AtomicReference<CLBuffer<?>> contended) {
    static Shared create() {
      CLContext context = CLContext.create(CLDevice.Type.CPU);
      CLCommandQueue queue = context.getMaxFlopsDevice().createCommandQueue();
      return new Shared(
          context,
          context.createProgram(SOURCE).build(),
          queue,
          new AtomicReference<>(createFilledBuffer(queue, 64, 7)));
    }
  }

  private final Random random;
  private final List<Shared> contexts;
  private final List<Runnable> steps =
      List.of(
          this::launch,
          this::chainOutOfOrder,
          this::keepMapping,
          this::copyThroughImage,
          this::runNativeKernel,
          this::raceRelease,
          this::triggerFault);
  private final List<Runnable> slowSteps = List.of(this::buildAndAbandon, this::stopRunaway);
  private Shared shared;

  SoakWorker(long seed, List<Shared> contexts) {
    random = new Random(seed);
    this.contexts = contexts;
  }

  void step() {
    shared = pick(contexts);
    pick(random.nextInt(100) == 0 ? slowSteps : steps).run();
  }

  private void launch() {
    CLCommandQueue queue = random.nextBoolean() ? shared.queue : createQueue();
    int count = pickElementCount();
    int factor = random.nextInt(8);
    try (CLBuffer<?> buffer = createFilledBuffer(queue, count, 1)) {
      CLKernel kernel =
          createKernel(random.nextBoolean() ? "add" : "repeat").setArgs(buffer, factor);
      queue.put1DRangeKernel(kernel, 0, count, 0);
      releaseOrDrop(kernel);
      assertRamp(readInts(queue, buffer), 1, factor);
    }
  }

  private void chainOutOfOrder() {
    CLCommandQueue queue = createQueue(Mode.OUT_OF_ORDER_MODE, Mode.PROFILING_MODE);
    CLUserEvent gate = CLUserEvent.create(shared.context);
    CLEventList last = new CLEventList(gate);
    int count = pickElementCount();
    try (CLBuffer<?> buffer = shared.context.createBuffer(4 * count)) {
      CLKernel kernel = createKernel("add").setArgs(buffer, 1);
      for (int link = 0; link < 3; link++) {
        CLEventList next = new CLEventList(1);
        queue.put1DRangeKernel(kernel, 0, count, 0, last, next);
        last = next;
      }
      CompletableFuture<CLEvent> end = last.getEvent(0).toCompletableFuture();
      releaseOrDrop(queue);
      gate.setComplete();
      releaseOrDrop(end.join());
      assertRamp(readInts(shared.queue, buffer), 0, 3);
    }
  }

  private void keepMapping() {
    int value = random.nextInt();
    CLBuffer<?> buffer = createFilledBuffer(shared.queue, pickElementCount(), value);
    ByteBuffer mapped = shared.queue.putMapBuffer(buffer, CLMemory.Map.READ, true);
    if (random.nextBoolean()) {
      shared.queue.putUnmapMemory(buffer, mapped);
    }
    buffer.release();
    launch();
    assertEquals(value, mapped.getInt(mapped.limit() - 4));
  }

  private void copyThroughImage() {
    int side = 1 + random.nextInt(64);
    int[] pixels = random.ints(side * side).toArray();
    IntBuffer host = Buffers.newDirectIntBuffer(pixels);
    try (CLImage2d<?> image = shared.context.createImage2d(host, side, side, Fixture.RGBA8);
        CLBuffer<?> buffer = shared.context.createBuffer(4 * pixels.length)) {
      shared.queue.putWriteImage(image, false).putCopyImageToBuffer(image, buffer);
      assertArrayEquals(pixels, readInts(shared.queue, buffer));
    }
  }

  private void runNativeKernel() {
    int value = random.nextInt();
    CompletableFuture<Object> destroyed = new CompletableFuture<>();
    try (CLBuffer<?> buffer = shared.context.createBuffer(4)) {
      buffer.registerDestructorCallback(destroyed::complete);
      shared.queue.putNativeKernel(memory -> memory[0].putInt(0, value), buffer);
      assertEquals(value, readInts(shared.queue, buffer)[0]);
    }
    destroyed.join();
  }

  private void raceRelease() {
    if (random.nextBoolean()) {
      shared.contended.getAndSet(createFilledBuffer(shared.queue, 64, 7)).release();
      return;
    }
    CLBuffer<?> buffer = shared.contended.get();
    IntBuffer host = Buffers.newDirectIntBuffer(64);
    try {
      shared.queue.putReadBufferAt(buffer, 0, host, true);
      assertRamp(Fixture.toIntArray(host), 7, 0);
    } catch (CLInvalidMemObjectException e) {
      Fixture.assertContains(e.getMessage(), "released");
    }
  }

  private void triggerFault() {
    int count = pickElementCount();
    try (CLCommandQueue queue = createQueue();
        CLBuffer<?> buffer = createFilledBuffer(queue, count, 5)) {
      queue.put1DRangeKernel(createKernel("add").setArgs(buffer, 1), count, count, 0);
      assertThrows(CLOutOfResourcesException.class, queue::finish);
      assertRamp(readInts(queue, buffer), 5, 0);
    }
  }

  private void stopRunaway() {
    try (CLCommandQueue queue = createQueue();
        CLBuffer<?> buffer = createFilledBuffer(queue, 1, 0)) {
      queue.put1DRangeKernel(createKernel("spin").setArg(0, buffer), 0, pickElementCount(), 0);
      assertFalse(queue.finishWithin(random.nextInt(3000), TimeUnit.MICROSECONDS));
    }
  }

  /** Leaves a context of its own with work in flight. */
  private void buildAndAbandon() {
    CLContext context = CLContext.create(CLDevice.Type.CPU);
    CLCommandQueue queue = context.getMaxFlopsDevice().createCommandQueue();
    buildAndRun(queue, random.nextInt(1000));
    queue.putFillBuffer(context.createBuffer(4 << 20), IntBuffer.allocate(1));
    releaseOrDrop(context);
  }

  /** Builds a program that is unique to the number, runs it, and releases it. */
  static void buildAndRun(CLCommandQueue queue, int number) {
    String source = "kernel void k(global int* a) { a[get_global_id(0)] += " + number + "; }";
    try (CLProgram program = queue.getContext().createProgram(source).build();
        CLBuffer<?> buffer = createFilledBuffer(queue, 64, 1)) {
      queue.put1DRangeKernel(program.createCLKernel("k").putArg(buffer), 0, 64, 0);
      assertRamp(readInts(queue, buffer), number + 1, 0);
    }
  }

  /** From 1 to a million, mostly small, and of few enough kinds that compiling comes to an end. */
  private int pickElementCount() {
    return pick(List.of(1, 3, 64, 64, 1000, 1000, 4096, 4096, 65_536, 100_003, 1 << 20));
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private CLKernel createKernel(String name) {
    return shared.program.createCLKernel(name);
  }

  private CLCommandQueue createQueue(Mode... modes) {
    return shared.queue.getDevice().createCommandQueue(modes);
  }

  private void releaseOrDrop(CLResource resource) {
    if (random.nextBoolean()) {
      resource.release();
    }
  }

  private static CLBuffer<?> createFilledBuffer(CLCommandQueue queue, int count, int value) {
    CLBuffer<?> buffer = queue.getContext().createBuffer(4 * count);
    queue.putFillBuffer(buffer, IntBuffer.wrap(new int[] {value}));
    return buffer;
  }

  private static int[] readInts(CLCommandQueue queue, CLBuffer<?> buffer) {
    int[] values = new int[(int) buffer.getCLSize() / 4];
    queue.putReadArray(buffer, 0, values);
    return values;
  }

  private static void assertRamp(int[] values, int first, int step) {
    for (int i = 0; i < values.length; i++) {
      if (values[i] != first + step * i) {
        int[] expected = new int[values.length];
        Arrays.setAll(expected, index -> first + step * index);
        assertArrayEquals(expected, values);
      }
    }
  }
}
