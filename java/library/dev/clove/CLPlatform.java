package dev.clove;

import dev.clove.util.Filter;
import dev.clove.util.JogampRuntimeException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * An implementation of OpenCL, and the access point to its devices: Clove's own, which is always
 * available, or an installed driver. The system property {@code clove.drivers}, or else the
 * environment's {@code CLOVE_DRIVERS}, chooses the drivers: {@code gpu}, which is the default,
 * {@code all} or {@code none}.
 */
public final class CLPlatform {
  static final String DRIVERS_PROPERTY = "clove.drivers";

  /** The handles of each platform's devices, by the platform's handle. They are never released. */
  private static Map<Long, long[]> deviceIdsByPlatform;

  /** The handle of the native platform. */
  public final long ID;

  /** The version of OpenCL that the platform offers. */
  public final CLVersion version;

  private final long[] deviceIds;

  private CLPlatform(long id, long[] deviceIds) {
    ID = id;
    this.deviceIds = deviceIds;
    version = new CLVersion(getInfoString(CL.CL_PLATFORM_VERSION));
  }

  /** Returns whether the native library can be loaded. */
  public static boolean isAvailable() {
    try {
      initialize();
      return true;
    } catch (JogampRuntimeException e) {
      return false;
    }
  }

  /**
   * Loads the native library. Every method that needs it calls this.
   *
   * @throws JogampRuntimeException if it cannot be loaded, saying why
   */
  public static synchronized void initialize() throws JogampRuntimeException {
    if (deviceIdsByPlatform == null) {
      NativeLibrary.initialize();
      HostRegion.preload();
      Map<Long, long[]> found = new LinkedHashMap<>();
      for (long id : Native.findPlatforms(System.getProperty(DRIVERS_PROPERTY))) {
        found.put(id, Native.getDevices(id));
      }
      deviceIdsByPlatform = found;
    }
  }

  /** Returns a platform with a GPU if there is one, and otherwise Clove's own. */
  public static CLPlatform getDefault() {
    return listCLPlatforms()[0];
  }

  /** Returns the first platform that every filter accepts, or null. */
  @SafeVarargs
  @SuppressWarnings("varargs")
  public static CLPlatform getDefault(Filter<CLPlatform>... filter) {
    CLPlatform[] accepted = listCLPlatforms(filter);
    return accepted.length == 0 ? null : accepted[0];
  }

  /** Returns Clove's own platform, whose one device is the CPU. */
  public static CLPlatform getBuiltIn() {
    initialize();
    long id = List.copyOf(deviceIdsByPlatform.keySet()).get(Native.getBuiltInPlatformIndex());
    return new CLPlatform(id, deviceIdsByPlatform.get(id));
  }

  /** Returns a line for each installed driver that is not used, saying why. */
  public static List<String> getDriverNotes() {
    initialize();
    return List.of(Native.getDriverNotes());
  }

  /** Returns every platform: those with a GPU, then Clove's own, then the rest. */
  public static CLPlatform[] listCLPlatforms() {
    initialize();
    List<CLPlatform> platforms = new ArrayList<>();
    for (Map.Entry<Long, long[]> entry : deviceIdsByPlatform.entrySet()) {
      platforms.add(new CLPlatform(entry.getKey(), entry.getValue()));
    }
    return platforms.toArray(new CLPlatform[0]);
  }

  /** Returns the platforms that every filter accepts. */
  @SafeVarargs
  @SuppressWarnings("varargs")
  public static CLPlatform[] listCLPlatforms(Filter<CLPlatform>... filter) {
    return InfoProperties.filter(listCLPlatforms(), filter);
  }

  /** Does nothing: this is a hint in OpenCL, and the compiler holds nothing between builds. */
  public static void unloadCompiler() {}

  /** Returns every device. They belong to no context yet. */
  public CLDevice[] listCLDevices() {
    CLDevice[] devices = new CLDevice[deviceIds.length];
    for (int i = 0; i < devices.length; i++) {
      devices[i] = new CLDevice(this, deviceIds[i]);
    }
    return devices;
  }

  /** Returns the devices that {@linkplain CLDevice#answersTo match} these types, in their order. */
  public CLDevice[] listCLDevices(CLDevice.Type... types) {
    return CLDevice.filterByType(listCLDevices(), types);
  }

  /** Returns the devices that every filter accepts. */
  @SafeVarargs
  @SuppressWarnings("varargs")
  public final CLDevice[] listCLDevices(Filter<CLDevice>... filters) {
    return InfoProperties.filter(listCLDevices(), filters);
  }

  /** Returns the device with the most compute units times clock rate. */
  public CLDevice getMaxFlopsDevice() {
    return InfoProperties.findFastest(listCLDevices());
  }

  /** Returns the fastest device of these types, or null. */
  public CLDevice getMaxFlopsDevice(CLDevice.Type... types) {
    return InfoProperties.findFastest(listCLDevices(types));
  }

  /** Returns the fastest device that every filter accepts, or null. */
  @SafeVarargs
  @SuppressWarnings("varargs")
  public final CLDevice getMaxFlopsDevice(Filter<CLDevice>... filter) {
    return InfoProperties.findFastest(listCLDevices(filter));
  }

  /** Returns the name. */
  @CLProperty("CL_PLATFORM_NAME")
  public String getName() {
    return getInfoString(CL.CL_PLATFORM_NAME);
  }

  /** Returns {@link #version}. */
  @CLProperty("CL_PLATFORM_VERSION")
  public CLVersion getVersion() {
    return version;
  }

  /** Returns text such as {@code OpenCL 3.0}. */
  public String getSpecVersion() {
    return version.getSpecVersion();
  }

  /** Returns whether the platform has this version or a later one. */
  public boolean isAtLeast(CLVersion other) {
    return version.isAtLeast(other);
  }

  /** Returns whether the platform has this version or a later one. */
  public boolean isAtLeast(int major, int minor) {
    return version.isAtLeast(major, minor);
  }

  /** Returns {@code FULL_PROFILE} or {@code EMBEDDED_PROFILE}. */
  @CLProperty("CL_PLATFORM_PROFILE")
  public String getProfile() {
    return getInfoString(CL.CL_PLATFORM_PROFILE);
  }

  /** Returns the vendor's name. */
  @CLProperty("CL_PLATFORM_VENDOR")
  public String getVendor() {
    return getInfoString(CL.CL_PLATFORM_VENDOR);
  }

  /** Returns whether the vendor is AMD. */
  public boolean isVendorAMD() {
    return getVendor().contains("Advanced Micro Devices");
  }

  /** Returns whether the vendor is Intel. */
  public boolean isVendorIntel() {
    return getVendor().contains("Intel");
  }

  /** Returns the suffix of the names of the platform's extension functions. */
  @CLProperty("CL_PLATFORM_ICD_SUFFIX_KHR")
  public String getICDSuffix() {
    return getInfoString(CL.CL_PLATFORM_ICD_SUFFIX_KHR);
  }

  /** Returns whether the platform has an extension. */
  public boolean isExtensionAvailable(String extension) {
    return getExtensions().contains(extension);
  }

  /** Returns the extensions. */
  @CLProperty("CL_PLATFORM_EXTENSIONS")
  public Set<String> getExtensions() {
    return InfoProperties.splitWords(getInfoString(CL.CL_PLATFORM_EXTENSIONS));
  }

  /** Returns the platform's properties as text, by their {@code CL_PLATFORM_*} names. */
  public Map<String, String> getProperties() {
    return InfoProperties.collect(this);
  }

  /** Returns the result of a {@code CL_PLATFORM_*} query as text. */
  public String getInfoString(int key) {
    Object value = Native.getPlatformInfo(ID, key);
    return value instanceof long[] numbers ? Long.toString(numbers[0]) : (String) value;
  }

  @Override
  public String toString() {
    return "CLPlatform [name: "
        + getName()
        + ", vendor: "
        + getVendor()
        + ", version: "
        + version
        + "]";
  }

  @Override
  public boolean equals(Object obj) {
    return obj instanceof CLPlatform other && other.ID == ID;
  }

  @Override
  public int hashCode() {
    return Long.hashCode(ID);
  }
}
