import java.io.IOException;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import job.Platforms;
import net.haesleinhuepf.clij.clearcl.ClearCL;
import net.haesleinhuepf.clij.clearcl.ClearCLBuffer;
import net.haesleinhuepf.clij.clearcl.ClearCLPlatform;
import net.haesleinhuepf.clij.clearcl.backend.jocl.ClearCLBackendJOCL;
import net.haesleinhuepf.clij2.CLIJ2;

/**
 * Blurs, thresholds and labels a noisy grid of discs on every platform, and compares the labels.
 */
final class Main {
  private static final int DISCS_PER_ROW = 6;
  private static final int CELL_SIZE = 32;
  private static final int SIZE = DISCS_PER_ROW * CELL_SIZE;

  private Main() {}

  static void main() throws IOException {
    ClearCL clearCl = new ClearCL(new ClearCLBackendJOCL());
    List<String> names = new ArrayList<>();
    List<float[]> results = new ArrayList<>();
    for (int i = 0; i < clearCl.getNumberOfPlatforms(); i++) {
      ClearCLPlatform platform = clearCl.getPlatform(i);
      names.add(platform.getName());
      results.add(labelDiscs(new StandaloneClij2(platform.getDevice(0).getName())));
      checkLabels(results.getLast());
      if (!Arrays.equals(results.getFirst(), results.getLast())) {
        throw new AssertionError("the labels differ between " + names);
      }
    }
    Platforms.checkUsed("CLIJ2", names);
  }

  private static float[] createImage() {
    Random random = new Random(1);
    float[] pixels = new float[SIZE * SIZE];
    for (int i = 0; i < pixels.length; i++) {
      int x = i % SIZE;
      int y = i / SIZE;
      double distance = Math.hypot(x % CELL_SIZE - CELL_SIZE / 2, y % CELL_SIZE - CELL_SIZE / 2);
      int radius = 5 + (x / CELL_SIZE + y / CELL_SIZE) % 7;
      pixels[i] = (distance < radius ? 100 : 0) + random.nextInt(120);
    }
    return pixels;
  }

  private static float[] labelDiscs(CLIJ2 clij2) {
    ClearCLBuffer image = clij2.create(SIZE, SIZE);
    ClearCLBuffer blurred = clij2.create(image);
    ClearCLBuffer mask = clij2.create(image);
    ClearCLBuffer labels = clij2.create(image);
    image.readFrom(FloatBuffer.wrap(createImage()), true);
    clij2.gaussianBlur2D(image, blurred, 2, 2);
    clij2.thresholdOtsu(blurred, mask);
    clij2.connectedComponentsLabelingBox(mask, labels);
    float[] result = (float[]) clij2.pull(labels).getProcessor().getPixels();
    clij2.close();
    return result;
  }

  /** Each disc must have a label of its own, and nothing else a label. */
  private static void checkLabels(float[] labels) {
    int discCount = DISCS_PER_ROW * DISCS_PER_ROW;
    float[] centers = new float[discCount];
    for (int i = 0; i < discCount; i++) {
      int corner = (i / DISCS_PER_ROW * SIZE + i % DISCS_PER_ROW) * CELL_SIZE;
      centers[i] = labels[corner + (SIZE + 1) * CELL_SIZE / 2];
    }
    Arrays.sort(centers);
    for (int i = 0; i < discCount; i++) {
      if (centers[i] != i + 1) {
        throw new AssertionError("the discs have the labels " + Arrays.toString(centers));
      }
    }
    for (float label : labels) {
      if (label > discCount) {
        throw new AssertionError("the label " + label + " belongs to no disc");
      }
    }
  }
}
