package dev.clove;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.clove.CLDevice.Type;
import dev.clove.CLEvent.ExecutionStatus;
import dev.clove.CLException.CLInvalidEventException;
import dev.clove.CLException.CLInvalidMemObjectException;
import dev.clove.CLException.CLInvalidOperationException;
import dev.clove.CLException.CLInvalidValueException;
import dev.clove.CLImageFormat.ChannelOrder;
import dev.clove.CLImageFormat.ChannelType;
import dev.clove.CLMemory.Mem;
import dev.clove.CLProgram.Status;
import dev.clove.util.Buffers;
import dev.clove.util.CLUtil;
import dev.clove.util.MultiQueueBarrier;
import dev.clove.util.concurrent.CLCommandQueuePool;
import dev.clove.util.concurrent.CLQueueContext.CLSimpleQueueContext;
import dev.clove.util.concurrent.CLQueueContextFactory;
import dev.clove.util.concurrent.CLTask;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** JOCL's defects, each with the correct behavior. */
@Tag("anyDevice")
class JoclDefectsTest extends Fixture {
  private final CLBuffer<IntBuffer> buffer = createBufferOf(1, 2, 3, 4);

  @Test
  void rejectsNonZeroPosition() {
    IntBuffer moved = buffer.getBuffer().position(1);
    List<Executable> calls =
        List.of(
            () -> queue.putWriteBuffer(buffer, true),
            () -> queue.putReadBuffer(buffer, true),
            () -> queue.putReadImage(createIndexImage(2, 2).cloneWith(moved), true),
            () -> context.createBuffer(moved, Mem.COPY_BUFFER),
            () -> context.createBuffer(moved, Mem.USE_BUFFER));
    calls.forEach(call -> assertThrowsWithMessage(IllegalArgumentException.class, call, "rewind"));
  }

  @Test
  void checksRegionsAgainstNioBuffer() {
    IntBuffer small = Buffers.newDirectIntBuffer(4).limit(3);
    CLImage2d<IntBuffer> image = createIndexImage(2, 2);
    List<Executable> calls =
        List.of(
            () -> queue.putReadImage(image.cloneWith(small), true),
            () -> queue.putWriteImage(image.cloneWith(small), true),
            () -> queue.putReadImage(image.cloneWith(image.getBuffer().asReadOnlyBuffer()), true),
            () ->
                queue.putReadBufferRect(
                    buffer.cloneWith(small), 0, 0, 0, 0, 8, 2, true, null, null),
            () -> queue.putWriteBufferRect(buffer, 0, 0, 0, 1, 8, 2, true, null, null),
            () -> context.createImage2d(small, 2, 2, RGBA8, Mem.COPY_BUFFER),
            () -> context.createImage2d(small, 2, 2, RGBA8, Mem.USE_BUFFER));
    calls.forEach(call -> assertThrows(CLException.class, call));
    assertInts(toIntArray(small.clear()), 0, 0, 0, 0);
  }

  @Test
  void retainsNioBufferUntilCommandCompletes() throws Exception {
    CLUserEvent gate = blockQueue();
    CLBuffer<IntBuffer> clone =
        buffer.cloneWith(Buffers.newDirectIntBuffer(new int[] {5, 6, 7, 8}));
    WeakReference<IntBuffer> host = new WeakReference<>(clone.getBuffer());
    queue.putWriteBuffer(clone, false);
    clone.use(null);
    System.gc();
    assertNotNull(host.get());
    gate.setComplete();
    assertInts(readInts(buffer), 5, 6, 7, 8);
    collectUntil(() -> host.get() == null);
  }

  @Test
  void retainsUsedNioBufferUntilRelease() throws Exception {
    CLBuffer<IntBuffer> shared = context.createIntBuffer(4, Mem.USE_BUFFER);
    WeakReference<IntBuffer> host = new WeakReference<>(shared.getBuffer());
    shared.use(null);
    System.gc();
    assertNotNull(host.get());
    shared.release();
    collectUntil(() -> host.get() == null);
  }

  @Test
  void rejectsUseAfterReleaseAndFreesOnce() {
    CLBuffer<?> clone = buffer.cloneWith(null);
    clone.release();
    CLBuffer<IntBuffer> next = createBufferOf(9);
    assertThrowsWithMessage(
        CLInvalidMemObjectException.class, () -> queue.putReadBuffer(buffer, true), "released");
    assertThrows(CLInvalidMemObjectException.class, buffer::getMapCount);
    buffer.release();
    assertInts(readInts(next), 9);
  }

  @Test
  void supportsSizesBeyond32Bits() {
    assertThrowsWithMessage(
        IllegalArgumentException.class,
        () -> context.createFloatBuffer((1 << 30) + 1),
        "4294967300 bytes");
    long offset = 1L << 31;
    CLBuffer<?> huge = context.createBuffer(offset + 4096);
    queue.putCopyBuffer(buffer, huge, 0, offset, 16, null, null);
    CLSubBuffer<?> end = huge.createSubBuffer(offset, 16);
    assertInts(readInts(end), 1, 2, 3, 4);
    assertEquals(offset, end.getCLOffsetLong());
    assertEquals(2, queue.putMapBuffer(huge, CLMemory.Map.READ, offset, 16, true).getInt(4));
    assertThrows(ArithmeticException.class, huge::getCLCapacity);
    assertThrows(ArithmeticException.class, end::getCLOffset);
    assertThrowsWithMessage(
        CLInvalidValueException.class,
        () -> queue.putMapBuffer(huge, CLMemory.Map.READ, true),
        "2 GiB");
    assertEquals(1, huge.getMapCount());
  }

  @Test
  void returnsNioBufferSizeForImage() {
    CLImage2d<FloatBuffer> image =
        context.createImage2d(
            Buffers.newDirectFloatBuffer(24),
            3,
            2,
            new CLImageFormat(ChannelOrder.RGBA, ChannelType.FLOAT));
    assertInts(
        new int[] {image.getNIOSize(), image.getElementSize(), image.getCLCapacity()}, 96, 16, 24);
  }

  @Test
  void rejectsCommandWithFullEventList() {
    CLUserEvent member = CLUserEvent.create(context);
    CLEventList full = new CLEventList(member);
    assertThrowsWithMessage(
        IndexOutOfBoundsException.class,
        () -> queue.putFillBuffer(buffer, IntBuffer.allocate(1), 0, 16, null, full),
        "full");
    assertSame(member, full.getEvent(0));
    assertInts(readInts(buffer), 1, 2, 3, 4);
  }

  @Test
  void acceptsEmptyWaitList() {
    CLEventList events = new CLEventList(1);
    queue
        .putWaitForEvents(events, true)
        .putWaitForEvents(events, false)
        .putReadBuffer(buffer, true, events, events);
    assertTrue(events.getEvent(0).isComplete());
  }

  @Test
  void waitsForSubrangeOfEvents() {
    CLEventList events =
        new CLEventList(CLUserEvent.create(context).setComplete(), CLUserEvent.create(context));
    events.waitForEvents(0, 1);
    assertThrows(IndexOutOfBoundsException.class, () -> events.waitForEvents(1, 2));
  }

  @Test
  void throwsEveryError() {
    CLUserEvent event = CLUserEvent.create(context).setStatus(ExecutionStatus.ERROR);
    assertThrows(CLException.class, new CLEventList(event)::waitForEvents);
    assertThrows(CLInvalidOperationException.class, event::setComplete);
    event.release();
    buffer.release();
    assertThrows(CLInvalidEventException.class, () -> event.registerCallback((_, _) -> {}));
    assertThrows(
        CLInvalidMemObjectException.class, () -> buffer.registerDestructorCallback(memory -> {}));
    assertThrowsWithMessage(
        CLException.class, () -> CLException.checkForError(-9999, "my words"), "my words", "-9999");
  }

  @Test
  void mapsImageWithRowPitch() {
    CLImage2d<IntBuffer> image = createIndexImage(4, 3);
    long[] rowPitch = new long[1];
    ByteBuffer mapped =
        queue.putMapImage(image, CLMemory.Map.READ, 1, 1, 2, 2, true, null, null, rowPitch, null);
    assertEquals(image.getRowPitch(), rowPitch[0]);
    assertEquals(rowPitch[0] + 8, mapped.capacity());
    assertInts(new int[] {mapped.getInt(0), mapped.getInt((int) rowPitch[0] + 4)}, 5, 10);
    queue.putUnmapMemory(image, mapped).finish();
    assertEquals(0, image.getMapCount());
  }

  @Test
  void appliesPitchesToRectangles() {
    CLBuffer<IntBuffer> grid = createBufferOf(createRange(6));
    queue.putWriteBufferRect(grid, 4, 0, 0, 0, 4, 2, 12, 0, 8, 0, true, null, null);
    assertInts(readInts(grid), 0, 0, 2, 3, 2, 5);
    queue.putReadBufferRect(grid, 8, 0, 0, 0, 4, 2, 12, 0, 16, 0, true, null, null);
    assertInts(toIntArray(grid.getBuffer()), 2, 1, 2, 3, 5, 5);
  }

  @Test
  void listsEverySupportedFormatOnce() {
    List<CLImageFormat> formats = List.of(context.getSupportedImage2dFormats());
    assertEquals(formats.size(), Set.copyOf(formats).size());
    assertEquals(
        Native.getImageFormats(context, 0, CL.CL_MEM_OBJECT_IMAGE2D).length, formats.size());
    assertTrue(
        formats.contains(RGBA8) && List.of(context.getSupportedImage3dFormats()).contains(RGBA8));
    formats.forEach(
        format -> assertEquals(format, context.createImage2d(1, 1, format).getFormat()));
  }

  @Test
  void removesOnlySpecifiedErrorHandler() {
    List<Integer> reported = new CopyOnWriteArrayList<>();
    List<CLErrorHandler> handlers =
        IntStream.range(0, 4).<CLErrorHandler>mapToObj(i -> (_, _, _) -> reported.add(i)).toList();
    handlers.forEach(context::addCLErrorHandler);
    context.removeCLErrorHandler(handlers.get(1));
    assertThrows(
        CLException.class,
        queue.putNativeKernel(memory -> {
          throw new IOException();
        })
            ::finish);
    assertEquals(List.of(0, 2, 3), reported);
  }

  @Test
  void buildsConcurrentlyWithCurrentStatus() throws Exception {
    CLProgram broken = context.createProgram("not a program");
    assertThrows(CLException.class, () -> broken.build("-no-such-option"));
    BlockingQueue<Status> outcomes = new LinkedBlockingQueue<>();
    CompletableFuture<Void> released = new CompletableFuture<>();
    broken.build(program -> {
      outcomes.add(program.getBuildStatus(device));
      released.join();
    });
    assertEquals(Status.BUILD_ERROR, outcomes.take());

    CLProgram good =
        context.createProgram(COUNT).build(program -> outcomes.add(program.getBuildStatus(device)));
    assertNotEquals(Status.BUILD_NONE, good.getBuildStatus(device));
    assertEquals(Status.BUILD_SUCCESS, outcomes.take());
    released.complete(null);
  }

  @Test
  void preservesNonAsciiText() throws Exception {
    String source = "// 日本語 😀\r\n" + COUNT;
    CLProgram program =
        context
            .createProgram(new ByteArrayInputStream(source.getBytes(StandardCharsets.UTF_8)))
            .build();
    assertEquals(source.replace("\r", "") + "\n", program.getSource());
    assertEquals(Set.of("k"), program.createCLKernels().keySet());
    assertEquals("x", CLUtil.clString2JavaString(new byte[] {'x', 0}, 2));
    assertEquals("Maker 7", new CLVersion("OpenCL 1.1 Maker 7").getImplVersion());
  }

  @Test
  void sharesQueueAndKernelBetweenThreads() throws Exception {
    CLBuffer<IntBuffer> counts = createBufferOf(0, 0, 0, 0);
    CLKernel kernel =
        buildKernel("kernel void k(global int* counts) { counts[get_global_id(0)]++; }")
            .putArg(counts);
    runConcurrently(
        4,
        thread ->
            IntStream.range(0, 500).forEach(i -> queue.put1DRangeKernel(kernel, thread, 1, 0)));
    assertInts(readInts(counts), 500, 500, 500, 500);
  }

  @Test
  void routesListenerExceptionToUncaughtHandler() throws Exception {
    buffer.registerDestructorCallback(memory -> {
      throw new IllegalStateException("destructor");
    });
    buffer.release();
    CLUserEvent.create(context)
        .setComplete()
        .registerCallback((event, status) -> {
          throw new IllegalStateException("event");
        });
    assertEquals(
        Set.of("destructor", "event"),
        Set.of(uncaught.take().getMessage(), uncaught.take().getMessage()));
  }

  @Test
  void releasesSubBuffersOfCloneAndPreservesPosition() {
    buffer.getBuffer().position(3);
    CLSubBuffer<IntBuffer> child = buffer.cloneWith(buffer.getBuffer()).createSubBuffer(0, 2);
    assertInts(toIntArray(child.getBuffer()), 1, 2);
    assertEquals(3, buffer.getBuffer().position());
    context.release();
    assertTrue(child.isReleased());
  }

  @Test
  void waitsForQueueAtBarrier() {
    queue.putNativeKernel(memory -> Thread.sleep(30));
    CLEventList events = new CLEventList(1);
    new MultiQueueBarrier(1).waitFor(queue.putMarker(events));
    assertTrue(events.getEvent(0).isComplete());
  }

  @Test
  void waitsForPoolTasksBeforeRelease() throws Exception {
    CLCommandQueuePool<CLSimpleQueueContext> pool =
        CLCommandQueuePool.create(CLQueueContextFactory.createSimple(COUNT), List.of(queue));
    CLTask<CLSimpleQueueContext, CLProgram> slow =
        state -> {
          state.queue.putNativeKernel(memory -> Thread.sleep(30)).finish();
          return state.isReleased() ? null : state.program;
        };
    Future<CLProgram> before = pool.submit(slow);
    Future<CLProgram> after =
        pool.switchContext(CLQueueContextFactory.createSimple(COUNT)).submit(slow);
    pool.release();
    assertTrue(before.get().isReleased() && after.get().isReleased() && queue.isReleased());
    assertNotEquals(before.get(), after.get());
  }

  @Test
  void handlesApiEdgeCases() {
    assertEquals(Type.CPU, CLPlatform.getBuiltIn().getMaxFlopsDevice().getType());
    context.getDevices()[0] = null;
    assertEquals(device, context.getDevices()[0]);
    assertThrows(NoSuchElementException.class, new CLEventList(1).iterator()::next);
    assertThrows(IllegalArgumentException.class, () -> CLContext.create(new CLDevice[0]));
  }
}
