import static org.jocl.CL.CL_DEVICE_TYPE_ALL;
import static org.jocl.CL.CL_MEM_COPY_HOST_PTR;
import static org.jocl.CL.CL_PLATFORM_NAME;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import job.Collatz;
import job.Platforms;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_command_queue;
import org.jocl.cl_context;
import org.jocl.cl_device_id;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;
import org.jocl.cl_platform_id;
import org.jocl.cl_program;

/** Runs the job on every platform through org.jocl. */
final class Main {
  private Main() {}

  static void main() throws IOException {
    List<String> names = new ArrayList<>();
    for (cl_platform_id platform : listPlatforms()) {
      byte[] name = new byte[256];
      CL.clGetPlatformInfo(platform, CL_PLATFORM_NAME, name.length, Pointer.to(name), null);
      names.add(new String(name).trim());
      Collatz.checkResult(runJob(findDevice(platform, CL_DEVICE_TYPE_ALL)));
    }
    Platforms.checkUsed("org.jocl", names);
  }

  static cl_platform_id[] listPlatforms() {
    CL.setExceptionsEnabled(true);
    int[] count = new int[1];
    CL.clGetPlatformIDs(0, null, count);
    cl_platform_id[] platforms = new cl_platform_id[count[0]];
    CL.clGetPlatformIDs(platforms.length, platforms, null);
    return platforms;
  }

  static cl_device_id findDevice(cl_platform_id platform, long type) {
    cl_device_id[] devices = new cl_device_id[1];
    CL.clGetDeviceIDs(platform, type, 1, devices, null);
    return devices[0];
  }

  static int[] runJob(cl_device_id device) {
    cl_context context = CL.clCreateContext(null, 1, new cl_device_id[] {device}, null, null, null);
    cl_command_queue queue = CL.clCreateCommandQueueWithProperties(context, device, null, null);
    cl_program program =
        CL.clCreateProgramWithSource(context, 1, new String[] {Collatz.SOURCE}, null, null);
    CL.clBuildProgram(program, 0, null, null, null, null);
    cl_kernel kernel = CL.clCreateKernel(program, Collatz.KERNEL_NAME, null);
    int[] values = Collatz.createInput();
    long size = (long) Sizeof.cl_int * values.length;
    cl_mem buffer =
        CL.clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, Pointer.to(values), null);
    CL.clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(buffer));
    CL.clEnqueueNDRangeKernel(
        queue, kernel, 1, null, new long[] {values.length}, null, 0, null, null);
    CL.clEnqueueReadBuffer(queue, buffer, true, 0, size, Pointer.to(values), 0, null, null);
    CL.clReleaseMemObject(buffer);
    CL.clReleaseKernel(kernel);
    CL.clReleaseProgram(program);
    CL.clReleaseCommandQueue(queue);
    CL.clReleaseContext(context);
    return values;
  }
}
