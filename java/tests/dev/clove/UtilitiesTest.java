package dev.clove;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.clove.util.Buffers;
import dev.clove.util.CLMultiContext;
import dev.clove.util.MultiQueueBarrier;
import dev.clove.util.Platform;
import dev.clove.util.PointerBuffer;
import dev.clove.util.concurrent.CLCommandQueuePool;
import dev.clove.util.concurrent.CLQueueContext.CLSimpleQueueContext;
import dev.clove.util.concurrent.CLQueueContextFactory;
import dev.clove.util.concurrent.CLTask;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The classes of dev.clove.util and dev.clove.util.concurrent. */
@Tag("anyDevice")
class UtilitiesTest extends Fixture {

  @Test
  void preservesByteOrderInSlices() {
    ByteBuffer bytes = Buffers.newDirectByteBuffer(new byte[] {9, 1, 0, 0, 0, 9}, 1, 4);
    assertEquals(1, Buffers.slice(bytes).getInt());
    assertEquals(1 << 24, Buffers.slice(bytes.order(ByteOrder.BIG_ENDIAN), 0, 4).getInt());
    assertEquals(Buffers.SIZEOF_DOUBLE, Buffers.sizeOfBufferElem(Buffers.newDirectDoubleBuffer(1)));
  }

  @Test
  void copiesToDirectBufferAndPreservesSource() {
    IntBuffer heap = IntBuffer.wrap(createRange(4)).position(1);
    IntBuffer copy = Buffers.copyIntBuffer(heap);
    assertInts(toIntArray(copy), 1, 2, 3);
    assertEquals(List.of(false, true), List.of(Buffers.isDirect(heap), Buffers.isDirect(copy)));
    assertInts(new int[] {Buffers.remainingBytes(heap), Buffers.remainingBytes(copy)}, 12, 12);
  }

  @Test
  void describesHost() {
    assertEquals(
        Subprocess.PLATFORM.split("-")[0].toUpperCase(Locale.ROOT), Platform.getOSType().name());
    assertEquals(
        List.of(false, true, true),
        List.of(Platform.is32Bit(), Platform.is64Bit(), Platform.isLittleEndian()));
  }

  @Test
  void describesVersionsAndDevices() {
    JoclVersion version = JoclVersion.getInstance();
    assertContains(
        version.getAllVersions(null).toString(), "Clove ", System.getProperty("java.version"));
    assertContains(
        version.getOpenCLTextInfo(new StringBuilder("prefix")).toString(),
        "prefix",
        device.getName());
  }

  @Test
  void fillsAndFlipsPointerBuffer() {
    PointerBuffer sizes = PointerBuffer.allocateDirect(3).put(8).put(4).flip();
    long[] read = new long[2];
    assertEquals(0, sizes.get(read, 0, 2).remaining());
    assertEquals(List.of(8L, 4L), List.of(read[0], read[1]));
    assertInts(new int[] {sizes.clear().remaining(), sizes.limit(1).remaining()}, 3, 1);
  }

  @Test
  void reusesBarrierAndRejectsOtherQueues() throws Exception {
    CLCommandQueue other = device.createCommandQueue();
    MultiQueueBarrier barrier = new MultiQueueBarrier(queue, other);
    assertFalse(barrier.waitFor(queue).await(0, TimeUnit.SECONDS));
    assertEquals(2, barrier.waitFor(other, new CLEventList(0)).await().getCount());
    assertThrows(
        IllegalArgumentException.class, () -> barrier.waitFor(device.createCommandQueue()));
  }

  @Test
  @Tag("cpu")
  void runsPoolTasksWithPerQueueKernels() throws Exception {
    try (CLMultiContext contexts =
            CLMultiContext.create(List.of(device.createSubDevicesEqually(1)));
        CLCommandQueuePool<CLSimpleQueueContext> pool =
            CLCommandQueuePool.create(CLQueueContextFactory.createSimple(COUNT), contexts)) {
      assertEquals(device.getMaxComputeUnits(), pool.getSize());
      pool.setFinishAction(CLCommandQueuePool.FinishAction.FINISH);
      CLTask<CLSimpleQueueContext, IntBuffer> task =
          state -> {
            CLBuffer<IntBuffer> buffer = state.getCLContext().createIntBuffer(100);
            state
                .getQueue()
                .put1DRangeKernel(state.getKernel("k").setArg(0, buffer), 0, 100, 0)
                .putReadBuffer(buffer, false);
            return buffer.getBuffer();
          };
      for (Future<IntBuffer> result : pool.invokeAll(Collections.nCopies(8, task))) {
        assertArrayEquals(createRange(100), toIntArray(result.get()));
      }
      Future<Object> selfWait =
          pool.submit(state -> pool.switchContext(CLQueueContextFactory.createSimple(COUNT)));
      assertInstanceOf(
          IllegalStateException.class,
          assertThrows(ExecutionException.class, selfWait::get).getCause());
    }
  }
}
