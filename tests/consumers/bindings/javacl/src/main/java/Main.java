import com.nativelibs4java.opencl.CLBuffer;
import com.nativelibs4java.opencl.CLContext;
import com.nativelibs4java.opencl.CLEvent;
import com.nativelibs4java.opencl.CLKernel;
import com.nativelibs4java.opencl.CLMem;
import com.nativelibs4java.opencl.CLPlatform;
import com.nativelibs4java.opencl.CLQueue;
import com.nativelibs4java.opencl.JavaCL;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import job.Collatz;
import job.Platforms;
import org.bridj.Pointer;

/** Runs the job on every platform through JavaCL. */
final class Main {
  private Main() {}

  static void main() throws IOException {
    List<String> names = new ArrayList<>();
    for (CLPlatform platform : JavaCL.listPlatforms()) {
      names.add(platform.getName());
      CLContext context = JavaCL.createContext(null, platform.getBestDevice());
      CLQueue queue = context.createDefaultQueue();
      CLBuffer<Integer> buffer =
          context.createIntBuffer(
              CLMem.Usage.InputOutput, Pointer.pointerToInts(Collatz.createInput()));
      CLKernel kernel =
          context.createProgram(Collatz.SOURCE).createKernel(Collatz.KERNEL_NAME, buffer);
      CLEvent launch = kernel.enqueueNDRange(queue, new int[] {Collatz.COUNT});
      Collatz.checkResult(buffer.read(queue, launch).getInts());
      context.release();
    }
    Platforms.checkUsed("JavaCL", names);
  }
}
