package dev.clove;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An OpenCL version. Ordering compares the major and minor numbers, and equality the whole text.
 */
public class CLVersion implements Comparable<CLVersion> {
  private static final Pattern FORM = Pattern.compile("OpenCL (?:C )?(\\d+)\\.(\\d+)(.*)");

  /** OpenCL 1.0. */
  public static final CLVersion CL_1_0 = new CLVersion("OpenCL 1.0");

  /** OpenCL 1.1. */
  public static final CLVersion CL_1_1 = new CLVersion("OpenCL 1.1");

  /** OpenCL 1.2. */
  public static final CLVersion CL_1_2 = new CLVersion("OpenCL 1.2");

  /** OpenCL 2.0. */
  public static final CLVersion CL_2_0 = new CLVersion("OpenCL 2.0");

  /** OpenCL 2.1. */
  public static final CLVersion CL_2_1 = new CLVersion("OpenCL 2.1");

  /** OpenCL 3.0. */
  public static final CLVersion CL_3_0 = new CLVersion("OpenCL 3.0");

  /** The whole text. */
  public final String fullversion;

  /** What the vendor wrote after the numbers. */
  public final String implversion;

  /** The number after the dot. */
  public final short minor;

  /** The number before the dot. */
  public final short major;

  /** Parses text of the form {@code OpenCL [C ]major.minor anything}. */
  protected CLVersion(String version) {
    Matcher parts = FORM.matcher(version);
    if (!parts.matches()) {
      throw new IllegalArgumentException("not an OpenCL version: " + version);
    }
    fullversion = version;
    major = Short.parseShort(parts.group(1));
    minor = Short.parseShort(parts.group(2));
    implversion = parts.group(3).strip();
  }

  @Override
  public int compareTo(CLVersion other) {
    return compareTo(other.major, other.minor);
  }

  private int compareTo(int otherMajor, int otherMinor) {
    return major != otherMajor
        ? Integer.compare(major, otherMajor)
        : Integer.compare(minor, otherMinor);
  }

  /** Returns whether this is the other version or a later one. */
  public boolean isAtLeast(CLVersion other) {
    return compareTo(other) >= 0;
  }

  /** Returns whether this is the given version or a later one. */
  public boolean isAtLeast(int major, int minor) {
    return compareTo(major, minor) >= 0;
  }

  /** Returns whether the major and minor numbers are the other's. */
  public boolean isEqual(CLVersion other) {
    return compareTo(other) == 0;
  }

  /** Returns whether the major and minor numbers are these. */
  public boolean isEqual(int major, int minor) {
    return compareTo(major, minor) == 0;
  }

  /** Returns text such as {@code OpenCL 3.0}. */
  public String getSpecVersion() {
    return "OpenCL " + major + "." + minor;
  }

  /** Returns the whole text. */
  public String getFullVersion() {
    return fullversion;
  }

  /** Returns what the vendor wrote after the numbers. */
  public String getImplVersion() {
    return implversion;
  }

  /** Returns the number before the dot. */
  public short getMajor() {
    return major;
  }

  /** Returns the number after the dot. */
  public short getMinor() {
    return minor;
  }

  @Override
  public String toString() {
    return fullversion;
  }

  @Override
  public int hashCode() {
    return fullversion.hashCode();
  }

  @Override
  public boolean equals(Object obj) {
    return obj instanceof CLVersion other && fullversion.equals(other.fullversion);
  }
}
