package dev.clove.benchmarks;

import dev.clove.CLBuffer;
import java.util.stream.IntStream;

/** Prices options, which is mostly exp, log and sqrt. */
public class BlackScholes extends KernelBenchmark {
  private static final int COUNT = 4 << 20;
  private static final float RATE = 0.02f;
  private static final float VOLATILITY = 0.3f;

  private final float[] spot = createRandomFloats(COUNT, 5, 30);
  private final float[] strike = createRandomFloats(COUNT, 1, 100);
  private final float[] years = createRandomFloats(COUNT, 0.25f, 10);
  private final float[] call = new float[COUNT];

  @Override
  String getKernelName() {
    return "black_scholes";
  }

  @Override
  CLBuffer<?> prepare() {
    CLBuffer<?> result = context.createFloatBuffer(COUNT);
    kernel.setArgs(
        createInputBuffer(spot),
        createInputBuffer(strike),
        createInputBuffer(years),
        result,
        RATE,
        VOLATILITY);
    return result;
  }

  @Override
  void launch() {
    queue.put1DRangeKernel(kernel, 0, COUNT, 0);
  }

  @Override
  void compute() {
    IntStream.range(0, COUNT)
        .parallel()
        .forEach(i -> call[i] = price(spot[i], strike[i], years[i]));
  }

  private static float price(float s, float k, float t) {
    float spread = VOLATILITY * (float) Math.sqrt(t);
    float d1 = ((float) Math.log(s / k) + (RATE + 0.5f * VOLATILITY * VOLATILITY) * t) / spread;
    return s * normalCdf(d1) - k * (float) Math.exp(-RATE * t) * normalCdf(d1 - spread);
  }

  private static float normalCdf(float d) {
    float k = 1 / (1 + 0.2316419f * Math.abs(d));
    float high = 1.781477937f + k * (-1.821255978f + k * 1.330274429f);
    float polynomial = k * (0.31938153f + k * (-0.356563782f + k * high));
    float tail = 0.39894228f * (float) Math.exp(-0.5f * d * d) * polynomial;
    return d > 0 ? 1 - tail : tail;
  }

  @Override
  double getExpected(int index) {
    return call[index];
  }
}
