package dev.clove.benchmarks;

import dev.clove.CLEventList;
import dev.clove.CLException;
import dev.clove.CLKernel;
import dev.clove.benchmarks.portable.CpuBenchmark;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Setup;

/** How long it takes to stop a kernel that loops forever on every core. p1.00 is the worst. */
@BenchmarkMode(Mode.SampleTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
public class Cancellation extends CpuBenchmark {
  private final CLEventList events = new CLEventList(1);
  private CLKernel infiniteLoop;

  @Override
  protected void prepare() {
    infiniteLoop = kernel("kernel void k() { for (;;) {} }");
  }

  @Setup(Level.Invocation)
  public void launch() throws InterruptedException {
    events.release();
    queue.put1DRangeKernel(infiniteLoop, 0, 1 << 20, 0, events);
    Thread.sleep(5);
  }

  @Benchmark
  public Object cancelEvent() {
    events.getEvent(0).cancel();
    return awaitFailure();
  }

  @Benchmark
  public Object cancelQueue() {
    queue.cancel();
    return awaitFailure();
  }

  @Benchmark
  public Object cancelByTimeout() {
    queue.finishWithin(0, TimeUnit.SECONDS);
    return awaitFailure();
  }

  @Benchmark
  public Object interrupt() {
    Thread.currentThread().interrupt();
    awaitFailure();
    Thread.interrupted();
    return awaitFailure();
  }

  private CLException awaitFailure() {
    try {
      events.waitForEvents();
    } catch (CLException expected) {
      return expected;
    }
    throw new AssertionError("the kernel ended by itself");
  }
}
