package dev.clove;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;

/** A list of fixed capacity, to which commands add their events and for which others can wait. */
public final class CLEventList implements CLResource, Iterable<CLEvent> {
  private final List<CLEvent> events = new ArrayList<>();
  private final int capacity;

  /** Creates an empty list with this capacity. */
  public CLEventList(int capacity) {
    if (capacity < 0) {
      throw new IllegalArgumentException("the capacity is negative: " + capacity);
    }
    this.capacity = capacity;
  }

  /** Creates a full list of these events. */
  public CLEventList(CLEvent... events) {
    this(events.length);
    this.events.addAll(Arrays.asList(events));
    if (this.events.contains(null)) {
      throw new IllegalArgumentException("an event is null");
    }
  }

  /** Throws if the list is full. A command checks this before it is enqueued. */
  synchronized void checkCapacity() {
    if (events.size() == capacity) {
      throw new ArrayIndexOutOfBoundsException(
          "the event list is full (capacity " + capacity + "); release it, or create a larger one");
    }
  }

  synchronized void add(CLEvent event) {
    checkCapacity();
    events.add(event);
  }

  synchronized CLEvent[] toArray() {
    return events.toArray(new CLEvent[0]);
  }

  /** Blocks until every event has completed, then throws the first failure if there was one. */
  public void waitForEvents() {
    Waits.awaitEvents(toArray());
  }

  /** As {@link #waitForEvents()}, for {@code range} events from an index on. */
  public void waitForEvents(int start, int range) {
    CLEvent[] all = toArray();
    Objects.checkFromIndexSize(start, range, all.length);
    Waits.awaitEvents(Arrays.copyOfRange(all, start, start + range));
  }

  /** As {@link #waitForEvents()}, for one event. */
  public void waitForEvent(int index) {
    waitForEvents(index, 1);
  }

  /** Releases the events and empties the list, which can then be used again. It may be repeated. */
  @Override
  public void release() {
    for (CLEvent event : drain()) {
      event.close();
    }
  }

  private synchronized CLEvent[] drain() {
    CLEvent[] all = toArray();
    events.clear();
    return all;
  }

  /** Returns an event. */
  public synchronized CLEvent getEvent(int index) {
    return events.get(index);
  }

  /** Returns the number of events. */
  public synchronized int size() {
    return events.size();
  }

  /** Returns the capacity. */
  public int capacity() {
    return capacity;
  }

  /** Returns whether the list is empty. */
  @Override
  public boolean isReleased() {
    return size() == 0;
  }

  /** Iterates over a snapshot of the events. */
  @Override
  public Iterator<CLEvent> iterator() {
    return List.of(toArray()).iterator();
  }

  @Override
  public String toString() {
    return "CLEventList " + Arrays.toString(toArray());
  }
}
