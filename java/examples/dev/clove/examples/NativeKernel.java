package dev.clove.examples;

import dev.clove.CLBuffer;
import dev.clove.CLContext;
import dev.clove.CLKernel;
import dev.clove.CLProgram;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;

/** Queues Java code between two kernels, to do a step that cannot run in parallel. */
public final class NativeKernel {
  private static final String SOURCE =
      """
      kernel void odd_numbers(global int* a) { a[get_global_id(0)] = 2 * get_global_id(0) + 1; }
      kernel void roots(global int* a) { a[get_global_id(0)] = rint(sqrt((float) a[get_global_id(0)])); }
      """;

  private NativeKernel() {}

  /** Sums of the first odd numbers are squares, so their roots count up from 1. */
  public static void main(String[] args) {
    int count = 4000;
    try (CLContext context = CLContext.create()) {
      CLBuffer<IntBuffer> values = context.createIntBuffer(count);
      CLProgram program = context.createProgram(SOURCE).build();
      CLKernel oddNumbers = program.createCLKernel("odd_numbers").putArg(values);
      CLKernel roots = program.createCLKernel("roots").putArg(values);
      context
          .getMaxFlopsDevice()
          .createCommandQueue()
          .put1DRangeKernel(oddNumbers, 0, count, 0)
          .putNativeKernel(NativeKernel::computePrefixSums, values)
          .put1DRangeKernel(roots, 0, count, 0)
          .putReadBuffer(values, true);

      for (int i = 0; i < count; i++) {
        if (values.getBuffer().get(i) != i + 1) {
          throw new AssertionError("the value at " + i + " is wrong");
        }
      }
      System.out.println("Java summed " + count + " values between two kernels");
    }
  }

  /** Gets the device's own storage of each memory object that was passed with it. */
  private static void computePrefixSums(ByteBuffer[] memory) {
    IntBuffer values = memory[0].asIntBuffer();
    for (int i = 1; i < values.limit(); i++) {
      values.put(i, values.get(i - 1) + values.get(i));
    }
  }
}
