package dev.clove;

import java.lang.ref.WeakReference;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The ownership of one native object. Handles form a tree with a context at its root, and freeing
 * one frees its descendants. None refers strongly to its Java object, so that can be collected.
 */
final class Handle implements Runnable {
  final long id;
  private final Handle parent;
  private final Allocation allocation;
  private Map<Long, Handle> children;
  private volatile Cleanup cleanup;
  private volatile WeakReference<CLObjectResource> listedOwner;
  private boolean freed;
  private volatile boolean freedWithParent;

  /** Takes ownership of a native object. {@code parent} may be null. */
  Handle(long id, Handle parent) {
    this(id, parent, null);
  }

  /** Takes ownership of a native object that keeps {@code allocation}, which may be null, alive. */
  Handle(long id, Handle parent, Allocation allocation) {
    this.id = id;
    this.parent = parent;
    this.allocation = allocation;
    if (allocation != null) {
      allocation.retain();
    }
    if (parent != null && !parent.addChild(this)) {
      free();
      throw new IllegalStateException("the parent of the new object was released concurrently");
    }
  }

  /** Frees the native object once {@code owner} is unreachable. */
  void freeWhenUnreachable(Object owner) {
    cleanup = Cleanup.register(owner, this);
  }

  /** As {@link #freeWhenUnreachable}, and until then the parent lists {@code owner}. */
  void register(CLObjectResource owner) {
    freeWhenUnreachable(owner);
    listedOwner = new WeakReference<>(owner);
  }

  /** Returns the registered owners of the children that have this type, oldest first. */
  <T> Stream<T> listChildren(Class<T> type) {
    return getChildren().stream().map(Handle::getOwner).filter(type::isInstance).map(type::cast);
  }

  /** Returns the registered owner of the descendant with this ID, or null. */
  CLObjectResource findDescendant(long descendantId) {
    synchronized (this) {
      if (children != null && children.get(descendantId) instanceof Handle child) {
        return child.getOwner();
      }
    }
    for (Handle child : getChildren()) {
      if (child.findDescendant(descendantId) instanceof CLObjectResource owner) {
        return owner;
      }
    }
    return null;
  }

  private CLObjectResource getOwner() {
    return listedOwner == null ? null : listedOwner.get();
  }

  private synchronized boolean addChild(Handle child) {
    if (children == null) {
      children = new LinkedHashMap<>();
    }
    if (!freed) {
      children.put(child.id, child);
    }
    return !freed;
  }

  private synchronized void removeChild(Handle child) {
    children.remove(child.id);
  }

  private synchronized List<Handle> getChildren() {
    return children == null ? List.of() : List.copyOf(children.values());
  }

  /** Frees the native object because its owner has been collected. */
  @Override
  public void run() {
    free(true);
  }

  /** Frees the native object, unless that has been done. */
  void free() {
    free(false);
  }

  private void free(boolean collected) {
    synchronized (this) {
      if (freed) {
        return;
      }
      freed = true;
    }
    // This may run listeners, so no lock is held.
    freeChildren(collected);
    if (parent != null) {
      parent.removeChild(this);
    }
    Native.release(id);
    if (allocation != null) {
      allocation.release(collected);
    }
    if (cleanup != null) {
      cleanup.cancel();
    }
  }

  void freeChildren() {
    freeChildren(false);
  }

  private void freeChildren(boolean collected) {
    for (Handle child : getChildren()) {
      child.freedWithParent = true;
      child.free(collected);
    }
  }

  boolean isFreedWithParent() {
    return freedWithParent;
  }
}
