package dev.clove;

import java.nio.Buffer;

/**
 * Pixels in one to three dimensions, which kernels read and write through a format.
 *
 * @param <B> the type of the NIO buffer
 */
public abstract class CLImage<B extends Buffer> extends CLMemory<B> {
  /** The pixels in a row. */
  public final int width;

  /** The rows in a slice; in a {@link CLImage1dArray}, the layers. */
  public final int height;

  private final Region region;
  private final CLImageFormat format;

  private final Native.ImageLayout layout;

  CLImage(Descriptor descriptor, B directBuffer) {
    super(descriptor.context, descriptor.id, descriptor.views, directBuffer, descriptor.flags);
    region = descriptor.region;
    format = descriptor.format.copy();
    width = region.width;
    height = region.height;
    layout = Native.getImageLayout(this);
  }

  CLImage(CLImage<?> original, B directBuffer) {
    super(original, directBuffer);
    region = original.region;
    format = original.format;
    width = original.width;
    height = original.height;
    layout = original.layout;
  }

  /** Returns the format. */
  public CLImageFormat getFormat() {
    return format.copy();
  }

  /** Returns the size in bytes of one pixel. */
  @Override
  public int getElementSize() {
    return (int) layout.pixelSize();
  }

  /** Returns the bytes from one row to the next on the device. */
  public int getRowPitch() {
    return (int) layout.rowPitch();
  }

  /**
   * Returns the bytes from one slice or layer to the next on the device, or 0 if there are none.
   */
  public int getSlicePitch() {
    return Math.toIntExact(layout.slicePitch());
  }

  /** Returns {@link #width}. */
  public int getWidth() {
    return width;
  }

  /** Returns {@link #height}. */
  public int getHeight() {
    return height;
  }

  /** Returns the region that covers the whole image. */
  public Region getRegion() {
    return region;
  }

  @Override
  String getDetails() {
    return ", size: " + width + "x" + height + "x" + region.depth + ", format: " + format;
  }

  /** A new image, for which a Java object is being created. */
  record Descriptor(
      CLContext context,
      long id,
      MemoryViews views,
      int flags,
      CLImageFormat format,
      Region region) {}

  /**
   * A box of pixels. Along a dimension that the image lacks, it starts at 0 and measures 1. The
   * layers of an array are the dimension after the image's own.
   *
   * @param x the first column
   * @param y the first row
   * @param z the first slice
   * @param width the number of columns
   * @param height the number of rows
   * @param depth the number of slices
   */
  public record Region(int x, int y, int z, int width, int height, int depth) {
    /** Creates a rectangle. */
    public Region(int x, int y, int width, int height) {
      this(x, y, 0, width, height, 1);
    }

    long[] toArray() {
      return new long[] {x, y, z, width, height, depth};
    }
  }
}
