package dev.clove;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.clove.CLException.CLInvalidOperationException;
import dev.clove.CLException.CLInvalidValueException;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Stretched buffers and the load balancer. */
@Tag("anyDevice")
class StretchedBufferTest extends Fixture {
  private final CLCommandQueue[] queues = {
    queue, device.createCommandQueue(), device.createCommandQueue()
  };
  private final CLStretchedBuffer stretched = new CLStretchedBuffer(queues);

  @Test
  void broadcastsArrayAndGathersRanges() {
    stretched.initializeBuffer(4, 6);
    IntBuffer host = stretched.getMappedHostBuffer().asIntBuffer().put(0, createRange(6));
    stretched.writeToBuffer();
    for (int i = 0; i < queues.length; i++) {
      assertArrayEquals(createRange(6), readInts(stretched.getBuffer(i)));
      queues[i].putFillBuffer(stretched.getBuffer(i), IntBuffer.wrap(new int[] {-1 - i}));
    }
    stretched.readFromBuffer(new int[] {3, 4, 0}, new int[] {3, 6, 2});
    assertInts(toIntArray(host), -3, -3, 2, 3, -2, -2);
    assertSame(stretched.getBuffer(0), stretched.getBuffer(device));
  }

  @Test
  void rejectsInvalidRanges() {
    stretched.initializeBuffer(4, 6);
    int[][] starts = {{0, 1, 6}, {0, 2, 4}, {2, 2, 2}, {-1, 2, 2}, {0, 2}};
    int[][] ends = {{2, 3, 6}, {2, 4, 7}, {1, 2, 2}, {2, 2, 2}, {2, 4}};
    IntStream.range(0, starts.length)
        .forEach(i ->
            assertThrows(
                CLInvalidValueException.class, () -> stretched.readFromBuffer(starts[i], ends[i])));
    assertThrows(IndexOutOfBoundsException.class, () -> stretched.getBuffer(3));
  }

  @Test
  void reinitializesWithoutLeaks() {
    assertNull(stretched.getMappedHostBuffer());
    assertThrows(CLInvalidOperationException.class, stretched::writeToBuffer);
    stretched.initializeBuffer(4, 6);
    ByteBuffer old = stretched.getMappedHostBuffer().putInt(0, 5);
    stretched.initializeBuffer(1, 10);
    assertEquals(30, context.getUsage().bytes());
    stretched.freeBuffer();
    stretched.freeBuffer();
    assertFalse(stretched.isInitialized());
    assertEquals(0, context.getUsage().bytes());
    assertEquals(5, old.getInt(0));
  }

  @Test
  void balancesInProportionToSpeed() {
    CLLoadBalancer balancer = new CLLoadBalancer(2);
    balancer.update(3, 1);
    assertArrayEquals(new double[] {0.25, 0.75}, balancer.getShares(), 1e-12);
    CLLoadBalancer.Segments parts = balancer.getPartitionSegments(100, 200, 10);
    assertInts(parts.indexStart(), 100, 130);
    assertInts(parts.indexEnd(), 130, 200);
    assertThrows(CLInvalidValueException.class, () -> balancer.getPartitionSegments(0, 15, 10));
    balancer.update(0, 1);
    assertArrayEquals(new double[] {0.5, 0.5}, balancer.getShares());
  }
}
