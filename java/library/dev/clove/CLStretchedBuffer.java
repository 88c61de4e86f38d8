package dev.clove;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * An array that several devices work on together. Each holds all of it and computes a part, and
 * those parts are gathered in one buffer on the host.
 */
public final class CLStretchedBuffer extends CLObjectResource {
  private final CLCommandQueue[] queues;
  private List<CLBuffer<?>> buffers = List.of();
  private MemorySegment host;

  /**
   * Creates a buffer for the devices of these queues, numbered in this order. It holds nothing yet.
   */
  public CLStretchedBuffer(CLCommandQueue... queues) {
    if (queues.length == 0) {
      throw new IllegalArgumentException("a stretched buffer needs at least one queue");
    }
    CLContext context = queues[0].context;
    super(context, new Handle(Native.createStretched(queues), context.handle));
    this.queues = queues.clone();
    handle.freeWhenUnreachable(this);
  }

  /** Allocates this many elements of this many bytes, on the host and on each device. */
  public synchronized void initializeBuffer(int elementSize, int elements) {
    long size = (long) elementSize * elements;
    NioBuffers.checkByteBufferSize(size, "use several stretched buffers");
    Native.StretchedArray array = Native.initializeStretched(ID, elementSize, elements);
    releaseCopies();
    host = new MemoryViews(size).createView(array.host());
    buffers = new ArrayList<>();
    for (int i = 0; i < queues.length; i++) {
      buffers.add(
          CLContext.register(
              new CLBuffer<>(
                  queues[i].context,
                  array.buffers()[i],
                  new MemoryViews(size),
                  null,
                  CL.CL_MEM_READ_WRITE)));
    }
  }

  /** Returns whether this has been initialized, and neither freed nor released since. */
  public synchronized boolean isInitialized() {
    return host != null && !isReleased();
  }

  /** Returns the host's copy, in native byte order, or null if this is not initialized. */
  public synchronized ByteBuffer getMappedHostBuffer() {
    return isInitialized() ? NioBuffers.toByteBuffer(host) : null;
  }

  /** Returns the copy on the device with this number, to be passed to its kernels. */
  public synchronized CLBuffer<?> getBuffer(int device) {
    if (!isInitialized()) {
      throw new CLException.CLInvalidOperationException("the stretched buffer is not initialized");
    }
    return buffers.get(device);
  }

  /** Returns the copy on a device, to be passed to its kernels. */
  public CLBuffer<?> getBuffer(CLDevice device) {
    for (int i = 0; i < queues.length; i++) {
      if (queues[i].getDevice().equals(device)) {
        return getBuffer(i);
      }
    }
    throw new CLException.CLInvalidDeviceException(
        "the stretched buffer has no queue on " + device);
  }

  /**
   * Copies the whole of the host's copy to every device, each after its queue's commands, and
   * waits.
   */
  public synchronized void writeToBuffer() {
    Waits.await(Native.writeStretched(ID, Waits.createRequest()));
  }

  /**
   * Copies a range from each device to the same range on the host, each as soon as its queue's
   * commands have completed, and waits. Ranges may be empty, but may not overlap.
   *
   * @param indexStart the first element of each device
   * @param indexEnd the element after the last of each device
   */
  public synchronized void readFromBuffer(int[] indexStart, int[] indexEnd) {
    Waits.await(
        Native.readStretched(
            ID,
            Arrays.stream(indexStart).asLongStream().toArray(),
            Arrays.stream(indexEnd).asLongStream().toArray(),
            Waits.createRequest()));
  }

  /** Frees all the copies, if there are any. The buffer can then be initialized again. */
  public synchronized void freeBuffer() {
    if (isInitialized()) {
      Native.freeStretched(ID);
    }
    releaseCopies();
  }

  private synchronized void releaseCopies() {
    buffers.forEach(CLBuffer::close);
    buffers = List.of();
    host = null;
  }

  @Override
  void onRelease() {
    releaseCopies();
  }
}
