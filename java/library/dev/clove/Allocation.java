package dev.clove;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * Counts native memory that unreachable objects may keep. The garbage collector does not see its
 * size, so it is triggered here whenever the total has grown enough.
 */
final class Allocation {
  private static final long MIN_DEVICE_GROWTH = 256L << 20;

  private final Pool pool;
  private final long size;
  private final AtomicInteger referenceCount = new AtomicInteger();

  /** Creates an allocation, which counts while it is {@linkplain #retain retained}. */
  Allocation(Pool pool, long size) {
    this.pool = pool;
    this.size = size;
  }

  void retain() {
    if (referenceCount.getAndIncrement() == 0 && pool.add(size)) {
      System.gc();
    }
  }

  /** Drops a reference. {@code collected} is false if the program released its holder. */
  void release(boolean collected) {
    if (referenceCount.decrementAndGet() == 0) {
      pool.subtract(size, collected);
    }
  }

  /** The allocations that share a limit. */
  enum Pool {
    /** Memory that the runtime has allocated. */
    DEVICE,
    /** Direct NIO buffers that the runtime keeps alive. The JVM limits them to its heap's size. */
    DIRECT_BUFFERS;

    private long total;

    /** The total after the last collection. A program that releases its memory stays below it. */
    private long baseline;

    /** Returns whether a collection is due. */
    private synchronized boolean add(long size) {
      long growth = total - baseline;
      boolean due = growth > 0 && growth > getMaxGrowth();
      total += size;
      if (due) {
        baseline = total;
      }
      return due;
    }

    private synchronized void subtract(long size, boolean collected) {
      total -= size;
      if (collected) {
        baseline = Math.min(baseline, total);
      }
    }

    /** A collection's cost depends on the heap's size, so the growth between two does too. */
    private long getMaxGrowth() {
      Runtime runtime = Runtime.getRuntime();
      return switch (this) {
        case DEVICE -> Math.max(Math.max(MIN_DEVICE_GROWTH, baseline), runtime.totalMemory());
        case DIRECT_BUFFERS -> runtime.maxMemory() / 4;
      };
    }
  }
}
