package dev.clove;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.clove.CLCommandQueue.Mode;
import dev.clove.CLEvent.ExecutionStatus;
import dev.clove.CLException.CLInvalidValueException;
import dev.clove.CLException.CLMemCopyOverlapException;
import dev.clove.CLMemory.Mem;
import dev.clove.util.Buffers;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Reading, writing, copying, filling and mapping buffers. */
@Tag("anyDevice")
class TransferTest extends Fixture {

  @Test
  void transfersUpToLimitAndPreservesPosition() {
    CLBuffer<IntBuffer> buffer = context.createIntBuffer(4);
    buffer.getBuffer().put(new int[] {1, 2, 3, 4}).rewind().limit(2);
    assertSame(queue, queue.putWriteBuffer(buffer, true));
    assertInts(readInts(buffer), 1, 2, 0, 0);
    assertInts(new int[] {buffer.getBuffer().position(), buffer.getBuffer().limit()}, 0, 2);
    queue.putReadBuffer(buffer.cloneWith(buffer.getBuffer().limit(3)), true);
    assertInts(toIntArray(buffer.getBuffer().clear()), 1, 2, 0, 4);
  }

  @Test
  void rejectsMissingOrOversizedNioBuffer() {
    CLBuffer<?> buffer = context.createBuffer(8);
    assertThrows(CLInvalidValueException.class, () -> queue.putReadBuffer(buffer, true));
    assertThrows(
        CLInvalidValueException.class,
        () -> queue.putWriteBuffer(buffer.cloneWith(Buffers.newDirectIntBuffer(3)), true));
  }

  @Test
  void transfersFromPositionAtOffset() {
    CLBuffer<IntBuffer> buffer = createBufferOf(0, 0, 0, 0);
    IntBuffer host = Buffers.newDirectIntBuffer(new int[] {1, 2, 3}).position(1);
    queue.putWriteBufferAt(buffer, 4, host, false).putReadBufferAt(buffer, 8, host, true);
    assertInts(readInts(buffer), 0, 2, 3, 0);
    assertInts(toIntArray(host), 1, 3, 0);
    assertThrows(
        CLInvalidValueException.class, () -> queue.putReadBufferAt(buffer, 12, host, true));
  }

  @Test
  void roundTripsArraysOfEveryType() {
    CLBuffer<?> buffer = context.createBuffer(32);
    queue
        .putWriteArray(buffer, 0, new byte[] {1, 2})
        .putWriteArray(buffer, 2, new short[] {3})
        .putWriteArray(buffer, 4, new int[] {4})
        .putWriteArray(buffer, 8, new long[] {5})
        .putWriteArray(buffer, 16, new float[] {6})
        .putWriteArray(buffer, 24, new double[] {7});
    byte[] bytes = new byte[2];
    short[] shorts = new short[1];
    long[] longs = new long[1];
    float[] floats = new float[1];
    double[] doubles = new double[1];
    queue
        .putReadArray(buffer, 0, bytes)
        .putReadArray(buffer, 2, shorts)
        .putReadArray(buffer, 8, longs)
        .putReadArray(buffer, 16, floats)
        .putReadArray(buffer, 24, doubles);
    assertArrayEquals(
        new double[] {1, 2, 3, 4, 5, 6, 7},
        new double[] {
          bytes[0], bytes[1], shorts[0], readInts(buffer)[1], longs[0], floats[0], doubles[0]
        });
    assertEquals(0, buffer.getMapCount());
  }

  @Test
  void transfersEmptyArrayAtAnyValidOffset() {
    CLBuffer<IntBuffer> buffer = createBufferOf(1, 2);
    for (long offset : new long[] {0, 8}) {
      queue.putWriteArray(buffer, offset, new int[0]).putReadArray(buffer, offset, new byte[0]);
    }
    assertInts(readInts(buffer), 1, 2);
    assertThrowsWithMessage(
        CLException.class, () -> queue.putWriteArray(buffer, 9, new int[0]), "offset 9");
  }

  @Test
  void measuresCopiesAndFillsInBytes() {
    CLBuffer<IntBuffer> from = createBufferOf(1, 2, 3);
    CLBuffer<?> to = context.createBuffer(24);
    queue
        .putCopyBuffer(from, to)
        .putCopyBuffer(from, to, 8, 12, 4, null)
        .putFillBuffer(to, IntBuffer.wrap(new int[] {8, 9}), 16, 8, null, null)
        .putMigrateMemory(to);
    assertInts(readInts(to), 1, 2, 3, 3, 8, 9);
    assertThrows(CLMemCopyOverlapException.class, () -> queue.putCopyBuffer(to, to, 0, 4, 8, null));
    assertThrows(
        CLInvalidValueException.class, () -> queue.putFillBuffer(to, ByteBuffer.allocate(3)));
  }

  @Test
  void copiesBoxesWithPitches() {
    CLBuffer<IntBuffer> from = createBufferOf(createRange(27));
    CLBuffer<?> to = context.createBuffer(16);
    queue.putCopyBufferRect(from, to, 4, 1, 1, 0, 0, 0, 4, 2, 2, 12, 36, 0, 0, null, null);
    assertInts(readInts(to), 13, 16, 22, 25);
    queue.putCopyBufferRect(from, to, 0, 2, 0, 1, 8, 1, null, null);
    assertInts(readInts(to), 13, 16, 4, 5);
  }

  @Test
  void mapsWithoutCopying() {
    CLBuffer<IntBuffer> buffer = createBufferOf(1, 2, 3);
    ByteBuffer whole = queue.putMapBuffer(buffer, CLMemory.Map.READ, true);
    ByteBuffer part = queue.putMapBuffer(buffer, CLMemory.Map.WRITE, 4, 4, true);
    assertInts(new int[] {whole.capacity(), part.capacity(), buffer.getMapCount()}, 12, 4, 2);
    part.putInt(7);
    assertEquals(7, whole.getInt(4));
    queue.putUnmapMemory(buffer, part).putUnmapMemory(buffer, whole.asIntBuffer()).finish();
    assertEquals(0, buffer.getMapCount());
    assertInts(readInts(buffer), 1, 7, 3);
    assertInts(toIntArray(buffer.getBuffer()), 1, 2, 3);
    assertThrows(CLInvalidValueException.class, () -> queue.putUnmapMemory(buffer, whole));
  }

  @Test
  void returnsIndependentBuffersForSameOffset() {
    CLBuffer<IntBuffer> buffer = createBufferOf(1, 2, 3);
    ByteBuffer first = queue.putMapBuffer(buffer, CLMemory.Map.READ, true);
    first.order(ByteOrder.BIG_ENDIAN).limit(8).position(4);
    ByteBuffer again = queue.putMapBuffer(buffer, CLMemory.Map.READ, true);
    ByteBuffer shorter = queue.putMapBuffer(buffer, CLMemory.Map.READ, 0, 4, true);
    assertInts(toIntArray(again.asIntBuffer()), 1, 2, 3);
    assertInts(toIntArray(shorter.asIntBuffer()), 1);
    assertEquals(4, first.position());
  }

  @Test
  void discardsFailedMapping() {
    CLBuffer<IntBuffer> buffer = createBufferOf(1);
    CLEventList failed =
        new CLEventList(CLUserEvent.create(context).setStatus(ExecutionStatus.ERROR));
    for (CLEventList events : Arrays.asList(null, new CLEventList(1))) {
      assertThrows(
          CLException.class,
          () -> queue.putMapBuffer(buffer, CLMemory.Map.READ, true, failed, events));
      assertEquals(0, buffer.getMapCount());
    }
  }

  /**
   * Drives random commands over several queues and devices, beside plain arrays that do the same.
   */
  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void matchesModelOnRandomCommands(long seed) {
    Random random = new Random(seed);
    int size = 64;
    int steps = 400;
    CLDevice cpu = CLPlatform.getBuiltIn().getMaxFlopsDevice();
    try (CLContext split =
            CLContext.create(
                device.equals(cpu)
                    ? cpu.createSubDevicesEqually(1)
                    : new CLDevice[] {device, cpu});
        CLEventList events = new CLEventList(steps + 1)) {
      List<CLCommandQueue> queues =
          Arrays.stream(split.getDevices())
              .flatMap(part ->
                  Stream.of(
                      part.createCommandQueue(), part.createCommandQueue(Mode.OUT_OF_ORDER_MODE)))
              .toList();
      List<CLBuffer<IntBuffer>> buffers =
          List.of(
              split.createIntBuffer(size),
              split.createIntBuffer(size, Mem.USE_BUFFER),
              split.createIntBuffer(size, Mem.ALLOCATE_BUFFER));
      int[][] model = new int[buffers.size()][size];
      List<Runnable> checks = new ArrayList<>();
      queues.get(0).putMarker(events);
      for (int step = 0; step < steps; step++) {
        CLCommandQueue chosen = queues.get(random.nextInt(queues.size()));
        CLEventList previous = new CLEventList(events.getEvent(step));
        int index = random.nextInt(buffers.size());
        int next = (index + 1) % buffers.size();
        CLBuffer<IntBuffer> buffer = buffers.get(index);
        int start = random.nextInt(size);
        int count = 1 + random.nextInt(size - start);
        int[] values = random.ints(count).toArray();
        IntBuffer host = Buffers.newDirectIntBuffer(values);
        switch (random.nextInt(5)) {
          case 0 -> {
            chosen.putWriteBufferAt(buffer, 4 * start, host, false, previous, events);
            System.arraycopy(values, 0, model[index], start, count);
          }
          case 1 -> {
            chosen.putCopyBuffer(
                buffer, buffers.get(next), 4 * start, 0, 4 * count, previous, events);
            System.arraycopy(model[index], start, model[next], 0, count);
          }
          case 2 -> {
            chosen.putFillBuffer(buffer, host.limit(1), 4 * start, 4 * count, previous, events);
            Arrays.fill(model[index], start, start + count, values[0]);
          }
          case 3 -> {
            chosen.putNativeKernel(
                memory -> memory[0].putInt(4 * start, ~memory[0].getInt(4 * start)),
                previous,
                events,
                buffer);
            model[index][start] = ~model[index][start];
          }
          default -> {
            chosen.putReadBufferAt(
                buffer, 4 * start, host, random.nextInt(8) == 0, previous, events);
            int[] expected = Arrays.copyOfRange(model[index], start, start + count);
            checks.add(() -> assertArrayEquals(expected, toIntArray(host)));
          }
        }
      }
      events.waitForEvents();
      checks.forEach(Runnable::run);
      for (int index = 0; index < buffers.size(); index++) {
        queues.get(0).putReadBuffer(buffers.get(index), true);
        assertArrayEquals(model[index], toIntArray(buffers.get(index).getBuffer()));
      }
    }
  }
}
