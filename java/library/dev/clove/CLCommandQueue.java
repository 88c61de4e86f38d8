package dev.clove;

import dev.clove.CLImage.Region;
import dev.clove.util.PointerBuffer;
import java.lang.foreign.MemorySegment;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/**
 * Runs commands on one device. The {@code put} methods queue a command and return, unless they are
 * asked to block.
 *
 * <p>A command waits for the events in its {@code condition} list, and adds its own event to its
 * {@code events} list. Either may be null, and one list may be both. No command moves the position
 * or limit of an NIO buffer, and each keeps what it uses alive until it completes.
 *
 * <p>When a command fails, the next blocking call on the queue throws its exception. In an in-order
 * queue the commands behind it fail without running until then. Every other thread whose commands
 * failed gets an exception from its own next blocking call. A failed {@linkplain
 * CLEvent#toCompletableFuture future} counts as such an exception. Afterwards the queue works
 * again.
 *
 * <p>Interrupting a thread that is blocked on a queue cancels that queue's commands. The call
 * throws a {@link CLException} caused by an InterruptedException, and the thread stays interrupted.
 * A blocked virtual thread releases its carrier.
 */
public final class CLCommandQueue extends CLObjectResource {
  private final CLDevice device;
  private final long modes;

  CLCommandQueue(CLContext context, CLDevice device, long modes) {
    super(context, new Handle(Native.createQueue(context.ID, device, modes), context.handle));
    this.device = device;
    this.modes = modes;
    handle.freeWhenUnreachable(this);
  }

  // Synchronization

  /** Records an event that completes when all earlier commands have. */
  public CLCommandQueue putMarker(CLEventList events) {
    return putMarker(null, events);
  }

  /** Records an event that completes when these have; with none, when all earlier commands have. */
  public CLCommandQueue putMarker(CLEventList condition, CLEventList events) {
    return complete(
        Native.enqueueMarker(this, toWaitList(condition), Waits.createRequest(false, events)),
        false,
        events);
  }

  /** Makes later commands wait for all earlier ones. */
  public CLCommandQueue putBarrier() {
    return putBarrier(null, null);
  }

  /** Makes later commands wait for these events; with none, for all earlier commands. */
  public CLCommandQueue putBarrier(CLEventList condition, CLEventList events) {
    return complete(
        Native.enqueueBarrier(this, toWaitList(condition), Waits.createRequest(false, events)),
        false,
        events);
  }

  /** Waits for one event: on the calling thread if blocking, or else in the queue. */
  public CLCommandQueue putWaitForEvent(CLEventList list, int index, boolean blockingWait) {
    return putWaitForEvents(new CLEventList(list.getEvent(index)), blockingWait);
  }

  /** Waits for events: on the calling thread if blocking, or else in the queue. */
  public CLCommandQueue putWaitForEvents(CLEventList list, boolean blockingWait) {
    if (blockingWait) {
      list.waitForEvents();
    } else if (list.size() > 0) {
      putBarrier(list, null);
    }
    return this;
  }

  /**
   * Blocks until every command has completed, and throws a failure that has not been thrown yet.
   */
  public CLCommandQueue finish() {
    Waits.awaitFinish(this, Long.MAX_VALUE);
    return this;
  }

  /** As {@link #finish()}, but cancels the commands and returns false when the timeout expires. */
  public boolean finishWithin(long timeout, TimeUnit unit) {
    return Waits.awaitFinish(this, Math.max(0, unit.toNanos(timeout)));
  }

  /** Ensures that every command starts without further calls. On the CPU they always do. */
  public CLCommandQueue flush() {
    Native.flush(this);
    return this;
  }

  /**
   * Stops the pending commands, even a running kernel. They fail. This works after the release too.
   */
  public CLCommandQueue cancel() {
    Native.cancel(ID);
    return this;
  }

  /** Returns whether events record their times. */
  public boolean isProfilingEnabled() {
    return (modes & Mode.PROFILING_MODE.QUEUE_MODE) != 0;
  }

  /** Returns whether commands wait only for their conditions and for barriers. */
  public boolean isOutOfOrderModeEnabled() {
    return (modes & Mode.OUT_OF_ORDER_MODE.QUEUE_MODE) != 0;
  }

  /** Returns the device. */
  public CLDevice getDevice() {
    return device;
  }

  /** Returns the modes. */
  public EnumSet<Mode> getProperties() {
    return Mode.valuesOf(modes);
  }

  // Buffers

  /** Copies the NIO buffer, up to its limit, to the device. */
  public CLCommandQueue putWriteBuffer(CLBuffer<?> writeBuffer, boolean blockingWrite) {
    return putWriteBuffer(writeBuffer, blockingWrite, null, null);
  }

  /** Copies the NIO buffer, up to its limit, to the device, and records its event. */
  public CLCommandQueue putWriteBuffer(
      CLBuffer<?> writeBuffer, boolean blockingWrite, CLEventList events) {
    return putWriteBuffer(writeBuffer, blockingWrite, null, events);
  }

  /** Copies the NIO buffer, up to its limit, to the device, after other events. */
  public CLCommandQueue putWriteBuffer(
      CLBuffer<?> writeBuffer, boolean blockingWrite, CLEventList condition, CLEventList events) {
    return transfer(
        true, writeBuffer, 0, writeBuffer.getHostRegion(), blockingWrite, condition, events);
  }

  /** Fills the NIO buffer, up to its limit, from the device. */
  public CLCommandQueue putReadBuffer(CLBuffer<?> readBuffer, boolean blockingRead) {
    return putReadBuffer(readBuffer, blockingRead, null, null);
  }

  /** Fills the NIO buffer, up to its limit, from the device, and records its event. */
  public CLCommandQueue putReadBuffer(
      CLBuffer<?> readBuffer, boolean blockingRead, CLEventList events) {
    return putReadBuffer(readBuffer, blockingRead, null, events);
  }

  /** Fills the NIO buffer, up to its limit, from the device, after other events. */
  public CLCommandQueue putReadBuffer(
      CLBuffer<?> readBuffer, boolean blockingRead, CLEventList condition, CLEventList events) {
    return transfer(
        false, readBuffer, 0, readBuffer.getHostRegion(), blockingRead, condition, events);
  }

  /** Copies a direct NIO buffer, from its position to its limit, to an offset in bytes. */
  public CLCommandQueue putWriteBufferAt(
      CLBuffer<?> buffer, long offset, Buffer host, boolean blocking) {
    return putWriteBufferAt(buffer, offset, host, blocking, null, null);
  }

  /** As {@link #putWriteBufferAt(CLBuffer, long, Buffer, boolean)}, after other events. */
  public CLCommandQueue putWriteBufferAt(
      CLBuffer<?> buffer,
      long offset,
      Buffer host,
      boolean blocking,
      CLEventList condition,
      CLEventList events) {
    return transfer(true, buffer, offset, HostRegion.of(host.slice()), blocking, condition, events);
  }

  /** Fills a direct NIO buffer, from its position to its limit, from an offset in bytes. */
  public CLCommandQueue putReadBufferAt(
      CLBuffer<?> buffer, long offset, Buffer host, boolean blocking) {
    return putReadBufferAt(buffer, offset, host, blocking, null, null);
  }

  /** As {@link #putReadBufferAt(CLBuffer, long, Buffer, boolean)}, after other events. */
  public CLCommandQueue putReadBufferAt(
      CLBuffer<?> buffer,
      long offset,
      Buffer host,
      boolean blocking,
      CLEventList condition,
      CLEventList events) {
    return transfer(
        false, buffer, offset, HostRegion.of(host.slice()), blocking, condition, events);
  }

  /**
   * Copies a segment of any size to an offset in bytes. A heap segment requires {@code blocking}.
   */
  public CLCommandQueue putWriteBufferAt(
      CLBuffer<?> buffer, long offset, MemorySegment host, boolean blocking) {
    return putWriteBufferAt(buffer, offset, host, blocking, null, null);
  }

  /** As {@link #putWriteBufferAt(CLBuffer, long, MemorySegment, boolean)}, after other events. */
  public CLCommandQueue putWriteBufferAt(
      CLBuffer<?> buffer,
      long offset,
      MemorySegment host,
      boolean blocking,
      CLEventList condition,
      CLEventList events) {
    return transfer(true, buffer, offset, host, blocking, condition, events);
  }

  /**
   * Fills a segment of any size from an offset in bytes. A heap segment requires {@code blocking}.
   */
  public CLCommandQueue putReadBufferAt(
      CLBuffer<?> buffer, long offset, MemorySegment host, boolean blocking) {
    return putReadBufferAt(buffer, offset, host, blocking, null, null);
  }

  /** As {@link #putReadBufferAt(CLBuffer, long, MemorySegment, boolean)}, after other events. */
  public CLCommandQueue putReadBufferAt(
      CLBuffer<?> buffer,
      long offset,
      MemorySegment host,
      boolean blocking,
      CLEventList condition,
      CLEventList events) {
    return transfer(false, buffer, offset, host, blocking, condition, events);
  }

  private CLCommandQueue transfer(
      boolean write,
      CLBuffer<?> buffer,
      long offset,
      MemorySegment host,
      boolean blocking,
      CLEventList condition,
      CLEventList events) {
    if (!blocking || host.isNative()) {
      return transfer(write, buffer, offset, HostRegion.of(host), blocking, condition, events);
    }
    // OpenCL allows an empty transfer, but not an empty mapping.
    return host.byteSize() == 0
        ? transfer(
            write,
            buffer,
            offset,
            HostRegion.of(ByteBuffer.allocateDirect(0)),
            true,
            condition,
            events)
        : copyThroughMapping(write, buffer, offset, host, condition, events);
  }

  private CLCommandQueue transfer(
      boolean write,
      CLBuffer<?> buffer,
      long offset,
      HostRegion host,
      boolean blocking,
      CLEventList condition,
      CLEventList events) {
    return complete(
        Native.transfer(
            this,
            write,
            buffer,
            offset,
            host,
            toWaitList(condition),
            Waits.createRequest(blocking, events)),
        blocking,
        events);
  }

  /** Copies an array to an offset in bytes, and waits for that. */
  public CLCommandQueue putWriteArray(CLBuffer<?> buffer, long offset, byte[] values) {
    return putWriteBufferAt(buffer, offset, MemorySegment.ofArray(values), true);
  }

  /** Fills an array from an offset in bytes, and waits for that. */
  public CLCommandQueue putReadArray(CLBuffer<?> buffer, long offset, byte[] values) {
    return putReadBufferAt(buffer, offset, MemorySegment.ofArray(values), true);
  }

  /** Copies an array to an offset in bytes, and waits for that. */
  public CLCommandQueue putWriteArray(CLBuffer<?> buffer, long offset, short[] values) {
    return putWriteBufferAt(buffer, offset, MemorySegment.ofArray(values), true);
  }

  /** Fills an array from an offset in bytes, and waits for that. */
  public CLCommandQueue putReadArray(CLBuffer<?> buffer, long offset, short[] values) {
    return putReadBufferAt(buffer, offset, MemorySegment.ofArray(values), true);
  }

  /** Copies an array to an offset in bytes, and waits for that. */
  public CLCommandQueue putWriteArray(CLBuffer<?> buffer, long offset, int[] values) {
    return putWriteBufferAt(buffer, offset, MemorySegment.ofArray(values), true);
  }

  /** Fills an array from an offset in bytes, and waits for that. */
  public CLCommandQueue putReadArray(CLBuffer<?> buffer, long offset, int[] values) {
    return putReadBufferAt(buffer, offset, MemorySegment.ofArray(values), true);
  }

  /** Copies an array to an offset in bytes, and waits for that. */
  public CLCommandQueue putWriteArray(CLBuffer<?> buffer, long offset, long[] values) {
    return putWriteBufferAt(buffer, offset, MemorySegment.ofArray(values), true);
  }

  /** Fills an array from an offset in bytes, and waits for that. */
  public CLCommandQueue putReadArray(CLBuffer<?> buffer, long offset, long[] values) {
    return putReadBufferAt(buffer, offset, MemorySegment.ofArray(values), true);
  }

  /** Copies an array to an offset in bytes, and waits for that. */
  public CLCommandQueue putWriteArray(CLBuffer<?> buffer, long offset, float[] values) {
    return putWriteBufferAt(buffer, offset, MemorySegment.ofArray(values), true);
  }

  /** Fills an array from an offset in bytes, and waits for that. */
  public CLCommandQueue putReadArray(CLBuffer<?> buffer, long offset, float[] values) {
    return putReadBufferAt(buffer, offset, MemorySegment.ofArray(values), true);
  }

  /** Copies an array to an offset in bytes, and waits for that. */
  public CLCommandQueue putWriteArray(CLBuffer<?> buffer, long offset, double[] values) {
    return putWriteBufferAt(buffer, offset, MemorySegment.ofArray(values), true);
  }

  /** Fills an array from an offset in bytes, and waits for that. */
  public CLCommandQueue putReadArray(CLBuffer<?> buffer, long offset, double[] values) {
    return putReadBufferAt(buffer, offset, MemorySegment.ofArray(values), true);
  }

  /** Transfers heap memory, which may move and so cannot be left with a command. */
  private CLCommandQueue copyThroughMapping(
      boolean write,
      CLBuffer<?> buffer,
      long offset,
      MemorySegment heap,
      CLEventList condition,
      CLEventList events) {
    int flags = write ? CL.CL_MAP_WRITE_INVALIDATE_REGION : CL.CL_MAP_READ;
    long unmapRequest = Waits.createRequest(true, events);
    Native.Mapping mapping =
        Native.map(
            this,
            buffer,
            flags,
            offset,
            heap.byteSize(),
            Long.MAX_VALUE,
            toWaitList(condition),
            Waits.createRequest(true, null));
    try {
      Waits.await(mapping.commandResult());
      MemorySegment view = buffer.views.createTemporaryView(mapping);
      (write ? view : heap).copyFrom(write ? heap : view);
    } catch (RuntimeException e) {
      Native.discardMapping(buffer.ID, mapping.address());
      throw e;
    } finally {
      Native.release(mapping.handle());
    }
    return complete(
        Native.unmap(this, buffer, mapping.address(), null, unmapRequest), true, events);
  }

  /** Copies the whole of one buffer to the start of another. */
  public CLCommandQueue putCopyBuffer(CLBuffer<?> src, CLBuffer<?> dest) {
    return putCopyBuffer(src, dest, src.getCLSize());
  }

  /** Copies the first bytes of one buffer to the start of another. */
  public CLCommandQueue putCopyBuffer(CLBuffer<?> src, CLBuffer<?> dest, long bytesToCopy) {
    return putCopyBuffer(src, dest, 0, 0, bytesToCopy, null, null);
  }

  /** Copies bytes between buffers, and records its event. */
  public CLCommandQueue putCopyBuffer(
      CLBuffer<?> src,
      CLBuffer<?> dest,
      int srcOffset,
      int destOffset,
      long bytesToCopy,
      CLEventList events) {
    return putCopyBuffer(src, dest, srcOffset, destOffset, bytesToCopy, null, events);
  }

  /** Copies bytes between buffers, after other events. */
  public CLCommandQueue putCopyBuffer(
      CLBuffer<?> src,
      CLBuffer<?> dest,
      int srcOffset,
      int destOffset,
      long bytesToCopy,
      CLEventList condition,
      CLEventList events) {
    return putCopyBuffer(
        src, dest, (long) srcOffset, (long) destOffset, bytesToCopy, condition, events);
  }

  /** Copies bytes between buffers of any size, after other events. */
  public CLCommandQueue putCopyBuffer(
      CLBuffer<?> src,
      CLBuffer<?> dest,
      long srcOffset,
      long destOffset,
      long bytesToCopy,
      CLEventList condition,
      CLEventList events) {
    return complete(
        Native.copy(
            this,
            src,
            srcOffset,
            dest,
            destOffset,
            bytesToCopy,
            toWaitList(condition),
            Waits.createRequest(false, events)),
        false,
        events);
  }

  /** Fills a buffer with copies of a pattern, such as {@code IntBuffer.wrap(new int[] {7})}. */
  public CLCommandQueue putFillBuffer(CLBuffer<?> buffer, Buffer pattern) {
    return putFillBuffer(buffer, pattern, 0, buffer.getCLSize(), null, null);
  }

  /**
   * Fills some bytes with copies of a pattern, after other events. The pattern is any NIO buffer
   * from its position to its limit, and a power of two of at most 128 bytes.
   */
  public CLCommandQueue putFillBuffer(
      CLBuffer<?> buffer,
      Buffer pattern,
      long offset,
      long length,
      CLEventList condition,
      CLEventList events) {
    return complete(
        Native.fill(
            this,
            buffer,
            NioBuffers.toByteArray(pattern),
            offset,
            length,
            toWaitList(condition),
            Waits.createRequest(false, events)),
        false,
        events);
  }

  /** Maps the whole buffer. */
  public ByteBuffer putMapBuffer(CLBuffer<?> buffer, CLMemory.Map flag, boolean blockingMap) {
    return putMapBuffer(buffer, flag, 0, buffer.getCLSize(), blockingMap, null, null);
  }

  /** Maps the whole buffer, and records its event. */
  public ByteBuffer putMapBuffer(
      CLBuffer<?> buffer, CLMemory.Map flag, boolean blockingMap, CLEventList events) {
    return putMapBuffer(buffer, flag, 0, buffer.getCLSize(), blockingMap, null, events);
  }

  /** Maps the whole buffer, after other events. */
  public ByteBuffer putMapBuffer(
      CLBuffer<?> buffer,
      CLMemory.Map flag,
      boolean blockingMap,
      CLEventList condition,
      CLEventList events) {
    return putMapBuffer(buffer, flag, 0, buffer.getCLSize(), blockingMap, condition, events);
  }

  /** Maps some bytes of a buffer. */
  public ByteBuffer putMapBuffer(
      CLBuffer<?> buffer, CLMemory.Map flag, long offset, long length, boolean blockingMap) {
    return putMapBuffer(buffer, flag, offset, length, blockingMap, null, null);
  }

  /**
   * Maps some bytes of a buffer, after other events. On the CPU the result is the memory itself. It
   * is in native byte order, and is safe to touch even after the unmap and the release.
   */
  public ByteBuffer putMapBuffer(
      CLBuffer<?> buffer,
      CLMemory.Map flag,
      long offset,
      long length,
      boolean blockingMap,
      CLEventList condition,
      CLEventList events) {
    return NioBuffers.toByteBuffer(
        map(
            buffer,
            flag,
            offset,
            length,
            Native.MAX_BYTE_BUFFER_SIZE,
            blockingMap,
            condition,
            events));
  }

  /** Maps the whole of a buffer of any size. */
  public MemorySegment putMapSegment(CLBuffer<?> buffer, CLMemory.Map flag, boolean blocking) {
    return putMapSegment(buffer, flag, 0, buffer.getCLSize(), blocking, null, null);
  }

  /**
   * Maps any number of a buffer's bytes, after other events. On the CPU the result is the memory
   * itself. With {@link CLMemory.Mem#USE_BUFFER} it is a slice of the application's memory and has
   * that lifetime; otherwise it stays valid even after the unmap and the release.
   */
  public MemorySegment putMapSegment(
      CLBuffer<?> buffer,
      CLMemory.Map flag,
      long offset,
      long length,
      boolean blocking,
      CLEventList condition,
      CLEventList events) {
    return map(buffer, flag, offset, length, Long.MAX_VALUE, blocking, condition, events);
  }

  private MemorySegment map(
      CLBuffer<?> buffer,
      CLMemory.Map flag,
      long offset,
      long length,
      long maxSize,
      boolean blocking,
      CLEventList condition,
      CLEventList events) {
    Native.Mapping mapping =
        Native.map(
            this,
            buffer,
            flag.FLAGS,
            offset,
            length,
            maxSize,
            toWaitList(condition),
            Waits.createRequest(blocking, events));
    return completeMap(buffer, mapping, blocking, events);
  }

  /** Ends the mapping of a buffer or an image that starts where {@code mapped} does. */
  public CLCommandQueue putUnmapMemory(CLMemory<?> memory, MemorySegment mapped) {
    return putUnmapMemory(memory, mapped, null, null);
  }

  /** As {@link #putUnmapMemory(CLMemory, MemorySegment)}, after other events. */
  public CLCommandQueue putUnmapMemory(
      CLMemory<?> memory, MemorySegment mapped, CLEventList condition, CLEventList events) {
    return complete(
        Native.unmap(
            this,
            memory,
            mapped.address(),
            toWaitList(condition),
            Waits.createRequest(false, events)),
        false,
        events);
  }

  /** Ends the mapping of a buffer or an image. */
  public CLCommandQueue putUnmapMemory(CLMemory<?> memory, Buffer mapped) {
    return putUnmapMemory(memory, mapped, null, null);
  }

  /** Ends the mapping of a buffer or an image, and records its event. */
  public CLCommandQueue putUnmapMemory(CLMemory<?> memory, Buffer mapped, CLEventList events) {
    return putUnmapMemory(memory, mapped, null, events);
  }

  /** Ends the mapping of a buffer or an image, after other events. */
  public CLCommandQueue putUnmapMemory(
      CLMemory<?> memory, Buffer mapped, CLEventList condition, CLEventList events) {
    NioBuffers.checkDirect(mapped);
    return putUnmapMemory(
        memory, MemorySegment.ofBuffer(mapped.duplicate().rewind()), condition, events);
  }

  /** Moves memory to this queue's device ahead of its use there. */
  public CLCommandQueue putMigrateMemory(CLMemory<?>... memory) {
    return putMigrateMemory(memory, 0, null, null);
  }

  /** Moves memory as the {@code CL_MIGRATE_*} bits say, after other events. */
  public CLCommandQueue putMigrateMemory(
      CLMemory<?>[] memory, int flags, CLEventList condition, CLEventList events) {
    return complete(
        Native.migrate(
            this, memory, flags, toWaitList(condition), Waits.createRequest(false, events)),
        false,
        events);
  }

  // Rectangles and boxes in buffers

  /**
   * Copies a rectangle of the NIO buffer to the device. X is in bytes, and the rows have no gaps.
   */
  public CLCommandQueue putWriteBufferRect(
      CLBuffer<?> writeBuffer,
      int originX,
      int originY,
      int hostX,
      int hostY,
      int rangeX,
      int rangeY,
      boolean blockingWrite,
      CLEventList condition,
      CLEventList events) {
    return putWriteBufferRect(
        writeBuffer,
        originX,
        originY,
        0,
        hostX,
        hostY,
        0,
        rangeX,
        rangeY,
        1,
        0,
        0,
        0,
        0,
        blockingWrite,
        condition,
        events);
  }

  /** Copies a rectangle of the NIO buffer to the device. X and the pitches are in bytes. */
  public CLCommandQueue putWriteBufferRect(
      CLBuffer<?> writeBuffer,
      int originX,
      int originY,
      int hostX,
      int hostY,
      int rangeX,
      int rangeY,
      long rowPitch,
      long slicePitch,
      long hostRowPitch,
      long hostSlicePitch,
      boolean blockingWrite,
      CLEventList condition,
      CLEventList events) {
    return putWriteBufferRect(
        writeBuffer,
        originX,
        originY,
        0,
        hostX,
        hostY,
        0,
        rangeX,
        rangeY,
        1,
        rowPitch,
        slicePitch,
        hostRowPitch,
        hostSlicePitch,
        blockingWrite,
        condition,
        events);
  }

  /** Copies a box of the NIO buffer to the device. X is in bytes, and the rows have no gaps. */
  public CLCommandQueue putWriteBufferRect(
      CLBuffer<?> writeBuffer,
      int originX,
      int originY,
      int originZ,
      int hostX,
      int hostY,
      int hostZ,
      int rangeX,
      int rangeY,
      int rangeZ,
      boolean blockingWrite,
      CLEventList condition,
      CLEventList events) {
    return putWriteBufferRect(
        writeBuffer,
        originX,
        originY,
        originZ,
        hostX,
        hostY,
        hostZ,
        rangeX,
        rangeY,
        rangeZ,
        0,
        0,
        0,
        0,
        blockingWrite,
        condition,
        events);
  }

  /** Copies a box of the NIO buffer to the device. X and the pitches are in bytes. */
  public CLCommandQueue putWriteBufferRect(
      CLBuffer<?> writeBuffer,
      int originX,
      int originY,
      int originZ,
      int hostX,
      int hostY,
      int hostZ,
      int rangeX,
      int rangeY,
      int rangeZ,
      long rowPitch,
      long slicePitch,
      long hostRowPitch,
      long hostSlicePitch,
      boolean blockingWrite,
      CLEventList condition,
      CLEventList events) {
    long[] rect = {originX, originY, originZ, rowPitch, slicePitch};
    long[] hostRect = {hostX, hostY, hostZ, hostRowPitch, hostSlicePitch};
    long[] size = {rangeX, rangeY, rangeZ};
    return transfer(true, writeBuffer, rect, hostRect, size, blockingWrite, condition, events);
  }

  /**
   * Copies a rectangle of the device to the NIO buffer. X is in bytes, and the rows have no gaps.
   */
  public CLCommandQueue putReadBufferRect(
      CLBuffer<?> readBuffer,
      int originX,
      int originY,
      int hostX,
      int hostY,
      int rangeX,
      int rangeY,
      boolean blockingRead,
      CLEventList condition,
      CLEventList events) {
    return putReadBufferRect(
        readBuffer,
        originX,
        originY,
        0,
        hostX,
        hostY,
        0,
        rangeX,
        rangeY,
        1,
        0,
        0,
        0,
        0,
        blockingRead,
        condition,
        events);
  }

  /** Copies a rectangle of the device to the NIO buffer. X and the pitches are in bytes. */
  public CLCommandQueue putReadBufferRect(
      CLBuffer<?> readBuffer,
      int originX,
      int originY,
      int hostX,
      int hostY,
      int rangeX,
      int rangeY,
      long rowPitch,
      long slicePitch,
      long hostRowPitch,
      long hostSlicePitch,
      boolean blockingRead,
      CLEventList condition,
      CLEventList events) {
    return putReadBufferRect(
        readBuffer,
        originX,
        originY,
        0,
        hostX,
        hostY,
        0,
        rangeX,
        rangeY,
        1,
        rowPitch,
        slicePitch,
        hostRowPitch,
        hostSlicePitch,
        blockingRead,
        condition,
        events);
  }

  /** Copies a box of the device to the NIO buffer. X is in bytes, and the rows have no gaps. */
  public CLCommandQueue putReadBufferRect(
      CLBuffer<?> readBuffer,
      int originX,
      int originY,
      int originZ,
      int hostX,
      int hostY,
      int hostZ,
      int rangeX,
      int rangeY,
      int rangeZ,
      boolean blockingRead,
      CLEventList condition,
      CLEventList events) {
    return putReadBufferRect(
        readBuffer,
        originX,
        originY,
        originZ,
        hostX,
        hostY,
        hostZ,
        rangeX,
        rangeY,
        rangeZ,
        0,
        0,
        0,
        0,
        blockingRead,
        condition,
        events);
  }

  /** Copies a box of the device to the NIO buffer. X and the pitches are in bytes. */
  public CLCommandQueue putReadBufferRect(
      CLBuffer<?> readBuffer,
      int originX,
      int originY,
      int originZ,
      int hostX,
      int hostY,
      int hostZ,
      int rangeX,
      int rangeY,
      int rangeZ,
      long rowPitch,
      long slicePitch,
      long hostRowPitch,
      long hostSlicePitch,
      boolean blockingRead,
      CLEventList condition,
      CLEventList events) {
    long[] rect = {originX, originY, originZ, rowPitch, slicePitch};
    long[] hostRect = {hostX, hostY, hostZ, hostRowPitch, hostSlicePitch};
    long[] size = {rangeX, rangeY, rangeZ};
    return transfer(false, readBuffer, rect, hostRect, size, blockingRead, condition, events);
  }

  /** Copies a rectangle between buffers. X is in bytes, and the rows have no gaps. */
  public CLCommandQueue putCopyBufferRect(
      CLBuffer<?> src,
      CLBuffer<?> dest,
      int srcOriginX,
      int srcOriginY,
      int destOriginX,
      int destOriginY,
      int rangeX,
      int rangeY,
      CLEventList condition,
      CLEventList events) {
    return putCopyBufferRect(
        src,
        dest,
        srcOriginX,
        srcOriginY,
        0,
        destOriginX,
        destOriginY,
        0,
        rangeX,
        rangeY,
        1,
        0,
        0,
        0,
        0,
        condition,
        events);
  }

  /** Copies a rectangle between buffers. X and the pitches are in bytes. */
  public CLCommandQueue putCopyBufferRect(
      CLBuffer<?> src,
      CLBuffer<?> dest,
      int srcOriginX,
      int srcOriginY,
      int destOriginX,
      int destOriginY,
      int rangeX,
      int rangeY,
      long srcRowPitch,
      long srcSlicePitch,
      long destRowPitch,
      long destSlicePitch,
      CLEventList condition,
      CLEventList events) {
    return putCopyBufferRect(
        src,
        dest,
        srcOriginX,
        srcOriginY,
        0,
        destOriginX,
        destOriginY,
        0,
        rangeX,
        rangeY,
        1,
        srcRowPitch,
        srcSlicePitch,
        destRowPitch,
        destSlicePitch,
        condition,
        events);
  }

  /** Copies a box between buffers. X is in bytes, and the rows have no gaps. */
  public CLCommandQueue putCopyBufferRect(
      CLBuffer<?> src,
      CLBuffer<?> dest,
      int srcOriginX,
      int srcOriginY,
      int srcOriginZ,
      int destOriginX,
      int destOriginY,
      int destOriginZ,
      int rangeX,
      int rangeY,
      int rangeZ,
      CLEventList condition,
      CLEventList events) {
    return putCopyBufferRect(
        src,
        dest,
        srcOriginX,
        srcOriginY,
        srcOriginZ,
        destOriginX,
        destOriginY,
        destOriginZ,
        rangeX,
        rangeY,
        rangeZ,
        0,
        0,
        0,
        0,
        condition,
        events);
  }

  /** Copies a box between buffers. X and the pitches are in bytes. */
  public CLCommandQueue putCopyBufferRect(
      CLBuffer<?> src,
      CLBuffer<?> dest,
      int srcOriginX,
      int srcOriginY,
      int srcOriginZ,
      int destOriginX,
      int destOriginY,
      int destOriginZ,
      int rangeX,
      int rangeY,
      int rangeZ,
      long srcRowPitch,
      long srcSlicePitch,
      long destRowPitch,
      long destSlicePitch,
      CLEventList condition,
      CLEventList events) {
    long[] from = {srcOriginX, srcOriginY, srcOriginZ, srcRowPitch, srcSlicePitch};
    long[] to = {destOriginX, destOriginY, destOriginZ, destRowPitch, destSlicePitch};
    long[] size = {rangeX, rangeY, rangeZ};
    return complete(
        Native.copyRect(
            this,
            src,
            from,
            dest,
            to,
            size,
            toWaitList(condition),
            Waits.createRequest(false, events)),
        false,
        events);
  }

  private CLCommandQueue transfer(
      boolean write,
      CLBuffer<?> buffer,
      long[] rect,
      long[] hostRect,
      long[] size,
      boolean blocking,
      CLEventList condition,
      CLEventList events) {
    HostRegion host = buffer.getHostRegion();
    return complete(
        Native.transferRect(
            this,
            write,
            buffer,
            rect,
            hostRect,
            size,
            host,
            toWaitList(condition),
            Waits.createRequest(blocking, events)),
        blocking,
        events);
  }

  // Image transfers and mappings

  /** Writes an image from the NIO buffer. */
  public CLCommandQueue putWriteImage(CLImage2d<?> writeImage, boolean blockingWrite) {
    return putWriteImage(writeImage, writeImage.getRegion(), 0, 0, blockingWrite, null, null);
  }

  /** Writes an image from the NIO buffer, and records its event. */
  public CLCommandQueue putWriteImage(
      CLImage2d<?> writeImage, boolean blockingWrite, CLEventList events) {
    return putWriteImage(writeImage, writeImage.getRegion(), 0, 0, blockingWrite, null, events);
  }

  /** Writes an image from the NIO buffer, after other events. */
  public CLCommandQueue putWriteImage(
      CLImage2d<?> writeImage, boolean blockingWrite, CLEventList condition, CLEventList events) {
    return putWriteImage(
        writeImage, writeImage.getRegion(), 0, 0, blockingWrite, condition, events);
  }

  /** Writes a rectangle of pixels from the NIO buffer. */
  public CLCommandQueue putWriteImage(
      CLImage2d<?> writeImage,
      int inputRowPitch,
      int originX,
      int originY,
      int rangeX,
      int rangeY,
      boolean blockingWrite) {
    return putWriteImage(
        writeImage,
        new Region(originX, originY, rangeX, rangeY),
        inputRowPitch,
        0,
        blockingWrite,
        null,
        null);
  }

  /** Writes a rectangle of pixels from the NIO buffer, after other events. */
  public CLCommandQueue putWriteImage(
      CLImage2d<?> writeImage,
      int inputRowPitch,
      int originX,
      int originY,
      int rangeX,
      int rangeY,
      boolean blockingWrite,
      CLEventList condition,
      CLEventList events) {
    return putWriteImage(
        writeImage,
        new Region(originX, originY, rangeX, rangeY),
        inputRowPitch,
        0,
        blockingWrite,
        condition,
        events);
  }

  /** Writes an image from the NIO buffer. */
  public CLCommandQueue putWriteImage(CLImage3d<?> writeImage, boolean blockingWrite) {
    return putWriteImage(writeImage, writeImage.getRegion(), 0, 0, blockingWrite, null, null);
  }

  /** Writes an image from the NIO buffer, and records its event. */
  public CLCommandQueue putWriteImage(
      CLImage3d<?> writeImage, boolean blockingWrite, CLEventList events) {
    return putWriteImage(writeImage, writeImage.getRegion(), 0, 0, blockingWrite, null, events);
  }

  /** Writes an image from the NIO buffer, after other events. */
  public CLCommandQueue putWriteImage(
      CLImage3d<?> writeImage, boolean blockingWrite, CLEventList condition, CLEventList events) {
    return putWriteImage(
        writeImage, writeImage.getRegion(), 0, 0, blockingWrite, condition, events);
  }

  /** Writes a box of pixels from the NIO buffer. */
  public CLCommandQueue putWriteImage(
      CLImage3d<?> writeImage,
      int inputRowPitch,
      int inputSlicePitch,
      int originX,
      int originY,
      int originZ,
      int rangeX,
      int rangeY,
      int rangeZ,
      boolean blockingWrite) {
    return putWriteImage(
        writeImage,
        new Region(originX, originY, originZ, rangeX, rangeY, rangeZ),
        inputRowPitch,
        inputSlicePitch,
        blockingWrite,
        null,
        null);
  }

  /** Writes a box of pixels from the NIO buffer, after other events. */
  public CLCommandQueue putWriteImage(
      CLImage3d<?> writeImage,
      int inputRowPitch,
      int inputSlicePitch,
      int originX,
      int originY,
      int originZ,
      int rangeX,
      int rangeY,
      int rangeZ,
      boolean blockingWrite,
      CLEventList condition,
      CLEventList events) {
    return putWriteImage(
        writeImage,
        new Region(originX, originY, originZ, rangeX, rangeY, rangeZ),
        inputRowPitch,
        inputSlicePitch,
        blockingWrite,
        condition,
        events);
  }

  /** Writes an image of any kind from the NIO buffer. */
  public CLCommandQueue putWriteImage(CLImage<?> image, boolean blocking) {
    return putWriteImage(image, image.getRegion(), 0, 0, blocking, null, null);
  }

  /**
   * Writes a region from the NIO buffer, after other events. The pitches are the NIO buffer's, in
   * bytes; 0 means no gaps.
   */
  public CLCommandQueue putWriteImage(
      CLImage<?> image,
      Region region,
      long rowPitch,
      long slicePitch,
      boolean blocking,
      CLEventList condition,
      CLEventList events) {
    return transfer(
        true,
        image,
        image.getHostRegion(),
        region,
        rowPitch,
        slicePitch,
        blocking,
        condition,
        events);
  }

  /** Reads an image into the NIO buffer. */
  public CLCommandQueue putReadImage(CLImage2d<?> readImage, boolean blockingRead) {
    return putReadImage(readImage, readImage.getRegion(), 0, 0, blockingRead, null, null);
  }

  /** Reads an image into the NIO buffer, and records its event. */
  public CLCommandQueue putReadImage(
      CLImage2d<?> readImage, boolean blockingRead, CLEventList events) {
    return putReadImage(readImage, readImage.getRegion(), 0, 0, blockingRead, null, events);
  }

  /** Reads an image into the NIO buffer, after other events. */
  public CLCommandQueue putReadImage(
      CLImage2d<?> readImage, boolean blockingRead, CLEventList condition, CLEventList events) {
    return putReadImage(readImage, readImage.getRegion(), 0, 0, blockingRead, condition, events);
  }

  /** Reads a rectangle of pixels into the NIO buffer. */
  public CLCommandQueue putReadImage(
      CLImage2d<?> readImage,
      int inputRowPitch,
      int originX,
      int originY,
      int rangeX,
      int rangeY,
      boolean blockingRead) {
    return putReadImage(
        readImage,
        new Region(originX, originY, rangeX, rangeY),
        inputRowPitch,
        0,
        blockingRead,
        null,
        null);
  }

  /** Reads a rectangle of pixels into the NIO buffer, after other events. */
  public CLCommandQueue putReadImage(
      CLImage2d<?> readImage,
      int inputRowPitch,
      int originX,
      int originY,
      int rangeX,
      int rangeY,
      boolean blockingRead,
      CLEventList condition,
      CLEventList events) {
    return putReadImage(
        readImage,
        new Region(originX, originY, rangeX, rangeY),
        inputRowPitch,
        0,
        blockingRead,
        condition,
        events);
  }

  /** Reads an image into the NIO buffer. */
  public CLCommandQueue putReadImage(CLImage3d<?> readImage, boolean blockingRead) {
    return putReadImage(readImage, readImage.getRegion(), 0, 0, blockingRead, null, null);
  }

  /** Reads an image into the NIO buffer, and records its event. */
  public CLCommandQueue putReadImage(
      CLImage3d<?> readImage, boolean blockingRead, CLEventList events) {
    return putReadImage(readImage, readImage.getRegion(), 0, 0, blockingRead, null, events);
  }

  /** Reads an image into the NIO buffer, after other events. */
  public CLCommandQueue putReadImage(
      CLImage3d<?> readImage, boolean blockingRead, CLEventList condition, CLEventList events) {
    return putReadImage(readImage, readImage.getRegion(), 0, 0, blockingRead, condition, events);
  }

  /** Reads a box of pixels into the NIO buffer. */
  public CLCommandQueue putReadImage(
      CLImage3d<?> readImage,
      int inputRowPitch,
      int inputSlicePitch,
      int originX,
      int originY,
      int originZ,
      int rangeX,
      int rangeY,
      int rangeZ,
      boolean blockingRead) {
    return putReadImage(
        readImage,
        new Region(originX, originY, originZ, rangeX, rangeY, rangeZ),
        inputRowPitch,
        inputSlicePitch,
        blockingRead,
        null,
        null);
  }

  /** Reads a box of pixels into the NIO buffer, after other events. */
  public CLCommandQueue putReadImage(
      CLImage3d<?> readImage,
      int inputRowPitch,
      int inputSlicePitch,
      int originX,
      int originY,
      int originZ,
      int rangeX,
      int rangeY,
      int rangeZ,
      boolean blockingRead,
      CLEventList condition,
      CLEventList events) {
    return putReadImage(
        readImage,
        new Region(originX, originY, originZ, rangeX, rangeY, rangeZ),
        inputRowPitch,
        inputSlicePitch,
        blockingRead,
        condition,
        events);
  }

  /** Reads an image of any kind into the NIO buffer. */
  public CLCommandQueue putReadImage(CLImage<?> image, boolean blocking) {
    return putReadImage(image, image.getRegion(), 0, 0, blocking, null, null);
  }

  /**
   * Reads a region into the NIO buffer, after other events. The pitches are the NIO buffer's, in
   * bytes; 0 means no gaps.
   */
  public CLCommandQueue putReadImage(
      CLImage<?> image,
      Region region,
      long rowPitch,
      long slicePitch,
      boolean blocking,
      CLEventList condition,
      CLEventList events) {
    return transfer(
        false,
        image,
        image.getHostRegion(),
        region,
        rowPitch,
        slicePitch,
        blocking,
        condition,
        events);
  }

  /**
   * As {@link #putWriteImage(CLImage, CLImage.Region, long, long, boolean, CLEventList,
   * CLEventList)}, with a native segment instead of the NIO buffer.
   */
  public CLCommandQueue putWriteImage(
      CLImage<?> image,
      MemorySegment host,
      Region region,
      long rowPitch,
      long slicePitch,
      boolean blocking,
      CLEventList condition,
      CLEventList events) {
    return transfer(
        true,
        image,
        HostRegion.of(host),
        region,
        rowPitch,
        slicePitch,
        blocking,
        condition,
        events);
  }

  /**
   * As {@link #putReadImage(CLImage, CLImage.Region, long, long, boolean, CLEventList,
   * CLEventList)}, with a native segment instead of the NIO buffer.
   */
  public CLCommandQueue putReadImage(
      CLImage<?> image,
      MemorySegment host,
      Region region,
      long rowPitch,
      long slicePitch,
      boolean blocking,
      CLEventList condition,
      CLEventList events) {
    return transfer(
        false,
        image,
        HostRegion.of(host),
        region,
        rowPitch,
        slicePitch,
        blocking,
        condition,
        events);
  }

  private CLCommandQueue transfer(
      boolean write,
      CLImage<?> image,
      HostRegion host,
      Region region,
      long rowPitch,
      long slicePitch,
      boolean blocking,
      CLEventList condition,
      CLEventList events) {

    return complete(
        Native.transferImage(
            this,
            write,
            image,
            region.toArray(),
            rowPitch,
            slicePitch,
            host,
            toWaitList(condition),
            Waits.createRequest(blocking, events)),
        blocking,
        events);
  }

  /** Maps an image. */
  public ByteBuffer putMapImage(CLImage2d<?> image, CLMemory.Map flag, boolean blockingMap) {
    return putMapImage(image, flag, image.getRegion(), blockingMap, null, null, null, null);
  }

  /** Maps an image, and records its event. */
  public ByteBuffer putMapImage(
      CLImage2d<?> image, CLMemory.Map flag, boolean blockingMap, CLEventList events) {
    return putMapImage(image, flag, image.getRegion(), blockingMap, null, events, null, null);
  }

  /** Maps an image, after other events. */
  public ByteBuffer putMapImage(
      CLImage2d<?> image,
      CLMemory.Map flag,
      boolean blockingMap,
      CLEventList condition,
      CLEventList events) {
    return putMapImage(image, flag, image.getRegion(), blockingMap, condition, events, null, null);
  }

  /** Maps a rectangle of pixels. */
  public ByteBuffer putMapImage(
      CLImage2d<?> image,
      CLMemory.Map flag,
      int offsetX,
      int offsetY,
      int rangeX,
      int rangeY,
      boolean blockingMap) {
    return putMapImage(
        image,
        flag,
        new Region(offsetX, offsetY, rangeX, rangeY),
        blockingMap,
        null,
        null,
        null,
        null);
  }

  /** Maps a rectangle of pixels, after other events. */
  public ByteBuffer putMapImage(
      CLImage2d<?> image,
      CLMemory.Map flag,
      int offsetX,
      int offsetY,
      int rangeX,
      int rangeY,
      boolean blockingMap,
      CLEventList condition,
      CLEventList events) {
    return putMapImage(
        image,
        flag,
        new Region(offsetX, offsetY, rangeX, rangeY),
        blockingMap,
        condition,
        events,
        null,
        null);
  }

  /** Maps a rectangle of pixels, and stores its pitches in the arrays that are not null. */
  public ByteBuffer putMapImage(
      CLImage2d<?> image,
      CLMemory.Map flag,
      int offsetX,
      int offsetY,
      int rangeX,
      int rangeY,
      boolean blockingMap,
      CLEventList condition,
      CLEventList events,
      long[] imageRowPitch,
      long[] imageSlicePitch) {
    return putMapImage(
        image,
        flag,
        new Region(offsetX, offsetY, rangeX, rangeY),
        blockingMap,
        condition,
        events,
        imageRowPitch,
        imageSlicePitch);
  }

  /** Maps an image. */
  public ByteBuffer putMapImage(CLImage3d<?> image, CLMemory.Map flag, boolean blockingMap) {
    return putMapImage(image, flag, image.getRegion(), blockingMap, null, null, null, null);
  }

  /** Maps an image, and records its event. */
  public ByteBuffer putMapImage(
      CLImage3d<?> image, CLMemory.Map flag, boolean blockingMap, CLEventList events) {
    return putMapImage(image, flag, image.getRegion(), blockingMap, null, events, null, null);
  }

  /** Maps an image, after other events. */
  public ByteBuffer putMapImage(
      CLImage3d<?> image,
      CLMemory.Map flag,
      boolean blockingMap,
      CLEventList condition,
      CLEventList events) {
    return putMapImage(image, flag, image.getRegion(), blockingMap, condition, events, null, null);
  }

  /** Maps a box of pixels. */
  public ByteBuffer putMapImage(
      CLImage3d<?> image,
      CLMemory.Map flag,
      int offsetX,
      int offsetY,
      int offsetZ,
      int rangeX,
      int rangeY,
      int rangeZ,
      boolean blockingMap) {
    return putMapImage(
        image,
        flag,
        new Region(offsetX, offsetY, offsetZ, rangeX, rangeY, rangeZ),
        blockingMap,
        null,
        null,
        null,
        null);
  }

  /** Maps a box of pixels, after other events. */
  public ByteBuffer putMapImage(
      CLImage3d<?> image,
      CLMemory.Map flag,
      int offsetX,
      int offsetY,
      int offsetZ,
      int rangeX,
      int rangeY,
      int rangeZ,
      boolean blockingMap,
      CLEventList condition,
      CLEventList events) {
    return putMapImage(
        image,
        flag,
        new Region(offsetX, offsetY, offsetZ, rangeX, rangeY, rangeZ),
        blockingMap,
        condition,
        events,
        null,
        null);
  }

  /**
   * Maps a region of any image, after other events. The result starts at the region's first pixel.
   * Its pitches in bytes are stored in the first element of each array that is not null.
   */
  public ByteBuffer putMapImage(
      CLImage<?> image,
      CLMemory.Map flag,
      Region region,
      boolean blocking,
      CLEventList condition,
      CLEventList events,
      long[] rowPitch,
      long[] slicePitch) {
    long[] row = rowPitch != null ? rowPitch : new long[1];
    long[] slice = slicePitch != null ? slicePitch : new long[1];
    if (row.length == 0 || slice.length == 0) {
      throw new IllegalArgumentException(
          "rowPitch and slicePitch must be null or have at least one element");
    }
    Native.Mapping mapping =
        Native.mapImage(
            this,
            image,
            flag.FLAGS,
            region.toArray(),
            Native.MAX_BYTE_BUFFER_SIZE,
            toWaitList(condition),
            Waits.createRequest(blocking, events));
    row[0] = mapping.rowPitch();
    slice[0] = mapping.slicePitch();
    return NioBuffers.toByteBuffer(completeMap(image, mapping, blocking, events));
  }

  /**
   * Maps a region of any image and size, after other events. The result starts at the region's
   * first pixel, and has the image's {@linkplain CLImage#getRowPitch pitches}.
   */
  public MemorySegment putMapSegment(
      CLImage<?> image,
      CLMemory.Map flag,
      Region region,
      boolean blocking,
      CLEventList condition,
      CLEventList events) {
    Native.Mapping mapping =
        Native.mapImage(
            this,
            image,
            flag.FLAGS,
            region.toArray(),
            Long.MAX_VALUE,
            toWaitList(condition),
            Waits.createRequest(blocking, events));
    return completeMap(image, mapping, blocking, events);
  }

  // Image copies and fills

  /** Copies an image to another image. */
  public CLCommandQueue putCopyImage(CLImage2d<?> srcImage, CLImage2d<?> dstImage) {
    return putCopyImage(
        srcImage, dstImage, 0, 0, 0, 0, 0, 0, srcImage.width, srcImage.height, 1, null, null);
  }

  /** Copies an image to another image, and records its event. */
  public CLCommandQueue putCopyImage(
      CLImage2d<?> srcImage, CLImage2d<?> dstImage, CLEventList events) {
    return putCopyImage(
        srcImage, dstImage, 0, 0, 0, 0, 0, 0, srcImage.width, srcImage.height, 1, null, events);
  }

  /** Copies an image to another image, after other events. */
  public CLCommandQueue putCopyImage(
      CLImage2d<?> srcImage, CLImage2d<?> dstImage, CLEventList condition, CLEventList events) {
    return putCopyImage(
        srcImage,
        dstImage,
        0,
        0,
        0,
        0,
        0,
        0,
        srcImage.width,
        srcImage.height,
        1,
        condition,
        events);
  }

  /** Copies a rectangle of pixels to another image. */
  public CLCommandQueue putCopyImage(
      CLImage2d<?> srcImage,
      CLImage2d<?> dstImage,
      int srcOriginX,
      int srcOriginY,
      int dstOriginX,
      int dstOriginY,
      int rangeX,
      int rangeY) {
    return putCopyImage(
        srcImage,
        dstImage,
        srcOriginX,
        srcOriginY,
        0,
        dstOriginX,
        dstOriginY,
        0,
        rangeX,
        rangeY,
        1,
        null,
        null);
  }

  /** Copies a rectangle of pixels to another image, after other events. */
  public CLCommandQueue putCopyImage(
      CLImage2d<?> srcImage,
      CLImage2d<?> dstImage,
      int srcOriginX,
      int srcOriginY,
      int dstOriginX,
      int dstOriginY,
      int rangeX,
      int rangeY,
      CLEventList condition,
      CLEventList events) {
    return putCopyImage(
        srcImage,
        dstImage,
        srcOriginX,
        srcOriginY,
        0,
        dstOriginX,
        dstOriginY,
        0,
        rangeX,
        rangeY,
        1,
        condition,
        events);
  }

  /** Copies an image to another image. */
  public CLCommandQueue putCopyImage(CLImage3d<?> srcImage, CLImage3d<?> dstImage) {
    return putCopyImage(
        srcImage,
        dstImage,
        0,
        0,
        0,
        0,
        0,
        0,
        srcImage.width,
        srcImage.height,
        srcImage.depth,
        null,
        null);
  }

  /** Copies an image to another image, and records its event. */
  public CLCommandQueue putCopyImage(
      CLImage3d<?> srcImage, CLImage3d<?> dstImage, CLEventList events) {
    return putCopyImage(
        srcImage,
        dstImage,
        0,
        0,
        0,
        0,
        0,
        0,
        srcImage.width,
        srcImage.height,
        srcImage.depth,
        null,
        events);
  }

  /** Copies an image to another image, after other events. */
  public CLCommandQueue putCopyImage(
      CLImage3d<?> srcImage, CLImage3d<?> dstImage, CLEventList condition, CLEventList events) {
    return putCopyImage(
        srcImage,
        dstImage,
        0,
        0,
        0,
        0,
        0,
        0,
        srcImage.width,
        srcImage.height,
        srcImage.depth,
        condition,
        events);
  }

  /** Copies a box of pixels to another image. */
  public CLCommandQueue putCopyImage(
      CLImage3d<?> srcImage,
      CLImage3d<?> dstImage,
      int srcOriginX,
      int srcOriginY,
      int srcOriginZ,
      int dstOriginX,
      int dstOriginY,
      int dstOriginZ,
      int rangeX,
      int rangeY,
      int rangeZ) {
    return putCopyImage(
        srcImage,
        dstImage,
        srcOriginX,
        srcOriginY,
        srcOriginZ,
        dstOriginX,
        dstOriginY,
        dstOriginZ,
        rangeX,
        rangeY,
        rangeZ,
        null,
        null);
  }

  /** Copies a box of pixels between images of any kind, after other events. */
  public CLCommandQueue putCopyImage(
      CLImage<?> srcImage,
      CLImage<?> dstImage,
      int srcOriginX,
      int srcOriginY,
      int srcOriginZ,
      int dstOriginX,
      int dstOriginY,
      int dstOriginZ,
      int rangeX,
      int rangeY,
      int rangeZ,
      CLEventList condition,
      CLEventList events) {
    long[] area = {srcOriginX, srcOriginY, srcOriginZ, rangeX, rangeY, rangeZ};
    long[] origin = {dstOriginX, dstOriginY, dstOriginZ};
    return complete(
        Native.copyImage(
            this,
            srcImage,
            area,
            dstImage,
            origin,
            toWaitList(condition),
            Waits.createRequest(false, events)),
        false,
        events);
  }

  /** Fills an image from a buffer. */
  public CLCommandQueue putCopyBufferToImage(CLBuffer<?> srcBuffer, CLImage2d<?> dstImage) {
    return putCopyBufferToImage(srcBuffer, dstImage, 0, dstImage.getRegion(), null, null);
  }

  /** Fills an image from a buffer, and records its event. */
  public CLCommandQueue putCopyBufferToImage(
      CLBuffer<?> srcBuffer, CLImage2d<?> dstImage, CLEventList events) {
    return putCopyBufferToImage(srcBuffer, dstImage, 0, dstImage.getRegion(), null, events);
  }

  /** Fills an image from a buffer, after other events. */
  public CLCommandQueue putCopyBufferToImage(
      CLBuffer<?> srcBuffer, CLImage2d<?> dstImage, CLEventList condition, CLEventList events) {
    return putCopyBufferToImage(srcBuffer, dstImage, 0, dstImage.getRegion(), condition, events);
  }

  /** Fills a rectangle of pixels from a buffer. */
  public CLCommandQueue putCopyBufferToImage(
      CLBuffer<?> srcBuffer,
      CLImage2d<?> dstImage,
      long srcOffset,
      int dstOriginX,
      int dstOriginY,
      int rangeX,
      int rangeY) {
    return putCopyBufferToImage(
        srcBuffer,
        dstImage,
        srcOffset,
        new Region(dstOriginX, dstOriginY, rangeX, rangeY),
        null,
        null);
  }

  /** Fills a rectangle of pixels from a buffer, after other events. */
  public CLCommandQueue putCopyBufferToImage(
      CLBuffer<?> srcBuffer,
      CLImage2d<?> dstImage,
      long srcOffset,
      int dstOriginX,
      int dstOriginY,
      int rangeX,
      int rangeY,
      CLEventList condition,
      CLEventList events) {
    return putCopyBufferToImage(
        srcBuffer,
        dstImage,
        srcOffset,
        new Region(dstOriginX, dstOriginY, rangeX, rangeY),
        condition,
        events);
  }

  /** Fills an image from a buffer. */
  public CLCommandQueue putCopyBufferToImage(CLBuffer<?> srcBuffer, CLImage3d<?> dstImage) {
    return putCopyBufferToImage(srcBuffer, dstImage, 0, dstImage.getRegion(), null, null);
  }

  /** Fills an image from a buffer, and records its event. */
  public CLCommandQueue putCopyBufferToImage(
      CLBuffer<?> srcBuffer, CLImage3d<?> dstImage, CLEventList events) {
    return putCopyBufferToImage(srcBuffer, dstImage, 0, dstImage.getRegion(), null, events);
  }

  /** Fills an image from a buffer, after other events. */
  public CLCommandQueue putCopyBufferToImage(
      CLBuffer<?> srcBuffer, CLImage3d<?> dstImage, CLEventList condition, CLEventList events) {
    return putCopyBufferToImage(srcBuffer, dstImage, 0, dstImage.getRegion(), condition, events);
  }

  /** Fills a box of pixels from a buffer. */
  public CLCommandQueue putCopyBufferToImage(
      CLBuffer<?> srcBuffer,
      CLImage3d<?> dstImage,
      long srcOffset,
      int dstOriginX,
      int dstOriginY,
      int dstOriginZ,
      int rangeX,
      int rangeY,
      int rangeZ) {
    return putCopyBufferToImage(
        srcBuffer,
        dstImage,
        srcOffset,
        new Region(dstOriginX, dstOriginY, dstOriginZ, rangeX, rangeY, rangeZ),
        null,
        null);
  }

  /** Fills a box of pixels from a buffer, after other events. */
  public CLCommandQueue putCopyBufferToImage(
      CLBuffer<?> srcBuffer,
      CLImage3d<?> dstImage,
      long srcOffset,
      int dstOriginX,
      int dstOriginY,
      int dstOriginZ,
      int rangeX,
      int rangeY,
      int rangeZ,
      CLEventList condition,
      CLEventList events) {
    return putCopyBufferToImage(
        srcBuffer,
        dstImage,
        srcOffset,
        new Region(dstOriginX, dstOriginY, dstOriginZ, rangeX, rangeY, rangeZ),
        condition,
        events);
  }

  /** Fills a region of any image from a buffer, at an offset in bytes, after other events. */
  public CLCommandQueue putCopyBufferToImage(
      CLBuffer<?> buffer,
      CLImage<?> image,
      long offset,
      Region region,
      CLEventList condition,
      CLEventList events) {
    return complete(
        Native.copyBufferToImage(
            this,
            buffer,
            offset,
            image,
            region.toArray(),
            toWaitList(condition),
            Waits.createRequest(false, events)),
        false,
        events);
  }

  /** Copies an image to a buffer. */
  public CLCommandQueue putCopyImageToBuffer(CLImage2d<?> srcImage, CLBuffer<?> dstBuffer) {
    return putCopyImageToBuffer(srcImage, dstBuffer, srcImage.getRegion(), 0, null, null);
  }

  /** Copies an image to a buffer, and records its event. */
  public CLCommandQueue putCopyImageToBuffer(
      CLImage2d<?> srcImage, CLBuffer<?> dstBuffer, CLEventList events) {
    return putCopyImageToBuffer(srcImage, dstBuffer, srcImage.getRegion(), 0, null, events);
  }

  /** Copies an image to a buffer, after other events. */
  public CLCommandQueue putCopyImageToBuffer(
      CLImage2d<?> srcImage, CLBuffer<?> dstBuffer, CLEventList condition, CLEventList events) {
    return putCopyImageToBuffer(srcImage, dstBuffer, srcImage.getRegion(), 0, condition, events);
  }

  /** Copies a rectangle of pixels to a buffer. */
  public CLCommandQueue putCopyImageToBuffer(
      CLImage2d<?> srcImage,
      CLBuffer<?> dstBuffer,
      int srcOriginX,
      int srcOriginY,
      int rangeX,
      int rangeY,
      long dstOffset) {
    return putCopyImageToBuffer(
        srcImage,
        dstBuffer,
        new Region(srcOriginX, srcOriginY, rangeX, rangeY),
        dstOffset,
        null,
        null);
  }

  /** Copies a rectangle of pixels to a buffer, after other events. */
  public CLCommandQueue putCopyImageToBuffer(
      CLImage2d<?> srcImage,
      CLBuffer<?> dstBuffer,
      int srcOriginX,
      int srcOriginY,
      int rangeX,
      int rangeY,
      long dstOffset,
      CLEventList condition,
      CLEventList events) {
    return putCopyImageToBuffer(
        srcImage,
        dstBuffer,
        new Region(srcOriginX, srcOriginY, rangeX, rangeY),
        dstOffset,
        condition,
        events);
  }

  /** Copies an image to a buffer. */
  public CLCommandQueue putCopyImageToBuffer(CLImage3d<?> srcImage, CLBuffer<?> dstBuffer) {
    return putCopyImageToBuffer(srcImage, dstBuffer, srcImage.getRegion(), 0, null, null);
  }

  /** Copies an image to a buffer, and records its event. */
  public CLCommandQueue putCopyImageToBuffer(
      CLImage3d<?> srcImage, CLBuffer<?> dstBuffer, CLEventList events) {
    return putCopyImageToBuffer(srcImage, dstBuffer, srcImage.getRegion(), 0, null, events);
  }

  /** Copies an image to a buffer, after other events. */
  public CLCommandQueue putCopyImageToBuffer(
      CLImage3d<?> srcImage, CLBuffer<?> dstBuffer, CLEventList condition, CLEventList events) {
    return putCopyImageToBuffer(srcImage, dstBuffer, srcImage.getRegion(), 0, condition, events);
  }

  /** Copies a box of pixels to a buffer. */
  public CLCommandQueue putCopyImageToBuffer(
      CLImage3d<?> srcImage,
      CLBuffer<?> dstBuffer,
      int srcOriginX,
      int srcOriginY,
      int srcOriginZ,
      int rangeX,
      int rangeY,
      int rangeZ,
      long dstOffset) {
    return putCopyImageToBuffer(
        srcImage,
        dstBuffer,
        new Region(srcOriginX, srcOriginY, srcOriginZ, rangeX, rangeY, rangeZ),
        dstOffset,
        null,
        null);
  }

  /** Copies a box of pixels to a buffer, after other events. */
  public CLCommandQueue putCopyImageToBuffer(
      CLImage3d<?> srcImage,
      CLBuffer<?> dstBuffer,
      int srcOriginX,
      int srcOriginY,
      int srcOriginZ,
      int rangeX,
      int rangeY,
      int rangeZ,
      long dstOffset,
      CLEventList condition,
      CLEventList events) {
    return putCopyImageToBuffer(
        srcImage,
        dstBuffer,
        new Region(srcOriginX, srcOriginY, srcOriginZ, rangeX, rangeY, rangeZ),
        dstOffset,
        condition,
        events);
  }

  /** Copies a region of any image to a buffer, at an offset in bytes, after other events. */
  public CLCommandQueue putCopyImageToBuffer(
      CLImage<?> image,
      CLBuffer<?> buffer,
      Region region,
      long offset,
      CLEventList condition,
      CLEventList events) {
    return complete(
        Native.copyImageToBuffer(
            this,
            image,
            region.toArray(),
            buffer,
            offset,
            toWaitList(condition),
            Waits.createRequest(false, events)),
        false,
        events);
  }

  /** Fills a region of a float or normalized image with red, green, blue and alpha. */
  public CLCommandQueue putFillImage(
      CLImage<?> image, float[] color, Region region, CLEventList condition, CLEventList events) {
    int[] bits = new int[color.length];
    Arrays.setAll(bits, channel -> Float.floatToRawIntBits(color[channel]));
    return fillImage(image, bits, false, region, condition, events);
  }

  /** Fills a region of an integer image with red, green, blue and alpha. */
  public CLCommandQueue putFillImage(
      CLImage<?> image, int[] color, Region region, CLEventList condition, CLEventList events) {
    return fillImage(image, color, true, region, condition, events);
  }

  private CLCommandQueue fillImage(
      CLImage<?> image,
      int[] color,
      boolean isInteger,
      Region region,
      CLEventList condition,
      CLEventList events) {
    if (image.getFormat().hasIntegerChannels() != isInteger) {
      throw new IllegalArgumentException(
          "the color of an image with "
              + image.getFormat()
              + " must be passed as "
              + (isInteger ? "a float[]" : "an int[]"));
    }
    long[] bits = Arrays.stream(color).mapToLong(Integer::toUnsignedLong).toArray();
    return complete(
        Native.fillImage(
            this,
            image,
            bits,
            region.toArray(),
            toWaitList(condition),
            Waits.createRequest(false, events)),
        false,
        events);
  }

  // Kernels

  /** Runs a kernel as one work-item. */
  public CLCommandQueue putTask(CLKernel kernel) {
    return putTask(kernel, null, null);
  }

  /** Runs a kernel as one work-item, and records its event. */
  public CLCommandQueue putTask(CLKernel kernel, CLEventList events) {
    return putTask(kernel, null, events);
  }

  /** Runs a kernel as one work-item, after other events. */
  public CLCommandQueue putTask(CLKernel kernel, CLEventList condition, CLEventList events) {
    return complete(
        Native.launchTask(this, kernel, toWaitList(condition), Waits.createRequest(false, events)),
        false,
        events);
  }

  /** Runs a kernel over a range. */
  public CLCommandQueue put1DRangeKernel(
      CLKernel kernel, long globalWorkOffset, long globalWorkSize, long localWorkSize) {
    return put1DRangeKernel(kernel, globalWorkOffset, globalWorkSize, localWorkSize, null, null);
  }

  /** Runs a kernel over a range, and records its event. */
  public CLCommandQueue put1DRangeKernel(
      CLKernel kernel,
      long globalWorkOffset,
      long globalWorkSize,
      long localWorkSize,
      CLEventList events) {
    return put1DRangeKernel(kernel, globalWorkOffset, globalWorkSize, localWorkSize, null, events);
  }

  /** Runs a kernel over a range, after other events. With a local size of 0 the device chooses. */
  public CLCommandQueue put1DRangeKernel(
      CLKernel kernel,
      long globalWorkOffset,
      long globalWorkSize,
      long localWorkSize,
      CLEventList condition,
      CLEventList events) {
    return complete(
        Native.launch(
            this,
            kernel,
            1,
            globalWorkOffset,
            0,
            0,
            globalWorkSize,
            0,
            0,
            localWorkSize,
            0,
            0,
            toWaitList(condition),
            Waits.createRequest(false, events)),
        false,
        events);
  }

  /** Runs a kernel over a 2D range. */
  public CLCommandQueue put2DRangeKernel(
      CLKernel kernel,
      long globalWorkOffsetX,
      long globalWorkOffsetY,
      long globalWorkSizeX,
      long globalWorkSizeY,
      long localWorkSizeX,
      long localWorkSizeY) {
    return put2DRangeKernel(
        kernel,
        globalWorkOffsetX,
        globalWorkOffsetY,
        globalWorkSizeX,
        globalWorkSizeY,
        localWorkSizeX,
        localWorkSizeY,
        null,
        null);
  }

  /** Runs a kernel over a 2D range, and records its event. */
  public CLCommandQueue put2DRangeKernel(
      CLKernel kernel,
      long globalWorkOffsetX,
      long globalWorkOffsetY,
      long globalWorkSizeX,
      long globalWorkSizeY,
      long localWorkSizeX,
      long localWorkSizeY,
      CLEventList events) {
    return put2DRangeKernel(
        kernel,
        globalWorkOffsetX,
        globalWorkOffsetY,
        globalWorkSizeX,
        globalWorkSizeY,
        localWorkSizeX,
        localWorkSizeY,
        null,
        events);
  }

  /**
   * Runs a kernel over a 2D range, after other events. With local sizes of 0 the device chooses.
   */
  public CLCommandQueue put2DRangeKernel(
      CLKernel kernel,
      long globalWorkOffsetX,
      long globalWorkOffsetY,
      long globalWorkSizeX,
      long globalWorkSizeY,
      long localWorkSizeX,
      long localWorkSizeY,
      CLEventList condition,
      CLEventList events) {
    return complete(
        Native.launch(
            this,
            kernel,
            2,
            globalWorkOffsetX,
            globalWorkOffsetY,
            0,
            globalWorkSizeX,
            globalWorkSizeY,
            0,
            localWorkSizeX,
            localWorkSizeY,
            0,
            toWaitList(condition),
            Waits.createRequest(false, events)),
        false,
        events);
  }

  /** Runs a kernel over a 3D range. */
  public CLCommandQueue put3DRangeKernel(
      CLKernel kernel,
      long globalWorkOffsetX,
      long globalWorkOffsetY,
      long globalWorkOffsetZ,
      long globalWorkSizeX,
      long globalWorkSizeY,
      long globalWorkSizeZ,
      long localWorkSizeX,
      long localWorkSizeY,
      long localWorkSizeZ) {
    return put3DRangeKernel(
        kernel,
        globalWorkOffsetX,
        globalWorkOffsetY,
        globalWorkOffsetZ,
        globalWorkSizeX,
        globalWorkSizeY,
        globalWorkSizeZ,
        localWorkSizeX,
        localWorkSizeY,
        localWorkSizeZ,
        null,
        null);
  }

  /** Runs a kernel over a 3D range, and records its event. */
  public CLCommandQueue put3DRangeKernel(
      CLKernel kernel,
      long globalWorkOffsetX,
      long globalWorkOffsetY,
      long globalWorkOffsetZ,
      long globalWorkSizeX,
      long globalWorkSizeY,
      long globalWorkSizeZ,
      long localWorkSizeX,
      long localWorkSizeY,
      long localWorkSizeZ,
      CLEventList events) {
    return put3DRangeKernel(
        kernel,
        globalWorkOffsetX,
        globalWorkOffsetY,
        globalWorkOffsetZ,
        globalWorkSizeX,
        globalWorkSizeY,
        globalWorkSizeZ,
        localWorkSizeX,
        localWorkSizeY,
        localWorkSizeZ,
        null,
        events);
  }

  /**
   * Runs a kernel over a 3D range, after other events. With local sizes of 0 the device chooses.
   */
  public CLCommandQueue put3DRangeKernel(
      CLKernel kernel,
      long globalWorkOffsetX,
      long globalWorkOffsetY,
      long globalWorkOffsetZ,
      long globalWorkSizeX,
      long globalWorkSizeY,
      long globalWorkSizeZ,
      long localWorkSizeX,
      long localWorkSizeY,
      long localWorkSizeZ,
      CLEventList condition,
      CLEventList events) {
    return complete(
        Native.launch(
            this,
            kernel,
            3,
            globalWorkOffsetX,
            globalWorkOffsetY,
            globalWorkOffsetZ,
            globalWorkSizeX,
            globalWorkSizeY,
            globalWorkSizeZ,
            localWorkSizeX,
            localWorkSizeY,
            localWorkSizeZ,
            toWaitList(condition),
            Waits.createRequest(false, events)),
        false,
        events);
  }

  /** Runs a kernel over one to three dimensions. */
  public CLCommandQueue putNDRangeKernel(
      CLKernel kernel,
      int workDimension,
      PointerBuffer globalWorkOffset,
      PointerBuffer globalWorkSize,
      PointerBuffer localWorkSize) {
    return putNDRangeKernel(
        kernel, workDimension, globalWorkOffset, globalWorkSize, localWorkSize, null, null);
  }

  /** Runs a kernel over one to three dimensions, and records its event. */
  public CLCommandQueue putNDRangeKernel(
      CLKernel kernel,
      int workDimension,
      PointerBuffer globalWorkOffset,
      PointerBuffer globalWorkSize,
      PointerBuffer localWorkSize,
      CLEventList events) {
    return putNDRangeKernel(
        kernel, workDimension, globalWorkOffset, globalWorkSize, localWorkSize, null, events);
  }

  /**
   * Runs a kernel over one to three dimensions, after other events. Each PointerBuffer is read from
   * its position. The offset and the local size may be null.
   */
  public CLCommandQueue putNDRangeKernel(
      CLKernel kernel,
      int workDimension,
      PointerBuffer globalWorkOffset,
      PointerBuffer globalWorkSize,
      PointerBuffer localWorkSize,
      CLEventList condition,
      CLEventList events) {
    long[] offset = toSizeArray(globalWorkOffset, workDimension);
    long[] global = toSizeArray(globalWorkSize, workDimension);
    long[] local = toSizeArray(localWorkSize, workDimension);
    return complete(
        Native.launch(
            this,
            kernel,
            workDimension,
            offset[0],
            offset[1],
            offset[2],
            global[0],
            global[1],
            global[2],
            local[0],
            local[1],
            local[2],
            toWaitList(condition),
            Waits.createRequest(false, events)),
        false,
        events);
  }

  private static long[] toSizeArray(PointerBuffer values, int dimensions) {
    long[] sizes = new long[3];
    for (int i = 0; values != null && i < Math.min(dimensions, sizes.length); i++) {
      sizes[i] = values.get(values.position() + i);
    }
    return sizes;
  }

  /** Runs Java code as a command, on the device's storage of these memory objects. */
  public CLCommandQueue putNativeKernel(CLNativeKernel kernel, CLMemory<?>... memory) {
    return putNativeKernel(kernel, null, null, memory);
  }

  /**
   * Runs Java code as a command, after other events. What it throws fails the command, and is the
   * cause of the exception that a waiter gets.
   */
  public CLCommandQueue putNativeKernel(
      CLNativeKernel kernel, CLEventList condition, CLEventList events, CLMemory<?>... memory) {
    Objects.requireNonNull(kernel);
    for (CLMemory<?> object : memory) {
      NioBuffers.checkByteBufferSize(object.getCLSize(), "use putSegmentKernel");
    }
    return putSegmentKernel(
        segments ->
            kernel.run(
                Arrays.stream(segments).map(NioBuffers::toByteBuffer).toArray(ByteBuffer[]::new)),
        condition,
        events,
        memory);
  }

  /** As {@link #putNativeKernel(CLNativeKernel, CLMemory...)}, for memory objects of any size. */
  public CLCommandQueue putSegmentKernel(CLSegmentKernel kernel, CLMemory<?>... memory) {
    return putSegmentKernel(kernel, null, null, memory);
  }

  /** As {@link #putSegmentKernel(CLSegmentKernel, CLMemory...)}, after other events. */
  public CLCommandQueue putSegmentKernel(
      CLSegmentKernel kernel, CLEventList condition, CLEventList events, CLMemory<?>... memory) {
    Objects.requireNonNull(kernel);
    MemoryViews[] views =
        Arrays.stream(memory).map(object -> object.views).toArray(MemoryViews[]::new);
    return complete(
        Native.launchNative(
            this,
            memory,
            mappings -> MemoryViews.runKernel(kernel, views, mappings),
            toWaitList(condition),
            Waits.createRequest(false, events)),
        false,
        events);
  }

  // Common to all commands

  private static CLEvent[] toWaitList(CLEventList condition) {
    return condition == null ? null : condition.toArray();
  }

  /**
   * Takes what a command has returned. Its event is listed first, so a failure does not lose it.
   */
  private CLCommandQueue complete(long commandResult, boolean blocking, CLEventList events) {
    if (events != null) {
      CLEvent event = new CLEvent(context, commandResult);
      events.add(event);
      if (blocking) {
        Waits.awaitEvents(event);
      }
    } else if (blocking) {
      Waits.await(commandResult);
    }
    return this;
  }

  /** Completes a map command, and returns its view. If this throws, nothing stays mapped. */
  private MemorySegment completeMap(
      CLMemory<?> memory, Native.Mapping mapping, boolean blocking, CLEventList events) {
    MemorySegment view = memory.views.createView(mapping);
    try {
      complete(mapping.commandResult(), blocking, events);
    } catch (RuntimeException e) {
      Native.discardMapping(memory.ID, mapping.address());
      throw e;
    }
    return view;
  }

  @Override
  String getDetails() {
    return ", modes: " + getProperties() + ", device: " + device;
  }

  /** How a queue works. */
  public enum Mode {
    /** Commands wait only for their conditions and for barriers. */
    OUT_OF_ORDER_MODE(CL.CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE),
    /** Events record their times. */
    PROFILING_MODE(CL.CL_QUEUE_PROFILING_ENABLE);

    /** The OpenCL constant. */
    public final int QUEUE_MODE;

    Mode(int code) {
      QUEUE_MODE = code;
    }

    /** Returns the enum constant with this OpenCL value, or null. */
    public static Mode valueOf(int code) {
      return EnumCodes.find(values(), constant -> constant.QUEUE_MODE, code);
    }

    /** Returns the constants whose bits are set. */
    public static EnumSet<Mode> valuesOf(long bitfield) {
      return EnumCodes.decode(Mode.class, constant -> constant.QUEUE_MODE, bitfield);
    }
  }
}
