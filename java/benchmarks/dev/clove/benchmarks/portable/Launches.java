package dev.clove.benchmarks.portable;

import dev.clove.CLBuffer;
import dev.clove.CLEventList;
import dev.clove.CLKernel;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;

/** What a launch, or a command that orders others, costs when it has almost nothing to do. */
public class Launches extends CpuBenchmark {
  private static final int ITEMS = 256;
  private static final int BATCH = 1000;

  private final CLEventList events = new CLEventList(1);
  private CLBuffer<?> buffer;
  private CLKernel addition;
  private CLKernel loop;

  @Override
  protected void prepare() {
    buffer = context.createIntBuffer(ITEMS);
    addition = kernel("kernel void k(global uint* a) { a[get_global_id(0)]++; }").putArg(buffer);
    loop =
        kernel(
                """
                kernel void k(global uint* a) {
                    uint x = a[get_global_id(0)];
                    for (uint i = x & 1; i < 16; i++) x = x * x + 2;
                    a[get_global_id(0)] = x;
                }\
                """)
            .putArg(buffer);
  }

  @Benchmark
  public void launchAndFinish() {
    queue.put1DRangeKernel(addition, 0, ITEMS, 0).finish();
  }

  @Benchmark
  public void launchLoopAndFinish() {
    queue.put1DRangeKernel(loop, 0, ITEMS, 0).finish();
  }

  @Benchmark
  public void launchAndWaitForEvent() {
    queue.put1DRangeKernel(addition, 0, ITEMS, 0, events).putWaitForEvents(events, true);
    events.release();
  }

  @Benchmark
  @OperationsPerInvocation(BATCH)
  public void setArgumentAndLaunchInBatch() {
    for (int i = 0; i < BATCH; i++) {
      queue.put1DRangeKernel(addition.setArg(0, buffer), 0, ITEMS, 0);
    }
    queue.finish();
  }

  @Benchmark
  public void task() {
    queue.putTask(addition).finish();
  }

  @Benchmark
  public void markerAndBarrier() {
    queue.putMarker(events).putBarrier().finish();
    events.release();
  }
}
