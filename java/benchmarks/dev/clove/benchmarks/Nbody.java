package dev.clove.benchmarks;

import dev.clove.CLBuffer;
import java.util.stream.IntStream;

/** The gravitational force of every body on every other. */
public class Nbody extends KernelBenchmark {
  private static final int COUNT = 8192;

  /** The x, y, z and mass of each body. */
  private final float[] bodies = createRandomFloats(4 * COUNT, 0, 1);

  private final float[] acceleration = new float[4 * COUNT];

  @Override
  String getKernelName() {
    return "nbody";
  }

  @Override
  CLBuffer<?> prepare() {
    CLBuffer<?> result = context.createFloatBuffer(4 * COUNT);
    kernel.setArgs(createInputBuffer(bodies), result, COUNT);
    return result;
  }

  @Override
  void launch() {
    queue.put1DRangeKernel(kernel, 0, COUNT, 64);
  }

  @Override
  void compute() {
    IntStream.range(0, COUNT).parallel().forEach(body -> pull(4 * body));
  }

  private void pull(int me) {
    float x = 0;
    float y = 0;
    float z = 0;
    for (int other = 0; other < bodies.length; other += 4) {
      float dx = bodies[other] - bodies[me];
      float dy = bodies[other + 1] - bodies[me + 1];
      float dz = bodies[other + 2] - bodies[me + 2];
      float inverse = 1 / (float) Math.sqrt(dx * dx + dy * dy + dz * dz + 0.01f);
      float weight = bodies[other + 3] * inverse * inverse * inverse;
      x += dx * weight;
      y += dy * weight;
      z += dz * weight;
    }
    acceleration[me] = x;
    acceleration[me + 1] = y;
    acceleration[me + 2] = z;
  }

  @Override
  double getExpected(int index) {
    return acceleration[index];
  }
}
