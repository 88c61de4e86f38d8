package dev.clove;

import dev.clove.util.CLBuildConfiguration;
import dev.clove.util.CLBuildListener;
import dev.clove.util.CLProgramConfiguration;
import java.io.IOException;
import java.io.InvalidObjectException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** Build options, defines and devices that can be reused and stored. Not for several threads. */
public final class CLProgramBuilder implements CLProgramConfiguration, Serializable, Cloneable {
  private static final long serialVersionUID = 1;

  /** Version 1 has no devices, and its options are in plain shell syntax. */
  private static final int FORMAT_VERSION = 2;

  private static final String CPU_NAME_PREFIX = "Clove CPU";

  /** The version of the serialized form. In version 1 this field is absent, and so reads as 0. */
  private int formatVersion = FORMAT_VERSION;

  private final LinkedHashSet<String> options = new LinkedHashSet<>();
  private final LinkedHashSet<String> defines = new LinkedHashSet<>();
  private transient LinkedHashSet<CLDevice> devices = new LinkedHashSet<>();
  private transient CLProgram program;

  /** The binaries that were stored with this configuration, by device name. */
  private transient Map<String, byte[]> storedBinaries = Map.of();

  /** The devices that were stored with this configuration. */
  private transient List<SavedDevice> storedDevices = List.of();

  private CLProgramBuilder() {}

  /** Returns an empty configuration with no program. */
  public static CLBuildConfiguration createConfiguration() {
    return new CLProgramBuilder();
  }

  /** Returns an empty configuration for a program. */
  public static CLProgramConfiguration createConfiguration(CLProgram program) {
    return new CLProgramBuilder().setProgram(program);
  }

  /**
   * Reads the options, defines and devices that {@link #save} wrote. Devices that this machine
   * lacks are omitted, as are sub-devices.
   */
  public static CLBuildConfiguration loadConfiguration(ObjectInputStream ois)
      throws IOException, ClassNotFoundException {
    return (CLProgramBuilder) ois.readObject();
  }

  /**
   * Reads what {@link #save} wrote, and creates a program of the binaries that suit the context.
   * Its devices are those of the saved ones that the context has.
   */
  public static CLProgramConfiguration loadConfiguration(ObjectInputStream ois, CLContext context)
      throws IOException, ClassNotFoundException {
    CLProgramBuilder builder = (CLProgramBuilder) loadConfiguration(ois);
    builder.restoreDevices(List.of(context.getDevices()));
    Map<CLDevice, byte[]> binaries = new LinkedHashMap<>();
    for (CLDevice device : context.getDevices()) {
      byte[] binary = builder.findStoredBinary(device);
      if (binary != null) {
        binaries.put(device, binary);
      }
    }
    return binaries.isEmpty() ? builder : builder.setProgram(context.createProgram(binaries));
  }

  /** The name of Clove's CPU device depends on the host, but its binaries run on any. */
  private byte[] findStoredBinary(CLDevice device) {
    byte[] binary = storedBinaries.get(device.getName());
    if (binary != null || !device.getPlatform().equals(CLPlatform.getBuiltIn())) {
      return binary;
    }
    return storedBinaries.entrySet().stream()
        .filter(entry -> entry.getKey().startsWith(CPU_NAME_PREFIX))
        .map(Map.Entry::getValue)
        .findFirst()
        .orElse(null);
  }

  @Override
  public void save(ObjectOutputStream oos) throws IOException {
    oos.writeObject(this);
  }

  private void writeObject(ObjectOutputStream out) throws IOException {
    Map<String, byte[]> binaries = new LinkedHashMap<>(storedBinaries);
    if (program != null) {
      program.getBinaries().forEach((device, binary) -> binaries.put(device.getName(), binary));
    }
    out.defaultWriteObject();
    out.writeInt(binaries.size());
    for (Map.Entry<String, byte[]> binary : binaries.entrySet()) {
      out.writeUTF(binary.getKey());
      out.writeObject(binary.getValue());
    }
    out.writeInt(devices.size());
    for (CLDevice device : devices) {
      SavedDevice.of(device).write(out);
    }
  }

  private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
    in.defaultReadObject();
    if (formatVersion > FORMAT_VERSION) {
      throw new InvalidObjectException(
          "the configuration has format version "
              + formatVersion
              + ", and this release reads up to "
              + FORMAT_VERSION);
    }
    devices = new LinkedHashSet<>();
    storedBinaries = new LinkedHashMap<>();
    storedDevices = new ArrayList<>();
    for (int remaining = in.readInt(); remaining > 0; remaining--) {
      storedBinaries.put(in.readUTF(), (byte[]) in.readObject());
    }
    if (formatVersion < FORMAT_VERSION) {
      migrateOptions();
      formatVersion = FORMAT_VERSION;
      return;
    }
    for (int remaining = in.readInt(); remaining > 0; remaining--) {
      storedDevices.add(SavedDevice.read(in));
    }
    if (!storedDevices.isEmpty()) {
      restoreDevices(
          Stream.of(CLPlatform.listCLPlatforms())
              .flatMap(platform -> Stream.of(platform.listCLDevices()))
              .toList());
    }
  }

  /**
   * Sets the devices to the candidates that match the stored ones. Equal sub-devices match in
   * order.
   */
  private void restoreDevices(List<CLDevice> candidates) {
    devices.clear();
    for (SavedDevice stored : storedDevices) {
      candidates.stream()
          .filter(device -> !devices.contains(device) && SavedDevice.of(device).equals(stored))
          .findFirst()
          .ifPresent(devices::add);
    }
  }

  /** Rewrites the options and defines of version 1 whose quotes would now be read differently. */
  private void migrateOptions() {
    CLPlatform.initialize();
    List<String> migratedDefines = defines.stream().map(Native::migrateOptions).toList();
    defines.clear();
    defines.addAll(migratedDefines);
    // One option may span several entries.
    String joined = String.join(" ", options);
    String migrated = Native.migrateOptions(joined);
    if (!migrated.equals(joined)) {
      options.clear();
      options.add(migrated);
    }
  }

  @Override
  public CLProgramBuilder withOption(String option) {
    return withOptions(option);
  }

  @Override
  public CLProgramBuilder withOptions(String... options) {
    this.options.addAll(Arrays.asList(options));
    return this;
  }

  @Override
  public CLProgramBuilder withDefine(String name) {
    return withDefines(name);
  }

  @Override
  public CLProgramBuilder withDefines(String... names) {
    for (String name : names) {
      defines.add(CLProgram.define(name));
    }
    return this;
  }

  @Override
  public CLProgramBuilder withDefine(String name, Object value) {
    defines.add(CLProgram.define(name, value));
    return this;
  }

  @Override
  public CLProgramBuilder withDefines(Map<String, ? extends Object> defines) {
    defines.forEach(this::withDefine);
    return this;
  }

  @Override
  public CLProgramBuilder forDevice(CLDevice device) {
    return forDevices(device);
  }

  @Override
  public CLProgramBuilder forDevices(CLDevice... devices) {
    this.devices.addAll(Arrays.asList(devices));
    return this;
  }

  @Override
  public CLProgram build() {
    return build(program, null);
  }

  @Override
  public CLProgram build(CLBuildListener listener) {
    return build(program, listener);
  }

  @Override
  public CLProgram build(CLProgram program) {
    return build(program, null);
  }

  @Override
  public CLProgram build(CLProgram program, CLBuildListener listener) {
    Objects.requireNonNull(program, "the configuration has no program");
    List<String> all = new ArrayList<>(options);
    all.addAll(defines);
    return program.build(listener, String.join(" ", all), devices.toArray(new CLDevice[0]));
  }

  @Override
  public CLProgramBuilder reset() {
    resetOptions().resetDefines().resetDevices();
    return this;
  }

  @Override
  public CLProgramConfiguration resetDefines() {
    defines.clear();
    return this;
  }

  @Override
  public CLProgramConfiguration resetDevices() {
    devices.clear();
    return this;
  }

  @Override
  public CLProgramConfiguration resetOptions() {
    options.clear();
    return this;
  }

  @Override
  public CLProgramBuilder asBuildConfiguration() {
    CLProgramBuilder copy = new CLProgramBuilder();
    copy.options.addAll(options);
    copy.defines.addAll(defines);
    return copy;
  }

  @Override
  public CLProgramBuilder clone() {
    CLProgramBuilder copy = asBuildConfiguration().setProgram(program);
    copy.devices.addAll(devices);
    return copy;
  }

  @Override
  public CLProgram getProgram() {
    return program;
  }

  @Override
  public CLProgramBuilder setProgram(CLProgram program) {
    this.program = program;
    return this;
  }

  @Override
  public String toString() {
    return "CLProgramBuilder [options: "
        + options
        + ", defines: "
        + defines
        + ", devices: "
        + devices
        + "]";
  }

  @Override
  public boolean equals(Object o) {
    return o instanceof CLProgramBuilder other
        && options.equals(other.options)
        && defines.equals(other.defines)
        && devices.equals(other.devices);
  }

  @Override
  public int hashCode() {
    return Objects.hash(options, defines, devices);
  }
}
