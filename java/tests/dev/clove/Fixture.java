package dev.clove;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.clove.CLImageFormat.ChannelOrder;
import dev.clove.CLImageFormat.ChannelType;
import dev.clove.CLMemory.Mem;
import dev.clove.util.Buffers;
import java.nio.IntBuffer;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.function.Executable;

/**
 * A fresh context and queue for each test, and what many tests do with them. The device is Clove's
 * CPU. Classes tagged "anyDevice" run again on the driver that CLOVE_TEST_PLATFORM names, but for
 * their tests tagged "cpu". Tests tagged "native" do not run under an emulator, and those tagged
 * "jdk" need more than a runtime image.
 */
abstract class Fixture {
  static final String COUNT =
      "kernel void k(global int* a) { a[get_global_id(0)] += get_global_id(0); }";
  static final CLImageFormat RGBA8 =
      new CLImageFormat(ChannelOrder.RGBA, ChannelType.UNSIGNED_INT8);

  final CLContext context = CLContext.create(findTestPlatform());
  final CLDevice device = context.getMaxFlopsDevice();
  final CLCommandQueue queue = device.createCommandQueue();

  /** What listeners have thrown. */
  final BlockingQueue<Throwable> uncaught = new LinkedBlockingQueue<>();

  Fixture() {
    Thread.setDefaultUncaughtExceptionHandler((thread, thrown) -> uncaught.add(thrown));
  }

  private static CLPlatform findTestPlatform() {
    String name = System.getenv("CLOVE_TEST_PLATFORM");
    if (name == null) {
      return CLPlatform.getBuiltIn();
    }
    return Objects.requireNonNull(
        CLPlatform.getDefault(platform -> platform.getName().contains(name)),
        () -> "no platform is named " + name + ": " + CLPlatform.getDriverNotes());
  }

  @AfterEach
  void tearDown() {
    context.close();
    Thread.setDefaultUncaughtExceptionHandler(null);
    assertEquals(List.of(), List.copyOf(uncaught));
  }

  /** Builds source whose kernel is named k. */
  CLKernel buildKernel(String source) {
    return context.createProgram(source).build().createCLKernel("k");
  }

  CLBuffer<IntBuffer> createBufferOf(int... values) {
    return context.createBuffer(
        Buffers.newDirectIntBuffer(values), Mem.READ_WRITE, Mem.COPY_BUFFER);
  }

  /** Creates an image whose pixels, as ints, count up from 0. */
  CLImage2d<IntBuffer> createIndexImage(int width, int height) {
    return context.createImage2d(
        Buffers.newDirectIntBuffer(createRange(width * height)),
        width,
        height,
        RGBA8,
        Mem.COPY_BUFFER);
  }

  /** Reads the buffer from the device. */
  int[] readInts(CLBuffer<?> buffer) {
    int[] values = new int[(int) buffer.getCLSize() / Integer.BYTES];
    queue.putReadArray(buffer, 0, values);
    return values;
  }

  /** Blocks the queue's later commands until the event is set. */
  CLUserEvent blockQueue() {
    CLUserEvent gate = CLUserEvent.create(context);
    queue.putWaitForEvents(new CLEventList(gate), false);
    return gate;
  }

  static int[] createRange(int count) {
    return IntStream.range(0, count).toArray();
  }

  static int[] toIntArray(IntBuffer buffer) {
    return IntStream.range(0, buffer.limit()).map(buffer::get).toArray();
  }

  static void assertInts(int[] actual, int... expected) {
    assertArrayEquals(expected, actual);
  }

  static void assertContains(String text, String... parts) {
    for (String part : parts) {
      assertTrue(text.contains(part), () -> "'" + part + "' is not in: " + text);
    }
  }

  static <T extends Throwable> T assertThrowsWithMessage(
      Class<T> type, Executable call, String... parts) {
    T thrown = assertThrows(type, call);
    assertContains(String.valueOf(thrown.getMessage()), parts);
    return thrown;
  }

  /** Runs the collector until the condition holds. The test's timeout bounds the wait. */
  static void collectUntil(BooleanSupplier condition) throws InterruptedException {
    do {
      System.gc();
      Thread.sleep(5);
    } while (!condition.getAsBoolean());
  }

  /** Runs the action on several threads concurrently, and throws what any of them did. */
  static void runConcurrently(int threads, Consumer<Integer> action) throws Exception {
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    try {
      List<Callable<Object>> tasks =
          IntStream.range(0, threads)
              .mapToObj(thread -> Executors.callable(() -> action.accept(thread)))
              .toList();
      for (Future<Object> outcome : pool.invokeAll(tasks)) {
        outcome.get();
      }
    } finally {
      pool.shutdownNow();
    }
  }
}
