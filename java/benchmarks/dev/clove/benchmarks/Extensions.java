package dev.clove.benchmarks;

import dev.clove.CLBuffer;
import dev.clove.CLCommandQueue;
import dev.clove.CLImage;
import dev.clove.CLImage2d;
import dev.clove.CLImageFormat;
import dev.clove.CLImageFormat.ChannelOrder;
import dev.clove.CLImageFormat.ChannelType;
import dev.clove.CLKernel;
import dev.clove.CLMemory;
import dev.clove.CLStretchedBuffer;
import dev.clove.benchmarks.portable.CpuBenchmark;
import java.nio.IntBuffer;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;

/** The commands that JOCL lacks, or cannot run. */
public class Extensions extends CpuBenchmark {
  private static final int ROW = 1024;
  private static final float[] COLOR = {0.25f, 0.5f, 0.75f, 1};

  @Param({"4096", "16777216"})
  public int bytes;

  private final IntBuffer pattern = IntBuffer.wrap(new int[] {0x01020304});
  private int[] array;
  private CLBuffer<?> buffer;
  private CLImage2d<?> image;
  private CLKernel addition;
  private CLCommandQueue second;
  private CLStretchedBuffer stretched;

  @Override
  protected void prepare() {
    array = new int[bytes / 4];
    buffer = context.createBuffer(bytes);
    CLImageFormat format = new CLImageFormat(ChannelOrder.RGBA, ChannelType.UNORM_INT8);
    image = context.createImage2d(ROW / 4, bytes / ROW, format);
    addition = kernel("kernel void k(global int* a) { a[get_global_id(0)]++; }");
    second = queue.getDevice().createCommandQueue();
    stretched = new CLStretchedBuffer(queue, second);
    stretched.initializeBuffer(4, array.length);
  }

  @Benchmark
  public void fill() {
    queue.putFillBuffer(buffer, pattern).finish();
  }

  @Benchmark
  public void fillImage() {
    CLImage.Region all = new CLImage.Region(0, 0, image.width, image.height);
    queue.putFillImage(image, COLOR, all, null, null).finish();
  }

  @Benchmark
  public void mapImageAndUnmap() {
    queue.putUnmapMemory(image, queue.putMapImage(image, CLMemory.Map.READ_WRITE, true)).finish();
  }

  @Benchmark
  public void migrate() {
    queue.putMigrateMemory(buffer).finish();
  }

  @Benchmark
  public void writeArray() {
    queue.putWriteArray(buffer, 0, array);
  }

  @Benchmark
  public void readArray() {
    queue.putReadArray(buffer, 0, array);
  }

  @Benchmark
  public void nativeKernel() {
    queue.putNativeKernel(memory -> memory[0].asIntBuffer().put(array), buffer).finish();
  }

  @Benchmark
  public void addInKernel() {
    queue.put1DRangeKernel(addition.setArg(0, buffer), 0, array.length, 0).finish();
  }

  @Benchmark
  public void addInParallelStream() {
    int[] values = array;
    IntStream.range(0, values.length).parallel().forEach(i -> values[i]++);
  }

  /** Sends the array to two queues, has each add to a half, and gathers the halves. */
  @Benchmark
  public void addInStretchedBuffer() {
    int half = array.length / 2;
    stretched.writeToBuffer();
    queue.put1DRangeKernel(addition.setArg(0, stretched.getBuffer(0)), 0, half, 0);
    second.put1DRangeKernel(addition.setArg(0, stretched.getBuffer(1)), half, half, 0);
    stretched.readFromBuffer(new int[] {0, half}, new int[] {half, array.length});
  }
}
