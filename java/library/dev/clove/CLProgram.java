package dev.clove;

import dev.clove.util.CLBuildListener;
import dev.clove.util.CLProgramConfiguration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;

/**
 * OpenCL C source or a binary, from which kernels are created after a build.
 *
 * <p>An {@code #include} is looked for on the class path, and then in the {@code -I} directories. A
 * released program returns empty values from every query, and only building it throws.
 */
public final class CLProgram extends CLObjectResource {
  private final CLDevice[] devices;
  private volatile String source;

  CLProgram(CLContext context, long id, String source, CLDevice[] devices) {
    super(context, new Handle(id, context.handle));
    this.source = source;
    this.devices = devices;
  }

  /** Builds for all devices, with no options. */
  public CLProgram build() {
    return build(null, "", (CLDevice[]) null);
  }

  /** Builds for all devices in the background. */
  public CLProgram build(CLBuildListener listener) {
    return build(listener, "", (CLDevice[]) null);
  }

  /** Builds for these devices. */
  public CLProgram build(CLDevice... devices) {
    return build(null, "", devices);
  }

  /** Builds for these devices in the background. */
  public CLProgram build(CLBuildListener listener, CLDevice... devices) {
    return build(listener, "", devices);
  }

  /** Builds for all devices, with options. */
  public CLProgram build(String options) {
    return build(null, options, (CLDevice[]) null);
  }

  /** Builds for all devices in the background, with options. */
  public CLProgram build(CLBuildListener listener, String options) {
    return build(listener, options, (CLDevice[]) null);
  }

  /** Builds for all devices, with these options. */
  public CLProgram build(String... options) {
    return build(optionsOf(options));
  }

  /** Builds for all devices in the background, with these options. */
  public CLProgram build(CLBuildListener listener, String... options) {
    return build(listener, optionsOf(options));
  }

  /** Builds for these devices, with options. */
  public CLProgram build(String options, CLDevice... devices) {
    return build(null, options, devices);
  }

  /**
   * Releases the program's kernels and builds it. With a listener that is done in the background.
   *
   * @param listener called when the build completes, or null to wait for it
   * @param options the compiler options, or null
   * @param devices the devices to build for; none means all
   * @throws CLException.CLBuildProgramFailureException with the log, if there is no listener
   */
  public CLProgram build(CLBuildListener listener, String options, CLDevice... devices) {
    handle.freeChildren();
    String allOptions = Objects.toString(options, "");
    ClassPathHeaders headers = new ClassPathHeaders();
    if (listener != null) {
      Native.build(
          this, allOptions, devices, headers, Upcall.ofListener(_ -> listener.buildFinished(this)));
      return this;
    }
    return Waits.runBuild(() -> {
      Native.build(this, allOptions, devices, headers, null);
      return this;
    });
  }

  /**
   * Compiles without linking, for {@link CLContext#linkProgram}. Functions may be left undefined.
   */
  public CLProgram compile(String... options) {
    handle.freeChildren();
    ClassPathHeaders headers = new ClassPathHeaders();
    return Waits.runBuild(() -> {
      Native.compile(this, optionsOf(options), headers);
      return this;
    });
  }

  /** Returns an empty build configuration for this program. */
  public CLProgramConfiguration prepare() {
    return CLProgramBuilder.createConfiguration(this);
  }

  /** Creates a new kernel, with no arguments set. Returns null if the program is released. */
  public CLKernel createCLKernel(String kernelName) {
    return isReleased() ? null : new CLKernel(this, kernelName);
  }

  /** Creates a new kernel for each kernel function, by name. */
  public Map<String, CLKernel> createCLKernels() {
    Map<String, CLKernel> kernels = new LinkedHashMap<>();
    if (!isReleased()) {
      for (String name : Native.getKernelNames(this)) {
        kernels.put(name, new CLKernel(this, name));
      }
    }
    return kernels;
  }

  /** Returns the devices that the program can be built for. */
  public CLDevice[] getCLDevices() {
    return isReleased() ? new CLDevice[0] : devices.clone();
  }

  /** Returns the logs of all devices, each under a heading. */
  public String getBuildLog() {
    StringJoiner logs = new StringJoiner("\n");
    for (CLDevice device : getCLDevices()) {
      String log = getBuildLog(device);
      logs.add("Build log of " + device + ":").add(log.isBlank() ? "(empty)" : log.stripTrailing());
    }
    return logs.toString();
  }

  /** Returns the errors and warnings of the last build for a device. */
  public String getBuildLog(CLDevice device) {
    return isReleased() ? "" : Native.getBuildLog(this, device);
  }

  /** Returns the state of the build for each device. */
  public Map<CLDevice, Status> getBuildStatus() {
    Map<CLDevice, Status> states = new LinkedHashMap<>();
    for (CLDevice device : getCLDevices()) {
      states.put(device, getBuildStatus(device));
    }
    return states;
  }

  /** Returns the state of the build for a device. */
  public Status getBuildStatus(CLDevice device) {
    return isReleased() ? Status.BUILD_NONE : Status.valueOf(Native.getBuildStatus(this, device));
  }

  /** Returns whether the program is built for at least one device. */
  public boolean isExecutable() {
    return Arrays.stream(getCLDevices()).anyMatch(device -> Native.isExecutable(this, device));
  }

  /** Discards the source, so that {@link #getSource} returns an empty string. */
  public void setNoSource() {
    source = "";
  }

  /** Returns the source, which is empty for a program created from binaries. */
  public String getSource() {
    return isReleased() ? "" : source;
  }

  /** Returns a binary for each device that the program has been built or compiled for. */
  public Map<CLDevice, byte[]> getBinaries() {
    Map<CLDevice, byte[]> binaries = new LinkedHashMap<>();
    for (CLDevice device : getCLDevices()) {
      if (getBuildStatus(device) == Status.BUILD_SUCCESS) {
        binaries.put(device, Native.getBinary(this, device));
      }
    }
    return binaries;
  }

  /** Joins options with spaces. */
  public static String optionsOf(String... options) {
    return options == null ? "" : String.join(" ", options);
  }

  /** Returns the option that defines a macro as 1. */
  public static String define(String name) {
    return "-D " + name;
  }

  /** Returns the option that defines a macro. */
  public static String define(String name, Object value) {
    return define(name) + "=" + value;
  }

  @Override
  String getDetails() {
    return ", status: " + getBuildStatus().values();
  }

  /** The state of a build. */
  public enum Status {
    /** It succeeded. */
    BUILD_SUCCESS(CL.CL_BUILD_SUCCESS),
    /** There has been none. */
    BUILD_NONE(CL.CL_BUILD_NONE),
    /** It is running. */
    BUILD_IN_PROGRESS(CL.CL_BUILD_IN_PROGRESS),
    /** It failed. */
    BUILD_ERROR(CL.CL_BUILD_ERROR);

    /** The OpenCL constant. */
    public final int STATUS;

    Status(int code) {
      STATUS = code;
    }

    /** Returns the enum constant with this OpenCL value, or null. */
    public static Status valueOf(int code) {
      return EnumCodes.find(values(), constant -> constant.STATUS, code);
    }
  }

  /** The standard options of the compiler. */
  public interface CompilerOptions {
    /** Constants without a suffix are float. */
    String SINGLE_PRECISION_CONSTANTS = "-cl-single-precision-constant";

    /** Subnormal numbers may be taken as zero. */
    String DENORMS_ARE_ZERO = "-cl-denorms-are-zero";

    /** The code need not be optimized. */
    String DISABLE_OPT = "-cl-opt-disable";

    /** Pointers of different types are promised not to overlap. */
    String STRICT_ALIASING = "-cl-strict-aliasing";

    /** A multiplication and an addition may be merged, with less accuracy. */
    String ENABLE_MAD = "-cl-mad-enable";

    /** The sign of zero does not matter. */
    String NO_SIGNED_ZEROS = "-cl-no-signed-zeros";

    /** Arithmetic may be rearranged against the rules of IEEE 754. */
    String UNSAFE_MATH = "-cl-unsafe-math-optimizations";

    /** No value is infinite or NaN. */
    String FINITE_MATH_ONLY = "-cl-finite-math-only";

    /** Both {@link #UNSAFE_MATH} and {@link #FINITE_MATH_ONLY}. */
    String FAST_RELAXED_MATH = "-cl-fast-relaxed-math";

    /** The log gets no warnings. */
    String DISABLE_WARNINGS = "-w";

    /** A warning fails the build. */
    String WARNINGS_ARE_ERRORS = "-Werror";
  }
}
