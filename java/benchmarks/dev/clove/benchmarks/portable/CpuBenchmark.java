package dev.clove.benchmarks.portable;

import dev.clove.CLCommandQueue;
import dev.clove.CLContext;
import dev.clove.CLDevice.Type;
import dev.clove.CLKernel;
import dev.clove.CLPlatform;
import dev.clove.util.CLPlatformFilters;
import java.util.concurrent.TimeUnit;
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
 * A context and a queue on a CPU. This package keeps to JOCL's API: the build copies it with other
 * imports, so that the same code is timed on JOCL and an installed driver.
 */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Warmup(iterations = 3, time = 200, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 4, time = 150, timeUnit = TimeUnit.MILLISECONDS)
@Fork(1)
public abstract class CpuBenchmark {
  protected CLContext context;
  protected CLCommandQueue queue;

  /** Makes what the benchmarks need. */
  protected abstract void prepare();

  @Setup
  @SuppressWarnings("unchecked")
  public void setUp() {
    context = CLContext.create(CLPlatform.getDefault(CLPlatformFilters.type(Type.CPU)), Type.CPU);
    queue = context.getMaxFlopsDevice().createCommandQueue();
    prepare();
    queue.finish();
  }

  @TearDown
  public void tearDown() {
    context.release();
  }

  /** Builds source whose kernel is named k. */
  protected final CLKernel kernel(String source) {
    return context.createProgram(source).build().createCLKernel("k");
  }
}
