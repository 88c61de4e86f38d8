package dev.clove;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.clove.CLException.CLMemObjectAllocationFailureException;
import dev.clove.CLException.CLOutOfResourcesException;
import java.nio.IntBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** JVMs of their own, under load, under limits, and ending with work in flight. */
class StressTest {
  @TempDir Path directory;

  private Subprocess runJava(Class<?> main, String options, String... arguments) throws Exception {
    List<String> all = new ArrayList<>(List.of(options.split(" ")));
    all.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    all.addAll(List.of(arguments));
    return Subprocess.runJava(directory, all.toArray(new String[0]));
  }

  @Test
  @Timeout(300)
  @EnabledOnOs(OS.LINUX)
  @Tag("native")
  void passesShortSoak() throws Exception {
    String heap = "-Xms256m -Xmx256m -XX:+AlwaysPreTouch";
    Fixture.assertContains(runJava(Soak.class, heap, "3", "60", "20000").assertSuccess(), "passed");
  }

  @Test
  void appliesThreadCountProperty() throws Exception {
    assertEquals("3", runJava(PrintThreadCount.class, "-Dclove.threads=3").assertSuccess());
    Fixture.assertContains(
        runJava(PrintThreadCount.class, "-Dclove.threads=many").output(), "clove.threads", "many");
    Fixture.assertContains(
        runJava(PrintThreadCount.class, "-Dclove.threads=2000").output(), "1 to 1024");
  }

  @Test
  void throwsAtConfiguredMemoryLimit() throws Exception {
    runJava(MemoryLimited.class, "-Dclove.memory.mib=300").assertSuccess();
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  @Tag("native")
  void throwsAtSystemMemoryLimit() throws Exception {
    runJava(MemoryLimited.class, "-Xmx64m", "with prlimit").assertSuccess();
  }

  @Test
  void exitsJvmWithWorkInFlight() throws Exception {
    for (String way : List.of("return", "exit")) {
      assertEquals("", runJava(ExitWhileBusy.class, "-Xmx64m", way).assertSuccess());
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  @Tag("native")
  void exitsJvmSlowlyWithWorkInFlight() throws Exception {
    // Another library's slow exit handler gives the work time to access whatever was destroyed.
    Files.writeString(
        directory.resolve("slow.c"),
        "#include <unistd.h>\n__attribute__((destructor)) void linger(void) { usleep(300000); }");
    Subprocess.run(
            directory,
            List.of(
                System.getenv().getOrDefault("CC", "cc"),
                "-shared",
                "-fPIC",
                "-oslow.so",
                "slow.c"))
        .assertSuccess();
    exitsJvmWithWorkInFlight();
  }

  @Test
  void detachesThreadsWhileJvmStartsOthers() throws Exception {
    assertEquals("", runJava(BuildDuringSafepoints.class, "-Xmx64m").assertSuccess());
  }

  /** Each build reads a header on a thread of its own, which attaches to the JVM and then exits. */
  static final class BuildDuringSafepoints extends Fixture {
    public static void main(String[] arguments) {
      new BuildDuringSafepoints().run();
    }

    private void run() {
      repeatInBackground(Thread::getAllStackTraces);
      repeatInBackground(
          () -> CompletableFuture.runAsync(() -> {}, Thread.ofPlatform()::start).join());
      for (int i = 0; i < 200; i++) {
        assertThrowsWithMessage(
            CLException.class, context.createProgram("#include <absent.h>")::build, "absent.h");
      }
    }

    private static void repeatInBackground(Runnable action) {
      Thread.ofPlatform()
          .daemon()
          .start(() -> {
            while (true) {
              action.run();
            }
          });
    }
  }

  /** Prints the CPU device's compute units. */
  static final class PrintThreadCount {
    private PrintThreadCount() {}

    public static void main(String[] arguments) {
      System.out.print(CLContext.create(CLDevice.Type.CPU).getDevices()[0].getMaxComputeUnits());
    }
  }

  /**
   * Runs out of 300 MiB in several cancellations. With an argument, it has the system set that
   * limit.
   */
  static final class MemoryLimited extends Fixture {
    private static final int CHUNK_SIZE = 100 << 20;

    public static void main(String[] arguments) throws Exception {
      new MemoryLimited().run(arguments.length > 0);
    }

    private void run(boolean limitsAddresses) throws Exception {
      CLBuffer<IntBuffer> kept = createBufferOf(createRange(1000));
      CLKernel huge =
          buildKernel(
              "kernel void k(global int* a, int n) {"
                  + " int many[100 << 20]; many[n] = a[0]; a[0] = many[a[1]]; }");
      if (limitsAddresses) {
        // The compiler's stack takes more addresses than will be left.
        queue.putTask(huge.setArgs(createBufferOf(0, 1), 1)).finish();
        long pages = Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ")[0]);
        String limit = "--as=" + (pages * 4096 + 3L * CHUNK_SIZE);
        String self = "--pid=" + ProcessHandle.current().pid();
        assertEquals(0, new ProcessBuilder("prlimit", self, limit).start().waitFor());
      }
      queue.putTask(huge.setArgs(kept, 1));
      assertThrowsWithMessage(CLOutOfResourcesException.class, queue::finish, "private memory");

      List<CLBuffer<?>> holders = new ArrayList<>();
      Runnable hold = () -> holders.add(CLContext.create(device).createBuffer(CHUNK_SIZE));
      assertThrowsWithMessage(
          CLMemObjectAllocationFailureException.class,
          () -> {
            for (int i = 0; i < 10; i++) {
              hold.run();
            }
          },
          "bytes");
      assertTrue(holders.size() > 1);
      assertArrayEquals(createRange(1000), readInts(kept));

      // Unreachable contexts are freed too.
      for (int i = 0; i < 6; i++) {
        holders.clear();
        hold.run();
      }
    }
  }

  /**
   * Ends while a kernel loops forever, Java code blocks, others compile, and listeners are called.
   */
  static final class ExitWhileBusy extends Fixture {
    @SuppressWarnings("restricted")
    public static void main(String[] arguments) throws Exception {
      Path library = Path.of("slow.so").toAbsolutePath();
      if (Files.exists(library)) {
        System.load(library.toString());
      }
      new ExitWhileBusy().start();
      if (arguments[0].equals("exit")) {
        System.exit(0);
      }
    }

    private void start() throws InterruptedException {
      Thread.setDefaultUncaughtExceptionHandler(null);
      queue.putTask(buildKernel("kernel void k() { for (;;) {} }"));
      device.createCommandQueue().putNativeKernel(memory -> LockSupport.park());
      CLUserEvent gate = CLUserEvent.create(context);
      CLCommandQueue busy =
          device
              .createCommandQueue(CLCommandQueue.Mode.OUT_OF_ORDER_MODE)
              .putBarrier(new CLEventList(gate), null);
      CountDownLatch started = new CountDownLatch(1);
      for (int number = 0; number < 60; number++) {
        CLKernel fresh =
            buildKernel("kernel void k(global float* a) { *a = sin(*a + " + number + "); }");
        CLEventList events = new CLEventList(1);
        busy.putTask(fresh.putArg(createBufferOf(0)), events);
        events.getEvent(0).registerCallback((event, status) -> started.countDown());
        if (number % 3 == 2) {
          busy.putBarrier();
        }
      }
      gate.setComplete();
      started.await();
    }
  }
}
