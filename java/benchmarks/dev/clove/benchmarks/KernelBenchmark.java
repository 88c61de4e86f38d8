package dev.clove.benchmarks;

import dev.clove.CLBuffer;
import dev.clove.CLCommandQueue;
import dev.clove.CLContext;
import dev.clove.CLDevice.Type;
import dev.clove.CLKernel;
import dev.clove.CLMemory.Mem;
import dev.clove.CLProgram;
import dev.clove.util.Buffers;
import java.io.IOException;
import java.nio.Buffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/**
 * One job, done by a kernel and by Java parallel streams. Both work on data that is already in
 * place, and their results are compared before either is timed.
 */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(1)
public abstract class KernelBenchmark {
  /** The share of results that may differ, since a last bit can flip a branch. */
  private static final double MAX_OUTLIER_FRACTION = 0.01;

  private static final Random RANDOM = new Random(1);
  CLContext context;
  CLCommandQueue queue;
  CLKernel kernel;

  KernelBenchmark() {}

  /** Makes the inputs, sets the kernel's arguments, and returns the buffer of its result. */
  abstract CLBuffer<?> prepare();

  abstract String getKernelName();

  abstract void launch();

  abstract void compute();

  /** Returns a result of {@link #compute}. */
  abstract double getExpected(int index);

  @Benchmark
  public void clove() {
    launch();
    queue.finish();
  }

  @Benchmark
  public void parallelStreams() {
    compute();
  }

  @Setup
  public void setUp() throws IOException {
    context = CLContext.create(Type.CPU);
    queue = context.getMaxFlopsDevice().createCommandQueue();
    CLProgram program =
        context
            .createProgram(getClass().getResourceAsStream("/" + getKernelName() + ".cl"))
            .build();
    kernel = program.createCLKernel(getKernelName());
    CLBuffer<?> result = prepare();
    launch();
    queue.putReadBuffer(result, true);
    compute();
    check(result.getBuffer());
  }

  private void check(Buffer results) {
    int wrong = 0;
    for (int i = 0; i < results.limit(); i++) {
      double actual =
          results instanceof IntBuffer ints ? ints.get(i) : ((FloatBuffer) results).get(i);
      boolean close = Math.abs(actual - getExpected(i)) <= 1e-3 * (1 + Math.abs(getExpected(i)));
      wrong += close ? 0 : 1;
    }
    if (wrong > MAX_OUTLIER_FRACTION * results.limit()) {
      throw new AssertionError(wrong + " of " + results.limit() + " results differ");
    }
  }

  @TearDown
  public void tearDown() {
    context.release();
  }

  static float[] createRandomFloats(int count, float low, float high) {
    float[] values = new float[count];
    for (int i = 0; i < count; i++) {
      values[i] = RANDOM.nextFloat(low, high);
    }
    return values;
  }

  CLBuffer<FloatBuffer> createInputBuffer(float[] values) {
    return context.createBuffer(
        Buffers.newDirectFloatBuffer(values), Mem.READ_ONLY, Mem.COPY_BUFFER);
  }
}
