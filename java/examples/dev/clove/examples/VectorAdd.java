package dev.clove.examples;

import dev.clove.CLBuffer;
import dev.clove.CLContext;
import dev.clove.CLDevice;
import dev.clove.CLKernel;
import dev.clove.CLMemory.Mem;
import java.nio.FloatBuffer;

/** A first kernel: adds two arrays. */
public final class VectorAdd {
  private static final String SOURCE =
      """
      kernel void add(global const float* a, global const float* b, global float* sum) {
          size_t i = get_global_id(0);
          sum[i] = a[i] + b[i];
      }
      """;

  private VectorAdd() {}

  /** Runs the kernel and checks its result. */
  public static void main(String[] args) {
    int count = 1_000_000;
    try (CLContext context = CLContext.create()) {
      CLBuffer<FloatBuffer> a = context.createFloatBuffer(count, Mem.READ_ONLY);
      CLBuffer<FloatBuffer> b = context.createFloatBuffer(count, Mem.READ_ONLY);
      CLBuffer<FloatBuffer> sum = context.createFloatBuffer(count, Mem.WRITE_ONLY);
      for (int i = 0; i < count; i++) {
        a.getBuffer().put(i, i);
        b.getBuffer().put(i, 2 * i);
      }

      CLKernel add = context.createProgram(SOURCE).build().createCLKernel("add").putArgs(a, b, sum);
      CLDevice device = context.getMaxFlopsDevice();
      device
          .createCommandQueue()
          .putWriteBuffer(a, false)
          .putWriteBuffer(b, false)
          .put1DRangeKernel(add, 0, count, 0)
          .putReadBuffer(sum, true);

      for (int i = 0; i < count; i++) {
        if (sum.getBuffer().get(i) != 3 * i) {
          throw new AssertionError("the sum at " + i + " is wrong");
        }
      }
      System.out.println("Added " + count + " pairs on " + device.getName());
    }
  }
}
