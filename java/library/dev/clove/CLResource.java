package dev.clove;

/** An object that holds native resources until it is released. */
public interface CLResource extends AutoCloseable {
  /** Releases the resources. Releasing a second time throws; {@link #close} does not. */
  void release();

  /** Returns whether this has been released. */
  boolean isReleased();

  /** Releases this unless that has been done. */
  @Override
  default void close() {
    if (!isReleased()) {
      release();
    }
  }
}
