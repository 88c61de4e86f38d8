package dev.clove;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;

/**
 * Identifies a device in a saved build configuration.
 *
 * @param platformName the name of its platform
 * @param name its name, or an empty string for Clove's CPU device, whose name depends on the host
 * @param index the index of its root device among the platform's devices of that name
 * @param computeUnitCount the compute units of a sub-device, or 0 for a root device
 */
record SavedDevice(String platformName, String name, int index, int computeUnitCount) {
  static SavedDevice of(CLDevice device) {
    if (device.getParent() != null) {
      SavedDevice root = of(device.getParent());
      return new SavedDevice(root.platformName, root.name, root.index, device.getMaxComputeUnits());
    }
    CLPlatform platform = device.getPlatform();
    String name = device.getName();
    List<CLDevice> sameName =
        Arrays.stream(platform.listCLDevices()).filter(it -> it.getName().equals(name)).toList();
    boolean isBuiltIn = platform.equals(CLPlatform.getBuiltIn());
    return new SavedDevice(platform.getName(), isBuiltIn ? "" : name, sameName.indexOf(device), 0);
  }

  static SavedDevice read(DataInput in) throws IOException {
    return new SavedDevice(in.readUTF(), in.readUTF(), in.readInt(), in.readInt());
  }

  void write(DataOutput out) throws IOException {
    out.writeUTF(platformName);
    out.writeUTF(name);
    out.writeInt(index);
    out.writeInt(computeUnitCount);
  }
}
