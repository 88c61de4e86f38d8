package dev.clove;

/** An object that has a native counterpart. */
public abstract class CLObject {
  /** The handle of the native object. It is not an address, and no other object ever gets it. */
  public final long ID;

  /** The context that this belongs to, or null. */
  protected volatile CLContext context;

  CLObject(CLContext context, long id) {
    this.context = context;
    ID = id;
  }

  /**
   * Returns the context that this belongs to. A device has none until a context is created of it.
   */
  public CLContext getContext() {
    return context;
  }

  /** Returns the platform that this belongs to. */
  public CLPlatform getPlatform() {
    return context.getPlatform();
  }

  /** Returns {@link #ID}. */
  public long getID() {
    return ID;
  }

  /** Returns whether the other is of the same class and represents the same native object. */
  @Override
  public boolean equals(Object obj) {
    return obj != null && obj.getClass() == getClass() && ((CLObject) obj).ID == ID;
  }

  @Override
  public int hashCode() {
    return Long.hashCode(ID);
  }

  @Override
  public String toString() {
    return getClass().getSimpleName() + " [id: " + ID + getDetails() + "]";
  }

  /** Returns what {@link #toString} adds after the ID. It must work after a release. */
  String getDetails() {
    return "";
  }
}
