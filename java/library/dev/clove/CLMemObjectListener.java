package dev.clove;

/** Is notified when a memory object is freed. */
@FunctionalInterface
public interface CLMemObjectListener {
  /** Called once, on any thread, after the release and the last command that uses the memory. */
  void memoryDeallocated(CLMemory<?> mem);
}
