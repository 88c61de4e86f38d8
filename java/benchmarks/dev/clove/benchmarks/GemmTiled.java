package dev.clove.benchmarks;

import dev.clove.CLBuffer;
import java.util.stream.IntStream;

/** Multiplies matrices, with local memory and barriers in the kernel. */
public class GemmTiled extends KernelBenchmark {
  static final int SIZE = 640;
  private static final int TILE = 16;

  final float[] a = createRandomFloats(SIZE * SIZE, 0, 1);
  final float[] b = createRandomFloats(SIZE * SIZE, 0, 1);
  final float[][] c = new float[SIZE][SIZE];

  @Override
  String getKernelName() {
    return "gemm_tiled";
  }

  @Override
  CLBuffer<?> prepare() {
    CLBuffer<?> result = context.createFloatBuffer(SIZE * SIZE);
    kernel.setArgs(createInputBuffer(a), createInputBuffer(b), result, SIZE);
    return result;
  }

  @Override
  void launch() {
    queue.put2DRangeKernel(kernel, 0, 0, SIZE, SIZE, TILE, TILE);
  }

  @Override
  void compute() {
    int tiles = SIZE / TILE;
    IntStream.range(0, tiles * tiles)
        .parallel()
        .forEach(n -> tile(n / tiles * TILE, n % tiles * TILE));
  }

  /** What one group of the kernel does, with no need to copy its tiles. */
  private void tile(int top, int left) {
    for (int start = 0; start < SIZE; start += TILE) {
      for (int row = top; row < top + TILE; row++) {
        for (int column = left; column < left + TILE; column++) {
          float sum = start == 0 ? 0 : c[row][column];
          for (int k = start; k < start + TILE; k++) {
            sum += a[row * SIZE + k] * b[k * SIZE + column];
          }
          c[row][column] = sum;
        }
      }
    }
  }

  @Override
  double getExpected(int index) {
    return c[index / SIZE][index % SIZE];
  }
}
