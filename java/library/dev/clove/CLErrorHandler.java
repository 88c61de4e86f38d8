package dev.clove;

import java.nio.ByteBuffer;

/** Receives every command failure in a context. */
@FunctionalInterface
public interface CLErrorHandler {
  /**
   * Receives one failure, on any thread.
   *
   * @param errinfo what went wrong, in full
   * @param privateInfo further binary detail; empty on Clove's device
   * @param cb the size of {@code privateInfo} in bytes
   */
  void onError(String errinfo, ByteBuffer privateInfo, long cb);
}
