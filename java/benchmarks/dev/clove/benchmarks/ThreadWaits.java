package dev.clove.benchmarks;

import dev.clove.CLKernel;
import dev.clove.benchmarks.portable.CpuBenchmark;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;

/** A launch and its wait on each kind of thread. A virtual one parks for the larger launch. */
public class ThreadWaits extends CpuBenchmark {
  private static final int BATCH_SIZE = 200;

  @Param({"false", "true"})
  public boolean virtual;

  @Param({"256", "4194304"})
  public int workItemCount;

  private CLKernel addition;

  @Override
  protected void prepare() {
    addition =
        kernel("kernel void k(global int* a) { a[get_global_id(0)]++; }")
            .putArg(context.createIntBuffer(workItemCount));
  }

  @Benchmark
  @OperationsPerInvocation(BATCH_SIZE)
  public void launchAndFinish() throws InterruptedException {
    Runnable batch =
        () -> {
          for (int i = 0; i < BATCH_SIZE; i++) {
            queue.put1DRangeKernel(addition, 0, workItemCount, 0).finish();
          }
        };
    (virtual ? Thread.ofVirtual() : Thread.ofPlatform()).start(batch).join();
  }
}
