package dev.clove.benchmarks.portable;

import dev.clove.CLBuffer;
import dev.clove.CLImage2d;
import dev.clove.CLImageFormat;
import dev.clove.CLImageFormat.ChannelOrder;
import dev.clove.CLImageFormat.ChannelType;
import dev.clove.CLKernel;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;

/** The commands that move a square image's pixels, and a kernel that filters them. */
public class Images extends CpuBenchmark {
  private static final String SHIFT =
      """
      kernel void k(read_only image2d_t from, write_only image2d_t to) {
          const sampler_t linear = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
          int2 at = (int2)(get_global_id(0), get_global_id(1));
          write_imagef(to, at, read_imagef(from, linear, convert_float2(at) + 0.25f));
      }\
      """;

  @Param({"32", "2048"})
  public int side;

  private CLBuffer<?> buffer;
  private CLImage2d<?> one;
  private CLImage2d<?> other;
  private CLKernel shift;

  @Override
  protected void prepare() {
    CLImageFormat format = new CLImageFormat(ChannelOrder.RGBA, ChannelType.UNORM_INT8);
    buffer = context.createIntBuffer(side * side);
    one = context.createImage2d(buffer.getBuffer(), side, side, format);
    other = context.createImage2d(buffer.getBuffer(), side, side, format);
    shift = kernel(SHIFT).putArg(one).putArg(other);
    queue.putWriteImage(one, true).putWriteBuffer(buffer, true);
  }

  @Benchmark
  public void write() {
    queue.putWriteImage(one, true);
  }

  @Benchmark
  public void read() {
    queue.putReadImage(one, true);
  }

  @Benchmark
  public void copy() {
    queue.putCopyImage(one, other).finish();
  }

  @Benchmark
  public void copyToBufferAndBack() {
    queue.putCopyImageToBuffer(one, buffer).putCopyBufferToImage(buffer, other).finish();
  }

  @Benchmark
  public void filter() {
    queue.put2DRangeKernel(shift, 0, 0, side, side, 0, 0).finish();
  }
}
