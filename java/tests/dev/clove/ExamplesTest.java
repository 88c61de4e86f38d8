package dev.clove;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.clove.examples.LoadBalancing;
import dev.clove.examples.Mandelbrot;
import dev.clove.examples.NativeKernel;
import dev.clove.examples.Sharpen;
import dev.clove.examples.VectorAdd;
import dev.clove.examples.ZeroCopy;
import java.io.File;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the examples, which check their own results. */
class ExamplesTest {
  @Test
  void runsExamplesWithoutArguments() {
    VectorAdd.main(new String[0]);
    ZeroCopy.main(new String[0]);
    NativeKernel.main(new String[0]);
    LoadBalancing.main(new String[0]);
  }

  @Test
  void rendersAndSharpensImage(@TempDir File directory) throws Exception {
    File picture = new File(directory, "picture.png");
    File sharp = new File(directory, "sharp.png");
    Mandelbrot.main(new String[] {picture.getPath()});
    Sharpen.main(new String[] {picture.getPath(), sharp.getPath()});
    assertEquals(1600, ImageIO.read(sharp).getWidth());
  }
}
