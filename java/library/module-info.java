/** OpenCL for Java, with a CPU device that needs no driver. */
module dev.clove {
  requires static jdk.jfr;

  exports dev.clove;
  exports dev.clove.util;
  exports dev.clove.util.concurrent;
}
