package dev.clove;

import java.util.concurrent.atomic.AtomicBoolean;

/** A native object that can be released. */
abstract class CLObjectResource extends CLObject implements CLResource {
  final Handle handle;
  private final AtomicBoolean released = new AtomicBoolean();

  CLObjectResource(CLContext context, Handle handle) {
    super(context, handle.id);
    this.handle = handle;
  }

  /**
   * Releases this and everything created from it. Commands that are already queued still run.
   *
   * @throws IllegalStateException if it has been released before
   */
  @Override
  public void release() {
    if (!tryRelease()) {
      throw new IllegalStateException(this + " was already released");
    }
  }

  /** Releases this unless that has been done. */
  @Override
  public void close() {
    tryRelease();
  }

  @Override
  public boolean isReleased() {
    return released.get() || handle.isFreedWithParent();
  }

  private boolean tryRelease() {
    if (handle.isFreedWithParent() || released.getAndSet(true)) {
      return false;
    }
    onRelease();
    handle.free();
    return true;
  }

  /** Runs once, just before this is freed by its own release. */
  void onRelease() {}
}
