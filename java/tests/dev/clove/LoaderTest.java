package dev.clove;

import static dev.clove.Fixture.assertContains;
import static java.lang.foreign.MemorySegment.NULL;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.File;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The native library as an OpenCL loader. tests/consumers/bindings has the real bindings. */
@SuppressWarnings("restricted")
class LoaderTest {
  /** Clove rejects a platform as a queue with CL_INVALID_COMMAND_QUEUE. */
  private static final String REJECTIONS = "rect=-36 finish=-36";

  @TempDir Path directory;

  /** Prints the first platform's name through each name of the loader, using no class of Clove. */
  static final class Binding {
    private Binding() {}

    public static void main(String[] args) throws Throwable {
      List<String> names =
          switch (System.mapLibraryName("OpenCL")) {
            case "libOpenCL.so" -> List.of("libOpenCL.so", "libOpenCL.so.1");
            case "OpenCL.dll" -> List.of("OpenCL", "OpenCL.dll");
            default ->
                List.of(
                    System.getProperty("org.lwjgl.opencl.libname"),
                    System.getProperty("bridj.OpenCL.library"));
          };
      for (String library : names) {
        MemorySegment name = Arena.global().allocate(64);
        int _ =
            (int)
                findFunction(
                        library,
                        "clGetPlatformInfo",
                        ADDRESS,
                        JAVA_INT,
                        JAVA_LONG,
                        ADDRESS,
                        ADDRESS)
                    .invokeExact(NULL, CL.CL_PLATFORM_NAME, name.byteSize(), name, NULL);
        System.out.print(name.getString(0) + " ");
      }
      MethodHandle finish = findFunction(names.getFirst(), "clFinish", JAVA_LONG);
      System.out.print((int) finish.invokeExact(0x1230L));
    }

    private static MethodHandle findFunction(
        String library, String name, MemoryLayout... parameters) {
      MemorySegment function =
          SymbolLookup.libraryLookup(library, Arena.global()).findOrThrow(name);
      return Linker.nativeLinker()
          .downcallHandle(function, FunctionDescriptor.of(JAVA_INT, parameters));
    }
  }

  /** Installs the loader from two class loaders that it drops, and then uses it. */
  static final class Server {
    private Server() {}

    public static void main(String[] args) throws Throwable {
      WeakReference<?> first = deploy();
      WeakReference<?> second = deploy();
      while (!second.refersTo(null)) {
        System.gc();
        Thread.sleep(20);
      }
      System.out.print(first.refersTo(null) ? "collected " : "retained ");
      Binding.main(args);
    }

    private static WeakReference<?> deploy() throws Exception {
      List<URL> urls = new ArrayList<>();
      for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
        urls.add(Path.of(entry).toUri().toURL());
      }
      try (URLClassLoader loader = new URLClassLoader(urls.toArray(new URL[0]), null)) {
        for (int i = 0; i < 2; i++) {
          loader.loadClass("dev.clove.Clove").getMethod("installLoader").invoke(null);
        }
        return new WeakReference<>(loader);
      }
    }
  }

  /** Uses Clove's own API, loads a library or initializes a class, and then installs the loader. */
  static final class LateCaller {
    private LateCaller() {}

    public static void main(String[] args) throws ClassNotFoundException {
      CLPlatform.initialize();
      if (args[0].endsWith(".so")) {
        System.load(args[0]);
      } else {
        Class.forName(args[0]);
      }
      Clove.installLoader();
    }
  }

  /** Compiles a test resource with the toolchain's C compiler, and returns the output file. */
  private Path compile(String source, String output, String... options) throws Exception {
    List<String> command = new ArrayList<>(List.of("sh", "-c", "$CC \"$@\"", "cc"));
    command.addAll(
        List.of(Path.of(getClass().getResource("/" + source).toURI()).toString(), "-o", output));
    command.addAll(List.of(options));
    Subprocess.runTool(directory, command).assertSuccess();
    return directory.resolve(output);
  }

  private Subprocess runWithAgent(Path agent, String mainClass) throws Exception {
    String cache = "-Dclove.native.dir=" + Subprocess.findUnpackedLibrary().getParent();
    return Subprocess.run(
        directory, Subprocess.getJavaCommand("", "-javaagent:" + agent, cache, mainClass));
  }

  private Path copyJar(Path jar, String subdirectory) throws Exception {
    Path parent = Files.createDirectories(directory.resolve(subdirectory));
    return Files.copy(jar, parent.resolve(jar.getFileName()));
  }

  @Test
  void findsNativeJarBesideAgent() throws Exception {
    copyJar(Subprocess.NATIVE_JAR, "lib");
    Path agent = copyJar(Subprocess.LIBRARY_JAR, "lib");
    assertEquals("Clove Clove -36", runWithAgent(agent, Binding.class.getName()).assertSuccess());
  }

  @Test
  void findsNativeJarInMavenRepositoryOfAgent() throws Exception {
    copyJar(Subprocess.NATIVE_JAR, "dev/clove/clove-" + Subprocess.PLATFORM + "/1.0");
    Path agent = copyJar(Subprocess.LIBRARY_JAR, "dev/clove/clove/1.0");
    assertEquals("Clove Clove -36", runWithAgent(agent, Binding.class.getName()).assertSuccess());
  }

  @Test
  void startsJvmWhenAgentFails() throws Exception {
    assertContains(
        runWithAgent(copyJar(Subprocess.LIBRARY_JAR, "lib"), "-version").assertSuccess(),
        "loader is not installed",
        "clove-" + Subprocess.PLATFORM + " is not on the class path");
  }

  @Test
  void retainsOnlyClassLoaderThatInstalled() throws Exception {
    assertEquals(
        "retained Clove Clove -36",
        Subprocess.runJava(directory, Server.class.getName()).assertSuccess());
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  @Tag("native")
  void rejectsInstallationAfterAnotherLoader() throws Exception {
    Path loader =
        compile("mock_gpu_driver.c", "other.so", "-shared", "-fPIC", "-Wl,-soname,libOpenCL.so.1");
    assertContains(
        Subprocess.runJava(directory, LateCaller.class.getName(), loader.toString()).output(),
        "IllegalStateException: it is too late",
        "already loaded another OpenCL loader",
        "-javaagent");
  }

  @Test
  @Tag("jdk")
  void rejectsInstallationOnlyAfterBindingHasSearched() throws Exception {
    Path source =
        Files.writeString(
            directory.resolve("Mock.java"),
            "package org.jocl; class LibInitializer { static { System.nanoTime(); } }");
    assertEquals(
        0,
        ToolProvider.getSystemJavaCompiler()
            .run(null, null, null, "-d", directory.toString(), source.toString()));
    String classPath =
        Subprocess.getJavaCommand(Subprocess.JARS).getLast() + File.pathSeparator + directory;
    String caller = LateCaller.class.getName();
    assertEquals(
        "",
        Subprocess.runJava(directory, "-cp", classPath, caller, "java.lang.String")
            .assertSuccess());
    assertContains(
        Subprocess.runJava(directory, "-cp", classPath, caller, "org.jocl.LibInitializer").output(),
        "IllegalStateException: it is too late",
        "org.jocl.LibInitializer has already searched");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  @Tag("native")
  void listsGpuBeforeCloveInLinkedProgram() throws Exception {
    Path driver = compile("mock_gpu_driver.c", "libmock.so", "-shared", "-fPIC");
    Path program =
        compile("list_platforms.c", "program", Subprocess.findUnpackedLibrary().toString());
    List<String> command =
        new ArrayList<>(
            List.of(
                "env",
                "-i",
                "OCL_ICD_VENDORS=" + directory,
                "CLOVE_CPU_AS_GPU=1",
                program.toString()));
    assertEquals(
        List.of("Clove gpu=1 " + REJECTIONS, "default Clove, null -36", "vendor=0 core=0 shared=1"),
        Subprocess.run(directory, command).assertSuccess().lines().toList());

    Files.writeString(directory.resolve("mock.icd"), driver.toString());
    // 819 is the sum of the squares from 1 to 13. The mock has no clFinish, so Clove rejects the
    // handle.
    assertEquals(
        List.of(
            "Mock gpu=1 rect=819 finish=-36",
            "Clove gpu=0 " + REJECTIONS,
            "default Mock, null -36",
            "vendor=1 core=0 shared=1"),
        Subprocess.run(directory, command).assertSuccess().lines().toList());

    compile("mock_gpu_driver.c", "libmock.so", "-shared", "-fPIC", "-DWITHOUT_ICD");
    assertEquals(
        List.of(
            "Mock gpu=1 rect=819 finish=-36",
            "Clove gpu=0 " + REJECTIONS,
            "default Mock, null -36",
            "vendor=0 core=0 shared=1"),
        Subprocess.run(directory, command).assertSuccess().lines().toList());
  }
}
