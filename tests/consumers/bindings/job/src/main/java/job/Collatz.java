package job;

import java.util.Arrays;
import java.util.stream.IntStream;

/** The job that the bindings run: each number is replaced by its count of Collatz steps. */
public final class Collatz {
  public static final int COUNT = 4096;
  public static final String KERNEL_NAME = "count_steps";
  public static final String SOURCE =
      """
      kernel void count_steps(global int* values) {
        int steps = 0;
        for (int n = values[get_global_id(0)]; n != 1; steps++) n = n % 2 ? 3 * n + 1 : n / 2;
        values[get_global_id(0)] = steps;
      }
      """;

  private Collatz() {}

  /** Returns the numbers from 1 to {@link #COUNT}. */
  public static int[] createInput() {
    return IntStream.rangeClosed(1, COUNT).toArray();
  }

  /** Throws unless {@code actual} is the kernel's result for {@link #createInput}. */
  public static void checkResult(int[] actual) {
    int[] expected = Arrays.stream(createInput()).map(Collatz::countSteps).toArray();
    int index = Arrays.mismatch(expected, actual);
    if (index >= 0) {
      throw new AssertionError("element " + index + " is not " + expected[index]);
    }
  }

  private static int countSteps(int n) {
    return n == 1 ? 0 : 1 + countSteps(n % 2 == 1 ? 3 * n + 1 : n / 2);
  }
}
