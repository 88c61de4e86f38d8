package dev.clove;

import java.io.PrintStream;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** The methods that the native library calls, on any thread. */
final class Upcalls {
  private static final int PRINT_CHUNK_SIZE = 1 << 16;
  private static final int MAX_ALLOCATION_RETRIES = 9;

  /** What the library holds by key, since a JNI reference would keep the class loader alive. */
  private static final Map<Long, Object> RETAINED = new ConcurrentHashMap<>();

  private static final AtomicLong NEXT_KEY = new AtomicLong();

  private Upcalls() {}

  /** Returns the result, or null after passing an exception to the thread's handler. */
  static <T> Object invoke(Upcall<T> upcall, T argument) {
    try {
      return upcall.invoke(argument);
    } catch (Throwable thrown) {
      Thread thread = Thread.currentThread();
      thread.getUncaughtExceptionHandler().uncaughtException(thread, thrown);
      return null;
    }
  }

  static Throwable createException(int code, String message, Throwable cause) {
    CLException exception = CLException.newException(code, message);
    return cause == null ? exception : exception.initCause(cause);
  }

  /**
   * Writes a kernel's printf output to System.out without decoding or interleaving it, and returns
   * what that threw or null.
   */
  @SuppressWarnings("restricted")
  static Throwable print(long address, long size) {
    MemorySegment text = MemorySegment.ofAddress(address).reinterpret(size);
    PrintStream out = System.out;
    try {
      byte[] chunk = new byte[(int) Math.min(size, PRINT_CHUNK_SIZE)];
      synchronized (out) {
        for (long offset = 0; offset < size; offset += chunk.length) {
          int length = (int) Math.min(size - offset, chunk.length);
          MemorySegment.copy(text, ValueLayout.JAVA_BYTE, offset, chunk, 0, length);
          out.write(chunk, 0, length);
        }
        out.flush();
      }
      return null;
    } catch (Throwable thrown) {
      return thrown;
    }
  }

  /**
   * Frees unreachable objects after an allocation has failed, and returns whether to retry it.
   * Later attempts back off, while the cleaner thread and pending commands drop their references.
   */
  static boolean reclaimMemory(int attempt) {
    if (attempt == 0) {
      Cleanup.collectGarbage();
    } else if (attempt < MAX_ALLOCATION_RETRIES) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1L << (attempt - 1)));
    }
    return attempt < MAX_ALLOCATION_RETRIES;
  }

  static String getBuildOptions() {
    return System.getProperty("clove.buildOptions");
  }

  static long retain(Object object) {
    long key = NEXT_KEY.incrementAndGet();
    RETAINED.put(key, object);
    return key;
  }

  static Object getRetained(long key) {
    return RETAINED.get(key);
  }

  static void releaseRetained(long key) {
    RETAINED.remove(key);
  }
}
