package dev.clove.util;

import dev.clove.CL;
import dev.clove.CLDevice;
import dev.clove.CLPlatform;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Map;

/** Conversions between the values of OpenCL's C API and Java's. */
public final class CLUtil {
  private CLUtil() {}

  /** Decodes a UTF-8 string whose length in bytes counts its closing zero. */
  public static String clString2JavaString(byte[] chars, int clLength) {
    return clString2JavaString(ByteBuffer.wrap(chars), clLength);
  }

  /** Decodes a UTF-8 string from the buffer's position, which does not move. */
  public static String clString2JavaString(ByteBuffer chars, int clLength) {
    return StandardCharsets.UTF_8
        .decode(chars.slice(chars.position(), Math.max(clLength - 1, 0)))
        .toString();
  }

  /** Returns whether the value is {@code CL_TRUE}. */
  public static boolean clBoolean(int clBoolean) {
    return clBoolean == CL.CL_TRUE;
  }

  /** Returns {@code CL_TRUE} or {@code CL_FALSE}. */
  public static int clBoolean(boolean b) {
    return b ? CL.CL_TRUE : CL.CL_FALSE;
  }

  /** Returns {@link CLPlatform#getProperties}. */
  public static Map<String, String> obtainPlatformProperties(CLPlatform platform) {
    return platform.getProperties();
  }

  /** Returns {@link CLDevice#getProperties}. */
  public static Map<String, String> obtainDeviceProperties(CLDevice dev) {
    return dev.getProperties();
  }
}
