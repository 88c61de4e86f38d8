package dev.clove.util;

import dev.clove.CLDevice;
import dev.clove.CLProgram;
import java.util.Map;

/** A build configuration with a program attached. */
public interface CLProgramConfiguration extends CLBuildConfiguration {
  /** Builds the program and returns it. */
  CLProgram build();

  /** Builds the program in the background, or synchronously if the listener is null. */
  CLProgram build(CLBuildListener listener);

  /** Returns the attached program. */
  CLProgram getProgram();

  /** Returns a copy of the options and defines, without the program and the devices. */
  CLBuildConfiguration asBuildConfiguration();

  @Override
  CLProgramConfiguration forDevice(CLDevice device);

  @Override
  CLProgramConfiguration forDevices(CLDevice... devices);

  @Override
  CLProgramConfiguration reset();

  @Override
  CLProgramConfiguration resetOptions();

  @Override
  CLProgramConfiguration resetDefines();

  @Override
  CLProgramConfiguration resetDevices();

  @Override
  CLProgramConfiguration withDefine(String name);

  @Override
  CLProgramConfiguration withDefine(String name, Object value);

  @Override
  CLProgramConfiguration withDefines(String... names);

  @Override
  CLProgramConfiguration withDefines(Map<String, ? extends Object> defines);

  @Override
  CLProgramConfiguration withOption(String option);

  @Override
  CLProgramConfiguration withOptions(String... options);

  @Override
  CLProgramConfiguration clone();
}
