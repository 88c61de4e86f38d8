package dev.clove.util;

import dev.clove.CLDevice;
import dev.clove.CLPlatform;
import java.util.Map;

/** Describes the platforms and devices as text. */
public final class CLInfo {
  private CLInfo() {}

  /**
   * Appends the properties of every platform and device, and why any driver is not used. Returns
   * the builder.
   */
  public static StringBuilder print(StringBuilder sb) {
    for (CLPlatform platform : CLPlatform.listCLPlatforms()) {
      append(sb, "", "Platform " + platform.getName(), platform.getProperties());
      for (CLDevice device : platform.listCLDevices()) {
        append(sb, "  ", "Device " + device.getName(), device.getProperties());
      }
    }
    for (String note : CLPlatform.getDriverNotes()) {
      sb.append("Drivers: ").append(note).append('\n');
    }
    return sb;
  }

  private static void append(
      StringBuilder sb, String indent, String heading, Map<String, String> properties) {
    sb.append(indent).append(heading).append('\n');
    properties.forEach((key, value) -> sb.append(indent + "  " + key + ": " + value + "\n"));
  }

  /** Prints the description. */
  public static void main(String[] args) throws Exception {
    System.out.print(print(new StringBuilder()));
  }
}
