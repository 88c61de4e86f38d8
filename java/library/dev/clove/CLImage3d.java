package dev.clove;

import java.nio.Buffer;

/**
 * A box of pixels, which kernels take as {@code image3d_t}.
 *
 * @param <B> the type of the NIO buffer
 */
public final class CLImage3d<B extends Buffer> extends CLImage<B> {
  /** The number of slices. */
  public final int depth;

  CLImage3d(Descriptor descriptor, B directBuffer) {
    super(descriptor, directBuffer);
    depth = descriptor.region().depth();
  }

  private CLImage3d(CLImage3d<?> original, B directBuffer) {
    super(original, directBuffer);
    depth = original.depth;
  }

  /** Returns {@link #depth}. */
  public int getDepth() {
    return depth;
  }

  @Override
  public <T extends Buffer> CLImage3d<T> cloneWith(T directBuffer) {
    return new CLImage3d<>(this, directBuffer);
  }
}
