package dev.clove;

import java.nio.ByteBuffer;

/** Java code that a queue runs as a command; see {@link CLCommandQueue#putNativeKernel}. */
@FunctionalInterface
public interface CLNativeKernel {
  /**
   * Does the work, on a thread of Clove's. It may block.
   *
   * @param memory the device's own storage of each memory object, in native byte order
   * @throws Exception to fail the command; whoever waits for it gets this as the cause
   */
  void run(ByteBuffer[] memory) throws Exception;
}
