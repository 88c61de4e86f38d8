package dev.clove.util;

import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.Locale;

/** Describes the host, through the common queries of GlueGen's class. */
public final class Platform {
  /** The operating systems that have a JVM. */
  public enum OSType {
    LINUX,
    FREEBSD,
    ANDROID,
    MACOS,
    SUNOS,
    HPUX,
    WINDOWS,
    IOS
  }

  private Platform() {}

  /** Does nothing, as this class needs no initialization. */
  public static void initSingleton() {}

  /** Returns whether a pointer has 32 bits. */
  public static boolean is32Bit() {
    return ValueLayout.ADDRESS.byteSize() == Integer.BYTES;
  }

  /** Returns whether a pointer has 64 bits. */
  public static boolean is64Bit() {
    return ValueLayout.ADDRESS.byteSize() == Long.BYTES;
  }

  /** Returns whether the native byte order is little-endian. */
  public static boolean isLittleEndian() {
    return ByteOrder.nativeOrder() == ByteOrder.LITTLE_ENDIAN;
  }

  /**
   * Returns the operating system.
   *
   * @throws JogampRuntimeException if {@link OSType} has no constant for it
   */
  public static OSType getOSType() {
    String name = getOSName().toUpperCase(Locale.ROOT).replaceAll("[ -]", "");
    for (OSType type : OSType.values()) {
      if (name.startsWith(type.name())) {
        return type;
      }
    }
    throw new JogampRuntimeException("no OSType matches the os.name " + getOSName(), null);
  }

  /** Returns the system property {@code os.name}. */
  public static String getOSName() {
    return System.getProperty("os.name");
  }

  /** Returns the system property {@code os.version}. */
  public static String getOSVersion() {
    return System.getProperty("os.version");
  }

  /** Returns the system property {@code os.arch}. */
  public static String getArchName() {
    return System.getProperty("os.arch");
  }

  /** Returns the system property {@code java.version}. */
  public static String getJavaVersion() {
    return System.getProperty("java.version");
  }

  /** Returns the system property {@code java.vendor}. */
  public static String getJavaVendor() {
    return System.getProperty("java.vendor");
  }

  /** Returns the system property {@code java.vm.name}. */
  public static String getJavaVMName() {
    return System.getProperty("java.vm.name");
  }

  /** Returns the system property {@code java.runtime.name}. */
  public static String getJavaRuntimeName() {
    return System.getProperty("java.runtime.name");
  }

  /** Returns the line separator. */
  public static String getNewline() {
    return System.lineSeparator();
  }

  /** Returns the milliseconds since the epoch. */
  public static long currentTimeMillis() {
    return System.currentTimeMillis();
  }
}
