package dev.clove.benchmarks;

import dev.clove.CLBuffer;
import java.util.stream.IntStream;

/** A loop whose length differs from pixel to pixel. */
public class Mandelbrot extends KernelBenchmark {
  private static final int SIZE = 1024;
  private static final int LIMIT = 256;

  private final int[] steps = new int[SIZE * SIZE];

  @Override
  String getKernelName() {
    return "mandelbrot";
  }

  @Override
  CLBuffer<?> prepare() {
    CLBuffer<?> result = context.createIntBuffer(steps.length);
    kernel.setArgs(result, SIZE, SIZE, LIMIT);
    return result;
  }

  @Override
  void launch() {
    queue.put2DRangeKernel(kernel, 0, 0, SIZE, SIZE, 0, 0);
  }

  @Override
  void compute() {
    IntStream.range(0, SIZE).parallel().forEach(this::row);
  }

  private void row(int row) {
    float cy = -1.2f + 2.4f * row / SIZE;
    for (int column = 0; column < SIZE; column++) {
      float cx = -2.0f + 2.7f * column / SIZE;
      float x = 0;
      float y = 0;
      int n = 0;
      for (; n < LIMIT && x * x + y * y < 4; n++) {
        float next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
      }
      steps[row * SIZE + column] = n;
    }
  }

  @Override
  double getExpected(int index) {
    return steps[index];
  }
}
