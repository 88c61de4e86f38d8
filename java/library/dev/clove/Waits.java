package dev.clove;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/**
 * Blocks the calling thread so that it can be interrupted, and so that a virtual thread releases
 * its carrier. A blocking native method waits only briefly. It then returns 0, or the handle of a
 * wait that this class continues.
 *
 * <p>Such a method, and each that enqueues a command, takes a <i>request</i>: the flags below and
 * the thread's ID, by which the runtime reports each failure to the thread that it concerns.
 */
final class Waits {
  private static final long RETURN_EVENT = 1;
  private static final long WAIT = 2;
  private static final long MAY_SLEEP = 4;
  private static final int THREAD_ID_SHIFT = 3;

  /** The longest sleep in native code, and how long a wait lasts before an interrupt ends it. */
  private static final long SLEEP_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

  /** A blocking listener can delay a virtual thread's unpark, so it polls at least this often. */
  private static final long MAX_PARK_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** How long cancelled commands are awaited. Only one that cannot be stopped takes longer. */
  private static final long STOP_TIMEOUT_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

  /** Bounds the platform threads that build for virtual threads. */
  private static final Semaphore BUILD_PERMITS =
      new Semaphore(Math.max(4, Runtime.getRuntime().availableProcessors()));

  private Waits() {}

  static long createRequest() {
    Thread thread = Thread.currentThread();
    return thread.threadId() << THREAD_ID_SHIFT | (thread.isVirtual() ? 0 : MAY_SLEEP);
  }

  /** Returns a command's request. A full list is rejected here, before anything is enqueued. */
  static long createRequest(boolean blocking, CLEventList events) {
    if (events == null) {
      return createRequest() | (blocking ? WAIT : 0);
    }
    events.checkCapacity();
    return createRequest() | RETURN_EVENT;
  }

  /** Waits for all the events, and then throws the first failure. */
  static void awaitEvents(CLEvent... events) {
    // With no events, the native library may not have been loaded.
    if (events.length > 0) {
      await(Native.startEventWait(events, createRequest()));
    }
  }

  /** Waits for a queue's commands. If the timeout expires, cancels them and returns false. */
  static boolean awaitFinish(CLCommandQueue queue, long timeoutNanos) {
    long request = createRequest() & ~(timeoutNanos < SLEEP_NANOS ? MAY_SLEEP : 0);
    return await(Native.startFinish(queue, request), request, timeoutNanos);
  }

  /** Takes what a blocking native method has returned, and waits until the call is complete. */
  static void await(long wait) {
    await(wait, createRequest(), Long.MAX_VALUE);
  }

  private static boolean await(long wait, long request, long timeoutNanos) {
    if (wait == 0) {
      return true;
    }
    try {
      long elapsed = (request & MAY_SLEEP) != 0 ? SLEEP_NANOS : 0;
      if (block(wait, timeoutNanos - elapsed, SLEEP_NANOS - elapsed)) {
        return true;
      }
      Native.abandonWait(wait, request);
      block(wait, STOP_TIMEOUT_NANOS, STOP_TIMEOUT_NANOS);
    } finally {
      Native.release(wait);
    }
    if (Thread.currentThread().isInterrupted()) {
      CLException exception =
          new CLException.CLInvalidOperationException("the thread was interrupted while it waited");
      exception.initCause(new InterruptedException());
      throw exception;
    }
    return false;
  }

  /**
   * Returns true once the wait is over. Returns false after {@code timeoutNanos}, or after {@code
   * interruptTimeoutNanos} if the thread is interrupted. It stays interrupted.
   */
  private static boolean block(long wait, long timeoutNanos, long interruptTimeoutNanos) {
    Thread thread = Thread.currentThread();
    long start = System.nanoTime();
    boolean interrupted = false;
    if (thread.isVirtual()) {
      Native.addWaitCallback(wait, Upcall.ofListener(_ -> LockSupport.unpark(thread)));
    }
    try {
      for (long sleepNanos = 0; !Native.continueWait(wait, sleepNanos, createRequest()); ) {
        interrupted |= Thread.interrupted();
        long elapsed = System.nanoTime() - start;
        long remaining =
            (interrupted ? Math.min(timeoutNanos, interruptTimeoutNanos) : timeoutNanos) - elapsed;
        if (remaining <= 0) {
          return false;
        } else if (thread.isVirtual()) {
          LockSupport.parkNanos(Math.min(remaining, MAX_PARK_NANOS));
        } else {
          sleepNanos = Math.min(remaining, SLEEP_NANOS);
        }
      }
      return true;
    } finally {
      if (interrupted) {
        thread.interrupt();
      }
    }
  }

  /**
   * Runs a build. For a virtual thread it runs on a platform thread, as it blocks in native code.
   */
  static <T> T runBuild(Supplier<T> build) {
    if (!Thread.currentThread().isVirtual()) {
      return build.get();
    }
    Thread.Builder threads = Thread.ofPlatform().daemon().name("clove-build-caller");
    BUILD_PERMITS.acquireUninterruptibly();
    try {
      return CompletableFuture.supplyAsync(build, threads::start).join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    } finally {
      BUILD_PERMITS.release();
    }
  }
}
