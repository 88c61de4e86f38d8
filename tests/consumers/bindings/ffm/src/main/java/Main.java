import static java.lang.foreign.MemorySegment.NULL;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.clove.Clove;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import job.Collatz;
import job.Platforms;

/** Runs the job on every platform through the C API, with no binding. */
final class Main {
  private static final int CL_PLATFORM_NAME = 0x0902;
  private static final long CL_DEVICE_TYPE_ALL = 0xffffffffL;
  private static final long CL_MEM_COPY_HOST_PTR = 1 << 5;
  private static final Arena ARENA = Arena.global();

  private Main() {}

  static void main() throws Throwable {
    Clove.installLoader();
    MemorySegment platforms = ARENA.allocate(ADDRESS, 16);
    MemorySegment count = ARENA.allocate(JAVA_INT);
    call("clGetPlatformIDs", 16, platforms, count);
    List<String> names = new ArrayList<>();
    for (int i = 0; i < count.get(JAVA_INT, 0); i++) {
      MemorySegment platform = platforms.getAtIndex(ADDRESS, i);
      MemorySegment name = ARENA.allocate(256);
      call("clGetPlatformInfo", platform, CL_PLATFORM_NAME, name.byteSize(), name, NULL);
      names.add(name.getString(0));
      Collatz.checkResult(runJob(platform));
    }
    Platforms.checkUsed("FFM", names);
  }

  private static int[] runJob(MemorySegment platform) throws Throwable {
    MemorySegment devices = ARENA.allocate(ADDRESS);
    call("clGetDeviceIDs", platform, CL_DEVICE_TYPE_ALL, 1, devices, NULL);
    Object context = create("clCreateContext", NULL, 1, devices, NULL, NULL, NULL);
    Object queue = create("clCreateCommandQueue", context, devices.get(ADDRESS, 0), 0L, NULL);
    MemorySegment sources = ARENA.allocateFrom(ADDRESS, ARENA.allocateFrom(Collatz.SOURCE));
    Object program = create("clCreateProgramWithSource", context, 1, sources, NULL, NULL);
    call("clBuildProgram", program, 0, NULL, NULL, NULL, NULL);
    Object kernel =
        create("clCreateKernel", program, ARENA.allocateFrom(Collatz.KERNEL_NAME), NULL);
    MemorySegment values = ARENA.allocateFrom(JAVA_INT, Collatz.createInput());
    MemorySegment buffer =
        create("clCreateBuffer", context, CL_MEM_COPY_HOST_PTR, values.byteSize(), values, NULL);
    call("clSetKernelArg", kernel, 0, ADDRESS.byteSize(), ARENA.allocateFrom(ADDRESS, buffer));
    MemorySegment size = ARENA.allocateFrom(JAVA_LONG, Collatz.COUNT);
    call("clEnqueueNDRangeKernel", queue, kernel, 1, NULL, size, NULL, 0, NULL, NULL);
    call("clEnqueueReadBuffer", queue, buffer, 1, 0L, values.byteSize(), values, 0, NULL, NULL);
    return values.toArray(JAVA_INT);
  }

  private static void call(String name, Object... arguments) throws Throwable {
    int status = (int) invoke(JAVA_INT, name, arguments);
    if (status != 0) {
      throw new AssertionError(name + " returned " + status);
    }
  }

  private static MemorySegment create(String name, Object... arguments) throws Throwable {
    return (MemorySegment) invoke(ADDRESS, name, arguments);
  }

  private static Object invoke(MemoryLayout result, String name, Object... arguments)
      throws Throwable {
    MemoryLayout[] parameters =
        Arrays.stream(arguments)
            .map(value ->
                value instanceof Integer ? JAVA_INT : value instanceof Long ? JAVA_LONG : ADDRESS)
            .toArray(MemoryLayout[]::new);
    MemorySegment function = SymbolLookup.libraryLookup("libOpenCL.so.1", ARENA).findOrThrow(name);
    return Linker.nativeLinker()
        .downcallHandle(function, FunctionDescriptor.of(result, parameters))
        .invokeWithArguments(arguments);
  }
}
