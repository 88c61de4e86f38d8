package dev.clove.examples;

import dev.clove.CLBuffer;
import dev.clove.CLCommandQueue;
import dev.clove.CLContext;
import dev.clove.CLKernel;
import dev.clove.CLMemory.Map;
import dev.clove.CLMemory.Mem;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;

/** Fills and reads a buffer through mappings, which on the CPU are the memory itself. */
public final class ZeroCopy {
  private static final String SOURCE =
      "kernel void triple(global int* values) { values[get_global_id(0)] *= 3; }";

  private ZeroCopy() {}

  /** Runs the kernel and checks its result. */
  public static void main(String[] args) {
    int count = 1_000_000;
    try (CLContext context = CLContext.create()) {
      CLCommandQueue queue = context.getMaxFlopsDevice().createCommandQueue();
      CLKernel triple = context.createProgram(SOURCE).build().createCLKernel("triple");
      CLBuffer<?> values = context.createBuffer(count * Integer.BYTES, Mem.ALLOCATE_BUFFER);

      ByteBuffer mapped = queue.putMapBuffer(values, Map.WRITE, true);
      IntBuffer input = mapped.asIntBuffer();
      for (int i = 0; i < count; i++) {
        input.put(i, i);
      }
      queue.putUnmapMemory(values, mapped).put1DRangeKernel(triple.putArg(values), 0, count, 0);

      mapped = queue.putMapBuffer(values, Map.READ, true);
      IntBuffer output = mapped.asIntBuffer();
      for (int i = 0; i < count; i++) {
        if (output.get(i) != 3 * i) {
          throw new AssertionError("the value at " + i + " is wrong");
        }
      }
      queue.putUnmapMemory(values, mapped).finish();
      System.out.println("Tripled " + count + " values in place");
    }
  }
}
