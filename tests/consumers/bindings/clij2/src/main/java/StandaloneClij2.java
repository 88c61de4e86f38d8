import ij.ImagePlus;
import ij.process.FloatProcessor;
import java.nio.FloatBuffer;
import net.haesleinhuepf.clij.CLIJ;
import net.haesleinhuepf.clij.clearcl.ClearCLBuffer;
import net.haesleinhuepf.clij2.CLIJ2;
import net.imglib2.img.array.ArrayImgs;

/**
 * CLIJ2 with its own conversion of a 2D buffer to an image, through which its operations read
 * results. The original needs imagej-common and imglib2-ij, which are not on Maven Central.
 */
@SuppressWarnings("deprecation")
final class StandaloneClij2 extends CLIJ2 {
  StandaloneClij2(String deviceName) {
    super(new CLIJ(deviceName));
  }

  @Override
  public <T> T convert(Object source, Class<T> target) {
    if (target.isInstance(source)) {
      return target.cast(source);
    }
    ImagePlus image = pull(source);
    float[] pixels = (float[]) image.getProcessor().getPixels();
    return target.cast(
        target.isInstance(image)
            ? image
            : ArrayImgs.floats(pixels, image.getWidth(), image.getHeight()));
  }

  @Override
  public ImagePlus pull(Object source) {
    ClearCLBuffer buffer = (ClearCLBuffer) source;
    int width = (int) buffer.getWidth();
    int height = (int) buffer.getHeight();
    float[] pixels = new float[width * height];
    try (ClearCLBuffer floats = create(width, height)) {
      copy(buffer, floats);
      floats.writeTo(FloatBuffer.wrap(pixels), true);
    }
    return new ImagePlus("", new FloatProcessor(width, height, pixels));
  }
}
