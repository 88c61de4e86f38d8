import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.List;
import job.Collatz;
import job.Platforms;
import org.lwjgl.PointerBuffer;
import org.lwjgl.opencl.CL;
import org.lwjgl.opencl.CL10;
import org.lwjgl.system.MemoryStack;
import org.lwjgl.system.MemoryUtil;

/** Runs the job on every platform through LWJGL. */
final class Main {
  private Main() {}

  static void main() throws IOException {
    List<String> names = new ArrayList<>();
    try (MemoryStack stack = MemoryStack.stackPush()) {
      IntBuffer count = stack.mallocInt(1);
      checkStatus(CL10.clGetPlatformIDs(null, count));
      PointerBuffer platforms = stack.mallocPointer(count.get(0));
      checkStatus(CL10.clGetPlatformIDs(platforms, count));
      while (platforms.hasRemaining()) {
        long platform = platforms.get();
        ByteBuffer name = stack.calloc(256);
        checkStatus(CL10.clGetPlatformInfo(platform, CL10.CL_PLATFORM_NAME, name, null));
        names.add(MemoryUtil.memUTF8(MemoryUtil.memAddress(name)));
        Collatz.checkResult(runJob(platform, stack));
      }
    }
    Platforms.checkUsed("LWJGL", names);
  }

  private static int[] runJob(long platform, MemoryStack stack) {
    PointerBuffer devices = stack.mallocPointer(1);
    checkStatus(CL10.clGetDeviceIDs(platform, CL10.CL_DEVICE_TYPE_ALL, devices, (IntBuffer) null));
    long device = devices.get(0);
    if (!CL.createDeviceCapabilities(device, CL.createPlatformCapabilities(platform)).OpenCL12) {
      throw new AssertionError("LWJGL does not find the functions of OpenCL 1.2");
    }
    IntBuffer status = stack.mallocInt(1);
    PointerBuffer properties = stack.pointers(CL10.CL_CONTEXT_PLATFORM, platform, 0);
    long context = CL10.clCreateContext(properties, device, null, 0, status);
    long queue = CL10.clCreateCommandQueue(context, device, 0, status);
    long program = CL10.clCreateProgramWithSource(context, Collatz.SOURCE, status);
    checkStatus(CL10.clBuildProgram(program, device, "", null, 0));
    long kernel = CL10.clCreateKernel(program, Collatz.KERNEL_NAME, status);
    int[] values = Collatz.createInput();
    long buffer = CL10.clCreateBuffer(context, CL10.CL_MEM_COPY_HOST_PTR, values, null);
    checkStatus(CL10.clSetKernelArg1p(kernel, 0, buffer));
    PointerBuffer size = stack.pointers(values.length);
    checkStatus(CL10.clEnqueueNDRangeKernel(queue, kernel, 1, null, size, null, null, null));
    checkStatus(CL10.clEnqueueReadBuffer(queue, buffer, true, 0, values, null, null));
    return values;
  }

  private static void checkStatus(int status) {
    if (status != CL10.CL_SUCCESS) {
      throw new AssertionError("OpenCL error " + status);
    }
  }
}
