import static org.junit.jupiter.api.Assertions.assertEquals;

import job.Collatz;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_device_id;
import org.junit.jupiter.api.Test;

/** A test that insists on a GPU, and gets the CPU through clove.cpuAsGpu. */
class GpuTest {
  @Test
  void runsJobOnGpu() {
    cl_device_id device = Main.findDevice(Main.listPlatforms()[0], CL.CL_DEVICE_TYPE_GPU);
    long[] type = new long[1];
    CL.clGetDeviceInfo(device, CL.CL_DEVICE_TYPE, Sizeof.cl_long, Pointer.to(type), null);
    assertEquals(CL.CL_DEVICE_TYPE_GPU, type[0]);
    Collatz.checkResult(Main.runJob(device));
  }
}
