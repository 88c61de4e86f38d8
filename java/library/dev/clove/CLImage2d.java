package dev.clove;

import java.nio.Buffer;

/**
 * A rectangle of pixels, which kernels take as {@code image2d_t}.
 *
 * @param <B> the type of the NIO buffer
 */
public final class CLImage2d<B extends Buffer> extends CLImage<B> {

  CLImage2d(Descriptor descriptor, B directBuffer) {
    super(descriptor, directBuffer);
  }

  private CLImage2d(CLImage2d<?> original, B directBuffer) {
    super(original, directBuffer);
  }

  @Override
  public <T extends Buffer> CLImage2d<T> cloneWith(T directBuffer) {
    return new CLImage2d<>(this, directBuffer);
  }
}
