package dev.clove.util.concurrent;

/**
 * A piece of work for a {@link CLCommandQueuePool}.
 *
 * @param <C> the state that goes with each queue
 * @param <R> the result
 */
@FunctionalInterface
public interface CLTask<C extends CLQueueContext, R> {
  /** Does the work on the context's queue, which no other task uses meanwhile. */
  R execute(C context);
}
