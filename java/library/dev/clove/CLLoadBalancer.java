package dev.clove;

/** Splits a range of work over several devices in proportion to their measured speed. */
public final class CLLoadBalancer {
  /** The native balancer. The methods are synchronized so that it outlasts each call. */
  private final long id;

  /** Creates a balancer that starts with equal shares. */
  public CLLoadBalancer(int devices) {
    CLPlatform.initialize();
    id = Native.createBalancer(devices);
    new Handle(id, null).freeWhenUnreachable(this);
  }

  /**
   * Sets each share from the time that its device took for the present one, in any one unit. A time
   * of zero, as an idle device has, makes the shares equal again.
   */
  public synchronized void update(double... timings) {
    Native.updateBalancer(id, timings);
  }

  /** Returns each device's fraction of the work. */
  public synchronized double[] getShares() {
    return Native.getBalancerShares(id);
  }

  /** Splits the range from start up to end into whole blocks. Only the last parts can be empty. */
  public synchronized Segments getPartitionSegments(int start, int end, int blockSize) {
    return Native.partitionRange(id, start, end, blockSize);
  }

  /**
   * A range for each device, as {@link CLStretchedBuffer#readFromBuffer} takes them.
   *
   * @param indexStart the first index of each device
   * @param indexEnd the index after the last of each device
   */
  public record Segments(int[] indexStart, int[] indexEnd) {}
}
