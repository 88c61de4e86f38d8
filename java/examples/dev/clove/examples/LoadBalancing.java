package dev.clove.examples;

import dev.clove.CLCommandQueue;
import dev.clove.CLCommandQueue.Mode;
import dev.clove.CLContext;
import dev.clove.CLDevice;
import dev.clove.CLEvent.ProfilingCommand;
import dev.clove.CLEventList;
import dev.clove.CLKernel;
import dev.clove.CLLoadBalancer;
import dev.clove.CLPlatform;
import dev.clove.CLStretchedBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Shares a job between the CPU and a GPU by their measured speed, with a stretched buffer and a
 * balancer.
 */
public final class LoadBalancing {
  private static final int COUNT = 1 << 20;
  private static final int GROUP = 64;
  private static final int ROUNDS = 5;
  private static final String SOURCE =
      """
      kernel void hash(global int* values, int steps) {
          uint x = values[get_global_id(0)];
          for (int i = 0; i < steps; i++) x = (x ^ x >> 7) * 747796405 + 1;
          values[get_global_id(0)] = x;
      }
      """;

  private LoadBalancing() {}

  /**
   * Runs a few rounds, printing how each is split, and checks the result. An argument sets the
   * steps for each value.
   */
  public static void main(String[] args) {
    int steps = args.length > 0 ? Integer.parseInt(args[0]) : 25;
    try (CLContext context = CLContext.create(selectDevices())) {
      System.out.println(Arrays.stream(context.getDevices()).map(CLDevice::getName).toList());
      CLCommandQueue[] queues =
          Arrays.stream(context.getDevices())
              .map(device -> device.createCommandQueue(Mode.PROFILING_MODE))
              .toArray(CLCommandQueue[]::new);
      CLKernel kernel =
          context.createProgram(SOURCE).build().createCLKernel("hash").setArg(1, steps);
      CLLoadBalancer balancer = new CLLoadBalancer(queues.length);
      CLStretchedBuffer values = new CLStretchedBuffer(queues);
      values.initializeBuffer(Integer.BYTES, COUNT);
      IntBuffer host = values.getMappedHostBuffer().asIntBuffer();
      host.put(0, IntStream.range(0, COUNT).toArray());

      for (int round = 0; round < ROUNDS; round++) {
        CLLoadBalancer.Segments parts = balancer.getPartitionSegments(0, COUNT, GROUP);
        long start = System.nanoTime();
        double[] millis = runRound(kernel, queues, values, parts);
        System.out.printf(
            "%.1f ms with transfers. The parts end at %s and take %s ms.%n",
            (System.nanoTime() - start) / 1e6,
            Arrays.toString(parts.indexEnd()),
            Arrays.stream(millis).mapToObj("%.1f"::formatted).toList());
        balancer.update(millis);
      }

      for (int i = 0; i < COUNT; i += 4999) {
        if (host.get(i) != hash(i, steps * ROUNDS)) {
          throw new AssertionError("the value at " + i + " is wrong");
        }
      }
    }
  }

  /** Assigns each device its range, gathers the results, and returns the ms that each took. */
  private static double[] runRound(
      CLKernel kernel,
      CLCommandQueue[] queues,
      CLStretchedBuffer values,
      CLLoadBalancer.Segments parts) {
    try (CLEventList events = new CLEventList(queues.length)) {
      values.writeToBuffer();
      for (int device = 0; device < queues.length; device++) {
        int start = parts.indexStart()[device];
        kernel.setArg(0, values.getBuffer(device));
        queues[device].put1DRangeKernel(
            kernel, start, parts.indexEnd()[device] - start, GROUP, events);
      }
      values.readFromBuffer(parts.indexStart(), parts.indexEnd());
      return IntStream.range(0, queues.length)
          .mapToObj(events::getEvent)
          .mapToDouble(event ->
              event.getProfilingInfo(ProfilingCommand.END)
                  - event.getProfilingInfo(ProfilingCommand.START))
          .map(nanos -> nanos / 1e6)
          .toArray();
    }
  }

  /**
   * Returns the CPU and a driver's device. With no driver, it splits the CPU into one core and the
   * others.
   */
  private static CLDevice[] selectDevices() {
    CLDevice cpu = CLPlatform.getBuiltIn().getMaxFlopsDevice();
    CLPlatform driver = CLPlatform.getDefault(platform -> !platform.equals(cpu.getPlatform()));
    if (driver != null) {
      return new CLDevice[] {cpu, driver.getMaxFlopsDevice()};
    }
    int cores = cpu.getMaxComputeUnits();
    return cores > 1 ? cpu.createSubDevicesByCounts(1, cores - 1) : new CLDevice[] {cpu};
  }

  private static int hash(int start, int times) {
    int x = start;
    for (int i = 0; i < times; i++) {
      x = (x ^ x >>> 7) * 747796405 + 1;
    }
    return x;
  }
}
