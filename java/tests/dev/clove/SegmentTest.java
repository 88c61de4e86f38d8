package dev.clove;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.clove.CLMemory.Map;
import dev.clove.CLMemory.Mem;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ReadOnlyBufferException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Memory segments as buffers, in transfers, as mappings and in native kernels. */
@Tag("anyDevice")
class SegmentTest extends Fixture {
  private final Arena arena = Arena.ofAuto();

  @Test
  void pairsBufferWithSegment() {
    MemorySegment host = arena.allocateFrom(JAVA_INT, 1, 2, 3);
    CLBuffer<?> buffer = context.createBuffer(host);
    assertSame(host, buffer.getSegment());
    assertInts(readInts(buffer), 0, 0, 0);
    assertInts(readInts(context.createBuffer(host, Mem.COPY_BUFFER)), 1, 2, 3);
    queue
        .putWriteBuffer(buffer, false)
        .put1DRangeKernel(buildKernel(COUNT).putArg(buffer), 0, 3, 0)
        .putReadBuffer(buffer, true);
    assertInts(host.toArray(JAVA_INT), 1, 3, 5);
  }

  @Test
  void pairsSubBufferWithSlice() {
    int alignment = (int) device.getMemBaseAddrAlign() / 8;
    MemorySegment host = arena.allocate(2L * alignment);
    CLBuffer<?> parent = context.createBuffer(host);
    queue.putWriteArray(parent, alignment, new int[] {7});
    queue.putReadBuffer(parent.createSubBuffer(alignment, 4), true);
    assertEquals(7, host.get(JAVA_INT, alignment));
  }

  @Test
  void transfersNativeAndHeapSegments() {
    CLBuffer<?> buffer = context.createBuffer(12);
    MemorySegment nativeResult = arena.allocate(JAVA_INT, 2);
    int[] heapResult = new int[3];
    CLEventList events = new CLEventList(1);
    queue
        .putWriteBufferAt(buffer, 0, arena.allocateFrom(JAVA_INT, 1, 2).asReadOnly(), false)
        .putWriteBufferAt(buffer, 8, MemorySegment.ofArray(new int[] {9, 3}).asSlice(4), true)
        .putReadBufferAt(buffer, 4, nativeResult, false)
        .putReadBufferAt(buffer, 0, MemorySegment.ofArray(heapResult), true, null, events);
    assertInts(nativeResult.toArray(JAVA_INT), 2, 3);
    assertInts(heapResult, 1, 2, 3);
    assertTrue(events.getEvent(0).isComplete());
  }

  @Test
  void rejectsSegmentsThatCommandCannotUse() {
    CLBuffer<?> buffer = context.createBuffer(4);
    MemorySegment heap = MemorySegment.ofArray(new int[1]);
    assertThrowsWithMessage(
        IllegalArgumentException.class, () -> context.createBuffer(heap), "Arena");
    assertThrowsWithMessage(
        IllegalArgumentException.class,
        () -> queue.putReadBufferAt(buffer, 0, heap, false),
        "blocking");
    assertThrows(
        IllegalArgumentException.class,
        () -> queue.putReadBufferAt(buffer, 0, heap.asReadOnly(), true));
    assertThrowsWithMessage(
        CLException.class,
        () -> queue.putReadBufferAt(buffer, 0, arena.allocate(4).asReadOnly(), true),
        "read-only");
    assertEquals(0, buffer.getMapCount());
  }

  @Test
  void transfersAndMapsImage() {
    CLImage2d<?> image = context.createImage2d(2, 2, RGBA8);
    MemorySegment result = arena.allocate(JAVA_INT, 4);
    queue.putWriteImage(
        image,
        arena.allocateFrom(JAVA_INT, 1, 2, 3, 4),
        image.getRegion(),
        0,
        0,
        false,
        null,
        null);
    MemorySegment mapped =
        queue.putMapSegment(image, Map.READ_WRITE, image.getRegion(), true, null, null);
    mapped.set(JAVA_INT, image.getRowPitch(), 7);
    queue
        .putUnmapMemory(image, mapped)
        .putReadImage(image, result, image.getRegion(), 0, 0, true, null, null);
    assertInts(result.toArray(JAVA_INT), 1, 2, 7, 4);
  }

  /** Only the last page is touched, so this takes address space and no memory. */
  @Test
  @Tag("cpu")
  void mapsBufferLargerThanByteBuffer() {
    long offset = 1L << 31;
    CLBuffer<?> buffer = context.createBuffer(offset + 4);
    MemorySegment mapped = queue.putMapSegment(buffer, Map.WRITE, true);
    mapped.set(JAVA_INT, offset, 20);
    queue
        .putUnmapMemory(buffer, mapped)
        .putSegmentKernel(
            memory -> memory[0].set(JAVA_INT, offset, memory[0].get(JAVA_INT, offset) + 1), buffer)
        .finish();
    assertThrowsWithMessage(
        CLException.class, () -> queue.putNativeKernel(_ -> {}, buffer), "putSegmentKernel");
    context.release();
    System.gc();
    assertEquals(21, mapped.get(JAVA_INT, offset));
  }

  @Test
  @Tag("cpu")
  void usesReadOnlyMappedFileWithoutCopying(@TempDir Path directory) throws Exception {
    long size = 5L << 30;
    try (Arena fileArena = Arena.ofConfined();
        FileChannel file =
            FileChannel.open(
                directory.resolve("sparse"),
                StandardOpenOption.CREATE_NEW,
                StandardOpenOption.READ,
                StandardOpenOption.WRITE)) {
      file.write(arena.allocateFrom(JAVA_INT, 42).asByteBuffer(), size - 4);
      MemorySegment contents = file.map(MapMode.READ_ONLY, 0, size, fileArena);
      CLBuffer<?> input = context.createBuffer(contents, Mem.USE_BUFFER, Mem.READ_ONLY);
      CLBuffer<?> output = context.createBuffer(4);
      CLKernel copy =
          buildKernel(
              "kernel void k(global int* to, global int* from, long i, long j) { to[i] = from[j];"
                  + " }");
      queue.putTask(copy.setArgs(output, input, 0L, size / 4 - 1));
      assertInts(readInts(output), 42);

      queue.putTask(copy.setArgs(input, output, size / 4 - 1, 0L));
      assertThrowsWithMessage(CLException.class, queue::finish, "'to'", "read-only");

      MemorySegment mapped = queue.putMapSegment(input, Map.READ, true);
      assertEquals(contents.address(), mapped.address());
      assertTrue(mapped.isReadOnly());
      queue.putUnmapMemory(input, mapped).finish();
      assertThrows(CLException.class, () -> queue.putMapSegment(input, Map.WRITE, true));
    }
  }

  @Test
  void givesNativeKernelReadOnlyViewOfReadOnlyMemory() {
    try (Arena confined = Arena.ofConfined()) {
      for (Arena source : List.of(arena, confined)) {
        CLBuffer<?> buffer =
            context.createBuffer(source.allocate(4).asReadOnly(), Mem.USE_BUFFER, Mem.READ_ONLY);
        queue.putNativeKernel(
            memory -> assertThrows(ReadOnlyBufferException.class, () -> memory[0].putInt(1)),
            buffer);
        assertInts(readInts(buffer), 0);
      }
    }
  }
}
