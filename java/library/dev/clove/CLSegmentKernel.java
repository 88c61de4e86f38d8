package dev.clove;

import java.lang.foreign.MemorySegment;

/** A {@link CLNativeKernel} for memory of any size; see {@link CLCommandQueue#putSegmentKernel}. */
@FunctionalInterface
public interface CLSegmentKernel {
  /**
   * Does the work, on one of Clove's threads. It may block.
   *
   * @param memory the device's own storage of each memory object
   * @throws Exception to fail the command; a waiting thread gets this as the cause
   */
  void run(MemorySegment[] memory) throws Exception;
}
