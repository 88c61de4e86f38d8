package dev.clove.util;

import dev.clove.CLCommandQueue.Mode;
import dev.clove.CLDevice;
import dev.clove.CLPlatform;
import dev.clove.CLVersion;
import java.util.List;

/** Filters that choose platforms. */
public final class CLPlatformFilters {
  private CLPlatformFilters() {}

  /** Accepts the platforms of this version or a later one. */
  public static Filter<CLPlatform> version(CLVersion version) {
    return platform -> platform.isAtLeast(version);
  }

  /** Accepts the platforms that have a device of this type. */
  public static Filter<CLPlatform> type(CLDevice.Type type) {
    return platform -> platform.listCLDevices(type).length > 0;
  }

  /** Accepts the platforms that have all of these extensions. */
  public static Filter<CLPlatform> extension(String... extensions) {
    return platform -> platform.getExtensions().containsAll(List.of(extensions));
  }

  /** Accepts the platforms that have a device whose queues have all of these modes. */
  public static Filter<CLPlatform> queueMode(Mode... modes) {
    return platform -> platform.listCLDevices(CLDeviceFilters.queueMode(modes)).length > 0;
  }
}
