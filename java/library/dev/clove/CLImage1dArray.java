package dev.clove;

import java.nio.Buffer;

/**
 * Layers of one row each, which kernels take as {@code image1d_array_t}.
 *
 * @param <B> the type of the NIO buffer
 */
public final class CLImage1dArray<B extends Buffer> extends CLImage<B> {

  CLImage1dArray(Descriptor descriptor, B directBuffer) {
    super(descriptor, directBuffer);
  }

  private CLImage1dArray(CLImage1dArray<?> original, B directBuffer) {
    super(original, directBuffer);
  }

  /** Returns the number of layers. */
  public int getLayers() {
    return height;
  }

  @Override
  public <T extends Buffer> CLImage1dArray<T> cloneWith(T directBuffer) {
    return new CLImage1dArray<>(this, directBuffer);
  }
}
