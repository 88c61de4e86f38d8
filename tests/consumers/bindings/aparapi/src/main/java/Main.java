import com.aparapi.Kernel;
import com.aparapi.Range;
import com.aparapi.device.OpenCLDevice;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import job.Collatz;
import job.Platforms;

/** Runs the job on every device through Aparapi, which translates it from bytecode. */
final class Main {
  private Main() {}

  static void main() throws IOException {
    List<String> names = new ArrayList<>();
    for (OpenCLDevice device : OpenCLDevice.listDevices(null)) {
      names.add(device.getOpenCLPlatform().getName());
      int[] values = Collatz.createInput();
      Kernel kernel = new CountSteps(values);
      kernel.execute(Range.create(device, values.length));
      kernel.dispose();
      Collatz.checkResult(values);
    }
    Platforms.checkUsed("Aparapi", names);
  }

  /** The job as an Aparapi kernel. */
  static final class CountSteps extends Kernel {
    private final int[] values;

    CountSteps(int[] values) {
      this.values = values;
    }

    @Override
    public void run() {
      int steps = 0;
      int n = values[getGlobalId()];
      while (n != 1) {
        n = n % 2 == 1 ? 3 * n + 1 : n / 2;
        steps++;
      }
      values[getGlobalId()] = steps;
    }

    /** Aparapi clones a kernel to run it on Java threads, which would hide a failure of OpenCL. */
    @Override
    public Kernel clone() {
      throw new AssertionError("Aparapi has fallen back to Java");
    }
  }
}
