package dev.clove;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import dev.clove.CLMemory.Mem;
import dev.clove.CLSampler.AddressingMode;
import dev.clove.CLSampler.FilteringMode;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Unreachable objects are freed, and whatever is still needed is not. */
@Tag("anyDevice")
class ReclamationTest extends Fixture {
  private static final int MEBIBYTE = 1 << 20;

  @Test
  void freesUnreachableObjectsOfLiveContext() throws Exception {
    CLContext.Usage initialUsage = context.getUsage();
    context.createIntBuffer(100).createSubBuffer(0, 1).cloneWith(null);
    context.createImage1dOfBuffer(context.createBuffer(4), 1, RGBA8);
    context.createSampler(AddressingMode.NONE, FilteringMode.NEAREST, false);
    buildKernel(COUNT).putArg(context.createIntBuffer(1, Mem.USE_BUFFER));
    new CLStretchedBuffer(queue).initializeBuffer(4, 4);
    collectUntil(() -> context.getUsage().equals(initialUsage));
    assertEquals(List.of(), context.getMemoryObjects());
    assertEquals(List.of(), context.getPrograms());
    assertEquals(List.of(), context.getSamplers());
  }

  @Test
  void retainsKernelArgumentsUntilTheyAreReplaced() throws Exception {
    CLKernel kernel =
        buildKernel(
            "kernel void k(global int* out, global int* a, global int* b) { *out = *a + *b; }");
    CLBuffer<?> out = context.createBuffer(4);
    CLBuffer<?> passedById = createBufferOf(2).createSubBuffer(0, 1);
    kernel.putArg(out).putArg(createBufferOf(1)).putArg(passedById.ID);
    Reference.reachabilityFence(passedById);
    passedById = null;
    Cleanup.collectGarbage();
    queue.putTask(kernel);
    assertInts(readInts(out), 3);
    kernel.setArgs(out, out, out);
    collectUntil(() -> context.getUsage().memoryObjects() == 1);
    assertEquals(List.of(kernel.getProgram()), context.getPrograms());
  }

  @Test
  void retainsMemoryForClonesSubBuffersCommandsAndMappings() throws Exception {
    CLBuffer<?> clone = createBufferOf(1).cloneWith(null).cloneWith(null);
    CLBuffer<?> subBuffer = createBufferOf(2).createSubBuffer(0, 1).cloneWith(null);
    ByteBuffer mapped = queue.putMapBuffer(createBufferOf(3), CLMemory.Map.READ, true);
    CLBuffer<IntBuffer> copy = createBufferOf(0);
    CLUserEvent gate = blockQueue();
    queue.putCopyBuffer(createBufferOf(4), copy);
    Cleanup.collectGarbage();
    gate.setComplete();
    assertInts(
        new int[] {readInts(clone)[0], readInts(subBuffer)[0], mapped.getInt(), readInts(copy)[0]},
        1,
        2,
        3,
        4);
  }

  @Test
  void retainsMemoryWithDestructorCallbackUntilRelease() throws Exception {
    BlockingQueue<CLMemory<?>> destroyed = new LinkedBlockingQueue<>();
    createBufferOf(1).registerDestructorCallback(destroyed::add);
    Cleanup.collectGarbage();
    assertNull(destroyed.poll());
    List<CLMemory<?>> listed = List.copyOf(context.getMemoryObjects());
    context.release();
    assertEquals(listed, List.of(destroyed.take()));
  }

  @Test
  @Tag("cpu")
  void freesUnreachableMemoryBeforeAllocationFails(@TempDir Path directory) throws Exception {
    String classPath = System.getProperty("java.class.path");
    Subprocess.runJava(
            directory,
            "-Dclove.memory.mib=64",
            "-Xmx64m",
            "-cp",
            classPath,
            DropBuffers.class.getName())
        .assertSuccess();
  }

  /** Allocates several times its limits in each way, and releases nothing. */
  static final class DropBuffers extends Fixture {
    public static void main(String[] arguments) {
      new DropBuffers().run();
    }

    private void run() {
      IntBuffer pattern = IntBuffer.allocate(1);
      for (int i = 0; i < 8; i++) {
        context.createBuffer(24 * MEBIBYTE);
      }
      for (int i = 0; i < 8; i++) {
        context.createImage2d(2048, 3072, RGBA8);
      }
      for (int i = 0; i < 8; i++) {
        queue.putMapBuffer(context.createBuffer(24 * MEBIBYTE), CLMemory.Map.READ, true);
      }
      for (int i = 0; i < 8; i++) {
        new CLStretchedBuffer(queue).initializeBuffer(12, MEBIBYTE);
      }
      for (int i = 0; i < 40; i++) {
        context.createByteBuffer(4 * MEBIBYTE, Mem.USE_BUFFER);
      }
      // A launch allocates its private memory when it runs.
      CLKernel kernel =
          buildKernel(
              "kernel void k(global int* a) { int large[10 << 20]; large[a[0]] = 1; a[0] ="
                  + " large[a[1]]; }");
      kernel.putArg(createBufferOf(0, 0));
      context.createBuffer(30 * MEBIBYTE);
      queue.putTask(kernel).finish();
      // A small buffer is allocated by its first command.
      List<CLBuffer<?>> smallBuffers = new ArrayList<>();
      for (int i = 0; i < 2000; i++) {
        smallBuffers.add(context.createBuffer(16 << 10));
      }
      context.createBuffer(30 * MEBIBYTE);
      smallBuffers.forEach(buffer -> queue.putFillBuffer(buffer, pattern));
      queue.finish();
    }
  }
}
