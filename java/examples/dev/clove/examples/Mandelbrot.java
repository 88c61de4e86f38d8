package dev.clove.examples;

import dev.clove.CLBuffer;
import dev.clove.CLCommandQueue;
import dev.clove.CLContext;
import dev.clove.CLDevice;
import dev.clove.CLKernel;
import dev.clove.CLMemory.Mem;
import java.awt.image.BufferedImage;
import java.io.File;
import java.io.IOException;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;

/**
 * Renders the Mandelbrot set with a kernel and in plain Java, compares the two, and writes a PNG.
 */
public final class Mandelbrot {
  private static final int WIDTH = 1600;
  private static final int HEIGHT = 1200;
  private static final int LIMIT = 500;
  private static final float LEFT = -2.3f;
  private static final float TOP = -1.2f;
  private static final float STEP = 0.002f;
  private static final int RUNS = 3;

  // Java never fuses a multiplication with an addition, so for an exact match nor may the kernel.
  private static final String SOURCE =
      """
      #pragma OPENCL FP_CONTRACT OFF
      kernel void escape(global int* steps, float left, float top, float step, int limit) {
          int column = get_global_id(0), row = get_global_id(1);
          float cx = left + step * column, cy = top + step * row, x = 0, y = 0;
          int n = 0;
          for (; n < limit && x * x + y * y < 4; n++) {
              float next = x * x - y * y + cx;
              y = 2 * x * y + cy;
              x = next;
          }
          steps[row * get_global_size(0) + column] = n;
      }
      """;

  private Mandelbrot() {}

  /** Takes the path of the PNG as its argument. */
  public static void main(String[] args) throws IOException {
    File png = new File(args.length > 0 ? args[0] : "mandelbrot.png");
    int[] steps = new int[WIDTH * HEIGHT];
    try (CLContext context = CLContext.create()) {
      CLDevice device = context.getMaxFlopsDevice();
      CLCommandQueue queue = device.createCommandQueue();
      CLBuffer<IntBuffer> out = context.createIntBuffer(steps.length, Mem.WRITE_ONLY);
      CLKernel kernel = context.createProgram(SOURCE).build().createCLKernel("escape");
      kernel.putArg(out).putArg(LEFT).putArg(TOP).putArg(STEP).putArg(LIMIT);

      System.out.printf(
          "%dx%d pixels on %s, best of %d runs%n", WIDTH, HEIGHT, device.getName(), RUNS);
      printBestTime(
          "Clove",
          () -> queue.put2DRangeKernel(kernel, 0, 0, WIDTH, HEIGHT, 0, 0).putReadBuffer(out, true));
      out.getBuffer().get(steps);
    }

    int[] expected = new int[steps.length];
    printBestTime(
        "Java parallel streams",
        () -> IntStream.range(0, HEIGHT).parallel().forEach(row -> render(expected, row)));
    if (!Arrays.equals(expected, steps)) {
      throw new AssertionError("the pictures differ at pixel " + Arrays.mismatch(expected, steps));
    }

    BufferedImage picture = new BufferedImage(WIDTH, HEIGHT, BufferedImage.TYPE_INT_RGB);
    picture.setRGB(
        0, 0, WIDTH, HEIGHT, Arrays.stream(steps).map(Mandelbrot::getColor).toArray(), 0, WIDTH);
    ImageIO.write(picture, "png", png);
    System.out.println("Every pixel matches. Wrote " + png);
  }

  private static void render(int[] steps, int row) {
    float cy = TOP + STEP * row;
    for (int column = 0; column < WIDTH; column++) {
      float cx = LEFT + STEP * column;
      float x = 0;
      float y = 0;
      int n = 0;
      for (; n < LIMIT && x * x + y * y < 4; n++) {
        float next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
      }
      steps[row * WIDTH + column] = n;
    }
  }

  /** Goes from dark blue through white to orange as points take longer to escape. */
  private static int getColor(int steps) {
    if (steps == LIMIT) {
      return 0;
    }
    double t = Math.log(steps + 1) / Math.log(LIMIT);
    return toChannel(t * t * 3) << 16
        | toChannel(Math.sin(Math.PI * t * t) * t * 1.5) << 8
        | toChannel(Math.sin(Math.PI * t) * 1.1 - 0.2);
  }

  private static int toChannel(double brightness) {
    return (int) (255 * Math.max(0, Math.min(1, brightness)));
  }

  private static void printBestTime(String label, Runnable work) {
    long best = Long.MAX_VALUE;
    for (int run = 0; run < RUNS; run++) {
      long start = System.nanoTime();
      work.run();
      best = Math.min(best, System.nanoTime() - start);
    }
    System.out.printf("  %-22s %7.1f ms%n", label, best / 1e6);
  }
}
