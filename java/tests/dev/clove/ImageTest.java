package dev.clove;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.clove.CLException.CLImageFormatMismatchException;
import dev.clove.CLImage.Region;
import dev.clove.CLImageFormat.ChannelOrder;
import dev.clove.CLImageFormat.ChannelType;
import dev.clove.CLMemory.Mem;
import dev.clove.CLSampler.AddressingMode;
import dev.clove.CLSampler.FilteringMode;
import dev.clove.util.Buffers;
import java.nio.IntBuffer;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Images and samplers. */
@Tag("anyDevice")
class ImageTest extends Fixture {
  private int[] readPixels(CLImage<?> image) {
    Region whole = image.getRegion();
    CLBuffer<?> copy =
        context.createBuffer(
            whole.width() * whole.height() * whole.depth() * image.getElementSize());
    queue.putCopyImageToBuffer(image, copy, whole, 0, null, null);
    return readInts(copy);
  }

  @Test
  void writesAndReadsEveryImageType() {
    IntBuffer host = Buffers.newDirectIntBuffer(createRange(12));
    for (CLImage<IntBuffer> image :
        List.of(
            context.createImage1d(host, 12, RGBA8),
            context.createImage1dArray(host, 4, 3, RGBA8),
            context.createImage2d(host, 4, 3, RGBA8),
            context.createImage2dArray(host, 2, 2, 3, RGBA8),
            context.createImage3d(host, 2, 3, 2, RGBA8))) {
      assertArrayEquals(new int[12], readPixels(image));
      IntBuffer back = Buffers.newDirectIntBuffer(12);
      queue.putWriteImage(image, false).putReadImage((CLImage<?>) image.cloneWith(back), true);
      assertArrayEquals(createRange(12), toIntArray(back), image.toString());
    }
    assertInts(readPixels(context.createImage1dOfBuffer(createBufferOf(4, 5, 6), 2, RGBA8)), 4, 5);
  }

  @Test
  void measuresRegionsInPixelsAndPitchesInBytes() {
    CLImage2d<IntBuffer> image = createIndexImage(4, 3);
    IntBuffer host = Buffers.newDirectIntBuffer(5);
    queue.putReadImage(image.cloneWith(host), 12, 1, 1, 2, 2, true);
    assertInts(toIntArray(host), 5, 6, 0, 9, 10);

    CLImage3d<IntBuffer> box =
        context.createImage3d(
            Buffers.newDirectIntBuffer(createRange(16)), 1, 2, 2, 8, 32, RGBA8, Mem.COPY_BUFFER);
    assertInts(readPixels(box), 0, 2, 8, 10);
    queue.putWriteImage(box.cloneWith(host), 0, 16, 0, 1, 0, 1, 1, 2, true);
    assertInts(readPixels(box), 0, 5, 8, 10);
  }

  @Test
  void limitsCopiesAndFillsToRegion() {
    CLImage2d<?> image = context.createImage2d(3, 2, RGBA8);
    queue
        .putCopyImage(createIndexImage(4, 3), image, 2, 1, 0, 0, 1, 2)
        .putCopyBufferToImage(createBufferOf(7, 8, 9), image, 4, 1, 1, 2, 1)
        .putFillImage(image, new int[] {1, 2, 3, 4}, new Region(2, 0, 1, 1), null, null);
    assertInts(readPixels(image), 6, 0, 0x04030201, 10, 8, 9);

    CLImage2d<?> floats =
        context.createImage2d(1, 1, new CLImageFormat(ChannelOrder.R, ChannelType.FLOAT));
    queue.putFillImage(floats, new float[] {-1.5f, 0, 0, 0}, floats.getRegion(), null, null);
    assertInts(readPixels(floats), Float.floatToIntBits(-1.5f));
    assertThrows(CLImageFormatMismatchException.class, () -> queue.putCopyImage(floats, image));
  }

  @Test
  void acceptsSamplerAsObjectOrId() {
    CLKernel kernel =
        buildKernel(
            """
            kernel void k(read_only image2d_t image, sampler_t sampler, global int* out) {
                int i = get_global_id(0);
                out[i] = read_imageui(image, sampler, (int2)(i - 1, 1)).x;
            }\
            """);
    CLBuffer<?> out = context.createBuffer(16);
    kernel
        .putArg(createIndexImage(2, 2))
        .putSamplerArg(
            context.createSampler(AddressingMode.CLAMP_TO_EDGE, FilteringMode.NEAREST, false))
        .putArg(out);
    queue.put1DRangeKernel(kernel, 0, 4, 0);
    assertInts(readInts(out), 2, 2, 3, 3);
    CLSampler clamp = context.createSampler(AddressingMode.CLAMP, FilteringMode.NEAREST, false);
    queue.put1DRangeKernel(kernel.setArg(1, clamp.ID), 0, 4, 0);
    assertInts(readInts(out), 0, 2, 3, 0);
    assertEquals(clamp, context.getSamplers().getLast());
  }
}
