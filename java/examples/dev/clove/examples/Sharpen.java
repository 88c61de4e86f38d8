package dev.clove.examples;

import dev.clove.CLContext;
import dev.clove.CLImage2d;
import dev.clove.CLImageFormat;
import dev.clove.CLImageFormat.ChannelOrder;
import dev.clove.CLImageFormat.ChannelType;
import dev.clove.CLKernel;
import dev.clove.CLMemory.Mem;
import dev.clove.util.Buffers;
import java.awt.image.BufferedImage;
import java.io.File;
import java.io.IOException;
import java.nio.IntBuffer;
import java.nio.file.Files;
import javax.imageio.ImageIO;

/** An image filter from PNG to PNG: sharpens a picture, reading it through a sampler. */
public final class Sharpen {
  private static final String SOURCE =
      """
      constant sampler_t edges = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

      kernel void sharpen(read_only image2d_t in, write_only image2d_t out) {
          int2 at = (int2)(get_global_id(0), get_global_id(1)), dx = (int2)(1, 0), dy = dx.yx;
          float4 center = read_imagef(in, edges, at);
          float4 around = read_imagef(in, edges, at - dx) + read_imagef(in, edges, at + dx)
                        + read_imagef(in, edges, at - dy) + read_imagef(in, edges, at + dy);
          write_imagef(out, at, (float4)((5 * center - around).xyz, center.w));
      }
      """;

  /** The bytes of Java's ARGB ints, on a little-endian machine. */
  private static final CLImageFormat FORMAT =
      new CLImageFormat(ChannelOrder.BGRA, ChannelType.UNORM_INT8);

  private Sharpen() {}

  /** Takes the paths of the input and the output. With none, it draws an input of its own. */
  public static void main(String[] args) throws IOException {
    if (args.length != 0 && args.length != 2) {
      throw new IllegalArgumentException("usage: Sharpen [IN.png OUT.png]");
    }
    File in = args.length == 2 ? new File(args[0]) : drawRings();
    File out = args.length == 2 ? new File(args[1]) : new File(in.getParent(), "sharp.png");
    BufferedImage picture = ImageIO.read(in);
    if (picture == null) {
      throw new IOException(in + " is not a picture");
    }
    BufferedImage sharp = sharpen(picture);
    check(picture, sharp);
    ImageIO.write(sharp, "png", out);
    System.out.println("Sharpened " + in + " into " + out);
  }

  private static BufferedImage sharpen(BufferedImage picture) {
    int width = picture.getWidth();
    int height = picture.getHeight();
    int[] pixels = picture.getRGB(0, 0, width, height, null, 0, width);
    try (CLContext context = CLContext.create()) {
      CLImage2d<IntBuffer> in =
          context.createImage2d(
              Buffers.newDirectIntBuffer(pixels), width, height, FORMAT, Mem.READ_ONLY);
      CLImage2d<IntBuffer> out =
          context.createImage2d(
              Buffers.newDirectIntBuffer(pixels.length), width, height, FORMAT, Mem.WRITE_ONLY);
      CLKernel kernel = context.createProgram(SOURCE).build().createCLKernel("sharpen");
      context
          .getMaxFlopsDevice()
          .createCommandQueue()
          .putWriteImage(in, false)
          .put2DRangeKernel(kernel.putArgs(in, out), 0, 0, width, height, 0, 0)
          .putReadImage(out, true);
      out.getBuffer().get(pixels);
    }
    BufferedImage sharp = new BufferedImage(width, height, BufferedImage.TYPE_INT_ARGB);
    sharp.setRGB(0, 0, width, height, pixels, 0, width);
    return sharp;
  }

  private static void check(BufferedImage in, BufferedImage out) {
    for (int y = 0; y < in.getHeight(); y++) {
      for (int x = 0; x < in.getWidth(); x++) {
        int expected = in.getRGB(x, y) & 0xff000000;
        for (int shift = 0; shift < 24; shift += 8) {
          int around =
              getChannel(in, x - 1, y, shift)
                  + getChannel(in, x + 1, y, shift)
                  + getChannel(in, x, y - 1, shift)
                  + getChannel(in, x, y + 1, shift);
          expected |= clamp(5 * getChannel(in, x, y, shift) - around, 255) << shift;
        }
        if (out.getRGB(x, y) != expected) {
          throw new AssertionError("the pixel at " + x + ", " + y + " is wrong");
        }
      }
    }
  }

  private static int getChannel(BufferedImage in, int x, int y, int shift) {
    return in.getRGB(clamp(x, in.getWidth() - 1), clamp(y, in.getHeight() - 1)) >> shift & 255;
  }

  private static int clamp(int value, int most) {
    return Math.max(0, Math.min(value, most));
  }

  private static File drawRings() throws IOException {
    BufferedImage rings = new BufferedImage(256, 192, BufferedImage.TYPE_INT_RGB);
    for (int y = 0; y < rings.getHeight(); y++) {
      for (int x = 0; x < rings.getWidth(); x++) {
        rings.setRGB(x, y, x << 16 | y << 8 | (x * x + y * y) / 32 & 255);
      }
    }
    File file = Files.createTempDirectory("sharpen").resolve("rings.png").toFile();
    ImageIO.write(rings, "png", file);
    return file;
  }
}
