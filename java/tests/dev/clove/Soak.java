package dev.clove;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.clove.SoakWorker.Shared;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongUnaryOperator;
import java.util.function.ToLongFunction;

/**
 * Loads Clove for a long time, and fails on a wrong result, a deadlock or a leak. The arguments are
 * the seconds of random work, the programs to build, and the events to chain. Give the JVM a heap
 * of a fixed size, touched beforehand, so that what grows is native memory.
 */
final class Soak {
  private static final int THREADS = 16;
  private static final int ROUNDS = 6;

  /** The growth allowed over the maximum of the first half of the rounds. */
  private static final ResourceUsage TOLERANCE = new ResourceUsage(32, 2 * THREADS, 4, 400);

  /** A round that takes this much longer than it should is deadlocked. */
  private static final long TIMEOUT_SECONDS = 300;

  private final List<Shared> contexts = List.of(Shared.create(), Shared.create());
  private final CLCommandQueue queue = contexts.get(0).queue();
  private final long handles = countHandles();
  private final List<CLContext.Usage> usage = getUsages();

  private Soak() {}

  public static void main(String[] arguments) throws Exception {
    long[] sizes = Arrays.stream(arguments).mapToLong(Long::parseLong).toArray();
    Thread.setDefaultUncaughtExceptionHandler((thread, thrown) -> {
      thrown.printStackTrace();
      System.exit(1);
    });
    Soak soak = new Soak();
    long millis = 1000 * sizes[0] / ROUNDS;
    soak.runPhase("steps", millis / 1000, round -> soak.workAtRandom(round, millis));
    soak.runPhase(
        "programs", 0, round -> soak.buildPrograms(round, Math.floorDiv(sizes[1] - 1, ROUNDS) + 1));
    soak.runPhase("chained events", 0, round -> soak.chainEvents(sizes[2]));
    System.out.println("The soak passed");
    System.exit(0);
  }

  /** Runs rounds, each of which returns its operation count, and checks that they leak nothing. */
  private void runPhase(String unit, long seconds, LongUnaryOperator work) throws Exception {
    List<ResourceUsage> rounds = new ArrayList<>();
    for (int round = 0; round < ROUNDS; round++) {
      int number = round;
      long done =
          CompletableFuture.supplyAsync(() -> work.applyAsLong(number))
              .get(seconds + TIMEOUT_SECONDS, TimeUnit.SECONDS);
      awaitReclamation();
      rounds.add(ResourceUsage.read());
      System.out.printf("%,9d %s, then %s%n", done, unit, rounds.get(round));
    }
    for (ToLongFunction<ResourceUsage> metric : ResourceUsage.ALL) {
      long early = rounds.subList(0, ROUNDS / 2).stream().mapToLong(metric).max().orElseThrow();
      long late = metric.applyAsLong(rounds.get(ROUNDS - 1));
      assertTrue(
          late <= early + metric.applyAsLong(TOLERANCE), "grew from " + early + " to " + late);
    }
  }

  private long workAtRandom(long round, long millis) {
    long end = System.currentTimeMillis() + millis;
    LongAdder steps = new LongAdder();
    var threads = Executors.newCachedThreadPool();
    List<CompletableFuture<?>> jobs = new ArrayList<>();
    for (int thread = 0; thread < THREADS; thread++) {
      SoakWorker work = new SoakWorker(round * THREADS + thread, contexts);
      Runnable loop =
          () -> {
            do {
              work.step();
              steps.increment();
            } while (System.currentTimeMillis() < end);
          };
      jobs.add(CompletableFuture.runAsync(loop, threads));
    }
    CompletableFuture<?> all = CompletableFuture.allOf(jobs.toArray(new CompletableFuture<?>[0]));
    while (!all.isDone()) {
      System.gc();
      all.copy().completeOnTimeout(null, 250, TimeUnit.MILLISECONDS).join();
    }
    threads.shutdown();
    all.join();
    return steps.sum();
  }

  private long buildPrograms(long round, long programs) {
    for (int i = 0; i < programs; i++) {
      SoakWorker.buildAndRun(queue, (int) (round * programs + i));
    }
    return programs;
  }

  /** Each event waits for the one before it, and all are pending together. */
  private long chainEvents(long events) {
    try (CLCommandQueue own =
        queue.getDevice().createCommandQueue(CLCommandQueue.Mode.OUT_OF_ORDER_MODE)) {
      CLUserEvent gate = CLUserEvent.create(own.getContext());
      CLEventList last = new CLEventList(1);
      own.putMarker(new CLEventList(gate), last);
      for (int i = 1; i < events; i++) {
        CLEventList next = new CLEventList(1);
        own.putMarker(last, next);
        last.release();
        last = next;
      }
      assertEquals(CLEvent.ExecutionStatus.QUEUED, last.getEvent(0).getStatus());
      gate.setComplete();
      last.waitForEvents();
    }
    return events;
  }

  /** Waits until every unreachable object is freed. */
  private void awaitReclamation() throws InterruptedException {
    long end = System.currentTimeMillis() + 30_000;
    Fixture.collectUntil(() ->
        countHandles() == handles && getUsages().equals(usage) || System.currentTimeMillis() > end);
    assertEquals(usage, getUsages());
    assertEquals(handles, countHandles(), "handles");
  }

  /** Returns 0 with a release library, which does not report its handles. */
  private static long countHandles() {
    return Boolean.getBoolean(TestHooks.PROPERTY) ? TestHooks.countHandles() : 0;
  }

  private List<CLContext.Usage> getUsages() {
    return contexts.stream().map(shared -> shared.context().getUsage()).toList();
  }

  /** The resource usage of the process, from /proc. */
  private record ResourceUsage(long mebibytes, long threads, long files, long mappings) {
    static final List<ToLongFunction<ResourceUsage>> ALL =
        List.of(
            ResourceUsage::mebibytes,
            ResourceUsage::threads,
            ResourceUsage::files,
            ResourceUsage::mappings);

    static ResourceUsage read() throws IOException {
      String status = Files.readString(Path.of("/proc/self/status"));
      return new ResourceUsage(
          Long.parseLong(status.replaceAll("(?s).*RssAnon:\\s*(\\d+).*", "$1")) >> 10,
          new File("/proc/self/task").list().length,
          new File("/proc/self/fd").list().length,
          Files.readAllLines(Path.of("/proc/self/maps")).size());
    }
  }
}
