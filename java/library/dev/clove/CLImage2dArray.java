package dev.clove;

import java.nio.Buffer;

/**
 * Layers of one rectangle each, which kernels take as {@code image2d_array_t}.
 *
 * @param <B> the type of the NIO buffer
 */
public final class CLImage2dArray<B extends Buffer> extends CLImage<B> {

  CLImage2dArray(Descriptor descriptor, B directBuffer) {
    super(descriptor, directBuffer);
  }

  private CLImage2dArray(CLImage2dArray<?> original, B directBuffer) {
    super(original, directBuffer);
  }

  /** Returns the number of layers. */
  public int getLayers() {
    return getRegion().depth();
  }

  @Override
  public <T extends Buffer> CLImage2dArray<T> cloneWith(T directBuffer) {
    return new CLImage2dArray<>(this, directBuffer);
  }
}
