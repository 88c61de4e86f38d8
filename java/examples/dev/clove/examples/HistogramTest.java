package dev.clove.examples;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.clove.CLBuffer;
import dev.clove.CLCommandQueue;
import dev.clove.CLContext;
import dev.clove.CLException;
import dev.clove.CLKernel;
import dev.clove.CLMemory.Mem;
import dev.clove.util.Buffers;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A unit test of a kernel. It needs no GPU, and an index out of bounds is an exception. */
class HistogramTest {
  private static final String SOURCE =
      """
      kernel void histogram(global const int* values, global int* bins) {
          atomic_inc(&bins[values[get_global_id(0)]]);
      }
      """;

  private final CLContext context = CLContext.create();
  private final CLCommandQueue queue = context.getMaxFlopsDevice().createCommandQueue();
  private final CLKernel kernel = context.createProgram(SOURCE).build().createCLKernel("histogram");

  @AfterEach
  void release() {
    context.close();
  }

  private int[] computeHistogram(int binCount, int... values) {
    CLBuffer<?> in = context.createBuffer(Buffers.newDirectIntBuffer(values), Mem.COPY_BUFFER);
    CLBuffer<?> bins = context.createBuffer(binCount * Integer.BYTES);
    int[] counts = new int[binCount];
    queue
        .put1DRangeKernel(kernel.setArgs(in, bins), 0, values.length, 0)
        .putReadArray(bins, 0, counts);
    return counts;
  }

  @Test
  void countsEachValue() {
    assertArrayEquals(new int[] {1, 0, 3}, computeHistogram(3, 2, 0, 2, 2));
  }

  @Test
  void reportsValueOutsideBins() {
    String message = assertThrows(CLException.class, () -> computeHistogram(3, 0, 7)).getMessage();
    assertTrue(message.contains("bins"), message);
  }
}
