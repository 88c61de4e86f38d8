package dev.clove.util.concurrent;

import dev.clove.CLCommandQueue;
import dev.clove.CLProgram;
import dev.clove.util.concurrent.CLQueueContext.CLSimpleQueueContext;

/**
 * Creates the state for each queue of a pool.
 *
 * @param <C> that state
 */
public abstract class CLQueueContextFactory<C extends CLQueueContext> {
  /** For subclasses. */
  public CLQueueContextFactory() {}

  /** Creates the state for a queue. {@code old} is its released earlier state, or null. */
  public abstract C setup(CLCommandQueue queue, CLQueueContext old);

  /** Returns a factory that builds this source for each queue. */
  public static CLSimpleContextFactory createSimple(String source) {
    return new CLSimpleContextFactory(source);
  }

  /** Builds one source for each queue. */
  public static class CLSimpleContextFactory extends CLQueueContextFactory<CLSimpleQueueContext> {
    private final String source;

    /** Creates a factory for this OpenCL C source. */
    public CLSimpleContextFactory(String source) {
      this.source = source;
    }

    @Override
    public CLSimpleQueueContext setup(CLCommandQueue queue, CLQueueContext old) {
      CLProgram program = queue.getContext().createProgram(source).build(queue.getDevice());
      return new CLSimpleQueueContext(queue, program);
    }
  }
}
