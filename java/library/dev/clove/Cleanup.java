package dev.clove;

import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.util.ArrayList;
import java.util.List;

/**
 * An action that runs after an object has become unreachable. A {@link java.lang.ref.Cleaner} would
 * keep its pending actions, and so Clove's class loader, alive. Here only this class refers to
 * them, and a thread of the native library runs those that arrive in {@link #QUEUE}.
 */
final class Cleanup extends PhantomReference<Object> implements Runnable {
  static final ReferenceQueue<Object> QUEUE = new ReferenceQueue<>();

  /** The sentinel and the lock of the circular list of pending actions. */
  private static final Cleanup PENDING = new Cleanup(null, null);

  private final Runnable action;
  private Cleanup previous = this;
  private Cleanup next = this;

  private Cleanup(Object referent, Runnable action) {
    super(referent, QUEUE);
    this.action = action;
  }

  /** Registers an action, which must not refer to {@code referent}. */
  static Cleanup register(Object referent, Runnable action) {
    Cleanup cleanup = new Cleanup(referent, action);
    synchronized (PENDING) {
      cleanup.previous = PENDING;
      cleanup.next = PENDING.next;
      PENDING.next.previous = cleanup;
      PENDING.next = cleanup;
    }
    return cleanup;
  }

  /** Runs the garbage collector, and then on this thread the actions that are due. */
  static void collectGarbage() {
    System.gc();
    List<Cleanup> due = new ArrayList<>();
    synchronized (PENDING) {
      for (Cleanup cleanup = PENDING.next; cleanup != PENDING; cleanup = cleanup.next) {
        if (cleanup.refersTo(null)) {
          due.add(cleanup);
        }
      }
    }
    due.forEach(Cleanup::run);
  }

  /** Unregisters the action, and returns whether it was pending. */
  boolean cancel() {
    synchronized (PENDING) {
      if (next == this) {
        return false;
      }
      previous.next = next;
      next.previous = previous;
      previous = this;
      next = this;
      return true;
    }
  }

  @Override
  public void run() {
    if (cancel()) {
      action.run();
    }
  }
}
