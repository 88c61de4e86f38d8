package dev.clove.util;

import dev.clove.CLProgram;

/** Is notified when a background build completes. */
@FunctionalInterface
public interface CLBuildListener {
  /** Called once, whether the build succeeded or not; ask the program which. */
  void buildFinished(CLProgram program);
}
