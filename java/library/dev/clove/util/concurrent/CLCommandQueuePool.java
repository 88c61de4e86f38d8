package dev.clove.util.concurrent;

import dev.clove.CLCommandQueue;
import dev.clove.CLDevice;
import dev.clove.CLResource;
import dev.clove.util.CLMultiContext;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Phaser;
import java.util.concurrent.TimeUnit;

/**
 * Runs tasks on a fixed set of queues, with as many daemon threads as queues.
 *
 * @param <C> the state that goes with each queue
 */
public final class CLCommandQueuePool<C extends CLQueueContext> implements CLResource {
  private final List<CLCommandQueue> queues;
  private final ExecutorService executor;

  /** The states that no task is using. There is one for each thread, so a task always finds one. */
  private final Queue<C> idle = new ConcurrentLinkedQueue<>();

  private volatile FinishAction finishAction = FinishAction.DO_NOTHING;

  private CLCommandQueuePool(CLQueueContextFactory<C> factory, List<CLCommandQueue> queues) {
    if (queues.isEmpty()) {
      throw new IllegalArgumentException("a pool needs at least one queue");
    }
    this.queues = queues;
    queues.forEach(queue -> idle.add(factory.setup(queue, null)));
    executor = Executors.newFixedThreadPool(queues.size(), PoolThread::new);
  }

  /** Creates a pool with a new queue for each device of the contexts. */
  public static <C extends CLQueueContext> CLCommandQueuePool<C> create(
      CLQueueContextFactory<C> factory, CLMultiContext mc, CLCommandQueue.Mode... modes) {
    return create(factory, mc.getDevices(), modes);
  }

  /** Creates a pool with a new queue for each device. */
  public static <C extends CLQueueContext> CLCommandQueuePool<C> create(
      CLQueueContextFactory<C> factory,
      Collection<CLDevice> devices,
      CLCommandQueue.Mode... modes) {
    return create(
        factory, devices.stream().map(device -> device.createCommandQueue(modes)).toList());
  }

  /** Creates a pool that owns these queues. */
  public static <C extends CLQueueContext> CLCommandQueuePool<C> create(
      CLQueueContextFactory<C> factory, Collection<CLCommandQueue> queues) {
    return new CLCommandQueuePool<>(factory, List.copyOf(queues));
  }

  /** Runs a task on the next free queue. */
  public <R> Future<R> submit(CLTask<? super C, R> task) {
    return executor.submit(bind(task));
  }

  /** Submits each task, and returns their futures in order. */
  public <R> List<Future<R>> submitAll(Collection<? extends CLTask<? super C, R>> tasks) {
    return tasks.stream().<Future<R>>map(this::submit).toList();
  }

  /** Runs the tasks and waits for them all. */
  public <R> List<Future<R>> invokeAll(Collection<? extends CLTask<? super C, R>> tasks)
      throws InterruptedException {
    return executor.invokeAll(tasks.stream().<Callable<R>>map(this::bind).toList());
  }

  /** Runs the tasks and waits for them, cancelling those that are left when the timeout expires. */
  public <R> List<Future<R>> invokeAll(
      Collection<? extends CLTask<? super C, R>> tasks, long timeout, TimeUnit unit)
      throws InterruptedException {
    return executor.invokeAll(tasks.stream().<Callable<R>>map(this::bind).toList(), timeout, unit);
  }

  private <R> Callable<R> bind(CLTask<? super C, R> task) {
    FinishAction action = finishAction;
    return () -> {
      C context = idle.remove();
      try {
        R result = task.execute(context);
        if (action == FinishAction.FLUSH) {
          context.queue.flush();
        } else if (action == FinishAction.FINISH) {
          context.queue.finish();
        }
        return result;
      } finally {
        idle.add(context);
      }
    };
  }

  /** Waits for the submitted tasks, then releases each queue's state and sets up a new one. */
  public CLCommandQueuePool<C> switchContext(CLQueueContextFactory<C> factory) {
    checkCaller();
    runWhilePaused(() -> {
      for (C old : new ArrayList<>(idle)) {
        old.close();
        idle.add(factory.setup(old.queue, old));
        idle.remove();
      }
    });
    return this;
  }

  /** Parks every thread behind the tasks submitted so far, and runs the action meanwhile. */
  private synchronized void runWhilePaused(Runnable action) {
    Phaser parked = new Phaser(queues.size() + 1);
    CompletableFuture<Void> resumed = new CompletableFuture<>();
    try {
      for (int thread = 0; thread < queues.size(); thread++) {
        executor.execute(() -> {
          parked.arrive();
          resumed.join();
        });
      }
      parked.arriveAndAwaitAdvance();
      action.run();
    } finally {
      resumed.complete(null);
    }
  }

  private void checkCaller() {
    if (Thread.currentThread() instanceof CLCommandQueuePool<?>.PoolThread thread
        && thread.belongsTo(this)) {
      throw new IllegalStateException("a task cannot wait for the tasks of its own pool");
    }
  }

  /** Flushes every queue. */
  public void flushQueues() {
    queues.forEach(CLCommandQueue::flush);
  }

  /** Waits for the commands in every queue. */
  public void finishQueues() {
    queues.forEach(CLCommandQueue::finish);
  }

  /**
   * Waits for the submitted tasks and their commands, then releases the queues and their states.
   */
  @Override
  public void release() {
    if (!shutdown()) {
      throw new IllegalStateException("the pool was already released");
    }
  }

  @Override
  public void close() {
    shutdown();
  }

  private boolean shutdown() {
    checkCaller();
    synchronized (this) {
      if (isReleased()) {
        return false;
      }
      runWhilePaused(executor::shutdown);
    }
    try {
      queues.stream().filter(queue -> !queue.isReleased()).forEach(CLCommandQueue::finish);
    } finally {
      idle.forEach(CLQueueContext::close);
      queues.forEach(CLCommandQueue::close);
    }
    return true;
  }

  /** Returns the queues. */
  public List<CLCommandQueue> getQueues() {
    return queues;
  }

  /** Returns the number of queues. */
  public int getSize() {
    return queues.size();
  }

  /** Returns what is done with the queue after each task. */
  public FinishAction getFinishAction() {
    return finishAction;
  }

  /** Sets what is done with the queue after each task that is submitted from now on. */
  public void setFinishAction(FinishAction action) {
    finishAction = action;
  }

  @Override
  public boolean isReleased() {
    return executor.isShutdown();
  }

  @Override
  public String toString() {
    return "CLCommandQueuePool [queues: " + getSize() + ", on finish: " + finishAction + "]";
  }

  /** One of this pool's threads. */
  private final class PoolThread extends Thread {
    PoolThread(Runnable work) {
      super(work, "clove-queue-pool");
      setDaemon(true);
    }

    boolean belongsTo(CLCommandQueuePool<?> pool) {
      return pool == CLCommandQueuePool.this;
    }
  }

  /** What is done with the queue after a task. */
  public enum FinishAction {
    /** Nothing, which is the default. */
    DO_NOTHING,
    /** The queue is flushed. */
    FLUSH,
    /** The task's future waits for the queue's commands. */
    FINISH
  }
}
