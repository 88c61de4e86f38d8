package dev.clove.benchmarks;

import java.util.Arrays;
import java.util.stream.IntStream;

/** The same kernel, against Java that is rearranged to suit the JVM. */
public class GemmByRows extends GemmTiled {
  private final float[][] rowsOfB =
      IntStream.range(0, SIZE)
          .mapToObj(row -> Arrays.copyOfRange(b, row * SIZE, (row + 1) * SIZE))
          .toArray(float[][]::new);

  @Override
  void compute() {
    IntStream.range(0, SIZE).parallel().forEach(this::computeRow);
  }

  /** Adds whole rows, each an array of its own: that suits the cache, and the JVM vectorizes it. */
  private void computeRow(int row) {
    float[] sum = c[row];
    Arrays.fill(sum, 0);
    for (int k = 0; k < SIZE; k++) {
      float factor = a[row * SIZE + k];
      float[] added = rowsOfB[k];
      for (int column = 0; column < SIZE; column++) {
        sum[column] += factor * added[column];
      }
    }
  }
}
