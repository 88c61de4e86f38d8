package dev.clove.util.concurrent;

import dev.clove.CLCommandQueue;
import dev.clove.CLContext;
import dev.clove.CLKernel;
import dev.clove.CLProgram;
import dev.clove.CLResource;
import java.util.Collections;
import java.util.Map;

/** A queue of a pool, with whatever its tasks need. */
public abstract class CLQueueContext implements CLResource {
  /** The queue. */
  public final CLCommandQueue queue;

  /** Creates the state for a queue. */
  public CLQueueContext(CLCommandQueue queue) {
    this.queue = queue;
  }

  /** Returns the queue. */
  public CLCommandQueue getQueue() {
    return queue;
  }

  /** Returns the queue's context. */
  public CLContext getCLContext() {
    return queue.getContext();
  }

  /** A queue with one built program and its kernels. */
  public static class CLSimpleQueueContext extends CLQueueContext {
    /** The program. */
    public final CLProgram program;

    /** The program's kernels, by name. */
    public final Map<String, CLKernel> kernels;

    /** Creates the kernels of a built program, and takes ownership of it. */
    public CLSimpleQueueContext(CLCommandQueue queue, CLProgram program) {
      super(queue);
      this.program = program;
      kernels = Collections.unmodifiableMap(program.createCLKernels());
    }

    /** Returns the kernels, by name. */
    public Map<String, CLKernel> getKernels() {
      return kernels;
    }

    /** Returns a kernel, or null if none has this name. */
    public CLKernel getKernel(String name) {
      return kernels.get(name);
    }

    /** Returns the program. */
    public CLProgram getProgram() {
      return program;
    }

    @Override
    public void release() {
      program.release();
    }

    @Override
    public boolean isReleased() {
      return program.isReleased();
    }
  }
}
