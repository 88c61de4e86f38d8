package dev.clove;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import javax.management.JMException;
import javax.management.ObjectName;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** A class loader that has used Clove is collected, with Clove's threads and library. */
@DisabledOnOs(
    value = OS.MAC,
    disabledReason = "macOS never unloads a library with thread-local variables")
class UnloadTest {
  @TempDir Path directory;

  @Test
  void unloadsLibraryOnEveryRedeploy() throws Exception {
    assertEquals(
        "unloaded 3 times", Subprocess.runJava(directory, Server.class.getName()).assertSuccess());
  }

  @Test
  @Tag("jdk")
  void unloadsLibraryDuringFlightRecording() throws Exception {
    Subprocess.runJava(directory, "-XX:StartFlightRecording", Server.class.getName())
        .assertSuccess();
  }

  /** Deploys and undeploys the application. It uses no class of Clove itself. */
  static final class Server {
    private static final int DEPLOY_COUNT = 3;

    private Server() {}

    public static void main(String[] arguments) throws Exception {
      // Like a server's, this thread outlives the library that it has called, and exits later.
      try (ExecutorService requestThread = Executors.newSingleThreadExecutor()) {
        for (int i = 0; i < DEPLOY_COUNT; i++) {
          Deployment deployment = requestThread.submit(Server::deploy).get();
          WeakReference<?> loader = deployment.loader();
          System.gc();
          // A mapping that outlives the application keeps its bytes, and so the library.
          if (!isLibraryMapped() || deployment.result().getInt(0) != 42) {
            throw new AssertionError("the mapping is invalid");
          }
          deployment = null;
          collectUntil(() -> loader.refersTo(null) && !isLibraryMapped() && !hasCloveThread());
        }
      }
      System.out.print("unloaded " + DEPLOY_COUNT + " times");
    }

    private static Deployment deploy() throws Exception {
      List<URL> urls = new ArrayList<>();
      for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
        URI uri = Path.of(entry).toUri();
        urls.add(uri.toURL());
      }
      try (URLClassLoader loader = new URLClassLoader(urls.toArray(new URL[0]), null)) {
        Class<?> type = loader.loadClass("dev.clove.UnloadTest$Application");
        Supplier<?> application = (Supplier<?>) type.getConstructor().newInstance();
        return new Deployment(new WeakReference<>(loader), (ByteBuffer) application.get());
      }
    }

    private static void collectUntil(Callable<Boolean> condition) throws Exception {
      while (!condition.call()) {
        System.gc();
        Thread.sleep(20);
      }
    }

    private static boolean isLibraryMapped() throws JMException {
      ObjectName commands = new ObjectName("com.sun.management:type=DiagnosticCommand");
      Object libraries =
          ManagementFactory.getPlatformMBeanServer().invoke(commands, "vmDynlibs", null, null);
      return libraries.toString().contains("clove_jni");
    }

    /** Only Linux lists the threads. Elsewhere one that is left crashes in the unmapped code. */
    private static boolean hasCloveThread() {
      for (File task :
          Objects.requireNonNullElse(new File("/proc/self/task").listFiles(), new File[0])) {
        try {
          if (Files.readString(task.toPath().resolve("comm")).startsWith("clove")) {
            return true;
          }
        } catch (IOException _) {
          // The thread is exiting, so the next poll decides.
          return true;
        }
      }
      return false;
    }

    /** What the server keeps of an application. */
    private record Deployment(WeakReference<?> loader, ByteBuffer result) {}
  }

  /** Keeps its objects in static fields, releases none, and leaves a kernel running. */
  public static final class Application implements Supplier<ByteBuffer> {
    private static final CLContext CONTEXT = CLContext.create();
    private static final CLEventList EVENTS = new CLEventList(1);
    private static final CLBuffer<?> BUFFER = CONTEXT.createIntBuffer(1 << 20);

    /** Is called through reflection. */
    public Application() {}

    @Override
    public ByteBuffer get() {
      CLProgram program =
          CONTEXT
              .createProgram(
                  """
                  kernel void store(global int* a) { a[get_global_id(0)] = 42; }
                  kernel void spin() { for (;;) {} }
                  """)
              .build();
      CONTEXT.addCLErrorHandler((_, _, _) -> {});
      BUFFER.registerDestructorCallback(_ -> {});
      CLDevice device = CONTEXT.getMaxFlopsDevice();
      CLCommandQueue queue = device.createCommandQueue();
      CLKernel store = program.createCLKernel("store").putArg(BUFFER);
      for (int i = 0; i < 3; i++) {
        queue.put1DRangeKernel(store, 0, 1 << 20, 0).putTask(store).finish();
      }
      device
          .createCommandQueue()
          .putNativeKernel(
              _ -> {
                throw new IOException();
              },
              null,
              EVENTS);
      EVENTS.getEvent(0).toCompletableFuture().exceptionally(_ -> null).join();
      ByteBuffer result = queue.putMapBuffer(BUFFER, CLMemory.Map.READ, true);
      queue.putTask(program.createCLKernel("spin"));
      return result;
    }
  }
}
