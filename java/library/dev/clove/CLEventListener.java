package dev.clove;

/** Is notified when a command completes or fails. */
@FunctionalInterface
public interface CLEventListener {
  /**
   * Called once, on any thread, with 0 if the command completed or else its negative error code.
   */
  void eventStateChanged(CLEvent event, int status);
}
