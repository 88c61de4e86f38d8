import com.jogamp.opencl.CLBuffer;
import com.jogamp.opencl.CLContext;
import com.jogamp.opencl.CLKernel;
import com.jogamp.opencl.CLPlatform;
import java.io.IOException;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.List;
import job.Collatz;
import job.Platforms;

/** Runs the job on every platform through JogAmp's JOCL. */
final class Main {
  private Main() {}

  static void main() throws IOException {
    List<String> names = new ArrayList<>();
    for (CLPlatform platform : CLPlatform.listCLPlatforms()) {
      names.add(platform.getName());
      CLContext context = CLContext.create(platform);
      int[] values = Collatz.createInput();
      CLBuffer<IntBuffer> buffer = context.createIntBuffer(values.length);
      buffer.getBuffer().put(0, values);
      CLKernel kernel =
          context.createProgram(Collatz.SOURCE).build().createCLKernel(Collatz.KERNEL_NAME);
      context
          .getMaxFlopsDevice()
          .createCommandQueue()
          .putWriteBuffer(buffer, false)
          .put1DRangeKernel(kernel.putArg(buffer), 0, values.length, 0)
          .putReadBuffer(buffer, true);
      buffer.getBuffer().get(values);
      context.release();
      Collatz.checkResult(values);
    }
    Platforms.checkUsed("JogAmp JOCL", names);
  }
}
