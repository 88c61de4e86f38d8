package dev.clove.benchmarks.portable;

import dev.clove.CLBuffer;
import dev.clove.CLMemory;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;

/** The commands that move a buffer's bytes. */
public class Transfers extends CpuBenchmark {
  private static final int ROW = 2048;

  @Param({"4096", "67108864"})
  public int bytes;

  private CLBuffer<?> one;
  private CLBuffer<?> other;

  @Override
  protected void prepare() {
    one = context.createByteBuffer(bytes);
    other = context.createByteBuffer(bytes);
    queue.putWriteBuffer(one, true).putWriteBuffer(other, true);
  }

  @Benchmark
  public void write() {
    queue.putWriteBuffer(one, true);
  }

  @Benchmark
  public void read() {
    queue.putReadBuffer(one, true);
  }

  @Benchmark
  public void copy() {
    queue.putCopyBuffer(one, other).finish();
  }

  @Benchmark
  public void mapAndUnmap() {
    queue.putUnmapMemory(one, queue.putMapBuffer(one, CLMemory.Map.READ_WRITE, true)).finish();
  }

  @Benchmark
  public void writeHalfOfEachRow() {
    queue.putWriteBufferRect(
        one, 0, 0, 0, 0, 0, 0, ROW / 2, bytes / ROW, 1, ROW, 0, ROW, 0, true, null, null);
  }

  @Benchmark
  public void readHalfOfEachRow() {
    queue.putReadBufferRect(
        one, 0, 0, 0, 0, 0, 0, ROW / 2, bytes / ROW, 1, ROW, 0, ROW, 0, true, null, null);
  }

  @Benchmark
  public void copyHalfOfEachRow() {
    queue
        .putCopyBufferRect(
            one, other, 0, 0, 0, 0, 0, 0, ROW / 2, bytes / ROW, 1, ROW, 0, ROW, 0, null, null)
        .finish();
  }

  @Benchmark
  public void createWriteAndRelease() {
    CLBuffer<?> buffer = context.createBuffer(one.getBuffer());
    queue.putWriteBuffer(buffer, true);
    buffer.release();
  }
}
