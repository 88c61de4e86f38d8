package dev.clove.util;

import dev.clove.CLDevice;
import dev.clove.CLProgram;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.util.Map;

/** Options, defines and devices with which any program can be built. */
public interface CLBuildConfiguration extends Cloneable {
  /** Builds a program and returns it. */
  CLProgram build(CLProgram program);

  /** Builds a program in the background, or synchronously if the listener is null. */
  CLProgram build(CLProgram program, CLBuildListener listener);

  /** Attaches a program. */
  CLProgramConfiguration setProgram(CLProgram program);

  /** Adds a device to build for. With none, builds are for all of the program's devices. */
  CLBuildConfiguration forDevice(CLDevice device);

  /** Adds devices to build for. */
  CLBuildConfiguration forDevices(CLDevice... devices);

  /** Clears the options, defines and devices. */
  CLBuildConfiguration reset();

  /** Clears the options. */
  CLBuildConfiguration resetOptions();

  /** Clears the defines. */
  CLBuildConfiguration resetDefines();

  /** Clears the devices. */
  CLBuildConfiguration resetDevices();

  /** Defines a macro as 1. */
  CLBuildConfiguration withDefine(String name);

  /** Defines a macro. */
  CLBuildConfiguration withDefine(String name, Object value);

  /** Defines each macro as 1. */
  CLBuildConfiguration withDefines(String... names);

  /** Defines a macro for each entry. */
  CLBuildConfiguration withDefines(Map<String, ? extends Object> defines);

  /** Adds an option, such as one of {@link CLProgram.CompilerOptions}. */
  CLBuildConfiguration withOption(String option);

  /** Adds options. */
  CLBuildConfiguration withOptions(String... options);

  /** Returns an independent copy. */
  CLBuildConfiguration clone();

  /**
   * Writes the options, defines and devices, and the binaries of the attached program if it is
   * built.
   */
  void save(ObjectOutputStream oos) throws IOException;
}
