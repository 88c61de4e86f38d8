package dev.clove.examples.spark;

import dev.clove.CLBuffer;
import dev.clove.CLContext;
import dev.clove.CLKernel;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;

/** Runs a kernel over each partition of a Spark job. The executors need only Clove's jars. */
public final class CollatzJob {
  private static final String SOURCE =
      """
      kernel void collatz(global long* values) {
          long n = values[get_global_id(0)], steps = 0;
          for (; n != 1; steps++) n = n % 2 ? 3 * n + 1 : n / 2;
          values[get_global_id(0)] = steps;
      }
      """;

  private CollatzJob() {}

  /** Counts the steps that each number takes to reach 1, and checks them against plain Java. */
  public static void main(String[] args) {
    List<Long> numbers = LongStream.rangeClosed(1, 100_000).boxed().toList();
    SparkConf settings = new SparkConf().setAppName("Collatz");
    try (JavaSparkContext spark = new JavaSparkContext(settings)) {
      JavaRDD<Long> steps =
          spark.parallelize(numbers, 8).mapPartitions(CollatzJob::countStepsOnDevice);
      if (!steps.collect().equals(numbers.stream().map(CollatzJob::countStepsInJava).toList())) {
        throw new AssertionError("the kernel disagrees with Java");
      }
      System.out.printf(
          "Process %d got %d right results from the processes %s%n",
          getProcessId(), numbers.size(), steps.map(count -> getProcessId()).distinct().collect());
    }
  }

  private static Iterator<Long> countStepsOnDevice(Iterator<Long> partition) {
    List<Long> numbers = new ArrayList<>();
    partition.forEachRemaining(numbers::add);
    if (numbers.isEmpty()) {
      return partition;
    }
    try (CLContext context = CLContext.create()) {
      CLBuffer<LongBuffer> values = context.createLongBuffer(numbers.size());
      LongBuffer host = values.getBuffer();
      numbers.forEach(host::put);
      host.rewind();
      CLKernel kernel = context.createProgram(SOURCE).build().createCLKernel("collatz");
      context
          .getMaxFlopsDevice()
          .createCommandQueue()
          .putWriteBuffer(values, false)
          .put1DRangeKernel(kernel.putArg(values), 0, numbers.size(), 0)
          .putReadBuffer(values, true);
      return IntStream.range(0, numbers.size()).mapToObj(host::get).iterator();
    }
  }

  private static long countStepsInJava(long start) {
    return LongStream.iterate(start, n -> n != 1, n -> n % 2 == 1 ? 3 * n + 1 : n / 2).count();
  }

  private static long getProcessId() {
    return ProcessHandle.current().pid();
  }
}
