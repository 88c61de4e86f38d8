package dev.clove;

import dev.clove.util.JogampRuntimeException;
import java.util.List;

/**
 * Gives Clove's CPU device to other OpenCL bindings, such as org.jocl, LWJGL, Aparapi, JavaCL,
 * JogAmp's JOCL, CLIJ2 and {@code java.lang.foreign} code.
 */
public final class Clove {
  /** The classes with which bindings search for a loader, only once even if they find none. */
  private static final List<String> SEARCHING_CLASSES =
      List.of(
          "com.aparapi.internal.opencl.OpenCLLoader",
          "com.jogamp.opencl.llb.impl.CLDynamicLibraryBundleInfo",
          "com.nativelibs4java.opencl.JavaCL$OpenCLProbeLibrary",
          "org.jocl.LibInitializer");

  private static final String TOO_LATE =
      "it is too late to install Clove's OpenCL loader: %s. Call Clove.installLoader() before the"
          + " first use of any OpenCL binding, or give Clove's jar to -javaagent";

  private Clove() {}

  /**
   * Makes Clove this process's OpenCL loader. Every binding then lists the installed drivers that
   * {@code clove.drivers} selects, followed by Clove's platform.
   *
   * <p>Call it before the first use of any other binding. Further calls, from any class loader,
   * have no effect. The class loader that makes the first call is never collected.
   *
   * <p>On macOS, only LWJGL and JavaCL can be redirected. Other bindings keep Apple's framework.
   *
   * @throws IllegalStateException if a binding has already loaded another OpenCL loader, or has
   *     failed to find one
   * @throws JogampRuntimeException if the native library cannot be loaded
   */
  public static synchronized void installLoader() {
    NativeLibrary.initialize();
    if (findInstalledLoader() == null) {
      checkNoBindingHasSearched();
      Native.setCpuAsGpu(System.getProperty(CLDevice.CPU_AS_GPU));
      Native.installLoader(System.getProperty(CLPlatform.DRIVERS_PROPERTY), Clove.class);
    }
    for (String property : HostPlatform.getLoaderProperties()) {
      System.getProperties().putIfAbsent(property, findInstalledLoader());
    }
  }

  private static String findInstalledLoader() {
    try {
      String path = Native.findInstalledLoader();
      return path != null ? path : HostPlatform.findRecordedLoader();
    } catch (CLException e) {
      throw new IllegalStateException(TOO_LATE.formatted(e.getMessage()), e);
    }
  }

  private static void checkNoBindingHasSearched() {
    for (String name : SEARCHING_CLASSES) {
      try {
        Class<?> type = Class.forName(name, false, Thread.currentThread().getContextClassLoader());
        if (Native.isClassInitialized(type)) {
          throw new IllegalStateException(
              TOO_LATE.formatted(name + " has already searched for an OpenCL loader"));
        }
      } catch (ClassNotFoundException | LinkageError _) {
        // The application does not have this binding.
      }
    }
  }

  /**
   * Calls {@link #installLoader} when the jar is given to {@code -javaagent}. A failure is printed
   * to the standard error and leaves the system's loader in use, as an exception from an agent
   * would abort the JVM.
   *
   * @param options is ignored
   */
  public static void premain(String options) {
    try {
      installLoader();
    } catch (RuntimeException e) {
      System.err.println("Clove's OpenCL loader is not installed: " + e.getMessage());
    }
  }
}
