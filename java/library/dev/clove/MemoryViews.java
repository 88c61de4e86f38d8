package dev.clove;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import java.util.concurrent.locks.LockSupport;

/**
 * Creates the segments through which Java accesses the storage of a memory object and of its
 * sub-buffers. An access through one either reaches valid memory or throws.
 */
@SuppressWarnings("restricted")
final class MemoryViews {
  private static final long CLOSE_RETRY_NANOS = 1_000_000;

  /** The accounting of the storage, or null if an arena manages it. */
  final Allocation allocation;

  /** The application's memory if that is the storage, or else null. */
  private final MemorySegment hostSegment;

  /** The latest view. Reusing it for repeated maps saves work for the garbage collector. */
  private volatile WeakReference<MemorySegment> cachedView = new WeakReference<>(null);

  /** Serves storage that the runtime has allocated. */
  MemoryViews(long size) {
    this(new Allocation(Allocation.Pool.DEVICE, size), null);
  }

  private MemoryViews(Allocation allocation, MemorySegment hostSegment) {
    this.allocation = allocation;
    this.hostSegment = hostSegment;
  }

  /** Serves the new memory object {@code id}, created with {@code host} and {@code flags}. */
  static MemoryViews create(long id, HostRegion host, int flags) {
    long size = Native.getMemorySize(id);
    if ((flags & CL.CL_MEM_USE_HOST_PTR) == 0) {
      return new MemoryViews(size);
    }
    boolean isDirectBuffer = host.arenaScope() == null && !host.segment().isMapped();
    return new MemoryViews(
        isDirectBuffer ? new Allocation(Allocation.Pool.DIRECT_BUFFERS, size) : null,
        host.segment());
  }

  /** Returns a view that is valid until the caller releases the mapping's handle. */
  MemorySegment createTemporaryView(Native.Mapping mapping) {
    return hostSegment != null
        ? hostSegment.asSlice(mapping.address() - hostSegment.address(), mapping.size())
        : MemorySegment.ofAddress(mapping.address()).reinterpret(mapping.size());
  }

  /** Takes ownership of the mapping's handle, and returns a view that may be kept. */
  MemorySegment createView(Native.Mapping mapping) {
    long handle = mapping.handle();
    MemorySegment view = hostSegment != null ? createTemporaryView(mapping) : cachedView.get();
    if (view != null && view.address() == mapping.address() && view.byteSize() == mapping.size()) {
      Native.release(handle);
      return view;
    }
    // The arena is never closed. Through the action its scope refers to Clove's class loader, and
    // so keeps the library, which owns the bytes, loaded.
    view = createTemporaryView(mapping).reinterpret(Arena.ofShared(), _ -> {});
    Allocation retained = allocation;
    retained.retain();
    Cleanup.register(
        view.scope(),
        () -> {
          Native.release(handle);
          retained.release(true);
        });
    cachedView = new WeakReference<>(view);
    return view;
  }

  /**
   * Runs a native kernel with a view of each mapping, and returns what it threw or null. Memory
   * that is confined to another thread gets a view that is valid only during the call, while the
   * command keeps its arena open.
   */
  static Throwable runKernel(
      CLSegmentKernel kernel, MemoryViews[] views, Native.Mapping[] mappings) {
    Arena callArena = null;
    try {
      MemorySegment[] segments = new MemorySegment[mappings.length];
      for (int i = 0; i < segments.length; i++) {
        segments[i] = views[i].createView(mappings[i]);
        if (!segments[i].isAccessibleBy(Thread.currentThread())) {
          callArena = callArena != null ? callArena : Arena.ofShared();
          segments[i] = segments[i].reinterpret(callArena, null);
        }
      }
      kernel.run(segments);
      return null;
    } catch (Throwable thrown) {
      return thrown;
    } finally {
      while (callArena != null && !tryClose(callArena)) {
        LockSupport.parkNanos(CLOSE_RETRY_NANOS);
      }
    }
  }

  /** Returns false while a command or an I/O operation that the kernel started uses the arena. */
  private static boolean tryClose(Arena arena) {
    try {
      arena.close();
      return true;
    } catch (IllegalStateException _) {
      return false;
    }
  }
}
