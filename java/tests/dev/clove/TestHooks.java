package dev.clove;

/** Native methods that only a library built with {@code -PcargoProfile=test} registers. */
final class TestHooks {
  static final String PROPERTY = "clove.test.hooks";

  private TestHooks() {}

  static native void triggerPanic();

  static native long countHandles();
}
