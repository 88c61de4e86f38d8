package dev.clove.util;

import dev.clove.CLCommandQueue;
import dev.clove.CLEventList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Lets a thread wait until several queues have each reached a point. It can be used again. */
public class MultiQueueBarrier {
  private final int queueCount;

  /** The queues that may arrive, or null for any. */
  private final Set<CLCommandQueue> allowed;

  private volatile CountDownLatch latch;

  /** Creates a barrier that opens after this many arrivals of any queues. */
  public MultiQueueBarrier(int queueCount) {
    this(queueCount, null);
  }

  /** Creates a barrier for these queues alone. */
  public MultiQueueBarrier(CLCommandQueue... allowedQueues) {
    this(allowedQueues.length, Set.copyOf(List.of(allowedQueues)));
  }

  private MultiQueueBarrier(int queueCount, Set<CLCommandQueue> allowed) {
    if (queueCount < 1) {
      throw new IllegalArgumentException("a barrier needs at least one queue");
    }
    this.queueCount = queueCount;
    this.allowed = allowed;
    latch = new CountDownLatch(queueCount);
  }

  /**
   * Blocks until the queue's commands have completed, then counts it as arrived, even if one
   * failed.
   */
  public MultiQueueBarrier waitFor(CLCommandQueue queue) {
    return arrive(queue, queue::finish);
  }

  /**
   * Blocks until the events have completed, then counts the queue as arrived, even if one failed.
   */
  public MultiQueueBarrier waitFor(CLCommandQueue queue, CLEventList events) {
    return arrive(queue, events::waitForEvents);
  }

  private MultiQueueBarrier arrive(CLCommandQueue queue, Runnable wait) {
    if (allowed != null && !allowed.contains(queue)) {
      throw new IllegalArgumentException(queue + " is not one of this barrier's queues");
    }
    try {
      wait.run();
    } finally {
      latch.countDown();
    }
    return this;
  }

  /** Blocks until every queue has arrived, then resets the barrier. */
  public MultiQueueBarrier await() throws InterruptedException {
    CountDownLatch round = latch;
    round.await();
    renew(round);
    return this;
  }

  /** As {@link #await()}, but returns false and keeps the count if the timeout expires. */
  public boolean await(long timeout, TimeUnit unit) throws InterruptedException {
    CountDownLatch round = latch;
    boolean opened = round.await(timeout, unit);
    if (opened) {
      renew(round);
    }
    return opened;
  }

  /** Releases every waiting thread, and resets the count. */
  public void resetBarrier() {
    CountDownLatch round = latch;
    renew(round);
    while (round.getCount() > 0) {
      round.countDown();
    }
  }

  private synchronized void renew(CountDownLatch round) {
    if (latch == round) {
      latch = new CountDownLatch(queueCount);
    }
  }

  /** Returns how many queues have not arrived. */
  public long getCount() {
    return latch.getCount();
  }
}
