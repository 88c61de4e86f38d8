package dev.clove;

import java.nio.Buffer;

/**
 * A row of pixels, which kernels take as {@code image1d_t} or {@code image1d_buffer_t}.
 *
 * @param <B> the type of the NIO buffer
 */
public final class CLImage1d<B extends Buffer> extends CLImage<B> {

  CLImage1d(Descriptor descriptor, B directBuffer) {
    super(descriptor, directBuffer);
  }

  private CLImage1d(CLImage1d<?> original, B directBuffer) {
    super(original, directBuffer);
  }

  @Override
  public <T extends Buffer> CLImage1d<T> cloneWith(T directBuffer) {
    return new CLImage1d<>(this, directBuffer);
  }
}
