package dev.clove.benchmarks;

import dev.clove.CLBuffer;
import dev.clove.CLKernel;
import dev.clove.CLMemory;
import dev.clove.benchmarks.portable.CpuBenchmark;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;

/** What keeping an arena open adds to a command, against the memory of an ordinary NIO buffer. */
public class Segments extends CpuBenchmark {
  private static final int SIZE = 4096;

  @Param({"nio", "arena"})
  public String source;

  private MemorySegment host;
  private CLBuffer<?> deviceBuffer;
  private CLBuffer<?> sharedBuffer;
  private CLKernel addition;

  @Override
  protected void prepare() {
    host =
        source.equals("nio")
            ? MemorySegment.ofBuffer(ByteBuffer.allocateDirect(SIZE))
            : Arena.ofShared().allocate(SIZE);
    deviceBuffer = context.createBuffer(SIZE);
    sharedBuffer = context.createBuffer(host, CLMemory.Mem.USE_BUFFER);
    addition =
        kernel("kernel void k(global int* a) { a[get_global_id(0)]++; }").putArg(sharedBuffer);
  }

  @Benchmark
  public void write() {
    queue.putWriteBufferAt(deviceBuffer, 0, host, true);
  }

  @Benchmark
  public void launchAndFinish() {
    queue.put1DRangeKernel(addition, 0, SIZE / Integer.BYTES, 0).finish();
  }

  @Benchmark
  public void mapAndUnmap() {
    MemorySegment mapped = queue.putMapSegment(sharedBuffer, CLMemory.Map.READ_WRITE, true);
    queue.putUnmapMemory(sharedBuffer, mapped).finish();
  }

  @Benchmark
  public void runSegmentKernel() {
    queue.putSegmentKernel(memory -> memory[0].fill((byte) 1), sharedBuffer).finish();
  }
}
