package dev.clove.util;

import dev.clove.CLCommandQueue.Mode;
import dev.clove.CLDevice;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;

/** Filters that choose devices. */
public final class CLDeviceFilters {
  private CLDeviceFilters() {}

  /** Accepts the devices that their platform offers for any of these types. */
  public static Filter<CLDevice> type(CLDevice.Type... types) {
    return device -> Arrays.stream(types).anyMatch(device::answersTo);
  }

  /** Accepts the devices with this byte order. */
  public static Filter<CLDevice> byteOrder(ByteOrder order) {
    return device -> device.getByteOrder().equals(order);
  }

  /** Accepts the devices that have all of these extensions. */
  public static Filter<CLDevice> extension(String... extensions) {
    return device -> device.getExtensions().containsAll(List.of(extensions));
  }

  /** Accepts the devices whose queues have all of these modes. */
  public static Filter<CLDevice> queueMode(Mode... modes) {
    return device -> device.getQueueProperties().containsAll(List.of(modes));
  }
}
